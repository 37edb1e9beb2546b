/* Far tiles follow the diffs, within their budget. */
#include "far_tile.h"
#include "private/far.h"
#include "scene.h"

/* Flat land with 64 oaks in each column, so 16 in each square of the cover and 1,024 in a level-1 tile. */
#define KINDS                                                                                                          \
    "local function cone(height) return { { shape = 'cone', radius = 0.5, height = height } } end\n"                   \
    "kind('oak', { far = { cover = 'forest', shapes = cone(8) } })\n"                                                  \
    "kind('wall', { far = { cover = 'settlement', cover_count = 3, shapes = cone(3) } })\n"                            \
    "kind('mast', { far = { level = 2, shapes = cone(30) } })\nkind('moss')\n"                                         \
    "place('old-mast', { kind = 'mast', x = 100, z = 100 })\n"
#define FOREST KINDS "scatter('oaks', { kind = 'oak', slots = { 0, 63 } })\n"

#define HOME ((terrane_tile){1, 0, 0})
#define REGION ((terrane_tile){2, 0, 0})

static int set_up(void **state) {
    *state = scene_create(FOREST, 1);
    return 0;
}

static int tear_down(void **state) {
    scene_destroy(*state);
    return 0;
}

static far_tile make(scene *s, terrane_tile tile) {
    scene_settle(s);
    const disk_view view = fake_disk_view(s->storage);
    far_tile made;
    problem why;
    assert_true(far_tile_make(s->w, &view, tile, &made, &why));
    assert_int_equal(world_get_stats(s->w).cells_in_memory, 0);
    return made;
}

static size_t count_of(scene *s, terrane_tile tile, const char *kind_name) {
    far_tile made = make(s, tile);
    size_t count = 0;
    for (size_t i = 0; i < made.objects.count; i++) {
        count += made.objects.items[i].kind == scene_kind(s, kind_name)->index;
    }
    far_tile_free(&made);
    return count;
}

static int cover_at(scene *s, terrane_tile tile, int column, int row) {
    far_tile made = make(s, tile);
    const int type = made.cover.samples[row * TERRANE_COVER_SIDE + column];
    far_tile_free(&made);
    return type;
}

/* Fells up to `count` of the oaks that the base has in the square of the cover around a point. */
static void fell(scene *s, int64_t x_m, int64_t z_m, int count) {
    base_object_list found = {0};
    problem why;
    for (int32_t i = 0; i < 9; i++) {
        const terrane_column column = {(int32_t)(x_m / 128) + i % 3 - 1, (int32_t)(z_m / 128) + i / 3 - 1};
        assert_true(content_column_objects(s->base, column, &found, &why));
    }
    for (size_t i = 0; i < found.count && count > 0; i++) {
        const terrane_vector at = terrane_position_units(found.items[i].position);
        if (llabs(at.x - x_m * TERRANE_UNITS_PER_M) < 32 * TERRANE_UNITS_PER_M &&
            llabs(at.z - z_m * TERRANE_UNITS_PER_M) < 32 * TERRANE_UNITS_PER_M) {
            count -= scene_destroy_object(s, found.items[i].id);
        }
    }
    array_free(&found);
}

static void a_tile_has_the_base_less_what_went_plus_what_came(void **state) {
    scene *s = *state;
    assert_int_equal(count_of(s, HOME, "oak"), 1024);
    assert_true(scene_destroy_object(s, id_generated((terrane_column){3, 3}, 63)));
    assert_true(scene_move(s, id_generated((terrane_column){0, 0}, 0), scene_at(-1, 5)));
    assert_true(scene_move(s, id_generated((terrane_column){0, 0}, 1), scene_at(300, 5)));
    assert_true(scene_move(s, id_placed("old-mast"), scene_at(3000, 5)));
    scene_spawn(s, "wall", scene_at(511.99, 0));
    scene_spawn(s, "moss", scene_at(5, 5));
    scene_spawn(s, "mast", scene_at(2047, 2047));
    scene_crash(s);
    assert_int_equal(count_of(s, HOME, "oak"), 1022);
    assert_int_equal(count_of(s, (terrane_tile){1, -1, 0}, "oak"), 1025);
    assert_true(count_of(s, HOME, "wall") == 1 && count_of(s, HOME, "moss") == 0 && count_of(s, HOME, "mast") == 0);
    assert_true(count_of(s, REGION, "mast") == 1 && count_of(s, REGION, "oak") == 0);
    assert_int_equal(count_of(s, (terrane_tile){2, 1, 0}, "mast"), 1);

    assert_true(scene_reset(s, id_placed("old-mast")));
    assert_true(count_of(s, HOME, "mast") == 1 && count_of(s, (terrane_tile){2, 1, 0}, "mast") == 0);
}

