/* Raw datagrams into the real transport on loopback, from the socket of a client that has connected. A frame's tag says
 * what is done with it. A second client looks on, and must not be disturbed. */
#include <enet/enet.h>

#include "enet_transport.h"
#include "fuzz.h"
#include "wire/message.h"

typedef enum {
    TAG_DATAGRAM, /* As it is. */
    TAG_COMMANDS, /* Behind the header of the client's own datagrams. */
    TAG_SEND,     /* The server sends it to the last one that it heard of. */
    TAG_CLOSE,
    TAG_COUNT,
} tag;

#define MAX_DATAGRAM_BYTES 2000
#define MAX_PLAYERS 2

typedef struct {
    transport packets;
    ENetAddress address;
    bool open[TRANSPORT_MAX_PEERS];
    transport_peer onlooker, last;
    int connects, from_onlooker;
} server;

void fuzz_setup(void) {
}

static void serve(server *s) {
    for (transport_event event; s->packets.receive(s->packets.context, &event);) {
        const bool opens = event.type == TRANSPORT_CONNECTED || event.type == TRANSPORT_CROWDED;
        assert_true(event.peer < TRANSPORT_MAX_PEERS && s->open[event.peer] != opens);
        s->open[event.peer] = event.type != TRANSPORT_CLOSED;
        s->connects += opens;
        if (opens && s->connects == 1) {
            s->onlooker = event.peer;
        } else if (event.peer == s->onlooker) {
            assert_int_equal(event.type, TRANSPORT_PACKET);
            s->from_onlooker++;
        } else {
            assert_true(event.channel < WIRE_CHANNELS && event.data.size < MAX_DATAGRAM_BYTES);
            s->last = event.peer;
        }
    }
}

static void exchange(server *s, ENetHost *client) {
    ENetEvent event;
    assert_true(enet_host_service(client, &event, 0) <= 0 || event.type == ENET_EVENT_TYPE_CONNECT);
    serve(s);
}

static ENetHost *connect_client(server *s) {
    ENetHost *client = enet_host_create(NULL, 1, WIRE_CHANNELS, 0, 0);
    assert_non_null(enet_host_connect(client, &s->address, WIRE_CHANNELS, 0));
    for (const int before = s->connects; s->connects == before;) {
        exchange(s, client);
    }
    return client;
}

static void play_frame(server *s, const ENetHost *client, frame next) {
    const tag type = next.tag % TAG_COUNT;
    const slice data = {next.data.data, next.data.size < MAX_DATAGRAM_BYTES ? next.data.size : MAX_DATAGRAM_BYTES};
    if (type == TAG_DATAGRAM || type == TAG_COMMANDS) {
        const ENetPeer *peer = &client->peers[0];
        uint8_t header[sizeof(ENetProtocolHeader)] = {0};
        bytes_write_big(header,
                        peer->outgoingPeerID | (uint64_t)peer->outgoingSessionID << ENET_PROTOCOL_HEADER_SESSION_SHIFT |
                            ENET_PROTOCOL_HEADER_FLAG_SENT_TIME,
                        2);
        const ENetBuffer parts[] = {{header, type == TAG_COMMANDS ? sizeof header : 0}, {(void *)data.data, data.size}};
        enet_socket_send(client->socket, &s->address, parts, COUNT_OF(parts));
    } else if (s->open[s->last] && type == TAG_SEND && data.size > 0) { /* No message is empty. */
        s->packets.send(s->packets.context, s->last, next.tag / TAG_COUNT % WIRE_CHANNELS, data);
        s->packets.flush_peer(s->packets.context, s->last);
    } else if (s->open[s->last] && type == TAG_CLOSE) {
        s->packets.close(s->packets.context, s->last, 1);
        s->open[s->last] = false;
    }
    serve(s);
}

void fuzz_run(const frame *frames, size_t count) {
    problem why;
    enet_transport *udp = enet_transport_open(
        &(enet_transport_def){.host = "127.0.0.1", .max_players = MAX_PLAYERS, .timeout_ms = 600000}, &why);
    assert_non_null(udp);
    server s = {.packets = enet_transport_interface(udp), .address.port = enet_transport_port(udp)};
    assert_int_equal(enet_address_set_host_ip(&s.address, "127.0.0.1"), 0);
    ENetHost *onlooker = connect_client(&s), *client = connect_client(&s);
    for (size_t i = 0; i < count; i++) {
        play_frame(&s, client, frames[i]);
    }
    assert_int_equal(s.from_onlooker, 0);
    assert_int_equal(
        enet_peer_send(onlooker->peers, WIRE_CONTROL, enet_packet_create("!", 1, ENET_PACKET_FLAG_RELIABLE)), 0);
    while (s.from_onlooker == 0) {
        exchange(&s, onlooker);
    }
    enet_host_destroy(client);
    enet_host_destroy(onlooker);
    enet_transport_close(udp);
}

/* Each command, with and without a byte of data, in the order of its channel and ahead of it. */
void fuzz_write_seeds(void) {
    for (uint8_t number = 1; number < (uint8_t)ENET_PROTOCOL_COMMAND_COUNT; number++) {
        buffer input = {0};
        frame_append(&input, TAG_SEND, fuzz_slice("tile"));
        for (uint8_t sequence = 3; sequence > 0; sequence--) {
            uint8_t command[sizeof(ENetProtocol) + 1] = {number | ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE, 0, 0,
                                                         sequence};
            const size_t size = enet_protocol_command_size(number), data_size = sequence % 2;
            command[size - 1] |= (uint8_t)data_size;
            frame_append(&input, TAG_COMMANDS, (slice){command, size + data_size});
        }
        frame_append(&input, TAG_CLOSE, (slice){0});
        fuzz_save_seed(&input);
    }
    const ENetProtocolConnect connect = {.header = {ENET_PROTOCOL_COMMAND_CONNECT, 0xFF, 0},
                                         .channelCount = ENET_HOST_TO_NET_32(WIRE_CHANNELS)};
    buffer datagram = {0};
    bytes_write_big(buffer_extend(&datagram, 2), ENET_PROTOCOL_MAXIMUM_PEER_ID, 2);
    buffer_append(&datagram, &connect, sizeof connect);
    fuzz_save_frame(TAG_DATAGRAM, buffer_slice(&datagram));
    buffer_free(&datagram);
}
