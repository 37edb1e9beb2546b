/* The commands about the server as a whole: its state, time, players and rules. */
#include <math.h>
#include <string.h>

#include "describe.h"
#include "json_line.h"
#include "request.h"

static void reply_with_time(admin_request *request) {
    admin_reply(request, "world_time_s", describe_seconds(world_get_clock(request->w).now_us));
}

/* It submits no job, so that it answers even when the disk does not. */
void admin_status(admin_request *request) {
    const world_stats stats = world_get_stats(request->w);
    admin_reply(request, "version", json_string(TERRANE_VERSION));
    admin_reply(request, "world", json_line_text(content_get_settings(world_content(request->w))->name));
    reply_with_time(request);
    admin_reply(request, "tick", json_integer((json_int_t)world_get_clock(request->w).tick));
    admin_reply(request, "players", json_integer((json_int_t)stats.players));
    admin_reply(request, "cells_loaded", json_integer((json_int_t)stats.cells_loaded));
    admin_reply(request, "cells_in_memory", json_integer((json_int_t)stats.cells_in_memory));
    admin_reply(request, "objects_in_memory", json_integer((json_int_t)stats.objects_in_memory));
    admin_reply(request, "diffs", json_integer(stats.stored.diffs));
    admin_reply(request, "diff_bytes", json_integer(stats.stored.diff_bytes));
    admin_reply(request, "orphans", json_integer(stats.stored.orphans));
    admin_reply(request, "journal_bytes", json_integer(stats.journal_bytes));
    admin_reply(request, "event_bytes", json_integer(stats.event_bytes));
    admin_reply(request, "timers_run", json_integer((json_int_t)stats.timers_run));
    admin_reply(request, "ground_waits", json_integer((json_int_t)stats.ground_waits));
    admin_reply_health(request);
    if (request->host.describe) {
        const double window_s = request->line.arguments.count > 0 ? request->arguments[0].number : INFINITY;
        request->host.describe(request->host.context, request->reply, window_s);
    }
    admin_finish(request, NULL);
}

static void on_time_advanced(void *context, const char *refusal) {
    admin_finish(context, refusal);
}

void admin_time_advance(admin_request *request) {
    const int64_t by_us = llround(request->arguments[0].number * 1e6);
    if (by_us > WORLD_MAX_TIME_US - world_get_clock(request->w).now_us) {
        admin_finish(request, "SECONDS would take world time past its end, at 100,000 years");
        return;
    }
    world_advance_time(request->w, by_us, on_time_advanced, request);
    reply_with_time(request); /* By the time of the answer, the clock may be ahead of what is stored. */
}

static void add_parked_timers(json_t *rows, const object *thing) {
    size_t count;
    const object_timer *timers = object_timers(thing, &count);
    for (size_t i = 0; i < count; i++) {
        if (timers[i].parked) {
            json_t *row = json_pack("{so ss}", "id", describe_id(object_id(thing)), "kind", object_kind(thing)->name);
            json_object_update_new(row, describe_timer(&timers[i]));
            json_object_del(row, "parked");
            json_array_append_new(rows, row);
        }
    }
}

void admin_timers_parked(admin_request *request, txn *tx) {
    object_list owners = {0};
    terrane_id after, last;
    if (admin_page_after_id(request, tx, &after) && txn_parked(tx, after, &owners, &last)) {
        json_t *rows = json_array();
        for (size_t i = 0; i < owners.count; i++) {
            add_parked_timers(rows, owners.items[i]);
        }
        admin_reply(request, "timers", rows);
        if (last != 0) {
            admin_reply_next_after_id(request, last);
        }
    }
    array_free(&owners);
}

static json_t *describe_player(const player *who) {
    const player_view view = player_get_view(who);
    const double speed_m_per_s = (double)view.move.speed_units * TERRANE_TICK_HZ / TERRANE_UNITS_PER_M;
    const double to_the_mm = round(speed_m_per_s * 1000) / 1000; /* Finer digits only show the rounding to units. */
    return json_pack("{so so so sf sb}", "account", json_line_text(object_name(view.thing)), "id",
                     describe_id(object_id(view.thing)), "pos", describe_position(view.body.position), "speed",
                     to_the_mm, "ghost", view.move.ghost);
}

