#include <math.h>

#include "places.h"
#include "private/tile.h"
#include "support/id_map.h"
#include "support/memory.h"
#include "terrane/mesh.h"

typedef ARRAY(terrane_tile) tile_list;

static bool list_has(void *context, terrane_tile tile) {
    const tile_list *list = context;
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].level == tile.level && list->items[i].x == tile.x && list->items[i].z == tile.z) {
            return true;
        }
    }
    return false;
}

static terrane_layout plain_layout(uint8_t level) {
    return (terrane_layout){.edge_level = {level, level, level, level}};
}

static void a_layout_names_the_level_at_which_each_neighbour_is_drawn(void **state) {
    (void)state;
    /* The tile to the north of (0, 0) has arrived, but not its parent. Nothing at all lies to the west. */
    terrane_tile tiles[] = {{2, 0, 0}, {2, 0, -1}, {1, 0, 0}, {0, 0, 0}, {0, 0, 1}, {0, 0, -1}};
    const terrane_residency residency = {&(tile_list){.items = tiles, .count = COUNT_OF(tiles)}, list_has};
    terrane_layout layout;
    assert_true(terrane_tile_layout((terrane_tile){0, 0, 0}, &residency, &layout));
    assert_memory_equal(layout.edge_level, ((uint8_t[]){0, 1, 2, 0}), TERRANE_SIDES);
    assert_int_equal(layout.child_mask, 0);
    assert_true(terrane_tile_layout((terrane_tile){1, 0, 0}, &residency, &layout));
    assert_memory_equal(layout.edge_level, ((uint8_t[]){1, 2, 2, 2}), TERRANE_SIDES);
    assert_int_equal(layout.child_mask, 0x0011);
    assert_false(terrane_tile_layout((terrane_tile){0, 0, -1}, &residency, &layout));
    assert_false(terrane_tile_layout((terrane_tile){0, 1, 0}, &residency, &layout));
}

static void assert_counts(terrane_tile tile, terrane_layout layout, uint32_t vertices, uint32_t triangles) {
    terrane_ground *ground = terrane_ground_create(tile);
    terrane_mesh mesh = terrane_mesh_ground(ground, layout);
    assert_int_equal(mesh.vertex_count, vertices);
    assert_int_equal(mesh.index_count, 3 * triangles);
    terrane_mesh_free(&mesh);
    terrane_ground_destroy(ground);
}

static void snapping_and_masks_drop_what_is_not_drawn(void **state) {
    (void)state;
    assert_counts((terrane_tile){0}, plain_layout(0), 65 * 65, 8192);
    assert_counts((terrane_tile){0}, plain_layout(2), 65 * 65 - 4 * 62, 8192 - 4 * 62);
    assert_counts((terrane_tile){.level = 2}, (terrane_layout){0x0001, {2, 2, 2, 2}, {0}}, 33 * 33 - 64, 2048 - 128);
    assert_counts((terrane_tile){.level = 1}, (terrane_layout){0xffff, {1, 1, 2, 2}, {0}}, 0, 0);
}

static int32_t bowl(const void *context, int64_t x_m, int64_t z_m) {
    (void)context;
    return (int32_t)(x_m * x_m + 2 * z_m * z_m);
}

static void normals_follow_the_ground_up_to_the_border(void **state) {
    (void)state;
    terrane_ground *ground = place_ground((terrane_tile){0, -1, 0}, bowl, NULL);
    terrane_mesh mesh = terrane_mesh_ground(ground, plain_layout(0));
    for (size_t i = 0; i < 3 * (size_t)mesh.vertex_count; i += 3) {
        /* A central difference of a parabola is its very slope. */
        const float rise_x = 2 * (mesh.positions[i] - 128) / 128, rise_z = 4 * mesh.positions[i + 2] / 128;
        const float length = sqrtf(rise_x * rise_x + 1 + rise_z * rise_z);
        assert_true(fabsf(mesh.normals[i] + rise_x / length) < 1e-6F);
        assert_true(fabsf(mesh.normals[i + 1] - 1 / length) < 1e-6F);
        assert_true(fabsf(mesh.normals[i + 2] + rise_z / length) < 1e-6F);
    }
    terrane_mesh_free(&mesh);
    terrane_ground_destroy(ground);
}

/* Twice the area seen from above: negative if the triangle faces down. */
static int64_t doubled_area(const terrane_mesh *mesh, size_t first_index) {
    const uint32_t *corners = &mesh->indices[first_index];
    const float *a = &mesh->positions[3 * corners[0]], *b = &mesh->positions[3 * corners[1]];
    const float *c = &mesh->positions[3 * corners[2]];
    return (int64_t)((b[2] - a[2]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[2] - a[2]));
}

