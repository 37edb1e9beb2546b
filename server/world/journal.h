/* Writing the journal: what a transaction changed, as fields before and after, in the batch that stores the change. */
#ifndef JOURNAL_H
#define JOURNAL_H

#include "journal_entry.h"
#include "txn_private.h"

/* An object at one moment. */
typedef struct {
    const object *thing; /* NULL if there is none in memory. */
    const object_state *state;
    pose live;
    bool exists;
} object_moment;

object_moment journal_moment_now(const object *thing); /* Accepts NULL. */

/* Its fields. The values borrow from the object and from `room`. */
journal_side journal_place_of(const object_moment *of, terrane_value room[PLACE_NUMBERS]);
journal_side journal_prop_of(const object_moment *of, const prop *declared);
journal_side journal_timer_of(const object_moment *of, const char *name);

void journal_record(const txn *tx); /* Of a transaction that is about to commit. */
void journal_flush(world *w);       /* Before the batch is committed. */

#endif
