#include "enet_transport.h"

#include <assert.h>
#include <enet/enet.h>
#include <errno.h>
#include <string.h>
#include <time.h>

#include "access/cipher.h"
#include "datagram_batch.h"
#include "enet_blocks.h"
#include "enet_screen.h"
#include "log.h"
#include "support/memory.h"

#define SPARE_PEERS 95 /* So that a full server can still say so, and a player can take over their own session. */
#define SOCKET_BUFFER_BYTES (8 << 20)
#define SOCKET_BYTES_PER_PLAYER 2048   /* What the kernel counts for the datagrams of one tick. */
#define MAX_WAITING_BYTES (128 * 1024) /* Received from one client, and not yet in order or not yet taken. */

#define CLOSING_TIMEOUT_MS 2000 /* How long a client that is being put out may leave a packet unacknowledged. */

/* ENet walks all that it has not yet sent whenever it is serviced, which took seconds after a burst of small messages.
 * So it holds this many for each client and channel, and the rest wait here. */
#define MAX_HANDED_PACKETS 1024

typedef struct {
    size_t unacknowledged_bytes; /* Both handed to ENet and waiting. */
    size_t handed;
    ENetPacket *first, *last; /* Those that wait, linked by `userData`. */
} lane;

typedef struct {
    bool open; /* The sessions know of it. */
    lane lanes[WIRE_CHANNELS];
} connection;

struct enet_transport {
    ENetHost *host;
    enet_screen *screen;
    connection *connections;
    size_t slot_count;
    datagram_batch *batch;
    ENetPacket *received;
    bool has_waiting; /* Some lane may have packets that ENet has not been handed. */
    uint32_t timeout_ms;
};

/* Takes the place of ENet's own, which reads the wall clock: a step of that would disconnect everybody. */
__attribute__((weak, visibility("default"))) enet_uint32 enet_time_get(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (enet_uint32)(now.tv_sec * 1000 + now.tv_nsec / 1000000);
}

/* ENet frees a reliable packet when it is acknowledged, or when its connection ends. */
static void ENET_CALLBACK count_acknowledged(ENetPacket *packet) {
    lane *queue = packet->userData;
    queue->unacknowledged_bytes -= packet->dataLength;
    queue->handed--;
}

static ENetPacket *take_waiting(lane *queue) {
    ENetPacket *packet = queue->first;
    queue->first = packet->userData;
    queue->handed++;
    packet->userData = queue;
    packet->freeCallback = count_acknowledged;
    return packet;
}

static void hand_to_enet(ENetPeer *peer, uint8_t channel, ENetPacket *packet) {
    if (enet_peer_send(peer, channel, packet) != 0) {
        enet_packet_destroy(packet); /* The client has just gone, or asked for too few channels. */
    }
}

static void hand_over(enet_transport *udp, size_t peer) {
    for (int channel = 0; channel < WIRE_CHANNELS; channel++) {
        lane *queue = &udp->connections[peer].lanes[channel];
        while (queue->first && queue->handed < MAX_HANDED_PACKETS) {
            hand_to_enet(&udp->host->peers[peer], (uint8_t)channel, take_waiting(queue));
        }
        udp->has_waiting |= queue->first != NULL;
    }
}

static void hand_over_all(enet_transport *udp) {
    const size_t count = udp->has_waiting ? udp->host->peerCount : 0;
    udp->has_waiting = false;
    for (size_t peer = 0; peer < count; peer++) {
        hand_over(udp, peer);
    }
}

static void end_connection(enet_transport *udp, size_t peer) {
    connection *known = &udp->connections[peer];
    known->open = false;
    enet_screen_forget(udp->screen, peer);
    for (size_t channel = 0; channel < WIRE_CHANNELS; channel++) {
        while (known->lanes[channel].first) {
            enet_packet_destroy(take_waiting(&known->lanes[channel]));
        }
    }
}

static void set_timeout(ENetPeer *peer, enet_uint32 timeout_ms) {
    enet_peer_timeout(peer, 0, timeout_ms, timeout_ms);
}

static bool is_crowded(const enet_transport *udp, const ENetPeer *newcomer) {
    size_t others = 0;
    for (size_t i = 0; i < udp->host->peerCount; i++) {
        others += udp->connections[i].open && udp->host->peers[i].address.host == newcomer->address.host;
    }
    return others >= enet_screen_limit_of_address(udp->screen, newcomer->address.host);
}

void enet_transport_log_buffers(const enet_transport *udp) {
    const ENetSocket socket = udp->host->socket;
    const size_t max_players = udp->slot_count - SPARE_PEERS;
    int receive_bytes = 0, send_bytes = 0;
    socklen_t size = sizeof(int);
    getsockopt(socket, SOL_SOCKET, SO_RCVBUF, &receive_bytes, &size);
    getsockopt(socket, SOL_SOCKET, SO_SNDBUF, &send_bytes, &size);
    const int players = (receive_bytes < send_bytes ? receive_bytes : send_bytes) / SOCKET_BYTES_PER_PLAYER;
    if (players >= (int)max_players) {
        log_info("UDP buffers: %d KiB to receive, %d KiB to send", receive_bytes / 1024, send_bytes / 1024);
    } else {
        log_info("UDP buffers: %d KiB to receive, %d KiB to send; for more than about %d players, raise "
                 "net.core.rmem_max and net.core.wmem_max",
                 receive_bytes / 1024, send_bytes / 1024, players);
    }
}

