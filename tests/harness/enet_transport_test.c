/* The transport on loopback, against a stock ENet client. */
#include <enet/enet.h>
#include <time.h>

#include "access/cipher.h"
#include "enet_transport.h"
#include "support/memory.h"
#include "testing.h"
#include "wire/message.h"

#define PATIENCE_MS 20000

typedef struct {
    enet_transport *udp;
    transport packets;
    ENetHost *host; /* The client's, with ENet's defaults. */
    ENetPeer *server;

    /* What each end has seen. */
    transport_peer peer;
    int connects, crowded, fragments, floods, closes, packets_to_server, packets_to_client;
    buffer last_to_server, last_to_client;
    bool client_closed;
    uint32_t close_code;
} pair;

static size_t largest_datagram; /* ENet gives an intercept no context. */

static int ENET_CALLBACK measure_datagram(ENetHost *host, ENetEvent *event) {
    (void)event;
    largest_datagram = host->receivedDataLength > largest_datagram ? host->receivedDataLength : largest_datagram;
    return 0;
}

static void keep(buffer *last, slice data) {
    last->size = 0;
    buffer_append(last, data.data, data.size);
}

static void serve(pair *both) {
    for (transport_event event; both->packets.receive(both->packets.context, &event);) {
        both->peer = event.peer;
        both->connects += event.type == TRANSPORT_CONNECTED;
        both->crowded += event.type == TRANSPORT_CROWDED;
        both->fragments += event.type == TRANSPORT_FRAGMENT;
        both->floods += event.type == TRANSPORT_FLOOD;
        both->closes += event.type == TRANSPORT_CLOSED;
        if (event.type == TRANSPORT_PACKET) {
            both->packets_to_server++;
            keep(&both->last_to_server, event.data);
        }
    }
}

static void exchange(pair *both, enet_uint32 since_ms) {
    assert_true(enet_time_get() - since_ms < PATIENCE_MS);
    serve(both);
    for (ENetEvent event; enet_host_service(both->host, &event, 1) > 0;) {
        if (event.type == ENET_EVENT_TYPE_RECEIVE) {
            both->packets_to_client++;
            keep(&both->last_to_client, (slice){event.packet->data, event.packet->dataLength});
            enet_packet_destroy(event.packet);
        } else if (event.type == ENET_EVENT_TYPE_DISCONNECT) {
            both->client_closed = true;
            both->close_code = event.data;
        }
    }
}

#define AWAIT(both, condition)                                                                                         \
    for (const enet_uint32 since_ms = enet_time_get(); !(condition);) {                                                \
        exchange(both, since_ms);                                                                                      \
    }

static ENetAddress address_of(const pair *both) {
    ENetAddress address = {.port = enet_transport_port(both->udp)};
    assert_int_equal(enet_address_set_host_ip(&address, "127.0.0.1"), 0);
    return address;
}

static pair *open_pair(uint32_t max_per_address, uint32_t timeout_ms) {
    pair *both = memory_zeroed(1, sizeof(*both));
    problem why;
    both->udp = enet_transport_open(&(enet_transport_def){"127.0.0.1", 0, 5, max_per_address, timeout_ms}, &why);
    assert_non_null(both->udp);
    both->packets = enet_transport_interface(both->udp);
    both->host = enet_host_create(NULL, 1, WIRE_CHANNELS, 0, 0);
    both->host->intercept = measure_datagram;
    const ENetAddress address = address_of(both);
    both->server = enet_host_connect(both->host, &address, WIRE_CHANNELS, 0);
    AWAIT(both, both->connects == 1);
    return both;
}

static int connect_pair(void **state) {
    *state = open_pair(0, 30000);
    return 0;
}

static int free_pair(void **state) {
    pair *both = *state;
    enet_host_destroy(both->host);
    enet_transport_close(both->udp);
    buffer_free(&both->last_to_server);
    buffer_free(&both->last_to_client);
    free(both);
    return 0;
}

static void client_sends(pair *both, wire_channel channel, slice data) {
    ENetPacket *packet = enet_packet_create(data.data, data.size, ENET_PACKET_FLAG_RELIABLE);
    assert_int_equal(enet_peer_send(both->server, (enet_uint8)channel, packet), 0);
}

static size_t unacknowledged(const pair *both, wire_channel channel) {
    return both->packets.unacknowledged(both->packets.context, both->peer, (uint8_t)channel);
}

