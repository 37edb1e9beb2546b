#include "zone_stream.h"

#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

#include "access/hmac.h"
#include "log.h"

#define PATIENCE_MS 2000
#define REPLICAS 3
#define MAX_PAYLOAD_BYTES (256 << 10) /* Read back in base 64, it must still fit in 1 MiB. */

enum { FLAGS_AT = 0, LINEAGE_AT = 1, AUTHOR_AT = 9, PAGE_BYTES_AT = 17, HEADER_BYTES = 21 };

uint64_t zone_stream_random(void) {
    uint8_t bytes[sizeof(uint64_t)];
    crypto_random(bytes, sizeof bytes);
    return bytes_read_big(bytes, sizeof bytes) | 1;
}

static nats_outcome outcome_of(const zone_stream *self, natsStatus status, problem *why) {
    if (status != NATS_OK) {
        problem_set(why, "NATS does not answer for the stream %s: %s", self->name, nats_link_error(status));
    }
    return status == NATS_OK ? NATS_DONE : NATS_LATER;
}

static natsStatus create(const zone_stream *self, int replicas, jsStreamInfo **info_out, jsErrCode *code_out) {
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = self->name;
    config.Subjects = (const char *[]){self->subject};
    config.SubjectsLen = 1;
    config.Storage = js_FileStorage;
    config.Replicas = replicas;
    config.Discard = js_DiscardNew; /* Should an operator set a limit, changes are refused rather than lost. */
    return js_AddStream(info_out, self->jetstream, &config, NULL, code_out);
}

nats_outcome zone_stream_open(zone_stream *self, const nats_link *link, const char *zone_name, problem *why) {
    if (self->jetstream == NULL) {
        self->jetstream = nats_link_jetstream(link, PATIENCE_MS);
    }
    snprintf(self->name, sizeof self->name, "terrane-zone-%s", zone_name);
    snprintf(self->subject, sizeof self->subject, "terrane.commits.%s", zone_name);
    jsStreamInfo *info = NULL;
    jsErrCode code = 0;
    natsStatus status = js_GetStreamInfo(&info, self->jetstream, self->name, NULL, &code);
    if (code == JSStreamNotFoundErr) {
        status = create(self, REPLICAS, &info, &code);
    }
    if (code == JSStreamReplicasNotSupportedErr) {
        status = create(self, 1, &info, &code);
    }
    if (status == NATS_NO_RESPONDERS) {
        problem_set(why, "NATS has no JetStream yet; if that lasts, enable it");
        return NATS_LATER;
    }
    if (status == NATS_OK && (self->replicas = (int)info->Config->Replicas) < REPLICAS) {
        log_warning("the stream %s has %d of %d replicas, so it is lost with one NATS node's disk", self->name,
                    self->replicas, REPLICAS);
    }
    jsStreamInfo_Destroy(info);
    return outcome_of(self, status, why);
}

void zone_stream_close(zone_stream *self) {
    jsCtx_Destroy(self->jetstream);
    self->jetstream = NULL;
}

nats_outcome zone_stream_span(const zone_stream *self, stream_span *span_out, problem *why) {
    jsStreamInfo *info = NULL;
    const natsStatus status = js_GetStreamInfo(&info, self->jetstream, self->name, NULL, NULL);
    if (status == NATS_OK) {
        *span_out = (stream_span){info->State.FirstSeq, info->State.LastSeq, info->State.Bytes};
    }
    jsStreamInfo_Destroy(info);
    return outcome_of(self, status, why);
}

nats_outcome zone_stream_trim(const zone_stream *self, uint64_t first_kept, problem *why) {
    jsOptions options;
    jsOptions_Init(&options);
    options.Wait = PATIENCE_MS;
    options.Stream.Purge.Sequence = first_kept;
    /* To NATS, 0 and 1 would mean all of it. */
    return first_kept > 1 ? outcome_of(self, js_PurgeStream(self->jetstream, self->name, &options, NULL), why)
                          : NATS_DONE;
}

