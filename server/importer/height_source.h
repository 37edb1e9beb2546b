/* A heightmap file in someone else's format, read one row at a time so that its size does not matter. */
#ifndef HEIGHT_SOURCE_H
#define HEIGHT_SOURCE_H

#include <stdio.h>

#include "import.h"
#include "samples.h"

typedef struct height_source height_source;

struct height_source {
    const import_options *options;
    FILE *file;
    int64_t file_bytes;
    const char *format;
    int32_t next_row;
    import_notes notes;
    problem questions;         /* The flags that are needed, gathered so that one refusal names them all. */
    int64_t undeclared_voids;  /* So far. */
    bool exceeds_height_range; /* So far. */

    /* A format's open function sets those of the rest that apply. */
    int32_t width, height;
    double spacing_m[2]; /* Along x and z. */
    sample_type type;
    double void_value;      /* As the file declares it, or NaN. */
    double scale, offset_m; /* From a value to metres. They start as 1 and 0. */
    bool values_have_no_unit, takes_byte_order;
    void *state;
    bool (*read_row)(height_source *source, double *values_out, problem *why); /* Row `next_row`. NaN is a void. */
    void (*close)(void *state);                                                /* Also after a failed open. */
};

/* Refuses what it can from the header and the file's length alone. Close it either way. */
bool source_open(const import_options *options, height_source *source_out, problem *why);
bool source_read_row(height_source *source, double *heights_m, problem *why); /* The next one, with NaN for a void. */
void source_close(height_source *source);                                     /* Accepts one that is all zero. */

/* For the formats. Those that return false put the file's name before the reason. */
__attribute__((format(printf, 2, 3))) void source_note(height_source *source, const char *format, ...);
__attribute__((format(printf, 2, 3))) void source_ask(height_source *source, const char *format, ...);
__attribute__((format(printf, 3, 4))) bool source_refuse(const height_source *source, problem *why, const char *format,
                                                         ...);
bool source_set_size(height_source *source, int64_t width, int64_t height, problem *why);
bool source_read_at(const height_source *source, int64_t offset, void *bytes_out, size_t size, problem *why);
bool source_is_void_marker(double value); /* One of those that surveys use, declared or not. */

bool ascii_grid_source_open(height_source *source, problem *why);
bool hgt_source_open(height_source *source, problem *why);
bool png_source_open(height_source *source, problem *why);
bool raw_source_open(height_source *source, problem *why); /* Given its type. */
bool tiff_source_open(height_source *source, problem *why);

#endif
