#include "terrane/mesh.h"

#include <assert.h>
#include <math.h>

#include "support/memory.h"

/* The finest level, from the tile's own up, that draws any of its ground. TERRANE_LEVELS if none does. */
static int32_t drawn_level(terrane_tile tile, const terrane_residency *residency) {
    const int32_t above =
        tile.level + 1 < TERRANE_LEVELS ? drawn_level(terrane_tile_parent(tile), residency) : TERRANE_LEVELS;
    return above == tile.level + 1 && residency->has(residency->context, tile) ? tile.level : above;
}

bool terrane_tile_layout(terrane_tile tile, const terrane_residency *residency, terrane_layout *layout_out) {
    static const terrane_column toward[TERRANE_SIDES] = {
        [TERRANE_WEST] = {-1, 0}, [TERRANE_EAST] = {1, 0}, [TERRANE_NORTH] = {0, -1}, [TERRANE_SOUTH] = {0, 1}};
    if (drawn_level(tile, residency) != tile.level) {
        return false;
    }
    terrane_layout layout = {0};
    for (int side = 0; side < TERRANE_SIDES; side++) {
        const terrane_tile neighbour = {tile.level, tile.x + toward[side].x, tile.z + toward[side].z};
        const int32_t level = drawn_level(neighbour, residency);
        layout.edge_level[side] = (uint8_t)(level < TERRANE_LEVELS ? level : tile.level);
    }
    for (int child = 0; tile.level > 0 && child < TERRANE_CHILDREN_PER_SIDE * TERRANE_CHILDREN_PER_SIDE; child++) {
        if (residency->has(residency->context, terrane_tile_child(tile, child))) {
            layout.child_mask |= (uint16_t)(1U << child);
        }
    }
    *layout_out = layout;
    return true;
}

typedef struct {
    const terrane_ground *ground;
    int32_t quads, spacing_m;
    int32_t edge_stride[TERRANE_SIDES]; /* Samples from one kept vertex of an edge to the next. */
    uint32_t *vertex_of_sample;         /* One more than the vertex's index, or 0 until a triangle uses the sample. */
    terrane_mesh mesh;
} mesher;

static int32_t round_down(int32_t index, int32_t stride) {
    return index - index % stride;
}

static int32_t round_up(int32_t index, int32_t stride) {
    return round_down(index + stride - 1, stride);
}

/* The number of the sample that stands in for this one. Quads split from +x-z to -x+z, so snapping toward the other
 * two corners is what keeps every triangle face up where two snapped edges meet. */
static int32_t snap(const mesher *work, int32_t column, int32_t row) {
    if (column == 0) {
        row = round_down(row, work->edge_stride[TERRANE_WEST]);
    } else if (column == work->quads) {
        row = round_up(row, work->edge_stride[TERRANE_EAST]);
    } else if (row == 0) {
        column = round_down(column, work->edge_stride[TERRANE_NORTH]);
    } else if (row == work->quads) {
        column = round_up(column, work->edge_stride[TERRANE_SOUTH]);
    }
    return row * (work->quads + 1) + column;
}

static double height_m(const mesher *work, int32_t column, int32_t row) {
    return terrane_ground_sample(work->ground, column, row) / (double)TERRANE_HEIGHT_STEPS_PER_M;
}

/* The normal is a central difference, which the apron makes the same on both sides of a border. */
static void add_vertex(mesher *work, int32_t column, int32_t row) {
    const size_t first = 3 * (size_t)work->mesh.vertex_count++;
    float *position = &work->mesh.positions[first], *normal = &work->mesh.normals[first];
    position[0] = (float)(column * work->spacing_m);
    position[1] = (float)height_m(work, column, row);
    position[2] = (float)(row * work->spacing_m);

    const double x = height_m(work, column - 1, row) - height_m(work, column + 1, row);
    const double y = 2.0 * work->spacing_m;
    const double z = height_m(work, column, row - 1) - height_m(work, column, row + 1);
    const double length = sqrt(x * x + y * y + z * z);
    normal[0] = (float)(x / length);
    normal[1] = (float)(y / length);
    normal[2] = (float)(z / length);
}

static void add_corner(mesher *work, int32_t sample) {
    if (work->vertex_of_sample[sample] == 0) {
        add_vertex(work, sample % (work->quads + 1), sample / (work->quads + 1));
        work->vertex_of_sample[sample] = work->mesh.vertex_count;
    }
    work->mesh.indices[work->mesh.index_count++] = work->vertex_of_sample[sample] - 1;
}

static void add_triangle(mesher *work, int32_t a, int32_t b, int32_t c) {
    const bool collapsed = a == b || b == c || c == a;
    if (!collapsed) {
        add_corner(work, a);
        add_corner(work, b);
        add_corner(work, c);
    }
}

static void add_quad(mesher *work, int32_t column, int32_t row) {
    const int32_t north_east = snap(work, column + 1, row), south_west = snap(work, column, row + 1);
    add_triangle(work, snap(work, column, row), south_west, north_east);
    add_triangle(work, north_east, south_west, snap(work, column + 1, row + 1));
}

static mesher start_mesher(const terrane_ground *ground, terrane_layout layout) {
    const int32_t level = ground->tile.level;
    mesher work = {.ground = ground, .quads = terrane_tile_quads(level), .spacing_m = terrane_tile_spacing_m(level)};
    for (int side = 0; side < TERRANE_SIDES; side++) {
        assert(layout.edge_level[side] >= level);
        work.edge_stride[side] = terrane_tile_spacing_m(layout.edge_level[side]) / work.spacing_m;
    }
    const size_t quads = (size_t)work.quads, samples = (quads + 1) * (quads + 1);
    work.vertex_of_sample = memory_zeroed(samples, sizeof(uint32_t));
    work.mesh.positions = memory_resize(NULL, 3 * samples, sizeof(float));
    work.mesh.normals = memory_resize(NULL, 3 * samples, sizeof(float));
    work.mesh.indices = memory_resize(NULL, 6 * quads * quads, sizeof(uint32_t));
    return work;
}

terrane_mesh terrane_mesh_ground(const terrane_ground *ground, terrane_layout layout) {
    mesher work = start_mesher(ground, layout);
    const int32_t quads_per_child = work.quads / TERRANE_CHILDREN_PER_SIDE;
    for (int32_t row = 0; row < work.quads; row++) {
        for (int32_t column = 0; column < work.quads; column++) {
            const int32_t child = row / quads_per_child * TERRANE_CHILDREN_PER_SIDE + column / quads_per_child;
            if ((layout.child_mask & (1U << child)) == 0) {
                add_quad(&work, column, row);
            }
        }
    }
    free(work.vertex_of_sample);
    return work.mesh;
}

void terrane_mesh_free(terrane_mesh *mesh) {
    free(mesh->positions);
    free(mesh->normals);
    free(mesh->indices);
    *mesh = (terrane_mesh){0};
}
