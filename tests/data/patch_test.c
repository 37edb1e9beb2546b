/* A real server whose world folder changes between starts. After each patch, `verify` must find the data sound. */
#include "data_rig.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define SETTINGS "world({ name = 'vale', seed = 3 }) terrain({ height = 10 })\n"
#define PROPS "gold = { type = 'integer' }, tag = { type = 'text', indexed = true }, loot = { type = 'map' }"
#define BOX "kind('box', { props = { " PROPS ", lit = { type = 'flag', reset_after = 100 } } })\n"
#define PLAYER "kind('player', { props = { loot = { type = 'map' } } })\n"
#define TREES "kind('tree') scatter('trees', { kind = 'tree', slots = { 0, 3 } })\n"
#define WORLD SETTINGS BOX PLAYER TREES
#define HEADER "name,kind,x,z\n"

#define CHECK WORDS("check", "--world", "world", "--data", "data")
#define CHECK_AGAINST(old) WORDS("check", "--world", "world", "--data", "data", "--old-world", old)
#define CHECK_JSON WORDS("check", "--world", "world", "--data", "data", "--json")

static const char rules[] = "terrane.on_call('tagged', function(tag) return #terrane.lookup('tag', tag) end)\n"
                            "terrane.on_call('stack', function(name)\n"
                            "    local top = terrane.spawn('tree', { x = 0, z = 0 })\n"
                            "    top:attach(terrane.object(name), { x = 0, y = 1, z = 0 })\n"
                            "    return tostring(top.id)\n"
                            "end)\n"
                            "terrane.on_call('bank', function(gold) if gold then terrane.set('bank', gold) end return "
                            "terrane.get('bank') end)\n";

static void write_world(const server_process *server, const char *world_lua, const char *rows) {
    testing_write_file(&server->folder, "world/world.lua", world_lua);
    testing_write_file(&server->folder, "world/objects/a.csv", rows);
    testing_write_file(&server->folder, "world/rules/calls.lua", rules);
}

static void stop_and_verify(server_process *server) {
    server_stop(server);
    rig_run_ok(server, WORDS("verify", "--data", "data"));
}

static void start_with(server_process *server, const char *world_lua, const char *rows) {
    if (server->pid != 0) {
        stop_and_verify(server);
    }
    write_world(server, world_lua, rows);
    server_start(server, IN_WORLD_HELD_STILL);
}

static void export_and_import(server_process *server) {
    rig_run_ok(server, WORDS("export", "--data", "data", "--output", "all.jsonl"));
    rig_rename(server, "data", "old-data");
    rig_run_ok(server, WORDS("import", "all.jsonl", "--data", "data"));
}

static const json_t *object_named(server_process *server, const char *name) {
    return json_object_get(server_ask(server, "object %s", name), "object");
}

static const json_t *prop_of(server_process *server, const char *name, const char *prop_name) {
    return json_object_get(json_object_get(object_named(server, name), "props"), prop_name);
}

static int64_t gold_of(server_process *server, const char *name) {
    return json_integer_value(prop_of(server, name, "gold"));
}

static int64_t coordinate_of(server_process *server, const char *name, size_t axis) {
    return (int64_t)json_number_value(json_array_get(json_object_get(object_named(server, name), "pos"), axis));
}

static size_t count_near(server_process *server, const char *kind_name, int x_m, int z_m) {
    return json_array_size(json_object_get(server_ask(server, "find %s %d %d 20", kind_name, x_m, z_m), "objects"));
}

static int64_t number_in(const json_t *reply, const char *key) {
    assert_true(json_is_integer(json_object_get(reply, key)));
    return json_integer_value(json_object_get(reply, key));
}

typedef struct {
    char text[24];
} id_text;

static id_text id_from(const json_t *string) {
    id_text id;
    assert_true(json_is_string(string));
    snprintf(id.text, sizeof id.text, "%s", json_string_value(string));
    return id;
}

static id_text spawned(const json_t *reply) {
    return id_from(json_object_get(json_object_get(reply, "object"), "id"));
}

static id_text first_tree(server_process *server) {
    return id_from(json_object_get(
        json_array_get(json_object_get(server_ask(server, "find tree 5000 5000 200"), "objects"), 0), "id"));
}

