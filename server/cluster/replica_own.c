/* Owning the stream. A snapshot is no separate thing: each commit brings one more page of the folder along, as it was
 * just before. So whoever reads from its first page on has everything, no read is long, and the fence covers it. */
#include "batch.h"
#include "log.h"
#include "replica.h"
#include "zone_table.h"

#define MIN_PAGE_BYTES (64 << 10)
#define MESSAGE_WEIGHT_BYTES 1024 /* Reading many small ones takes long too. */

nats_outcome replica_take_over(replica *self, problem *why) {
    const bool is_first = self->mark.lineage == 0;
    stream_writer *writer = &self->writer;
    buffer_free(&writer->payload);
    *writer = (stream_writer){.header = {.flags = is_first ? RECORD_BEGINS_SNAPSHOT | RECORD_ENDS_SNAPSHOT : 0,
                                         .lineage = is_first ? zone_stream_random() : self->mark.lineage,
                                         .author = zone_stream_random()},
                              .last = is_first ? 0 : self->next - 1};
    buffer batch = {0};
    zone_table_put_identity(&batch, self->settings, self->zone);
    buffer_append(&writer->payload, batch.data, batch.size);
    /* Refused, it has only lost a race with the earlier owner's last commit. */
    nats_outcome outcome = zone_stream_append(self->stream, writer, why) == NATS_DONE ? NATS_DONE : NATS_LATER;
    if (outcome == NATS_DONE) {
        self->mark = (stream_mark){writer->header.lineage, writer->last, writer->hash, self->mark.snapshot_bytes, true};
        outcome = replica_store(self, &batch, 1, why) ? NATS_DONE : NATS_REFUSED;
    }
    buffer_free(&batch);
    return outcome;
}

static void write_put(buffer *batch, disk_table table, const disk_record *record) {
    batch_put(batch, table, record->key, record->value);
}

typedef struct {
    disk_read read;
    buffer *batch;
    bool is_sound;
} counts_read;

static bool add_count(void *context, const disk_record *record) {
    counts_read *reading = context;
    reading->is_sound &= !record->damaged;
    write_put(reading->batch, DISK_REGIONS, record);
    return true;
}

static void read_counts(disk_read *read, const disk_view *view) {
    counts_read *reading = (counts_read *)read;
    reading->is_sound &= view->scan(view->context, DISK_REGIONS, (slice){0}, add_count, reading);
}

/* A commit adds to the regions' counts instead of setting them, so the first page has them all. */
static bool begin_snapshot(replica *self) {
    self->snapshot_first = self->writer.last + 1;
    self->snapshot_bytes = self->grown_bytes = 0;
    buffer_free(&self->cursor.next_key);
    self->cursor.table = 0;
    self->writer.header.flags |= RECORD_BEGINS_SNAPSHOT;
    counts_read reading = {.read.run = read_counts, .batch = &self->writer.payload, .is_sound = true};
    database_read(self->db, &reading.read);
    return reading.is_sound;
}

/* A page is as large as its commit, so that the snapshot ends however fast the zone grows. */
static void add_page(replica *self, size_t commit_bytes) {
    stream_writer *writer = &self->writer;
    const bool is_due = self->grown_bytes > self->snapshot_after_bytes && self->grown_bytes > self->mark.snapshot_bytes;
    if (self->snapshot_first == 0 && !is_due) {
        return;
    }
    if ((self->snapshot_first == 0 && !begin_snapshot(self)) ||
        !replica_read_page(self, &self->cursor, MIN_PAGE_BYTES + commit_bytes, write_put, &writer->payload)) {
        log_error("no snapshot can be made, since '%s' is damaged; start on an empty folder, which is rebuilt",
                  self->folder);
        self->snapshot_first = writer->payload.size = writer->header.flags = 0;
        return;
    }
    writer->header.page_bytes = (uint32_t)writer->payload.size;
    writer->header.flags |= self->cursor.table == DISK_TABLE_COUNT ? RECORD_ENDS_SNAPSHOT : 0;
    self->snapshot_bytes += writer->payload.size;
}

static void make_record(replica *self, const buffer *batches, size_t count) {
    stream_writer *writer = &self->writer;
    size_t commit_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        commit_bytes += batches[i].size;
    }
    writer->header.flags = 0;
    writer->header.page_bytes = 0;
    add_page(self, commit_bytes);
    for (size_t i = 0; i < count; i++) {
        buffer_append(&writer->payload, batches[i].data, batches[i].size);
    }
    self->grown_bytes += commit_bytes + MESSAGE_WEIGHT_BYTES;
}

static void note_appended(replica *self) {
    self->mark.last = self->writer.last;
    self->mark.hash = self->writer.hash;
    if (self->writer.header.flags & RECORD_ENDS_SNAPSHOT) {
        self->mark.snapshot_bytes = self->snapshot_bytes;
        atomic_store(&self->first_needed, self->snapshot_first);
        self->snapshot_first = 0;
    }
}

bool replica_commit(void *context, const buffer *batches, size_t count, problem *why) {
    replica *self = context;
    if (atomic_load(&self->is_deposed)) {
        return problem_set(why, "another server has taken over the zone");
    }
    if (self->stage == COMMIT_NONE) {
        make_record(self, batches, count);
        self->stage = COMMIT_APPENDING;
    }
    if (self->stage == COMMIT_APPENDING) {
        const nats_outcome outcome = zone_stream_append(self->stream, &self->writer, why);
        if (outcome == NATS_REFUSED) {
            atomic_store(&self->is_deposed, true);
        }
        if (outcome != NATS_DONE) {
            return false;
        }
        note_appended(self);
        self->stage = COMMIT_STORING;
    }
    self->stage = replica_store(self, batches, count, why) ? COMMIT_NONE : COMMIT_STORING;
    return self->stage == COMMIT_NONE;
}