/* Returns the doubled area. */
static int64_t assert_faces_up(const terrane_mesh *mesh) {
    int64_t total = 0;
    for (size_t i = 0; i < mesh->index_count; i += 3) {
        const int64_t area = doubled_area(mesh, i);
        assert_true(area > 0);
        total += area;
    }
    return total;
}

static void no_mix_of_edges_flips_a_triangle_at_a_corner(void **state) {
    (void)state;
    terrane_ground *ground = terrane_ground_create((terrane_tile){0});
    const uint8_t levels[] = {0, 1, 2};
    for (int mix = 0; mix < 3 * 3 * 3 * 3; mix++) {
        const terrane_layout layout = {
            .edge_level = {levels[mix % 3], levels[mix / 3 % 3], levels[mix / 9 % 3], levels[mix / 27]}};
        terrane_mesh mesh = terrane_mesh_ground(ground, layout);
        assert_int_equal(assert_faces_up(&mesh), 2 * 128 * 128);
        terrane_mesh_free(&mesh);
    }
    terrane_ground_destroy(ground);
}

/* Whether one triangle has these three corners, given as x and z. */
static bool has_triangle(const terrane_mesh *mesh, const float corners[3][2]) {
    for (size_t first = 0; first < mesh->index_count; first += 3) {
        int matches = 0;
        for (size_t pair = 0; pair < 9; pair++) {
            const float *position = &mesh->positions[3 * mesh->indices[first + pair / 3]];
            matches += position[0] == corners[pair % 3][0] && position[2] == corners[pair % 3][1];
        }
        if (matches == 3) {
            return true;
        }
    }
    return false;
}

static void west_and_north_snap_down_while_east_and_south_snap_up(void **state) {
    (void)state;
    terrane_ground *ground = terrane_ground_create((terrane_tile){0});
    terrane_mesh mesh = terrane_mesh_ground(ground, plain_layout(1));
    assert_true(has_triangle(&mesh, (const float[3][2]){{0, 32}, {0, 48}, {2, 46}}));
    assert_true(has_triangle(&mesh, (const float[3][2]){{32, 0}, {48, 0}, {46, 2}}));
    assert_true(has_triangle(&mesh, (const float[3][2]){{128, 32}, {128, 48}, {126, 34}}));
    assert_true(has_triangle(&mesh, (const float[3][2]){{32, 128}, {48, 128}, {34, 126}}));
    terrane_mesh_free(&mesh);
    terrane_ground_destroy(ground);
}

/* Triangles that all face up cover an area exactly once if their edges cancel in pairs, leaving only its outline.
 * A crack, a T-junction or an overlap leaves other edges over. */
typedef struct {
    int64_t origin_x_m, origin_z_m; /* A region corner, within 64 km to the north-west of everything. */
    id_map open_edges;              /* Keyed by the two ends, as 16 bits of metres on each axis. */
    int64_t doubled_area;
} surface;

static uint64_t point_key(const surface *drawn, int64_t x_m, int64_t z_m) {
    return (uint64_t)(x_m - drawn->origin_x_m) << 16 | (uint64_t)(z_m - drawn->origin_z_m);
}

static void add_edge(surface *drawn, uint64_t from, uint64_t to) {
    if (id_map_remove(&drawn->open_edges, to << 32 | from) == NULL) {
        assert_null(id_map_get(&drawn->open_edges, from << 32 | to));
        id_map_put(&drawn->open_edges, from << 32 | to, drawn);
    }
}

static void add_tile(surface *drawn, terrane_tile tile, terrane_layout layout) {
    terrane_ground *ground = place_ground(tile, place_rough_heights, NULL);
    terrane_mesh mesh = terrane_mesh_ground(ground, layout);
    const int64_t size_m = terrane_tile_size_m(tile.level);
    uint64_t *points = memory_zeroed(mesh.vertex_count, sizeof *points);
    for (size_t i = 0; i < mesh.vertex_count; i++) {
        const float *position = &mesh.positions[3 * i];
        const int64_t x_m = tile.x * size_m + (int64_t)position[0], z_m = tile.z * size_m + (int64_t)position[2];
        assert_true(position[1] * 128 == (float)place_rough_heights(NULL, x_m, z_m));
        points[i] = point_key(drawn, x_m, z_m);
    }
    drawn->doubled_area += assert_faces_up(&mesh);
    for (size_t i = 0; i < mesh.index_count; i++) {
        add_edge(drawn, points[mesh.indices[i]], points[mesh.indices[i % 3 == 2 ? i - 2 : i + 1]]);
    }
    free(points);
    terrane_mesh_free(&mesh);
    terrane_ground_destroy(ground);
}

