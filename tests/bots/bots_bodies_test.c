#include "bots_run.h"

static void a_house_a_wolf_a_boat_and_a_bow_work_from_one_bot(void **state) {
    (void)state;
    bots_check_body_scripts("1");
}

static void a_bot_finds_its_way_round_and_out_of_a_house(void **state) {
    (void)state;
    static const char program[] = SIM_PROGRAM, script[] = TESTING_SOURCE_DIR "/tests/bots/detours.lua";
    sim_run run = sim_start(WORDS(program, "run", script, "--json"), NULL);
    sim_wait(&run);
    const json_int_t bots = json_integer_value(json_object_get(run.result, "bots"));
    bots_assert_passed(&run);
    assert_int_equal(bots, 3);
}

static void a_builder_that_is_walled_in_jumps_out(void **state) {
    (void)state;
    static const char program[] = SIM_PROGRAM, script[] = TESTING_SOURCE_DIR "/client-sim/bots/builder.lua";
    const testing_path world = bots_default_world_with(
        "terrane.on_join(function(player, is_new)\n"
        "    for _, side in ipairs(is_new and { { 1, 0 }, { -1, 0 }, { 0, 1 }, { 0, -1 } } or {}) do\n"
        "        terrane.spawn('crate', { x = player.position.x + side[1], z = player.position.z + side[2] })\n"
        "    end\n"
        "end)\n");
    sim_run run = sim_start(WORDS(program, "run", script, "--world", world.text), NULL);
    bots_assert_passed(&run);
    testing_remove_folder(&world);
}

static void the_default_rules_hold_at_their_edges(void **state) {
    (void)state;
    static const char program[] = SIM_PROGRAM, script[] = TESTING_SOURCE_DIR "/tests/bots/edges.lua";
    sim_run run = sim_start(WORDS(program, "run", script), NULL);
    bots_assert_passed(&run);
}

static void a_cellar_a_crow_and_a_loaded_cart_work_in_a_world_of_ones_own(void **state) {
    (void)state;
    static const char program[] = SIM_PROGRAM, script[] = TESTING_SOURCE_DIR "/tests/bots/yard.lua";
    static const char world[] = TESTING_SOURCE_DIR "/tests/bots/yard";
    sim_run run = sim_start(WORDS(program, "run", script, "--world", world), NULL);
    bots_assert_passed(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_house_a_wolf_a_boat_and_a_bow_work_from_one_bot),
        cmocka_unit_test(a_bot_finds_its_way_round_and_out_of_a_house),
        cmocka_unit_test(a_builder_that_is_walled_in_jumps_out),
        cmocka_unit_test(the_default_rules_hold_at_their_edges),
        cmocka_unit_test(a_cellar_a_crow_and_a_loaded_cart_work_in_a_world_of_ones_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
