#include "noise.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

_Static_assert(-3 >> 1 == -2, "the generator needs shifts that round toward minus infinity");

/* Where a coordinate lies among an octave's squares, each of which has a random slope at every corner. */
typedef struct {
    int32_t square;
    int32_t offset, eased; /* 0 to NOISE_ONE. */
} axis_place;

typedef struct {
    int64_t x, z; /* Within +-2 * NOISE_ONE. */
} corner_slope;

/* The noise where a row of points crosses a side of a square. */
typedef struct {
    int64_t value, slope_x;
} crossing;

uint64_t hash_stream(uint64_t seed, const char *purpose, const char *name) {
    return XXH64(name, strlen(name), XXH64(purpose, strlen(purpose), seed));
}

/* `shift` keeps the corners of different octaves, where the noise is 0, from lining up. */
static axis_place place_on_axis(int64_t metres, int64_t frequency, uint32_t shift) {
    const int64_t phase = metres * frequency + shift;
    const int64_t offset = (uint32_t)phase >> (32 - NOISE_BITS);
    return (axis_place){(int32_t)(phase >> 32), (int32_t)offset, (int32_t)noise_ease(offset)};
}

static corner_slope slope_at(uint64_t stream, int32_t x, int32_t z) {
    const uint64_t bits = hash_at(stream, x, z), range = 4 * NOISE_ONE;
    return (corner_slope){(int64_t)(bits % range) - 2 * NOISE_ONE, (int64_t)((bits >> 32) % range) - 2 * NOISE_ONE};
}

static crossing cross_side(corner_slope north, corner_slope south, axis_place z) {
    const int64_t from_north = north.z * z.offset >> NOISE_BITS;
    const int64_t from_south = south.z * (z.offset - NOISE_ONE) >> NOISE_BITS;
    return (crossing){noise_blend(from_north, from_south, z.eased), noise_blend(north.x, south.x, z.eased)};
}

static int64_t between_sides(crossing west, crossing east, axis_place x) {
    const int64_t from_west = west.value + (west.slope_x * x.offset >> NOISE_BITS);
    const int64_t from_east = east.value + (east.slope_x * (x.offset - NOISE_ONE) >> NOISE_BITS);
    return noise_blend(from_west, from_east, x.eased);
}

/* How many of `count` places share the first one's square. */
static int32_t run_length(const axis_place *places, int32_t count) {
    int32_t length = 1;
    while (length < count && places[length].square == places[0].square) {
        length++;
    }
    return length;
}

/* The points of a grid that lie in one square, so that its corners are hashed once for them all. */
typedef struct {
    const axis_place *x, *z;
    int32_t columns, rows, row_stride;
    int32_t *values;
} patch;

static void add_patch(patch points, uint64_t stream, int32_t octave, bool ridged) {
    const int32_t x = points.x->square, z = points.z->square;
    const corner_slope north_west = slope_at(stream, x, z), north_east = slope_at(stream, x + 1, z);
    const corner_slope south_west = slope_at(stream, x, z + 1), south_east = slope_at(stream, x + 1, z + 1);
    for (int32_t row = 0; row < points.rows; row++, points.values += points.row_stride) {
        const crossing west = cross_side(north_west, south_west, points.z[row]);
        const crossing east = cross_side(north_east, south_east, points.z[row]);
        for (int32_t column = 0; column < points.columns; column++) {
            const int64_t value = between_sides(west, east, points.x[column]);
            points.values[column] += (int32_t)((ridged ? NOISE_ONE / 2 - llabs(value) : value) >> octave);
        }
    }
}

static void add_octave(const noise *field, int32_t octave, sample_grid grid, int32_t *values) {
    const uint64_t stream = hash_nth(field->stream, (uint64_t)octave);
    const int64_t frequency = field->frequency << octave;
    axis_place x[GRID_MAX_SIDE], z[GRID_MAX_SIDE];
    for (int32_t i = 0; i < grid.side; i++) {
        x[i] = place_on_axis(grid.x_m + i * grid.spacing_m, frequency, (uint32_t)stream);
        z[i] = place_on_axis(grid.z_m + i * grid.spacing_m, frequency, (uint32_t)(stream >> 32));
    }
    for (int32_t row = 0, rows; row < grid.side; row += rows) {
        rows = run_length(&z[row], grid.side - row);
        for (int32_t column = 0, columns; column < grid.side; column += columns) {
            columns = run_length(&x[column], grid.side - column);
            const patch points = {&x[column], &z[row], columns, rows, grid.side, &values[row * grid.side + column]};
            add_patch(points, stream, octave, field->ridged);
        }
    }
}

void noise_sample(const noise *field, sample_grid grid, int32_t *values_out) {
    assert(0 < grid.side && grid.side <= GRID_MAX_SIDE);
    memset(values_out, 0, (size_t)(grid.side * grid.side) * sizeof *values_out);
    for (int32_t octave = 0; octave < field->octaves; octave++) {
        add_octave(field, octave, grid, values_out);
    }
}

void mask_sample(const noise_mask *mask, sample_grid grid, int32_t *weights_out) {
    noise_sample(&mask->field, grid, weights_out);
    for (int32_t i = 0; i < grid.side * grid.side; i++) {
        const int64_t over = weights_out[i] - mask->above, under = mask->below - weights_out[i];
        const int64_t inside = (over < under ? over : under) * mask->sharpness >> NOISE_BITS;
        weights_out[i] = (int32_t)(inside <= 0 ? 0 : inside >= NOISE_ONE ? NOISE_ONE : noise_ease(inside));
    }
}
