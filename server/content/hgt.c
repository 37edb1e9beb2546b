/* SRTM tiles: one degree square of big-endian 16-bit metres, from the north-west, with no header. */
#include "height_source.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "support/memory.h"

#define SIDE_3_SECONDS 1201
#define SIDE_1_SECOND 3601
#define SAMPLE_BYTES 2
#define DEEPEST_M (-12000) /* On Earth, with room to spare. */
#define HIGHEST_M 9000

typedef struct {
    const char *path;
    FILE *file;
    int32_t side, row;
    uint8_t bytes[SIDE_1_SECOND * SAMPLE_BYTES];
} hgt_reader;

static int bytes_of_side(int side) {
    return side * side * SAMPLE_BYTES;
}

static bool is_void(int height) {
    return height == -32768 || height == -32767 || height == -9999;
}

static bool read_row(void *state, double *heights_m, problem *why) {
    hgt_reader *reader = state;
    if (fread(reader->bytes, SAMPLE_BYTES, (size_t)reader->side, reader->file) != (size_t)reader->side) {
        return problem_set(why, "%s: cannot read row %d: %s", reader->path, reader->row,
                           ferror(reader->file) ? strerror(errno) : "the file ends there");
    }
    for (int32_t column = 0; column < reader->side; column++) {
        const uint8_t *sample = &reader->bytes[column * SAMPLE_BYTES];
        const int height = (int16_t)(sample[0] << 8 | sample[1]);
        if (!is_void(height) && (height < DEEPEST_M || height > HIGHEST_M)) {
            return problem_set(why, "%s: row %d, column %d is %d m high, so this is not SRTM data (big-endian metres)",
                               reader->path, reader->row, column, height);
        }
        heights_m[column] = is_void(height) ? NAN : (double)height;
    }
    reader->row++;
    return true;
}

static void close_reader(void *state) {
    hgt_reader *reader = state;
    fclose(reader->file);
    free(reader);
}

/* From a name that starts as N44W072 does, which is the tile's south-west corner. */
static bool read_centre_latitude(const char *name, double *degrees_out) {
    const char *const digits = "0123456789";
    const int north_south = toupper((unsigned char)name[0]);
    if ((north_south != 'N' && north_south != 'S') || strspn(name + 1, digits) != 2 || strspn(name + 3, "EWew") != 1 ||
        strspn(name + 4, digits) != 3) {
        return false;
    }
    *degrees_out = (double)strtol(name + 1, NULL, 10) * (north_south == 'N' ? 1 : -1) + 0.5;
    return fabs(*degrees_out) < 90;
}

/* On the WGS 84 ellipsoid. */
static void degrees_to_metres(double degrees, double latitude_degrees, double spacing_m[2]) {
    const double equator_m = 6378137, flattening = 1 / 298.257223563, radians_per_degree = M_PI / 180;
    const double eccentricity_squared = flattening * (2 - flattening), latitude = latitude_degrees * radians_per_degree;
    const double bulge = 1 - eccentricity_squared * sin(latitude) * sin(latitude);
    const double arc_m = equator_m / sqrt(bulge) * degrees * radians_per_degree;
    spacing_m[0] = arc_m * cos(latitude);
    spacing_m[1] = arc_m * (1 - eccentricity_squared) / bulge;
}

/* Other squares are refused: a cut file can happen to be one. */
static bool measure(const char *path, int32_t *side_out, problem *why) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return problem_set(why, "%s: cannot read it: %s", path, strerror(errno));
    }
    *side_out = status.st_size == bytes_of_side(SIDE_1_SECOND) ? SIDE_1_SECOND : SIDE_3_SECONDS;
    return status.st_size == bytes_of_side(*side_out) ||
           problem_set(why, "%s: has %lld bytes, but an SRTM tile has %d or %d; it is cut short, or in another format",
                       path, (long long)status.st_size, bytes_of_side(SIDE_3_SECONDS), bytes_of_side(SIDE_1_SECOND));
}

bool hgt_open(const import_options *options, height_source *source_out, problem *why) {
    height_source source = {.read_row = read_row, .close = close_reader};
    if (!measure(options->file, &source.width, why)) {
        return false;
    }
    source.height = source.width;
    double latitude_degrees;
    if (read_centre_latitude(basename(options->file), &latitude_degrees)) {
        degrees_to_metres(1.0 / (source.width - 1), latitude_degrees, source.spacing_m);
    } else if (options->spacing_m[0] == 0) {
        return problem_set(why, "%s: its name does not give its latitude; name it as N44W072.hgt is, or give --spacing",
                           options->file);
    }
    FILE *file = fopen(options->file, "rbe");
    if (!file) {
        return problem_set(why, "%s: cannot read it: %s", options->file, strerror(errno));
    }
    source.state =
        memory_copy(&(hgt_reader){.path = options->file, .file = file, .side = source.width}, sizeof(hgt_reader));
    *source_out = source;
    return true;
}
