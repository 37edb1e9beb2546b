#include "journal_entry.h"

#include <string.h>

#include "earthworks.h"

enum { SIZE_BYTES = 4, NUMBER_BYTES = 8, COORDINATE_BYTES = 6, VECTOR_BYTES = 3 * COORDINATE_BYTES };
enum { TYPE_MASK = 3, ENTRY_UNDOES = 4, ENTRY_IN_PART = 8, CHANGE_HAS_FROM = 4 };
enum { FIELD_ITEMS = 6 };

#define COORDINATE_BIAS (INT64_C(1) << 47)
#define EDGE_UNITS (TERRANE_WORLD_EDGE_M * TERRANE_UNITS_PER_M)

const char *actor_type_name(actor_type type) {
    static const char *const names[] = {"rule", "account", "operator", "backend"};
    return names[type];
}

/* Places */

terrane_value journal_place_value(journal_place place, terrane_value room[PLACE_NUMBERS]) {
    const terrane_vector at = terrane_position_units(place.at.position);
    const terrane_rotation turn = place.at.rotation;
    const attachment link = place.parent;
    const int64_t numbers[PLACE_NUMBERS] = {at.x,
                                            at.y,
                                            at.z,
                                            turn.yaw,
                                            turn.pitch,
                                            turn.roll,
                                            place.set_out_us,
                                            (int64_t)link.id,
                                            link.offset.x,
                                            link.offset.y,
                                            link.offset.z,
                                            link.yaw};
    for (size_t i = 0; i < PLACE_NUMBERS; i++) {
        room[i] = terrane_integer(numbers[i]);
    }
    return terrane_list(room, PLACE_NUMBERS);
}

bool journal_place_read(terrane_value value, journal_place *place_out) {
    if (value.type == TERRANE_NIL) {
        return false;
    }
    int64_t n[PLACE_NUMBERS];
    for (size_t i = 0; i < PLACE_NUMBERS; i++) {
        n[i] = value.as.items[i].as.integer;
    }
    *place_out =
        (journal_place){.at = {terrane_position_from_units((terrane_vector){n[0], n[1], n[2]}),
                               {(uint16_t)n[3], (uint16_t)n[4], (uint16_t)n[5]}},
                        .set_out_us = n[6],
                        .parent = {(terrane_id)n[7], {(int32_t)n[8], (int32_t)n[9], (int32_t)n[10]}, (uint16_t)n[11]}};
    return true;
}

/* Writing */

static uint8_t *put_number(uint8_t *at, uint64_t number, size_t size) {
    bytes_write_big(at, number, size);
    return at + size;
}

static uint8_t *put_text(uint8_t *at, slice text) {
    *at++ = (uint8_t)text.size;
    return text.size > 0 ? mempcpy(at, text.data, text.size) : at;
}

static uint8_t *put_vector(uint8_t *at, terrane_vector units) {
    at = put_number(at, (uint64_t)(units.x + COORDINATE_BIAS), COORDINATE_BYTES);
    at = put_number(at, (uint64_t)(units.y + COORDINATE_BIAS), COORDINATE_BYTES);
    return put_number(at, (uint64_t)(units.z + COORDINATE_BIAS), COORDINATE_BYTES);
}

size_t journal_begin_entry(buffer *out, const journal_entry *entry) {
    const size_t mark = out->size, undoes_bytes = entry->undoes != 0 ? NUMBER_BYTES : 0;
    uint8_t *at =
        buffer_extend(out, SIZE_BYTES + 1 + NUMBER_BYTES + undoes_bytes + 2 + entry->account.size + entry->cause.size);
    at += SIZE_BYTES;
    *at++ = (uint8_t)(entry->actor | (entry->undoes != 0 ? ENTRY_UNDOES : 0) | (entry->in_part ? ENTRY_IN_PART : 0));
    at = put_number(at, (uint64_t)entry->time_us, NUMBER_BYTES);
    if (entry->undoes != 0) {
        at = put_number(at, (uint64_t)entry->undoes, NUMBER_BYTES);
    }
    put_text(put_text(at, entry->account), entry->cause);
    return mark;
}

size_t journal_begin_change(buffer *out, const journal_change *change, const char *kind_name, const char *name) {
    const size_t mark = out->size;
    const bool has_from = memcmp(&change->at, &change->from, sizeof change->at) != 0;
    uint8_t *at = buffer_extend(out, SIZE_BYTES + 1 + NUMBER_BYTES + (has_from ? 2U : 1U) * VECTOR_BYTES) + SIZE_BYTES;
    *at++ = (uint8_t)(change->subject | (has_from ? CHANGE_HAS_FROM : 0));
    at = put_vector(put_number(at, change->id, NUMBER_BYTES), change->at);
    if (has_from) {
        put_vector(at, change->from);
    }
    pack_text(out, kind_name);
    pack_value(out, name != NULL ? terrane_text(name) : terrane_nil());
    return mark;
}

