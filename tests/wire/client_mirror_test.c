#include "stage.h"

static const terrane_column home = {0, 0}, west = {-1, 0};
static const terrane_tile home_tile = {0, 0, 0};

static wire_object walker(terrane_id id, double x_m, uint16_t slot, uint64_t tick) {
    wire_object thing = sample_object(id, KIND_PLAYER, place_at(x_m, 0, 0));
    thing.moving = true;
    thing.slot = slot;
    thing.tick = tick;
    return thing;
}

static void send_step(stage *s, uint64_t tick, uint16_t slot, double x_m) {
    const terrane_body body = {.position = place_at(x_m, 0, 0)};
    snapshot_writer writer = snapshot_begin(&s->out, &(wire_own_state){tick, .body.position = place_at(64, 0, 64)});
    const snapshot_mover mover = {snapshot_record_encode(body, true), slot};
    snapshot_add_cell(&writer, terrane_position_column(body.position), &mover, 1);
    snapshot_finish(&writer);
    stage_deliver(s);
}

static void send_gone(stage *s, terrane_id id) {
    wire_encode_gone(&s->out, id);
    stage_deliver(s);
}

static void drop_cell(stage *s, terrane_column column) {
    wire_encode_drop_cell(&s->out, column);
    stage_deliver(s);
}

static void drop_ground(stage *s, terrane_tile tile) {
    wire_encode_drop_ground(&s->out, tile);
    stage_deliver(s);
}

static void assert_at(const stage *s, terrane_id id, double x_m) {
    const terrane_object *object = terrane_client_object(s->client, id);
    assert_non_null(object);
    assert_place(object->position, x_m, 0, 0);
}

static terrane_value prop_of(const stage *s, terrane_id id, const char *name) {
    return terrane_client_prop(s->client, terrane_client_object(s->client, id), name);
}

static void a_near_tile_is_whole_once_its_ground_and_its_last_chunk_are_there(void **state) {
    stage *s = *state;
    assert_int_equal(terrane_client_missing_tiles(s->client), 3);
    stage_ground(s, home_tile, 0);
    stage_cell(s, west, NULL, 0);
    const wire_object tree = sample_object(20, KIND_TREE, place_at(1, 0, 0));
    wire_encode_cell(&s->out, home, &tree, 1);
    s->out.data[4] = 0xc2; /* Not the last. */
    stage_deliver(s);
    assert_calls(s, "add tree 20");
    stage_cell(s, home, NULL, 0);
    stage_ground(s, (terrane_tile){0, -1, 0}, 0);
    stage_ground(s, (terrane_tile){1, 0, 0}, 0);
    stage_far(s, (terrane_tile){1, 0, 0});
    assert_calls(s, "show 0/0/0, show 0/-1/0, show 1/0/0");
    assert_int_equal(terrane_client_missing_tiles(s->client), 1);
    const terrane_residency residency = terrane_client_residency(s->client);
    assert_true(residency.has(residency.context, home_tile));
    assert_false(residency.has(residency.context, (terrane_tile){2, 0, 0}));
}

static void a_tile_that_leaves_and_returns_ends_whole_however_the_channels_interleave(void **state) {
    stage *s = *state;
    const wire_object tree = sample_object(20, KIND_TREE, place_at(1, 0, 0));
    stage_ground(s, home_tile, 0);
    stage_cell(s, home, &tree, 1);
    assert_calls(s, "add tree 20, show 0/0/0");
    drop_cell(s, home);
    stage_cell(s, home, &tree, 1);
    drop_ground(s, home_tile);
    stage_ground(s, home_tile, 0);
    assert_calls(s, "hide 0/0/0, remove tree 20, add tree 20, show 0/0/0");
    drop_ground(s, home_tile);
    assert_calls(s, ""); /* Its parent may be brought up to date just before drop_cell. */
    drop_cell(s, home);
    stage_cell(s, home, &tree, 1);
    stage_ground(s, home_tile, 0);
    assert_calls(s, "hide 0/0/0, remove tree 20, add tree 20, show 0/0/0");
}

static void ground_and_snapshots_that_overtake_the_welcome_do_no_harm(void **state) {
    stage *s = *state;
    stage_answer(s);
    stage_ground(s, (terrane_tile){2, 0, 0}, 0);
    send_step(s, 101, 0, 1);
    assert_calls(s, "");
    stage_welcome(s, false);
    stage_far(s, (terrane_tile){2, 0, 0});
    assert_calls(s, "playing, show 2/0/0");
}

static void a_mover_whose_last_step_is_lost_or_late_rests_where_the_server_says(void **state) {
    stage *s = *state;
    stage_cell(s, home, (wire_object[]){walker(20, 1, 3, 100)}, 1);
    send_step(s, 101, 3, 2);
    assert_at(s, 20, 2);
    stage_object(s, sample_object(20, KIND_PLAYER, place_at(4.0001, 0, 0)));
    send_step(s, 102, 3, 3);
    assert_at(s, 20, 4.0001);
    assert_false(terrane_client_object(s->client, 20)->moving);
    assert_calls(s, "add player 20, change 20, change 20");
}

