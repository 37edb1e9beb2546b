/* History, revert, calls and events, in the default world and through real clients. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "json_line.h"
#include "play.h"

#define FAR_M 9000

static const char live_rules[] =
    "local items = require('lib.items')\n"
    "terrane.on_call('grant', function(order)\n"
    "    local player = terrane.player(order.account) or terrane.refuse('no such account')\n"
    "    items.add(player.inventory, { { kind = 'gem', count = order.count } })\n"
    "    terrane.emit('granted', order)\n"
    "    return items.count(player.inventory, 'gem')\n"
    "end)\n"
    "terrane.on_call('motto', function(text) return { was = terrane.get('motto') } end)\n"
    "terrane.on_call('break', function() terrane.emit('lost') error('broken') end)\n"
    "terrane.on_call('roll', function() return math.random(1 << 40) end)\n"
    "terrane.on_call('kind', function(id) return terrane.object(id).kind end)\n"
    "terrane.on_action('salvage', { target = 'crate', reach = 8 }, function(player, crate)\n"
    "    crate:destroy()\n"
    "    items.add(player.inventory, { { kind = 'nail', count = 1 } })\n"
    "end)\n"
    "terrane.on_action('sell', { target = 'crate', reach = 8 }, function(_, crate) crate:set_timer('sold', 9) end)\n"
    "terrane.on_timer('crate', 'sold', function(crate)\n"
    "    items.add(terrane.object(crate.owner).inventory, { { kind = 'gold', count = 1 } })\n"
    "    crate:destroy()\n"
    "end)\n"
    "terrane.on_action('scrawl', {}, function(player, _, request) terrane.set('motto', request.arguments.text) end)\n"
    "terrane.on_action('dig', {}, function(_, _, request)\n"
    "    terrane.raise_ground({ x = request.arguments.x, z = 0 }, 6, -2, 2)\n"
    "end)\n"
    "terrane.on_action('stow', {}, function(player)\n"
    "    terrane.object('first-crate'):attach(terrane.object('first-boat'), { x = 0, y = 1, z = 0 })\n"
    "    terrane.object('first-merchant'):move({ x = 500, z = 500 })\n"
    "    terrane.object('first-enemy').alive = false\n"
    "    terrane.object('first-camp').resources = 7\n"
    "end)\n";

static play *begin(retention keep) {
    return play_begin(
        (harness_def){.seed = 1, .extends_default = true, .world_lua = "", .rules_lua = live_rules, .keep = keep});
}

static int set_up(void **state) {
    *state = begin((retention){0});
    return 0;
}

#define LIVE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, play_teardown)

/* With ' in place of ". It lasts until the next call. */
static const char *text_of(const json_t *json) {
    static buffer text;
    text.size = 0;
    json_line_append(&text, json);
    buffer_append(&text, "", 1);
    for (char *quote; (quote = strchr((char *)text.data, '"'));) {
        *quote = '\'';
    }
    return (const char *)text.data;
}

#define assert_has(json, part) testing_assert_contains(text_of(json), part)

static size_t rows_in(const json_t *reply, const char *list) {
    assert_true(json_is_array(json_object_get(reply, list)));
    return json_array_size(json_object_get(reply, list));
}

static const json_t *row_of(const json_t *reply, const char *list, size_t index) {
    assert_true(index < rows_in(reply, list));
    return json_array_get(json_object_get(reply, list), index);
}

static json_int_t number_in(const json_t *reply, const char *key) {
    return json_integer_value(json_object_get(reply, key));
}

static size_t history_rows(harness *rig, const char *options) {
    return rows_in(harness_admin(rig, "history --limit 1000 %s", options), "changes");
}

static terrane_id id_of(harness *rig, const char *name) {
    return harness_object_id(json_object_get(harness_admin(rig, "object %s", name), "object"));
}

static void go_to(harness *rig, const harness_client *who, terrane_id target) {
    const json_t *at = json_object_get(json_object_get(harness_admin(rig, "object %" PRIu64, target), "object"), "pos");
    harness_teleport(rig, who, json_real_value(json_array_get(at, 0)), json_real_value(json_array_get(at, 2)) - 5);
}

/* Everything near a place that does not walk about, by id. */
static json_t *survey_around(harness *rig, double x, double z, int radius_m) {
    const json_t *found = harness_admin(rig, "find any %f %f %d", x, z, radius_m);
    json_t *things = json_object();
    for (size_t i = 0; i < rows_in(found, "objects"); i++) {
        json_t *thing = (json_t *)row_of(found, "objects", i);
        const char *kind_name = json_string_value(json_object_get(thing, "kind"));
        if (strcmp(kind_name, "player") != 0 && strcmp(kind_name, "wolf") != 0) {
            json_object_set(things, json_string_value(json_object_get(thing, "id")), thing);
        }
    }
    return things;
}

