/* A way round what blocks a bot, found by trying the mover itself on a grid, so that it knows ramps and doorways. */
#ifndef DETOUR_H
#define DETOUR_H

#include "terrane/move.h"

#define DETOUR_MAX_WAYPOINTS 256

typedef struct {
    terrane_scene scene;
    terrane_body body;
    terrane_move_def move;
    terrane_position goal;
    int64_t within_units;
} detour_request;

typedef struct {
    terrane_position waypoints[DETOUR_MAX_WAYPOINTS]; /* The next one is the last. */
    uint32_t count;
} detour;

/* Leads to the goal, or to somewhere well nearer to it. Has no waypoints if there is no such way close by. */
void detour_plan(const detour_request *request, detour *way_out);

#endif
