/* What timed objects cost a real server while they sleep, and when many fall due at once. See docs/performance.md. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"
#include "server_process.h"

#define YEAR_S (365 * 86400)
#define CELL_M 128
#define TICK_MS 50
#define IDLE_US 11000000 /* Two rounds of the slow timer, and one trim of the heap. */
#define ADVANCE_PATIENCE_MS 600000
#define EMPTY_ADVANCES 20

typedef struct {
    const char *name;
    int rows, cells_per_row;
    int per_cell; /* Up to 250, or a multiple of that. */
    int due_s;    /* Of every named timer. */
    bool mixed;   /* Resets and rates too, a third of each. */
} layout;

static int count_of(layout field) {
    return field.rows * field.cells_per_row * field.per_cell;
}

static void append_file(buffer *text, const char *path) {
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    char chunk[4096];
    const char *line;
    while ((line = fgets(chunk, sizeof chunk, file)) != NULL) {
        buffer_append(text, line, strlen(line));
    }
    fclose(file);
}

static void join_files(const server_process *server, const char *name, const char *const *paths) {
    buffer text = {0};
    for (; *paths != NULL; paths++) {
        append_file(&text, *paths);
    }
    buffer_append(&text, "", 1);
    testing_write_file(&server->folder, name, (const char *)text.data);
    buffer_free(&text);
}

static void start(server_process *server) {
    server_start(server, WORDS("--world", "world"));
}

static void start_afresh(server_process *server) {
    testing_remove_folder(&server->folder);
    server->folder = testing_make_folder();
    join_files(
        server, "world/world.lua",
        WORDS(TESTING_SOURCE_DIR "/worlds/default/world.lua", TESTING_SOURCE_DIR "/tests/bench/timers/kinds.lua"));
    join_files(server, "world/rules/sowing.lua", WORDS(TESTING_SOURCE_DIR "/tests/bench/timers/rules/sowing.lua"));
    start(server);
}

/* Returns the processor time that it took. */
static double advance(server_process *server, int by_s) {
    const double before_ms = server_cpu_ms(server);
    server_send(server, "time advance %d", by_s);
    const json_t *ok = json_object_get(server_receive(server, ADVANCE_PATIENCE_MS), "ok");
    assert_true(json_is_true(ok));
    return server_cpu_ms(server) - before_ms;
}

static void sow(server_process *server, layout field) {
    const int per_row = field.cells_per_row * field.per_cell;
    for (int row = 0; row < field.rows; row++) {
        server_send(server, "spawn sower 1 0 %d left=%d per_cell=%d due=%d mixed=%s", row * CELL_M + 1, per_row,
                    field.per_cell, field.due_s, field.mixed ? "true" : "false");
    }
    for (int row = 0; row < field.rows; row++) {
        server_expect_ok(server);
    }
    advance(server, per_row);
    assert_int_equal((int)server_status(server, "diffs"), count_of(field));
}

static void add_row(report *table, const char *scene, report_row row) {
    char figure[128];
    snprintf(figure, sizeof figure, "%s: %s", scene, row.figure);
    row.figure = figure;
    report_add(table, row);
}

static void measure_idle(report *table, const char *scene, const server_process *full, const server_process *empty) {
    const double full_before_ms = server_cpu_ms(full), empty_before_ms = server_cpu_ms(empty);
    const int64_t began_ms = process_now_ms();
    process_sleep_us(IDLE_US);
    const double percent_per_ms = 100 / (double)(process_now_ms() - began_ms);
    const double full_percent = (server_cpu_ms(full) - full_before_ms) * percent_per_ms;
    const double empty_percent = (server_cpu_ms(empty) - empty_before_ms) * percent_per_ms;
    const double empty_mb = server_rss_anon_mb(empty);
    add_row(
        table, scene,
        (report_row){"added RssAnon", "MB", server_rss_anon_mb(full) - empty_mb, "empty", empty_mb, REPORT_UNDER, 16});
    add_row(table, scene,
            (report_row){"added share of a core", "%", full_percent - empty_percent, "empty", empty_percent,
                         REPORT_UNDER, 1});
}

