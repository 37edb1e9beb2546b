/* Seamless normals and colours, water, merged objects and light probes. */
#include <math.h>
#include <string.h>

#include "places.h"
#include "private/tile.h"
#include "support/id_map.h"
#include "support/memory.h"
#include "terrane/mesh.h"

static const terrane_bounds everywhere = {-WORLD_EDGE, -WORLD_EDGE, WORLD_EDGE, WORLD_EDGE};

static terrane_layout plain_layout(uint8_t level) {
    return (terrane_layout){.edge_level = {level, level, level, level}};
}

static bool same_triple(const float *a, const float *b) {
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

static void assert_near(const float *actual, float x, float y, float z) {
    assert_true(fabsf(actual[0] - x) < 1e-4F && fabsf(actual[1] - y) < 1e-4F && fabsf(actual[2] - z) < 1e-4F);
}

/* The grounds that have arrived, by tile key. */

static const terrane_ground *resident_ground(void *context, terrane_tile tile) {
    return id_map_get(context, terrane_tile_key(tile));
}

static bool resident_has(void *context, terrane_tile tile) {
    return resident_ground(context, tile) != NULL;
}

static void add_resident(id_map *resident, terrane_tile tile, place_heights *heights) {
    id_map_put(resident, terrane_tile_key(tile), place_ground(tile, heights, NULL));
}

static void add_residents(id_map *resident, int32_t level, terrane_position viewer, int32_t radius_m, int percent,
                          testing_random *random, place_heights *heights) {
    terrane_tile first, last;
    tile_range(level, viewer, radius_m, &first, &last);
    for (terrane_tile tile = first; tile.z <= last.z; tile.z++) {
        for (tile.x = first.x; tile.x <= last.x; tile.x++) {
            if (testing_chance(random, percent)) {
                add_resident(resident, tile, heights);
            }
        }
    }
}

static void free_residents(id_map *resident) {
    size_t cursor = 0;
    for (terrane_ground *ground; (ground = id_map_next(resident, &cursor));) {
        terrane_ground_destroy(ground);
    }
    id_map_free(resident);
}

/* Seams */

/* Within 6 m of the sea: rock at level 0, and shore or shallows at the others. */
static int32_t marsh(const void *context, int64_t x_m, int64_t z_m) {
    return place_rough_heights(context, x_m, z_m) / 32;
}

static terrane_cover patchwork(terrane_tile region) {
    terrane_cover cover;
    for (int64_t i = 0; i < 33 * 33; i++) {
        const int32_t noise =
            place_rough_heights(NULL, region.x * INT64_C(32) + i % 33, region.z * INT64_C(32) + i / 33);
        cover.samples[i] = (uint8_t)(abs(noise) % TERRANE_COVER_TYPES);
    }
    return cover;
}

static terrane_mesh mesh_resident(id_map *resident, terrane_tile tile, terrane_layout layout) {
    terrane_lineage lineage = {0};
    for (; tile.level < 2; tile = terrane_tile_parent(tile)) {
        lineage.grounds[tile.level] = resident_ground(resident, tile);
    }
    const terrane_cover cover = patchwork(tile);
    lineage.grounds[2] = resident_ground(resident, tile);
    lineage.cover = &cover;
    return terrane_mesh_terrain(&lineage, layout);
}

typedef struct {
    float normal[3];
    terrane_colour colour;
    unsigned levels; /* A bit for each that has drawn it. */
} shade;

static void compare_shades(id_map *shades, terrane_tile tile, const terrane_mesh *mesh) {
    const int64_t size_m = terrane_tile_size_m(tile.level);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const int64_t x_m = tile.x * size_m + (int64_t)mesh->positions[3 * i];
        const int64_t z_m = tile.z * size_m + (int64_t)mesh->positions[3 * i + 2];
        if (x_m % 128 != 0 && z_m % 128 != 0) {
            continue; /* Tiles meet only on the borders of cells. */
        }
        const uint64_t key = (uint64_t)(uint32_t)x_m << 32 | (uint32_t)z_m | 1;
        shade *seen = id_map_get(shades, key);
        if (seen == NULL) {
            seen = memory_copy(&(shade){.colour = mesh->colours[i]}, sizeof *seen);
            memcpy(seen->normal, &mesh->normals[3 * i], sizeof seen->normal);
            id_map_put(shades, key, seen);
        }
        assert_true(same_triple(seen->normal, &mesh->normals[3 * i]));
        assert_memory_equal(&seen->colour, &mesh->colours[i], sizeof seen->colour);
        seen->levels |= 1U << tile.level;
    }
}

