/* Tiles that a client has kept are not sent again, and the others come at the pace of its link. */
#include "far_land.h"
#include "private/tile.h"
#include "traffic.h"

#define ROOMY_BYTES (4 << 20)

static harness_client *connect_with_cache(harness *rig, size_t cache_bytes) {
    terrane_client_def def = terrane_client_def_default();
    def.account = "ann";
    def.cache_bytes = cache_bytes;
    return harness_connect_as(rig, def);
}

static uint64_t tile_bytes(const harness_client *who) {
    const terrane_stats stats = terrane_client_stats(who->client);
    return stats.ground_bytes + stats.far_bytes;
}

static void a_client_that_comes_back_is_sent_only_what_changed_while_it_was_away(void **state) {
    (void)state;
    harness *rig = far_land_create(1, FAR_LAND_FOREST);
    harness_client *ann = connect_with_cache(rig, ROOMY_BYTES);
    harness_await_view(rig, ann);
    harness_spawn(rig, "tower", 600, 0);
    far_land_raise(rig, 0, 0, 30, 2);
    harness_run(rig, 40);
    harness_teleport(rig, ann, 50000, 0);
    harness_spawn(rig, "hut", -600, 100);
    traffic seen;
    traffic_watch(&seen, ann->line);
    harness_teleport(rig, ann, 64, 64);
    assert_int_equal(seen.count[WIRE_GROUND], 0);
    assert_int_equal(seen.count[WIRE_FAR], 1);
    traffic_stop(&seen, ann->line);
    assert_horizon_is_true(rig, ann);

    const uint64_t before = tile_bytes(ann);
    harness_crash(rig);
    harness_start(rig);
    HARNESS_AWAIT(rig, terrane_client_stats(ann->client).reconnects == 1);
    harness_await_view(rig, ann);
    assert_int_equal(tile_bytes(ann), before);
    assert_horizon_is_true(rig, ann);
    harness_destroy(rig);
}

static buffer save(const harness_client *who) {
    buffer saved = {0};
    const size_t size = terrane_client_save_cache(who->client, NULL, 0);
    assert_int_equal(terrane_client_save_cache(who->client, buffer_extend(&saved, size), size), size);
    return saved;
}

/* Returns the bytes of tiles that it was sent. */
static uint64_t visit_with(harness *rig, const buffer *saved) {
    harness_client *ann = connect_with_cache(rig, ROOMY_BYTES);
    assert_int_equal(terrane_client_restore_cache(ann->client, saved->data, saved->size), TERRANE_OK);
    harness_await_view(rig, ann);
    assert_horizon_is_true(rig, ann);
    const uint64_t bytes = tile_bytes(ann);
    harness_drop(rig, ann);
    return bytes;
}

static void a_saved_cache_serves_the_next_run_and_damage_to_it_leaves_no_hole(void **state) {
    (void)state;
    harness *rig = far_land_create(1, FAR_LAND_FOREST);
    harness_client *ann = connect_with_cache(rig, ROOMY_BYTES);
    harness_await_view(rig, ann);
    const uint64_t cold_bytes = tile_bytes(ann);
    buffer saved = save(ann);
    assert_int_equal(terrane_client_restore_cache(ann->client, saved.data, saved.size - 1), TERRANE_ERR_INVALID);
    assert_int_equal(terrane_client_restore_cache(ann->client, NULL, 0), TERRANE_ERR_INVALID);
    harness_drop(rig, ann);
    assert_int_equal(visit_with(rig, &saved), 0);
    saved.data[saved.size - 3] ^= 1;
    assert_in_range(visit_with(rig, &saved), 1, cold_bytes / 5);
    harness_destroy(rig);

    rig = far_land_create(1, "scatter('trees', { kind = 'tree', slots = { 0, 63 }, density = 9, min_height = -100 })");
    assert_in_range(visit_with(rig, &saved), 1, cold_bytes - 1); /* Another world, on the same ground. */
    harness_destroy(rig);
    buffer_free(&saved);
}

static void a_small_cache_keeps_to_its_bytes_and_leaves_no_hole(void **state) {
    (void)state;
    harness *rig = far_land_create(1, FAR_LAND_FOREST);
    const harness_client *ann = connect_with_cache(rig, 12000);
    harness_await_view(rig, ann);
    for (int trip = 0; trip < 4; trip++) {
        harness_teleport(rig, ann, trip % 2 ? 64 : 320, 64);
        assert_horizon_is_true(rig, ann);
        assert_in_range(terrane_client_save_cache(ann->client, NULL, 0), 4000, 12000);
    }
    assert_true(terrane_client_stats(ann->client).cache_hits > 0);
    harness_destroy(rig);
}

static void send_want(raw_client *raw, const wire_want *want) {
    buffer packet = {0};
    wire_encode_want(&packet, want);
    raw->link.send(raw->link.context, WIRE_CONTROL, buffer_slice(&packet));
    buffer_free(&packet);
}

