#include "terrane/tile.h"

#include <assert.h>

#include "private/tile.h"
#include "support/integer.h"
#include "support/memory.h"

#define KEY_AXIS_BITS 30

typedef struct {
    int32_t size_m, spacing_m, margin_m;
} level_shape;

static level_shape shape_of(int32_t level) {
    static const level_shape shapes[TERRANE_LEVELS] = {
        {.size_m = TERRANE_CELL_M, .spacing_m = TERRANE_LATTICE_M, .margin_m = 16},
        {.size_m = 512, .spacing_m = 16, .margin_m = 32},
        {.size_m = TERRANE_REGION_CELLS * TERRANE_CELL_M, .spacing_m = 64, .margin_m = 128},
    };
    assert(level >= 0 && level < TERRANE_LEVELS);
    return shapes[level];
}

int32_t terrane_tile_size_m(int32_t level) {
    return shape_of(level).size_m;
}

int32_t terrane_tile_spacing_m(int32_t level) {
    return shape_of(level).spacing_m;
}

int32_t terrane_tile_quads(int32_t level) {
    return shape_of(level).size_m / shape_of(level).spacing_m;
}

int32_t tile_margin_m(int32_t level) {
    return shape_of(level).margin_m;
}

static int64_t size_units(int32_t level) {
    return terrane_tile_size_m(level) * TERRANE_UNITS_PER_M;
}

static terrane_tile tile_at_units(int32_t level, int64_t x, int64_t z) {
    const int64_t size = size_units(level);
    return (terrane_tile){level, (int32_t)terrane_floor_div(x, size), (int32_t)terrane_floor_div(z, size)};
}

terrane_tile terrane_tile_at(int32_t level, terrane_position position) {
    const terrane_vector units = terrane_position_units(position);
    return tile_at_units(level, units.x, units.z);
}

terrane_tile terrane_tile_parent(terrane_tile tile) {
    assert(tile.level >= 0 && tile.level < TERRANE_LEVELS - 1);
    return (terrane_tile){tile.level + 1, (int32_t)terrane_floor_div(tile.x, TERRANE_CHILDREN_PER_SIDE),
                          (int32_t)terrane_floor_div(tile.z, TERRANE_CHILDREN_PER_SIDE)};
}

terrane_tile terrane_tile_child(terrane_tile tile, int index) {
    assert(tile.level > 0 && tile.level < TERRANE_LEVELS);
    assert(index >= 0 && index < TERRANE_CHILDREN_PER_SIDE * TERRANE_CHILDREN_PER_SIDE);
    return (terrane_tile){tile.level - 1, tile.x * TERRANE_CHILDREN_PER_SIDE + index % TERRANE_CHILDREN_PER_SIDE,
                          tile.z * TERRANE_CHILDREN_PER_SIDE + index / TERRANE_CHILDREN_PER_SIDE};
}

int terrane_tile_child_index(terrane_tile tile) {
    const terrane_tile first = terrane_tile_child(terrane_tile_parent(tile), 0);
    return (tile.z - first.z) * TERRANE_CHILDREN_PER_SIDE + (tile.x - first.x);
}

uint64_t terrane_tile_key(terrane_tile tile) {
    const uint64_t mask = (UINT64_C(1) << KEY_AXIS_BITS) - 1;
    return (uint64_t)(tile.level + 1) << (2 * KEY_AXIS_BITS) | ((uint64_t)tile.x & mask) << KEY_AXIS_BITS |
           ((uint64_t)tile.z & mask);
}

static terrane_vector to_nearest_point(terrane_tile tile, terrane_position viewer) {
    const terrane_vector from = terrane_position_units(viewer);
    const int64_t size = size_units(tile.level), west = tile.x * size, north = tile.z * size;
    return (terrane_vector){integer_clamp(from.x, west, west + size) - from.x, 0,
                            integer_clamp(from.z, north, north + size) - from.z};
}

int64_t tile_distance_units(terrane_tile tile, terrane_position viewer) {
    return terrane_vector_length(to_nearest_point(tile, viewer));
}

bool tile_wanted(terrane_tile tile, terrane_position viewer, int32_t radius_m, bool held) {
    const int64_t reach_m = (int64_t)radius_m + (held ? tile_margin_m(tile.level) : 0);
    return terrane_vector_within(to_nearest_point(tile, viewer), reach_m * TERRANE_UNITS_PER_M);
}

static int64_t clamp_to_world(int64_t units) {
    const int64_t edge = TERRANE_WORLD_EDGE_M * TERRANE_UNITS_PER_M;
    return integer_clamp(units, -edge, edge);
}

void tile_range(int32_t level, terrane_position viewer, int32_t radius_m, terrane_tile *first_out,
                terrane_tile *last_out) {
    const terrane_vector centre = terrane_position_units(viewer);
    const int64_t radius = radius_m * TERRANE_UNITS_PER_M;
    /* One unit more, for the tile whose far edge lies exactly on the radius. */
    *first_out = tile_at_units(level, clamp_to_world(centre.x - radius - 1), clamp_to_world(centre.z - radius - 1));
    *last_out = tile_at_units(level, clamp_to_world(centre.x + radius), clamp_to_world(centre.z + radius));
}

terrane_ground *terrane_ground_create(terrane_tile tile) {
    const size_t side = (size_t)terrane_tile_quads(tile.level) + 3;
    terrane_ground *ground = memory_zeroed(1, sizeof *ground);
    *ground = (terrane_ground){.tile = tile, .heights = memory_zeroed(side * side, sizeof(int32_t))};
    return ground;
}

void terrane_ground_destroy(terrane_ground *ground) {
    if (ground != NULL) {
        free(ground->heights);
        free(ground);
    }
}

int32_t terrane_ground_sample(const terrane_ground *ground, int32_t column, int32_t row) {
    const int32_t quads = terrane_tile_quads(ground->tile.level);
    assert(column >= -1 && column <= quads + 1 && row >= -1 && row <= quads + 1);
    return ground->heights[(row + 1) * (quads + 3) + column + 1];
}

int64_t terrane_ground_height(const terrane_ground *ground, terrane_position position) {
    assert(ground->tile.level == 0 && ground->tile.x == position.cell.x && ground->tile.z == position.cell.z);
    const int32_t lattice = (int32_t)LATTICE_UNITS;
    const int32_t column = position.offset.x / lattice, row = position.offset.z / lattice;
    const int32_t corners[4] = {
        terrane_ground_sample(ground, column, row),
        terrane_ground_sample(ground, column + 1, row),
        terrane_ground_sample(ground, column, row + 1),
        terrane_ground_sample(ground, column + 1, row + 1),
    };
    return quad_height(corners, position.offset.x % lattice, position.offset.z % lattice);
}

int64_t quad_height(const int32_t corners[4], int32_t x_units, int32_t z_units) {
    const int64_t x = x_units, z = z_units, side = LATTICE_UNITS;
    assert(x >= 0 && x <= side && z >= 0 && z <= side);
    /* The triangle's three corners, with weights that add up to `side`. */
    const int64_t weighted = x + z <= side
                                 ? corners[0] * (side - x - z) + corners[1] * x + corners[2] * z
                                 : corners[3] * (x + z - side) + corners[1] * (side - z) + corners[2] * (side - x);
    return terrane_floor_div(weighted, side / TERRANE_UNITS_PER_HEIGHT_STEP);
}