static void assert_seamless(id_map *resident, int vertices_by_levels[8]) {
    id_map shades = {0};
    size_t cursor = 0;
    for (const terrane_ground *ground; (ground = id_map_next(resident, &cursor));) {
        terrane_layout layout;
        if (terrane_tile_layout(ground->tile, &(terrane_residency){resident, resident_has}, &layout)) {
            terrane_mesh mesh = mesh_resident(resident, ground->tile, layout);
            compare_shades(&shades, ground->tile, &mesh);
            terrane_mesh_free(&mesh);
        }
    }
    cursor = 0;
    for (shade *seen; (seen = id_map_next(&shades, &cursor));) {
        vertices_by_levels[seen->levels]++;
        free(seen);
    }
    id_map_free(&shades);
}

static void tiles_that_share_a_vertex_shade_it_alike(void **state) {
    (void)state;
    int vertices_by_levels[8] = {0};
    for (uint64_t seed = 0; seed < 24; seed++) {
        testing_random random = {seed};
        const terrane_position viewer = place_random(&random);
        id_map resident = {0};
        for (int32_t level = 0; level < TERRANE_LEVELS; level++) {
            const int32_t radius_m = (int32_t)testing_between(&random, 1, terrane_tile_size_m(level) * 3 / 2);
            add_residents(&resident, level, viewer, radius_m, 70 + 10 * level, &random, marsh);
        }
        assert_seamless(&resident, vertices_by_levels);
        free_residents(&resident);
    }
    for (int levels = 1; levels < 8; levels++) {
        assert_true(vertices_by_levels[levels] > 0); /* The seeds reach every way in which levels can meet. */
    }
}

static int32_t ramp(const void *context, int64_t x_m, int64_t z_m) {
    (void)z_m;
    return (int32_t)(x_m * *(const int32_t *)context);
}

/* At (1,024, 1,024) m, where the ground is `rise` steps a metre steep and the sea is `depth_m` above it. */
static terrane_colour colour_of(terrane_cover_type type, int32_t rise, int64_t depth_m) {
    terrane_ground *ground = place_ground((terrane_tile){.level = 2}, ramp, &rise);
    terrane_cover cover;
    memset(&cover, (int)type, sizeof cover);
    const terrane_lineage lineage = {{NULL, NULL, ground}, &cover, (8 * rise + depth_m) * METRE, {0}};
    terrane_mesh mesh = terrane_mesh_terrain(&lineage, plain_layout(2));
    size_t middle = 0;
    while (mesh.positions[3 * middle] != 1024 || mesh.positions[3 * middle + 2] != 1024) {
        middle++;
    }
    const terrane_colour colour = mesh.colours[middle];
    terrane_mesh_free(&mesh);
    terrane_ground_destroy(ground);
    return colour;
}

static void ground_takes_the_colour_of_its_cover_unless_it_is_steep_or_deep(void **state) {
    (void)state;
    for (terrane_cover_type type = 0; type < TERRANE_COVER_TYPES; type++) {
        const terrane_colour level = colour_of(type, 0, -10), steep = colour_of(type, 256, -10);
        const terrane_colour deep = colour_of(type, 0, 3);
        const terrane_colour dry = terrane_cover_colour(type == TERRANE_COVER_WATER ? TERRANE_COVER_GROUND : type);
        assert_true(abs(level.red - dry.red) <= 16 && abs(level.green - dry.green) <= 10);
        assert_memory_equal(&steep, ((uint8_t[]){132, 126, 118}), 3);
        assert_memory_equal(&deep, ((uint8_t[]){62, 116, 156}), 3);
    }
}

