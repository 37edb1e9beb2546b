#include "block.h"

#define QUARTER_TURN 16384
#define SINE_ONE (INT64_C(1) << 30)
#define HALF_PI INT64_C(1686629713) /* In SINE_ONE. */
#define MAX_SIZE_UNITS (TERRANE_UNITS_PER_M * 2 * TERRANE_MAX_REACH_M)
#define CYLINDER_SIDES 16

/* Taylor's series to the 13th power, on the first quarter turn. */
static int64_t sine_of(int64_t angle) {
    const int64_t in_half = angle % (2 * QUARTER_TURN), folded = integer_min(in_half, 2 * QUARTER_TURN - in_half);
    int64_t sine = folded == 0 ? 0 : SINE_ONE;
    if (folded % QUARTER_TURN != 0) {
        const int64_t x = folded * HALF_PI / QUARTER_TURN, square = x * x / SINE_ONE;
        for (int64_t power = 13; power > 1; power -= 2) {
            sine = SINE_ONE - square * sine / SINE_ONE / (power * (power - 1));
        }
        sine = x * sine / SINE_ONE;
    }
    return angle % (4 * QUARTER_TURN) < 2 * QUARTER_TURN ? sine : -sine;
}

static terrane_vector turn(terrane_vector vector, int64_t sine, int64_t cosine, int64_t one) {
    return (terrane_vector){divide_nearest(vector.x * cosine + vector.z * sine, one), vector.y,
                            divide_nearest(vector.z * cosine - vector.x * sine, one)};
}

terrane_vector terrane_vector_turn(terrane_vector vector, uint16_t yaw) {
    if (vector.x == 0 && vector.z == 0) {
        return vector;
    }
    return turn(vector, sine_of(yaw), sine_of(yaw + QUARTER_TURN), SINE_ONE);
}

const terrane_shape_list *terrane_shapes_select(const terrane_shape_list *lists, uint32_t count, terrane_value value) {
    const terrane_shape_list *otherwise = NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (terrane_value_equal(lists[i].when, value)) {
            return &lists[i];
        }
        if (otherwise == NULL && lists[i].when.type == TERRANE_NIL) {
            otherwise = &lists[i];
        }
    }
    return otherwise;
}

static int64_t level_length_up(int64_t x, int64_t z) {
    const terrane_vector level = {x, 0, z};
    const int64_t length = terrane_vector_length(level);
    return length + !terrane_vector_within(level, length);
}

static int64_t shape_reach(const terrane_shape *shape) {
    if (shape->type == TERRANE_CYLINDER) {
        return level_length_up(shape->base.x, shape->base.z) + divide_up(shape->size.x, 2);
    }
    /* In the shape's own frame, the farthest corner is the one on the far side along both axes. */
    const terrane_vector base =
        terrane_vector_turn((terrane_vector){shape->base.x, 0, shape->base.z}, (uint16_t)-shape->yaw);
    return level_length_up(magnitude(base.x) + divide_up(shape->size.x, 2),
                           magnitude(base.z) + divide_up(shape->size.z, 2));
}

int64_t terrane_shapes_reach_units(const terrane_shape_list *list) {
    int64_t reach = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        reach = integer_max(reach, shape_reach(&list->shapes[i]));
    }
    return reach;
}

static int64_t half_width_bound(terrane_shape_type type, int64_t size_x, int64_t size_z) {
    return block_widen((type == TERRANE_CYLINDER ? size_x : size_x + size_z) / 2);
}

int64_t block_reach_bound(const terrane_collider *collider) {
    int64_t reach = 0;
    for (uint32_t i = 0; i < collider->shapes->count; i++) {
        const terrane_shape *shape = &collider->shapes->shapes[i];
        reach = integer_max(reach, magnitude(shape->base.x) + magnitude(shape->base.z) +
                                       half_width_bound(shape->type, shape->size.x, shape->size.z));
    }
    return integer_min(reach * collider->scale / TERRANE_SCALE_ONE + 16, MAX_SIZE_UNITS);
}

static terrane_vector scaled(terrane_int3 units, int64_t scale, int64_t min) {
    const terrane_vector exact = vector_share((terrane_vector){units.x, units.y, units.z}, scale, TERRANE_SCALE_ONE);
    return (terrane_vector){integer_clamp(exact.x, min, MAX_SIZE_UNITS), integer_clamp(exact.y, min, MAX_SIZE_UNITS),
                            integer_clamp(exact.z, min, MAX_SIZE_UNITS)};
}

static bool is_within(const block *solid, extent within) {
    const int64_t half = half_width_bound(solid->type, solid->size.x, solid->size.z) + block_widen(solid->radius);
    const terrane_vector base = solid->base;
    return base.x + half >= within.min.x && base.x - half <= within.max.x && base.z + half >= within.min.z &&
           base.z - half <= within.max.z && base.y + solid->size.y >= within.min.y &&
           base.y - solid->body_height <= within.max.y;
}

