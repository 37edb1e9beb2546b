/* Whether operators who look at a busy server delay its ticks. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#include "populace.h"
#include "report.h"
#include "web.h"

#define PLAYERS 500
#define QUIET_MS 10000
#define MAP_CONNECTIONS 6 /* As a browser has. */

typedef struct {
    uint16_t port;
    atomic_int views; /* Each is of ground that no other has shown. */
    atomic_bool is_closed;
} map_client;

static void fetch(const map_client *map, const char *route, int level, int x, int z) {
    char path[96];
    snprintf(path, sizeof path, "/map/%s?level=%d&x=%d&z=%d", route, level, x, z);
    web_expect(map->port, path, NULL, 200, "");
}

/* All that the page asks for, with no pause. */
static void *pan(void *context) {
    map_client *map = context;
    while (!map->is_closed) {
        const int view = ++map->views;
        fetch(map, "heights", view % 5, 100 + view, 100);
        fetch(map, "far", 1 + view % 2, 100 + view, 100);
        web_expect(map->port, "/map/live?west=-99&north=-99&east=99&south=99", NULL, 200, "\"players\":[[");
        web_expect(map->port, "/map/ask?command=regions+largest+1000", NULL, 200, "\"regions\"");
        web_expect(map->port, "/metrics", NULL, 200, "terrane_players");
    }
    return NULL;
}

/* As much as the socket takes. Each reply has about 10,000 objects. */
static void ask_without_reading(const admin_link *deaf) {
    static const char line[] = "find any 0 0 20000\n";
    while (send(deaf->socket, line, strlen(line), MSG_DONTWAIT | MSG_NOSIGNAL) > 0) {
    }
}

static double find_while_playing(server_process *server, populace *bots, const char *kind) {
    server_send(server, "find %s 0 0 20000", kind);
    while (server_receive(server, 0) == NULL) {
        populace_step(bots);
    }
    assert_true(json_is_true(json_object_get(server->reply, "ok")));
    return json_number_value(json_object_get(server->reply, "cells_visited"));
}

typedef struct {
    int64_t at_ms;
    double ticks, late_ticks, p99_ms, max_ms;
} tick_reading;

/* Since the `last` one. */
static tick_reading read_ticks(server_process *server, tick_reading last) {
    const int64_t now_ms = process_now_ms();
    const json_t *status = server_ask(server, "status %.3f", (double)(now_ms - last.at_ms) / 1000);
    const json_t *times = json_object_get(status, "tick_ms");
    return (tick_reading){now_ms, json_number_value(json_object_get(status, "tick")),
                          json_number_value(json_object_get(status, "late_ticks")),
                          json_number_value(json_object_get(times, "p99")),
                          json_number_value(json_object_get(times, "max"))};
}

static void looking(void **state) {
    server_process *server = *state;
    server_require_tokens(server);
    server_start(server, WORDS("--http", "127.0.0.1:0"));
    map_client map = {.port = web_port(server)};
    populace bots;
    populace_gather(&bots, server, "spread", PLAYERS);
    const tick_reading start = read_ticks(server, (tick_reading){.at_ms = process_now_ms()});
    populace_play(&bots, QUIET_MS);
    const tick_reading quiet = read_ticks(server, start);

    pthread_t connections[MAP_CONNECTIONS];
    for (int i = 0; i < MAP_CONNECTIONS; i++) {
        assert_int_equal(pthread_create(&connections[i], NULL, pan, &map), 0);
    }
    admin_link deaf;
    assert_true(admin_link_open(&deaf, bots.admin_path.text, &bots.why));
    ask_without_reading(&deaf);
    const double cells = find_while_playing(server, &bots, "boat"); /* There are few, so it never stops early. */
    find_while_playing(server, &bots, "any");
    const tick_reading watched = read_ticks(server, quiet);
    map.is_closed = true;
    for (int i = 0; i < MAP_CONNECTIONS; i++) {
        pthread_join(connections[i], NULL);
    }

    report table = report_begin("Looking at a server with 500 players");
    report_add(&table,
               (report_row){"cells that the largest find visited", NULL, cells, NULL, 0, REPORT_AT_LEAST, 77000});
    report_add(&table, (report_row){"map tiles of fresh ground", NULL, 2.0 * map.views, NULL, 0, REPORT_AT_LEAST, 100});
    report_add(&table, (report_row){"ticks", NULL, watched.ticks - quiet.ticks, "quiet", quiet.ticks - start.ticks,
                                    REPORT_NO_TARGET, 0});
    report_add(&table, (report_row){"late ticks", NULL, watched.late_ticks - quiet.late_ticks, "quiet",
                                    quiet.late_ticks - start.late_ticks, REPORT_AT_MOST, 0});
    report_add(&table, (report_row){"tick, p99", "ms", watched.p99_ms, "quiet", quiet.p99_ms, REPORT_NO_TARGET, 0});
    report_add(&table, (report_row){"tick, longest", "ms", watched.max_ms, "quiet", quiet.max_ms, REPORT_NO_TARGET, 0});
    report_add(&table,
               (report_row){"disconnects", NULL, (double)bots.group.counts.disconnects, NULL, 0, REPORT_AT_MOST, 0});
    admin_link_close(&deaf);
    populace_free(&bots);
    server_stop(server);
    assert_int_equal(report_end(&table), 0);
}

int main(void) {
    const struct CMUnitTest benchmarks[] = {SERVER_TEST(looking)};
    return cmocka_run_group_tests(benchmarks, NULL, NULL);
}
