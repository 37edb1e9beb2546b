/* terrane-sim load against real servers. No test here judges a time. */
#include "sim_run.h"
#include "support/memory.h"

#define FAULTY_SIM (TESTING_BIN_DIR "/../test-bin/faulty/terrane-sim")
#define LOAD(program, bots, scenario)                                                                                  \
    program, "load", "--json", "--seconds", "2", "--bots", bots, "--scenario", scenario

static double figure(const sim_run *run, const char *key) {
    assert_true(json_is_number(json_object_get(run->result, key)));
    return json_number_value(json_object_get(run->result, key));
}

static void expect_success(sim_run *run, int bots) {
    sim_wait(run);
    if (run->exit_status != 0) {
        fail_msg("%s", run->err);
    }
    assert_int_equal(figure(run, "bots_connected"), bots);
    assert_true(json_is_true(json_object_get(run->result, "mirrors_match")));
    assert_true(figure(run, "mirror_objects") > 100 && figure(run, "server_cpu_us_per_client_tick") > 0);
    assert_true(json_number_value(json_object_get(json_object_get(run->result, "tick_ms"), "p99")) > 0);
    assert_true(sim_left_no_files(run));
}

static void every_scenario_plays_and_is_measured(void **state) {
    (void)state;
    sim_run spread = sim_start(WORDS(LOAD(SIM_PROGRAM, "10", "spread"), "--all-movers"), NULL);
    sim_run churn = sim_start(WORDS(LOAD(SIM_PROGRAM, "10", "churn")), NULL);
    expect_success(&spread, 10);
    expect_success(&churn, 10);
    sim_run crowd = sim_start(WORDS(LOAD(SIM_PROGRAM, "10", "crowd")), NULL);
    sim_run roam = sim_start(WORDS(LOAD(SIM_PROGRAM, "2", "roam")), NULL);
    sim_run storm = sim_start(WORDS(LOAD(SIM_PROGRAM, "10", "storm")), NULL);
    expect_success(&crowd, 10);
    expect_success(&roam, 2);
    expect_success(&storm, 10);

    assert_in_range(figure(&spread, "updates_per_client_tick"), 25, 55); /* 9 players and 40 critters, most in view. */
    assert_in_range(figure(&spread, "bytes_per_update_on_ground"), 4, 5);
    assert_in_range(figure(&crowd, "updates_per_client_tick"), 5, 10);
    assert_true(figure(&churn, "actions") > 0 && figure(&churn, "actions_refused") == 0);
    assert_true(figure(&roam, "updates_per_client_tick") == 0 && figure(&roam, "speed_m_per_s") > 6);
    sim_run *runs[] = {&spread, &churn, &crowd, &roam, &storm};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        sim_free(runs[i]);
    }
}

static void the_mirrors_catch_a_server_that_sends_too_little(void **state) {
    (void)state;
    sim_run run = sim_start(WORDS(LOAD(FAULTY_SIM, "10", "crowd")), "PLANTED_FAULT=movers-unsent");
    sim_wait(&run);
    assert_int_equal(run.exit_status, 1);
    assert_true(json_is_false(json_object_get(run.result, "mirrors_match")));
    assert_true(figure(&run, "nearest_missed") > 0 && figure(&run, "longest_unsent_ticks") > 20);
    sim_free(&run);
}

static void wrong_usage_names_what_is_allowed(void **state) {
    (void)state;
    sim_run run = sim_start(WORDS(SIM_PROGRAM, "load", "--scenario", "stampede"), NULL);
    sim_wait(&run);
    assert_int_equal(run.exit_status, 2);
    assert_string_equal(run.err, "terrane-sim: --scenario must be spread, crowd, roam, churn or storm\n");
    sim_free(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_scenario_plays_and_is_measured),
        cmocka_unit_test(the_mirrors_catch_a_server_that_sends_too_little),
        cmocka_unit_test(wrong_usage_names_what_is_allowed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
