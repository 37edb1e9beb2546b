/* Turns resident tiles into triangles that cover the view exactly once, with no crack. */
#ifndef TERRANE_MESH_H
#define TERRANE_MESH_H

#include "terrane/protocol.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Says which tiles have arrived whole. */
typedef struct {
    void *context;
    bool (*has)(void *context, terrane_tile tile);
} terrane_residency;

typedef enum { TERRANE_WEST, TERRANE_EAST, TERRANE_NORTH, TERRANE_SOUTH, TERRANE_SIDES } terrane_side;

/* All that a tile's mesh depends on besides what it and its ancestors carry. Mesh the tile again when this changes. */
typedef struct {
    uint16_t child_mask;               /* The sixteenths that finer tiles draw instead. */
    uint8_t edge_level[TERRANE_SIDES]; /* Whose spacing each edge snaps to: the tile's own level, or a coarser one. */
    uint8_t corner_level[4];           /* The coarsest level drawn at each corner: -x-z, +x-z, -x+z, +x+z. */
} terrane_layout;

/* False if the tile is not drawn, because it or one of its ancestors is missing. */
bool terrane_tile_layout(terrane_tile tile, const terrane_residency *residency, terrane_layout *layout_out);

/* Positions are metres from the tile's -x-z corner at height 0, and exact for ground within 131 km of that height.
 * Triangles wind counter-clockwise seen from outside. A mesh may be empty. */
typedef struct {
    float *positions, *normals; /* Three for each vertex. */
    terrane_colour *colours;    /* One for each vertex. */
    uint32_t *indices;          /* Three for each triangle. */
    uint32_t vertex_count, index_count;
    uint64_t reserved[4];
} terrane_mesh;

void terrane_mesh_free(terrane_mesh *mesh);

/* The ground's shape alone, as for collision: it has no colours, and its normals take no account of other levels.
 * Every vertex is used. */
terrane_mesh terrane_mesh_ground(const terrane_ground *ground, terrane_layout layout);

/* A tile and its ancestors, which are resident whenever it is drawn. */
typedef struct {
    const terrane_ground *grounds[TERRANE_LEVELS]; /* By level. NULL below the tile's own. */
    const terrane_cover *cover;                    /* Of the level-2 tile. */
    int64_t sea_level_units;
    uint64_t reserved[4];
} terrane_lineage;

/* The same triangles, to be drawn. Tiles of any levels that share a vertex give it the same normal and colour. */
terrane_mesh terrane_mesh_terrain(const terrane_lineage *lineage, terrane_layout layout);

/* A flat sheet at sea level, over each sixteenth of the tile in which the drawn ground dips below it. */
terrane_mesh terrane_mesh_water(const terrane_ground *ground, terrane_layout layout, int64_t sea_level_units);

/* The objects that no child hides, merged: their far shapes, or at level 2 two crossed billboards each. A game with a
 * terrain of its own fills `ground` from that. */
terrane_mesh terrane_mesh_objects(const terrane_ground *ground, terrane_layout layout, const terrane_far_list *objects,
                                  const terrane_kind *kinds, uint32_t kind_count);

/* Light probes lie on the ground, on the lattice of level-2 heights. */

#define TERRANE_PROBE_REACH_M 512 /* How far a probe looks along each axis. */
#define TERRANE_OPEN_SKY 255

typedef struct {
    void *context;
    const terrane_ground *(*ground)(void *context, terrane_tile tile); /* Of a level-2 tile, or NULL. */
    terrane_bounds bounds;                                             /* Nothing beyond them hides the sky. */
} terrane_skyline;

/* How much of the sky is seen there, from 0 to TERRANE_OPEN_SKY, blended from the four probes around. NOT_READY while a
 * tile that they look at is missing, so an answer never depends on which tiles have arrived. */
terrane_status terrane_sky_visibility(const terrane_skyline *skyline, terrane_position position, uint8_t *sky_out);

#ifdef __cplusplus
}
#endif

#endif
