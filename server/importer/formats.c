#include "formats.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "support/bytes.h"
#include "support/integer.h"
#include "support/memory.h"

#define HEAD_BYTES 512
#define BYTES(text)                                                                                                    \
    { (const uint8_t *)(text), sizeof(text) - 1 }

enum { PNG, TIFF, ASCII_GRID, HGT, R8, R16, R32 };

static const height_format formats[] = {
    [PNG] = {"PNG", {".png"}, .open = png_source_open},
    [TIFF] = {"TIFF", {".tif", ".tiff", ".geotiff"}, .open = tiff_source_open},
    [ASCII_GRID] = {"Esri ASCII grid", {".asc", ".txt", ".grd"}, .open = ascii_grid_source_open},
    [HGT] = {"SRTM HGT", {".hgt"}, hgt_source_open, {SAMPLE_SIGNED, 2, true}},
    [R8] = {"8-bit RAW", {".r8"}, raw_source_open, {SAMPLE_UNSIGNED, 1, false}},
    [R16] = {"16-bit RAW", {".r16", ".raw"}, raw_source_open, {SAMPLE_UNSIGNED, 2, false}},
    [R32] = {"32-bit float RAW", {".r32", ".f32"}, raw_source_open, {SAMPLE_FLOAT, 4, false}},
};

/* Either one of our formats, or what is often found in a heightmap's place. */
typedef struct {
    slice start;
    const height_format *format;
    const char *advice;
} signature;

static const signature signatures[] = {
    {BYTES("\x89PNG"), .format = &formats[PNG]},
    {BYTES("II*\0"), .format = &formats[TIFF]},
    {BYTES("MM\0*"), .format = &formats[TIFF]},
    {BYTES("II+\0"), .format = &formats[TIFF]},
    {BYTES("MM\0+"), .format = &formats[TIFF]},
    {BYTES("ncols"), .format = &formats[ASCII_GRID]},
    {BYTES("NCOLS"), .format = &formats[ASCII_GRID]},
    {BYTES("PK\3\4"), .advice = "a zip archive; unpack it first"},
    {BYTES("\x1f\x8b\x08"), .advice = "a gzip archive; unpack it first"},
    {BYTES("\xff\xd8\xff\xe0"), .advice = "a JPEG; export the heightmap as a 16-bit PNG"},
    {BYTES("\xff\xd8\xff\xe1"), .advice = "a JPEG; export the heightmap as a 16-bit PNG"},
    {BYTES("v/1\1"), .advice = "an OpenEXR image; export the heightmap as a float TIFF or as R32"},
    {BYTES("version https://git-lfs"), .advice = "a Git LFS pointer; fetch the file with git lfs pull"},
    {BYTES("<!DOCTYPE"), .advice = "a web page; download the heightmap again"},
    {BYTES("<!doctype"), .advice = "a web page; download the heightmap again"},
    {BYTES("<html"), .advice = "a web page; download the heightmap again"},
};

static const height_format *format_by_name(const char *path) {
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < COUNT_OF(formats); i++) {
        for (size_t j = 0; j < COUNT_OF(formats[i].extensions) && formats[i].extensions[j]; j++) {
            if (strcasecmp(extension, formats[i].extensions[j]) == 0) {
                return &formats[i];
            }
        }
    }
    return NULL;
}

static const signature *signature_of(slice head) {
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        if (slice_starts_with(head, signatures[i].start)) {
            return &signatures[i];
        }
    }
    return NULL;
}

/* Level ground can be printable by chance, but then it has no words. */
static bool is_text(slice head) {
    size_t spaces = 0;
    for (size_t i = 0; i < head.size; i++) {
        if (!isprint(head.data[i]) && !isspace(head.data[i])) {
            return false;
        }
        spaces += isspace(head.data[i]) != 0;
    }
    return spaces > 0 && spaces < head.size && head.size > 4 && memcmp(head.data, head.data + 4, head.size - 4) != 0;
}

static bool check_name(const height_source *source, const height_format *named, slice head, problem *why) {
    const signature *found = signature_of(head);
    if (found && found->advice) {
        return source_refuse(source, why, "is %s", found->advice);
    }
    if (found) {
        return found->format == named || source_refuse(source, why, "holds %s data, so its name must end in %s",
                                                       found->format->name, found->format->extensions[0]);
    }
    if (!named) {
        return source_refuse(source, why,
                             "its name gives no format that can be imported; use an unpacked .png, .tif, "
                             ".asc, .hgt, .raw, .r8, .r16 or .r32 file");
    }
    if (named == &formats[PNG] || named == &formats[TIFF]) {
        return source_refuse(source, why, "is not a %s file, whatever its name says", named->name);
    }
    /* Neighbouring bytes of 8-bit ground can be any run of characters. */
    return named->type.bytes < 2 || !is_text(head) ||
           source_refuse(source, why, "holds text, not %s data", named->name);
}

const height_format *format_identify(const height_source *source, problem *why) {
    uint8_t bytes[HEAD_BYTES];
    const slice head = {bytes, (size_t)integer_min(source->file_bytes, HEAD_BYTES)};
    const height_format *named = format_by_name(source->options->file);
    return source_read_at(source, 0, bytes, head.size, why) && check_name(source, named, head, why) ? named : NULL;
}
