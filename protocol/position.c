#include "terrane/position.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "support/memory.h"

#define WORLD_EDGE_UNITS (TERRANE_WORLD_EDGE_M * TERRANE_UNITS_PER_M)
#define ANGLES_PER_TURN 65536
#define FINE_ANGLES_PER_TURN (INT64_C(1) << 32)
#define FINE_ANGLES_PER_ANGLE (FINE_ANGLES_PER_TURN / ANGLES_PER_TURN)

static void split_axis(int64_t units, int32_t *cell_out, int32_t *offset_out) {
    const int64_t cell = terrane_floor_div(units, TERRANE_CELL_UNITS);
    assert(cell >= INT32_MIN && cell <= INT32_MAX);
    *cell_out = (int32_t)cell;
    *offset_out = (int32_t)(units - cell * TERRANE_CELL_UNITS);
}

terrane_position terrane_position_from_units(terrane_vector units) {
    terrane_position position;
    split_axis(units.x, &position.cell.x, &position.offset.x);
    split_axis(units.y, &position.cell.y, &position.offset.y);
    split_axis(units.z, &position.cell.z, &position.offset.z);
    return position;
}

terrane_vector terrane_position_units(terrane_position position) {
    return (terrane_vector){
        position.cell.x * TERRANE_CELL_UNITS + position.offset.x,
        position.cell.y * TERRANE_CELL_UNITS + position.offset.y,
        position.cell.z * TERRANE_CELL_UNITS + position.offset.z,
    };
}

terrane_status terrane_position_from_metres(const double metres[3], terrane_position *position_out) {
    int64_t units[3];
    for (int axis = 0; axis < 3; axis++) {
        if (isnan(metres[axis])) {
            return TERRANE_ERR_INVALID;
        }
        if (fabs(metres[axis]) > (double)TERRANE_WORLD_EDGE_M) {
            return TERRANE_ERR_RANGE;
        }
        units[axis] = llround(metres[axis] * (double)TERRANE_UNITS_PER_M);
    }
    *position_out = terrane_position_from_units((terrane_vector){units[0], units[1], units[2]});
    return TERRANE_OK;
}

void terrane_position_metres(terrane_position position, double metres_out[3]) {
    const terrane_vector units = terrane_position_units(position);
    metres_out[0] = (double)units.x / (double)TERRANE_UNITS_PER_M;
    metres_out[1] = (double)units.y / (double)TERRANE_UNITS_PER_M;
    metres_out[2] = (double)units.z / (double)TERRANE_UNITS_PER_M;
}

terrane_position terrane_position_add(terrane_position position, terrane_vector step) {
    const terrane_vector units = terrane_position_units(position);
    return terrane_position_from_units((terrane_vector){units.x + step.x, units.y + step.y, units.z + step.z});
}

terrane_vector terrane_position_subtract(terrane_position to, terrane_position from) {
    const terrane_vector end = terrane_position_units(to), start = terrane_position_units(from);
    return (terrane_vector){end.x - start.x, end.y - start.y, end.z - start.z};
}

bool terrane_position_equal(terrane_position a, terrane_position b) {
    const terrane_vector difference = terrane_position_subtract(a, b);
    return difference.x == 0 && difference.y == 0 && difference.z == 0;
}

static bool in_cube(terrane_vector vector, int64_t half_side) {
    return vector.x >= -half_side && vector.x <= half_side && vector.y >= -half_side && vector.y <= half_side &&
           vector.z >= -half_side && vector.z <= half_side;
}

bool terrane_position_in_world(terrane_position position) {
    return in_cube(terrane_position_units(position), WORLD_EDGE_UNITS);
}

terrane_column terrane_position_column(terrane_position position) {
    return (terrane_column){position.cell.x, position.cell.z};
}

static __uint128_t square(int64_t value) {
    return (__uint128_t)((__int128_t)value * value);
}

static __uint128_t squared_length(terrane_vector vector) {
    return square(vector.x) + square(vector.y) + square(vector.z);
}

bool terrane_vector_within(terrane_vector vector, int64_t radius_units) {
    return radius_units >= 0 && squared_length(vector) <= square(radius_units);
}

int64_t terrane_vector_length(terrane_vector vector) {
    assert(in_cube(vector, INT64_MAX / 2));
    const __uint128_t squared = squared_length(vector);
    /* The float is only a first guess: the loops make it exact. */
    int64_t length = (int64_t)sqrt((double)squared);
    while (square(length) > squared) {
        length--;
    }
    while (square(length + 1) <= squared) {
        length++;
    }
    return length;
}

uint16_t terrane_angle_from_degrees(double degrees) {
    assert(isfinite(degrees));
    return (uint16_t)llround(fmod(degrees, 360) * ANGLES_PER_TURN / 360);
}

double terrane_angle_degrees(uint16_t angle) {
    return angle * 360.0 / ANGLES_PER_TURN;
}

/* Scales a direction until its longer side has 40 bits: enough for precision, and far from overflow. */
static terrane_vector scale_direction(terrane_vector direction) {
    const int64_t limit = INT64_C(1) << 40;
    while (!in_cube(direction, limit)) {
        direction = (terrane_vector){terrane_floor_div(direction.x, 2), 0, terrane_floor_div(direction.z, 2)};
    }
    const uint64_t longest =
        (uint64_t)(llabs(direction.x) > llabs(direction.z) ? llabs(direction.x) : llabs(direction.z));
    const int64_t factor = longest > 1 ? INT64_C(1) << (__builtin_clzll(longest - 1) - (64 - 40)) : limit;
    return (terrane_vector){direction.x * factor, 0, direction.z * factor};
}

/* CORDIC: turns the direction onto the forward axis by ever smaller known angles, and adds them up. */
uint16_t terrane_yaw_toward(int64_t x, int64_t z) {
    /* atan(2^-i), in fine angles. */
    static const int64_t turns[] = {536870912, 316933406, 167458907, 85004756, 42667331, 21354465, 10679838, 5340245,
                                    2670163,   1335087,   667544,    333772,   166886,   83443,    41722,    20861,
                                    10430,     5215,      2608,      1304,     652,      326,      163,      81};
    if (x == 0 && z == 0) {
        return 0;
    }
    const terrane_vector direction = scale_direction((terrane_vector){x, 0, z});
    const bool behind = direction.z > 0;
    int64_t forward = behind ? direction.z : -direction.z;
    int64_t left = behind ? direction.x : -direction.x;
    int64_t angle = behind ? FINE_ANGLES_PER_TURN / 2 : 0;
    for (size_t i = 0; i < COUNT_OF(turns); i++) {
        const int64_t sign = left < 0 ? -1 : 1;
        const int64_t next_forward = forward + sign * (left >> i); /* The shifts round down, as every division does. */
        left -= sign * (forward >> i);
        forward = next_forward;
        angle += sign * turns[i];
    }
    return (uint16_t)terrane_floor_div(angle + FINE_ANGLES_PER_ANGLE / 2, FINE_ANGLES_PER_ANGLE);
}
