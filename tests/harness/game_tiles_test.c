/* Which tiles a client is sent, when, and what the server keeps for them. */
#include <stdio.h>
#include <string.h>

#include "plain.h"
#include "private/tile.h"
#include "stream.h"
#include "traffic.h"
#include "window.h"

/* From a cell's centre, 300 m reach the 5 x 5 cells around it: the corner ones are 192 * sqrt(2) = 272 m away, and the
 * next ones 320 m. */
#define CELLS_IN_VIEW 25

static world_stats stats_of(const harness *rig) {
    return world_get_stats(game_world(harness_game(rig)));
}

static size_t count_tiles(const harness_client *who, int32_t level) {
    size_t cursor = 0, count = 0;
    for (const terrane_ground *ground; (ground = terrane_client_next_ground(who->client, &cursor));) {
        count += ground->tile.level == level;
    }
    return count;
}

static void assert_nothing_is_held_too_far(const harness_client *who) {
    const terrane_position at = terrane_client_player(who->client).confirmed.position;
    size_t cursor = 0;
    for (const terrane_ground *ground; (ground = terrane_client_next_ground(who->client, &cursor));) {
        const int32_t radius_m = terrane_client_world(who->client)->radius_m[ground->tile.level];
        assert_true(tile_wanted(ground->tile, at, radius_m, true));
    }
}

static void the_ground_underfoot_comes_first_after_its_parents(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_connect(rig, "ann");
    traffic seen;
    traffic_watch(&seen, ann->line);
    harness_await_view(rig, ann);

    const terrane_tile first[] = {{2, 0, 0}, {1, 0, 0}, {0, 0, 0}};
    assert_memory_equal(seen.grounds.items, first, sizeof(first));
    const terrane_position at = terrane_client_player(ann->client).confirmed.position;
    for (size_t i = 1; i < seen.grounds.count; i++) {
        assert_true(tile_distance_units(seen.grounds.items[i - 1], at) <=
                    tile_distance_units(seen.grounds.items[i], at));
    }
    assert_int_equal(count_tiles(ann, 0), CELLS_IN_VIEW);
    assert_int_equal(count_tiles(ann, 2), 4);
    assert_int_equal(stats_of(rig).cells_loaded, CELLS_IN_VIEW); /* Far tiles load none. */
    traffic_stop(&seen, ann->line);
}

static void no_tile_overtakes_its_parent_on_a_slow_disk(void **state) {
    harness *rig = *state;
    fake_disk_set_faults(harness_disk(rig), (fake_disk_faults){.read_delay_percent = 90});
    harness_client *ann = harness_connect(rig, "ann");
    traffic seen;
    traffic_watch(&seen, ann->line);
    harness_await_view(rig, ann);
    for (size_t i = 0; i < seen.grounds.count; i++) {
        if (seen.grounds.items[i].level < 2) {
            const terrane_tile parent = terrane_tile_parent(seen.grounds.items[i]);
            assert_non_null(memmem(seen.grounds.items, i * sizeof(parent), &parent, sizeof(parent)));
        }
    }
    traffic_stop(&seen, ann->line);
}

static void pace(harness *rig, harness_client *who, int rounds) {
    for (int leg = 0; leg < 2 * rounds; leg++) {
        who->input.x_units = METRES(leg % 2 ? -1 : 1);
        harness_run(rig, 10);
    }
    who->input.x_units = 0;
    harness_run(rig, 3);
}

static void pacing_over_a_border_or_a_radius_sends_no_tile_again(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann");
    /* Ten metres across: the border at 0, level 0's radius (384 - 300) and level 1's (1,024 - 600). */
    const double starts_x[] = {-5, 79, 419};
    for (size_t i = 0; i < COUNT_OF(starts_x); i++) {
        harness_teleport(rig, ann, starts_x[i], 64);
        pace(rig, ann, 1);
        traffic seen;
        traffic_watch(&seen, ann->line);
        pace(rig, ann, 4);
        assert_int_equal(seen.reliable_count, 0);
        traffic_stop(&seen, ann->line);
    }
}

static void run_tick_dropping_nothing_within_its_margin(harness *rig, const harness_client *who) {
    ARRAY(terrane_tile) held = {0};
    size_t cursor = 0;
    for (const terrane_ground *ground; (ground = terrane_client_next_ground(who->client, &cursor));) {
        array_push(&held, ground->tile);
    }
    harness_run(rig, 1);
    const terrane_position at = terrane_client_player(who->client).confirmed.position;
    for (size_t i = 0; i < held.count; i++) {
        const int32_t radius_m = terrane_client_world(who->client)->radius_m[held.items[i].level];
        assert_int_equal(terrane_client_ground(who->client, held.items[i]) != NULL,
                         tile_wanted(held.items[i], at, radius_m, true));
    }
    array_free(&held);
}

