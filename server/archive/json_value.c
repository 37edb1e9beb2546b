#include "json_value.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "describe.h"
#include "support/memory.h"
#include "wire/pack.h"
#include "words.h"

#define INTEGER_TAG "$int"
#define MAP_TAG "$map"

static bool is_exact(int64_t integer) {
    return -JSON_MAX_EXACT_INTEGER <= integer && integer <= JSON_MAX_EXACT_INTEGER;
}

static const json_t *tagged(const json_t *item, const char *tag) {
    return json_object_size(item) == 1 ? json_object_get(item, tag) : NULL;
}

json_t *json_of_integer(int64_t integer) {
    return is_exact(integer) ? json_integer(integer) : json_sprintf("%" PRId64, integer);
}

static json_t *json_of_map(terrane_value map) {
    json_t *pairs = json_object();
    for (size_t i = 0; i < map.count; i++) {
        json_object_set_new(pairs, map.as.items[2 * i].as.text, json_of_value(map.as.items[2 * i + 1]));
    }
    return tagged(pairs, INTEGER_TAG) || tagged(pairs, MAP_TAG) ? json_pack("{so}", MAP_TAG, pairs) : pairs;
}

json_t *json_of_value(terrane_value value) {
    if (value.type == TERRANE_INTEGER && !is_exact(value.as.integer)) {
        return json_pack("{so}", INTEGER_TAG, json_of_integer(value.as.integer));
    }
    if (value.type == TERRANE_MAP) {
        return json_of_map(value);
    }
    if (value.type != TERRANE_LIST) {
        return describe_value(value);
    }
    json_t *items = json_array();
    for (size_t i = 0; i < value.count; i++) {
        json_array_append_new(items, json_of_value(value.as.items[i]));
    }
    return items;
}

bool json_to_integer(const json_t *item, const char *name, int64_t min, int64_t max, int64_t *out, problem *why) {
    int64_t integer = json_integer_value(item);
    bool read = json_is_integer(item) && is_exact(integer);
    if (json_is_string(item)) {
        read = words_read_integer(json_string_value(item), &integer);
    } else if (json_is_number(item) && !read) {
        const double number = json_number_value(item); /* jq writes a long round number as 1e+15. */
        if (fabs(number) >= (double)JSON_MAX_EXACT_INTEGER) {
            return problem_set(why, "'%s' must be in quotes: many tools round so large a number", name);
        }
        integer = (int64_t)number;
        read = (double)integer == number;
    }
    if (!read || integer < min || integer > max) {
        return problem_set(why, "'%s' must be a whole number from %" PRId64 " to %" PRId64, name, min, max);
    }
    *out = integer;
    return true;
}

static bool pack_json(const json_t *item, buffer *out, problem *why);

static bool pack_object(const json_t *item, buffer *out, problem *why) {
    if (tagged(item, INTEGER_TAG)) {
        int64_t integer = 0;
        const bool read = json_to_integer(tagged(item, INTEGER_TAG), INTEGER_TAG, INT64_MIN, INT64_MAX, &integer, why);
        pack_integer(out, integer);
        return read;
    }
    json_t *pairs = (json_t *)(json_is_object(tagged(item, MAP_TAG)) ? tagged(item, MAP_TAG) : item), *value;
    const char *key;
    pack_map(out, json_object_size(pairs));
    json_object_foreach(pairs, key, value) {
        pack_text(out, key);
        if (!pack_json(value, out, why)) {
            return false;
        }
    }
    return true;
}

static bool pack_json(const json_t *item, buffer *out, problem *why) {
    if (json_is_object(item)) {
        return pack_object(item, out, why);
    }
    if (json_is_array(item)) {
        pack_array(out, json_array_size(item));
    } else if (json_is_string(item)) {
        pack_text(out, json_string_value(item));
    } else if (json_is_integer(item)) {
        pack_integer(out, json_integer_value(item));
    } else if (json_is_real(item)) {
        pack_value(out, terrane_number(json_real_value(item)));
    } else {
        pack_value(out, json_is_boolean(item) ? terrane_flag(json_is_true(item)) : terrane_nil());
    }
    for (size_t i = 0; i < json_array_size(item); i++) {
        if (!pack_json(json_array_get(item, i), out, why)) {
            return false;
        }
    }
    return true;
}

/* By way of MessagePack, so that it passes the same checks as a value that is read from the disk. */
bool json_to_value(const json_t *item, terrane_value *copy_out, problem *why) {
    buffer packed = {0};
    unpacker reader = {0};
    msgpack_object root;
    const bool read = pack_json(item, &packed, why) &&
                      ((unpack(&reader, buffer_slice(&packed), &root) && unpack_value(&root, copy_out)) ||
                       problem_set(why, "a value is nested more than %d deep", TERRANE_MAX_VALUE_DEPTH));
    unpacker_free(&reader);
    buffer_free(&packed);
    return read;
}

bool json_to_fields(const json_t *item, problem *why, const char *format, ...) {
    json_error_t error;
    va_list arguments;
    va_start(arguments, format);
    const bool read = json_vunpack_ex((json_t *)item, &error, 0, format, arguments) == 0;
    va_end(arguments);
    const char *named = strstr(error.text, ": ");
    if (!read && named != NULL && json_error_code(&error) == json_error_item_not_found) {
        return problem_set(why, "'%s' is missing", named + 2);
    }
    if (!read && named != NULL && json_error_code(&error) == json_error_end_of_input_expected) {
        return problem_set(why, "unknown field '%s'", named + 2);
    }
    return read || problem_set(why, "%s", error.text);
}
