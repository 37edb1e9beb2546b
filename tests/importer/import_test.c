/* Importing heightmaps, and the ground that they give. */
#include "scene.h"

#include <math.h>
#include <png.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

#define SIDE 1201
#define VOID (-32768)
#define STEPS(metres) ((int32_t)((metres)*TERRANE_HEIGHT_STEPS_PER_M))

static double ramp(int row, int column) {
    return 3 * column + row - 100;
}

static double rough(int row, int column) {
    return (row * 7919 + column * column * 31) % 900;
}

static double cliff(int row, int column) {
    (void)row;
    return column < 64 ? 100 : 900;
}

/* A hole across several bands of rows, a row and a column that are void throughout, and a corner. */
static double ramp_with_voids(int row, int column) {
    if (row >= 50 && row < 250 && column >= 100 && column < 130) {
        return VOID;
    }
    return row == 600 ? -32767 : column == 700 || row + column == 0 ? -9999 : ramp(row, column);
}

static double all_void(int row, int column) {
    (void)row, (void)column;
    return VOID;
}

static double byte_swapped(int row, int column) {
    return ramp(row, column) * 256;
}

static void write_tile(scene *s, const char *name, double (*height_m)(int row, int column)) {
    s->file = testing_join(&s->folder, name);
    map_write(s->file.text, &(map_def){SIDE, SIDE, {SAMPLE_SIGNED, 2, true}, .value = height_m});
}

typedef struct {
    const content *base;
    int32_t z;
    int wrong;
} region_check;

static void *check_rough_region(void *context) {
    region_check *check = context;
    terrane_ground *ground = terrane_ground_create((terrane_tile){2, -1, check->z});
    problem why;
    check->wrong = !content_ground(check->base, ground, &why);
    for (int i = 0; i < 33 * 33; i++) {
        const int row = (check->z + 1) * 512 + i / 33 * 16, column = i % 33 * 32;
        check->wrong += terrane_ground_sample(ground, i % 33, i / 33) != STEPS(rough(row, column));
    }
    terrane_ground_destroy(ground);
    return NULL;
}

static void samples_on_the_lattice_are_exact_from_any_thread(void **state) {
    scene *s = *state;
    write_tile(s, "rough.HGT", rough);
    space(s, 2, 4);
    s->options.origin_m[0] = s->options.origin_m[1] = -2048;
    content *base = import_and_load(s);
    assert_true(s->result.created_world && !s->result.replaced && s->result.voids == 0);
    assert_true(s->result.min_m == 0 && s->result.max_m == 899 && s->result.last_m[1] == 2752);
    static const int at[] = {0, 1, 63, 64, 1024, 1199, 1200};
    for (size_t i = 0; i < COUNT_OF(at) * COUNT_OF(at); i++) {
        const int row = at[i / COUNT_OF(at)], column = at[i % COUNT_OF(at)];
        assert_int_equal(fixture_height_steps(base, 2 * column - 2048, 4 * row - 2048), STEPS(rough(row, column)));
    }
    region_check checks[] = {{base, -1, 0}, {base, 0, 0}}; /* Each reads more tiles than the cache holds. */
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, check_rough_region, &checks[0]), 0);
    check_rough_region(&checks[1]);
    pthread_join(other, NULL);
    assert_int_equal(checks[0].wrong + checks[1].wrong, 0);
    content_destroy(base);
}

static void slopes_stay_straight_between_samples_and_across_voids(void **state) {
    scene *s = *state;
    write_tile(s, "voids.hgt", ramp_with_voids);
    space(s, 32, 32);
    content *base = import_and_load(s);
    assert_int_equal(s->result.voids, 200 * 30 + 1201 + 1200 + 1);
    assert_true(s->result.min_m == -99 && s->result.max_m == 4700);
    static const int points_m[][2] = {{330, 2},     {38398, 38398}, {3500, 4102},
                                      {4100, 7900}, {9000, 19202},  {22402, 500}};
    for (size_t i = 0; i < COUNT_OF(points_m); i++) {
        const int x_m = points_m[i][0], z_m = points_m[i][1];
        assert_int_equal(fixture_height_steps(base, x_m, z_m), STEPS((3.0 * x_m + z_m) / 32 - 100));
    }
    assert_int_equal(fixture_height_steps(base, 0, 0), STEPS(-98)); /* Between its two neighbours, -97 and -99. */
    content_destroy(base);
}

