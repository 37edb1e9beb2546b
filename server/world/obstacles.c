/* What stands in the way in each column. */
#include "bodies.h"

bool object_blocks(const object *thing) {
    const kind *of = thing->base.kind;
    return of->collider_count > 0 && of->body == NULL && of->route == NULL && thing->state.parent.id == 0;
}

bool object_collider(const object *thing, pose at, terrane_collider *collider_out) {
    const kind *of = thing->base.kind;
    const terrane_value selector =
        of->collider_prop != NULL ? object_prop_as_set(thing, of->collider_prop, NULL) : terrane_nil();
    *collider_out = (terrane_collider){.id = thing->base.id,
                                       .position = at.position,
                                       .yaw = at.rotation.yaw,
                                       .scale = thing->base.scale,
                                       .shapes = terrane_shapes_select(of->colliders, of->collider_count, selector)};
    return collider_out->shapes != NULL;
}

const terrane_obstacles *obstacles_of(cell *column) {
    if (column->obstacles == NULL) {
        ARRAY(terrane_collider) colliders = {0};
        for (size_t i = 0; i < column->standing.count; i++) {
            const object *thing = column->standing.items[i];
            terrane_collider collider;
            if (object_blocks(thing) && object_collider(thing, thing->live, &collider)) {
                array_push(&colliders, collider);
            }
        }
        column->obstacles = terrane_obstacles_create(cell_key_corner(column->key), colliders.items, colliders.count);
        array_free(&colliders);
    }
    return column->obstacles;
}

terrane_scene obstacles_empty_scene(const world *w) {
    return (terrane_scene){.reach_units = w->settings->collider_reach_units,
                           .sea_level_units = w->settings->sea_level_units,
                           .bounds = w->settings->bounds};
}
