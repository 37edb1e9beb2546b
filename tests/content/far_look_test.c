/* A kind's `far`: solids, mesh files, and their mistakes. */
#include "world_fixture.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define HUT_FROM_MESH "kind('hut', { far = { mesh = 'meshes/hut.obj', colour = '#010203' } })"
#define CORNERS "v 0 0 0\nv 1 0 0\nv 0 1 0\n"

static const terrane_far_shape *hut_of(const content *base) {
    return &content_find_kind(base, "hut", NULL)->far.shape;
}

static content *load_far(const char *fields) {
    char text[1024];
    snprintf(text, sizeof text, "kind('hut', { far = { %s } })", fields);
    return fixture_world(text);
}

/* Of the space between the triangles and the origin, which counts as negative under one that is wound inward. */
static double volume_m3(const terrane_far_shape *shape) {
    double sum = 0;
    for (uint32_t i = 0; i < shape->index_count; i += 3) {
        const terrane_far_vertex a = shape->vertices[shape->indices[i]], b = shape->vertices[shape->indices[i + 1]],
                                 c = shape->vertices[shape->indices[i + 2]];
        sum += (double)a.x * (b.y * c.z - b.z * c.y) + (double)a.y * (b.z * c.x - b.x * c.z) +
               (double)a.z * (b.x * c.y - b.y * c.x);
    }
    return sum / 6 / pow(TERRANE_FAR_STEPS_PER_M, 3);
}

static int colour_at(const terrane_far_shape *shape, uint32_t corner) {
    const terrane_colour colour = shape->vertices[shape->indices[corner]].colour;
    return colour.red << 16 | colour.green << 8 | colour.blue;
}

static void each_solid_faces_outward_and_has_its_volume(void **state) {
    (void)state;
    const struct {
        const char *fields;
        uint32_t triangles;
        double volume_m3;
    } cases[] = {
        {"shapes = { { shape = 'box', size = { x = 2, y = 3, z = 4 }, at = { x = 9, y = 5, z = -7 } } }", 12, 24},
        {"shapes = { { shape = 'roof', size = { x = 2, y = 3, z = 4 }, at = { x = 9, y = 5 }, yaw = 90 } }", 8, 12},
        {"shapes = { { shape = 'cone', radius = 2, height = 3, sides = 4, at = { x = 9 } } }", 4, 8},
        {"shapes = { { shape = 'cylinder', radius = 2, height = 3, sides = 4, at = { z = 9 } } }", 10, 24},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        content *base = load_far(cases[i].fields);
        assert_int_equal(hut_of(base)->index_count, 3 * cases[i].triangles);
        assert_float_equal(volume_m3(hut_of(base)), cases[i].volume_m3, 1e-4);
        assert_int_equal(hut_of(base)->level, 1);
        content_destroy(base);
    }
}

static void a_solid_turns_as_an_object_does_and_has_its_own_colour_or_the_kinds(void **state) {
    (void)state;
    content *base = load_far("level = 2, colour = '#0A0b0c', shapes = {"
                             "{ shape = 'cone', radius = 2, height = 1, sides = 3, yaw = 90, colour = '#ff8000' },"
                             "{ shape = 'cone', radius = 1, height = 1, sides = 3 } }");
    const terrane_far_shape *shape = hut_of(base);
    assert_true(shape->vertices[0].x == 256 && shape->vertices[0].z == 0); /* Its back, +z, turns to +x. */
    assert_int_equal(colour_at(shape, 0), 0xff8000);
    assert_int_equal(colour_at(shape, 9), 0x0a0b0c);
    assert_int_equal(shape->level, 2);
    content_destroy(base);
}

static void a_mistake_in_far_names_its_place_and_its_cure(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"far = {}", "world.lua:1: kind 'hut', far: needs 'shapes', 'mesh' or 'cover'"},
        {"far = { { shape = 'box' } }", "far: must name its list"},
        {"far = { cover = 'forest', level = 2 }", "far: has a level but nothing to show there"},
        {"far = { cover = 'forrest' }", "far.cover: unknown cover 'forrest'; did you mean 'forest'?"},
        {"far = { cover = 'forest', color = '#ffffff' }", "far.color: unknown field; did you mean 'colour'?"},
        {"far = { mesh = 'x.obj', cover_count = 3 }", "far.cover_count: says how many make a cover"},
        {"far = { cover = 'forest', colour = '#12345g' }", "far.colour: must be \"#rrggbb\""},
        {"body = {}, far = { cover = 'forest' }", "far: is only for what stands still, and this kind has a body"},
        {"far = { level = 3, shapes = { 7 } }", "far.level: must be from 1 to 2, not 3"},
        {"far = { shapes = {\n{ shape = 'cone', radius = 1 } } }",
         "world.lua:2: kind 'hut', far.shapes[1]: needs the field 'height'"},
        {"far = { shapes = { { shape = 'cone', radius = 5, height = 1, at = { x = -60 } } } }", "reaches 65.0 m"},
        {"far = { shapes = { { shape = 'cone', radius = 5, height = 200, at = { y = 56 } } } }", "ends 256.0 m up"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[512];
        snprintf(text, sizeof text, "kind('hut', { %s })", cases[i][0]);
        testing_assert_contains(fixture_mistakes(text).text, cases[i][1]);
    }
    testing_assert_contains(fixture_mistakes("local c = { shape = 'cylinder', radius = 1, height = 1, sides = 16 }\n"
                                             "kind('hut', { far = { shapes = { c, c, c, c, c, c } } })")
                                .text,
                            "far: has 276 triangles, and the limit is 256");
    testing_assert_contains(fixture_mistakes("world({ far_budget = 0 })").text, "must be from 1 to 16384, not 0");
}