static void assert_no_step_along_x(const content *base, int32_t first_x, int32_t last_x, int32_t z) {
    for (int32_t x = first_x; x <= last_x; x++) {
        terrane_ground *ground = fixture_ground(base, (terrane_tile){0, x, z});
        for (int32_t i = 0; i < 64; i++) {
            assert_true(abs(terrane_ground_sample(ground, i + 1, 0) - terrane_ground_sample(ground, i, 0)) < STEPS(3));
        }
        terrane_ground_destroy(ground);
    }
}

static void a_cliff_does_not_overshoot_and_the_edge_blends_into_the_generator(void **state) {
    scene *s = *state;
    write_tile(s, "cliff.hgt", cliff);
    space(s, 8, 8);
    content *base = import_and_load(s), *plain = fixture_load(NULL);
    static const double expected_m[] = {100, 100, 100, 100, 100, 225, 500, 775, 900, 900, 900};
    for (size_t i = 0; i < COUNT_OF(expected_m); i++) {
        assert_int_equal(fixture_height_steps(base, 496 + 2 * (int64_t)i, 50), STEPS(expected_m[i]));
    }
    assert_int_equal(s->result.blend_m, 3600);
    assert_int_equal(fixture_height_steps(base, 13200, 50), fixture_height_steps(plain, 13200, 50));
    assert_int_equal(fixture_height_steps(base, -2600, -2600), fixture_height_steps(plain, -2600, -2600));
    assert_no_step_along_x(base, 74, 104, 1);
    assert_no_step_along_x(base, -3, 0, -1);
    assert_no_step_along_x(base, -30, -6, -1); /* Past the mirror image of the cliff. */
    assert_int_not_equal(content_get_settings(base)->version, content_get_settings(plain)->version);
    assert_int_equal(terrane_position_units(fixture_object(base, id_placed("first-chest")).position).y, METRES(100));
    content_destroy(base);
    content_destroy(plain);
}

static void maps_lie_side_by_side_and_one_of_the_same_name_is_replaced(void **state) {
    scene *s = *state;
    testing_write_file(&s->folder, "new/world/world.lua", "world({ name = 'mine' })");
    write_tile(s, "west.hgt", ramp);
    space(s, 20, 2);
    content_destroy(import_and_load(s));
    write_tile(s, "east.hgt", ramp);
    assert_refused(s, "west.heights; delete that file, or put this beside it with --origin 24000,0");
    s->options.origin_m[0] = 24000;
    content_destroy(import_and_load(s));

    s->options.origin_m[0] = 30000;
    content *base = import_and_load(s);
    assert_true(s->result.replaced && !s->result.created_world);
    assert_string_equal(content_get_settings(base)->name, "mine");
    assert_int_equal(count_entries(&s->world), 2);
    assert_int_equal(fixture_height_steps(base, 24000, 0), STEPS(3500));
    assert_int_equal(fixture_height_steps(base, 30000, 0), STEPS(-100));
    assert_no_step_along_x(base, 186, 236, 3);
    content_destroy(base);
}

/* If this fails, every imported world has changed under its players. */
static void the_ground_between_samples_and_outside_the_map_is_pinned(void **state) {
    scene *s = *state;
    testing_write_file(&s->folder, "new/world/world.lua", "terrain({ height = 7 })");
    write_tile(s, "rough.hgt", rough);
    space(s, 0.7, 5.3);
    content *base = import_and_load(s);
    uint64_t hash = 0;
    for (int64_t i = -20; i < 40; i++) {
        uint8_t bytes[4];
        bytes_write_big(bytes, (uint32_t)fixture_height_steps(base, 46 * i, 222 * i), sizeof bytes);
        hash = XXH64(bytes, sizeof bytes, hash);
    }
    content_destroy(base);
    assert_int_equal(hash, UINT64_C(0x725d92fdc1c5659f));
}

