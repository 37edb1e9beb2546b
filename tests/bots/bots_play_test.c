#include "bots_run.h"

static void the_shipped_scripts_pass(void **state) {
    (void)state;
    bots_check_shipped_scripts("3"); /* A pair of traders, and one alone. */
}

static void items_add_up_among_a_few_bots(void **state) {
    (void)state;
    bots_check_conservation("16", "CONSERVATION_S=5");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_shipped_scripts_pass),
        cmocka_unit_test(items_add_up_among_a_few_bots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
