/* The ground that rules change, and what far tiles read of the diffs. */
#include "horizon.h"
#include "scene.h"

#define WORLD                                                                                                          \
    "terrain({ layers = { { size = 200, amplitude = 20, octaves = 3 } } })\n"                                          \
    "kind('oak', { props = { carved = { type = 'flag' } } })\nkind('cart', { body = {} })\n"                           \
    "place('felled', { kind = 'oak', x = 1, z = 1 })\nplace('carved', { kind = 'oak', x = 2, z = 1 })\n"               \
    "place('moved', { kind = 'oak', x = 3, z = 1 })\n"

#define M(metres) ((int64_t)((metres)*TERRANE_UNITS_PER_M))

static int set_up(void **state) {
    *state = scene_create(WORLD, 1);
    return 0;
}

static int tear_down(void **state) {
    scene_destroy(*state);
    return 0;
}

static void run_edit(void *context, txn *tx) {
    txn_edit_ground(tx, context);
}

static void run_edit_and_refuse(void *context, txn *tx) {
    txn_edit_ground(tx, context);
    txn_refuse(tx, "no");
}

static void read_height(void *context, txn *tx) {
    txn_ground(tx, *(terrane_position *)context, context);
}

static int64_t height_units(scene *s, double x, double z) {
    terrane_position at = scene_at(x, z).position;
    assert_true(scene_run(s, read_height, &at));
    return terrane_position_units(at).y;
}

static void a_levelled_site_is_stored_and_a_reset_one_is_not(void **state) {
    scene *s = *state;
    const int64_t outside = height_units(s, -15, 0), inside = height_units(s, 3, -3);
    ground_edit edit = {.type = GROUND_LEVEL,
                        .centre = terrane_position_from_units((terrane_vector){0, M(30), 0}),
                        .radius_units = M(8),
                        .blend_units = M(4)};
    assert_true(scene_run(s, run_edit, &edit));
    scene_crash(s);
    assert_int_equal(height_units(s, 3, -3), M(30));
    assert_int_equal(height_units(s, -15, 0), outside);
    assert_int_equal(world_get_stats(s->w).stored.diffs, 4);

    edit = (ground_edit){.type = GROUND_RESET, .radius_units = M(12)};
    assert_true(scene_run(s, run_edit, &edit));
    assert_int_equal(height_units(s, 3, -3), inside);
    assert_int_equal(world_get_stats(s->w).stored.diff_bytes, 0);
    assert_int_equal(fake_disk_count(s->storage, DISK_GROUND), 0);
}

static void a_refused_edit_leaves_watched_ground_as_it_was(void **state) {
    scene *s = *state;
    world_watch(s->w, (terrane_column){0, 0});
    const int64_t before = height_units(s, 2, 2);
    ground_edit edit = {.type = GROUND_RAISE, .radius_units = M(8), .raise_units = M(200)};
    assert_false(scene_run(s, run_edit_and_refuse, &edit));
    assert_int_equal(height_units(s, 2, 2), before);
    assert_true(scene_run(s, run_edit, &edit));
    assert_false(scene_run(s, run_edit, &edit));
    testing_assert_contains(s->refusal.text, "at most 256 m");
    assert_int_equal(height_units(s, 2, 2), before + M(200));
}

static terrane_ground *read_ground(scene *s, terrane_tile tile) {
    const disk_view view = fake_disk_view(s->storage);
    terrane_ground *ground = terrane_ground_create(tile);
    problem why;
    assert_true(content_ground(s->base, ground, &why) && horizon_add_earthworks(&view, ground, &why));
    return ground;
}

