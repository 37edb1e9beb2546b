#include "walk_command.h"

#include <math.h>
#include <stdio.h>

#include "journey.h"
#include "judge.h"
#include "options.h"
#include "support/allocator.h"

#define DEFAULT_KM 100
#define MIN_KM 1
#define MAX_KM 100000

typedef struct {
    double km;
    bool json;
    target_def server;
} walk_options;

static bool parse_options(int argc, char **argv, walk_options *options, int *exit_status_out) {
    const option_row rows[] = {
        {"km", "KM", "How far to walk: half of it out, half back. Default: 100.", .number = &options->km, .min = MIN_KM,
         .max = MAX_KM},
        {"world", "DIR", "The world for its own server. Default: the built-in one.", .text = &options->server.world},
        {"server", "HOST:PORT", "Walk on this server, and leave the changes there.", .text = &options->server.address},
        {"admin", "SOCKET", "That server's admin socket.", .text = &options->server.admin_path},
        TARGET_KEY_OPTION(options->server),
        {"json", NULL, "Print the result as one JSON object.", .flag = &options->json},
    };
    const option_table table = {
        .usage = "walk [--km KM] [--server HOST:PORT --admin SOCKET | --world DIR] [--json]",
        .description = "Changes 500 objects, walks far out and home again at 1,200 m/s, and checks persistence,\n"
                       "precision, memory, time and the ground's seams. Exits with 1 if a check fails.\n"
                       "Without --server it starts a terrane-server of its own, on a temporary folder.\n",
        .examples = "  terrane-sim walk\n"
                    "  terrane-sim walk --km 10 --world my-world --json\n"
                    "  terrane-sim walk --server 127.0.0.1:7777 --admin data/admin.sock\n",
        .rows = rows,
        .row_count = COUNT_OF(rows)};
    if (!options_parse(&table, argc, argv, exit_status_out)) {
        return false;
    }
    const char *mistake = target_def_mistake(&options->server);
    if (mistake) {
        *exit_status_out = options_refuse("%s", mistake);
    }
    return !mistake;
}

static void judge_walk(const journal *notes, report *out) {
    judge_trail(notes, out);
    judge_changes(notes, out);
    judge_precision(notes, out);
    judge_rebases(notes, out);
    judge_memory(notes, out);
    judge_time(notes, out);
    judge_storage(notes, out);
    judge_coverage(notes, out);
}

static json_t *footprint_json(const footprint *memory) {
    return json_pack("{s:I, s:I, s:I}", "first_view_bytes", (json_int_t)memory->first_view_bytes, "peak_bytes",
                     (json_int_t)memory->peak_bytes, "home_bytes", (json_int_t)memory->home_bytes);
}

static void print_json(const journal *notes, const report *checks, bool ok, const failure *why, double elapsed_s) {
    const footprint *server = &notes->server_memory, *client = &notes->client_memory;
    json_t *result = json_pack(
        "{s:b, s:f, s:f, s:f}", "ok", ok, "km", units_as_m(notes->trail.trip_units) / 1000, "elapsed_s", elapsed_s,
        "memory_ratio", fmax(memory_ratio(server, server->peak_bytes), memory_ratio(client, client->peak_bytes)));
    json_object_set_new(result, "memory",
                        json_pack("{s:o, s:o}", "server", footprint_json(server), "client", footprint_json(client)));
    json_object_set_new(result, "storage",
                        json_pack("{s:I, s:I}", "diff_bytes", (json_int_t)notes->storage.cell_diff_bytes, "full_bytes",
                                  (json_int_t)notes->storage.cell_full_bytes));
    report_add_json(checks, result);
    if (has_failed(why)) {
        json_t *error = json_string(why->text);
        json_object_set_new(result, "error", error ? error : json_string("the walk could not be finished"));
    }
    json_dumpf(result, stdout, JSON_REAL_PRECISION(9));
    putchar('\n');
    json_decref(result);
}

static int walk(const walk_options *options, journal *notes) {
    progress meter = progress_start();
    failure why = {0};
    target server;
    const bool finished =
        target_open(&server, &options->server, &why) && journey_make(&server, options->km, notes, &meter, &why);
    progress_erase(&meter);
    target_close(&server, &why);

    report checks = {0};
    if (finished) {
        judge_walk(notes, &checks);
    }
    const bool ok = !has_failed(&why) && report_count(&checks, CHECK_FAILED) == 0;
    if (options->json) {
        print_json(notes, &checks, ok, &why, progress_elapsed_s(&meter));
    } else if (finished) {
        report_print(&checks);
    }
    if (has_failed(&why)) {
        fprintf(stderr, "terrane-sim: %s\n", why.text);
    }
    report_free(&checks);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

int walk_command(int argc, char **argv) {
    walk_options options = {.km = DEFAULT_KM, .server.time_stands_still = true};
    int exit_status;
    if (!parse_options(argc, argv, &options, &exit_status)) {
        return exit_status;
    }
    allocator_keep_heap_small();
    journal *notes = journal_create();
    if (!notes) {
        perror("terrane-sim: cannot map memory");
        return EXIT_FAILURE;
    }
    exit_status = walk(&options, notes);
    journal_destroy(notes);
    return exit_status;
}
