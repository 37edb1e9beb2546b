#include <math.h>
#include <string.h>

#include "stage.h"

static terrane_status act(stage *s, terrane_action action) {
    return terrane_client_act(s->client, &action, NULL);
}

static void open_a_chest(stage *s) {
    assert_int_equal(act(s, (terrane_action){.name = "open", .target = 20}), TERRANE_OK);
}

static void reply(stage *s, uint32_t request, bool ok) {
    wire_encode_reply(&s->out, &(wire_reply){request, ok, terrane_text("so")});
    stage_deliver(s);
}

static void a_client_says_hello_and_plays_once_it_knows_the_world_and_itself(void **state) {
    stage *s = *state;
    assert_null(terrane_client_world(s->client));
    stage_answer(s);
    assert_string_equal(stage_last_sent(s, WIRE_HELLO)->as.hello.account, "ada");
    assert_int_equal(terrane_client_move(s->client, (terrane_input){0}), TERRANE_ERR_NOT_READY);
    assert_int_equal(act(s, (terrane_action){.name = "open"}), TERRANE_ERR_NOT_READY);
    stage_welcome(s, false);
    assert_calls(s, "playing");
    const terrane_world *world = terrane_client_world(s->client);
    assert_string_equal(world->name, "Vale");
    assert_int_equal(world->content_version, UINT64_C(0xfedcba9876543210));
    assert_int_equal(terrane_client_player(s->client).id, PLAYER_ID);
}

static void a_first_attempt_that_nobody_answers_ends_at_the_timeout(void **state) {
    stage *s = *state;
    stage_pass(s, 9999);
    assert_calls(s, "");
    stage_pass(s, 1);
    assert_calls(s, "closed");
    assert_int_equal(terrane_client_reason(s->client), TERRANE_REASON_UNREACHABLE);
}

static void a_refusal_is_given_in_the_servers_words(void **state) {
    stage *s = *state;
    stage_answer(s);
    wire_encode_refuse(&s->out, &(wire_refuse){TERRANE_REASON_FULL, "all 4 places are taken"});
    stage_deliver(s);
    assert_calls(s, "closed");
    assert_int_equal(terrane_client_reason(s->client), TERRANE_REASON_FULL);
    assert_string_equal(terrane_client_reason_text(s->client), "all 4 places are taken");
}

static void a_first_login_is_tried_again_when_its_packets_are_lost(void **state) {
    stage *s = *state;
    stage_answer(s);
    stage_hang_up(s, 0);
    stage_answer(s);
    wire_encode_refuse(&s->out, &(wire_refuse){TERRANE_REASON_SLOW, "no hello came in time"});
    stage_deliver(s);
    assert_int_not_equal(terrane_client_state(s->client), TERRANE_CLOSED);
    stage_answer(s);
    stage_welcome(s, false);
    assert_int_equal(terrane_client_state(s->client), TERRANE_PLAYING);
    assert_int_equal(s->dials, 3);
}

static void a_replaced_client_does_not_fight_for_its_account(void **state) {
    stage *s = *state;
    open_a_chest(s);
    stage_hang_up(s, TERRANE_REASON_REPLACED);
    stage_pass(s, 60000);
    assert_calls(s, "unknown 1, closed");
    assert_int_equal(s->dials, 1);
    testing_assert_contains(terrane_client_reason_text(s->client), "somewhere else");
}

static void a_game_that_stood_still_for_15_s_stays_connected_but_a_silent_server_is_left(void **state) {
    stage *s = *state;
    wire_encode_event(&s->out, &(wire_event){"bell", terrane_text("dong")});
    stage_queue(s, LINK_PACKET, 0);
    stage_pass(s, 15000);
    stage_pass(s, 9999);
    assert_calls(s, "event bell 4");
    stage_pass(s, 1);
    assert_calls(s, "reconnecting");
    assert_int_equal(terrane_client_reason(s->client), TERRANE_REASON_LOST);
}

