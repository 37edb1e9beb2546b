#include "bots_run.h"

static void the_shipped_scripts_pass(void **state) {
    (void)state;
    bots_check_shipped_scripts("3"); /* A pair of traders, and one alone. */
}

static void items_add_up_among_a_few_bots(void **state) {
    (void)state;
    bots_check_conservation("16", "CONSERVATION_S=5");
}

static void a_wrecked_village_is_reverted_while_others_build(void **state) {
    (void)state;
    static const char program[] = SIM_PROGRAM, script[] = TESTING_SOURCE_DIR "/client-sim/bots/raid.lua";
    sim_run run = sim_start(WORDS(program, "run", script), NULL);
    bots_assert_passed(&run);
}

static void a_merchant_plays_caravans(void **state) {
    (void)state;
    static const char program[] = SIM_PROGRAM, world[] = TESTING_SOURCE_DIR "/worlds/caravans",
                      script[] = TESTING_SOURCE_DIR "/worlds/caravans/bots/merchant.lua";
    sim_run run = sim_start(WORDS(program, "run", script, "--world", world), NULL);
    bots_assert_passed(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_shipped_scripts_pass),
        cmocka_unit_test(items_add_up_among_a_few_bots),
        cmocka_unit_test(a_wrecked_village_is_reverted_while_others_build),
        cmocka_unit_test(a_merchant_plays_caravans),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
