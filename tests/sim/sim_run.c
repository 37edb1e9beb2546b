#include "sim_run.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "process.h"
#include "support/bytes.h"
#include "support/memory.h"

#define PATIENCE_US (60 * US_PER_S)
#define POLL_PERIOD_US 20000

static char *read_output(const sim_run *run, const char *name) {
    return testing_read_file(testing_join(&run->folder, name).text);
}

sim_run sim_start(const char *const words[], const char *variable) {
    sim_run run = {.folder = testing_make_folder()};
    const testing_path tmp = testing_join(&run.folder, "tmp");
    assert_int_equal(mkdir(tmp.text, 0700), 0);
    testing_write_file(&run.folder, "out", "");
    testing_write_file(&run.folder, "err", "");
    fflush(NULL);
    run.process = fork();
    assert_true(run.process >= 0);
    if (run.process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        setpgid(0, 0);
        signal(SIGINT, SIG_DFL);
        setenv("TMPDIR", tmp.text, 1);
        if (variable) {
            putenv((char *)variable);
        }
        if (freopen(testing_join(&run.folder, "out").text, "w", stdout) &&
            freopen(testing_join(&run.folder, "err").text, "w", stderr)) {
            execvp(words[0], (char *const *)words);
        }
        _exit(127);
    }
    return run;
}

void sim_wait(sim_run *run) {
    if (run->process == 0) {
        return;
    }
    int status;
    assert_int_equal(waitpid(run->process, &status, 0), run->process);
    run->process = 0;
    run->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    run->out = read_output(run, "out");
    run->err = read_output(run, "err");
    run->result = json_loads(run->out, 0, NULL);
}

void sim_free(sim_run *run) {
    if (run->process != 0) {
        kill(run->process, SIGKILL);
        sim_wait(run);
    }
    free(run->out);
    free(run->err);
    json_decref(run->result);
    testing_remove_folder(&run->folder);
}

void sim_run_to_success(const char *const words[]) {
    sim_run run = sim_start(words, NULL);
    sim_wait(&run);
    if (run.exit_status != 0) {
        fail_msg("%s exited with %d: %s", words[0], run.exit_status, run.err);
    }
    sim_free(&run);
}

void sim_copy_default_world(const testing_path *folder) {
    static const char original[] = TESTING_SOURCE_DIR "/worlds/default/.";
    sim_run_to_success(WORDS("cp", "-R", original, folder->text));
}

void sim_await_progress(const sim_run *run, const char *text) {
    const int64_t deadline_us = process_now_us() + PATIENCE_US;
    for (bool found = false; !found; process_pause_us(POLL_PERIOD_US)) {
        char *err = read_output(run, "err");
        found = strstr(err, text) != NULL;
        if (!found && process_now_us() > deadline_us) {
            fail_msg("no '%s' in: %s", text, err);
        }
        free(err);
    }
}

bool sim_left_no_files(const sim_run *run) {
    const int64_t deadline_us = process_now_us() + PATIENCE_US;
    while (rmdir(testing_join(&run->folder, "tmp").text) != 0) {
        if (process_now_us() > deadline_us) {
            return false;
        }
        process_pause_us(POLL_PERIOD_US);
    }
    return true;
}

static check_names list_checks(sim_run *run, const char *list) {
    sim_wait(run);
    if (!run->result || json_object_get(run->result, "error")) {
        fail_msg("the walk did not finish: %s", run->err);
    }
    check_names names = {0};
    const json_t *checks = json_object_get(run->result, list);
    for (size_t i = 0; i < json_array_size(checks); i++) {
        const json_t *check = json_array_get(checks, i);
        const char *name = json_string_value(json_object_get(check, "name"));
        if (!json_is_true(json_object_get(check, "ok"))) {
            print_message("%s: %s\n", name, json_string_value(json_object_get(check, "detail")));
            snprintf(names.text + strlen(names.text), sizeof names.text - strlen(names.text), "%s ", name);
        }
    }
    return names;
}

check_names sim_failed_checks(sim_run *run) {
    return list_checks(run, "checks");
}

check_names sim_skipped_checks(sim_run *run) {
    return list_checks(run, "skipped");
}

void sim_assert_passed(sim_run *run) {
    const check_names failed = sim_failed_checks(run);
    assert_string_equal(failed.text, "");
    assert_int_equal(run->exit_status, 0);
    assert_true(json_array_size(json_object_get(run->result, "checks")) >= 18);
}

json_t *sim_await_status(admin_link *admin, const char *path) {
    failure why = {0};
    for (int attempt = 0; attempt < 1000 && !admin_link_open(admin, path, &why); attempt++) {
        process_pause_us(20000);
    }
    return admin_link_ask(admin, &why, "status");
}
