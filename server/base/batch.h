/* A batch: the writes of one tick as plain bytes, applied in order, whole or not at all. */
#ifndef BATCH_H
#define BATCH_H

#include "disk.h"

#define BATCH_MAX_COUNTS 4

typedef enum {
    BATCH_PUT,
    BATCH_DELETE, /* Of a key that may be absent. */
    BATCH_ADD,    /* To a record that is a MessagePack array of integers, so that counting needs no read. */
} batch_verb;

typedef struct {
    batch_verb verb;
    disk_table table;
    slice key, value;
} batch_write;

void batch_put(buffer *batch, disk_table table, slice key, slice value);
void batch_delete(buffer *batch, disk_table table, slice key);
void batch_add(buffer *batch, disk_table table, slice key, const int64_t *amounts, size_t count);

bool batch_is_sound(slice batch); /* For one from elsewhere. The rest here asserts it. */

/* Takes the next write off the front of `rest`. False at the end. */
bool batch_next(slice *rest, batch_write *write_out);

/* What a BATCH_ADD of `amounts` makes of `stored`, which is empty if there is no record. An empty sum means that every
 * count is 0 and the record goes. Replaces what `sum_out` held. False if `stored` is malformed. */
bool batch_sum(slice stored, slice amounts, buffer *sum_out);

#endif
