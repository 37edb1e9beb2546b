/* The client on a real network: the only file of it that touches a socket or a clock. */
#include <enet/enet.h>
#include <poll.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>

#include "access/cipher.h"
#include "client/link.h"
#include "support/memory.h"

#define MAX_HOST_BYTES 253
#define ENET_OWN_TIMEOUT_MS (3600 * 1000) /* Out of the way: it would blame the server for the game's own pauses. */
#define CLOCK_STEP_MS 1000

typedef struct {
    ENetHost *host;
    ENetPeer *peer;
    ENetPacket *received;
} parked_connection;

typedef struct {
    ENetAddress first_address, address;
    parked_connection other;
    ENetHost *host; /* A new socket for each connection, which no late datagram of the one before can reach. */
    ENetPeer *peer;
    ENetPacket *received;

    uint32_t clock_lead_ms; /* Of ENet's clock over the monotonic one. */
    link_traffic traffic;   /* What has been taken from ENet's own counters, which have 32 bits. */
} enet_link;

int64_t terrane_now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static uint32_t monotonic_ms(void) {
    return (uint32_t)(terrane_now_us() / 1000);
}

/* ENet reads the wall clock, and stops resending if that is set back. A library must not replace enet_time_get under a
 * game that uses ENet too, so this undoes a step once it shows. */
static void steady_clock(const enet_link *udp) {
    const uint32_t expected_ms = monotonic_ms() + udp->clock_lead_ms;
    const int32_t step_ms = (int32_t)(enet_time_get() - expected_ms);
    if (step_ms > CLOCK_STEP_MS || step_ms < -CLOCK_STEP_MS) {
        enet_time_set(expected_ms);
    }
}

static void release_packet(enet_link *udp) {
    enet_packet_destroy(udp->received);
    udp->received = NULL;
}

static bool open_socket(enet_link *udp) {
    if (udp->host == NULL) {
        udp->host = enet_host_create(NULL, 1, WIRE_CHANNELS, 0, 0);
    }
    return udp->host != NULL;
}

void link_traffic_add(link_traffic *total, link_traffic part) {
    total->sent_datagrams += part.sent_datagrams;
    total->sent_bytes += part.sent_bytes;
    total->received_datagrams += part.received_datagrams;
    total->received_bytes += part.received_bytes;
}

static void take_counts(enet_link *udp) {
    ENetHost *host = udp->host;
    if (host != NULL) {
        link_traffic_add(&udp->traffic, (link_traffic){host->totalSentPackets, host->totalSentData,
                                                       host->totalReceivedPackets, host->totalReceivedData});
        host->totalSentPackets = host->totalSentData = host->totalReceivedPackets = host->totalReceivedData = 0;
    }
}

link_traffic enet_link_traffic(const client_link *network) {
    enet_link *udp = network->context;
    take_counts(udp);
    return udp->traffic;
}

static void close_socket(enet_link *udp) {
    take_counts(udp);
    release_packet(udp);
    enet_host_destroy(udp->host);
    udp->host = NULL;
    udp->peer = NULL;
}

static void link_connect(void *context) {
    enet_link *udp = context;
    if (open_socket(udp)) {
        udp->host->mtu = WIRE_MTU_BYTES;
        udp->host->maximumPacketSize = WIRE_MAX_SERVER_BYTES + CIPHER_OVERHEAD_BYTES;
        udp->host->peers[0].mtu = WIRE_MTU_BYTES;
        /* ENet's own seed can repeat within a second. From the same port, the server would take this for a repeat. */
        udp->host->randomSeed += (enet_uint32)terrane_now_us();
        udp->peer = enet_host_connect(udp->host, &udp->address, WIRE_CHANNELS, 0);
    }

    if (udp->peer != NULL) {
        enet_peer_timeout(udp->peer, 0, ENET_OWN_TIMEOUT_MS, ENET_OWN_TIMEOUT_MS);
        udp->clock_lead_ms = enet_time_get() - monotonic_ms();
    }
}

static void link_send(void *context, wire_channel channel, slice message) {
    enet_link *udp = context;
    ENetPacket *packet =
        enet_packet_create(message.data, message.size, channel == WIRE_MOVEMENT ? 0 : ENET_PACKET_FLAG_RELIABLE);
    if (packet == NULL) {
        abort(); /* Out of memory. */
    }
    if (enet_peer_send(udp->peer, (enet_uint8)channel, packet) < 0) {
        enet_packet_destroy(packet); /* The server has hung up, as the next receive will say. */
    }
    steady_clock(udp);
    enet_host_flush(udp->host);
}

