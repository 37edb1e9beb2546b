/* Runs what is due on the objects in memory: resets, named timers and ends of life, each as of its due time. */
#include <inttypes.h>

#include "log.h"
#include "txn_private.h"

#define MAX_TIMERS_WAITING 256 /* For unloaded places that their handlers touch. */
#define PARKED_PER_JOB 128

typedef struct timer_run {
    world *w;
    terrane_id id;
    job *running;
    bool handler_failed; /* So this time, do it without the rules. */
} timer_run;

/* A timer's own transaction comes before others that are due at the same instant, so it does not wait for them. While
 * the disk is failing timers are paused, and reads go ahead without them. */
bool timers_are_overdue(const world *w, const object *thing, const job *asker, int64_t now_us) {
    if ((thing->schedule_slot == 0 && !thing->timer_running) || thing->reflected_from != 0 ||
        ledger_failure(&w->book) != NULL) {
        return false;
    }
    const int64_t due_us = state_due_us(&thing->state);
    return asker->def.timer_of != 0 ? due_us < now_us : due_us <= now_us;
}

static const prop *prop_to_reset(const object *thing, int64_t now_us) {
    for (size_t i = 0; i < thing->state.field_count; i++) {
        if (field_reset_us(&thing->state.fields[i]) <= now_us) {
            return thing->state.fields[i].declared;
        }
    }
    return NULL;
}

static void fire_named(txn *tx, const object *thing, bool park) {
    object_undo *undo = txn_edit(tx, thing, true);
    if (undo == NULL) {
        return;
    }
    object_state *state = &undo->thing->state;
    object_timer *next = &state->timers[state_next_timer(state) - state->timers];
    if (park) {
        next->parked = true;
        return;
    }
    object_timer timer = *next;
    next->data = terrane_nil();
    state_remove_timer(state, timer.name);
    tx->w->rules.hook(tx->w->rules.context, tx, &(world_hook){.type = HOOK_TIMER, .subject = thing, .timer = &timer});
    terrane_value_free(&timer.data);
}

static void fire(void *context, txn *tx) {
    const timer_run *run = context;
    const object *thing = id_map_get(&run->w->cells.objects, run->id);
    if (thing == NULL || thing->reflected_from != 0 || state_due_us(&thing->state) > tx->now_us) {
        return; /* It was destroyed or handed over, or its timer was put off, while this waited. */
    }
    const prop *expired = prop_to_reset(thing, tx->now_us);
    const object_timer *named = state_next_timer(&thing->state);
    if (expired != NULL) {
        txn_set_cause(tx, "reset_after");
        txn_clear_prop(tx, thing, expired);
    } else if (named != NULL && named->due_us <= tx->now_us) {
        txn_set_cause(tx, named->name);
        fire_named(tx, thing, run->handler_failed);
    } else {
        txn_set_cause(tx, "lifetime");
        (run->handler_failed ? txn_erase : txn_destroy)(tx, thing);
    }
}

static bool fired(void *context, const char *refusal) {
    timer_run *run = context;
    world *w = run->w;
    object *thing = id_map_get(&w->cells.objects, run->id);
    if (refusal != NULL && !run->handler_failed && thing != NULL && !jobs_have_given_up(w)) {
        const object_timer *named = state_next_timer(&thing->state);
        if (named != NULL && named->due_us <= thing->state.ends_us) {
            log_warning("timer '%s' of %s %" PRIu64 " is parked until the rules are reloaded: %s", named->name,
                        thing->base.kind->name, run->id, refusal);
        }
        run->handler_failed = true;
        return true;
    }
    if (thing != NULL) {
        thing->timer_running = false;
        cells_reschedule(&w->cells, thing);
    }
    for (size_t i = 0; i < w->timer_runs.count; i++) {
        if (w->timer_runs.items[i] == run) {
            array_swap_remove(&w->timer_runs, i);
        }
    }
    free(run);
    w->timers_run++;
    return false;
}

void timers_start(world *w, object *thing) {
    if (thing->timer_running) {
        return;
    }
    thing->timer_running = true;
    cells_reschedule(&w->cells, thing);
    timer_run *run = memory_copy(&(timer_run){.w = w, .id = thing->base.id}, sizeof *run);
    run->running = jobs_submit(w, (job_def){.context = run, .run = fire, .ran = fired, .timer_of = run->id});
    array_push(&w->timer_runs, run);
}

void timers_start_next(world *w) {
    const appointment first = schedule_first(&w->cells.due);
    if (first.due_us <= w->clock.now_us && !w->stopping && w->timer_runs.count < MAX_TIMERS_WAITING) {
        timers_start(w, first.thing);
    }
}

bool timers_have_run_until(const world *w, int64_t time_us) {
    for (size_t i = 0; i < w->timer_runs.count; i++) {
        if (job_now_us(w, w->timer_runs.items[i]->running) <= time_us) {
            return false;
        }
    }
    return schedule_first(&w->cells.due).due_us > time_us;
}

void timers_free(world *w) {
    for (size_t i = 0; i < w->timer_runs.count; i++) {
        free(w->timer_runs.items[i]);
    }
    array_free(&w->timer_runs);
}

/* Parked timers are put back a page at a time, in order of id, so that one that fails again is not met again. */
typedef struct {
    world *w;
    terrane_id after_id, next_id;
} unparking;

static void unpark_page(void *context, txn *tx) {
    unparking *page = context;
    object_list parked = {0};
    txn_index_page(tx, INDEX_PARKED, page->after_id, PARKED_PER_JOB, &parked, &page->next_id);
    for (size_t i = 0; i < parked.count; i++) {
        object_undo *undo = txn_edit(tx, parked.items[i], true);
        for (size_t t = 0; undo != NULL && t < undo->thing->state.timer_count; t++) {
            undo->thing->state.timers[t].parked = false;
        }
    }
    array_free(&parked);
}

static void unpark_next_page(void *context, const char *refusal) {
    unparking *page = context;
    if (refusal != NULL && !page->w->stopping) {
        log_error("some timers stay parked: %s", refusal);
    }
    if (page->next_id == 0 || page->w->stopping) {
        free(page);
        return;
    }
    *page = (unparking){.w = page->w, .after_id = page->next_id};
    world_submit(page->w, (world_job){.context = page, .run = unpark_page, .done = unpark_next_page});
}

void world_retry_parked(world *w) {
    unparking *page = memory_copy(&(unparking){.w = w}, sizeof *page);
    world_submit(w, (world_job){.context = page, .run = unpark_page, .done = unpark_next_page});
}
