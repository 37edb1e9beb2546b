#include "polygon.h"

#include <assert.h>
#include <stdbool.h>
#include <string.h>

/* The corners that are not cut off yet. */
typedef struct {
    const polygon *shape;
    double normal[3];
    size_t corners[POLYGON_MAX_CORNERS], count;
} outline;

/* Above 0 if three corners turn the way that the whole polygon does. */
static double turn(const outline *rest, size_t first, size_t second, size_t third) {
    const double *a = rest->shape->corners[first], *b = rest->shape->corners[second], *c = rest->shape->corners[third];
    double sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int u = (axis + 1) % 3, v = (axis + 2) % 3;
        sum += rest->normal[axis] * ((b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u]));
    }
    return sum;
}

static void triangle_at(const outline *rest, size_t tip, size_t triangle_out[3]) {
    for (size_t i = 0; i < 3; i++) {
        triangle_out[i] = rest->corners[(tip + rest->count - 1 + i) % rest->count];
    }
}

/* A convex corner whose triangle holds no other corner. */
static bool is_ear(const outline *rest, size_t tip) {
    size_t ear[3];
    triangle_at(rest, tip, ear);
    for (size_t i = 2; i < rest->count - 1; i++) {
        const size_t other = rest->corners[(tip + i) % rest->count];
        if (turn(rest, ear[0], ear[1], other) > 0 && turn(rest, ear[1], ear[2], other) > 0 &&
            turn(rest, ear[2], ear[0], other) >= 0) {
            return false;
        }
    }
    return turn(rest, ear[0], ear[1], ear[2]) > 0;
}

void polygon_cut(const polygon *shape, size_t triangles_out[][3]) {
    assert(3 <= shape->count && shape->count <= POLYGON_MAX_CORNERS);
    outline rest = {.shape = shape, .count = shape->count};
    for (size_t i = 0; i < shape->count; i++) {
        const double *from = shape->corners[i], *to = shape->corners[(i + 1) % shape->count];
        rest.corners[i] = i;
        for (int axis = 0; axis < 3; axis++) {
            const int u = (axis + 1) % 3, v = (axis + 2) % 3;
            rest.normal[axis] += from[u] * to[v] - from[v] * to[u];
        }
    }
    for (; rest.count >= 3; rest.count--) {
        size_t tip = 1;
        while (tip < rest.count && !is_ear(&rest, tip)) {
            tip++;
        }
        tip %= rest.count; /* One that crosses itself may have no ear, and then loses its first corner. */
        triangle_at(&rest, tip, *triangles_out++);
        memmove(&rest.corners[tip], &rest.corners[tip + 1], (rest.count - tip - 1) * sizeof *rest.corners);
    }
}
