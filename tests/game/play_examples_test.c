/* The default world's chest, furnace and claim. */
#include <string.h>

#include "play.h"

#define RUBY "{'item':'ruby','count':1}"
#define OUT_OF_REACH "there is no such object within reach"
#define CLAIMED "someone else has claimed this land"

static terrane_id chest_with_a_ruby(const play *at) {
    const terrane_id chest = harness_spawn(at->rig, "chest", 2, 0);
    play_fill(at->rig, chest, "items", "[{'kind':'ruby','count':1}]");
    return chest;
}

static void advance(const play *at, int seconds) {
    harness_admin(at->rig, "time advance %d", seconds);
    harness_run(at->rig, 1);
}

static void leave_the_place_unloaded(const play *at) {
    harness_teleport(at->rig, at->ann, 9000, 0);
    harness_teleport(at->rig, at->bob, 9000, 0);
    HARNESS_AWAIT(at->rig, !world_get_cell(game_world(harness_game(at->rig)), (terrane_column){0}, &(world_cell){0}));
}

static void count_rubies(void *context, wire_channel channel, slice packet) {
    (void)channel;
    *(int *)context += memmem(packet.data, packet.size, "ruby", strlen("ruby")) != NULL;
}

static void only_those_who_opened_a_chest_are_sent_its_contents(void **state) {
    const play *at = *state;
    int sent_to_ann = 0, sent_to_bob = 0;
    fake_line_set_tap(at->ann->line, count_rubies, &sent_to_ann);
    fake_line_set_tap(at->bob->line, count_rubies, &sent_to_bob);
    const terrane_id chest = chest_with_a_ruby(at);
    assert_string_equal(play_refused(at->rig, at->ann, "take", chest, RUBY), "open the chest first");
    assert_int_equal(sent_to_ann, 0);

    play_do(at->rig, at->ann, "open", chest, NULL);
    play_do(at->rig, at->ann, "put", chest, "{'item':'wood','count':2}");
    harness_teleport(at->rig, at->bob, 9000, 0);
    harness_teleport(at->rig, at->bob, 0, 0); /* So he is sent the whole cell, too. */
    assert_string_equal(play_refused(at->rig, at->bob, "put", chest, RUBY), "open the chest first");
    assert_seen(at->ann, chest, "1 ruby, 2 wood");
    assert_seen(at->bob, chest, "hidden");
    assert_true(sent_to_ann > 0);
    assert_int_equal(sent_to_bob, 0);
    fake_line_set_tap(at->ann->line, NULL, NULL);
    fake_line_set_tap(at->bob->line, NULL, NULL);

    play_do(at->rig, at->bob, "open", chest, NULL);
    play_do(at->rig, at->ann, "close", chest, NULL);
    assert_seen(at->ann, chest, "hidden");
    assert_seen(at->bob, chest, "1 ruby, 2 wood");
    assert_true(harness_prop(at->ann, chest, "opened").as.flag);
}

static void a_destroyed_chest_spills_once(void **state) {
    const play *at = *state;
    const terrane_id chest = id_placed("first-chest");
    harness_teleport(at->rig, at->ann, 8, 4);
    harness_teleport(at->rig, at->bob, 8, 4);
    play_do(at->rig, at->ann, "open", chest, NULL);
    play_do(at->rig, at->ann, "take", chest, "{'item':'wood','count':2}");
    play_do(at->rig, at->bob, "destroy", chest, NULL);
    assert_string_equal(play_refused(at->rig, at->ann, "take", chest, "{'item':'wood','count':2}"), OUT_OF_REACH);
    assert_string_equal(play_refused(at->rig, at->ann, "destroy", chest, NULL), OUT_OF_REACH);

    const json_t *piles = json_object_get(harness_admin(at->rig, "find pile 0 0 100"), "objects");
    assert_int_equal(json_array_size(piles), 1);
    assert_seen(at->bob, harness_object_id(json_array_get(piles, 0)), "10 wood, 4 stone, 3 ore");
    assert_carries(at->ann, "10 wood, 1 axe");
}