static void a_reconnect_starts_the_mirror_and_the_inputs_afresh(void **state) {
    stage *s = *state;
    const wire_object tree = sample_object(20, KIND_TREE, place_at(1, 0, 0));
    stage_object(s, sample_object(PLAYER_ID, KIND_PLAYER, place_at(1, 0, 0)));
    stage_cell(s, (terrane_column){0, 0}, &tree, 1);
    stage_ground(s, (terrane_tile){0, 0, 0}, 0);
    terrane_client_move(s->client, (terrane_input){0});
    stage_own_state(s, (wire_own_state){.tick = 5000, .last_input = 1, .body.position = place_at(64, 0, 64)});
    stage_hang_up(s, TERRANE_REASON_STOPPING);
    assert_calls(s, "add player 7, add tree 20, show 0/0/0, reconnecting");
    stage_answer(s);
    assert_int_equal(stage_last_sent(s, WIRE_HELLO)->as.hello.instance, 1234);
    stage_welcome(s, true);
    assert_calls(s, "hide 0/0/0, remove tree 20, remove player 7, playing");
    assert_int_equal(terrane_client_tick(s->client), 100);
    terrane_client_move(s->client, (terrane_input){0});
    assert_int_equal(stage_last_sent(s, WIRE_MOVE)->as.move.first, 1);
    assert_int_equal(terrane_client_stats(s->client).reconnects, 1);
}

static void reconnecting_slows_down_and_gives_up_after_a_minute(void **state) {
    stage *s = *state;
    while (terrane_client_state(s->client) != TERRANE_CLOSED && s->now_us < 100000000) {
        if (s->on_the_line) {
            stage_hang_up(s, 0);
        } else {
            stage_pass(s, 10);
        }
    }
    assert_calls(s, "reconnecting, closed");
    assert_in_range(s->now_us, 60000000, 64000000);
    assert_in_range(s->dials, 15, 36);
}

static void a_client_can_be_told_not_to_reconnect(void **state) {
    (void)state;
    terrane_client_def def = terrane_client_def_default();
    def.reconnect_ms = 0;
    stage *s = stage_create(def);
    stage_answer(s);
    stage_welcome(s, false);
    stage_hang_up(s, 0);
    assert_calls(s, "playing, closed");
    stage_destroy(s);
}

static void after_a_resumed_login_only_the_unanswered_actions_are_sent_again(void **state) {
    stage *s = *state;
    open_a_chest(s);
    open_a_chest(s);
    reply(s, 1, false);
    stage_hang_up(s, 0);
    stage_answer(s);
    const size_t sent = s->sent.count;
    stage_welcome(s, true);
    assert_int_equal(s->sent.count, sent + 1);
    assert_int_equal(stage_last_sent(s, WIRE_ACT)->as.act.request, 2);
    reply(s, 2, true);
    reply(s, 2, true);
    assert_calls(s, "refused 1, reconnecting, playing, done 2");
}

static void after_another_instance_has_played_an_unanswered_action_is_unknown(void **state) {
    stage *s = *state;
    open_a_chest(s);
    stage_hang_up(s, 0);
    stage_answer(s);
    stage_welcome(s, false);
    stage_last_sent(s, WIRE_HELLO);
    assert_calls(s, "reconnecting, unknown 1, playing");
}

static void an_action_is_not_repeated_after_a_login_whose_welcome_was_lost(void **state) {
    stage *s = *state;
    open_a_chest(s);
    stage_hang_up(s, 0);
    stage_answer(s);
    stage_hang_up(s, 0);
    stage_answer(s);
    stage_welcome(s, true);
    stage_last_sent(s, WIRE_HELLO);
    assert_calls(s, "reconnecting, unknown 1, playing");
}

static void an_action_waits_while_the_32nd_before_it_is_unanswered(void **state) {
    stage *s = *state;
    for (int i = 0; i < 32; i++) {
        open_a_chest(s);
    }
    reply(s, 2, true);
    assert_int_equal(act(s, (terrane_action){.name = "open"}), TERRANE_ERR_BUSY);
    reply(s, 1, true);
    uint32_t request = 0;
    assert_int_equal(terrane_client_act(s->client, &(terrane_action){.name = "open"}, &request), TERRANE_OK);
    assert_int_equal(request, 33);
}

