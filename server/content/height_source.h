/* A heightmap file in someone else's format, read one row at a time so that its size does not matter. */
#ifndef HEIGHT_SOURCE_H
#define HEIGHT_SOURCE_H

#include "import.h"

typedef struct {
    int32_t width, height;
    double spacing_m[2]; /* Along x and z, as the file states it. May be 0 if the options give one. */
    void *state;
    bool (*read_row)(void *state, double *heights_m, problem *why); /* The next one, with NaN for a void. */
    void (*close)(void *state);
} height_source;

/* One for each format. */
bool hgt_open(const import_options *options, height_source *source_out, problem *why);

#endif
