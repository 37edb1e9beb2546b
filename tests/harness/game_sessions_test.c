/* Logins, replies, and clients that misbehave. */
#include <inttypes.h>

#include "plain.h"
#include "traffic.h"

static size_t players_of(const harness *rig) {
    return world_get_stats(game_world(harness_game(rig))).players;
}

static int64_t coins_of(const harness_client *who) {
    return harness_prop(who, harness_player_id(who), "coins").as.integer;
}

static void expect_refusal(harness *rig, raw_client *raw, terrane_reason reason, const char *words) {
    HARNESS_AWAIT(rig, raw_receive(raw)->closed);
    assert_int_equal(raw->close_code, reason);
    assert_int_equal(raw->seen.refusal, reason);
    testing_assert_contains(raw->seen.refusal_text.text, words);
    raw_free(raw);
}

static void raw_play(harness *rig, raw_client *raw, const char *account) {
    raw_login(rig, raw, account, 99);
    HARNESS_AWAIT(rig, raw_receive(raw)->seen.count[WIRE_WELCOME] > 0);
}

static void assert_undisturbed(harness *rig, harness_client *who) {
    harness_run(rig, 5);
    assert_int_equal(players_of(rig), 1);
    assert_int_equal(harness_act(rig, who, (terrane_action){.name = "earn"}).outcome, TERRANE_DONE);
    assert_int_equal(terrane_client_stats(who->client).reconnects, 0);
    harness_assert_view_is_true(rig, who);
}

static void a_reply_waits_for_the_commit_and_movement_does_not(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann");
    fake_disk_set_faults(harness_disk(rig), (fake_disk_faults){.commit_delay_percent = 100});
    assert_int_equal(terrane_client_act(ann->client, &(terrane_action){.name = "earn"}, NULL), TERRANE_OK);
    ann->input.x_units = METRES(1);
    harness_run(rig, 21);
    assert_int_equal(ann->replies.count, 0);
    assert_int_equal(terrane_position_units(terrane_client_player(ann->client).confirmed.position).x, METRES(84));
    fake_disk_set_faults(harness_disk(rig), (fake_disk_faults){0});
    HARNESS_AWAIT(rig, ann->replies.count == 1);
    assert_int_equal(ann->replies.items[0].outcome, TERRANE_DONE);
}

/* The connection or the server is lost at each step of an action's way in turn, and the client repeats it. */
static void check_repeats(harness *rig, bool crash) {
    harness_client *ann = harness_join(rig, "ann");
    fake_line_set_faults(ann->line, (fake_line_faults){.delay_us = 20000});
    for (int steps = 0; steps < 14; steps++) {
        uint32_t request = 0;
        assert_int_equal(terrane_client_act(ann->client, &(terrane_action){.name = "earn"}, &request), TERRANE_OK);
        for (int i = 0; i < steps; i++) {
            harness_step(rig);
        }
        if (crash) {
            harness_crash(rig);
            harness_start(rig);
        } else {
            fake_line_cut(ann->line);
        }
        HARNESS_AWAIT(rig, terrane_client_state(ann->client) == TERRANE_RECONNECTING);
        harness_await_view(rig, ann);
        HARNESS_AWAIT(rig, harness_find_reply(ann, request));
        assert_int_equal(harness_find_reply(ann, request)->outcome, TERRANE_DONE);
        assert_int_equal(harness_find_reply(ann, request)->result.as.integer, steps + 1);
        assert_int_equal(coins_of(ann), steps + 1);
    }
}

static void a_repeat_after_a_reconnect_has_no_second_effect(void **state) {
    check_repeats(*state, false);
}

static void a_repeat_after_a_crash_has_no_second_effect(void **state) {
    check_repeats(*state, true);
}

