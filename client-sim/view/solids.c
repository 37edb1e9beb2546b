#include "solids.h"

#include "support/memory.h"

#define CYLINDER_SIDES 8
#define FULL_TURN 65536
#define UNITS_PER_STEP (TERRANE_UNITS_PER_M / TERRANE_FAR_STEPS_PER_M)

static const terrane_colour clay = {146, 142, 132};

typedef struct {
    ARRAY(terrane_far_vertex) vertices;
    ARRAY(uint16_t) indices;
} solids;

/* Every collider is an outline on the ground, counter-clockwise from above, with a height at each of its corners. */
typedef struct {
    terrane_vector tops[CYLINDER_SIDES];
    int count;
} prism;

static prism prism_of(const terrane_shape *shape) {
    const int64_t x = shape->size.x / 2, y = shape->size.y, z = shape->size.z / 2;
    if (shape->type != TERRANE_CYLINDER) {
        const int64_t south_y = shape->type == TERRANE_WEDGE ? 0 : y;
        return (prism){{{-x, y, -z}, {-x, south_y, z}, {x, south_y, z}, {x, y, -z}}, 4};
    }
    prism round = {.count = CYLINDER_SIDES};
    for (int i = 0; i < CYLINDER_SIDES; i++) {
        round.tops[i] = terrane_vector_turn((terrane_vector){0, y, x}, (uint16_t)(i * FULL_TURN / CYLINDER_SIDES));
    }
    return round;
}

/* A flat, convex face. */
static void add_face(solids *out, const terrane_shape *shape, const terrane_vector *corners, int count) {
    const size_t first = out->vertices.count;
    for (int i = 0; i < count; i++) {
        const terrane_vector at = terrane_vector_turn(corners[i], shape->yaw);
        array_push(&out->vertices, (terrane_far_vertex){(int16_t)((shape->base.x + at.x) / UNITS_PER_STEP),
                                                        (int16_t)((shape->base.y + at.y) / UNITS_PER_STEP),
                                                        (int16_t)((shape->base.z + at.z) / UNITS_PER_STEP), clay});
    }
    for (size_t last = first + 2; last < out->vertices.count; last++) {
        array_push(&out->indices, (uint16_t)first);
        array_push(&out->indices, (uint16_t)(last - 1));
        array_push(&out->indices, (uint16_t)last);
    }
}

static terrane_vector foot_of(terrane_vector top) {
    return (terrane_vector){top.x, 0, top.z};
}

static void add_side(solids *out, const terrane_shape *shape, terrane_vector from, terrane_vector to) {
    terrane_vector corners[4] = {foot_of(from), foot_of(to)};
    int count = 2;
    if (to.y > 0) {
        corners[count++] = to;
    }
    if (from.y > 0) {
        corners[count++] = from;
    }
    if (count > 2) {
        add_face(out, shape, corners, count);
    }
}

static void add_solid(solids *out, const terrane_shape *shape) {
    const prism solid = prism_of(shape);
    terrane_vector underside[CYLINDER_SIDES];
    for (int i = 0; i < solid.count; i++) {
        add_side(out, shape, solid.tops[i], solid.tops[(i + 1) % solid.count]);
        underside[i] = foot_of(solid.tops[solid.count - 1 - i]);
    }
    add_face(out, shape, solid.tops, solid.count);
    add_face(out, shape, underside, solid.count);
}

terrane_far_shape solids_of_colliders(const terrane_shape_list *colliders) {
    solids out = {0};
    for (uint32_t i = 0; i < colliders->count; i++) {
        if (colliders->shapes[i].type != TERRANE_CUTOUT) {
            add_solid(&out, &colliders->shapes[i]);
        }
    }
    return (terrane_far_shape){.vertices = out.vertices.items,
                               .indices = out.indices.items,
                               .vertex_count = (uint32_t)out.vertices.count,
                               .index_count = (uint32_t)out.indices.count};
}
