/* The life of a transaction: begin, stop, and commit or undo. */
#include <inttypes.h>
#include <string.h>

#include "journal.h"
#include "record.h"
#include "txn_private.h"

#define WORK_PER_TXN 2
#define WORK_PER_CHANGE 2
#define BYTES_PER_WORK 256

void txn_begin(txn *tx, world *w, job *running) {
    *tx = (txn){.w = w,
                .running = running,
                .now_us = job_now_us(w, running),
                .attempt = ++w->jobs.attempts,
                .work = WORK_PER_TXN,
                .first_event = w->events.count,
                .first_ground_change = w->ground_changes.count};
}

bool txn_is_running(const txn *tx) {
    return tx->status == TXN_RUNNING;
}

bool txn_is_waiting(const txn *tx) {
    return tx->status == TXN_WAITING;
}

const content *txn_content(const txn *tx) {
    return tx->w->base;
}

int64_t txn_now_us(const txn *tx) {
    return tx->now_us;
}

void txn_set_cause(txn *tx, const char *cause) {
    if (tx->cause[0] == '\0' && strlen(cause) < sizeof tx->cause) {
        memcpy(tx->cause, cause, strlen(cause) + 1);
    }
}

void txn_charge(txn *tx, uint32_t work) {
    tx->work = work < UINT32_MAX - tx->work ? tx->work + work : UINT32_MAX;
}

bool txn_refuse(txn *tx, const char *format, ...) {
    if (tx->status == TXN_RUNNING) {
        va_list arguments;
        va_start(arguments, format);
        problem_set_list(&tx->why, format, arguments);
        va_end(arguments);
        tx->status = TXN_REFUSED;
    }
    return false;
}

bool txn_wait(txn *tx) {
    tx->status = TXN_WAITING;
    return false;
}

static cell *hold(txn *tx, cell_key key) {
    cell *held = cells_find(&tx->w->cells, key);
    if (held != NULL && held->last_attempt == tx->attempt) {
        return held;
    }
    if (tx->running->held.count == TXN_MAX_CELLS) {
        txn_refuse(tx, "one transaction can reach at most %d cells", TXN_MAX_CELLS);
        return NULL;
    }
    held = cells_hold(&tx->w->cells, key);
    held->last_attempt = tx->attempt;
    array_push(&tx->running->held, held);
    return held;
}

cell *txn_need(txn *tx, cell_key key, cell_part part) {
    cell *needed = tx->status != TXN_REFUSED ? hold(tx, key) : NULL;
    if (needed == NULL || needed->status[part] == PART_PRESENT) {
        return needed;
    }
    if (needed->status[part] == PART_DAMAGED) {
        txn_refuse(tx, "%s", needed->damage);
        return NULL;
    }
    job_array *waiting = &needed->waiting[part];
    if (waiting->count == 0 || waiting->items[waiting->count - 1] != tx->running) {
        array_push(waiting, tx->running);
        tx->running->fetches++;
    }
    loading_request(tx->w, needed, part);
    txn_wait(tx);
    return NULL;
}

bool txn_admit(txn *tx, const object *thing) {
    if (tx->status == TXN_REFUSED || hold(tx, thing->owner->key) == NULL) {
        return false;
    }
    if (thing->undo_slot == 0 && timers_are_overdue(tx->w, thing, tx->running, tx->now_us)) {
        if (jobs_have_given_up(tx->w)) {
            return txn_refuse(tx, "the server is stopping");
        }
        array_push(&tx->running->overdue, thing->base.id);
        return txn_wait(tx);
    }
    return true;
}

bool txn_may_change(txn *tx) {
    const char *failure = ledger_failure(&tx->w->book);
    if (failure != NULL && !tx->running->def.essential) {
        return txn_refuse(tx, "nothing can be changed while the disk is failing: %s", failure);
    }
    if (tx->objects.count + tx->values.count >= TXN_MAX_CHANGES) {
        return txn_refuse(tx, "one transaction can change at most %d things", TXN_MAX_CHANGES);
    }
    return txn_is_running(tx);
}

bool txn_refuse_abroad(txn *tx, zone_number keeper) {
    tx->needed_zone = txn_is_running(tx) ? keeper : tx->needed_zone;
    return txn_refuse(tx, "that reaches across the border into the zone '%s', and a change stays in one zone",
                      zones_get(tx->w->settings->zones, keeper)->name);
}

bool txn_may_change_cell(txn *tx, const cell *wanted) {
    return !wanted->is_abroad || txn_refuse_abroad(tx, zones_at(tx->w->settings->zones, cell_key_corner(wanted->key)));
}

object_undo *txn_edit(txn *tx, const object *thing, bool stored) {
    if (thing->reflected_from != 0) {
        txn_refuse_abroad(tx, thing->reflected_from);
    }
    if (!txn_is_running(tx) || (thing->undo_slot == 0 && (!txn_admit(tx, thing) || !txn_may_change(tx)))) {
        return NULL;
    }
    object *editable = (object *)thing;
    if (thing->undo_slot == 0) {
        array_push(&tx->objects, (object_undo){.thing = editable,
                                               .before = state_copy(&thing->state),
                                               .live = thing->live,
                                               .drive = thing->moving != NULL ? thing->moving->drive : (impetus){0},
                                               .owner = thing->owner,
                                               .weight_bytes = thing->weight_bytes});
        editable->undo_slot = (uint32_t)tx->objects.count;
        txn_charge(tx, WORK_PER_CHANGE + thing->weight_bytes / BYTES_PER_WORK);
    }
    object_undo *undo = &tx->objects.items[thing->undo_slot - 1];
    undo->stored |= stored;
    return undo;
}

