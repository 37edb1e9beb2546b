#include "enet_transport.h"

#include <arpa/inet.h>
#include <assert.h>
#include <enet/enet.h>
#include <errno.h>
#include <string.h>
#include <time.h>

#include "access/cipher.h"
#include "datagram_batch.h"
#include "enet_blocks.h"
#include "log.h"
#include "support/memory.h"

#define SPARE_PEERS 95 /* So that a full server can still say so, and a player can take over their own session. */
#define SPARE_PER_ADDRESS 8
#define SOCKET_BUFFER_BYTES (8 << 20)
#define SOCKET_BYTES_PER_PLAYER 2048   /* What the kernel counts for the datagrams of one tick. */
#define MAX_WAITING_BYTES (128 * 1024) /* Received from one client, and not yet in order or not yet taken. */

/* How long a client may leave a packet unacknowledged. */
#define HALF_OPEN_TIMEOUT_MS 3000
#define CLOSING_TIMEOUT_MS 2000

/* ENet walks all that it has not yet sent whenever it is serviced, which took seconds after a burst of small messages.
 * So it holds this many for each client and channel, and the rest wait here. */
#define MAX_HANDED_PACKETS 1024

#define COMMANDS_PER_EARLY_COUNT 64 /* Counting them is a walk too. */

typedef struct {
    size_t unacknowledged_bytes; /* Both handed to ENet and waiting. */
    size_t handed;
    ENetPacket *first, *last; /* Those that wait, linked by `userData`. */
} lane;

typedef struct {
    bool open; /* The sessions know of it. */
    bool floods;
    uint32_t second, commands; /* Received within that second of ENet's clock. */
    lane lanes[WIRE_CHANNELS];
} connection;

