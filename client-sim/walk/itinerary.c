#include "itinerary.h"

#include <math.h>

#define MIN_REACH_M 1000.0 /* So that the cells around home unload. */
#define MIN_DIP_M 200.0
#define MAX_DIP_M 2200.0 /* Past a region's border, and far enough for a rebase. */

spot spot_of(terrane_position position) {
    const terrane_vector units = terrane_position_units(position);
    return (spot){units.x, units.z};
}

spot spot_offset(spot from, double x_m, double z_m) {
    return (spot){from.x + (int64_t)ceil(x_m * TERRANE_UNITS_PER_M), from.z + (int64_t)ceil(z_m * TERRANE_UNITS_PER_M)};
}

terrane_position spot_position(spot place) {
    return terrane_position_from_units((terrane_vector){place.x, 0, place.z});
}

int64_t spot_distance_units(spot a, spot b) {
    return terrane_vector_length((terrane_vector){b.x - a.x, 0, b.z - a.z});
}

bool spot_equal(spot a, spot b) {
    return a.x == b.x && a.z == b.z;
}

double itinerary_reach_m(double km) {
    return fmax(km * 500, MIN_REACH_M);
}

itinerary itinerary_plan(spot home, double km) {
    const double reach_m = itinerary_reach_m(km), dip_m = fmin(fmax(reach_m / 20, MIN_DIP_M), MAX_DIP_M);
    const spot corner = {home.x < 0 ? home.x : 0, home.z < 0 ? home.z : 0};
    /* The far point is on a 3-4-5 slope. The way out passes north of the line to it, and the bend is south of it. */
    return (itinerary){.home = home,
                       .dip = spot_offset(corner, -0.3 * dip_m, -dip_m),
                       .far = spot_offset(home, 0.8 * reach_m, 0.6 * reach_m),
                       .bend = spot_offset(home, 0.34 * reach_m, 0.38 * reach_m)};
}

int64_t itinerary_length_units(const itinerary *way) {
    return spot_distance_units(way->home, way->dip) + spot_distance_units(way->dip, way->far) +
           spot_distance_units(way->far, way->bend) + spot_distance_units(way->bend, way->home);
}