/* ENet makes the socket and we bind it, so that the cause of a failure is still in errno. */
static ENetHost *open_host(const char *name, uint16_t port, size_t peer_count, problem *why) {
    ENetAddress address = {.port = port};
    if (enet_address_set_host(&address, name) != 0) {
        problem_set(why, "cannot listen on %s:%u: that is no IPv4 address, nor a name that has one", name, port);
        return NULL;
    }
    ENetHost *host = enet_host_create(NULL, peer_count, WIRE_CHANNELS, 0, 0);
    if (host && enet_socket_bind(host->socket, &address) == 0 &&
        enet_socket_get_address(host->socket, &host->address) == 0) {
        return host;
    }
    const int cause = errno;
    problem_set(why, "cannot listen on %s:%u: %s", name, port,
                cause == EADDRINUSE      ? "the port is in use; stop the program that has it, or choose another"
                : cause == EADDRNOTAVAIL ? "this machine has no such address"
                                         : strerror(cause));
    enet_host_destroy(host);
    return NULL;
}

static void stop_enet(void) {
    enet_deinitialize();
    enet_blocks_release();
}

enet_transport *enet_transport_open(const enet_transport_def *def, problem *why) {
    assert(def->max_players + SPARE_PEERS <= TRANSPORT_MAX_PEERS && def->timeout_ms > 0);
    if (enet_initialize_with_callbacks(ENET_VERSION, enet_blocks_keep()) != 0) {
        problem_set(why, "cannot start ENet");
        return NULL;
    }
    ENetHost *opened = open_host(def->host, def->port, def->max_players + SPARE_PEERS, why);
    if (!opened) {
        stop_enet();
        return NULL;
    }
    opened->mtu = WIRE_MTU_BYTES;
    opened->maximumPacketSize = WIRE_MAX_SERVER_BYTES + CIPHER_OVERHEAD_BYTES;
    opened->maximumWaitingData = MAX_WAITING_BYTES;
    enet_socket_set_option(opened->socket, ENET_SOCKOPT_RCVBUF, SOCKET_BUFFER_BYTES);
    enet_socket_set_option(opened->socket, ENET_SOCKOPT_SNDBUF, SOCKET_BUFFER_BYTES);

    enet_transport *udp = memory_zeroed(1, sizeof(*udp));
    *udp = (enet_transport){.host = opened, .slot_count = opened->peerCount, .timeout_ms = def->timeout_ms};
    udp->screen = enet_screen_create(opened, def->max_per_address);
    udp->batch = datagram_batch_create(opened);
    udp->connections = memory_zeroed(opened->peerCount, sizeof(connection));
    return udp;
}

void enet_transport_close(enet_transport *udp) {
    if (!udp) {
        return;
    }
    datagram_batch_destroy(udp->batch);
    enet_host_flush(udp->host);
    for (size_t i = 0; i < udp->slot_count; i++) {
        end_connection(udp, i);
    }
    for (size_t i = 0; i < udp->host->peerCount; i++) {
        ENetPeer *peer = &udp->host->peers[i];
        enet_peer_disconnect_now(peer, peer->state == ENET_PEER_STATE_DISCONNECT_LATER ? peer->eventData : 0);
    }
    enet_packet_destroy(udp->received);
    enet_host_destroy(udp->host);
    stop_enet();
    enet_screen_destroy(udp->screen);
    free(udp->connections);
    free(udp);
}

uint16_t enet_transport_port(const enet_transport *udp) {
    return udp->host->address.port;
}

static void accept_peer(ENetPeer *peer, uint32_t timeout_ms) {
    /* Otherwise ENet drops snapshots whenever the round trip varies. The stream keeps its own budget. */
    peer->packetThrottleDeceleration = 0;
    peer->packetThrottle = ENET_PEER_PACKET_THROTTLE_SCALE;
    if (peer->mtu > WIRE_MTU_BYTES) {
        peer->mtu = WIRE_MTU_BYTES;
    }
    set_timeout(peer, timeout_ms);
}

/* Servicing walks every slot, so queued events are taken first, and it is not done again to find the socket empty. */
static bool next_event(enet_transport *udp, ENetEvent *event_out) {
    ENetHost *host = udp->host;
    if (enet_host_check_events(host, event_out) > 0) {
        return true;
    }
    if (datagram_batch_take_drained(udp->batch)) {
        return false;
    }
    host->recalculateBandwidthLimits = 0; /* It would send every client a command after each connect and disconnect. */
    enet_screen_hide_free_slots(udp->screen);
    datagram_batch_enter(udp->batch);
    const bool found = enet_host_service(host, event_out, 0) > 0;
    datagram_batch_leave();
    datagram_batch_send(udp->batch);
    if (!found) {
        datagram_batch_take_drained(udp->batch);
    }
    return found;
}

