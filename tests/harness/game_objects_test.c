/* What clients are told of objects and events, and that their views become the server's whatever the network does. */
#include <inttypes.h>

#include "plain.h"
#include "traffic.h"

static void set(harness *rig, terrane_id id, const char *props) {
    harness_admin(rig, "set %" PRIu64 " %s", id, props);
    harness_run(rig, 1);
}

static void give_safe(harness *rig, terrane_id safe, const harness_client *to) {
    harness_admin(rig, "set %" PRIu64 " owner=%" PRIu64, safe, harness_player_id(to));
    harness_run(rig, 1);
}

static void a_change_that_a_player_cannot_see_sends_them_nothing(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann"), *bob = harness_join(rig, "bob");
    const terrane_id safe = harness_spawn(rig, "safe", 70, 70);
    traffic to_ann, to_bob;
    traffic_watch(&to_bob, bob->line);
    give_safe(rig, safe, ann);
    set(rig, safe, "gold=5");
    harness_act(rig, ann, (terrane_action){.name = "earn"});
    assert_int_equal(harness_prop(ann, safe, "gold").as.integer, 5);
    assert_int_equal(harness_prop(ann, harness_player_id(ann), "coins").as.integer, 1);

    traffic_watch(&to_ann, ann->line);
    set(rig, safe, "code=1234");
    assert_int_equal(to_ann.reliable_count, 0);
    assert_int_equal(to_bob.reliable_count, 0);

    set(rig, safe, "locked=true");
    assert_int_equal(to_bob.reliable_count, 1);
    assert_int_equal(harness_prop(bob, safe, "gold").type, TERRANE_NIL);
    assert_int_equal(harness_prop(ann, safe, "gold").as.integer, 5);
    traffic_stop(&to_ann, ann->line);
    traffic_stop(&to_bob, bob->line);
}

static void a_player_keeps_its_own_secrets_when_its_cell_is_sent(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann");
    harness_act(rig, ann, (terrane_action){.name = "earn"});
    harness_teleport(rig, ann, 5000, 0);
    assert_int_equal(harness_prop(ann, harness_player_id(ann), "coins").as.integer, 1);
}

static void a_secret_follows_its_owner_also_in_a_cell_that_is_sent_later(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann");
    const terrane_id safe = harness_spawn(rig, "safe", 200, 70);
    give_safe(rig, safe, ann);
    set(rig, safe, "gold=5");
    harness_client *bob = harness_join(rig, "bob");
    assert_int_equal(harness_prop(bob, safe, "gold").type, TERRANE_NIL);
    harness_teleport(rig, ann, 5000, 0);
    harness_teleport(rig, ann, 64, 64);
    assert_int_equal(harness_prop(ann, safe, "gold").as.integer, 5);

    give_safe(rig, safe, bob);
    assert_int_equal(harness_prop(ann, safe, "gold").type, TERRANE_NIL);
    assert_int_equal(harness_prop(bob, safe, "gold").as.integer, 5);
}

static void an_object_that_is_carried_away_leaves_one_view_and_enters_another(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann"), *bob = harness_join(rig, "bob");
    harness_teleport(rig, bob, -3000, 0);
    assert_null(terrane_client_object(ann->client, harness_player_id(bob)));
    const terrane_id stone = harness_spawn(rig, "stone", 70, 70);
    assert_non_null(terrane_client_object(ann->client, stone));
    assert_null(terrane_client_object(bob->client, stone));
    harness_admin(rig, "move %" PRIu64 " -3010 ground 0", stone);
    assert_null(terrane_client_object(ann->client, stone));
    assert_non_null(terrane_client_object(bob->client, stone));
}

static void a_cell_too_large_for_one_message_arrives_whole(void **state) {
    harness *rig = *state;
    for (int i = 0; i < 30; i++) {
        harness_admin(rig, "spawn sign 200 ground %d words=a%07000d", i, i);
    }
    harness_client *ann = harness_join(rig, "ann");
    harness_assert_view_is_true(rig, ann);
}

static void events_reach_one_player_an_area_or_all(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann"), *bob = harness_join(rig, "bob"), *cat = harness_join(rig, "cat");
    harness_teleport(rig, bob, 164, 64); /* Just within the 100 m of a shout. */
    harness_teleport(rig, cat, 164.01, 64);
    const char *actions[] = {"whisper", "shout", "announce"};
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        assert_int_equal(harness_act(rig, ann, (terrane_action){.name = actions[i]}).outcome, TERRANE_DONE);
    }
    harness_run(rig, 1);
    assert_int_equal(ann->events.count, 4);
    assert_string_equal(ann->events.items[0], "greeting");
    assert_string_equal(ann->events.items[1], "whisper");
    assert_int_equal(bob->events.count, 3);
    assert_string_equal(bob->events.items[1], "shout");
    assert_int_equal(cat->events.count, 2);
    assert_string_equal(cat->events.items[1], "news");
}

