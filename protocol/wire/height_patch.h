/* New heights for a rectangle of one level's lattice. Both ends apply them to tiles with the same code. */
#ifndef WIRE_HEIGHT_PATCH_H
#define WIRE_HEIGHT_PATCH_H

#include "terrane/tile.h"

#define HEIGHT_PATCH_MAX_SIDE 512

typedef struct {
    int32_t level;
    int32_t first_x, first_z; /* In that level's spacings from the world's origin. */
    int32_t columns, rows;
    int32_t *heights; /* Row by row along z, in height steps. */
} height_patch;

/* A copy of the samples that lie on the lattice of `level`, which is not below the patch's. There may be none. */
height_patch height_patch_thin(const height_patch *patch, int32_t level);
void height_patch_free(height_patch *patch);

/* The inclusive range of the tiles that have one of its samples, if only in the apron. It must have a sample. */
void height_patch_tiles(const height_patch *patch, terrane_tile *first_out, terrane_tile *last_out);

/* Sets the samples that the two share, whatever their levels. Returns whether a height changed. */
bool height_patch_apply(const height_patch *patch, terrane_ground *ground);

#endif
