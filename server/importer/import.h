/* Brings a heightmap into a world folder. */
#ifndef IMPORT_H
#define IMPORT_H

#include <limits.h>
#include <stddef.h>

#include "heightmap_file.h"

#define IMPORT_MIN_SPACING_M 0.01
#define IMPORT_MAX_NOTES 12

typedef enum { ORDER_UNKNOWN, ORDER_LITTLE, ORDER_BIG } byte_order;

/* But for the origin, what is left zero comes from the file. */
typedef struct {
    const char *file;
    const char *world_folder; /* If it has no world.lua, it gets the default world. */
    double spacing_m[2];      /* Along x and z, from IMPORT_MIN_SPACING_M to HEIGHTMAP_MAX_SPACING_M. */
    double height_range_m[2]; /* What the lowest and the highest value of the samples' type stand for. */
    int32_t size[2];          /* Columns and rows. */
    byte_order order;
    double origin_m[2];                           /* Where row 0, column 0 lies. Finite. */
    bool (*progress)(void *context, int percent); /* Returns false to call the import off. May be NULL. */
    void *context;
} import_options;

static inline bool import_has_height_range(const import_options *options) {
    return options->height_range_m[0] != options->height_range_m[1];
}

/* What was inferred, or looks wrong, a line each. */
typedef struct {
    problem lines[IMPORT_MAX_NOTES];
    size_t count;
} import_notes;

typedef struct {
    const char *format; /* Static text. */
    int32_t width, height;
    double spacing_m[2];
    double first_m[2], last_m[2]; /* The x and z of its first and last sample. */
    int64_t voids;
    double min_m, max_m; /* Without the voids. */
    int32_t blend_m;     /* How far outside it the generated ground has fully taken over. */
    char stored_path[PATH_MAX], preview_path[PATH_MAX];
    bool created_world, replaced;
    import_notes notes;
} import_result;

/* Replaces an earlier import of a file of the same name. On failure the folder is as it was. */
bool import_terrain(const import_options *options, import_result *result_out, problem *why);

#endif