bool block_place(const terrane_collider *collider, uint32_t index, const block_search *search, block *block_out) {
    const terrane_shape *shape = &collider->shapes->shapes[index];
    const terrane_vector centre = vector_subtract(terrane_position_units(collider->position), search->origin);
    const terrane_vector arm =
        terrane_vector_turn(scaled(shape->base, collider->scale, -MAX_SIZE_UNITS), collider->yaw);
    const bool grows = shape->type != TERRANE_CUTOUT; /* Only a body's feet meet the ground. */
    block solid = {.id = collider->id,
                   .type = shape->type,
                   .base = vector_add(centre, arm),
                   .size = scaled(shape->size, collider->scale, 1),
                   .cosine = TERRANE_NORMAL_ONE,
                   .radius = grows ? search->radius : 0,
                   .body_height = grows ? search->body_height : 0};
    if (!is_within(&solid, search->within)) {
        return false;
    }
    if (solid.type != TERRANE_CYLINDER) {
        const int64_t yaw = collider->yaw + shape->yaw;
        solid.sine = divide_nearest(sine_of(yaw), SINE_ONE / TERRANE_NORMAL_ONE);
        solid.cosine = divide_nearest(sine_of(yaw + QUARTER_TURN), SINE_ONE / TERRANE_NORMAL_ONE);
    }
    if (solid.type == TERRANE_WEDGE) {
        const int64_t length = integer_root(solid.size.y * solid.size.y + solid.size.z * solid.size.z);
        solid.slope_y = divide_nearest(solid.size.z * TERRANE_NORMAL_ONE, length);
        solid.slope_z = divide_nearest(solid.size.y * TERRANE_NORMAL_ONE, length);
    }
    *block_out = solid;
    return true;
}

/* A grown box has its corners cut off, where the true shape is rounded. */
static int side_count(const block *solid) {
    if (solid->type == TERRANE_CYLINDER) {
        return CYLINDER_SIDES;
    }
    return solid->radius > 0 ? 8 : 4;
}

int block_plane_count(const block *solid) {
    return 2 + side_count(solid) + (solid->type == TERRANE_WEDGE);
}

static plane side_plane(const block *solid, int side) {
    /* The axes, then the diagonals, then those between: any shape's sides are the first 4, 8 or 16. */
    static const int32_t normals[CYLINDER_SIDES][2] = {
        {65536, 0},      {-65536, 0},      {0, 65536},      {0, -65536},      {46341, 46341},  {-46341, -46341},
        {46341, -46341}, {-46341, 46341},  {60547, 25080},  {-60547, -25080}, {60547, -25080}, {-60547, 25080},
        {25080, 60547},  {-25080, -60547}, {25080, -60547}, {-25080, 60547}};
    terrane_vector normal = {normals[side][0], 0, normals[side][1]};
    int64_t width = solid->size.x * TERRANE_NORMAL_ONE;
    if (solid->type != TERRANE_CYLINDER) {
        width = solid->size.x * magnitude(normal.x) + solid->size.z * magnitude(normal.z);
        normal = turn(normal, solid->sine, solid->cosine, TERRANE_NORMAL_ONE);
    }
    return (plane){normal, level_dot(normal, solid->base) + width / 2 + solid->radius * TERRANE_NORMAL_ONE};
}

/* It passes through the middle of the wedge's box. */
static plane slope_plane(const block *solid) {
    const terrane_vector normal =
        turn((terrane_vector){0, solid->slope_y, solid->slope_z}, solid->sine, solid->cosine, TERRANE_NORMAL_ONE);
    return (plane){normal,
                   vector_dot(normal, solid->base) + normal.y * solid->size.y / 2 + solid->radius * solid->slope_z};
}

plane block_plane(const block *solid, int index) {
    plane face;
    if (index == 0) {
        face = (plane){{0, TERRANE_NORMAL_ONE, 0}, (solid->base.y + solid->size.y) * TERRANE_NORMAL_ONE};
    } else if (index == 1) {
        face = (plane){{0, -TERRANE_NORMAL_ONE, 0}, (solid->body_height - solid->base.y) * TERRANE_NORMAL_ONE};
    } else {
        face = index - 2 < side_count(solid) ? side_plane(solid, index - 2) : slope_plane(solid);
    }
    face.offset += solid->type == TERRANE_CUTOUT; /* Its surface belongs to it, so two that touch leave no film. */
    return face;
}

bool block_clip(const block *solid, terrane_vector from, terrane_vector to, span *span_out) {
    *span_out = span_whole();
    const int count = block_plane_count(solid);
    for (int i = 0; i < count; i++) {
        if (!span_clip(span_out, block_plane(solid, i), from, to)) {
            return false;
        }
    }
    return true;
}
