/* A million placed objects: the start that indexes them, the starts that need not, and a patch that moves them all. */
#include <stdio.h>

#include "report.h"
#include "server_process.h"

#define SIDE 1000
#define SPACING_M 8
#define DIFFS 20000
#define COMMANDS_IN_FLIGHT 500
#define TARGET_EXTRA_MB 4

#define IN_WORLD WORDS("--world", "world")

static void write_rows(const server_process *server, int shift_m) {
    FILE *file = fopen(testing_join(&server->folder, "world/objects/all.csv").text, "we");
    fputs("name,kind,x,y,z,yaw,gold\n", file);
    for (int i = 0; i < SIDE * SIDE; i++) {
        fprintf(file, "box-%d,box,%d.25,ground,%d.5,%d,%d\n", i, i % SIDE * SPACING_M + shift_m, i / SIDE * SPACING_M,
                i % 360, i % 100);
    }
    assert_int_equal(fclose(file), 0);
}

/* Returns its RssAnon. */
static double start(report *table, server_process *server, const char *figure, double empty_mb) {
    server_start(server, IN_WORLD);
    const double cpu_s = server_cpu_ms(server) / 1000, anon_mb = server_rss_anon_mb(server);
    if (figure) {
        report_add(table, (report_row){figure, "s", .measured = cpu_s});
        report_add(table, (report_row){"  then RssAnon", "MB", anon_mb, "no objects", empty_mb, REPORT_UNDER,
                                       empty_mb + TARGET_EXTRA_MB});
    }
    return anon_mb;
}

static void change_some(server_process *server) {
    for (int first = 0; first < DIFFS; first += COMMANDS_IN_FLIGHT) {
        for (int i = first; i < first + COMMANDS_IN_FLIGHT; i++) {
            server_send(server, "set box-%d gold=1000", i);
        }
        for (int i = 0; i < COMMANDS_IN_FLIGHT; i++) {
            server_expect_ok(server);
        }
    }
}

int main(void) {
    server_process server = {.folder = testing_make_folder(), .admin = -1};
    testing_write_file(&server.folder, "world/world.lua", "kind('box', { props = { gold = { type = 'integer' } } })");
    testing_write_file(&server.folder, "world/objects/all.csv", "");
    report table = report_begin("1,000,000 placed objects: processor time until the server is ready");
    const double empty_mb = start(&table, &server, NULL, 0);
    server_stop(&server);

    write_rows(&server, 0);
    start(&table, &server, "the first start", empty_mb);
    server_stop(&server);
    start(&table, &server, "a later start", empty_mb);
    change_some(&server);
    server_stop(&server);

    testing_write_file(&server.folder, "world/migrations/1.lua",
                       "return { object = function(object) object.props.gold = object.props.gold + 1 end }");
    start(&table, &server, "a migration of 20,000 diffs", empty_mb);
    server_stop(&server);
    write_rows(&server, 5000);
    start(&table, &server, "all moved, with those diffs", empty_mb);
    assert_true(server_status(&server, "diffs") == DIFFS && server_status(&server, "orphans") == 0);
    server_stop(&server);
    testing_remove_folder(&server.folder);
    return report_end(&table);
}
