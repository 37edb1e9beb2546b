/* The file is read twice, a band of rows at a time: once to check and measure it, and only then to store it. */
#include "import.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "folder_edit.h"
#include "height_source.h"
#include "heightmap_file.h"
#include "support/integer.h"
#include "terrain.h"
#include "voids.h"

#define BAND_ROWS HEIGHTMAP_TILE_SIDE
#define SURVEY_PERCENT 30
#define MIN_BLEND_M 256
#define BLEND_M_PER_HEIGHT_M 4

typedef struct {
    const import_options *options;
    import_result *result;
    problem *why;
    height_source source;
    heightmap_writer writer;
    void_filler *voids;
    double *row_m;
    int32_t *band;
} import_job;

static const struct {
    const char *extension;
    bool (*open)(const import_options *options, height_source *source_out, problem *why);
} formats[] = {{".hgt", hgt_open}};

static bool open_source(const import_options *options, height_source *source_out, problem *why) {
    struct stat status;
    if (stat(options->file, &status) != 0) {
        return problem_set(why, "%s: cannot read it: %s", options->file, strerror(errno));
    }
    if (!S_ISREG(status.st_mode) || status.st_size == 0) {
        return problem_set(why, "%s: is %s", options->file, S_ISREG(status.st_mode) ? "empty" : "not a plain file");
    }
    const char *extension = strrchr(options->file, '.');
    for (size_t i = 0; extension && i < COUNT_OF(formats); i++) {
        if (strcasecmp(extension, formats[i].extension) == 0) {
            return formats[i].open(options, source_out, why);
        }
    }
    return problem_set(why, "%s: its name gives no format that can be imported; use an unpacked SRTM tile (.hgt)",
                       options->file);
}

static void close_source(height_source *source) {
    if (source->close) {
        source->close(source->state);
    }
    source->close = NULL;
}

static bool reopen_source(import_job *job) {
    close_source(&job->source);
    if (!open_source(job->options, &job->source, job->why)) {
        return false;
    }
    return (job->source.width == job->result->width && job->source.height == job->result->height) ||
           problem_set(job->why, "%s: changed while it was being read", job->options->file);
}

static double to_metres(int64_t micrometres) {
    return (double)micrometres / MICROMETRES_PER_M;
}

static bool lay_axis(import_job *job, int which, int32_t count, heightmap_axis *axis_out) {
    const import_options *options = job->options;
    const double spacing_m = options->spacing_m[which] > 0 ? options->spacing_m[which] : job->source.spacing_m[which];
    const double origin_m = options->origin_m[which];
    if (count < 2 || count > HEIGHTMAP_MAX_SIDE) {
        return problem_set(job->why, "%s: a side must have 2 to %d samples", options->file, HEIGHTMAP_MAX_SIDE);
    }
    if (origin_m < -TERRANE_WORLD_EDGE_M || origin_m + (count - 1) * spacing_m > TERRANE_WORLD_EDGE_M) {
        return problem_set(job->why, "%s: would reach past the world's edge; give another --origin", options->file);
    }
    *axis_out = (heightmap_axis){llround(origin_m * MICROMETRES_PER_M), llround(spacing_m * MICROMETRES_PER_M), count};
    job->result->spacing_m[which] = to_metres(axis_out->spacing_um);
    job->result->first_m[which] = to_metres(axis_out->origin_um);
    job->result->last_m[which] = to_metres(heightmap_axis_end_um(*axis_out));
    return true;
}

/* Less than one sample does not count, since neighbouring tiles share their edge. */
static bool axes_overlap(heightmap_axis a, heightmap_axis b) {
    const int64_t shared_um =
        integer_min(heightmap_axis_end_um(a), heightmap_axis_end_um(b)) - integer_max(a.origin_um, b.origin_um);
    return shared_um >= integer_min(a.spacing_um, b.spacing_um);
}

static bool check_neighbour(const import_job *job, const char *path) {
    heightmap_file other;
    if (!heightmap_file_open(path, &other, job->why)) {
        return false;
    }
    const heightmap_layout theirs = other.layout, ours = job->writer.layout;
    heightmap_file_close(&other);
    return !axes_overlap(ours.x, theirs.x) || !axes_overlap(ours.z, theirs.z) ||
           problem_set(
               job->why, "%s: would overlap %s; delete that file, or put this beside it with --origin %.15g,%.15g",
               job->options->file, path, to_metres(heightmap_axis_end_um(theirs.x)), to_metres(theirs.z.origin_um));
}

static bool check_neighbours(const import_job *job) {
    path_list paths = {0};
    problem_list mistakes = {0};
    folder_list(job->options->world_folder, HEIGHTMAP_FOLDER, HEIGHTMAP_EXTENSION,
                HEIGHTMAPS_MAX_COUNT - !job->result->replaced, &paths, &mistakes);
    bool clear = mistakes.count == 0 || problem_set(job->why, "%s", mistakes.items[0].text);
    for (size_t i = 0; clear && i < paths.count; i++) {
        clear = strcmp(paths.items[i], job->result->stored_path) == 0 || check_neighbour(job, paths.items[i]);
    }
    path_list_free(&paths);
    array_free(&mistakes);
    return clear;
}

/* Named after the file, without its extension, and never hidden. */
static bool choose_stored_path(import_job *job) {
    const char *name = basename(job->options->file), *extension = strrchr(name, '.');
    char *folder = folder_join(job->options->world_folder, HEIGHTMAP_FOLDER), *path = job->result->stored_path;
    const int length = snprintf(path, PATH_MAX, "%s/%s%.*s" HEIGHTMAP_EXTENSION, folder, name[0] == '.' ? "_" : "",
                                (int)(extension - name), name);
    free(folder);
    job->result->replaced = access(path, F_OK) == 0;
    return length < PATH_MAX || problem_set(job->why, "the world folder's path is too long");
}