static void of_two_who_grab_one_item_in_one_tick_one_gets_it(void **state) {
    const play *at = *state;
    const terrane_action take = {.name = "take", .target = chest_with_a_ruby(at)};
    play_do(at->rig, at->ann, "open", take.target, NULL);
    play_do(at->rig, at->bob, "open", take.target, NULL);
    const uint32_t by_ann = play_send(at->ann, take, RUBY), by_bob = play_send(at->bob, take, RUBY);
    const bool ann_won = play_await(at->rig, at->ann, by_ann).outcome == TERRANE_DONE;
    assert_int_equal(play_await(at->rig, at->bob, by_bob).outcome, ann_won ? TERRANE_REFUSED : TERRANE_DONE);
    assert_carries(ann_won ? at->ann : at->bob, PLAY_KIT ", 1 ruby");
    assert_carries(ann_won ? at->bob : at->ann, PLAY_KIT);
    assert_stored(at->rig, take.target, "");
}

static void a_crash_at_any_step_leaves_the_item_in_the_chest_or_the_inventory(void **state) {
    play *at = *state;
    const terrane_id ann = harness_player_id(at->ann), chest = chest_with_a_ruby(at);
    play_do(at->rig, at->ann, "open", chest, NULL);
    int kept = 0, lost = 0;
    bool in_chest = true, confirmed = false;
    for (int steps = 0; !confirmed; steps++) {
        fake_disk_set_faults(harness_disk(at->rig), (fake_disk_faults){.commit_delay_percent = 50});
        const terrane_action move = {.name = in_chest ? "take" : "put", .target = chest};
        const uint32_t request = play_send(at->ann, move, RUBY);
        for (int step = 0; step < steps; step++) {
            harness_step(at->rig);
        }
        confirmed = harness_find_reply(at->ann, request) != NULL;
        play_restart_after_crash(at);

        const bool was_in_chest = in_chest;
        in_chest = strcmp(play_stored(at->rig, chest).text, "") != 0;
        assert_stored(at->rig, chest, in_chest ? "1 ruby" : "");
        assert_stored(at->rig, ann, in_chest ? PLAY_KIT : PLAY_KIT ", 1 ruby");
        assert_true(!confirmed || in_chest != was_in_chest);
        *(in_chest != was_in_chest ? &kept : &lost) += 1;
    }
    assert_true(kept > 0 && lost > 0);
}

static terrane_id furnace_with_ore(const play *at, const char *amount) {
    play_fill(at->rig, harness_player_id(at->ann), "inventory",
              "[{'kind':'stone','count':2},{'kind':'ore','count':20}]");
    const terrane_id furnace = play_build(at->rig, at->ann, "furnace", 3);
    play_do(at->rig, at->ann, "put", furnace, amount);
    return furnace;
}

static void a_furnace_smelts_overnight_with_nobody_there(void **state) {
    play *at = *state;
    const terrane_id furnace = furnace_with_ore(at, "{'item':'ore','count':10}");
    assert_string_equal(play_refused(at->rig, at->bob, "put", furnace, "{'item':'wood','count':1}"),
                        "a furnace takes only ore");
    leave_the_place_unloaded(at);
    play_restart_after_crash(at);
    advance(at, 8 * HOUR_S);
    harness_teleport(at->rig, at->ann, 0, 0);
    assert_seen(at->ann, furnace, "2 ore, 8 ingot");
    play_do(at->rig, at->ann, "take", furnace, "{'item':'ingot','count':8}");
    assert_carries(at->ann, "10 ore, 8 ingot");
    play_do(at->rig, at->ann, "destroy", furnace, NULL);
    assert_seen(at->ann, terrane_client_nearest(at->ann->client, "pile", (terrane_position){0})->id, "2 ore");
}

static void ignore_answer(void *context, const char *refusal) {
    (void)context;
    assert_null(refusal);
}

static void missed_hours_are_worked_off_before_more_ore_goes_in(void **state) {
    const play *at = *state;
    const terrane_id furnace = furnace_with_ore(at, "{'item':'ore','count':2}");
    /* The action reaches the server first, and time jumps before anything has run. */
    const terrane_action put = {.name = "put", .target = furnace};
    const uint32_t request = play_send(at->ann, put, "{'item':'ore','count':5}");
    terrane_client_update(at->ann->client, 0);
    game_receive(harness_game(at->rig));
    world_advance_time(game_world(harness_game(at->rig)), INT64_C(1000000) * 8 * HOUR_S, ignore_answer, NULL);
    assert_int_equal(play_await(at->rig, at->ann, request).outcome, TERRANE_DONE);
    assert_seen(at->ann, furnace, "2 ingot, 5 ore");
    advance(at, HOUR_S - 1);
    assert_seen(at->ann, furnace, "2 ingot, 5 ore");
    advance(at, 1);
    assert_seen(at->ann, furnace, "3 ingot, 4 ore");
}