static void a_large_message_crosses_in_small_datagrams_and_counts_until_acknowledged(void **state) {
    pair *both = *state;
    buffer tile = {0};
    testing_random random = {1};
    while (tile.size < 200000) {
        *buffer_extend(&tile, 1) = (uint8_t)testing_next(&random);
    }
    both->packets.send(both->packets.context, both->peer, WIRE_TERRAIN, buffer_slice(&tile));
    assert_int_equal(unacknowledged(both, WIRE_TERRAIN), 200000);
    assert_int_equal(unacknowledged(both, WIRE_CONTROL), 0);
    AWAIT(both, both->packets_to_client == 1 && unacknowledged(both, WIRE_TERRAIN) == 0);
    assert_true(slice_equal(buffer_slice(&both->last_to_client), buffer_slice(&tile)));

    both->packets.send(both->packets.context, both->peer, WIRE_MOVEMENT,
                       (slice){tile.data, WIRE_MAX_SNAPSHOT_BYTES + CIPHER_OVERHEAD_BYTES});
    AWAIT(both, both->packets_to_client == 2);
    assert_in_range(largest_datagram, WIRE_MAX_SNAPSHOT_BYTES, 1200 - 28); /* Less the IP and UDP headers. */
    buffer_free(&tile);
}

static void send_numbers(pair *both, uint32_t count) {
    for (uint32_t i = 1; i <= count; i++) {
        both->packets.send(both->packets.context, both->peer, WIRE_CONTROL, (slice){(const uint8_t *)&i, sizeof(i)});
    }
}

static void a_burst_larger_than_enet_is_handed_arrives_whole_and_in_order(void **state) {
    pair *both = *state;
    send_numbers(both, 5000);
    assert_int_equal(unacknowledged(both, WIRE_CONTROL), 20000);
    for (const enet_uint32 since_ms = enet_time_get(); unacknowledged(both, WIRE_CONTROL) > 0;) {
        exchange(both, since_ms);
        if (both->packets_to_client > 0) {
            assert_memory_equal(both->last_to_client.data, &both->packets_to_client, sizeof(uint32_t));
        }
    }
    assert_int_equal(both->packets_to_client, 5000);

    send_numbers(both, 5000);
    both->packets.close(both->packets.context, both->peer, 7);
    AWAIT(both, both->client_closed);
    assert_int_equal(both->close_code, 7);
    assert_int_equal(unacknowledged(both, WIRE_CONTROL), 0);
}

static void a_clients_fragments_are_not_taken(void **state) {
    pair *both = *state;
    static const uint8_t large[5000];
    client_sends(both, WIRE_TERRAIN, (slice){large, sizeof(large)});
    enet_host_flush(both->host);
    client_sends(both, WIRE_CONTROL, (slice){large, WIRE_MAX_CLIENT_BYTES + CIPHER_OVERHEAD_BYTES});
    AWAIT(both, both->packets_to_server > 0);
    assert_true(both->fragments > 0);
    assert_int_equal(both->packets_to_server, 1);
    assert_int_equal(both->last_to_server.size, WIRE_MAX_CLIENT_BYTES + CIPHER_OVERHEAD_BYTES);
}

/* Empty, so that ENet's own limit on waiting bytes does not see them. */
static void send_empty_packets(pair *both, wire_channel channel, enet_uint32 flags, int count) {
    for (int i = 0; i < count; i++) {
        assert_int_equal(enet_peer_send(both->server, (enet_uint8)channel, enet_packet_create(NULL, 0, flags)), 0);
    }
}

static void packets_that_wait_for_one_that_never_comes_are_a_flood(void **state) {
    static const enet_uint32 flags[] = {ENET_PACKET_FLAG_RELIABLE, 0};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        pair *both = *state = open_pair(0, 30000);
        both->server->channels[WIRE_TERRAIN].outgoingReliableSequenceNumber++;
        send_empty_packets(both, WIRE_TERRAIN, flags[i], ENET_TRANSPORT_MAX_EARLY_PACKETS);
        client_sends(both, WIRE_CONTROL, (slice){(const uint8_t *)"here", 4});
        AWAIT(both, both->packets_to_server == 1);
        assert_int_equal(both->floods, 0);
        send_empty_packets(both, WIRE_TERRAIN, flags[i], ENET_TRANSPORT_MAX_EARLY_PACKETS);
        AWAIT(both, both->floods > 0);
        both->packets.close(both->packets.context, both->peer, TERRANE_REASON_FLOODING);
        AWAIT(both, both->client_closed);
        assert_int_equal(both->close_code, TERRANE_REASON_FLOODING);
        free_pair(state);
    }
}

