/* Compares the mirror just before each rebase with the mirror just after it, and with what the callbacks told. */
#ifndef REBASE_WATCH_H
#define REBASE_WATCH_H

#include "journal.h"
#include "terrane/client.h"

/* A set of ids, as its size and a sum that does not depend on their order. */
typedef struct {
    int64_t count;
    uint64_t digest;
} census;

typedef struct {
    rebase_notes *notes;
    uint32_t radius_m;
    census told; /* What a game that follows the callbacks holds. */
    size_t landmark_count;
    bool rebased;
    terrane_vector shift; /* In the present update. */
} rebase_watch;

void rebase_watch_count(rebase_watch *watch, terrane_id id, int sign); /* 1 for added, -1 for removed. */
void rebase_watch_shift(rebase_watch *watch, terrane_vector shift);

/* Around each terrane_client_update. */
void rebase_watch_before(rebase_watch *watch, const terrane_client *client);
void rebase_watch_after(rebase_watch *watch, const terrane_client *client);

#endif
