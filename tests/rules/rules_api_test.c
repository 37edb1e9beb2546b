/* What handlers can do to the world, and how they end. */
#include "rules_rig.h"

#include <string.h>

static int count_of(const char *text, const char *part) {
    int count = 0;
    for (const char *at = strstr(text, part); at; at = strstr(at + 1, part)) {
        count++;
    }
    return count;
}

static const char *act_on(rig *r, const char *name, terrane_id target) {
    return rig_act(r, &r->ann, (world_action){.name = name, .target = target});
}

static void a_target_must_be_of_the_kind_and_within_reach(void **state) {
    rig *r = *state;
    rig_load(r, "terrane.on_action('use', { target = 'chest', reach = 5 }, function(_, t) return t.name end) "
                "terrane.on_action('use', { target = 'gate', reach = 20 }, function() return 'gate' end) "
                "terrane.on_action('poke', { target = true, reach = 4.999 }, function(_, t) return t.kind end)");
    const char *const unreachable = "refused: there is no such object within reach";
    assert_string_equal(act_on(r, "use", id_placed("box")), "\"box\""); /* Exactly 5 m away. */
    assert_string_equal(act_on(r, "poke", id_placed("box")), unreachable);
    assert_string_equal(act_on(r, "use", id_placed("gate")), "\"gate\"");
    assert_string_equal(act_on(r, "poke", id_placed("oak")), "\"tree\"");
    assert_string_equal(act_on(r, "use", id_placed("oak")), "refused: 'use' does not work on kind 'tree'");
    assert_string_equal(act_on(r, "use", 0), "refused: 'use' needs a target");
    assert_string_equal(act_on(r, "usee", 0), "refused: unknown action 'usee'; did you mean 'use'?");

    rig_player bob = {0};
    rig_join(r, &bob, "bob");
    assert_string_equal(act_on(r, "poke", id_player("bob")), "\"player\"");
    rig_leave(r, &bob);
    const terrane_id hidden[] = {id_player("bob"), id_placed("far_box"), id_placed("nothing"), 1, INT64_MAX};
    for (size_t i = 0; i < COUNT_OF(hidden); i++) {
        assert_string_equal(act_on(r, "poke", hidden[i]), unreachable);
        assert_string_equal(act_on(r, "use", hidden[i]), unreachable);
    }
    assert_int_equal(rules_error_count(r->game), 0);
}

static void a_request_is_checked_and_arrives_exactly(void **state) {
    rig *r = *state;
    rig_load(r, "terrane.on_action('aim', { position = true }, function(_, _, request) return request end)");
    const terrane_value pair[] = {terrane_text("n"), terrane_integer(7)};
    world_action aim = {
        .name = "aim", .has_pose = true, .at = rig_pose(-0.25, 1, 3), .arguments = terrane_map(pair, 1)};
    aim.at.rotation.yaw = 16384;
    assert_string_equal(rig_act(r, &r->ann, aim),
                        "{arguments={n=7},position={x=-0.25,y=1,z=3},rotation={pitch=0,roll=0,yaw=90}}");
    aim.arguments = terrane_integer(7);
    assert_string_equal(rig_act(r, &r->ann, aim), "refused: the arguments must be a map");
    aim.at = rig_pose(0, 4.001, 0);
    assert_string_equal(rig_act(r, &r->ann, aim), "refused: that position is out of reach (4 m)");
    assert_string_equal(rig_do(r, "aim"), "refused: 'aim' needs a position");
}

#define CHANGES                                                                                                        \
    "player.score = 3 terrane.object('oak'):destroy() terrane.spawn('chest', player) terrane.set('k', 1) "             \
    "table.insert(player.inventory, 1) terrane.send_all('e') "

static void a_refusal_or_an_error_changes_nothing(void **state) {
    rig *r = *state;
    assert_string_equal(rig_run(r, CHANGES "pcall(terrane.refuse, '100%s no') player.score = 4"), "refused: 100%s no");
    assert_int_equal(rules_error_count(r->game), 0);
    assert_string_equal(rig_text(&r->log), "");
    rig_assert_fails(r, "local function inner() error('oops') end", CHANGES "inner()", "rules/main.lua:1: oops");
    testing_assert_contains(rig_text(&r->log), "rules/main.lua:1: in upvalue 'inner'");
    rig_assert_fails(r, "", CHANGES "return print", "a function cannot be stored or sent");

    assert_string_equal(rig_run(r, "return { player.score, #terrane.find(player, 4), terrane.get('k') == nil, "
                                   "player.inventory, (pcall(error)) }"),
                        "[0,2,true,[],false]");
    assert_string_equal(rig_text(&r->events), "");
}

