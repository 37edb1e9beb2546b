/* terrane-sim view, against real servers. */
#include <math.h>
#include <string.h>

#include "glb_file.h"
#include "sim_run.h"
#include "support/id_map.h"

#define NOT_INSTALLED 127

typedef struct {
    glb_file file;
    double origin_m[3];
} view;

static view take_view(const char *const words[], const char *path) {
    sim_run run = sim_start(words, NULL);
    sim_wait(&run);
    assert_string_equal(run.err, "");
    assert_int_equal(run.exit_status, 0);
    assert_true(sim_left_no_files(&run));
    view seen = {.file = glb_file_read(path)};
    assert_int_equal(
        json_unpack(run.result, "{s:[F, F, F]}", "origin", &seen.origin_m[0], &seen.origin_m[1], &seen.origin_m[2]), 0);
    sim_free(&run);
    return seen;
}

static double world_m(const view *seen, const glb_part *part, size_t vertex, size_t axis) {
    return seen->origin_m[axis] + part->translation_m[axis] + part->positions[3 * vertex + axis];
}

/* The highest vertex of the objects of one level within 5 m of a place, or -INFINITY. */
static double top_m(const view *seen, int32_t level, double x_m, double z_m) {
    double top = -INFINITY;
    for (size_t i = 0; i < seen->file.parts.count; i++) {
        const glb_part *part = &seen->file.parts.items[i];
        const bool counts = !part->is_terrain && !part->is_water && part->tile.level == level;
        for (size_t vertex = 0; counts && vertex < part->vertex_count; vertex++) {
            if (hypot(world_m(seen, part, vertex, 0) - x_m, world_m(seen, part, vertex, 2) - z_m) < 5) {
                top = fmax(top, world_m(seen, part, vertex, 1));
            }
        }
    }
    return top;
}

/* Ground vertices lie on whole metres, within 32 km of the origin. */
static uint64_t point_key(const glb_part *part, size_t vertex) {
    return (uint64_t)(part->translation_m[0] + part->positions[3 * vertex] + 32768) << 16 |
           (uint64_t)(part->translation_m[2] + part->positions[3 * vertex + 2] + 32768);
}

typedef struct {
    const glb_part *part;
    size_t vertex;
} welded;

static void weld(id_map *points, const glb_part *part, size_t vertex) {
    const welded *first = id_map_get(points, point_key(part, vertex));
    if (first == NULL) {
        id_map_put(points, point_key(part, vertex), memory_copy(&(welded){part, vertex}, sizeof(welded)));
        return;
    }
    assert_true(first->part->positions[3 * first->vertex + 1] == part->positions[3 * vertex + 1]);
    assert_memory_equal(&first->part->normals[3 * first->vertex], &part->normals[3 * vertex], 12);
    assert_memory_equal(&first->part->colours[4 * first->vertex], &part->colours[4 * vertex], 8);
}

static void cancel_edges(id_map *open_edges, const glb_part *part) {
    for (size_t i = 0; i < part->index_count; i++) {
        const uint64_t from = point_key(part, part->indices[i]);
        const uint64_t to = point_key(part, part->indices[i % 3 == 2 ? i - 2 : i + 1]);
        if (id_map_remove(open_edges, to << 32 | from) == NULL) {
            id_map_put(open_edges, from << 32 | to, open_edges);
        }
    }
}

/* Welded, a surface with no crack, hole or overlap has one loop of open edges, and V - E + F = 1. */
static void assert_one_seamless_surface(const view *seen) {
    id_map points = {0}, open_edges = {0};
    size_t triangles = 0;
    unsigned levels = 0;
    for (size_t i = 0; i < seen->file.parts.count; i++) {
        const glb_part *part = &seen->file.parts.items[i];
        assert_true(seen->origin_m[0] + part->translation_m[0] ==
                    (double)part->tile.x * terrane_tile_size_m(part->tile.level));
        if (part->is_terrain) {
            for (size_t vertex = 0; vertex < part->vertex_count; vertex++) {
                weld(&points, part, vertex);
            }
            cancel_edges(&open_edges, part);
            triangles += part->index_count / 3;
            levels |= 1U << part->tile.level;
        }
    }
    assert_int_equal(levels, 7);
    assert_int_equal(points.count + triangles - (3 * triangles + open_edges.count) / 2, 1);
    size_t cursor = 0;
    for (welded *point; (point = id_map_next(&points, &cursor));) {
        free(point);
    }
    id_map_free(&points);
    id_map_free(&open_edges);
}

/* One for each level, at z = 50 m and far above the ground. The server takes no guests. */
static view view_with_towers(const testing_path *folder, const double x_m[TERRANE_LEVELS]) {
    const testing_path path = testing_join(folder, "view.glb"), data = testing_join(folder, "data");
    const testing_path socket = testing_join(&data, "admin.sock");
    const testing_path key = testing_join(folder, "token.key");
    testing_write_file(folder, "token.key", "00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff\n");
    sim_run server = sim_start(
        WORDS(SERVER_PROGRAM, "--data", data.text, "--listen", "127.0.0.1:0", "--token-key-file", key.text), NULL);
    admin_link admin = {0};
    json_t *status = sim_await_status(&admin, socket.text);
    failure why = {0};
    for (int level = 0; level < TERRANE_LEVELS; level++) {
        json_decref(admin_link_ask(&admin, &why, "spawn tower %g 700 50", x_m[level]));
    }
    assert_string_equal(why.text, "");
    const char *address = json_string_value(json_object_get(status, "listen"));
    const view seen = take_view(WORDS(SIM_PROGRAM, "view", "-20", "-0.5", "--glb", path.text, "--server", address,
                                      "--admin", socket.text, "--token-key-file", key.text, "--json"),
                                path.text);
    json_decref(status);
    admin_link_close(&admin);
    sim_free(&server);
    return seen;
}

