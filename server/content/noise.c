#include "noise.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "support/memory.h"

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

static int32_t octave_share(int64_t value, int32_t octave, bool ridged) {
    return (int32_t)((ridged ? NOISE_ONE / 2 - llabs(value) : value) >> octave);
}

/* The columns of a grid, and the sides of the squares that they lie in. A place's `square` is the index of its west
 * side, and its east side is the next. */
typedef struct {
    axis_place places[GRID_MAX_SIDE];
    int32_t sides[2 * GRID_MAX_SIDE], side_count;
} grid_columns;

static void place_columns(sample_grid grid, int64_t frequency, uint32_t shift, grid_columns *columns_out) {
    int32_t *sides = columns_out->sides, count = 0;
    for (int32_t i = 0; i < grid.side; i++) {
        axis_place x = place_on_axis(grid.x_m + i * grid.spacing_m, frequency, shift);
        if (count == 0 || x.square > sides[count - 1]) {
            sides[count++] = x.square;
        }
        if (x.square == sides[count - 1]) {
            sides[count++] = x.square + 1;
        }
        x.square = count - 2;
        columns_out->places[i] = x;
    }
    columns_out->side_count = count;
}

static void hash_corners(const grid_columns *columns, uint64_t stream, int32_t z, corner_slope *slopes_out) {
    for (int32_t i = 0; i < columns->side_count; i++) {
        slopes_out[i] = slope_at(stream, columns->sides[i], z);
    }
}

/* Row by row, so that each corner is hashed once and each side is crossed once in a row. */
static void add_octave(const noise *field, int32_t octave, sample_grid grid, int32_t *values) {
    const uint64_t stream = hash_nth(field->stream, (uint64_t)octave);
    const int64_t frequency = field->frequency << octave;
    const bool ridged = field->ridged;
    grid_columns columns;
    place_columns(grid, frequency, (uint32_t)stream, &columns);
    corner_slope corners[2][2 * GRID_MAX_SIDE]; /* Of the even and of the odd line of the present squares. */
    crossing crossings[2 * GRID_MAX_SIDE];
    int64_t last_hashed = INT64_MIN;
    for (int32_t row = 0; row < grid.side; row++, values += grid.side) {
        const axis_place z = place_on_axis(grid.z_m + row * grid.spacing_m, frequency, (uint32_t)(stream >> 32));
        corner_slope *north = corners[z.square & 1], *south = corners[~z.square & 1];
        if (last_hashed < z.square) {
            hash_corners(&columns, stream, z.square, north);
        }
        if (last_hashed <= z.square) {
            hash_corners(&columns, stream, z.square + 1, south);
            last_hashed = z.square + 1;
        }
        for (int32_t i = 0; i < columns.side_count; i++) {
            crossings[i] = cross_side(north[i], south[i], z);
        }
        for (int32_t i = 0; i < grid.side; i++) {
            const axis_place x = columns.places[i];
            values[i] += octave_share(between_sides(crossings[x.square], crossings[x.square + 1], x), octave, ridged);
        }
    }
}

bool noise_equal(const noise *a, const noise *b) {
    return a->stream == b->stream && a->frequency == b->frequency && a->octaves == b->octaves && a->ridged == b->ridged;
}

void noise_sample(const noise *field, sample_grid grid, int32_t *values_out) {
    assert(0 < grid.side && grid.side <= GRID_MAX_SIDE);
    memset(values_out, 0, (size_t)(grid.side * grid.side) * sizeof *values_out);
    for (int32_t octave = 0; octave < field->octaves; octave++) {
        add_octave(field, octave, grid, values_out);
    }
}

int32_t mask_weight(const noise_mask *mask, int32_t value) {
    const int64_t over = value - mask->above, under = mask->below - value;
    const int64_t inside = (over < under ? over : under) * mask->sharpness >> NOISE_BITS;
    return (int32_t)(inside <= 0 ? 0 : inside >= NOISE_ONE ? NOISE_ONE : noise_ease(inside));
}

void mask_sample(const noise_mask *mask, sample_grid grid, int32_t *weights_out) {
    noise_sample(&mask->field, grid, weights_out);
    for (int32_t i = 0; i < grid.side * grid.side; i++) {
        weights_out[i] = mask_weight(mask, weights_out[i]);
    }
}