static void a_second_login_takes_over_what_the_first_had(void **state) {
    harness *rig = *state;
    harness_client *first = harness_join(rig, "ann"), *bob = harness_join(rig, "bob");
    harness_act(rig, first, (terrane_action){.name = "earn"});
    harness_teleport(rig, first, 100, -20);
    harness_client *second = harness_join(rig, "ann");
    assert_int_equal(terrane_client_state(first->client), TERRANE_CLOSED);
    assert_int_equal(terrane_client_reason(first->client), TERRANE_REASON_REPLACED);
    assert_int_equal(coins_of(second), 1);
    assert_int_equal(terrane_position_units(terrane_client_player(second->client).confirmed.position).z, METRES(-20));
    assert_int_equal(players_of(rig), 2);
    harness_assert_view_is_true(rig, bob);
}

static void a_return_while_the_logout_is_being_saved_finds_all_that_the_player_had(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann");
    harness_act(rig, ann, (terrane_action){.name = "earn"});
    fake_disk_set_faults(harness_disk(rig), (fake_disk_faults){.commit_delay_percent = 100});
    ann->input.x_units = METRES(0.5);
    harness_run(rig, 10);
    ann->input.x_units = 0;
    harness_run(rig, 5);
    const terrane_position left_at = terrane_client_player(ann->client).confirmed.position;
    assert_true(terrane_position_units(left_at).x > METRES(4));
    harness_drop(rig, ann);
    harness_run(rig, 2);
    ann = harness_connect(rig, "ann");
    harness_run(rig, 10);
    fake_disk_set_faults(harness_disk(rig), (fake_disk_faults){0});
    harness_await_view(rig, ann);
    assert_int_equal(coins_of(ann), 1);
    assert_true(terrane_position_equal(terrane_client_player(ann->client).confirmed.position, left_at));
    assert_int_equal(players_of(rig), 1);
}

static void of_logins_at_once_on_a_slow_disk_the_last_one_plays(void **state) {
    harness *rig = *state;
    fake_disk_set_faults(harness_disk(rig), (fake_disk_faults){.read_delay_percent = 80, .commit_delay_percent = 90});
    const harness_client *first = harness_connect(rig, "ann"), *second = harness_connect(rig, "ann");
    const harness_client *third = harness_join(rig, "ann");
    assert_int_equal(terrane_client_reason(first->client), TERRANE_REASON_REPLACED);
    assert_int_equal(terrane_client_reason(second->client), TERRANE_REASON_REPLACED);
    assert_int_equal(players_of(rig), 1);
    harness_assert_view_is_true(rig, third);
}

static void a_name_made_to_share_a_fast_hash_does_not_displace_a_player(void **state) {
    harness *rig = *state;
    static const char twin[] = "bob2a73fifVLGoGA";
    assert_int_equal(id_placed(twin), id_placed("ann"));
    harness_client *ann = harness_join(rig, "ann");
    harness_drop(rig, harness_join(rig, twin));
    assert_undisturbed(rig, ann);
}

static void a_client_that_drops_while_logging_in_leaves_no_ghost(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann");
    for (int steps = 0; steps < 15; steps++) {
        raw_client raw;
        raw_login(rig, &raw, "bob", 99);
        for (int i = 0; i < steps; i++) {
            harness_step(rig);
        }
        raw_free(&raw);
    }
    assert_undisturbed(rig, ann);
    assert_null(terrane_client_object(ann->client, id_player("bob")));
}

static void a_full_server_refuses_newcomers_but_not_a_players_own_return(void **state) {
    (void)state;
    harness_def def = plain_def();
    def.max_players = 1;
    harness *rig = harness_create(def);
    harness_join(rig, "ann");
    raw_client raw;
    raw_login(rig, &raw, "bob", 99);
    expect_refusal(rig, &raw, TERRANE_REASON_FULL, "full");
    harness_drop(rig, harness_join(rig, "ann"));
    harness_join(rig, "bob");
    harness_destroy(rig);
}

