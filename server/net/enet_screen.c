#include "enet_screen.h"

#include <arpa/inet.h>

#include "enet_transport.h"
#include "support/memory.h"

#define SPARE_PER_ADDRESS 8
#define HALF_OPEN_TIMEOUT_MS 3000
#define COMMANDS_PER_EARLY_COUNT 64 /* Counting them is a walk too. */
#define SESSION_IDS 4

typedef struct {
    uint32_t second, commands; /* Received within that second of ENet's clock. */
    bool floods;
} command_meter;

struct enet_screen {
    ENetHost *host;
    size_t slot_count;
    command_meter *meters; /* By slot. */
    uint32_t max_per_address;
    bool was_dialled; /* Since half-open connections were last given their timeout. */
};

/* ENet walks `peerCount` slots for each datagram that it sends to one client, and whenever it is serviced. So that
 * count is kept to just past the last slot in use. */
void enet_screen_hide_free_slots(enet_screen *screen) {
    ENetHost *host = screen->host;
    while (host->peerCount > 1 && host->peers[host->peerCount - 1].state == ENET_PEER_STATE_DISCONNECTED) {
        host->peerCount--;
    }
}

size_t enet_screen_limit_of_address(const enet_screen *screen, enet_uint32 address) {
    if (screen->max_per_address > 0) {
        return screen->max_per_address;
    }
    return ntohl(address) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET ? TRANSPORT_MAX_PEERS : ENET_TRANSPORT_PER_ADDRESS;
}

/* Half-open connections get at most half of the slots. An address gets a few slots more than it may keep, in which to
 * hear why it is refused. */
static bool make_room_to_connect(ENetHost *host) {
    enet_screen *screen = host->peers[0].data;
    size_t half_open = 0, of_address = 0;
    for (size_t i = 0; i < host->peerCount; i++) {
        const ENetPeer *peer = &host->peers[i];
        of_address += peer->state != ENET_PEER_STATE_DISCONNECTED && peer->address.host == host->receivedAddress.host;
        half_open += peer->state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT;
    }
    host->peerCount += host->peerCount < screen->slot_count;
    screen->was_dialled = true;
    return half_open < screen->slot_count / 2 &&
           of_address < enet_screen_limit_of_address(screen, host->receivedAddress.host) + SPARE_PER_ADDRESS;
}

static bool comes_from(const ENetHost *host, const ENetPeer *peer) {
    return peer->address.host == host->receivedAddress.host && peer->address.port == host->receivedAddress.port;
}

/* A new socket can get the port of a connection that we still send to, and tells the two apart only by ENet's session
 * id. ENet gives a connect the first free slot, and the id after that slot's last, which is here made an unused one. */
static void choose_session_id(ENetHost *host) {
    ENetPeer *slot = NULL;
    bool is_taken[SESSION_IDS] = {false};
    for (size_t i = 0; i < host->peerCount; i++) {
        ENetPeer *peer = &host->peers[i];
        if (peer->state == ENET_PEER_STATE_DISCONNECTED) {
            slot = slot ? slot : peer;
        } else if (comes_from(host, peer)) {
            is_taken[peer->outgoingSessionID % SESSION_IDS] = true;
        }
    }
    for (int i = 0; slot && i < SESSION_IDS && is_taken[(slot->outgoingSessionID + 1) % SESSION_IDS]; i++) {
        slot->outgoingSessionID = (enet_uint8)((slot->outgoingSessionID + 1) % SESSION_IDS);
    }
}

static bool admit_connect(ENetHost *host) {
    const bool has_room = make_room_to_connect(host);
    if (has_room) {
        choose_session_id(host);
    }
    return has_room;
}

/* ENet would answer one connect, whose sender may be forged, again and again for half a minute. */
void enet_screen_shorten_half_open(enet_screen *screen) {
    for (size_t i = 0; screen->was_dialled && i < screen->host->peerCount; i++) {
        if (screen->host->peers[i].state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT) {
            enet_peer_timeout(&screen->host->peers[i], 0, HALF_OPEN_TIMEOUT_MS, HALF_OPEN_TIMEOUT_MS);
        }
    }
    screen->was_dialled = false;
}

/* The client that the datagram names, if it comes from there. */
static ENetPeer *sender_of_datagram(const ENetHost *host) {
    const size_t id = bytes_read_big(host->receivedData, 2) & ENET_PROTOCOL_MAXIMUM_PEER_ID;
    ENetPeer *peer = id < host->peerCount ? &host->peers[id] : NULL;
    return peer && peer->state == ENET_PEER_STATE_CONNECTED && comes_from(host, peer) ? peer : NULL;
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
    const enet_screen *screen = peer->host->peers[0].data;
    command_meter *meter = &screen->meters[peer->incomingPeerID];
    const uint32_t second = peer->host->serviceTime / 1000;
    const uint32_t before = second == meter->second ? meter->commands : 0;
    meter->second = second;
    meter->commands = before + 1;
    meter->floods |= before >= ENET_TRANSPORT_MAX_COMMANDS_PER_S ||
                     (before % COMMANDS_PER_EARLY_COUNT == 0 && early_packets(peer) > ENET_TRANSPORT_MAX_EARLY_PACKETS);
    return !meter->floods;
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
            return at + enet_protocol_command_size(command) == size && admit_connect(host);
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

enet_screen *enet_screen_create(ENetHost *host, uint32_t max_per_address) {
    enet_screen *screen = memory_zeroed(1, sizeof *screen);
    *screen = (enet_screen){.host = host,
                            .slot_count = host->peerCount,
                            .meters = memory_zeroed(host->peerCount, sizeof(command_meter)),
                            .max_per_address = max_per_address};
    host->duplicatePeers = host->peerCount;
    host->intercept = screen_datagram;
    host->peers[0].data = screen; /* An intercept is given no context, and ENet never touches this. */
    return screen;
}

void enet_screen_destroy(enet_screen *screen) {
    free(screen->meters);
    free(screen);
}

bool enet_screen_found_flood(const enet_screen *screen, size_t slot) {
    return screen->meters[slot].floods;
}

void enet_screen_forget(enet_screen *screen, size_t slot) {
    screen->meters[slot] = (command_meter){0};
}
