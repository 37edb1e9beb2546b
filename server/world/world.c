/* The world's life and its tick. */
#include <string.h>

#include "accounts.h"
#include "calls.h"
#include "questions.h"
#include "support/integer.h"

#define SAVE_TIME_EVERY_TICKS (TERRANE_TICK_HZ / 2)

world *world_create(const world_def *def, problem *why) {
    world *w = memory_zeroed(1, sizeof *w);
    w->base = def->base;
    w->settings = content_get_settings(def->base);
    w->rules = def->rules;
    w->border = def->border;
    w->cells.own_area = def->border != NULL ? &zones_get(w->settings->zones, def->border->zone)->area : NULL;
    w->book.storage = def->storage;
    w->clock.step_us = def->step_us;
    w->wall_at_start_us = def->wall_us;
    w->annals[ANNAL_JOURNAL].keep = def->journal;
    w->annals[ANNAL_EVENTS].keep = def->events;
    w->annals[ANNAL_CALLS].keep = (retention){CALL_KEY_DAYS * DAY_MS, INT64_MAX};
    w->sweep = sweep_create(w);

    uint32_t kind_count;
    const kind *kinds = content_kinds(def->base, &kind_count);
    for (uint32_t i = 0; i < kind_count; i++) {
        w->has_routes |= kinds[i].route != NULL;
        w->has_areas |= kinds[i].area_units > 0;
    }
    if (!header_load(w, why) || !accounts_recover(w, why)) {
        world_destroy(w);
        return NULL;
    }
    filing_commit(w);
    world_retry_parked(w);
    return w;
}

static void forget_events(world *w) {
    for (size_t i = 0; i < w->events.count; i++) {
        terrane_value_free(&w->events.items[i].data);
    }
    w->events.count = 0;
}

static void refuse_advances(world *w) {
    while (w->advances.count > 0) {
        const world_job answer = w->advances.items[--w->advances.count].answer;
        answer.done(answer.context, "the server is stopping; time has moved, and what is due runs at the next start");
    }
}

void world_destroy(world *w) {
    if (w == NULL) {
        return;
    }
    w->stopping = true;
    refuse_advances(w);
    outbox_wake(w);
    jobs_abandon(w);
    accounts_free(w);
    access_free(w);
    timers_free(w);
    sweep_destroy(w->sweep);
    reindex_free(w);
    cells_free(&w->cells);
    forget_events(w);
    horizon_forget_changes(w);
    shared_values_free(&w->values);
    ledger_free(&w->book);
    names_free(&w->names);
    buffer_free(&w->journal.entries);
    id_map_free(&w->calls);
    array_free(&w->outbox_waiting);
    array_free(&w->fences);
    array_free(&w->events);
    array_free(&w->advances);
    array_free(&w->askers);
    array_free(&w->index_additions);
    array_free(&w->unsaved_players);
    buffer_free(&w->scratch);
    free(w);
}

static void move_time(world *w, int64_t by_us) {
    const int64_t now_us = time_add(w->clock.now_us, by_us);
    w->clock.now_us = now_us < WORLD_MAX_TIME_US ? now_us : WORLD_MAX_TIME_US;
}

static void refuse_to_advance(void *context, txn *tx) {
    (void)context;
    if (txn_may_change(tx)) {
        txn_refuse(tx, "time cannot be advanced while the server is stopping or its disk is failing");
    }
}

/* Its answer must wait for the new time to be stored, even if the disk fails meanwhile. */
static void confirm_advance(void *context, txn *tx) {
    (void)context;
    tx->running->wrote = true;
}

void world_advance_time(world *w, int64_t by_us, void (*done)(void *context, const char *refusal), void *context) {
    if (w->stopping || ledger_failure(&w->book) != NULL) {
        world_submit(w, (world_job){.context = context, .run = refuse_to_advance, .done = done});
        return;
    }
    move_time(w, by_us);
    w->header_unsaved = true;
    array_push(&w->advances,
               (time_advance){w->clock.now_us, {.context = context, .run = confirm_advance, .done = done}});
}

static void finish_advances(world *w) {
    while (w->advances.count > 0) {
        const time_advance first = w->advances.items[0];
        if (sweep_done_until_us(w->sweep) < first.target_us || !timers_have_run_until(w, first.target_us)) {
            return;
        }
        memmove(w->advances.items, w->advances.items + 1, --w->advances.count * sizeof first);
        world_submit(w, first.answer);
    }
}

static void run_jobs(world *w) {
    if (w->cells.has_arrivals) { /* The job that waited for a cell must find what hangs over into it. */
        cells_place_all_children(&w->cells);
    }
    /* The first batch reserves the ids that jobs may hand out. */
    if ((!ledger_is_durable(&w->book, 1) || reindex_step(w)) && ledger_failure(&w->book) == NULL) {
        return;
    }
    jobs_run(w);
    sweep_step(w->sweep, w->advances.count > 0 ? w->advances.items[w->advances.count - 1].target_us : -1);
    finish_advances(w);
    outbox_wake(w);
    jobs_run(w);
}

