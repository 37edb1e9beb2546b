/* Positions and ground for the geometry tests. */
#ifndef PLACES_H
#define PLACES_H

#include "terrane/tile.h"
#include "testing.h"

#define METRE TERRANE_UNITS_PER_M
#define WORLD_EDGE (TERRANE_WORLD_EDGE_M * METRE)

terrane_position place_at(int64_t x_units, int64_t z_units);

/* Near the origin, 900,000 km out or anywhere, on either side, and often on or next to a region border. */
terrane_position place_random(testing_random *random);

/* The height steps at a lattice point. */
typedef int32_t place_heights(const void *context, int64_t x_m, int64_t z_m);
terrane_ground *place_ground(terrane_tile tile, place_heights *heights, const void *context);

int32_t place_rough_heights(const void *context, int64_t x_m, int64_t z_m); /* Noise within 200 m of height 0. */

#endif
