/* Extremes: too much to store or to do, a full cell, a wall clock that jumps, and a very old world. */
#include <math.h>

#include "harness.h"

#define OBJECT_LIMIT_BYTES 16384

static const char world_lua[] = "world({ name = 'flat', radii = { 192, 256, 512 } })\n"
                                "kind('player', { props = { diary = { type = 'text', max_count = 16384 } } })\n";

static bool write_diary(harness *rig, int bytes) {
    return json_is_true(json_object_get(harness_try_admin(rig, "set ann diary=%0*d", bytes, 0), "ok"));
}

static bool is_online(harness *rig) {
    return json_is_true(json_object_get(json_object_get(harness_admin(rig, "object ann"), "object"), "online"));
}

static void a_full_player_who_walks_can_still_leave_and_return(void **state) {
    (void)state;
    harness *rig = harness_create((harness_def){.seed = 1, .world_lua = world_lua});
    harness_client *ann = harness_join(rig, "ann");
    int bytes = OBJECT_LIMIT_BYTES;
    while (!write_diary(rig, bytes)) {
        assert_true(--bytes > OBJECT_LIMIT_BYTES - 64);
    }
    assert_true(bytes < OBJECT_LIMIT_BYTES);

    /* Any position takes more bytes than the origin. */
    ann->input.x_units = TERRANE_UNITS_PER_M / 8;
    harness_run(rig, 20);
    harness_drop(rig, ann);
    harness_run(rig, 20);
    assert_false(is_online(rig));

    ann = harness_join(rig, "ann");
    assert_true(is_online(rig));
    assert_int_equal(harness_prop(ann, harness_player_id(ann), "diary").count, bytes);
    assert_false(write_diary(rig, bytes + 1));
    harness_destroy(rig);
}

static const char hunger_lua[] =
    "terrane.on_action('wake', {}, function(player) player:set_timer('hunger', 0.1) end)\n"
    "terrane.on_timer('player', 'hunger', function(player) player:set_timer('hunger', 0.1) end)\n";

static void a_stop_does_not_wait_for_timers_that_are_far_behind(void **state) {
    (void)state;
    harness *rig =
        harness_create((harness_def){.seed = 1, .world_lua = world_lua, .rules_lua = hunger_lua, .time_scale = 100000});
    harness_client *ann = harness_join(rig, "ann");
    assert_int_equal(harness_act(rig, ann, (terrane_action){.name = "wake"}).outcome, TERRANE_DONE);
    harness_run(rig, 2); /* 50,000 fall due in each, and leaving must wait for them. */

    game_stop(harness_game(rig));
    harness_run(rig, 2 * TERRANE_TICK_HZ);
    assert_true(game_is_stopped(harness_game(rig)));

    harness_crash(rig);
    harness_start(rig);
    assert_int_equal(json_array_size(json_object_get(harness_admin(rig, "timers parked"), "timers")), 0);
    HARNESS_AWAIT(rig, world_get_stats(game_world(harness_game(rig))).timers_run > 0);
    harness_destroy(rig);
}

static const char wall_world_lua[] = "world({ name = 'flat', radii = { 192, 256, 512 } })\nkind('wall')\n";
static const char wall_rules_lua[] =
    "terrane.on_action('build', {}, function(_, _, request)\n"
    "    for i = 1, request.arguments.count do terrane.spawn('wall', { x = 130 + i % 100, z = 1 + i // 100 }) end\n"
    "end)\n";

static terrane_reply build(harness *rig, harness_client *who, int count) {
    const terrane_value arguments[] = {terrane_text("count"), terrane_integer(count)};
    harness_run(rig, TERRANE_TICK_HZ); /* Or it would be dropped for flooding. */
    return harness_act(rig, who, (terrane_action){.name = "build", .arguments = terrane_map(arguments, 1)});
}

static void a_full_cell_refuses_the_next_build_and_still_saves_loads_and_streams(void **state) {
    (void)state;
    harness *rig = harness_create((harness_def){.seed = 1, .world_lua = wall_world_lua, .rules_lua = wall_rules_lua});
    harness_client *ann = harness_join(rig, "ann");
    for (int i = 0; i < 8; i++) {
        assert_int_equal(build(rig, ann, 512).outcome, TERRANE_DONE);
    }
    testing_assert_contains(build(rig, ann, 1).result.as.text, "cell 1 0 is full");
    harness_drop(rig, ann);
    harness_crash(rig);
    harness_start(rig);
    const harness_client *bob = harness_join(rig, "bob");
    assert_int_equal(terrane_client_object_count(bob->client), 4096 + 1);
    harness_assert_view_is_true(rig, bob);
    harness_destroy(rig);
}

#define HOUR_MS INT64_C(3600000)

