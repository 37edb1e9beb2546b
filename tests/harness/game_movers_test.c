/* Moving objects: how often each is sent, and that none is left in the wrong place. */
#include <inttypes.h>
#include <stdio.h>

#include "plain.h"
#include "traffic.h"

static uint64_t updates_in(harness *rig, const harness_client *who, int ticks) {
    const uint64_t before = terrane_client_stats(who->client).mover_updates;
    harness_run(rig, ticks);
    return terrane_client_stats(who->client).mover_updates - before;
}

/* Of a walker that stays between `distance_m` and 8 m farther. */
static uint64_t updates_a_second_at(harness *rig, const harness_client *who, double distance_m) {
    const terrane_id walker = harness_spawn(rig, "walker", 64 + distance_m, 64);
    harness_run(rig, 2);
    const uint64_t updates = updates_in(rig, who, TERRANE_TICK_HZ);
    harness_admin(rig, "destroy %" PRIu64, walker);
    return updates;
}

static void the_farther_a_mover_is_the_less_often_it_is_sent(void **state) {
    harness *rig = *state;
    const harness_client *ann = harness_join(rig, "ann");
    assert_int_equal(updates_a_second_at(rig, ann, 55), 20);
    assert_int_equal(updates_a_second_at(rig, ann, 65), 5);
    assert_int_equal(updates_a_second_at(rig, ann, 141), 5);
    assert_int_equal(updates_a_second_at(rig, ann, 151), 2);
}

static void all_movers_turns_the_bands_off(void **state) {
    (void)state;
    harness_def def = plain_def();
    def.all_movers = true;
    harness *rig = harness_create(def);
    assert_int_equal(updates_a_second_at(rig, harness_join(rig, "ann"), 280), 20);
    harness_destroy(rig);
}

static void all_movers_takes_a_second_datagram_before_any_waits(void **state) {
    (void)state;
    harness_def def = plain_def();
    def.all_movers = true;
    harness *rig = harness_create(def);
    const harness_client *ann = harness_join(rig, "ann");
    for (int i = 0; i < 300; i++) { /* 1,313 bytes of records, in three cells. */
        harness_spawn(rig, "walker", 64 + (i % 3 - 1) * 128, 10 + i * 0.3);
    }
    harness_run(rig, 2);
    const uint64_t snapshots = terrane_client_stats(ann->client).snapshots;
    assert_int_equal(updates_in(rig, ann, 10), 3000);
    assert_int_equal(terrane_client_stats(ann->client).snapshots - snapshots, 20);
    harness_destroy(rig);
}

static void a_walking_player_is_seen_to_a_centimetre_and_then_costs_nothing(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann"), *bob = harness_join(rig, "bob");
    harness_teleport(rig, ann, 100, 64);
    bob->input = (terrane_input){.x_units = METRES(0.777), .z_units = 1};
    for (int tick = 0; tick < 100; tick++) { /* Into the next cell. */
        harness_run(rig, 1);
        const terrane_object *seen = terrane_client_object(ann->client, harness_player_id(bob));
        const terrane_position truth = terrane_client_player(bob->client).confirmed.position;
        assert_true(terrane_vector_within(terrane_position_subtract(seen->position, truth), METRES(0.012)));
    }
    bob->input = (terrane_input){0};
    harness_run(rig, 15);
    harness_assert_view_is_true(rig, ann);

    traffic seen;
    traffic_watch(&seen, ann->line);
    assert_int_equal(updates_in(rig, ann, 20), 0);
    assert_int_equal(seen.reliable_count, 0);
    assert_int_equal(seen.count[WIRE_SNAPSHOT], 20);
    traffic_stop(&seen, ann->line);
}

static void a_resting_place_arrives_though_every_snapshot_is_lost(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann"), *bob = harness_join(rig, "bob");
    bob->input.x_units = METRES(0.3);
    harness_run(rig, 5);
    fake_line_set_faults(ann->line, (fake_line_faults){.loss_percent = 100});
    harness_run(rig, 5);
    bob->input.x_units = 0;
    harness_run(rig, 15);
    harness_assert_view_is_true(rig, ann);
}

static void jitter_without_loss_drops_no_input(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann");
    fake_line_set_faults(ann->line, (fake_line_faults){.delay_us = 30000, .jitter_us = 200000});
    ann->input.x_units = METRES(0.5);
    harness_run(rig, 100);
    ann->input.x_units = 0;
    harness_run(rig, 30);
    assert_int_equal(terrane_position_units(terrane_client_player(ann->client).confirmed.position).x, METRES(114));
    assert_int_equal(terrane_client_stats(ann->client).corrections, 0);
}

