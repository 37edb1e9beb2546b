/* The files under objects/, and their index. */
#include "world_fixture.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define KINDS                                                                                                          \
    "terrain({ height = 10 })\n"                                                                                       \
    "kind('box', { far = { level = 2, shapes = { { shape = 'box', size = { x = 4, y = 4, z = 4 } } } },\n"             \
    "  colliders = { { shape = 'box', size = { x = 4, y = 4, z = 4 } } },\n"                                           \
    "  props = { gold = { type = 'integer', max = 9999, indexed = true }, key = { type = 'id' },\n"                    \
    "  label = { type = 'text' }, loot = { type = 'map' }, open = { type = 'flag' } } })\n"                            \
    "kind('post')\n"

static testing_path folder_with(const char *name, const char *rows) {
    const testing_path folder = testing_make_folder();
    testing_write_file(&folder, "world.lua", KINDS);
    testing_write_file(&folder, name, rows);
    return folder;
}

static uint64_t version_of(const testing_path *folder) {
    content *base = fixture_load(folder->text);
    const uint64_t version = content_get_settings(base)->version;
    content_destroy(base);
    testing_remove_folder(folder);
    return version;
}

#define CLEAN_JSONL                                                                                                    \
    "{\"name\":\"café\",\"kind\":\"box\",\"x\":1234.5,\"y\":\"ground\",\"z\":-0.25,\"yaw\":90,\"scale\":1.5,"         \
    "\"props\":{\"gold\":1200,\"key\":\"gate\",\"label\":\"a, \\\"b\\\"\\nc\",\"loot\":{\"ore\":2},\"open\":true}}\n"  \
    "{\"name\":\"gate\",\"kind\":\"post\",\"x\":-128,\"y\":3,\"z\":0}\n"

static void a_row_gives_its_object(void **state) {
    (void)state;
    const testing_path folder = folder_with("objects/town/a.jsonl", CLEAN_JSONL);
    content *base = fixture_load(folder.text);
    base_object box = fixture_object(base, id_placed("café"));
    assert_string_equal(box.name, "café");
    assert_true(terrane_position_equal(
        box.position, terrane_position_from_units((terrane_vector){METRES(1234.5), METRES(10), METRES(-0.25)})));
    assert_true(box.rotation.yaw == 16384 && box.scale == 384);
    base_object_unpack_props(&box);
    assert_true(box.props[0].as.integer == 1200 && (terrane_id)box.props[1].as.integer == id_placed("gate"));
    assert_string_equal(box.props[2].as.text, "a, \"b\"\nc");
    assert_true(terrane_value_get(box.props[3], "ore").as.integer == 2 && box.props[4].as.flag);
    base_object_free_props(&box);
    assert_int_equal(fixture_object(base, id_placed("gate")).position.offset.y, METRES(3));
    assert_int_equal(fixture_count(base, -1, 0, "post"), 1);
    assert_int_equal(fixture_assert_far_agrees(base, (terrane_tile){1, 2, -1}), 1);
    assert_int_equal(fixture_assert_far_agrees(base, (terrane_tile){2, 0, -1}), 1);
    id_list rich = {0};
    content_placed_with(base, "gold", terrane_integer(1200), &rich);
    assert_true(rich.count == 1 && rich.items[0] == box.id);
    array_free(&rich);
    content_destroy(base);
    testing_remove_folder(&folder);
}

