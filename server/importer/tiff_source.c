/* Single-band TIFFs, through libtiff. It maps the file and decodes strips a row at a time, so even one strip that holds
 * the whole map takes little memory. Tiles are decoded into a slab of whole rows. */
#include <math.h>
#include <string.h>

#include "geotiff.h"
#include "support/integer.h"
#include "support/memory.h"

#define MEGABYTE (1024 * 1024)
#define MAX_BLOCK_BYTES (64 * MEGABYTE) /* Of what is decoded at once. */
#define MAX_SLAB_BYTES (32 * MEGABYTE)  /* Tiles that are taller than the slab are decoded more than once. */

typedef struct {
    const tiff_library *library;
    TIFF *tiff;
    bool is_tiled;
    int64_t block_width, block_height; /* Of a tile or a strip. */
    uint8_t *tile, *slab;
    int64_t slab_capacity, slab_first_row, slab_end_row;
} tiff_reader;

static int64_t long_field(const tiff_reader *reader, uint32_t tag) {
    uint32_t value = 0;
    reader->library->TIFFGetFieldDefaulted(reader->tiff, tag, &value);
    return value;
}

static uint16_t short_field(const tiff_reader *reader, uint32_t tag) {
    uint16_t value = 0;
    reader->library->TIFFGetFieldDefaulted(reader->tiff, tag, &value);
    return value;
}

static bool refuse_damaged(const height_source *source, problem *why) {
    return source_refuse(source, why, "is a TIFF that is damaged or cut short (%s); copy or export it again",
                         tiff_library_last_error());
}

static size_t bytes_of(const height_source *source, int64_t samples) {
    return (size_t)samples * source->type.bytes;
}

static uint32_t block_at(const height_source *source, int64_t row, int64_t column) {
    const tiff_reader *reader = source->state;
    const int64_t across = (source->width + reader->block_width - 1) / reader->block_width;
    return (uint32_t)(row / reader->block_height * across + column / reader->block_width);
}

/* GDAL can leave out the blocks that are all void. */
static bool is_left_out(const tiff_reader *reader, uint32_t block) {
    return reader->library->TIFFGetStrileOffset(reader->tiff, block) == 0 &&
           reader->library->TIFFGetStrileByteCount(reader->tiff, block) == 0;
}

static bool copy_tile_to_slab(const height_source *source, int64_t column) {
    const tiff_reader *reader = source->state;
    const uint32_t block = block_at(source, reader->slab_first_row, column);
    const tmsize_t size = (tmsize_t)bytes_of(source, reader->block_width * reader->block_height);
    if (is_left_out(reader, block)) {
        return true;
    }
    if (reader->library->TIFFReadEncodedTile(reader->tiff, block, reader->tile, size) != size) {
        return false;
    }
    for (int64_t row = reader->slab_first_row; row < reader->slab_end_row; row++) {
        memcpy(reader->slab + bytes_of(source, (row - reader->slab_first_row) * source->width + column),
               reader->tile + bytes_of(source, row % reader->block_height * reader->block_width),
               bytes_of(source, integer_min(reader->block_width, source->width - column)));
    }
    return true;
}

static bool fill_slab(const height_source *source) {
    tiff_reader *reader = source->state;
    const int64_t row = reader->slab_first_row = source->next_row;
    reader->slab_end_row = row + integer_min(reader->slab_capacity, reader->block_height - row % reader->block_height);
    if (!reader->is_tiled) {
        return is_left_out(reader, block_at(source, row, 0)) ||
               reader->library->TIFFReadScanline(reader->tiff, reader->slab, (uint32_t)row, 0) > 0;
    }
    bool read = true;
    for (int64_t column = 0; read && column < source->width; column += reader->block_width) {
        read = copy_tile_to_slab(source, column);
    }
    return read;
}

static bool read_row(height_source *source, double *values_out, problem *why) {
    const tiff_reader *reader = source->state;
    if (source->next_row == reader->slab_end_row && !fill_slab(source)) {
        return refuse_damaged(source, why);
    }
    samples_decode(source->type,
                   reader->slab + bytes_of(source, (source->next_row - reader->slab_first_row) * source->width),
                   (size_t)source->width, values_out);
    for (int64_t first = 0; first < source->width; first += reader->block_width) {
        const bool is_void = is_left_out(reader, block_at(source, source->next_row, first));
        for (int64_t column = first; is_void && column < integer_min(first + reader->block_width, source->width);
             column++) {
            values_out[column] = NAN;
        }
    }
    return true;
}

static void close_reader(void *state) {
    tiff_reader *reader = state;
    if (reader->tiff) {
        reader->library->TIFFClose(reader->tiff);
    }
    free(reader->tile);
    free(reader->slab);
    free(reader);
}

