#include "loose_record.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cell_reader.h"

bool record_place_read(disk_table table, slice key, record_place *place_out) {
    *place_out = (record_place){.is_orphan = table == DISK_ORPHANS};
    if (place_out->is_orphan) {
        if (key.size <= 1 + KIND_NUMBER_BYTES) {
            return false;
        }
        table = key.data[0];
        key = (slice){key.data + 1, key.size - 1 - KIND_NUMBER_BYTES};
    }
    return record_key_read(table, key, &place_out->owner, &place_out->id) && place_out->id != 0 &&
           place_out->id <= INT64_MAX;
}

static void take_state(const name_table *names, object *thing, loose_record *record) {
    object_state *state = &thing->state;
    record->is_destroyed = state->destroyed;
    record->position = state->rest.position;
    record->parent = state->parent;
    record->builder = thing->account == NULL ? state->builder : 0;
    for (field *set = state->fields; set < state->fields + state->field_count; set++) {
        loose_prop taken = {.value = set->value, .since_us = set->since_us};
        snprintf(taken.name, sizeof taken.name, "%s", names_text(names, set->name_number));
        array_push(&record->props, taken);
        set->value = terrane_nil();
    }
    for (size_t i = 0; i < state->timer_count; i++) {
        array_push(&record->timers, state->timers[i]);
        state->timers[i].data = terrane_nil();
    }
}

bool loose_record_read(const name_table *names, unpacker *reader, disk_table table, const disk_record *stored,
                       loose_record *record_out) {
    *record_out = (loose_record){0};
    const record_parts *parts = &record_out->parts;
    if (stored->damaged || !record_place_read(table, stored->key, &record_out->place) ||
        !record_split(names, reader, stored->value, &record_out->parts)) {
        return false;
    }
    const char *origin = strchrnul(parts->kind_name, '@');
    snprintf(record_out->kind, sizeof record_out->kind, "%.*s", (int)(origin - parts->kind_name), parts->kind_name);
    record_out->origin = *origin != '\0' ? (uint32_t)strtoul(origin + 1, NULL, 16) : 0;
    record_out->is_marker = parts->parts[PART_AWAY] != NULL;
    record_out->has_position = parts->parts[PART_POSITION] != NULL;

    static const kind bare = {0};
    object *thing = object_create(&(base_object){.id = record_out->place.id, .kind = &bare});
    const bool sound = record_apply(names, parts, record_out->place.owner, thing);
    if (sound) {
        take_state(names, thing, record_out);
    }
    object_destroy(thing);
    return sound;
}

void loose_record_free(loose_record *record) {
    for (size_t i = 0; i < record->props.count; i++) {
        terrane_value_free(&record->props.items[i].value);
    }
    for (size_t i = 0; i < record->timers.count; i++) {
        terrane_value_free(&record->timers.items[i].data);
    }
    array_free(&record->props);
    array_free(&record->timers);
}

uint32_t loose_record_kind_number(const loose_record *record, name_table *names) {
    char name[STORED_NAME_MAX_BYTES + 1];
    snprintf(name, sizeof name, "%s@%08" PRIx32, record->kind, record->origin);
    return names_add(names, record->origin != 0 ? name : record->kind);
}

/* Each appends nothing if the record has no such part. */

static void pack_props(const loose_prop_list *props, bool times, name_table *names, buffer *out) {
    size_t count = 0;
    for (size_t i = 0; i < props->count; i++) {
        count += !times || props->items[i].since_us != 0;
    }
    if (count > 0) {
        pack_map(out, count);
    }
    for (size_t i = 0; i < props->count; i++) {
        const loose_prop *each = &props->items[i];
        if (!times || each->since_us != 0) {
            pack_integer(out, names_add(names, each->name));
            pack_value(out, times ? terrane_integer(each->since_us) : each->value);
        }
    }
}

static void pack_part(const loose_record *record, record_part part, name_table *names, buffer *out) {
    if (part == PART_KIND) {
        pack_integer(out, loose_record_kind_number(record, names));
    } else if (part == PART_PROPS || part == PART_SINCE) {
        pack_props(&record->props, part == PART_SINCE, names, out);
    } else if (part == PART_POSITION && record->has_position) {
        record_pack_position(record->position, record->place.owner, out);
    } else if (part == PART_TIMERS && record->timers.count > 0) {
        record_pack_timers(record->timers.items, record->timers.count, out);
    } else if (record->parts.parts[part] != NULL) {
        pack_unpacked(out, record->parts.parts[part]);
    }
}

void loose_record_pack(const loose_record *record, name_table *names, buffer *out) {
    buffer pairs = {0};
    size_t count = 0;
    for (record_part part = 0; part < PART_COUNT; part++) {
        const size_t before = pairs.size;
        pack_integer(&pairs, part);
        const size_t with_key = pairs.size;
        pack_part(record, part, names, &pairs);
        count += pairs.size > with_key;
        pairs.size = pairs.size > with_key ? pairs.size : before;
    }
    if (count > 1) { /* With only its kind, nothing differs. */
        pack_map(out, count);
        buffer_append(out, pairs.data, pairs.size);
    }
    buffer_free(&pairs);
}
