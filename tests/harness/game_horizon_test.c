/* Far tiles and the ground follow what happens in the world, by small messages. */
#include <inttypes.h>
#include <string.h>

#include "far_land.h"
#include "traffic.h"

#define TWO_SECONDS_TICKS (2 * TERRANE_TICK_HZ)

static int forest_setup(void **state) {
    *state = far_land_create(1, FAR_LAND_FOREST);
    return 0;
}

static int forest_teardown(void **state) {
    harness_destroy(*state);
    return 0;
}

#define FOREST_TEST(name) cmocka_unit_test_setup_teardown(name, forest_setup, forest_teardown)

static void a_tower_built_in_an_unloaded_place_appears_by_a_small_update(void **state) {
    (void)state;
    harness *rig = harness_create((harness_def){
        .world_lua =
            "terrain({ height = 10 })\n"
            "kind('tower', { far = { level = 2, shapes = { { shape = 'cone', radius = 3, height = 40 } } } })"});
    const harness_client *ann = harness_join(rig, "ann");
    const size_t cells = world_get_stats(game_world(harness_game(rig))).cells_loaded;
    traffic seen;
    traffic_watch(&seen, ann->line);
    far_land_order(rig, NULL, "spawn tower -6000 10 500");
    harness_run(rig, TWO_SECONDS_TICKS);
    assert_int_equal(count_drawn(ann, "tower", -6000, 500, 0), 1);
    assert_int_equal(seen.reliable_count, 1);
    assert_in_range(seen.bytes[WIRE_FAR_CHANGE], 1, 48);
    assert_int_equal(ann->tiles_changed, 1);
    assert_int_equal(world_get_stats(game_world(harness_game(rig))).cells_loaded, cells);
    traffic_stop(&seen, ann->line);
    harness_destroy(rig);
}

/* So many on each tick. Returns how many ticks it took. */
static int fell_around(harness *rig, int x_m, int z_m, size_t per_tick) {
    json_t *trees = json_deep_copy(json_object_get(harness_admin(rig, "find tree %d %d 150", x_m, z_m), "objects"));
    int ticks = 0;
    for (size_t i = 0; i < json_array_size(trees); i++) {
        far_land_order(rig, NULL, "destroy %" PRIu64, harness_object_id(json_array_get(trees, i)));
        if (i % per_tick == per_tick - 1) {
            harness_run(rig, 1);
            ticks++;
        }
    }
    json_decref(trees);
    return ticks;
}

static void a_felled_forest_goes_in_a_few_updates_and_stays_gone_after_a_restart(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann");
    const terrane_tile region = {2, 0, 0};
    const size_t middle = 4 * TERRANE_COVER_SIDE + 12; /* At 768, 256 m. */
    assert_true(count_drawn(ann, "tree", 768, 256, 100) > 80);
    assert_int_equal(terrane_client_lineage(ann->client, region).cover->samples[middle], TERRANE_COVER_FOREST);
    traffic seen;
    traffic_watch(&seen, ann->line);
    const int ticks = fell_around(rig, 768, 256, 4);
    assert_true(ticks > 40);
    harness_run(rig, TWO_SECONDS_TICKS);
    assert_int_equal(count_drawn(ann, "tree", 768, 256, 100), 0);
    assert_int_equal(terrane_client_lineage(ann->client, region).cover->samples[middle], TERRANE_COVER_CLEARING);
    assert_in_range(seen.count[WIRE_FAR_CHANGE], 2, 2 * (ticks / 10 + 2)); /* Two tiles, twice a second. */
    assert_int_equal(seen.count[WIRE_FAR] + seen.count[WIRE_GROUND], 0);
    assert_in_range(seen.bytes[WIRE_FAR_CHANGE], 1, 1000);
    traffic_stop(&seen, ann->line);

    harness_crash(rig);
    harness_start(rig);
    HARNESS_AWAIT(rig, terrane_client_stats(ann->client).reconnects == 1);
    harness_await_view(rig, ann);
    assert_int_equal(count_drawn(ann, "tree", 768, 256, 100), 0);
    assert_horizon_is_true(rig, ann);
}

static void what_does_not_show_from_afar_sends_nothing(void **state) {
    harness *rig = *state;
    const harness_client *ann = harness_join(rig, "ann");
    traffic seen;
    traffic_watch(&seen, ann->line);
    harness_spawn(rig, "stone", 600, 0);
    harness_spawn(rig, "hut", 1800, 0);
    harness_run(rig, TWO_SECONDS_TICKS);
    assert_int_equal(seen.reliable_count, 0);
    traffic_stop(&seen, ann->line);
}

