#include "datagram_batch.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "support/bytes.h"
#include "support/memory.h"

#define BATCH_DATAGRAMS 32
#define DATAGRAM_BYTES 1536 /* More than a client may send. A longer one is dropped. */

typedef struct {
    struct mmsghdr headers[BATCH_DATAGRAMS];
    struct iovec parts[BATCH_DATAGRAMS];
    struct sockaddr_in addresses[BATCH_DATAGRAMS];
    uint8_t bytes[BATCH_DATAGRAMS][DATAGRAM_BYTES];
    unsigned count, next;
} tray;

struct datagram_batch {
    const ENetHost *host;
    tray in, out;
    bool is_last; /* The socket had no more than what is in the tray. */
};

static _Thread_local datagram_batch *current; /* ENet's functions are given no context. */

static void prepare(tray *slots) {
    for (size_t i = 0; i < BATCH_DATAGRAMS; i++) {
        slots->parts[i] = (struct iovec){slots->bytes[i], DATAGRAM_BYTES};
        slots->headers[i].msg_hdr = (struct msghdr){.msg_name = &slots->addresses[i],
                                                    .msg_namelen = sizeof slots->addresses[i],
                                                    .msg_iov = &slots->parts[i],
                                                    .msg_iovlen = 1};
    }
}

datagram_batch *datagram_batch_create(const ENetHost *host) {
    datagram_batch *batch = memory_zeroed(1, sizeof *batch);
    batch->host = host;
    prepare(&batch->in);
    prepare(&batch->out);
    return batch;
}

void datagram_batch_destroy(datagram_batch *batch) {
    free(batch);
}

void datagram_batch_enter(datagram_batch *batch) {
    current = batch;
}

void datagram_batch_leave(void) {
    current = NULL;
}

/* One that the kernel refuses is lost, as on any network, and holds up no other. */
void datagram_batch_send(datagram_batch *batch) {
    tray *out = &batch->out;
    for (unsigned done = 0; done < out->count;) {
        const int sent = sendmmsg(batch->host->socket, out->headers + done, out->count - done, MSG_NOSIGNAL);
        done += sent > 0 ? (unsigned)sent : errno != EINTR;
    }
    out->count = 0;
}

bool datagram_batch_take_drained(datagram_batch *batch) {
    const bool drained = batch->is_last && batch->in.next == batch->in.count;
    batch->is_last &= !drained;
    return drained;
}

static int add_datagram(datagram_batch *batch, const ENetAddress *to, const ENetBuffer *parts, size_t part_count) {
    tray *out = &batch->out;
    size_t size = 0;
    for (size_t i = 0; i < part_count; size += parts[i++].dataLength) {
        if (size + parts[i].dataLength > DATAGRAM_BYTES) {
            return 0;
        }
        memcpy(out->bytes[out->count] + size, parts[i].data, parts[i].dataLength);
    }
    out->parts[out->count].iov_len = size;
    out->addresses[out->count] =
        (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(to->port), .sin_addr.s_addr = to->host};
    if (++out->count == BATCH_DATAGRAMS) {
        datagram_batch_send(batch);
    }
    return (int)size;
}

/* Each datagram starts with the number of its client's slot, which ENet is about to read. */
static void fill(datagram_batch *batch) {
    tray *in = &batch->in;
    const int count = recvmmsg(batch->host->socket, in->headers, BATCH_DATAGRAMS, MSG_DONTWAIT, NULL);
    in->count = count > 0 ? (unsigned)count : 0;
    in->next = 0;
    batch->is_last = in->count < BATCH_DATAGRAMS;
    for (size_t i = 0; i < in->count; i++) {
        const size_t slot = bytes_read_big(in->bytes[i], 2) & ENET_PROTOCOL_MAXIMUM_PEER_ID;
        if (slot < batch->host->peerCount) {
            memory_prefetch(&batch->host->peers[slot], sizeof(ENetPeer));
        }
    }
}

static int take_datagram(datagram_batch *batch, ENetAddress *from_out, const ENetBuffer *room) {
    tray *in = &batch->in;
    if (in->next == in->count && !batch->is_last) {
        fill(batch);
    }
    if (in->next == in->count) {
        return 0;
    }
    const unsigned i = in->next++;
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
