/* Cuts a flat polygon in space into triangles. It may be concave. */
#ifndef POLYGON_H
#define POLYGON_H

#include <stddef.h>

#define POLYGON_MAX_CORNERS 64

typedef struct {
    size_t count;
    double corners[POLYGON_MAX_CORNERS][3];
} polygon;

/* Writes `count` - 2 triangles, as numbers of corners, which turn the same way as the polygon. */
void polygon_cut(const polygon *shape, size_t triangles_out[][3]);

#endif
