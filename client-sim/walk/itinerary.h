/* The way of a walk: a dip into negative x and z, out to the far point, and home round a bend. */
#ifndef ITINERARY_H
#define ITINERARY_H

#include "terrane/position.h"

/* A point on the map, in units from the world's origin. */
typedef struct {
    int64_t x, z;
} spot;

typedef struct {
    spot home, dip, far, bend;
} itinerary;

spot spot_of(terrane_position position);
spot spot_offset(spot from, double x_m, double z_m);
terrane_position spot_position(spot place); /* At height 0. */
int64_t spot_distance_units(spot a, spot b);
bool spot_equal(spot a, spot b);

double itinerary_reach_m(double km); /* How far the far point is: half the walk, but out of sight of home. */
itinerary itinerary_plan(spot home, double km);
int64_t itinerary_length_units(const itinerary *way);

#endif
