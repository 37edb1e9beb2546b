/* Brings a heightmap into a world folder. */
#ifndef IMPORT_H
#define IMPORT_H

#include <limits.h>
#include <stdint.h>

#include "problem.h"

#define IMPORT_MIN_SPACING_M 0.01
#define IMPORT_MAX_SPACING_M 10000

typedef struct {
    const char *file;
    const char *world_folder;                     /* If it has no world.lua, it gets the default world. */
    double spacing_m[2];                          /* Along x and z, within the limits above. 0 for the file's own. */
    double origin_m[2];                           /* Where row 0, column 0 lies. Finite. */
    void (*progress)(void *context, int percent); /* May be NULL. */
    void *context;
} import_options;

typedef struct {
    int32_t width, height;
    double spacing_m[2];
    double first_m[2], last_m[2]; /* The x and z of its first and last sample. */
    int64_t voids;
    double min_m, max_m; /* Without the voids. */
    int32_t blend_m;     /* How far outside it the generated ground has fully taken over. */
    char stored_path[PATH_MAX];
    bool created_world, replaced;
} import_result;

/* Replaces an earlier import of a file of the same name. On failure the folder is as it was. */
bool import_terrain(const import_options *options, import_result *result_out, problem *why);

#endif