static int make_folder(void **state) {
    const testing_path folder = testing_make_folder();
    testing_write_file(&folder, "world.lua", HUT_FROM_MESH);
    *state = memory_copy(&folder, sizeof folder);
    return 0;
}

static int remove_folder(void **state) {
    testing_remove_folder(*state);
    free(*state);
    return 0;
}

static content *load_mesh(const testing_path *folder, const char *text) {
    testing_write_file(folder, "meshes/hut.obj", text);
    return fixture_load(folder->text);
}

static void a_mesh_is_read_as_exporters_write_it(void **state) {
    testing_write_file(*state, "meshes/my hut.mtl",
                       "# Blender\r\nnewmtl Red Brick\r\n\tKd 1.0 0.2159 0\r\nmap_Kd brick.png\r\nnewmtl Bare\r\n");
    content *base = load_mesh(*state, "\xef\xbb\xbfmtllib my hut.mtl \r\no Hut\r\n"
                                      "v 0 0 0\r\nv\t2.0e0 0 0 1.0 # east\r\nv 0 +3 0\rv 0 0 \\\r\n 4\n"
                                      "vt 0 0\nvn 0 1 0\ns off\nl 1 2\n\n"
                                      "f 1 3 2\nusemtl Red Brick\nf 1/1 2/1 4/1\nusemtl Bare\nf -4//1 -1//1 -2//1\n"
                                      "v 2 0 0 0 0.5 1\nv 0 3 0 255 128 0\nusemtl (null)\nf 5/1/1 6/1/1 4/1/1");
    const terrane_far_shape *shape = hut_of(base);
    assert_int_equal(shape->index_count, 12);
    assert_float_equal(volume_m3(shape), 4, 1e-4);
    const int colours[][2] = {{0, 0x010203}, {3, 0xff8000}, {6, 0x010203}, {9, 0x0080ff}, {10, 0xff8000}};
    for (size_t i = 0; i < COUNT_OF(colours); i++) {
        assert_int_equal(colour_at(shape, (uint32_t)colours[i][0]), colours[i][1]);
    }
    content_destroy(base);
}

static void a_concave_face_is_covered_once_from_whichever_corner_it_starts(void **state) {
    const char *const corners = "v 0 0 3\nv 3 0 3\nv 3 3 3\nv 2 3 3\nv 2 1 3\nv 1 1 3\nv 1 3 3\nv 0 3 3\n"; /* A U. */
    for (int first = 0; first < 8; first++) {
        char text[256];
        int size = snprintf(text, sizeof text, "%sf", corners);
        for (int i = 0; i < 8; i++) {
            size += snprintf(text + size, sizeof text - (size_t)size, " %d", (first + i) % 8 + 1);
        }
        content *base = load_mesh(*state, text);
        terrane_far_shape one = *hut_of(base);
        assert_float_equal(volume_m3(&one), 7, 1e-4);
        for (one.index_count = 3; one.indices < hut_of(base)->indices + hut_of(base)->index_count; one.indices += 3) {
            assert_true(volume_m3(&one) > 0);
        }
        content_destroy(base);
    }
}

