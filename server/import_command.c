/* terrane-server import-terrain: brings a heightmap into a world folder, and says what it found. */
#include <ctype.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "import.h"
#include "json_line.h"
#include "support/memory.h"
#include "terrane/position.h"

#define LOGGED_PERCENT_STEP 25
#define MAX_RANGE_M 1e10 /* Wider than the ground may be, since a file need not use all of its type. */

enum { FLAG_WORLD, FLAG_SPACING, FLAG_HEIGHT_RANGE, FLAG_SIZE, FLAG_BYTE_ORDER, FLAG_ORIGIN, FLAG_JSON };

static const command_flag flags[] = {
    [FLAG_WORLD] = {"world", "DIR", "TERRANE_WORLD", .required = true,
                    .help = "The world folder. A new one starts as the default world."},
    [FLAG_SPACING] = {"spacing", "M[,M]", .help = "Metres between samples along x and z, in place of the file's own."},
    [FLAG_HEIGHT_RANGE] =
        {"height-range", "LOW:HIGH",
         .help = "The metres that black and white, or 0 and 1 of floats, stand for. Without it a value is metres."},
    [FLAG_SIZE] = {"size", "WxH", .help = "The columns and rows of a RAW file that is not square."},
    [FLAG_BYTE_ORDER] = {"byte-order", "little|big", .help = "That of a RAW file, in place of the one inferred."},
    [FLAG_ORIGIN] = {"origin", "X,Z", .fallback = "0,0",
                     .help = "Where the first sample lies. Columns run along +x, and rows along +z."},
    [FLAG_JSON] = {"json", .help = "Print one JSON object."},
};

/* Reads one number within limits, or two with a separator, and returns how many it read: 0 if it is anything else. */
static int parse_pair(const char *text, char separator, double min, double max, double pair_out[2]) {
    for (int i = 0; i < 2; i++) {
        char *end;
        pair_out[i] = pair_out[1] = strtod(text, &end);
        if (end == text || !(min <= pair_out[i] && pair_out[i] <= max)) {
            return 0;
        }
        if (tolower((unsigned char)*end) != separator) {
            return *end == '\0' ? i + 1 : 0;
        }
        text = end + 1;
    }
    return 0;
}

static volatile sig_atomic_t interrupted;

static void on_signal(int number) {
    (void)number;
    interrupted = true;
}