static void a_step_before_its_object_or_after_its_removal_is_ignored(void **state) {
    stage *s = *state;
    send_step(s, 101, 3, 2);
    stage_cell(s, home, NULL, 0);
    send_step(s, 102, 3, 2);
    stage_object(s, walker(20, 1, 3, 100));
    send_gone(s, 20);
    send_step(s, 103, 3, 2);
    assert_calls(s, "add player 20, remove player 20");
}

static void a_step_of_a_slots_earlier_holder_does_not_move_the_next(void **state) {
    stage *s = *state;
    stage_cell(s, home, (wire_object[]){walker(20, 1, 3, 100)}, 1);
    send_gone(s, 20);
    stage_object(s, walker(21, 50, 3, 150));
    send_step(s, 105, 3, 2);
    send_step(s, 150, 3, 2);
    assert_at(s, 21, 50);
    send_step(s, 151, 3, 51);
    assert_at(s, 21, 51);
}

static void a_late_object_message_brings_its_news_without_pulling_a_mover_back(void **state) {
    stage *s = *state;
    stage_cell(s, home, (wire_object[]){walker(20, 1, 3, 100)}, 1);
    send_step(s, 105, 3, 6);
    wire_object renamed = walker(20, 3, 3, 102);
    renamed.name = "bob";
    stage_object(s, renamed);
    send_step(s, 104, 3, 5);
    assert_at(s, 20, 6);
    assert_string_equal(terrane_client_object(s->client, 20)->name, "bob");
}

static void an_object_that_crosses_a_border_belongs_to_the_new_cell_alone(void **state) {
    stage *s = *state;
    stage_cell(s, home, (wire_object[]){walker(20, 1, 3, 100), walker(21, 1, 4, 100)}, 2);
    stage_cell(s, west, NULL, 0);
    stage_object(s, walker(20, -1, 0, 101));
    send_step(s, 102, 3, 9);
    assert_at(s, 20, -1);
    drop_cell(s, home);
    send_step(s, 103, 0, -2);
    assert_at(s, 20, -2);
    stage_object(s, walker(20, 1, 3, 104)); /* Into a cell that is not in view. */
    assert_calls(s, "add player 20, add player 21, change 20, remove player 21, change 20, remove player 20");
}

static void the_player_follows_its_confirmed_body_and_outlasts_its_cell(void **state) {
    stage *s = *state;
    stage_object(s, sample_object(PLAYER_ID, KIND_PLAYER, place_at(1, 0, 0)));
    stage_cell(s, home, (wire_object[]){walker(PLAYER_ID, 1, 3, 99)}, 1);
    send_step(s, 101, 3, 2);
    drop_cell(s, home);
    send_gone(s, PLAYER_ID);
    stage_own_state(s, (wire_own_state){.tick = 102, .body.position = place_at(-500, 0, 0)});
    assert_at(s, PLAYER_ID, -500);
    assert_calls(s, "add player 7, change 7");
}

static void a_prop_is_the_sent_value_or_else_the_initial_one_unless_it_is_restricted(void **state) {
    stage *s = *state;
    wire_object chest = sample_object(20, KIND_CHEST, place_at(1, 0, 0));
    chest.props = (wire_prop[]){{PROP_OPENED, terrane_flag(true), 0}, {PROP_ITEMS, terrane_integer(3), 0}};
    chest.prop_count = 2;
    stage_cell(s, home, &chest, 1);
    assert_true(terrane_value_equal(prop_of(s, 20, "opened"), terrane_flag(true)));
    assert_true(terrane_value_equal(prop_of(s, 20, "items"), terrane_integer(3)));
    chest.prop_count = 0;
    stage_object(s, chest);
    assert_true(terrane_value_equal(prop_of(s, 20, "opened"), terrane_flag(false)));
    assert_int_equal(prop_of(s, 20, "items").type, TERRANE_NIL);
    assert_int_equal(prop_of(s, 20, "colour").type, TERRANE_NIL);
    assert_int_equal(prop_of(s, 99, "opened").type, TERRANE_NIL);
}

