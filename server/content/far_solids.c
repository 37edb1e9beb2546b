#include "far_solids.h"

#include <math.h>

/* In a solid of size 2 x 1 x 2 that stands on the origin. */
typedef struct {
    double x, y, z;
} unit_point;

typedef struct {
    int count;
    unit_point corners[4];
} unit_face;

static const unit_face box_faces[] = {
    {4, {{-1, 0, -1}, {1, 0, -1}, {1, 0, 1}, {-1, 0, 1}}}, {4, {{-1, 1, -1}, {-1, 1, 1}, {1, 1, 1}, {1, 1, -1}}},
    {4, {{-1, 0, 1}, {1, 0, 1}, {1, 1, 1}, {-1, 1, 1}}},   {4, {{1, 0, -1}, {-1, 0, -1}, {-1, 1, -1}, {1, 1, -1}}},
    {4, {{1, 0, 1}, {1, 0, -1}, {1, 1, -1}, {1, 1, 1}}},   {4, {{-1, 0, -1}, {-1, 0, 1}, {-1, 1, 1}, {-1, 1, -1}}},
};

static const unit_face roof_faces[] = {
    {4, {{-1, 0, -1}, {1, 0, -1}, {1, 0, 1}, {-1, 0, 1}}},
    {4, {{1, 0, 1}, {1, 0, -1}, {0, 1, -1}, {0, 1, 1}}},
    {4, {{-1, 0, -1}, {-1, 0, 1}, {0, 1, 1}, {0, 1, -1}}},
    {3, {{-1, 0, 1}, {1, 0, 1}, {0, 1, 1}}},
    {3, {{1, 0, -1}, {-1, 0, -1}, {0, 1, -1}}},
};

static int16_t far_steps(double metres) {
    return (int16_t)lround(metres * TERRANE_FAR_STEPS_PER_M);
}

static size_t add_vertex(far_builder *shape, const double at_m[3], terrane_colour colour) {
    array_push(&shape->vertices,
               (terrane_far_vertex){far_steps(at_m[0]), far_steps(at_m[1]), far_steps(at_m[2]), colour});
    return shape->vertices.count - 1;
}

static size_t add_point(far_builder *shape, const far_solid *solid, unit_point point) {
    const double x = point.x * solid->size_m[0] / 2, z = point.z * solid->size_m[2] / 2;
    const double sine = sin(solid->yaw_radians), cosine = cos(solid->yaw_radians);
    const double at_m[3] = {solid->base_m[0] + x * cosine + z * sine, solid->base_m[1] + point.y * solid->size_m[1],
                            solid->base_m[2] - x * sine + z * cosine};
    return add_vertex(shape, at_m, solid->colour);
}

static bool has_area(terrane_far_vertex a, terrane_far_vertex b, terrane_far_vertex c) {
    const int64_t u[3] = {b.x - a.x, b.y - a.y, b.z - a.z}, v[3] = {c.x - a.x, c.y - a.y, c.z - a.z};
    return u[0] * v[1] != u[1] * v[0] || u[1] * v[2] != u[2] * v[1] || u[2] * v[0] != u[0] * v[2];
}

static bool join(far_builder *shape, size_t a, size_t b, size_t c) {
    if (!has_area(shape->vertices.items[a], shape->vertices.items[b], shape->vertices.items[c])) {
        return false;
    }
    array_push(&shape->indices, (uint16_t)a);
    array_push(&shape->indices, (uint16_t)b);
    array_push(&shape->indices, (uint16_t)c);
    return true;
}

/* Makes a convex face of the vertices from `first` on. */
static void close_face(far_builder *shape, size_t first) {
    bool any = false;
    for (size_t i = first + 2; i < shape->vertices.count; i++) {
        any |= join(shape, first, i - 1, i);
    }
    if (!any) {
        shape->vertices.count = first;
    }
}

static void add_faces(far_builder *shape, const far_solid *solid, const unit_face *faces, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const size_t first = shape->vertices.count;
        for (int corner = 0; corner < faces[i].count; corner++) {
            add_point(shape, solid, faces[i].corners[corner]);
        }
        close_face(shape, first);
    }
}

/* Anticlockwise from above. Returns its first vertex. */
static size_t add_ring(far_builder *shape, const far_solid *solid, double y) {
    const size_t first = shape->vertices.count;
    for (int i = 0; i < solid->sides; i++) {
        const double angle = 2 * M_PI * i / solid->sides;
        add_point(shape, solid, (unit_point){sin(angle), y, cos(angle)});
    }
    return first;
}

static void add_cone(far_builder *shape, const far_solid *solid) {
    const size_t sides = (size_t)solid->sides, foot = add_ring(shape, solid, 0);
    const size_t tip = add_point(shape, solid, (unit_point){0, 1, 0});
    for (size_t i = 0; i < sides; i++) {
        join(shape, foot + i, foot + (i + 1) % sides, tip);
    }
}

static void add_cylinder(far_builder *shape, const far_solid *solid) {
    const size_t sides = (size_t)solid->sides, foot = add_ring(shape, solid, 0), top = add_ring(shape, solid, 1);
    for (size_t i = 0; i < sides; i++) {
        join(shape, foot + i, foot + (i + 1) % sides, top + (i + 1) % sides);
        join(shape, foot + i, top + (i + 1) % sides, top + i);
    }
    close_face(shape, add_ring(shape, solid, 1));
}

void far_builder_add_solid(far_builder *shape, const far_solid *solid) {
    switch (solid->type) {
    case FAR_BOX:
        add_faces(shape, solid, box_faces, COUNT_OF(box_faces));
        break;
    case FAR_CONE:
        add_cone(shape, solid);
        break;
    case FAR_CYLINDER:
        add_cylinder(shape, solid);
        break;
    case FAR_ROOF:
        add_faces(shape, solid, roof_faces, COUNT_OF(roof_faces));
        break;
    }
}

void far_builder_add_triangle(far_builder *shape, const obj_triangle *triangle) {
    const size_t first = shape->vertices.count;
    for (int i = 0; i < 3; i++) {
        const obj_corner *corner = &triangle->corners[i];
        add_vertex(shape, corner->at_m, (terrane_colour){corner->colour[0], corner->colour[1], corner->colour[2]});
    }
    close_face(shape, first);
}

void far_builder_free(far_builder *shape) {
    array_free(&shape->vertices);
    array_free(&shape->indices);
}