/* Frees the second. */
static void assert_same(json_t *expected, json_t *found) {
    const char *id;
    json_t *thing;
    json_object_foreach(expected, id, thing) {
        if (!json_equal(thing, json_object_get(found, id))) {
            fail_msg("%s\nis now %s", json_dumps(thing, 0), json_dumps(json_object_get(found, id), 0));
        }
    }
    assert_int_equal(json_object_size(found), json_object_size(expected));
    json_decref(found);
}

/* Applies it, after a dry run that must change nothing and foretell the same. */
static const json_t *revert(harness *rig, const char *options) {
    const json_int_t bytes = number_in(harness_admin(rig, "status"), "journal_bytes");
    json_t *dry = json_deep_copy(harness_admin(rig, "revert %s", options));
    assert_has(dry, "'applied':false");
    assert_int_equal(number_in(harness_admin(rig, "status"), "journal_bytes"), bytes);
    const json_t *applied = harness_admin(rig, "revert %s --apply", options);
    json_object_set_new(dry, "applied", json_true());
    char *foretold = memory_copy_text(text_of(dry));
    assert_string_equal(text_of(applied), foretold);
    free(foretold);
    json_decref(dry);
    harness_run(rig, 3);
    return applied;
}

/* History */

static void history_tells_who_changed_what_where_and_when(void **state) {
    play *at = *state;
    harness *rig = at->rig;
    const terrane_id crate = play_build(rig, at->ann, "crate", 3);
    harness_run(rig, 5 * TERRANE_TICK_HZ);
    play_do(rig, at->bob, "destroy", crate, NULL);
    harness_admin(rig, "set first-enemy alive=false");
    harness_admin(rig, "time advance 600");

    const json_t *all = harness_admin(rig, "history --object %" PRIu64, crate);
    assert_int_equal(rows_in(all, "changes"), 2);
    assert_has(row_of(all, "changes", 0),
               "'actor':'bob','actor_type':'account','cause':'destroy','change':'destroyed'");
    assert_has(row_of(all, "changes", 0), "'after':null");
    assert_has(row_of(all, "changes", 1), "'before':null,'after':{'pos':[3.0,");
    all = harness_admin(rig, "history --object first-enemy");
    assert_has(row_of(all, "changes", 0),
               "'world_time_s':600.0,'actor':'rule','actor_type':'rule','cause':'reset_after'");
    assert_has(row_of(all, "changes", 1), "'actor':'operator','actor_type':'operator','cause':'set'");
    assert_has(row_of(all, "changes", 1), "'before':{'props':{'alive':true}},'after':{'props':{'alive':false}}");

    assert_int_equal(history_rows(rig, "--actor ann"), 2); /* The crate, and the wood that it cost. */
    assert_int_equal(history_rows(rig, "--actor account:operator"), 0);
    assert_int_equal(history_rows(rig, "--near 3,0,0.5"), 2);
    assert_int_equal(history_rows(rig, "--near -33,26,1 --actor=rule"), 1);
    assert_int_equal(history_rows(rig, "--since 4"), 3);
    assert_int_equal(history_rows(rig, "--cause on_join"), 2);
    assert_int_equal(history_rows(rig, "--cause on_join --after 1"), 1);
    assert_has(all = harness_admin(rig, "history --limit 3"), "'truncated':true");
    assert_int_equal(
        rows_in(harness_admin(rig, "history --before %lld", number_in(row_of(all, "changes", 2), "entry")), "changes"),
        4);
    assert_has(harness_try_admin(rig, "history --near 1,2"), "such as -40,12.5,300");
    assert_has(harness_try_admin(rig, "history --actor --since 5"), "--actor ACTOR needs its value");
    assert_has(harness_try_admin(rig, "revert --apply"), "say what to revert");
}

static void walking_and_logging_in_again_are_not_journalled(void **state) {
    play *at = *state;
    harness *rig = at->rig;
    const terrane_id boat = id_of(rig, "first-boat");
    harness_teleport(rig, at->ann, 660, -342);
    play_do(rig, at->ann, "board", boat, NULL);
    const size_t rows = history_rows(rig, "");
    const json_int_t bytes = number_in(harness_admin(rig, "status"), "diff_bytes");
    at->ann->input = at->bob->input = (terrane_input){.x_units = 10000};
    harness_run(rig, 3 * TERRANE_TICK_HZ);
    assert_true(number_in(harness_admin(rig, "status"), "diff_bytes") > bytes); /* The boat's steps were stored. */
    harness_drop(rig, at->bob);
    at->bob = play_join(rig, "bob");
    assert_int_equal(history_rows(rig, ""), rows);
}