static void a_tile_first_made_before_a_change_is_stored_catches_up(void **state) {
    harness *rig = *state;
    const harness_client *ann = harness_join(rig, "ann");
    fake_disk_set_faults(harness_disk(rig), (fake_disk_faults){.commit_delay_percent = 100});
    far_land_order(rig, NULL, "spawn tower 9500 10 0");
    far_land_raise(rig, 9472, 0, 30, 5);
    harness_run(rig, 5);
    far_land_order(rig, NULL, "teleport ann 9000 10 0");
    harness_run(rig, 20);
    assert_int_equal(drawn_level_at(ann->client, 9500, 0), 1);
    assert_int_equal(count_drawn(ann, "tower", 9500, 0, 0), 0);
    const int32_t height = terrane_ground_sample(terrane_client_ground(ann->client, (terrane_tile){1, 18, 0}), 16, 0);

    fake_disk_set_faults(harness_disk(rig), (fake_disk_faults){0});
    harness_run(rig, TWO_SECONDS_TICKS);
    assert_int_equal(count_drawn(ann, "tower", 9500, 0, 0), 1);
    assert_int_equal(terrane_ground_sample(terrane_client_ground(ann->client, (terrane_tile){1, 18, 0}), 16, 0),
                     height);
    assert_horizon_is_true(rig, ann);
}

static void a_cell_waits_for_its_parent_but_not_for_ever(void **state) {
    harness *rig = *state;
    const harness_client *ann = harness_join(rig, "ann");
    fake_disk_set_faults(harness_disk(rig), (fake_disk_faults){.commit_delay_percent = 100});
    far_land_order(rig, NULL, "spawn hut 10 10 10");
    far_land_order(rig, NULL, "teleport ann 600 10 64");
    harness_run(rig, 4 * TERRANE_TICK_HZ);
    assert_int_equal(drawn_level_at(ann->client, 10, 10), 0);
    assert_int_equal(drawn_level_at(ann->client, 10, 200), 1);
    harness_run(rig, 2 * TERRANE_TICK_HZ);
    assert_int_equal(drawn_level_at(ann->client, 10, 10), 1);
    fake_disk_set_faults(harness_disk(rig), (fake_disk_faults){0});
    harness_run(rig, TWO_SECONDS_TICKS);
    assert_int_equal(count_drawn(ann, "hut", 10, 10, 0), 1);
}

static size_t count_towers_in(const harness_client *who, terrane_tile tile) {
    terrane_far_list objects = terrane_client_far_objects(who->client, tile);
    size_t count = 0;
    for (size_t i = 0; i < objects.count; i++) {
        count += strcmp(terrane_client_world(who->client)->kinds[objects.items[i].kind].name, "tower") == 0;
    }
    terrane_far_list_free(&objects);
    return count;
}

static void a_landmark_never_reaches_level_2_before_level_1(void **state) {
    harness *rig = *state;
    const harness_client *ann = harness_join(rig, "ann");
    harness_spawn(rig, "hut", 600, 100);
    HARNESS_AWAIT(rig, ann->tiles_changed > 0); /* The level-1 tile now rests, and its parent does not. */
    harness_spawn(rig, "tower", 600, 200);
    HARNESS_AWAIT(rig, count_towers_in(ann, (terrane_tile){2, 0, 0}) == 1);
    assert_int_equal(count_towers_in(ann, (terrane_tile){1, 1, 0}), 1);
}

static terrane_drawn_tile drawn_tile(const harness_client *who, terrane_tile tile) {
    size_t cursor = 0;
    terrane_drawn_tile drawn = {0};
    do {
        assert_true(terrane_client_next_drawn(who->client, &cursor, &drawn));
    } while (terrane_tile_key(drawn.tile) != terrane_tile_key(tile));
    return drawn;
}

static void changed_ground_reaches_every_level_in_one_message(void **state) {
    harness *rig = *state;
    const harness_client *ann = harness_join(rig, "ann");
    const terrane_tile home = {0, 0, 0}, untouched = {0, 1, 1};
    const int32_t before = terrane_ground_sample(terrane_client_ground(ann->client, home), 0, 0);
    const terrane_drawn_tile was = drawn_tile(ann, untouched);
    traffic seen;
    traffic_watch(&seen, ann->line);
    far_land_raise(rig, 0, 0, 10, 2);
    HARNESS_AWAIT(rig, ann->tiles_changed > 0);
    assert_int_equal(ann->tiles_changed, 12); /* Four tiles meet there at each level. */
    for (int32_t level = 0; level < TERRANE_LEVELS; level++) {
        const terrane_ground *ground = terrane_client_ground(ann->client, (terrane_tile){level, 0, 0});
        assert_int_equal(terrane_ground_sample(ground, 0, 0), before + 2 * TERRANE_HEIGHT_STEPS_PER_M);
    }
    assert_true(drawn_tile(ann, untouched).terrain_revision > was.terrain_revision); /* Its ancestors shade it. */
    assert_int_equal(drawn_tile(ann, untouched).objects_revision, was.objects_revision);
    harness_run(rig, TWO_SECONDS_TICKS);
    assert_int_equal(seen.count[WIRE_HEIGHTS], 1);
    assert_int_equal(seen.count[WIRE_GROUND], 0);
    traffic_stop(&seen, ann->line);
    assert_horizon_is_true(rig, ann);
    assert_horizon_is_true(rig, harness_join(rig, "bob")); /* From the shared messages. */
}