nats_outcome zone_stream_read(const zone_stream *self, uint64_t number, stream_message *message, problem *why) {
    natsMsg *stored = NULL;
    jsErrCode code = 0;
    const natsStatus status = js_GetMsg(&stored, self->jetstream, self->name, number, NULL, &code);
    if (code == JSNoMessageFoundErr || (status == NATS_OK && natsMsg_GetDataLength(stored) < HEADER_BYTES)) {
        natsMsg_Destroy(stored);
        problem_set(why, "the stream %s lacks its message %" PRIu64, self->name, number);
        return NATS_REFUSED;
    }
    if (status == NATS_OK) {
        const slice bytes = {(const uint8_t *)natsMsg_GetData(stored), (size_t)natsMsg_GetDataLength(stored)};
        message->header =
            (record_header){.flags = bytes.data[FLAGS_AT],
                            .lineage = bytes_read_big(bytes.data + LINEAGE_AT, sizeof(uint64_t)),
                            .author = bytes_read_big(bytes.data + AUTHOR_AT, sizeof(uint64_t)),
                            .page_bytes = (uint32_t)bytes_read_big(bytes.data + PAGE_BYTES_AT, sizeof(uint32_t))};
        message->payload.size = 0;
        buffer_append(&message->payload, bytes.data + HEADER_BYTES, bytes.size - HEADER_BYTES);
        message->hash = XXH64(bytes.data, bytes.size, number);
    }
    natsMsg_Destroy(stored);
    return outcome_of(self, status, why);
}

/* Writing */

/* NATS says that `number` is taken. An earlier attempt that timed out may be what took it. */
static nats_outcome find_own(const zone_stream *self, uint64_t number, uint64_t hash, problem *why) {
    stream_message found = {0};
    stream_span span = {0};
    const nats_outcome read = zone_stream_read(self, number, &found, why);
    buffer_free(&found.payload);
    if (read == NATS_DONE && found.hash == hash) {
        return NATS_DONE;
    }
    problem ignored;
    if (read == NATS_DONE || (zone_stream_span(self, &span, &ignored) == NATS_DONE && span.first > number)) {
        problem_set(why, "another server has taken over the stream %s", self->name);
        return NATS_REFUSED;
    }
    return NATS_LATER;
}

static nats_outcome publish(const zone_stream *self, uint64_t last, const buffer *message, uint64_t hash,
                            problem *why) {
    jsPubOptions options;
    jsPubOptions_Init(&options);
    options.ExpectLastSeq = last;
    options.ExpectNoMessage = last == 0; /* Where the other would check nothing. */
    jsPubAck *ack = NULL;
    jsErrCode code = 0;
    const natsStatus status =
        js_Publish(&ack, self->jetstream, self->subject, message->data, (int)message->size, &options, &code);
    const bool is_misplaced = status == NATS_OK && ack->Sequence != last + 1;
    jsPubAck_Destroy(ack);
    return code == JSStreamWrongLastSequenceErr || is_misplaced ? find_own(self, last + 1, hash, why)
                                                                : outcome_of(self, status, why);
}

/* One message at a time: were a second in flight, it could be accepted after the first had been refused. */
nats_outcome zone_stream_append(const zone_stream *self, stream_writer *writer, problem *why) {
    buffer message = {0};
    nats_outcome outcome = NATS_DONE;
    for (bool goes_on = true; goes_on && outcome == NATS_DONE;) {
        const size_t left_bytes = writer->payload.size - writer->appended_bytes;
        goes_on = left_bytes > MAX_PAYLOAD_BYTES;
        const size_t size = goes_on ? MAX_PAYLOAD_BYTES : left_bytes;
        message.size = 0;
        uint8_t *header = buffer_extend(&message, HEADER_BYTES);
        header[FLAGS_AT] = (uint8_t)(writer->header.flags | (goes_on ? RECORD_GOES_ON : 0));
        bytes_write_big(header + LINEAGE_AT, writer->header.lineage, sizeof(uint64_t));
        bytes_write_big(header + AUTHOR_AT, writer->header.author, sizeof(uint64_t));
        bytes_write_big(header + PAGE_BYTES_AT, writer->header.page_bytes, sizeof(uint32_t));
        if (size > 0) {
            buffer_append(&message, writer->payload.data + writer->appended_bytes, size);
        }
        const uint64_t hash = XXH64(message.data, message.size, writer->last + 1);
        if ((outcome = publish(self, writer->last, &message, hash, why)) == NATS_DONE) {
            writer->last++;
            writer->hash = hash;
            writer->appended_bytes += size;
        }
    }
    if (outcome == NATS_DONE) {
        buffer_free(&writer->payload);
        writer->appended_bytes = 0;
    }
    buffer_free(&message);
    return outcome;
}
