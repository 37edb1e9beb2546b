/* Handlers that the world calls: joins, timers, removals and areas. */
#include "rules_rig.h"

static void every_join_and_leave_handler_runs_in_order(void **state) {
    rig *r = *state;
    rig_load(r, "terrane.on_join(function(p, is_new) terrane.send_all('join', { p.name, is_new }) end) "
                "terrane.on_join(function(p) p.score = p.score + 1 end) "
                "terrane.on_leave(function(p) terrane.send_all('leave', p.score) end)");
    rig_player bob = {0};
    for (int i = 0; i < 2; i++) {
        rig_join(r, &bob, "bob");
        rig_leave(r, &bob);
    }
    assert_string_equal(rig_text(&r->events),
                        "all: join [\"bob\",true]\nall: leave 1\nall: join [\"bob\",false]\nall: leave 2\n");
}

static void a_failing_handler_keeps_nobody_out_or_in(void **state) {
    rig *r = *state;
    rig_load(r, "local function fail(p) p.score = 9 error('oops') end terrane.on_join(fail) terrane.on_leave(fail)");
    rig_player bob = {0};
    rig_join(r, &bob, "bob");
    rig_leave(r, &bob);
    assert_int_equal(rules_error_count(r->game), 2);
    assert_string_equal(rig_run(r, "local bob = terrane.player('bob') return { bob.score, bob.online }"), "[0,false]");
}

static void a_timer_runs_as_of_its_due_time_in_an_unloaded_place(void **state) {
    rig *r = *state;
    const char *rules_text = "terrane.on_timer('chest', 'fill', function(chest, left) "
                             "  table.insert(chest.items, terrane.now()) "
                             "  if left > 1 then chest:set_timer('fill', 10.5, left - 1) end end)";
    assert_string_equal(rig_run_after(r, rules_text,
                                      "local far, box = terrane.object('far_box'), terrane.object('box') "
                                      "far:set_timer('fill', 60, 3) box:set_timer('fill', 1, 1) "
                                      "box:cancel_timer('fill') "
                                      "return { far:time_left('fill'), box:time_left('fill') == nil }"),
                        "[60,true]");
    rig_restart(r);
    rig_advance(r, 1000);
    assert_string_equal(rig_run(r, "return { terrane.object('far_box').items, terrane.object('box').items }"),
                        "[[60,70.5,81],[]]");
}

static void a_felled_tree_returns_unless_rules_put_it_off(void **state) {
    rig *r = *state;
    rig_run_after(
        r,
        "terrane.on_timer('tree', 'regrow', function(tree) "
        "  if terrane.find(tree, 1, 'chest')[1] then tree:set_timer('regrow', 100) else tree:reset() end end) "
        "terrane.on_action('clear', {}, function(p) terrane.find(p, 3, 'chest')[1]:destroy() end) "
        "terrane.on_action('look', {}, function() return terrane.object('oak') ~= nil end)",
        "local oak = terrane.object('oak') oak:destroy() oak:set_timer('regrow', 100) "
        "terrane.spawn('chest', oak)");
    rig_advance(r, 150);
    assert_string_equal(rig_do(r, "look"), "false");
    rig_do(r, "clear");
    rig_advance(r, 49);
    assert_string_equal(rig_do(r, "look"), "false");
    rig_advance(r, 1);
    assert_string_equal(rig_do(r, "look"), "true");
    assert_int_equal(world_get_stats(r->w).stored.diffs, 0);
}

static void a_failed_timer_waits_for_rules_that_work(void **state) {
    rig *r = *state;
    rig_run_after(r, "terrane.on_timer('chest', 'pop', function(chest) chest.opened = true error('oops') end)",
                  "terrane.object('box'):set_timer('pop', 5)");
    rig_advance(r, 100);
    assert_int_equal(rules_error_count(r->game), 1);
    assert_string_equal(rig_run(r, "return terrane.object('box').opened"), "false");

    world_retry_parked(r->w);
    rig_tick(r, 200);
    testing_assert_contains(rig_text(&r->log), "kind 'chest' has no on_timer handler named 'pop'");

    rig_load(r, "terrane.on_timer('chest', 'pop', function(chest) chest.opened = true end)");
    world_retry_parked(r->w);
    rig_tick(r, 200);
    assert_string_equal(rig_run(r, "return terrane.object('box').opened"), "true");
    assert_int_equal(rules_error_count(r->game), 2);
}

static void on_destroy_shares_the_transaction_that_destroys(void **state) {
    rig *r = *state;
    const char *body = "local box = terrane.object('box') table.insert(box.items, 'gem') "
                       "pcall(box.destroy, box) return player.inventory";
    assert_string_equal(rig_run_after(r, "terrane.on_destroy('chest', function() terrane.refuse('stuck') end)", body),
                        "refused: stuck");
    rig_assert_fails(r, "terrane.on_destroy('chest', function() error('oops') end)", body, "main.lua:1: oops");
    assert_string_equal(
        rig_run_after(r, "terrane.on_destroy('chest', function(c) terrane.player('ann').inventory = c.items end)",
                      body),
        "[\"gem\"]");
    assert_string_equal(rig_run(r, "return { player.inventory, terrane.object('box') == nil }"), "[[\"gem\"],true]");
}

static void removals_that_cause_removals_are_bounded(void **state) {
    rig_assert_fails(*state, "terrane.on_destroy('chest', function(c) terrane.spawn('chest', c):destroy() end)",
                     "terrane.object('box'):destroy()", "nested more than 16 deep");
    assert_string_equal(rig_run(*state, "return #terrane.find(player, 10, 'chest')"), "1");
}

static void an_area_hears_who_enters_and_exits(void **state) {
    rig *r = *state;
    rig_load(r, "terrane.on_enter('gate', function(gate, p) terrane.send(p, 'in', gate.name) end) "
                "terrane.on_exit('gate', function(gate, p) terrane.send(p, 'out', gate.name) end) "
                "terrane.on_action('go', {}, function(p) p:move(terrane.object('gate')) end) "
                "terrane.on_action('back', {}, function(p) p:move({ x = 0, z = 0 }) end)");
    rig_do(r, "go");
    rig_tick(r, 40);
    rig_do(r, "back");
    rig_tick(r, 40);
    assert_string_equal(rig_text(&r->events), "ann: in \"gate\"\nann: out \"gate\"\n");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, rig_open_small_world, rig_close)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_join_and_leave_handler_runs_in_order),
        TEST(a_failing_handler_keeps_nobody_out_or_in),
        TEST(a_timer_runs_as_of_its_due_time_in_an_unloaded_place),
        TEST(a_felled_tree_returns_unless_rules_put_it_off),
        TEST(a_failed_timer_waits_for_rules_that_work),
        TEST(on_destroy_shares_the_transaction_that_destroys),
        TEST(removals_that_cause_removals_are_bounded),
        TEST(an_area_hears_who_enters_and_exits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