static void a_forest_is_a_clearing_once_more_than_half_is_felled(void **state) {
    scene *s = *state;
    fell(s, 192, 256, 8);
    assert_int_equal(cover_at(s, REGION, 3, 4), TERRANE_COVER_FOREST);
    fell(s, 192, 256, 1);
    assert_int_equal(cover_at(s, REGION, 3, 4), TERRANE_COVER_CLEARING);
    assert_int_equal(cover_at(s, REGION, 4, 4), TERRANE_COVER_FOREST);
    scene_spawn(s, "oak", scene_at(192, 256));
    assert_int_equal(cover_at(s, REGION, 3, 4), TERRANE_COVER_FOREST);
}

static void a_felled_square_is_a_clearing_however_far_its_count_was_from_the_estimate(void **state) {
    scene *s = *state;
    scene_patch(s, KINDS "scatter('oaks', { kind = 'oak', slots = { 0, 255 }, density = 40 })\n");
    for (int i = 0; i < 32; i++) {
        fell(s, 64 * i, 64 * (i % 2), 64);
        assert_int_equal(cover_at(s, REGION, i, i % 2), TERRANE_COVER_CLEARING);
    }
}

static void four_tiles_agree_on_the_cover_at_their_corner(void **state) {
    scene *s = *state;
    fell(s, 0, 0, 16);
    for (int walls = 0; walls <= 3; walls++) {
        for (int i = 0; i < 4; i++) {
            assert_int_equal(cover_at(s, (terrane_tile){2, -(i % 2), -(i / 2)}, i % 2 * 32, i / 2 * 32),
                             walls < 3 ? TERRANE_COVER_CLEARING : TERRANE_COVER_SETTLEMENT);
        }
        scene_spawn(s, "wall", scene_at(walls % 2 ? -31 : 31, walls / 2 ? -31 : 31));
    }
}

static void dig_lake(void *context, txn *tx) {
    (void)context;
    txn_edit_ground(tx, &(ground_edit){.type = GROUND_RAISE,
                                       .centre = scene_at(64, 64).position,
                                       .radius_units = 10 * TERRANE_UNITS_PER_M,
                                       .raise_units = -TERRANE_UNITS_PER_M});
}

static void a_dug_lake_is_water_and_a_planted_wood_is_forest(void **state) {
    scene *s = *state;
    scene_patch(s, KINDS);
    assert_true(scene_run(s, dig_lake, NULL));
    assert_int_equal(cover_at(s, REGION, 1, 1), TERRANE_COVER_WATER);
    for (int i = 0; i < 8; i++) {
        assert_int_equal(cover_at(s, REGION, 5, 0), TERRANE_COVER_GROUND);
        scene_spawn(s, "oak", scene_at(320 + i, 0));
    }
    assert_int_equal(cover_at(s, REGION, 5, 0), TERRANE_COVER_FOREST);
}

/* The lake lowers the sample at 64, 64 m, and with it the four quads of 16 m that hold an oak each. */
static void what_stands_on_changed_ground_keeps_the_height_that_it_has_nearby(void **state) {
    scene *s = *state;
    assert_true(scene_destroy_object(s, id_placed("old-mast")));
    assert_true(scene_run(s, dig_lake, NULL));
    far_tile made = make(s, HOME);
    size_t exact = 0;
    for (size_t i = 0; i < made.objects.count; i++) {
        const terrane_far_object oak = made.objects.items[i];
        const int x_m = oak.x / 128, z_m = oak.z / 128;
        assert_int_equal(!oak.grounded, 48 <= x_m && x_m < 80 && 48 <= z_m && z_m < 80);
        assert_int_equal(oak.height, 0);
        exact += !oak.grounded;
    }
    assert_int_equal(exact, 4);
    far_tile_free(&made);
}

static size_t count_shared(terrane_far_list a, terrane_far_list b) {
    size_t shared = 0;
    for (size_t i = 0, j = 0; i < a.count && j < b.count;) {
        const int order = far_object_compare(&a.items[i], &b.items[j]);
        shared += order == 0;
        i += order <= 0;
        j += order >= 0;
    }
    return shared;
}