static void moving_reordering_and_adding_keep_every_diff_on_its_object(void **state) {
    server_process *server = *state;
    start_with(server, WORLD, HEADER "a,box,10,10\nb,box,50,50\nc,box,90,90\nd,box,10,90\ne,box,90,10\n");
    server_ask(server, "set a gold=1 tag=red lit=true");
    server_ask(server, "move b 3000 ground 50");  /* Its home will move elsewhere. */
    server_ask(server, "move c -3000 ground 90"); /* Its home will move to where it stands. */
    server_ask(server, "move d 12 ground 90");    /* Its home will leave it behind. */
    server_ask(server, "destroy e");
    const id_text top = id_from(json_object_get(server_ask(server, "call stack \"\\\"a\\\"\""), "result"));
    const id_text tree = first_tree(server);
    server_ask(server, "destroy %s", tree.text);

    start_with(server,
               SETTINGS "kind('apple') scatter('apples', { kind = 'apple', slots = { 9, 19 } })\n" TREES PLAYER
                        "kind('box', { props = { age = { type = 'integer' }, " PROPS
                        ", lit = { type = 'flag', reset_after = 100 } } })",
               HEADER "e,box,7000,0\nnew,box,10,10\nd,box,0,9000\nc,box,-3050,90\nb,box,0,-9000\na,box,-20000,40000\n");
    testing_assert_contains(server_stderr(server), "7 of 7 diffs still apply: 0 orphaned, 0 restored, 3 moved");
    assert_true(gold_of(server, "a") == 1 && gold_of(server, "new") == 0);
    assert_true(coordinate_of(server, "a", 0) == -20000 && coordinate_of(server, top.text, 0) == -20000);
    assert_true(coordinate_of(server, "b", 0) == 3000 && count_near(server, "box", 0, -9000) == 0);
    assert_true(count_near(server, "box", -3000, 90) == 1 && count_near(server, "box", -3050, 90) == 0);
    assert_true(coordinate_of(server, "d", 0) == 12 && count_near(server, "box", 0, 9000) == 0);
    assert_int_equal(count_near(server, "box", 7000, 0), 0);
    server_send(server, "object %s", tree.text);
    testing_assert_contains(rig_refusal(server), "was destroyed");
    assert_int_equal(number_in(server_ask(server, "call tagged \"\\\"red\\\"\""), "result"), 1);
    server_ask(server, "time advance 101");
    assert_false(json_is_true(prop_of(server, "a", "lit")));
    server_ask(server, "reset b");
    assert_int_equal(count_near(server, "box", 0, -9000), 1);
    stop_and_verify(server);
}

static void an_orphan_is_foretold_set_aside_listed_restored_and_dropped(void **state) {
    server_process *server = *state;
    start_with(server, WORLD, HEADER "a,box,10,10\nb,box,50,50\nc,box,90,90\n");
    server_ask(server, "set a gold=1");
    server_ask(server, "set b gold=2");
    server_ask(server, "move b 3000 ground 50");
    server_ask(server, "set c gold=3");
    server_stop(server);

    write_world(server, WORLD, HEADER "a,tree,10,10\nc,box,90,90\n");
    buffer before = rig_read(server, "data/data.mdb");
    rig_run_ok(server, CHECK);
    testing_assert_contains(server_stdout(server), " 'b' in cell 23 0\n1 of 3 diffs still apply: 2 orphaned");
    rig_assert_unchanged(server, "data/data.mdb", &before);
    server_start(server, IN_WORLD_HELD_STILL);
    testing_assert_contains(server_stderr(server), " 'a' in cell 0 0");
    assert_true(server_status(server, "orphans") == 2 && server_status(server, "diffs") == 1);
    start_with(server, WORLD, HEADER "c,box,90,90\n");
    stop_and_verify(server);
    export_and_import(server);
    server_start(server, IN_WORLD_HELD_STILL);
    const json_t *second = json_array_get(json_object_get(server_ask(server, "orphans"), "orphans"), 1);
    assert_string_equal(json_string_value(json_object_get(second, "name")), "b");
    assert_int_equal(number_in(json_object_get(second, "props"), "gold"), 2);

    start_with(server, WORLD, HEADER "a,box,9000,10\nb,box,-9000,50\n");
    assert_true(server_status(server, "orphans") == 1 && gold_of(server, "a") == 1 && gold_of(server, "b") == 2);
    assert_true(coordinate_of(server, "b", 0) == 3000 && count_near(server, "box", -9000, 50) == 0);

    start_with(server, WORLD, HEADER);
    assert_int_equal(number_in(server_ask(server, "orphans drop all"), "dropped"), 3);
    assert_int_equal(number_in(server_ask(server, "orphans drop b --apply"), "dropped"), 1);
    server_send(server, "orphans drop b --apply");
    testing_assert_contains(rig_refusal(server), "no orphan has the id or name 'b'");
    server_kill(server);
    start_with(server, WORLD, HEADER "b,box,50,50\n");
    assert_true(server_status(server, "orphans") == 2 && gold_of(server, "b") == 0);
    stop_and_verify(server);
}