static void a_mistake_in_a_mesh_names_its_file_and_line(void **state) {
    testing_write_file(*state, "meshes/bad.mtl", "newmtl a\nKd 1 1\n");
    const char *const cases[][2] = {
        {CORNERS "f 1 2", "meshes/hut.obj:4: a face has 3 to 64 corners"},
        {CORNERS "\r\nf 1 2 4", "hut.obj:5: there is no vertex 4"},
        {CORNERS "f 1 2 -4", "hut.obj:4: there is no vertex -4"},
        {CORNERS "f 0 1 2", "hut.obj:4: there is no vertex 0"},
        {CORNERS "f 1 2 x", "hut.obj:4: 'x' is not a corner"},
        {"v 1,5 0 0", "hut.obj:1: '1,5' is not a number"},
        {"v nan 0 0", "hut.obj:1: 'nan' is not a number"},
        {"v 1 \\\n2", "hut.obj:1: a vertex is 'v X Y Z'"},
        {"v 0 0 -350", "hut.obj:1: this vertex is 350 m out, and the limit is 64 m"},
        {"v 0 0 0 -1 0 0", "hut.obj:1: the parts of a colour run from 0 to 1"},
        {CORNERS "\\", "hut.obj: has no faces"},
        {"v 0 0 0\nv 0.001 0 0\nv 0 0.001 0\nf 1 2 3", "'meshes/hut.obj' is too small to see"},
        {"mtllib bad.mtl", "meshes/bad.mtl:2: 'Kd' follows a 'newmtl', and has red, green and blue"},
        {"mtllib lost.mtl\nusemtl a\n" CORNERS "f 1 2 3", "lost.mtl: cannot read it"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        testing_write_file(*state, "meshes/hut.obj", cases[i][0]);
        const mistake_lines mistakes = fixture_mistakes_in(*state);
        testing_assert_contains(mistakes.text, "world.lua:1: kind 'hut', far.mesh: ");
        testing_assert_contains(mistakes.text, cases[i][1]);
    }
}

static void a_mesh_may_have_256_triangles_and_no_more(void **state) {
    buffer text = {0};
    buffer_append(&text, CORNERS, sizeof CORNERS);
    for (int count = 1; count <= 257; count++) {
        if (count == 257) {
            content_destroy(load_mesh(*state, (char *)text.data));
        }
        text.size--;
        buffer_append(&text, "f 1 2 3\n", sizeof "f 1 2 3\n");
    }
    testing_write_file(*state, "meshes/hut.obj", (char *)text.data);
    testing_assert_contains(fixture_mistakes_in(*state).text, "hut.obj:260: a mesh has at most 256 triangles");
    buffer_free(&text);
}

static void no_path_leads_out_of_the_world_folder(void **state) {
    const testing_path inner = testing_join(*state, "hut");
    testing_write_file(*state, "hut.obj", CORNERS "f 1 2 3");
    testing_write_file(&inner, "world.lua", "");
    assert_int_equal(symlink("../hut.obj", testing_join(&inner, "link.obj").text), 0);
    const testing_path absolute = testing_join(*state, "hut.obj");
    const char *const paths[] = {"../hut.obj", "link.obj", absolute.text};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        char text[1024];
        snprintf(text, sizeof text, "kind('hut', { far = { mesh = '%s' } })", paths[i]);
        testing_write_file(&inner, "world.lua", text);
        testing_assert_contains(fixture_mistakes_in(&inner).text, "leads out of the world folder");
    }
}

static uint64_t version_with_mesh(const testing_path *folder, const char *text) {
    content *base = load_mesh(folder, text);
    const uint64_t version = content_get_settings(base)->version;
    content_destroy(base);
    return version;
}

static void the_version_follows_a_meshs_shape_and_not_its_spelling(void **state) {
    const uint64_t plain = version_with_mesh(*state, CORNERS "f 1 2 3");
    assert_int_equal(version_with_mesh(*state, "# Again\n" CORNERS "f -3 -2 -1\r\n"), plain);
    assert_int_not_equal(version_with_mesh(*state, CORNERS "v 0 2 0\nf 1 2 4"), plain);
    assert_int_not_equal(version_with_mesh(*state, CORNERS "v 0 1 0 1 0 0\nf 1 2 4"), plain);
}

int main(void) {
    const struct CMUnitTest tests[] = {
#define IN_FOLDER(name) cmocka_unit_test_setup_teardown(name, make_folder, remove_folder)
        cmocka_unit_test(each_solid_faces_outward_and_has_its_volume),
        cmocka_unit_test(a_solid_turns_as_an_object_does_and_has_its_own_colour_or_the_kinds),
        cmocka_unit_test(a_mistake_in_far_names_its_place_and_its_cure),
        IN_FOLDER(a_mesh_is_read_as_exporters_write_it),
        IN_FOLDER(a_concave_face_is_covered_once_from_whichever_corner_it_starts),
        IN_FOLDER(a_mistake_in_a_mesh_names_its_file_and_line),
        IN_FOLDER(a_mesh_may_have_256_triangles_and_no_more),
        IN_FOLDER(no_path_leads_out_of_the_world_folder),
        IN_FOLDER(the_version_follows_a_meshs_shape_and_not_its_spelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