static void an_object_that_leaves_and_returns_within_a_round_trip_is_there_once(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann"), *bob = harness_join(rig, "bob");
    fake_line_set_faults(ann->line, (fake_line_faults){.delay_us = 500000, .jitter_us = 200000});
    bob->input.x_units = METRES(0.3);
    harness_run(rig, 10);
    harness_admin(rig, "teleport bob 9000 10 0");
    harness_admin(rig, "teleport bob 70 10 70");
    harness_admin(rig, "teleport ann 9000 10 0");
    harness_admin(rig, "teleport ann 64 10 64");
    harness_run(rig, 10);
    bob->input.x_units = 0;
    harness_run(rig, 80);
    harness_assert_view_is_true(rig, ann);
}

enum { PLAYERS = 3, SAFES = 4 };

static void do_something(harness *rig, testing_random *random, harness_client *who, int number, terrane_id safe) {
    const int x = (int)testing_between(random, -400, 400), z = (int)testing_between(random, -200, 200);
    switch (testing_between(random, 0, 9)) {
    case 0:
        harness_try_admin(rig, "teleport p%d %d ground %d", number, x, z); /* It may be reconnecting. */
        break;
    case 1:
        harness_admin(rig, "move %" PRIu64 " %d ground %d", safe, x, z);
        break;
    case 2:
        harness_admin(rig, "set %" PRIu64 " gold=%d locked=%s", safe, x, z > 0 ? "true" : "false");
        break;
    case 3:
        give_safe(rig, safe, who);
        break;
    case 4:
        terrane_client_act(who->client, &(terrane_action){.name = "earn"}, NULL);
        break;
    case 5:
        who->input = (terrane_input){0};
        if (x > 300) {
            fake_line_cut(who->line);
        }
        break;
    default:
        who->input = (terrane_input){.x_units = x * 400, .z_units = z * 800, .yaw = (uint16_t)(x * 77)};
    }
}

/* Returns the digest of all that was sent. */
static uint64_t play_at_random(uint64_t seed) {
    harness_def def = plain_def();
    def.seed = seed;
    harness *rig = harness_create(def);
    harness_client *players[PLAYERS] = {harness_join(rig, "p0"), harness_join(rig, "p1"), harness_join(rig, "p2")};
    terrane_id safes[SAFES];
    for (int i = 0; i < SAFES; i++) {
        safes[i] = harness_spawn(rig, "safe", 100 * i, 0);
    }
    for (int i = 0; i < PLAYERS; i++) {
        harness_admin(rig, "speed p%d 70", i);
        fake_line_set_faults(players[i]->line, (fake_line_faults){40000, 150000, 25, .duplicate_percent = 10});
    }
    fake_disk_set_faults(harness_disk(rig), (fake_disk_faults){.read_delay_percent = 50, .commit_delay_percent = 70});
    testing_random random = {seed};
    for (int turn = 0; turn < 80; turn++) {
        const int number = (int)testing_between(&random, 0, PLAYERS - 1);
        do_something(rig, &random, players[number], number, safes[testing_between(&random, 0, SAFES - 1)]);
        harness_run(rig, (int)testing_between(&random, 0, 6));
    }
    for (int i = 0; i < PLAYERS; i++) {
        players[i]->input = (terrane_input){0};
    }
    harness_run(rig, 8 * TERRANE_TICK_HZ); /* Still with loss. */
    for (int i = 0; i < PLAYERS; i++) {
        harness_assert_view_is_true(rig, players[i]);
        int64_t earned = 0;
        for (size_t j = 0; j < players[i]->replies.count; j++) {
            earned += players[i]->replies.items[j].outcome == TERRANE_DONE;
        }
        assert_int_equal(harness_prop(players[i], harness_player_id(players[i]), "coins").as.integer, earned);
    }
    const uint64_t digest = fake_network_digest(harness_network(rig));
    harness_destroy(rig);
    return digest;
}

static void views_become_the_servers_after_loss_and_reordering(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 6; seed++) {
        play_at_random(seed);
    }
}

static void the_same_seed_replays_the_same_packets(void **state) {
    (void)state;
    const uint64_t digest = play_at_random(100);
    assert_int_equal(play_at_random(100), digest);
    assert_int_not_equal(play_at_random(101), digest);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PLAIN_TEST(a_change_that_a_player_cannot_see_sends_them_nothing),
        PLAIN_TEST(a_player_keeps_its_own_secrets_when_its_cell_is_sent),
        PLAIN_TEST(a_secret_follows_its_owner_also_in_a_cell_that_is_sent_later),
        PLAIN_TEST(an_object_that_is_carried_away_leaves_one_view_and_enters_another),
        PLAIN_TEST(a_cell_too_large_for_one_message_arrives_whole),
        PLAIN_TEST(events_reach_one_player_an_area_or_all),
        PLAIN_TEST(an_object_that_leaves_and_returns_within_a_round_trip_is_there_once),
        cmocka_unit_test(views_become_the_servers_after_loss_and_reordering),
        cmocka_unit_test(the_same_seed_replays_the_same_packets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
