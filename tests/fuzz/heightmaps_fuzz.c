/* The heightmaps that import-terrain reads. The first frame is the file, and its tag chooses the extension. A second
 * frame is the .prj beside it, and its tag chooses the flags. What is read must lie within the stated limits, what is
 * refused must have a reason, and a small map that can be read can be imported. */
#include <math.h>
#include <png.h>
#include <string.h>
#include <sys/stat.h>
#include <tiffio.h>
#include <unistd.h>

#include "fuzz.h"
#include "height_source.h"
#include "map_files.h"
#include "terrain.h"

enum { GRID, PNG, TIFF_FILE, HGT, R8, R16, R32, FORMATS };
enum { WITH_SPACING = 1, WITH_RANGE = 2, WITH_SIZE = 4, WITH_ORDER = 8, WITH_IMPORT = 16 };

static const char *const names[FORMATS] = {"map.asc", "map.png", "map.tif", "N10E010.hgt",
                                           "map.r8",  "map.r16", "map.r32"};

#define SEED_SIDE 18
#define MAX_READ_SAMPLES 100000 /* A small file can hold a huge, level map. */

void fuzz_setup(void) {
    testing_write_file(fuzz_folder(), "world/world.lua", "");
}

/* Whether it read all of it, and found ground. */
static bool read_rows(height_source *source, problem *why) {
    assert_in_range(source->width, 2, HEIGHTMAP_MAX_SIDE);
    assert_in_range(source->height, 2, HEIGHTMAP_MAX_SIDE);
    for (int i = 0; i < 2; i++) {
        assert_true(IMPORT_MIN_SPACING_M <= source->spacing_m[i] && source->spacing_m[i] <= HEIGHTMAP_MAX_SPACING_M);
    }
    double *row_m = memory_zeroed((size_t)source->width, sizeof *row_m);
    bool has_ground = false;
    while (source->next_row < source->height && source->next_row * source->width < MAX_READ_SAMPLES) {
        if (!source_read_row(source, row_m, why)) {
            assert_true(why->text[0] != '\0');
            break;
        }
        for (int32_t column = 0; column < source->width; column++) {
            assert_false(fabs(row_m[column]) > TERRAIN_MAX_HEIGHT_M);
            has_ground |= !isnan(row_m[column]);
        }
    }
    free(row_m);
    return has_ground && source->next_row == source->height;
}

static void check_import(const import_options *options) {
    import_result result;
    problem why;
    heightmap_file stored;
    int32_t heights[HEIGHTMAP_TILE_SAMPLES];
    assert_true(import_terrain(options, &result, &why) && heightmap_file_open(result.stored_path, &stored, &why));
    assert_true(heightmap_file_read_tile(&stored, 0, 0, heights, &why));
    for (size_t i = 0; i < COUNT_OF(heights); i++) {
        const double height_m = (double)heights[i] / TERRANE_HEIGHT_STEPS_PER_M;
        assert_true(result.min_m - 0.01 <= height_m && height_m <= result.max_m + 0.01);
    }
    heightmap_file_close(&stored);
    unlink(result.stored_path);
}

void fuzz_run(const frame *frames, size_t count) {
    if (count == 0) {
        return;
    }
    const frame beside = count > 1 ? frames[1] : (frame){0};
    const char *name = names[frames[0].tag % FORMATS];
    const testing_path file = testing_join(fuzz_folder(), name), world = testing_join(fuzz_folder(), "world");
    fuzz_write_file(name, frames[0].data);
    fuzz_write_file("map.prj", beside.data);
    const double spacing_m = beside.tag & WITH_SPACING ? 2 : 0;
    const int32_t side = beside.tag & WITH_SIZE ? SEED_SIDE : 0;
    const import_options options = {file.text,
                                    world.text,
                                    {spacing_m, spacing_m},
                                    {0, beside.tag & WITH_RANGE ? 100 : 0},
                                    {side, side},
                                    .order = beside.tag & WITH_ORDER ? ORDER_BIG : ORDER_UNKNOWN};
    height_source source;
    problem why = {0};
    const bool opened = source_open(&options, &source, &why);
    assert_true(opened || why.text[0] != '\0');
    if (opened && read_rows(&source, &why) && beside.tag & WITH_IMPORT) {
        check_import(&options);
    }
    source_close(&source);
}

static void save_seed(uint8_t format, slice file, uint8_t flags, const char *prj) {
    buffer input = {0};
    frame_append(&input, format, file);
    frame_append(&input, flags, fuzz_slice(prj));
    fuzz_save_seed(&input);
}

static double slope(int32_t row, int32_t column) {
    return 200 + 3 * row + column * column;
}

static void save_map(uint8_t format, map_def map, uint8_t flags) {
    const testing_path path = testing_join(fuzz_folder(), names[format]);
    map.width = map.height = SEED_SIDE;
    map.value = slope;
    map_write(path.text, &map);
    struct stat status;
    assert_int_equal(stat(path.text, &status), 0);
    char *bytes = testing_read_file(path.text);
    save_seed(format, (slice){(const uint8_t *)bytes, (size_t)status.st_size}, flags, "");
    free(bytes);
}

void fuzz_write_seeds(void) {
    const sample_type u8 = {SAMPLE_UNSIGNED, 1, false}, i16 = {SAMPLE_SIGNED, 2, true}, f32 = {SAMPLE_FLOAT, 4, false};
    const uint8_t scaled = WITH_SPACING | WITH_RANGE;
    save_seed(
        GRID,
        fuzz_slice(
            "ncols 3\nnrows 2\nxllcorner 9\nyllcorner 50\ncellsize 0.001\nNODATA_value -1\n1.5 -1 3e2\n-9999 5 6\n"),
        WITH_IMPORT, "GEOGCS[\"WGS 84\"]");
    save_seed(GRID,
              fuzz_slice("\xef\xbb\xbfNCOLS 2\r\nNROWS 2\r\nxllcenter 0 yllcenter 0 dx 2,5 dy 3\r\n,5 nan 1 2\x1a"), 0,
              "PROJECTION[\"Mercator\"],UNIT[\"Foot\",0.3048]]");
    save_map(PNG, (map_def){.type = i16, .png = {PNG_COLOR_TYPE_RGBA, .interlaced = true}}, scaled);
    save_map(PNG, (map_def){.type = u8, .png.colour_type = PNG_COLOR_TYPE_PALETTE}, scaled);
    save_map(TIFF_FILE,
             (map_def){.type = i16,
                       .tiff = {.strip_rows = 5, .step = {0.001, 0.001}, .keys = {{1024, 2}}, .no_data = "200"}},
             0);
    save_map(TIFF_FILE,
             (map_def){.type = f32,
                       .tiff = {COMPRESSION_LZW, PREDICTOR_FLOATINGPOINT, .tile_side = 16, .is_big = true,
                                .transform = (const double[16]){2, 0, 0, 0, 0, -2},
                                .keys = {{3072, 3857}, {3076, 9002}, {4099, 9003}},
                                .metadata = "<Item role=\"scale\">0.1</Item>"}},
             0);
    save_map(HGT, (map_def){.type = i16}, WITH_SIZE);
    save_map(R8, (map_def){.type = u8}, scaled);
    save_map(R16, (map_def){.type = i16}, scaled);
    save_map(R32, (map_def){.type = f32}, WITH_SPACING);
}