static link_event translate(enet_link *udp, const ENetEvent *event) {
    if (event->type == ENET_EVENT_TYPE_RECEIVE) {
        udp->received = event->packet;
        return (link_event){.type = LINK_PACKET,
                            .packet = {event->packet->data, event->packet->dataLength},
                            .channel = (wire_channel)event->channelID};
    }
    if (event->type == ENET_EVENT_TYPE_CONNECT) {
        /* With any deceleration, ENet drops unreliable packets whenever the round trip varies. */
        enet_peer_throttle_configure(udp->peer, ENET_PEER_PACKET_THROTTLE_INTERVAL,
                                     ENET_PEER_PACKET_THROTTLE_ACCELERATION, 0);
        return (link_event){.type = LINK_CONNECTED};
    }
    close_socket(udp);
    return (link_event){.type = LINK_CLOSED, .code = event->data};
}

static bool link_receive(void *context, link_event *event_out) {
    enet_link *udp = context;
    release_packet(udp);
    if (udp->peer == NULL) {
        *event_out = (link_event){.type = LINK_CLOSED};
        return true;
    }
    steady_clock(udp);
    ENetEvent event;
    if (enet_host_service(udp->host, &event, 0) <= 0) {
        take_counts(udp);
        return false; /* A socket error is silence too: the route may come back before the timeout. */
    }
    *event_out = translate(udp, &event);
    return true;
}

static void link_disconnect(void *context) {
    enet_link *udp = context;
    if (udp->peer != NULL) {
        enet_peer_disconnect_now(udp->peer, 0);
    }
    close_socket(udp);
}

static void link_wait(void *context, uint32_t timeout_ms) {
    const enet_link *udp = context;
    if (udp->host != NULL && !enet_list_empty(&udp->host->dispatchQueue)) {
        return;
    }
    struct pollfd readable[] = {{.fd = udp->host == NULL ? -1 : udp->host->socket, .events = POLLIN},
                                {.fd = udp->other.host == NULL ? -1 : udp->other.host->socket, .events = POLLIN}};
    poll(readable, 2, timeout_ms > INT32_MAX ? INT32_MAX : (int)timeout_ms);
}

static void link_swap(void *context) {
    enet_link *udp = context;
    take_counts(udp);
    const parked_connection other = udp->other;
    udp->other = (parked_connection){udp->host, udp->peer, udp->received};
    udp->received = other.received;
    udp->host = other.host;
    udp->peer = other.peer;
}

static void link_destroy(void *context) {
    close_socket(context);
    link_swap(context);
    close_socket(context);
    free(context);
}

static terrane_status resolve(const char *text, ENetAddress *address_out) {
    const char *colon = text == NULL ? NULL : strrchr(text, ':');
    if (colon == NULL || colon == text || colon - text > MAX_HOST_BYTES || colon[1] < '0' || colon[1] > '9') {
        return TERRANE_ERR_INVALID;
    }
    char *end = NULL;
    const long port = strtol(colon + 1, &end, 10);
    if (*end != '\0' || port < 1 || port > UINT16_MAX) {
        return TERRANE_ERR_INVALID;
    }
    char host[MAX_HOST_BYTES + 1] = {0};
    memcpy(host, text, (size_t)(colon - text));
    address_out->port = (enet_uint16)port;
    return enet_address_set_host(address_out, host) == 0 ? TERRANE_OK : TERRANE_ERR_NETWORK;
}

static bool link_aim(void *context, const char *address) {
    enet_link *udp = context;
    udp->address = udp->first_address;
    return address == NULL || resolve(address, &udp->address) == TERRANE_OK;
}

terrane_status enet_link_create(const char *address, client_link *link_out) {
    enet_link udp = {0};
    const terrane_status status = enet_initialize() == 0 ? resolve(address, &udp.address) : TERRANE_ERR_NETWORK;
    if (status != TERRANE_OK) {
        return status;
    }
    udp.first_address = udp.address;
    if (!open_socket(&udp)) {
        return TERRANE_ERR_NETWORK;
    }
    *link_out = (client_link){
        .context = memory_copy(&udp, sizeof udp),
        .connect = link_connect,
        .send = link_send,
        .receive = link_receive,
        .disconnect = link_disconnect,
        .wait = link_wait,
        .destroy = link_destroy,
        .aim = link_aim,
        .swap = link_swap,
    };
    return TERRANE_OK;
}

/* It need not be secret, only unlike the last one that played the account. */
static uint32_t choose_instance(void) {
    uint32_t instance = 0;
    return getentropy(&instance, sizeof instance) == 0 ? instance : (uint32_t)terrane_now_us();
}

terrane_status terrane_client_create(const terrane_client_def *def, terrane_client **client_out) {
    client_link network;
    terrane_status status = enet_link_create(def->address, &network);
    if (status != TERRANE_OK) {
        return status;
    }
    status = client_create_on_link(def, network, choose_instance(), client_out);
    if (status != TERRANE_OK) {
        network.destroy(network.context);
    }
    return status;
}