static void the_default_world_is_one_surface_with_what_was_built_at_every_level(void **state) {
    const double tower_x_m[] = {-100, -1000, -6000};
    view seen = view_with_towers(*state, tower_x_m);
    assert_one_seamless_surface(&seen);
    for (int level = 0; level < TERRANE_LEVELS; level++) {
        for (int tower = 0; tower < TERRANE_LEVELS; tower++) {
            assert_int_equal(top_m(&seen, level, tower_x_m[tower], 50) > 710, level == tower);
        }
    }
    size_t waters = 0;
    for (size_t i = 0; i < seen.file.parts.count; i++) {
        const glb_part *part = &seen.file.parts.items[i];
        waters += part->is_water;
        assert_true(!part->is_water || (!part->is_terrain && world_m(&seen, part, 0, 1) == 0));
    }
    assert_true(waters > 0);
    glb_file_free(&seen.file);
}

static const char small_world[] =
    "world({ name = 'small', radii = { 192, 600, 2100 }, sea_level = 295 })\n"
    "terrain({ height = 300, layers = { { name = 'hills', size = 400, amplitude = 30 } } })\n"
    "kind('player', { body = { speed = 5 } })\n"
    "kind('shed', { colliders = { { shape = 'wedge', size = { x = 2, y = 3, z = 4 } },\n"
    "                             { shape = 'cutout', size = { x = 1, y = 9, z = 1 } },\n"
    "                             { shape = 'cylinder', radius = 1, height = 2, at = { y = 3 } } } })\n"
    "kind('fir', { far = { level = 2, shapes = { { shape = 'cone', radius = 2, height = 9 } } } })\n"
    "scatter('firs', { kind = 'fir', slots = { 0, 3 }, density = 1 })\n"
    "place('shed', { kind = 'shed', x = -900000010, y = 400, z = 900000020 })\n";

static view view_small_world(const testing_path *folder) {
    testing_write_file(folder, "world.lua", small_world);
    const testing_path path = testing_join(folder, "view.glb");
    return take_view(WORDS(SIM_PROGRAM, "view", "--json", "--world", folder->text, "-9e8", "9e8", "--glb", path.text),
                     path.text);
}

static void a_view_900000_km_out_is_exact_and_draws_colliders_for_want_of_a_far_shape(void **state) {
    view seen = view_small_world(*state);
    assert_true(seen.origin_m[0] == -9e8 && seen.origin_m[2] == 9e8);
    assert_one_seamless_surface(&seen);
    assert_true(top_m(&seen, 0, -900000010, 900000020) == 405);
    glb_file_free(&seen.file);
}

static void the_khronos_validator_finds_nothing_wrong(void **state) {
    const testing_path *folder = *state;
    view seen = view_small_world(folder);
    glb_file_free(&seen.file);
    const testing_path path = testing_join(folder, "view.glb");
    const char *script = TESTING_SOURCE_DIR "/tests/view/validate.js";
    sim_run run = sim_start(WORDS("/usr/bin/env", "node", script, path.text), NULL);
    sim_wait(&run);
    const int status = run.exit_status;
    assert_string_equal(run.out, "");
    sim_free(&run);
    if (status == NOT_INSTALLED) {
        print_message("Skipped: it needs node, and npm's gltf-validator on NODE_PATH.\n");
        skip();
    }
    assert_int_equal(status, 0);
}

static void assert_fails(const char *const words[], int exit_status, const char *text) {
    sim_run run = sim_start(words, NULL);
    sim_wait(&run);
    testing_assert_contains(run.err, text);
    assert_string_equal(strchr(run.err, '\n'), "\n");
    assert_int_equal(run.exit_status, exit_status);
    sim_free(&run);
}

static void a_mistake_gets_one_line(void **state) {
    const testing_path *folder = *state;
    testing_write_file(folder, "world.lua", small_world);
    const testing_path path = testing_join(folder, "missing/view.glb");
    assert_fails(WORDS(SIM_PROGRAM, "view", "-5", "--glb", "7"), 2, "needs X and Z");
    assert_fails(WORDS(SIM_PROGRAM, "view", "-5", "-5"), 2, "needs --glb");
    assert_fails(WORDS(SIM_PROGRAM, "view", "1", "2", "3", "--glb", path.text), 2, "unexpected argument '3'");
    assert_fails(WORDS(SIM_PROGRAM, "view", "nan", "0", "--glb", path.text), 2, "must be within");
    assert_fails(WORDS(SIM_PROGRAM, "view", "0", "0", "--glb", path.text, "--admin", path.text), 2, "needs --server");
    assert_fails(WORDS(SIM_PROGRAM, "view", "0", "0", "--glb", path.text, "--world", folder->text), 1,
                 "missing/view.glb: No such file");
}

static int make_folder(void **state) {
    const testing_path folder = testing_make_folder();
    *state = memory_copy(&folder, sizeof folder);
    return 0;
}

static int remove_folder(void **state) {
    testing_remove_folder(*state);
    free(*state);
    return 0;
}

#define FOLDER_TEST(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(the_default_world_is_one_surface_with_what_was_built_at_every_level),
        FOLDER_TEST(a_view_900000_km_out_is_exact_and_draws_colliders_for_want_of_a_far_shape),
        FOLDER_TEST(the_khronos_validator_finds_nothing_wrong),
        FOLDER_TEST(a_mistake_gets_one_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
