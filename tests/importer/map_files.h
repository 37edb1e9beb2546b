/* Writes heightmaps in other programs' formats, a row at a time. */
#ifndef MAP_FILES_H
#define MAP_FILES_H

#include "samples.h"

#define MAP_MAX_KEYS 4

typedef struct {
    int32_t width, height;
    sample_type type;
    double (*value)(int32_t row, int32_t column); /* In a PNG with alpha, NaN is a transparent pixel. */
    struct {
        int colour_type;
        bool interlaced, tinted;
    } png;
    struct {
        uint16_t compression, predictor, bands;
        uint32_t tile_side, strip_rows;
        bool is_big;
        double step[2], corner[2];
        const double *transform;
        uint16_t keys[MAP_MAX_KEYS][2];
        const char *no_data, *metadata;
    } tiff; /* A tile that starts with NaN is left out. */
} map_def;

/* As PNG, TIFF or an ASCII grid if the path ends in .png, .tif or .asc, and otherwise as bare samples. */
void map_write(const char *path, const map_def *map);

#endif