static void far_objects_stand_on_imported_ground_and_on_its_blend(void **state) {
    scene *s = *state;
    write_tile(s, "ramp.hgt", ramp);
    space(s, 30, 30);
    content *base = import_and_load(s);
    size_t shown = 0;
    for (int32_t x = -2; x <= 3; x++) {
        shown += fixture_assert_far_agrees(base, (terrane_tile){1, x, 9});
    }
    assert_true(shown > 1000);
    content_destroy(base);
}

/* Checks the exit code, and leaves what it printed in the scene's `why`. */
static void run_command(scene *s, const char *flags, int exit_code) {
    char line[2048];
    snprintf(line, sizeof line, "'" TESTING_BIN_DIR "/terrane-server' import-terrain '%s' --world '%s' %s",
             s->file.text, s->world.text, flags);
    FILE *output = popen(line, "r");
    s->why.text[fread(s->why.text, 1, sizeof s->why.text - 1, output)] = '\0';
    const int status = pclose(output);
    assert_int_equal(WEXITSTATUS(status), exit_code);
}

static void the_command_reads_its_flags_and_reports_what_it_imported(void **state) {
    scene *s = *state;
    write_tile(s, "ramp.hgt", ramp);
    run_command(s, "--spacing 2,0 2>&1", 2);
    testing_assert_contains(s->why.text, "--spacing '2,0': give one or two numbers");
    run_command(s, "--origin 5 2>&1", 2);
    testing_assert_contains(s->why.text, "--origin '5': give two numbers");
    static const char *const wrong[][2] = {{"--height-range 5:5 2>&1", "the lower first"},
                                           {"--height-range 5 2>&1", "the lower first"},
                                           {"--size 2.5x3 2>&1", "columns and rows"},
                                           {"--size 40000x2 2>&1", "2 to 32769"},
                                           {"--byte-order pdp 2>&1", "little or big"}};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        run_command(s, wrong[i][0], 2);
        testing_assert_contains(s->why.text, wrong[i][1]);
    }
    run_command(s, "--json 2>/dev/null", 1);
    testing_assert_contains(s->why.text, "{\"ok\": false, \"error\": ");
    run_command(s, "--spacing 2,0.5 --origin -10,4 --json 2>/dev/null", 0);
    testing_assert_contains(s->why.text, "\"width\": 1201, \"height\": 1201, \"spacing_m\": [2.0, 0.5], \"voids\": 0, "
                                         "\"min_m\": -100.0, \"max_m\": 4700.0");
    content *base = fixture_load(s->world.text);
    assert_int_equal(fixture_height_steps(base, 0, 6), STEPS(ramp(4, 5)));
    content_destroy(base);

    s->file = testing_join(&s->folder, "ramp.r16");
    map_write(s->file.text, &(map_def){3, 2, {SAMPLE_UNSIGNED, 2, true}, .value = rough});
    run_command(s, "--size 3X2 --byte-order big --height-range -100:65435 --spacing 2 2>/dev/null", 0);
    testing_assert_contains(s->why.text, "samples  3 x 2 of 16-bit RAW");
    testing_assert_contains(s->why.text, "heights  -100 to 743 m");
}