static void the_view_follows_a_wanderer_exactly(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann");
    harness_admin(rig, "speed ann 70");
    testing_random random = {5};
    for (int leg = 0; leg < 40; leg++) {
        ann->input.x_units = (int32_t)testing_between(&random, METRES(-3), METRES(2));
        ann->input.z_units = (int32_t)testing_between(&random, METRES(-3), METRES(2));
        for (int64_t ticks = testing_between(&random, 1, 30); ticks > 0; ticks--) {
            run_tick_dropping_nothing_within_its_margin(rig, ann);
        }
        ann->input = (terrane_input){0};
        harness_run(rig, 3);
        harness_assert_view_is_true(rig, ann);
        assert_nothing_is_held_too_far(ann);
        assert_int_equal(stats_of(rig).cells_loaded, count_tiles(ann, 0));
    }
}

static void a_ghost_at_1200_m_a_second_keeps_a_full_view_and_is_never_held_up(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann");
    harness_admin(rig, "speed ann 1200 ghost");
    harness_run(rig, 2);
    ann->input = (terrane_input){.x_units = METRES(-48), .z_units = METRES(36)};
    harness_run(rig, 4); /* Its heading is not known before its first step. */
    for (int tick = 0; tick < 60; tick++) {
        const terrane_position before = terrane_client_player(ann->client).confirmed.position;
        harness_run(rig, 1);
        const terrane_position after = terrane_client_player(ann->client).confirmed.position;
        assert_int_equal(terrane_position_subtract(after, before).z, METRES(36));
        assert_int_equal(terrane_client_missing_tiles(ann->client), 0);
        assert_nothing_is_held_too_far(ann);
    }
    ann->input = (terrane_input){0};
    harness_run(rig, 20);
    assert_int_equal(stats_of(rig).cells_loaded, count_tiles(ann, 0)); /* What lay ahead was let go. */
}

static void a_player_who_logs_in_before_the_ground_is_loaded_waits_and_does_not_fall(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann");
    harness_teleport(rig, ann, 50000, 50000);
    const terrane_position stood = terrane_client_player(ann->client).confirmed.position;
    harness_drop(rig, ann);
    HARNESS_AWAIT(rig, stats_of(rig).cells_in_memory == 0);
    fake_disk_set_faults(harness_disk(rig), (fake_disk_faults){.read_delay_percent = 97});
    ann = harness_connect(rig, "ann");
    HARNESS_AWAIT(rig, terrane_client_state(ann->client) == TERRANE_PLAYING);
    assert_true(stats_of(rig).cells_loaded < CELLS_IN_VIEW);
    ann->input.x_units = 1;
    for (int steps = 0; terrane_client_missing_tiles(ann->client) > 0; steps++) {
        harness_wait_step(rig, steps, "the view");
        assert_int_equal(terrane_position_subtract(terrane_client_player(ann->client).confirmed.position, stood).y, 0);
    }
}

static void a_second_teleport_drops_what_the_first_was_loading(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann");
    fake_disk_set_faults(harness_disk(rig), (fake_disk_faults){.read_delay_percent = 97});
    ann->input.x_units = METRES(0.01);
    harness_admin(rig, "teleport ann 50000 10 50000");
    harness_run(rig, 2);
    assert_true(terrane_client_missing_tiles(ann->client) > 0);
    harness_admin(rig, "teleport ann -63936 10 -63936");
    harness_run(rig, 2);
    assert_int_equal(terrane_position_units(terrane_client_player(ann->client).confirmed.position).y, METRES(10));

    ann->input.x_units = 0;
    fake_disk_set_faults(harness_disk(rig), (fake_disk_faults){0});
    harness_run(rig, 60);
    harness_assert_view_is_true(rig, ann);
    assert_nothing_is_held_too_far(ann);
    assert_int_equal(stats_of(rig).cells_loaded, CELLS_IN_VIEW);
    harness_drop(rig, ann);
    harness_run(rig, 5);
    assert_int_equal(stats_of(rig).cells_in_memory, 0);
}

static void cells_are_shared_and_freed_with_their_last_viewer(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann"), *bob = harness_join(rig, "bob");
    assert_int_equal(stats_of(rig).cells_loaded, CELLS_IN_VIEW);
    harness_drop(rig, ann);
    harness_run(rig, 5);
    assert_int_equal(stats_of(rig).cells_loaded, CELLS_IN_VIEW);
    harness_assert_view_is_true(rig, bob);
    harness_drop(rig, bob);
    harness_run(rig, 5);
    assert_int_equal(stats_of(rig).cells_in_memory, 0);
    assert_int_equal(stats_of(rig).stored.diffs, 0);
}

