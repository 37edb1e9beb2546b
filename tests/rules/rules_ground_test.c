/* Rules that change the ground. The small world is flat at height 0. */
#include "rules_rig.h"

#define HEIGHTS "local function at(x) return terrane.height(x, 40) end "

static void the_ground_rises_levels_and_returns(void **state) {
    rig *r = *state;
    assert_string_equal(rig_run_after(r, HEIGHTS,
                                      "terrane.raise_ground({ x = 0, z = 40 }, 4, 3, 4) "
                                      "return { at(0), at(-4), at(6), at(8) }"),
                        "[3,3,1.5,0]");
    rig_restart(r);
    assert_string_equal(rig_run_after(r, HEIGHTS,
                                      "terrane.level_ground({ x = 6, z = 40 }, 4) "
                                      "return { at(0), at(2), at(10), at(12) }"),
                        "[3,1.5,1.5,0]");
    assert_string_equal(rig_run_after(r, HEIGHTS,
                                      "terrane.level_ground({ x = 0, y = -2, z = 40 }, 0) "
                                      "terrane.raise_ground({ x = 2, z = 40 }, 1, -0.25) return { at(0), at(2) }"),
                        "[-2,1.25]");
    assert_string_equal(
        rig_run_after(r, HEIGHTS, "terrane.reset_ground({ x = 0, z = 40 }, 20) return { at(0), at(10) }"), "[0,0]");
    assert_int_equal(fake_disk_count(r->storage, DISK_GROUND), 0);
}

static void a_far_place_is_fetched_and_changed_once(void **state) {
    assert_string_equal(rig_run(*state, "terrane.raise_ground({ x = 0, z = 40 }, 2, 1) "
                                        "terrane.raise_ground({ x = -900000000, z = 128 }, 60, 2, 4) "
                                        "return { terrane.height(0, 40), terrane.height(-900000000, 128) }"),
                        "[1,2]");
}

static void a_body_walks_onto_the_new_ground(void **state) {
    rig *r = *state;
    rig_run(r, "terrane.raise_ground({ x = 0, z = 30 }, 4, 3, 12) "
               "terrane.spawn('dog', { x = 0, z = 10 }):go_to({ x = 0, z = 30 })");
    rig_tick(r, 200);
    const char *const look = "local dog = terrane.find({ x = 0, z = 30 }, 1, 'dog')[1] return dog.position.y";
    assert_string_equal(rig_run(r, look), "3");
}

static void a_standing_body_follows_the_ground_up_and_down(void **state) {
    rig *r = *state;
    const char *const look = "return { player.position.y, terrane.find(player, 3, 'dog')[1].position.y }";
    rig_run(r, "terrane.spawn('dog', { x = 0, z = 2 })");
    rig_tick(r, 60);
    rig_run(r, "terrane.raise_ground(player, 8, 5)");
    rig_tick(r, 60);
    assert_string_equal(rig_run(r, look), "[5,5]");
    rig_run(r, "terrane.raise_ground(player, 8, -7)");
    rig_tick(r, 60);
    assert_string_equal(rig_run(r, look), "[-2,-2]");
}

static void a_wrong_or_refused_change_leaves_the_ground_alone(void **state) {
    rig *r = *state;
    rig_assert_fails(r, "", "terrane.raise_ground(player, 4)", "the rise must be a number from -256 to 256 metres");
    rig_assert_fails(r, "", "terrane.raise_ground(player, 4, 0 / 0)", "the rise must be a number");
    rig_assert_fails(r, "", "terrane.level_ground(player, -1)", "the radius must be a number from 0 to 64 metres");
    rig_assert_fails(r, "", "terrane.reset_ground(player, 4, '2')", "the blend must be a number");
    rig_assert_fails(r, "", "terrane.raise_ground(player, 60, 1, 5)", "together can be at most 64 metres");
    testing_assert_contains(rig_run(r, "for _ = 1, 17 do terrane.raise_ground(player, 64, 1) end"), "at most 16 times");
    testing_assert_contains(rig_run(r, "for _ = 1, 2 do terrane.raise_ground(player, 4, 200) end"), "at most 256 m");
    assert_string_equal(rig_run(r, "return terrane.height(0, 0)"), "0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
#define TEST(name) cmocka_unit_test_setup_teardown(name, rig_open_small_world, rig_close)
        TEST(the_ground_rises_levels_and_returns),
        TEST(a_far_place_is_fetched_and_changed_once),
        TEST(a_body_walks_onto_the_new_ground),
        TEST(a_standing_body_follows_the_ground_up_and_down),
        TEST(a_wrong_or_refused_change_leaves_the_ground_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
