/* Every format that can be imported, as files that the tests write and as real ones. */
#include "scene.h"

#include <float.h>
#include <jansson.h>
#include <math.h>
#include <png.h>
#include <string.h>
#include <sys/stat.h>
#include <tiffio.h>
#include <unistd.h>

#include "height_source.h"

#define SHARED TESTING_SOURCE_DIR "/../shared/heightmaps"
#define GRID_HEADER "ncols 3\nnrows 2\nxllcorner 500000\nyllcorner 4000000\ncellsize 2\n"

enum { MODEL = 1024, SYSTEM = 3072, LENGTH_UNIT = 3076, HEIGHT_UNIT = 4099 }; /* GeoTIFF's keys. */

static const sample_type u8 = {SAMPLE_UNSIGNED, 1, false}, u16 = {SAMPLE_UNSIGNED, 2, false},
                         u16_big = {SAMPLE_UNSIGNED, 2, true}, f32 = {SAMPLE_FLOAT, 4, false},
                         f32_big = {SAMPLE_FLOAT, 4, true}, i16 = {SAMPLE_SIGNED, 2, false};

static double speckle(int32_t row, int32_t column) {
    return (row * 89 + column % 256 * column * 31) % 256;
}

static double hills(int32_t row, int32_t column) {
    return round(20000 + 9000 * sin(row / 40.0) + 7000 * cos(column / 30.0));
}

static double seabed(int32_t row, int32_t column) {
    return speckle(row, column) - 128;
}

static double fractions(int32_t row, int32_t column) {
    return (float)(hills(row, column) / 65535);
}

static double holed(int32_t row, int32_t column) {
    return row / 16 == 1 && column / 16 == 1 ? NAN : speckle(row, column);
}

static double widened(int32_t row, int32_t column) {
    return floor(hills(row, column) / 256) * 256;
}

static double stretched(int32_t row, int32_t column) {
    return speckle(row, column) * 257;
}

static double static_noise(int32_t row, int32_t column) {
    return (double)(testing_next(&(testing_random){(uint64_t)(row * 1000 + column)}) % 65536);
}

static void use(scene *s, const char *name) {
    s->file = testing_join(&s->folder, name);
    s->options = (import_options){.file = s->file.text, .world_folder = s->world.text};
}

static void write_map(scene *s, const char *name, map_def map) {
    use(s, name);
    map_write(s->file.text, &map);
}

static void write_text(scene *s, const char *name, const char *text) {
    use(s, name);
    testing_write_file(&s->folder, name, text);
}

static void scale(scene *s, double low_m, double high_m) {
    s->options.height_range_m[0] = low_m;
    s->options.height_range_m[1] = high_m;
}

static void assert_near(double actual, double expected, double tolerance) {
    if (isnan(expected) ? !isnan(actual) : !(fabs(actual - expected) <= tolerance)) {
        fail_msg("%.9g is not %.9g", actual, expected);
    }
}

static void assert_noted(const import_notes *notes, const char *part) {
    for (size_t i = 0; i < notes->count; i++) {
        if (strstr(notes->lines[i].text, part)) {
            return;
        }
    }
    fail_msg("none of %zu notes holds '%s'", notes->count, part);
}

/* Reads the scene's file through, and leaves its spacing and notes in the scene's result. */
static void assert_reads(scene *s, map_def map, double factor, double offset_m) {
    height_source source;
    double *row_m = memory_zeroed((size_t)map.width, sizeof *row_m);
    if (!source_open(&s->options, &source, &s->why)) {
        fail_msg("%s", s->why.text);
    }
    assert_true(source.width == map.width && source.height == map.height);
    for (int32_t row = 0; row < map.height; row++) {
        if (!source_read_row(&source, row_m, &s->why)) {
            fail_msg("%s", s->why.text);
        }
        for (int32_t column = 0; column < map.width; column++) {
            assert_near(row_m[column], map.value(row, column) * factor + offset_m, 1e-6);
        }
    }
    s->result.notes = source.notes;
    memcpy(s->result.spacing_m, source.spacing_m, sizeof source.spacing_m);
    source_close(&source);
    free(row_m);
}

static void assert_spacing(const scene *s, double x_m, double z_m) {
    assert_near(s->result.spacing_m[0], x_m, 0.001);
    assert_near(s->result.spacing_m[1], z_m, 0.001);
}

