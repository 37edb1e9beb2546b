/* A scene for the mover's tests, around a corner that four columns share. Coordinates count from that corner. */
#ifndef YARD_H
#define YARD_H

#include "places.h"
#include "terrane/move.h"

#define YARD_SIDE 4 /* In columns. */
#define YARD_MAX_THINGS 64
#define YARD_SKIN 16 /* How far from a wall a body stops. */
#define UNITS(metres) ((int32_t)((metres)*65536.0 + ((metres) < 0 ? -0.5 : 0.5)))

typedef struct {
    terrane_scene scene;
    terrane_vector origin;
    place_heights *heights; /* Is given the yard's own coordinates. NULL for level ground at 0. */
    const void *context;
    size_t count;
    terrane_collider colliders[YARD_MAX_THINGS]; /* Each has one shape, and its index plus 1 as its id. */
    terrane_shape_list lists[YARD_MAX_THINGS];
    terrane_shape shapes[YARD_MAX_THINGS];
    bool reversed; /* The order in which the colliders are handed over. */
    terrane_ground *grounds[YARD_SIDE * YARD_SIDE];
    terrane_obstacles *obstacles[YARD_SIDE * YARD_SIDE];

    terrane_move_def def; /* A person. */
    terrane_body body;
} yard;

yard *yard_create(terrane_column corner, place_heights *heights, const void *context); /* The sea is far below. */
void yard_destroy(yard *y);
void yard_forget_obstacles(yard *y); /* After a change to the colliders. */

terrane_collider *yard_add_shape(yard *y, terrane_shape shape, terrane_vector place, uint16_t yaw, uint16_t scale);

typedef struct {
    double x, y, z;
} metres;

terrane_collider *yard_add(yard *y, terrane_shape_type type, metres base, metres size, double yaw_degrees);
terrane_position yard_position(const yard *y, metres place);
terrane_vector yard_units(const yard *y, terrane_position position);
int64_t yard_ground_height(yard *y, terrane_position position);

void yard_put(yard *y, metres place); /* The body, at rest, followed by one tick without input. */
terrane_vector yard_run(yard *y, terrane_input input, int ticks); /* Returns where the body is. */
bool yard_same_body(terrane_body a, terrane_body b);

#endif
