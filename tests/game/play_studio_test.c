/* What a studio's own rules can rely on, in a small world of their own. */
#include "play.h"

static const char world_lua[] =
    "world({ radii = { 300, 600, 1200 } })\n"
    "terrain({ height = 10 })\n"
    "kind('player', { props = { inventory = { type = 'list', max_count = 4096, seen_by = 'self' },\n"
    "                           joins = { type = 'integer' }, leaves = { type = 'integer' } } })\n"
    "kind('pedlar', { route = { speed = 2, stops = { { x = 0, z = 0 }, { x = -20000, z = 0 } } } })\n"
    "place('pedlar', { kind = 'pedlar', x = 20000, z = 64 })\n";

static const char rules_lua[] =
    "terrane.on_join(function(player) player.joins = player.joins + 1 end)\n"
    "terrane.on_leave(function(player) player.leaves = player.leaves + 1 end)\n"
    "terrane.on_action('write', {}, function(player)\n"
    "    table.insert(player.inventory, { kind = 'book', count = 1, text = ('x'):rep(3000) })\n"
    "end)\n";

#define FIVE_BOOKS "1 book, 1 book, 1 book, 1 book, 1 book"

static int set_up(void **state) {
    *state = play_begin((harness_def){.seed = 1, .world_lua = world_lua, .rules_lua = rules_lua, .time_scale = 1});
    return 0;
}

static void an_inventory_too_large_to_send_is_refused_and_its_owner_still_logs_in(void **state) {
    play *at = *state;
    for (int book = 0; book < 5; book++) { /* An object has 16 KiB. */
        play_do(at->rig, at->ann, "write", 0, NULL);
    }
    play_refused(at->rig, at->ann, "write", 0, NULL);
    assert_carries(at->ann, FIVE_BOOKS);
    play_restart_after_crash(at);
    assert_carries(at->ann, FIVE_BOOKS);
}

static void assert_visits(const play *at, const char *account, int joins, int leaves) {
    const json_t *props = play_props(at->rig, id_player(account));
    assert_int_equal(json_integer_value(json_object_get(props, "joins")), joins);
    assert_int_equal(json_integer_value(json_object_get(props, "leaves")), leaves);
}

static void every_join_gets_one_leave(void **state) {
    play *at = *state;
    harness_drop(at->rig, play_join(at->rig, "cyd"));
    harness_run(at->rig, 2);
    assert_visits(at, "cyd", 1, 1);

    harness_client *dan = play_join(at->rig, "dan");
    dan->paused = true; /* He does not come back after the crash. */
    play_restart_after_crash(at);
    assert_visits(at, "ann", 2, 1);
    assert_visits(at, "cyd", 1, 1);
    assert_visits(at, "dan", 1, 1);

    at->ann->paused = at->bob->paused = true;
    harness_stop(at->rig);
    harness_start(at->rig);
    harness_run(at->rig, 5);
    assert_visits(at, "ann", 2, 2);
    assert_visits(at, "dan", 1, 1);
}

static void a_traveller_from_20_km_away_walks_into_view_on_time(void **state) {
    const play *at = *state;
    const terrane_id pedlar = id_placed("pedlar");
    world *w = game_world(harness_game(at->rig));
    int edge = 0; /* The first cell to the east that ann does not have. */
    while (terrane_client_ground(at->ann->client, (terrane_tile){.x = edge})) {
        edge++;
    }
    const int edge_m = edge * TERRANE_CELL_M, arrival_s = (20000 - edge_m) / 2;
    harness_admin(at->rig, "time advance %f", arrival_s - 2 - (double)world_get_clock(w).now_us / 1e6);
    assert_null(terrane_client_object(at->ann->client, pedlar));
    HARNESS_AWAIT(at->rig, terrane_client_object(at->ann->client, pedlar));
    assert_in_range(world_get_clock(w).now_us - arrival_s * INT64_C(1000000), 0, TERRANE_TICK_US);

    const json_t *found = json_object_get(harness_admin(at->rig, "find pedlar %d 64 1", edge_m), "objects");
    assert_int_equal(harness_object_id(json_array_get(found, 0)), pedlar);
    assert_true(json_is_false(json_object_get(harness_admin(at->rig, "cell 156 0"), "loaded")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(an_inventory_too_large_to_send_is_refused_and_its_owner_still_logs_in, set_up,
                                        play_teardown),
        cmocka_unit_test_setup_teardown(every_join_gets_one_leave, set_up, play_teardown),
        cmocka_unit_test_setup_teardown(a_traveller_from_20_km_away_walks_into_view_on_time, set_up, play_teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