void world_poll(world *w) {
    ledger_poll(&w->book);
    if (w->border != NULL) {
        w->border->poll(w->border->context);
    }
    run_jobs(w);
    jobs_answer(w);
    /* An answer may submit the next job of a series, and nothing else would wake the loop for it. */
    if (w->jobs.commands.first != NULL) {
        run_jobs(w);
    }
}

void world_begin_tick(world *w) {
    ledger_poll(&w->book);
    w->clock.tick++;
    move_time(w, w->clock.step_us);
    w->header_unsaved |=
        w->clock.step_us > 0 && w->clock.tick % SAVE_TIME_EVERY_TICKS == 0 && ledger_failure(&w->book) == NULL;
    w->jobs.command_budget = COMMAND_BUDGET;
    w->jobs.timer_budget = TIMER_BUDGET;

    parade_tick(w);
    run_jobs(w);
    travellers_tick(w);
    cells_place_all_children(&w->cells);
    if (w->border != NULL) {
        w->border->tick(w->border->context);
    }
    annals_cut(w);
    filing_commit(w);
    jobs_answer(w);
}

void world_end_tick(world *w) {
    cells_forget_changes(&w->cells);
    forget_events(w);
    horizon_forget_changes(w);
    questions_prune(w);
    loading_evict(w);
    access_evict(w);
}

void world_stop(world *w) {
    w->stopping = true;
    w->jobs.give_up_tick = w->clock.tick + STOP_PATIENCE_TICKS;
    w->clock.step_us = 0;
    w->header_unsaved = true;
    refuse_advances(w);
    outbox_wake(w);
    creatures_store_all(w);
}

bool world_is_stopped(const world *w) {
    return w->stopping && w->jobs.count == 0 && w->reads_under_way == 0 &&
           ledger_is_durable(&w->book, filing_last_batch(w));
}

void world_read(world *w, disk_read *read) {
    w->reads_under_way++;
    w->book.storage.read(w->book.storage.context, read);
}

terrane_position world_clamp_to_bounds(const world *w, terrane_position position) {
    const terrane_bounds bounds = w->settings->bounds;
    terrane_vector units = terrane_position_units(position);
    units.x = integer_clamp(units.x, bounds.min_x, bounds.max_x);
    units.z = integer_clamp(units.z, bounds.min_z, bounds.max_z);
    return terrane_position_from_units(units);
}

bool world_bounds_hold(const world *w, terrane_position position) {
    return terrane_position_in_world(position) && terrane_position_equal(world_clamp_to_bounds(w, position), position);
}

const content *world_content(const world *w) {
    return w->base;
}

world_clock world_get_clock(const world *w) {
    return w->clock;
}

int64_t world_wall_ms(const world *w) {
    return (w->wall_at_start_us + (int64_t)w->clock.tick * TERRANE_TICK_US) / 1000;
}

bool world_has_journal(const world *w) {
    return w->annals[ANNAL_JOURNAL].keep.max_bytes > 0;
}

const world_change *world_changes(const world *w, size_t *count_out) {
    *count_out = w->cells.changes.count;
    return w->cells.changes.items;
}

const world_event *world_events(const world *w, size_t *count_out) {
    *count_out = w->events.count;
    return w->events.items;
}

void world_loaded_columns(const world *w, column_list *out) {
    size_t cursor = 0;
    for (const cell *each; (each = id_map_next(&w->cells.by_key, &cursor)) != NULL;) {
        if (cell_is_loaded(each)) {
            array_push(out, cell_key_corner(each->key));
        }
    }
}

const char *world_disk_failure(const world *w) {
    return ledger_failure(&w->book);
}

world_stats world_get_stats(const world *w) {
    column_list loaded = {0};
    player_list players = {0};
    world_loaded_columns(w, &loaded);
    world_players(w, &players);
    const world_stats stats = {.stored = w->book.counts,
                               .players = players.count,
                               .cells_loaded = loaded.count,
                               .cells_in_memory = w->cells.by_key.count,
                               .objects_in_memory = w->cells.objects.count,
                               .timers_run = w->timers_run,
                               .timers_scheduled = w->cells.due.count,
                               .commands_ready = w->jobs.commands.count,
                               .timers_ready = w->jobs.timers.count,
                               .jobs_blocked = w->jobs.blocked.count,
                               .jobs_unanswered = w->jobs.unanswered.count,
                               .ground_waits = w->ground_waits,
                               .journal_bytes = w->annals[ANNAL_JOURNAL].extent.bytes,
                               .event_bytes = w->annals[ANNAL_EVENTS].extent.bytes,
                               .disk_failure = ledger_failure(&w->book)};
    array_free(&loaded);
    array_free(&players);
    return stats;
}
