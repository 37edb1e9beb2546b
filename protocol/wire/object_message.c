/* Objects: one row each, alone in an object message or compressed together in a cell message. */
#include <assert.h>

#include "support/memory.h"
#include "wire/message_parts.h"

/* A row stops after the last of these that it needs. */
enum {
    ROW_PLAIN = 7,
    ROW_WITH_PROPS = 8,
    ROW_WITH_NAME = 9,
    ROW_WITH_TILT = 11,
    ROW_WITH_SLOT = 13,
    ROW_WITH_PARENT = 14
};

#define MAX_OFFSET_UNITS (TERRANE_MAX_REACH_M * TERRANE_UNITS_PER_M)
#define ARRAY_HEADER_MAX_BYTES 5
/* A chunk ends with the row that passes this, so the largest row still fits. */
#define CHUNK_FILL_BYTES (WIRE_MAX_CHUNK_BYTES - WIRE_MAX_OBJECT_BYTES - ARRAY_HEADER_MAX_BYTES)

static size_t row_length(const wire_object *thing) {
    if (thing->parent.id != 0) {
        return ROW_WITH_PARENT;
    }
    if (thing->moving) {
        return ROW_WITH_SLOT;
    }
    if (thing->rotation.pitch != 0 || thing->rotation.roll != 0) {
        return ROW_WITH_TILT;
    }
    if (thing->name != NULL) {
        return ROW_WITH_NAME;
    }
    return thing->prop_count > 0 ? ROW_WITH_PROPS : ROW_PLAIN;
}

static void encode_props(buffer *out, const wire_object *thing) {
    pack_array(out, thing->prop_count);
    for (uint32_t i = 0; i < thing->prop_count; i++) {
        const wire_prop *prop = &thing->props[i];
        pack_array(out, prop->since_us == 0 ? 2 : 3);
        pack_integer(out, prop->number);
        pack_value(out, prop->value);
        if (prop->since_us != 0) {
            pack_integer(out, prop->since_us);
        }
    }
}

static void encode_row_tail(buffer *out, const wire_object *thing, size_t length) {
    if (length >= ROW_WITH_PROPS) {
        encode_props(out, thing);
    }
    if (length >= ROW_WITH_NAME) {
        pack_value(out, thing->name == NULL ? terrane_nil() : terrane_text(thing->name));
    }
    if (length >= ROW_WITH_TILT) {
        pack_integer(out, thing->rotation.pitch);
        pack_integer(out, thing->rotation.roll);
    }
    if (length >= ROW_WITH_SLOT) {
        pack_value(out, thing->moving ? terrane_integer(thing->slot) : terrane_nil());
        pack_value(out, thing->moving ? terrane_integer((int64_t)thing->tick) : terrane_nil());
    }
    if (length >= ROW_WITH_PARENT) {
        pack_array(out, 5);
        pack_integer(out, (int64_t)thing->parent.id);
        pack_int3(out, thing->parent.offset);
        pack_integer(out, thing->parent.yaw);
    }
}

static void encode_row(buffer *out, const wire_object *thing, terrane_id previous_id) {
    const size_t start = out->size, length = row_length(thing);
    pack_array(out, length);
    pack_integer(out, (int64_t)thing->id - (int64_t)previous_id);
    pack_integer(out, thing->kind);
    pack_integer(out, thing->position.offset.x);
    pack_integer(out, terrane_position_units(thing->position).y);
    pack_integer(out, thing->position.offset.z);
    pack_integer(out, thing->rotation.yaw);
    pack_integer(out, thing->scale);
    encode_row_tail(out, thing, length);
    assert(out->size - start <= WIRE_MAX_OBJECT_BYTES);
}

void wire_encode_object(buffer *out, const wire_object *thing) {
    pack_message(out, WIRE_OBJECT, 3);
    pack_column(out, terrane_position_column(thing->position));
    encode_row(out, thing, 0);
}

size_t wire_encode_cell(buffer *out, terrane_column column, const wire_object *objects, size_t count) {
    buffer rows = {0};
    size_t taken = 0;
    for (; taken < count && rows.size <= CHUNK_FILL_BYTES; taken++) {
        assert(objects[taken].position.cell.x == column.x && objects[taken].position.cell.z == column.z);
        encode_row(&rows, &objects[taken], taken == 0 ? 0 : objects[taken - 1].id);
    }
    buffer list = {0};
    pack_array(&list, taken);
    buffer_append(&list, rows.data, rows.size);
    pack_message(out, WIRE_CELL, 5);
    pack_column(out, column);
    pack_flag(out, taken == count);
    pack_compressed(out, buffer_slice(&list));
    buffer_free(&list);
    buffer_free(&rows);
    return taken;
}

static bool decode_prop(const msgpack_object *item, int64_t lowest_number, wire_prop *prop) {
    field_reader in = fields_of(item);
    prop->number = (uint32_t)fields_integer(&in, lowest_number, WIRE_MAX_PROPS - 1);
    prop->value = fields_value(&in);
    if (!fields_skip_absent(&in)) {
        prop->since_us = fields_integer(&in, INT64_MIN, INT64_MAX);
    }
    return in.ok;
}

