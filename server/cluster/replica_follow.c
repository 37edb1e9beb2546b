/* Following the stream, and rebuilding from it when it no longer has what the folder lacks. */
#include <inttypes.h>
#include <uv.h>

#include "batch.h"
#include "log.h"
#include "replica.h"
#include "zone_table.h"

#define MAX_MESSAGES_AT_ONCE 500
#define MAX_BYTES_AT_ONCE (8 << 20)
#define DOUBT_NS (UINT64_C(5) * 1000 * 1000 * 1000) /* A leader that was just elected may still be catching up. */

static nats_outcome refuse(problem *why, const replica *self, const char *cause) {
    problem_set(why, "'%s' and the stream %s do not match: %s. Nothing was changed; see docs/cluster.md", self->folder,
                self->stream->name, cause);
    return NATS_REFUSED;
}

static nats_outcome doubt(problem *why, replica *self, const char *cause) {
    self->doubt_since_ns = self->doubt_since_ns != 0 ? self->doubt_since_ns : uv_hrtime();
    refuse(why, self, cause);
    return uv_hrtime() - self->doubt_since_ns < DOUBT_NS ? NATS_LATER : NATS_REFUSED;
}

static nats_outcome read_message(replica *self, uint64_t number, stream_message *message, problem *why) {
    const nats_outcome outcome = zone_stream_read(self->stream, number, message, why);
    return outcome == NATS_REFUSED ? doubt(why, self, "the stream has a gap") : outcome;
}

static nats_outcome check_kinship(replica *self, stream_span span, problem *why) {
    stream_message message = {0};
    const bool can_compare = self->mark.last >= span.first;
    nats_outcome outcome = read_message(self, can_compare ? self->mark.last : span.last, &message, why);
    if (outcome == NATS_DONE && message.header.lineage != self->mark.lineage) {
        outcome = refuse(why, self, "the folder is another zone's, or another cluster's");
    } else if (outcome == NATS_DONE && can_compare && message.hash != self->mark.hash) {
        outcome = refuse(why, self, "they hold different commits");
    }
    buffer_free(&message.payload);
    return outcome;
}

static void write_delete(buffer *batch, disk_table table, const disk_record *record) {
    batch_delete(batch, table, record->key);
}

/* Its mark is 0 from the first commit on, so that a start after a crash wipes the rest. */
static bool wipe(replica *self, problem *why) {
    const bool is_new = self->mark.lineage == 0;
    self->mark = (stream_mark){.lineage = self->mark.lineage};
    table_cursor cursor = {0};
    buffer batch = {0};
    bool wiped = true;
    while (!is_new && wiped && cursor.table < DISK_TABLE_COUNT) {
        batch.size = 0;
        replica_read_page(self, &cursor, MAX_BYTES_AT_ONCE, write_delete, &batch);
        wiped = replica_store(self, &batch, 1, why);
    }
    buffer_free(&batch);
    buffer_free(&cursor.next_key);
    return wiped;
}

/* Adds a whole record to `batch`. A folder that is whole needs no page of a snapshot. */
static nats_outcome take_record(replica *self, const stream_message *record, buffer *batch, problem *why) {
    const record_header header = record->header;
    if (header.page_bytes > record->payload.size || !batch_is_sound(buffer_slice(&record->payload)) ||
        !batch_is_sound((slice){record->payload.data, header.page_bytes})) {
        return refuse(why, self, "the stream has a record that this version cannot read");
    }
    if (header.flags & RECORD_REPLACES_ALL) {
        batch->size = 0;
        if (!wipe(self, why)) {
            return NATS_REFUSED;
        }
    }
    if (self->mark.last == 0 && !(header.flags & RECORD_BEGINS_SNAPSHOT)) {
        return refuse(why, self, "the stream does not begin with a snapshot");
    }
    const size_t skipped = self->mark.is_whole ? header.page_bytes : 0;
    if (record->payload.size > skipped) {
        buffer_append(batch, record->payload.data + skipped, record->payload.size - skipped);
    }
    self->snapshot_bytes = (header.flags & RECORD_BEGINS_SNAPSHOT ? 0 : self->snapshot_bytes) + header.page_bytes;
    if (header.flags & RECORD_ENDS_SNAPSHOT) {
        self->mark.is_whole = true;
        self->mark.snapshot_bytes = self->snapshot_bytes;
    }
    self->mark.lineage = header.lineage;
    self->mark.last = self->next;
    self->mark.hash = record->hash;
    return NATS_DONE;
}