static void files_as_people_save_them_read_like_clean_ones(void **state) {
    (void)state;
    static const char *const saved[][2] = {
        {"objects/plain.csv",
         "name,kind,x,y,z,yaw,scale,gold,key,label,loot,open\n"
         "gate,post,-128,3,0\n"
         "café,box,1234.5,ground,-0.25,90,1.5,1200,gate,\"a, \"\"b\"\"\nc\",\"{\"\"ore\"\":2}\",true"},
        {"objects/Excel.CSV", "Our town;;\r\n;;\r\n;Name;Kind;X;Y;Z;Yaw;Scale;Gold;key;label;loot;open;# note;\r\n"
                              "1; caf\xe9 ;box;1.234,50;Ground;-0,25;90;1,5;1 200;gate;\"a, "
                              "\"\"b\"\"\r\nc\";\"{\"\"ore\"\":2}\";TRUE;new;\r\n"
                              ";;;;;\r\n# the gate\r\n2;gate;post;\x2d"
                              "1,28E+02;3;0;;;;;;;;;\r\n\x1a"},
        {"objects/tabs.csv",
         "\xef\xbb\xbfkind\tname\tz\tx\ty\rpost\tgate\t0\t\u2212128\t3.0\r"
         "name\tkind\tx\tz\tyaw\tscale\tgold\tprops\r"
         "café\tbox\t1,234.5\t-.25\t450\t1.5\t1200.0\t\"{\"\"key\"\":\"\"gate\"\",\"\"open\"\":true,"
         "\"\"label\"\":\"\"a, \\\"\"b\\\"\"\\nc\"\",\"\"loot\"\":{\"\"ore\"\":2}}\"\r"},
        {"objects/flat.jsonl",
         "\xef\xbb\xbf\r\n{\"name\":\"gate\",\"kind\":\"post\",\"x\":\"-128\",\"y\":3.0,\"z\":0,\"yaw\":null,\"props\":"
         "{}}\r\n"
         "{\"name\":\"café\",\"kind\":\"box\",\"x\":1234.5,\"z\":-0.25,\"yaw\":90,\"scale\":1.5,\"gold\":1200.0,"
         "\"key\":\"gate\",\"label\":\"a, \\\"b\\\"\\nc\",\"loot\":{\"ore\":2},\"open\":true,\"#\":1}"},
    };
    const testing_path clean = folder_with("objects/a.jsonl", CLEAN_JSONL);
    const uint64_t expected = version_of(&clean);
    for (size_t i = 0; i < COUNT_OF(saved); i++) {
        const testing_path folder = folder_with(saved[i][0], saved[i][1]);
        assert_int_equal(version_of(&folder), expected);
    }
    const testing_path other = folder_with("objects/a.csv", "name,kind,x,y,z\ngate,post,-128,3,0\n");
    assert_int_not_equal(version_of(&other), expected);
}

static void every_mistake_is_reported_with_its_file_and_line(void **state) {
    (void)state;
    const testing_path folder = folder_with("objects/a.csv", "name,kind,x,y,z,gold\n"
                                                             "one,box,1,ground,2\n"
                                                             "two,bxo,1,ground,2\n"
                                                             "three,box,1O,grund,2,\"1\n"
                                                             "2\"\n"
                                                             "one,post,1,2,3,4\n"
                                                             "four,box,1,5,0,2,5\n"
                                                             "five,box,\"1,234\",0,0\n"
                                                             "si\"x,box,0,0,0\n"
                                                             "seven,box,2e9,0,,10000\n"
                                                             "eight,box,0,0,\"0\n");
    testing_write_file(&folder, "objects/b.jsonl",
                       "{\"name\":\"two\",\"kind\":\"box\",\"x\":0,\"z\":0}\n{\"name\":\n[]\n{\"kind\":\"box\"}\n");
    testing_write_file(&folder, "objects/c.csv", "\none,box,0,0,0\n");
    static const char *const expected[] = {
        "a.csv:3: place 'two', kind: unknown kind 'bxo'; did you mean 'box'?",
        "a.csv:4: place 'three', x: must be a number, not '1O'",
        "a.csv:4: place 'three', y: must be a number or 'ground', not 'grund'",
        "a.csv:4: place 'three', gold: must be a number, not '1'\n",
        "a.csv:6: place 'one': kind 'post' has no prop 'gold'",
        "a.csv:6: place 'one': is already declared at objects/a.csv:2",
        "a.csv:7: column 7 has no name in the header",
        "a.csv:8: '1,234' could be a fraction or thousands",
        "a.csv:9: a quote is out of place",
        "a.csv:10: place 'seven': needs the field 'z'",
        "a.csv:10: place 'seven', x: must be from",
        "a.csv:10: place 'seven', props.gold: prop 'gold' must be at most 9999",
        "a.csv:11: a quote is opened in this row, and never closed",
        "c.csv:2: none of the first 50 lines is a header",
        "b.jsonl:1: place 'two': is already declared at objects/a.csv:3",
        "b.jsonl:2: not JSON at column 8",
        "b.jsonl:3: each line is one object",
        "b.jsonl:4: this row needs a 'name'",
    };
    const mistake_lines lines = fixture_mistakes_in(&folder);
    const char *line = lines.text;
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_non_null(line);
        testing_assert_contains(line, expected[i]);
        line = strchr(line + 1, '\n');
    }
    assert_null(line);
    testing_remove_folder(&folder);
}