static void the_journal_and_the_events_are_bounded_by_bytes_and_by_age(void **state) {
    play *at = *state = begin((retention){.max_age_ms = 30000, .max_bytes = 2000});
    harness *rig = at->rig;
    for (int i = 0; i < 60; i++) {
        harness_admin(rig, "call grant {\"account\":\"ann\",\"count\":1}");
    }
    harness_run(rig, 5);
    assert_in_range(number_in(harness_admin(rig, "status"), "journal_bytes"), 1700, 2000);
    assert_in_range(number_in(harness_admin(rig, "status"), "event_bytes"), 1700, 2000);
    assert_in_range(fake_disk_count(harness_disk(rig), DISK_JOURNAL), 5, 20);
    assert_has(row_of(harness_admin(rig, "history"), "changes", 0), "'count':60");
    assert_has(harness_try_admin(rig, "events --after 3"), "too old: events 4 to ");
    assert_has(harness_try_admin(rig, "events --after 0"), "'cursor_lost':true");
    assert_has(harness_admin(rig, "events"), "'cursor':'60-");

    harness_run(rig, 32 * TERRANE_TICK_HZ);
    assert_int_equal(fake_disk_count(harness_disk(rig), DISK_JOURNAL) + fake_disk_count(harness_disk(rig), DISK_EVENTS),
                     0);
    assert_has(harness_admin(rig, "status"), "'journal_bytes':0,'event_bytes':0");
    assert_has(harness_try_admin(rig, "events --after 59"), "events 60 to 60 are no longer kept");
    assert_has(harness_admin(rig, "events --after 60"), "'events':[]");
}

/* Revert */

static void loot_and_wreck(harness *rig, harness_client *raider, const json_t *thing) {
    const terrane_id id = harness_object_id(thing);
    const char *kind_name = json_string_value(json_object_get(thing, "kind"));
    go_to(rig, raider, id);
    if (strcmp(kind_name, "chest") == 0) {
        play_do(rig, raider, "open", id, NULL);
        play_do(rig, raider, "take", id, "{'item':'gold','count':3}");
    }
    play_do(rig, raider, "destroy", id, NULL);
}

static bool is_one_of(const json_t *thing, const char *kinds) {
    return strstr(kinds, json_string_value(json_object_get(thing, "kind"))) != NULL;
}

static void a_wrecked_village_returns_and_the_work_of_others_stays(void **state) {
    play *at = *state;
    harness *rig = at->rig;
    const json_t *tower = json_object_get(row_of(harness_admin(rig, "find tower 0 0 3000"), "objects", 1), "pos");
    const double x = json_real_value(json_array_get(tower, 0)), z = json_real_value(json_array_get(tower, 2));
    harness_client *mallory = play_join(rig, "mallory");
    harness_teleport(rig, at->ann, x, z + 60);
    harness_teleport(rig, at->bob, x, z - 62);
    play_fill(rig, play_build(rig, at->ann, "chest", 3), "items", "[{'kind':'gold','count':5}]");
    play_build(rig, at->ann, "house", -12);
    json_t *village = survey_around(rig, x, z, 90), *thing;
    const char *id;
    json_object_foreach(village, id, thing) {
        if (is_one_of(thing, "chest")) {
            play_fill(rig, harness_object_id(thing), "items", "[{'kind':'ore','count':2},{'kind':'gold','count':9}]");
        }
    }
    json_decref(village);
    village = survey_around(rig, x, z, 90);

    id_list built = {0};
    int wrecked = 0;
    json_object_foreach(village, id, thing) {
        if (is_one_of(thing, "chest crate house tower") || (is_one_of(thing, "tree crop") && wrecked < 20)) {
            loot_and_wreck(rig, mallory, thing);
            if (++wrecked % 4 == 0 && built.count < 8) {
                array_push(&built, play_build(rig, at->bob, "crate", 2 + 2 * (int)built.count));
            }
        }
    }
    harness_teleport(rig, mallory, x, z);
    play_build(rig, mallory, "tower", 6);
    play_do(rig, mallory, "drop", 0, "{'item':'gold','count':2}");
    json_t *ruins = survey_around(rig, x, z, 90);
    for (size_t i = 0; i < built.count; i++) {
        char key[24];
        snprintf(key, sizeof key, "%" PRIu64, built.items[i]);
        assert_int_equal(json_object_set(village, key, json_object_get(ruins, key)), 0);
    }
    assert_true(wrecked >= 20 && built.count >= 5 && !json_equal(ruins, village));
    const stock bobs = play_stored(rig, harness_player_id(at->bob));

    assert_has(revert(rig, "--actor mallory"), "'conflicts':[],'held':[]");
    assert_same(village, survey_around(rig, x, z, 90));
    assert_carries(mallory, PLAY_KIT);
    assert_carries(at->bob, bobs.text);
    harness_assert_view_is_true(rig, at->bob);
    assert_has(harness_admin(rig, "history --actor operator --limit 1"), "'cause':'revert'");
    assert_has(revert(rig, "--actor mallory"), "'matched':0");

    revert(rig, "--cause revert");
    assert_same(ruins, survey_around(rig, x, z, 90));
    harness_drop(rig, mallory);
    harness_teleport(rig, at->ann, FAR_M, FAR_M);
    harness_teleport(rig, at->bob, FAR_M, FAR_M);
    play_restart_after_crash(at);
    assert_has(harness_admin(rig, "cell %d %d", (int)(x / TERRANE_CELL_M), (int)(z / TERRANE_CELL_M)),
               "'loaded':false");
    assert_has(revert(rig, "--actor mallory"), "'conflicts':[],'held':[]");
    assert_same(village, survey_around(rig, x, z, 90));
    assert_stored(rig, id_player("mallory"), PLAY_KIT);
    json_decref(village);
    json_decref(ruins);
    array_free(&built);
}

