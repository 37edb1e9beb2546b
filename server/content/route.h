/* A traveller's round trip, as a function of time. */
#ifndef ROUTE_H
#define ROUTE_H

#include "terrane/position.h"

#define ROUTE_MAX_STOPS 64
#define ROUTE_MAX_REACH_M 32768

/* Travellers are kept by the district of their home, a square so large that a cell finds all who can reach it in at
 * most 3 x 3 of them. */
#define DISTRICT_CELLS 256

typedef struct {
    int64_t x_units, z_units;    /* From the traveller's home. */
    int64_t arrive_us, leave_us; /* From the start of a round. */
} route_stop;

/* It waits at each stop, walks straight to the next, and from the last to the first. */
typedef struct {
    const route_stop *stops;
    uint32_t stop_count;
    int64_t round_us;
    int64_t speed_units_per_s; /* Never exceeded. */
} route;

typedef struct {
    int64_t x_units, z_units; /* From the traveller's home. */
    uint16_t yaw;
} route_point;

/* Where a traveller is `elapsed_us` after it set out. Any value will do, a negative one too. */
route_point route_at(const route *path, int64_t elapsed_us);

#endif
