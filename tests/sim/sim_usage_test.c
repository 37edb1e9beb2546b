/* terrane-sim's command line, and how it fails. */
#include <signal.h>
#include <string.h>

#include "sim_run.h"

static void assert_says(const char *const words[], int exit_status, const char *text) {
    sim_run run = sim_start(words, NULL);
    sim_wait(&run);
    testing_assert_contains(exit_status == 0 ? run.out : run.err, text);
    assert_int_equal(run.exit_status, exit_status);
    if (exit_status == 2) {
        assert_string_equal(strchr(run.err, '\n'), "\n");
        assert_string_equal(run.out, "");
    }
    assert_true(sim_left_no_files(&run));
    sim_free(&run);
}

static void help_and_version_go_to_stdout(void **state) {
    (void)state;
    assert_says(WORDS(SIM_PROGRAM, "--help"), 0, "terrane-sim walk --km 100");
    assert_says(WORDS(SIM_PROGRAM, "walk", "--help"), 0, "--server HOST:PORT");
    assert_says(WORDS(SIM_PROGRAM, "--version"), 0, "terrane-sim " TERRANE_VERSION);
    assert_says(WORDS(SIM_PROGRAM, "walk", "--version"), 0, "terrane-sim " TERRANE_VERSION);
}

static void wrong_usage_gets_one_line_and_status_2(void **state) {
    (void)state;
    assert_says(WORDS(SIM_PROGRAM, "stroll"), 2, "unknown command 'stroll'");
    assert_says(WORDS(SIM_PROGRAM, "walk", "--miles", "3"), 2, "unknown option '--miles'");
    assert_says(WORDS(SIM_PROGRAM, "walk", "-xy"), 2, "unknown option '-x'");
    assert_says(WORDS(SIM_PROGRAM, "walk", "--km"), 2, "--km needs a value");
    assert_says(WORDS(SIM_PROGRAM, "walk", "--km", "nan"), 2, "from 1 to 100000, not 'nan'");
    assert_says(WORDS(SIM_PROGRAM, "walk", "--km", "-5"), 2, "not '-5'");
    assert_says(WORDS(SIM_PROGRAM, "walk", "--km", "5km"), 2, "not '5km'");
    assert_says(WORDS(SIM_PROGRAM, "walk", "100"), 2, "unexpected argument '100'");
    assert_says(WORDS(SIM_PROGRAM, "walk", "--server", "a"), 2, "--server needs --admin");
    assert_says(WORDS(SIM_PROGRAM, "walk", "--admin", "b"), 2, "--admin needs --server");
    assert_says(WORDS(SIM_PROGRAM, "walk", "--server", "a", "--admin", "b", "--world", "c"), 2, "cannot go with");
}

static void a_server_that_cannot_be_had_is_explained(void **state) {
    (void)state;
    const testing_path folder = testing_make_folder(), missing = testing_join(&folder, "missing");
    assert_says(WORDS(SIM_PROGRAM, "walk", "--world", missing.text), 1, missing.text);
    assert_says(WORDS(SIM_PROGRAM, "walk", "--server", "a", "--admin", missing.text), 1, "no server answers");
    testing_remove_folder(&folder);
}

/* The folder goes only once the server has, so this shows that both are gone. */
static void assert_cleans_up_after(int signal_number, bool whole_group) {
    sim_run run = sim_start(WORDS(SIM_PROGRAM, "walk"), NULL);
    sim_await_progress(&run, "Changing");
    kill(whole_group ? -run.process : run.process, signal_number);
    sim_wait(&run);
    assert_int_equal(run.exit_status, 128 + signal_number);
    assert_true(sim_left_no_files(&run));
    sim_free(&run);
}

static void ctrl_c_or_a_crash_leaves_no_server_and_no_folder(void **state) {
    (void)state;
    assert_cleans_up_after(SIGINT, true);
    assert_cleans_up_after(SIGKILL, false);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(help_and_version_go_to_stdout),
        cmocka_unit_test(wrong_usage_gets_one_line_and_status_2),
        cmocka_unit_test(a_server_that_cannot_be_had_is_explained),
        cmocka_unit_test(ctrl_c_or_a_crash_leaves_no_server_and_no_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
