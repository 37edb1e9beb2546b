/* The triangles in which a tile's ground is drawn, with its edges snapped to its neighbours' spacing. */
#ifndef MESHER_GRID_H
#define MESHER_GRID_H

#include "terrane/mesh.h"

typedef struct {
    const terrane_ground *ground;
    terrane_layout layout;
    int32_t quads, spacing_m;
    int32_t edge_stride[TERRANE_SIDES]; /* Samples from one kept vertex of an edge to the next. */
} grid;

typedef struct {
    int32_t column, row;
} grid_point;

typedef struct {
    grid_point corners[3];
} grid_triangle;

grid grid_of(const terrane_ground *ground, terrane_layout layout);

/* Returns how many are drawn for that quad: two, less any that snapping collapses, and none under a child. */
int grid_triangles(const grid *tile, grid_point quad, grid_triangle triangles_out[2]);

/* The drawn height in metres, at a place in tile steps that no child hides. */
double grid_height_m(const grid *tile, int32_t x_steps, int32_t z_steps);

/* A central difference, which the apron makes the same on both sides of a border. */
void grid_normal(const terrane_ground *ground, grid_point at, float normal_out[3]);

#endif
