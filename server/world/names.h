/* The stored table that numbers the names of kinds and props. It only grows, so records stay right however the content
 * is reordered, and it is complete before the world runs, so any thread may read it. */
#ifndef NAMES_H
#define NAMES_H

#include "content.h"
#include "wire/pack.h"

#define STORED_NAME_MAX_BYTES (NAME_MAX_BYTES + 9) /* An orphan's kind may be followed by its origin. */

typedef struct {
    ARRAY(char *) by_number;
    uint32_t *numbers; /* For each kind: its own, then one for each possible prop. */
} name_table;

bool names_unpack(name_table *names, const msgpack_object *stored);
uint32_t names_add(name_table *names, const char *name); /* Its number, which is new if need be. */
void names_add_content(name_table *names, const content *base);
void names_pack(const name_table *names, buffer *out);
void names_free(name_table *names);

uint32_t names_of_kind(const name_table *names, const kind *of);
uint32_t names_of_prop(const name_table *names, const kind *of, const prop *declared);
const char *names_text(const name_table *names, int64_t number); /* NULL if there is no such number. */

#endif