static void a_faulty_file_is_refused_and_nothing_is_created(void **state) {
    scene *s = *state;
    s->file = testing_join(&s->folder, "N44W072.hgt");
    assert_refused(s, "No such file");
    write_tile(s, "N44W072.hgt", all_void);
    assert_refused(s, "every sample is a void");
    s->options.origin_m[0] = 999999000;
    assert_refused(s, "past the world's edge");
    s->options.origin_m[0] = 0;
    write_tile(s, "N44W072.hgt", byte_swapped);
    assert_refused(s, "row 0, column 0 is -25600 m high");
    static const char *const misnamed[][2] = {
        {"N94W072.hgt", "--spacing"}, {"tile.hgt", "--spacing"}, {"N44W072.zip", "unpacked"}};
    for (size_t i = 0; i < COUNT_OF(misnamed); i++) {
        const testing_path old = s->file;
        s->file = testing_join(&s->folder, misnamed[i][0]);
        assert_int_equal(rename(old.text, s->file.text), 0);
        assert_refused(s, misnamed[i][1]);
    }
    write_tile(s, "N44W072.hgt", ramp);
    assert_int_equal(truncate(s->file.text, 1000 * 1000 * 2), 0);
    assert_refused(s, "has 2000000 bytes, but an SRTM tile has 2884802 or 25934402");
    assert_int_equal(truncate(s->file.text, 0), 0);
    assert_refused(s, "is empty");
    assert_int_equal(count_entries(&s->folder), 2);
}

static void a_write_that_fails_leaves_nothing_behind(void **state) {
    scene *s = *state;
    write_tile(s, "S01E010.hgt", rough);
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){20000, before.rlim_max});
    const bool imported = import_terrain(&s->options, &s->result, &s->why);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_false(imported);
    testing_assert_contains(s->why.text, "S01E010.heights: cannot write it");
    assert_int_equal(count_entries(&s->folder), 1);
}

static bool stop_while_storing(void *context, int percent) {
    (void)context;
    return percent < 60;
}

static void an_import_that_is_stopped_keeps_the_earlier_one(void **state) {
    scene *s = *state;
    write_tile(s, "S01E010.hgt", cliff);
    content_destroy(import_and_load(s));
    write_tile(s, "S01E010.hgt", rough);
    s->options.progress = stop_while_storing;
    assert_refused(s, "was stopped");
    const testing_path terrain = testing_join(&s->world, "terrain");
    assert_int_equal(count_entries(&terrain), 2);
    content *base = fixture_load(s->world.text);
    assert_int_equal(fixture_height_steps(base, 0, 0), STEPS(100));
    content_destroy(base);
}

/* Two level islands at different heights. Most rows and columns meet neither. */
static double islands(int row, int column) {
    return hypot(row - 100, column - 300) < 60 ? 100 : hypot(row - 250, column - 1100) < 60 ? 300 : VOID;
}

static void a_large_void_is_spanned_without_a_cliff(void **state) {
    scene *s = *state;
    testing_write_file(&s->folder, "new/world/world.lua", "");
    s->file = testing_join(&s->folder, "islands.r32");
    map_write(s->file.text, &(map_def){1409, 385, {SAMPLE_FLOAT, 4, false}, .value = islands});
    s->options = (import_options){s->file.text, s->world.text, {2, 2}, .size = {1409, 385}};
    content *base = import_and_load(s);
    for (int32_t tile = 0; tile < 22 * 6; tile++) {
        terrane_ground *ground = fixture_ground(base, (terrane_tile){0, tile % 22, tile / 22});
        for (int32_t i = 0; i < 64 * 64; i++) {
            const int32_t x = i % 64, z = i / 64, here = terrane_ground_sample(ground, x, z);
            assert_in_range(here, STEPS(100), STEPS(300));
            assert_true(abs(terrane_ground_sample(ground, x + 1, z) - here) < STEPS(2));
            assert_true(abs(terrane_ground_sample(ground, x, z + 1) - here) < STEPS(2));
        }
        terrane_ground_destroy(ground);
    }
    content_destroy(base);
}

static double ridge_and_void(int row, int column) {
    return row >= 48 ? VOID : 100 - abs(column - 32);
}

