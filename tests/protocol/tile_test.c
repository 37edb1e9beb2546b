#include "places.h"

#include "private/tile.h"

static void assert_tile(terrane_tile tile, int32_t level, int32_t x, int32_t z) {
    assert_int_equal(tile.level, level);
    assert_int_equal(tile.x, x);
    assert_int_equal(tile.z, z);
}

static void a_border_belongs_to_the_tile_after_it(void **state) {
    (void)state;
    assert_tile(terrane_tile_at(0, place_at(0, -1)), 0, 0, -1);
    assert_tile(terrane_tile_at(0, place_at(128 * METRE, -128 * METRE)), 0, 1, -1);
    assert_tile(terrane_tile_at(1, place_at(512 * METRE - 1, -512 * METRE - 1)), 1, 0, -2);
    assert_tile(terrane_tile_at(2, place_at(WORLD_EDGE, -WORLD_EDGE)), 2, 488281, -488282);
    assert_tile(terrane_tile_parent((terrane_tile){0, -1, -5}), 1, -1, -2);
    assert_int_equal(terrane_tile_child_index((terrane_tile){0, -1, -3}), 7);
}

static void the_levels_nest_everywhere(void **state) {
    (void)state;
    testing_random random = {1};
    for (int round = 0; round < 10000; round++) {
        const terrane_position place = place_random(&random);
        const int32_t level = round % 2;
        const terrane_tile tile = terrane_tile_at(level, place), parent = terrane_tile_at(level + 1, place);
        assert_tile(terrane_tile_parent(tile), parent.level, parent.x, parent.z);
        assert_tile(terrane_tile_child(parent, terrane_tile_child_index(tile)), level, tile.x, tile.z);
        assert_int_equal(tile_distance_units(tile, place), 0);
    }
}

static void keys_differ_and_are_never_zero(void **state) {
    (void)state;
    const int32_t axis[] = {-7812500, -1, 0, 1, 7812500};
    uint64_t keys[1 + 3 * 5 * 5] = {0};
    for (int i = 0; i < 3 * 5 * 5; i++) {
        keys[i + 1] = terrane_tile_key((terrane_tile){i / 25, axis[i / 5 % 5], axis[i % 5]});
        for (int earlier = 0; earlier <= i; earlier++) {
            assert_int_not_equal(keys[i + 1], keys[earlier]);
        }
    }
}

static void a_tile_is_wanted_up_to_its_nearest_corner(void **state) {
    (void)state;
    const terrane_tile tile = {0, -1, -1};
    const terrane_position on_radius =
        terrane_position_from_units((terrane_vector){180 * METRE, WORLD_EDGE, 240 * METRE});
    assert_int_equal(tile_distance_units(tile, on_radius), 300 * METRE);
    assert_true(tile_wanted(tile, on_radius, 300, false));
    assert_false(tile_wanted(tile, place_at(180 * METRE + 1, 240 * METRE), 300, false));
    assert_true(tile_wanted(tile, place_at(316 * METRE, -5), 300, true));
    assert_false(tile_wanted(tile, place_at(316 * METRE + 1, -5), 300, true));
    assert_false(tile_wanted(tile, place_at(WORLD_EDGE, WORLD_EDGE), 8000, true));
}

static void pacing_across_a_radius_loads_a_tile_once(void **state) {
    (void)state;
    const int32_t radii_m[TERRANE_LEVELS] = {300, 1500, 8000};
    for (int32_t level = 0; level < TERRANE_LEVELS; level++) {
        const int64_t pace = tile_margin_m(level) * METRE;
        bool held = false;
        int changes = 0;
        for (int turn = 0; turn < 100; turn++) {
            const terrane_position viewer = place_at(-radii_m[level] * METRE + (turn % 2 == 0 ? -pace : pace), 0);
            const bool wanted = tile_wanted((terrane_tile){level, 0, 0}, viewer, radii_m[level], held);
            changes += wanted != held;
            held = wanted;
        }
        assert_int_equal(changes, 1);
    }
}

static void the_range_is_the_smallest_square_around_the_wanted_tiles(void **state) {
    (void)state;
    testing_random random = {2};
    for (int round = 0; round < 5000; round++) {
        const terrane_position viewer = place_random(&random);
        const int32_t level = round % TERRANE_LEVELS;
        const int32_t radius_m = (int32_t)testing_between(&random, 0, 128) * 64;
        const terrane_tile own = terrane_tile_at(level, viewer);
        terrane_tile first, last;
        tile_range(level, viewer, radius_m, &first, &last);
        for (int32_t beyond = 0; beyond <= 1; beyond++) {
            const terrane_tile ends[] = {{level, first.x - beyond, own.z},
                                         {level, last.x + beyond, own.z},
                                         {level, own.x, first.z - beyond},
                                         {level, own.x, last.z + beyond}};
            for (int end = 0; end < 4; end++) {
                assert_int_equal(tile_wanted(ends[end], viewer, radius_m, false), beyond == 0);
            }
        }
    }
}

static void the_range_stops_at_the_edge_of_the_world(void **state) {
    (void)state;
    terrane_tile first, last;
    tile_range(0, place_at(WORLD_EDGE, -WORLD_EDGE), 300, &first, &last);
    assert_tile(first, 0, 7812497, -7812500);
    assert_tile(last, 0, 7812500, -7812498);
}

static void a_quad_splits_from_north_east_to_south_west(void **state) {
    (void)state;
    const int32_t corners[4] = {0, 128, 256, 1024}; /* 0, 1, 2 and 8 m. */
    assert_int_equal(quad_height(corners, 0, 0), 0);
    assert_int_equal(quad_height(corners, 2 * METRE, 0), METRE);
    assert_int_equal(quad_height(corners, 0, 2 * METRE), 2 * METRE);
    assert_int_equal(quad_height(corners, METRE, METRE), 3 * METRE / 2); /* The other split would give 4 m. */
    assert_int_equal(quad_height(corners, 3 * METRE / 2, 3 * METRE / 2), 19 * METRE / 4);
    assert_int_equal(quad_height((int32_t[4]){0, -1, 0, 0}, 1, 0), -1);
    assert_int_equal(quad_height((int32_t[4]){INT32_MAX, INT32_MIN, 0, 0}, METRE, 0), -256);
}

static int32_t slope(const void *context, int64_t x_m, int64_t z_m) {
    (void)context;
    return (int32_t)(128 * (x_m - 3 * z_m));
}

static void the_height_on_a_slope_is_exact(void **state) {
    (void)state;
    testing_random random = {3};
    terrane_ground *ground = place_ground((terrane_tile){0, -2, 1}, slope, NULL);
    for (int round = 0; round < 5000; round++) {
        const int64_t x = testing_between(&random, -256 * METRE, -128 * METRE - 1);
        const int64_t z = testing_between(&random, 128 * METRE, 256 * METRE - 1);
        assert_int_equal(terrane_ground_height(ground, place_at(x, z)), x - 3 * z);
    }
    terrane_ground_destroy(ground);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_border_belongs_to_the_tile_after_it),
        cmocka_unit_test(the_levels_nest_everywhere),
        cmocka_unit_test(keys_differ_and_are_never_zero),
        cmocka_unit_test(a_tile_is_wanted_up_to_its_nearest_corner),
        cmocka_unit_test(pacing_across_a_radius_loads_a_tile_once),
        cmocka_unit_test(the_range_is_the_smallest_square_around_the_wanted_tiles),
        cmocka_unit_test(the_range_stops_at_the_edge_of_the_world),
        cmocka_unit_test(a_quad_splits_from_north_east_to_south_west),
        cmocka_unit_test(the_height_on_a_slope_is_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
