/* Two players in the default world. The tests share one server, and each uses objects of its own. */
#include "plain.h"

typedef struct {
    harness *rig;
    harness_client *ann, *bob;
} scene;

static int set_scene(void **state) {
    scene *at = memory_zeroed(1, sizeof(*at));
    at->rig = harness_create((harness_def){.seed = 7});
    at->ann = harness_join(at->rig, "ann");
    at->bob = harness_join(at->rig, "bob");
    *state = at;
    return 0;
}

static int strike_scene(void **state) {
    scene *at = *state;
    harness_destroy(at->rig);
    free(at);
    return 0;
}

static terrane_position beside(const harness_client *who, double x, double z) {
    return terrane_position_add(terrane_client_player(who->client).confirmed.position,
                                (terrane_vector){.x = METRES(x), .z = METRES(z)});
}

static terrane_value act_well(const scene *at, terrane_action action) {
    const terrane_reply reply = harness_act(at->rig, at->ann, action);
    if (reply.outcome != TERRANE_DONE) {
        fail_msg("%s: %s", action.name, reply.result.as.text);
    }
    return reply.result;
}

static void players_see_each_other_by_name(void **state) {
    const scene *at = *state;
    assert_string_equal(terrane_client_object(at->ann->client, harness_player_id(at->bob))->name, "bob");
    assert_string_equal(terrane_client_object(at->bob->client, harness_player_id(at->ann))->name, "ann");
    assert_int_equal(harness_prop(at->ann, harness_player_id(at->ann), "inventory").type, TERRANE_LIST);
    assert_int_equal(harness_prop(at->bob, harness_player_id(at->ann), "inventory").type, TERRANE_NIL);
    harness_assert_view_is_true(at->rig, at->ann);
    harness_assert_view_is_true(at->rig, at->bob);
}

static void a_chest_that_one_opens_is_open_for_both(void **state) {
    const scene *at = *state;
    const terrane_id chest = id_placed("first-chest");
    harness_teleport(at->rig, at->ann, 8, 4);
    assert_false(harness_prop(at->bob, chest, "opened").as.flag);
    act_well(at, (terrane_action){.name = "open", .target = chest});
    assert_true(harness_prop(at->ann, chest, "opened").as.flag);
    assert_true(harness_prop(at->bob, chest, "opened").as.flag);
}

static void a_moved_crate_rests_exactly_where_it_was_put(void **state) {
    const scene *at = *state;
    harness_teleport(at->rig, at->ann, 10, -1);
    const terrane_action move = {.name = "move",
                                 .target = id_placed("first-crate"),
                                 .has_pose = true,
                                 .position = beside(at->ann, 0.001, 3), /* In the next cell. */
                                 .rotation = {.yaw = 12345}};
    act_well(at, move);
    const terrane_object *crate = terrane_client_object(at->bob->client, move.target);
    assert_true(terrane_position_equal(crate->position, move.position));
    assert_int_equal(crate->rotation.yaw, 12345);
    assert_int_equal(at->bob->objects_removed, 0);
}

static void a_felled_tree_is_gone_for_both(void **state) {
    const scene *at = *state;
    const terrane_id tree = id_placed("first-tree");
    harness_teleport(at->rig, at->ann, -7, 8);
    assert_non_null(terrane_client_object(at->bob->client, tree));
    act_well(at, (terrane_action){.name = "destroy", .target = tree});
    assert_null(terrane_client_object(at->ann->client, tree));
    assert_null(terrane_client_object(at->bob->client, tree));
}

static void a_built_house_appears_under_the_id_in_the_reply(void **state) {
    const scene *at = *state;
    const terrane_value pairs[] = {terrane_text("kind"), terrane_text("house")};
    const terrane_action build = {
        .name = "build", .has_pose = true, .position = beside(at->ann, 0, 15), .arguments = terrane_map(pairs, 1)};
    const terrane_object *house = terrane_client_object(at->bob->client, (terrane_id)act_well(at, build).as.integer);
    assert_non_null(house);
    assert_string_equal(house->kind->name, "house");
    assert_true(terrane_position_equal(house->position, build.position));
}

static void a_killed_enemy_leaves_a_corpse_and_returns(void **state) {
    const scene *at = *state;
    const terrane_id enemy = id_placed("first-enemy");
    harness_teleport(at->rig, at->ann, -30, 26);
    const terrane_id corpse = (terrane_id)act_well(at, (terrane_action){.name = "kill", .target = enemy}).as.integer;
    assert_false(harness_prop(at->bob, enemy, "alive").as.flag);
    assert_non_null(terrane_client_object(at->bob->client, corpse));

    harness_admin(at->rig, "time advance 601");
    harness_run(at->rig, 2);
    assert_true(harness_prop(at->bob, enemy, "alive").as.flag);
    assert_null(terrane_client_object(at->bob->client, corpse));
    assert_int_equal(terrane_client_world_time_us(at->bob->client),
                     world_get_clock(game_world(harness_game(at->rig))).now_us);
}

static void an_action_out_of_reach_is_refused_and_changes_nothing(void **state) {
    const scene *at = *state;
    const terrane_id chests[] = {harness_spawn(at->rig, "chest", 60, 60), harness_spawn(at->rig, "chest", 5000, 0)};
    for (size_t i = 0; i < COUNT_OF(chests); i++) {
        const terrane_reply reply =
            harness_act(at->rig, at->ann, (terrane_action){.name = "open", .target = chests[i]});
        assert_int_equal(reply.outcome, TERRANE_REFUSED);
        assert_int_equal(reply.result.type, TERRANE_TEXT);
        const json_t *chest = json_object_get(harness_admin(at->rig, "object %ju", (uintmax_t)chests[i]), "object");
        assert_true(json_is_false(json_object_get(json_object_get(chest, "props"), "opened")));
    }
}

static void what_was_confirmed_is_there_after_a_crash(void **state) {
    const scene *at = *state;
    const terrane_id rock = id_placed("first-rock");
    harness_teleport(at->rig, at->ann, -5, -8);
    act_well(at, (terrane_action){.name = "destroy", .target = rock});
    harness_crash(at->rig);
    HARNESS_AWAIT(at->rig, terrane_client_state(at->bob->client) == TERRANE_RECONNECTING);
    harness_start(at->rig);
    harness_await_view(at->rig, at->bob);
    assert_null(terrane_client_object(at->bob->client, rock));
    assert_non_null(terrane_client_object(at->bob->client, id_placed("first-tower")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(players_see_each_other_by_name),
        cmocka_unit_test(a_chest_that_one_opens_is_open_for_both),
        cmocka_unit_test(a_moved_crate_rests_exactly_where_it_was_put),
        cmocka_unit_test(a_felled_tree_is_gone_for_both),
        cmocka_unit_test(a_built_house_appears_under_the_id_in_the_reply),
        cmocka_unit_test(a_killed_enemy_leaves_a_corpse_and_returns),
        cmocka_unit_test(an_action_out_of_reach_is_refused_and_changes_nothing),
        cmocka_unit_test(what_was_confirmed_is_there_after_a_crash),
    };
    return cmocka_run_group_tests(tests, set_scene, strike_scene);
}