static void a_prop_with_a_rate_follows_the_ticks_and_the_jumps_of_world_time(void **state) {
    stage *s = *state;
    wire_object camp = sample_object(20, KIND_CAMP, place_at(1, 0, 0));
    camp.props = &(wire_prop){PROP_RESOURCES, terrane_integer(50), 10000000};
    camp.prop_count = 1;
    stage_cell(s, home, &camp, 1);
    assert_int_equal(prop_of(s, 20, "resources").as.integer, 40); /* At 60 s. */
    send_step(s, 199, 0, 0);
    assert_int_equal(prop_of(s, 20, "resources").as.integer, 40);
    send_step(s, 200, 0, 0);
    assert_int_equal(prop_of(s, 20, "resources").as.integer, 39);
    wire_encode_clock(&s->out, &(wire_clock){.tick = 180, .now_us = 159000000, .step_us = TERRANE_TICK_US});
    stage_deliver(s);
    assert_int_equal(terrane_client_world_time_us(s->client), 160000000);
    assert_int_equal(prop_of(s, 20, "resources").as.integer, 20);
    wire_encode_clock(&s->out, &(wire_clock){.tick = 190, .step_us = INT64_MAX});
    stage_deliver(s);
    assert_int_equal(terrane_client_world_time_us(s->client), INT64_MAX);
}

static void the_nearest_of_a_kind_is_never_the_player(void **state) {
    stage *s = *state;
    const wire_object things[] = {walker(PLAYER_ID, 0, 0, 0), sample_object(20, KIND_TREE, place_at(70, 0, 64)),
                                  sample_object(21, KIND_TREE, place_at(60, 0, 64)),
                                  sample_object(22, KIND_CHEST, place_at(66, 0, 64))};
    stage_cell(s, home, things, COUNT_OF(things));
    const terrane_position here = place_at(64, 0, 64);
    assert_int_equal(terrane_client_nearest(s->client, "tree", here)->id, 21);
    assert_int_equal(terrane_client_nearest(s->client, NULL, here)->id, 22);
    assert_null(terrane_client_nearest(s->client, "player", here));
}

/* Each of 40 ids is somewhere in four cells, or nowhere, while cells come and go. */
static void after_any_run_of_changes_the_mirror_is_what_a_plain_model_says(void **state) {
    stage *s = *state;
    enum { IDS = 40, FIRST_ID = 20, NOWHERE = 1000 };
    testing_random random = {5};
    bool held[4] = {false};
    int64_t x_m[IDS];
    for (size_t i = 0; i < IDS; i++) {
        x_m[i] = NOWHERE;
    }
    for (uint64_t tick = 101; tick < 3000; tick++) {
        const uint16_t i = (uint16_t)testing_between(&random, 0, IDS - 1);
        const int64_t to_m = testing_between(&random, 0, 511), cell = to_m / 128,
                      dice = testing_between(&random, 0, 19);
        if (dice < 3) {
            stage_cell(s, (terrane_column){(int32_t)cell, 0}, NULL, 0);
            held[cell] = true;
        } else if (dice == 3) {
            drop_cell(s, (terrane_column){(int32_t)cell, 0});
            held[cell] = false;
        } else if (dice == 4) {
            send_gone(s, FIRST_ID + i);
            x_m[i] = NOWHERE;
        } else if (dice < 12) {
            stage_object(s, walker(FIRST_ID + i, (double)to_m, i, tick));
            x_m[i] = to_m;
        } else {
            send_step(s, tick, i, (double)to_m);
            x_m[i] = x_m[i] / 128 == cell ? to_m : x_m[i];
        }
        size_t count = 0;
        for (size_t j = 0; j < IDS; j++) {
            if (x_m[j] != NOWHERE && held[x_m[j] / 128]) {
                assert_at(s, FIRST_ID + j, (double)x_m[j]);
                count++;
            } else {
                x_m[j] = NOWHERE;
            }
        }
        assert_int_equal(terrane_client_object_count(s->client), count);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PLAYING_TEST(a_near_tile_is_whole_once_its_ground_and_its_last_chunk_are_there),
        PLAYING_TEST(a_tile_that_leaves_and_returns_ends_whole_however_the_channels_interleave),
        DIALLING_TEST(ground_and_snapshots_that_overtake_the_welcome_do_no_harm),
        PLAYING_TEST(a_mover_whose_last_step_is_lost_or_late_rests_where_the_server_says),
        PLAYING_TEST(a_step_before_its_object_or_after_its_removal_is_ignored),
        PLAYING_TEST(a_step_of_a_slots_earlier_holder_does_not_move_the_next),
        PLAYING_TEST(a_late_object_message_brings_its_news_without_pulling_a_mover_back),
        PLAYING_TEST(an_object_that_crosses_a_border_belongs_to_the_new_cell_alone),
        PLAYING_TEST(the_player_follows_its_confirmed_body_and_outlasts_its_cell),
        PLAYING_TEST(a_prop_is_the_sent_value_or_else_the_initial_one_unless_it_is_restricted),
        PLAYING_TEST(a_prop_with_a_rate_follows_the_ticks_and_the_jumps_of_world_time),
        PLAYING_TEST(the_nearest_of_a_kind_is_never_the_player),
        PLAYING_TEST(after_any_run_of_changes_the_mirror_is_what_a_plain_model_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