static void what_is_attached_follows_its_parent_and_stays_when_that_is_removed(void **state) {
    server_process *server = *state;
    start_with(server, WORLD, HEADER "a,box,10,10\n");
    const id_text lower = id_from(json_object_get(server_ask(server, "call stack \"\\\"a\\\"\""), "result"));
    const id_text upper = id_from(json_object_get(server_ask(server, "call stack %s", lower.text), "result"));
    start_with(server, WORLD, HEADER "a,box,900000000,10\n");
    start_with(server, WORLD, HEADER "a,box,900000030,10\n");
    start_with(server, WORLD, HEADER);
    assert_true(coordinate_of(server, lower.text, 0) == 900000030 && coordinate_of(server, lower.text, 1) == 11);
    assert_true(coordinate_of(server, upper.text, 0) == 900000030 && coordinate_of(server, upper.text, 1) == 12);
    start_with(server, WORLD, HEADER "a,box,-500,10\n");
    assert_true(coordinate_of(server, lower.text, 0) == -500 && coordinate_of(server, upper.text, 0) == -500);
    stop_and_verify(server);
}

static void many_orphans_come_in_pages(void **state) {
    server_process *server = *state;
    enum { COUNT = 1100 };
    start_with(server, WORLD "kind('statue')", HEADER);
    for (int i = 0; i < COUNT; i++) {
        server_send(server, "spawn statue %d 0 0", i);
    }
    for (int i = 0; i < COUNT; i++) {
        server_expect_ok(server);
    }
    start_with(server, WORLD, HEADER);
    char next[128];
    snprintf(next, sizeof next, "%s", json_string_value(json_object_get(server_ask(server, "orphans"), "next")));
    assert_int_equal(json_array_size(json_object_get(server_ask(server, "%s", next), "orphans")), COUNT - 1000);
    assert_int_equal(number_in(server_ask(server, "orphans drop all --apply"), "dropped"), COUNT);
    assert_true(server_status(server, "orphans") == 0);
    stop_and_verify(server);
}

static void a_dropped_orphan_no_longer_counts_against_its_builder(void **state) {
    server_process *server = *state;
#define ONE_EACH "world({ objects_per_account = 1 })"
    testing_write_file(&server->folder, "world/rules/build.lua",
                       "terrane.on_action('build', {}, function(player)\n"
                       "    return terrane.spawn('crate', player.position).id\n"
                       "end)");
    for (int round = 0; round < 2; round++) {
        start_with(server, ONE_EACH "kind('crate')", HEADER);
        guest alice;
        guest_join(&alice, server, "alice");
        guest_build_and_wait(&alice);
        guest_leave(&alice);
        start_with(server, ONE_EACH, HEADER);
        assert_int_equal(number_in(server_ask(server, "orphans drop all --apply"), "dropped"), 1);
    }
    stop_and_verify(server);
}

static void another_world_or_seed_is_refused_until_it_is_meant(void **state) {
    server_process *server = *state;
    const char *const *accepting = WORDS("--world", "world", "--accept-other-world");
    start_with(server, WORLD, HEADER "a,box,10,10\n");
    const id_text tree = first_tree(server);
    server_ask(server, "destroy %s", tree.text);
    server_ask(server, "set a gold=1");
    server_stop(server);

    buffer before = rig_read(server, "data/data.mdb");
    write_world(server, "world({ name = 'dale', seed = 3 })", HEADER);
    server_expect_failure(server, IN_WORLD, 1, "it belongs to the world 'vale', and this is 'dale'; if that is meant");
    write_world(server, "world({ name = 'vale', seed = 4 })" BOX PLAYER TREES, HEADER "a,box,10,10\n");
    server_expect_failure(server, IN_WORLD, 1, "made with seed 3 and this world has seed 4");
    assert_int_equal(server_run(server, CHECK), 1);
    testing_assert_contains(server_stdout(server), "1 of 2 diffs still apply");
    rig_assert_unchanged(server, "data/data.mdb", &before);

    server_start(server, accepting);
    stop_and_verify(server);
    server_start(server, IN_WORLD);
    object_named(server, tree.text); /* Another tree has that id now, and nobody felled it. */
    assert_true(gold_of(server, "a") == 1 && server_status(server, "orphans") == 1);
    server_stop(server);
    write_world(server, WORLD, HEADER "a,box,10,10\n");
    server_start(server, accepting);
    server_send(server, "object %s", tree.text);
    testing_assert_contains(rig_refusal(server), "was destroyed");
    stop_and_verify(server);
}