static void the_preview_has_the_shape_of_the_ground_and_shows_its_slopes_and_voids(void **state) {
    scene *s = *state;
    s->file = testing_join(&s->folder, "ridge.asc");
    map_write(s->file.text, &(map_def){65, 65, .value = ridge_and_void});
    space(s, 10, 5);
    content_destroy(import_and_load(s));
    testing_assert_contains(s->result.preview_path, "/terrain/ridge.preview.png");
    png_image image = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_file(&image, s->result.preview_path));
    assert_true(image.width == 260 && image.height == 130 && image.format == PNG_FORMAT_RGB);
    static png_color pixels[130][260];
    assert_true(png_image_finish_read(&image, NULL, pixels, 0, NULL));
    const png_color west = pixels[20][30], east = pixels[20][229], filled = pixels[120][30];
    assert_true(west.green > east.green + 30 && west.green > west.blue + 30 && filled.blue > filled.green);
}

static void flip_bit(const char *path, long offset) {
    FILE *file = fopen(path, "r+b");
    fseek(file, offset, SEEK_SET);
    const int byte = fgetc(file);
    fseek(file, offset, SEEK_SET);
    fputc(byte ^ 1, file);
    fclose(file);
}

static void damaged_terrain_is_reported_and_never_replaced_by_generated_ground(void **state) {
    scene *s = *state;
    write_tile(s, "S01E010.hgt", rough);
    content_destroy(import_and_load(s));
    /* At the equator, 3 seconds of arc are 92.77 m along it and 92.15 m across. */
    assert_true(fabs(s->result.spacing_m[0] - 92.763) < 0.001 && fabs(s->result.spacing_m[1] - 92.145) < 0.001);
    const char *path = s->result.stored_path;
    static const long offsets[] = {80, 87, 88,
                                   91, 99, 80 + 19 * 19 * 20 + 9}; /* The first tile's entry, and its data. */
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        flip_bit(path, offsets[i]);
        content *base = fixture_load(s->world.text);
        base_object_list objects = {0};
        assert_false(content_column_objects(base, (terrane_column){0, 0}, &objects, &s->why));
        testing_assert_contains(s->why.text, "S01E010.heights: ");
        assert_int_equal(objects.count, 0);
        terrane_ground_destroy(fixture_ground(base, (terrane_tile){0, 100, 100}));
        content_destroy(base);
        flip_bit(path, offsets[i]);
    }
    for (long offset = 0; offset < 80; offset += 3) {
        flip_bit(path, offset);
        const mistake_lines lines = fixture_mistakes_in(&s->world);
        testing_assert_contains(lines.text, "terrain/S01E010.heights: ");
        flip_bit(path, offset);
    }
    assert_int_equal(truncate(path, 10000), 0);
    const mistake_lines lines = fixture_mistakes_in(&s->world);
    testing_assert_contains(lines.text, "it is cut short");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_SCENE(samples_on_the_lattice_are_exact_from_any_thread),
        IN_SCENE(slopes_stay_straight_between_samples_and_across_voids),
        IN_SCENE(a_cliff_does_not_overshoot_and_the_edge_blends_into_the_generator),
        IN_SCENE(maps_lie_side_by_side_and_one_of_the_same_name_is_replaced),
        IN_SCENE(the_ground_between_samples_and_outside_the_map_is_pinned),
        IN_SCENE(far_objects_stand_on_imported_ground_and_on_its_blend),
        IN_SCENE(the_command_reads_its_flags_and_reports_what_it_imported),
        IN_SCENE(a_faulty_file_is_refused_and_nothing_is_created),
        IN_SCENE(a_write_that_fails_leaves_nothing_behind),
        IN_SCENE(an_import_that_is_stopped_keeps_the_earlier_one),
        IN_SCENE(a_large_void_is_spanned_without_a_cliff),
        IN_SCENE(the_preview_has_the_shape_of_the_ground_and_shows_its_slopes_and_voids),
        IN_SCENE(damaged_terrain_is_reported_and_never_replaced_by_generated_ground),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
