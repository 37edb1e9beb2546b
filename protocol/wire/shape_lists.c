/* A kind's colliders, as the welcome carries them. */
#include "support/memory.h"
#include "wire/message_parts.h"

#define SHAPE_FIELDS 8
#define REACH_UNITS (TERRANE_MAX_REACH_M * TERRANE_UNITS_PER_M)

static void encode_list(buffer *out, const terrane_shape_list *list) {
    pack_array(out, 2);
    pack_value(out, list->when);
    pack_array(out, list->count);
    for (uint32_t i = 0; i < list->count; i++) {
        const terrane_shape *shape = &list->shapes[i];
        pack_array(out, SHAPE_FIELDS);
        pack_integer(out, shape->type);
        pack_int3(out, shape->base);
        pack_int3(out, shape->size);
        pack_integer(out, shape->yaw);
    }
}

void shape_lists_encode(buffer *out, const terrane_kind *kind) {
    pack_array(out, kind->collider_count);
    for (uint32_t i = 0; i < kind->collider_count; i++) {
        encode_list(out, &kind->colliders[i]);
    }
}

static bool decode_shape(const msgpack_object *item, terrane_shape *shape) {
    field_reader in = fields_of(item);
    shape->type = (terrane_shape_type)fields_integer(&in, TERRANE_BOX, TERRANE_CUTOUT);
    shape->base = fields_int3(&in, -REACH_UNITS, REACH_UNITS);
    shape->size = fields_int3(&in, 0, 2 * REACH_UNITS);
    shape->yaw = fields_uint16(&in);
    return in.ok;
}

static bool decode_list(const msgpack_object *item, terrane_shape_list *list) {
    field_reader pair = fields_of(item);
    list->when = fields_value(&pair);
    field_reader in = fields_of(fields_next(&pair));
    if (!fields_check(&in, pair.ok && fields_left(&in) <= TERRANE_MAX_SHAPES)) {
        return false;
    }
    list->count = (uint32_t)fields_left(&in);
    terrane_shape *shapes = memory_zeroed(list->count, sizeof *shapes);
    list->shapes = shapes;
    for (uint32_t i = 0; i < list->count && in.ok; i++) {
        fields_check(&in, decode_shape(fields_next(&in), &shapes[i]));
    }
    return in.ok;
}

bool shape_lists_decode(const msgpack_object *item, terrane_kind *kind) {
    field_reader in = fields_of(item);
    if (!fields_check(&in, fields_left(&in) <= TERRANE_MAX_SHAPE_LISTS)) {
        return false;
    }
    kind->collider_count = (uint32_t)fields_left(&in);
    terrane_shape_list *lists = memory_zeroed(kind->collider_count, sizeof *lists);
    kind->colliders = lists;
    for (uint32_t i = 0; i < kind->collider_count && in.ok; i++) {
        fields_check(&in, decode_list(fields_next(&in), &lists[i]));
    }
    return in.ok;
}

void shape_lists_free(const terrane_kind *kind) {
    for (uint32_t i = 0; i < kind->collider_count; i++) {
        terrane_shape_list list = kind->colliders[i];
        terrane_value_free(&list.when);
        free((void *)list.shapes);
    }
    free((void *)kind->colliders);
}
