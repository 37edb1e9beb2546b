#include "geotiff.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "spacing.h"

enum { TAG_PIXEL_SCALE = 33550, TAG_TIE_POINTS = 33922, TAG_TRANSFORM = 34264, TAG_KEYS = 34735 };
enum { TAG_GDAL_METADATA = 42112, TAG_GDAL_NO_DATA = 42113 };
enum { KEY_MODEL = 1024, KEY_ANGLE_UNIT = 2054, KEY_PROJECTED_SYSTEM = 3072 };
enum { KEY_LENGTH_UNIT = 3076, KEY_HEIGHT_UNIT = 4099 };
enum { MODEL_PROJECTED = 1, MODEL_GEOGRAPHIC = 2 };
enum { SYSTEM_WEB_MERCATOR = 3857, SYSTEM_OLD_WEB_MERCATOR = 3785 };
enum { UNIT_METRE = 9001, UNIT_FOOT = 9002, UNIT_SURVEY_FOOT = 9003, UNIT_DEGREE = 9102, UNIT_ANY_DEGREE = 9122 };
enum { KEY_WORDS = 4, TIE_POINT_NUMBERS = 6, TRANSFORM_NUMBERS = 16 };

#define MAX_TEXT_BYTES 4096

typedef struct {
    const tiff_library *library;
    TIFF *tiff;
} tag_reader;

typedef struct {
    const void *items;
    size_t count; /* 0 if it is absent, or of another type. */
} tag_value;

/* How libtiff hands a tag over depends on whether this version of it knows the tag. */
static tag_value read_tag(tag_reader from, uint32_t tag, TIFFDataType type) {
    const tiff_library *library = from.library;
    const TIFFField *field = library->TIFFFindField(from.tiff, tag, TIFF_ANY);
    void *items = NULL;
    uint32_t count = 0;
    uint16_t short_count = 0;
    if (!field || library->TIFFFieldDataType(field) != type) {
        return (tag_value){0};
    }
    if (library->TIFFFieldPassCount(field)) {
        const bool is_long = library->TIFFFieldReadCount(field) == TIFF_VARIABLE2;
        library->TIFFGetField(from.tiff, tag, is_long ? (void *)&count : (void *)&short_count, &items);
    } else if (type == TIFF_ASCII && library->TIFFGetField(from.tiff, tag, &items) && items) {
        count = (uint32_t)strlen(items);
    }
    return (tag_value){items, items ? count + short_count : 0};
}

static void read_text(tag_reader from, uint32_t tag, char text_out[MAX_TEXT_BYTES]) {
    const tag_value text = read_tag(from, tag, TIFF_ASCII);
    snprintf(text_out, MAX_TEXT_BYTES, "%.*s", (int)(text.count < MAX_TEXT_BYTES ? text.count : MAX_TEXT_BYTES),
             text.count > 0 ? (const char *)text.items : "");
}

/* 0 if it is absent. The directory's own count of keys is not trusted: real files get it wrong. */
static int read_key(tag_reader from, uint16_t key) {
    const tag_value directory = read_tag(from, TAG_KEYS, TIFF_SHORT);
    const uint16_t *words = directory.items;
    for (size_t i = KEY_WORDS; i + KEY_WORDS <= directory.count; i += KEY_WORDS) {
        if (words[i] == key && words[i + 1] == 0) {
            return words[i + 3];
        }
    }
    return 0;
}

static double unit_in_metres(int unit) {
    return unit == UNIT_METRE ? 1 : unit == UNIT_FOOT ? 0.3048 : unit == UNIT_SURVEY_FOOT ? 1200.0 / 3937 : 0;
}

