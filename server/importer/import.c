/* The file is read twice, a band of rows at a time: once to check and measure it, and only then to store it. */
#include "import.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "folder_edit.h"
#include "height_source.h"
#include "placement.h"
#include "preview.h"
#include "support/integer.h"
#include "terrain.h"
#include "voids.h"

#define BAND_ROWS HEIGHTMAP_TILE_SIDE
#define SURVEY_PERCENT 35
#define MIN_BLEND_M 256
#define BLEND_M_PER_HEIGHT_M 4

typedef struct {
    const import_options *options;
    import_result *result;
    problem *why;
    height_source source;
    heightmap_writer writer;
    overview small;
    void_filler *voids;
    double *row_m;
    int32_t *band;
} import_job;

static bool prepare(import_job *job) {
    if (!source_open(job->options, &job->source, job->why) ||
        !placement_choose(&job->source, &job->writer.layout, job->result, job->why)) {
        return false;
    }
    const int32_t width = job->source.width, height = job->source.height;
    job->result->format = job->source.format;
    job->row_m = memory_zeroed((size_t)width, sizeof *job->row_m);
    job->band = memory_zeroed((size_t)width * BAND_ROWS, sizeof *job->band);
    job->small = overview_create(width, height);
    job->voids = voids_create(width, height, BAND_ROWS);
    return true;
}

static bool reopen_source(import_job *job) {
    source_close(&job->source);
    if (!source_open(job->options, &job->source, job->why)) {
        return false;
    }
    return (job->source.width == job->result->width && job->source.height == job->result->height) ||
           source_refuse(&job->source, job->why, "changed while it was being read");
}

/* One of the two readings. */
typedef struct {
    void (*see_row)(import_job *job, int32_t row); /* May be NULL. */
    bool (*take_band)(import_job *job, int32_t first_row, int32_t row_count);
    int first_percent, last_percent;
} reading;

static bool read_band(import_job *job, reading pass, int32_t first_row, int32_t row_count) {
    int32_t *out = job->band;
    for (int32_t row = first_row; row < first_row + row_count; row++) {
        if (!source_read_row(&job->source, job->row_m, job->why)) {
            return false;
        }
        if (pass.see_row) {
            pass.see_row(job, row);
        }
        for (int32_t column = 0; column < job->source.width; column++) {
            const double steps = job->row_m[column] * TERRANE_HEIGHT_STEPS_PER_M;
            *out++ = isnan(steps) ? VOID_HEIGHT : (int32_t)(steps + copysign(0.5, steps));
        }
    }
    return true;
}

static bool read_through(import_job *job, reading pass) {
    const import_options *options = job->options;
    const int32_t height = job->source.height;
    for (int32_t row = 0; row < height; row += BAND_ROWS) {
        const int32_t row_count = (int32_t)integer_min(BAND_ROWS, height - row);
        if (!read_band(job, pass, row, row_count) || !pass.take_band(job, row, row_count)) {
            return false;
        }
        const int percent = pass.first_percent + (pass.last_percent - pass.first_percent) * (row + row_count) / height;
        if (options->progress && !options->progress(options->context, percent)) {
            return problem_set(job->why, "the import was stopped, and nothing was changed");
        }
    }
    return true;
}

static void survey_row(import_job *job, int32_t row) {
    import_result *result = job->result;
    for (int32_t column = 0; column < result->width; column++) {
        const double height_m = job->row_m[column];
        result->voids += isnan(height_m) != 0;
        result->min_m = height_m < result->min_m ? height_m : result->min_m;
        result->max_m = height_m > result->max_m ? height_m : result->max_m;
    }
    overview_add_row(&job->small, row, job->row_m, result->width);
}

static bool survey_band(import_job *job, int32_t first_row, int32_t row_count) {
    voids_note_band(job->voids, job->band, first_row, row_count);
    return true;
}

static void note_findings(height_source *source, const import_result *result) {
    if (source->undeclared_voids > 0) {
        source_note(source,
                    "%lld samples hold a usual marker that the file does not declare (such as -32768, -32767 or "
                    "-9999), and were taken as voids",
                    (long long)source->undeclared_voids);
    }
    if (source->exceeds_height_range) {
        source_note(source, "--height-range gives the heights of 0 and 1, but some values lie outside those");
    }
    if (!import_has_height_range(source->options) && source->type.kind == SAMPLE_FLOAT && 0 <= result->min_m &&
        result->max_m <= 1) {
        source_note(source, "every value is from 0 to 1, and was taken as metres; --height-range scales them");
    }
}