static void a_want_is_answered_once_and_only_for_a_tile_in_view(void **state) {
    (void)state;
    harness *rig = far_land_create(1, "");
    raw_client raw;
    raw_connect(rig, &raw);
    raw_send_hello(&raw, &(wire_hello){.version = TERRANE_PROTOCOL_VERSION, .account = "ann", .caches = true});
    HARNESS_AWAIT(rig, raw_receive(&raw)->seen.count[WIRE_CELL] > 0);
    const wire_tile_part home = {WIRE_PART_GROUND, {0, 0, 0}}, distant = {WIRE_PART_OBJECTS, {2, 50, 0}};
    send_want(&raw, &(wire_want){3, {home, distant, home}});
    for (int tick = 0; tick < 20; tick++) {
        harness_run(rig, 1);
        assert_false(raw_receive(&raw)->closed);
    }
    assert_int_equal(raw.seen.count[WIRE_GROUND], 1);
    assert_int_equal(raw.seen.count[WIRE_FAR], 0);

    send_want(&raw, &(wire_want){1, {{WIRE_PART_OBJECTS, {0, 0, 0}}}});
    HARNESS_AWAIT(rig, raw_receive(&raw)->closed);
    assert_string_equal(raw.seen.refusal_text.text, "a malformed want");
    raw_free(&raw);
    harness_destroy(rig);
}

static size_t count_tiles_nearer_than(const harness_client *who, const traffic *seen, size_t first, int64_t radius_m) {
    const terrane_position at = terrane_client_player(who->client).confirmed.position;
    size_t count = 0;
    for (size_t i = first; i < seen->grounds.count; i++) {
        count += tile_distance_units(seen->grounds.items[i], at) < radius_m * TERRANE_UNITS_PER_M;
    }
    return count;
}

static void on_a_slow_link_near_things_come_first_and_movement_is_not_held_up(void **state) {
    (void)state;
    const int64_t bytes_per_tick = 256000 / 8 / TERRANE_TICK_HZ;
    harness *rig = harness_create((harness_def){0});
    harness_client *ann = harness_connect(rig, "ann");
    fake_line_set_faults(ann->line, (fake_line_faults){.delay_us = 25000, .bits_per_s = 256000});
    traffic seen;
    traffic_watch(&seen, ann->line);
    HARNESS_AWAIT(rig, terrane_client_state(ann->client) == TERRANE_PLAYING);
    int64_t ticks = 0, late_ticks = 0, latest_ticks = 0, slowest_reply_ticks = 0, asked_at = 0;
    uint32_t request = 0;
    for (; terrane_client_missing_tiles(ann->client) > 0; ticks++) {
        if (request == 0 || harness_find_reply(ann, request)) {
            assert_int_equal(terrane_client_act(ann->client, &(terrane_action){.name = "ping"}, &request), TERRANE_OK);
            asked_at = ticks;
        }
        ann->input.x_units = METRES(ticks % 20 < 10 ? 0.1 : -0.1);
        harness_run(rig, 1);
        const int64_t late =
            (int64_t)(world_get_clock(game_world(harness_game(rig))).tick - terrane_client_tick(ann->client));
        late_ticks += late;
        latest_ticks = late > latest_ticks ? late : latest_ticks;
        slowest_reply_ticks = ticks - asked_at > slowest_reply_ticks ? ticks - asked_at : slowest_reply_ticks;
    }
    const int64_t bytes = (int64_t)terrane_client_stats(ann->client).received_bytes;
    assert_true(bytes > ticks * bytes_per_tick * 3 / 4); /* The link was kept busy. */
    assert_true(late_ticks <= 4 * ticks);                /* A full window of 48 KiB would be 30 ticks. */
    assert_true(latest_ticks <= 12 && slowest_reply_ticks <= 14);
    assert_int_equal(count_tiles_nearer_than(ann, &seen, count_tiles_nearer_than(ann, &seen, 0, 310), 290), 0);
    traffic_stop(&seen, ann->line);
    harness_destroy(rig);
}

static void a_fast_link_with_a_long_round_trip_is_found_out(void **state) {
    (void)state;
    harness *rig = harness_create((harness_def){0});
    harness_client *ann = harness_connect(rig, "ann");
    fake_line_set_faults(ann->line, (fake_line_faults){.delay_us = 200000});
    size_t most_bytes = 0;
    while (terrane_client_missing_tiles(ann->client) > 0) {
        harness_run(rig, 1);
        const size_t bytes = fake_line_unacknowledged(ann->line);
        most_bytes = bytes > most_bytes ? bytes : most_bytes;
    }
    assert_true(most_bytes >= (size_t)48 * 1024);
    harness_destroy(rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_client_that_comes_back_is_sent_only_what_changed_while_it_was_away),
        cmocka_unit_test(a_saved_cache_serves_the_next_run_and_damage_to_it_leaves_no_hole),
        cmocka_unit_test(a_small_cache_keeps_to_its_bytes_and_leaves_no_hole),
        cmocka_unit_test(a_want_is_answered_once_and_only_for_a_tile_in_view),
        cmocka_unit_test(on_a_slow_link_near_things_come_first_and_movement_is_not_held_up),
        cmocka_unit_test(a_fast_link_with_a_long_round_trip_is_found_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