static bool prepare(import_job *job) {
    const int32_t width = job->result->width = job->source.width, height = job->result->height = job->source.height;
    if (!lay_axis(job, 0, width, &job->writer.layout.x) || !lay_axis(job, 1, height, &job->writer.layout.z) ||
        !choose_stored_path(job) || !check_neighbours(job)) {
        return false;
    }
    job->row_m = memory_zeroed((size_t)width, sizeof *job->row_m);
    job->band = memory_zeroed((size_t)width * BAND_ROWS, sizeof *job->band);
    job->voids = voids_create(width, height, BAND_ROWS);
    return true;
}

static bool read_band(import_job *job, int32_t first_row, int32_t row_count) {
    int32_t *out = job->band;
    for (int32_t row = first_row; row < first_row + row_count; row++) {
        if (!job->source.read_row(job->source.state, job->row_m, job->why)) {
            return false;
        }
        for (int32_t column = 0; column < job->source.width; column++) {
            const double height_m = job->row_m[column];
            if (fabs(height_m) > TERRAIN_MAX_HEIGHT_M) {
                return problem_set(job->why, "%s: row %d, column %d is %g m high; the limit is %d m either way",
                                   job->options->file, row, column, height_m, TERRAIN_MAX_HEIGHT_M);
            }
            *out++ = isnan(height_m) ? VOID_HEIGHT : (int32_t)lround(height_m * TERRANE_HEIGHT_STEPS_PER_M);
        }
    }
    return true;
}

typedef bool band_step(import_job *job, int32_t first_row, int32_t row_count);

static bool read_through(import_job *job, band_step *step, int first_percent, int last_percent) {
    const int32_t height = job->source.height;
    for (int32_t row = 0; row < height; row += BAND_ROWS) {
        const int32_t row_count = (int32_t)integer_min(BAND_ROWS, height - row);
        if (!read_band(job, row, row_count) || !step(job, row, row_count)) {
            return false;
        }
        if (job->options->progress) {
            job->options->progress(job->options->context,
                                   first_percent + (last_percent - first_percent) * (row + row_count) / height);
        }
    }
    return true;
}

static bool survey_band(import_job *job, int32_t first_row, int32_t row_count) {
    import_result *result = job->result;
    for (int32_t i = 0; i < row_count * result->width; i++) {
        const double height_m = (double)job->band[i] / TERRANE_HEIGHT_STEPS_PER_M;
        if (job->band[i] == VOID_HEIGHT) {
            result->voids++;
        } else {
            result->min_m = height_m < result->min_m ? height_m : result->min_m;
            result->max_m = height_m > result->max_m ? height_m : result->max_m;
        }
    }
    voids_note_band(job->voids, job->band, first_row, row_count);
    return true;
}

static bool survey(import_job *job) {
    import_result *result = job->result;
    if (!read_through(job, survey_band, 0, SURVEY_PERCENT)) {
        return false;
    }
    if (result->min_m > result->max_m) {
        return problem_set(job->why, "%s: every sample is a void", job->options->file);
    }
    const int64_t blend_m = llround(fmax(result->max_m, -result->min_m)) * BLEND_M_PER_HEIGHT_M;
    job->writer.layout.blend_m = result->blend_m = (int32_t)integer_clamp(blend_m, MIN_BLEND_M, HEIGHTMAP_MAX_BLEND_M);
    return true;
}

static bool refuse_write(const import_job *job) {
    return problem_set(job->why, "%s: cannot write it: %s", job->result->stored_path, strerror(errno));
}

static bool store_band(import_job *job, int32_t first_row, int32_t row_count) {
    if (job->result->voids > 0) {
        voids_fill_band(job->voids, job->band, first_row, row_count);
    }
    return heightmap_write_band(&job->writer, job->band, row_count) || refuse_write(job);
}

static bool write_heights(import_job *job, folder_edit *edit, const char *path) {
    job->writer.descriptor = folder_edit_create(edit, path, job->why);
    if (job->writer.descriptor < 0) {
        return false;
    }
    const bool written =
        read_through(job, store_band, SURVEY_PERCENT, 100) && (heightmap_write_end(&job->writer) || refuse_write(job));
    close(job->writer.descriptor);
    return written;
}

static bool add_world_if_missing(import_job *job, folder_edit *edit) {
    char *path = folder_join(job->options->world_folder, WORLD_FILE);
    job->result->created_world = access(path, F_OK) != 0;
    free(path);
    return !job->result->created_world || folder_edit_add_default_world(edit, job->options->world_folder, job->why);
}

/* The heights get their name last, so that no server ever opens half of them. */
static bool store(import_job *job) {
    char partial_path[PATH_MAX + 32];
    snprintf(partial_path, sizeof partial_path, "%s.partial-%d", job->result->stored_path, (int)getpid());
    unlink(partial_path); /* In a container, an import that was killed had this process id too. */
    folder_edit edit = {0};
    const bool stored = write_heights(job, &edit, partial_path) && add_world_if_missing(job, &edit) &&
                        (rename(partial_path, job->result->stored_path) == 0 || refuse_write(job));
    folder_edit_end(&edit, stored);
    return stored;
}

bool import_terrain(const import_options *options, import_result *result_out, problem *why) {
    import_result result = {.min_m = INFINITY, .max_m = -INFINITY};
    import_job job = {.options = options, .result = &result, .why = why};
    const bool imported =
        open_source(options, &job.source, why) && prepare(&job) && survey(&job) && reopen_source(&job) && store(&job);
    close_source(&job.source);
    voids_destroy(job.voids);
    free(job.row_m);
    free(job.band);
    if (imported) {
        *result_out = result;
    }
    return imported;
}
