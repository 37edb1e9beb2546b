/* Heights between the samples of stored heightmaps, through a few decoded tiles. For one thread at a time. */
#ifndef HEIGHTMAP_CACHE_H
#define HEIGHTMAP_CACHE_H

#include <stddef.h>

#include "heightmap_file.h"
#include "noise.h"

#define HEIGHTMAP_CACHED_TILES 32 /* At most 512 kB. */

typedef struct {
    const heightmap_file *file; /* NULL while it holds nothing. */
    int32_t x, z;
    uint64_t last_use, last_row;
} cached_tile;

/* All zero is empty. The tile that was used longest ago makes room. */
typedef struct {
    cached_tile tiles[HEIGHTMAP_CACHED_TILES];
    int32_t heights[HEIGHTMAP_CACHED_TILES][HEIGHTMAP_TILE_SAMPLES];
    uint64_t uses, rows;
    size_t latest;
} heightmap_cache;

/* The first row of `grid`, in height steps. Outside the map lies its mirror image, which meets its edge and looks like
 * land, where drawing the edge out would give stripes. */
bool heightmap_sample_row(heightmap_cache *cache, const heightmap_file *file, sample_grid grid, int32_t *heights_out,
                          problem *why);

#endif
