/* What the client draws between ticks, and when it asks for inputs. */
#include <math.h>

#include "stage.h"

enum { RUNNER = 50, HAT = 51, FIRST_TICK = 100, TICK_MS = 50 };

static wire_own_state standing(uint64_t tick) {
    return (wire_own_state){.tick = tick, .body = {.position = place_at(64, 0, 64), .footing = TERRANE_ON_GROUND}};
}

static void show_runner(stage *s) {
    stage_ground(s, (terrane_tile){0, 0, 0}, 0);
    wire_object runner = sample_object(RUNNER, KIND_TREE, place_at(0, 0, 8));
    runner.moving = true;
    runner.tick = FIRST_TICK;
    stage_cell(s, (terrane_column){0, 0}, &runner, 1);
}

/* The runner goes 1 m east in each tick. */
static void send_snapshot(stage *s, uint64_t tick, bool with_runner) {
    const wire_own_state own = standing(tick);
    const terrane_body body = {.position = place_at((double)(tick - FIRST_TICK), 0, 8)};
    snapshot_writer writer = snapshot_begin(&s->out, &own);
    snapshot_add_cell(&writer, (terrane_column){0, 0}, &(snapshot_mover){snapshot_record_encode(body, true), 0},
                      with_runner);
    snapshot_finish(&writer);
    stage_deliver(s);
}

static void run_until(stage *s, uint64_t last_tick) {
    for (uint64_t tick = FIRST_TICK + 1; tick <= last_tick; tick++) {
        stage_pass(s, TICK_MS);
        send_snapshot(s, tick, true);
    }
}

static terrane_position drawn(const stage *s, terrane_id id) {
    return terrane_client_pose(s->client, terrane_client_object(s->client, id)).position;
}

static double drawn_x_m(const stage *s) {
    return (double)terrane_position_units(drawn(s, RUNNER)).x / METRE;
}

static void a_mover_is_drawn_two_ticks_ago_and_an_act_says_so(void **state) {
    stage *s = *state;
    show_runner(s);
    run_until(s, 110);
    assert_place(drawn(s, RUNNER), 8, 0, 8);
    stage_pass(s, 25);
    assert_place(drawn(s, RUNNER), 8.5, 0, 8);
    assert_int_equal(terrane_client_act(s->client, &(terrane_action){.name = "shoot"}, NULL), TERRANE_OK);
    assert_int_equal(stage_last_sent(s, WIRE_ACT)->as.act.view_time, 108 * 256 + 128);
}

static void without_snapshots_a_mover_goes_on_for_five_ticks(void **state) {
    stage *s = *state;
    show_runner(s);
    run_until(s, 110);
    stage_pass(s, 150);
    assert_place(drawn(s, RUNNER), 11, 0, 8);
    stage_pass(s, 1000);
    assert_place(drawn(s, RUNNER), 15, 0, 8);
}

static void a_mover_that_is_sent_seldom_is_drawn_later_and_as_smoothly(void **state) {
    stage *s = *state;
    show_runner(s);
    for (uint64_t tick = FIRST_TICK + 1; tick <= 180; tick++) {
        stage_pass(s, TICK_MS);
        send_snapshot(s, tick, tick % 10 == 0);
        if (tick > 140) {
            assert_true(fabs(drawn_x_m(s) - (double)(tick - FIRST_TICK - 11)) < 0.01);
        }
    }
}

static void under_jitter_a_runners_drawn_speed_stays_within_3_percent(void **state) {
    stage *s = *state;
    testing_random random = {1};
    show_runner(s);
    for (uint64_t tick = FIRST_TICK + 1; tick <= 220; tick++) {
        const double before_m = drawn_x_m(s);
        const int64_t late_ms = testing_between(&random, 0, 45);
        stage_pass(s, late_ms);
        send_snapshot(s, tick, true);
        stage_pass(s, TICK_MS - late_ms);
        assert_true(tick < 120 || fabs(drawn_x_m(s) - before_m - 1) < 0.03);
    }
}