static void another_version_is_refused_with_both_numbers(void **state) {
    raw_client raw;
    raw_connect(*state, &raw);
    raw_send_hello(&raw, &(wire_hello){.version = 77, .account = "ann"});
    expect_refusal(*state, &raw, TERRANE_REASON_VERSION, "version 1 of the protocol, and the client version 77");
}

static void a_name_must_be_printable_in_any_script(void **state) {
    harness *rig = *state;
    const char *bad[] = {"", " ann", "ann ", "a\nb", "\x1b[2J", "a\x7f", "a\xc2\x85", "a\xe2\x80\x8b", "\xef\xbb\xbfz"};
    raw_client raw;
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        raw_login(rig, &raw, bad[i], 99);
        expect_refusal(rig, &raw, TERRANE_REASON_BAD_NAME, "name");
    }
    const char *good[] = {"Ann Lee", "Zoë", "山田", "%s\"🙂"};
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        const harness_client *who = harness_join(rig, good[i]);
        assert_string_equal(terrane_client_object(who->client, harness_player_id(who))->name, good[i]);
    }
}

static void a_connection_that_never_says_hello_is_closed_after_ten_seconds(void **state) {
    raw_client raw;
    raw_connect(*state, &raw);
    harness_run(*state, 198);
    assert_false(raw_receive(&raw)->closed);
    harness_run(*state, 4);
    assert_true(raw_receive(&raw)->closed);
    expect_refusal(*state, &raw, TERRANE_REASON_SLOW, "hello");
}

static void a_message_out_of_place_costs_its_sender_the_connection(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann");
    raw_client raw;
    raw_connect(rig, &raw);
    raw_send_act(&raw, 1, "earn");
    expect_refusal(rig, &raw, TERRANE_REASON_MALFORMED, "before the login");

    raw_login(rig, &raw, "bob", 99);
    raw_send_act(&raw, 1, "earn"); /* After the hello, but before the welcome. */
    expect_refusal(rig, &raw, TERRANE_REASON_MALFORMED, "before the login");

    raw_play(rig, &raw, "bob");
    raw_send_hello(&raw, &(wire_hello){.version = TERRANE_PROTOCOL_VERSION, .account = "ann"});
    expect_refusal(rig, &raw, TERRANE_REASON_MALFORMED, "second hello");

    raw_play(rig, &raw, "bob");
    buffer packet = {0};
    wire_encode_act(&packet, &(wire_act){.request = 1, .name = "earn"});
    raw.link.send(raw.link.context, WIRE_MOVEMENT, buffer_slice(&packet));
    expect_refusal(rig, &raw, TERRANE_REASON_MALFORMED, "channel");
    buffer_free(&packet);
    assert_undisturbed(rig, ann);
}

static void a_malformed_packet_costs_its_sender_the_connection(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann");
    buffer packets[6] = {{0}}; /* The first stays empty. */
    buffer_append(&packets[1], "\xdd\xff\xff\xff\xff", 5);
    buffer_append(&packets[2], "GET / HTTP/1.1", 14);
    wire_encode_act(&packets[3], &(wire_act){.request = 1, .name = "\xff\xfe"});
    wire_encode_act(&packets[4], &(wire_act){.request = 1, .name = "earn", .arguments = terrane_integer(0)});
    packets[4].size--;
    buffer_append(&packets[4], "\xcb\x7f\xf8\0\0\0\0\0\0", 9); /* NaN in place of the 0. */
    wire_encode_gone(&packets[5], harness_player_id(ann));
    for (size_t i = 0; i < COUNT_OF(packets); i++) {
        raw_client raw;
        raw_play(rig, &raw, "bob");
        raw.link.send(raw.link.context, WIRE_CONTROL, buffer_slice(&packets[i]));
        expect_refusal(rig, &raw, TERRANE_REASON_MALFORMED, "");
        buffer_free(&packets[i]);
    }
    assert_undisturbed(rig, ann);
}

