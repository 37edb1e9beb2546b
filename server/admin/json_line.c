#include "json_line.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

#include "support/memory.h"

static void append_text(buffer *out, const char *text) {
    buffer_append(out, text, strlen(text));
}

static int append_dumped(const char *data, size_t size, void *out) {
    buffer_append(out, data, size);
    return 0;
}

static void append_real(buffer *out, double number) {
    char text[32];
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (digits == DBL_DECIMAL_DIG || strtod(text, NULL) == number) {
            break;
        }
    }
    append_text(out, text);
    if (!strpbrk(text, ".e")) { /* So that a typed reader finds the same type in a field every time. */
        append_text(out, ".0");
    }
}

static void append_array(buffer *out, const json_t *array) {
    append_text(out, "[");
    for (size_t i = 0; i < json_array_size(array); i++) {
        append_text(out, i > 0 ? "," : "");
        json_line_append(out, json_array_get(array, i));
    }
    append_text(out, "]");
}

static void append_object(buffer *out, const json_t *map) {
    const char *separator = "", *key;
    json_t *value;
    append_text(out, "{");
    json_object_foreach((json_t *)map, key, value) {
        json_t *quoted_key = json_string_nocheck(key);
        append_text(out, separator);
        json_line_append(out, quoted_key);
        append_text(out, ":");
        json_line_append(out, value);
        json_decref(quoted_key);
        separator = ",";
    }
    append_text(out, "}");
}

void json_line_append(buffer *out, const json_t *value) {
    if (json_is_object(value)) {
        append_object(out, value);
    } else if (json_is_array(value)) {
        append_array(out, value);
    } else if (json_is_real(value)) {
        append_real(out, json_real_value(value));
    } else {
        json_dump_callback(value, append_dumped, out, JSON_ENCODE_ANY);
    }
}

json_t *json_line_text(const char *text) {
    json_t *string = json_string(text);
    if (string) {
        return string;
    }
    char *ascii = memory_copy_text(text);
    for (char *at = ascii; *at; at++) {
        if ((uint8_t)*at >= 0x80) {
            *at = '?';
        }
    }
    string = json_string(ascii);
    free(ascii);
    return string;
}

json_t *json_line_failure(const char *error) {
    return json_pack("{sb so}", "ok", false, "error", json_line_text(error));
}
