#include "journal.h"

#include <string.h>
#include <xxhash.h>

#include "private/tile.h"
#include "support/integer.h"

/* Entries share a record up to the size that LMDB keeps in one page, since single pages are always used again. */
#define RECORD_BYTES (4096 - 16 - DISK_CHECKSUM_BYTES)

object_moment journal_moment_now(const object *thing) {
    return thing != NULL ? (object_moment){thing, &thing->state, thing->live, !thing->state.destroyed}
                         : (object_moment){0};
}

static journal_side life_of(const object_moment *of, terrane_value room[2]) {
    if (!of->exists) {
        return (journal_side){0};
    }
    room[0] = terrane_integer(of->state->ends_us);
    room[1] = terrane_integer(of->thing->account == NULL ? (int64_t)of->state->builder : 0);
    return (journal_side){.value = terrane_list(room, 2)};
}

journal_side journal_place_of(const object_moment *of, terrane_value room[PLACE_NUMBERS]) {
    if (!of->exists) {
        return (journal_side){0};
    }
    const pose at = object_is_traveller(of->thing) ? of->state->rest : of->live;
    return (journal_side){.value =
                              journal_place_value((journal_place){at, of->state->set_out_us, of->state->parent}, room)};
}

journal_side journal_prop_of(const object_moment *of, const prop *declared) {
    if (!of->exists) {
        return (journal_side){0};
    }
    const field *set = state_find_field(of->state, declared);
    const bool is_timed = declared->rate.period_us > 0 || declared->reset_after_us > 0;
    return set != NULL ? (journal_side){set->value, is_timed ? set->since_us : 0}
                       : (journal_side){.value = object_base_value(of->thing, declared)};
}

journal_side journal_timer_of(const object_moment *of, const char *name) {
    for (size_t i = 0; of->state != NULL && i < of->state->timer_count; i++) {
        if (strcmp(of->state->timers[i].name, name) == 0) {
            return (journal_side){of->state->timers[i].data, of->state->timers[i].due_us};
        }
    }
    return (journal_side){.time_us = JOURNAL_NO_TIMER};
}

static void put_if_changed(buffer *out, field_type type, const char *name, journal_side before, journal_side after) {
    if (before.time_us != after.time_us || !terrane_value_equal(before.value, after.value)) {
        journal_put_field(out, type, name, before, after);
    }
}

/* What comes or goes has all its props listed, so that it can be told whether any has changed since. */
static void put_props(buffer *out, const object_moment *before, const object_moment *after) {
    const kind *of = after->thing->base.kind;
    for (const prop *declared = of->props; declared < of->props + of->prop_count; declared++) {
        if (!declared->ephemeral) {
            (before->exists != after->exists ? journal_put_field : put_if_changed)(
                out, FIELD_PROP, declared->name, journal_prop_of(before, declared), journal_prop_of(after, declared));
        }
    }
}

static void put_timers(buffer *out, const object_moment *before, const object_moment *after) {
    for (size_t i = 0; i < before->state->timer_count; i++) {
        const char *name = before->state->timers[i].name;
        put_if_changed(out, FIELD_TIMER, name, journal_timer_of(before, name), journal_timer_of(after, name));
    }
    for (size_t i = 0; i < after->state->timer_count; i++) {
        const char *name = after->state->timers[i].name;
        const journal_side old = journal_timer_of(before, name);
        if (old.time_us == JOURNAL_NO_TIMER) {
            journal_put_field(out, FIELD_TIMER, name, old, journal_timer_of(after, name));
        }
    }
}

/* A place counts only if the transaction put the object there: saving where it has walked is routine. */
static void put_object(buffer *out, const object_undo *undo) {
    const object *thing = undo->thing;
    const object_moment after = journal_moment_now(thing);
    const object_moment before = {thing, &undo->before, undo->live, undo->owner != NULL && !undo->before.destroyed};
    const journal_change change = {
        .subject = SUBJECT_OBJECT,
        .id = thing->base.id,
        .at = terrane_position_units((after.exists || !before.exists ? after : before).live.position),
        .from = terrane_position_units((before.exists ? before : after).live.position)};
    const size_t mark = journal_begin_change(out, &change, thing->base.kind->name, object_name(thing));
    const size_t empty_size = out->size;
    if (undo->placed) {
        terrane_value old[PLACE_NUMBERS], new[PLACE_NUMBERS];
        put_if_changed(out, FIELD_LIFE, "", life_of(&before, old), life_of(&after, new));
        put_if_changed(out, FIELD_PLACE, "", journal_place_of(&before, old), journal_place_of(&after, new));
    }
    put_props(out, &before, &after);
    put_timers(out, &before, &after);
    journal_end(out, mark);
    out->size = out->size > empty_size ? out->size : mark;
}

