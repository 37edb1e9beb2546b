#include "wire/pack.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include "support/memory.h"

static int write_to_buffer(void *out, const char *data, size_t size) {
    buffer_append(out, data, size);
    return 0;
}

static int count_bytes(void *total, const char *data, size_t size) {
    (void)data;
    *(size_t *)total += size;
    return 0;
}

#define PACKER(out) (&(msgpack_packer){.data = (out), .callback = write_to_buffer})

static size_t item_count(terrane_value container) {
    return container.type == TERRANE_MAP ? 2 * (size_t)container.count : container.count;
}

static void write_number(msgpack_packer *packer, double number) {
    if (fabs(number) <= FLT_MAX && (float)number == number) {
        msgpack_pack_float(packer, (float)number);
    } else {
        msgpack_pack_double(packer, number);
    }
}

static void write_value(msgpack_packer *packer, terrane_value value) {
    switch (value.type) {
    case TERRANE_NIL:
        msgpack_pack_nil(packer);
        return;
    case TERRANE_FLAG:
        (value.as.flag ? msgpack_pack_true : msgpack_pack_false)(packer);
        return;
    case TERRANE_INTEGER:
        msgpack_pack_int64(packer, value.as.integer);
        return;
    case TERRANE_NUMBER:
        write_number(packer, value.as.number);
        return;
    case TERRANE_TEXT:
        msgpack_pack_str_with_body(packer, value.as.text, value.count);
        return;
    case TERRANE_LIST:
    case TERRANE_MAP:
        (value.type == TERRANE_MAP ? msgpack_pack_map : msgpack_pack_array)(packer, value.count);
        for (size_t i = 0; i < item_count(value); i++) {
            write_value(packer, value.as.items[i]);
        }
        return;
    }
}

void pack_nil(buffer *out) {
    pack_value(out, terrane_nil());
}

void pack_flag(buffer *out, bool flag) {
    pack_value(out, terrane_flag(flag));
}

void pack_integer(buffer *out, int64_t integer) {
    msgpack_pack_int64(PACKER(out), integer);
}

void pack_text(buffer *out, const char *text) {
    pack_value(out, terrane_text(text));
}

void pack_binary(buffer *out, slice data) {
    assert(data.size <= UINT32_MAX);
    msgpack_pack_bin_with_body(PACKER(out), data.data, data.size);
}

void pack_array(buffer *out, size_t count) {
    assert(count <= UINT32_MAX);
    msgpack_pack_array(PACKER(out), count);
}

void pack_map(buffer *out, size_t pair_count) {
    assert(pair_count <= UINT32_MAX);
    msgpack_pack_map(PACKER(out), pair_count);
}

void pack_value(buffer *out, terrane_value value) {
    write_value(PACKER(out), value);
}

void pack_unpacked(buffer *out, const msgpack_object *item) {
    msgpack_pack_object(PACKER(out), *item);
}

size_t pack_value_size(terrane_value value) {
    size_t total = 0;
    write_value(&(msgpack_packer){.data = &total, .callback = count_bytes}, value);
    return total;
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* By sorting, so that a large map from outside cannot cost quadratic time. */
static bool keys_are_unique(terrane_value map) {
    const char **keys = memory_zeroed(map.count, sizeof *keys);
    for (size_t i = 0; i < map.count; i++) {
        keys[i] = map.as.items[2 * i].as.text;
    }
    qsort(keys, map.count, sizeof *keys, compare_texts);
    bool unique = true;
    for (size_t i = 1; i < map.count && unique; i++) {
        unique = compare_texts(&keys[i - 1], &keys[i]) != 0;
    }
    free(keys);
    return unique;
}

static bool is_sound(terrane_value value, int depth_left);

static bool container_is_sound(terrane_value container, int depth_left) {
    if (depth_left == 0 || (container.count > 0 && container.as.items == NULL)) {
        return false;
    }
    for (size_t i = 0; i < item_count(container); i++) {
        const terrane_value item = container.as.items[i];
        const bool is_key = container.type == TERRANE_MAP && i % 2 == 0;
        if ((is_key && item.type != TERRANE_TEXT) || !is_sound(item, depth_left - 1)) {
            return false;
        }
    }
    return container.type == TERRANE_LIST || keys_are_unique(container);
}

static bool is_sound(terrane_value value, int depth_left) {
    switch (value.type) {
    case TERRANE_NIL:
    case TERRANE_FLAG:
    case TERRANE_INTEGER:
        return true;
    case TERRANE_NUMBER:
        return isfinite(value.as.number);
    case TERRANE_TEXT:
        return value.as.text != NULL && slice_is_text((slice){(const uint8_t *)value.as.text, value.count}) &&
               value.as.text[value.count] == '\0';
    case TERRANE_LIST:
    case TERRANE_MAP:
        return container_is_sound(value, depth_left);
    }
    return false;
}

bool value_is_sound(terrane_value value) {
    return is_sound(value, TERRANE_MAX_VALUE_DEPTH);
}