/* Every edge left over must run along a region's side with nothing beyond it, which is to its right. */
static void remove_outline(surface *drawn, terrane_tile region, tile_list *resident) {
    const struct {
        int32_t start_x, start_z, along_x, along_z;
    } sides[] = {{0, 0, 0, 1}, {0, 1, 1, 0}, {1, 1, 0, -1}, {1, 0, -1, 0}};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        const int32_t along_x = sides[i].along_x, along_z = sides[i].along_z;
        if (list_has(resident, (terrane_tile){2, region.x - along_z, region.z + along_x})) {
            continue;
        }
        const int64_t x_m = (region.x + sides[i].start_x) * INT64_C(2048);
        const int64_t z_m = (region.z + sides[i].start_z) * INT64_C(2048);
        uint64_t from = point_key(drawn, x_m, z_m), to = from;
        for (int64_t distance_m = 2; distance_m <= 2048; distance_m += 2) {
            to = point_key(drawn, x_m + along_x * distance_m, z_m + along_z * distance_m);
            from = id_map_remove(&drawn->open_edges, from << 32 | to) != NULL ? to : from;
        }
        assert_int_equal(from, to);
    }
}

/* Returns how many edges of level 0 met level 2. */
static int assert_one_surface(tile_list *resident, terrane_tile centre) {
    surface drawn = {.origin_x_m = (centre.x - 8) * INT64_C(2048), .origin_z_m = (centre.z - 8) * INT64_C(2048)};
    int steep_seams = 0;
    for (size_t i = 0; i < resident->count; i++) {
        terrane_layout layout;
        if (terrane_tile_layout(resident->items[i], &(terrane_residency){resident, list_has}, &layout)) {
            add_tile(&drawn, resident->items[i], layout);
            for (int side = 0; side < TERRANE_SIDES; side++) {
                steep_seams += layout.edge_level[side] - resident->items[i].level == 2;
            }
        }
    }
    for (size_t i = 0; i < resident->count; i++) {
        if (resident->items[i].level == 2) {
            remove_outline(&drawn, resident->items[i], resident);
            drawn.doubled_area -= 2 * 2048 * 2048;
        }
    }
    assert_int_equal(drawn.open_edges.count, 0);
    assert_int_equal(drawn.doubled_area, 0);
    id_map_free(&drawn.open_edges);
    return steep_seams;
}

static void add_some_wanted(tile_list *resident, int32_t level, terrane_position viewer, testing_random *random) {
    const int32_t radius_m = (int32_t)testing_between(random, 1, terrane_tile_size_m(level) * 3 / 2);
    const int percent = (int)testing_between(random, 50, 110);
    terrane_tile first, last;
    tile_range(level, viewer, radius_m, &first, &last);
    for (terrane_tile tile = first; tile.z <= last.z; tile.z++) {
        for (tile.x = first.x; tile.x <= last.x; tile.x++) {
            if (tile_wanted(tile, viewer, radius_m, false) && testing_chance(random, percent)) {
                array_push(resident, tile);
            }
        }
    }
}

static void whatever_has_arrived_is_drawn_as_one_surface(void **state) {
    (void)state;
    int steep_seams = 0;
    for (uint64_t seed = 0; seed < 24; seed++) {
        testing_random random = {seed};
        const terrane_position viewer = place_random(&random);
        tile_list resident = {0};
        for (int32_t level = 0; level < TERRANE_LEVELS; level++) {
            add_some_wanted(&resident, level, viewer, &random);
        }
        steep_seams += assert_one_surface(&resident, terrane_tile_at(2, viewer));
        array_free(&resident);
    }
    assert_true(steep_seams >= 10); /* The seeds do reach the hardest case. */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_layout_names_the_level_at_which_each_neighbour_is_drawn),
        cmocka_unit_test(snapping_and_masks_drop_what_is_not_drawn),
        cmocka_unit_test(normals_follow_the_ground_up_to_the_border),
        cmocka_unit_test(no_mix_of_edges_flips_a_triangle_at_a_corner),
        cmocka_unit_test(west_and_north_snap_down_while_east_and_south_snap_up),
        cmocka_unit_test(whatever_has_arrived_is_drawn_as_one_surface),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
