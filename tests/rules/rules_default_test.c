/* The default world's actions. */
#include "rules_rig.h"

/* An object as a transaction saw it. With `spawn` set, one of that kind is first put at ann's feet. */
typedef struct {
    const char *spawn, *prop_name;
    terrane_id id;
    const char *kind_name; /* NULL if there is none. */
    pose at;
    terrane_value value;
    bool done;
} sighting;

static void run_sighting(void *context, txn *tx) {
    sighting *seen = context;
    const object *thing = txn_find(tx, seen->spawn ? id_player("ann") : seen->id);
    if (thing && seen->spawn) {
        thing = txn_spawn(tx, content_find_kind(txn_content(tx), seen->spawn, NULL), object_pose(thing));
    }
    if (thing && txn_pose(tx, thing, &seen->at)) {
        seen->id = object_id(thing);
        seen->kind_name = object_kind(thing)->name;
        if (seen->prop_name) {
            seen->value = txn_get(tx, thing, kind_find_prop(object_kind(thing), seen->prop_name, NULL));
        }
    }
}

static void end_sighting(void *context, const char *refusal) {
    assert_null(refusal);
    ((sighting *)context)->done = true;
}

static sighting submit(rig *r, sighting seen) {
    world_submit(r->w, (world_job){.context = &seen, .run = run_sighting, .done = end_sighting});
    rig_tick(r, 10);
    assert_true(seen.done);
    return seen;
}

static terrane_id spawn(rig *r, const char *kind_name) {
    return submit(r, (sighting){.spawn = kind_name}).id;
}

static sighting look(rig *r, terrane_id id, const char *prop_name) {
    return submit(r, (sighting){.id = id, .prop_name = prop_name});
}

static const char *act_on(rig *r, const char *name, terrane_id target) {
    return rig_act(r, &r->ann, (world_action){.name = name, .target = target});
}

static pose east_of_ann(rig *r, int64_t units) {
    return (pose){terrane_position_add(look(r, id_player("ann"), NULL).at.position, (terrane_vector){.x = units}),
                  {.yaw = 12345, .pitch = 1, .roll = 65535}};
}

static void assert_at(sighting seen, pose at) {
    assert_true(terrane_position_equal(seen.at.position, at.position));
    assert_memory_equal(&seen.at.rotation, &at.rotation, sizeof at.rotation);
}

static void a_chest_opens_and_closes(void **state) {
    const terrane_id chest = spawn(*state, "chest");
    assert_string_equal(act_on(*state, "open", chest), "nil");
    assert_true(look(*state, chest, "opened").value.as.flag);
    assert_string_equal(act_on(*state, "close", chest), "nil");
    assert_false(look(*state, chest, "opened").value.as.flag);
}

static void a_crate_moves_up_to_8_m(void **state) {
    rig *r = *state;
    world_action move = {.name = "move", .target = spawn(r, "crate"), .has_pose = true};
    move.at = east_of_ann(r, 8 * TERRANE_UNITS_PER_M + 1);
    assert_string_equal(rig_act(r, &r->ann, move), "refused: that position is out of reach (8 m)");
    move.at = east_of_ann(r, 8 * TERRANE_UNITS_PER_M);
    assert_string_equal(rig_act(r, &r->ann, move), "nil");
    assert_at(look(r, move.target, NULL), move.at);
}

static void building_keeps_the_pose_exactly_and_can_be_undone(void **state) {
    rig *r = *state;
    static const char *const kinds[] = {"house", "tower", "crate", "chest", "crop", "wall"};
    terrane_value pair[] = {terrane_text("kind"), terrane_text("enemy")};
    world_action build = {.name = "build", .has_pose = true, .arguments = terrane_map(pair, 1)};
    build.at = east_of_ann(r, 24 * TERRANE_UNITS_PER_M);
    testing_assert_contains(rig_act(r, &r->ann, build), "refused: you can build");
    build.at = east_of_ann(r, 7 * TERRANE_UNITS_PER_M + 1);
    assert_string_equal(act_on(r, "destroy", spawn(r, "tree")), "nil"); /* With the first 8, that makes 12 wood. */
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        pair[1] = terrane_text(kinds[i]);
        const sighting built = look(r, strtoull(rig_act(r, &r->ann, build), NULL, 10), NULL);
        assert_string_equal(built.kind_name, kinds[i]);
        assert_at(built, build.at);
        assert_string_equal(act_on(r, "destroy", built.id), "nil");
        assert_null(look(r, built.id, NULL).kind_name);
    }
    assert_string_equal(act_on(r, "destroy", spawn(r, "camp")), "refused: 'destroy' does not work on kind 'camp'");
}

