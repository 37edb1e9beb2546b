#include "map_files.h"

#include "testing.h"

#include <math.h>
#include <png.h>
#include <string.h>
#include <tiffio.h>

#include "support/memory.h"

#define MAX_PIXEL_BYTES 8

static uint8_t *put(uint8_t *out, sample_type type, double value) {
    uint64_t bits = isnan(value) || type.kind == SAMPLE_FLOAT ? 0 : (uint64_t)(int64_t)value;
    if (type.kind == SAMPLE_FLOAT && type.bytes == sizeof(float)) {
        uint32_t narrow;
        memcpy(&narrow, &(float){(float)value}, sizeof narrow);
        bits = narrow;
    } else if (type.kind == SAMPLE_FLOAT) {
        memcpy(&bits, &value, sizeof bits);
    }
    for (size_t i = 0; i < type.bytes; i++) {
        out[type.big_endian ? type.bytes - 1 - i : i] = (uint8_t)(bits >> 8 * i);
    }
    return out + type.bytes;
}

static void write_bare(FILE *file, const map_def *map, uint8_t *bytes) {
    for (int32_t row = 0; row < map->height; row++) {
        uint8_t *out = bytes;
        for (int32_t column = 0; column < map->width; column++) {
            out = put(out, map->type, map->value(row, column));
        }
        assert_int_equal(fwrite(bytes, (size_t)(out - bytes), 1, file), 1);
    }
}

static void write_grid(FILE *file, const map_def *map) {
    fprintf(file, "ncols %d\nnrows %d\nxllcorner 500000\nyllcorner 4000000\ncellsize 2\n", map->width, map->height);
    for (int32_t i = 0; i < map->width * map->height; i++) {
        fprintf(file, "%.9g%c", map->value(i / map->width, i % map->width), (i + 1) % map->width ? ' ' : '\n');
    }
}

/* A palette runs from white to black, so that an index is never its grey. */
static void fill_png_row(const map_def *map, int32_t row, uint8_t *out) {
    const sample_type type = {SAMPLE_UNSIGNED, map->type.bytes, true};
    const bool has_palette = map->png.colour_type == PNG_COLOR_TYPE_PALETTE;
    for (int32_t column = 0; column < map->width; column++) {
        const double value = map->value(row, column);
        out = put(out, type, has_palette ? 255 - value : value);
        if (!has_palette && map->png.colour_type & PNG_COLOR_MASK_COLOR) {
            out = put(put(out, type, value), type, map->png.tinted ? 0 : value);
        }
        if (map->png.colour_type & PNG_COLOR_MASK_ALPHA) {
            out = put(out, type, isnan(value) ? 0 : 200);
        }
    }
}

