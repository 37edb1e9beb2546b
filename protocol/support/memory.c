#include "support/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define FIRST_ARRAY_CAPACITY 4

__attribute__((noreturn)) static void run_out(size_t count, size_t size) {
    fprintf(stderr, "terrane: out of memory for %zu items of %zu bytes\n", count, size);
    abort();
}

/* Never 0, so that NULL from the allocator always means failure. */
static size_t block_size(size_t count, size_t size) {
    if (size != 0 && count > PTRDIFF_MAX / size) {
        run_out(count, size);
    }
    const size_t total = count * size;
    return total == 0 ? 1 : total;
}

void *memory_zeroed(size_t count, size_t size) {
    void *block = calloc(1, block_size(count, size));
    if (block == NULL) {
        run_out(count, size);
    }
    return block;
}

void *memory_resize(void *block, size_t count, size_t size) {
    void *moved = realloc(block, block_size(count, size));
    if (moved == NULL) {
        run_out(count, size);
    }
    return moved;
}

void *memory_copy(const void *data, size_t size) {
    void *copy = memory_resize(NULL, size, 1);
    if (size > 0) {
        memcpy(copy, data, size);
    }
    return copy;
}

char *memory_copy_text(const char *text) {
    return memory_copy(text, strlen(text) + 1);
}

bool memory_is_zero(const void *data, size_t size) {
    const uint8_t *bytes = data;
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

void *array_grow(void *items, size_t count, size_t *capacity, size_t item_size) {
    if (count < *capacity) {
        return items;
    }
    if (count >= PTRDIFF_MAX) {
        run_out(count, item_size);
    }
    size_t grown = *capacity == 0 ? FIRST_ARRAY_CAPACITY : *capacity;
    while (grown <= count) {
        grown *= 2;
    }
    *capacity = grown;
    return memory_resize(items, grown, item_size);
}
