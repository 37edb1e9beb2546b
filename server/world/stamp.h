/* The meta record 'content': which world the stored data was last made to fit. */
#ifndef STAMP_H
#define STAMP_H

#include "lineage.h"
#include "wire/pack.h"

#define STAMP_KEY "content"
#define STAMP_MAX_NAME_BYTES 64

typedef struct {
    char name[STAMP_MAX_NAME_BYTES + 1];
    int64_t generator;
    int64_t ground;          /* A hash. */
    int64_t migration;       /* The number of the last that has run, or 0. */
    int64_t migration_known; /* The world's own last, which is lower after going back to an older world. */
    int64_t migrated_ms;     /* Real time up to which the journal has values as they were before a migration, or 0. */
    scatter_layout_list layouts;
} stamp;

int64_t stamp_ground_of(const content *base);
stamp stamp_of_content(const content *base, int64_t migration);
void stamp_free(stamp *mark);

void stamp_pack(const stamp *mark, buffer *out);
/* Free it either way. */
bool stamp_from_value(terrane_value value, stamp *mark_out);
bool stamp_unpack(const msgpack_object *root, stamp *mark_out);

uint32_t stamp_layout_of(const stamp *mark, terrane_id id); /* 0 unless it is generated, in a slot that has a rule. */

#endif
