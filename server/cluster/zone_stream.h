/* A zone's stream in JetStream: every commit, in order, from a snapshot on. Calls wait for NATS.
 *
 * A record is a page of a snapshot, which may be empty, and then a commit, both as batches. It takes as many messages
 * as its size needs. Each message names the one before it, and that is the fence: of two writers, one is refused. */
#ifndef ZONE_STREAM_H
#define ZONE_STREAM_H

#include "nats_link.h"
#include "support/bytes.h"
#include "zones.h"

typedef struct {
    jsCtx *jetstream;
    char name[sizeof "terrane-zone-" + ZONE_NAME_MAX_BYTES], subject[sizeof "terrane.commits." + ZONE_NAME_MAX_BYTES];
    int replicas;
} zone_stream;

/* Creates it if need be. It may be called again after a failure. Close it either way. */
nats_outcome zone_stream_open(zone_stream *self, const nats_link *link, const char *zone_name, problem *why);
void zone_stream_close(zone_stream *self);

typedef struct {
    uint64_t first, last; /* The numbers of its messages. `last` is 0 if it never had one. */
    uint64_t bytes;
} stream_span;

nats_outcome zone_stream_span(const zone_stream *self, stream_span *span_out, problem *why);
nats_outcome zone_stream_trim(const zone_stream *self, uint64_t first_kept, problem *why);

enum {
    RECORD_BEGINS_SNAPSHOT = 1,
    RECORD_ENDS_SNAPSHOT = 2, /* All that the zone has can be had from the records since the beginning. */
    RECORD_REPLACES_ALL = 4,  /* What came before no longer counts. */
    RECORD_GOES_ON = 8,       /* In the next message. */
};

typedef struct {
    uint8_t flags;
    uint64_t lineage; /* Random, and the same from the stream's first record on. */
    uint64_t author;  /* Random for each writer. */
    uint32_t page_bytes;
} record_header;

typedef struct {
    record_header header;
    buffer payload;
    uint64_t hash;
} stream_message;

/* Replaces what `message` held. Refused if the stream has no such message, or it is not Terrane's. */
nats_outcome zone_stream_read(const zone_stream *self, uint64_t number, stream_message *message, problem *why);

/* Set `header` and `payload`, and append until it is done or refused. */
typedef struct {
    record_header header;
    buffer payload;
    size_t appended_bytes;
    uint64_t last, hash; /* Of the last message in the stream. */
} stream_writer;

/* Refused only if another has written to the stream. When it is done, the payload is empty again. */
nats_outcome zone_stream_append(const zone_stream *self, stream_writer *writer, problem *why);

uint64_t zone_stream_random(void); /* Never 0. */

#endif
