/* A data folder as a copy of a zone's stream. A standby follows the stream into it. An owner appends each commit to the
 * stream, and only then to the folder, which so is never ahead. For one thread at a time. */
#ifndef REPLICA_H
#define REPLICA_H

#include <stdatomic.h>

#include "content.h"
#include "database.h"
#include "zone_stream.h"

/* How much of the stream the folder holds. It is stored with every commit. */
typedef struct {
    uint64_t lineage, last, hash; /* Of the stream, and of the last message that the folder has. */
    uint64_t snapshot_bytes;      /* Of the last snapshot that ended. */
    bool is_whole;                /* It has had a snapshot from its beginning to its end. */
} stream_mark;

typedef struct {
    disk_table table; /* DISK_TABLE_COUNT once all are read. */
    buffer next_key;
} table_cursor;

typedef struct {
    database *db;
    const zone_stream *stream;
    const char *folder; /* For messages. */
    const content_settings *settings;
    zone_number zone;
    bool takes_any_content; /* It is only read, so the world folder may have changed since. */
    stream_mark mark;

    /* Following */
    bool is_checked;
    uint64_t doubt_since_ns;
    uint64_t next;          /* The message to read next. */
    stream_message partial; /* A record that goes on. */

    /* Owning */
    stream_writer writer;
    enum { COMMIT_NONE, COMMIT_APPENDING, COMMIT_STORING } stage;
    uint64_t snapshot_after_bytes, grown_bytes;
    uint64_t snapshot_first, snapshot_bytes; /* Of the one under way. `snapshot_first` is 0 if there is none. */
    table_cursor cursor;
    atomic_uint_fast64_t first_needed; /* What comes before it in the stream may go. */
    atomic_bool is_deposed;
} replica;

/* Set the fields before the mark, and `snapshot_after_bytes`, first. Refuses a single server's folder. */
bool replica_open(replica *self, problem *why);
void replica_close(replica *self);

/* Takes in some of what the stream has. It is done once it has it all, and refused if the two do not belong together.
 * `is_busy_out` says that it should be called again at once. */
nats_outcome replica_follow(replica *self, bool *is_busy_out, problem *why);

/* After following is done. From then on no earlier owner can append. `mark.last` is the new epoch. */
nats_outcome replica_take_over(replica *self, problem *why);

bool replica_commit(void *self, const buffer *batches, size_t count, problem *why); /* A commit_route. */

/* For the replica's own files. */
bool replica_store(replica *self, const buffer *batches, size_t count, problem *why); /* With the mark. */
typedef void record_writer(buffer *batch, disk_table table, const disk_record *record);
/* Writes about `bytes` of the records from the cursor on, but for the mark. False if one is unreadable. */
bool replica_read_page(const replica *self, table_cursor *cursor, size_t bytes, record_writer *write, buffer *batch);

#endif
