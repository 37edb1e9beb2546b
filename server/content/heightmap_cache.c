#include "heightmap_cache.h"

#include <assert.h>
#include <stdlib.h>

#include "support/integer.h"

#define FINE_BITS 8        /* Curves are worked out in 256ths of a height step. */
#define STALE_AFTER_ROWS 2 /* Workers take turns row by row, and a single point counts as a row. */

/* A place on an axis, from one sample toward the next. */
typedef struct {
    int32_t sample;
    int64_t share; /* 0 to NOISE_ONE. */
} axis_point;

/* Its first failure is kept, and the heights after that are 0. */
typedef struct {
    heightmap_cache *cache;
    const heightmap_file *file;
    problem *why;
    bool failed;
} sampler;

static bool holds(const cached_tile *tile, const heightmap_file *file, int32_t x, int32_t z) {
    return tile->file == file && tile->x == x && tile->z == z;
}

static size_t slot_for(const heightmap_cache *cache, const heightmap_file *file, int32_t x, int32_t z) {
    if (holds(&cache->tiles[cache->latest], file, x, z)) {
        return cache->latest;
    }
    size_t oldest = 0, i = 0;
    for (; i < HEIGHTMAP_CACHED_TILES && cache->tiles[i].last_use > 0; i++) {
        if (holds(&cache->tiles[i], file, x, z)) {
            return i;
        }
        oldest = cache->tiles[i].last_use < cache->tiles[oldest].last_use ? i : oldest;
    }
    /* A slot takes memory only once it has been written, so a stale one goes before a new one. */
    const bool stale = cache->rows - cache->tiles[oldest].last_row > STALE_AFTER_ROWS;
    return stale || i == HEIGHTMAP_CACHED_TILES ? oldest : i;
}

static int64_t fine_sample(sampler *from, int32_t column, int32_t row) {
    heightmap_cache *cache = from->cache;
    const int32_t x = column / HEIGHTMAP_TILE_SIDE, z = row / HEIGHTMAP_TILE_SIDE;
    const size_t slot = slot_for(cache, from->file, x, z);
    if (!from->failed && !holds(&cache->tiles[slot], from->file, x, z)) {
        from->failed = !heightmap_file_read_tile(from->file, x, z, cache->heights[slot], from->why);
        cache->tiles[slot] = (cached_tile){.file = from->failed ? NULL : from->file, .x = x, .z = z};
    }
    if (from->failed) {
        return 0;
    }
    cache->latest = slot;
    cache->tiles[slot].last_use = ++cache->uses;
    cache->tiles[slot].last_row = cache->rows;
    const int32_t index = row % HEIGHTMAP_TILE_SIDE * HEIGHTMAP_TILE_SIDE + column % HEIGHTMAP_TILE_SIDE;
    return (int64_t)cache->heights[slot][index] * (1 << FINE_BITS);
}

static axis_point locate(heightmap_axis axis, int64_t metres) {
    const int64_t length_um = heightmap_axis_end_um(axis) - axis.origin_um;
    assert(length_um > 0);
    int64_t along_um = llabs(metres * MICROMETRES_PER_M - axis.origin_um);
    if (along_um > length_um) {
        along_um = length_um - llabs(along_um % (2 * length_um) - length_um);
    }
    const int64_t sample = integer_min(along_um / axis.spacing_um, axis.count - 2);
    return (axis_point){(int32_t)sample, (along_um - sample * axis.spacing_um) * NOISE_ONE / axis.spacing_um};
}

/* The mean of the rises on either side of a sample, held back so that the curve never overshoots: a lake stays flat
 * beside a cliff, and no summit grows. */
static int64_t slope_between(int64_t before, int64_t after) {
    if (before == 0 || after == 0 || (before < 0) != (after < 0)) {
        return 0;
    }
    const int64_t limit = 2 * integer_min(llabs(before), llabs(after));
    return integer_clamp((before + after) / 2, -limit, limit);
}

/* The cubic between the middle two of four samples. At the map's edge, the missing one continues the line. */
static int64_t curve(const int64_t around[4], heightmap_axis axis, axis_point at) {
    const int64_t rise = around[2] - around[1];
    const int64_t start = at.sample > 0 ? slope_between(around[1] - around[0], rise) : rise;
    const int64_t end = at.sample < axis.count - 2 ? slope_between(rise, around[3] - around[2]) : rise;
    const int64_t cubic = start + end - 2 * rise, square = rise - start - cubic;
    const int64_t inner = square + noise_blend(0, cubic, at.share);
    return around[1] + noise_blend(0, start + noise_blend(0, inner, at.share), at.share);
}

static int32_t neighbour(heightmap_axis axis, axis_point at, int32_t which) {
    return (int32_t)integer_clamp(at.sample - 1 + which, 0, axis.count - 1);
}

static int64_t height_in_column(sampler *from, int32_t column, axis_point z) {
    if (z.share == 0) {
        return fine_sample(from, column, z.sample);
    }
    int64_t around[4];
    for (int32_t i = 0; i < 4; i++) {
        around[i] = fine_sample(from, column, neighbour(from->file->layout.z, z, i));
    }
    return curve(around, from->file->layout.z, z);
}

bool heightmap_sample_row(heightmap_cache *cache, const heightmap_file *file, sample_grid grid, int32_t *heights_out,
                          problem *why) {
    sampler from = {cache, file, why, false};
    cache->rows++;
    const axis_point z = locate(file->layout.z, grid.z_m);
    int64_t around[4] = {0};
    int32_t around_sample = -1;
    for (int32_t i = 0; i < grid.side; i++) {
        const axis_point x = locate(file->layout.x, grid.x_m + i * grid.spacing_m);
        if (x.share > 0 && x.sample != around_sample) {
            around_sample = x.sample;
            for (int32_t which = 0; which < 4; which++) {
                around[which] = height_in_column(&from, neighbour(file->layout.x, x, which), z);
            }
        }
        const int64_t fine = x.share > 0 ? curve(around, file->layout.x, x) : height_in_column(&from, x.sample, z);
        heights_out[i] = (int32_t)((fine + (1 << FINE_BITS) / 2) >> FINE_BITS);
    }
    return !from.failed;
}
