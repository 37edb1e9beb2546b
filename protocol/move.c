/* Everything here fits signed 64-bit integers, so that GDScript can repeat it. vectors/move.json checks a port. */
#include "terrane/move.h"

#include <assert.h>

#include "support/integer.h"

/* Scales the size and keeps the sign, so that west is no faster than east. */
static int64_t scale_axis(int64_t units, int64_t speed, int64_t length) {
    return units < 0 ? -terrane_floor_div(-units * speed, length) : terrane_floor_div(units * speed, length);
}

static terrane_vector limit_step(terrane_input input, int64_t speed) {
    /* Two squares of INT32_MIN would add up to one more than 64 bits hold. */
    const int64_t x = integer_max(input.x_units, -INT32_MAX), z = integer_max(input.z_units, -INT32_MAX);
    const int64_t squared = x * x + z * z;
    if (squared <= speed * speed) {
        return (terrane_vector){x, 0, z};
    }
    const int64_t length = integer_root(squared - 1) + 1; /* Rounded up, so that the step never exceeds the speed. */
    return (terrane_vector){scale_axis(x, speed, length), 0, scale_axis(z, speed, length)};
}

/* A body that is already outside, because the bounds have changed, may walk back in but no farther out. */
static int64_t step_within(int64_t from, int64_t step, int64_t min, int64_t max) {
    return integer_clamp(from + step, integer_min(min, from), integer_max(max, from));
}

bool terrane_bounds_touch(terrane_bounds bounds, terrane_tile tile) {
    const int64_t size_units = terrane_tile_size_m(tile.level) * TERRANE_UNITS_PER_M;
    const int64_t x = tile.x * size_units, z = tile.z * size_units;
    return x <= bounds.max_x && x + size_units > bounds.min_x && z <= bounds.max_z && z + size_units > bounds.min_z;
}

terrane_status terrane_move(terrane_body *body, const terrane_move_def *def, terrane_input input,
                            const terrane_scene *scene) {
    assert(def->speed_units >= 0);
    const terrane_vector step = limit_step(input, def->speed_units);
    terrane_vector place = terrane_position_units(body->position);
    place.x = step_within(place.x, step.x, scene->bounds.min_x, scene->bounds.max_x);
    place.z = step_within(place.z, step.z, scene->bounds.min_z, scene->bounds.max_z);

    const terrane_position target = terrane_position_from_units(place);
    const terrane_ground *ground = scene->ground(scene->context, terrane_position_column(target));
    if (ground == NULL) {
        return TERRANE_ERR_NOT_READY;
    }
    place.y = terrane_ground_height(ground, target);
    *body = (terrane_body){.position = terrane_position_from_units(place), .yaw = input.yaw};
    return TERRANE_OK;
}
