#include "usher.h"

#define WAIT_MS 1500 /* Less than a client's patience. */
#define MAX_EVENTS_PER_STEP 4096

typedef struct caller {
    transport_peer peer;
    int64_t until_ms;
} caller;

/* Nowhere, if `address` is NULL. */
static void send_on(usher *self, size_t index, const char *address) {
    const transport_peer peer = self->waiting.items[index].peer;
    buffer message = {0};
    if (address != NULL) {
        wire_encode_redirect(&message, address);
    } else {
        wire_encode_refuse(&message, &(wire_refuse){TERRANE_REASON_UNAVAILABLE, "no server of the cluster is serving"});
    }
    self->packets.send(self->packets.context, peer, WIRE_CONTROL, buffer_slice(&message));
    self->packets.close(self->packets.context, peer, TERRANE_REASON_UNAVAILABLE);
    buffer_free(&message);
    array_swap_remove(&self->waiting, index);
}

static void take_event(usher *self, const transport_event *event, int64_t now_ms) {
    if (event->type == TRANSPORT_CONNECTED || event->type == TRANSPORT_CROWDED) {
        array_push(&self->waiting, (caller){event->peer, now_ms + WAIT_MS});
    }
    for (size_t i = 0; event->type == TRANSPORT_CLOSED && i < self->waiting.count; i++) {
        if (self->waiting.items[i].peer == event->peer) {
            array_swap_remove(&self->waiting, i);
        }
    }
}

static const notice *find_any_owner(const directory *known) {
    const notice *owner = NULL;
    for (zone_number number = 1; owner == NULL && number <= known->settings->zones.count; number++) {
        owner = directory_any_owner(known, number);
    }
    return owner;
}

void usher_step(usher *self, const directory *known, zone_number own) {
    transport_event event;
    for (int i = 0; i < MAX_EVENTS_PER_STEP && self->packets.receive(self->packets.context, &event); i++) {
        take_event(self, &event, known->now_ms);
    }
    for (size_t i = self->waiting.count; i-- > 0;) {
        const bool has_waited = known->now_ms >= self->waiting.items[i].until_ms;
        const notice *owner = directory_any_owner(known, own);
        owner = owner == NULL && has_waited ? find_any_owner(known) : owner;
        if (owner != NULL || has_waited) {
            send_on(self, i, owner != NULL ? owner->address.text : NULL);
        }
    }
    self->packets.flush(self->packets.context);
}

void usher_finish(usher *self, const char *address) {
    while (self->waiting.count > 0) {
        send_on(self, 0, address);
    }
    array_free(&self->waiting);
}
