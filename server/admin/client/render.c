#include "render.h"

#include <math.h>
#include <string.h>

#include "json_line.h"
#include "support/memory.h"
#include "terrane/position.h"

#define COLUMN_GAP 2
#define DEGREE_STEPS (65536.0 / 360)

/* The size of the character at `at` if it is a control or reorders text, else 0. */
static size_t unsafe_character(const uint8_t *at, unsigned *code_out) {
    if (at[0] < 0x20 || at[0] == 0x7F) {
        *code_out = at[0];
        return 1;
    }
    if (at[0] == 0xC2 && at[1] < 0xA0) {
        *code_out = at[1];
        return 2;
    }
    *code_out = at[0] == 0xE2 ? 0x2000 | (at[1] & 0x3FU) << 6 | (at[2] & 0x3FU) : 0;
    return (*code_out >= 0x2028 && *code_out <= 0x202E) || (*code_out >= 0x2066 && *code_out <= 0x2069) ? 3 : 0;
}

/* The caller frees the result. */
static char *escaped(const char *text) {
    buffer out = {0};
    for (const uint8_t *at = (const uint8_t *)text; *at;) {
        unsigned code;
        const size_t size = unsafe_character(at, &code);
        if (size == 0) {
            buffer_append(&out, at++, 1);
        } else {
            buffer_print(&out, "\\u%04x", code);
            at += size;
        }
    }
    buffer_append(&out, "", 1);
    return (char *)out.data;
}

void render_line(FILE *out, const char *text) {
    char *safe = escaped(text);
    fprintf(out, "%s\n", safe);
    free(safe);
}

/* The fewest decimals that name the same step, so that a position on the screen can be typed back exactly. */
static void append_stepped(buffer *out, double number, double steps_per_one) {
    int decimals = 0;
    while (decimals < 5 && round(round(number * pow(10, decimals)) / pow(10, decimals) * steps_per_one) !=
                               round(number * steps_per_one)) {
        decimals++;
    }
    buffer_print(out, "%.*f", decimals, round(number * pow(10, decimals)) / pow(10, decimals));
}

static void append_real(buffer *out, const char *field, double number) {
    if (strcmp(field, "pos") == 0 || strcmp(field, "height") == 0) {
        append_stepped(out, number, TERRANE_UNITS_PER_M);
    } else if (strcmp(field, "rot") == 0) {
        append_stepped(out, number, DEGREE_STEPS);
    } else if (strcmp(field, "distance") == 0 || strcmp(field, "scale") == 0) {
        buffer_print(out, "%.2f", number);
    } else {
        buffer_print(out, "%.15g", fabs(number) < 1e9 ? round(number * 1e6) / 1e6 : number);
    }
}

/* A map as PROP=VALUE words, the way that `set` takes them. */
static void append_pairs(buffer *out, json_t *map) {
    const char *key;
    json_t *value;
    json_object_foreach(map, key, value) {
        buffer_append(out, " ", out->size > 0);
        buffer_append(out, key, strlen(key));
        buffer_append(out, "=", 1);
        if (json_is_real(value)) {
            append_real(out, "", json_real_value(value));
        } else {
            json_line_append(out, value);
        }
    }
}

static bool is_empty(const json_t *value) {
    return !value || json_is_null(value) ||
           ((json_is_array(value) || json_is_object(value)) && json_array_size(value) + json_object_size(value) == 0);
}

static void append_field(buffer *out, const char *field, json_t *value) {
    if (is_empty(value)) {
        buffer_print(out, json_is_array(value) ? "none" : "-");
    } else if (json_is_string(value)) {
        buffer_append(out, json_string_value(value), json_string_length(value));
    } else if (json_is_real(value)) {
        append_real(out, field, json_real_value(value));
    } else if (json_is_object(value) && strcmp(field, "data") != 0) {
        append_pairs(out, value);
    } else if (strcmp(field, "pos") == 0 || strcmp(field, "rot") == 0 || strcmp(field, "timers") == 0) {
        for (size_t i = 0; i < json_array_size(value); i++) {
            json_t *item = json_array_get(value, i), *name = json_object_get(item, "name");
            buffer_append(out, " ", i > 0);
            append_field(out, field, name ? name : item);
        }
    } else {
        json_line_append(out, value);
    }
}