void journal_put_field(buffer *out, field_type type, const char *name, journal_side before, journal_side after) {
    pack_array(out, FIELD_ITEMS);
    pack_integer(out, type);
    pack_text(out, name);
    pack_value(out, before.value);
    pack_integer(out, before.time_us);
    pack_value(out, after.value);
    pack_integer(out, after.time_us);
}

void journal_end(buffer *out, size_t mark) {
    bytes_write_big(out->data + mark, out->size - mark - SIZE_BYTES, SIZE_BYTES);
}

/* Reading */

static bool take(slice *rest, size_t size, slice *taken_out) {
    if (rest->size < size) {
        return false;
    }
    *taken_out = (slice){rest->data, size};
    *rest = (slice){rest->data + size, rest->size - size};
    return true;
}

static bool take_number(slice *rest, size_t size, uint64_t *number_out) {
    slice bytes;
    if (!take(rest, size, &bytes)) {
        return false;
    }
    *number_out = bytes_read_big(bytes.data, size);
    return true;
}

static bool take_sized(slice *rest, size_t size_bytes, size_t max_size, slice *taken_out) {
    uint64_t size;
    return take_number(rest, size_bytes, &size) && size <= max_size && take(rest, size, taken_out);
}

static bool take_vector(slice *rest, terrane_vector *units_out) {
    uint64_t x, y, z;
    if (!take_number(rest, COORDINATE_BYTES, &x) || !take_number(rest, COORDINATE_BYTES, &y) ||
        !take_number(rest, COORDINATE_BYTES, &z)) {
        return false;
    }
    *units_out =
        (terrane_vector){(int64_t)x - COORDINATE_BIAS, (int64_t)y - COORDINATE_BIAS, (int64_t)z - COORDINATE_BIAS};
    return true;
}

bool journal_next_entry(slice *rest, journal_entry *entry_out) {
    slice after = *rest, inside;
    uint64_t flags, time_us, undoes = 0;
    if (!take_sized(&after, SIZE_BYTES, SIZE_MAX, &inside) || !take_number(&inside, 1, &flags) ||
        !take_number(&inside, NUMBER_BYTES, &time_us) || time_us > WORLD_MAX_TIME_US ||
        ((flags & ENTRY_UNDOES) != 0 && !take_number(&inside, NUMBER_BYTES, &undoes)) ||
        !take_sized(&inside, 1, ACCOUNT_MAX_BYTES, &entry_out->account) ||
        !take_sized(&inside, 1, NAME_MAX_BYTES, &entry_out->cause)) {
        return false;
    }
    entry_out->actor = (actor_type)(flags & TYPE_MASK);
    entry_out->time_us = (int64_t)time_us;
    entry_out->undoes = (int64_t)undoes;
    entry_out->in_part = (flags & ENTRY_IN_PART) != 0;
    entry_out->changes = inside;
    entry_out->whole = (slice){rest->data, rest->size - after.size};
    *rest = after;
    return true;
}

bool journal_next_change(slice *rest, journal_change *change_out) {
    slice after = *rest, inside;
    uint64_t flags;
    if (!take_sized(&after, SIZE_BYTES, SIZE_MAX, &inside) || !take_number(&inside, 1, &flags) ||
        (flags & TYPE_MASK) > SUBJECT_GROUND || !take_number(&inside, NUMBER_BYTES, &change_out->id) ||
        !take_vector(&inside, &change_out->at)) {
        return false;
    }
    change_out->from = change_out->at;
    if ((flags & CHANGE_HAS_FROM) != 0 && !take_vector(&inside, &change_out->from)) {
        return false;
    }
    change_out->subject = (subject_type)(flags & TYPE_MASK);
    change_out->body = inside;
    *rest = after;
    return true;
}

static bool is_integers(terrane_value list) {
    for (uint32_t i = 0; list.type == TERRANE_LIST && i < list.count; i++) {
        if (list.as.items[i].type != TERRANE_INTEGER) {
            return false;
        }
    }
    return list.type == TERRANE_LIST;
}

static bool is_between(terrane_value list, uint32_t index, int64_t min, int64_t max) {
    return list.as.items[index].as.integer >= min && list.as.items[index].as.integer <= max;
}

static bool is_samples(terrane_value list) {
    bool sound = is_integers(list) && list.count % 2 == 0;
    for (uint32_t i = 0; sound && i < list.count; i += 2) {
        sound = is_between(list, i, 0, EARTHWORKS_SIDE * EARTHWORKS_SIDE - 1) &&
                is_between(list, i + 1, -EARTHWORKS_MAX_STEPS, EARTHWORKS_MAX_STEPS);
    }
    return sound;
}

