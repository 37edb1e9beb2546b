/* The rows of the files under objects/. Each becomes a declaration, and is checked as place() is. */
#ifndef OBJECT_ROWS_H
#define OBJECT_ROWS_H

#include "content_data.h"
#include "draft.h"
#include "numerals.h"
#include "text_lines.h"

#define ROW_MAX_BYTES (1 << 20)
#define ROW_MAX_FIELDS 1024
#define ROW_MAX_DEPTH (TERRANE_MAX_VALUE_DEPTH + 2) /* A value, in the props, in a row. */

typedef struct {
    content *base;
    draft *world;
    size_t file; /* Among the draft's. */
    text_lines text;
    numerals numbers;
    id_map unknown_props; /* That have been blamed. */
} row_source;

/* object_rows.c */

/* The next line, without its ending and with a NUL after it. NULL at the end, or after a mistake that ends reading. */
char *row_source_next(row_source *source);
int row_source_line(const row_source *source);

char *row_trim(char *text);             /* Of the spaces that a spreadsheet leaves, in place. */
int row_excerpt_size(const char *text); /* How much of a cell a message shows. */
bool row_is_own_field(const char *key);
void row_declare(row_source *source, int line, terrane_value fields); /* A map, in which text may stand for any type. */

/* csv_rows.c and jsonl_rows.c */

void csv_rows_read(row_source *source);
void jsonl_rows_read(row_source *source);

#endif
