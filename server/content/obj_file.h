/* Reads a small Wavefront OBJ file of a world folder as coloured triangles. */
#ifndef OBJ_FILE_H
#define OBJ_FILE_H

#include "problem.h"
#include "support/memory.h"

#include <stdint.h>

#define OBJ_MAX_VERTICES 4096
#define OBJ_MAX_MATERIALS 256

typedef struct {
    double at_m[3];
    uint8_t colour[3]; /* sRGB. */
} obj_corner;

typedef struct {
    obj_corner corners[3]; /* Anticlockwise from outside. */
} obj_triangle;

typedef ARRAY(obj_triangle) obj_triangle_list;

typedef struct {
    const char *folder; /* NULL for the built-in world. */
    const char *path;   /* Inside the folder. */
    uint8_t colour[3];  /* Where the file gives none. */
    size_t max_triangles;
    const double *max_reach_m; /* From the origin, along x, y and z. */
} obj_request;

/* A vertex's own colour comes before its face's material. The caller frees `out`, also after a failure. */
bool obj_read(const obj_request *request, obj_triangle_list *out, problem *why);

#endif
