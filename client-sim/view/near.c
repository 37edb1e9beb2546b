#include "near.h"

#include "private/far.h"
#include "solids.h"
#include "support/memory.h"
#include "wire/far_codec.h"

/* The world's kinds, and after them one for each list of colliders that has been needed. */
typedef struct {
    const terrane_world *world;
    ARRAY(terrane_kind) kinds;
} wardrobe;

/* The index of the kind to draw it as. */
static size_t dress(wardrobe *looks, const terrane_client *client, const terrane_object *object) {
    const terrane_kind *kind = object->kind;
    const terrane_value selector =
        kind->collider_prop ? terrane_client_prop(client, object, kind->collider_prop->name) : (terrane_value){0};
    const terrane_shape_list *colliders = terrane_shapes_select(kind->colliders, kind->collider_count, selector);
    if (kind->far_shape.index_count > 0 || colliders == NULL) {
        return (size_t)(kind - looks->world->kinds);
    }
    for (size_t i = looks->world->kind_count; i < looks->kinds.count; i++) {
        if (looks->kinds.items[i].colliders == colliders) {
            return i;
        }
    }
    array_push(&looks->kinds, (terrane_kind){.colliders = colliders, .far_shape = solids_of_colliders(colliders)});
    return looks->kinds.count - 1;
}

terrane_mesh near_mesh_objects(const terrane_client *client, const terrane_ground *ground, terrane_layout layout) {
    wardrobe looks = {.world = terrane_client_world(client)};
    for (uint32_t i = 0; i < looks.world->kind_count; i++) {
        array_push(&looks.kinds, looks.world->kinds[i]);
    }
    ARRAY(terrane_far_object) objects = {0};
    const terrane_id viewer = terrane_client_player(client).id;
    size_t cursor = 0;
    for (const terrane_object *object; (object = terrane_client_next_object(client, &cursor));) {
        const terrane_int3 cell = object->position.cell;
        if (cell.x == ground->tile.x && cell.z == ground->tile.z && object->id != viewer &&
            terrane_client_draws(client, object)) {
            array_push(&objects, far_object_make(0, (uint16_t)dress(&looks, client, object), object->position,
                                                 object->rotation.yaw, object->scale, false));
        }
    }
    terrane_far_list list = {objects.items, objects.count};
    far_list_sort(&list);
    const terrane_mesh mesh =
        terrane_mesh_objects(ground, layout, &list, looks.kinds.items, (uint32_t)looks.kinds.count);
    terrane_far_list_free(&list);
    for (size_t i = looks.world->kind_count; i < looks.kinds.count; i++) {
        far_shape_free(&looks.kinds.items[i].far_shape);
    }
    array_free(&looks.kinds);
    return mesh;
}