static void a_failing_handler_cannot_flood_the_log(void **state) {
    rig *r = *state;
    rig_load(r, "terrane.on_action('a', {}, function() error('oops') end) "
                "terrane.on_action('b', {}, function() for _ = 1, 100 do print('line') end end)");
    for (int i = 0; i < 40; i++) {
        assert_string_equal(rig_do(r, "a"), RIG_FAILED);
    }
    assert_int_equal(rules_error_count(r->game), 40);
    assert_int_equal(count_of(rig_text(&r->log), "oops"), 7); /* 1, 2, 3, 4, 8, 16 and 32. */
    rig_do(r, "b");
    assert_int_equal(count_of(rig_text(&r->log), "main.lua:1: line"), 32);
}

static void waiting_for_a_far_place_is_invisible(void **state) {
    rig *r = *state;
    const char *body = "terrane.log('once', 1) player.score = player.score + 1 "
                       "local ok, far = pcall(terrane.object, 'far_box') "
                       "far.opened = true return { ok, player.score, far.position.x, terrane.height(-9e4, 9e4) }";
    assert_string_equal(rig_run(r, body), "[true,1,20000,0]");
    assert_string_equal(rig_text(&r->log), "rules/main.lua:2: once 1\n");
    assert_int_equal(rules_error_count(r->game), 0);
    rig_restart(r);
    assert_string_equal(rig_run(r, "return terrane.object('far_box').opened"), "true");
}

