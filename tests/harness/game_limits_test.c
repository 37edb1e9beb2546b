/* A player with too much to store, or too much to do. */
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_player_who_walks_can_still_leave_and_return),
        cmocka_unit_test(a_stop_does_not_wait_for_timers_that_are_far_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
