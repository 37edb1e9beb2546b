/* How long a full server takes to stop on SIGTERM, and whether everybody is told. */
#include <signal.h>
#include <sys/wait.h>

#include "populace.h"
#include "report.h"

#define PLAYERS 2000
#define PLAY_MS 5000
#define LAST_PACKETS_MS 500

static bool has_ended(const server_process *server) {
    siginfo_t ended = {0};
    return waitid(P_PID, (id_t)server->pid, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid != 0;
}

static size_t count_told(const herd *group) {
    size_t told = 0;
    for (size_t i = 0; i < group->count; i++) {
        told += terrane_client_reason(group->bots[i].client) == TERRANE_REASON_STOPPING;
    }
    return told;
}

/* Clients that do not answer are the worst case, since the server waits for them to acknowledge. */
static void measure(report *table, server_process *server, bool clients_answer) {
    server_require_tokens(server);
    server_start(server, NULL);
    populace bots;
    populace_gather(&bots, server, "spread", PLAYERS);
    populace_play(&bots, PLAY_MS);
    assert_int_equal(server_status(server, "players"), PLAYERS);

    const int64_t signalled_ms = process_now_ms();
    server_signal(server, SIGTERM);
    while (clients_answer && !has_ended(server) && process_now_ms() < signalled_ms + PROCESS_PATIENCE_MS) {
        herd_step(&bots.group);
    }
    assert_int_equal(server_wait(server), 0);
    const int64_t ended_ms = process_now_ms();
    testing_assert_contains(server_stderr(server), "everything is saved");
    report_add(table, (report_row){clients_answer ? "SIGTERM to exit 0" : "the same, with every client frozen", "s",
                                   (double)(ended_ms - signalled_ms) / 1000, .goal = REPORT_UNDER, .target = 5});
    if (clients_answer) {
        while (process_now_ms() < ended_ms + LAST_PACKETS_MS) {
            herd_step(&bots.group);
        }
        report_add(table, (report_row){"clients told that it is stopping", NULL, (double)count_told(&bots.group),
                                       .goal = REPORT_AT_LEAST, .target = PLAYERS});
    }
    populace_free(&bots);
}

static void stop(void **state) {
    server_process *servers = *state;
    report table = report_begin("Stopping with 2,000 players");
    measure(&table, &servers[0], true);
    measure(&table, &servers[1], false);
    assert_int_equal(report_end(&table), 0);
}

int main(void) {
    const struct CMUnitTest benchmarks[] = {SERVER_TEST(stop)};
    return cmocka_run_group_tests(benchmarks, NULL, NULL);
}