/* Water */

static int32_t pit(const void *context, int64_t x_m, int64_t z_m) {
    const terrane_column *at = context;
    return x_m == at->x && z_m == at->z ? -1 : 0;
}

static unsigned flooded(terrane_tile tile, terrane_column pit_m, terrane_layout layout, int64_t sea_level_units) {
    terrane_ground *ground = place_ground(tile, pit, &pit_m);
    terrane_mesh mesh = terrane_mesh_water(ground, layout, sea_level_units);
    const int side_m = terrane_tile_size_m(tile.level) / 4;
    unsigned mask = 0;
    for (size_t i = 0; i < mesh.vertex_count; i += 4) {
        const float *corner = &mesh.positions[3 * i];
        assert_true(corner[1] * METRE == (float)sea_level_units);
        mask |= 1U << ((int)corner[2] / side_m * 4 + (int)corner[0] / side_m);
    }
    terrane_mesh_free(&mesh);
    terrane_ground_destroy(ground);
    return mask;
}

static void water_covers_the_sixteenths_in_which_the_drawn_ground_dips(void **state) {
    (void)state;
    const terrane_tile far = {1, -1, 0}, near = {0};
    assert_int_equal(flooded(far, (terrane_column){-16, 16}, plain_layout(1), 0), 0x0008);
    assert_int_equal(flooded(far, (terrane_column){-16, 16}, plain_layout(1), -METRE / 128), 0);
    assert_int_equal(flooded(far, (terrane_column){-128, 128}, plain_layout(1), 0), 0x00cc);
    assert_int_equal(flooded(far, (terrane_column){0}, (terrane_layout){0x0f01, {1, 1, 1, 1}, {0}}, METRE), 0xf0fe);
    assert_int_equal(flooded(near, (terrane_column){0, 64}, plain_layout(0), 0), 0x0110);
    assert_int_equal(flooded(near, (terrane_column){0, 64}, plain_layout(2), 0),
                     0x1111);                                                        /* Its triangles are longer. */
    assert_int_equal(flooded(near, (terrane_column){0, 62}, plain_layout(2), 0), 0); /* It is snapped away. */
}

/* Objects */

/* 2 m wide and 4 m tall, 1 m to the north of its position and facing that way. Its first vertex is at its foot. */
static const terrane_far_vertex sign_vertices[] = {
    {0, 0, -128, {10, 20, 30}}, {-128, 512, -128, {200, 0, 0}}, {128, 512, -128, {200, 0, 0}}};
static const terrane_kind kinds[] = {{.name = "ghost"},
                                     {.far_shape = {sign_vertices, (const uint16_t[]){0, 1, 2}, 3, 3, 2}}};

static void an_object_is_its_shape_turned_scaled_and_stood_on_the_ground(void **state) {
    (void)state;
    terrane_ground *ground = place_ground((terrane_tile){.level = 1}, ramp, &(int32_t){32});
    terrane_far_object objects[] = {{1, 10 * 128, 20 * 128, 16384, 512, true, 0},
                                    {0, 0, 0, 0, 256, true, 0},
                                    {1, 128 * 128, 0, 0, 256, true, 0},
                                    {1, 128 * 128 - 1, 0, 0, 256, false, -64}};
    const terrane_layout layout = {0x0002, {1, 1, 1, 1}, {0}};
    terrane_mesh mesh = terrane_mesh_objects(ground, layout, &(terrane_far_list){objects, 4}, kinds, 2);
    assert_int_equal(mesh.vertex_count, 6);
    assert_memory_equal(mesh.indices, ((uint32_t[]){0, 1, 2, 3, 4, 5}), 6 * sizeof(uint32_t));
    assert_near(&mesh.positions[0], 8, 2.5F, 20);
    assert_near(&mesh.positions[3], 8, 10.5F, 22);
    assert_near(&mesh.normals[0], -1, 0, 0);
    assert_near(&mesh.positions[9], 127.9921875F, -0.5F, -1);
    assert_near(&mesh.normals[9], 0, 0, -1);
    assert_int_equal(mesh.colours[3].blue, 30);
    terrane_mesh_free(&mesh);
    terrane_ground_destroy(ground);
}

