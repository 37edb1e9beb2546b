/* SIMULATION_SEEDS runs that many seeds, from SIMULATION_FIRST_SEED. A single one prints all that happens. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

#include "simulation.h"
#include "testing.h"

#define DEFAULT_SEEDS 300

static char replay_hint[128]; /* A global, since an assertion or a sanitizer ends the process from anywhere. */

static void print_replay_hint(void) {
    if (write(STDERR_FILENO, replay_hint, strlen(replay_hint)) >= 0) {
        replay_hint[0] = '\0';
    }
}

static void on_abort(int number) {
    (void)number;
    print_replay_hint();
}

static int after_test(void **state) {
    (void)state;
    print_replay_hint();
    return 0;
}

static simulation_totals run_seeds(uint64_t first, uint64_t count, bool traced) {
    simulator host = simulator_make();
    host.traced = traced;
    for (uint64_t seed = first; seed < first + count; seed++) {
        snprintf(replay_hint, sizeof(replay_hint),
                 "seed %" PRIu64 " failed. Replay it with: ./dev simulate 1 %" PRIu64 "\n", seed, seed);
        simulator_run(&host, seed);
    }
    replay_hint[0] = '\0';
    simulator_free(&host);
    return host.totals;
}

static uint64_t setting(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    return text != NULL ? strtoull(text, NULL, 10) : otherwise;
}

static void a_seed_replays_every_packet_and_record(void **state) {
    (void)state;
    const uint64_t digest = run_seeds(1, 10, false).digest;
    assert_int_not_equal(run_seeds(11, 10, false).digest, digest);
    assert_int_equal(run_seeds(1, 10, false).digest, digest);
}

static void the_world_agrees_with_the_model(void **state) {
    (void)state;
    const uint64_t count = setting("SIMULATION_SEEDS", DEFAULT_SEEDS), first = setting("SIMULATION_FIRST_SEED", 1);
    assert_true(count > 0);
    const simulation_totals totals = run_seeds(first, count, count == 1);
    print_message("%" PRIu64 " seeds from %" PRIu64 ": %" PRIu64 " deeds confirmed, %" PRIu64 " refused and %" PRIu64
                  " unanswered; %" PRIu64 " logins, %" PRIu64 " crashes, %" PRIu64 " stops; digest %016" PRIx64 "\n",
                  count, first, totals.confirmed, totals.refused, totals.unknown, totals.logins, totals.crashes,
                  totals.stops, totals.digest);
    if (count >= DEFAULT_SEEDS) { /* A storm that lets nothing through would show nothing. */
        assert_true(totals.confirmed > 10 * count && totals.unknown > count);
    }
}

int main(void) {
    signal(SIGABRT, on_abort);
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_set_death_callback(print_replay_hint);
#endif
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(the_world_agrees_with_the_model, after_test),
        cmocka_unit_test_teardown(a_seed_replays_every_packet_and_record, after_test),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
