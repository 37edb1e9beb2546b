#include "stage.h"

static const terrane_input east = {.x_units = METRE};

static void step_east(stage *s, int count) {
    for (int i = 0; i < count; i++) {
        assert_int_equal(terrane_client_move(s->client, east), TERRANE_OK);
    }
}

static wire_own_state state_at(uint64_t tick, uint32_t last_input, uint8_t teleports, double x_m) {
    return (wire_own_state){.tick = tick,
                            .last_input = last_input,
                            .teleports = teleports,
                            .body = {.position = place_at(x_m, 0, 64), .footing = TERRANE_ON_GROUND}};
}

static void confirm(stage *s, uint64_t tick, uint32_t last_input, uint8_t teleports, double x_m) {
    stage_own_state(s, state_at(tick, last_input, teleports, x_m));
}

static void assert_player(const stage *s, double confirmed_x_m, double predicted_x_m, uint32_t pending) {
    const terrane_player player = terrane_client_player(s->client);
    assert_place(player.confirmed.position, confirmed_x_m, 0, 64);
    assert_place(player.predicted.position, predicted_x_m, 0, 64);
    assert_int_equal(player.pending_inputs, pending);
}

static uint64_t corrections(const stage *s) {
    return terrane_client_stats(s->client).corrections;
}

static void inputs_show_at_once_and_are_repeated_until_confirmed(void **state) {
    stage *s = *state;
    stage_ground(s, (terrane_tile){0, 0, 0}, 0);
    step_east(s, 3);
    assert_player(s, 64, 67, 3);
    confirm(s, 102, 2, 0, 66);
    confirm(s, 101, 1, 0, 65); /* Late. */
    assert_player(s, 66, 67, 1);
    stage_pass(s, 100);
    const wire_move *move = &stage_last_sent(s, WIRE_MOVE)->as.move;
    assert_true(move->first == 3 && move->count == 1);
    confirm(s, 103, 3, 0, 67);
    const size_t sent = s->sent.count;
    stage_pass(s, 1000);
    assert_int_equal(s->sent.count, sent);
    assert_int_equal(corrections(s), 0);
}

static void a_disagreement_is_one_correction_and_the_pending_inputs_are_replayed(void **state) {
    stage *s = *state;
    stage_ground(s, (terrane_tile){0, 0, 0}, 0);
    step_east(s, 3);
    confirm(s, 101, 1, 0, 64.5);
    assert_player(s, 64.5, 66.5, 2);
    confirm(s, 102, 2, 0, 65.5);
    assert_int_equal(corrections(s), 1);
}

static void without_ground_inputs_are_still_sent_and_prediction_catches_up_later(void **state) {
    stage *s = *state;
    step_east(s, 3);
    assert_int_equal(stage_last_sent(s, WIRE_MOVE)->as.move.count, 3);
    confirm(s, 101, 1, 0, 65);
    assert_player(s, 65, 65, 2);
    stage_ground(s, (terrane_tile){0, 0, 0}, 0);
    assert_player(s, 65, 67, 2);
    assert_int_equal(corrections(s), 0);
}

static void the_33rd_pending_input_must_wait(void **state) {
    stage *s = *state;
    step_east(s, 32);
    assert_int_equal(terrane_client_move(s->client, east), TERRANE_ERR_BUSY);
    confirm(s, 101, 1, 0, 65);
    step_east(s, 1);
}

static void a_teleport_is_told_once_whichever_channel_brings_it_first(void **state) {
    stage *s = *state;
    confirm(s, 102, 0, 1, 900);
    wire_encode_self(&s->out, &(wire_self){state_at(101, 0, 1, 900), {.speed_units = 5, .ghost = true}});
    stage_deliver(s);
    assert_calls(s, "teleport");
    assert_int_equal(terrane_client_player(s->client).move.speed_units, 5);
    wire_encode_self(&s->out, &(wire_self){state_at(103, 0, 2, 800), {.speed_units = 5, .ghost = true}});
    stage_deliver(s);
    confirm(s, 102, 0, 1, 900);
    confirm(s, 103, 0, 2, 800);
    assert_calls(s, "teleport");
    assert_player(s, 800, 800, 0);
    assert_int_equal(corrections(s), 0);
}

static void a_server_that_confirms_an_input_never_sent_is_left(void **state) {
    stage *s = *state;
    step_east(s, 1);
    confirm(s, 101, 2, 0, 66);
    assert_int_equal(terrane_client_reason(s->client), TERRANE_REASON_BAD_SERVER);
}

static void the_origin_moves_to_the_players_cell_past_2_km_and_not_back_and_forth(void **state) {
    stage *s = *state;
    confirm(s, 101, 0, 0, -1998); /* 1,999.02 m from the origin. */
    assert_calls(s, "");
    confirm(s, 102, 0, 0, -1999); /* 2,000.02 m. */
    assert_calls(s, "rebase -2048 0 0");
    confirm(s, 103, 0, 0, -1000);
    assert_calls(s, "");
    assert_place(terrane_client_origin(s->client), -2048, 0, 0);
}

static void far_out_a_local_position_keeps_its_smallest_step(void **state) {
    stage *s = *state;
    confirm(s, 101, 0, 1, 900000001);
    assert_calls(s, "rebase 900000000 0 0, teleport");
    float metres[3];
    terrane_client_local(s->client, place_at(900000001 + 1.0 / 65536, -3, 64), metres);
    assert_true(metres[0] == 1 + 1.0F / 65536 && metres[1] == -3 && metres[2] == 64);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PLAYING_TEST(inputs_show_at_once_and_are_repeated_until_confirmed),
        PLAYING_TEST(a_disagreement_is_one_correction_and_the_pending_inputs_are_replayed),
        PLAYING_TEST(without_ground_inputs_are_still_sent_and_prediction_catches_up_later),
        PLAYING_TEST(the_33rd_pending_input_must_wait),
        PLAYING_TEST(a_teleport_is_told_once_whichever_channel_brings_it_first),
        PLAYING_TEST(a_server_that_confirms_an_input_never_sent_is_left),
        PLAYING_TEST(the_origin_moves_to_the_players_cell_past_2_km_and_not_back_and_forth),
        PLAYING_TEST(far_out_a_local_position_keeps_its_smallest_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
