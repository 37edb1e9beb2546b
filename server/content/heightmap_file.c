#include "heightmap_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>
#include <zstd.h>

#include "support/bytes.h"
#include "support/integer.h"
#include "support/memory.h"
#include "terrain.h"
#include "wire/compress.h"

#define MAGIC UINT64_C(0x54455252414e4548) /* "TERRANEH" */
#define FORMAT 1
#define HEADER_BYTES 80
#define CHECKSUM_BYTES 8
#define ENTRY_BYTES 20
#define TILE_BYTES (HEIGHTMAP_TILE_SAMPLES * sizeof(int32_t))
#define PACKED_MAX_BYTES ZSTD_COMPRESSBOUND(TILE_BYTES)

static void put(uint8_t **cursor, uint64_t value, size_t size) {
    bytes_write_big(*cursor, value, size);
    *cursor += size;
}

static uint64_t take(const uint8_t **cursor, size_t size) {
    *cursor += size;
    return bytes_read_big(*cursor - size, size);
}

static uint64_t tiles_along(heightmap_axis axis) {
    return ((uint64_t)axis.count + HEIGHTMAP_TILE_SIDE - 1) / HEIGHTMAP_TILE_SIDE;
}

static uint64_t entry_offset(uint64_t tile_number) {
    return HEADER_BYTES + tile_number * ENTRY_BYTES;
}

static uint64_t first_tile_offset(heightmap_layout layout) {
    return entry_offset(tiles_along(layout.x) * tiles_along(layout.z));
}

/* A plane through the three samples before it. Unsigned, so that no input can overflow. */
static uint32_t predict(const int32_t *heights, int index) {
    const bool has_left = index % HEIGHTMAP_TILE_SIDE > 0, has_above = index >= HEIGHTMAP_TILE_SIDE;
    const uint32_t left = has_left ? (uint32_t)heights[index - 1] : 0;
    const uint32_t above = has_above ? (uint32_t)heights[index - HEIGHTMAP_TILE_SIDE] : 0;
    return left + above - (has_left && has_above ? (uint32_t)heights[index - HEIGHTMAP_TILE_SIDE - 1] : 0);
}

/* Each sample's miss from its prediction, sign last, with like bytes together: the high ones are nearly all 0. */
static void spread_tile(const int32_t *heights, uint8_t *planes_out) {
    for (int i = 0; i < HEIGHTMAP_TILE_SAMPLES; i++) {
        const uint32_t miss = (uint32_t)heights[i] - predict(heights, i), folded = miss << 1 ^ -(miss >> 31);
        for (int plane = 0; plane < 4; plane++) {
            planes_out[plane * HEIGHTMAP_TILE_SAMPLES + i] = (uint8_t)(folded >> 8 * plane);
        }
    }
}

/* False if a height is out of range. */
static bool gather_tile(const uint8_t *planes, int32_t *heights_out) {
    const int32_t limit = TERRAIN_MAX_HEIGHT_M * TERRANE_HEIGHT_STEPS_PER_M;
    bool in_range = true;
    for (int i = 0; i < HEIGHTMAP_TILE_SAMPLES; i++) {
        uint32_t folded = 0;
        for (int plane = 0; plane < 4; plane++) {
            folded |= (uint32_t)planes[plane * HEIGHTMAP_TILE_SAMPLES + i] << 8 * plane;
        }
        heights_out[i] = (int32_t)((folded >> 1 ^ -(folded & 1)) + predict(heights_out, i));
        in_range &= -limit <= heights_out[i] && heights_out[i] <= limit;
    }
    return in_range;
}

static bool write_at(int descriptor, const uint8_t *data, size_t size, uint64_t offset) {
    for (size_t done = 0; done < size;) {
        const ssize_t written = pwrite(descriptor, data + done, size - done, (off_t)(offset + done));
        if (written < 0) {
            return false;
        }
        done += (size_t)written;
    }
    return true;
}

static bool write_tile(heightmap_writer *writer, const int32_t *heights) {
    uint8_t planes[TILE_BYTES], entry[ENTRY_BYTES], *cursor = entry;
    spread_tile(heights, planes);
    buffer packed = compress_frame((slice){planes, sizeof planes});
    const uint64_t number = writer->tile_count++, offset = first_tile_offset(writer->layout) + writer->tile_bytes;
    put(&cursor, offset, 8);
    put(&cursor, packed.size, 4);
    put(&cursor, XXH64(packed.data, packed.size, number), CHECKSUM_BYTES);
    writer->tile_bytes += packed.size;
    writer->hash = XXH64(planes, sizeof planes, writer->hash); /* Not of `packed`, which may change with zstd. */
    const bool written = write_at(writer->descriptor, packed.data, packed.size, offset) &&
                         write_at(writer->descriptor, entry, sizeof entry, entry_offset(number));
    buffer_free(&packed);
    return written;
}

bool heightmap_write_band(heightmap_writer *writer, const int32_t *heights, int32_t row_count) {
    const int64_t width = writer->layout.x.count;
    for (int64_t first = 0; first < width; first += HEIGHTMAP_TILE_SIDE) {
        int32_t tile[HEIGHTMAP_TILE_SAMPLES];
        for (int i = 0; i < HEIGHTMAP_TILE_SAMPLES; i++) { /* Past the map's edge, the edge repeats. */
            const int64_t row = integer_min(i / HEIGHTMAP_TILE_SIDE, row_count - 1);
            tile[i] = heights[row * width + integer_min(first + i % HEIGHTMAP_TILE_SIDE, width - 1)];
        }
        if (!write_tile(writer, tile)) {
            return false;
        }
    }
    return true;
}