static void an_enemy_dies_once_and_leaves_a_corpse(void **state) {
    rig *r = *state;
    const terrane_id enemy = spawn(r, "enemy");
    assert_string_equal(look(r, strtoull(act_on(r, "kill", enemy), NULL, 10), NULL).kind_name, "corpse");
    assert_false(look(r, enemy, "alive").value.as.flag);
    assert_string_equal(act_on(r, "kill", enemy), "refused: it is already dead");
}

static void grass_is_trampled(void **state) {
    const terrane_id grass = spawn(*state, "grass");
    assert_string_equal(act_on(*state, "trample", grass), "nil");
    assert_true(look(*state, grass, "trampled").value.as.flag);
}

static void only_a_ripe_crop_is_harvested(void **state) {
    rig *r = *state;
    const terrane_id crop = spawn(r, "crop");
    rig_advance(r, 3599);
    assert_string_equal(act_on(r, "harvest", crop), "refused: it is not ripe yet");
    rig_advance(r, 1);
    assert_string_equal(act_on(r, "harvest", crop), "nil");
    rig_advance(r, 900);
    assert_true(look(r, crop, "growth").value.as.number == 0.25);
}

static void chat_reaches_those_nearby(void **state) {
    rig *r = *state;
    terrane_value pair[] = {terrane_text("text"), terrane_text("100%s hello")};
    const world_action say = {.name = "say", .arguments = terrane_map(pair, 1)};
    assert_string_equal(rig_act(r, &r->ann, say), "nil");
    pair[1] = terrane_integer(5);
    assert_string_equal(rig_act(r, &r->ann, say), "refused: say needs a text of 1 to 256 bytes");
    assert_string_equal(rig_do(r, "say"), "refused: say needs a text of 1 to 256 bytes");
    assert_string_equal(rig_text(&r->events), "within 100 m: chat {from=\"ann\",text=\"100%s hello\"}\n");
}

static void read_ground(void *context, txn *tx) {
    txn_ground(tx, *(terrane_position *)context, context);
}

static void expect_success(void *context, const char *refusal) {
    (void)context;
    assert_null(refusal);
}

static int64_t ground_units(rig *r, terrane_position at) {
    world_submit(r->w, (world_job){.context = &at, .run = read_ground, .done = expect_success});
    rig_tick(r, 10);
    return terrane_position_units(at).y;
}

static void a_site_is_levelled_with_its_trees_unless_another_has_claimed_it(void **state) {
    rig *r = *state;
    const terrane_position tree = look(r, id_placed("first-tree"), NULL).at.position;
    world_action level = {.name = "level", .has_pose = true};
    level.at.position =
        terrane_position_add(tree, (terrane_vector){5 * TERRANE_UNITS_PER_M, 9 * TERRANE_UNITS_PER_M, 0});
    const int64_t site_units = ground_units(r, level.at.position), tree_units = ground_units(r, tree);
    assert_true(llabs(site_units - tree_units) > TERRANE_UNITS_PER_HEIGHT_STEP);

    /* Its land ends 13 m from the site, where the banks would still reach. */
    const terrane_value pair[] = {terrane_text("kind"), terrane_text("claim")};
    const world_action claim = {.name = "build",
                                .has_pose = true,
                                .at = east_of_ann(r, 24 * TERRANE_UNITS_PER_M),
                                .arguments = terrane_map(pair, 1)};
    rig_player bob = {0};
    rig_join(r, &bob, "bob");
    const terrane_id claimed = strtoull(rig_act(r, &bob, claim), NULL, 10);
    assert_string_equal(look(r, claimed, NULL).kind_name, "claim");
    assert_string_equal(rig_act(r, &r->ann, level), "refused: someone else has claimed this land");
    assert_int_equal(ground_units(r, tree), tree_units);

    rig_act(r, &bob, level);
    assert_true(llabs(ground_units(r, tree) - site_units) <= TERRANE_UNITS_PER_HEIGHT_STEP / 2);
    assert_int_equal(terrane_position_units(look(r, id_placed("first-tree"), NULL).at.position).y,
                     ground_units(r, tree));
    rig_leave(r, &bob);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chest_opens_and_closes),
        cmocka_unit_test(a_crate_moves_up_to_8_m),
        cmocka_unit_test(building_keeps_the_pose_exactly_and_can_be_undone),
        cmocka_unit_test(an_enemy_dies_once_and_leaves_a_corpse),
        cmocka_unit_test(grass_is_trampled),
        cmocka_unit_test(only_a_ripe_crop_is_harvested),
        cmocka_unit_test(chat_reaches_those_nearby),
        cmocka_unit_test(a_site_is_levelled_with_its_trees_unless_another_has_claimed_it),
    };
    return cmocka_run_group_tests(tests, rig_open_default_world, rig_close);
}