void admin_players(admin_request *request) {
    player_list online = {0};
    world_players(request->w, &online);
    json_t *rows = json_array();
    for (size_t i = 0; i < online.count; i++) {
        const char *account = object_name(player_get_view(online.items[i]).thing);
        if (json_array_size(rows) == ADMIN_PAGE_ROWS) {
            admin_reply_next(request, account);
            break;
        }
        if (strcmp(account, admin_page_start(request)) >= 0) {
            json_array_append_new(rows, describe_player(online.items[i]));
        }
    }
    array_free(&online);
    admin_reply(request, "players", rows);
    admin_finish(request, NULL);
}

void admin_speed(admin_request *request) {
    player *who = world_find_player(request->w, request->arguments[0].word);
    if (!who) {
        problem why;
        problem_set(&why, "no player with the account '%s' is online", words_excerpt(request->arguments[0].word).text);
        admin_finish(request, why.text);
        return;
    }
    const int32_t speed_units = (int32_t)lround(request->arguments[1].number * TERRANE_UNITS_PER_M / TERRANE_TICK_HZ);
    const bool ghost = request->line.arguments.count > 2;
    if (!ghost && request->arguments[1].number > TERRANE_MAX_BODY_SPEED_M_PER_S) {
        problem why;
        problem_set(&why, "only a ghost can pass %d m/s; add 'ghost'", TERRANE_MAX_BODY_SPEED_M_PER_S);
        admin_finish(request, why.text);
        return;
    }
    player_set_speed(who, speed_units, ghost);
    admin_reply(request, "player", describe_player(who));
    admin_finish(request, NULL);
}

typedef struct {
    disk_read read;
    admin_request *request;
    const content *base;
    script_list scripts;
    bool was_read;
    problem why;
} rules_read;

static void read_rules(disk_read *read, const disk_view *view) {
    (void)view;
    rules_read *files = (rules_read *)read;
    files->was_read = content_read_rules(files->base, &files->scripts, &files->why);
}

static json_t *describe_failed_reload(const problem_list *mistakes) {
    problem why;
    problem_set(&why, "the old rules were kept: %s", mistakes->count > 0 ? mistakes->items[0].text : "no reason given");
    json_t *reply = json_line_failure(why.text), *lines = json_array();
    for (size_t i = 0; i < mistakes->count; i++) {
        json_array_append_new(lines, json_line_text(mistakes->items[i].text));
    }
    json_object_set_new(reply, "mistakes", lines);
    return reply;
}

static void on_rules_read(disk_read *read) {
    rules_read *files = (rules_read *)read;
    admin_request *request = files->request;
    problem_list mistakes = {0};
    if (!files->was_read) {
        array_push(&mistakes, files->why);
    }
    if (files->was_read && request->host.reload(request->host.context, &files->scripts, &mistakes)) {
        world_retry_parked(request->w);
        admin_reply(request, "scripts_loaded", json_integer((json_int_t)files->scripts.count));
        admin_finish(request, NULL);
    } else {
        admin_finish_with(request, describe_failed_reload(&mistakes));
    }
    array_free(&mistakes);
    script_list_free(&files->scripts);
    free(files);
}

void admin_reload(admin_request *request) {
    problem why;
    if (request->host.reload_keys && !request->host.reload_keys(request->host.context, &why)) {
        admin_finish(request, why.text);
        return;
    }
    rules_read *files = memory_zeroed(1, sizeof *files);
    files->read = (disk_read){.run = read_rules, .done = on_rules_read};
    files->request = request;
    files->base = world_content(request->w);
    request->storage.read(request->storage.context, &files->read);
}

void admin_help(admin_request *request) {
    problem why;
    json_t *rows = command_line_help(&request->line, &why);
    if (rows) {
        admin_reply(request, "commands", rows);
    }
    admin_finish(request, rows ? NULL : why.text);
}

/* In a cluster the relay answers it. */
void admin_zones(admin_request *request) {
    admin_finish(request, "this server is not in a cluster");
}