static void a_far_viewer_is_sent_only_the_heights_that_it_has(void **state) {
    harness *rig = *state;
    const harness_client *ann = harness_join(rig, "ann");
    traffic seen;
    traffic_watch(&seen, ann->line);
    far_land_raise(rig, 1824, 32, 20, 2); /* Between the samples of level 2. */
    harness_run(rig, 10);
    assert_int_equal(seen.count[WIRE_HEIGHTS], 0);
    far_land_raise(rig, 1792, 64, 60, 2);
    harness_run(rig, TWO_SECONDS_TICKS);
    assert_in_range(seen.bytes[WIRE_HEIGHTS], 1, 32);
    traffic_stop(&seen, ann->line);
    assert_horizon_is_true(rig, ann);
}

static void a_player_is_predicted_on_the_changed_ground(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann");
    far_land_raise(rig, 100, 64, 20, -3);
    harness_run(rig, 10);
    fake_line_set_faults(ann->line, (fake_line_faults){.delay_us = 80000});
    ann->input.x_units = METRES(0.5);
    harness_run(rig, 70);
    const terrane_position at = terrane_client_player(ann->client).predicted.position;
    assert_true(terrane_position_units(at).x > METRES(90));
    assert_int_equal(terrane_position_units(at).y,
                     terrane_ground_height(terrane_client_ground(ann->client, terrane_tile_at(0, at)), at));
    assert_int_equal(terrane_client_stats(ann->client).corrections, 0);
}

static void a_client_without_terrain_gets_objects_and_movers_at_their_heights(void **state) {
    harness *rig = *state;
    terrane_client_def def = terrane_client_def_default();
    def.account = "ann";
    def.without_terrain = true;
    const harness_client *ann = harness_connect_as(rig, def), *bob = harness_join(rig, "bob");
    harness_await_view(rig, ann);
    const terrane_id walker = harness_spawn(rig, "walker", 60, 60);
    const int64_t first_y = terrane_position_units(terrane_client_object(bob->client, walker)->position).y;
    far_land_raise(rig, 0, 0, 10, 2);
    int64_t climb_units = 0;
    for (int tick = 0; tick < 100; tick++) {
        harness_run(rig, 1);
        const int64_t y = terrane_position_units(terrane_client_object(bob->client, walker)->position).y;
        assert_true(llabs(terrane_position_units(terrane_client_object(ann->client, walker)->position).y - y) < 1024);
        climb_units = llabs(y - first_y) > climb_units ? llabs(y - first_y) : climb_units;
    }
    assert_true(climb_units > 4096);
    assert_int_equal(count_drawn(ann, "tree", 0, 0, 2000), count_drawn(bob, "tree", 0, 0, 2000));
    harness_teleport(rig, ann, 3000, 0);
    harness_teleport(rig, ann, 64, 64);
    assert_horizon_is_true(rig, ann);
    assert_int_equal(terrane_client_stats(ann->client).ground_bytes, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tower_built_in_an_unloaded_place_appears_by_a_small_update),
        FOREST_TEST(a_felled_forest_goes_in_a_few_updates_and_stays_gone_after_a_restart),
        FOREST_TEST(what_does_not_show_from_afar_sends_nothing),
        FOREST_TEST(a_tile_first_made_before_a_change_is_stored_catches_up),
        FOREST_TEST(a_cell_waits_for_its_parent_but_not_for_ever),
        FOREST_TEST(a_landmark_never_reaches_level_2_before_level_1),
        FOREST_TEST(changed_ground_reaches_every_level_in_one_message),
        FOREST_TEST(a_far_viewer_is_sent_only_the_heights_that_it_has),
        FOREST_TEST(a_player_is_predicted_on_the_changed_ground),
        FOREST_TEST(a_client_without_terrain_gets_objects_and_movers_at_their_heights),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
