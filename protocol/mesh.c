#include "terrane/mesh.h"

#include "mesher/grid.h"
#include "support/integer.h"
#include "support/memory.h"

/* The finest level, from the tile's own up, that draws any of its ground. TERRANE_LEVELS if none does. */
static int32_t drawn_level(terrane_tile tile, const terrane_residency *residency) {
    const int32_t above =
        tile.level + 1 < TERRANE_LEVELS ? drawn_level(terrane_tile_parent(tile), residency) : TERRANE_LEVELS;
    return above == tile.level + 1 && residency->has(residency->context, tile) ? tile.level : above;
}

/* The tile's own level if nothing is drawn there. */
static uint8_t level_beside(terrane_tile tile, int32_t x_tiles, int32_t z_tiles, const terrane_residency *residency) {
    const int32_t level = drawn_level((terrane_tile){tile.level, tile.x + x_tiles, tile.z + z_tiles}, residency);
    return (uint8_t)(level < TERRANE_LEVELS ? level : tile.level);
}

bool terrane_tile_layout(terrane_tile tile, const terrane_residency *residency, terrane_layout *layout_out) {
    static const terrane_column toward[TERRANE_SIDES] = {
        [TERRANE_WEST] = {-1, 0}, [TERRANE_EAST] = {1, 0}, [TERRANE_NORTH] = {0, -1}, [TERRANE_SOUTH] = {0, 1}};
    if (drawn_level(tile, residency) != tile.level) {
        return false;
    }
    terrane_layout layout = {0};
    for (int side = 0; side < TERRANE_SIDES; side++) {
        layout.edge_level[side] = level_beside(tile, toward[side].x, toward[side].z, residency);
    }
    for (size_t corner = 0; corner < COUNT_OF(layout.corner_level); corner++) {
        const terrane_side x_side = corner % 2 ? TERRANE_EAST : TERRANE_WEST;
        const terrane_side z_side = corner / 2 ? TERRANE_SOUTH : TERRANE_NORTH;
        const uint8_t diagonal = level_beside(tile, toward[x_side].x, toward[z_side].z, residency);
        layout.corner_level[corner] =
            (uint8_t)integer_max(diagonal, integer_max(layout.edge_level[x_side], layout.edge_level[z_side]));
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
    grid tile;
    uint32_t *vertex_of_sample; /* One more than the vertex's index, or 0 until a triangle uses the sample. */
    terrane_mesh mesh;
} mesher;

static void add_vertex(mesher *work, grid_point at) {
    const size_t first = 3 * (size_t)work->mesh.vertex_count++;
    const int32_t height = terrane_ground_sample(work->tile.ground, at.column, at.row);
    float *position = &work->mesh.positions[first];
    position[0] = (float)(at.column * work->tile.spacing_m);
    position[1] = (float)(height / (double)TERRANE_HEIGHT_STEPS_PER_M);
    position[2] = (float)(at.row * work->tile.spacing_m);
    grid_normal(work->tile.ground, at, &work->mesh.normals[first]);
}

static void add_corner(mesher *work, grid_point at) {
    uint32_t *vertex = &work->vertex_of_sample[at.row * (work->tile.quads + 1) + at.column];
    if (*vertex == 0) {
        add_vertex(work, at);
        *vertex = work->mesh.vertex_count;
    }
    work->mesh.indices[work->mesh.index_count++] = *vertex - 1;
}

static void add_quad(mesher *work, grid_point quad) {
    grid_triangle triangles[2];
    const int count = grid_triangles(&work->tile, quad, triangles);
    for (int i = 0; i < 3 * count; i++) {
        add_corner(work, triangles[i / 3].corners[i % 3]);
    }
}

terrane_mesh terrane_mesh_ground(const terrane_ground *ground, terrane_layout layout) {
    mesher work = {.tile = grid_of(ground, layout)};
    const size_t quads = (size_t)work.tile.quads, samples = (quads + 1) * (quads + 1);
    work.vertex_of_sample = memory_zeroed(samples, sizeof(uint32_t));
    work.mesh.positions = memory_resize(NULL, 3 * samples, sizeof(float));
    work.mesh.normals = memory_resize(NULL, 3 * samples, sizeof(float));
    work.mesh.indices = memory_resize(NULL, 6 * quads * quads, sizeof(uint32_t));
    for (int32_t row = 0; row < work.tile.quads; row++) {
        for (int32_t column = 0; column < work.tile.quads; column++) {
            add_quad(&work, (grid_point){column, row});
        }
    }
    free(work.vertex_of_sample);
    return work.mesh;
}

void terrane_mesh_free(terrane_mesh *mesh) {
    free(mesh->positions);
    free(mesh->normals);
    free(mesh->colours);
    free(mesh->indices);
    *mesh = (terrane_mesh){0};
}
