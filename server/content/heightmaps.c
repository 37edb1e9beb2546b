#include "heightmaps.h"

#include <pthread.h>
#include <string.h>

#include "folder.h"
#include "heightmap_cache.h"
#include "support/integer.h"

#define CENTIMETRES_PER_M 100
#define PULL_BITS 12

struct heightmaps {
    ARRAY(heightmap_file) files; /* By path. */
    pthread_mutex_t lock;        /* For the cache. */
    heightmap_cache cache;
};

/* What the maps near one point make of it. Each pulls harder as it comes closer, without limit, so the ground meets
 * every map's edge however many others are near. */
typedef struct {
    bool on_a_map;
    int64_t pull, pulled_height; /* Sums: the second over the first is a weighted mean. */
    int64_t share;               /* Of that mean against the generated height, up to NOISE_ONE. */
} influence;

heightmaps *heightmaps_open(const char *world_folder, problem_list *mistakes) {
    path_list paths = {0};
    folder_list(world_folder, HEIGHTMAP_FOLDER, HEIGHTMAP_EXTENSION, HEIGHTMAPS_MAX_COUNT, &paths, mistakes);
    if (paths.count == 0) {
        return NULL;
    }
    heightmaps *maps = memory_zeroed(1, sizeof *maps);
    pthread_mutex_init(&maps->lock, NULL);
    for (size_t i = 0; i < paths.count; i++) {
        heightmap_file file;
        problem why;
        if (heightmap_file_open(paths.items[i], &file, &why)) {
            array_push(&maps->files, file);
        } else {
            array_push(mistakes, why);
        }
    }
    path_list_free(&paths);
    return maps;
}

void heightmaps_close(heightmaps *maps) {
    if (!maps) {
        return;
    }
    for (size_t i = 0; i < maps->files.count; i++) {
        heightmap_file_close(&maps->files.items[i]);
    }
    array_free(&maps->files);
    pthread_mutex_destroy(&maps->lock);
    free(maps);
}

uint64_t heightmaps_hash(const heightmaps *maps) {
    uint64_t hash = 0;
    for (size_t i = 0; i < maps->files.count; i++) {
        hash = hash_nth(hash, maps->files.items[i].hash);
    }
    return hash;
}

/* Between an axis's samples and the span from `first_m` to `last_m`, rounded up. 0 if they touch. */
static int64_t gap_cm(heightmap_axis axis, int64_t first_m, int64_t last_m) {
    const int64_t um_per_cm = MICROMETRES_PER_M / CENTIMETRES_PER_M;
    const int64_t gap_um = integer_max(axis.origin_um - last_m * MICROMETRES_PER_M,
                                       first_m * MICROMETRES_PER_M - heightmap_axis_end_um(axis));
    return gap_um > 0 ? (gap_um + um_per_cm - 1) / um_per_cm : 0;
}

static int64_t extent_m(sample_grid grid) {
    return (int64_t)(grid.side - 1) * grid.spacing_m;
}

static bool axis_holds(heightmap_axis axis, int64_t first_m, int64_t last_m) {
    return gap_cm(axis, first_m, first_m) == 0 && gap_cm(axis, last_m, last_m) == 0;
}

bool heightmaps_cover(const heightmaps *maps, sample_grid grid) {
    for (size_t i = 0; i < maps->files.count; i++) {
        const heightmap_layout *layout = &maps->files.items[i].layout;
        if (axis_holds(layout->x, grid.x_m, grid.x_m + extent_m(grid)) &&
            axis_holds(layout->z, grid.z_m, grid.z_m + extent_m(grid))) {
            return true;
        }
    }
    return false;
}

static void add_influence(influence *sum, int32_t height, int64_t x_gap_cm, int64_t z_gap_cm, int64_t blend_cm) {
    if (sum->on_a_map || x_gap_cm >= blend_cm) {
        return;
    }
    const bool at_corner = x_gap_cm > 0 && z_gap_cm > 0;
    const int64_t distance_cm =
        at_corner ? integer_root(x_gap_cm * x_gap_cm + z_gap_cm * z_gap_cm) : x_gap_cm + z_gap_cm;
    if (distance_cm == 0) {
        *sum = (influence){.on_a_map = true, .pull = 1, .pulled_height = height, .share = NOISE_ONE};
    } else if (distance_cm < blend_cm) {
        const int64_t share = noise_ease(NOISE_ONE - distance_cm * NOISE_ONE / blend_cm);
        const int64_t pull = (share << PULL_BITS) / distance_cm + 1;
        sum->pull += pull;
        sum->pulled_height += pull * height;
        sum->share = integer_max(sum->share, share);
    }
}

static bool add_map(heightmaps *maps, const heightmap_file *file, sample_grid row, influence *sums, problem *why) {
    const int64_t blend_cm = (int64_t)file->layout.blend_m * CENTIMETRES_PER_M;
    const int64_t z_gap_cm = gap_cm(file->layout.z, row.z_m, row.z_m);
    if (z_gap_cm >= blend_cm || gap_cm(file->layout.x, row.x_m, row.x_m + extent_m(row)) >= blend_cm) {
        return true;
    }
    int32_t heights[GRID_MAX_SIDE];
    pthread_mutex_lock(&maps->lock);
    const bool read = heightmap_sample_row(&maps->cache, file, row, heights, why);
    pthread_mutex_unlock(&maps->lock);
    for (int32_t i = 0; read && i < row.side; i++) {
        const int64_t x_m = row.x_m + i * row.spacing_m;
        add_influence(&sums[i], heights[i], gap_cm(file->layout.x, x_m, x_m), z_gap_cm, blend_cm);
    }
    return read;
}

static bool overlay_row(heightmaps *maps, sample_grid row, int32_t *heights, problem *why) {
    influence sums[GRID_MAX_SIDE];
    memset(sums, 0, (size_t)row.side * sizeof *sums);
    for (size_t i = 0; i < maps->files.count; i++) {
        if (!add_map(maps, &maps->files.items[i], row, sums, why)) {
            return false;
        }
    }
    for (int32_t i = 0; i < row.side; i++) {
        if (sums[i].on_a_map) {
            heights[i] = (int32_t)sums[i].pulled_height;
        } else if (sums[i].pull > 0) {
            heights[i] = (int32_t)noise_blend(heights[i], sums[i].pulled_height / sums[i].pull, sums[i].share);
        }
    }
    return true;
}

bool heightmaps_overlay(heightmaps *maps, sample_grid grid, int32_t *heights, problem *why) {
    for (int32_t i = 0; i < grid.side; i++, grid.z_m += grid.spacing_m) {
        if (!overlay_row(maps, grid, &heights[i * grid.side], why)) {
            return false;
        }
    }
    return true;
}
