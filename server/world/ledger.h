/* The way to the disk: the batch that this tick is filling, how far the disk has come, and the counts of diffs. */
#ifndef LEDGER_H
#define LEDGER_H

#include "cell_key.h"
#include "support/id_map.h"
#include "world.h"

#define LEDGER_MAX_PENDING_BYTES (64 << 20) /* A disk that is further behind than this is treated as failing. */

typedef struct {
    disk storage;
    buffer batch;
    uint64_t committed; /* How many batches the disk was given. Batches are numbered from 1. */
    disk_progress progress;
    diff_counts counts;
    id_map region_changes; /* What this batch adds to each region's counts. */
} ledger;

void ledger_free(ledger *book);
void ledger_poll(ledger *book);

uint64_t ledger_open_batch(const ledger *book); /* The number that the batch being filled will have. */
bool ledger_is_durable(const ledger *book, uint64_t batch_number);
const char *ledger_failure(const ledger *book); /* Why no change can be taken now, or NULL. */

void ledger_put(ledger *book, disk_table table, record_key key, slice value);
void ledger_delete(ledger *book, disk_table table, record_key key);
void ledger_count(ledger *book, cell_key key, diff_counts change);
void ledger_commit(ledger *book);

#endif