static void past_the_budget_the_smallest_go_and_one_more_pushes_out_only_one(void **state) {
    scene *s = *state;
    scene_patch(s, FOREST "world({ far_budget = 200 })");
    scene_spawn(s, "wall", scene_at(5, 5));
    far_tile before = make(s, HOME);
    scene_spawn(s, "mast", scene_at(9, 9));
    far_tile after = make(s, HOME);
    assert_true(before.objects.count == 200 && after.objects.count == 200);
    assert_int_equal(count_shared(before.objects, after.objects), 199);
    assert_true(count_of(s, HOME, "mast") == 2 && count_of(s, HOME, "wall") == 0);

    unsigned children = 0;
    for (size_t i = 0; i < after.objects.count; i++) {
        children |= 1U << terrane_far_object_child(after.objects.items[i]);
    }
    assert_int_equal(children, 0xffff); /* The forest is thinned all over. */
    far_tile_free(&before);
    far_tile_free(&after);
}

static void a_smaller_budget_keeps_a_part_of_what_a_larger_one_does(void **state) {
    scene *s = *state;
    const char *const worlds[] = {FOREST "world({ far_budget = 1000 })", FOREST "world({ far_budget = 90 })",
                                  FOREST "world({ far_budget = 1 })"};
    const size_t budgets[] = {1000, 90, 1};
    far_tile larger = make(s, HOME);
    for (size_t i = 0; i < COUNT_OF(worlds); i++) {
        scene_patch(s, worlds[i]);
        const far_tile smaller = make(s, HOME);
        assert_int_equal(smaller.objects.count, budgets[i]);
        assert_int_equal(count_shared(larger.objects, smaller.objects), budgets[i]);
        far_tile_free(&larger);
        larger = smaller;
    }
    assert_int_equal(larger.objects.items[0].kind, scene_kind(s, "mast")->index);
    far_tile_free(&larger);
}

static void a_damaged_record_costs_only_itself(void **state) {
    scene *s = *state;
    scene_spawn(s, "wall", scene_at(5, 5));
    scene_spawn(s, "wall", scene_at(9, 5));
    assert_true(scene_run(s, dig_lake, NULL));
    const disk_table tables[] = {DISK_GROUND, DISK_DIFFS};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        scene_settle(s);
        fake_disk_damage(s->storage, tables[i], 0);
        far_tile made = make(s, HOME);
        assert_true(made.damaged);
        assert_int_equal(made.objects.count, 1024 + 1 + 2 - i);
        far_tile_free(&made);
    }
}

static size_t tiles_changed(const scene *s, const char *kind_name, terrane_column column, int32_t level) {
    terrane_tile tiles[FAR_TILES_PER_CHANGE];
    return far_tile_changed_by(&(horizon_change){.of = scene_kind(s, kind_name), .column = column}, level, tiles);
}

static void a_change_reaches_the_tiles_that_show_it(void **state) {
    const scene *s = *state;
    const terrane_column corner = {-1, 0}, edge = {15, 7}, inner = {1, 14};
    assert_true(tiles_changed(s, "moss", corner, 1) == 0 && tiles_changed(s, "moss", corner, 2) == 0);
    assert_true(tiles_changed(s, "oak", corner, 1) == 1 && tiles_changed(s, "mast", corner, 2) == 1);
    assert_int_equal(tiles_changed(s, "oak", corner, 2), 4);
    assert_int_equal(tiles_changed(s, "oak", edge, 2), 2);
    assert_int_equal(tiles_changed(s, "oak", inner, 2), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
        TEST(a_tile_has_the_base_less_what_went_plus_what_came),
        TEST(a_forest_is_a_clearing_once_more_than_half_is_felled),
        TEST(a_felled_square_is_a_clearing_however_far_its_count_was_from_the_estimate),
        TEST(four_tiles_agree_on_the_cover_at_their_corner),
        TEST(a_dug_lake_is_water_and_a_planted_wood_is_forest),
        TEST(what_stands_on_changed_ground_keeps_the_height_that_it_has_nearby),
        TEST(past_the_budget_the_smallest_go_and_one_more_pushes_out_only_one),
        TEST(a_smaller_budget_keeps_a_part_of_what_a_larger_one_does),
        TEST(a_damaged_record_costs_only_itself),
        TEST(a_change_reaches_the_tiles_that_show_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
