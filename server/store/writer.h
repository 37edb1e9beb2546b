/* The one thread that commits batches, in the order in which they were handed over. */
#ifndef WRITER_H
#define WRITER_H

#include <uv.h>

#include "database.h"
#include "store.h"

typedef struct writer writer;

writer *writer_start(database *db, uv_async_t *wake, problem *why); /* Signals `wake` after each attempt. */
void writer_stop(writer *scribe); /* Accepts NULL. Commits what is queued, up to the first failure. */

/* Takes the bytes. The caller bounds the queue, by refusing changes while `pending_bytes` is high. */
void writer_submit(writer *scribe, buffer *batch);
void writer_set_route(writer *scribe, commit_route route);
void writer_get_progress(writer *scribe, disk_progress *progress_out);
commit_stats writer_get_stats(writer *scribe);

#endif
