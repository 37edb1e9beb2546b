/* The one movement function, in integers, so that a client predicts the server's very bits. It moves a character: an
 * upright cylinder that slides along the ground and obstacles. Nothing tumbles, pushes or is pushed, and bodies pass
 * through each other. */
#ifndef TERRANE_MOVE_H
#define TERRANE_MOVE_H

#include "terrane/collider.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TERRANE_TICK_HZ 20
#define TERRANE_TICK_US (INT64_C(1000000) / TERRANE_TICK_HZ)
#define TERRANE_MAX_SPEED_M_PER_S 2000     /* Of a ghost: under one cell a tick. */
#define TERRANE_MAX_BODY_SPEED_M_PER_S 200 /* Of any other body, along each axis, with falling and impulses. */
#define TERRANE_MAX_BODY_RADIUS_M 8
#define TERRANE_MAX_BODY_HEIGHT_M 16

/* What a player or a creature wants for one tick. */
typedef struct {
    int32_t x_units, z_units; /* The step, in world axes. One that is longer than the speed allows is shortened. */
    int32_t y_units;          /* Counts only in flight and in water. */
    uint16_t yaw;
    bool jump;
} terrane_input;

typedef enum { TERRANE_IN_AIR, TERRANE_ON_GROUND, TERRANE_ON_OBJECT, TERRANE_IN_WATER } terrane_footing;

typedef struct {
    terrane_position position; /* The middle of its underside. On the ground, y is terrane_ground_height exactly. */
    terrane_int3 velocity;     /* In units a tick, from gravity, jumps and impulses. Inputs add to it for one step. */
    uint16_t yaw;
    terrane_footing footing;
} terrane_body;

/* Lengths are in units, and speeds in units a tick. */
typedef struct {
    int32_t speed_units;      /* On land and in the air. 0 for a boat, which then does not climb out of the water. */
    int32_t swim_speed_units; /* 0 for a body that does not swim, and so sinks and walks on the bottom. */
    int32_t jump_speed_units;
    int32_t gravity_units; /* What each tick adds to the speed of a fall. */
    int32_t radius_units, height_units;
    int32_t step_units;  /* The highest ledge that it walks up. */
    int32_t draft_units; /* How deep its underside lies when it floats. */
    int32_t slope_units; /* The steepest slope that it walks up, as the rise over one metre. */
    bool flying;
    bool ghost; /* Follows the ground and ignores obstacles, slopes and water. */
    int32_t reserved[6];
} terrane_move_def;

/* A person: 5 m/s, 2.5 m/s in water, 0.4 m by 1.8 m, steps of 0.5 m, slopes of 50 degrees, and a jump of about 1 m. */
terrane_move_def terrane_move_def_default(void);

/* Adds to the velocity, up to the limit. An upward impulse lifts the body off what it stands on. */
void terrane_body_push(terrane_body *body, terrane_vector impulse_units);

/* One tick of movement. A body that starts inside a shape may walk out of it, and through no other. One that starts
 * under the ground, outside a cut-out, is put on top. NOT_READY if the step needs a column that the scene lacks. */
terrane_status terrane_move(terrane_body *body, const terrane_move_def *def, terrane_input input,
                            const terrane_scene *scene);

#ifdef __cplusplus
}
#endif

#endif
