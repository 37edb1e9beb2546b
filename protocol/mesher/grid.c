#include "mesher/grid.h"

#include <assert.h>
#include <math.h>

#include "support/integer.h"

grid grid_of(const terrane_ground *ground, terrane_layout layout) {
    const int32_t level = ground->tile.level;
    grid tile = {.ground = ground,
                 .layout = layout,
                 .quads = terrane_tile_quads(level),
                 .spacing_m = terrane_tile_spacing_m(level)};
    for (int side = 0; side < TERRANE_SIDES; side++) {
        assert(layout.edge_level[side] >= level);
        tile.edge_stride[side] = terrane_tile_spacing_m(layout.edge_level[side]) / tile.spacing_m;
    }
    return tile;
}

static int32_t round_down(int32_t index, int32_t stride) {
    return index - index % stride;
}

static int32_t round_up(int32_t index, int32_t stride) {
    return round_down(index + stride - 1, stride);
}

/* The sample that stands in for this one. Quads split from +x-z to -x+z, so snapping toward the other two corners is
 * what keeps every triangle face up where two snapped edges meet. */
static grid_point snap(const grid *tile, int32_t column, int32_t row) {
    if (column == 0) {
        row = round_down(row, tile->edge_stride[TERRANE_WEST]);
    } else if (column == tile->quads) {
        row = round_up(row, tile->edge_stride[TERRANE_EAST]);
    } else if (row == 0) {
        column = round_down(column, tile->edge_stride[TERRANE_NORTH]);
    } else if (row == tile->quads) {
        column = round_up(column, tile->edge_stride[TERRANE_SOUTH]);
    }
    return (grid_point){column, row};
}

static bool same_point(grid_point a, grid_point b) {
    return a.column == b.column && a.row == b.row;
}

static int keep_unless_collapsed(grid_point a, grid_point b, grid_point c, grid_triangle *triangle_out) {
    *triangle_out = (grid_triangle){{a, b, c}};
    return !same_point(a, b) && !same_point(b, c) && !same_point(c, a);
}

int grid_triangles(const grid *tile, grid_point quad, grid_triangle triangles_out[2]) {
    const int32_t column = quad.column, row = quad.row, per_child = tile->quads / TERRANE_CHILDREN_PER_SIDE;
    if (tile->layout.child_mask & (1U << (row / per_child * TERRANE_CHILDREN_PER_SIDE + column / per_child))) {
        return 0;
    }
    const grid_point north_west = snap(tile, column, row), north_east = snap(tile, column + 1, row);
    const grid_point south_west = snap(tile, column, row + 1), south_east = snap(tile, column + 1, row + 1);
    const int count = keep_unless_collapsed(north_west, south_west, north_east, &triangles_out[0]);
    return count + keep_unless_collapsed(north_east, south_west, south_east, &triangles_out[count]);
}

/* False if the place is outside the triangle. */
static bool triangle_height(const grid *tile, const grid_triangle *triangle, int64_t x, int64_t z,
                            double *height_m_out) {
    const int64_t quad_steps = TERRANE_FAR_TILE_STEPS / tile->quads;
    int64_t weighted = 0, total = 0;
    for (int i = 0; i < 3; i++) {
        const grid_point at = triangle->corners[i];
        const grid_point from = triangle->corners[(i + 1) % 3], to = triangle->corners[(i + 2) % 3];
        const int64_t weight = (to.row - from.row) * (x - from.column * quad_steps) -
                               (to.column - from.column) * (z - from.row * quad_steps);
        if (weight < 0) {
            return false;
        }
        weighted += weight * terrane_ground_sample(tile->ground, at.column, at.row);
        total += weight;
    }
    *height_m_out = (double)weighted / (double)(total * TERRANE_HEIGHT_STEPS_PER_M);
    return true;
}

/* Along a snapped edge, the triangle over a place may belong to a quad that is up to a stride away. */
static int32_t search_reach(const grid *tile, grid_point quad) {
    const bool on_edge[TERRANE_SIDES] = {[TERRANE_WEST] = quad.column == 0,
                                         [TERRANE_EAST] = quad.column == tile->quads - 1,
                                         [TERRANE_NORTH] = quad.row == 0,
                                         [TERRANE_SOUTH] = quad.row == tile->quads - 1};
    int64_t reach = 0;
    for (int side = 0; side < TERRANE_SIDES; side++) {
        reach = integer_max(reach, on_edge[side] ? tile->edge_stride[side] - 1 : 0);
    }
    return (int32_t)reach;
}

static bool drawn_height(const grid *tile, grid_point quad, int64_t x, int64_t z, double *height_m_out) {
    grid_triangle triangles[2];
    const bool in_tile = quad.column >= 0 && quad.column < tile->quads && quad.row >= 0 && quad.row < tile->quads;
    const int count = in_tile ? grid_triangles(tile, quad, triangles) : 0;
    return (count > 0 && triangle_height(tile, &triangles[0], x, z, height_m_out)) ||
           (count > 1 && triangle_height(tile, &triangles[1], x, z, height_m_out));
}

double grid_height_m(const grid *tile, int32_t x_steps, int32_t z_steps) {
    const int32_t quad_steps = TERRANE_FAR_TILE_STEPS / tile->quads;
    const grid_point own = {x_steps / quad_steps, z_steps / quad_steps};
    const int32_t reach = search_reach(tile, own);
    double height_m = 0;
    bool found = false;
    for (int32_t row = own.row - reach; !found && row <= own.row + reach; row++) {
        for (int32_t column = own.column - reach; !found && column <= own.column + reach; column++) {
            found = drawn_height(tile, (grid_point){column, row}, x_steps, z_steps, &height_m);
        }
    }
    assert(found);
    return height_m;
}

static double sample_m(const terrane_ground *ground, int32_t column, int32_t row) {
    return terrane_ground_sample(ground, column, row) / (double)TERRANE_HEIGHT_STEPS_PER_M;
}

void grid_normal(const terrane_ground *ground, grid_point at, float normal_out[3]) {
    const double x = sample_m(ground, at.column - 1, at.row) - sample_m(ground, at.column + 1, at.row);
    const double y = 2.0 * terrane_tile_spacing_m(ground->tile.level);
    const double z = sample_m(ground, at.column, at.row - 1) - sample_m(ground, at.column, at.row + 1);
    const double length = sqrt(x * x + y * y + z * z);
    normal_out[0] = (float)(x / length);
    normal_out[1] = (float)(y / length);
    normal_out[2] = (float)(z / length);
}
