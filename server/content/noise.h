/* Hashes and smooth noise, in integers. Stored diffs depend on every bit that these return. */
#ifndef NOISE_H
#define NOISE_H

#include <stdbool.h>
#include <stdint.h>

#define NOISE_BITS 20
#define NOISE_ONE (INT64_C(1) << NOISE_BITS)
#define NOISE_MIN_SIZE_M 4
#define NOISE_MAX_OCTAVES 8

#define GRID_MAX_SIDE 67 /* A level-0 ground with its apron. */
#define GRID_MAX_POINTS (GRID_MAX_SIDE * GRID_MAX_SIDE)

/* A square of points, row by row along z. What is sampled at a point never depends on the grid that asked. */
typedef struct {
    int64_t x_m, z_m; /* The first point. */
    int32_t spacing_m, side;
} sample_grid;

/* The finaliser of SplitMix64: each bit of the input reaches each bit of the result. */
static inline uint64_t hash_mix(uint64_t bits) {
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static inline uint64_t hash_nth(uint64_t stream, uint64_t number) {
    return hash_mix(stream + (number + 1) * UINT64_C(0x9e3779b97f4a7c15));
}

static inline uint64_t hash_at(uint64_t stream, int32_t x, int32_t z) {
    return hash_nth(stream, (uint64_t)(uint32_t)x << 32 | (uint32_t)z);
}

/* Streams with another purpose or another name are unrelated. */
uint64_t hash_stream(uint64_t seed, const char *purpose, const char *name);

/* Gradient noise around 0, rarely past +-NOISE_ONE. Each further octave has half the size and half the strength. */
typedef struct {
    uint64_t stream;
    int64_t frequency; /* 2^32 divided by the size in metres. */
    int32_t octaves;
    bool ridged; /* Folded, so that it has crests where it would have crossed 0. */
} noise;

bool noise_equal(const noise *a, const noise *b);
void noise_sample(const noise *field, sample_grid grid, int32_t *values_out);

/* Passes where its noise is between two levels, and fades in from each. */
typedef struct {
    noise field; /* No octaves: there is no mask. */
    int64_t above, below;
    int64_t sharpness; /* NOISE_ONE divided by how much of the noise the fade takes. */
} noise_mask;

void mask_sample(const noise_mask *mask, sample_grid grid, int32_t *weights_out); /* 0 to NOISE_ONE. */

int32_t mask_weight(const noise_mask *mask, int32_t value); /* From the value of its noise. */

/* A noise made ready for many scattered points of one grid, whose side may be any. It gives what noise_sample does. */
typedef struct noise_window noise_window;

noise_window *noise_window_create(const noise *field, sample_grid grid);
void noise_window_destroy(noise_window *window); /* Accepts NULL. */
int32_t noise_window_point(const noise_window *window, int32_t column, int32_t row);
void noise_window_quad(const noise_window *window, int32_t column, int32_t row, int32_t values_out[4]); /* 2 x 2. */

/* From 0 to NOISE_ONE as `t` does, and level at both ends. */
static inline int64_t noise_ease(int64_t t) {
    const int64_t square = t * t >> NOISE_BITS;
    return (square * t >> NOISE_BITS) * (6 * square - 15 * t + 10 * NOISE_ONE) >> NOISE_BITS;
}

static inline int64_t noise_blend(int64_t from, int64_t to, int64_t share) {
    return from + ((to - from) * share >> NOISE_BITS);
}

#endif