static void scatter_keeps_clear_of_rows(void **state) {
    (void)state;
    const testing_path folder = folder_with("objects/a.csv", "name,kind,x,z\nmill,box,130,64\n");
    testing_write_file(&folder, "kinds/posts.lua",
                       "scatter('p', { kind = 'post', slots = { 0, 999 }, keep_clear = 30 })");
    content *base = fixture_load(folder.text);
    base_object_list posts = fixture_column(base, 0, 0);
    assert_in_range(posts.count, 880, 960);
    for (size_t i = 0; i < posts.count; i++) {
        const terrane_vector at = terrane_position_units(posts.items[i].position);
        assert_false(terrane_vector_within((terrane_vector){at.x - METRES(130), 0, at.z - METRES(64)}, METRES(30)));
    }
    array_free(&posts);
    content_destroy(base);
    testing_remove_folder(&folder);
}

static ino_t load_and_save(const testing_path *folder, const testing_path *data, int64_t x_m) {
    problem_list mistakes = {0};
    problem why;
    content *base = content_load_indexed(folder->text, data->text, &mistakes);
    assert_non_null(base);
    const base_object mill = fixture_object(base, id_placed("mill"));
    assert_true(content_save_index(base, data->text, &why));
    assert_string_equal(mill.name, "mill");
    assert_int_equal(terrane_position_units(mill.position).x, METRES(x_m));
    assert_true(content_get_settings(base)->collider_reach_units >= METRES(8));
    content_destroy(base);
    struct stat status;
    assert_int_equal(stat(testing_join(data, "objects.index").text, &status), 0);
    return status.st_ino;
}

static void the_index_is_made_again_only_if_it_is_stale_or_damaged(void **state) {
    (void)state;
    const testing_path folder = folder_with("objects/a.csv", "name,kind,x,z,scale\nmill,box,1,0,4\n");
    const testing_path data = testing_make_folder();
    const ino_t first = load_and_save(&folder, &data, 1);
    assert_int_equal(load_and_save(&folder, &data, 1), first);
    testing_write_file(&folder, "objects/a.csv", "name,kind,x,z,scale\nmill,box,2,0,4\n");
    const ino_t second = load_and_save(&folder, &data, 2);
    assert_int_not_equal(second, first);
    assert_int_equal(truncate(testing_join(&data, "objects.index").text, 80), 0);
    assert_int_not_equal(load_and_save(&folder, &data, 2), second);
    testing_remove_folder(&folder);
    testing_remove_folder(&data);
}

static void a_cell_holds_a_limited_number(void **state) {
    (void)state;
    const testing_path folder = folder_with("objects/a.csv", "name,kind,x,z\n");
    FILE *file = fopen(testing_join(&folder, "objects/a.csv").text, "ae");
    for (int i = 0; i <= 16384; i++) {
        fprintf(file, "p%d,post,%d,%d\n", i, i % 128, i / 129);
    }
    fclose(file);
    testing_assert_contains(fixture_mistakes_in(&folder).text, "more than 16384 objects are placed in its cell");
    testing_remove_folder(&folder);
}

static void a_former_name_has_one_owner(void **state) {
    (void)state;
    testing_assert_contains(fixture_mistakes("kind('a', { was = 'b' }) kind('b')").text,
                            "was: 'b' also stands for 'b'");
    testing_assert_contains(
        fixture_mistakes(
            "kind('k', { props = { a = { type = 'id', was = 'c' }, b = { type = 'id', was = { 'c' } } } })")
            .text,
        "props.b.was: 'c' also stands for 'a'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_gives_its_object),
        cmocka_unit_test(files_as_people_save_them_read_like_clean_ones),
        cmocka_unit_test(every_mistake_is_reported_with_its_file_and_line),
        cmocka_unit_test(scatter_keeps_clear_of_rows),
        cmocka_unit_test(the_index_is_made_again_only_if_it_is_stale_or_damaged),
        cmocka_unit_test(a_cell_holds_a_limited_number),
        cmocka_unit_test(a_former_name_has_one_owner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