static bool survey(import_job *job) {
    import_result *result = job->result;
    if (!read_through(job, (reading){survey_row, survey_band, 0, SURVEY_PERCENT})) {
        return false;
    }
    if (result->min_m > result->max_m) {
        return source_refuse(&job->source, job->why, "every sample is a void");
    }
    overview_finish(&job->small);
    note_findings(&job->source, result);
    result->notes = job->source.notes;
    const int64_t blend_m = llround(fmax(result->max_m, -result->min_m)) * BLEND_M_PER_HEIGHT_M;
    job->writer.layout.blend_m = result->blend_m = (int32_t)integer_clamp(blend_m, MIN_BLEND_M, HEIGHTMAP_MAX_BLEND_M);
    return true;
}

static bool refuse_write(const import_job *job, const char *path) {
    return problem_set(job->why, "%s: cannot write it: %s", path, strerror(errno));
}

static bool store_band(import_job *job, int32_t first_row, int32_t row_count) {
    if (job->result->voids > 0) {
        voids_fill_band(job->voids, &job->small, job->band, first_row, row_count);
    }
    return heightmap_write_band(&job->writer, job->band, row_count) || refuse_write(job, job->result->stored_path);
}

static bool write_heights(import_job *job, folder_edit *edit, const char *path) {
    job->writer.descriptor = folder_edit_create(edit, path, job->why);
    if (job->writer.descriptor < 0) {
        return false;
    }
    const bool written = read_through(job, (reading){NULL, store_band, SURVEY_PERCENT, 100}) &&
                         (heightmap_write_end(&job->writer) || refuse_write(job, job->result->stored_path));
    close(job->writer.descriptor);
    return written;
}

static bool write_preview(import_job *job, folder_edit *edit, const char *path) {
    buffer png = {0};
    const bool written = preview_encode(&job->small, job->result, &png, job->why) &&
                         folder_edit_add_file(edit, path, buffer_slice(&png), job->why);
    buffer_free(&png);
    return written;
}

static bool add_world_if_missing(import_job *job, folder_edit *edit) {
    char *path = folder_join(job->options->world_folder, WORLD_FILE);
    job->result->created_world = access(path, F_OK) != 0;
    free(path);
    return !job->result->created_world || folder_edit_add_default_world(edit, job->options->world_folder, job->why);
}

typedef struct {
    char path[PATH_MAX + 32];
} partial_file;

static partial_file partial_of(const char *path) {
    partial_file partial;
    snprintf(partial.path, sizeof partial.path, "%s.partial-%d", path, (int)getpid());
    unlink(partial.path); /* In a container, an import that was killed had this process id too. */
    return partial;
}

/* The heights get their name last, so that no server ever opens half of them. */
static bool store(import_job *job) {
    const import_result *result = job->result;
    const partial_file heights = partial_of(result->stored_path), preview = partial_of(result->preview_path);
    folder_edit edit = {0};
    const bool stored = write_heights(job, &edit, heights.path) && write_preview(job, &edit, preview.path) &&
                        add_world_if_missing(job, &edit) &&
                        (rename(preview.path, result->preview_path) == 0 || refuse_write(job, result->preview_path)) &&
                        (rename(heights.path, result->stored_path) == 0 || refuse_write(job, result->stored_path));
    folder_edit_end(&edit, stored);
    return stored;
}

bool import_terrain(const import_options *options, import_result *result_out, problem *why) {
    import_result result = {.min_m = INFINITY, .max_m = -INFINITY};
    import_job job = {.options = options, .result = &result, .why = why};
    const bool imported = prepare(&job) && survey(&job) && reopen_source(&job) && store(&job);
    source_close(&job.source);
    overview_free(&job.small);
    voids_destroy(job.voids);
    free(job.row_m);
    free(job.band);
    if (imported) {
        *result_out = result;
    }
    return imported;
}
