/* Which tiles a viewer wants, and a quad's height: shared with the server, and not exported. */
#ifndef PRIVATE_TILE_H
#define PRIVATE_TILE_H

#include "terrane/collider.h"

#define LATTICE_UNITS (TERRANE_LATTICE_M * TERRANE_UNITS_PER_M)
#define COLUMN_QUADS (TERRANE_CELL_M / TERRANE_LATTICE_M) /* Along one side. */

int32_t tile_margin_m(int32_t level); /* How far past the radius a tile is kept: 16, 32, 128. */

/* Horizontally, to the tile's nearest point. */
int64_t tile_distance_units(terrane_tile tile, terrane_position viewer);

/* A tile is wanted inside the radius and, once `held`, until the margin beyond it. */
bool tile_wanted(terrane_tile tile, terrane_position viewer, int32_t radius_m, bool held);

/* The inclusive square of tiles that holds every tile of `level` within `radius_m`, cut at the world's edge. */
void tile_range(int32_t level, terrane_position viewer, int32_t radius_m, terrane_tile *first_out,
                terrane_tile *last_out);

bool bounds_touch(terrane_bounds bounds, terrane_tile tile);

/* As terrane_ground_height, inside one quad, from its corners in height steps (-x-z, +x-z, -x+z, +x+z) and offsets in
 * units. Quads split from +x-z to -x+z. */
int64_t quad_height(const int32_t corners[4], int32_t x_units, int32_t z_units);

#endif
