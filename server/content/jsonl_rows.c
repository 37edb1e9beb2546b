/* Placed objects as JSON Lines: one object a line. */
#include <string.h>

#include "object_rows.h"
#include "value_json.h"

static bool read_fields(const char *text, terrane_value *copy_out, problem *why) {
    json_error_t error;
    json_t *json = json_loads(text, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &error);
    bool read = false;
    if (!json) {
        problem_set(why, "not JSON at column %d: %s; %s", error.column, error.text,
                    json_error_code(&error) == json_error_invalid_utf8 ? "save the file as UTF-8"
                                                                       : "each line is one whole object");
    } else if (!json_is_object(json) || json_object_size(json) > ROW_MAX_FIELDS) {
        problem_set(why, "each line is one object of at most %d fields, as {\"name\": \"well\", ...}", ROW_MAX_FIELDS);
    } else {
        read = value_from_json(json, ROW_MAX_DEPTH, copy_out) ||
               problem_set(why, "a prop is nested more than %d deep", TERRANE_MAX_VALUE_DEPTH);
    }
    json_decref(json);
    return read;
}

void jsonl_rows_read(row_source *source) {
    for (char *line; (line = row_source_next(source));) {
        const char *text = row_trim(line);
        terrane_value fields = terrane_nil();
        problem why;
        if (*text == '\0' || *text == '#' || strncmp(text, "//", 2) == 0) {
            continue;
        }
        if (read_fields(text, &fields, &why)) {
            row_declare(source, row_source_line(source), fields);
        } else {
            draft_blame(source->world, source->file, row_source_line(source), "%s", why.text);
        }
        terrane_value_free(&fields);
    }
}
