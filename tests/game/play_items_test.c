/* The default world's items: gathering, building, piles and trading. */
#include <stdio.h>
#include <string.h>

#include "play.h"

#define WOOD_FOR_ORE "{'give':{'item':'wood','count':3},'want':{'item':'ore','count':2}}"
#define AXE "{'item':'axe','count':1}"

static terrane_value stack_prop(const harness_client *who, uint32_t index, const char *name) {
    const terrane_value inventory = harness_prop(who, harness_player_id(who), "inventory");
    assert_true(index < inventory.count);
    return terrane_value_get(inventory.as.items[index], name);
}

/* 31 gems that all differ, and `last`. */
static void fill_every_place(const play *at, const harness_client *who, const char *last) {
    char stacks[2048] = "[";
    for (int cut = 0; cut < 31; cut++) {
        snprintf(strchr(stacks, '\0'), 64, "{'kind':'gem','count':1,'cut':%d},", cut);
    }
    snprintf(strchr(stacks, '\0'), 64, "%s]", last);
    play_fill(at->rig, harness_player_id(who), "inventory", stacks);
}

static void only_a_new_player_gets_the_kit(void **state) {
    play *at = *state;
    assert_carries(at->ann, PLAY_KIT);
    assert_string_equal(stack_prop(at->ann, 1, "maker").as.text, "ann");
    assert_seen(at->bob, harness_player_id(at->ann), "hidden");
    play_restart_after_crash(at);
    assert_carries(at->ann, PLAY_KIT);
}

static void trees_and_rocks_yield_items_and_an_axe_wears(void **state) {
    const play *at = *state;
    play_do(at->rig, at->ann, "destroy", harness_spawn(at->rig, "tree", 2, 0), NULL);
    play_do(at->rig, at->ann, "destroy", harness_spawn(at->rig, "rock", 2, 0), NULL);
    assert_carries(at->ann, "12 wood, 1 axe, 2 stone, 1 ore");
    assert_int_equal(stack_prop(at->ann, 1, "wear").as.integer, 1);
}

static void a_full_inventory_refuses_the_whole_action(void **state) {
    const play *at = *state;
    fill_every_place(at, at->ann, "{'kind':'stone','count':1}"); /* The stone would fit, but not the ore. */
    const stock before = play_stored(at->rig, harness_player_id(at->ann));
    const terrane_id rock = harness_spawn(at->rig, "rock", 2, 0);
    assert_string_equal(play_refused(at->rig, at->ann, "destroy", rock, NULL), "there is no room for the ore");
    assert_stored(at->rig, harness_player_id(at->ann), before.text);
    assert_true(play_exists(at->rig, rock));
}

static void stacks_merge_only_when_their_props_agree(void **state) {
    const play *at = *state;
    const terrane_id pile = harness_spawn(at->rig, "pile", 2, 0);
    play_fill(at->rig, pile, "items",
              "[{'kind':'axe','count':1,'maker':'bob','wear':0},{'kind':'axe','count':2,'maker':'ann','wear':0},"
              "{'kind':'axe','count':1,'maker':'ann'},{'kind':'axe','count':5,'maker':'ann','wear':0,'rune':1}]");
    play_do(at->rig, at->ann, "take", pile, "{'item':'axe','count':6}");
    assert_carries(at->ann, "8 wood, 3 axe, 1 axe, 1 axe, 2 axe");
    assert_string_equal(stack_prop(at->ann, 2, "maker").as.text, "bob");
    assert_int_equal(stack_prop(at->ann, 4, "rune").as.integer, 1);
    assert_seen(at->bob, pile, "3 axe");
}

static void a_dropped_pile_goes_once_it_is_emptied(void **state) {
    const play *at = *state;
    const terrane_id pile = (terrane_id)play_do(at->rig, at->ann, "drop", 0, "{'item':'wood','count':3}").as.integer;
    play_do(at->rig, at->ann, "put", pile, AXE);
    assert_carries(at->ann, "5 wood");
    assert_seen(at->bob, pile, "3 wood, 1 axe");
    play_do(at->rig, at->bob, "take", pile, "{'item':'wood','count':3}");
    play_do(at->rig, at->bob, "take", pile, AXE);
    assert_carries(at->bob, "11 wood, 1 axe, 1 axe");
    assert_null(terrane_client_object(at->ann->client, pile));
}

static void a_bad_amount_is_refused_and_leaves_no_pile(void **state) {
    const play *at = *state;
    static const char *const malformed[] = {"{}",
                                            "{'item':'wood'}",
                                            "{'item':5,'count':1}",
                                            "{'item':'wood','count':0}",
                                            "{'item':'wood','count':-1}",
                                            "{'item':'wood','count':0.5}",
                                            "{'item':'wood','count':'1'}",
                                            "{'item':'a-name-of-more-than-thirty-two-bytes','count':1}"};
    for (size_t i = 0; i < COUNT_OF(malformed); i++) {
        testing_assert_contains(play_refused(at->rig, at->ann, "drop", 0, malformed[i]), "name an item");
    }
    assert_string_equal(play_refused(at->rig, at->ann, "drop", 0, "{'item':'wood','count':9}"),
                        "not enough wood: 8 of 9");
    assert_carries(at->ann, PLAY_KIT);
    assert_null(terrane_client_nearest(at->ann->client, "pile", (terrane_position){0}));
}

