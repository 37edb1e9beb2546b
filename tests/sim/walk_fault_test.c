/* Plants a fault for each thing that the walk proves, and sees the matching checks fail, and no others. The walks
 * mostly wait for ticks, so they all run at once. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "sim_run.h"
#include "support/memory.h"

#define FAULTY_SIM (TESTING_BIN_DIR "/../test-bin/faulty/terrane-sim")
#define DEFAULT_WORLD (TESTING_SOURCE_DIR "/worlds/default")
#define WALK "walk", "--km", "3", "--json"

typedef struct {
    const char *name, *failing;
    /* One of these three. */
    const char *planted;            /* In the programs of faulty/. */
    const char *world_edit, *rules; /* A sed script for the default world.lua, and rules to add. */
    const char *server_script;      /* Runs before each start of the real server, with the data folder in $2. */

    testing_path folder;
    sim_run run;
} fault;

static fault faults[] = {
    {"a_flag_that_is_not_stored_fails_a", "flag_survives restart_keeps_changes ",
     .world_edit = "s/opened = { type = \"flag\"/&, ephemeral = true/"},
    {"data_that_is_lost_at_the_restart_fails_a",
     "timed_flag_survives restart_keeps_changes crop_grew camp_drained enemy_returned corpse_expired ",
     .server_script = "rm -rf \"$2\""},
    {"positions_in_floats_fail_b", "never_teleported prediction_exact millimetre_on_server millimetre_on_client ",
     .planted = "float-positions"},
    {"a_rebase_that_doubles_an_object_fails_c", "rebase_keeps_objects ", .planted = "rebase-doubles"},
    {"a_rebase_that_slips_by_one_unit_fails_c", "rebase_keeps_distances ", .planted = "rebase-slips"},
    {"a_server_that_leaks_ground_fails_d", "server_memory_peak server_memory_home ", .planted = "server-leaks"},
    {"a_client_that_leaks_ground_fails_d", "client_memory_peak client_memory_home ", .planted = "client-leaks"},
    {"other_rates_and_delays_fail_e",
     "timed_flag_survives restart_keeps_changes crop_grew camp_drained enemy_returned corpse_expired ",
     .world_edit = "s/every = 3600/every = 3601/; s/every = 5 /every = 5.01 /;"
                   "s/reset_after = 600/reset_after = 700/; s/lifetime = 300/lifetime = 700/"},
    {"a_merchant_who_is_a_millisecond_late_fails_e", "merchant_travelled ", .planted = "route-lags"},
    {"rules_that_store_footprints_fail_f", "walking_stores_nothing ",
     .world_edit = "s/^kind(\"rock\", {/& area = 16, props = { passed = { type = \"flag\" } },/",
     .rules = "terrane.on_enter('rock', function(rock) rock.passed = true end)\n"},
    {"storing_trampled_grass_fails_f", "ephemeral_not_stored ", .world_edit = "s/, ephemeral = true//"},
    {"an_edge_that_is_not_snapped_fails_g", "seams_match ", .planted = "east-edge-unsnapped"},
    {"a_parent_drawn_under_its_child_fails_g", "seams_match view_covered_once ", .planted = "parent-drawn-under-child"},
};

static sim_run walk_with_planted_fault(const fault *planned) {
    char variable[128];
    snprintf(variable, sizeof variable, "PLANTED_FAULT=%s", planned->planted);
    return sim_start(WORDS(FAULTY_SIM, WALK), variable);
}

static sim_run walk_in_edited_world(const fault *planned) {
    const testing_path world = testing_join(&planned->folder, "world"), file = testing_join(&world, "world.lua");
    sim_run_to_success(WORDS("cp", "-r", "--no-preserve=mode", DEFAULT_WORLD, world.text));
    sim_run_to_success(WORDS("sed", "-i", planned->world_edit, file.text));
    if (planned->rules) {
        testing_write_file(&world, "rules/fault.lua", planned->rules);
    }
    return sim_start(WORDS(SIM_PROGRAM, WALK, "--world", world.text), NULL);
}

/* A copy of terrane-sim has no server beside it, so it takes the script from PATH. */
static sim_run walk_with_server_script(const fault *planned) {
    char script[1024], variable[1024];
    const testing_path program = testing_join(&planned->folder, "terrane-sim");
    sim_run_to_success(WORDS("cp", SIM_PROGRAM, program.text));
    snprintf(script, sizeof script, "#!/bin/sh\n%s\nexec '%s' \"$@\"\n", planned->server_script, SERVER_PROGRAM);
    testing_write_file(&planned->folder, "path/terrane-server", script);
    assert_int_equal(chmod(testing_join(&planned->folder, "path/terrane-server").text, 0700), 0);
    snprintf(variable, sizeof variable, "PATH=%s/path:/usr/bin:/bin", planned->folder.text);
    return sim_start(WORDS(program.text, WALK), variable);
}

static bool is_skipped(const fault *planned) {
    return TERRANE_SANITIZED && strstr(planned->failing, "memory");
}

static int start_walks(void **state) {
    (void)state;
    for (fault *next = faults; next < faults + COUNT_OF(faults); next++) {
        if (!is_skipped(next)) {
            next->folder = testing_make_folder();
            next->run = next->planted      ? walk_with_planted_fault(next)
                        : next->world_edit ? walk_in_edited_world(next)
                                           : walk_with_server_script(next);
        }
    }
    return 0;
}

static void assert_fault_is_caught(void **state) {
    fault *planned = *state;
    if (is_skipped(planned)) {
        print_message("skipped: a sanitizer build does not judge memory\n");
        skip();
    }
    const check_names failed = sim_failed_checks(&planned->run);
    const int exit_status = planned->run.exit_status;
    sim_free(&planned->run);
    testing_remove_folder(&planned->folder);
    assert_string_equal(failed.text, planned->failing);
    assert_int_equal(exit_status, 1);
}

int main(void) {
    struct CMUnitTest tests[COUNT_OF(faults)];
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        tests[i] = (struct CMUnitTest){faults[i].name, assert_fault_is_caught, .initial_state = &faults[i]};
    }
    return cmocka_run_group_tests(tests, start_walks, NULL);
}