bool heightmap_write_end(const heightmap_writer *writer) {
    const heightmap_layout layout = writer->layout;
    uint8_t header[HEADER_BYTES], *cursor = header;
    put(&cursor, MAGIC, 8);
    put(&cursor, FORMAT, 4);
    put(&cursor, (uint64_t)layout.x.count, 4);
    put(&cursor, (uint64_t)layout.z.count, 4);
    put(&cursor, (uint64_t)layout.blend_m, 4);
    put(&cursor, (uint64_t)layout.x.origin_um, 8);
    put(&cursor, (uint64_t)layout.z.origin_um, 8);
    put(&cursor, (uint64_t)layout.x.spacing_um, 8);
    put(&cursor, (uint64_t)layout.z.spacing_um, 8);
    put(&cursor, first_tile_offset(layout) + writer->tile_bytes, 8);
    put(&cursor, writer->hash, 8);
    put(&cursor, XXH64(header, HEADER_BYTES - CHECKSUM_BYTES, 0), CHECKSUM_BYTES);
    return write_at(writer->descriptor, header, sizeof header, 0) && fsync(writer->descriptor) == 0;
}

static bool refuse_damaged(const heightmap_file *file, const char *part, problem *why) {
    return problem_set(why, "%s: %s; restore the file, or import its heightmap again", file->path, part);
}

static bool read_at(const heightmap_file *file, uint8_t *data, size_t size, uint64_t offset, problem *why) {
    const ssize_t got = pread(file->descriptor, data, size, (off_t)offset);
    if (got < 0) {
        return problem_set(why, "%s: cannot read it: %s", file->path, strerror(errno));
    }
    return (size_t)got == size || refuse_damaged(file, "it is cut short", why);
}

static bool axis_is_sound(heightmap_axis axis) {
    const int64_t edge_um = TERRANE_WORLD_EDGE_M * MICROMETRES_PER_M;
    return 2 <= axis.count && axis.count <= HEIGHTMAP_MAX_SIDE && 0 < axis.spacing_um &&
           axis.spacing_um <= HEIGHTMAP_MAX_SPACING_M * MICROMETRES_PER_M && -edge_um <= axis.origin_um &&
           axis.origin_um <= edge_um;
}

static heightmap_layout take_layout(const uint8_t **cursor) {
    heightmap_layout layout;
    layout.x.count = (int32_t)take(cursor, 4);
    layout.z.count = (int32_t)take(cursor, 4);
    layout.blend_m = (int32_t)take(cursor, 4);
    layout.x.origin_um = (int64_t)take(cursor, 8);
    layout.z.origin_um = (int64_t)take(cursor, 8);
    layout.x.spacing_um = (int64_t)take(cursor, 8);
    layout.z.spacing_um = (int64_t)take(cursor, 8);
    return layout;
}

static bool read_header(heightmap_file *file, problem *why) {
    uint8_t header[HEADER_BYTES];
    const uint8_t *cursor = header;
    if (!read_at(file, header, sizeof header, 0, why)) {
        return false;
    }
    if (take(&cursor, 8) != MAGIC) {
        return refuse_damaged(file, "it is not what import-terrain writes", why);
    }
    if (take(&cursor, 4) != FORMAT) {
        return refuse_damaged(file, "its format is not one that this version of Terrane reads", why);
    }
    const heightmap_layout layout = file->layout = take_layout(&cursor);
    file->hash = XXH64(header, (size_t)(cursor - header), 0);
    const uint64_t size = take(&cursor, 8);
    file->hash += take(&cursor, 8);
    if (take(&cursor, CHECKSUM_BYTES) != XXH64(header, HEADER_BYTES - CHECKSUM_BYTES, 0) || !axis_is_sound(layout.x) ||
        !axis_is_sound(layout.z) || layout.blend_m <= 0 || layout.blend_m > HEIGHTMAP_MAX_BLEND_M) {
        return refuse_damaged(file, "its header is damaged", why);
    }
    struct stat status;
    return (fstat(file->descriptor, &status) == 0 && (uint64_t)status.st_size >= size) ||
           refuse_damaged(file, "it is cut short", why);
}

bool heightmap_file_open(const char *path, heightmap_file *file_out, problem *why) {
    heightmap_file file = {.descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (file.descriptor < 0) {
        return problem_set(why, "%s: cannot read it: %s", path, strerror(errno));
    }
    file.path = memory_copy_text(path);
    if (!read_header(&file, why)) {
        heightmap_file_close(&file);
        return false;
    }
    *file_out = file;
    return true;
}

void heightmap_file_close(heightmap_file *file) {
    close(file->descriptor);
    free(file->path);
}

bool heightmap_file_read_tile(const heightmap_file *file, int32_t x, int32_t z,
                              int32_t heights_out[HEIGHTMAP_TILE_SAMPLES], problem *why) {
    const uint64_t number = (uint64_t)z * tiles_along(file->layout.x) + (uint64_t)x;
    uint8_t entry[ENTRY_BYTES], packed[PACKED_MAX_BYTES], planes[TILE_BYTES];
    if (!read_at(file, entry, sizeof entry, entry_offset(number), why)) {
        return false;
    }
    const uint8_t *cursor = entry;
    const uint64_t offset = take(&cursor, 8), size = take(&cursor, 4), checksum = take(&cursor, CHECKSUM_BYTES);
    if (size > sizeof packed || offset > INT64_MAX / 2) {
        return refuse_damaged(file, "its index is damaged", why);
    }
    if (!read_at(file, packed, size, offset, why)) {
        return false;
    }
    return (XXH64(packed, size, number) == checksum &&
            ZSTD_decompress(planes, sizeof planes, packed, size) == sizeof planes &&
            gather_tile(planes, heights_out)) ||
           refuse_damaged(file, "a tile of it is damaged", why);
}
