/* The shapes that bodies and rays meet, in integers. */
#ifndef TERRANE_COLLIDER_H
#define TERRANE_COLLIDER_H

#include "terrane/tile.h"
#include "terrane/value.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TERRANE_MAX_SHAPES 64      /* In one list. */
#define TERRANE_MAX_SHAPE_LISTS 16 /* Of one kind. */
#define TERRANE_MAX_REACH_M 64     /* From an object's position to any part of it, at its scale. */
#define TERRANE_MAX_RAY_M 512
#define TERRANE_SCALE_ONE 256
#define TERRANE_NORMAL_ONE 65536

typedef enum {
    TERRANE_BOX,
    TERRANE_CYLINDER, /* Upright. size.x is its diameter. */
    TERRANE_WEDGE,    /* A box whose top slopes from nothing at +z to its full height at -z. */
    TERRANE_CUTOUT,   /* A box inside which there is no ground. It blocks nothing. */
} terrane_shape_type;

/* In units, in its object's frame. `base` is the middle of its underside. */
typedef struct {
    terrane_shape_type type;
    terrane_int3 base, size;
    uint16_t yaw;
} terrane_shape;

typedef struct {
    terrane_value when; /* The value of the selecting prop for which this list holds. Nil for any other. */
    const terrane_shape *shapes;
    uint32_t count;
} terrane_shape_list;

/* NULL if no list holds for that value. */
const terrane_shape_list *terrane_shapes_select(const terrane_shape_list *lists, uint32_t count, terrane_value value);
int64_t terrane_shapes_reach_units(const terrane_shape_list *list); /* Horizontally, at any yaw and scale 1. */

/* An object's shapes, where it stands. Pitch and roll do not turn them. */
typedef struct {
    terrane_id id;
    terrane_position position;
    uint16_t yaw, scale;
    const terrane_shape_list *shapes;
} terrane_collider;

/* A vector, of 32 bits on each axis, turned about +y. Attachments and shapes are placed by this one function. */
terrane_vector terrane_vector_turn(terrane_vector vector, uint16_t yaw);

/* The colliders whose position is in one column, arranged for quick search. Their order changes no result. They
 * are copied, but their shape lists must outlive it. */
typedef struct terrane_obstacles terrane_obstacles;
terrane_obstacles *terrane_obstacles_create(terrane_column column, const terrane_collider *colliders, size_t count);
void terrane_obstacles_destroy(terrane_obstacles *obstacles); /* Accepts NULL. */

/* The world's horizontal extent in units, edges included. */
typedef struct {
    int64_t min_x, min_z, max_x, max_z;
} terrane_bounds;

/* What bodies and rays move through. Each call gives NULL for a column that is not there. Neither is asked for one
 * that is wholly outside the bounds. */
typedef struct {
    void *context;
    const terrane_ground *(*ground)(void *context, terrane_column column);
    const terrane_obstacles *(*obstacles)(void *context, terrane_column column);
    int64_t reach_units; /* No collider reaches further from its position, so columns beyond it are not asked for. */
    int64_t sea_level_units;
    terrane_bounds bounds;
    uint64_t reserved[4];
} terrane_scene;

typedef struct {
    bool found;
    terrane_id id; /* 0 for the ground. */
    terrane_position position;
    terrane_int3 normal; /* Of length TERRANE_NORMAL_ONE. */
} terrane_hit;

/* What a ray meets first: the ground outside cut-outs, or an obstacle other than `ignore`. It passes out of a shape in
 * which it starts. NOT_READY if the scene lacks a column, RANGE if it is longer than TERRANE_MAX_RAY_M. */
terrane_status terrane_scene_ray(const terrane_scene *scene, terrane_position from, terrane_position to,
                                 terrane_id ignore, terrane_hit *hit_out);

/* The same for one collider. A ray that is too long meets nothing. */
terrane_hit terrane_collider_ray(const terrane_collider *collider, terrane_position from, terrane_position to);

/* An upright cylinder, as a body is. Its radius and height are at most TERRANE_MAX_REACH_M. */
typedef struct {
    terrane_position base;
    int32_t radius_units, height_units;
} terrane_volume;

/* Whether they share more than a surface, by the same test as the mover's. The hit is a point near both. Only
 * the volume's axis meets the ground, so one that stands on a slope does not overlap it. */
terrane_hit terrane_collider_overlap(const terrane_collider *collider, terrane_volume volume);
terrane_status terrane_ground_overlap(const terrane_scene *scene, terrane_volume volume, terrane_hit *hit_out);

#ifdef __cplusplus
}
#endif

#endif
