#include "datagram_batch.h"

#include <dlfcn.h>
#include <string.h>

#include "datagram_sender.h"
#include "support/bytes.h"
#include "support/memory.h"

struct datagram_batch {
    const ENetHost *host;
    datagram_sender *sender;
    datagram_tray *in, *out;
    unsigned taken; /* Of those that came in. */
    bool is_last;   /* The socket had no more than what is in the tray. */
};

static _Thread_local datagram_batch *current; /* ENet's functions are given no context. */

datagram_batch *datagram_batch_create(const ENetHost *host) {
    datagram_batch *batch = memory_zeroed(1, sizeof *batch);
    *batch = (datagram_batch){.host = host,
                              .sender = datagram_sender_create(host->socket),
                              .in = datagram_tray_create(),
                              .out = datagram_tray_create()};
    return batch;
}

void datagram_batch_destroy(datagram_batch *batch) {
    datagram_batch_send(batch);
    datagram_sender_destroy(batch->sender);
    free(batch->in);
    free(batch->out);
    free(batch);
}

void datagram_batch_trim(datagram_batch *batch) {
    datagram_sender_trim(batch->sender);
}

void datagram_batch_enter(datagram_batch *batch) {
    current = batch;
}

void datagram_batch_leave(void) {
    current = NULL;
}

void datagram_batch_send(datagram_batch *batch) {
    batch->out = datagram_sender_exchange(batch->sender, batch->out);
}

bool datagram_batch_take_drained(datagram_batch *batch) {
    const bool drained = batch->is_last && batch->taken == batch->in->count;
    batch->is_last &= !drained;
    return drained;
}

static int add_datagram(datagram_batch *batch, const ENetAddress *to, const ENetBuffer *parts, size_t part_count) {
    datagram_tray *out = batch->out;
    size_t size = 0;
    for (size_t i = 0; i < part_count; size += parts[i++].dataLength) {
        if (size + parts[i].dataLength > TRAY_DATAGRAM_BYTES) {
            return 0;
        }
        memcpy(out->bytes[out->count] + size, parts[i].data, parts[i].dataLength);
    }
    out->parts[out->count].iov_len = size;
    out->addresses[out->count] =
        (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(to->port), .sin_addr.s_addr = to->host};
    if (++out->count == TRAY_DATAGRAMS) {
        datagram_batch_send(batch);
    }
    return (int)size;
}

/* Each datagram starts with the number of its client's slot, which ENet is about to read. */
static void fill(datagram_batch *batch) {
    datagram_tray *in = batch->in;
    datagram_tray_receive(in, batch->host->socket);
    batch->taken = 0;
    batch->is_last = in->count < TRAY_DATAGRAMS;
    for (size_t i = 0; i < in->count; i++) {
        const size_t slot = bytes_read_big(in->bytes[i], 2) & ENET_PROTOCOL_MAXIMUM_PEER_ID;
        if (slot < batch->host->peerCount) {
            memory_prefetch(&batch->host->peers[slot], sizeof(ENetPeer));
        }
    }
}

static int take_datagram(datagram_batch *batch, ENetAddress *from_out, const ENetBuffer *room) {
    datagram_tray *in = batch->in;
    if (batch->taken == in->count && !batch->is_last) {
        fill(batch);
    }
    if (batch->taken == in->count) {
        return 0;
    }
    const unsigned i = batch->taken++;
    /* ENet would take a size of 0 for the end, so what is not to be read becomes one byte, which it ignores. */
    const bool is_sound = in->headers[i].msg_len > 0 && !(in->headers[i].msg_hdr.msg_flags & MSG_TRUNC);
    const size_t size = is_sound ? in->headers[i].msg_len : 1;
    memcpy(room->data, in->bytes[i], size);
    *from_out = (ENetAddress){.host = in->addresses[i].sin_addr.s_addr, .port = ntohs(in->addresses[i].sin_port)};
    return (int)size;
}

/* Any other host in the process, such as a test's client, gets ENet's own. */

__attribute__((weak, visibility("default"))) int enet_socket_send(ENetSocket socket, const ENetAddress *to,
                                                                  const ENetBuffer *parts, size_t part_count) {
    if (current != NULL) {
        return add_datagram(current, to, parts, part_count);
    }
    __typeof__(enet_socket_send) *own;
    *(void **)&own = dlsym(RTLD_NEXT, "enet_socket_send");
    return own(socket, to, parts, part_count);
}

__attribute__((weak, visibility("default"))) int enet_socket_receive(ENetSocket socket, ENetAddress *from_out,
                                                                     ENetBuffer *room, size_t room_count) {
    if (current != NULL) {
        return take_datagram(current, from_out, room);
    }
    __typeof__(enet_socket_receive) *own;
    *(void **)&own = dlsym(RTLD_NEXT, "enet_socket_receive");
    return own(socket, from_out, room, room_count);
}