typedef struct {
    size_t column_count;
    ARRAY(char *) cells; /* Row by row. */
} grid;

static void add_text(grid *table, const char *text) {
    array_push(&table->cells, escaped(text));
}

static void add_field(grid *table, const char *field, json_t *value) {
    buffer text = {0};
    append_field(&text, field, value);
    buffer_append(&text, "", 1);
    add_text(table, (const char *)text.data);
    buffer_free(&text);
}

static size_t character_count(const char *text) {
    size_t count = 0;
    for (; *text; text++) {
        count += ((uint8_t)*text & 0xC0) != 0x80;
    }
    return count;
}

static void print_and_free(FILE *out, grid *table) {
    size_t *widths = memory_zeroed(table->column_count + 1, sizeof *widths);
    for (size_t i = 0; i < table->cells.count; i++) {
        const size_t width = character_count(table->cells.items[i]), column = i % table->column_count;
        widths[column] = width > widths[column] ? width : widths[column];
    }
    for (size_t i = 0; i < table->cells.count; i++) {
        const size_t column = i % table->column_count;
        char *text = table->cells.items[i];
        if (column + 1 == table->column_count) {
            fprintf(out, "%s\n", text);
        } else {
            fprintf(out, "%s%*s", text, (int)(widths[column] - character_count(text) + COLUMN_GAP), "");
        }
        free(text);
    }
    free(widths);
    array_free(&table->cells);
}

/* The fields that say something in at least one row, as keys. What names a row comes first, and what can be long
 * comes last. */
static json_t *columns_of(json_t *rows) {
    static const char *const naming_fields[] = {"account", "id", "kind", "name"};
    static const char *const long_fields[] = {"timers", "props"};
    json_t *columns = json_object();
    for (size_t i = 0; i < COUNT_OF(naming_fields); i++) {
        json_object_set_new(columns, naming_fields[i], json_false());
    }
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *field;
        json_t *value;
        json_object_foreach(json_array_get(rows, i), field, value) {
            if (!is_empty(value)) {
                json_object_set_new(columns, field, json_true());
            }
        }
    }
    for (size_t i = 0; i < COUNT_OF(naming_fields); i++) {
        if (json_is_false(json_object_get(columns, naming_fields[i]))) {
            json_object_del(columns, naming_fields[i]);
        }
    }
    for (size_t i = 0; i < COUNT_OF(long_fields); i++) {
        if (json_object_del(columns, long_fields[i]) == 0) {
            json_object_set_new(columns, long_fields[i], json_true());
        }
    }
    return columns;
}

static void render_table(FILE *out, json_t *rows) {
    json_t *columns = columns_of(rows), *unused;
    grid table = {.column_count = json_object_size(columns)};
    const char *field;
    json_object_foreach(columns, field, unused) {
        add_text(&table, field);
    }
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_object_foreach(columns, field, unused) {
            add_field(&table, field, json_object_get(json_array_get(rows, i), field));
        }
    }
    print_and_free(out, &table);
    json_decref(columns);
}

static bool is_table(const json_t *value) {
    return json_is_object(json_array_get(value, 0));
}

static bool goes_without_saying(const char *field, const json_t *value) {
    return strcmp(field, "ok") == 0 || strcmp(field, "cells_visited") == 0 ||
           (strcmp(field, "truncated") == 0 && json_is_false(value));
}

void render_reply(FILE *out, json_t *reply) {
    json_t *only_thing = json_object_get(reply, json_object_get(reply, "object") ? "object" : "player");
    json_t *fields = only_thing ? only_thing : reply, *value;
    const char *field;
    grid singles = {.column_count = 2};
    json_object_foreach(fields, field, value) {
        if (!is_table(value) && !goes_without_saying(field, value)) {
            add_text(&singles, field);
            add_field(&singles, field, value);
        }
    }
    bool printed = singles.cells.count > 0;
    print_and_free(out, &singles);
    json_object_foreach(fields, field, value) {
        if (is_table(value)) {
            if (printed) {
                fprintf(out, "\n%s:\n", field);
            }
            render_table(out, value);
            printed = true;
        }
    }
    if (!printed) {
        fputs("ok\n", out);
    }
}