static bool udp_receive(void *context, transport_event *event_out) {
    enet_transport *udp = context;
    for (;;) {
        enet_packet_destroy(udp->received);
        udp->received = NULL;
        enet_screen_shorten_half_open(udp->screen);
        ENetEvent event = {0}; /* ENet sets the channel only for a packet. */
        if (!next_event(udp, &event)) {
            hand_over_all(udp); /* Into the room that acknowledgements have made. */
            return false;
        }
        udp->received = event.packet;
        connection *known = &udp->connections[event.peer->incomingPeerID];
        *event_out = (transport_event){.peer = event.peer->incomingPeerID, .channel = event.channelID};
        if (event.type == ENET_EVENT_TYPE_CONNECT) {
            accept_peer(event.peer, udp->timeout_ms);
            event_out->type = is_crowded(udp, event.peer) ? TRANSPORT_CROWDED : TRANSPORT_CONNECTED;
            known->open = true;
            return true;
        }
        if (known->open && event.packet) {
            event_out->type = TRANSPORT_PACKET;
            event_out->data = (slice){event.packet->data, event.packet->dataLength};
            return true;
        }
        if (known->open && event.type == ENET_EVENT_TYPE_RECEIVE) {
            event_out->type =
                enet_screen_found_flood(udp->screen, event_out->peer) ? TRANSPORT_FLOOD : TRANSPORT_FRAGMENT;
            return true;
        }
        if (known->open) {
            end_connection(udp, event_out->peer);
            event_out->type = TRANSPORT_CLOSED;
            return true;
        }
    }
}

static void udp_send(void *context, transport_peer peer, uint8_t channel, slice data) {
    enet_transport *udp = context;
    assert(udp->connections[peer].open && channel < WIRE_CHANNELS);
    /* Without its flag, a snapshot that is too large for a client's small MTU would become reliable. */
    const bool reliable = channel != WIRE_MOVEMENT;
    ENetPacket *packet = enet_packet_create(
        data.data, data.size, reliable ? ENET_PACKET_FLAG_RELIABLE : ENET_PACKET_FLAG_UNRELIABLE_FRAGMENT);
    if (!packet) {
        abort(); /* Out of memory, as everywhere. */
    }
    if (!reliable) {
        hand_to_enet(&udp->host->peers[peer], channel, packet);
        return;
    }
    lane *queue = &udp->connections[peer].lanes[channel];
    queue->unacknowledged_bytes += data.size;
    if (queue->first) {
        queue->last->userData = packet;
    } else {
        queue->first = packet;
    }
    queue->last = packet;
    hand_over(udp, peer);
}

static void flush_into_batch(enet_transport *udp) {
    datagram_batch_enter(udp->batch);
    enet_host_flush(udp->host);
    datagram_batch_leave();
}

static void udp_flush(void *context) {
    enet_transport *udp = context;
    flush_into_batch(udp);
    datagram_batch_send(udp->batch);
}

/* ENet flushes only whole hosts, and walks all of one's slots again for each datagram of its busiest client. So it is
 * shown a host with one slot. */
static void udp_flush_peer(void *context, transport_peer peer) {
    enet_transport *udp = context;
    ENetHost *host = udp->host;
    ENetPeer *const all = host->peers;
    const size_t count = host->peerCount;
    host->peers = &all[peer];
    host->peerCount = 1;
    flush_into_batch(udp);
    host->peers = all;
    host->peerCount = count;
}

static void udp_prefetch(void *context, transport_peer peer, int depth) {
    const enet_transport *udp = context;
    if (depth == 0) {
        memory_prefetch(&udp->host->peers[peer], sizeof(ENetPeer));
        memory_prefetch(&udp->connections[peer], sizeof(connection));
    } else {
        memory_prefetch(udp->host->peers[peer].channels, WIRE_CHANNELS * sizeof(ENetChannel));
    }
}

static void udp_trim(void *context) {
    const enet_transport *udp = context;
    datagram_batch_trim(udp->batch);
    enet_blocks_trim();
}

static size_t udp_unacknowledged(void *context, transport_peer peer, uint8_t channel) {
    const enet_transport *udp = context;
    return udp->connections[peer].lanes[channel].unacknowledged_bytes;
}

static uint32_t udp_round_trip_ms(void *context, transport_peer peer) {
    const enet_transport *udp = context;
    return udp->host->peers[peer].roundTripTime;
}

static void udp_close(void *context, transport_peer peer, uint32_t code) {
    enet_transport *udp = context;
    end_connection(udp, peer);
    set_timeout(&udp->host->peers[peer], CLOSING_TIMEOUT_MS);
    enet_peer_disconnect_later(&udp->host->peers[peer], code);
}

transport enet_transport_interface(enet_transport *udp) {
    return (transport){.context = udp,
                       .receive = udp_receive,
                       .send = udp_send,
                       .flush = udp_flush,
                       .trim = udp_trim,
                       .flush_peer = udp_flush_peer,
                       .prefetch = udp_prefetch,
                       .unacknowledged = udp_unacknowledged,
                       .round_trip_ms = udp_round_trip_ms,
                       .close = udp_close};
}
