/* Runs programs side by side, and reads what a walk reported. */
#ifndef SIM_RUN_H
#define SIM_RUN_H

#include <jansson.h>
#include <sys/types.h>

#include "admin_link.h"
#include "testing.h"

#define SIM_PROGRAM (TESTING_BIN_DIR "/terrane-sim")
#define SERVER_PROGRAM (TESTING_BIN_DIR "/terrane-server")
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    testing_path folder; /* Holds its output, and its TMPDIR, `tmp`. */
    pid_t process;       /* 0 once it has ended. It leads a process group, as it would in a terminal. */
    int exit_status;     /* 128 and the signal's number, if one ended it. */
    char *out, *err;
    json_t *result; /* Its output, if that is JSON. */
} sim_run;

/* `variable` is "NAME=VALUE" to add to the environment, or NULL. */
sim_run sim_start(const char *const words[], const char *variable);
void sim_wait(sim_run *run); /* May be called again. */
void sim_free(sim_run *run); /* Kills it if it is still running. */
void sim_run_to_success(const char *const words[]);
void sim_copy_default_world(const testing_path *folder); /* Which it makes, if need be. */

void sim_await_progress(const sim_run *run, const char *text); /* Until stderr holds it. */
json_t *sim_await_status(admin_link *admin, const char *path); /* Connects to a server once it has started. */
bool sim_left_no_files(const sim_run *run);

/* These wait for the run. The names of the checks in `skipped`, or of those that failed, with a space after each. */
typedef struct {
    char text[1024];
} check_names;

check_names sim_failed_checks(sim_run *run);
check_names sim_skipped_checks(sim_run *run);
void sim_assert_passed(sim_run *run);

#endif
