/* One imported heightmap as it is stored in a world's terrain/ folder. All numbers are big-endian.
 *
 *   header  "TERRANEH", format 4, width 4, height 4, blend 4, origin 8 + 8, spacing 8 + 8, file size 8,
 *           hash of the tiles 8, checksum of the header 8
 *   index   for each tile, row by row: offset 8, size 4, checksum 8
 *   tiles   each one zstd frame
 */
#ifndef HEIGHTMAP_FILE_H
#define HEIGHTMAP_FILE_H

#include <stdint.h>

#include "problem.h"

#define HEIGHTMAP_FOLDER "terrain"
#define HEIGHTMAP_EXTENSION ".heights"
#define HEIGHTMAP_TILE_SIDE 64
#define HEIGHTMAP_TILE_SAMPLES (HEIGHTMAP_TILE_SIDE * HEIGHTMAP_TILE_SIDE)
#define HEIGHTMAP_MAX_SIDE 32769
#define HEIGHTMAP_MAX_SPACING_M 10000
#define HEIGHTMAP_MAX_BLEND_M 8192
#define MICROMETRES_PER_M INT64_C(1000000)

/* The samples along x or z. In micrometres, so that a spacing such as 0.1 m meets the lattice exactly. */
typedef struct {
    int64_t origin_um, spacing_um;
    int32_t count;
} heightmap_axis;

typedef struct {
    heightmap_axis x, z;
    int32_t blend_m; /* How far outside it the generator has fully taken over. */
} heightmap_layout;

static inline int64_t heightmap_axis_end_um(heightmap_axis axis) {
    return axis.origin_um + (axis.count - 1) * axis.spacing_um;
}

typedef struct {
    char *path;
    int descriptor;
    heightmap_layout layout;
    uint64_t hash; /* Of all that it holds. */
} heightmap_file;

bool heightmap_file_open(const char *path, heightmap_file *file_out, problem *why);
void heightmap_file_close(heightmap_file *file);

/* In height steps, row by row. `x` and `z` count tiles. */
bool heightmap_file_read_tile(const heightmap_file *file, int32_t x, int32_t z,
                              int32_t heights_out[HEIGHTMAP_TILE_SAMPLES], problem *why);

/* Start with the descriptor of an empty file and the layout. Both calls set errno when they fail. */
typedef struct {
    int descriptor;
    heightmap_layout layout;
    uint64_t tile_count, tile_bytes, hash;
} heightmap_writer;

/* The next HEIGHTMAP_TILE_SIDE rows, or at the end those that are left. */
bool heightmap_write_band(heightmap_writer *writer, const int32_t *heights, int32_t row_count);
bool heightmap_write_end(const heightmap_writer *writer);

#endif
