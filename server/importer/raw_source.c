/* Samples and nothing else, as terrain tools export them. Their size and byte order must be inferred, or given. */
#include <math.h>

#include "height_source.h"
#include "support/integer.h"
#include "support/memory.h"

#define PROBED_ROWS 64
#define CLEAR_RATIO 4 /* How much stranger one byte order must make the ground, for the other to be inferred. */
#define TINIEST_FLOAT 1e-12
#define LARGEST_FLOAT 1e6

static bool read_as(const height_source *source, sample_type type, int32_t row, double *values_out, problem *why) {
    const size_t row_bytes = (size_t)source->width * type.bytes;
    if (!source_read_at(source, row * (int64_t)row_bytes, source->state, row_bytes, why)) {
        return false;
    }
    samples_decode(type, source->state, (size_t)source->width, values_out);
    return true;
}

static bool read_row(height_source *source, double *values_out, problem *why) {
    return read_as(source, source->type, source->next_row, values_out, why);
}

static bool measure(height_source *source, problem *why) {
    const int32_t *given = source->options->size;
    const long long bytes = source->file_bytes, sample_bytes = (long long)source->type.bytes;
    const char *const other_types = "Name 8-bit samples .r8, 16-bit ones .r16, and floats .r32";
    if (given[0] > 0) {
        const long long needed = sample_bytes * given[0] * given[1];
        return bytes == needed
                   ? source_set_size(source, given[0], given[1], why)
                   : source_refuse(source, why, "has %lld bytes, but --size %dx%d of %s takes %lld; %s. %s", bytes,
                                   given[0], given[1], source->format, needed,
                                   bytes < needed ? "it is cut short, or smaller" : "it is larger", other_types);
    }
    const int64_t side = integer_root(bytes / sample_bytes);
    if (side * side * sample_bytes != bytes) {
        return source_refuse(source, why,
                             "its %lld bytes are not a square of %s; unless it is cut short, give --size WxH. %s",
                             bytes, source->format, other_types);
    }
    source_note(source, "the size was inferred from the file's length, as a square; --size overrides that");
    return source_set_size(source, side, side, why);
}

/* What some pairs of rows look like in one byte order. */
typedef struct {
    double strangeness;
    double min, max;
} impression;

/* In the wrong order, integers jump about, and floats are absurdly large or small. */
static double strangeness_of(sample_type type, double value, double left, double below) {
    if (type.kind != SAMPLE_FLOAT) {
        return fabs(value - left) + fabs(value - below);
    }
    const bool is_void = isnan(value) || source_is_void_marker(value);
    return !is_void && value != 0 && (fabs(value) < TINIEST_FLOAT || fabs(value) > LARGEST_FLOAT);
}

static bool probe(const height_source *source, bool big_endian, impression *seen_out, problem *why) {
    const sample_type type = {source->type.kind, source->type.bytes, big_endian};
    double *upper = memory_zeroed(2 * (size_t)source->width, sizeof *upper), *lower = upper + source->width;
    impression seen = {.min = INFINITY, .max = -INFINITY};
    bool read = true;
    for (int32_t row = 0; read && row < source->height - 1; row += source->height / PROBED_ROWS + 1) {
        read = read_as(source, type, row, upper, why) && read_as(source, type, row + 1, lower, why);
        for (int32_t i = 0; read && i < source->width; i++) {
            seen.strangeness += strangeness_of(type, upper[i], upper[i > 0 ? i - 1 : 0], lower[i]);
            seen.min = fmin(seen.min, fmin(upper[i], lower[i]));
            seen.max = fmax(seen.max, fmax(upper[i], lower[i]));
        }
    }
    free(upper);
    *seen_out = seen;
    return read;
}

/* Integers that vary in one byte alone are as smooth either way: 8-bit heights that were widened, or low ground. */
static bool clearly_beats(sample_type type, impression one, impression other) {
    const bool uses_one_byte = type.kind != SAMPLE_FLOAT && floor(one.min / 256) == floor(one.max / 256);
    return !uses_one_byte && one.strangeness * CLEAR_RATIO < other.strangeness;
}

static const char *order_name(byte_order order) {
    return order == ORDER_BIG ? "big" : "little";
}

/* Whether every sample reads the same both ways, as 8-bit heights do once they are stretched to 16. */
static bool is_symmetric(const height_source *source, problem *why) {
    const size_t row_bytes = (size_t)source->width * source->type.bytes, last = source->type.bytes - 1;
    const uint8_t *bytes = source->state;
    bool symmetric = true;
    for (int32_t row = 0; symmetric && row < source->height; row++) {
        symmetric = source_read_at(source, row * (int64_t)row_bytes, source->state, row_bytes, why);
        for (size_t i = 0; symmetric && i < row_bytes; i++) {
            symmetric = bytes[i] == bytes[i ^ last];
        }
    }
    return symmetric;
}

static bool choose_order(height_source *source, problem *why) {
    impression little, big;
    if (!probe(source, false, &little, why) || !probe(source, true, &big, why)) {
        return false;
    }
    const byte_order given = source->options->order;
    const byte_order likely = clearly_beats(source->type, little, big)   ? ORDER_LITTLE
                              : clearly_beats(source->type, big, little) ? ORDER_BIG
                                                                         : ORDER_UNKNOWN;
    source->type.big_endian = (given != ORDER_UNKNOWN ? given : likely) == ORDER_BIG;
    if (given == ORDER_UNKNOWN && likely != ORDER_UNKNOWN) {
        source_note(
            source,
            "the byte order was inferred as %s-endian, since the other gives noise; --byte-order overrides that",
            order_name(likely));
    } else if (given == ORDER_UNKNOWN && !is_symmetric(source, why)) {
        source_ask(source, "its byte order is in doubt: give --byte-order little (as most tools write) or big");
    } else if (likely != ORDER_UNKNOWN && likely != given) {
        source_note(source, "it looks like noise in this byte order; try --byte-order %s", order_name(likely));
    }
    return true;
}

bool raw_source_open(height_source *source, problem *why) {
    if (!measure(source, why)) {
        return false;
    }
    source->values_have_no_unit = source->type.kind != SAMPLE_FLOAT;
    source->takes_byte_order = true;
    source->state = memory_zeroed((size_t)source->width, source->type.bytes);
    source->read_row = read_row;
    source->close = free;
    return source->type.bytes == 1 || choose_order(source, why);
}