static void commands_that_bring_no_packet_are_a_flood_too(void **state) {
    pair *both = *state;
    for (const enet_uint32 since_ms = enet_time_get(); both->floods == 0; exchange(both, since_ms)) {
        both->server->channels[WIRE_MOVEMENT].outgoingUnreliableSequenceNumber = 0; /* So ENet drops them as old. */
        send_empty_packets(both, WIRE_MOVEMENT, 0, 1000);
    }
    assert_in_range(both->packets_to_server, 1, 1000);
}

static void a_close_delivers_the_last_message_and_then_its_code(void **state) {
    pair *both = *state;
    both->packets.send(both->packets.context, both->peer, WIRE_CONTROL, (slice){(const uint8_t *)"bye", 3});
    both->packets.close(both->packets.context, both->peer, TERRANE_REASON_FULL);
    client_sends(both, WIRE_CONTROL, (slice){(const uint8_t *)"wait", 4});
    AWAIT(both, both->client_closed);
    serve(both);
    assert_int_equal(both->packets_to_client, 1);
    assert_int_equal(both->close_code, TERRANE_REASON_FULL);
    assert_int_equal(both->packets_to_server + both->closes, 0);
}

static void a_clients_goodbye_is_reported(void **state) {
    pair *both = *state;
    enet_peer_disconnect(both->server, 0);
    AWAIT(both, both->closes == 1);
}

static void stray_datagrams_disturb_nobody(void **state) {
    pair *both = *state;
    const ENetAddress address = address_of(both);
    const ENetSocket stranger = enet_socket_create(ENET_SOCKET_TYPE_DATAGRAM);
    testing_random random = {2};
    for (int i = 0; i < 2000; i++) {
        uint8_t bytes[64];
        for (size_t j = 0; j < sizeof(bytes); j++) {
            bytes[j] = (uint8_t)testing_next(&random);
        }
        const ENetBuffer datagram = {bytes, (size_t)testing_between(&random, 1, sizeof(bytes))};
        enet_socket_send(stranger, &address, &datagram, 1);
        serve(both);
    }
    enet_socket_destroy(stranger);
    client_sends(both, WIRE_CONTROL, (slice){(const uint8_t *)"here", 4});
    AWAIT(both, both->packets_to_server == 1);
    assert_int_equal(both->connects, 1);
    assert_int_equal(both->closes, 0);
}

static void half_open_connections_take_at_most_half_of_the_slots(void **state) {
    pair *both = *state;
    const ENetAddress address = address_of(both);
    enum { ATTEMPTS = 80 }; /* Of the 5 + 95 slots. */
    ENetHost *callers = enet_host_create(NULL, ATTEMPTS, WIRE_CHANNELS, 0, 0);
    for (int i = 0; i < ATTEMPTS; i++) {
        enet_host_connect(callers, &address, WIRE_CHANNELS, 0);
        enet_host_flush(callers);
        serve(both);
    }
    ENetEvent event;
    int answered = 0;
    while (enet_host_service(callers, &event, 100) > 0) {
        answered += event.type == ENET_EVENT_TYPE_CONNECT;
    }
    assert_int_equal(answered, 50);
    enet_host_destroy(callers);
}

static void an_address_keeps_its_limit_of_connections_and_a_few_more_hear_why(void **state) {
    pair *both = *state = open_pair(3, 30000);
    const ENetAddress address = address_of(both);
    ENetHost *callers = enet_host_create(NULL, 30, WIRE_CHANNELS, 0, 0);
    for (int i = 0; i < 30; i++) {
        enet_host_connect(callers, &address, WIRE_CHANNELS, 0);
    }
    for (int quiet = 0; quiet < 20; quiet++) {
        ENetEvent event;
        quiet = enet_host_service(callers, &event, 5) > 0 ? 0 : quiet;
        serve(both);
    }
    assert_int_equal(both->connects, 3);
    assert_int_equal(both->crowded, 8);
    enet_host_destroy(callers);
}

static void a_silent_client_is_closed_after_the_timeout_that_was_set(void **state) {
    pair *both = *state = open_pair(0, 300);
    const enet_uint32 since_ms = enet_time_get();
    both->packets.send(both->packets.context, both->peer, WIRE_CONTROL, (slice){(const uint8_t *)"hey", 3});
    while (both->closes == 0 && enet_time_get() - since_ms < PATIENCE_MS) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        serve(both);
    }
    assert_int_equal(both->closes, 1);
    assert_true(enet_time_get() - since_ms >= 300);
}

