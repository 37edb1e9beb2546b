/* Reading a world folder, and what is said about a faulty one. */
#include "world_fixture.h"

#include <string.h>

static void an_empty_world_is_flat_and_has_the_defaults(void **state) {
    (void)state;
    content *base = fixture_world("");
    const content_settings *settings = content_get_settings(base);
    assert_true(settings->radius_m[0] == 300 && settings->radius_m[1] == 1500 && settings->radius_m[2] == 8000);
    assert_int_equal(settings->bounds.min_z, -METRES(TERRANE_WORLD_EDGE_M));
    assert_int_equal(fixture_height_steps(base, -1000, 2000), 0);
    assert_int_equal(fixture_count(base, 0, 0, NULL), 0);
    assert_null(fixture_object(base, id_placed("nothing")).kind);
    content_destroy(base);
}

static void settings_and_placed_objects_are_read(void **state) {
    (void)state;
    content *base = fixture_world(
        "place('shed', { kind = 'hut', x = -0.5, z = 128, yaw = -90, scale = 1.5, props = { beds = 3 } })\n"
        "place('kite', { kind = 'hut', x = -128, y = 40, z = 255 })\n"
        "kind('hut', { props = { beds = { type = 'integer' }, warm = { type = 'flag', initial = true } } })\n"
        "terrain({ height = 10 })\n"
        "world({ name = 'isle', seed = 9, spawn = { x = 1, z = -2 }, radii = { 192, 209, 274 }, sea_level = -3,\n"
        "  bounds = { min_x = -500, max_x = 600 }, time_runs_while_down = true })");
    const content_settings *settings = content_get_settings(base);
    assert_string_equal(settings->name, "isle");
    assert_true(settings->seed == 9 && settings->radius_m[2] == 274 && settings->time_runs_while_down);
    assert_true(settings->spawn_z_units == METRES(-2) && settings->sea_level_units == METRES(-3));
    assert_true(settings->bounds.min_x == METRES(-500) && settings->bounds.max_x == METRES(600));

    base_object shed = fixture_object(base, id_placed("shed")), kite = fixture_object(base, id_placed("kite"));
    assert_string_equal(shed.name, "shed");
    assert_true(terrane_position_equal(
        shed.position, terrane_position_from_units((terrane_vector){METRES(-0.5), METRES(10), METRES(128)})));
    assert_true(shed.rotation.yaw == 49152 && shed.scale == 384);
    base_object_unpack_props(&shed);
    assert_true(shed.props[0].as.integer == 3 && shed.props[1].as.flag);
    base_object_free_props(&shed);
    assert_true(kite.position.offset.y == METRES(40) && kite.packed_props == NULL);
    assert_int_equal(fixture_count(base, -1, 1, "hut"), 2);
    content_destroy(base);
}

static const char *const faulty_lines[] = {
    "world({ seed = 1, -- a { in a comment",
    "  name = 'a } in text',",
    "  radii = { 300,",
    "    310, 8000 } })",
    "kind('crop', { props = {",
    "  age = { type = 'integer', max = 3 },",
    "  growth = { type = 'number', --[[ max = 2,",
    "    ]] maxx = 1,",
    "    max = 'high' },",
    "  ripe = { type = 'flga' } } })",
    "scatter('a', { kind = 'crop', slots = { 0, 9 } })",
    "scatter('b', {",
    "  slots = { 5, 14 },",
    "  kind = 'corp' })",
    "kind('crop')",
};

static void every_mistake_is_reported_at_its_own_line_however_lines_end(void **state) {
    (void)state;
    static const char *const starts[] = {"", "\xef\xbb\xbf", ""}, *const ends[] = {"\n", "\r\n", "\r"};
    for (size_t style = 0; style < COUNT_OF(ends); style++) {
        buffer text = {0};
        buffer_append(&text, starts[style], strlen(starts[style]));
        for (size_t i = 0; i < COUNT_OF(faulty_lines); i++) {
            buffer_append(&text, faulty_lines[i], strlen(faulty_lines[i]));
            buffer_append(&text, ends[style], strlen(ends[style]));
        }
        buffer_append(&text, "", 1);
        const mistake_lines lines = fixture_mistakes((const char *)text.data);
        assert_string_equal(
            lines.text, "world.lua:4: world, radii[2]: must be from 317 to 4096, not 310\n"
                        "world.lua:8: kind 'crop', props.growth.maxx: unknown field; did you mean 'max'?\n"
                        "world.lua:9: kind 'crop', props.growth.max: must be a number, not text\n"
                        "world.lua:10: kind 'crop', props.ripe.type: unknown type 'flga'; did you mean 'flag'?\n"
                        "world.lua:13: scatter 'b', slots: overlap those of scatter 'a', { 0, 9 }; { 10, 19 } is free\n"
                        "world.lua:14: scatter 'b', kind: unknown kind 'corp'; did you mean 'crop'?\n"
                        "world.lua:15: kind 'crop': is already declared at world.lua:5; rename or remove one");
        buffer_free(&text);
    }
}

