#include "places.h"

terrane_position place_at(int64_t x_units, int64_t z_units) {
    return terrane_position_from_units((terrane_vector){x_units, 0, z_units});
}

static int64_t random_axis(testing_random *random) {
    const int64_t far = 900000000 * METRE, region = 2048 * METRE;
    const int64_t centres[] = {0, far, -far, testing_between(random, -far, far)};
    const int64_t centre = centres[testing_between(random, 0, 3)];
    if (testing_chance(random, 40)) {
        return centre / region * region + testing_between(random, -1, 1);
    }
    return centre + testing_between(random, -region, region);
}

terrane_position place_random(testing_random *random) {
    const int64_t x = random_axis(random);
    return place_at(x, random_axis(random));
}

terrane_ground *place_ground(terrane_tile tile, place_heights *heights, const void *context) {
    const int64_t quads = terrane_tile_quads(tile.level), spacing_m = terrane_tile_spacing_m(tile.level);
    terrane_ground *ground = terrane_ground_create(tile);
    int32_t *next = ground->heights;
    for (int64_t row = -1; row <= quads + 1; row++) {
        for (int64_t column = -1; column <= quads + 1; column++) {
            *next++ = heights(context, (tile.x * quads + column) * spacing_m, (tile.z * quads + row) * spacing_m);
        }
    }
    return ground;
}

int32_t place_rough_heights(const void *context, int64_t x_m, int64_t z_m) {
    (void)context;
    testing_random noise = {(uint64_t)x_m << 32 ^ (uint64_t)z_m};
    return (int32_t)(testing_next(&noise) % 51200) - 25600;
}
