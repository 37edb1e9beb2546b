#include "value_json.h"

#include <errno.h>
#include <string.h>

#include "support/memory.h"

/* The item arrays of a value that is being built. Its texts stay in the JSON. */
typedef ARRAY(terrane_value *) item_blocks;

typedef terrane_value string_reader(const char *text);

static terrane_value long_integer_or_text(const char *text) {
    char *end;
    errno = 0;
    const int64_t integer = strtoll(text, &end, 10);
    const bool is_long_integer = text[strspn(text, "0123456789+-")] == '\0' && *end == '\0' && errno == 0 &&
                                 (integer > JSON_MAX_EXACT_INTEGER || integer < -JSON_MAX_EXACT_INTEGER);
    return is_long_integer ? terrane_integer(integer) : terrane_text(text);
}

static terrane_value from_scalar(const json_t *json, string_reader *from_string) {
    switch (json_typeof(json)) {
    case JSON_STRING:
        return from_string(json_string_value(json));
    case JSON_INTEGER:
        return terrane_integer(json_integer_value(json));
    case JSON_REAL:
        return terrane_number(json_real_value(json));
    case JSON_NULL:
        return terrane_nil();
    default:
        return terrane_flag(json_is_true(json));
    }
}

static bool borrow(json_t *json, string_reader *from_string, int depth_left, item_blocks *blocks,
                   terrane_value *value_out) {
    if (!json_is_array(json) && !json_is_object(json)) {
        *value_out = from_scalar(json, from_string);
        return true;
    }
    if (depth_left == 0) {
        return false;
    }
    const size_t item_count = json_array_size(json), pair_count = json_object_size(json);
    terrane_value *items = memory_zeroed(item_count + 2 * pair_count + 1, sizeof *items);
    array_push(blocks, items);
    *value_out =
        json_is_array(json) ? terrane_list(items, (uint32_t)item_count) : terrane_map(items, (uint32_t)pair_count);
    bool ok = true;
    for (size_t i = 0; i < item_count; i++) {
        ok &= borrow(json_array_get(json, i), from_string, depth_left - 1, blocks, items++);
    }
    const char *key;
    json_t *member;
    json_object_foreach(json, key, member) {
        *items++ = terrane_text(key);
        ok &= borrow(member, from_string, depth_left - 1, blocks, items++);
    }
    return ok;
}

static bool copy_json(json_t *json, string_reader *from_string, int max_depth, terrane_value *copy_out) {
    item_blocks blocks = {0};
    terrane_value value;
    const bool ok = borrow(json, from_string, max_depth, &blocks, &value);
    *copy_out = ok ? terrane_value_copy(value) : terrane_nil();
    for (size_t i = 0; i < blocks.count; i++) {
        free(blocks.items[i]);
    }
    array_free(&blocks);
    return ok;
}

bool value_from_json(json_t *json, int max_depth, terrane_value *copy_out) {
    return copy_json(json, long_integer_or_text, max_depth, copy_out);
}

bool value_from_json_literally(json_t *json, int max_depth, terrane_value *copy_out) {
    return copy_json(json, terrane_text, max_depth, copy_out);
}