/* The transaction has an old value for each time that it set one, and the first is what counts. */
static void put_values(buffer *out, const txn *tx) {
    id_map seen = {0};
    for (size_t i = 0; i < tx->values.count; i++) {
        shared_value *old = &tx->values.items[i];
        const journal_change change = {.subject = SUBJECT_VALUE, .id = XXH64(old->key, strlen(old->key), 0)};
        const terrane_value now = shared_values_get(&tx->w->values, old->key);
        if (id_map_get(&seen, change.id) == NULL && !terrane_value_equal(old->value, now)) {
            const size_t mark = journal_begin_change(out, &change, "", old->key);
            journal_put_field(out, FIELD_VALUE, "", (journal_side){.value = old->value}, (journal_side){.value = now});
            journal_end(out, mark);
        }
        id_map_put(&seen, change.id, old);
    }
    id_map_free(&seen);
}

static void put_ground(buffer *out, const ground_undo *undo) {
    const int32_t *old = undo->before->raised, *new = undo->column->works->raised;
    const terrane_column corner = cell_key_corner(undo->column->key);
    journal_change change = {.subject = SUBJECT_GROUND,
                             .id = undo->column->key,
                             .at = {INT64_MIN, 0, INT64_MIN},
                             .from = {INT64_MAX, 0, INT64_MAX}};
    ARRAY(terrane_value) before = {0}, after = {0};
    for (int i = 0; i < (int)COUNT_OF(undo->before->raised); i++) {
        if (old[i] == new[i]) {
            continue;
        }
        const int64_t x = corner.x * TERRANE_CELL_UNITS + (i % EARTHWORKS_SIDE - 1) * LATTICE_UNITS;
        const int64_t z = corner.z * TERRANE_CELL_UNITS + (i / EARTHWORKS_SIDE - 1) * LATTICE_UNITS;
        change.at = (terrane_vector){integer_max(change.at.x, x), 0, integer_max(change.at.z, z)};
        change.from = (terrane_vector){integer_min(change.from.x, x), 0, integer_min(change.from.z, z)};
        array_push(&before, terrane_integer(i));
        array_push(&before, terrane_integer(old[i]));
        array_push(&after, terrane_integer(i));
        array_push(&after, terrane_integer(new[i]));
    }
    if (before.count > 0) {
        const size_t mark = journal_begin_change(out, &change, "", NULL);
        journal_put_field(out, FIELD_GROUND, "",
                          (journal_side){.value = terrane_list(before.items, (uint32_t)before.count)},
                          (journal_side){.value = terrane_list(after.items, (uint32_t)after.count)});
        journal_end(out, mark);
    }
    array_free(&before);
    array_free(&after);
}

/* Stores the entries that end before `size`. */
static void store_entries(world *w, size_t size) {
    buffer *open = &w->journal.entries;
    annal_append(w, ANNAL_JOURNAL, w->journal.first_number, (slice){open->data, size});
    memmove(open->data, open->data + size, open->size -= size);
}

void journal_record(const txn *tx) {
    world *w = tx->w;
    annal *log = &w->annals[ANNAL_JOURNAL];
    if (log->keep.max_bytes == 0 || tx->objects.count + tx->values.count + tx->grounds.count == 0) {
        return;
    }
    buffer *out = &w->journal.entries;
    const journal_entry entry = {.time_us = tx->now_us,
                                 .actor = tx->actor != NULL ? ACTOR_ACCOUNT : tx->running->def.actor,
                                 .account = slice_of_text(tx->actor != NULL ? tx->actor->account->name : ""),
                                 .cause = slice_of_text(tx->cause),
                                 .undoes = tx->undoes,
                                 .in_part = tx->undoes_in_part};
    const size_t mark = journal_begin_entry(out, &entry), empty_size = out->size;
    for (size_t i = 0; i < tx->objects.count; i++) {
        if (tx->objects.items[i].stored) {
            put_object(out, &tx->objects.items[i]);
        }
    }
    put_values(out, tx);
    for (size_t i = 0; i < tx->grounds.count; i++) {
        put_ground(out, &tx->grounds.items[i]);
    }
    if (out->size == empty_size) {
        out->size = mark;
        return;
    }
    journal_end(out, mark);
    const bool overflows = mark > 0 && out->size > RECORD_BYTES;
    if (overflows) {
        store_entries(w, mark);
    }
    log->extent.last++;
    w->journal.first_number = mark == 0 || overflows ? log->extent.last : w->journal.first_number;
}

void journal_flush(world *w) {
    if (w->journal.entries.size > 0) {
        store_entries(w, w->journal.entries.size);
    }
    buffer_free(&w->journal.entries);
}
