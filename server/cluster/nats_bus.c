#include "nats_bus.h"

#include <stdio.h>

#define NOTICE_SUBJECT "terrane.servers"
#define PIECE_BYTES (512 << 10) /* NATS takes 1 MiB unless it is told otherwise. */

#define MAX_WAITING_BYTES (64 << 20) /* More is dropped, as if NATS had lost it. */

/* Each piece of a message starts with its sender, its index, and how many there are. */
enum { FROM_AT = 0, INDEX_AT = 2, COUNT_AT = 4, HEADER_BYTES = 6, FIELD_BYTES = 2 };

typedef struct partial_message {
    buffer bytes;
    uint64_t next_index;
} partial_message;

typedef struct {
    char text[sizeof "terrane.to." + ZONE_NAME_MAX_BYTES];
} subject;

static subject subject_of(const nats_bus *self, zone_number number) {
    subject name;
    snprintf(name.text, sizeof name.text, "terrane.to.%s", zones_get(self->zones, number)->name);
    return name;
}

static slice bytes_of(natsMsg *message) {
    return (slice){(const uint8_t *)natsMsg_GetData(message), (size_t)natsMsg_GetDataLength(message)};
}

/* Where the library's thread leaves the zone's messages for the loop. */
typedef struct letterbox {
    uv_async_t bell;
    natsSubscription *subscription;
    uv_sem_t is_done;
    uv_mutex_t lock;
    ARRAY(natsMsg *) waiting;
    size_t taken, waiting_bytes;
} letterbox;

static void on_message(natsConnection *connection, natsSubscription *subscription, natsMsg *message, void *context) {
    (void)connection, (void)subscription;
    letterbox *box = context;
    uv_mutex_lock(&box->lock);
    if (box->waiting_bytes < MAX_WAITING_BYTES) {
        box->waiting_bytes += bytes_of(message).size;
        array_push(&box->waiting, message);
    } else {
        natsMsg_Destroy(message);
    }
    uv_mutex_unlock(&box->lock);
    uv_async_send(&box->bell);
}

static void on_last_message(void *context) {
    uv_sem_post(&((letterbox *)context)->is_done);
}

static letterbox *letterbox_open(natsConnection *connection, const char *name, uv_loop_t *loop) {
    letterbox *box = memory_zeroed(1, sizeof *box);
    if (uv_async_init(loop, &box->bell, NULL) != 0 || uv_mutex_init(&box->lock) != 0 ||
        uv_sem_init(&box->is_done, 0) != 0) {
        abort(); /* Only for lack of memory. */
    }
    if (natsConnection_Subscribe(&box->subscription, connection, name, on_message, box) != NATS_OK ||
        natsSubscription_SetOnCompleteCB(box->subscription, on_last_message, box) != NATS_OK) {
        on_last_message(box); /* The connection has closed for good. */
    }
    return box;
}

static natsMsg *letterbox_take(letterbox *box) {
    natsMsg *message = NULL;
    uv_mutex_lock(&box->lock);
    if (box->taken < box->waiting.count) {
        message = box->waiting.items[box->taken++];
        box->waiting_bytes -= bytes_of(message).size;
    } else {
        box->taken = box->waiting.count = 0;
    }
    uv_mutex_unlock(&box->lock);
    return message;
}

static void free_letterbox(uv_handle_t *bell) {
    free(bell);
}

static void letterbox_close(letterbox *box) {
    natsSubscription_Destroy(box->subscription);
    uv_sem_wait(&box->is_done);
    for (natsMsg *message; (message = letterbox_take(box)) != NULL;) {
        natsMsg_Destroy(message);
    }
    array_free(&box->waiting);
    uv_sem_destroy(&box->is_done);
    uv_mutex_destroy(&box->lock);
    uv_close((uv_handle_t *)&box->bell, free_letterbox);
}

void nats_bus_open(nats_bus *self, const nats_link *link, zone_map zones, zone_number own) {
    *self = (nats_bus){.connection = link->connection, .zones = zones, .own = own};
    self->partial = memory_zeroed(zones.count + 1U, sizeof *self->partial);
    natsConnection_SubscribeSync(&self->notices, self->connection, NOTICE_SUBJECT);
}

