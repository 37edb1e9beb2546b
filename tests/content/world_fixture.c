#include "world_fixture.h"

#include <stdio.h>
#include <string.h>

content *fixture_load(const char *folder) {
    problem_list mistakes = {0};
    content *base = content_load(folder, &mistakes);
    if (!base) {
        fail_msg("%s", mistakes.items[0].text);
    }
    return base;
}

content *fixture_world(const char *world_lua) {
    const testing_path folder = testing_make_folder();
    testing_write_file(&folder, "world.lua", world_lua);
    content *base = fixture_load(folder.text);
    testing_remove_folder(&folder);
    return base;
}

static void remove_every(char *text, const char *part) {
    for (char *found; (found = strstr(text, part));) {
        memmove(found, found + strlen(part), strlen(found + strlen(part)) + 1);
    }
}

mistake_lines fixture_mistakes_in(const testing_path *folder) {
    problem_list mistakes = {0};
    assert_null(content_load(folder->text, &mistakes));
    const testing_path prefix = testing_join(folder, "");
    mistake_lines lines = {""};
    for (size_t i = 0; i < mistakes.count; i++) {
        const size_t length = strlen(lines.text);
        remove_every(mistakes.items[i].text, prefix.text);
        snprintf(lines.text + length, sizeof lines.text - length, "%s%s", i > 0 ? "\n" : "", mistakes.items[i].text);
    }
    array_free(&mistakes);
    return lines;
}

mistake_lines fixture_mistakes(const char *world_lua) {
    const testing_path folder = testing_make_folder();
    testing_write_file(&folder, "world.lua", world_lua);
    const mistake_lines lines = fixture_mistakes_in(&folder);
    testing_remove_folder(&folder);
    return lines;
}

terrane_ground *fixture_ground(const content *base, terrane_tile tile) {
    terrane_ground *ground = terrane_ground_create(tile);
    problem why;
    if (!content_ground(base, ground, &why)) {
        fail_msg("%s", why.text);
    }
    return ground;
}

int32_t fixture_height_steps(const content *base, int64_t x_m, int64_t z_m) {
    const terrane_position at = terrane_position_from_units((terrane_vector){METRES(x_m), 0, METRES(z_m)});
    terrane_ground *ground = fixture_ground(base, terrane_tile_at(0, at));
    const int32_t quad_units = METRES(TERRANE_LATTICE_M);
    const int32_t height = terrane_ground_sample(ground, at.offset.x / quad_units, at.offset.z / quad_units);
    terrane_ground_destroy(ground);
    return height;
}

base_object_list fixture_column(const content *base, int32_t x, int32_t z) {
    base_object_list objects = {0};
    problem why;
    assert_true(content_column_objects(base, (terrane_column){x, z}, &objects, &why));
    return objects;
}

size_t fixture_count(const content *base, int32_t x, int32_t z, const char *kind_name) {
    base_object_list objects = fixture_column(base, x, z);
    size_t count = 0;
    for (size_t i = 0; i < objects.count; i++) {
        count += !kind_name || strcmp(objects.items[i].kind->name, kind_name) == 0;
    }
    array_free(&objects);
    return count;
}

base_object fixture_object(const content *base, terrane_id id) {
    base_object object;
    problem why;
    assert_true(content_object(base, id, &object, &why));
    return object;
}

void fixture_assert_same(base_object a, base_object b) {
    assert_int_equal(a.id, b.id);
    assert_string_equal(a.kind->name, b.kind->name);
    assert_true(terrane_position_equal(a.position, b.position));
    assert_int_equal(a.rotation.yaw, b.rotation.yaw);
    assert_int_equal(a.scale, b.scale);
    assert_int_equal(a.set_out_us, b.set_out_us);
}

static void collect(void *context, const base_object *thing) {
    base_object_list *list = context;
    array_push(list, *thing);
}

static int compare_ids(const void *left, const void *right) {
    const base_object *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

size_t fixture_assert_far_agrees(const content *base, terrane_tile tile) {
    base_object_list far = {0};
    problem why;
    assert_true(far_content_objects(base, tile, collect, &far, &why));
    if (far.count > 0) {
        qsort(far.items, far.count, sizeof *far.items, compare_ids);
    }
    const int32_t side = terrane_tile_size_m(tile.level) / TERRANE_CELL_M;
    size_t shown = 0;
    for (int32_t i = 0; i < side * side; i++) {
        base_object_list near = fixture_column(base, tile.x * side + i % side, tile.z * side + i / side);
        for (size_t j = 0; j < near.count; j++) {
            if (far_content_shows(&near.items[j], tile.level)) {
                assert_true(++shown <= far.count);
                const base_object *same = bsearch(&near.items[j], far.items, far.count, sizeof *same, compare_ids);
                assert_non_null(same);
                fixture_assert_same(*same, near.items[j]);
            }
        }
        array_free(&near);
    }
    assert_int_equal(far.count, shown);
    array_free(&far);
    return shown;
}
