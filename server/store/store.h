/* The disk on LMDB: a data folder that this process alone has open, one thread that writes, and workers that read. */
#ifndef STORE_H
#define STORE_H

#include <uv.h>

#include "disk.h"
#include "histogram.h"

typedef struct store store;

/* Creates the folder and an empty data file if there are none. A folder that it refuses is left as it was.
 * The store wakes `loop` whenever its progress changes. */
store *store_open(uv_loop_t *loop, const char *folder, problem *why);

/* Accepts NULL. Every read must be done. Waits for the batches that are queued, but gives them up if one fails.
 * The folder is free at once, and the store's memory once the loop has run. */
void store_close(store *storage);

/* Durably, on this thread, and only before any other commit. It does not count among the batches. */
bool store_commit_now(store *storage, const buffer *batch, problem *why);

/* A way for commits to take in place of database_commit, with the same contract. It runs on the writer's thread. */
typedef struct {
    void *context;
    bool (*commit)(void *context, const buffer *batches, size_t count, problem *why);
} commit_route;

/* Both before the first commit, until which any one thread may write to the database. */
struct database *store_database(store *storage);
void store_set_route(store *storage, commit_route route);

disk store_interface(store *storage);
size_t store_reads_under_way(const store *storage);

typedef struct {
    histogram delays; /* For each commit, from when its oldest batch was handed over. */
    size_t pending_bytes;
    uint64_t pending_age_ns; /* Of the oldest batch that has not landed, or 0. */
} commit_stats;

commit_stats store_get_commit_stats(const store *storage); /* From any thread. */

#endif
