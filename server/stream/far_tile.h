/* What one far tile holds now: the base, less what is gone, plus what has come. It loads no cell. */
#ifndef FAR_TILE_H
#define FAR_TILE_H

#include "horizon.h"
#include "terrane/far.h"

#define FAR_TILES_PER_CHANGE 4

typedef struct {
    terrane_ground *ground;   /* Names the tile. */
    terrane_far_list objects; /* Sorted, and within the world's budget. */
    terrane_cover cover;      /* At level 2. */
    bool damaged;             /* A stored record could not be read, which was logged. The rest is here. */
} far_tile;

/* For a disk read, on any thread. `tile` has level 1 or 2. Fails only on damaged imported ground, and then leaves
 * `tile_out` all zero. */
bool far_tile_make(const world *w, const disk_view *view, terrane_tile tile, far_tile *tile_out, problem *why);
void far_tile_free(far_tile *tile); /* Leaves it all zero. */

/* Whether an object of this kind can change a tile of this level. */
bool far_tile_minds(const kind *of, int32_t level);

/* The tiles of a level that a change may alter, and how many: none if it does not mind the kind, and more than one at
 * the edge of a level-2 tile, whose cover there is shared with the next. */
size_t far_tile_changed_by(const horizon_change *change, int32_t level, terrane_tile tiles_out[FAR_TILES_PER_CHANGE]);

#endif