static void measure_empty_year(report *table, server_process *server) {
    double second_ms = 0, year_ms = 0;
    for (int i = 0; i < EMPTY_ADVANCES; i++) {
        second_ms += advance(server, 1) / EMPTY_ADVANCES;
        year_ms += advance(server, YEAR_S) / EMPTY_ADVANCES;
    }
    assert_int_equal((int)server_status(server, "timers_run"), 0);
    report_add(table, (report_row){"a year with nothing due: CPU", "ms", year_ms, "a second", second_ms, REPORT_UNDER,
                                   2 * second_ms});
}

static void measure_sleep(report *table, server_process *full, server_process *empty) {
    start_afresh(full);
    start_afresh(empty);
    sow(full, (layout){.rows = 200, .cells_per_row = 250, .per_cell = 20, .due_s = 50 * YEAR_S, .mixed = true});
    measure_idle(table, "1,000,000 asleep, just made", full, empty);
    server_stop(full);
    start(full);
    measure_idle(table, "1,000,000 asleep, after a restart", full, empty);
    measure_empty_year(table, full);
    server_stop(full);
    server_stop(empty);
}

/* Advances a year, in which all the field's timers fall due at one instant. Returns the processor time. */
static double measure_burst(report *table, server_process *server, layout field) {
    field.due_s = YEAR_S / 2;
    start_afresh(server);
    sow(server, field);
    server_stop(server);
    start(server); /* So that its status tells only of the burst. */

    const int64_t began_ms = process_now_ms();
    const double used_ms = advance(server, YEAR_S);
    const double took_s = (double)(process_now_ms() - began_ms) / 1000;
    while (server_status(server, "objects_in_memory") > 0) { /* Freeing the cells is part of the work. */
        process_sleep_us(TICK_MS * INT64_C(1000));
    }
    assert_int_equal((int)server_status(server, "timers_run"), count_of(field) / (field.mixed ? 3 : 1));
    assert_int_equal(json_array_size(json_object_get(server_ask(server, "timers parked"), "timers")), 0);

    add_row(table, field.name,
            (report_row){"longest stall, thread CPU", "ms", server_status(server, "longest_stall_cpu_ms"),
                         "by the clock", server_status(server, "longest_stall_ms"), REPORT_UNDER, TICK_MS});
    add_row(table, field.name,
            (report_row){.figure = "late ticks, by the clock",
                         .measured = server_status(server, "late_ticks"),
                         .baseline_name = "of",
                         .baseline = server_status(server, "tick")});
    add_row(table, field.name, (report_row){.figure = "all have run after", .unit = "s", .measured = took_s});
    server_stop(server);
    return used_ms;
}

static void measure_bursts(report *table, server_process *server) {
    measure_burst(table, server, (layout){"100,000 due in 25 cells", .rows = 25, .cells_per_row = 1, .per_cell = 4000});
    measure_burst(table, server,
                  (layout){"100,000 of 300,000 due in 80 cells", .rows = 80, .cells_per_row = 1, .per_cell = 3750,
                           .mixed = true});
    const double few_ms = measure_burst(
        table, server, (layout){"10,000 due in 5,000 cells", .rows = 100, .cells_per_row = 50, .per_cell = 2});
    const double many_ms = measure_burst(
        table, server, (layout){"100,000 due in 50,000 cells", .rows = 200, .cells_per_row = 250, .per_cell = 2});
    report_add(table, (report_row){"a year with 100,000 due: CPU", "ms", many_ms, "10,000 due", few_ms, REPORT_UNDER,
                                   15 * few_ms});
}

static void timers(void **state) {
    server_process *servers = *state;
    report table = report_begin("Timers");
    measure_bursts(&table, &servers[0]);
    measure_sleep(&table, &servers[0], &servers[1]);
    assert_int_equal(report_end(&table), 0);
}

/* cmocka runs it, so that a failed step says where, and its servers and folders are cleared away. */
int main(void) {
    const struct CMUnitTest benchmarks[] = {SERVER_TEST(timers)};
    return cmocka_run_group_tests(benchmarks, NULL, NULL);
}
