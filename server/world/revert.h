/* Undoing entries of the journal, newest first. Each is undone as one transaction, so that what it moved stays whole.
 * A dry run takes the same steps on an overlay. See docs/live-game.md. */
#ifndef REVERT_H
#define REVERT_H

#include "history.h"

#define REVERT_CAUSE "revert"
#define REVERT_MAX_ENTRIES 100000
#define REVERT_MAX_BYTES (64 << 20)

/* Who last changed a field, of those that are not being reverted. */
typedef struct {
    int64_t number; /* Of their entry. */
    actor_type actor;
    char account[ACCOUNT_MAX_BYTES + 1];
} later_change;

/* Why an entry is left alone, or some of its items are. */
typedef struct {
    const journal_entry *entry;
    const journal_change *change; /* NULL, as are the next two, if the world refused the step. */
    const journal_body *body;
    const journal_field *field;
    const later_change *later; /* NULL if the journal has none. */
    const char *reason;        /* NULL for items that are no longer there to be taken back. */
    terrane_value item;
    int64_t count;
} revert_finding;

typedef struct {
    int64_t matched, reverted; /* Entries. Those that were reverted before do not match. */
} revert_counts;

typedef struct {
    history_filter wanted;
    bool apply;
    bool overwrite;        /* Later changes. */
    bool duplicate;        /* Items that cannot be taken back. */
    const bool *abandoned; /* Ends a dry run. */
    void *context;
    void (*reverted)(void *context, const journal_entry *entry);
    void (*found)(void *context, const revert_finding *finding);
    void (*done)(void *context, revert_counts counts, const char *refusal); /* Once, now or when all is durable. */
} revert_def;

void revert_start(world *w, const revert_def *def);

#endif
