#include "support/bytes.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "support/memory.h"

uint8_t *buffer_extend(buffer *out, size_t size) {
    assert(size <= SIZE_MAX - out->size);
    if (out->data == NULL || size > out->capacity - out->size) {
        out->data = array_grow(out->data, out->size + size, &out->capacity, 1);
    }
    out->size += size;
    return out->data + out->size - size;
}

void buffer_append(buffer *out, const void *data, size_t size) {
    if (size > 0) {
        memcpy(buffer_extend(out, size), data, size);
    }
}

void buffer_print(buffer *out, const char *format, ...) {
    /* Tries with a little room, and again if that was too little. */
    for (size_t room = 64, needed;; room = needed + 1) {
        va_list arguments;
        va_start(arguments, format);
        const int length = vsnprintf((char *)buffer_extend(out, room), room, format, arguments);
        va_end(arguments);
        needed = length > 0 ? (size_t)length : 0;
        out->size -= room;
        if (needed < room) {
            out->size += needed;
            return;
        }
    }
}

slice buffer_slice(const buffer *source) {
    return (slice){source->data, source->size};
}

void buffer_free(buffer *out) {
    free(out->data);
    *out = (buffer){0};
}

slice slice_of_text(const char *text) {
    return (slice){(const uint8_t *)text, strlen(text)};
}

bool slice_equal(slice a, slice b) {
    return a.size == b.size && slice_starts_with(a, b);
}

bool slice_starts_with(slice whole, slice prefix) {
    return prefix.size == 0 || (prefix.size <= whole.size && memcmp(whole.data, prefix.data, prefix.size) == 0);
}

int slice_compare(slice a, slice b) {
    const size_t shared = a.size < b.size ? a.size : b.size;
    const int order = shared == 0 ? 0 : memcmp(a.data, b.data, shared);
    return order != 0 ? order : (a.size > b.size) - (a.size < b.size);
}

size_t slice_character_size(slice text) {
    static const uint32_t smallest_of_size[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (text.size == 0) {
        return 0;
    }
    const uint8_t lead = text.data[0];
    if (lead < 0x80) {
        return lead != 0;
    }
    const size_t size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc0 || lead >= 0xf8 || size > text.size) {
        return 0;
    }
    uint32_t code = lead & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((text.data[i] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (text.data[i] & 0x3fU);
    }
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= smallest_of_size[size] && code <= 0x10ffff && !surrogate ? size : 0;
}

bool slice_is_text(slice text) {
    while (text.size > 0) {
        const size_t size = slice_character_size(text);
        if (size == 0) {
            return false;
        }
        text = (slice){text.data + size, text.size - size};
    }
    return true;
}

void bytes_write_big(uint8_t *out, uint64_t value, size_t size) {
    assert(size >= 1 && size <= sizeof value);
    for (size_t i = size; i > 0; i--) {
        out[i - 1] = (uint8_t)value;
        value >>= 8;
    }
}

uint64_t bytes_read_big(const uint8_t *data, size_t size) {
    assert(size >= 1 && size <= sizeof(uint64_t));
    uint64_t value = 0;
    for (; size >= 4; size -= 4, data += 4) { /* Compilers make one load of these. */
        value = value << 32 | ((uint32_t)data[0] << 24 | (uint32_t)data[1] << 16 | (uint32_t)data[2] << 8 | data[3]);
    }
    for (; size > 0; size--) {
        value = value << 8 | *data++;
    }
    return value;
}