static void taking_the_ore_out_starts_the_hour_again(void **state) {
    const play *at = *state;
    const char *ore = "{'item':'ore','count':1}";
    const terrane_id furnace = furnace_with_ore(at, ore);
    advance(at, HOUR_S - 1);
    play_do(at->rig, at->ann, "take", furnace, ore);
    play_do(at->rig, at->ann, "put", furnace, ore);
    advance(at, HOUR_S - 1);
    assert_seen(at->ann, furnace, "1 ore");
}

static void a_claim_refuses_other_builders(void **state) {
    const play *at = *state;
    const terrane_id claim = play_build(at->rig, at->ann, "claim", 0), crate = play_build(at->rig, at->ann, "crate", 2);
    assert_string_equal(play_try_build(at->rig, at->bob, "crate", 16).result.as.text, CLAIMED);
    assert_string_equal(play_try_build(at->rig, at->bob, "claim", 20).result.as.text, "it would overlap another claim");
    assert_string_equal(play_refused(at->rig, at->bob, "destroy", crate, NULL), CLAIMED);
    assert_string_equal(play_refused(at->rig, at->bob, "destroy", claim, NULL), CLAIMED);
    assert_string_equal(play_refused(at->rig, at->bob, "destroy", harness_spawn(at->rig, "tree", 3, 0), NULL), CLAIMED);
    assert_carries(at->bob, PLAY_KIT);
    play_build(at->rig, at->bob, "crate", 17);
    play_do(at->rig, at->ann, "destroy", claim, NULL);
    play_build(at->rig, at->bob, "crate", 16);
}

static void a_claim_draws_upkeep_while_unloaded_and_lapses_without_it(void **state) {
    const play *at = *state;
    harness_admin(at->rig, "set first-chest items=[]");
    const terrane_id claim = play_build(at->rig, at->ann, "claim", 1);
    const terrane_id chest = play_build(at->rig, at->ann, "chest", -3); /* In the next cell. */
    play_do(at->rig, at->ann, "open", chest, NULL);
    play_do(at->rig, at->ann, "put", chest, "{'item':'wood','count':5}");
    leave_the_place_unloaded(at);
    advance(at, 3 * HOUR_S);
    assert_stored(at->rig, chest, "2 wood");
    advance(at, 3 * HOUR_S - 1);
    assert_stored(at->rig, chest, "");
    assert_true(play_exists(at->rig, claim));
    advance(at, 1);
    assert_false(play_exists(at->rig, claim));
}

static void a_claim_greets_who_comes_and_goes(void **state) {
    const play *at = *state;
    play_build(at->rig, at->ann, "claim", 20);
    harness_run(at->rig, 2);
    assert_int_equal(at->bob->events.count, 0);
    harness_teleport(at->rig, at->bob, 5, 0);
    HARNESS_AWAIT(at->rig, at->bob->events.count == 1);
    harness_teleport(at->rig, at->bob, 2, 0);
    HARNESS_AWAIT(at->rig, at->bob->events.count == 2);
    assert_string_equal(at->bob->events.items[0], "welcome");
    assert_string_equal(at->bob->events.items[1], "farewell");
    assert_int_equal(at->ann->events.count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PLAY_TEST(only_those_who_opened_a_chest_are_sent_its_contents),
        PLAY_TEST(a_destroyed_chest_spills_once),
        PLAY_TEST(of_two_who_grab_one_item_in_one_tick_one_gets_it),
        PLAY_TEST(a_crash_at_any_step_leaves_the_item_in_the_chest_or_the_inventory),
        PLAY_TEST(a_furnace_smelts_overnight_with_nobody_there),
        PLAY_TEST(missed_hours_are_worked_off_before_more_ore_goes_in),
        PLAY_TEST(taking_the_ore_out_starts_the_hour_again),
        PLAY_TEST(a_claim_refuses_other_builders),
        PLAY_TEST(a_claim_draws_upkeep_while_unloaded_and_lapses_without_it),
        PLAY_TEST(a_claim_greets_who_comes_and_goes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
