#include <string.h>

#include "record.h"

/* The map's size is known only at the end. It has under 16 pairs, so its header is one byte that can be patched. */
typedef struct {
    buffer *out;
    size_t header_at;
    uint8_t count;
} record_writer;

_Static_assert(PART_COUNT - 1 < 16, "a record has any part but PART_AWAY, and its header must stay one byte");

static buffer *begin_part(record_writer *writer, record_part part) {
    writer->out->data[writer->header_at]++;
    writer->count++;
    pack_integer(writer->out, part);
    return writer->out;
}

static record_writer begin_record(const name_table *names, const kind *of, buffer *out) {
    record_writer writer = {.out = out, .header_at = out->size};
    pack_map(out, 0);
    pack_integer(begin_part(&writer, PART_KIND), names_of_kind(names, of));
    return writer;
}

static void pack_triple(buffer *out, int64_t a, int64_t b, int64_t c) {
    pack_array(out, 3);
    pack_integer(out, a);
    pack_integer(out, b);
    pack_integer(out, c);
}

void record_pack_position(terrane_position position, cell_key key, buffer *out) {
    const terrane_column corner = cell_key_corner(key);
    const terrane_position origin = {.cell = {corner.x, 0, corner.z}};
    const terrane_vector units = terrane_position_subtract(position, origin);
    pack_triple(out, units.x, units.y, units.z);
}

static void pack_pose(record_writer *writer, const object *thing, cell_key key, bool whole) {
    const pose at = thing->account != NULL ? thing->live : thing->state.rest;
    if (whole || !terrane_position_equal(at.position, thing->base.position)) {
        record_pack_position(at.position, key, begin_part(writer, PART_POSITION));
    }
    if (whole || !pose_equal(at, (pose){at.position, thing->base.rotation})) {
        pack_triple(begin_part(writer, PART_ROTATION), at.rotation.yaw, at.rotation.pitch, at.rotation.roll);
    }
}

static bool needs_since(const field *set) {
    return set->since_us != 0 &&
           (set->declared == NULL || set->declared->rate.period_us > 0 || set->declared->reset_after_us > 0);
}

static void pack_fields(record_writer *writer, const object_state *state, bool ephemeral_too) {
    size_t count = 0, timed_count = 0;
    for (size_t i = 0; i < state->field_count; i++) {
        if (ephemeral_too || field_is_stored(&state->fields[i])) {
            count++;
            timed_count += needs_since(&state->fields[i]);
        }
    }
    if (count > 0) {
        pack_map(begin_part(writer, PART_PROPS), count);
    }
    for (size_t i = 0; i < state->field_count; i++) {
        if (ephemeral_too || field_is_stored(&state->fields[i])) {
            pack_integer(writer->out, state->fields[i].name_number);
            pack_value(writer->out, state->fields[i].value);
        }
    }
    if (timed_count > 0) {
        pack_map(begin_part(writer, PART_SINCE), timed_count);
    }
    for (size_t i = 0; i < state->field_count; i++) {
        if ((ephemeral_too || field_is_stored(&state->fields[i])) && needs_since(&state->fields[i])) {
            pack_integer(writer->out, state->fields[i].name_number);
            pack_integer(writer->out, state->fields[i].since_us);
        }
    }
}

static void pack_every_prop(record_writer *writer, const name_table *names, const object *thing) {
    const kind *of = thing->base.kind;
    object_state every = state_copy(&thing->state);
    for (uint32_t i = 0; i < of->prop_count; i++) {
        const prop *declared = &of->props[i];
        if (state_find_field(&every, declared) == NULL) {
            state_put_field(&every, (field){.declared = declared,
                                            .name_number = names_of_prop(names, of, declared),
                                            .value = terrane_value_copy(object_base_value(thing, declared))});
        }
    }
    pack_fields(writer, &every, false);
    state_free(&every);
}

void record_pack_timers(const object_timer *timers, size_t count, buffer *out) {
    pack_array(out, count);
    for (size_t i = 0; i < count; i++) {
        pack_array(out, 4);
        pack_text(out, timers[i].name);
        pack_integer(out, timers[i].due_us);
        pack_value(out, timers[i].data);
        pack_flag(out, timers[i].parked);
    }
}

static void pack_times(record_writer *writer, const object *thing) {
    const object_state *state = &thing->state;
    if (state->ends_us != TIME_NEVER) {
        pack_integer(begin_part(writer, PART_ENDS), state->ends_us);
    }
    if (state->set_out_us != thing->base.set_out_us) {
        pack_integer(begin_part(writer, PART_SET_OUT), state->set_out_us);
    }
    if (state->timer_count > 0) {
        record_pack_timers(state->timers, state->timer_count, begin_part(writer, PART_TIMERS));
    }
}

void record_pack(const name_table *names, const object *thing, cell_key key, record_form form, buffer *out) {
    record_writer writer = begin_record(names, thing->base.kind, out);
    const bool with_account = form == RECORD_STORED || form == RECORD_LIVE;
    /* Walking cannot be refused, so it must not take a player over the limit, where logging in or out would be. */
    if (form != RECORD_WEIGHED || thing->account == NULL) {
        pack_pose(&writer, thing, key, form == RECORD_WHOLE || !object_has_base(thing));
    }
    if (form == RECORD_WHOLE) {
        pack_every_prop(&writer, names, thing);
    } else {
        pack_fields(&writer, &thing->state, form != RECORD_STORED);
    }
    pack_times(&writer, thing);
    const attachment *parent = &thing->state.parent;
    if (parent->id != 0) {
        pack_array(begin_part(&writer, PART_PARENT), 3);
        pack_integer(out, (int64_t)parent->id);
        pack_triple(out, parent->offset.x, parent->offset.y, parent->offset.z);
        pack_integer(out, parent->yaw);
    }
    if (thing->state.destroyed) {
        pack_flag(begin_part(&writer, PART_DESTROYED), true);
    }
    if (thing->account != NULL && with_account) {
        pack_text(begin_part(&writer, PART_ACCOUNT), thing->account->name);
        pack_flag(begin_part(&writer, PART_ONLINE), thing->state.online);
        replies_pack(&thing->account->replies, begin_part(&writer, PART_REPLIES));
    }
    if (thing->state.builder != 0 && (thing->account == NULL || with_account)) {
        pack_integer(begin_part(&writer, PART_BUILT), (int64_t)thing->state.builder); /* Or `built_count`. */
    }
    if (thing->state.newcomer || thing->state.unplaced) {
        pack_integer(begin_part(&writer, PART_ARRIVAL),
                     (thing->state.newcomer ? ARRIVAL_NEWCOMER : 0) | (thing->state.unplaced ? ARRIVAL_UNPLACED : 0));
    }
    if (writer.count == 1) {
        out->size = writer.header_at; /* Only its kind: nothing differs. */
    }
}

void record_pack_marker(const name_table *names, const kind *of, buffer *out) {
    record_writer writer = begin_record(names, of, out);
    pack_flag(begin_part(&writer, PART_AWAY), true);
}
