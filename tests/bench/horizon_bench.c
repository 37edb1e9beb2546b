/* What the view out to 8 km costs a real server and a real client on the default world. See docs/performance.md. */
#include <stdio.h>
#include <stdlib.h>

#include "report.h"
#include "server_process.h"
#include "terrane/client.h"

#define ROUNDS 5
#define WALK_M 10240
#define WALK_M_PER_S 5
#define STRIDE_M 20 /* A tick. Tiles depend on the way and not on the speed, so the walk is made at 400 m/s. */
#define OTHER_VIEWS 20
#define VIEWS_APART_M 20480
#define CACHE_BYTES (4 << 20)

typedef struct {
    terrane_client *client;
    double underfoot_kb, view_kb, cpu_ms, took_ms;
} visitor;

static uint64_t tile_bytes(const terrane_client *client) {
    const terrane_stats stats = terrane_client_stats(client);
    return stats.ground_bytes + stats.cell_bytes + stats.far_bytes;
}

static double received_kb(const terrane_client *client) {
    return (double)terrane_client_stats(client).received_bytes / 1000;
}

/* Called for each tile, so that what came later in the same update does not count. */
static void note_underfoot(void *context, terrane_tile tile) {
    (void)tile;
    visitor *who = context;
    const terrane_residency residency = terrane_client_residency(who->client);
    const terrane_tile underfoot = terrane_tile_at(0, terrane_client_player(who->client).confirmed.position);
    terrane_layout layout;
    if (who->underfoot_kb == 0 && terrane_tile_layout(underfoot, &residency, &layout)) {
        who->underfoot_kb = received_kb(who->client);
    }
}

static void update(terrane_client *client) {
    terrane_client_wait(client, 5);
    terrane_client_update(client, terrane_now_us());
    assert_int_not_equal(terrane_client_state(client), TERRANE_CLOSED);
}

static void await_view(terrane_client *client) {
    const int64_t deadline_ms = process_now_ms() + PROCESS_PATIENCE_MS;
    while (terrane_client_missing_tiles(client) > 0) {
        assert_true(process_now_ms() < deadline_ms);
        update(client);
    }
}

static void dial(visitor *who, const server_process *server, const char *account, size_t cache_bytes) {
    terrane_client_def def = terrane_client_def_default();
    def.address = server->address;
    def.account = account;
    def.cache_bytes = cache_bytes;
    def.callbacks = (terrane_client_callbacks){.context = who, .tile_added = note_underfoot};
    *who = (visitor){0};
    assert_int_equal(terrane_client_create(&def, &who->client), TERRANE_OK);
}

static void measure_join(visitor *who, const server_process *server) {
    const double before_ms = server_cpu_ms(server);
    const int64_t began_ms = process_now_ms();
    await_view(who->client);
    who->cpu_ms = server_cpu_ms(server) - before_ms;
    who->took_ms = (double)(process_now_ms() - began_ms);
    who->view_kb = received_kb(who->client);
}

/* What the server uses anyway while `who` stands there. */
static double standing_cpu_ms(const server_process *server, const visitor *who, double during_ms) {
    const double before_ms = server_cpu_ms(server);
    for (const int64_t end_ms = process_now_ms() + (int64_t)during_ms; process_now_ms() < end_ms;) {
        update(who->client);
    }
    return server_cpu_ms(server) - before_ms;
}

static double count_cells(const terrane_client *client) {
    double count = 0;
    size_t cursor = 0;
    for (terrane_drawn_tile drawn; terrane_client_next_drawn(client, &cursor, &drawn);) {
        count += drawn.tile.level == 0;
    }
    return count;
}

