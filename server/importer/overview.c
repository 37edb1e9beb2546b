#include "overview.h"

#include <math.h>

#include "support/integer.h"
#include "support/memory.h"

#define MAX_SIDE 1280
#define RELAXING_SWEEPS 32

static overview create_with_step(int32_t map_width, int32_t map_height, int32_t step) {
    overview small = {.width = (map_width + step - 1) / step, .height = (map_height + step - 1) / step, .step = step};
    small.heights_m = memory_zeroed((size_t)small.width * (size_t)small.height, sizeof *small.heights_m);
    small.counts = memory_zeroed((size_t)small.width * (size_t)small.height, sizeof *small.counts);
    return small;
}

overview overview_create(int32_t map_width, int32_t map_height) {
    return create_with_step(map_width, map_height, (int32_t)(integer_max(map_width, map_height) - 1) / MAX_SIDE + 1);
}

void overview_free(overview *small) {
    free(small->heights_m);
    free(small->counts);
    *small = (overview){0};
}

void overview_add_row(overview *small, int32_t row, const double *heights_m, int32_t count) {
    for (int32_t first = 0, cell = row / small->step * small->width; first < count; first += small->step, cell++) {
        for (int32_t column = first; column < first + small->step && column < count; column++) {
            if (!isnan(heights_m[column])) {
                small->heights_m[cell] += heights_m[column];
                small->counts[cell]++;
            }
        }
    }
}

/* Each void cell becomes the mean of its neighbours, so the fill tends to a stretched sheet. */
static void relax(overview *small) {
    const int32_t width = small->width;
    for (int32_t row = 0; row < small->height; row++) {
        double *here = &small->heights_m[row * width];
        const double *above = row > 0 ? here - width : here, *below = row < small->height - 1 ? here + width : here;
        for (int32_t i = 0; i < width; i++) {
            if (small->counts[row * width + i] == 0) {
                here[i] = (above[i] + below[i] + here[i + (i < width - 1)] + here[i - (i > 0)]) / 4;
            }
        }
    }
}

/* Relaxing spreads slowly, so it starts from the answer at half the size. */
static void span_voids(overview *small) {
    overview half = create_with_step(small->width, small->height, 2);
    for (int32_t row = 0; row < small->height; row++) {
        overview_add_row(&half, row, &small->heights_m[row * small->width], small->width);
    }
    overview_finish(&half);
    for (int32_t row = 0; row < small->height; row++) {
        for (int32_t column = 0; column < small->width; column++) {
            if (small->counts[row * small->width + column] == 0) {
                small->heights_m[row * small->width + column] = overview_height_m(&half, column, row);
            }
        }
    }
    overview_free(&half);
    for (int sweep = 0; sweep < RELAXING_SWEEPS; sweep++) {
        relax(small);
    }
}

void overview_finish(overview *small) {
    bool has_voids = false;
    for (int32_t cell = 0; cell < small->width * small->height; cell++) {
        small->heights_m[cell] = small->counts[cell] > 0 ? small->heights_m[cell] / small->counts[cell] : NAN;
        has_voids |= small->counts[cell] == 0;
    }
    if (has_voids) {
        span_voids(small);
    }
}

/* Between the centres of two cells. */
typedef struct {
    int32_t first, second;
    double share;
} between;

static between locate(double sample, int32_t step, int32_t cell_count) {
    const double unbounded = (sample + 0.5) / step - 0.5, last = cell_count - 1;
    const double cell = unbounded < 0 ? 0 : unbounded > last ? last : unbounded;
    return (between){(int32_t)cell, (int32_t)cell + (cell < last), cell - (int32_t)cell};
}

static double along_row(const overview *small, int32_t row, between x) {
    const double *heights_m = &small->heights_m[row * small->width];
    return heights_m[x.first] + (heights_m[x.second] - heights_m[x.first]) * x.share;
}

double overview_height_m(const overview *small, double column, double row) {
    const between x = locate(column, small->step, small->width), z = locate(row, small->step, small->height);
    const double upper = along_row(small, z.first, x);
    return upper + (along_row(small, z.second, x) - upper) * z.share;
}

bool overview_is_void(const overview *small, double column, double row) {
    const between x = locate(column, small->step, small->width), z = locate(row, small->step, small->height);
    return small->counts[(z.share < 0.5 ? z.first : z.second) * small->width + (x.share < 0.5 ? x.first : x.second)] ==
           0;
}
