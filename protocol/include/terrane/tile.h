/* The three levels of detail: their tiles, and the ground that a tile carries. */
#ifndef TERRANE_TILE_H
#define TERRANE_TILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "terrane/position.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TERRANE_LEVELS 3
#define TERRANE_CHILDREN_PER_SIDE 4 /* A tile covers 4 x 4 of the level below. */
#define TERRANE_HEIGHT_STEPS_PER_M 128
#define TERRANE_UNITS_PER_HEIGHT_STEP (TERRANE_UNITS_PER_M / TERRANE_HEIGHT_STEPS_PER_M)
#define TERRANE_LATTICE_M 2

/* x and z count tiles of that level from the origin. A level-0 tile is a column, and a level-2 tile a region. */
typedef struct {
    int32_t level, x, z;
} terrane_tile;

int32_t terrane_tile_size_m(int32_t level);    /* 128, 512, 2,048. */
int32_t terrane_tile_spacing_m(int32_t level); /* 2, 16, 64. */
int32_t terrane_tile_quads(int32_t level);     /* Along one side: 64, 32, 32. */

terrane_tile terrane_tile_at(int32_t level, terrane_position position);
terrane_tile terrane_tile_parent(terrane_tile tile);           /* For levels 0 and 1. */
terrane_tile terrane_tile_child(terrane_tile tile, int index); /* index is 4 * row + column, rows along z. */
int terrane_tile_child_index(terrane_tile tile);               /* Its bit in its parent's child mask. */
uint64_t terrane_tile_key(terrane_tile tile);                  /* Unique and never 0, for hash maps. */

/* A tile's samples of the one height lattice, in height steps, with one more row and column on each side for normals:
 * (quads + 3)^2 of them, row by row along z. */
typedef struct {
    terrane_tile tile;
    int32_t *heights;
} terrane_ground;

terrane_ground *terrane_ground_create(terrane_tile tile); /* All zero. */
void terrane_ground_destroy(terrane_ground *ground);      /* Accepts NULL. */

/* `column` and `row` run from -1 to quads + 1. */
int32_t terrane_ground_sample(const terrane_ground *ground, int32_t column, int32_t row);

/* The height in units, rounded down, under a position in a level-0 tile, on the triangles of the plain lattice. */
int64_t terrane_ground_height(const terrane_ground *ground, terrane_position position);

#ifdef __cplusplus
}
#endif

#endif