static void write_png(FILE *file, const map_def *map, uint8_t *bytes) {
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_compression_level(png, 1);
    png_set_filter(png, 0, PNG_FILTER_SUB);
    png_set_IHDR(png, info, (uint32_t)map->width, (uint32_t)map->height, 8 * (int)map->type.bytes, map->png.colour_type,
                 map->png.interlaced, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_gAMA(png, info, 1.0);
    if (map->png.colour_type == PNG_COLOR_TYPE_PALETTE) {
        png_color palette[256];
        for (size_t i = 0; i < COUNT_OF(palette); i++) {
            memset(&palette[i], 255 - (int)i, sizeof *palette);
        }
        png_set_PLTE(png, info, palette, COUNT_OF(palette));
    }
    png_write_info(png, info);
    for (int pass = 0, passes = png_set_interlace_handling(png); pass < passes; pass++) {
        for (int32_t row = 0; row < map->height; row++) {
            if (passes == 1 || PNG_ROW_IN_INTERLACE_PASS(row, pass)) {
                fill_png_row(map, row, bytes);
            }
            png_write_row(png, bytes);
        }
    }
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
}

static void set_geographic_tags(TIFF *tiff, const map_def *map) {
    enum { SCALE = 33550, TIES = 33922, TRANSFORM = 34264, KEYS = 34735, METADATA = 42112, NO_DATA = 42113 };
    static const TIFFFieldInfo fields[] = {{SCALE, -1, -1, TIFF_DOUBLE, FIELD_CUSTOM, true, true, "scale"},
                                           {TIES, -1, -1, TIFF_DOUBLE, FIELD_CUSTOM, true, true, "ties"},
                                           {TRANSFORM, -1, -1, TIFF_DOUBLE, FIELD_CUSTOM, true, true, "transform"},
                                           {KEYS, -1, -1, TIFF_SHORT, FIELD_CUSTOM, true, true, "keys"},
                                           {METADATA, -1, -1, TIFF_ASCII, FIELD_CUSTOM, true, false, "metadata"},
                                           {NO_DATA, -1, -1, TIFF_ASCII, FIELD_CUSTOM, true, false, "no data"}};
    TIFFMergeFieldInfo(tiff, fields, COUNT_OF(fields));
    uint16_t keys[1 + MAP_MAX_KEYS][4] = {{1, 1, 0, MAP_MAX_KEYS}};
    for (size_t i = 0; i < MAP_MAX_KEYS; i++) {
        memcpy(keys[i + 1], (uint16_t[]){map->tiff.keys[i][0], 0, 1, map->tiff.keys[i][1]}, sizeof *keys);
    }
    TIFFSetField(tiff, KEYS, 4 * (int)COUNT_OF(keys), keys);
    if (map->tiff.step[0] != 0) {
        TIFFSetField(tiff, SCALE, 3, (double[]){map->tiff.step[0], map->tiff.step[1], 0});
        TIFFSetField(tiff, TIES, 6, (double[]){0, 0, 0, map->tiff.corner[0], map->tiff.corner[1], 0});
    }
    assert_true(!map->tiff.transform || TIFFSetField(tiff, TRANSFORM, 16, map->tiff.transform));
    assert_true(!map->tiff.no_data || TIFFSetField(tiff, NO_DATA, map->tiff.no_data));
    assert_true(!map->tiff.metadata || TIFFSetField(tiff, METADATA, map->tiff.metadata));
}

static void write_tiles(TIFF *tiff, const map_def *map, sample_type native) {
    const int32_t side = (int32_t)map->tiff.tile_side, across = (map->width + side - 1) / side;
    TIFFSetField(tiff, TIFFTAG_TILEWIDTH, side);
    TIFFSetField(tiff, TIFFTAG_TILELENGTH, side);
    uint8_t *bytes = memory_zeroed((size_t)side * (size_t)side, native.bytes);
    for (int32_t tile = 0; tile < (int32_t)TIFFNumberOfTiles(tiff); tile++) {
        const int32_t top = tile / across * side, left = tile % across * side;
        uint8_t *out = bytes;
        for (int32_t i = 0; i < side * side; i++) {
            out = put(out, native, map->value(top + i / side, left + i % side));
        }
        assert_true(isnan(map->value(top, left)) || TIFFWriteEncodedTile(tiff, (uint32_t)tile, bytes, out - bytes) > 0);
    }
    free(bytes);
}

static void write_strips(TIFF *tiff, const map_def *map, sample_type native, uint8_t *bytes) {
    const int32_t bands = map->tiff.bands ? map->tiff.bands : 1;
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, bands);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, map->tiff.strip_rows ? map->tiff.strip_rows : (uint32_t)map->height);
    for (int32_t row = 0; row < map->height; row++) {
        uint8_t *out = bytes;
        for (int32_t i = 0; i < map->width * bands; i++) {
            out = put(out, native, map->value(row, i / bands));
        }
        assert_int_equal(TIFFWriteScanline(tiff, bytes, (uint32_t)row, 0), 1);
    }
}

static void write_tiff(const char *path, const map_def *map, uint8_t *bytes) {
    static const int formats[] = {[SAMPLE_UNSIGNED] = SAMPLEFORMAT_UINT,
                                  [SAMPLE_SIGNED] = SAMPLEFORMAT_INT,
                                  [SAMPLE_FLOAT] = SAMPLEFORMAT_IEEEFP};
    const sample_type native = {map->type.kind, map->type.bytes, HOST_IS_BIG_ENDIAN};
    TIFF *tiff = TIFFOpen(path, (char[]){'w', map->type.big_endian ? 'b' : 'l', map->tiff.is_big ? '8' : '4', '\0'});
    assert_non_null(tiff);
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, map->width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, map->height);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * (int)map->type.bytes);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, formats[map->type.kind]);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, map->tiff.bands == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, map->tiff.compression ? map->tiff.compression : COMPRESSION_NONE);
    assert_true(!map->tiff.predictor || TIFFSetField(tiff, TIFFTAG_PREDICTOR, map->tiff.predictor));
    set_geographic_tags(tiff, map);
    if (map->tiff.tile_side > 0) {
        write_tiles(tiff, map, native);
    } else {
        write_strips(tiff, map, native, bytes);
    }
    TIFFClose(tiff);
}

void map_write(const char *path, const map_def *map) {
    const char *extension = strrchr(path, '.');
    uint8_t *bytes = memory_zeroed((size_t)map->width, MAX_PIXEL_BYTES);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    if (strcmp(extension, ".tif") == 0) {
        write_tiff(path, map, bytes);
    } else if (strcmp(extension, ".png") == 0) {
        write_png(file, map, bytes);
    } else if (strcmp(extension, ".asc") == 0) {
        write_grid(file, map);
    } else {
        write_bare(file, map, bytes);
    }
    assert_int_equal(fclose(file), 0);
    free(bytes);
}
