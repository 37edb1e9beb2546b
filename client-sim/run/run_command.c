#include "run_command.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "crowd.h"
#include "options.h"
#include "process.h"
#include "report.h"
#include "support/memory.h"
#include "target.h"

#define MAX_BOTS 4000
#define MAX_RADIUS_M 2000
#define MAX_TIMEOUT_S 1000000
#define MAX_PREFIX_BYTES (TERRANE_MAX_ACCOUNT_BYTES - 5) /* Leaves room for "-4000". */
#define WATCHDOG_GRACE_S 10

typedef struct {
    const char *path, *prefix;
    double bots, seed, radius_m, timeout_s;
    bool json;
    target_def server;
} run_options;

static const char *find_mistake(const run_options *options) {
    if (!options->path) {
        return "run needs a script; see terrane-sim run --help";
    }
    if (options->bots != floor(options->bots) || options->seed != floor(options->seed)) {
        return "--bots and --seed take whole numbers";
    }
    const size_t prefix_bytes = strlen(options->prefix);
    if (prefix_bytes > MAX_PREFIX_BYTES || !slice_is_text((slice){(const uint8_t *)options->prefix, prefix_bytes})) {
        return "--prefix takes UTF-8 text of up to 59 bytes";
    }
    return target_def_mistake(&options->server);
}

static bool parse_options(int argc, char **argv, run_options *options, int *exit_status_out) {
    const option_row rows[] = {
        {"bots", "N", "How many bots play the script. Default: 1.", .number = &options->bots, .min = 1,
         .max = MAX_BOTS},
        {"world", "DIR", "The world for its own server. Default: the built-in one.", .text = &options->server.world},
        {"server", "HOST:PORT", "Play on this server, and leave the changes there.", .text = &options->server.address},
        {"admin", "SOCKET", "That server's admin socket, for bot.admin.", .text = &options->server.admin_path},
        {"prefix", "TEXT", "The accounts are TEXT-1, TEXT-2 and so on. Default: bot.", .text = &options->prefix},
        {"seed", "N", "Seeds math.random, with each bot's index. Default: 1.", .number = &options->seed,
         .max = UINT32_MAX},
        {"radius", "M", "How far a bot sees, at least. Default: 100.", .number = &options->radius_m, .min = 1,
         .max = MAX_RADIUS_M},
        {"timeout", "SECONDS", "Fail if the run takes longer. Default: 300.", .number = &options->timeout_s, .min = 1,
         .max = MAX_TIMEOUT_S},
        TARGET_KEY_OPTION(options->server),
        {"json", NULL, "Print the result as one JSON object.", .flag = &options->json},
    };
    const option_table table = {
        .usage = "run SCRIPT.lua [--bots N] [--server HOST:PORT [--admin SOCKET] | --world DIR] [--json]",
        .description = "Each bot logs in as a real client and plays the Lua script. Exits with 1 at the first failed\n"
                       "expectation or error. Without --server it starts a terrane-server of its own, on a temporary\n"
                       "folder. docs/bots.md describes what a script can do.\n",
        .examples = "  terrane-sim run client-sim/bots/gatherer.lua\n"
                    "  terrane-sim run client-sim/bots/trader.lua --bots 200 --json\n"
                    "  terrane-sim run my-test.lua --server 127.0.0.1:7777 --admin data/admin.sock\n",
        .rows = rows,
        .row_count = COUNT_OF(rows),
        .operand = &options->path};
    if (!options_parse(&table, argc, argv, exit_status_out)) {
        return false;
    }
    const char *mistake = find_mistake(options);
    if (mistake) {
        *exit_status_out = options_refuse("%s", mistake);
    }
    return !mistake;
}

/* Lua's hook cannot interrupt a library call, such as a pattern that backtracks for ever, or a finalizer. */
static void give_up(int signal_number) {
    (void)signal_number;
    static const char line[] = "terrane-sim: a script is stuck inside one call, and --timeout has passed\n";
    (void)!write(STDERR_FILENO, line, sizeof line - 1);
    _exit(EXIT_FAILURE);
}

static void play(const run_options *options, const script *source, crowd_result *result) {
    target server;
    if (target_open(&server, &options->server, &result->why)) {
        const crowd_def def = {.source = source,
                               .server = &server,
                               .prefix = options->prefix,
                               .admin_socket = server.admin.socket,
                               .count = (uint32_t)options->bots,
                               .seed = (uint32_t)options->seed,
                               .radius_m = (int32_t)ceil(options->radius_m),
                               .timeout_s = options->timeout_s};
        signal(SIGALRM, give_up);
        alarm((unsigned)options->timeout_s + WATCHDOG_GRACE_S);
        crowd_play(&def, result);
        alarm(0);
    }
    failure closing = {0};
    if (!target_close(&server, &closing)) {
        fail_with(&result->why, "%s", closing.text);
    }
}

static void print_json(const crowd_result *result, double elapsed_s) {
    json_t *out = json_pack("{s:b, s:i, s:f, s:I, s:I, s:I, s:I}", "ok", !has_failed(&result->why), "bots",
                            (int)result->bots, "elapsed_s", elapsed_s, "expectations", (json_int_t)result->expectations,
                            "actions", (json_int_t)result->actions, "refusals", (json_int_t)result->refusals,
                            "reconnects", (json_int_t)result->reconnects);
    if (has_failed(&result->why)) {
        json_object_set_new(out, "error", report_text(result->why.text));
    }
    if (result->account[0]) {
        json_object_set_new(out, "bot", report_text(result->account));
    }
    if (result->place.line > 0) {
        json_object_set_new(out, "file", report_text(result->place.file));
        json_object_set_new(out, "line", json_integer(result->place.line));
    }
    json_dumpf(out, stdout, JSON_REAL_PRECISION(6));
    putchar('\n');
    json_decref(out);
}

static void print_failure(const crowd_result *result) {
    if (result->place.line > 0) {
        fprintf(stderr, "%s:%d: ", result->place.file, result->place.line);
    } else {
        fputs("terrane-sim: ", stderr);
    }
    fprintf(stderr, "%s%s%s\n", result->account, result->account[0] ? ": " : "", result->why.text);
}

int run_command(int argc, char **argv) {
    run_options options = {
        .prefix = "bot", .bots = 1, .seed = 1, .radius_m = 100, .timeout_s = 300, .server.admin_is_optional = true};
    int exit_status;
    if (!parse_options(argc, argv, &options, &exit_status)) {
        return exit_status;
    }
    const int64_t start_us = process_now_us();
    crowd_result result = {.bots = (uint32_t)options.bots};
    script source;
    if (script_read(&source, options.path, &result.why) && script_check(&source, &result.place, &result.why) &&
        process_allow_sockets((size_t)options.bots, &result.why)) {
        play(&options, &source, &result);
    }
    script_free(&source);

    const double elapsed_s = (double)(process_now_us() - start_us) / (double)US_PER_S;
    if (options.json) {
        print_json(&result, elapsed_s);
    }
    if (has_failed(&result.why)) {
        print_failure(&result);
        return EXIT_FAILURE;
    }
    if (!options.json) {
        printf("passed in %.1f s: bots %u, expectations %ju, actions %ju (%ju refused), reconnects %ju\n", elapsed_s,
               result.bots, (uintmax_t)result.expectations, (uintmax_t)result.actions, (uintmax_t)result.refusals,
               (uintmax_t)result.reconnects);
    }
    return EXIT_SUCCESS;
}
