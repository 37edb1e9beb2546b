/* What a player costs in four zones, beside one server, and what the zones send each other. The bots of
 * `terrane-sim load` are spread over a square whose middle is the point where the zones meet. Four times as many fill a
 * square of twice the side, and so have twice as much border. */
#include <stdio.h>

#include "fleet.h"
#include "report.h"
#include "sim_run.h"
#include "support/memory.h"

#define FEW 250
#define MANY 1000
#define CRITTERS_PER_BOT 4
#define PLAY_SECONDS "20"
#define WINDOW_US 10000000

typedef struct {
    double server_us, nats_us; /* For each client and tick. */
    double border_kb_per_s, handovers_per_s;
} cost;

typedef struct {
    double at_s, server_ms, nats_ms, border_bytes, handovers, players, diffs;
} totals;

static totals read_totals(fleet *servers, int count) {
    totals sum = {.at_s = (double)process_now_ms() / 1000};
    for (int i = 0; i < count; i++) {
        const json_t *status = fleet_ask(servers, i, "status");
        sum.server_ms += json_number_value(json_object_get(status, "cpu_s")) * 1000;
        sum.border_bytes += json_number_value(json_object_get(status, "border_sent_bytes"));
        sum.players += json_number_value(json_object_get(status, "players"));
        sum.diffs += json_number_value(json_object_get(status, "diffs"));
        sum.handovers += json_number_value(json_object_get(status, "players_sent"));
    }
    for (int i = 0; i < servers->node_count; i++) {
        sum.nats_ms += server_cpu_ms(&(server_process){.pid = servers->nodes[i].pid});
    }
    return sum;
}

static void start(fleet *servers, int count) {
    for (int i = 0; i < count; i++) {
        server_require_tokens(&servers->servers[i]);
    }
    if (count == 1) {
        server_start(&servers->servers[0], WORDS("--world", servers->world));
        return;
    }
    fleet_start_nats(servers, FLEET_MAX_NODES, NULL);
    fleet_start_zones(servers);
}

static cost measure(int count, int bots) {
    fleet *servers = fleet_create();
    const testing_path world = fleet_divide_default_world(servers, 0, 0);
    servers->world = world.text;
    start(servers, count);
    const server_process *first = &servers->servers[count / 2]; /* The spawn's. */
    const testing_path socket = testing_join(&first->folder, "data/admin.sock");
    testing_write_file(&servers->folder, "bots.key", PROCESS_KEY);
    const testing_path key = testing_join(&servers->folder, "bots.key");
    char bot_count[16];
    snprintf(bot_count, sizeof bot_count, "%d", bots);
    sim_run run = sim_start(WORDS(SIM_PROGRAM, "load", "--bots", bot_count, "--seconds", PLAY_SECONDS, "--json",
                                  "--server", first->address, "--admin", socket.text, "--token-key-file", key.text),
                            NULL);
    for (int so_far = bots / 10; so_far < bots; so_far += bots / 10) { /* Each wait is for a minute at most. */
        FLEET_AWAIT(servers, read_totals(servers, count).players >= so_far);
    }
    for (int so_far = 1; so_far < CRITTERS_PER_BOT * bots; so_far += bots / 4) {
        FLEET_AWAIT(servers, read_totals(servers, count).diffs >= so_far);
    }
    sim_await_progress(&run, "s measured");
    const totals before = read_totals(servers, count);
    process_sleep_us(WINDOW_US);
    const totals after = read_totals(servers, count);
    assert_true(after.players > bots * 0.99); /* But for those who are crossing. */
    sim_free(&run);
    fleet_stop(servers);
    fleet_destroy(servers);
    const double seconds = after.at_s - before.at_s, client_ticks = bots * seconds * 20;
    return (cost){(after.server_ms - before.server_ms) * 1000 / client_ticks,
                  (after.nats_ms - before.nats_ms) * 1000 / client_ticks,
                  (after.border_bytes - before.border_bytes) / 1000 / seconds,
                  (after.handovers - before.handovers) / seconds};
}

int main(void) {
    if (!fleet_has_nats()) {
        return 0;
    }
    report table = report_begin("Four zones on three NATS nodes, beside one server");
    const cost one = measure(1, MANY), four = measure(4, MANY), few = measure(4, FEW);
    const report_row rows[] = {
        {"1,000 bots: CPU per client and tick", "us", four.server_us, "one server", one.server_us, REPORT_AT_MOST,
         1.25 * one.server_us},
        {.figure = "  and in NATS", .unit = "us", .measured = four.nats_us},
        {.figure = "  hand-overs a second", .measured = four.handovers_per_s},
        {"  between zones", "kB/s", four.border_kb_per_s, "250 bots", few.border_kb_per_s, REPORT_NO_TARGET, 0},
        {"  growth, with twice the border", NULL, four.border_kb_per_s / few.border_kb_per_s, "population",
         (double)MANY / FEW, REPORT_UNDER, 3},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        report_add(&table, rows[i]);
    }
    return report_end(&table);
}