static void a_png_of_any_colour_type_depth_and_size_gives_its_greys(void **state) {
    scene *s = *state;
    static const int colour_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGBA,
                                       PNG_COLOR_TYPE_PALETTE};
    testing_random random = {8};
    for (int i = 0; i < 200; i++) {
        const int colour_type = colour_types[i % 5], longest = i < 100 ? 9 : 50; /* Small ones have empty passes. */
        const bool is_deep = colour_type != PNG_COLOR_TYPE_PALETTE && i / 5 % 2;
        const map_def map = {(int32_t)testing_between(&random, 2, longest),
                             (int32_t)testing_between(&random, 2, longest), is_deep ? u16 : u8,
                             is_deep                              ? static_noise
                             : colour_type & PNG_COLOR_MASK_ALPHA ? holed
                                                                  : speckle,
                             .png = {colour_type, .interlaced = i / 10 % 2}};
        write_map(s, "map.png", map);
        space(s, 2, 2);
        scale(s, -10, 500);
        assert_reads(s, map, is_deep ? 510.0 / 65535 : 2, -10);
    }
}

static void a_tiff_of_any_sample_type_layout_and_compression_gives_its_values(void **state) {
    scene *s = *state;
    static const sample_type types[] = {
        {SAMPLE_UNSIGNED, 1, false}, {SAMPLE_SIGNED, 1, false}, {SAMPLE_UNSIGNED, 2, false}, {SAMPLE_SIGNED, 2, false},
        {SAMPLE_UNSIGNED, 4, false}, {SAMPLE_SIGNED, 4, false}, {SAMPLE_FLOAT, 4, false},    {SAMPLE_FLOAT, 8, false}};
    static const uint16_t compressions[] = {COMPRESSION_NONE, COMPRESSION_PACKBITS, COMPRESSION_LZW,
                                            COMPRESSION_ADOBE_DEFLATE};
    testing_random random = {8};
    for (size_t i = 0; i < 8 * 4 * 6; i++) {
        map_def map = {(int32_t)testing_between(&random, 2, 50), (int32_t)testing_between(&random, 2, 50), types[i % 8],
                       types[i % 8].kind == SAMPLE_UNSIGNED ? speckle : seabed,
                       .tiff = {compressions[i / 8 % 4], .is_big = testing_chance(&random, 30)}};
        map.type.big_endian = testing_chance(&random, 50);
        map.tiff.tile_side = i / 32 % 3 == 0 ? 16 : 0;
        map.tiff.strip_rows = i / 32 % 3 == 1 ? 7 : 0;
        if (i / 8 % 4 >= 2 && i >= 96) {
            map.tiff.predictor = map.type.kind == SAMPLE_FLOAT && !map.type.big_endian ? 3 : 2;
        }
        write_map(s, "map.tif", map);
        space(s, 2, 2);
        assert_reads(s, map, 1, 0);
    }
    const map_def sparse = {40, 40, u8, holed, .tiff = {.tile_side = 16}}, wide = {20, 2, i16, .value = seabed};
    write_map(s, "map.tif", sparse);
    space(s, 2, 2);
    assert_reads(s, sparse, 1, 0);
    write_map(s, "map.tif", wide);
    space(s, 2, 2);
    scale(s, 0, 6553.5);
    assert_reads(s, wide, 0.1, 3276.8);
}

