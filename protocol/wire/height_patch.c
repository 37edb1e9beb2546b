#include "wire/height_patch.h"

#include <assert.h>

#include "support/integer.h"
#include "support/memory.h"

static int32_t divide_down(int64_t dividend, int32_t divisor) {
    return (int32_t)terrane_floor_div(dividend, divisor);
}

height_patch height_patch_thin(const height_patch *patch, int32_t level) {
    assert(level >= patch->level);
    const int32_t stride = terrane_tile_spacing_m(level) / terrane_tile_spacing_m(patch->level);
    height_patch thin = {.level = level,
                         .first_x = divide_down(patch->first_x + stride - 1, stride),
                         .first_z = divide_down(patch->first_z + stride - 1, stride)};
    thin.columns = divide_down(patch->first_x + patch->columns - 1, stride) - thin.first_x + 1;
    thin.rows = divide_down(patch->first_z + patch->rows - 1, stride) - thin.first_z + 1;
    if (thin.columns == 0 || thin.rows == 0) {
        return (height_patch){.level = level};
    }
    thin.heights = memory_zeroed((size_t)thin.columns * (size_t)thin.rows, sizeof *thin.heights);
    for (int32_t row = 0; row < thin.rows; row++) {
        for (int32_t column = 0; column < thin.columns; column++) {
            const int32_t x = (thin.first_x + column) * stride - patch->first_x;
            const int32_t z = (thin.first_z + row) * stride - patch->first_z;
            thin.heights[row * thin.columns + column] = patch->heights[z * patch->columns + x];
        }
    }
    return thin;
}

void height_patch_free(height_patch *patch) {
    free(patch->heights);
    *patch = (height_patch){0};
}

/* A tile has the samples from one before its corner to one past the opposite corner. */
void height_patch_tiles(const height_patch *patch, terrane_tile *first_out, terrane_tile *last_out) {
    const int32_t quads = terrane_tile_quads(patch->level);
    *first_out =
        (terrane_tile){patch->level, divide_down(patch->first_x - 2, quads), divide_down(patch->first_z - 2, quads)};
    *last_out = (terrane_tile){patch->level, divide_down(patch->first_x + patch->columns, quads),
                               divide_down(patch->first_z + patch->rows, quads)};
}

/* The samples of a grid along one axis. */
typedef struct {
    int64_t first_m, spacing_m, count;
} axis;

static int64_t index_on(axis along, int64_t at_m) {
    return (at_m - along.first_m) / along.spacing_m;
}

static axis overlap(axis a, axis b) {
    const int64_t spacing_m = integer_max(a.spacing_m, b.spacing_m);
    const int64_t first = terrane_floor_div(integer_max(a.first_m, b.first_m) + spacing_m - 1, spacing_m);
    const int64_t last_m =
        integer_min(a.first_m + (a.count - 1) * a.spacing_m, b.first_m + (b.count - 1) * b.spacing_m);
    return (axis){first * spacing_m, spacing_m, terrane_floor_div(last_m, spacing_m) - first + 1};
}

static axis patch_axis(int32_t level, int64_t first, int64_t count) {
    return (axis){first * terrane_tile_spacing_m(level), terrane_tile_spacing_m(level), count};
}

static axis tile_axis(int32_t level, int64_t tile) {
    return patch_axis(level, tile * terrane_tile_quads(level) - 1, terrane_tile_quads(level) + 3);
}

bool height_patch_apply(const height_patch *patch, terrane_ground *ground) {
    const terrane_tile tile = ground->tile;
    const axis from_x = patch_axis(patch->level, patch->first_x, patch->columns), to_x = tile_axis(tile.level, tile.x);
    const axis from_z = patch_axis(patch->level, patch->first_z, patch->rows), to_z = tile_axis(tile.level, tile.z);
    const axis both_x = overlap(from_x, to_x), both_z = overlap(from_z, to_z);
    bool changed = false;
    for (int64_t row = 0, z_m = both_z.first_m; row < both_z.count; row++, z_m += both_z.spacing_m) {
        for (int64_t column = 0, x_m = both_x.first_m; column < both_x.count; column++, x_m += both_x.spacing_m) {
            const int32_t height = patch->heights[index_on(from_z, z_m) * from_x.count + index_on(from_x, x_m)];
            int32_t *sample = &ground->heights[index_on(to_z, z_m) * to_x.count + index_on(to_x, x_m)];
            changed |= *sample != height;
            *sample = height;
        }
    }
    return changed;
}
