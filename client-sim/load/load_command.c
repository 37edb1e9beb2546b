#include "load_command.h"

#include <math.h>
#include <stdio.h>

#include "figures.h"
#include "options.h"
#include "process.h"
#include "report.h"
#include "staging.h"

#define MAX_BOTS 4000
#define MAX_SECONDS 1e8
#define WARM_UP_S 3

typedef struct {
    double bots, seconds;
    const char *scenario;
    bool json;
    target_def server;
} load_options;

static const char *mistake_in(const load_options *options) {
    if (scenario_find(options->scenario) == NULL) {
        return "--scenario must be " SCENARIO_NAMES;
    }
    if (options->bots != floor(options->bots)) {
        return "--bots must be a whole number";
    }
    if (options->server.address && options->server.all_movers) {
        return "--all-movers is for a server that terrane-sim starts; give it to your terrane-server";
    }
    return target_def_mistake(&options->server);
}

static bool parse_options(int argc, char **argv, load_options *options, int *exit_status_out) {
    const option_row rows[] = {
        {"bots", "N", "How many clients. Default: 200.", .number = &options->bots, .min = 1, .max = MAX_BOTS},
        {"scenario", "NAME", SCENARIO_NAMES ". Default: spread.", .text = &options->scenario},
        {"seconds", "N", "How long to measure. Default: 20.", .number = &options->seconds, .min = 1,
         .max = MAX_SECONDS},
        {"all-movers", NULL, "Start its own server with --all-movers.", .flag = &options->server.all_movers},
        {"world", "DIR", "The world for its own server. Default: the built-in one.", .text = &options->server.world},
        {"server", "HOST:PORT", "Load this server, with new accounts.", .text = &options->server.address},
        {"admin", "SOCKET", "That server's admin socket.", .text = &options->server.admin_path},
        TARGET_KEY_OPTION(options->server),
        {"json", NULL, "Print the result as one JSON object.", .flag = &options->json},
    };
    const option_table table = {
        .usage = "load [--bots N] [--scenario NAME] [--seconds N] [--server HOST:PORT --admin SOCKET] [--json]",
        .description = "Plays with many clients, each on its own socket, and says what that costs the server.\n"
                       "Without --server it starts a terrane-server of its own, and logs in by token.\n\n"
                       "  spread  walking, with 25 players within 300 m of each, and 4 critters for each\n"
                       "  crowd   everyone within 100 m\n"
                       "  roam    everyone far apart, crossing fresh ground at 30 m/s\n"
                       "  churn   each makes a stored change a second, and 5 % reconnect every second\n"
                       "  storm   everyone logs in at once\n",
        .examples = "  terrane-sim load --bots 2000 --scenario spread --seconds 30\n"
                    "  terrane-sim load --bots 50 --server 127.0.0.1:7777 --admin data/admin.sock\n",
        .rows = rows,
        .row_count = COUNT_OF(rows)};
    if (!options_parse(&table, argc, argv, exit_status_out)) {
        return false;
    }
    const char *mistake = mistake_in(options);
    if (mistake) {
        *exit_status_out = options_refuse("%s", mistake);
    }
    return !mistake;
}

static void play_for(herd *group, double seconds, progress *meter) {
    const int64_t start_us = process_now_us();
    for (double done_s = 0; done_s < seconds && !has_failed(group->why);) {
        herd_step(group);
        done_s = (double)(process_now_us() - start_us) / (double)US_PER_S;
        if (meter != NULL) {
            progress_show(meter, done_s, seconds, "s measured");
        }
    }
}

static void log_in_at_once(herd *group, progress *meter) {
    herd_dial(group, group->count);
    while (group->have_played < group->count && !has_failed(group->why)) {
        herd_step(group);
        progress_show(meter, (double)group->have_played, (double)group->count, "bots playing");
    }
}

static void check_mirrors(herd *group, json_t *figures) {
    uint64_t compared = 0;
    failure difference = {0};
    for (size_t i = 0; i < group->count && group->bots[i].keeps_mirror && !has_failed(&difference); i++) {
        const terrane_client *client = group->bots[i].client;
        while (terrane_client_state(client) != TERRANE_PLAYING && !has_failed(group->why)) {
            herd_step(group);
        }
        witness_compare(client, &group->server->admin, &compared, &difference);
    }
    json_object_set_new(figures, "mirror_objects", json_integer((json_int_t)compared));
    json_object_set_new(figures, "mirrors_match", json_boolean(!has_failed(&difference)));
    if (has_failed(&difference)) {
        fail_with(group->why, "%s", difference.text);
    }
}

/* NULL if it did not get as far as that. */
static json_t *measure(herd *group, double seconds, progress *meter) {
    double login_s = progress_elapsed_s(meter);
    group->is_walking = true;
    play_for(group, group->plan->storms ? 0 : WARM_UP_S, NULL);
    const reading first = figures_read(group, 0);
    herd_clear_counts(group);
    if (group->plan->storms) {
        log_in_at_once(group, meter);
        login_s = (double)(process_now_us() - first.at_us) / (double)US_PER_S;
    }
    progress_restart(meter);
    play_for(group, seconds - (group->plan->storms ? login_s : 0), meter);
    const reading last = figures_read(group, (double)(process_now_us() - first.at_us) / (double)US_PER_S);
    json_t *figures = has_failed(group->why) ? NULL : figures_between(&first, &last, group);
    json_decref(first.status);
    json_decref(last.status);
    if (figures != NULL) {
        json_object_set_new(figures, "login_s", json_real(round(login_s * 100) / 100));
        check_mirrors(group, figures);
    }
    return figures;
}

static json_t *play(target *server, const load_options *options, failure *why) {
    herd group;
    herd_init(&group, scenario_find(options->scenario), (size_t)options->bots, server, why);
    server->admin.context = &group;
    server->admin.waiting = herd_poll;
    progress meter = progress_start();
    id_list npcs = {0};
    json_t *figures = NULL;
    if (group.plan->storms || staging_set(&group, &meter, &npcs)) {
        figures = measure(&group, options->seconds, &meter);
    }
    progress_erase(&meter);
    group.is_walking = false;
    if (figures != NULL && !target_is_own(server)) {
        staging_clear(&group, &npcs);
    }
    server->admin.waiting = NULL;
    server->admin.context = NULL;
    array_free(&npcs);
    herd_free(&group);
    return figures;
}

int load_command(int argc, char **argv) {
    load_options options = {.bots = 200, .seconds = 20, .scenario = "spread", .server.makes_key = true};
    int exit_status;
    if (!parse_options(argc, argv, &options, &exit_status)) {
        return exit_status;
    }
    failure why = {0};
    json_t *figures = NULL;
    if (process_allow_sockets((size_t)options.bots, &why)) {
        target server;
        figures = target_open(&server, &options.server, &why) ? play(&server, &options, &why) : NULL;
        target_close(&server, &why);
    }
    if (figures != NULL && !options.json) {
        figures_print(figures);
    }
    if (json_is_false(json_object_get(figures, "bots_kept_up"))) {
        fputs("terrane-sim: the bots, not the server, were the bottleneck: they fell behind their ticks, so these "
              "figures understate the load; use fewer, or give them a core of their own\n",
              stderr);
    }
    return report_conclude(figures, options.json, &why);
}