static void items_that_someone_still_holds_are_listed_and_not_brought_back(void **state) {
    play *at = *state;
    harness *rig = at->rig;
    const terrane_id chest = id_of(rig, "first-chest");
    go_to(rig, at->ann, chest);
    go_to(rig, at->bob, chest);
    play_do(rig, at->ann, "destroy", chest, NULL);
    const terrane_id pile = harness_object_id(row_of(harness_admin(rig, "find pile 0 0 50"), "objects", 0));
    play_do(rig, at->ann, "take", pile, "{'item':'ore','count':3}");
    play_do(rig, at->bob, "take", pile, "{'item':'stone','count':1}");
    const terrane_id gift = (terrane_id)play_do(rig, at->ann, "drop", 0, "{'item':'ore','count':2}").as.integer;
    play_do(rig, at->bob, "take", gift, "{'item':'ore','count':2}");

    const json_t *reply = revert(rig, "--actor ann");
    assert_int_equal(rows_in(reply, "conflicts"), 0);
    assert_int_equal(rows_in(reply, "held"), 2);
    assert_has(row_of(reply, "held", 0), "'item':{'kind':'ore'},'count':2,'by':'bob'");
    assert_has(row_of(reply, "held", 1), "'item':{'kind':'stone'},'count':1,'by':'bob'");
    assert_stored(rig, chest, "12 wood, 3 stone, 1 ore");
    assert_carries(at->ann, PLAY_KIT);
    assert_carries(at->bob, PLAY_KIT ", 1 stone, 2 ore");
    assert_false(play_exists(rig, pile));

    assert_has(revert(rig, "--actor ann"), "'reverted':0");
    revert(rig, "--actor ann --duplicate");
    assert_stored(rig, chest, "12 wood, 4 stone, 3 ore");
    assert_carries(at->ann, PLAY_KIT);
    assert_has(revert(rig, "--actor ann --duplicate"), "'reverted':0");
}

static void a_tree_stays_felled_while_its_wood_is_with_someone_else(void **state) {
    play *at = *state;
    harness *rig = at->rig;
    const terrane_id tree = id_of(rig, "first-tree");
    go_to(rig, at->ann, tree);
    go_to(rig, at->bob, tree);
    play_do(rig, at->ann, "destroy", tree, NULL);
    const char *terms = "{'give':{'item':'wood','count':12},'want':{'item':'axe','count':1}}";
    play_do(rig, at->ann, "offer", harness_player_id(at->bob), terms);
    play_do(rig, at->bob, "accept", harness_player_id(at->ann), terms);
    assert_has(revert(rig, "--object first-tree"),
               "'name':'ann','field':'props.inventory','item':{'kind':'wood'},'count':4,'by':'bob'");
    assert_false(play_exists(rig, tree));
    revert(rig, "--actor bob");
    revert(rig, "--object first-tree");
    assert_true(play_exists(rig, tree));
    assert_carries(at->ann, PLAY_KIT);
    assert_carries(at->bob, PLAY_KIT);
}