/* So that the import can take back what it has written. A second signal ends it at once. */
static void catch_signals(void) {
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

typedef struct {
    bool is_terminal;
    int shown_percent;
} progress_display;

/* A terminal gets one line that counts up, and a log a few lines. */
static bool show_progress(void *context, int percent) {
    progress_display *display = context;
    const int step = display->is_terminal ? 1 : LOGGED_PERCENT_STEP;
    if (percent / step > display->shown_percent / step) {
        display->shown_percent = percent;
        fprintf(stderr, display->is_terminal ? "\rimporting: %d %%" : "importing: %d %%\n", percent);
    }
    return !interrupted;
}

static json_t *result_as_json(const import_result *result) {
    json_t *notes = json_array();
    for (size_t i = 0; i < result->notes.count; i++) {
        json_array_append_new(notes, json_string(result->notes.lines[i].text));
    }
    return json_pack("{s:b, s:s, s:i, s:i, s:[ff], s:I, s:f, s:f, s:[ff], s:[ff], s:i, s:o?, s:o?, s:b, s:b, s:o}",
                     "ok", true, "format", result->format, "width", result->width, "height", result->height,
                     "spacing_m", result->spacing_m[0], result->spacing_m[1], "voids", (json_int_t)result->voids,
                     "min_m", result->min_m, "max_m", result->max_m, "first_m", result->first_m[0], result->first_m[1],
                     "last_m", result->last_m[0], result->last_m[1], "blend_m", result->blend_m, "stored",
                     json_line_text(result->stored_path), "preview", json_line_text(result->preview_path),
                     "created_world", result->created_world, "replaced", result->replaced, "notes", notes);
}

static void print_text(const import_options *options, const import_result *result) {
    printf("samples  %" PRId32 " x %" PRId32 " of %s, with %" PRId64 " voids filled\n", result->width, result->height,
           result->format, result->voids);
    printf("spacing  %.5g m along x and %.5g m along z, from %s\n", result->spacing_m[0], result->spacing_m[1],
           options->spacing_m[0] > 0 ? "--spacing" : "the file");
    printf("extent   x from %.0f to %.0f m, z from %.0f to %.0f m\n", result->first_m[0], result->last_m[0],
           result->first_m[1], result->last_m[1]);
    printf("heights  %.6g to %.6g m\n", result->min_m, result->max_m);
    printf("outside  blends into the generated ground over %" PRId32 " m\n", result->blend_m);
    printf("stored   %s%s\n", result->stored_path, result->replaced ? ", in place of the earlier import" : "");
    printf("preview  %s\n", result->preview_path);
    if (result->created_world) {
        printf("created  %s, as a copy of the default world\n", options->world_folder);
    }
    for (size_t i = 0; i < result->notes.count; i++) {
        printf("note     %s\n", result->notes.lines[i].text);
    }
    printf("\nRun it with: " PROGRAM_NAME " --world %s\n", options->world_folder);
}

static int import_and_report(import_options options, bool as_json) {
    progress_display display = {.is_terminal = isatty(STDERR_FILENO)};
    options.progress = show_progress;
    options.context = &display;
    catch_signals();
    import_result result;
    problem why;
    const bool imported = import_terrain(&options, &result, &why);
    if (display.is_terminal && display.shown_percent > 0) {
        fputc('\n', stderr);
    }
    if (as_json) {
        command_print_json(imported ? result_as_json(&result)
                                    : json_pack("{s:b, s:s}", "ok", false, "error", why.text));
    } else if (imported) {
        print_text(&options, &result);
    }
    return imported ? EXIT_SUCCESS : command_fail("%s", why.text);
}

static bool parse_size(const char *text, int32_t size_out[2]) {
    double size[2];
    if (parse_pair(text, 'x', 2, HEIGHTMAP_MAX_SIDE, size) != 2 || size[0] != floor(size[0]) ||
        size[1] != floor(size[1])) {
        return false;
    }
    size_out[0] = (int32_t)size[0];
    size_out[1] = (int32_t)size[1];
    return true;
}

static bool parse_height_range(const char *text, double range_m[2]) {
    return parse_pair(text, ':', -MAX_RANGE_M, MAX_RANGE_M, range_m) == 2 && range_m[0] < range_m[1];
}

static bool parse_order(const char *text, byte_order *order_out) {
    *order_out = strcmp(text, "little") == 0 ? ORDER_LITTLE : strcmp(text, "big") == 0 ? ORDER_BIG : ORDER_UNKNOWN;
    return *order_out != ORDER_UNKNOWN;
}

static int import(const command_line *line) {
    const command_value *spacing = &line->values[FLAG_SPACING], *range = &line->values[FLAG_HEIGHT_RANGE];
    const command_value *size = &line->values[FLAG_SIZE], *order = &line->values[FLAG_BYTE_ORDER];
    const command_value *origin = &line->values[FLAG_ORIGIN];
    import_options options = {.file = line->operand, .world_folder = line->values[FLAG_WORLD].text};
    if (spacing->text &&
        !parse_pair(spacing->text, ',', IMPORT_MIN_SPACING_M, HEIGHTMAP_MAX_SPACING_M, options.spacing_m)) {
        return command_refuse(spacing, "give one or two numbers from %g to %d, such as 2 or 0.5,1",
                              IMPORT_MIN_SPACING_M, HEIGHTMAP_MAX_SPACING_M);
    }
    if (range->text && !parse_height_range(range->text, options.height_range_m)) {
        return command_refuse(range, "give two heights in metres, the lower first, such as -100:400");
    }
    if (size->text && !parse_size(size->text, options.size)) {
        return command_refuse(size, "give columns and rows from 2 to %d, such as 2049x1025", HEIGHTMAP_MAX_SIDE);
    }
    if (order->text && !parse_order(order->text, &options.order)) {
        return command_refuse(order, "give little or big");
    }
    if (parse_pair(origin->text, ',', -TERRANE_WORLD_EDGE_M, TERRANE_WORLD_EDGE_M, options.origin_m) != 2) {
        return command_refuse(origin, "give two numbers within %" PRId64 " of 0, such as -40000,-55000",
                              TERRANE_WORLD_EDGE_M);
    }
    return import_and_report(options, line->values[FLAG_JSON].text != NULL);
}

const command import_command = {
    .name = "import-terrain",
    .operand_name = "FILE",
    .summary = "Import a heightmap (PNG, RAW, R32, HGT, ASCII grid or TIFF) into a world folder.",
    .flags = flags,
    .flag_count = COUNT_OF(flags),
    .examples = "  terrane-server import-terrain N44W072.hgt --world white-mountains\n"
                "  terrane-server import-terrain island.png --world island --spacing 2 --height-range -20:300\n"
                "  terrane-server import-terrain survey.tif --world valley --origin -4000,-5500\n",
    .run = import,
};
