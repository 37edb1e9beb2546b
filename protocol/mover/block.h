/* A shape where it stands, as the planes that bound it. Growing them by a body's size turns the body into a point, so
 * one routine serves sweeps, rays and overlaps. Coordinates count from a nearby origin, to keep products small. */
#ifndef MOVER_BLOCK_H
#define MOVER_BLOCK_H

#include "support/integer.h"
#include "terrane/collider.h"

#define TIME_ONE (INT64_C(1) << 20) /* The whole of a segment. */

/* The points with normal . point < offset are behind it. The normal may have any length. */
typedef struct {
    terrane_vector normal;
    int64_t offset;
} plane;

/* When a segment is behind all of some planes, rounded outward. */
typedef struct {
    int64_t enter, leave; /* -1 if it starts there, and TIME_ONE + 1 if it ends there. */
    plane entry, exit;
} span;

typedef struct {
    terrane_vector min, max;
} extent;

typedef struct {
    terrane_id id;
    terrane_shape_type type;
    terrane_vector base, size;
    int64_t sine, cosine;        /* Of its yaw, in TERRANE_NORMAL_ONE. */
    int64_t slope_y, slope_z;    /* A wedge's normal, in its own frame. */
    int64_t radius, body_height; /* What it is grown by. */
} block;

/* The blocks of a collider that a body can touch while its feet stay in `within`. */
typedef struct {
    terrane_vector origin;
    extent within;
    int64_t radius, body_height;
} block_search;

bool block_place(const terrane_collider *collider, uint32_t index, const block_search *search, block *block_out);
int block_plane_count(const block *solid);
plane block_plane(const block *solid, int index);
bool block_clip(const block *solid, terrane_vector from, terrane_vector to, span *span_out); /* False for a miss. */

/* Along either level axis, at any yaw. Quick, and never too small. */
int64_t block_reach_bound(const terrane_collider *collider);

/* The corners of the polygons that stand in for circles reach a little farther than the circles. */
static inline int64_t block_widen(int64_t radius) {
    return radius + radius / 8 + 16;
}

static inline int64_t magnitude(int64_t value) {
    return value < 0 ? -value : value;
}

static inline int64_t divide_nearest(int64_t dividend, int64_t divisor) {
    return terrane_floor_div(dividend + divisor / 2, divisor);
}

static inline int64_t divide_up(int64_t dividend, int64_t divisor) {
    return -terrane_floor_div(-dividend, divisor);
}

/* Toward zero, so that west is no faster than east. */
static inline int64_t divide_inward(int64_t dividend, int64_t divisor) {
    return dividend < 0 ? divide_up(dividend, divisor) : terrane_floor_div(dividend, divisor);
}

static inline terrane_vector vector_add(terrane_vector a, terrane_vector b) {
    return (terrane_vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline terrane_vector vector_subtract(terrane_vector a, terrane_vector b) {
    return (terrane_vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline int64_t vector_dot(terrane_vector a, terrane_vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline int64_t level_dot(terrane_vector a, terrane_vector b) {
    return a.x * b.x + a.z * b.z;
}

static inline int64_t level_longest(terrane_vector vector) {
    return integer_max(magnitude(vector.x), magnitude(vector.z));
}

static inline int64_t vector_longest(terrane_vector vector) {
    return integer_max(level_longest(vector), magnitude(vector.y));
}

static inline terrane_vector vector_share(terrane_vector vector, int64_t part, int64_t whole) {
    return (terrane_vector){divide_nearest(vector.x * part, whole), divide_nearest(vector.y * part, whole),
                            divide_nearest(vector.z * part, whole)};
}

static inline terrane_vector segment_point(terrane_vector from, terrane_vector to, int64_t time) {
    return vector_add(from, vector_share(vector_subtract(to, from), time, TIME_ONE));
}

static inline extent segment_extent(terrane_vector a, terrane_vector b) {
    return (extent){{integer_min(a.x, b.x), integer_min(a.y, b.y), integer_min(a.z, b.z)},
                    {integer_max(a.x, b.x), integer_max(a.y, b.y), integer_max(a.z, b.z)}};
}

static inline int64_t plane_distance(plane face, terrane_vector point) {
    return vector_dot(face.normal, point) - face.offset;
}

/* The lowest y that is not behind a plane that faces up. */
static inline int64_t plane_height(plane face, terrane_vector point) {
    return divide_up(face.offset - level_dot(face.normal, point), face.normal.y);
}

static inline span span_whole(void) {
    return (span){.enter = -1, .leave = TIME_ONE + 1};
}

/* Keeps the part that is behind `face`. False once nothing is left. */
static inline bool span_clip(span *inside, plane face, terrane_vector from, terrane_vector to) {
    const int64_t start = plane_distance(face, from), end = plane_distance(face, to);
    if (start >= 0 && end >= 0) {
        return false;
    }
    if (start >= 0) {
        const int64_t time = terrane_floor_div(start * TIME_ONE, start - end);
        if (time > inside->enter) {
            inside->enter = time;
            inside->entry = face;
        }
    } else if (end >= 0) {
        const int64_t time = divide_up(-start * TIME_ONE, end - start);
        if (time < inside->leave) {
            inside->leave = time;
            inside->exit = face;
        }
    }
    return inside->enter < inside->leave;
}

#endif