static void later_changes_by_others_are_listed_and_left_alone(void **state) {
    play *at = *state;
    harness *rig = at->rig;
    const terrane_id chest = play_build(rig, at->ann, "chest", 3), crate = play_build(rig, at->ann, "crate", 5);
    play_build(rig, at->ann, "crate", -3);
    play_fill(rig, chest, "items", "[{'kind':'gold','count':5}]");
    play_do(rig, at->bob, "destroy", crate, NULL);
    play_do(rig, at->ann, "scrawl", 0, "{'text':'boo'}");
    play_do(rig, at->bob, "scrawl", 0, "{'text':'hush'}");
    play_do(rig, at->bob, "scrawl", 0, "{'text':'boo'}");

    const json_t *reply = revert(rig, "--actor ann");
    assert_has(reply, "'matched':4,'reverted':1");
    assert_has(row_of(reply, "conflicts", 0),
               "'key':'motto','field':'value','reason':'it was changed later','by':'bob'");
    assert_has(row_of(reply, "conflicts", 1), "'reason':'it was destroyed later','by':'bob'");
    assert_has(row_of(reply, "conflicts", 2), "'reason':'items were put in it later','by':'operator'");
    assert_stored(rig, chest, "5 gold");
    assert_carries(at->ann, "6 wood, 1 axe");

    assert_has(revert(rig, "--actor ann --overwrite"), "'matched':3,'reverted':3");
    assert_false(play_exists(rig, chest));
    assert_carries(at->ann, PLAY_KIT);
    assert_has(harness_admin(rig, "call motto null"), "'result':[]");
}

static terrane_id spawn_at(harness *rig, const char *kind_name, double x, double z, int yaw) {
    const terrane_id id =
        harness_object_id(json_object_get(harness_admin(rig, "spawn %s %f 200 %f", kind_name, x, z), "object"));
    harness_admin(rig, "move %" PRIu64 " %f 200 %f %d", id, x, z, yaw);
    return id;
}

/* The house is 7 x 8 m, and reaches over a cell's border and a region's. */
static void nothing_returns_into_what_was_built_later(void **state) {
    play *at = *state;
    harness *rig = at->rig;
    const terrane_id indoors = spawn_at(rig, "crate", 2047, 1, 0), beside = spawn_at(rig, "crate", 2046.5, 3.5, 0),
                     freed = spawn_at(rig, "crate", 2000, 0, 0), on_top = spawn_at(rig, "crate", 2049, 0, 0);
    harness_admin(rig, "move %" PRIu64 " 2049 230 0", on_top);
    const terrane_id wrecked[] = {indoors, beside, freed, on_top};
    for (size_t i = 0; i < COUNT_OF(wrecked); i++) {
        harness_admin(rig, "destroy %" PRIu64, wrecked[i]);
    }
    const terrane_id house = spawn_at(rig, "house", 2049, 0, 45);
    harness_admin(rig, "move %" PRIu64 " 9000 200 0", spawn_at(rig, "tower", 2000, 0, 0));
    harness_admin(rig, "move %" PRIu64 " 2049 200 0 0", house);
    assert_has(harness_admin(rig, "revert --cause destroy"), "'matched':4,'reverted':2"); /* Unturned, it covers two. */
    harness_admin(rig, "move %" PRIu64 " 2049 200 0 45", house);

    const json_t *reply = revert(rig, "--cause destroy");
    assert_has(reply, "'matched':4,'reverted':3");
    assert_has(row_of(reply, "conflicts", 0), "'reason':'something was put in its place later','by':'operator'");
    assert_true(!play_exists(rig, indoors) && play_exists(rig, beside));
    assert_has(revert(rig, "--cause destroy --overwrite"), "'matched':1,'reverted':1");
    assert_true(play_exists(rig, indoors) && play_exists(rig, house));
}

static void an_entry_that_is_left_alone_stands_in_the_way_of_older_ones(void **state) {
    play *at = *state;
    harness *rig = at->rig;
    const terrane_id bobs = play_build(rig, at->bob, "crate", 3);
    play_do(rig, at->ann, "destroy", bobs, NULL);
    play_fill(rig, play_build(rig, at->ann, "chest", 3), "items", "[{'kind':'gold','count':5}]");
    assert_has(row_of(revert(rig, "--actor ann"), "conflicts", 1), "in its place later','by':'ann'");
    assert_false(play_exists(rig, bobs));
}