static void a_connect_that_is_never_completed_draws_three_small_answers(void **state) {
    pair *both = *state;
    const ENetAddress address = address_of(both);
    ENetHost *caller = enet_host_create(NULL, 1, WIRE_CHANNELS, 0, 0);
    enet_host_connect(caller, &address, WIRE_CHANNELS, 0);
    enet_host_flush(caller);
    for (const enet_uint32 since_ms = enet_time_get(); enet_time_get() - since_ms < 4000;) {
        exchange(both, since_ms);
    }
    uint8_t bytes[WIRE_MTU_BYTES];
    ENetAddress from;
    int answers = 0;
    for (int size; (size = enet_socket_receive(caller->socket, &from, &(ENetBuffer){bytes, sizeof(bytes)}, 1)) > 0;) {
        assert_in_range(size, 1, caller->totalSentData + 6); /* ENet may add a ping. */
        answers++;
    }
    assert_in_range(answers, 1, 3);
    enet_host_destroy(caller);
}

/* As a client that crashed and came back may, if the kernel or a NAT gives it the port that it had. */
static void connect_again_from_the_same_port(pair *both) {
    ENetAddress own;
    assert_int_equal(enet_socket_get_address(both->host->socket, &own), 0);
    enet_host_destroy(both->host);
    both->host = enet_host_create(&own, 1, WIRE_CHANNELS, 0, 0);
    assert_non_null(both->host);
    const ENetAddress address = address_of(both);
    const int connects = both->connects;
    both->host->randomSeed =
        (enet_uint32)connects; /* With ENet's own, this could pass for the last connect repeated. */
    both->server = enet_host_connect(both->host, &address, WIRE_CHANNELS, 0);
    AWAIT(both, both->connects > connects);
}

static void a_new_connection_from_an_old_port_gets_only_its_own_packets(void **state) {
    pair *both = *state;
    const slice stale = {(const uint8_t *)"stale", 5}, fresh = {(const uint8_t *)"fresh", 5};
    transport_peer older[3];
    for (int round = 0; round < 3; round++) {
        older[round] = both->peer;
        connect_again_from_the_same_port(both);
        for (int i = 0; i <= round; i++) {
            both->packets.send(both->packets.context, older[i], WIRE_CONTROL, stale);
        }
        both->packets.flush(both->packets.context);
        both->packets.send(both->packets.context, both->peer, WIRE_CONTROL, fresh);
        AWAIT(both, both->packets_to_client > round);
        assert_true(slice_equal(buffer_slice(&both->last_to_client), fresh));
        assert_int_equal(both->packets_to_client, round + 1);
    }
}

static void enet_runs_on_the_monotonic_clock(void **state) {
    const pair *both = *state;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const enet_uint32 now_ms = (enet_uint32)(now.tv_sec * 1000 + now.tv_nsec / 1000000);
    assert_true(now_ms - both->host->serviceTime < PATIENCE_MS);
}

static void a_port_in_use_is_one_clear_line(void **state) {
    const pair *both = *state;
    problem why, expected;
    assert_null(enet_transport_open(
        &(enet_transport_def){"127.0.0.1", enet_transport_port(both->udp), 5, .timeout_ms = 30000}, &why));
    problem_set(&expected, "cannot listen on 127.0.0.1:%u: the port is in use", enet_transport_port(both->udp));
    testing_assert_contains(why.text, expected.text);
}

#define PAIR_TEST(name) cmocka_unit_test_setup_teardown(name, connect_pair, free_pair)

int main(void) {
    const struct CMUnitTest tests[] = {
        PAIR_TEST(a_large_message_crosses_in_small_datagrams_and_counts_until_acknowledged),
        PAIR_TEST(a_burst_larger_than_enet_is_handed_arrives_whole_and_in_order),
        PAIR_TEST(a_clients_fragments_are_not_taken),
        cmocka_unit_test(packets_that_wait_for_one_that_never_comes_are_a_flood),
        PAIR_TEST(commands_that_bring_no_packet_are_a_flood_too),
        PAIR_TEST(a_close_delivers_the_last_message_and_then_its_code),
        PAIR_TEST(a_clients_goodbye_is_reported),
        PAIR_TEST(stray_datagrams_disturb_nobody),
        PAIR_TEST(half_open_connections_take_at_most_half_of_the_slots),
        cmocka_unit_test_teardown(an_address_keeps_its_limit_of_connections_and_a_few_more_hear_why, free_pair),
        cmocka_unit_test_teardown(a_silent_client_is_closed_after_the_timeout_that_was_set, free_pair),
        PAIR_TEST(a_connect_that_is_never_completed_draws_three_small_answers),
        PAIR_TEST(a_new_connection_from_an_old_port_gets_only_its_own_packets),
        PAIR_TEST(enet_runs_on_the_monotonic_clock),
        PAIR_TEST(a_port_in_use_is_one_clear_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
