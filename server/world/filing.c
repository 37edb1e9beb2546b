/* Turns a change into the writes that store it: the record, and the tables that point at it. */
#include <string.h>

#include "batch.h"
#include "journal.h"
#include "questions.h"
#include "record.h"

static int64_t record_bytes(record_key key, size_t value_bytes) {
    return value_bytes > 0 ? (int64_t)(key.size + value_bytes + DISK_CHECKSUM_BYTES) : 0;
}

/* Replaces a record of `old_bytes` with the scratch buffer. Either may be empty, for no record. */
static void replace(world *w, cell *owner, disk_table table, record_key key, size_t old_bytes, bool is_diff) {
    const size_t new_bytes = w->scratch.size;
    if (new_bytes > 0) {
        ledger_put(&w->book, table, key, buffer_slice(&w->scratch));
    } else if (old_bytes > 0) {
        ledger_delete(&w->book, table, key);
    } else {
        return;
    }
    ledger_count(&w->book, owner->key,
                 (diff_counts){.diffs = is_diff ? (new_bytes > 0) - (old_bytes > 0) : 0,
                               .diff_bytes = record_bytes(key, new_bytes) - record_bytes(key, old_bytes)});
    owner->last_batch = ledger_open_batch(&w->book);
}

static void replace_record(world *w, cell *owner, terrane_id id, size_t old_bytes, bool is_diff) {
    replace(w, owner, cell_key_table(owner->key), record_key_of(owner->key, id), old_bytes, is_diff);
}

void filing_ground_changed(world *w, cell *column) {
    w->scratch.size = 0;
    earthworks_pack(column->works, &w->scratch);
    replace(w, column, DISK_GROUND, record_key_prefix(column->key), column->works->stored_bytes, true);
    column->works->stored_bytes = (uint32_t)w->scratch.size;
    w->header_unsaved = true; /* So that the batch which the change names is committed, even if no sample moved. */
}

static void write_record(world *w, cell *owner, object *thing, bool keep) {
    w->scratch.size = 0;
    if (keep) {
        record_pack(&w->names, thing, owner->key, RECORD_STORED, &w->scratch);
    }
    replace_record(w, owner, thing->base.id, thing->stored_bytes, true);
    thing->stored_bytes = (uint32_t)w->scratch.size;
}

static void write_marker(world *w, cell *home, const object *thing, bool away) {
    w->scratch.size = 0;
    record_pack_marker(&w->names, thing->base.kind, &w->scratch);
    const size_t marker_bytes = w->scratch.size;
    w->scratch.size = away ? marker_bytes : 0;
    replace_record(w, home, thing->base.id, away ? 0 : marker_bytes, false);
}

static void put_cell_key(world *w, disk_table table, record_key key, const cell *owner) {
    const record_key value = record_key_of_number(owner->key);
    ledger_put(&w->book, table, key, record_key_slice(&value));
}

/* Either owner is NULL for an object that is new, or gone. */
static void change_cells(world *w, object *thing, cell *from, cell *to) {
    const cell_key home = object_home(thing);
    if (from != NULL) {
        write_record(w, from, thing, false);
        if (from->key == home) {
            write_marker(w, from, thing, true);
        }
    }
    if (to != NULL && to->key != home) {
        put_cell_key(w, DISK_LOCATIONS, record_key_of_number(thing->base.id), to);
    } else if (from != NULL) {
        ledger_delete(&w->book, DISK_LOCATIONS, record_key_of_number(thing->base.id));
        if (to != NULL) {
            write_marker(w, to, thing, false);
        }
    }
    questions_object_moved(w, thing->base.id, to != NULL ? to->key : CELL_NONE);
}

void filing_timer_entry(world *w, const object *thing) {
    const int64_t due_us = state_stored_due_us(&thing->state);
    if (due_us != TIME_NEVER) {
        put_cell_key(w, DISK_TIMERS, record_key_of_pair((uint64_t)due_us, thing->base.id), thing->owner);
    }
}

static void update_timer_entry(world *w, const object *thing, const object_state *before, bool changed_cells) {
    const int64_t old_due_us = state_stored_due_us(before);
    if (old_due_us == state_stored_due_us(&thing->state) && !changed_cells) {
        return;
    }
    if (old_due_us != TIME_NEVER) {
        ledger_delete(&w->book, DISK_TIMERS, record_key_of_pair((uint64_t)old_due_us, thing->base.id));
    }
    filing_timer_entry(w, thing);
}