static bool find_type(height_source *source, problem *why) {
    const tiff_reader *reader = source->state;
    const int bands = short_field(reader, TIFFTAG_SAMPLESPERPIXEL), bits = short_field(reader, TIFFTAG_BITSPERSAMPLE);
    const int format = short_field(reader, TIFFTAG_SAMPLEFORMAT);
    if (bands != 1 || short_field(reader, TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_PALETTE) {
        return source_refuse(source, why, "has %s, so it is a picture; export a single band of heights",
                             bands != 1 ? "several bands" : "a palette");
    }
    const bool is_float = format == SAMPLEFORMAT_IEEEFP && (bits == 32 || bits == 64);
    const bool is_integer =
        (format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_INT) && (bits == 8 || bits == 16 || bits == 32);
    const sample_kind kind = is_float ? SAMPLE_FLOAT : format == SAMPLEFORMAT_INT ? SAMPLE_SIGNED : SAMPLE_UNSIGNED;
    source->type = (sample_type){kind, (uint32_t)bits / 8, HOST_IS_BIG_ENDIAN};
    return is_float || is_integer ||
           source_refuse(source, why,
                         "has %d-bit samples of format %d; export integers of 8, 16 or 32 bits, or floats of 32 or 64",
                         bits, format);
}

static bool decodes_row_by_row(const tiff_reader *reader) {
    static const uint16_t streamed[] = {COMPRESSION_NONE,    COMPRESSION_LZW,      COMPRESSION_ADOBE_DEFLATE,
                                        COMPRESSION_DEFLATE, COMPRESSION_PACKBITS, COMPRESSION_LZMA,
                                        COMPRESSION_ZSTD};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(streamed); i++) {
        found |= short_field(reader, TIFFTAG_COMPRESSION) == streamed[i];
    }
    return found && !reader->is_tiled && short_field(reader, TIFFTAG_FILLORDER) == FILLORDER_MSB2LSB;
}

static bool find_blocks(const height_source *source, problem *why) {
    tiff_reader *reader = source->state;
    const uint16_t compression = short_field(reader, TIFFTAG_COMPRESSION);
    if (!reader->library->TIFFIsCODECConfigured(compression)) {
        return source_refuse(
            source, why, "uses compression %d, which libtiff lacks here; export it with deflate or LZW", compression);
    }
    reader->is_tiled = reader->library->TIFFIsTiled(reader->tiff);
    reader->block_width = reader->is_tiled ? long_field(reader, TIFFTAG_TILEWIDTH) : source->width;
    reader->block_height = reader->is_tiled ? long_field(reader, TIFFTAG_TILELENGTH)
                                            : integer_min(long_field(reader, TIFFTAG_ROWSPERSTRIP), source->height);
    if (reader->block_width == 0 || reader->block_height == 0 ||
        reader->library->TIFFScanlineSize64(reader->tiff) != bytes_of(source, source->width)) {
        return refuse_damaged(source, why);
    }
    return decodes_row_by_row(reader) ||
           bytes_of(source, reader->block_width) <= MAX_BLOCK_BYTES / (size_t)reader->block_height ||
           source_refuse(
               source, why,
               "would be decoded in blocks of %lld x %lld samples, over %d MB each; export it with smaller tiles",
               (long long)reader->block_width, (long long)reader->block_height, MAX_BLOCK_BYTES / MEGABYTE);
}

/* So that a large file that is cut short is refused before any of it is decoded. */
static bool check_complete(const height_source *source, problem *why) {
    const tiff_reader *reader = source->state;
    const tiff_library *library = reader->library;
    const uint64_t file_bytes = (uint64_t)source->file_bytes;
    const uint32_t count =
        reader->is_tiled ? library->TIFFNumberOfTiles(reader->tiff) : library->TIFFNumberOfStrips(reader->tiff);
    bool has_data = false;
    for (uint32_t block = 0; block < count; block++) {
        const uint64_t offset = library->TIFFGetStrileOffset(reader->tiff, block);
        const uint64_t size = library->TIFFGetStrileByteCount(reader->tiff, block);
        if (offset > file_bytes || size > file_bytes - offset) {
            return source_refuse(source, why, "is cut short; copy or export it again");
        }
        has_data |= size > 0;
    }
    return has_data || source_refuse(source, why, "holds no samples");
}

bool tiff_source_open(height_source *source, problem *why) {
    tiff_reader *reader = source->state = memory_zeroed(1, sizeof *reader);
    source->read_row = read_row;
    source->close = close_reader;
    reader->library = tiff_library_load(why);
    if (!reader->library) {
        return false;
    }
    reader->tiff = reader->library->TIFFOpen(source->options->file, "r");
    if (!reader->tiff || tiff_library_lost_a_tag()) {
        return refuse_damaged(source, why);
    }
    if (!source_set_size(source, long_field(reader, TIFFTAG_IMAGEWIDTH), long_field(reader, TIFFTAG_IMAGELENGTH),
                         why) ||
        !find_type(source, why) || !find_blocks(source, why) || !check_complete(source, why)) {
        return false;
    }
    const size_t row_bytes = bytes_of(source, source->width);
    reader->slab_capacity = 1;
    if (reader->is_tiled) {
        reader->slab_capacity = integer_min(reader->block_height, (int64_t)(MAX_SLAB_BYTES / row_bytes));
        reader->tile = memory_zeroed((size_t)reader->block_height, bytes_of(source, reader->block_width));
    }
    reader->slab = memory_zeroed((size_t)reader->slab_capacity, row_bytes);
    geotiff_describe(source, reader->library, reader->tiff);
    return true;
}