static void kinds_and_props_can_be_renamed(void **state) {
    server_process *server = *state;
    start_with(server, WORLD, HEADER "a,box,10,10\n");
    server_ask(server, "set a gold=5 tag=red");
    server_ask(server, "move a 3000 ground 0");
    const id_text built = spawned(server_ask(server, "spawn box 0 0 0 gold=7"));
#define CHEST(kind_was, prop_was)                                                                                      \
    SETTINGS PLAYER TREES "kind('chest', { " kind_was " props = { coins = { type = 'integer', " prop_was " },\n"       \
                          "tag = { type = 'text', indexed = true } } })"
    start_with(server, CHEST("was = 'box',", "was = { 'silver', 'gold' }"), HEADER "a,chest,10,10\n");
    start_with(server, CHEST("", ""), HEADER "a,chest,10,10\n");
    assert_int_equal(json_integer_value(prop_of(server, "a", "coins")), 5);
    assert_int_equal(json_integer_value(prop_of(server, built.text, "coins")), 7);
    assert_true(count_near(server, "chest", 10, 10) == 1 && server_status(server, "orphans") == 0);
    assert_int_equal(number_in(server_ask(server, "call tagged \"\\\"red\\\"\""), "result"), 1);
    stop_and_verify(server);
}

static const char doubling[] = "return {\n"
                               "    object = function(object)\n"
                               "        local props = object.props\n"
                               "        if props.gold then props.gold, props.tag = props.gold * 2, 'rich' end\n"
                               "        if props.loot then props.loot = { iron = props.loot.ore } end\n"
                               "    end,\n"
                               "    value = function(_, value) return value * 2 end,\n"
                               "}\n";

static void a_migration_runs_once_and_a_failing_one_changes_nothing(void **state) {
    server_process *server = *state;
    testing_write_file(&server->folder, "world/migrations/1-old.lua", "return { object = error }");
    start_with(server, WORLD, HEADER "a,box,10,10\ngone,box,0,0\n");
    guest alice;
    guest_join(&alice, server, "alice");
    guest_leave(&alice);
    server_ask(server, "set alice loot={\"ore\":4}");
    server_ask(server, "set a gold=5");
    server_ask(server, "set gone gold=3");
    server_ask(server, "call bank 10");
    server_stop(server);

    write_world(server, WORLD, HEADER "a,box,10,10\n");
    testing_write_file(&server->folder, "world/migrations/2-double.lua", doubling);
    buffer before = rig_read(server, "data/data.mdb");
    static const char *const failing[][2] = {
        {"return { object = function(o)\n if o.name == 'alice' then error('no') end end }", "10-bad.lua:2: no"},
        {"return { object = function(o) if o.name == 'a' then o.props.gold = 0.5 end end }",
         "('a'): prop 'gold' must be"},
        {"return { object = function(o) o.props.gld = 1 end }", "did you mean 'gold'?"},
        {"return { value = function() while true do end end }", "value 'bank'"},
        {"return { value = function() end }", "returned nothing"},
        {"return { objects = print }", "a migration ends in"},
    };
    for (size_t i = 0; i < COUNT_OF(failing); i++) {
        testing_write_file(&server->folder, "world/migrations/10-bad.lua", failing[i][0]);
        server_expect_failure(server, i % 2 ? CHECK : IN_WORLD, 1, failing[i][1]);
    }
    rig_rename(server, "world/migrations/10-bad.lua", "bad.lua");
    rig_run_ok(server, CHECK_JSON);
    testing_assert_contains(server_stdout(server), "\"migrated\": 4");
    rig_assert_unchanged(server, "data/data.mdb", &before);

    server_start(server, IN_WORLD);
    server_kill(server);
    export_and_import(server);
    start_with(server, WORLD, HEADER "a,box,10,10\ngone,box,0,0\n");
    assert_true(gold_of(server, "a") == 10 && gold_of(server, "gone") == 6);
    assert_int_equal(number_in(prop_of(server, "alice", "loot"), "iron"), 4);
    assert_int_equal(number_in(server_ask(server, "call bank null"), "result"), 20);
    assert_int_equal(number_in(server_ask(server, "call tagged \"\\\"rich\\\"\""), "result"), 2);
    stop_and_verify(server);
    rig_rename(server, "world/migrations/2-double.lua", "double.lua");
    server_expect_failure(server, IN_WORLD, 1, "it has had migration 2, which this world lacks");
    server_start(server, WORDS("--world", "world", "--accept-other-world"));
    server_stop(server);
    server_start(server, IN_WORLD);
    server_stop(server);
    rig_rename(server, "double.lua", "world/migrations/2-double.lua");
    server_start(server, IN_WORLD);
    assert_int_equal(gold_of(server, "a"), 10);
    server_stop(server);
}