/* What is over a limit may still shrink, so that nothing is ever stuck. */
static bool check_sizes(txn *tx) {
    world *w = tx->w;
    for (size_t i = 0; i < tx->objects.count; i++) {
        object *thing = tx->objects.items[i].thing;
        w->scratch.size = 0;
        record_pack(&w->names, thing, thing->owner->key, RECORD_WEIGHED, &w->scratch);
        if (w->scratch.size > OBJECT_MAX_BYTES && w->scratch.size > thing->weight_bytes) {
            return txn_refuse(tx, "%s %" PRIu64 " would take %zu bytes, and an object may take %d",
                              thing->base.kind->name, thing->base.id, w->scratch.size, OBJECT_MAX_BYTES);
        }
        cells_set_weight(thing, (uint32_t)w->scratch.size);
    }
    for (size_t i = 0; i < tx->objects.count; i++) {
        const object_undo *undo = &tx->objects.items[i];
        const object *thing = undo->thing;
        const bool adds = thing->weight_bytes > undo->weight_bytes || thing->owner != undo->owner;
        if (adds && !thing->state.destroyed && thing->owner->weight_bytes > CELL_MAX_BYTES) {
            char place[64];
            cell_key_describe(thing->owner->key, place, sizeof place);
            return txn_refuse(tx, "%s is full: its objects may take %d bytes", place, CELL_MAX_BYTES);
        }
    }
    return true;
}

/* What it carries did not travel there either. */
static void note_placed(cell_table *cells, object *thing) {
    cells_note_change(cells, thing)->placed = true;
    const object_array *children = cells_children_of(cells, thing);
    for (size_t i = 0; children != NULL && i < children->count; i++) {
        note_placed(cells, children->items[i]);
    }
}

static void commit_object(world *w, object_undo *undo) {
    object *thing = undo->thing;
    if (undo->stored) {
        filing_object_changed(w, thing, undo->owner, &undo->before);
    }
    if (undo->props_set != 0) {
        cells_note_change(&w->cells, thing)->props_set |= undo->props_set;
    }
    if (undo->placed) {
        note_placed(&w->cells, thing);
    }
    if (thing->state.destroyed && !object_has_base(thing)) {
        cells_remove_object(&w->cells, thing);
    } else {
        cells_reschedule(&w->cells, thing);
    }
    state_free(&undo->before);
}

static void commit(txn *tx) {
    journal_record(tx);
    outbox_take_events(tx);
    if (tx->w->border != NULL) {
        tx->w->border->committing(tx->w->border->context, tx);
    }
    for (size_t i = 0; i < tx->objects.count; i++) {
        tx->running->wrote |= tx->objects.items[i].stored;
        commit_object(tx->w, &tx->objects.items[i]);
    }
    for (size_t i = 0; i < tx->values.count; i++) {
        tx->running->wrote = true;
        filing_value_changed(tx->w, tx->values.items[i].key);
    }
}

static void undo_object(cell_table *cells, object_undo *undo) {
    object *thing = undo->thing;
    state_free(&thing->state);
    thing->state = undo->before;
    thing->live = undo->live;
    thing->recheck_us = 0;
    if (thing->moving != NULL) {
        thing->moving->drive = undo->drive;
    }
    cells_forget_obstacles(thing);
    cells_relist_child(cells, thing);
    if (undo->owner == NULL) {
        cells_remove_object(cells, thing);
        return;
    }
    cells_set_owner(thing, undo->owner);
    cells_set_weight(thing, undo->weight_bytes);
}

static void undo_all(txn *tx) {
    world *w = tx->w;
    for (size_t i = 0; i < tx->objects.count; i++) {
        undo_object(&w->cells, &tx->objects.items[i]);
    }
    /* Only once every attachment is as it was, and from the top, so that each child follows its own parent. */
    for (size_t i = 0; i < tx->objects.count; i++) {
        object *top = tx->objects.items[i].thing;
        while (cells_parent_of(&w->cells, top) != NULL) {
            top = cells_parent_of(&w->cells, top);
        }
        if (tx->objects.items[i].owner != NULL) {
            cells_place(&w->cells, top);
        }
    }
    for (size_t i = tx->values.count; i-- > 0;) {
        shared_value *old = &tx->values.items[i];
        old->value = shared_values_swap(&w->values, old->key, old->value);
    }
    while (w->events.count > tx->first_event) {
        terrane_value_free(&w->events.items[--w->events.count].data);
    }
}

void txn_end(txn *tx) {
    if (txn_is_running(tx) && check_sizes(tx) && txn_check_piles(tx)) {
        commit(tx);
    } else {
        undo_all(tx);
    }
    for (size_t i = 0; i < tx->objects.count; i++) {
        tx->objects.items[i].thing->undo_slot = 0;
    }
    txn_end_ground(tx, txn_is_running(tx));
    array_free(&tx->objects);
    shared_values_free(&tx->values);
}