#define PROP(fields) "kind('k', { props = { p = { " fields " } } })"
#define SCATTER(fields) "kind('k') scatter('s', { kind = 'k', slots = { 0, 3 }, " fields " })"

static const struct {
    const char *world, *says;
} single_mistakes[] = {
    {"world({ radii = { 191, 1500, 8000 } })", "radii[1]: must be from 192 to 768, not 191"},
    {"world({ radii = { 300, 1500 } })", "must have 3 entries, not 2"},
    {"world({ seed = 1.5 })", "must be a whole number, not 1.5"},
    {"world({ bounds = { min_x = 5, max_x = 5 } })", "min_x must be below max_x"},
    {"world({ bounds = { min_x = 5 } })", "spawn: lies outside the bounds"},
    {"world({ weather = 1 })", "use one of: name, seed,"},
    {"world({}) world({})", "join the two"},
    {"world('x')", "write it as world({ ... })"},
    {"world({ name = '\xe9' })", "name is not UTF-8"},
    {"terrain({ height = 0/0 })", "height is not a finite number"},
    {"terrain({ layers = { { size = 100 } } })", "layers[1]: needs the field 'amplitude'"},
    {"terrain({ layers = { { size = 8, amplitude = 1, octaves = 3 } } })", "use fewer"},
    {"knid('k')", "unknown name 'knid'; did you mean 'kind'?"},
    {"kind('two words')", "a name starts with a letter"},
    {"kind('any')", "choose another name"},
    {"kind('k', { 1, speed = 2 })", "mixes named fields with list items"},
    {"kind('k', { on_open = function() end })", "behaviour belongs in rules/"},
    {"local t = {} t.props = t kind('k', t)", "holds itself"},
    {"kind('k', { area = 65 })", "from 0 to 64"},
    {"kind('player', { lifetime = 5 })", "players cannot have one"},
    {"kind('k', { route = { stops = { {}, {} } } })", "must lead somewhere"},
    {"kind('k', { route = { stops = { {}, { x = 32769 } } } })", "stops[2].x: must be from -32768 to 32768"},
    {"kind('k', { props = { scale = { type = 'flag' } } })", "every object has its own 'scale'"},
    {PROP(""), "needs the field 'type'"},
    {PROP("type = number"), "text needs quotes"},
    {PROP("type = 'integer', min = 2, max = 1"), "is below min"},
    {PROP("type = 'integer', max = 1, initial = 2"), "must be at most 1, not 2"},
    {PROP("type = 'text', max = 1"), "max_count limits a text"},
    {PROP("type = 'integer', max_count = 1"), "is only for a text, list or map"},
    {PROP("type = 'list', initial = {{{{{{{{{}}}}}}}}}"), "nested more than"},
    {PROP("type = 'flag', rate = { step = 1, every = 1 }"), "is only for an integer or a number"},
    {PROP("type = 'integer', rate = { step = 0.5, every = 1 }"), "must be a whole number"},
    {PROP("type = 'integer', rate = { step = 1, every = 0 }"), "must be from 0.001"},
    {PROP("type = 'integer', rate = { step = 1, every = 1 }, reset_after = 1"), "cannot go with a rate"},
    {PROP("type = \u201cflag\u201d"), "look for an accent, a curly quote or an invisible space"},
    {PROP("type = 'number', indexed = true"), "is only for a flag, integer, text or id"},
    {PROP("type = 'flag', indexed = true, ephemeral = true"), "cannot go with ephemeral"},
    {PROP("type = 'flag', indexed = true, reset_after = 1"), "cannot go with reset_after"},
    {PROP("type = 'flag', seen_by = 'self'"), "only for the kind 'player'"},
    {PROP("type = 'flag', seen_by = 'p'"), "name an id or list prop"},
    {PROP("type = 'flag', seen_by = 'sever'"), "did you mean 'server'?"},
    {SCATTER("density = 5"), "more than the rule's 4 slots"},
    {SCATTER("distance = 5"), "add a site"},
    {SCATTER("scale = { 2, 1 }"), "scale[2]: must be from 2 to 16"},
    {SCATTER("mask = { size = 50 }"), "needs 'above' or 'below'"},
    {SCATTER("max_height = -1"), "is below min_height"},
    {SCATTER("props = { p = 1 }"), "kind 'k' has no prop 'p'"},
    {"kind('k') scatter('s', { kind = 'k', slots = { 0, 16384 } })", "from 0 to 16383"},
    {"kind('k', { lifetime = 1 }) place('a', { kind = 'k', x = 0, z = 0 })", "can only be spawned"},
    {"place('a', { kind = 'player', x = 0, z = 0 })", "players come by logging in"},
    {"kind('k') place('12', { kind = 'k', x = 0, z = 0 })", "would read as an id"},
    {"kind('k') place('a', { kind = 'k', x = 0 })", "needs the field 'z'"},
    {"world({ bounds = { max_z = 9 } }) kind('k') place('a', { kind = 'k', x = 0, z = 10 })", "outside the world's"},
    {"kind('k', {", "near <eof>"},
    {"error({})", "an error with no message"},
    {"while true do end", "look for a loop that never ends"},
    {"local s = 'x' while true do s = s .. s end", "more than 64 MB"},
    {"io.open('notes.txt')", "unknown name 'io'"},
    {"load('return 1')", "unknown name 'load'"},
    {"local x = math.random()", "'random'"},
    {"local x = ('x'):rep(9)", "'rep'"},
    {"\x1bLua", "binary chunk"},
    {"\xff\xfew", "UTF-16"},
};