static void a_migration_rewrites_the_data_of_timers(void **state) {
    server_process *server = *state;
    testing_write_file(
        &server->folder, "world/rules/pay.lua",
        "terrane.on_timer('box', 'pay', function(box, data) box.gold = data.coins end)\n"
        "terrane.on_call('hire', function() terrane.object('a'):set_timer('pay', 50, { gold = 3 }) end)");
    start_with(server, WORLD, HEADER "a,box,10,10\n");
    server_ask(server, "call hire null");
    server_stop(server);
    testing_write_file(&server->folder, "world/migrations/1.lua",
                       "return { object = function(o) o.timers.pay = nil end }");
    server_expect_failure(server, CHECK, 1, "('a'): world/migrations/1.lua");
    testing_assert_contains(server_stderr(server), "changes only a timer's data");
    testing_write_file(
        &server->folder, "world/migrations/1.lua",
        "return { object = function(o) o.timers.pay.data = { coins = o.timers.pay.data.gold * 10 } end }");
    server_start(server, IN_WORLD_HELD_STILL);
    server_ask(server, "time advance 49");
    assert_int_equal(gold_of(server, "a"), 0);
    server_ask(server, "time advance 2");
    assert_int_equal(gold_of(server, "a"), 30);
    stop_and_verify(server);
}

static const char *conflict_in(const json_t *reply) {
    assert_int_equal(number_in(reply, "reverted"), 0);
    return json_string_value(json_object_get(json_array_get(json_object_get(reply, "conflicts"), 0), "reason"));
}

static void a_revert_leaves_alone_what_a_patch_has_outdated(void **state) {
    server_process *server = *state;
    const char *rows = HEADER "a,box,10,10\nb,box,50,50\nc,box,90,90\n";
    start_with(server, WORLD, rows);
    const id_text built = spawned(server_ask(server, "spawn box 0 0 0 gold=7"));
    server_ask(server, "destroy %s", built.text);
    server_ask(server, "move b 60 ground 50");
    testing_write_file(&server->folder, "world/migrations/1.lua", doubling);
    start_with(server, WORLD, rows);
    stop_and_verify(server);
    export_and_import(server);
    start_with(server, WORLD, rows);
    testing_assert_contains(conflict_in(server_ask(server, "revert --object %s --apply", built.text)), "a migration");
    assert_int_equal(number_in(server_ask(server, "revert --object %s --overwrite", built.text), "reverted"), 2);
    assert_int_equal(number_in(server_ask(server, "revert --object b --apply"), "reverted"), 1);
    server_ask(server, "set a gold=5");
    assert_int_equal(number_in(server_ask(server, "revert --object a --apply"), "reverted"), 1);

    server_ask(server, "set c gold=5 tag=paid");
    start_with(server,
               SETTINGS PLAYER TREES "kind('box', { props = { coins = { type = 'integer', was = 'gold' },\n"
                                     "tag = { type = 'text' } } })",
               rows);
    testing_assert_contains(conflict_in(server_ask(server, "revert --object c --apply")), "no longer has that prop");
    stop_and_verify(server);
}

static void a_kill_during_a_migration_neither_skips_nor_repeats_it(void **state) {
    server_process *server = *state;
    enum { COUNT = 2000, ROUNDS = 12 };
    start_with(server, WORLD, HEADER);
    for (int i = 0; i < COUNT; i++) {
        server_send(server, "spawn box %d 0 0 gold=1", i % 100);
    }
    for (int i = 0; i < COUNT; i++) {
        server_expect_ok(server);
    }
    server_stop(server);
    for (int round = 1; round <= ROUNDS; round++) {
        char name[64];
        snprintf(name, sizeof name, "world/migrations/%d.lua", round);
        testing_write_file(&server->folder, name, doubling);
        server_launch(server, IN_WORLD);
        process_sleep_us(round * 6000);
        server_kill(server);
    }
    server_start(server, IN_WORLD);
    assert_true(server_status(server, "diffs") == COUNT);
    stop_and_verify(server);
    rig_run_ok(server, WORDS("export", "--data", "data"));
    int count = 0;
    for (const char *at = server_stdout(server); (at = strstr(at, "\"gold\":4096")) != NULL; at++) {
        count++;
    }
    assert_int_equal(count, COUNT);
}

