#include "bots_run.h"

static void items_add_up_after_200_bots_trade_loot_and_disconnect(void **state) {
    (void)state;
    bots_check_conservation("200", "CONSERVATION_S=15");
}

static void a_rule_that_duplicates_is_caught(void **state) {
    (void)state;
    bots_check_duplication_is_caught("50", "CONSERVATION_S=3");
}

static void the_shipped_scripts_pass_in_a_crowd(void **state) {
    (void)state;
    bots_check_shipped_scripts("101");
    bots_check_body_scripts("51");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(items_add_up_after_200_bots_trade_loot_and_disconnect),
        cmocka_unit_test(a_rule_that_duplicates_is_caught),
        cmocka_unit_test(the_shipped_scripts_pass_in_a_crowd),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