static void each_building_has_its_cost(void **state) {
    const play *at = *state;
    static const struct {
        const char *kind_name, *left;
    } steps[] = {{"crate", "12 wood, 3 stone"}, {"chest", "11 wood, 3 stone"}, {"crop", "10 wood, 3 stone"},
                 {"house", "6 wood, 3 stone"},  {"tower", "2 wood, 3 stone"},  {"furnace", "2 wood, 1 stone"},
                 {"claim", "1 stone"}};
    play_fill(at->rig, harness_player_id(at->ann), "inventory",
              "[{'kind':'wood','count':13},{'kind':'stone','count':3}]");
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        const terrane_id built = play_build(at->rig, at->ann, steps[i].kind_name, 5);
        assert_carries(at->ann, steps[i].left);
        assert_int_equal(harness_prop(at->bob, built, "owner").as.integer, harness_player_id(at->ann));
    }
    assert_string_equal(play_try_build(at->rig, at->ann, "furnace", 5).result.as.text, "not enough stone: 1 of 2");
}

static void holdings_lists_what_an_account_owns_from_anywhere(void **state) {
    play *at = *state;
    play_fill(at->rig, harness_player_id(at->ann), "inventory", "[{'kind':'stone','count':36}]");
    terrane_id furnaces[18];
    for (size_t i = 0; i < COUNT_OF(furnaces); i++) {
        furnaces[i] = play_build(at->rig, at->ann, "furnace", 5);
    }
    play_build(at->rig, at->bob, "crate", 5);
    play_do(at->rig, at->ann, "destroy", furnaces[0], NULL);
    harness_teleport(at->rig, at->ann, 9000, 0);
    harness_teleport(at->rig, at->bob, 9000, 0);
    play_restart_after_crash(at);

    const terrane_value first = play_do(at->rig, at->ann, "holdings", 0, NULL);
    assert_int_equal(terrane_value_get(first, "total").as.integer, 17);
    assert_int_equal(terrane_value_get(first, "objects").count, 16);
    const terrane_value rest = terrane_value_get(play_do(at->rig, at->ann, "holdings", 0, "{'skip':16}"), "objects");
    assert_int_equal(rest.count, 1);
    assert_int_equal(terrane_value_get(rest.as.items[0], "id").as.integer, furnaces[17]);
    assert_string_equal(terrane_value_get(rest.as.items[0], "kind").as.text, "furnace");
    assert_int_equal(terrane_value_get(play_do(at->rig, at->bob, "holdings", 0, NULL), "total").as.integer, 1);
    testing_assert_contains(play_refused(at->rig, at->ann, "holdings", 0, "{'skip':-1}"), "skip is");
}

static void an_offer_is_accepted_once_and_on_its_terms(void **state) {
    const play *at = *state;
    const terrane_id ann = harness_player_id(at->ann), bob = harness_player_id(at->bob);
    play_fill(at->rig, bob, "inventory", "[{'kind':'ore','count':5}]");
    play_do(at->rig, at->ann, "offer", bob, "{'give':{'item':'wood','count':1},'want':{'item':'ore','count':2}}");
    assert_string_equal(at->bob->events.items[0], "offer");
    assert_string_equal(play_refused(at->rig, at->bob, "accept", ann, WOOD_FOR_ORE), "there is no such offer");

    play_do(at->rig, at->ann, "offer", bob, WOOD_FOR_ORE);
    assert_string_equal(play_refused(at->rig, play_join(at->rig, "cyd"), "accept", ann, WOOD_FOR_ORE),
                        "there is no such offer");
    play_do(at->rig, at->bob, "accept", ann, WOOD_FOR_ORE);
    assert_string_equal(play_refused(at->rig, at->bob, "accept", ann, WOOD_FOR_ORE), "there is no such offer");
    assert_carries(at->ann, "5 wood, 1 axe, 2 ore");
    assert_carries(at->bob, "3 ore, 3 wood");
    assert_string_equal(play_refused(at->rig, at->ann, "offer", ann, WOOD_FOR_ORE), "you cannot trade with yourself");
}

static void a_trade_that_either_side_cannot_keep_changes_neither(void **state) {
    play *at = *state;
    const terrane_id ann = harness_player_id(at->ann), bob = harness_player_id(at->bob);
    play_do(at->rig, at->ann, "offer", bob, WOOD_FOR_ORE);
    assert_string_equal(play_refused(at->rig, at->bob, "accept", ann, WOOD_FOR_ORE), "not enough ore: 0 of 2");
    assert_carries(at->ann, PLAY_KIT);

    play_fill(at->rig, bob, "inventory", "[{'kind':'ore','count':5}]");
    fill_every_place(at, at->ann, "{'kind':'wood','count':4}");
    assert_string_equal(play_refused(at->rig, at->bob, "accept", ann, WOOD_FOR_ORE), "there is no room for the ore");
    assert_carries(at->bob, "5 ore");

    play_fill(at->rig, ann, "inventory", "[{'kind':'wood','count':3}]");
    harness_drop(at->rig, at->ann);
    harness_run(at->rig, 2);
    at->ann = play_join(at->rig, "ann");
    assert_string_equal(play_refused(at->rig, at->bob, "accept", ann, WOOD_FOR_ORE), "there is no such offer");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PLAY_TEST(only_a_new_player_gets_the_kit),
        PLAY_TEST(trees_and_rocks_yield_items_and_an_axe_wears),
        PLAY_TEST(a_full_inventory_refuses_the_whole_action),
        PLAY_TEST(stacks_merge_only_when_their_props_agree),
        PLAY_TEST(a_dropped_pile_goes_once_it_is_emptied),
        PLAY_TEST(a_bad_amount_is_refused_and_leaves_no_pile),
        PLAY_TEST(each_building_has_its_cost),
        PLAY_TEST(holdings_lists_what_an_account_owns_from_anywhere),
        PLAY_TEST(an_offer_is_accepted_once_and_on_its_terms),
        PLAY_TEST(a_trade_that_either_side_cannot_keep_changes_neither),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
