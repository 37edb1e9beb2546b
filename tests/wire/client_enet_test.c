/* The client's own socket, against a bare ENet host on loopback. */
#include <enet/enet.h>
#include <stdio.h>

#include "samples.h"
#include "support/memory.h"
#include "terrane/client.h"

#define PATIENCE_US INT64_C(20000000)

typedef struct {
    ENetHost *host;
    ENetPeer *peer;
    terrane_client *client;
    int hellos, goodbyes;
} loopback;

static void send_and_empty(ENetPeer *peer, buffer *message) {
    ENetPacket *packet = enet_packet_create(message->data, message->size, ENET_PACKET_FLAG_RELIABLE);
    assert_int_equal(enet_peer_send(peer, WIRE_CONTROL, packet), 0);
    buffer_free(message);
}

static void serve(loopback *pair) {
    ENetEvent event;
    while (enet_host_service(pair->host, &event, 1) > 0) {
        pair->goodbyes += event.type == ENET_EVENT_TYPE_DISCONNECT;
        if (event.type != ENET_EVENT_TYPE_RECEIVE) {
            continue;
        }
        assert_int_equal(event.packet->data[1], WIRE_HELLO);
        enet_packet_destroy(event.packet);
        pair->hellos++;
        pair->peer = event.peer;
        const wire_type greeting[] = {WIRE_WELCOME, WIRE_CLOCK, WIRE_SELF};
        for (size_t i = 0; i < COUNT_OF(greeting); i++) {
            buffer message = {0};
            sample_server_message(greeting[i] - WIRE_WELCOME, &message);
            send_and_empty(event.peer, &message);
        }
    }
}

static void run_until(loopback *pair, terrane_state state) {
    const int64_t end_us = terrane_now_us() + PATIENCE_US;
    while (terrane_client_state(pair->client) != state && terrane_now_us() < end_us) {
        serve(pair);
        terrane_client_wait(pair->client, 1);
        terrane_client_update(pair->client, terrane_now_us());
    }
    assert_int_equal(terrane_client_state(pair->client), state);
}

static int log_in(void **state) {
    loopback *pair = *state = memory_zeroed(1, sizeof *pair);
    ENetAddress bound = {0};
    assert_int_equal(enet_address_set_host_ip(&bound, "127.0.0.1"), 0);
    pair->host = enet_host_create(&bound, 4, WIRE_CHANNELS, 0, 0);
    assert_non_null(pair->host);
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%u", pair->host->address.port);
    terrane_client_def def = terrane_client_def_default();
    def.address = address;
    def.account = "ada";
    assert_int_equal(terrane_client_create(&def, &pair->client), TERRANE_OK);
    run_until(pair, TERRANE_PLAYING);
    return 0;
}

static int log_out(void **state) {
    loopback *pair = *state;
    terrane_client_destroy(pair->client);
    enet_host_destroy(pair->host);
    free(pair);
    return 0;
}

static void a_client_asks_for_small_datagrams_and_no_throttle_and_says_goodbye(void **state) {
    loopback *pair = *state;
    assert_int_equal(pair->peer->mtu, WIRE_MTU_BYTES);
    assert_int_equal(pair->peer->packetThrottleDeceleration, 0);
    terrane_client_destroy(pair->client);
    pair->client = NULL;
    for (int i = 0; i < 5000 && pair->goodbyes == 0; i++) {
        serve(pair);
    }
    assert_int_equal(pair->goodbyes, 1);
}

static void the_disconnect_data_decides_whether_a_client_comes_back(void **state) {
    loopback *pair = *state;
    enet_peer_disconnect_now(pair->peer, TERRANE_REASON_STOPPING);
    run_until(pair, TERRANE_RECONNECTING);
    run_until(pair, TERRANE_PLAYING);
    assert_int_equal(pair->hellos, 2);
    enet_peer_disconnect_now(pair->peer, TERRANE_REASON_REPLACED);
    run_until(pair, TERRANE_CLOSED);
    assert_int_equal(terrane_client_reason(pair->client), TERRANE_REASON_REPLACED);
}

static void a_step_of_enets_clock_is_undone(void **state) {
    loopback *pair = *state;
    const uint32_t hour_ms = 3600000;
    for (int direction = -1; direction <= 1; direction += 2) {
        const uint32_t before_ms = enet_time_get();
        enet_time_set(before_ms + (uint32_t)direction * hour_ms);
        terrane_client_update(pair->client, terrane_now_us());
        assert_in_range((uint32_t)(enet_time_get() - before_ms + 1000), 0, hour_ms / 2);
    }
}

static void a_bad_address_or_account_is_refused_at_creation(void **state) {
    (void)state;
    const char *addresses[] = {
        NULL, "", "127.0.0.1", ":80", "127.0.0.1:", "127.0.0.1:0", "127.0.0.1:65536", "127.0.0.1:-1", "127.0.0.1:8x"};
    terrane_client *client = NULL;
    terrane_client_def def = terrane_client_def_default();
    def.account = "ada";
    for (size_t i = 0; i < COUNT_OF(addresses); i++) {
        def.address = addresses[i];
        assert_int_equal(terrane_client_create(&def, &client), TERRANE_ERR_INVALID);
    }
    def.address = "127.0.0.1:1"; /* Nothing is sent before the first update. */
    const char *accounts[] = {NULL, "", "\xff", "12345678901234567890123456789012345678901234567890123456789012345"};
    for (size_t i = 0; i < COUNT_OF(accounts); i++) {
        def.account = accounts[i];
        assert_int_equal(terrane_client_create(&def, &client), TERRANE_ERR_INVALID);
    }
    assert_null(client);
}

static void never_called(void) {
    fail();
}

static void a_definition_from_a_later_version_is_refused(void **state) {
    (void)state;
    terrane_client *client = NULL;
    terrane_client_def plain = terrane_client_def_default();
    plain.address = "127.0.0.1:1";
    plain.account = "ada";
    terrane_client_def with_option = plain, with_callback = plain;
    with_option.reserved[COUNT_OF(plain.reserved) - 1] = 1;
    with_callback.callbacks.reserved[0] = never_called;
    assert_int_equal(terrane_client_create(&with_option, &client), TERRANE_ERR_INVALID);
    assert_int_equal(terrane_client_create(&with_callback, &client), TERRANE_ERR_INVALID);
    assert_int_equal(terrane_client_create(&plain, &client), TERRANE_OK);
    terrane_client_destroy(client);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, log_in, log_out)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_client_asks_for_small_datagrams_and_no_throttle_and_says_goodbye),
        TEST(the_disconnect_data_decides_whether_a_client_comes_back),
        TEST(a_step_of_enets_clock_is_undone),
        cmocka_unit_test(a_bad_address_or_account_is_refused_at_creation),
        cmocka_unit_test(a_definition_from_a_later_version_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
