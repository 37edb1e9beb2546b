/* Finds where a field is written in Lua source, since a table remembers nothing of where it came from. */
#ifndef SOURCE_PLACE_H
#define SOURCE_PLACE_H

#include <stdint.h>

typedef struct {
    const char *at;    /* In the source. */
    const char *table; /* The '{' of its value, or NULL if the value is not written out there. */
} source_place;

/* `text` has compiled, and ends in a NUL. */
source_place source_find_call(const char *text, int line);

/* The field `key`, or without one the list item `index`. Where that cannot be found, it is the parent's place. */
source_place source_find_field(source_place parent, const char *key, uint32_t index);

int source_line(const char *text, source_place place);

#endif
