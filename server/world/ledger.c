#include "ledger.h"

#include "batch.h"
#include "log.h"
#include "wire/pack.h"

typedef struct {
    record_key key;
    int64_t amounts[3];
} region_change;

static void forget_region_changes(ledger *book) {
    id_map_free_with_values(&book->region_changes);
}

void ledger_free(ledger *book) {
    forget_region_changes(book);
    buffer_free(&book->batch);
}

void ledger_poll(ledger *book) {
    const bool was_failing = ledger_failure(book) != NULL;
    book->storage.progress(book->storage.context, &book->progress);
    const char *failure = ledger_failure(book);
    if (failure != NULL && !was_failing) {
        log_error("changes are refused until the disk takes them again: %s", failure);
    } else if (failure == NULL && was_failing) {
        log_info("the disk takes changes again");
    }
}

uint64_t ledger_open_batch(const ledger *book) {
    return book->committed + 1;
}

bool ledger_is_durable(const ledger *book, uint64_t batch_number) {
    return batch_number <= book->progress.durable;
}

const char *ledger_failure(const ledger *book) {
    if (book->progress.failing) {
        return book->progress.why.text;
    }
    return book->progress.pending_bytes > LEDGER_MAX_PENDING_BYTES ? "the disk is too far behind" : NULL;
}

void ledger_put(ledger *book, disk_table table, record_key key, slice value) {
    batch_put(&book->batch, table, record_key_slice(&key), value);
}

void ledger_delete(ledger *book, disk_table table, record_key key) {
    batch_delete(&book->batch, table, record_key_slice(&key));
}

void ledger_count(ledger *book, cell_key key, diff_counts change) {
    if (cell_key_layer(key) == CELL_ACCOUNT) {
        return; /* What a player carries is in no region, and is no more a diff than the player. */
    }
    book->counts.diffs += change.diffs;
    book->counts.diff_bytes += change.diff_bytes;
    book->counts.orphans += change.orphans;

    const terrane_column at = column_region(cell_key_corner(key));
    const record_key region = region_key_of(at.x, at.z);
    const uint64_t number = bytes_read_big(region.bytes, region.size);
    region_change *sum = id_map_get(&book->region_changes, number);
    if (sum == NULL) {
        sum = memory_copy(&(region_change){.key = region}, sizeof *sum);
        id_map_put(&book->region_changes, number, sum);
    }
    sum->amounts[0] += change.diffs;
    sum->amounts[1] += change.diff_bytes;
    sum->amounts[2] += change.orphans;
}

void ledger_commit(ledger *book) {
    size_t cursor = 0;
    for (const region_change *change; (change = id_map_next(&book->region_changes, &cursor)) != NULL;) {
        if ((change->amounts[0] | change->amounts[1] | change->amounts[2]) != 0) {
            batch_add(&book->batch, DISK_REGIONS, record_key_slice(&change->key), change->amounts, 3);
        }
    }
    forget_region_changes(book);
    book->storage.commit(book->storage.context, &book->batch);
    book->committed++;
}

typedef struct {
    region_visitor *visit;
    void *context;
    unpacker reader;
    bool unreadable;
} region_scan;

static bool visit_region(void *context, const disk_record *record) {
    region_scan *scan = context;
    msgpack_object root;
    int32_t x, z;
    diff_counts counts;
    scan->unreadable = !region_key_read(record->key, &x, &z) || !unpack(&scan->reader, record->value, &root) ||
                       !unpack_integer(unpack_at(&root, 0), 0, INT64_MAX, &counts.diffs) ||
                       !unpack_integer(unpack_at(&root, 1), 0, INT64_MAX, &counts.diff_bytes) ||
                       !unpack_integer(unpack_at(&root, 2), 0, INT64_MAX, &counts.orphans);
    return !scan->unreadable && scan->visit(scan->context, x, z, counts);
}

bool world_scan_regions(const disk_view *view, int32_t from_x, int32_t from_z, region_visitor *visit, void *context) {
    region_scan scan = {.visit = visit, .context = context};
    const record_key from = region_key_of(from_x, from_z);
    const bool read = view->scan(view->context, DISK_REGIONS, record_key_slice(&from), visit_region, &scan);
    unpacker_free(&scan.reader);
    return read && !scan.unreadable;
}
