/* What a player costs, in each scenario of `terrane-sim load`, beside the kernel's floor and a peer.
 *   PLAYERS_BENCH_PEER=PROGRAM  takes `spread PLAYERS SECONDS`, and prints the same JSON fields for another server
 *   PLAYERS_BENCH_CURVE=FILE    gets the rows that players/curve.gnuplot draws
 *   PLAYERS_BENCH_ONLY=NAME     runs one part */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "players/udp_floor.h"
#include "report.h"
#include "sim_run.h"
#include "support/memory.h"

#define SECONDS "15"
#define FLOOR_SECONDS 5
#define COST "server_cpu_us_per_client_tick"

/* A dot goes into an object. A missing field is not a number, and so meets no target. */
static double field(const json_t *figures, const char *key) {
    const char *dot = strchr(key, '.');
    const json_t *value = dot ? json_object_get(json_object_getn(figures, key, (size_t)(dot - key)), dot + 1)
                              : json_object_get(figures, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static json_t *run_to_figures(const char *const words[]) {
    sim_run run = sim_start(words, NULL);
    sim_wait(&run);
    if (run.exit_status != 0) {
        fail_msg("%s failed: %s%s", words[0], run.out, run.err);
    }
    json_t *figures = json_incref(run.result);
    sim_free(&run);
    return figures;
}

/* A run whose mirrors differ from the server ends the benchmark. */
static json_t *load(report *table, const char *scenario, int bots, const char *flag) {
    char count[16], figure[96];
    snprintf(count, sizeof count, "%d", bots);
    json_t *f = run_to_figures(
        WORDS(SIM_PROGRAM, "load", "--scenario", scenario, "--bots", count, "--seconds", SECONDS, "--json", flag));
    snprintf(figure, sizeof figure, "%s, %d%s%s: CPU per client and tick%s", scenario, bots, flag ? " " : "",
             flag ? flag : "", json_is_true(json_object_get(f, "bots_kept_up")) ? "" : " (bots lagged)");
    report_add(table, (report_row){.figure = figure, .unit = "us", .measured = field(f, COST)});
    assert_true(field(f, "bots_connected") == bots);
    if (field(f, "disconnects") > 0) {
        report_add(table, (report_row){
                              .figure = "  disconnects", .measured = field(f, "disconnects"), .goal = REPORT_AT_MOST});
    }
    return f;
}

static void expect(report *table, const char *figure, const char *unit, double measured, report_goal goal,
                   double target) {
    report_add(table,
               (report_row){.figure = figure, .unit = unit, .measured = measured, .goal = goal, .target = target});
}

static void note_ticks(report *table, const json_t *f, report_goal goal, double p99_ms) {
    report_add(table,
               (report_row){"  tick p99", "ms", field(f, "tick_ms.p99"), "p50", field(f, "tick_ms.p50"), goal, p99_ms});
    expect(table, "  late ticks", NULL, field(f, "late_ticks"), REPORT_AT_MOST, 0);
}

static double floor_of(const json_t *f) {
    const udp_flow down = {field(f, "datagrams_per_client_tick"), (size_t)field(f, "bytes_per_datagram")};
    const udp_flow up = {field(f, "upstream_datagrams_per_client_tick"),
                         (size_t)field(f, "upstream_bytes_per_datagram")};
    return udp_floor_measure((size_t)field(f, "bots_connected"), down, up, FLOOR_SECONDS);
}

static void judge_full_spread(report *table, const json_t *f, double floor_us, double cost_at_first_us) {
    expect(table, "  cores", NULL, field(f, "server_cores"), REPORT_UNDER, 1);
    note_ticks(table, f, REPORT_UNDER, 25);
    expect(table, "  times the floor", NULL, field(f, COST) / floor_us, REPORT_AT_MOST, 3);
    expect(table, "  times the cost per client at 200", NULL, field(f, COST) / cost_at_first_us, REPORT_UNDER, 1.2);
    report_add(table, (report_row){"  an update on the ground", "B", field(f, "bytes_per_update_on_ground"), "of all",
                                   field(f, "bytes_per_update"), REPORT_AT_MOST, 5});
    report_add(table, (report_row){"  to a client, with headers", "kbit/s", field(f, "kbit_per_client"), "tiles",
                                   field(f, "tile_kbit_per_client"), REPORT_AT_MOST, 64});
    expect(table, "  RssAnon", "MB", field(f, "server_rss_anon_bytes") / 1e6, REPORT_NO_TARGET, 0);
}

static void spread(report *table) {
    static const int sizes[] = {200, 500, 1000, 2000};
    const char *curve_path = getenv("PLAYERS_BENCH_CURVE");
    FILE *curve = fopen(curve_path ? curve_path : "/dev/null", "we");
    assert_non_null(curve);
    double cost_at_first_us = 0;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        json_t *f = load(table, "spread", sizes[i], NULL);
        const double floor_us = floor_of(f);
        expect(table, "  the floor", "us", floor_us, REPORT_NO_TARGET, 0);
        fprintf(curve, "%d %.2f %.2f\n", sizes[i], field(f, COST), floor_us);
        cost_at_first_us = i == 0 ? field(f, COST) : cost_at_first_us;
        if (i == COUNT_OF(sizes) - 1) {
            judge_full_spread(table, f, floor_us, cost_at_first_us);
        }
        json_decref(f);
    }
    assert_int_equal(fclose(curve), 0);
}

static void note_traffic(report *table, const json_t *f) {
    expect(table, "  updates per client and tick", NULL, field(f, "updates_per_client_tick"), REPORT_NO_TARGET, 0);
    expect(table, "  to a client", "kbit/s", field(f, "kbit_per_client"), REPORT_NO_TARGET, 0);
}

static void peer(report *table) {
    const char *program = getenv("PLAYERS_BENCH_PEER");
    if (program == NULL) {
        puts("The peer is skipped, since PLAYERS_BENCH_PEER is not set.");
        return;
    }
    json_t *other = run_to_figures(WORDS(program, "spread", "200", SECONDS));
    assert_true(json_is_true(json_object_get(other, "bots_kept_up")));
    expect(table, "the peer, spread, 200: CPU per client and tick", "us", field(other, COST), REPORT_NO_TARGET, 0);
    note_traffic(table, other);
    for (int bots = 200; bots <= 2000; bots *= 10) {
        json_t *f = load(table, "spread", bots, "--all-movers");
        note_traffic(table, f);
        expect(table, "  times less than the peer at 200", NULL, field(other, COST) / field(f, COST),
               bots == 2000 ? REPORT_AT_LEAST : REPORT_NO_TARGET, 5);
        json_decref(f);
    }
    json_decref(other);
}

/* A crowd shares its cells and tiles, so all that it adds to a few players' memory is the clients' own. */
static void crowd(report *table) {
    json_t *few = load(table, "crowd", 10, NULL), *f = load(table, "crowd", 1000, NULL);
    note_ticks(table, f, REPORT_NO_TARGET, 0);
    expect(table, "  a datagram", "B", field(f, "bytes_per_datagram"), REPORT_AT_MOST, 1200);
    expect(table, "  datagrams a tick", NULL, field(f, "datagrams_per_client_tick"), REPORT_NO_TARGET, 0);
    expect(table, "  to a client", "kbit/s", field(f, "kbit_per_client"), REPORT_NO_TARGET, 0);
    expect(table, "  updates that the nearest 50 missed", NULL, field(f, "nearest_missed"), REPORT_AT_MOST, 0);
    expect(table, "  longest that a mover went unsent", "ticks", field(f, "longest_unsent_ticks"), REPORT_AT_MOST, 20);
    expect(table, "  RssAnon per client", "kB",
           (field(f, "server_rss_anon_bytes") - field(few, "server_rss_anon_bytes")) / (1000 - 10) / 1000, REPORT_UNDER,
           64);
    json_decref(few);
    json_decref(f);
}

static void roam(report *table) {
    json_t *f = load(table, "roam", 500, NULL);
    note_ticks(table, f, REPORT_NO_TARGET, 0);
    expect(table, "  cores", NULL, field(f, "server_cores"), REPORT_NO_TARGET, 0);
    expect(table, "  waits for ground", NULL, field(f, "ground_waits") + field(f, "ground_missing"), REPORT_AT_MOST, 0);
    expect(table, "  speed", "m/s", field(f, "speed_m_per_s"), REPORT_NO_TARGET, 0);
    expect(table, "  RssAnon", "MB", field(f, "server_rss_anon_bytes") / 1e6, REPORT_NO_TARGET, 0);
    json_decref(f);
}

static void churn(report *table) {
    json_t *f = load(table, "churn", 1000, NULL);
    report_add(table, (report_row){"  confirmation p99", "ms", field(f, "action_ms.p99"), "p50",
                                   field(f, "action_ms.p50"), REPORT_AT_MOST, 100});
    expect(table, "  changes a second", NULL, field(f, "actions") / field(f, "seconds"), REPORT_NO_TARGET, 0);
    expect(table, "  reconnects a second", NULL, field(f, "reconnects") / field(f, "seconds"), REPORT_NO_TARGET, 0);
    json_decref(f);
}

static void storm(report *table) {
    json_t *f = load(table, "storm", 2000, NULL);
    expect(table, "  all were playing after", "s", field(f, "login_s"), REPORT_AT_MOST, 10);
    json_decref(f);
}

static void limit(report *table) {
    json_t *f = load(table, "spread", 4000, NULL);
    expect(table, "  ticks a second", NULL, field(f, "ticks") / field(f, "seconds"), REPORT_NO_TARGET, 0);
    json_decref(f);
}

int main(void) {
    static const struct {
        const char *name;
        void (*run)(report *table);
    } parts[] = {{"spread", spread}, {"peer", peer},   {"crowd", crowd}, {"roam", roam},
                 {"churn", churn},   {"storm", storm}, {"limit", limit}};
    const char *only = getenv("PLAYERS_BENCH_ONLY");
    report table = report_begin("Players");
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (only == NULL || strcmp(only, parts[i].name) == 0) {
            parts[i].run(&table);
        }
    }
    return report_end(&table);
}