static void a_landmark_is_two_crossed_quads_seen_from_both_sides(void **state) {
    (void)state;
    const terrane_far_vertex vertices[] = {
        {-128, 0, -256, {9, 9, 9}}, {128, 0, 256, {9, 9, 9}}, {0, 1280, 0, {99, 0, 0}}};
    const terrane_kind spire = {.far_shape = {vertices, (const uint16_t[]){0, 1, 2}, 3, 3, 2}};
    terrane_ground *ground = terrane_ground_create((terrane_tile){.level = 2});
    const terrane_far_list list = {&(terrane_far_object){.scale = 256, .grounded = true}, 1};
    terrane_mesh mesh = terrane_mesh_objects(ground, plain_layout(2), &list, &spire, 1);
    assert_int_equal(mesh.index_count, 24);
    for (size_t i = 0; i < mesh.index_count; i += 3) {
        const float *a = &mesh.positions[3 * mesh.indices[i]], *b = &mesh.positions[3 * mesh.indices[i + 1]];
        const float *c = &mesh.positions[3 * mesh.indices[i + 2]], *normal = &mesh.normals[3 * mesh.indices[i]];
        const float wound[] = {(b[1] - a[1]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[1] - a[1]), 0,
                               (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])};
        assert_near(wound, 40 * normal[0], 0, 20 * normal[2]); /* 10 m tall, and 4 m or 2 m wide. */
        assert_int_equal(mesh.colours[mesh.indices[i + 2]].red, c[1] == 10 ? 99 : 9);
    }
    terrane_mesh_free(&mesh);
    terrane_ground_destroy(ground);
}

/* By search through every triangle. */
static double drawn_height(const terrane_mesh *mesh, double x, double z) {
    for (size_t i = 0; i < mesh->index_count; i += 3) {
        const float *a = &mesh->positions[3 * mesh->indices[i]], *b = &mesh->positions[3 * mesh->indices[i + 1]];
        const float *c = &mesh->positions[3 * mesh->indices[i + 2]];
        const double area = (b[0] - a[0]) * (c[2] - a[2]) - (c[0] - a[0]) * (b[2] - a[2]);
        const double u = ((x - a[0]) * (c[2] - a[2]) - (c[0] - a[0]) * (z - a[2])) / area;
        const double v = ((b[0] - a[0]) * (z - a[2]) - (x - a[0]) * (b[2] - a[2])) / area;
        if (u >= 0 && v >= 0 && u + v <= 1 + 1e-12) {
            return a[1] + u * (b[1] - a[1]) + v * (c[1] - a[1]);
        }
    }
    return NAN;
}

static uint16_t often_near_an_edge(testing_random *random) {
    return (uint16_t)(64 * (testing_chance(random, 70) ? testing_between(random, -40, 40)
                                                       : testing_between(random, 0, 1023)));
}

static void grounded_objects_stand_on_the_drawn_triangles_even_along_snapped_edges(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 16; seed++) {
        testing_random random = {seed};
        terrane_ground *ground = place_ground(terrane_tile_at(1, place_random(&random)), place_rough_heights, NULL);
        const uint64_t bits = testing_next(&random);
        terrane_layout layout = {.child_mask = (uint16_t)(bits & bits >> 16)};
        for (int side = 0; side < TERRANE_SIDES; side++) {
            layout.edge_level[side] = (uint8_t)(1 + (seed >> side) % 2);
        }
        terrane_mesh terrain = terrane_mesh_ground(ground, layout);
        for (int i = 0; i < 150; i++) {
            terrane_far_object object = {1, often_near_an_edge(&random), often_near_an_edge(&random), 0, 256, true, 0};
            terrane_mesh mesh = terrane_mesh_objects(ground, layout, &(terrane_far_list){&object, 1}, kinds, 2);
            const bool hidden = layout.child_mask >> (object.z / 16384 * 4 + object.x / 16384) & 1;
            assert_int_equal(mesh.index_count, hidden ? 0 : 3);
            assert_true(hidden ||
                        fabs(mesh.positions[1] - drawn_height(&terrain, object.x / 128.0, object.z / 128.0)) < 1e-3);
            terrane_mesh_free(&mesh);
        }
        terrane_mesh_free(&terrain);
        terrane_ground_destroy(ground);
    }
}

