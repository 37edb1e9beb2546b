#include "stored.h"

#include <string.h>
#include <xxhash.h>

#define MAX_MENDED_VALUE_BYTES (1 << 20) /* Above any record's size, so a larger one is itself the damage. */

MDB_val stored_bytes(slice bytes) {
    return (MDB_val){.mv_size = bytes.size, .mv_data = (void *)bytes.data};
}

uint32_t stored_checksum(disk_table table, slice key, slice value) {
    return XXH32(value.data, value.size, XXH32(key.data, key.size, table));
}

disk_record stored_check(disk_table table, MDB_val stored_key, MDB_val stored) {
    const slice key = {stored_key.mv_data, stored_key.mv_size};
    if (stored.mv_size >= DISK_CHECKSUM_BYTES) {
        const slice value = {stored.mv_data, stored.mv_size - DISK_CHECKSUM_BYTES};
        if (bytes_read_big(value.data + value.size, DISK_CHECKSUM_BYTES) == stored_checksum(table, key, value)) {
            return (disk_record){.key = key, .value = value};
        }
    }
    return (disk_record){.key = key, .damaged = true};
}

typedef struct {
    MDB_cursor *cursor;
    disk_table table;
    disk_record record;
    uint8_t mended_key[DISK_MAX_KEY_BYTES];
} walk;

/* Under its damaged key a record would seem to be another cell's, and its own cell would be read without it. */
static void mend_key(walk *at, MDB_val key, MDB_val value) {
    if (key.mv_size > sizeof at->mended_key || value.mv_size > MAX_MENDED_VALUE_BYTES) {
        return;
    }
    const slice mended = {memcpy(at->mended_key, key.mv_data, key.mv_size), key.mv_size};
    for (size_t bit = 0; bit < mended.size * CHAR_BIT; bit++) {
        const uint8_t mask = (uint8_t)(1U << bit % CHAR_BIT);
        at->mended_key[bit / CHAR_BIT] ^= mask;
        if (!stored_check(at->table, stored_bytes(mended), value).damaged) {
            at->record.key = mended;
            return;
        }
        at->mended_key[bit / CHAR_BIT] ^= mask;
    }
}

static int step(walk *at, MDB_cursor_op operation, slice sought) {
    MDB_val key = stored_bytes(sought), value;
    const int code = mdb_cursor_get(at->cursor, &key, &value, operation);
    if (code == MDB_SUCCESS) {
        at->record = stored_check(at->table, key, value);
        if (at->record.damaged) {
            mend_key(at, key, value);
        }
    }
    return code;
}

/* A damaged key can lead LMDB's search astray either way, so this backs up to a record that is truly before `from`. */
static int seek_before(walk *at, slice from) {
    MDB_val key = stored_bytes(from);
    int code = from.size > 0 ? mdb_cursor_get(at->cursor, &key, NULL, MDB_SET_RANGE) : MDB_SUCCESS;
    if (code != MDB_SUCCESS && code != MDB_NOTFOUND) {
        return code;
    }
    code = from.size > 0 ? step(at, code == MDB_SUCCESS ? MDB_PREV : MDB_LAST, from) : MDB_NOTFOUND;
    while (code == MDB_SUCCESS && slice_compare(at->record.key, from) >= 0) {
        code = step(at, MDB_PREV, from);
    }
    return code == MDB_NOTFOUND ? step(at, MDB_FIRST, from) : code;
}

bool stored_scan(const data_file *file, MDB_txn *txn, disk_table table, slice from, disk_visitor *visit,
                 void *context) {
    walk at = {.table = table};
    if (mdb_cursor_open(txn, file->tables[table], &at.cursor) != MDB_SUCCESS) {
        return false;
    }
    int code = seek_before(&at, from);
    while (code == MDB_SUCCESS && (slice_compare(at.record.key, from) < 0 || visit(context, &at.record))) {
        code = step(&at, MDB_NEXT, from);
    }
    mdb_cursor_close(at.cursor);
    return code == MDB_SUCCESS || code == MDB_NOTFOUND;
}