static void a_child_is_drawn_on_its_parent_and_both_jump_when_it_is_placed(void **state) {
    stage *s = *state;
    show_runner(s);
    wire_object hat = sample_object(HAT, KIND_TREE, place_at(0, 2, 7));
    hat.parent = (terrane_attachment){RUNNER, {0, 2 * METRE, -METRE}, 0};
    stage_object(s, hat);
    run_until(s, 110);
    assert_place(drawn(s, HAT), 8, 2, 7);
    wire_object placed = sample_object(RUNNER, KIND_TREE, place_at(90, 0, 90));
    placed.rotation.yaw = 16384;
    stage_object(s, placed);
    assert_place(drawn(s, RUNNER), 90, 0, 90);
    assert_place(drawn(s, HAT), 89, 2, 90);

    placed.parent.id = HAT; /* A circle, from a broken server. */
    stage_object(s, placed);
    assert_true(terrane_position_in_world(drawn(s, HAT)));
}

static void the_player_is_drawn_between_its_last_two_ticks(void **state) {
    stage *s = *state;
    stage_ground(s, (terrane_tile){0, 0, 0}, 0);
    stage_object(s, sample_object(PLAYER_ID, KIND_PLAYER, place_at(64, 0, 64)));
    stage_pass(s, 20);
    assert_int_equal(terrane_client_inputs_due(s->client), 0);
    stage_pass(s, 30); /* Half a tick after it fell due. */
    assert_int_equal(terrane_client_inputs_due(s->client), 1);
    terrane_client_move(s->client, (terrane_input){.x_units = METRE});
    assert_int_equal(terrane_client_inputs_due(s->client), 0);
    assert_place(drawn(s, PLAYER_ID), 64.5, 0, 64);
    stage_pass(s, 1000);
    assert_place(drawn(s, PLAYER_ID), 65, 0, 64);
    assert_int_equal(terrane_client_inputs_due(s->client), 5);
}

static uint32_t inputs_due_in_1000_ticks(stage *s, int64_t tick_ms, uint8_t waiting) {
    uint32_t due = 0;
    for (int i = 0; i < 1000; i++) {
        stage_pass(s, tick_ms);
        due += terrane_client_inputs_due(s->client);
        wire_own_state own = standing(terrane_client_tick(s->client) + 1);
        own.waiting = waiting;
        stage_own_state(s, own);
    }
    return due;
}

static void inputs_fall_due_at_the_servers_pace_and_slower_while_some_wait_there(void **state) {
    assert_in_range(inputs_due_in_1000_ticks(*state, TICK_MS + 1, 0), 999, 1001); /* 1,020 by the client's clock. */
    assert_in_range(inputs_due_in_1000_ticks(*state, TICK_MS, 3), 898, 902);
}

static terrane_id first_hit(const stage *s) {
    const terrane_scene scene = terrane_client_scene(s->client);
    terrane_hit hit;
    assert_int_equal(terrane_scene_ray(&scene, place_at(60, 1, 64), place_at(80, 1, 64), 0, &hit), TERRANE_OK);
    return hit.id;
}

static void the_scene_follows_a_prop_a_parent_and_a_removal(void **state) {
    stage *s = *state;
    const wire_object closed = sample_object(30, KIND_CHEST, place_at(70, 0, 64));
    stage_ground(s, (terrane_tile){0, 0, 0}, 0);
    stage_cell(s, (terrane_column){0, 0}, &closed, 1);
    assert_int_equal(first_hit(s), 30);
    wire_object opened = closed, carried = closed;
    opened.props = &(wire_prop){PROP_OPENED, terrane_flag(true), 0};
    opened.prop_count = 1;
    carried.parent.id = PLAYER_ID;
    const wire_object harmless[] = {opened, carried};
    for (size_t i = 0; i < COUNT_OF(harmless); i++) {
        stage_object(s, harmless[i]);
        assert_int_equal(first_hit(s), 0);
        stage_object(s, closed);
        assert_int_equal(first_hit(s), 30);
    }
    wire_encode_gone(&s->out, 30);
    stage_deliver(s);
    assert_int_equal(first_hit(s), 0);
}

