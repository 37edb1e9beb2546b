/* An annal: a table that grows at one end and is cut at the other, by real age and by bytes. Its records are numbered
 * from 1, and a key is the number and the real time of writing. Appending and cutting both go through the batch. */
#ifndef ANNAL_H
#define ANNAL_H

#include "cell_key.h"
#include "world.h"

#define ANNAL_KEY_BYTES 16
#define ANNAL_MAX_NUMBER (INT64_C(1) << 60) /* And time, of what is read: no sum of two overflows. */

typedef enum { ANNAL_JOURNAL, ANNAL_EVENTS, ANNAL_CALLS, ANNAL_COUNT } annal_name;

/* Kept in the world's own record. Bytes are keys, values and checksums. */
typedef struct {
    int64_t dropped; /* No record has this number or a lower one. */
    int64_t last;    /* The highest number that was given. */
    int64_t bytes;
} annal_extent;

typedef struct {
    annal_extent extent;
    retention keep;
    bool cutting;
    int64_t look_at_ms; /* When its oldest record expires, or sooner. */
} annal;

disk_table annal_table(annal_name name);
bool annal_read_key(slice key, int64_t *number_out, int64_t *wall_ms_out);

/* Adds a record to a batch, and its bytes to the extent. */
void annal_put(buffer *batch, annal_name name, annal_extent *extent, record_key key, slice value);

void annal_append(world *w, annal_name name, int64_t number, slice value); /* The caller has counted `last` up. */
void annals_cut(world *w);                                                 /* Each tick. */

#endif
