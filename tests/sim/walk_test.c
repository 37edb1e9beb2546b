/* Short walks through real servers. */
#include "sim_run.h"

#define MEMORY_CHECKS "server_memory_peak server_memory_home client_memory_peak client_memory_home "

static void a_short_walk_passes_and_reports_in_words(void **state) {
    (void)state;
    sim_run run = sim_start(WORDS(SIM_PROGRAM, "walk", "--km", "3"), "TERRANE_WORLD=meant-for-another-server");
    sim_wait(&run);
    testing_assert_contains(run.out, TERRANE_SANITIZED ? " 0 failed, 4 skipped." : " 0 failed, 0 skipped.");
    testing_assert_contains(run.out, "501 of 501 changes were there after kill -9");
    testing_assert_contains(run.out, "one was dead after 599.999999 s and alive");
    testing_assert_contains(run.out, "from 0 to 0.180555556 in 650.00 s"); /* 650 / 3,600 */
    testing_assert_contains(run.out, "from 500 to 370 in 650.00 s");
    testing_assert_contains(run.out, "75 m on, at 81.00000, -8.00000"); /* 50 s at 1.5 m/s, from x = 6. */
    testing_assert_contains(run.err, "100 %");
    assert_int_equal(run.exit_status, 0);
    assert_true(sim_left_no_files(&run));
    sim_free(&run);
}

static void a_server_whose_time_runs_can_be_walked_twice(void **state) {
    (void)state;
    const testing_path data = testing_make_folder(), socket = testing_join(&data, "admin.sock");
    sim_run server = sim_start(WORDS(SERVER_PROGRAM, "--data", data.text, "--listen", "127.0.0.1:0"), NULL);
    admin_link admin = {0};
    json_t *status = sim_await_status(&admin, socket.text);
    const char *address = json_string_value(json_object_get(status, "listen"));
    assert_non_null(address);

    for (int walk = 0; walk < 2; walk++) {
        sim_run run = sim_start(
            WORDS(SIM_PROGRAM, "walk", "--km", "2", "--server", address, "--admin", socket.text, "--json"), NULL);
        sim_assert_passed(&run);
        const check_names skipped = sim_skipped_checks(&run);
        assert_string_equal(skipped.text,
                            TERRANE_SANITIZED ? "restart_keeps_changes " MEMORY_CHECKS : "restart_keeps_changes ");
        sim_free(&run);
    }
    json_decref(status);
    admin_link_close(&admin);
    sim_free(&server);
    testing_remove_folder(&data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_short_walk_passes_and_reports_in_words),
        cmocka_unit_test(a_server_whose_time_runs_can_be_walked_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
