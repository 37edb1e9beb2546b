/* Which lines each table is exported as. */
#ifndef LINE_TYPES_H
#define LINE_TYPES_H

#include "lines.h"
#include "scope.h"

typedef struct {
    const char *name; /* A line's "type". NULL for a table that an import makes from the others. */
    line_writer *write;
    line_reader *read;
    scope_set scopes; /* That its lines can belong to. */
} line_type;

line_type line_type_of(disk_table table);

#endif