static uint16_t slot_of_new_walker(harness *rig, const traffic *seen, terrane_id *id_out) {
    *id_out = harness_spawn(rig, "walker", 70, 70);
    harness_run(rig, 2);
    return seen->last_slot;
}

static void a_freed_slot_rests_for_two_seconds(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann");
    traffic seen;
    traffic_watch(&seen, ann->line);
    terrane_id walker = 0;
    assert_int_equal(slot_of_new_walker(rig, &seen, &walker), 0);
    harness_admin(rig, "destroy %" PRIu64, walker);
    harness_run(rig, 34);
    assert_int_equal(slot_of_new_walker(rig, &seen, &walker), 1);
    harness_run(rig, 4);
    assert_int_equal(slot_of_new_walker(rig, &seen, &walker), 0);
    traffic_stop(&seen, ann->line);
}

enum { NEAREST = 50, CROWD = 1000 };

static void in_a_crowd_the_nearest_always_go_and_the_rest_take_turns(void **state) {
    harness *rig = *state;
    terrane_id *walkers = memory_zeroed(CROWD, sizeof(*walkers));
    for (int i = 0; i < CROWD; i++) {
        walkers[i] = harness_spawn(rig, "walker", 64, 100 + (i < NEAREST ? 0 : 20 + i * 0.03)); /* In two cells. */
    }
    const harness_client *ann = harness_join(rig, "ann");
    harness_teleport(rig, ann, 64, 100);
    harness_run(rig, 5);

    /* A walker covers 2.5 cm in a tick, so its record is new each time unless it has just turned round. */
    int32_t *last_x = memory_zeroed(CROWD, sizeof(*last_x));
    int *changes = memory_zeroed(CROWD, sizeof(*changes));
    for (int tick = 0; tick <= TERRANE_TICK_HZ; tick++) {
        assert_in_range(updates_in(rig, ann, 1), 200, 260);
        for (int i = 0; i < CROWD; i++) {
            const int32_t x = terrane_client_object(ann->client, walkers[i])->position.offset.x;
            changes[i] += tick > 0 && x != last_x[i];
            last_x[i] = x;
        }
    }
    for (int i = 0; i < CROWD; i++) {
        assert_true(changes[i] >= (i < NEAREST ? TERRANE_TICK_HZ - 1 : 2));
    }
    free(changes);
    free(last_x);
    free(walkers);
}

static void assert_ok(void *context, const json_t *reply) {
    (void)context;
    assert_true(json_is_true(json_object_get(reply, "ok")));
}

/* A snapshot names a cell's slots with a mask, and here two such masks do not fit in one. */
static void the_turns_go_on_in_a_cell_with_nearly_every_slot_taken(void **state) {
    harness *rig = *state;
    const harness_client *ann = harness_join(rig, "ann");
    enum { WALKERS = 3900 };
    terrane_id watched = 0;
    for (int i = 0; i < WALKERS; i++) {
        char line[64];
        const int size = snprintf(line, sizeof(line), "spawn walker 64 10 %d", i < WALKERS - 100 ? 100 : 64);
        admin_run(game_admin(harness_game(rig)), (slice){(const uint8_t *)line, (size_t)size}, assert_ok, NULL);
        if (i == WALKERS - 200) {
            watched = harness_spawn(rig, "walker", 64, 100);
        }
    }
    harness_admin(rig, "status");
    for (int round = 0; round < 2; round++) {
        const int32_t x = terrane_client_object(ann->client, watched)->position.offset.x;
        HARNESS_AWAIT(rig, terrane_client_object(ann->client, watched)->position.offset.x != x);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PLAIN_TEST(the_farther_a_mover_is_the_less_often_it_is_sent),
        cmocka_unit_test(all_movers_turns_the_bands_off),
        cmocka_unit_test(all_movers_takes_a_second_datagram_before_any_waits),
        PLAIN_TEST(a_walking_player_is_seen_to_a_centimetre_and_then_costs_nothing),
        PLAIN_TEST(a_resting_place_arrives_though_every_snapshot_is_lost),
        PLAIN_TEST(jitter_without_loss_drops_no_input),
        PLAIN_TEST(a_freed_slot_rests_for_two_seconds),
        PLAIN_TEST(in_a_crowd_the_nearest_always_go_and_the_rest_take_turns),
        PLAIN_TEST(the_turns_go_on_in_a_cell_with_nearly_every_slot_taken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