/* Each sample of the tile within 128 m of the corner, apron included, against the column in which it lies. */
static void assert_agrees_with_columns(scene *s, terrane_tile tile, int64_t corner_m) {
    terrane_ground *ground = read_ground(s, tile), *columns[4];
    for (int i = 0; i < 4; i++) {
        const int32_t first = (int32_t)(corner_m / TERRANE_CELL_M) - 1;
        columns[i] = read_ground(s, (terrane_tile){0, first + i % 2, first + i / 2});
    }
    const int32_t spacing = terrane_tile_spacing_m(tile.level), quads = terrane_tile_quads(tile.level);
    for (int32_t i = 0; i < (quads + 3) * (quads + 3); i++) {
        const int64_t x = ((int64_t)tile.x * quads + i % (quads + 3) - 1) * spacing - corner_m + 128;
        const int64_t z = ((int64_t)tile.z * quads + i / (quads + 3) - 1) * spacing - corner_m + 128;
        if (x >= 0 && x < 256 && z >= 0 && z < 256) {
            assert_int_equal(ground->heights[i], terrane_ground_sample(columns[z / 128 * 2 + x / 128],
                                                                       (int32_t)(x % 128 / 2), (int32_t)(z % 128 / 2)));
        }
    }
    for (int i = 0; i < 4; i++) {
        terrane_ground_destroy(columns[i]);
    }
    terrane_ground_destroy(ground);
}

static void every_level_samples_the_same_changed_lattice(void **state) {
    scene *s = *state;
    testing_random random = {7};
    const int64_t corners_m[] = {0, -2048, INT64_C(2048) * 440000};
    for (size_t c = 0; c < COUNT_OF(corners_m); c++) {
        for (int round = 0; round < 20; round++) {
            ground_edit edit = {.type = (ground_edit_type)testing_between(&random, GROUND_RAISE, GROUND_RESET)};
            const int64_t x = testing_between(&random, M(-70), M(70)), z = testing_between(&random, M(-70), M(70));
            edit.centre = terrane_position_from_units((terrane_vector){M(corners_m[c]) + x, 0, M(corners_m[c]) + z});
            edit.radius_units = testing_between(&random, 0, M(50));
            edit.blend_units = testing_between(&random, 0, M(14));
            edit.raise_units = testing_between(&random, M(-9), M(9));
            assert_true(scene_run(s, run_edit, &edit));
        }
        for (int32_t i = 0; i < 4 * TERRANE_LEVELS; i++) {
            const int32_t first = (int32_t)(corners_m[c] / terrane_tile_size_m(i / 4)) - 1;
            assert_agrees_with_columns(s, (terrane_tile){i / 4, first + i % 2, first + i / 2 % 2}, corners_m[c]);
        }
    }
}

typedef struct {
    int gone, came;
    terrane_position last;
} tally;

static bool wants_all(void *context, const kind *of) {
    (void)context;
    (void)of;
    return true;
}

static void count_gone(void *context, const base_object *thing) {
    assert_string_not_equal(thing->name, "carved");
    ((tally *)context)->gone++;
}

static void count_came(void *context, const base_object *thing) {
    ((tally *)context)->came++;
    ((tally *)context)->last = thing->position;
}

static tally read_objects(scene *s, terrane_tile tile) {
    const disk_view view = fake_disk_view(s->storage);
    tally counts = {0};
    problem why;
    assert_true(
        horizon_read_objects(s->w, &view, tile, &(horizon_visitor){&counts, wants_all, count_gone, count_came}, &why));
    return counts;
}

static void a_far_tile_reads_what_came_and_went_without_loading_a_cell(void **state) {
    scene *s = *state;
    assert_true(scene_destroy_object(s, id_placed("felled")) && scene_move(s, id_placed("moved"), scene_at(600, 5)) &&
                scene_set(s, id_placed("carved"), "carved", terrane_flag(true)));
    scene_spawn(s, "oak", scene_at(511, 511));
    scene_spawn(s, "cart", scene_at(5, 5));
    scene_settle(s);

    const tally home = read_objects(s, (terrane_tile){1, 0, 0}), next = read_objects(s, (terrane_tile){1, 1, 0});
    const tally region = read_objects(s, (terrane_tile){2, 0, 0});
    assert_true(home.gone == 2 && home.came == 1 && next.gone == 0 && next.came == 1);
    assert_true(terrane_position_equal(next.last, scene_at(600, 5).position));
    assert_true(region.gone == 2 && region.came == 2);
    assert_int_equal(world_get_stats(s->w).cells_in_memory, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
        TEST(a_levelled_site_is_stored_and_a_reset_one_is_not),
        TEST(a_refused_edit_leaves_watched_ground_as_it_was),
        TEST(every_level_samples_the_same_changed_lattice),
        TEST(a_far_tile_reads_what_came_and_went_without_loading_a_cell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