/* `southward_out` is whether its rows run from north to south, as is usual. */
static survey_grid read_grid(const height_source *source, tag_reader from, bool *southward_out) {
    const tag_value scale = read_tag(from, TAG_PIXEL_SCALE, TIFF_DOUBLE),
                    ties = read_tag(from, TAG_TIE_POINTS, TIFF_DOUBLE);
    const tag_value transform = read_tag(from, TAG_TRANSFORM, TIFF_DOUBLE);
    const double column = source->width / 2.0, row = source->height / 2.0;
    survey_grid grid = {.centre = {NAN, NAN}};
    *southward_out = true;
    if (scale.count >= 2) {
        const double *step = scale.items, *tie = ties.items;
        grid.step[0] = fabs(step[0]);
        grid.step[1] = fabs(step[1]);
        if (ties.count >= TIE_POINT_NUMBERS) {
            grid.centre[0] = tie[3] + (column - tie[0]) * step[0];
            grid.centre[1] = tie[4] - (row - tie[1]) * step[1];
        }
    } else if (transform.count >= TRANSFORM_NUMBERS) {
        const double *east = transform.items, *north = east + 4;
        grid =
            (survey_grid){{hypot(east[0], north[0]), hypot(east[1], north[1])},
                          {east[0] * column + east[1] * row + east[3], north[0] * column + north[1] * row + north[3]}};
        *southward_out = north[1] <= 0;
    }
    return grid;
}

/* With a unit that is not known here the spacing stays 0, and is asked for. */
static void find_spacing(height_source *source, tag_reader from, survey_grid grid) {
    const int model = read_key(from, KEY_MODEL), system = read_key(from, KEY_PROJECTED_SYSTEM);
    const int angle_unit = read_key(from, KEY_ANGLE_UNIT), length_unit = read_key(from, KEY_LENGTH_UNIT);
    if (model == MODEL_GEOGRAPHIC) {
        if (angle_unit == 0 || angle_unit == UNIT_DEGREE || angle_unit == UNIT_ANY_DEGREE) {
            spacing_from_degrees(source, grid);
        }
    } else if (system == SYSTEM_WEB_MERCATOR || system == SYSTEM_OLD_WEB_MERCATOR) {
        spacing_from_web_mercator(source, grid);
    } else if (length_unit == 0) {
        spacing_from_unknown_unit(source, grid);
    } else if (unit_in_metres(length_unit) > 0) {
        spacing_from_length(source, grid, unit_in_metres(length_unit));
    }
}

/* From GDAL's <Item name="SCALE" sample="0" role="scale">0.1</Item>. */
static double metadata_number(const char *metadata, const char *role, double fallback) {
    const char *found = strstr(metadata, role);
    const double number = found ? strtod(found + strlen(role), NULL) : fallback;
    return isfinite(number) ? number : fallback;
}

static void find_height_unit(height_source *source, tag_reader from) {
    char metadata[MAX_TEXT_BYTES];
    read_text(from, TAG_GDAL_METADATA, metadata);
    const double stated_m = unit_in_metres(read_key(from, KEY_HEIGHT_UNIT)), unit_m = stated_m > 0 ? stated_m : 1;
    const int length_unit = read_key(from, KEY_LENGTH_UNIT);
    source->scale = metadata_number(metadata, "role=\"scale\">", 1) * unit_m;
    source->offset_m = metadata_number(metadata, "role=\"offset\">", 0) * unit_m;
    if (source->scale != 1 || source->offset_m != 0) {
        source_note(source, "by its tags, a height is %.6g m times the value, plus %.6g m", source->scale,
                    source->offset_m);
    } else if (stated_m == 0 && (length_unit == UNIT_FOOT || length_unit == UNIT_SURVEY_FOOT)) {
        source_note(source, "the heights have no unit, and were taken as metres, though the spacing is in feet");
    }
}

static void find_void_value(height_source *source, tag_reader from) {
    char text[MAX_TEXT_BYTES], *end;
    read_text(from, TAG_GDAL_NO_DATA, text);
    const double value = strtod(text, &end);
    const bool is_narrow = source->type.kind == SAMPLE_FLOAT && source->type.bytes == sizeof(float);
    if (end != text) {
        source->void_value = is_narrow && fabs(value) <= FLT_MAX ? (float)value : value;
    }
}

void geotiff_describe(height_source *source, const tiff_library *library, TIFF *tiff) {
    const tag_reader from = {library, tiff};
    bool southward;
    const survey_grid grid = read_grid(source, from, &southward);
    if (grid.step[0] > 0 && grid.step[1] > 0) {
        find_spacing(source, from, grid);
    }
    if (!southward) {
        source_note(source, "its first row is the southern one, so the ground is the land's mirror image");
    }
    if (!import_has_height_range(source->options)) {
        find_height_unit(source, from);
    }
    find_void_value(source, from);
}