static void what_was_turned_into_something_else_is_not_refunded_too(void **state) {
    play *at = *state;
    harness *rig = at->rig;
    play_do(rig, at->ann, "salvage", play_build(rig, at->ann, "crate", 3), NULL);
    play_do(rig, at->bob, "take", (terrane_id)play_do(rig, at->ann, "drop", 0, "{'item':'nail','count':1}").as.integer,
            "{'item':'nail','count':1}");
    revert(rig, "--actor ann");
    assert_carries(at->ann, "7 wood, 1 axe");

    play_do(rig, at->bob, "sell", play_build(rig, at->bob, "crate", 3), NULL);
    harness_admin(rig, "time advance 10");
    assert_has(revert(rig, "--actor bob --cause build"), "'reason':'it was destroyed later','by':'rule'");
    assert_carries(at->bob, "7 wood, 1 axe, 1 nail, 1 gold");
}

static double height_at(harness *rig, int x) {
    return json_real_value(json_object_get(harness_admin(rig, "height %d 0", x), "height"));
}

static void ground_values_attachments_and_timed_things_return_too(void **state) {
    play *at = *state;
    harness *rig = at->rig;
    harness_teleport(rig, at->ann, 0, 40);
    const terrane_id claim = play_build(rig, at->ann, "claim", 3);
    harness_admin(rig, "set first-crop growth=0.25");
    play_do(rig, at->bob, "scrawl", 0, "{'text':'onward'}");
    harness_admin(rig, "time advance 20");
    const double border = height_at(rig, 0), aside = height_at(rig, 60);
    play_do(rig, at->bob, "dig", 0, "{'x':60}");
    json_t *before = survey_around(rig, 0, 0, 800);
    const json_int_t diffs = number_in(harness_admin(rig, "status"), "diffs");

    play_do(rig, at->ann, "destroy", claim, NULL);
    go_to(rig, at->ann, id_of(rig, "first-crop"));
    play_do(rig, at->ann, "destroy", id_of(rig, "first-crop"), NULL);
    play_do(rig, at->ann, "dig", 0, "{'x':0}");
    play_do(rig, at->ann, "dig", 0, "{'x':4}");
    play_do(rig, at->ann, "stow", 0, NULL);
    play_do(rig, at->ann, "scrawl", 0, "{'text':'boo'}");
    assert_has(harness_admin(rig, "history --near 9,0,1 --cause dig"), "'after':{'raised_m':[-4.0,");
    assert_has(revert(rig, "--actor ann --since 1000 --near 0,0,30"), "'matched':4,'reverted':4");
    assert_has(revert(rig, "--cause scrawl --actor ann"), "'reverted':1");
    assert_has(revert(rig, "--cause destroy"), "'reverted':1");

    assert_same(before, survey_around(rig, 0, 0, 800));
    assert_true(height_at(rig, 0) == border && height_at(rig, 60) == aside - 2);
    assert_int_equal(number_in(harness_admin(rig, "status"), "diffs"), diffs);
    assert_has(harness_admin(rig, "call motto null"), "'was':'onward'");
    json_decref(before);
}

static void a_region_reset_can_be_reverted(void **state) {
    play *at = *state;
    harness *rig = at->rig;
    play_fill(rig, play_build(rig, at->ann, "chest", 3), "items", "[{'kind':'gold','count':5}]");
    harness_admin(rig, "move first-crate 70 ground 70");
    play_do(rig, at->bob, "dig", 0, "{'x':60}");
    const double dug = height_at(rig, 60);
    json_t *before = survey_around(rig, 0, 0, 120);
    harness_admin(rig, "region reset 0 0 --apply");
    assert_true(height_at(rig, 60) == dug + 2);
    assert_has(revert(rig, "--cause \"region reset\""), "'conflicts':[],'held':[]");
    assert_same(before, survey_around(rig, 0, 0, 120));
    assert_true(height_at(rig, 60) == dug);
    json_decref(before);
}

static json_int_t count_ore(harness *rig) {
    const json_t *found = harness_admin(rig, "find any 0 0 40");
    json_int_t total = 0;
    for (size_t i = 0; i < rows_in(found, "objects"); i++) {
        const json_t *props = json_object_get(row_of(found, "objects", i), "props");
        const json_t *held = json_object_get(props, json_object_get(props, "items") ? "items" : "inventory");
        for (size_t s = 0; s < json_array_size(held); s++) {
            total += is_one_of(json_array_get(held, s), "ore") ? number_in(json_array_get(held, s), "count") : 0;
        }
    }
    return total;
}

