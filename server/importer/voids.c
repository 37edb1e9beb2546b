#include "voids.h"

#include <math.h>

#include "support/integer.h"
#include "support/memory.h"
#include "terrane/tile.h"

#define SMALL_HOLE 32 /* Samples across. At twice that, a hole is wholly a large one. */
#define RIM_CELLS 2   /* Of the overview. */
#define FAR_AWAY (1 << 20)

/* A sample of a row or a column. All zero is none. */
typedef struct {
    int32_t number; /* Its index plus 1. */
    int32_t height;
} known;

struct void_filler {
    int32_t width, band_rows, band_count;
    known *band_firsts;   /* For each band and column, the first sample in that band. */
    known *above, *below; /* For each column, around the row being filled. */
};

void_filler *voids_create(int32_t width, int32_t height, int32_t band_rows) {
    void_filler *filler = memory_zeroed(1, sizeof *filler);
    filler->width = width;
    filler->band_rows = band_rows;
    filler->band_count = (height + band_rows - 1) / band_rows;
    filler->band_firsts = memory_zeroed((size_t)filler->band_count * (size_t)width, sizeof(known));
    filler->above = memory_zeroed((size_t)width, sizeof(known));
    filler->below = memory_zeroed((size_t)width, sizeof(known));
    return filler;
}

void voids_destroy(void_filler *filler) {
    if (filler) {
        free(filler->band_firsts);
        free(filler->above);
        free(filler->below);
        free(filler);
    }
}

typedef struct {
    const int32_t *heights;
    int32_t width, first_row, row_count;
} band;

static known first_in_column(band rows, int32_t column, int32_t from_row) {
    for (int32_t row = from_row; row < rows.first_row + rows.row_count; row++) {
        const int32_t height = rows.heights[(row - rows.first_row) * rows.width + column];
        if (height != VOID_HEIGHT) {
            return (known){row + 1, height};
        }
    }
    return (known){0};
}

void voids_note_band(void_filler *filler, const int32_t *heights, int32_t first_row, int32_t row_count) {
    known *firsts = &filler->band_firsts[first_row / filler->band_rows * filler->width];
    for (int32_t column = 0; column < filler->width; column++) {
        firsts[column] = first_in_column((band){heights, filler->width, first_row, row_count}, column, first_row);
    }
}

/* Looked for once for each run of voids down a column. */
static known find_below(void_filler *filler, band rows, int32_t column, int32_t row) {
    known *below = &filler->below[column];
    if (filler->above[column].number == row) {
        *below = first_in_column(rows, column, row);
        for (int32_t next = row / filler->band_rows + 1; below->number == 0 && next < filler->band_count; next++) {
            *below = filler->band_firsts[next * filler->width + column];
        }
    }
    return *below;
}

static known first_in_row(const int32_t *heights, int32_t width, int32_t from_column) {
    for (int32_t column = from_column; column < width; column++) {
        if (heights[column] != VOID_HEIGHT) {
            return (known){column + 1, heights[column]};
        }
    }
    return (known){0};
}

/* The known samples on either side of a void, along its row or its column. */
typedef struct {
    int32_t heights[2], distances[2];
} bracket;

static bracket bracket_around(int32_t index, known before, known after) {
    return (bracket){{before.height, after.height},
                     {before.number > 0 ? index + 1 - before.number : FAR_AWAY,
                      after.number > 0 ? after.number - 1 - index : FAR_AWAY}};
}

static double mean_of(const bracket sides[2]) {
    double weights = 0, sum = 0;
    for (int i = 0; i < 4; i++) {
        const int32_t distance = sides[i / 2].distances[i % 2], height = sides[i / 2].heights[i % 2];
        const double weight = distance < FAR_AWAY ? 1.0 / distance : 0;
        weights += weight;
        sum += weight * height;
    }
    return sum / weights;
}

/* How much the nearest samples count against the overview: wholly at 1 or more, and not at all at 0 or less. */
static double share_of(bracket side, const overview *guide) {
    const double in_small_hole = 2 - (double)(side.distances[0] + side.distances[1]) / SMALL_HOLE;
    const double on_rim =
        1 - (double)(integer_min(side.distances[0], side.distances[1]) - 1) / (RIM_CELLS * guide->step);
    return in_small_hole > on_rim ? in_small_hole : on_rim;
}

static int32_t estimate(const bracket sides[2], const overview *guide, int32_t column, int32_t row) {
    const double along_row = share_of(sides[0], guide), along_column = share_of(sides[1], guide);
    const double share = along_row > along_column ? along_row : along_column;
    if (share >= 1) {
        return (int32_t)lround(mean_of(sides));
    }
    const double smooth = overview_height_m(guide, column, row) * TERRANE_HEIGHT_STEPS_PER_M;
    return (int32_t)lround(share > 0 ? smooth + (mean_of(sides) - smooth) * share : smooth);
}

static void fill_row(void_filler *filler, const overview *guide, band rows, int32_t row, int32_t *heights) {
    known left = {0}, right = {0};
    for (int32_t column = 0; column < filler->width; column++) {
        if (heights[column] != VOID_HEIGHT) {
            left = (known){column + 1, heights[column]};
            filler->above[column] = (known){row + 1, heights[column]};
            continue;
        }
        if (left.number == column) {
            right = first_in_row(heights, filler->width, column);
        }
        const bracket sides[2] = {bracket_around(column, left, right),
                                  bracket_around(row, filler->above[column], find_below(filler, rows, column, row))};
        heights[column] = estimate(sides, guide, column, row);
    }
}

void voids_fill_band(void_filler *filler, const overview *guide, int32_t *heights, int32_t first_row,
                     int32_t row_count) {
    const band rows = {heights, filler->width, first_row, row_count};
    for (int32_t row = 0; row < row_count; row++) {
        fill_row(filler, guide, rows, first_row + row, &heights[row * filler->width]);
    }
}
