/* Rays, overlaps, impulses, goals, attachments and thinking, as rules reach them. */
#include "rules_rig.h"

/* Gives handlers `dog()`, the one dog, and `cm(metres)`. */
#define HELPERS                                                                                                        \
    "local function dog() return terrane.find({ x = 0, z = 0 }, 100, 'dog')[1] end "                                   \
    "local function cm(m) return math.floor(m * 100 + 0.5) end"

static const char *run(rig *r, const char *body) {
    return rig_run_after(r, HELPERS, body);
}

static void a_ray_gives_what_it_met_where_and_which_way_that_faces(void **state) {
    rig *r = *state;
    run(r, "terrane.spawn('wall', { x = 0, z = 10 })");
    assert_string_equal(run(r, "local hit = terrane.ray({ x = 0, y = 1, z = 0 }, { x = 0, y = 1, z = 20 }, "
                               "{ ignore = player, rewind = true }) "
                               "return { hit.object.kind, cm(hit.position.z), hit.normal.z }"),
                        "[\"wall\",950,-1]");
    assert_string_equal(run(r, "local hit = terrane.ray({ x = 30, y = 4, z = 0 }, { x = 38, y = -4, z = 0 }) "
                               "return { hit.object == nil, cm(hit.position.x), hit.normal.y }"),
                        "[true,3400,1]");
    const char *at_player = "local from, to = { x = 0, y = 1, z = -5 }, { x = 0, y = 1, z = 5 } "
                            "return { terrane.ray(from, to).object.name, terrane.ray(from, to, { ignore = player }) }";
    assert_string_equal(run(r, at_player), "[\"ann\"]");
}

static void an_overlap_lists_objects_and_then_the_ground(void **state) {
    rig *r = *state;
    assert_string_equal(run(r, "terrane.spawn('wall', { x = 0, z = 2 }) local names = {} "
                               "for i, hit in ipairs(terrane.overlap({ x = 0, y = -1, z = 0 }, 2, 2, "
                               "{ ignore = player })) do names[i] = hit.object and hit.object.kind or 'ground' end "
                               "return { names, #terrane.overlap(player, 1, 1) }"),
                        "[[\"wall\",\"ground\"],1]");
}

static void a_creature_pursues_each_sort_of_goal(void **state) {
    rig *r = *state;
    assert_string_equal(
        run(r, "terrane.spawn('dog', { x = 10, z = 0 }):go_to({ x = 20, z = 0 }, 10) return dog().goal"), "\"go_to\"");
    rig_tick(r, 60);
    assert_string_equal(run(r, "return { dog():distance({ x = 20, z = 0 }) < 0.4, dog().goal == nil, dog().footing }"),
                        "[true,true,\"ground\"]");
    run(r, "dog():follow(player, 3)");
    rig_tick(r, 100);
    assert_string_equal(run(r, "return { cm(dog():distance(player)) // 10, dog().goal }"), "[30,\"follow\"]");
    run(r, "dog():flee(player, 12)");
    rig_tick(r, 60);
    assert_string_equal(run(r, "return cm(dog():distance(player)) // 10"), "120");
    run(r, "dog():wander(2, nil, { x = 10, z = 20 })");
    rig_tick(r, 200);
    assert_string_equal(run(r, "return { dog():distance({ x = 10, z = 20 }) <= 2.1, dog().goal }"),
                        "[true,\"wander\"]");
    assert_string_equal(run(r, "dog():stop() return dog().goal"), "nil");
}

static void a_push_throws_a_body_into_the_air(void **state) {
    rig *r = *state;
    run(r, "terrane.spawn('dog', { x = 10, z = 0 }):push({ y = 30 })");
    assert_string_equal(run(r, "return { dog().footing, dog().position.y > 1, terrane.object('oak').footing }"),
                        "[\"air\",true]");
}

static void a_child_follows_its_parent_until_it_is_detached(void **state) {
    rig *r = *state;
    run(r, "player:attach(terrane.spawn('dog', { x = 10, z = 0 }), { y = 1, z = 2 }, { yaw = 90, drives = true })");
    assert_int_not_equal(object_id(player_get_view(r->ann.login).steered), id_player("ann"));
    run(r, "dog():move({ x = 30, z = 0 })");
    assert_string_equal(run(r, "return { player.position, player.rotation.yaw, player.parent == dog(), "
                               "dog().children[1].name }"),
                        "[{x=30,y=1,z=2},90,true,\"ann\"]");
    assert_string_equal(run(r, "player:detach() return { #dog().children, player.parent == nil }"), "[0,true]");
}

static void a_watched_creature_thinks_once_in_each_period(void **state) {
    rig *r = *state;
    rig_run_after(r,
                  "terrane.on_think('dog', function(dog) terrane.player('ann').score = "
                  "terrane.player('ann').score + 1 end) "
                  "terrane.on_action('score', {}, function(player) return player.score end)",
                  "terrane.spawn('dog', { x = 10, z = 0 })");
    rig_tick(r, 200);
    assert_in_range(strtol(rig_do(r, "score"), NULL, 10), 10, 11);
    testing_assert_contains(rig_try_rules(r, "terrane.on_think('tree', print)"), "kind 'tree' never thinks");
}

static void wrong_arguments_are_named(void **state) {
    rig *r = *state;
    rig_assert_fails(r, "", "terrane.ray(player, player, { rewid = true })", "did you mean 'rewind'?");
    rig_assert_fails(r, "", "terrane.ray(player, player, { ignore = player.id })", "'ignore' must be an object");
    rig_assert_fails(r, "", "terrane.ray(player, { x = 513, y = 0, z = 0 })", "at most 512 metres");
    rig_assert_fails(r, "", "terrane.overlap(player, 65, 1)", "the radius must be a number from 0 to 64");
    rig_assert_fails(r, "", "player:push({ 0, 1, 0 })", "expected a velocity such as");
    rig_assert_fails(r, "", "player:push({ y = 1e30 })", "from -200 to 200");
    rig_assert_fails(r, "", "player:go_to(player, 0)", "a speed must be above 0");
    rig_assert_fails(r, "", "player:follow(player)", "expected another object");
    rig_assert_fails(r, "", "player:attach(terrane.object('oak'), {}, { yaw = 0/0 })", "'yaw' must be a finite number");
    rig_assert_fails(r, "", "player.parent = player", "read-only");
}

static void a_log_line_survives_a_refusal_by_the_world(void **state) {
    rig *r = *state;
    testing_assert_contains(rig_run(r, "terrane.log('about to') terrane.object('oak'):push({ x = 1 })"), "has no body");
    testing_assert_contains(rig_text(&r->log), "about to");
}

#define IN_SMALL_WORLD(test) cmocka_unit_test_setup_teardown(test, rig_open_small_world, rig_close)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_SMALL_WORLD(a_ray_gives_what_it_met_where_and_which_way_that_faces),
        IN_SMALL_WORLD(an_overlap_lists_objects_and_then_the_ground),
        IN_SMALL_WORLD(a_creature_pursues_each_sort_of_goal),
        IN_SMALL_WORLD(a_push_throws_a_body_into_the_air),
        IN_SMALL_WORLD(a_child_follows_its_parent_until_it_is_detached),
        IN_SMALL_WORLD(a_watched_creature_thinks_once_in_each_period),
        IN_SMALL_WORLD(wrong_arguments_are_named),
        IN_SMALL_WORLD(a_log_line_survives_a_refusal_by_the_world),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