static void new_ground_is_checked_under_what_was_built_and_lifts_a_buried_player(void **state) {
    server_process *server = *state;
    start_with(server, WORLD, HEADER);
    guest alice;
    guest_join(&alice, server, "alice");
    guest_leave(&alice);
    server_ask(server, "spawn box 5 ground 5");
    server_ask(server, "spawn box 5 13 5");
    server_ask(server, "spawn box 5 16 5");
    server_ask(server, "spawn box 500 40 5");
    testing_write_file(&server->folder, "old/world.lua", WORLD);
    server_stop(server);
    rig_run_ok(server, CHECK);
    testing_assert_contains(server_stdout(server), "0 buried, 0 floating");
#define AT_HEIGHT(metres) "world({ name = 'vale', seed = 3 }) terrain({ height = " #metres " })" BOX PLAYER TREES
    write_world(server, AT_HEIGHT(9.5), HEADER);
    rig_run_ok(server, CHECK);
    testing_assert_contains(server_stdout(server), "0 buried, 1 floating");
    rig_run_ok(server, CHECK_AGAINST("old"));
    testing_assert_contains(server_stdout(server), "0 buried, 0 floating");
    server_expect_failure(server, CHECK_AGAINST("world"), 1, "last served with other ground than that of --old-world");
    write_world(server, AT_HEIGHT(5), HEADER);
    rig_run_ok(server, CHECK);
    testing_assert_contains(server_stdout(server), "0 buried, 4 floating");
    rig_run_ok(server, CHECK_AGAINST("old"));
    testing_assert_contains(server_stdout(server), "0 buried, 4 floating");
    write_world(server, AT_HEIGHT(40), HEADER);
    rig_run_ok(server, CHECK);
    testing_assert_contains(server_stdout(server), "at 5.0 10.0 5.0, where the ground is at 40.0");
    testing_assert_contains(server_stdout(server), "3 buried, 0 floating");

    server_start(server, IN_WORLD);
    guest_join(&alice, server, "alice");
    assert_int_equal(coordinate_of(server, "alice", 1), 40);
    guest_leave(&alice);
    stop_and_verify(server);
}

static void a_player_in_a_cellar_is_not_buried(void **state) {
    server_process *server = *state;
    start_with(server,
               WORLD "kind('cellar', { colliders = { { shape = 'cutout', size = { x = 8, y = 6, z = 8 } },\n"
                     "  { shape = 'box', size = { x = 8, y = 1, z = 8 } } } })",
               "name,kind,x,y,z\nvault,cellar,50,5,50\n");
    guest alice;
    guest_join(&alice, server, "alice");
    guest_leave(&alice);
    server_ask(server, "teleport alice 50 6 50");
    guest_join(&alice, server, "alice");
    assert_int_equal(coordinate_of(server, "alice", 1), 6);
    guest_leave(&alice);
    server_stop(server);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SERVER_TEST(moving_reordering_and_adding_keep_every_diff_on_its_object),
        SERVER_TEST(an_orphan_is_foretold_set_aside_listed_restored_and_dropped),
        SERVER_TEST(what_is_attached_follows_its_parent_and_stays_when_that_is_removed),
        SERVER_TEST(many_orphans_come_in_pages),
        SERVER_TEST(a_dropped_orphan_no_longer_counts_against_its_builder),
        SERVER_TEST(another_world_or_seed_is_refused_until_it_is_meant),
        SERVER_TEST(kinds_and_props_can_be_renamed),
        SERVER_TEST(a_migration_runs_once_and_a_failing_one_changes_nothing),
        SERVER_TEST(a_migration_rewrites_the_data_of_timers),
        SERVER_TEST(a_revert_leaves_alone_what_a_patch_has_outdated),
        SERVER_TEST(a_kill_during_a_migration_neither_skips_nor_repeats_it),
        SERVER_TEST(new_ground_is_checked_under_what_was_built_and_lifts_a_buried_player),
        SERVER_TEST(a_player_in_a_cellar_is_not_buried),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