static int64_t world_time_s(const harness *rig) {
    return llround((double)world_get_clock(game_world(harness_game(rig))).now_us / 1e6);
}

static int64_t seconds_gained_by_a_restart(harness *rig, int64_t wall_jump_ms) {
    const int64_t before_s = world_time_s(rig);
    harness_stop(rig);
    harness_move_wall_clock(rig, wall_jump_ms);
    harness_start(rig);
    return world_time_s(rig) - before_s;
}

static void a_jump_of_the_wall_clock_moves_world_time_only_forward_while_down_and_if_asked(void **state) {
    (void)state;
    static const char *const worlds[] = {"world({ radii = { 192, 256, 512 } })",
                                         "world({ radii = { 192, 256, 512 }, time_runs_while_down = true })"};
    for (int64_t asks = 0; asks < 2; asks++) {
        harness *rig = harness_create((harness_def){.seed = 1, .world_lua = worlds[asks], .tokens = true});
        harness_client *ann = harness_join(rig, "ann");
        const int64_t before_us = world_get_clock(game_world(harness_game(rig))).now_us;
        static const int64_t jumps_ms[] = {HOUR_MS, -2 * HOUR_MS, HOUR_MS};
        for (size_t i = 0; i < COUNT_OF(jumps_ms); i++) {
            harness_move_wall_clock(rig, jumps_ms[i]);
            harness_run(rig, TERRANE_TICK_HZ);
        }
        assert_int_equal(world_get_clock(game_world(harness_game(rig))).now_us - before_us, 3000000);
        assert_int_equal(terrane_client_stats(ann->client).reconnects, 0);
        harness_drop(rig, ann);
        assert_in_range(seconds_gained_by_a_restart(rig, HOUR_MS) - 3600 * asks, 0, 1);
        assert_in_range(seconds_gained_by_a_restart(rig, -HOUR_MS), 0, 1);
        harness_destroy(rig);
    }
}

static const char old_world_lua[] =
    "world({ radii = { 192, 256, 512 } })\n"
    "kind('crop', { props = { growth = { type = 'number', max = 1, rate = { step = 1, every = 3600 } },\n"
    "                         wet = { type = 'flag', reset_after = 900 } } })\n";

static void a_world_that_is_ten_years_old_keeps_time_to_the_microsecond(void **state) {
    (void)state;
    harness *rig =
        harness_create((harness_def){.seed = 1, .world_lua = old_world_lua, .time_scale = HARNESS_TIME_STANDS_STILL});
    harness_admin(rig, "time advance 315576000");
    const terrane_id crop = harness_spawn(rig, "crop", 5, 5);
    harness_admin(rig, "set %ju wet=true", (uintmax_t)crop);
    harness_admin(rig, "time advance 899.999999");
    harness_crash(rig);
    harness_start(rig);
    const harness_client *ann = harness_join(rig, "ann");
    assert_true(harness_prop(ann, crop, "wet").as.flag);
    harness_admin(rig, "time advance 0.000001");
    harness_run(rig, 2);
    assert_int_equal(terrane_client_world_time_us(ann->client), INT64_C(315576900000000));
    assert_false(harness_prop(ann, crop, "wet").as.flag);
    assert_true(harness_prop(ann, crop, "growth").as.number == 0.25);
    harness_destroy(rig);
}

static void an_announcement_reaches_everyone_up_to_its_limit(void **state) {
    (void)state;
    harness *rig = harness_create((harness_def){.seed = 1, .world_lua = world_lua});
    const harness_client *ann = harness_join(rig, "ann"), *bob = harness_join(rig, "bob");
    harness_teleport(rig, bob, 90000, 0);
    testing_assert_contains(json_string_value(json_object_get(harness_try_admin(rig, "announce %0999d 1", 0), "error")),
                            "TEXT has 1001 bytes");
    assert_int_equal(json_integer_value(json_object_get(harness_admin(rig, "announce %0998d 1", 0), "players")), 2);
    harness_run(rig, 20);
    assert_true(ann->events.count == 1 && bob->events.count == 1);
    assert_string_equal(bob->events.items[0], "announce");
    harness_destroy(rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_announcement_reaches_everyone_up_to_its_limit),
        cmocka_unit_test(a_full_player_who_walks_can_still_leave_and_return),
        cmocka_unit_test(a_stop_does_not_wait_for_timers_that_are_far_behind),
        cmocka_unit_test(a_full_cell_refuses_the_next_build_and_still_saves_loads_and_streams),
        cmocka_unit_test(a_jump_of_the_wall_clock_moves_world_time_only_forward_while_down_and_if_asked),
        cmocka_unit_test(a_world_that_is_ten_years_old_keeps_time_to_the_microsecond),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
