#include "terrane/far.h"

#include <assert.h>

#include "private/far.h"
#include "support/integer.h"
#include "support/memory.h"

#define CHILD_STEPS (TERRANE_FAR_TILE_STEPS / TERRANE_CHILDREN_PER_SIDE)

void far_shape_bounds(const terrane_far_shape *shape, terrane_int3 *low_out, terrane_int3 *high_out) {
    const terrane_far_vertex first = shape->vertex_count > 0 ? shape->vertices[0] : (terrane_far_vertex){0};
    terrane_int3 low = {first.x, first.y, first.z}, high = low;
    for (uint32_t i = 1; i < shape->vertex_count; i++) {
        const terrane_far_vertex at = shape->vertices[i];
        low = (terrane_int3){(int32_t)integer_min(low.x, at.x), (int32_t)integer_min(low.y, at.y),
                             (int32_t)integer_min(low.z, at.z)};
        high = (terrane_int3){(int32_t)integer_max(high.x, at.x), (int32_t)integer_max(high.y, at.y),
                              (int32_t)integer_max(high.z, at.z)};
    }
    *low_out = low;
    *high_out = high;
}

int32_t far_shape_size(const terrane_far_shape *shape) {
    terrane_int3 low, high;
    far_shape_bounds(shape, &low, &high);
    return (int32_t)integer_max(high.y - low.y, integer_max(high.x - low.x, high.z - low.z));
}

static int64_t nearest_multiple(int64_t value, int64_t step) {
    return terrane_floor_div(value + step / 2, step) * step;
}

/* The nearest multiple of `step` tile steps that is in the same child. */
static uint16_t place_in_tile(int32_t level, int64_t units, int64_t step) {
    const int64_t size = terrane_tile_size_m(level) * TERRANE_UNITS_PER_M, step_units = size / TERRANE_FAR_TILE_STEPS;
    const int64_t offset = units - terrane_floor_div(units, size) * size;
    const int64_t child_end = (offset / step_units / CHILD_STEPS + 1) * CHILD_STEPS;
    return (uint16_t)integer_min(nearest_multiple(offset, step * step_units) / step_units, child_end - step);
}

terrane_far_object far_object_make(int32_t level, uint16_t kind, terrane_position position, uint16_t yaw,
                                   uint16_t scale, bool grounded) {
    const terrane_vector units = terrane_position_units(position);
    const int64_t step = grounded ? TERRANE_GROUNDED_PLACE_STEP : 1;
    terrane_far_object object = {.kind = kind,
                                 .x = place_in_tile(level, units.x, step),
                                 .z = place_in_tile(level, units.z, step),
                                 .yaw = yaw,
                                 .scale = scale,
                                 .grounded = grounded};
    if (grounded) {
        const int64_t least = TERRANE_GROUNDED_SCALE_STEP;
        object.yaw = (uint16_t)nearest_multiple(yaw, TERRANE_GROUNDED_YAW_STEP);
        object.scale = (uint16_t)integer_clamp(nearest_multiple(scale, least), least, UINT16_MAX + 1 - least);
    } else {
        const int64_t steps = nearest_multiple(units.y, TERRANE_UNITS_PER_HEIGHT_STEP) / TERRANE_UNITS_PER_HEIGHT_STEP;
        object.height = (int32_t)integer_clamp(steps, INT32_MIN, INT32_MAX);
    }
    return object;
}

int terrane_far_object_child(terrane_far_object object) {
    return object.z / CHILD_STEPS * TERRANE_CHILDREN_PER_SIDE + object.x / CHILD_STEPS;
}

int far_object_compare(const terrane_far_object *a, const terrane_far_object *b) {
    const int64_t differences[] = {
        b->grounded - a->grounded, a->z - b->z,     a->x - b->x,        (int64_t)a->height - b->height,
        a->kind - b->kind,         a->yaw - b->yaw, a->scale - b->scale};
    for (size_t i = 0; i < COUNT_OF(differences); i++) {
        if (differences[i] != 0) {
            return differences[i] < 0 ? -1 : 1;
        }
    }
    return 0;
}

static int compare_items(const void *a, const void *b) {
    return far_object_compare(a, b);
}

void far_list_sort(terrane_far_list *list) {
    if (list->count > 1) {
        qsort(list->items, list->count, sizeof *list->items, compare_items);
    }
}

void terrane_far_list_free(terrane_far_list *list) {
    free(list->items);
    *list = (terrane_far_list){0};
}

terrane_colour terrane_cover_colour(terrane_cover_type type) {
    static const terrane_colour palette[TERRANE_COVER_TYPES] = {
        [TERRANE_COVER_GROUND] = {124, 156, 80},      [TERRANE_COVER_WATER] = {62, 116, 156},
        [TERRANE_COVER_FOREST] = {56, 98, 54},        [TERRANE_COVER_CLEARING] = {150, 140, 88},
        [TERRANE_COVER_SETTLEMENT] = {170, 150, 116},
    };
    assert(type < TERRANE_COVER_TYPES);
    return palette[type];
}
