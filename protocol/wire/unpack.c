/* The reading half of pack.h. msgpack-c allocates whatever a header claims, so the bytes are walked once before it
 * sees them. */
#include <string.h>

#include "support/memory.h"
#include "wire/pack.h"

#define ZONE_CHUNK_BYTES 4096

/* What follows a first byte: a count of `count_bytes`, then `fixed_bytes`, then that many bytes or items. */
typedef struct {
    uint8_t count_bytes, fixed_bytes;
    uint8_t items_per_count; /* 1 for an array, 2 for a map, and 0 where the count is of bytes. */
    uint8_t count;           /* Where the first byte itself holds it. */
} format;

static format format_of(uint8_t first) {
    /* clang-format off */
    static const format from_0xc0[32] = {
        [0x04] = {1, 0, 0, 0}, {2, 0, 0, 0}, {4, 0, 0, 0},                                /* bin */
        [0x07] = {1, 1, 0, 0}, {2, 1, 0, 0}, {4, 1, 0, 0},                                /* ext */
        [0x0a] = {0, 4, 0, 0}, {0, 8, 0, 0},                                              /* float */
        [0x0c] = {0, 1, 0, 0}, {0, 2, 0, 0}, {0, 4, 0, 0}, {0, 8, 0, 0},                  /* uint */
        [0x10] = {0, 1, 0, 0}, {0, 2, 0, 0}, {0, 4, 0, 0}, {0, 8, 0, 0},                  /* int */
        [0x14] = {0, 2, 0, 0}, {0, 3, 0, 0}, {0, 5, 0, 0}, {0, 9, 0, 0}, {0, 17, 0, 0},   /* fixext */
        [0x19] = {1, 0, 0, 0}, {2, 0, 0, 0}, {4, 0, 0, 0},                                /* str */
        [0x1c] = {2, 0, 1, 0}, {4, 0, 1, 0},                                              /* array */
        [0x1e] = {2, 0, 2, 0}, {4, 0, 2, 0},                                              /* map */
    };
    /* clang-format on */
    if (first < 0x80 || first >= 0xe0) { /* fixint */
        return (format){0};
    }
    if (first < 0xa0) { /* fixmap, fixarray */
        return (format){.items_per_count = first < 0x90 ? 2 : 1, .count = first & 0x0f};
    }
    return first < 0xc0 ? (format){.count = first & 0x1f} /* fixstr */ : from_0xc0[first - 0xc0];
}

static bool skip_bytes(slice *rest, uint64_t size) {
    if (size > rest->size) {
        return false;
    }
    *rest = (slice){rest->data + size, rest->size - size};
    return true;
}

static bool skip_item(slice *rest, int depth_left) {
    if (rest->size == 0) {
        return false;
    }
    const uint8_t *header = rest->data;
    const format shape = format_of(header[0]);
    if (!skip_bytes(rest, 1U + shape.count_bytes + shape.fixed_bytes)) {
        return false;
    }
    const uint64_t count = shape.count_bytes > 0 ? bytes_read_big(header + 1, shape.count_bytes) : shape.count;
    if (shape.items_per_count == 0) {
        return skip_bytes(rest, count);
    }
    bool whole = depth_left > 0;
    for (uint64_t i = 0; whole && i < count * shape.items_per_count; i++) {
        whole = skip_item(rest, depth_left - 1);
    }
    return whole;
}

slice unpack_split(slice *rest) {
    const slice all = *rest;
    if (!skip_item(rest, UNPACK_MAX_DEPTH)) {
        *rest = (slice){0};
    }
    return (slice){all.data, all.size - rest->size};
}

static msgpack_zone *create_zone(void) {
    msgpack_zone *zone = msgpack_zone_new(ZONE_CHUNK_BYTES);
    if (zone == NULL) {
        abort();
    }
    return zone;
}

bool unpack(unpacker *reader, slice data, msgpack_object *root_out) {
    slice rest = data;
    if (!skip_item(&rest, UNPACK_MAX_DEPTH) || rest.size != 0) {
        return false;
    }
    if (reader->zone == NULL) {
        reader->zone = create_zone();
    }
    msgpack_zone_clear(reader->zone);
    msgpack_object root;
    if (msgpack_unpack((const char *)data.data, data.size, NULL, reader->zone, &root) != MSGPACK_UNPACK_SUCCESS) {
        return false;
    }
    *root_out = root;
    return true;
}

void unpacker_free(unpacker *reader) {
    if (reader->zone != NULL) {
        msgpack_zone_free(reader->zone);
        reader->zone = NULL;
    }
}

static bool has_type(const msgpack_object *item, msgpack_object_type type) {
    return item != NULL && item->type == type;
}

static slice bytes_of_text(const msgpack_object *item) {
    return (slice){(const uint8_t *)item->via.str.ptr, item->via.str.size};
}

bool unpack_flag(const msgpack_object *item, bool *flag_out) {
    if (!has_type(item, MSGPACK_OBJECT_BOOLEAN)) {
        return false;
    }
    *flag_out = item->via.boolean;
    return true;
}

