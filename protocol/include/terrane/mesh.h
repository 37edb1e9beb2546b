/* Turns resident tiles into triangles that cover the view exactly once, with no crack. */
#ifndef TERRANE_MESH_H
#define TERRANE_MESH_H

#include "terrane/tile.h"

/* Says which tiles have arrived whole. */
typedef struct {
    void *context;
    bool (*has)(void *context, terrane_tile tile);
} terrane_residency;

typedef enum { TERRANE_WEST, TERRANE_EAST, TERRANE_NORTH, TERRANE_SOUTH, TERRANE_SIDES } terrane_side;

/* All that a tile's mesh depends on besides its own ground. Mesh the tile again when this changes. */
typedef struct {
    uint16_t child_mask;               /* The sixteenths that finer tiles draw instead. */
    uint8_t edge_level[TERRANE_SIDES]; /* Whose spacing each edge snaps to: the tile's own level, or a coarser one. */
} terrane_layout;

/* False if the tile is not drawn, because it or one of its ancestors is missing. */
bool terrane_tile_layout(terrane_tile tile, const terrane_residency *residency, terrane_layout *layout_out);

/* Positions are metres from the tile's -x-z corner at height 0, and exact for ground within 131 km of that height.
 * Triangles wind counter-clockwise seen from above. Every vertex is used. */
typedef struct {
    float *positions, *normals; /* Three for each vertex. */
    uint32_t *indices;          /* Three for each triangle. */
    uint32_t vertex_count, index_count;
} terrane_mesh;

terrane_mesh terrane_mesh_ground(const terrane_ground *ground, terrane_layout layout);
void terrane_mesh_free(terrane_mesh *mesh);

#endif