static int compare_doubles(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

static double median(double values[ROUNDS]) {
    qsort(values, ROUNDS, sizeof *values, compare_doubles);
    return values[ROUNDS / 2];
}

static void measure_joins(report *table, server_process *server) {
    double underfoot_kb = 0, view_kb = 0, loaded = 0, drawn = 0;
    double first_ms[ROUNDS], took_ms[ROUNDS], second_ms[ROUNDS], standing_ms[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        server_start(server, NULL);
        visitor first, second;
        dial(&first, server, "first", 0);
        measure_join(&first, server);
        loaded = server_status(server, "cells_loaded");
        drawn = count_cells(first.client);
        standing_cpu_ms(server, &first, 200); /* Until its last tiles are acknowledged. */
        dial(&second, server, "second", 0);
        measure_join(&second, server);
        terrane_client_destroy(second.client);
        standing_cpu_ms(server, &first, 200);
        standing_ms[round] = standing_cpu_ms(server, &first, second.took_ms);
        terrane_client_destroy(first.client);
        server_stop(server);
        underfoot_kb = first.underfoot_kb > underfoot_kb ? first.underfoot_kb : underfoot_kb;
        view_kb = first.view_kb > view_kb ? first.view_kb : view_kb;
        first_ms[round] = first.cpu_ms;
        took_ms[round] = first.took_ms;
        second_ms[round] = second.cpu_ms;
    }
    const double cold_ms = median(first_ms), added_ms = median(second_ms) - median(standing_ms);
    report_add(table, (report_row){"cold join: ground underfoot", "kB", underfoot_kb, NULL, 0, REPORT_AT_MOST, 48});
    report_add(table, (report_row){"cold join: full view", "kB", view_kb, NULL, 0, REPORT_AT_MOST, 600});
    report_add(table, (report_row){"cold join: server CPU", "ms", cold_ms, "by the clock", median(took_ms),
                                   REPORT_AT_MOST, 100});
    report_add(table, (report_row){"cold join: cells loaded", NULL, loaded, "drawn", drawn, REPORT_AT_MOST, drawn});
    report_add(table, (report_row){"second client: added server CPU", "ms", added_ms, "without it", median(standing_ms),
                                   REPORT_UNDER, cold_ms / 10});
}

static void measure_return(report *table, server_process *server) {
    server_start(server, NULL);
    visitor who;
    dial(&who, server, "regular", CACHE_BYTES);
    measure_join(&who, server);
    const double cold_kb = who.view_kb;
    void *saved = malloc(CACHE_BYTES);
    const size_t size = terrane_client_save_cache(who.client, saved, CACHE_BYTES);
    terrane_client_destroy(who.client);
    dial(&who, server, "regular", CACHE_BYTES);
    assert_int_equal(terrane_client_restore_cache(who.client, saved, size), TERRANE_OK);
    free(saved);
    measure_join(&who, server);
    report_add(table, (report_row){"with a saved cache: full view", "kB", who.view_kb, "with an empty one", cold_kb,
                                   REPORT_NO_TARGET, 0});
    terrane_client_destroy(who.client);
    server_stop(server);
}

static double memory_mb(server_process *server) {
    return server_status(server, "rss_anon_bytes") / 1e6;
}

/* The least in two seconds, since the server returns what it has freed only now and then. */
static double settled_memory_mb(server_process *server, const visitor *who) {
    double least_mb = memory_mb(server);
    for (int look = 0; look < 10; look++) {
        standing_cpu_ms(server, who, 200);
        const double now_mb = memory_mb(server);
        least_mb = now_mb < least_mb ? now_mb : least_mb;
    }
    return least_mb;
}

static void jump(server_process *server, const visitor *who, int x_m) {
    server_ask(server, "teleport tourist %d ground 0", x_m);
    while (terrane_position_units(terrane_client_player(who->client).confirmed.position).x !=
           x_m * TERRANE_UNITS_PER_M) {
        update(who->client);
    }
    await_view(who->client);
}

/* No two of the views share a tile, so each that was kept would add as much as the first. */
static void measure_memory(report *table, server_process *server) {
    server_start(server, NULL);
    const double empty_mb = memory_mb(server);
    visitor who;
    dial(&who, server, "tourist", 0);
    await_view(who.client);
    const double first_mb = settled_memory_mb(server, &who) - empty_mb;
    for (int view = OTHER_VIEWS; view >= 0; view--) {
        jump(server, &who, view * VIEWS_APART_M);
    }
    report_add(table,
               (report_row){"back from other views: added RssAnon", "MB", settled_memory_mb(server, &who) - empty_mb,
                            "at first", first_mb, REPORT_UNDER, first_mb * 1.25});
    terrane_client_destroy(who.client);
    server_stop(server);
}

/* `east` and `south` make a step of one metre. */
static void measure_walk(report *table, server_process *server, const char *way, double east, double south) {
    server_start(server, NULL);
    visitor who;
    dial(&who, server, way, 0);
    await_view(who.client);
    server_ask(server, "speed %s %d ghost", way, 2 * STRIDE_M * TERRANE_TICK_HZ);
    const uint64_t before = tile_bytes(who.client);
    const terrane_position home = terrane_client_player(who.client).confirmed.position;
    const terrane_input step = {.x_units = (int32_t)(east * STRIDE_M * TERRANE_UNITS_PER_M),
                                .z_units = (int32_t)(south * STRIDE_M * TERRANE_UNITS_PER_M)};
    double walked_m = 0;
    while (walked_m < WALK_M) {
        update(who.client);
        if (terrane_client_inputs_due(who.client) > 0 && terrane_client_missing_tiles(who.client) == 0) {
            terrane_client_move(who.client, step);
        }
        const terrane_position at = terrane_client_player(who.client).confirmed.position;
        walked_m = (double)terrane_vector_length(terrane_position_subtract(at, home)) / TERRANE_UNITS_PER_M;
    }
    await_view(who.client);
    char figure[64];
    snprintf(figure, sizeof figure, "walking %s at %d m/s: tiles", way, WALK_M_PER_S);
    const double kb_per_s = (double)(tile_bytes(who.client) - before) / 1000 / (walked_m / WALK_M_PER_S);
    report_add(table, (report_row){figure, "kB/s", kb_per_s, NULL, 0, REPORT_UNDER, 2});
    terrane_client_destroy(who.client);
    server_stop(server);
}

static void horizon(void **state) {
    server_process *server = *state;
    report table = report_begin("Horizon");
    measure_joins(&table, server);
    measure_return(&table, server);
    measure_memory(&table, server);
    measure_walk(&table, server, "east", 1, 0);
    measure_walk(&table, server, "north-west", -0.6, -0.8);
    assert_int_equal(report_end(&table), 0);
}

/* cmocka runs it, so that a failed step says where, and its servers and folders are cleared away. */
int main(void) {
    const struct CMUnitTest benchmarks[] = {SERVER_TEST(horizon)};
    return cmocka_run_group_tests(benchmarks, NULL, NULL);
}
