#include "placement.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "folder.h"
#include "heightmaps.h"
#include "support/integer.h"

#define PREVIEW_EXTENSION ".preview.png" /* Not plain .png, which the heightmap itself could be. */

static double to_metres(int64_t micrometres) {
    return (double)micrometres / MICROMETRES_PER_M;
}

static bool lay_axis(const height_source *source, int which, heightmap_axis *axis_out, import_result *result,
                     problem *why) {
    const double spacing_m = source->spacing_m[which], origin_m = source->options->origin_m[which];
    const int32_t count = which == 0 ? source->width : source->height;
    if (origin_m < -TERRANE_WORLD_EDGE_M || origin_m + (count - 1) * spacing_m > TERRANE_WORLD_EDGE_M) {
        return source_refuse(source, why, "would reach past the world's edge; give another --origin");
    }
    *axis_out = (heightmap_axis){llround(origin_m * MICROMETRES_PER_M), llround(spacing_m * MICROMETRES_PER_M), count};
    result->spacing_m[which] = to_metres(axis_out->spacing_um);
    result->first_m[which] = to_metres(axis_out->origin_um);
    result->last_m[which] = to_metres(heightmap_axis_end_um(*axis_out));
    return true;
}

/* Less than one sample does not count, since neighbouring tiles share their edge. */
static bool axes_overlap(heightmap_axis a, heightmap_axis b) {
    const int64_t shared_um =
        integer_min(heightmap_axis_end_um(a), heightmap_axis_end_um(b)) - integer_max(a.origin_um, b.origin_um);
    return shared_um >= integer_min(a.spacing_um, b.spacing_um);
}

static bool check_neighbour(const height_source *source, heightmap_layout ours, const char *path, problem *why) {
    heightmap_file other;
    if (!heightmap_file_open(path, &other, why)) {
        return false;
    }
    const heightmap_layout theirs = other.layout;
    heightmap_file_close(&other);
    return !axes_overlap(ours.x, theirs.x) || !axes_overlap(ours.z, theirs.z) ||
           source_refuse(source, why,
                         "would overlap %s; delete that file, or put this beside it with --origin %.15g,%.15g", path,
                         to_metres(heightmap_axis_end_um(theirs.x)), to_metres(theirs.z.origin_um));
}

static bool check_neighbours(const height_source *source, heightmap_layout ours, const import_result *result,
                             problem *why) {
    path_list paths = {0};
    problem_list mistakes = {0};
    folder_list(source->options->world_folder, HEIGHTMAP_FOLDER, HEIGHTMAP_EXTENSION,
                HEIGHTMAPS_MAX_COUNT - !result->replaced, &paths, &mistakes);
    bool clear = mistakes.count == 0 || problem_set(why, "%s", mistakes.items[0].text);
    for (size_t i = 0; clear && i < paths.count; i++) {
        clear = strcmp(paths.items[i], result->stored_path) == 0 || check_neighbour(source, ours, paths.items[i], why);
    }
    path_list_free(&paths);
    array_free(&mistakes);
    return clear;
}

/* Named after the file, without its extension, and never hidden. */
static bool choose_path(const import_options *options, const char *extension, char path_out[PATH_MAX], problem *why) {
    const char *name = basename(options->file);
    char *folder = folder_join(options->world_folder, HEIGHTMAP_FOLDER);
    const int length = snprintf(path_out, PATH_MAX, "%s/%s%.*s%s", folder, name[0] == '.' ? "_" : "",
                                (int)(strrchr(name, '.') - name), name, extension);
    free(folder);
    return length < PATH_MAX || problem_set(why, "the world folder's path is too long");
}

bool placement_choose(const height_source *source, heightmap_layout *layout, import_result *result, problem *why) {
    result->width = source->width;
    result->height = source->height;
    if (!lay_axis(source, 0, &layout->x, result, why) || !lay_axis(source, 1, &layout->z, result, why) ||
        !choose_path(source->options, HEIGHTMAP_EXTENSION, result->stored_path, why) ||
        !choose_path(source->options, PREVIEW_EXTENSION, result->preview_path, why)) {
        return false;
    }
    result->replaced = access(result->stored_path, F_OK) == 0;
    return check_neighbours(source, *layout, result, why);
}