static void act_at_random(harness *rig, harness_client *who, testing_random *random) {
    static const char *const names[] = {"take", "take", "take", "put", "put", "drop", "open", "open", "destroy"};
    const json_t *found = harness_admin(rig, "find %s 0 0 8", testing_chance(random, 50) ? "chest" : "pile");
    const int64_t count = (int64_t)rows_in(found, "objects");
    if (count == 0) {
        play_try_build(rig, who, "chest", (int)testing_between(random, 2, 7));
        return;
    }
    char amount[64];
    snprintf(amount, sizeof amount, "{'item':'ore','count':%d}", (int)testing_between(random, 1, 6));
    const terrane_action action = {
        .name = names[testing_between(random, 0, COUNT_OF(names) - 1)],
        .target = harness_object_id(row_of(found, "objects", (size_t)testing_between(random, 0, count - 1)))};
    play_await(rig, who, play_send(who, action, amount));
}

static void whatever_was_passed_around_a_revert_makes_and_loses_no_item(void **state) {
    play *at = *state;
    harness *rig = at->rig;
    testing_random random = {5};
    play_fill(rig, id_player("ann"), "inventory", "[{'kind':'ore','count':9},{'kind':'wood','count':99}]");
    play_fill(rig, id_player("bob"), "inventory", "[{'kind':'ore','count':8},{'kind':'wood','count':99}]");
    size_t held = 0, conflicts = 0;
    for (int round = 0; round < 30; round++) {
        for (int i = 0; i < 16; i++) {
            act_at_random(rig, testing_chance(&random, 50) ? at->ann : at->bob, &random);
        }
        const json_int_t last = number_in(row_of(harness_admin(rig, "history --limit 1"), "changes", 0), "entry");
        char options[64];
        snprintf(options, sizeof options, "%s --after %lld",
                 round % 5 == 4 ? "--cause revert"
                 : round % 2    ? "--actor ann"
                                : "--actor bob",
                 round % 5 == 4 ? last * 3 / 4
                 : round % 2    ? 1
                                : last * 9 / 10);
        const json_t *reply = revert(rig, options);
        held += rows_in(reply, "held");
        conflicts += rows_in(reply, "conflicts");
        assert_int_equal(count_ore(rig), 20); /* With the three in the first chest. */
        harness_assert_view_is_true(rig, at->bob);
    }
    assert_true(held > 0 && conflicts > 0);
}

/* Calls and events */

#define GRANT(account, count) "call grant {\"account\":\"" account "\",\"count\":" #count "}"

static void keep_answer(void *context, const json_t *reply) {
    *(json_t **)context = json_deep_copy(reply);
}

static void start_command(harness *rig, const char *line, json_t **answer_out) {
    admin_run(game_admin(harness_game(rig)), slice_of_text(line), keep_answer, answer_out);
}

static void a_key_gives_one_effect_and_one_answer(void **state) {
    play *at = *state;
    harness *rig = at->rig;
    json_t *first = NULL, *second = NULL;
    start_command(rig, GRANT("ann", 2) " --key a", &first);
    start_command(rig, "call grant {\"count\":2,\"account\":\"ann\"} --key a", &second);
    harness_admin(rig, GRANT("ann", 2) " --key a"); /* Which is answered after them. */
    assert_has(first, "'result':2,'repeated':false");
    assert_has(second, "'result':2,'repeated':true");
    json_decref(first);
    json_decref(second);
    assert_has(harness_try_admin(rig, GRANT("ann", 3) " --key a"), "already used for a call with another name or");
    assert_has(harness_admin(rig, GRANT("ann", 1) " --key ab"), "'result':3");
    assert_has(harness_try_admin(rig, GRANT("cat", 1) " --key b"), "'no such account','refused':true");
    assert_has(harness_try_admin(rig, "call break {} --key c"), "'refused':false");
    assert_has(harness_try_admin(rig, "call grunt {} --key c"), "did you mean 'grant'");
    assert_has(harness_try_admin(rig, "call grant {count} --key c"), "JSON is malformed at byte");
    harness_drop(rig, play_join(rig, "cat"));

    play_restart_after_crash(at);
    assert_has(harness_admin(rig, GRANT("ann", 2) " --key a"), "'result':2,'repeated':true");
    assert_has(harness_try_admin(rig, GRANT("cat", 1) " --key b"), "'refused':true,'repeated':true");
    assert_has(harness_admin(rig, GRANT("cat", 1) " --key c"), "'result':1");
    assert_carries(at->ann, PLAY_KIT ", 3 gem");
    assert_stored(rig, id_player("cat"), PLAY_KIT ", 1 gem");
    const json_int_t roll = number_in(harness_admin(rig, "call roll {} --key d"), "result");
    assert_int_not_equal(number_in(harness_admin(rig, "call roll {} --key e"), "result"), roll);
    assert_has(revert(rig, "--since 1000"), "'matched':0"); /* Purchases stay unless they are named. */
    assert_has(revert(rig, "--actor backend --object cat"), "'reverted':1");

    harness_move_wall_clock(rig, 91 * DAY_MS);
    play_restart_after_crash(at);
    assert_int_equal(
        fake_disk_count(harness_disk(rig), DISK_CALLS) + fake_disk_count(harness_disk(rig), DISK_CALL_ORDER), 0);
}

