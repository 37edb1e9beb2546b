/* The files of placed objects, and migrations. A frame's tag says which file it is. What loads can be found by its
 * name, with props that its kind accepts, and what does not load names its file. */
#include <string.h>

#include "fuzz.h"
#include "migrations.h"

typedef enum { PART_CSV, PART_JSONL, PART_MIGRATION, PARTS } part;

static const char *const file_names[PARTS] = {"objects/a.csv", "objects/b.jsonl", "migrations/1.lua"};

void fuzz_setup(void) {
    testing_write_file(fuzz_folder(), "world.lua",
                       "world({ bounds = { min_x = -128, min_z = -128, max_x = 127, max_z = 127 } })\n"
                       "kind('post') kind('box', { props = { gold = { type = 'integer', min = 0, indexed = true },\n"
                       "  heat = { type = 'number' }, key = { type = 'id' }, label = { type = 'text' },\n"
                       "  loot = { type = 'map' }, open = { type = 'flag' }, tags = { type = 'list' } } })\n");
    for (part which = 0; which < PARTS; which++) {
        testing_write_file(fuzz_folder(), file_names[which], "");
    }
}

static void check_object(const content *base, base_object placed) {
    problem why;
    base_object found;
    assert_true(content_object(base, id_placed(placed.name), &found, &why));
    assert_true(found.kind == placed.kind && terrane_position_equal(found.position, placed.position));
    assert_true(slice_is_text(fuzz_slice(placed.name)));
    base_object_unpack_props(&placed);
    for (uint32_t i = 0; placed.props && i < placed.kind->prop_count; i++) {
        assert_true(value_is_sound(placed.props[i]));
        assert_true(prop_accept(&placed.kind->props[i], placed.props[i], &(terrane_value){0}, &why));
    }
    base_object_free_props(&placed);
}

static void check_objects(const content *base) {
    base_object_list objects = {0};
    for (int32_t i = 0; i < 4; i++) {
        assert_true(content_column_objects(base, (terrane_column){i % 2 - 1, i / 2 - 1}, &objects, &(problem){0}));
    }
    for (size_t i = 0; i < objects.count; i++) {
        check_object(base, objects.items[i]);
    }
    array_free(&objects);
}

static void check_migration(const content *base, problem_list *mistakes) {
    migrations *steps = migrations_load(base, mistakes);
    loose_record record = {.kind = "box"};
    array_push(&record.props, (loose_prop){.name = "gold", .value = terrane_integer(3)});
    array_push(&record.props, (loose_prop){.name = "label", .value = terrane_value_copy(terrane_text("ore"))});
    if (steps) {
        migrations_rewrite_record(steps, 0, &record, "a", &(bool){0}, &(problem){0});
    }
    for (size_t i = 0; i < record.props.count; i++) {
        assert_true(value_is_sound(record.props.items[i].value));
    }
    loose_record_free(&record);
    migrations_destroy(steps);
}

void fuzz_run(const frame *frames, size_t count) {
    slice parts[PARTS] = {0};
    for (size_t i = 0; i < count; i++) {
        parts[frames[i].tag % PARTS] = frames[i].data;
    }
    for (part which = 0; which < PARTS; which++) {
        fuzz_write_file(file_names[which], parts[which]);
    }
    problem_list mistakes = {0};
    content *base = content_load(fuzz_folder()->text, &mistakes);
    assert_true((base == NULL) == (mistakes.count > 0));
    if (base) {
        check_objects(base);
    } else {
        testing_assert_contains(mistakes.items[0].text, "/objects/");
    }
    if (base && parts[PART_MIGRATION].size > 0) {
        check_migration(base, &mistakes);
    }
    for (size_t i = 0; i < mistakes.count; i++) {
        assert_true(slice_is_text(fuzz_slice(mistakes.items[i].text)));
    }
    content_destroy(base);
    array_free(&mistakes);
}

void fuzz_write_seeds(void) {
    fuzz_save_frame(PART_CSV, fuzz_slice("name,kind,x,y,z,yaw,scale,gold,heat,key,label,loot,open,tags\n"
                                         "a,box,1.5,ground,-2,90,2,7,1e3,b,\"x\ny\",\"{\"\"ore\"\":2}\",yes,[1]\n"
                                         "b,post,0,3,0\n"));
    fuzz_save_frame(PART_CSV, fuzz_slice("Town;\r\n;Name;Kind;X;Z;heat;#\r\n1;caf\xe9;box;1,5;\"2\";1.234,5;new\r\n"));
    static const char utf16[] =
        "\xff\xfen\0a\0m\0e\0\t\0k\0i\0n\0d\0\t\0x\0\t\0z\0\n\0a\0\t\0b\0o\0x\0\t\0001\0\t\0002\0";
    fuzz_save_frame(PART_CSV, (slice){(const uint8_t *)utf16, sizeof utf16 - 1});
    fuzz_save_frame(PART_JSONL,
                    fuzz_slice("{\"name\":\"a\",\"kind\":\"box\",\"x\":1,\"y\":\"ground\",\"z\":\"2\",\"open\":true,"
                               "\"props\":{\"loot\":{\"ore\":[1,null,2.5]},\"key\":\"b\",\"gold\":1}}\n"));
    fuzz_save_frame(PART_MIGRATION, fuzz_slice("return { object = function(o) local p = o.props\n"
                                               "p.loot = { [p.label] = p.gold * 2 } p.label = nil end }"));
}
