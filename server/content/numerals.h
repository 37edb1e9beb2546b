/* Numbers as spreadsheets write them in any country: 1234.5, 1234,5, 1,234.5, 1.234,5 and 1 234,5. */
#ifndef NUMERALS_H
#define NUMERALS_H

#include <stdbool.h>

#include "terrane/value.h"

typedef struct {
    bool is_used;   /* A number has shown that this is the file's decimal mark. */
    int doubt_line; /* Of the first, such as 1,234, where it might have marked thousands. 0 for none. */
    char doubt[sizeof "-123,456"];
} decimal_mark;

/* What one file has shown so far. All zero at first. */
typedef struct {
    decimal_mark point, comma;
    bool expects_comma; /* Its cells are apart by semicolons, as where the comma is the decimal mark. */
} numerals;

/* An integer or a finite number. A doubtful mark is taken as decimal. */
bool numerals_read(numerals *file, const char *text, int line, terrane_value *value_out);

/* At the end of the file: a mark that was taken as decimal and may not be, or NULL. */
const decimal_mark *numerals_find_doubt(const numerals *file);

#endif
