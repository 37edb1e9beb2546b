/* What one account may build, and how much of the server's time it may take. */
#include <inttypes.h>

#include "plain.h"

static const char world_lua[] = "world({ name = 'plain', radii = { 192, 600, 1200 }, objects_per_account = 3 })\n"
                                "terrain({ height = 10 })\n"
                                "kind('player', { body = { speed = 20 } })\n"
                                "kind('stone')\n"
                                "kind('spark', { lifetime = 100 })\n";

static const char rules_lua[] =
    "terrane.on_action('stone', {}, function(player) return terrane.spawn('stone', player.position).id end)\n"
    "terrane.on_action('spark', {}, function(player) return terrane.spawn('spark', player.position).id end)\n"
    "terrane.on_action('botch', {}, function(player) terrane.spawn('stone', player.position) terrane.refuse('no') "
    "end)\n"
    "terrane.on_action('toil', {}, function() for _ = 1, 900000 do end end)\n"
    "terrane.on_action('wave', {}, function() end)\n";

static terrane_reply act(harness *rig, harness_client *who, const char *name) {
    return harness_act(rig, who, (terrane_action){.name = name});
}

/* Builds stones until it is refused. */
static int room_of(harness *rig, harness_client *who) {
    for (int built = 0;; built++) {
        const terrane_reply reply = act(rig, who, "stone");
        if (reply.outcome != TERRANE_DONE) {
            testing_assert_contains(reply.result.as.text, "at most 3 objects");
            return built;
        }
        assert_true(built < 3);
    }
}

static void an_account_may_have_so_many_objects_standing_whoever_removes_them_and_when(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann");
    assert_int_equal(act(rig, ann, "botch").outcome, TERRANE_REFUSED);
    const int64_t stone = act(rig, ann, "stone").result.as.integer;
    assert_int_equal(act(rig, ann, "spark").outcome, TERRANE_DONE);
    assert_int_equal(room_of(rig, ann), 1);
    harness_client *bob = harness_join(rig, "bob");
    assert_int_equal(room_of(rig, bob), 3);
    harness_admin(rig, "destroy %" PRIu64, harness_spawn(rig, "stone", 5, 5)); /* Nobody's. */
    harness_drop(rig, ann);
    harness_drop(rig, bob);
    harness_crash(rig);
    harness_start(rig);
    harness_run(rig, 10);

    harness_admin(rig, "destroy %" PRId64, stone);
    harness_admin(rig, "time advance 100");
    harness_crash(rig);
    harness_start(rig);
    assert_int_equal(room_of(rig, harness_join(rig, "ann")), 2);
    assert_int_equal(room_of(rig, harness_join(rig, "bob")), 0);
}

static void what_a_player_with_a_damaged_record_built_can_still_be_removed(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann");
    const int64_t stone = act(rig, ann, "stone").result.as.integer;
    harness_drop(rig, ann);
    harness_stop(rig);
    fake_disk_damage(harness_disk(rig), DISK_PLAYERS, 0);
    harness_start(rig);
    harness_admin(rig, "destroy %" PRId64, stone);
    assert_int_equal(fake_disk_count(harness_disk(rig), DISK_DIFFS), 0);
}

static void a_client_that_floods_with_costly_actions_is_dropped_and_delays_nobody(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann");
    const harness_client *bob = harness_join(rig, "bob");
    const terrane_action toil = {.name = "toil"};
    int ticks = 0;
    for (; terrane_client_state(bob->client) == TERRANE_PLAYING; ticks++) {
        assert_true(ticks < 40);
        while (terrane_client_act(bob->client, &toil, NULL) == TERRANE_OK) {
        }
        const size_t answered = bob->replies.count;
        const uint64_t asked_at = terrane_client_tick(ann->client);
        assert_int_equal(act(rig, ann, "wave").outcome, TERRANE_DONE);
        assert_in_range(terrane_client_tick(ann->client) - asked_at, 0, 2);
        if (terrane_client_state(bob->client) == TERRANE_PLAYING) {
            assert_in_range(bob->replies.count - answered, 0, 6); /* Three of 9 ms use up a tick's 20. */
        }
    }
    assert_int_equal(terrane_client_reason(bob->client), TERRANE_REASON_FLOODING);
    testing_assert_contains(terrane_client_reason_text(bob->client), "too much of the server's time");
}

static void a_costly_action_now_and_then_is_no_flood(void **state) {
    harness *rig = *state;
    harness_client *ann = harness_join(rig, "ann");
    for (int i = 0; i < 20; i++) {
        assert_int_equal(act(rig, ann, "toil").outcome, TERRANE_DONE);
        harness_run(rig, 2);
    }
}

static int set_up(void **state) {
    *state = harness_create((harness_def){.seed = 1, .world_lua = world_lua, .rules_lua = rules_lua, .tokens = true});
    return 0;
}

#define LIMIT_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, plain_teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        LIMIT_TEST(an_account_may_have_so_many_objects_standing_whoever_removes_them_and_when),
        LIMIT_TEST(what_a_player_with_a_damaged_record_built_can_still_be_removed),
        LIMIT_TEST(a_client_that_floods_with_costly_actions_is_dropped_and_delays_nobody),
        LIMIT_TEST(a_costly_action_now_and_then_is_no_flood),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
