/* Grey PNGs of any colour type, through libpng. Gamma and colour profiles are for screens, and are not applied.
 *
 * An interlaced file holds seven reduced images, one after another, and a row needs pixels from up to four of them.
 * So each has a decoder of its own, and the picture is never in memory. */
#include <math.h>
#include <png.h>
#include <string.h>

#include "height_source.h"
#include "support/bytes.h"
#include "support/memory.h"

#define SIGNATURE_BYTES 8
#define CHUNK_HEAD_BYTES 8
#define CHUNK_CHECKSUM_BYTES 4
#define MAX_CHANNELS 4
#define GREY_TOLERANCE (2.0 / 255) /* Of full scale: editors dither, and round each channel by itself. */

typedef struct {
    const height_source *source;
    problem *why; /* Of the call that is under way. */
    png_structp png;
    png_infop info;
    int64_t offset;
} decoder;

typedef struct {
    decoder decoders[PNG_INTERLACE_ADAM7_PASSES];
    bool is_interlaced;
    size_t channels;
    uint8_t *bytes; /* One row. */
    double *values;
} png_reader;

/* The pixels that one of the reduced images holds, or all of them. */
typedef struct {
    int32_t first_column, column_step, columns;
    int32_t first_row, row_step, rows;
} pass_layout;

static pass_layout layout_of(const height_source *source, int pass) {
    const png_reader *reader = source->state;
    if (!reader->is_interlaced) {
        return (pass_layout){0, 1, source->width, 0, 1, source->height};
    }
    const int32_t columns = PNG_PASS_COLS(source->width, pass);
    return (pass_layout){
        PNG_PASS_START_COL(pass), PNG_PASS_COL_OFFSET(pass), columns,
        PNG_PASS_START_ROW(pass), PNG_PASS_ROW_OFFSET(pass), columns > 0 ? PNG_PASS_ROWS(source->height, pass) : 0};
}

