/* What the journal costs, how fast `history` reads it, and that it stops growing. See docs/performance.md. */
#include <inttypes.h>
#include <time.h>

#include "report.h"
#include "server_process.h"
#include "workload.h"

#define OBJECTS 100000
#define ROUNDS 10
#define CHANGES_PER_ROUND 200000 /* A million entries in all. */
#define BOUND_MB 20
#define TICK_MS 50

static workload *open_built(const server_process *server, const char *name, int64_t journal_mb) {
    const testing_path data = testing_join(&server->folder, name);
    workload *load =
        workload_open(&data, (world_def){.wall_us = time(NULL) * 1000000, .journal = {DAY_MS, journal_mb * 1000000}});
    workload_build(load, OBJECTS, true);
    return load;
}

/* By turns, so that both meet the same machine. */
static terrane_id measure_cost(report *table, const server_process *server) {
    workload *loads[2] = {open_built(server, "plain", 0), open_built(server, "data", 1000)};
    double seconds[2] = {0}, cpu_us[2] = {0};
    for (int round = 0; round < 2 * ROUNDS; round++) {
        const workload_rate rate = workload_change(loads[round % 2], CHANGES_PER_ROUND, false);
        seconds[round % 2] += CHANGES_PER_ROUND / rate.per_s;
        cpu_us[round % 2] += rate.cpu_us / ROUNDS;
    }
    const double changes = ROUNDS * CHANGES_PER_ROUND, bytes = (double)world_get_stats(loads[1]->w).journal_bytes;
    const terrane_id sample = loads[1]->ids.items[0];
    workload_close(loads[0]);
    workload_close(loads[1]);
    report_add(table, (report_row){"durable changes", "/s", changes / seconds[1], "no journal", changes / seconds[0],
                                   REPORT_AT_LEAST, 0.75 * changes / seconds[0]});
    report_add(table, (report_row){"CPU for each, all threads", "us", cpu_us[1], "no journal", cpu_us[0], REPORT_UNDER,
                                   cpu_us[0] / 0.75});
    report_add(table, (report_row){.figure = "journal for each", .unit = "B", .measured = bytes / changes});
    return sample;
}

static void measure_search(report *table, server_process *server, const char *figure, const char *options) {
    const double before_ms = server_cpu_ms(server);
    const int64_t began_ms = process_now_ms();
    assert_true(json_is_array(json_object_get(server_ask(server, "history %s", options), "changes")));
    const double took_ms = (double)(process_now_ms() - began_ms);
    report_add(table,
               (report_row){figure, "ms", took_ms, "CPU", server_cpu_ms(server) - before_ms, REPORT_UNDER, 1000});
}

static void cost_and_history(void **state) {
    server_process *server = *state;
    report table = report_begin("A journal of 1,000,000 entries");
    char by_object[64];
    snprintf(by_object, sizeof by_object, "--object %" PRIu64, measure_cost(&table, server));
    server_start(server, NULL);
    const json_t *newest = json_array_get(json_object_get(server_ask(server, "history --limit 1"), "changes"), 0);
    assert_true(json_integer_value(json_object_get(newest, "entry")) >= ROUNDS * CHANGES_PER_ROUND / 2);
    measure_search(&table, server, "history by object", by_object);
    measure_search(&table, server, "history by place", "--near 8,8,1");
    measure_search(&table, server, "history by an actor with no entry", "--actor nobody");
    measure_search(&table, server, "history of the last 1,000", "--limit 1000");
    report_add(&table, (report_row){"longest stall, thread CPU", "ms", server_status(server, "longest_stall_cpu_ms"),
                                    "by the clock", server_status(server, "longest_stall_ms"), REPORT_UNDER, TICK_MS});
    report_add(&table, (report_row){"late ticks", NULL, server_status(server, "late_ticks"), "of",
                                    server_status(server, "tick"), REPORT_AT_MOST, 0});
    server_stop(server);
    assert_int_equal(report_end(&table), 0);
}

static void bound(void **state) {
    const server_process *server = *state;
    const testing_path data = testing_join(&server->folder, "data");
    report table = report_begin("A journal bounded at 20 MB");
    workload *load = open_built(server, "data", BOUND_MB);
    workload_change(load, ROUNDS * CHANGES_PER_ROUND / 2, false);
    const double early_mb = workload_disk_mb(&data);
    workload_change(load, ROUNDS * CHANGES_PER_ROUND, false);
    report_add(&table, (report_row){"on disk after 3,000,000 changes", "MB", workload_disk_mb(&data), "after 1,000,000",
                                    early_mb, REPORT_UNDER, 1.05 * early_mb});
    report_add(&table, (report_row){"journal_bytes", "MB", (double)world_get_stats(load->w).journal_bytes / 1e6,
                                    .goal = REPORT_UNDER, .target = 1.05 * BOUND_MB});
    workload_close(load);
    assert_int_equal(report_end(&table), 0);
}

/* As in store_bench.c. */
int main(int argc, char **argv) {
    const struct CMUnitTest benchmarks[] = {SERVER_TEST(cost_and_history), SERVER_TEST(bound)};
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    return cmocka_run_group_tests(benchmarks, NULL, NULL);
}
