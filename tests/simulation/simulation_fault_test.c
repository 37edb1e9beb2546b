/* Plants a fault in the server, and sees the simulation catch it. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "accounts.h"
#include "planted.h"
#include "simulation.h"
#include "testing.h"

#define MAX_SEEDS 300

WRAP(accounts_recover);
WRAP(ledger_delete);
WRAP(ledger_is_durable);
WRAP(object_props_seen_by);
WRAP(replies_last_request);
WRAP(world_changes);

bool wrapped_accounts_recover(world *w, problem *why) {
    return planted("no-leave-after-a-crash") || real_accounts_recover(w, why);
}

void wrapped_ledger_delete(ledger *book, disk_table table, record_key key) {
    if (table != DISK_DIFFS || !planted("old-records-stay")) {
        real_ledger_delete(book, table, key);
    }
}

bool wrapped_ledger_is_durable(const ledger *book, uint64_t batch_number) {
    return real_ledger_is_durable(book, batch_number) || (batch_number <= book->committed && planted("early-replies"));
}

uint32_t wrapped_object_props_seen_by(const object *thing, terrane_id player_id) {
    const bool leaks = strcmp(object_kind(thing)->name, "chest") == 0 && planted("shared-secrets");
    return leaks ? UINT32_MAX : real_object_props_seen_by(thing, player_id);
}

uint32_t wrapped_replies_last_request(const reply_log *replies) {
    return planted("repeats-run-again") ? 0 : real_replies_last_request(replies);
}

const world_change *wrapped_world_changes(const world *w, size_t *count_out) {
    world_change *changes = (world_change *)real_world_changes(w, count_out);
    for (size_t i = 0; i < *count_out && world_get_clock(w).tick % 16 == 0 && planted("props-unsent"); i++) {
        changes[i].props_set = 0;
    }
    return changes;
}

typedef struct {
    char text[4096]; /* Empty if the run passed. */
} complaint;

static complaint run_with_fault(simulator *host, const char *fault, uint64_t seed) {
    FILE *output = tmpfile();
    assert_non_null(output);
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        setenv("PLANTED_FAULT", fault, 1);
        dup2(fileno(output), STDOUT_FILENO);
        dup2(fileno(output), STDERR_FILENO);
        setvbuf(stdout, NULL, _IONBF, 0);
        simulator_run(host, seed);
        _exit(0);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    complaint said = {0};
    const ssize_t size = pread(fileno(output), said.text, sizeof(said.text) - 1, 0);
    assert_int_equal(size > 0, status != 0);
    fclose(output);
    return said;
}

static void assert_is_caught(const char *fault, const char *expected) {
    simulator host = simulator_make();
    uint64_t seed = 0;
    complaint said = {0};
    while (strstr(said.text, expected) == NULL) {
        if (++seed > MAX_SEEDS) {
            fail_msg("no seed said \"%s\"; the last said \"%s\"", expected, said.text);
        }
        said = run_with_fault(&host, fault, seed);
    }
    print_message("caught by seed %" PRIu64 "\n", seed);
    assert_string_equal(run_with_fault(&host, fault, seed).text, said.text);
    assert_string_equal(run_with_fault(&host, "none", seed).text, "");
    simulator_free(&host);
}

static void a_reply_before_its_commit_is_caught(void **state) {
    (void)state;
    assert_is_caught("early-replies", "confirmed, but is lost");
}

static void a_repeat_that_runs_again_is_caught(void **state) {
    (void)state;
    assert_is_caught("repeats-run-again", "applied twice");
}

static void an_object_that_stays_where_it_was_is_caught(void **state) {
    (void)state;
    assert_is_caught("old-records-stay", "places of");
}

static void a_secret_that_is_sent_to_all_is_caught(void **state) {
    (void)state;
    assert_is_caught("shared-secrets", "was sent a secret");
}

static void a_join_without_its_leave_is_caught(void **state) {
    (void)state;
    assert_is_caught("no-leave-after-a-crash", "a second join before the leave");
}

static void a_change_that_is_not_sent_is_caught(void **state) {
    (void)state;
    assert_is_caught("props-unsent", "the client has the wrong");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reply_before_its_commit_is_caught),
        cmocka_unit_test(a_repeat_that_runs_again_is_caught),
        cmocka_unit_test(an_object_that_stays_where_it_was_is_caught),
        cmocka_unit_test(a_secret_that_is_sent_to_all_is_caught),
        cmocka_unit_test(a_join_without_its_leave_is_caught),
        cmocka_unit_test(a_change_that_is_not_sent_is_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
