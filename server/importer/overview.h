/* A heightmap reduced to a size that fits in memory, with its voids smoothly spanned. It guides the filling of large
 * voids, and the preview is drawn from it. */
#ifndef OVERVIEW_H
#define OVERVIEW_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int32_t width, height;
    int32_t step;      /* The side of a cell, in samples of the map. */
    double *heights_m; /* The mean of each cell. Until it is finished, the sum. */
    int32_t *counts;   /* Of the samples in each cell that are not void. */
} overview;

overview overview_create(int32_t map_width, int32_t map_height);
void overview_free(overview *small); /* Accepts one that is all zero. */

void overview_add_row(overview *small, int32_t row, const double *heights_m, int32_t count); /* NaN is a void. */
void overview_finish(overview *small); /* At least one sample must have been known. */

/* At a column and row of the map. */
double overview_height_m(const overview *small, double column, double row);
bool overview_is_void(const overview *small, double column, double row);

#endif