static void misuse_is_explained(void **state) {
    static const char *const cases[][2] = {
        {"return player.scroe", "rules/main.lua:2: kind 'player' has no prop 'scroe'; did you mean 'score'?"},
        {"player:destory()", "did you mean 'destroy'?"},
        {"terrane.spwan()", "did you mean 'spawn'?"},
        {"terrane.spawn('chest', player, { opend = true })", "did you mean 'opened'?"},
        {"terrane.find(player, 1, 'chets')", "did you mean 'chest'?"},
        {"terrane.lookup('ownr', 1)", "no kind has an indexed prop 'ownr'; did you mean 'owner'?"},
        {"terrane.lookup('guild', '')", "cannot be looked up: kind 'shop' has it as its initial value"},
        {"terrane.lookup('guild', 'pedlars')", "or is scattered with it"},
        {"player.score = 'ten'", "score"},
        {"local box = terrane.object('box') box:destroy() return box.items", "the chest is destroyed"},
        {"player.id = 1", "'id' is read-only"},
        {"player.position = {}", "use thing:move"},
        {"player.position.y = 9", "read-only"},
        {"player.destroy()", "with a colon"},
        {"player:move({ 1, 2, 3 })", "expected an object or a position"},
        {"player:move({ x = 0 / 0, z = 0 })", "'x' must be a finite number"},
        {"player:move({ x = 2e9, z = 0 })", "not a place in the world"},
        {"player:move(player, { y = 90 })", "expected a rotation"},
        {"player:set_timer('nap', 1)", "no on_timer handler named 'nap'"},
        {"terrane.find(player, 513)", "from 0 to 512 metres"},
        {"terrane.send(terrane.object('oak'), 'e')", "not a player"},
        {"return player", "use its id"},
        {"return 1 / 0", "must be finite"},
        {"return '\\xff'", "UTF-8"},
        {"return { 1, nil, 3 }", "no gaps"},
        {"return { 1, a = 2 }", "no gaps"},
        {"local t = {} t[1] = t return t", "holds itself"},
        {"local t = {} for i = 1, 200 do t[i] = t[1] or { ('x'):rep(100) } end return t", "more than 16384 bytes"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        rig_assert_fails(*state, "", cases[i][0], cases[i][1]);
    }
}

static void objects_are_spawned_found_moved_and_destroyed(void **state) {
    rig *r = *state;
    assert_string_equal(rig_run(r, "local c = terrane.spawn('chest', { x = -1, z = 0 }, { owner = player.id }, "
                                   "{ yaw = 45 }) c:move({ x = 0, y = 6, z = -8 }) "
                                   "return { c.position, c.rotation.yaw, c.scale, c:distance(player), "
                                   "terrane.object(c.id) == c }"),
                        "[{x=0,y=6,z=-8},45,1,10,true]");
    rig_restart(r);
    assert_string_equal(rig_run(r, "local names = {} for i, t in ipairs(terrane.find({ x = 0, z = 0 }, 9)) do "
                                   "names[i] = t.name or t.kind end return names"),
                        "[\"ann\",\"oak\",\"box\",\"chest\"]");
    assert_string_equal(rig_run(r, "local owned = terrane.lookup('owner', terrane.player('ann').id) "
                                   "owned[1]:destroy() "
                                   "return { #owned, owned[1].destroyed, terrane.object(owned[1].id) == nil, "
                                   "terrane.object(nil) == nil, terrane.player('eve') == nil, player.online }"),
                        "[1,true,true,true,true,true]");
}

static void a_list_changed_in_place_is_stored(void **state) {
    rig *r = *state;
    rig_run(r, "local box = terrane.object('box') box.items = { { name = 'axe' } } "
               "table.insert(box.items, { name = 'ore', count = 2 }) terrane.set('tally', { n = 1 })");
    rig_run(r, "local items = terrane.object('box').items items[2].count = 3 "
               "table.insert(player.inventory, table.remove(items, 1)) terrane.get('tally').n = 2");
    rig_restart(r);
    const char *look = "return { terrane.object('box').items, player.inventory, terrane.get('tally') }";
    const char *expected = "[[{count=3,name=\"ore\"}],[{name=\"axe\"}],{n=2}]";
    assert_string_equal(rig_run(r, look), expected);

    rig_assert_fails(r, "", "for i = 1, 9 do table.insert(terrane.object('box').items, i) end", "items");
    rig_assert_fails(r, "", "table.insert(terrane.object('box').items, player)", ".items: an object cannot be stored");
    rig_assert_fails(r, "", "terrane.get('tally').n = 0 / 0", "cannot store the world-wide value 'tally': a number");
    assert_string_equal(rig_run(r, look), expected);
    rig_run(r, "local box = terrane.object('box') box.items[1].count = 4 box:reset()");
    assert_int_equal(world_get_stats(r->w).stored.diffs, 0);
}

static void a_frozen_list_can_start_a_prop(void **state) {
    assert_string_equal(rig_run_after(*state, "local kit = { { uses = 5 } }",
                                      "player.inventory = kit player.inventory[1].uses = 4 "
                                      "return { player.inventory, kit }"),
                        "[[{uses=4}],[{uses=5}]]");
}

static void events_go_to_a_player_an_area_or_all(void **state) {
    rig *r = *state;
    rig_run(r, "terrane.send(player, 'a', { 1 }) terrane.send_near(player, 30, 'b', 'hi') terrane.send_all('c')");
    assert_string_equal(rig_text(&r->events), "ann: a [1]\nwithin 30 m: b \"hi\"\nall: c nil\n");
}

static const char *smiths_after(rig *r, const char *change) {
    assert_string_equal(rig_run(r, change), "nil");
    return rig_run(r, "local names, last = {}, 0 "
                      "for i, shop in ipairs(terrane.lookup('guild', 'smiths')) do "
                      "assert(shop.id > last) names[i], last = shop.name, shop.id end "
                      "table.sort(names) return table.concat(names, ' ')");
}

static void a_lookup_finds_what_was_placed_with_the_value(void **state) {
    rig *r = *state;
    assert_string_equal(smiths_after(r, ""), "\"forge foundry\"");
    assert_string_equal(smiths_after(r, "terrane.object('mill').guild = 'smiths'"), "\"forge foundry mill\"");
    assert_string_equal(smiths_after(r, "terrane.object('forge').guild = 'bakers'"), "\"foundry mill\"");
    assert_string_equal(smiths_after(r, "terrane.object('foundry'):destroy()"), "\"mill\"");
    assert_string_equal(smiths_after(r, "terrane.object('forge').guild = 'smiths'"), "\"forge mill\"");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, rig_open_small_world, rig_close)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_target_must_be_of_the_kind_and_within_reach),
        TEST(a_request_is_checked_and_arrives_exactly),
        TEST(a_refusal_or_an_error_changes_nothing),
        TEST(a_failing_handler_cannot_flood_the_log),
        TEST(waiting_for_a_far_place_is_invisible),
        TEST(misuse_is_explained),
        TEST(a_lookup_finds_what_was_placed_with_the_value),
        TEST(objects_are_spawned_found_moved_and_destroyed),
        TEST(a_list_changed_in_place_is_stored),
        TEST(a_frozen_list_can_start_a_prop),
        TEST(events_go_to_a_player_an_area_or_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