static int32_t small_or_extreme(testing_random *random, int64_t max) {
    return (int32_t)(testing_chance(random, 50) ? max
                                                : testing_between(random, 0, testing_chance(random, 50) ? 2 : max));
}

/* The sanitizers judge this: the mover must bear whatever the decoders let through. */
static void no_shape_or_body_that_a_server_can_send_harms_the_client(void **state) {
    (void)state;
    testing_random random = {5};
    for (int round = 0; round < 300; round++) {
        void *fixture = NULL;
        stage_set_up(&fixture);
        stage *s = fixture;
        stage_answer(s);
        const int64_t wide = 128 * METRE, fast = 100 * METRE, tall = 16 * METRE;
        const terrane_shape shape = {
            (terrane_shape_type)(round % 4),
            {0, -small_or_extreme(&random, wide / 2), small_or_extreme(&random, wide / 2)},
            {small_or_extreme(&random, wide), small_or_extreme(&random, wide), small_or_extreme(&random, wide)},
            (uint16_t)testing_next(&random)};
        const terrane_shape_list list = {.shapes = &shape, .count = 1};
        wire_welcome welcome = sample_welcome(false);
        welcome.world.kinds = &(terrane_kind){.name = "rock", .colliders = &list, .collider_count = 1, .blocks = true};
        welcome.world.kind_count = 1;
        welcome.world.bounds = (terrane_bounds){0, 0, wide - 1, wide - 1};
        wire_encode_welcome(&s->out, &welcome);
        stage_deliver(s);
        wire_self self = {standing(FIRST_TICK),
                          {small_or_extreme(&random, fast),
                           small_or_extreme(&random, fast),
                           small_or_extreme(&random, fast),
                           small_or_extreme(&random, fast),
                           small_or_extreme(&random, tall / 2),
                           small_or_extreme(&random, tall),
                           small_or_extreme(&random, tall),
                           small_or_extreme(&random, tall),
                           small_or_extreme(&random, INT32_MAX),
                           false,
                           false,
                           {0}}};
        self.state.body.velocity.x = small_or_extreme(&random, fast);
        wire_encode_self(&s->out, &self);
        stage_deliver(s);
        wire_object rock = sample_object(30, 0, place_at(80, 0, 20));
        rock.scale = (uint16_t)small_or_extreme(&random, round % 3 ? UINT16_MAX : TERRANE_SCALE_ONE);
        stage_ground(s, (terrane_tile){0, 0, 0}, 0);
        stage_cell(s, (terrane_column){0, 0}, &rock, 1);
        for (int i = 0; i < 8; i++) {
            assert_int_equal(terrane_client_move(s->client, (terrane_input){INT32_MAX, INT32_MIN, 0, 0, i == 4}),
                             TERRANE_OK);
        }
        stage_tear_down(&fixture);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PLAYING_TEST(a_mover_is_drawn_two_ticks_ago_and_an_act_says_so),
        PLAYING_TEST(without_snapshots_a_mover_goes_on_for_five_ticks),
        PLAYING_TEST(a_mover_that_is_sent_seldom_is_drawn_later_and_as_smoothly),
        PLAYING_TEST(under_jitter_a_runners_drawn_speed_stays_within_3_percent),
        PLAYING_TEST(a_child_is_drawn_on_its_parent_and_both_jump_when_it_is_placed),
        PLAYING_TEST(the_player_is_drawn_between_its_last_two_ticks),
        PLAYING_TEST(inputs_fall_due_at_the_servers_pace_and_slower_while_some_wait_there),
        PLAYING_TEST(the_scene_follows_a_prop_a_parent_and_a_removal),
        cmocka_unit_test(no_shape_or_body_that_a_server_can_send_harms_the_client),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