static bool is_place(terrane_value list) {
    const int64_t limit = 2 * EDGE_UNITS; /* A seat can overhang the edge. */
    return is_integers(list) && list.count == PLACE_NUMBERS && is_between(list, 0, -limit, limit) &&
           is_between(list, 1, -limit, limit) && is_between(list, 2, -limit, limit) &&
           is_between(list, 6, -WORLD_MAX_TIME_US, WORLD_MAX_TIME_US);
}

/* So that whoever uses a side need check nothing. */
static bool has_form(field_type type, subject_type subject, terrane_value value) {
    switch (type) {
    case FIELD_LIFE:
        return subject == SUBJECT_OBJECT && (value.type == TERRANE_NIL || (is_integers(value) && value.count == 2 &&
                                                                           is_between(value, 0, 0, INT64_MAX) &&
                                                                           is_between(value, 1, 0, INT64_MAX)));
    case FIELD_PLACE:
        return subject == SUBJECT_OBJECT && (value.type == TERRANE_NIL || is_place(value));
    case FIELD_VALUE:
        return subject == SUBJECT_VALUE;
    case FIELD_GROUND:
        return subject == SUBJECT_GROUND && is_samples(value);
    default:
        return subject == SUBJECT_OBJECT;
    }
}

static bool read_side(const msgpack_object *item, size_t first, journal_side *side_out) {
    return unpack_integer(unpack_at(item, first + 1), JOURNAL_NO_TIMER, INT64_MAX, &side_out->time_us) &&
           unpack_value(unpack_at(item, first), &side_out->value);
}

static bool read_field(const msgpack_object *item, subject_type subject, journal_body *body) {
    int64_t type;
    if (!unpack_integer(unpack_at(item, 0), FIELD_LIFE, FIELD_GROUND, &type)) {
        return false;
    }
    array_push(&body->fields, (journal_field){.type = (field_type)type});
    journal_field *read = &body->fields.items[body->fields.count - 1];
    return unpack_text(unpack_at(item, 1), read->name, sizeof read->name) && read_side(item, 2, &read->before) &&
           read_side(item, 4, &read->after) && has_form(read->type, subject, read->before.value) &&
           has_form(read->type, subject, read->after.value);
}

/* A body is a series of MessagePack items: the kind, the name, and each field. */
static bool take_item(unpacker *reader, slice *rest, msgpack_object *item_out) {
    return unpack(reader, unpack_split(rest), item_out);
}

bool journal_read_body(unpacker *reader, const journal_change *change, journal_body *body_out) {
    *body_out = (journal_body){0};
    slice rest = change->body;
    msgpack_object item;
    bool sound = take_item(reader, &rest, &item) && unpack_text(&item, body_out->kind, sizeof body_out->kind) &&
                 take_item(reader, &rest, &item) && unpack_value(&item, &body_out->name) &&
                 (body_out->name.type == TERRANE_TEXT ||
                  (body_out->name.type == TERRANE_NIL && change->subject != SUBJECT_VALUE));
    while (sound && rest.size > 0) {
        sound = take_item(reader, &rest, &item) && read_field(&item, change->subject, body_out);
    }
    return sound;
}

void journal_body_free(journal_body *body) {
    for (size_t i = 0; i < body->fields.count; i++) {
        terrane_value_free(&body->fields.items[i].before.value);
        terrane_value_free(&body->fields.items[i].after.value);
    }
    array_free(&body->fields);
    terrane_value_free(&body->name);
}

const journal_field *journal_find_field(const journal_body *body, field_type type, const char *name) {
    for (size_t i = 0; i < body->fields.count; i++) {
        if (body->fields.items[i].type == type && strcmp(body->fields.items[i].name, name) == 0) {
            return &body->fields.items[i];
        }
    }
    return NULL;
}

static bool is_sound(unpacker *reader, const journal_entry *entry) {
    slice rest = entry->changes;
    bool sound = slice_is_text(entry->account) && slice_is_text(entry->cause);
    for (journal_change change; sound && journal_next_change(&rest, &change);) {
        journal_body body;
        sound = journal_read_body(reader, &change, &body);
        journal_body_free(&body);
    }
    return sound && rest.size == 0;
}

int64_t journal_count_entries(unpacker *reader, slice record) {
    int64_t count = 0;
    for (journal_entry entry; record.size > 0; count++) {
        if (!journal_next_entry(&record, &entry) || !is_sound(reader, &entry)) {
            return 0;
        }
    }
    return count;
}
