#include "wire/series.h"

#include <zstd.h>

#include "support/memory.h"
#include "wire/compress.h"
#include "wire/varint.h"

#define PLAIN 0                 /* In place of a frame's size. */
#define MIN_COMPRESSED_BYTES 32 /* Below this, a frame's header eats what it saves. */

void series_write_number(buffer *out, uint32_t number) {
    uint8_t bytes[VARINT_MAX_BYTES];
    buffer_append(out, bytes, (size_t)(varint_write(bytes, number) - bytes));
}

static bool write_compressed(buffer *out, slice plain) {
    buffer frame = compress_frame(plain);
    const bool helps = frame.size + VARINT_MAX_BYTES < plain.size;
    if (helps) {
        series_write_number(out, (uint32_t)frame.size);
        series_write_number(out, (uint32_t)plain.size);
        buffer_append(out, frame.data, frame.size);
    }
    buffer_free(&frame);
    return helps;
}

void series_write(buffer *out, const uint32_t *numbers, size_t count) {
    if (count == 0) {
        return;
    }
    uint8_t *bytes = memory_resize(NULL, count, VARINT_MAX_BYTES), *end = bytes;
    for (size_t i = 0; i < count; i++) {
        end = varint_write(end, numbers[i]);
    }
    const slice plain = {bytes, (size_t)(end - bytes)};
    if (plain.size < MIN_COMPRESSED_BYTES || !write_compressed(out, plain)) {
        series_write_number(out, PLAIN);
        buffer_append(out, plain.data, plain.size);
    }
    free(bytes);
}

void series_check(series_reader *in, bool holds) {
    in->ok = in->ok && holds;
}

uint32_t series_read_number(series_reader *in, uint32_t max) {
    uint32_t number = 0;
    in->ok = in->ok && varint_read(&in->rest, &number) && number <= max;
    return in->ok ? number : 0;
}

static void read_plain(series_reader *in, uint32_t *numbers, size_t count, uint32_t max) {
    for (size_t i = 0; i < count; i++) {
        numbers[i] = series_read_number(in, max);
    }
}

static void read_compressed(series_reader *in, size_t frame_size, uint32_t *numbers, size_t count, uint32_t max) {
    const size_t size = series_read_number(in, (uint32_t)(count * VARINT_MAX_BYTES));
    series_check(in, size > 0 && frame_size <= in->rest.size);
    if (!in->ok) {
        return;
    }
    uint8_t *bytes = memory_resize(NULL, size, 1);
    series_reader plain = {{bytes, size}, ZSTD_decompress(bytes, size, in->rest.data, frame_size) == size};
    read_plain(&plain, numbers, count, max);
    *in = (series_reader){{in->rest.data + frame_size, in->rest.size - frame_size}, series_finished(&plain)};
    free(bytes);
}

uint32_t *series_read(series_reader *in, size_t count, uint32_t max) {
    uint32_t *numbers = memory_zeroed(count, sizeof *numbers);
    const size_t frame_size = count > 0 ? series_read_number(in, UINT32_MAX) : PLAIN;
    if (frame_size == PLAIN) {
        read_plain(in, numbers, count, max);
    } else {
        read_compressed(in, frame_size, numbers, count, max);
    }
    return numbers;
}

bool series_finished(const series_reader *in) {
    return in->ok && in->rest.size == 0;
}
