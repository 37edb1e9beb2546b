#include <enet/enet.h>
#include <string.h>

#include "guest.h"
#include "wire/message.h"

static ENetAddress address_of(const server_process *server) {
    ENetAddress address = {.port = (uint16_t)strtoul(strchr(server->address, ':') + 1, NULL, 10)};
    assert_int_equal(enet_address_set_host_ip(&address, "127.0.0.1"), 0);
    return address;
}

static void expect_unharmed(guest *healthy, server_process *server) {
    guest_build_and_wait(healthy);
    assert_int_equal(terrane_client_state(healthy->client), TERRANE_PLAYING);
    assert_int_equal(server_status(server, "players"), 1);
}

static void garbage_datagrams_cost_a_player_nothing(void **state) {
    server_process *server = *state;
    server_start(server, NULL);
    guest ada;
    guest_join(&ada, server, "ada");
    const ENetAddress address = address_of(server);
    const ENetSocket socket = enet_socket_create(ENET_SOCKET_TYPE_DATAGRAM);
    testing_random random = {.state = 5};
    for (int i = 0; i < 3000; i++) {
        uint8_t noise[5000];
        const size_t size = (size_t)testing_between(&random, 0, i % 10 == 0 ? (int64_t)sizeof(noise) : 100);
        for (size_t at = 0; at < size; at++) {
            noise[at] = (uint8_t)testing_next(&random);
        }
        if (i % 3 != 0) { /* Under the header of the first connection, or of a new one, to get further in. */
            bytes_write_big(noise, i % 3 == 1 ? 0 : ENET_PROTOCOL_MAXIMUM_PEER_ID, 2);
        }
        assert_int_equal(enet_socket_send(socket, &address, &(ENetBuffer){.data = noise, .dataLength = size}, 1), size);
        if (i % 20 == 0) {
            guest_update(&ada);
        }
    }
    enet_socket_destroy(socket);
    expect_unharmed(&ada, server);
    guest_leave(&ada);
    server_stop(server);
}

static ENetEvent await_event(ENetHost *host, ENetEventType type, guest *healthy) {
    const int64_t deadline_ms = process_now_ms() + PROCESS_PATIENCE_MS;
    ENetEvent event = {0};
    while (event.type != type) {
        assert_true(process_now_ms() < deadline_ms);
        guest_update(healthy);
        assert_true(enet_host_service(host, &event, 0) >= 0);
        if (event.type == ENET_EVENT_TYPE_RECEIVE) {
            enet_packet_destroy(event.packet);
        }
    }
    return event;
}

static void send_packet(ENetPeer *peer, slice data) {
    ENetPacket *packet = enet_packet_create(data.data, data.size, ENET_PACKET_FLAG_RELIABLE);
    assert_int_equal(enet_peer_send(peer, WIRE_CONTROL, packet), 0);
}

static void expect_dropped_for(slice malformed, bool logged_in, server_process *server, guest *healthy) {
    const ENetAddress address = address_of(server);
    ENetHost *host = enet_host_create(NULL, 1, WIRE_CHANNELS, 0, 0);
    ENetPeer *peer = enet_host_connect(host, &address, WIRE_CHANNELS, 0);
    await_event(host, ENET_EVENT_TYPE_CONNECT, healthy);
    if (logged_in) {
        buffer hello = {0};
        wire_encode_hello(&hello, &(wire_hello){TERRANE_PROTOCOL_VERSION, "bob", .radius_m = {128, 128, 128}});
        send_packet(peer, buffer_slice(&hello));
        buffer_free(&hello);
        await_event(host, ENET_EVENT_TYPE_RECEIVE, healthy);
    }
    send_packet(peer, malformed);
    assert_int_equal(await_event(host, ENET_EVENT_TYPE_DISCONNECT, healthy).data, TERRANE_REASON_MALFORMED);
    enet_host_destroy(host);
    expect_unharmed(healthy, server);
}

static void a_malformed_packet_costs_only_its_sender_the_connection(void **state) {
    server_process *server = *state;
    server_start(server, NULL);
    guest ada;
    guest_join(&ada, server, "ada");
    static const uint8_t never_used[] = {0xc1}, huge_array[] = {0xdd, 0xff, 0xff, 0xff, 0xff};
    static const uint8_t too_long[WIRE_MAX_CLIENT_BYTES + 1];
    const slice packets[] = {
        {never_used, 0},
        {never_used, sizeof(never_used)},
        {huge_array, sizeof(huge_array)},
        {too_long, sizeof(too_long)},
    };
    for (size_t i = 0; i < COUNT_OF(packets); i++) {
        expect_dropped_for(packets[i], false, server, &ada);
        expect_dropped_for(packets[i], true, server, &ada);
    }
    guest_leave(&ada);
    server_stop(server);
}

static void a_client_that_sends_fragments_is_dropped_at_the_first(void **state) {
    server_process *server = *state;
    server_start(server, WORDS("--timeout", "3600"));
    guest ada;
    guest_join(&ada, server, "ada");
    static const uint8_t fragmented[5000];
    expect_dropped_for((slice){fragmented, sizeof(fragmented)}, false, server, &ada);
    expect_dropped_for((slice){fragmented, sizeof(fragmented)}, true, server, &ada);
    guest_leave(&ada);
    server_stop(server);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SERVER_TEST(garbage_datagrams_cost_a_player_nothing),
        SERVER_TEST(a_malformed_packet_costs_only_its_sender_the_connection),
        SERVER_TEST(a_client_that_sends_fragments_is_dropped_at_the_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