static void a_client_that_floods_is_dropped(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann");
    raw_client raw;
    raw_play(rig, &raw, "bob");
    buffer packet = {0};
    wire_encode_move(&packet, &(wire_move){.first = 1, .count = 1});
    for (int i = 0; i <= NET_PACKET_BURST; i++) {
        raw.link.send(raw.link.context, WIRE_MOVEMENT, buffer_slice(&packet));
    }
    buffer_free(&packet);
    expect_refusal(rig, &raw, TERRANE_REASON_FLOODING, "too many packets");

    raw_play(rig, &raw, "bob");
    for (uint32_t request = 1; request <= PLAYER_MAX_REQUESTS + 1; request++) {
        raw_send_act(&raw, request, "earn");
    }
    expect_refusal(rig, &raw, TERRANE_REASON_FLOODING, "too many actions");
    assert_undisturbed(rig, ann);
}

static void a_client_that_never_acknowledges_is_dropped_at_the_limit(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann");
    raw_client raw;
    raw_play(rig, &raw, "bob");
    const terrane_id sign = harness_spawn(rig, "sign", 70, 70);
    int changes = 0;
    for (; raw.seen.refusal == TERRANE_REASON_NONE && changes < 600; changes++) {
        harness_admin(rig, "set %" PRIu64 " words=a%07999d", sign, changes);
    }
    assert_in_range(changes, 515, 526); /* 4 MiB at a little over 8,000 bytes each. */
    expect_refusal(rig, &raw, TERRANE_REASON_SLOW, "acknowledge");
    assert_undisturbed(rig, ann);
}

static void a_stop_tells_the_players_and_saves_where_they_stand(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann");
    ann->input.z_units = METRES(1);
    harness_run(rig, 7);
    ann->input.z_units = 0;
    harness_run(rig, 1);
    game_stop(harness_game(rig));
    raw_client raw;
    raw_connect(rig, &raw);
    expect_refusal(rig, &raw, TERRANE_REASON_STOPPING, "stopping");
    assert_int_equal(terrane_client_reason(ann->client), TERRANE_REASON_STOPPING);
    harness_stop(rig);
    harness_drop(rig, ann);

    harness_start(rig);
    ann = harness_join(rig, "ann");
    assert_int_equal(terrane_position_units(terrane_client_player(ann->client).confirmed.position).z, METRES(71));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PLAIN_TEST(a_reply_waits_for_the_commit_and_movement_does_not),
        PLAIN_TEST(a_repeat_after_a_reconnect_has_no_second_effect),
        PLAIN_TEST(a_repeat_after_a_crash_has_no_second_effect),
        PLAIN_TEST(a_second_login_takes_over_what_the_first_had),
        PLAIN_TEST(a_return_while_the_logout_is_being_saved_finds_all_that_the_player_had),
        PLAIN_TEST(of_logins_at_once_on_a_slow_disk_the_last_one_plays),
        PLAIN_TEST(a_name_made_to_share_a_fast_hash_does_not_displace_a_player),
        PLAIN_TEST(a_client_that_drops_while_logging_in_leaves_no_ghost),
        cmocka_unit_test(a_full_server_refuses_newcomers_but_not_a_players_own_return),
        PLAIN_TEST(another_version_is_refused_with_both_numbers),
        PLAIN_TEST(a_name_must_be_printable_in_any_script),
        PLAIN_TEST(a_connection_that_never_says_hello_is_closed_after_ten_seconds),
        PLAIN_TEST(a_message_out_of_place_costs_its_sender_the_connection),
        PLAIN_TEST(a_malformed_packet_costs_its_sender_the_connection),
        PLAIN_TEST(a_client_that_floods_is_dropped),
        PLAIN_TEST(a_client_that_never_acknowledges_is_dropped_at_the_limit),
        PLAIN_TEST(a_stop_tells_the_players_and_saves_where_they_stand),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
