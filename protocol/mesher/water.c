#include "mesher/grid.h"
#include "mesher/room.h"
#include "support/integer.h"

#define CHILDREN (TERRANE_CHILDREN_PER_SIDE * TERRANE_CHILDREN_PER_SIDE)

static bool dips(const grid *tile, const grid_triangle *triangle, int64_t sea_level_units) {
    for (int i = 0; i < 3; i++) {
        const grid_point at = triangle->corners[i];
        if (terrane_ground_sample(tile->ground, at.column, at.row) * TERRANE_UNITS_PER_HEIGHT_STEP < sea_level_units) {
            return true;
        }
    }
    return false;
}

/* As a child mask. Along an edge of level 0 that is snapped to level 2, a triangle may lie in two of them. */
static unsigned sixteenths_under(const grid *tile, const grid_triangle *triangle) {
    const int64_t per_child = tile->quads / TERRANE_CHILDREN_PER_SIDE;
    int64_t west = tile->quads, east = 0, north = tile->quads, south = 0;
    for (int i = 0; i < 3; i++) {
        west = integer_min(west, triangle->corners[i].column);
        east = integer_max(east, triangle->corners[i].column);
        north = integer_min(north, triangle->corners[i].row);
        south = integer_max(south, triangle->corners[i].row);
    }
    unsigned mask = 0;
    for (int64_t row = north / per_child; row * per_child < south; row++) {
        for (int64_t column = west / per_child; column * per_child < east; column++) {
            mask |= 1U << (row * TERRANE_CHILDREN_PER_SIDE + column);
        }
    }
    return mask;
}

static unsigned wet_sixteenths(const grid *tile, int64_t sea_level_units) {
    unsigned mask = 0;
    for (int32_t quad = 0; quad < tile->quads * tile->quads; quad++) {
        grid_triangle triangles[2];
        const int count = grid_triangles(tile, (grid_point){quad % tile->quads, quad / tile->quads}, triangles);
        for (int i = 0; i < count; i++) {
            mask |= dips(tile, &triangles[i], sea_level_units) ? sixteenths_under(tile, &triangles[i]) : 0;
        }
    }
    return mask;
}

static void add_square(terrane_mesh *mesh, int child, int32_t side_m, double height_m) {
    static const uint32_t corners[] = {0, 2, 1, 1, 2, 3};
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        mesh->indices[mesh->index_count++] = mesh->vertex_count + corners[i];
    }
    for (int corner = 0; corner < 4; corner++) {
        const int32_t column = child % TERRANE_CHILDREN_PER_SIDE + corner % 2;
        const int32_t row = child / TERRANE_CHILDREN_PER_SIDE + corner / 2;
        room_add_vertex(mesh, (double[]){column * side_m, height_m, row * side_m}, (double[]){0, 1, 0},
                        terrane_cover_colour(TERRANE_COVER_WATER));
    }
}

terrane_mesh terrane_mesh_water(const terrane_ground *ground, terrane_layout layout, int64_t sea_level_units) {
    const grid tile = grid_of(ground, layout);
    const unsigned wet = wet_sixteenths(&tile, sea_level_units);
    terrane_mesh mesh = room_for_mesh(4 * CHILDREN, 6 * CHILDREN);
    for (int child = 0; child < CHILDREN; child++) {
        if (wet & (1U << child)) {
            add_square(&mesh, child, terrane_tile_size_m(ground->tile.level) / TERRANE_CHILDREN_PER_SIDE,
                       (double)sea_level_units / TERRANE_UNITS_PER_M);
        }
    }
    return mesh;
}