/* A record that its author never finished is dropped when the next author's first comes. */
static nats_outcome take_message(replica *self, const stream_message *message, buffer *batch, problem *why) {
    stream_message *record = &self->partial;
    if (message->header.author != record->header.author) {
        record->payload.size = 0;
    }
    buffer_append(&record->payload, message->payload.data, message->payload.size);
    record->header = message->header;
    record->hash = message->hash;
    if (message->header.flags & RECORD_GOES_ON) {
        return NATS_DONE;
    }
    const nats_outcome outcome = take_record(self, record, batch, why);
    buffer_free(&record->payload);
    return outcome;
}

static nats_outcome take_messages(replica *self, uint64_t last, problem *why) {
    const uint64_t stored_last = self->mark.last;
    stream_message message = {0};
    buffer batch = {0};
    nats_outcome outcome = NATS_DONE;
    for (int i = 0; i < MAX_MESSAGES_AT_ONCE && batch.size < MAX_BYTES_AT_ONCE && self->next <= last; i++) {
        if ((outcome = read_message(self, self->next, &message, why)) != NATS_DONE ||
            (outcome = take_message(self, &message, &batch, why)) != NATS_DONE) {
            break;
        }
        self->next++;
        self->doubt_since_ns = 0;
    }
    if (outcome != NATS_REFUSED && self->mark.last != stored_last && !replica_store(self, &batch, 1, why)) {
        outcome = NATS_REFUSED;
    }
    buffer_free(&batch);
    buffer_free(&message.payload);
    return outcome;
}

typedef struct {
    disk_read read;
    uint64_t layout, content_version;
} layout_read;

static void read_layout(disk_read *read, const disk_view *view) {
    layout_read *reading = (layout_read *)read;
    reading->layout = zone_table_number(view, zone_key(ZONE_KEY_LAYOUT, 0, 0));
    reading->content_version = zone_table_number(view, zone_key(ZONE_KEY_CONTENT, 0, 0));
}

static nats_outcome check_layout(const replica *self, problem *why) {
    layout_read reading = {.read.run = read_layout};
    database_read(self->db, &reading.read);
    const bool has_zones = reading.layout == zone_layout(self->settings, self->zone);
    const bool is_same = has_zones && (self->takes_any_content || reading.content_version == self->settings->version);
    if (!self->mark.is_whole) {
        problem_set(
            why,
            "the stream %s is not whole: terrane-server split is under way, or was cut short and must be run again",
            self->stream->name);
        return NATS_LATER;
    }
    if (!is_same) {
        problem_set(why,
                    "the stream %s was made for %s; go back to that world folder, or gather and split the cluster as "
                    "docs/cluster.md says",
                    self->stream->name,
                    has_zones ? "another version of the world" : "other zones, or a spawn in another of them");
    }
    return is_same ? NATS_DONE : NATS_REFUSED;
}

nats_outcome replica_follow(replica *self, bool *is_busy_out, problem *why) {
    *is_busy_out = false;
    stream_span span;
    nats_outcome outcome = zone_stream_span(self->stream, &span, why);
    if (outcome != NATS_DONE || (span.last == 0 && self->mark.lineage == 0)) {
        return outcome;
    }
    if (self->mark.last > span.last || span.last == 0) {
        return doubt(why, self, "the folder has commits that the stream lacks");
    }
    if (!self->is_checked) {
        if (self->mark.lineage != 0 && (outcome = check_kinship(self, span, why)) != NATS_DONE) {
            return outcome;
        }
        self->is_checked = true;
        self->next = self->mark.last > 0 ? self->mark.last + 1 : 0;
    }
    if (self->next < span.first) {
        log_info("rebuilding '%s' from %" PRIu64 " bytes of the stream %s", self->folder, span.bytes,
                 self->stream->name);
        self->next = span.first;
        self->partial.payload.size = 0;
        if (!wipe(self, why)) {
            return NATS_REFUSED;
        }
    }
    if ((outcome = take_messages(self, span.last, why)) != NATS_DONE) {
        return outcome;
    }
    self->doubt_since_ns = 0;
    self->grown_bytes = span.bytes > self->mark.snapshot_bytes ? span.bytes - self->mark.snapshot_bytes : 0;
    *is_busy_out = self->next <= span.last;
    return *is_busy_out ? NATS_LATER : check_layout(self, why);
}
