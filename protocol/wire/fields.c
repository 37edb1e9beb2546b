#include "wire/fields.h"

#include <zstd.h>

#include "support/memory.h"
#include "wire/compress.h"

field_reader fields_of(const msgpack_object *array) {
    const bool is_array = array != NULL && array->type == MSGPACK_OBJECT_ARRAY;
    return (field_reader){.array = is_array ? array : NULL, .ok = is_array};
}

size_t fields_left(const field_reader *in) {
    return in->array == NULL ? 0 : in->array->via.array.size - in->next;
}

bool fields_check(field_reader *in, bool condition) {
    in->ok = in->ok && condition;
    return in->ok;
}

bool fields_skip_absent(field_reader *in) {
    const msgpack_object *item = unpack_at(in->array, in->next);
    if (item != NULL && item->type == MSGPACK_OBJECT_NIL) {
        in->next++;
        return true;
    }
    return item == NULL;
}

const msgpack_object *fields_next(field_reader *in) {
    return fields_left(in) == 0 ? NULL : unpack_at(in->array, in->next++);
}

bool fields_flag(field_reader *in) {
    bool flag = false;
    fields_check(in, unpack_flag(fields_next(in), &flag));
    return flag;
}

int64_t fields_integer(field_reader *in, int64_t min, int64_t max) {
    int64_t integer = 0;
    return fields_check(in, unpack_integer(fields_next(in), min, max, &integer)) ? integer : min;
}

uint16_t fields_uint16(field_reader *in) {
    return (uint16_t)fields_integer(in, 0, UINT16_MAX);
}

slice fields_binary(field_reader *in) {
    slice data = {0};
    fields_check(in, unpack_binary(fields_next(in), &data));
    return data;
}

terrane_value fields_value(field_reader *in) {
    terrane_value value = terrane_nil();
    fields_check(in, unpack_value(fields_next(in), &value));
    return value;
}

char *unpack_text_copy(const msgpack_object *item, size_t max_bytes) {
    if (item == NULL || item->type != MSGPACK_OBJECT_STR || item->via.str.size > max_bytes) {
        return NULL;
    }
    const size_t capacity = (size_t)item->via.str.size + 1;
    char *text = memory_zeroed(capacity, 1);
    if (!unpack_text(item, text, capacity)) {
        free(text);
        return NULL;
    }
    return text;
}

char *fields_text(field_reader *in, size_t max_bytes) {
    char *text = unpack_text_copy(fields_next(in), max_bytes);
    fields_check(in, text != NULL);
    return text;
}

terrane_position fields_position(field_reader *in) {
    terrane_vector units;
    units.x = fields_integer(in, -FIELDS_EDGE_UNITS, FIELDS_EDGE_UNITS);
    units.y = fields_integer(in, -FIELDS_EDGE_UNITS, FIELDS_EDGE_UNITS);
    units.z = fields_integer(in, -FIELDS_EDGE_UNITS, FIELDS_EDGE_UNITS);
    return terrane_position_from_units(units);
}

terrane_int3 fields_int3(field_reader *in, int64_t min, int64_t max) {
    terrane_int3 vector;
    vector.x = (int32_t)fields_integer(in, min, max);
    vector.y = (int32_t)fields_integer(in, min, max);
    vector.z = (int32_t)fields_integer(in, min, max);
    return vector;
}

static terrane_tile field_tile_of_level(field_reader *in, int32_t level) {
    const int64_t first = terrane_floor_div(-TERRANE_WORLD_EDGE_M, terrane_tile_size_m(level));
    const int64_t last = terrane_floor_div(TERRANE_WORLD_EDGE_M, terrane_tile_size_m(level));
    terrane_tile tile = {.level = level};
    tile.x = (int32_t)fields_integer(in, first, last);
    tile.z = (int32_t)fields_integer(in, first, last);
    return tile;
}

terrane_column fields_column(field_reader *in) {
    const terrane_tile tile = field_tile_of_level(in, 0);
    return (terrane_column){tile.x, tile.z};
}

terrane_tile fields_tile(field_reader *in) {
    return field_tile_of_level(in, (int32_t)fields_integer(in, 0, TERRANE_LEVELS - 1));
}

buffer fields_compressed(field_reader *in, size_t max_bytes) {
    const size_t size = (size_t)fields_integer(in, 1, (int64_t)max_bytes);
    const slice frame = fields_binary(in);
    buffer data = {0};
    if (in->ok) {
        fields_check(in, ZSTD_decompress(buffer_extend(&data, size), size, frame.data, frame.size) == size);
    }
    return data;
}

void pack_position(buffer *out, terrane_position position) {
    const terrane_vector units = terrane_position_units(position);
    pack_integer(out, units.x);
    pack_integer(out, units.y);
    pack_integer(out, units.z);
}

void pack_int3(buffer *out, terrane_int3 vector) {
    pack_integer(out, vector.x);
    pack_integer(out, vector.y);
    pack_integer(out, vector.z);
}

void pack_column(buffer *out, terrane_column column) {
    pack_integer(out, column.x);
    pack_integer(out, column.z);
}

void pack_tile(buffer *out, terrane_tile tile) {
    pack_integer(out, tile.level);
    pack_integer(out, tile.x);
    pack_integer(out, tile.z);
}

void pack_compressed(buffer *out, slice data) {
    buffer frame = compress_frame(data);
    pack_integer(out, (int64_t)data.size);
    pack_binary(out, buffer_slice(&frame));
    buffer_free(&frame);
}

void pack_message(buffer *out, int type, size_t field_count) {
    pack_array(out, 1 + field_count);
    pack_integer(out, type);
}
