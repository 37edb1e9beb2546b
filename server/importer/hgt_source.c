/* SRTM tiles: one degree square of big-endian 16-bit metres, from the north-west, with no header. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "height_source.h"
#include "spacing.h"
#include "support/memory.h"

#define SIDE_3_SECONDS 1201
#define SIDE_1_SECOND 3601
#define SAMPLE_BYTES 2
#define DEEPEST_M (-12000) /* On Earth, with room to spare. */
#define HIGHEST_M 9000

static long long bytes_of(int32_t width, int32_t height) {
    return (long long)width * height * SAMPLE_BYTES;
}

static bool read_row(height_source *source, double *values_out, problem *why) {
    if (!source_read_at(source, bytes_of(source->width, source->next_row), source->state,
                        (size_t)bytes_of(source->width, 1), why)) {
        return false;
    }
    samples_decode(source->type, source->state, (size_t)source->width, values_out);
    for (int32_t column = 0; column < source->width; column++) {
        const double height_m = values_out[column];
        if ((height_m < DEEPEST_M || height_m > HIGHEST_M) && !source_is_void_marker(height_m)) {
            return source_refuse(source, why,
                                 "row %d, column %d is %g m high, so this is not SRTM data (big-endian metres)",
                                 source->next_row, column, height_m);
        }
    }
    return true;
}

/* From a name that starts as N44W072 does, which is the tile's south-west corner. NaN for any other. */
static double centre_latitude(const char *name) {
    const char *const digits = "0123456789";
    const int north_south = toupper((unsigned char)name[0]);
    if ((north_south != 'N' && north_south != 'S') || strspn(name + 1, digits) != 2 || strspn(name + 3, "EWew") != 1 ||
        strspn(name + 4, digits) != 3) {
        return NAN;
    }
    return (double)strtol(name + 1, NULL, 10) * (north_south == 'N' ? 1 : -1) + 0.5;
}

/* Other squares need --size: a cut file can happen to be one. */
static bool measure(height_source *source, problem *why) {
    const int32_t *given = source->options->size;
    const int32_t side = source->file_bytes == bytes_of(SIDE_1_SECOND, SIDE_1_SECOND) ? SIDE_1_SECOND : SIDE_3_SECONDS;
    if (source->file_bytes == bytes_of(given[0], given[1])) {
        return source_set_size(source, given[0], given[1], why);
    }
    if (source->file_bytes == bytes_of(side, side)) {
        return source_set_size(source, side, side, why);
    }
    return source_refuse(source, why,
                         "has %lld bytes, but an SRTM tile has %lld or %lld; it is cut short or in another format, "
                         "or else needs the right --size WxH",
                         (long long)source->file_bytes, bytes_of(SIDE_3_SECONDS, SIDE_3_SECONDS),
                         bytes_of(SIDE_1_SECOND, SIDE_1_SECOND));
}

bool hgt_source_open(height_source *source, problem *why) {
    if (!measure(source, why)) {
        return false;
    }
    const double latitude = centre_latitude(basename(source->options->file));
    if (!(fabs(latitude) < 90) && source->options->spacing_m[0] == 0) {
        return source_refuse(source, why,
                             "its name does not give its latitude; name it as N44W072.hgt is, or give --spacing");
    }
    spacing_from_degrees(source, (survey_grid){{1.0 / (source->width - 1), 1.0 / (source->height - 1)}, {0, latitude}});
    source->void_value = INT16_MIN;
    source->state = memory_zeroed((size_t)source->width, SAMPLE_BYTES);
    source->read_row = read_row;
    source->close = free;
    return true;
}