static void an_action_that_would_cost_the_connection_is_never_sent(void **state) {
    stage *s = *state;
    char text[1093] = {0};
    memset(text, 'x', sizeof text - 1);
    const terrane_action invalid[] = {
        {.name = NULL},
        {.name = ""},
        {.name = "\xff"},
        {.name = text + sizeof text - 34},
        {.name = "a", .target = UINT64_MAX},
        {.name = "a", .reserved[3] = 1},
        {.name = "a", .arguments = {TERRANE_NUMBER, .as.number = NAN}},
        {.name = "a", .has_pose = true, .position.offset.x = -1},
    };
    for (size_t i = 0; i < COUNT_OF(invalid); i++) {
        assert_int_equal(act(s, invalid[i]), TERRANE_ERR_INVALID);
    }
    assert_int_equal(act(s, (terrane_action){.name = "a", .has_pose = true, .position.cell.y = INT32_MAX}),
                     TERRANE_ERR_RANGE);
    assert_int_equal(act(s, (terrane_action){.name = "a", .arguments = terrane_text(text + 4)}), TERRANE_ERR_RANGE);
    stage_last_sent(s, WIRE_HELLO);
    assert_int_equal(act(s, (terrane_action){.name = "a", .arguments = terrane_text(text + 5)}),
                     TERRANE_OK); /* 1,100 bytes. */
}

static void a_newer_servers_message_is_skipped_but_an_unknown_kind_ends_the_connection(void **state) {
    stage *s = *state;
    buffer_append(&s->out, "\x92\x7f\xc0", 3);
    stage_deliver(s);
    assert_calls(s, "");
    stage_object(s, sample_object(20, 4, place_at(0, 0, 0)));
    assert_calls(s, "closed");
    assert_int_equal(terrane_client_reason(s->client), TERRANE_REASON_BAD_SERVER);
}

/* The sanitizers, and the stage's checks of the link and the callbacks, judge this too. */
static void no_order_of_sound_and_damaged_messages_harms_the_client(void **state) {
    (void)state;
    testing_random random = {6};
    int survivors = 0;
    for (int round = 0; round < 300; round++) {
        stage *s = stage_create(terrane_client_def_default());
        stage_answer(s);
        if (testing_chance(&random, 90)) {
            stage_welcome(s, false);
        }
        for (int i = 0; i < 12 && s->on_the_line; i++) {
            const int64_t first = testing_chance(&random, 10) ? 0 : WIRE_CLOCK - WIRE_WELCOME;
            sample_server_message((size_t)testing_between(&random, first, WIRE_SNAPSHOT - WIRE_WELCOME), &s->out);
            if (testing_chance(&random, 20)) {
                damage(&s->out, &random);
            }
            stage_deliver(s);
            terrane_client_move(s->client, (terrane_input){.x_units = METRE, .z_units = METRE});
        }
        assert_int_equal(s->on_the_line, terrane_client_reason(s->client) == TERRANE_REASON_NONE);
        survivors += s->on_the_line;
        stage_destroy(s);
    }
    assert_in_range(survivors, 1, 299);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DIALLING_TEST(a_client_says_hello_and_plays_once_it_knows_the_world_and_itself),
        DIALLING_TEST(a_first_attempt_that_nobody_answers_ends_at_the_timeout),
        DIALLING_TEST(a_refusal_is_given_in_the_servers_words),
        DIALLING_TEST(a_first_login_is_tried_again_when_its_packets_are_lost),
        PLAYING_TEST(a_replaced_client_does_not_fight_for_its_account),
        PLAYING_TEST(a_game_that_stood_still_for_15_s_stays_connected_but_a_silent_server_is_left),
        PLAYING_TEST(a_reconnect_starts_the_mirror_and_the_inputs_afresh),
        PLAYING_TEST(reconnecting_slows_down_and_gives_up_after_a_minute),
        cmocka_unit_test(a_client_can_be_told_not_to_reconnect),
        PLAYING_TEST(after_a_resumed_login_only_the_unanswered_actions_are_sent_again),
        PLAYING_TEST(after_another_instance_has_played_an_unanswered_action_is_unknown),
        PLAYING_TEST(an_action_is_not_repeated_after_a_login_whose_welcome_was_lost),
        PLAYING_TEST(an_action_waits_while_the_32nd_before_it_is_unanswered),
        PLAYING_TEST(an_action_that_would_cost_the_connection_is_never_sent),
        PLAYING_TEST(a_newer_servers_message_is_skipped_but_an_unknown_kind_ends_the_connection),
        cmocka_unit_test(no_order_of_sound_and_damaged_messages_harms_the_client),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