static void update_index(world *w, const object *thing, const object_state *before) {
    index_keys old_keys, new_keys;
    state_index_keys(before, &old_keys);
    state_index_keys(&thing->state, &new_keys);
    for (size_t i = 0; i < old_keys.count; i++) {
        if (!index_keys_contain(&new_keys, old_keys.items[i])) {
            ledger_delete(&w->book, DISK_INDEX, record_key_of_pair(old_keys.items[i], thing->base.id));
        }
    }
    for (size_t i = 0; i < new_keys.count; i++) {
        /* While the index is being completed, the old entry may be missing, and the object may evade the scan. */
        if (w->reindex != NULL || !index_keys_contain(&old_keys, new_keys.items[i])) {
            ledger_put(&w->book, DISK_INDEX, record_key_of_pair(new_keys.items[i], thing->base.id), (slice){0});
            questions_index_grew(w, new_keys.items[i], thing->base.id);
        }
    }
}

static const object_state absent = {.ends_us = TIME_NEVER, .destroyed = true};

static void delete_player(world *w, object *thing) {
    for (size_t i = 0; thing->account->unsaved; i++) {
        if (w->unsaved_players.items[i] == thing) {
            array_swap_remove(&w->unsaved_players, i);
            thing->account->unsaved = false;
        }
    }
    ledger_delete(&w->book, DISK_PLAYERS, record_key_of(thing->owner->key, thing->base.id));
    thing->owner->last_batch = ledger_open_batch(&w->book);
}

/* A base object's marker stays at its home, for as long as it is abroad. */
void filing_object_left(world *w, object *thing, cell *old_owner, const object_state *before) {
    if (old_owner == NULL) {
        return;
    }
    if (thing->account != NULL) {
        delete_player(w, thing);
    } else {
        change_cells(w, thing, old_owner, NULL);
    }
    const object_state kept = thing->state, was = *before;
    thing->state = absent;
    update_timer_entry(w, thing, &was, true);
    update_index(w, thing, &was);
    horizon_note_change(w, thing, &was);
    thing->state = kept;
}

void filing_object_arrived(world *w, object *thing) {
    filing_object_changed(w, thing, &(cell){.key = UINT64_MAX}, &absent);
}

void filing_object_changed(world *w, object *thing, cell *old_owner, const object_state *before) {
    if (thing->owner->is_abroad) {
        filing_object_left(w, thing, old_owner, before);
        return;
    }
    cell *owner = thing->state.destroyed && !object_has_base(thing) ? NULL : thing->owner;
    if (thing->account != NULL) {
        filing_player_changed(w, thing);
    } else {
        if (owner != old_owner) {
            change_cells(w, thing, old_owner, owner);
        }
        if (owner != NULL) {
            write_record(w, owner, thing, true);
        }
    }
    update_timer_entry(w, thing, before, owner != old_owner);
    update_index(w, thing, before);
    horizon_note_change(w, thing, old_owner != NULL ? before : NULL);
}

void filing_object_returned(world *w, object *thing) {
    if (thing->owner->key != object_home(thing)) {
        change_cells(w, thing, NULL, thing->owner);
    }
    filing_timer_entry(w, thing);
    update_index(w, thing, &absent);
    horizon_note_change(w, thing, NULL);
}

/* A player's record is written once, at the end of the batch, however often it changed. */
void filing_player_changed(world *w, object *thing) {
    if (!thing->account->unsaved) {
        thing->account->unsaved = true;
        thing->owner->last_batch = ledger_open_batch(&w->book);
        array_push(&w->unsaved_players, thing);
    }
}

static void save_players(world *w) {
    for (size_t i = 0; i < w->unsaved_players.count; i++) {
        object *thing = w->unsaved_players.items[i];
        thing->account->unsaved = false;
        thing->state.rest = thing->live;
        w->scratch.size = 0;
        record_pack(&w->names, thing, thing->owner->key, RECORD_STORED, &w->scratch);
        ledger_put(&w->book, DISK_PLAYERS, record_key_of(thing->owner->key, thing->base.id), buffer_slice(&w->scratch));
    }
    w->unsaved_players.count = 0;
}

void filing_value_changed(world *w, const char *key) {
    const slice key_bytes = slice_of_text(key);
    const terrane_value value = shared_values_get(&w->values, key);
    if (value.type == TERRANE_NIL) {
        batch_delete(&w->book.batch, DISK_VALUES, key_bytes);
        return;
    }
    w->scratch.size = 0;
    pack_value(&w->scratch, value);
    batch_put(&w->book.batch, DISK_VALUES, key_bytes, buffer_slice(&w->scratch));
}

static bool has_writes(const world *w) {
    return w->book.batch.size > 0 || w->unsaved_players.count > 0 || w->header_unsaved;
}

uint64_t filing_last_batch(const world *w) {
    return has_writes(w) ? ledger_open_batch(&w->book) : w->book.committed;
}

void filing_commit(world *w) {
    if (has_writes(w)) {
        save_players(w);
        journal_flush(w);
        header_save(w);
        ledger_commit(&w->book);
    }
}