void nats_bus_close(nats_bus *self) {
    natsSubscription_Destroy(self->notices);
    if (self->messages != NULL) {
        letterbox_close(self->messages);
    }
    for (size_t i = 0; self->partial != NULL && i <= self->zones.count; i++) {
        buffer_free(&self->partial[i].bytes);
    }
    free(self->partial);
    *self = (nats_bus){0};
}

/* NULL if there is none. It is asked very often, and counting is cheaper than failing. */
static natsMsg *take_next(natsSubscription *subscription) {
    uint64_t waiting = 0;
    natsMsg *message = NULL;
    if (natsSubscription_QueuedMsgs(subscription, &waiting) == NATS_OK && waiting > 0) {
        natsSubscription_NextMsg(&message, subscription, 0);
    }
    return message;
}

void nats_bus_announce(nats_bus *self, const directory *known, const notice *own) {
    buffer packed = {0};
    directory_pack_notice(known, own, &packed);
    natsConnection_Publish(self->connection, NOTICE_SUBJECT, packed.data, (int)packed.size);
    buffer_free(&packed);
}

void nats_bus_hear_notices(nats_bus *self, directory *known) {
    for (natsMsg *message; (message = take_next(self->notices)) != NULL; natsMsg_Destroy(message)) {
        directory_hear(known, bytes_of(message));
    }
}

static void send_message(void *context, zone_number to, slice message) {
    const nats_bus *self = context;
    const size_t count = (message.size + PIECE_BYTES - 1) / PIECE_BYTES;
    buffer piece = {0};
    for (size_t index = 0; index < count; index++) {
        piece.size = 0;
        uint8_t *header = buffer_extend(&piece, HEADER_BYTES);
        bytes_write_big(header + FROM_AT, self->own, FIELD_BYTES);
        bytes_write_big(header + INDEX_AT, index, FIELD_BYTES);
        bytes_write_big(header + COUNT_AT, count, FIELD_BYTES);
        const size_t start = index * PIECE_BYTES;
        buffer_append(&piece, message.data + start, index + 1 < count ? PIECE_BYTES : message.size - start);
        natsConnection_Publish(self->connection, subject_of(self, to).text, piece.data, (int)piece.size);
    }
    buffer_free(&piece);
}

/* Whether the message is whole now. One that lacks a piece is dropped. */
static bool take_piece(nats_bus *self, slice piece, buffer *message_out) {
    const uint64_t from = piece.size >= HEADER_BYTES ? bytes_read_big(piece.data + FROM_AT, FIELD_BYTES) : 0;
    if (from == 0 || from > self->zones.count) {
        return false;
    }
    partial_message *partial = &self->partial[from];
    const uint64_t index = bytes_read_big(piece.data + INDEX_AT, FIELD_BYTES);
    if (index != partial->next_index) {
        partial->bytes.size = partial->next_index = 0;
    }
    if (index != partial->next_index) {
        return false;
    }
    buffer_append(&partial->bytes, piece.data + HEADER_BYTES, piece.size - HEADER_BYTES);
    if (++partial->next_index < bytes_read_big(piece.data + COUNT_AT, FIELD_BYTES)) {
        return false;
    }
    buffer_free(message_out);
    *message_out = partial->bytes;
    *partial = (partial_message){0};
    return true;
}

static bool receive_message(void *context, buffer *message_out) {
    nats_bus *self = context;
    bool is_whole = false;
    for (natsMsg *piece; !is_whole && (piece = letterbox_take(self->messages)) != NULL; natsMsg_Destroy(piece)) {
        is_whole = take_piece(self, bytes_of(piece), message_out);
    }
    return is_whole;
}

bus nats_bus_join(nats_bus *self, uv_loop_t *loop) {
    self->messages = letterbox_open(self->connection, subject_of(self, self->own).text, loop);
    return (bus){self, send_message, receive_message};
}
