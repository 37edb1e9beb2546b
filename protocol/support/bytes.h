/* Runs of bytes: borrowed, and owned. */
#ifndef SUPPORT_BYTES_H
#define SUPPORT_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint8_t *data;
    size_t size;
} slice;

/* All zero is empty. Set `size` to 0 to use it again. */
typedef struct {
    uint8_t *data;
    size_t size, capacity;
} buffer;

uint8_t *buffer_extend(buffer *out, size_t size); /* Returns the new bytes, unset. */
void buffer_append(buffer *out, const void *data, size_t size);
__attribute__((format(printf, 2, 3))) void buffer_print(buffer *out, const char *format, ...); /* Adds no NUL. */
slice buffer_slice(const buffer *source);
void buffer_free(buffer *out); /* Leaves it empty. */

slice slice_of_text(const char *text); /* Without its NUL. */
bool slice_equal(slice a, slice b);
bool slice_starts_with(slice whole, slice prefix);
int slice_compare(slice a, slice b); /* Byte by byte, the shorter first on a tie. */
bool slice_is_text(slice text);      /* Well-formed UTF-8 with no NUL. */

/* The bytes in the first character of `text`, or 0 if it is missing, malformed or NUL. */
size_t slice_character_size(slice text);

/* Big-endian, so that byte order is numeric order. `size` is 1 to 8. */
void bytes_write_big(uint8_t *out, uint64_t value, size_t size);
uint64_t bytes_read_big(const uint8_t *data, size_t size);

#endif