/* Light probes */

/* Level, but for a cliff 128 m tall from x = 64 m on. */
static int32_t cliff(const void *context, int64_t x_m, int64_t z_m) {
    (void)context;
    (void)z_m;
    return x_m >= 64 ? 128 * 128 : 0;
}

/* -1 while it is not ready. */
static int sky_at(id_map *resident, terrane_bounds bounds, terrane_position position) {
    uint8_t sky = 0;
    const terrane_skyline skyline = {resident, resident_ground, bounds};
    return terrane_sky_visibility(&skyline, position, &sky) == TERRANE_OK ? sky : -1;
}

static void a_cliff_in_the_next_tile_hides_part_of_the_sky(void **state) {
    (void)state;
    id_map resident = {0};
    const terrane_position below = place_at(-64 * METRE, 1024 * METRE);
    add_resident(&resident, (terrane_tile){2, -1, 0}, cliff);
    assert_int_equal(sky_at(&resident, everywhere, below), -1);
    assert_int_equal(sky_at(&resident, (terrane_bounds){-WORLD_EDGE, 0, -1, WORLD_EDGE}, below), 255);
    add_resident(&resident, (terrane_tile){2, 0, 0}, cliff);
    /* From 128 m away, east has 1/2 of 255 and two diagonals 2/3. From 64 m they have 1/5 and 1/3. */
    assert_int_equal(sky_at(&resident, everywhere, below), (5 * 255 + 127 + 2 * 170) / 8);
    assert_int_equal(sky_at(&resident, everywhere, place_at(0, 1024 * METRE)), (5 * 255 + 51 + 2 * 85) / 8);
    assert_int_equal(sky_at(&resident, everywhere, place_at(-32 * METRE, 1000 * METRE)), (217 + 187) / 2);
    assert_int_equal(sky_at(&resident, everywhere, place_at(64 * METRE, 1024 * METRE)), 255);
    free_residents(&resident);
}

static void the_sky_is_the_same_whatever_has_arrived_and_across_every_border(void **state) {
    (void)state;
    int answered = 0, waited = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        testing_random random = {seed};
        const terrane_position at = place_random(&random);
        id_map all = {0}, some = {0};
        add_residents(&all, 2, at, 600, 100, &random, place_rough_heights);
        add_residents(&some, 2, at, 600, 75, &random, place_rough_heights);
        const int sky = sky_at(&all, everywhere, at), partial = sky_at(&some, everywhere, at);
        const int beside = sky_at(&all, everywhere, terrane_position_add(at, (terrane_vector){-1, 0, -1}));
        assert_true(sky >= 0 && abs(beside - sky) <= 1 && (partial == sky || partial == -1));
        answered += partial >= 0 && sky < 255;
        waited += partial < 0;
        free_residents(&all);
        free_residents(&some);
    }
    assert_true(answered > 30 && waited > 30);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiles_that_share_a_vertex_shade_it_alike),
        cmocka_unit_test(ground_takes_the_colour_of_its_cover_unless_it_is_steep_or_deep),
        cmocka_unit_test(water_covers_the_sixteenths_in_which_the_drawn_ground_dips),
        cmocka_unit_test(an_object_is_its_shape_turned_scaled_and_stood_on_the_ground),
        cmocka_unit_test(a_landmark_is_two_crossed_quads_seen_from_both_sides),
        cmocka_unit_test(grounded_objects_stand_on_the_drawn_triangles_even_along_snapped_edges),
        cmocka_unit_test(a_cliff_in_the_next_tile_hides_part_of_the_sky),
        cmocka_unit_test(the_sky_is_the_same_whatever_has_arrived_and_across_every_border),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