/* An octave with its hashing and easing done. A place's `square` is its part of an index into `slopes`. */
typedef struct {
    axis_place *x, *z;
    corner_slope *slopes;
    int32_t row_stride;
} ready_octave;

struct noise_window {
    noise field;
    ready_octave octaves[NOISE_MAX_OCTAVES];
};

static ready_octave prepare_octave(const noise *field, int32_t octave, sample_grid grid) {
    const uint64_t stream = hash_nth(field->stream, (uint64_t)octave);
    const int64_t frequency = field->frequency << octave;
    ready_octave ready = {.x = memory_resize(NULL, 2 * (size_t)grid.side, sizeof(axis_place))};
    ready.z = ready.x + grid.side;
    for (int32_t i = 0; i < grid.side; i++) {
        ready.x[i] = place_on_axis(grid.x_m + i * grid.spacing_m, frequency, (uint32_t)stream);
        ready.z[i] = place_on_axis(grid.z_m + i * grid.spacing_m, frequency, (uint32_t)(stream >> 32));
    }
    const int32_t first_x = ready.x[0].square, first_z = ready.z[0].square;
    const int32_t columns = ready.x[grid.side - 1].square - first_x + 2;
    const int32_t rows = ready.z[grid.side - 1].square - first_z + 2;
    ready.row_stride = columns;
    ready.slopes = memory_resize(NULL, (size_t)columns * (size_t)rows, sizeof(corner_slope));
    for (int32_t i = 0; i < columns * rows; i++) {
        ready.slopes[i] = slope_at(stream, first_x + i % columns, first_z + i / columns);
    }
    for (int32_t i = 0; i < grid.side; i++) {
        ready.x[i].square -= first_x;
        ready.z[i].square = (ready.z[i].square - first_z) * columns;
    }
    return ready;
}

noise_window *noise_window_create(const noise *field, sample_grid grid) {
    noise_window *window = memory_zeroed(1, sizeof *window);
    window->field = *field;
    for (int32_t octave = 0; octave < field->octaves; octave++) {
        window->octaves[octave] = prepare_octave(field, octave, grid);
    }
    return window;
}

void noise_window_destroy(noise_window *window) {
    for (int32_t octave = 0; window && octave < window->field.octaves; octave++) {
        free(window->octaves[octave].x);
        free(window->octaves[octave].slopes);
    }
    free(window);
}

static inline crossing cross_ready_side(const ready_octave *ready, int32_t side, axis_place z) {
    const corner_slope *north = &ready->slopes[z.square + side];
    return cross_side(north[0], north[ready->row_stride], z);
}

int32_t noise_window_point(const noise_window *window, int32_t column, int32_t row) {
    int32_t sum = 0;
    for (int32_t octave = 0; octave < window->field.octaves; octave++) {
        const ready_octave *ready = &window->octaves[octave];
        const axis_place x = ready->x[column], z = ready->z[row];
        const crossing west = cross_ready_side(ready, x.square, z), east = cross_ready_side(ready, x.square + 1, z);
        sum += octave_share(between_sides(west, east, x), octave, window->field.ridged);
    }
    return sum;
}

static inline void add_pair(const noise_window *window, int32_t octave, int32_t column, int32_t row, int32_t pair[2]) {
    const ready_octave *ready = &window->octaves[octave];
    const axis_place *x = &ready->x[column], z = ready->z[row];
    crossing west = cross_ready_side(ready, x[0].square, z), east = cross_ready_side(ready, x[0].square + 1, z);
    pair[0] += octave_share(between_sides(west, east, x[0]), octave, window->field.ridged);
    if (x[1].square != x[0].square) {
        west = cross_ready_side(ready, x[1].square, z);
        east = cross_ready_side(ready, x[1].square + 1, z);
    }
    pair[1] += octave_share(between_sides(west, east, x[1]), octave, window->field.ridged);
}

void noise_window_quad(const noise_window *window, int32_t column, int32_t row, int32_t values_out[4]) {
    int32_t sums[4] = {0};
    for (int32_t octave = 0; octave < window->field.octaves; octave++) {
        add_pair(window, octave, column, row, &sums[0]);
        add_pair(window, octave, column, row + 1, &sums[2]);
    }
    memcpy(values_out, sums, sizeof sums);
}
