/* The one movement function, in integers, so that a client predicts the server's very bits. */
#ifndef TERRANE_MOVE_H
#define TERRANE_MOVE_H

#include "terrane/tile.h"

#define TERRANE_TICK_HZ 20
#define TERRANE_TICK_US (INT64_C(1000000) / TERRANE_TICK_HZ)
#define TERRANE_MAX_SPEED_M_PER_S 2000 /* Under one cell a tick, so a step stays in the 3 x 3 cells around it. */

/* What a player wants for one tick. */
typedef struct {
    int32_t x_units, z_units; /* The step, in world axes. One that is longer than the speed allows is shortened. */
    uint16_t yaw;
} terrane_input;

typedef struct {
    terrane_position position;
    uint16_t yaw;
} terrane_body;

typedef struct {
    int32_t speed_units; /* The longest step of one tick. */
    bool ghost;          /* Follows the ground and ignores obstacles. */
} terrane_move_def;

/* The world's horizontal extent in units, edges included. */
typedef struct {
    int64_t min_x, min_z, max_x, max_z;
} terrane_bounds;

/* Whether any of the tile is inside. A server sends no other tile. */
bool terrane_bounds_touch(terrane_bounds bounds, terrane_tile tile);

/* What a body moves through. */
typedef struct {
    void *context;
    const terrane_ground *(*ground)(void *context, terrane_column column); /* NULL if it is not there. */
    terrane_bounds bounds;
} terrane_scene;

/* One tick of movement. NOT_READY if the step needs ground that the scene lacks. */
terrane_status terrane_move(terrane_body *body, const terrane_move_def *def, terrane_input input,
                            const terrane_scene *scene);

#endif