static void on_error(png_structp png, const char *message) {
    const decoder *self = png_get_error_ptr(png);
    source_refuse(self->source, self->why, "is a damaged PNG (%s); copy or export it again", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, const char *message) {
    (void)png, (void)message;
}

static void on_read(png_structp png, png_bytep bytes_out, size_t size) {
    decoder *self = png_get_io_ptr(png);
    if (!source_read_at(self->source, self->offset, bytes_out, size, self->why)) {
        png_longjmp(png, 1);
    }
    self->offset += (int64_t)size;
}

static bool decoder_open(decoder *self, const height_source *source, problem *why) {
    *self = (decoder){.source = source, .why = why};
    self->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, self, on_error, on_warning);
    self->info = png_create_info_struct(self->png);
    if (!self->info) {
        return source_refuse(source, why, "libpng could not start");
    }
    if (setjmp(png_jmpbuf(self->png))) {
        return false;
    }
    png_set_read_fn(self->png, self, on_read);
    png_set_user_limits(self->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* So that ours are the ones that speak. */
    png_set_keep_unknown_chunks(self->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); /* Text and profiles can be huge. */
    png_read_info(self->png, self->info);
    return true;
}

/* Palettes become RGB, narrow greys 8 bits, and a transparent colour an alpha channel. */
static bool decoder_start(decoder *self) {
    if (setjmp(png_jmpbuf(self->png))) {
        return false;
    }
    png_set_expand(self->png);
    png_read_update_info(self->png, self->info);
    return true;
}

static bool decoder_read(decoder *self, uint8_t *row_out, problem *why) {
    self->why = why;
    if (setjmp(png_jmpbuf(self->png))) {
        return false;
    }
    png_read_row(self->png, row_out, NULL);
    return true;
}

static bool decoder_open_at(const height_source *source, int pass, problem *why) {
    decoder *self = &((png_reader *)source->state)->decoders[pass];
    bool ready = decoder_open(self, source, why) && decoder_start(self);
    for (int earlier = 0; earlier < pass; earlier++) {
        for (int32_t rows = layout_of(source, earlier).rows; ready && rows > 0; rows--) {
            ready = decoder_read(self, NULL, why);
        }
    }
    return ready;
}

static bool take_pixels(const height_source *source, pass_layout layout, double *values_out, problem *why) {
    const png_reader *reader = source->state;
    const bool has_colour = reader->channels >= 3, has_alpha = reader->channels % 2 == 0;
    const double tolerance = GREY_TOLERANCE * sample_highest(source->type);
    samples_decode(source->type, reader->bytes, (size_t)layout.columns * reader->channels, reader->values);
    const double *pixel = reader->values;
    for (int32_t column = layout.first_column; column < source->width; column += layout.column_step) {
        if (has_alpha && pixel[reader->channels - 1] == 0) {
            values_out[column] = NAN;
        } else if (!has_colour || (fabs(pixel[0] - pixel[1]) <= tolerance && fabs(pixel[2] - pixel[1]) <= tolerance)) {
            values_out[column] = has_colour ? (pixel[0] + pixel[1] + pixel[2]) / 3 : pixel[0];
        } else {
            return source_refuse(source, why,
                                 "row %d, column %d is not grey (red %g, green %g, blue %g), so this is a picture, or "
                                 "packs heights into colours; export a grey heightmap",
                                 source->next_row, column, pixel[0], pixel[1], pixel[2]);
        }
        pixel += reader->channels;
    }
    return true;
}

static bool read_row(height_source *source, double *values_out, problem *why) {
    png_reader *reader = source->state;
    for (int pass = 0; pass < (reader->is_interlaced ? PNG_INTERLACE_ADAM7_PASSES : 1); pass++) {
        const pass_layout layout = layout_of(source, pass);
        decoder *from = &reader->decoders[pass];
        if (layout.rows == 0 || source->next_row % layout.row_step != layout.first_row) {
            continue;
        }
        if ((!from->png && !decoder_open_at(source, pass, why)) || !decoder_read(from, reader->bytes, why) ||
            !take_pixels(source, layout, values_out, why)) {
            return false;
        }
    }
    return true;
}

static void close_reader(void *state) {
    png_reader *reader = state;
    for (size_t i = 0; i < COUNT_OF(reader->decoders); i++) {
        png_destroy_read_struct(&reader->decoders[i].png, &reader->decoders[i].info, NULL);
    }
    free(reader->bytes);
    free(reader->values);
    free(reader);
}

/* Steps from chunk to chunk, so that a large file that is cut short is refused before any of it is decoded. */
static bool check_complete(const height_source *source, problem *why) {
    uint8_t head[CHUNK_HEAD_BYTES];
    for (int64_t offset = SIGNATURE_BYTES; source_read_at(source, offset, head, sizeof head, why);) {
        offset += CHUNK_HEAD_BYTES + (int64_t)bytes_read_big(head, 4);
        if (memcmp(head + 4, "IEND", 4) == 0) {
            return source_read_at(source, offset, head, CHUNK_CHECKSUM_BYTES, why);
        }
        if (head[4] == 0) { /* As an interrupted download can leave it. */
            return source_refuse(source, why, "is a damaged PNG (zeros in place of a chunk); copy or export it again");
        }
        offset += CHUNK_CHECKSUM_BYTES;
    }
    return false;
}

bool png_source_open(height_source *source, problem *why) {
    png_reader *reader = source->state = memory_zeroed(1, sizeof *reader);
    source->read_row = read_row;
    source->close = close_reader;
    decoder *first = &reader->decoders[0];
    if (!decoder_open(first, source, why) ||
        !source_set_size(source, png_get_image_width(first->png, first->info),
                         png_get_image_height(first->png, first->info), why) ||
        !check_complete(source, why) || !decoder_start(first)) {
        return false;
    }
    source->type = (sample_type){SAMPLE_UNSIGNED, png_get_bit_depth(first->png, first->info) / 8, true};
    source->values_have_no_unit = true;
    reader->is_interlaced = png_get_interlace_type(first->png, first->info) != PNG_INTERLACE_NONE;
    reader->channels = png_get_channels(first->png, first->info);
    reader->bytes = memory_zeroed((size_t)source->width * MAX_CHANNELS, source->type.bytes);
    reader->values = memory_zeroed((size_t)source->width * MAX_CHANNELS, sizeof *reader->values);
    return true;
}
