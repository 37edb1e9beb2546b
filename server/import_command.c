/* terrane-server import-terrain: brings a heightmap into a world folder, and says what it found. */
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "commands.h"
#include "import.h"
#include "support/memory.h"
#include "terrane/position.h"

#define LOGGED_PERCENT_STEP 25

enum { FLAG_WORLD, FLAG_SPACING, FLAG_ORIGIN, FLAG_JSON };

static const command_flag flags[] = {
    [FLAG_WORLD] = {"world", "DIR", "TERRANE_WORLD", .required = true,
                    .help = "The world folder. A new one starts as the default world."},
    [FLAG_SPACING] = {"spacing", "M[,M]", .help = "Metres between samples along x and z, in place of the file's own."},
    [FLAG_ORIGIN] = {"origin", "X,Z", .fallback = "0,0",
                     .help = "Where the first sample lies. Columns run along +x, and rows along +z."},
    [FLAG_JSON] = {"json", .help = "Print one JSON object."},
};

/* Reads "A" or "A,B" within limits, and returns how many it read: 0 if it is anything else. */
static int parse_pair(const char *text, double min, double max, double pair_out[2]) {
    for (int i = 0; i < 2; i++) {
        char *end;
        pair_out[i] = pair_out[1] = strtod(text, &end);
        if (end == text || !(min <= pair_out[i] && pair_out[i] <= max)) {
            return 0;
        }
        if (*end != ',') {
            return *end == '\0' ? i + 1 : 0;
        }
        text = end + 1;
    }
    return 0;
}

typedef struct {
    bool is_terminal;
    int shown_percent;
} progress_display;

/* A terminal gets one line that counts up, and a log a few lines. */
static void show_progress(void *context, int percent) {
    progress_display *display = context;
    const int step = display->is_terminal ? 1 : LOGGED_PERCENT_STEP;
    if (percent / step > display->shown_percent / step) {
        display->shown_percent = percent;
        fprintf(stderr, display->is_terminal ? "\rimporting: %d %%" : "importing: %d %%\n", percent);
    }
}

/* A path need not be UTF-8, as JSON must. */
static json_t *json_text(const char *text) {
    problem cleaned;
    problem_set(&cleaned, "%s", text);
    return json_string(cleaned.text);
}

static void print_json(json_t *object) {
    json_dumpf(object, stdout, JSON_REAL_PRECISION(15));
    putchar('\n');
    json_decref(object);
}

static json_t *result_as_json(const import_result *result) {
    return json_pack("{s:b, s:i, s:i, s:[ff], s:I, s:f, s:f, s:[ff], s:[ff], s:i, s:o?, s:b, s:b}", "ok", true, "width",
                     result->width, "height", result->height, "spacing_m", result->spacing_m[0], result->spacing_m[1],
                     "voids", (json_int_t)result->voids, "min_m", result->min_m, "max_m", result->max_m, "first_m",
                     result->first_m[0], result->first_m[1], "last_m", result->last_m[0], result->last_m[1], "blend_m",
                     result->blend_m, "stored", json_text(result->stored_path), "created_world", result->created_world,
                     "replaced", result->replaced);
}

static void print_text(const import_options *options, const import_result *result) {
    printf("samples  %" PRId32 " x %" PRId32 ", with %" PRId64 " voids filled\n", result->width, result->height,
           result->voids);
    printf("spacing  %.5g m along x and %.5g m along z, from %s\n", result->spacing_m[0], result->spacing_m[1],
           options->spacing_m[0] > 0 ? "--spacing" : "the file");
    printf("extent   x from %.0f to %.0f m, z from %.0f to %.0f m\n", result->first_m[0], result->last_m[0],
           result->first_m[1], result->last_m[1]);
    printf("heights  %.6g to %.6g m\n", result->min_m, result->max_m);
    printf("outside  blends into the generated ground over %" PRId32 " m\n", result->blend_m);
    printf("stored   %s%s\n", result->stored_path, result->replaced ? ", in place of the earlier import" : "");
    if (result->created_world) {
        printf("created  %s, as a copy of the default world\n", options->world_folder);
    }
    printf("\nRun it with: " PROGRAM_NAME " --world %s\n", options->world_folder);
}

static int import_and_report(import_options options, bool as_json) {
    progress_display display = {.is_terminal = isatty(STDERR_FILENO)};
    options.progress = show_progress;
    options.context = &display;
    import_result result;
    problem why;
    const bool imported = import_terrain(&options, &result, &why);
    if (display.is_terminal && display.shown_percent > 0) {
        fputc('\n', stderr);
    }
    if (as_json) {
        print_json(imported ? result_as_json(&result) : json_pack("{s:b, s:s}", "ok", false, "error", why.text));
    } else if (imported) {
        print_text(&options, &result);
    }
    return imported ? EXIT_SUCCESS : command_fail("%s", why.text);
}

static int import(const command_line *line) {
    const command_value *spacing = &line->values[FLAG_SPACING], *origin = &line->values[FLAG_ORIGIN];
    import_options options = {.file = line->operand, .world_folder = line->values[FLAG_WORLD].text};
    if (spacing->text && !parse_pair(spacing->text, IMPORT_MIN_SPACING_M, IMPORT_MAX_SPACING_M, options.spacing_m)) {
        return command_refuse(spacing, "give one or two numbers from %g to %d, such as 2 or 0.5,1",
                              IMPORT_MIN_SPACING_M, IMPORT_MAX_SPACING_M);
    }
    if (parse_pair(origin->text, -TERRANE_WORLD_EDGE_M, TERRANE_WORLD_EDGE_M, options.origin_m) != 2) {
        return command_refuse(origin, "give two numbers within %" PRId64 " of 0, such as -40000,-55000",
                              TERRANE_WORLD_EDGE_M);
    }
    return import_and_report(options, line->values[FLAG_JSON].text != NULL);
}

const command import_command = {
    .name = "import-terrain",
    .operand_name = "FILE",
    .summary = "Import a heightmap (an SRTM .hgt tile) into a world folder.",
    .flags = flags,
    .flag_count = COUNT_OF(flags),
    .examples = "  terrane-server import-terrain N44W072.hgt --world white-mountains\n"
                "  terrane-server import-terrain N44W072.hgt --world small --spacing 30 --origin -18000,-18000\n",
    .run = import,
};