static void geotiff_tags_become_metres(void **state) {
    scene *s = *state;
    static const double turned[16] = {3, 8, 0, 500000, 4, -6, 0, 4000000};
    const char *const scaled = "<Item role=\"offset\">-5</Item><Item role=\"scale\">0.25</Item>";
    /* At latitude 60, a second of arc is 15.500 m by 30.948 m, and a Web Mercator metre half of one. */
    const struct {
        map_def map;
        double x_m, z_m, factor, offset_m;
        const char *note;
    } cases[] = {
        {{.tiff = {.step = {1 / 3600.0, 1 / 3600.0}, .corner = {10, 60 + 1 / 3600.0}, .keys = {{MODEL, 2}}}},
         15.5,
         30.948,
         1,
         0,
         "latitude 60.0000"},
        {{.tiff = {.step = {1 / 3600.0, 1 / 3600.0}, .corner = {10, -60}}}, 15.5, 30.948, 1, 0, "taken as degrees"},
        {{.tiff = {.step = {10, 20}, .corner = {0, 8399758}, .keys = {{MODEL, 1}, {SYSTEM, 3857}}}},
         5,
         10,
         1,
         0,
         "Web Mercator"},
        {{.tiff = {.step = {10, 5}, .keys = {{MODEL, 1}, {LENGTH_UNIT, 9002}, {HEIGHT_UNIT, 9002}}}},
         3.048,
         1.524,
         0.3048,
         0,
         "0.3048 m times"},
        {{.tiff = {.step = {10, 5}, .keys = {{MODEL, 1}, {LENGTH_UNIT, 9003}}}},
         3.048,
         1.524,
         1,
         0,
         "spacing is in feet"},
        {{.tiff = {.transform = turned, .keys = {{LENGTH_UNIT, 9001}}, .metadata = scaled}},
         5,
         10,
         0.25,
         -5,
         "plus -5 m"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const map_def map = {4, 2, i16, seabed, .tiff = cases[i].map.tiff};
        write_map(s, "map.tif", map);
        assert_reads(s, map, cases[i].factor, cases[i].offset_m);
        assert_spacing(s, cases[i].x_m, cases[i].z_m);
        assert_noted(&s->result.notes, cases[i].note);
    }
}

static double marked(int32_t row, int32_t column) {
    static const double markers[] = {-32768, -32767, -9999, -FLT_MAX, NAN, -99.9};
    return row == 1 && column < 6 ? markers[column] : 7.25;
}

static void declared_and_usual_markers_are_voids(void **state) {
    scene *s = *state;
    write_map(s, "map.tif", (map_def){8, 3, f32, marked, .tiff = {.no_data = "-99.9"}});
    space(s, 2, 2);
    content *base = import_and_load(s);
    assert_true(s->result.voids == 6 && s->result.min_m == 7.25 && s->result.max_m == 7.25);
    assert_noted(&s->result.notes, "4 samples hold a usual marker");
    assert_int_equal(fixture_height_steps(base, 10, 2), 928);
    content_destroy(base);
}

static void the_size_and_byte_order_of_raw_files_are_inferred_or_asked_for(void **state) {
    scene *s = *state;
    const struct {
        const char *name;
        map_def map;
        const char *note;
    } cases[] = {{"a.r16", {65, 65, u16, .value = hills}, "little-endian"},
                 {"a.RAW", {65, 65, u16_big, .value = hills}, "big-endian"},
                 {"a.r32", {65, 65, f32, .value = fractions}, "little-endian"},
                 {"a.r32", {65, 65, f32_big, .value = speckle}, "big-endian"},
                 {"a.r16", {65, 65, u16, .value = stretched}, "as a square"},
                 {"a.r8", {65, 65, u8, .value = speckle}, "as a square"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_map(s, cases[i].name, cases[i].map);
        space(s, 2, 2);
        scale(s, 0, 100);
        const size_t bytes = cases[i].map.type.bytes;
        assert_reads(s, cases[i].map, 100.0 / (bytes == 1 ? 255 : bytes == 2 ? 65535 : 1), 0);
        assert_noted(&s->result.notes, cases[i].note);
    }
    const map_def doubtful[] = {{70, 30, u16, .value = widened}, {70, 30, u16_big, .value = static_noise}};
    for (size_t i = 0; i < COUNT_OF(doubtful); i++) {
        write_map(s, "a.r16", doubtful[i]);
        assert_refused(s, "give --size WxH");
        memcpy(s->options.size, (int32_t[]){70, 31}, sizeof s->options.size);
        assert_refused(s, "has 4200 bytes, but --size 70x31 of 16-bit RAW takes 4340");
        s->options.size[1] = 30;
        assert_refused(s, "give --byte-order");
        assert_refused(s, "give --height-range");
        assert_refused(s, "give --spacing");
        s->options.order = doubtful[i].type.big_endian ? ORDER_BIG : ORDER_LITTLE;
        space(s, 2, 2);
        scale(s, 0, 655.35);
        assert_reads(s, doubtful[i], 0.01, 0);
    }
}

static double six_values(int32_t row, int32_t column) {
    return (const double[]){1.5, -2, 300, 0.25, NAN, 6}[row * 3 + column];
}

static void an_ascii_grid_reads_the_same_however_it_was_saved(void **state) {
    scene *s = *state;
    const map_def map = {3, 2, .value = six_values};
    static const char *const texts[] = {GRID_HEADER "NODATA_value -1\n1.5 -2 300\n0.25 -1 6\n",
                                        ("\xef\xbb\xbfNCOLS\t3\r\nNROWS\t2\r\nXLLCENTER 1\r\nYLLCENTER 1\r\nCELLSIZE "
                                         "2,0\r\n\r\n1,5\r\n-2\r\n,3E+03\r\n,25 -9999 +6\x1a"),
                                        "\n nrows 2\rncols 3.0\rdx 2\rdy 2\rnodata_value nan\r1.5 -2 3e2 .25 NaN 6"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        write_text(s, "map.asc", texts[i]);
        assert_reads(s, map, 1, 0);
        assert_spacing(s, 2, 2);
    }
    FILE *utf16 = fopen(s->file.text, "wb");
    fputs("\xff\xfe", utf16);
    for (const char *next = texts[0]; *next; next++) {
        fwrite((char[]){*next, 0}, 1, 2, utf16);
    }
    fclose(utf16);
    assert_reads(s, map, 1, 0);

    write_text(s, "map.asc", "ncols 3 nrows 2 xllcorner 10 yllcorner 59.95 cellsize 0.05 1.5 -2 300 .25 nan 6");
    assert_refused(s, "give --spacing");
    testing_write_file(&s->folder, "map.prj", "GEOGCS[\"WGS 84\",UNIT[\"Degree\",0.0174]]");
    assert_reads(s, map, 1, 0);
    assert_spacing(s, 2790, 5570.614);
    testing_write_file(&s->folder, "map.prj",
                       "PROJCS[\"a\",GEOGCS[\"b\",UNIT[\"Degree\",0.0174]],PROJECTION[\"c\"],UNIT[\"Foot\",0.3048]]");
    assert_reads(s, map, 1, 0);
    assert_spacing(s, 0.01524, 0.01524);
}

static void assert_refused_with_all_flags(scene *s, const char *reason) {
    space(s, 2, 2);
    scale(s, 0, 10);
    assert_refused(s, reason);
    testing_assert_contains(s->why.text, s->file.text);
    assert_int_equal(access(s->world.text, F_OK), -1);
}

static void faulty_text_is_refused_with_its_place(void **state) {
    scene *s = *state;
    static const char *const cases[][3] = {
        {"a.asc", GRID_HEADER "1 2 3\r\n4 x 6\n", "a.asc:7: 'x' is not a number"},
        {"a.asc", GRID_HEADER "1,2,3\n4,5,6\n", "a.asc:6: '1,2,3' is not a number"},
        {"a.asc", GRID_HEADER "1.5 2 3\n4 1,234 6\n", "a.asc:7: '1,234' has another decimal mark"},
        {"a.asc", GRID_HEADER "1 2 3\n4 5\n", "ends after 5 of its 3 x 2 values"},
        {"a.asc", GRID_HEADER "1 2 3\n4 5 6\n7", "a.asc:8: '7' comes after the last"},
        {"a.asc", GRID_HEADER "1 2 3\n4 5 6000", "row 1, column 2 holds 6000, which is 60000 m high"},
        {"a.asc", GRID_HEADER "nodata_valeu 0", "did you mean 'nodata_value'?"},
        {"a.asc", GRID_HEADER "ncols 3", "a.asc:6: 'ncols' is given twice"},
        {"a.asc", "ncols 3\nnrows", "cut short"},
        {"a.asc", "ncols 30000\nnrows 30000\n1 2 3", "cannot hold its 30000 x 30000 values"},
        {"a.asc", "ncols 4000000000\nnrows 2\n1 2 3", "is 4000000000 x 2 samples, but a side must have 2 to 32769"},
        {"a.asc", "1 2 3\n4 5 6\n", "is not an Esri ASCII grid"},
        {"a.r16", "Sorry, not found.\n", "holds text"},
        {"a.png", "Sorry, not found.\n", "is not a PNG file"},
        {"a.tif", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
        {"a.hgt", "PK\3\4", "unpack it first"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text(s, cases[i][0], cases[i][1]);
        assert_refused_with_all_flags(s, cases[i][2]);
    }
}

static void cut_mislabelled_oversized_and_coloured_files_are_refused(void **state) {
    scene *s = *state;
    static const char *const names[] = {"a.png", "a.tif", "a.asc", "a.r16", "a.r32"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        write_map(s, names[i], (map_def){41, 41, i == 4 ? f32 : u16, speckle, .png.interlaced = true});
        for (size_t other = 0; other < COUNT_OF(names); other++) {
            const testing_path before = s->file;
            use(s, names[(i + other + 1) % COUNT_OF(names)]); /* Its own name comes last. */
            assert_int_equal(rename(before.text, s->file.text), 0);
            if (other < COUNT_OF(names) - 1) {
                assert_refused_with_all_flags(s, i < 3 ? "so its name must end in" : "");
            }
        }
        struct stat status;
        stat(s->file.text, &status);
        if (i != 2) { /* A grid can do without its last line break. */
            assert_int_equal(truncate(s->file.text, status.st_size - 1), 0);
            assert_refused_with_all_flags(s, "cut short");
        }
        for (off_t eighths = 7; eighths >= 0; eighths--) {
            assert_int_equal(truncate(s->file.text, status.st_size * eighths / 8), 0);
            assert_refused_with_all_flags(s, eighths > 0 ? "cut short" : "is empty");
        }
    }
    for (size_t i = 0; i < 2; i++) {
        write_map(s, names[i], (map_def){32770, 2, u8, .value = seabed});
        assert_refused_with_all_flags(s, "is 32770 x 2 samples");
        write_map(s, names[i], (map_def){4, 4, u8, speckle, {PNG_COLOR_TYPE_RGB, .tinted = true}, {.bands = 3}});
        assert_refused_with_all_flags(s, "is a picture");
    }
}

static double number_at(const json_t *array, size_t index) {
    return json_number_value(json_array_get(array, index));
}

static double number_of(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static void apply_flags(scene *s, const json_t *flags) {
    for (size_t i = 0; i < json_array_size(flags); i += 2) {
        const char *name = json_string_value(json_array_get(flags, i)),
                   *text = json_string_value(json_array_get(flags, i + 1));
        char *rest;
        const double first = strtod(text, &rest);
        if (strcmp(name, "--spacing") == 0) {
            space(s, first, first);
        } else if (strcmp(name, "--height-range") == 0) {
            scale(s, first, strtod(rest + 1, NULL));
        } else {
            assert_string_equal(name, "--byte-order");
            s->options.order = strcmp(text, "big") == 0 ? ORDER_BIG : ORDER_LITTLE;
        }
    }
}

static void check_real_file(scene *s, const json_t *expected) {
    apply_flags(s, json_object_get(expected, "flags"));
    content_destroy(import_and_load(s));
    assert_near(s->result.width, number_of(expected, "width"), 0);
    assert_near(s->result.height, number_of(expected, "height"), 0);
    assert_near((double)s->result.voids, number_of(expected, "nodata_count"), 0);
    assert_near(s->result.min_m, number_of(expected, "min_m"), 0.0001);
    assert_near(s->result.max_m, number_of(expected, "max_m"), 0.0001);
    const json_t *on_ground = json_object_get(expected, "ground_spacing_m"); /* Given to the centimetre. */
    const json_t *spacing = on_ground ? on_ground : json_object_get(expected, "spacing_m");
    for (size_t i = 0; i < json_array_size(spacing); i++) {
        assert_near(s->result.spacing_m[i], number_at(spacing, i), on_ground ? 0.005 : 0.001);
    }
    space(s, 2, 2);
    content *base = import_and_load(s);
    const json_t *samples = json_object_get(expected, "samples");
    assert_int_equal(json_array_size(samples), 6);
    for (size_t i = 0; i < json_array_size(samples); i++) {
        const json_t *at = json_array_get(samples, i);
        const double steps = fixture_height_steps(base, 2 * (int64_t)number_at(at, 1), 2 * (int64_t)number_at(at, 0));
        assert_near(steps / TERRANE_HEIGHT_STEPS_PER_M, number_at(json_object_get(expected, "heights_m"), i), 0.005);
    }
    content_destroy(base);
    assert_int_equal(unlink(s->result.stored_path), 0);
}

static void real_files_give_the_values_that_gdal_reads(void **state) {
    scene *s = *state;
    if (access(SHARED, R_OK) != 0) {
        print_message("skipped: there is no %s\n", SHARED);
        skip();
    }
    json_t *files = json_load_file(SHARED "/expected.json", 0, NULL), *expected;
    assert_true(json_object_size(files) > 0);
    const char *name;
    json_object_foreach(files, name, expected) {
        print_message("%s\n", name);
        use(s, name);
        s->file = testing_join(&(testing_path){SHARED}, name);
        check_real_file(s, expected);
    }
    json_decref(files);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_SCENE(a_png_of_any_colour_type_depth_and_size_gives_its_greys),
        IN_SCENE(a_tiff_of_any_sample_type_layout_and_compression_gives_its_values),
        IN_SCENE(geotiff_tags_become_metres),
        IN_SCENE(declared_and_usual_markers_are_voids),
        IN_SCENE(the_size_and_byte_order_of_raw_files_are_inferred_or_asked_for),
        IN_SCENE(an_ascii_grid_reads_the_same_however_it_was_saved),
        IN_SCENE(faulty_text_is_refused_with_its_place),
        IN_SCENE(cut_mislabelled_oversized_and_coloured_files_are_refused),
        IN_SCENE(real_files_give_the_values_that_gdal_reads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