static void each_sort_of_mistake_gets_one_clear_line(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(single_mistakes); i++) {
        const mistake_lines lines = fixture_mistakes(single_mistakes[i].world);
        testing_assert_contains(lines.text, single_mistakes[i].says);
        testing_assert_contains(lines.text, "world.lua:1: ");
        assert_null(strchr(lines.text, '\n'));
    }
}

static void a_flood_of_mistakes_is_cut_short(void **state) {
    (void)state;
    const mistake_lines lines = fixture_mistakes("for i = 1, 515 do kind('k' .. i, { aera = 1, aeraa = 1 }) end");
    testing_assert_contains(lines.text, "did you mean 'area'?\nand 30 more mistakes");
}

static void a_table_is_copied_when_it_is_declared_and_pairs_is_sorted(void **state) {
    (void)state;
    content *base = fixture_world("kind('k') local t = { kind = 'k', x = 0, z = 0 }\n"
                                  "for name in pairs({ e = 1, c = 1, a = 1, d = 1, b = 1 }) do\n"
                                  "  t.x = t.x + 1 place(name, t) end");
    for (char name[] = "a"; name[0] <= 'e'; name[0]++) {
        assert_int_equal(fixture_object(base, id_placed(name)).position.offset.x, METRES(name[0] - 'a' + 1));
    }
    content_destroy(base);
}

static uint64_t version_of(const char *world_lua) {
    content *base = fixture_world(world_lua);
    const uint64_t version = content_get_settings(base)->version;
    content_destroy(base);
    return version;
}

static void the_version_follows_what_is_declared_and_not_how(void **state) {
    (void)state;
    const uint64_t version = version_of("kind('a', { think = 1, area = 2 }) kind('b')");
    assert_int_equal(version_of("kind('b', {}) -- First.\r\nkind('a', { area = 2, think = 1 })"), version);
    assert_int_not_equal(version_of("kind('a', { think = 2, area = 1 }) kind('b')"), version);
    assert_int_not_equal(version_of("kind('b', { think = 1, area = 2 }) kind('a')"), version);
}

static void kinds_and_rules_come_from_their_folders(void **state) {
    (void)state;
    const testing_path folder = testing_make_folder();
    mistake_lines lines = fixture_mistakes_in(&folder);
    testing_assert_contains(lines.text, "world.lua: there is no such file");
    testing_write_file(&folder, "world.lua", "place('a', { kind = 'bee', x = 0, z = 0 })");
    testing_write_file(&folder, "kinds/bee.lua", "\nkind('bee', { aera = 1 })");
    lines = fixture_mistakes_in(&folder);
    assert_string_equal(lines.text, "kinds/bee.lua:2: kind 'bee', aera: unknown field; did you mean 'area'?");

    testing_write_file(&folder, "kinds/bee.lua", "kind('bee')");
    testing_write_file(&folder, "kinds/._bee.lua", "left by macOS");
    testing_write_file(&folder, "rules/z.lua", "\xef\xbb\xbf-- z");
    testing_write_file(&folder, "rules/hive/a.lua", "");
    testing_write_file(&folder, "rules/notes.txt", "no Lua");
    content *base = fixture_load(folder.text);
    script_list scripts = {0};
    problem why;
    assert_true(content_read_rules(base, &scripts, &why));
    assert_int_equal(scripts.count, 2);
    testing_assert_contains(scripts.items[0].path, "/rules/hive/a.lua");
    assert_string_equal((const char *)scripts.items[1].text.data, "-- z");
    assert_int_equal(scripts.items[1].text.size, 4);
    script_list_free(&scripts);

    testing_write_file(&folder, "rules/z.lua", "\xfe\xff");
    assert_false(content_read_rules(base, &scripts, &why));
    testing_assert_contains(why.text, "rules/z.lua:1: this file is UTF-16");
    content_destroy(base);
    testing_remove_folder(&folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_world_is_flat_and_has_the_defaults),
        cmocka_unit_test(settings_and_placed_objects_are_read),
        cmocka_unit_test(every_mistake_is_reported_at_its_own_line_however_lines_end),
        cmocka_unit_test(each_sort_of_mistake_gets_one_clear_line),
        cmocka_unit_test(a_flood_of_mistakes_is_cut_short),
        cmocka_unit_test(a_table_is_copied_when_it_is_declared_and_pairs_is_sorted),
        cmocka_unit_test(the_version_follows_what_is_declared_and_not_how),
        cmocka_unit_test(kinds_and_rules_come_from_their_folders),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
