/* Reading the journal, on workers and from the newest entry back. */
#ifndef HISTORY_H
#define HISTORY_H

#include "journal_entry.h"

#define HISTORY_MAX_IDS 3

/* All zero matches everything. The texts are borrowed. */
typedef struct {
    bool by_actor;
    actor_type actor;
    const char *account; /* For ACTOR_ACCOUNT. */
    const char *cause;
    int64_t since_ms;                /* Real time. */
    int64_t after, before;           /* Entries' numbers. */
    terrane_id ids[HISTORY_MAX_IDS]; /* Any of these, if the first is not 0. */
    bool by_place;
    terrane_vector centre;
    int64_t radius_units; /* Horizontal, and up to 65,536 m. */
} history_filter;

bool history_matches_entry(const history_filter *wanted, const journal_entry *entry);
bool history_matches_change(const history_filter *wanted, const journal_change *change);

/* Embed it first. It sees every change that was made before it started, and reads a stretch at a time, so that no
 * read keeps the writer waiting. */
typedef struct history_scan {
    disk_read read;
    world *w;
    int64_t since_ms, after, before; /* It stops at this real time, and is between these numbers. Each may be 0. */
    bool (*visit)(struct history_scan *scan, const journal_entry *entry); /* On a worker. Returns whether to go on. */
    void (*done)(struct history_scan *scan, const char *refusal);
    int64_t damaged; /* Records that it had to pass over. */

    int64_t from;
    bool ended, failed;
} history_scan;

void history_start(history_scan *scan);

/* An entry that outlasts its visit. */
typedef struct {
    journal_entry entry;
    uint8_t bytes[];
} kept_entry;

kept_entry *history_keep(const journal_entry *entry); /* Free it. */

#endif