static void a_client_that_asks_for_less_still_has_the_cells_around_it(void **state) {
    harness *rig = *state;
    terrane_client_def def = terrane_client_def_default();
    def.account = "ann";
    def.radius_m[0] = 1;
    def.radius_m[1] = 1;
    def.radius_m[2] = 5000;
    harness_client *ann = harness_connect_as(rig, def);
    harness_await_view(rig, ann);
    const int32_t granted_m[] = {192, 192, 1200};
    assert_memory_equal(terrane_client_world(ann->client)->radius_m, granted_m, sizeof(granted_m));
    harness_teleport(rig, ann, 1280, 1280); /* On a corner, where the far cell is 181 m away. */
    assert_non_null(terrane_client_ground(ann->client, (terrane_tile){0, 11, 11}));
}

static void no_tile_outside_the_bounds_is_sent(void **state) {
    (void)state;
    harness *rig = harness_create((harness_def){
        .world_lua = "world({ bounds = { min_x = 0, min_z = -1, max_x = 128, max_z = 127 } }) terrain({})"});
    const harness_client *ann = harness_join(rig, "ann");
    harness_run(rig, 10);
    assert_int_equal(count_tiles(ann, 0), 4); /* The edge at 128 m belongs to the next cell. */
    assert_int_equal(count_tiles(ann, 1), 2);
    assert_int_equal(count_tiles(ann, 2), 2);
    harness_destroy(rig);
}

static void tiles_wait_for_a_client_that_stops_acknowledging(void **state) {
    (void)state;
    harness *rig = harness_create((harness_def){0});
    harness_client *ann = harness_connect(rig, "ann");
    HARNESS_AWAIT(rig, terrane_client_state(ann->client) == TERRANE_PLAYING);
    ann->paused = true;
    harness_run(rig, 20);
    const size_t queued = fake_line_unacknowledged(ann->line);
    assert_in_range(queued, WINDOW_MIN_BYTES, WINDOW_MAX_BYTES + 16384); /* One tile may pass the mark. */
    harness_run(rig, 15 * TERRANE_TICK_HZ);
    assert_int_equal(fake_line_unacknowledged(ann->line), queued);

    ann->paused = false;
    harness_await_view(rig, ann);
    assert_int_equal(terrane_client_stats(ann->client).reconnects, 0);
    harness_destroy(rig);
}

static void clients_who_log_in_at_once_share_a_ticks_budget_evenly(void **state) {
    (void)state;
    harness *rig = harness_create((harness_def){0});
    harness_join(rig, "first"); /* So that the tiles are ready. */
    harness_client *crowd[60];
    for (size_t i = 0; i < COUNT_OF(crowd); i++) {
        char account[16];
        snprintf(account, sizeof account, "player-%zu", i);
        crowd[i] = harness_connect(rig, account);
    }
    uint64_t total = 0, most_in_a_tick = 0;
    for (int tick = 0; tick < 8; tick++) {
        harness_run(rig, 1);
        const uint64_t before = total;
        total = 0;
        for (size_t i = 0; i < COUNT_OF(crowd); i++) {
            total += terrane_client_stats(crowd[i]->client).received_bytes;
        }
        most_in_a_tick = total - before > most_in_a_tick ? total - before : most_in_a_tick;
    }
    assert_in_range(most_in_a_tick, STREAM_TILE_BYTES_PER_TICK * 3 / 4, STREAM_TILE_BYTES_PER_TICK * 11 / 10);
    for (size_t i = 0; i < COUNT_OF(crowd); i++) {
        assert_true(terrane_client_stats(crowd[i]->client).received_bytes > total / COUNT_OF(crowd) / 2);
    }
    for (size_t i = 0; i < COUNT_OF(crowd); i++) {
        harness_await_view(rig, crowd[i]);
    }
    harness_destroy(rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PLAIN_TEST(the_ground_underfoot_comes_first_after_its_parents),
        PLAIN_TEST(no_tile_overtakes_its_parent_on_a_slow_disk),
        PLAIN_TEST(pacing_over_a_border_or_a_radius_sends_no_tile_again),
        PLAIN_TEST(the_view_follows_a_wanderer_exactly),
        PLAIN_TEST(a_ghost_at_1200_m_a_second_keeps_a_full_view_and_is_never_held_up),
        PLAIN_TEST(a_player_who_logs_in_before_the_ground_is_loaded_waits_and_does_not_fall),
        PLAIN_TEST(a_second_teleport_drops_what_the_first_was_loading),
        PLAIN_TEST(cells_are_shared_and_freed_with_their_last_viewer),
        PLAIN_TEST(a_client_that_asks_for_less_still_has_the_cells_around_it),
        cmocka_unit_test(no_tile_outside_the_bounds_is_sent),
        cmocka_unit_test(tiles_wait_for_a_client_that_stops_acknowledging),
        cmocka_unit_test(clients_who_log_in_at_once_share_a_ticks_budget_evenly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
