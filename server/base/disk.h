/* The disk as the rest of the server sees it: ordered tables of bytes, read by workers and written in batches.
 * The store provides it on LMDB, and the tests in memory. */
#ifndef DISK_H
#define DISK_H

#include "problem.h"
#include "support/bytes.h"
#include "terrane/tile.h"

#define DISK_CHECKSUM_BYTES 4  /* What the store adds to each value. */
#define DISK_MAX_KEY_BYTES 511 /* A key has at least one byte. */

/* These numbers are part of the batch format. Keys and values are described in docs/storage.md. */
typedef enum {
    DISK_META,
    DISK_DIFFS,
    DISK_TRAVELLERS,
    DISK_PLAYERS,
    DISK_LOCATIONS,
    DISK_TIMERS,
    DISK_INDEX,
    DISK_REGIONS,
    DISK_ORPHANS,
    DISK_VALUES,
    DISK_GROUND,
    DISK_LOGINS,
    DISK_BANS,
    DISK_JOURNAL,
    DISK_EVENTS,
    DISK_CALLS,
    DISK_CALL_ORDER,
    DISK_ZONE,
    DISK_TABLE_COUNT,
} disk_table;

const char *disk_table_name(disk_table table); /* "meta", "diffs", ... */

/* Its key is valid only while it is being visited, and its value for as long as the view. */
typedef struct {
    slice key, value;
    bool damaged; /* The checksum is wrong, and `value` is empty. */
} disk_record;

typedef bool disk_visitor(void *context, const disk_record *record); /* Returns whether to go on. */

/* One consistent state of the disk, which holds at least every batch that was durable when the read was asked for. */
typedef struct {
    void *context;
    /* Visits in key order from the first key at or after `from`, which may be empty. False if reading failed. */
    bool (*scan)(void *context, disk_table table, slice from, disk_visitor *visit, void *visit_context);
} disk_view;

/* Visits only the keys that start with `prefix`. A whole key finds one record. */
bool disk_scan_prefix(const disk_view *view, disk_table table, slice prefix, disk_visitor *visit, void *context);
bool disk_has_records(const disk_view *view, disk_table table);

/* The record with that very key. The result has no key. False if there is none, or it cannot be read. */
bool disk_find(const disk_view *view, disk_table table, slice key, disk_record *record_out);

/* Work for another thread. Embed it first in a struct that holds its inputs and results. */
typedef struct disk_read {
    void (*run)(struct disk_read *read, const disk_view *view); /* On a worker. */
    void (*done)(struct disk_read *read); /* Then on the loop thread, never from inside a call to the disk. */
    const terrane_tile *far_tile; /* Set if it reads the diffs and the ground in a far tile and one column around. */
} disk_read;

typedef struct {
    uint64_t durable;     /* How many batches have landed since the start. They land in order. */
    size_t pending_bytes; /* Of the others. */
    bool failing;         /* The oldest of them failed and is being tried again. */
    problem why;          /* If it is failing. */
} disk_progress;

/* For the loop thread, but for the store's read_now, which any thread may call. */
typedef struct {
    void *context;
    void (*read)(void *context, disk_read *read);     /* Every read is run and done, in any order. */
    void (*read_now)(void *context, disk_read *read); /* Only runs it, on this thread. */
    void (*commit)(void *context, buffer *batch);     /* Takes the bytes, and leaves `batch` empty. */
    void (*progress)(void *context, disk_progress *progress_out);
} disk;

#endif