bool unpack_integer(const msgpack_object *item, int64_t min, int64_t max, int64_t *integer_out) {
    const bool fits = has_type(item, MSGPACK_OBJECT_NEGATIVE_INTEGER) ||
                      (has_type(item, MSGPACK_OBJECT_POSITIVE_INTEGER) && item->via.u64 <= INT64_MAX);
    if (!fits || item->via.i64 < min || item->via.i64 > max) {
        return false;
    }
    *integer_out = item->via.i64;
    return true;
}

bool unpack_text(const msgpack_object *item, char *text_out, size_t capacity) {
    if (!has_type(item, MSGPACK_OBJECT_STR)) {
        return false;
    }
    const slice text = bytes_of_text(item);
    if (text.size >= capacity || !slice_is_text(text)) {
        return false;
    }
    if (text.size > 0) {
        memcpy(text_out, text.data, text.size);
    }
    text_out[text.size] = '\0';
    return true;
}

bool unpack_exactly(const msgpack_object *item, uint8_t *copy_out, size_t size) {
    slice data;
    if (!unpack_binary(item, &data) || data.size != size) {
        return false;
    }
    memcpy(copy_out, data.data, size);
    return true;
}

bool unpack_binary(const msgpack_object *item, slice *data_out) {
    if (!has_type(item, MSGPACK_OBJECT_BIN)) {
        return false;
    }
    *data_out = (slice){(const uint8_t *)item->via.bin.ptr, item->via.bin.size};
    return true;
}

/* The blocks that a view points into, until it has been copied. */
typedef ARRAY(void *) scratch;

static void *scratch_take(scratch *blocks, size_t count, size_t size) {
    void *block = memory_zeroed(count, size);
    array_push(blocks, block);
    return block;
}

static bool view_item(const msgpack_object *item, scratch *blocks, terrane_value *view_out);

static bool view_text(const msgpack_object *item, scratch *blocks, terrane_value *view_out) {
    const size_t capacity = (size_t)item->via.str.size + 1;
    char *text = scratch_take(blocks, capacity, 1);
    *view_out = (terrane_value){.type = TERRANE_TEXT, .count = item->via.str.size, .as.text = text};
    return unpack_text(item, text, capacity);
}

static bool view_list(msgpack_object_array array, scratch *blocks, terrane_value *view_out) {
    terrane_value *items = scratch_take(blocks, array.size, sizeof *items);
    *view_out = terrane_list(items, array.size);
    for (size_t i = 0; i < array.size; i++) {
        if (!view_item(&array.ptr[i], blocks, &items[i])) {
            return false;
        }
    }
    return true;
}

static bool view_map(msgpack_object_map map, scratch *blocks, terrane_value *view_out) {
    terrane_value *items = scratch_take(blocks, map.size, 2 * sizeof *items);
    *view_out = terrane_map(items, map.size);
    for (size_t i = 0; i < map.size; i++) {
        if (!view_item(&map.ptr[i].key, blocks, &items[2 * i]) ||
            !view_item(&map.ptr[i].val, blocks, &items[2 * i + 1])) {
            return false;
        }
    }
    return true;
}

static bool view_item(const msgpack_object *item, scratch *blocks, terrane_value *view_out) {
    switch (item->type) {
    case MSGPACK_OBJECT_NIL:
        *view_out = terrane_nil();
        return true;
    case MSGPACK_OBJECT_BOOLEAN:
        *view_out = terrane_flag(item->via.boolean);
        return true;
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        *view_out = terrane_integer(0);
        return unpack_integer(item, INT64_MIN, INT64_MAX, &view_out->as.integer);
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        *view_out = terrane_number(item->via.f64);
        return true;
    case MSGPACK_OBJECT_STR:
        return view_text(item, blocks, view_out);
    case MSGPACK_OBJECT_ARRAY:
        return view_list(item->via.array, blocks, view_out);
    case MSGPACK_OBJECT_MAP:
        return view_map(item->via.map, blocks, view_out);
    default:
        return false;
    }
}

bool unpack_value(const msgpack_object *item, terrane_value *copy_out) {
    scratch blocks = {0};
    terrane_value view;
    const bool sound = item != NULL && view_item(item, &blocks, &view) && value_is_sound(view);
    if (sound) {
        *copy_out = terrane_value_copy(view);
    }
    for (size_t i = 0; i < blocks.count; i++) {
        free(blocks.items[i]);
    }
    array_free(&blocks);
    return sound;
}

const msgpack_object *unpack_at(const msgpack_object *array, size_t index) {
    return has_type(array, MSGPACK_OBJECT_ARRAY) && index < array->via.array.size ? &array->via.array.ptr[index] : NULL;
}

const msgpack_object *unpack_key(const msgpack_object *map, const char *key) {
    if (!has_type(map, MSGPACK_OBJECT_MAP)) {
        return NULL;
    }
    const slice wanted = slice_of_text(key);
    for (size_t i = 0; i < map->via.map.size; i++) {
        const msgpack_object_kv *pair = &map->via.map.ptr[i];
        if (pair->key.type == MSGPACK_OBJECT_STR && slice_equal(bytes_of_text(&pair->key), wanted)) {
            return &pair->val;
        }
    }
    return NULL;
}
