/* Exact coordinates. Right-handed: +x east, +y up, +z south. A "unit" is 2^-16 m. */
#ifndef TERRANE_POSITION_H
#define TERRANE_POSITION_H

#include <stdbool.h>
#include <stdint.h>

#include "terrane/status.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TERRANE_UNITS_PER_M INT64_C(65536)
#define TERRANE_CELL_M 128
#define TERRANE_CELL_UNITS (TERRANE_CELL_M * TERRANE_UNITS_PER_M)
#define TERRANE_REGION_CELLS 16
#define TERRANE_WORLD_EDGE_M INT64_C(1000000000) /* On every axis, both ways, the edge included. */

typedef struct {
    int32_t x, y, z;
} terrane_int3;

/* A place. Each offset is in units, in [0, TERRANE_CELL_UNITS). */
typedef struct {
    terrane_int3 cell, offset;
} terrane_position;

/* A difference between places, in units. */
typedef struct {
    int64_t x, y, z;
} terrane_vector;

/* All the cells above one square of the map: the unit of loading. */
typedef struct {
    int32_t x, z;
} terrane_column;

/* In 65,536ths of a turn, applied as roll about z, pitch about x, then yaw about y. Yaw 0 faces -z, and a quarter
 * turn faces -x. */
typedef struct {
    uint16_t yaw, pitch, roll;
} terrane_rotation;

/* Rounds toward minus infinity. `divisor` is above 0. Every division of a coordinate is this one. */
static inline int64_t terrane_floor_div(int64_t dividend, int64_t divisor) {
    return dividend / divisor - (dividend % divisor < 0);
}

/* The one function that normalises. `units` counts from the world's origin, and its cells must fit 32 bits. */
terrane_position terrane_position_from_units(terrane_vector units);
terrane_vector terrane_position_units(terrane_position position);

/* To the nearest unit. INVALID for NaN, RANGE past the world's edge. */
terrane_status terrane_position_from_metres(const double metres[3], terrane_position *position_out);
void terrane_position_metres(terrane_position position, double metres_out[3]); /* Exact. */

terrane_position terrane_position_add(terrane_position position, terrane_vector step);
terrane_vector terrane_position_subtract(terrane_position to, terrane_position from);
bool terrane_position_equal(terrane_position a, terrane_position b);
bool terrane_position_in_world(terrane_position position);
terrane_column terrane_position_column(terrane_position position);

/* Exact for any two places in the world, where a squared length would overflow 64 bits. */
bool terrane_vector_within(terrane_vector vector, int64_t radius_units);
int64_t terrane_vector_length(terrane_vector vector); /* In units, rounded down. */

uint16_t terrane_angle_from_degrees(double degrees); /* Any finite value; wraps. */
double terrane_angle_degrees(uint16_t angle);        /* In [0, 360). */
uint16_t terrane_yaw_toward(int64_t x, int64_t z);   /* Integer arithmetic. 0 for no direction. */

#ifdef __cplusplus
}
#endif

#endif
