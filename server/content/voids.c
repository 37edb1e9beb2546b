#include "voids.h"

#include "support/memory.h"

#define WEIGHT_ONE (INT64_C(1) << 32)

/* A sample of a row or a column. All zero is none. */
typedef struct {
    int32_t number; /* Its index plus 1. */
    int32_t height;
} known;

struct void_filler {
    int32_t width, band_rows, band_count;
    known *band_firsts;   /* For each band and column, the first sample in that band. */
    known *above, *below; /* For each column, around the row being filled. */
    int32_t last_height;  /* For a void with nothing in its row or its column. */
};

void_filler *voids_create(int32_t width, int32_t height, int32_t band_rows) {
    void_filler *filler = memory_zeroed(1, sizeof *filler);
    filler->width = width;
    filler->band_rows = band_rows;
    filler->band_count = (height + band_rows - 1) / band_rows;
    filler->band_firsts = memory_zeroed((size_t)filler->band_count * (size_t)width, sizeof(known));
    filler->above = memory_zeroed((size_t)width, sizeof(known));
    filler->below = memory_zeroed((size_t)width, sizeof(known));
    filler->last_height = VOID_HEIGHT;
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
        if (firsts[column].number > 0 && filler->last_height == VOID_HEIGHT) {
            filler->last_height = firsts[column].height;
        }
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

typedef struct {
    int64_t weight, weighted_height;
} mean;

static void mean_add(mean *sum, known sample, int32_t from_index) {
    if (sample.number > 0) {
        const int64_t weight = WEIGHT_ONE / abs(sample.number - 1 - from_index);
        sum->weight += weight;
        sum->weighted_height += weight * sample.height;
    }
}

static int32_t mean_rounded(mean sum) {
    const int64_t half = sum.weighted_height < 0 ? -sum.weight / 2 : sum.weight / 2;
    return (int32_t)((sum.weighted_height + half) / sum.weight);
}

static void fill_row(void_filler *filler, band rows, int32_t row, int32_t *heights) {
    known left = {0}, right = {0};
    for (int32_t column = 0; column < filler->width; column++) {
        if (heights[column] != VOID_HEIGHT) {
            left = (known){column + 1, heights[column]};
            filler->above[column] = (known){row + 1, heights[column]};
            filler->last_height = heights[column];
            continue;
        }
        if (left.number == column) {
            right = first_in_row(heights, filler->width, column);
        }
        mean sum = {0};
        mean_add(&sum, left, column);
        mean_add(&sum, right, column);
        mean_add(&sum, filler->above[column], row);
        mean_add(&sum, find_below(filler, rows, column, row), row);
        heights[column] = filler->last_height = sum.weight > 0 ? mean_rounded(sum) : filler->last_height;
    }
}

void voids_fill_band(void_filler *filler, int32_t *heights, int32_t first_row, int32_t row_count) {
    const band rows = {heights, filler->width, first_row, row_count};
    for (int32_t row = 0; row < row_count; row++) {
        fill_row(filler, rows, first_row + row, &heights[row * filler->width]);
    }
}
