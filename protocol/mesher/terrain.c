/* Shading with no seam. A vertex takes its normal from the coarsest level that is drawn at it, and its colour depends
 * only on where it is and on that normal. So every tile that shares it comes to the same. */
#include <assert.h>

#include "mesher/grid.h"
#include "support/integer.h"
#include "support/memory.h"

#define WHOLE 256 /* Of a blend. */
#define SHORE_STEPS (3 * TERRANE_HEIGHT_STEPS_PER_M)
#define DEEP_STEPS (3 * TERRANE_HEIGHT_STEPS_PER_M)
#define ROCK_FROM_UPRIGHT 222 /* The normal's y, in 256ths: 30 degrees. */
#define ROCK_FULL_UPRIGHT 176 /* 47 degrees. */
#define MOTTLE_MAX 32         /* How much of the way to dry grass a cover sample may go, in 256ths. */

static const terrane_colour sand = {198, 184, 140}, rock = {132, 126, 118}, dry_grass = {186, 180, 96};

static uint8_t blend_channel(uint8_t from, uint8_t to, int64_t part, int64_t whole) {
    return (uint8_t)((from * (whole - part) + to * part + whole / 2) / whole);
}

static terrane_colour blend(terrane_colour from, terrane_colour to, int64_t part, int64_t whole) {
    part = integer_clamp(part, 0, whole);
    return (terrane_colour){blend_channel(from.red, to.red, part, whole),
                            blend_channel(from.green, to.green, part, whole),
                            blend_channel(from.blue, to.blue, part, whole)};
}

/* Keeps wide plains from looking painted. Its products fit 63 bits, so that any language can repeat it. */
static int64_t mottle(int64_t lattice_x, int64_t lattice_z) {
    const int64_t prime = 65521;
    const int64_t mixed = ((lattice_x & UINT16_MAX) * 7919 + (lattice_z & UINT16_MAX) * 28657) % prime;
    return mixed * mixed * mixed % prime % MOTTLE_MAX;
}

/* Water is drawn by depth, which is finer than the cover. A water sample makes sand of the low ground near it. */
static terrane_colour sample_colour(const terrane_lineage *lineage, int32_t column, int32_t row, int64_t above_sea) {
    const terrane_tile region = lineage->grounds[TERRANE_LEVELS - 1]->tile;
    const terrane_cover_type type = lineage->cover->samples[row * TERRANE_COVER_SIDE + column];
    const terrane_colour colour = type == TERRANE_COVER_WATER
                                      ? blend(sand, terrane_cover_colour(TERRANE_COVER_GROUND), above_sea, SHORE_STEPS)
                                      : terrane_cover_colour(type);
    const int64_t side = TERRANE_COVER_SIDE - 1;
    return blend(colour, dry_grass, mottle(region.x * side + column, region.z * side + row), WHOLE);
}

/* `x_m` and `z_m` count from the level-2 tile's corner. */
static terrane_colour cover_colour(const terrane_lineage *lineage, int32_t x_m, int32_t z_m, int64_t above_sea) {
    const int32_t spacing = TERRANE_COVER_SPACING_M;
    const int32_t west = x_m / spacing, east = (x_m + spacing - 1) / spacing;
    const int32_t north = z_m / spacing, south = (z_m + spacing - 1) / spacing;
    const terrane_colour to_north = blend(sample_colour(lineage, west, north, above_sea),
                                          sample_colour(lineage, east, north, above_sea), x_m % spacing, spacing);
    const terrane_colour to_south = blend(sample_colour(lineage, west, south, above_sea),
                                          sample_colour(lineage, east, south, above_sea), x_m % spacing, spacing);
    return blend(to_north, to_south, z_m % spacing, spacing);
}

static terrane_colour ground_colour(const terrane_lineage *lineage, int32_t x_m, int32_t z_m, int32_t height,
                                    float normal_y) {
    const int64_t above_sea = height - terrane_floor_div(lineage->sea_level_units, TERRANE_UNITS_PER_HEIGHT_STEP);
    const int64_t upright = (int64_t)(normal_y * WHOLE);
    const terrane_colour land = blend(cover_colour(lineage, x_m, z_m, above_sea), rock, ROCK_FROM_UPRIGHT - upright,
                                      ROCK_FROM_UPRIGHT - ROCK_FULL_UPRIGHT);
    return blend(land, terrane_cover_colour(TERRANE_COVER_WATER), -above_sea, DEEP_STEPS);
}

static int32_t coarsest_level_at(const grid *tile, grid_point at) {
    const bool east = at.column == tile->quads, south = at.row == tile->quads;
    const bool on_x_side = at.column == 0 || east, on_z_side = at.row == 0 || south;
    int64_t level = tile->ground->tile.level;
    if (on_x_side) {
        level = integer_max(level, tile->layout.edge_level[east ? TERRANE_EAST : TERRANE_WEST]);
    }
    if (on_z_side) {
        level = integer_max(level, tile->layout.edge_level[south ? TERRANE_SOUTH : TERRANE_NORTH]);
    }
    if (on_x_side && on_z_side) {
        level = integer_max(level, tile->layout.corner_level[2 * south + east]);
    }
    return (int32_t)level;
}

/* Where a sample of a tile lies in an ancestor, in metres from that one's corner. */
static terrane_column metres_within(const grid *tile, grid_point at, terrane_tile ancestor) {
    const terrane_tile own = tile->ground->tile;
    const int64_t size_m = terrane_tile_size_m(own.level), ancestor_m = terrane_tile_size_m(ancestor.level);
    return (terrane_column){(int32_t)(own.x * size_m - ancestor.x * ancestor_m) + at.column * tile->spacing_m,
                            (int32_t)(own.z * size_m - ancestor.z * ancestor_m) + at.row * tile->spacing_m};
}

static void shade_vertex(const terrane_lineage *lineage, const grid *tile, terrane_mesh *mesh, size_t vertex) {
    const float *position = &mesh->positions[3 * vertex];
    float *normal = &mesh->normals[3 * vertex];
    const grid_point at = {(int32_t)position[0] / tile->spacing_m, (int32_t)position[2] / tile->spacing_m};
    const terrane_ground *coarsest = lineage->grounds[coarsest_level_at(tile, at)];
    if (coarsest != tile->ground) {
        const terrane_column metres = metres_within(tile, at, coarsest->tile);
        const int32_t spacing_m = terrane_tile_spacing_m(coarsest->tile.level);
        grid_normal(coarsest, (grid_point){metres.x / spacing_m, metres.z / spacing_m}, normal);
    }
    const terrane_column in_region = metres_within(tile, at, lineage->grounds[TERRANE_LEVELS - 1]->tile);
    const int32_t height = terrane_ground_sample(tile->ground, at.column, at.row);
    mesh->colours[vertex] = ground_colour(lineage, in_region.x, in_region.z, height, normal[1]);
}

terrane_mesh terrane_mesh_terrain(const terrane_lineage *lineage, terrane_layout layout) {
    assert(lineage->cover != NULL && lineage->grounds[TERRANE_LEVELS - 1] != NULL);
    int32_t level = 0;
    while (lineage->grounds[level] == NULL) {
        level++;
    }
    const grid tile = grid_of(lineage->grounds[level], layout);
    terrane_mesh mesh = terrane_mesh_ground(tile.ground, layout);
    mesh.colours = memory_resize(NULL, mesh.vertex_count, sizeof *mesh.colours);
    for (size_t vertex = 0; vertex < mesh.vertex_count; vertex++) {
        shade_vertex(lineage, &tile, &mesh, vertex);
    }
    return mesh;
}