static bool decode_props(const msgpack_object *item, wire_object *thing) {
    field_reader in = fields_of(item);
    if (!fields_check(&in, fields_left(&in) <= WIRE_MAX_PROPS) || fields_left(&in) == 0) {
        return in.ok;
    }
    thing->prop_count = (uint32_t)fields_left(&in);
    wire_prop *props = memory_zeroed(thing->prop_count, sizeof *props);
    thing->props = props;
    for (uint32_t i = 0; i < thing->prop_count && in.ok; i++) {
        fields_check(&in, decode_prop(fields_next(&in), i == 0 ? 0 : props[i - 1].number + 1, &props[i]));
    }
    return in.ok;
}

static bool decode_parent(const msgpack_object *item, terrane_attachment *parent) {
    field_reader in = fields_of(item);
    parent->id = (terrane_id)fields_integer(&in, 1, INT64_MAX);
    parent->offset = fields_int3(&in, -MAX_OFFSET_UNITS, MAX_OFFSET_UNITS);
    parent->yaw = fields_uint16(&in);
    return in.ok;
}

static void decode_row_tail(field_reader *in, wire_object *thing) {
    if (!fields_skip_absent(in)) {
        fields_check(in, decode_props(fields_next(in), thing));
    }
    if (!fields_skip_absent(in)) {
        thing->name = fields_text(in, WIRE_MAX_TEXT_BYTES);
    }
    thing->rotation.pitch = fields_skip_absent(in) ? 0 : fields_uint16(in);
    thing->rotation.roll = fields_skip_absent(in) ? 0 : fields_uint16(in);
    thing->moving = !fields_skip_absent(in);
    if (thing->moving) {
        thing->slot = (uint16_t)fields_integer(in, 0, WIRE_MAX_SLOTS - 1);
        thing->tick = (uint64_t)fields_integer(in, 0, INT64_MAX);
    } else {
        fields_next(in);
    }
    if (!fields_skip_absent(in)) {
        fields_check(in, decode_parent(fields_next(in), &thing->parent));
    }
}

static bool decode_row(const msgpack_object *item, terrane_column column, terrane_id previous_id, wire_object *thing) {
    field_reader in = fields_of(item);
    const int64_t previous = (int64_t)previous_id;
    thing->id = (terrane_id)(previous + fields_integer(&in, 1 - previous, INT64_MAX - previous));
    thing->kind = (uint32_t)fields_integer(&in, 0, UINT32_MAX);
    terrane_vector units;
    units.x = column.x * TERRANE_CELL_UNITS + fields_integer(&in, 0, TERRANE_CELL_UNITS - 1);
    units.y = fields_integer(&in, -FIELDS_EDGE_UNITS, FIELDS_EDGE_UNITS);
    units.z = column.z * TERRANE_CELL_UNITS + fields_integer(&in, 0, TERRANE_CELL_UNITS - 1);
    thing->position = terrane_position_from_units(units);
    thing->rotation.yaw = fields_uint16(&in);
    thing->scale = fields_uint16(&in);
    decode_row_tail(&in, thing);
    return in.ok;
}

void object_message_decode(field_reader *in, wire_object *thing) {
    const terrane_column column = fields_column(in);
    fields_check(in, decode_row(fields_next(in), column, 0, thing));
}

static bool decode_rows(const msgpack_object *item, wire_cell *cell) {
    field_reader in = fields_of(item);
    cell->object_count = fields_left(&in);
    cell->objects = memory_zeroed(cell->object_count, sizeof *cell->objects);
    for (size_t i = 0; i < cell->object_count && in.ok; i++) {
        const terrane_id previous_id = i == 0 ? 0 : cell->objects[i - 1].id;
        fields_check(&in, decode_row(fields_next(&in), cell->column, previous_id, &cell->objects[i]));
    }
    return in.ok;
}

void cell_message_decode(field_reader *in, wire_cell *cell) {
    cell->column = fields_column(in);
    cell->last = fields_flag(in);
    buffer list = fields_compressed(in, WIRE_MAX_CHUNK_BYTES);
    unpacker reader = {0};
    msgpack_object rows;
    fields_check(in, in->ok && unpack(&reader, buffer_slice(&list), &rows) && decode_rows(&rows, cell));
    unpacker_free(&reader);
    buffer_free(&list);
}

void wire_object_free(wire_object *thing) {
    for (uint32_t i = 0; i < thing->prop_count; i++) {
        terrane_value value = thing->props[i].value;
        terrane_value_free(&value);
    }
    free((void *)thing->props);
    free((void *)thing->name);
}

void cell_message_free(wire_cell *cell) {
    for (size_t i = 0; i < cell->object_count; i++) {
        wire_object_free(&cell->objects[i]);
    }
    free(cell->objects);
}