#define LONG_NUMBER "76561198000000042"

static void an_account_of_digits_stays_text_and_an_id_comes_back_as_it_was_given(void **state) {
    play *at = *state;
    play_join(at->rig, LONG_NUMBER);
    assert_has(harness_admin(at->rig, GRANT(LONG_NUMBER, 2)), "'result':2");
    assert_has(harness_admin(at->rig, "call kind \"\\\"%" PRIu64 "\\\"\"", id_of(at->rig, "first-boat")),
               "'result':'boat'");
}

static void events_come_in_order_once_they_are_durable(void **state) {
    play *at = *state;
    harness *rig = at->rig;
    json_t *waited = NULL, *granted = NULL;
    assert_has(harness_admin(rig, "events --wait 0.2"), "'events':[],'cursor':'0'");
    start_command(rig, "events --after 0 --wait 50", &waited);
    harness_try_admin(rig, "call break {}");
    fake_disk_set_faults(harness_disk(rig), (fake_disk_faults){.commit_delay_percent = 100});
    start_command(rig, GRANT("ann", 1), &granted);
    harness_run(rig, 20);
    assert_null(waited);
    fake_disk_set_faults(harness_disk(rig), (fake_disk_faults){0});
    harness_run(rig, 3);
    assert_int_equal(rows_in(waited, "events"), 1);
    assert_has(waited, "'name':'granted','data':{'account':'ann','count':1}");
    assert_int_equal(at->ann->events.count, 0);

    harness_admin(rig, GRANT("bob", 2));
    harness_admin(rig, GRANT("bob", 3));
    play_restart_after_crash(at);
    const char *cursor = json_string_value(json_object_get(waited, "cursor"));
    assert_has(row_of(harness_admin(rig, "events --after %s", cursor), "events", 1), "'number':3");
    assert_has(harness_admin(rig, "events --after %s --limit 1", cursor), "'count':2}}],'cursor':'2-");
    assert_has(harness_try_admin(rig, "events --after 4"), "was a backup restored?");
    assert_has(harness_try_admin(rig, "events --after 2-17"), "was a backup restored?");
    assert_has(harness_try_admin(rig, "events --after x"), "is not a cursor");
    fake_disk_damage(harness_disk(rig), DISK_EVENTS, 1);
    assert_int_equal(rows_in(harness_admin(rig, "events"), "events"), 1);
    assert_has(harness_try_admin(rig, "events --after 1"), "event 2 is damaged");
    assert_int_equal(rows_in(harness_admin(rig, "events --after 2"), "events"), 1);
    json_decref(granted);
    json_decref(waited);

    waited = NULL;
    start_command(rig, "events --after 3 --wait 300", &waited);
    harness_run(rig, 3);
    harness_stop(rig);
    assert_has(waited, "'events':[]");
    json_decref(waited);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LIVE_TEST(history_tells_who_changed_what_where_and_when),
        LIVE_TEST(walking_and_logging_in_again_are_not_journalled),
        cmocka_unit_test_teardown(the_journal_and_the_events_are_bounded_by_bytes_and_by_age, play_teardown),
        LIVE_TEST(a_wrecked_village_returns_and_the_work_of_others_stays),
        LIVE_TEST(items_that_someone_still_holds_are_listed_and_not_brought_back),
        LIVE_TEST(a_tree_stays_felled_while_its_wood_is_with_someone_else),
        LIVE_TEST(later_changes_by_others_are_listed_and_left_alone),
        LIVE_TEST(nothing_returns_into_what_was_built_later),
        LIVE_TEST(an_entry_that_is_left_alone_stands_in_the_way_of_older_ones),
        LIVE_TEST(what_was_turned_into_something_else_is_not_refunded_too),
        LIVE_TEST(ground_values_attachments_and_timed_things_return_too),
        LIVE_TEST(a_region_reset_can_be_reverted),
        LIVE_TEST(whatever_was_passed_around_a_revert_makes_and_loses_no_item),
        LIVE_TEST(a_key_gives_one_effect_and_one_answer),
        LIVE_TEST(an_account_of_digits_stays_text_and_an_id_comes_back_as_it_was_given),
        LIVE_TEST(events_come_in_order_once_they_are_durable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