struct enet_transport {
    ENetHost *host;
    connection *connections;
    datagram_batch *batch;
    ENetPacket *received;
    bool has_waiting; /* Some lane may have packets that ENet has not been handed. */
    uint32_t max_per_address, timeout_ms;
    bool was_dialled; /* Since half-open connections were last given their timeout. */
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

static void end_connection(connection *known) {
    known->open = known->floods = false;
    known->commands = 0;
    for (size_t channel = 0; channel < WIRE_CHANNELS; channel++) {
        while (known->lanes[channel].first) {
            enet_packet_destroy(take_waiting(&known->lanes[channel]));
        }
    }
}

static void set_timeout(ENetPeer *peer, enet_uint32 timeout_ms) {
    enet_peer_timeout(peer, 0, timeout_ms, timeout_ms);
}

/* ENet walks `peerCount` slots for each datagram that it sends to one client, and whenever it is serviced. So that
 * count is kept to just past the last slot in use, and `duplicatePeers`, of which one address may have all, keeps how
 * many there are. */
static size_t slot_count(const ENetHost *host) {
    return host->duplicatePeers;
}

static void hide_free_slots(ENetHost *host) {
    while (host->peerCount > 1 && host->peers[host->peerCount - 1].state == ENET_PEER_STATE_DISCONNECTED) {
        host->peerCount--;
    }
}

static size_t limit_of_address(const enet_transport *udp, enet_uint32 address) {
    if (udp->max_per_address > 0) {
        return udp->max_per_address;
    }
    return ntohl(address) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET ? TRANSPORT_MAX_PEERS : ENET_TRANSPORT_PER_ADDRESS;
}

/* Half-open connections get at most half of the slots. An address gets a few slots more than it may keep, in which to
 * hear why it is refused. */
static bool make_room_to_connect(ENetHost *host) {
    enet_transport *udp = host->peers[0].data;
    size_t half_open = 0, of_address = 0;
    for (size_t i = 0; i < host->peerCount; i++) {
        const ENetPeer *peer = &host->peers[i];
        of_address += peer->state != ENET_PEER_STATE_DISCONNECTED && peer->address.host == host->receivedAddress.host;
        half_open += peer->state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT;
    }
    host->peerCount += host->peerCount < slot_count(host);
    udp->was_dialled = true;
    return half_open < slot_count(host) / 2 &&
           of_address < limit_of_address(udp, host->receivedAddress.host) + SPARE_PER_ADDRESS;
}

/* ENet would answer one connect, whose sender may be forged, again and again for half a minute. */
static void shorten_half_open(enet_transport *udp) {
    for (size_t i = 0; udp->was_dialled && i < udp->host->peerCount; i++) {
        if (udp->host->peers[i].state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT) {
            set_timeout(&udp->host->peers[i], HALF_OPEN_TIMEOUT_MS);
        }
    }
    udp->was_dialled = false;
}

static bool is_crowded(const enet_transport *udp, const ENetPeer *newcomer) {
    size_t others = 0;
    for (size_t i = 0; i < udp->host->peerCount; i++) {
        others += udp->connections[i].open && udp->host->peers[i].address.host == newcomer->address.host;
    }
    return others >= limit_of_address(udp, newcomer->address.host);
}

/* The client that the datagram names, if it comes from there. */
static ENetPeer *sender_of_datagram(const ENetHost *host) {
    const size_t id = bytes_read_big(host->receivedData, 2) & ENET_PROTOCOL_MAXIMUM_PEER_ID;
    ENetPeer *peer = id < host->peerCount ? &host->peers[id] : NULL;
    const bool is_from_there = peer && peer->state == ENET_PEER_STATE_CONNECTED &&
                               peer->address.host == host->receivedAddress.host &&
                               peer->address.port == host->receivedAddress.port;
    return is_from_there ? peer : NULL;
}

static size_t early_packets(const ENetPeer *peer) {
    size_t count = 0;
    for (size_t i = 0; i < peer->channelCount; i++) {
        count += enet_list_size(&peer->channels[i].incomingReliableCommands) +
                 enet_list_size(&peer->channels[i].incomingUnreliableCommands);
    }
    return count;
}

/* False once the client floods. */
static bool count_command(const ENetPeer *peer) {
    const enet_transport *udp = peer->host->peers[0].data;
    connection *known = &udp->connections[peer->incomingPeerID];
    const uint32_t second = peer->host->serviceTime / 1000;
    const uint32_t before = second == known->second ? known->commands : 0;
    known->second = second;
    known->commands = before + 1;
    known->floods |= before >= ENET_TRANSPORT_MAX_COMMANDS_PER_S ||
                     (before % COMMANDS_PER_EARLY_COUNT == 0 && early_packets(peer) > ENET_TRANSPORT_MAX_EARLY_PACKETS);
    return !known->floods;
}

/* Where a command that carries data keeps its size, or 0. */
static size_t data_size_offset(uint8_t command) {
    switch (command) {
    case ENET_PROTOCOL_COMMAND_SEND_RELIABLE:
        return offsetof(ENetProtocolSendReliable, dataLength);
    case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE:
        return offsetof(ENetProtocolSendUnreliable, dataLength);
    case ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED:
        return offsetof(ENetProtocolSendUnsequenced, dataLength);
    default:
        return 0;
    }
}

/* No client message needs fragments, and the first one would make ENet allocate whatever size it claims. A
 * fragment or a flood is reported as a packet with no data. */
static bool commands_are_allowed(ENetHost *host, size_t at, ENetEvent *event) {
    const uint8_t *data = host->receivedData;
    const size_t size = host->receivedDataLength;
    ENetPeer *sender = sender_of_datagram(host);
    while (at < size) {
        const uint8_t command = data[at] & ENET_PROTOCOL_COMMAND_MASK;
        if (command == ENET_PROTOCOL_COMMAND_SEND_FRAGMENT ||
            command == ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT ||
            (sender && command != ENET_PROTOCOL_COMMAND_ACKNOWLEDGE && !count_command(sender))) {
            *event = (ENetEvent){.type = sender ? ENET_EVENT_TYPE_RECEIVE : ENET_EVENT_TYPE_NONE, .peer = sender};
            return false;
        }
        if (command == ENET_PROTOCOL_COMMAND_NONE || command >= ENET_PROTOCOL_COMMAND_COUNT ||
            at + enet_protocol_command_size(command) > size) {
            return false;
        }
        if (command == ENET_PROTOCOL_COMMAND_CONNECT) {
            return at + enet_protocol_command_size(command) == size && make_room_to_connect(host);
        }
        const size_t offset = data_size_offset(command);
        at += enet_protocol_command_size(command) + (offset ? (size_t)bytes_read_big(data + at + offset, 2) : 0);
    }
    return true;
}

/* Returns 1 for a datagram that ENet is not to see. An answer to port 0 would fail, and cut short a whole flush. */
static int ENET_CALLBACK screen_datagram(ENetHost *host, ENetEvent *event) {
    if (host->receivedDataLength < sizeof(ENetProtocolHeader) || host->receivedAddress.port == 0) {
        return 1;
    }
    const bool has_time = bytes_read_big(host->receivedData, 2) & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME;
    return !commands_are_allowed(host, has_time ? sizeof(ENetProtocolHeader) : offsetof(ENetProtocolHeader, sentTime),
                                 event);
}

void enet_transport_log_buffers(const enet_transport *udp) {
    const ENetSocket socket = udp->host->socket;
    const size_t max_players = slot_count(udp->host) - SPARE_PEERS;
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
    opened->duplicatePeers = opened->peerCount;
    opened->intercept = screen_datagram;
    enet_socket_set_option(opened->socket, ENET_SOCKOPT_RCVBUF, SOCKET_BUFFER_BYTES);
    enet_socket_set_option(opened->socket, ENET_SOCKOPT_SNDBUF, SOCKET_BUFFER_BYTES);

    enet_transport *udp = memory_zeroed(1, sizeof(*udp));
    *udp = (enet_transport){.host = opened, .max_per_address = def->max_per_address, .timeout_ms = def->timeout_ms};
    opened->peers[0].data = udp; /* An intercept is given no context, and ENet never touches this. */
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
    for (size_t i = 0; i < slot_count(udp->host); i++) {
        end_connection(&udp->connections[i]);
    }
    for (size_t i = 0; i < udp->host->peerCount; i++) {
        ENetPeer *peer = &udp->host->peers[i];
        enet_peer_disconnect_now(peer, peer->state == ENET_PEER_STATE_DISCONNECT_LATER ? peer->eventData : 0);
    }
    enet_packet_destroy(udp->received);
    enet_host_destroy(udp->host);
    stop_enet();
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
    hide_free_slots(host);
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
        shorten_half_open(udp);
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
            event_out->type = known->floods ? TRANSPORT_FLOOD : TRANSPORT_FRAGMENT;
            return true;
        }
        if (known->open) {
            end_connection(known);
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
    end_connection(&udp->connections[peer]);
    set_timeout(&udp->host->peers[peer], CLOSING_TIMEOUT_MS);
    enet_peer_disconnect_later(&udp->host->peers[peer], code);
}

transport enet_transport_interface(enet_transport *udp) {
    return (transport){.context = udp,
                       .receive = udp_receive,
                       .send = udp_send,
                       .flush = udp_flush,
                       .flush_peer = udp_flush_peer,
                       .prefetch = udp_prefetch,
                       .unacknowledged = udp_unacknowledged,
                       .round_trip_ms = udp_round_trip_ms,
                       .close = udp_close};
}
