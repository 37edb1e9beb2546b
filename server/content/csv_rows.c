/* Placed objects as CSV. libcsv splits the cells; this finds the header and the delimiter, and counts the lines. */
#include <csv.h>
#include <string.h>
#include <strings.h>

#include "object_rows.h"

#define DELIMITERS ",;\t|"
#define MAX_TITLE_LINES 50

typedef ARRAY(char *) cell_list;

typedef struct {
    row_source *source;
    struct csv_parser parser;
    cell_list header, cells;
    bool row_ended;
    size_t row_bytes;
    int row_line;
    ARRAY(terrane_value) pairs;
} csv_table;

static void clear(cell_list *cells) {
    while (cells->count > 0) {
        free(cells->items[--cells->count]);
    }
}

static void on_cell(void *text, size_t size, void *context) {
    csv_table *table = context;
    if (table->cells.count <= ROW_MAX_FIELDS) {
        char *copy = memory_copy_text(size > 0 ? text : "");
        const char *trimmed = row_trim(copy);
        array_push(&table->cells, memmove(copy, trimmed, strlen(trimmed) + 1));
    }
}

static void on_row_end(int terminator, void *context) {
    (void)terminator;
    ((csv_table *)context)->row_ended = true;
}

static void restart(csv_table *table, unsigned char delimiter) {
    csv_free(&table->parser);
    csv_init(&table->parser, CSV_STRICT | CSV_REPALL_NL | CSV_APPEND_NULL);
    csv_set_delim(&table->parser, delimiter);
    table->row_ended = true;
}

/* False if a quote is out of place. The row goes on, unless `row_ended`. */
static bool feed(csv_table *table, const char *line) {
    if (table->row_ended) {
        clear(&table->cells);
        table->row_ended = false;
        table->row_bytes = 0;
        table->row_line = row_source_line(table->source);
    }
    const size_t size = strlen(line);
    table->row_bytes += size + 1;
    return csv_parse(&table->parser, line, size, on_cell, on_row_end, table) == size &&
           csv_parse(&table->parser, "\n", 1, on_cell, on_row_end, table) == 1;
}

#define blame(table, ...) draft_blame((table)->source->world, (table)->source->file, (table)->row_line, __VA_ARGS__)

/* The header */

static size_t count_named(const cell_list *cells, const char *name) {
    size_t count = 0;
    for (size_t i = 0; i < cells->count; i++) {
        count += (row_is_own_field(name) ? strcasecmp : strcmp)(cells->items[i], name) == 0;
    }
    return count;
}

static bool is_header(const cell_list *cells) {
    return count_named(cells, "name") > 0 && count_named(cells, "kind") > 0;
}

static bool check_header(const csv_table *table) {
    const cell_list *header = &table->header;
    if (header->count > ROW_MAX_FIELDS) {
        blame(table, "a table has at most %d columns", ROW_MAX_FIELDS);
        return false;
    }
    for (size_t i = 0; i < header->count; i++) {
        const char *name = header->items[i];
        if (*name != '\0' && *name != '#' && count_named(header, name) > 1) {
            blame(table, "two columns are called '%.64s'", name);
            return false;
        }
    }
    if (count_named(header, "x") == 0 || count_named(header, "z") == 0) {
        blame(table, "the header needs the columns x and z; y is the height");
        return false;
    }
    return true;
}

/* What comes before it is a title. */
static bool read_header(csv_table *table) {
    int first_line = 0;
    for (char *line; row_source_line(table->source) < MAX_TITLE_LINES && (line = row_source_next(table->source));) {
        for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
            restart(table, (unsigned char)*delimiter);
            if (feed(table, line) && table->row_ended && is_header(&table->cells)) {
                table->header = table->cells;
                table->cells = (cell_list){0};
                table->source->numbers.expects_comma = *delimiter == ';';
                return check_header(table);
            }
        }
        first_line = first_line == 0 && *row_trim(line) ? table->row_line : first_line;
    }
    if (first_line > 0 || row_source_line(table->source) == MAX_TITLE_LINES) {
        table->row_line = first_line > 0 ? first_line : 1;
        blame(table, "none of the first %d lines is a header, such as name,kind,x,y,z", MAX_TITLE_LINES);
    }
    return false;
}

/* Rows */

static bool is_comment(const csv_table *table, terrane_value fields) {
    for (uint32_t i = 0; i < fields.count; i++) {
        if (strcasecmp(fields.as.items[2 * i].as.text, "z") == 0) {
            return false;
        }
    }
    return *table->cells.items[0] == '#';
}

/* A first column without a name holds row numbers, as R and pandas write them. */
static void read_row(csv_table *table) {
    const cell_list *header = &table->header, *cells = &table->cells;
    size_t stray = 0;
    table->pairs.count = 0;
    for (size_t i = 0; i < cells->count; i++) {
        const char *name = i < header->count ? header->items[i] : "";
        if (*cells->items[i] == '\0' || *name == '#') {
            continue;
        }
        if (*name != '\0') {
            array_push(&table->pairs, terrane_text(name));
            array_push(&table->pairs, terrane_text(cells->items[i]));
        } else if (stray == 0) {
            stray = i;
        }
    }
    const terrane_value fields = terrane_map(table->pairs.items, (uint32_t)table->pairs.count / 2);
    if (cells->count == 0 || is_comment(table, fields) || is_header(cells)) {
        if (is_header(cells)) { /* Where files were joined. */
            clear(&table->header);
            const cell_list empty = table->header;
            table->header = table->cells;
            table->cells = empty;
            check_header(table);
        }
    } else if (stray > 0) {
        blame(table, "column %zu has no name in the header, and holds '%.*s'; a cell with a '%c' in it needs quotes",
              stray + 1, row_excerpt_size(cells->items[stray]), cells->items[stray], csv_get_delim(&table->parser));
    } else if (fields.count > 0) {
        row_declare(table->source, table->row_line, fields);
    }
}

static void read_rows(csv_table *table) {
    for (const char *line; (line = row_source_next(table->source));) {
        if (!feed(table, line)) {
            blame(table, "a quote is out of place; put the whole cell in quotes, and double those inside it");
            restart(table, csv_get_delim(&table->parser));
        } else if (table->row_ended) {
            read_row(table);
        } else if (table->row_bytes > ROW_MAX_BYTES) {
            break;
        }
    }
    if (!table->row_ended) {
        blame(table, "a quote is opened in this row, and never closed");
    }
}

void csv_rows_read(row_source *source) {
    csv_table table = {.source = source};
    source->text.may_be_ansi = true;
    if (read_header(&table)) {
        read_rows(&table);
    }
    csv_free(&table.parser);
    clear(&table.header);
    clear(&table.cells);
    array_free(&table.header);
    array_free(&table.cells);
    array_free(&table.pairs);
}
