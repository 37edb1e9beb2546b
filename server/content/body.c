#include "body.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#define MIN_SIZE_M 0.05
#define MAX_GRAVITY_M_PER_S2 200
#define MAX_SLOPE_DEGREES 85

const body_parameter body_parameters[BODY_PARAMETER_COUNT] = {
    {"speed", BODY_SPEED, 0, TERRANE_MAX_BODY_SPEED_M_PER_S, offsetof(terrane_move_def, speed_units)},
    {"swim_speed", BODY_SPEED, 0, TERRANE_MAX_BODY_SPEED_M_PER_S, offsetof(terrane_move_def, swim_speed_units)},
    {"jump", BODY_SPEED, 0, TERRANE_MAX_BODY_SPEED_M_PER_S, offsetof(terrane_move_def, jump_speed_units)},
    {"gravity", BODY_ACCELERATION, 0, MAX_GRAVITY_M_PER_S2, offsetof(terrane_move_def, gravity_units)},
    {"radius", BODY_LENGTH, MIN_SIZE_M, TERRANE_MAX_BODY_RADIUS_M, offsetof(terrane_move_def, radius_units)},
    {"height", BODY_LENGTH, MIN_SIZE_M, TERRANE_MAX_BODY_HEIGHT_M, offsetof(terrane_move_def, height_units)},
    {"step", BODY_LENGTH, 0, TERRANE_MAX_BODY_HEIGHT_M, offsetof(terrane_move_def, step_units)},
    {"draft", BODY_LENGTH, 0, TERRANE_MAX_BODY_HEIGHT_M, offsetof(terrane_move_def, draft_units)},
    {"slope", BODY_ANGLE, 0, MAX_SLOPE_DEGREES, offsetof(terrane_move_def, slope_units)},
    {"flying", BODY_FLAG, 0, 1, offsetof(terrane_move_def, flying)},
};

/* A speed is rounded down, so that it is never exceeded. */
static int32_t to_units(body_measure measure, double amount) {
    switch (measure) {
    case BODY_SPEED:
        return (int32_t)(llround(amount * TERRANE_UNITS_PER_M) / TERRANE_TICK_HZ);
    case BODY_ACCELERATION:
        return (int32_t)llround(amount * TERRANE_UNITS_PER_M / (TERRANE_TICK_HZ * TERRANE_TICK_HZ));
    case BODY_ANGLE:
        return (int32_t)llround(tan(amount * M_PI / 180) * TERRANE_UNITS_PER_M);
    default:
        return (int32_t)llround(amount * TERRANE_UNITS_PER_M);
    }
}

static double amount_of(terrane_value value) {
    if (value.type == TERRANE_FLAG) {
        return value.as.flag;
    }
    assert(value.type == TERRANE_INTEGER || value.type == TERRANE_NUMBER);
    return value.type == TERRANE_INTEGER ? (double)value.as.integer : value.as.number;
}

void body_apply(terrane_move_def *move, const body_binding *binding, terrane_value value) {
    assert(binding->parameter < BODY_PARAMETER_COUNT);
    const body_parameter *parameter = &body_parameters[binding->parameter];
    const double amount = fmin(fmax(amount_of(value), parameter->min), parameter->max);
    if (parameter->measure == BODY_FLAG) {
        memcpy((char *)move + parameter->offset, &(bool){amount > 0}, sizeof(bool));
    } else {
        memcpy((char *)move + parameter->offset, &(int32_t){to_units(parameter->measure, amount)}, sizeof(int32_t));
    }
}
