#include "height_source.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats.h"
#include "terrain.h"

#define HUGE_MARKER 1e30 /* The ends of the float type mark voids too, rounded in many ways. */

void source_note(height_source *source, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (source->notes.count < IMPORT_MAX_NOTES) {
        problem_set_list(&source->notes.lines[source->notes.count++], format, arguments);
    }
    va_end(arguments);
}

void source_ask(height_source *source, const char *format, ...) {
    problem question, *all = &source->questions;
    va_list arguments;
    va_start(arguments, format);
    problem_set_list(&question, format, arguments);
    va_end(arguments);
    problem_set(all, "%s%s%s", all->text, all->text[0] ? "; also, " : "", question.text);
}

bool source_refuse(const height_source *source, problem *why, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    problem_set_list(why, format, arguments);
    va_end(arguments);
    return problem_set(why, "%s: %s", source->options->file, why->text);
}

bool source_set_size(height_source *source, int64_t width, int64_t height, problem *why) {
    const int32_t *given = source->options->size;
    if (width < 2 || width > HEIGHTMAP_MAX_SIDE || height < 2 || height > HEIGHTMAP_MAX_SIDE) {
        return source_refuse(source, why, "is %lld x %lld samples, but a side must have 2 to %d%s", (long long)width,
                             (long long)height, HEIGHTMAP_MAX_SIDE,
                             width < 2 || height < 2 ? "" : "; split it, and import the parts side by side");
    }
    source->width = (int32_t)width;
    source->height = (int32_t)height;
    return given[0] == 0 || (given[0] == width && given[1] == height) ||
           source_refuse(source, why, "says that it is %d x %d samples; leave out --size", source->width,
                         source->height);
}

bool source_read_at(const height_source *source, int64_t offset, void *bytes_out, size_t size, problem *why) {
    const ssize_t got = pread(fileno(source->file), bytes_out, size, offset);
    if (got < 0) {
        return source_refuse(source, why, "cannot read it: %s", strerror(errno));
    }
    return (size_t)got == size || source_refuse(source, why, "is cut short; copy or export it again");
}

bool source_is_void_marker(double value) {
    return value == -32768 || value == -32767 || value == -9999 || fabs(value) > HUGE_MARKER;
}

static bool open_file(height_source *source, problem *why) {
    struct stat status;
    if (stat(source->options->file, &status) != 0) {
        return source_refuse(source, why, "cannot read it: %s", strerror(errno));
    }
    if (!S_ISREG(status.st_mode) || status.st_size == 0) {
        return source_refuse(source, why, "is %s", S_ISREG(status.st_mode) ? "empty" : "not a plain file");
    }
    source->file_bytes = status.st_size;
    source->file = fopen(source->options->file, "rbe");
    return source->file || source_refuse(source, why, "cannot read it: %s", strerror(errno));
}

static bool spacing_is_sound(double spacing_m) {
    return IMPORT_MIN_SPACING_M <= spacing_m && spacing_m <= HEIGHTMAP_MAX_SPACING_M;
}

static void settle_spacing(height_source *source) {
    double *spacing_m = source->spacing_m;
    if (source->options->spacing_m[0] > 0) {
        memcpy(spacing_m, source->options->spacing_m, sizeof source->spacing_m);
    } else if (spacing_m[0] == 0) {
        source_ask(source, "it does not say how many metres lie between its samples: give --spacing M");
    } else if (!spacing_is_sound(spacing_m[0]) || !spacing_is_sound(spacing_m[1])) {
        source_ask(source, "its samples are %.4g by %.4g m apart, which is not from %g to %d: give --spacing M",
                   spacing_m[0], spacing_m[1], IMPORT_MIN_SPACING_M, HEIGHTMAP_MAX_SPACING_M);
    }
}

static void settle_heights(height_source *source) {
    const double *range_m = source->options->height_range_m;
    const double lowest = sample_lowest(source->type), highest = sample_highest(source->type);
    if (import_has_height_range(source->options)) {
        source->scale = (range_m[1] - range_m[0]) / (highest - lowest);
        source->offset_m = range_m[0] - lowest * source->scale;
    } else if (source->values_have_no_unit) {
        source_ask(source, "it does not say how many metres its values %.0f and %.0f are: give --height-range LOW:HIGH",
                   lowest, highest);
    }
}

bool source_open(const import_options *options, height_source *source_out, problem *why) {
    *source_out = (height_source){.options = options, .void_value = NAN, .scale = 1};
    const height_format *format = open_file(source_out, why) ? format_identify(source_out, why) : NULL;
    if (!format) {
        return false;
    }
    source_out->format = format->name;
    source_out->type = format->type;
    if (!format->open(source_out, why)) {
        return false;
    }
    if (options->order != ORDER_UNKNOWN && !source_out->takes_byte_order) {
        source_note(source_out, "--byte-order was not used: %s has its own", format->name);
    }
    settle_heights(source_out);
    settle_spacing(source_out);
    return source_out->questions.text[0] == '\0' || source_refuse(source_out, why, "%s", source_out->questions.text);
}

static bool refuse_height(const height_source *source, int32_t column, double value, problem *why) {
    return source_refuse(
        source, why, "row %d, column %d holds %g, which is %g m high; the limit is %d m either way. %s",
        source->next_row, column, value, value * source->scale + source->offset_m, TERRAIN_MAX_HEIGHT_M,
        import_has_height_range(source->options) ? "If its values are metres, leave out --height-range"
                                                 : "If its values are not metres, give --height-range");
}

bool source_read_row(height_source *source, double *heights_m, problem *why) {
    if (!source->read_row(source, heights_m, why)) {
        return false;
    }
    const double lowest = sample_lowest(source->type), highest = sample_highest(source->type);
    const bool has_range = import_has_height_range(source->options);
    for (int32_t column = 0; column < source->width; column++) {
        const double value = heights_m[column];
        if (value == source->void_value || source_is_void_marker(value)) {
            source->undeclared_voids += value != source->void_value;
            heights_m[column] = NAN;
            continue;
        }
        source->exceeds_height_range |= has_range && (value < lowest || value > highest);
        heights_m[column] = value * source->scale + source->offset_m;
        if (fabs(heights_m[column]) > TERRAIN_MAX_HEIGHT_M) {
            return refuse_height(source, column, value, why);
        }
    }
    source->next_row++;
    return true;
}

void source_close(height_source *source) {
    if (source->state) {
        source->close(source->state);
    }
    if (source->file) {
        fclose(source->file);
    }
    source->state = source->file = NULL;
}
