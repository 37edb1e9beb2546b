/* Allocation that aborts when memory runs out, and arrays that grow. */
#ifndef SUPPORT_MEMORY_H
#define SUPPORT_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

__attribute__((returns_nonnull)) void *memory_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_resize(void *block, size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_copy(const void *data, size_t size);
__attribute__((returns_nonnull)) char *memory_copy_text(const char *text);
bool memory_is_zero(const void *data, size_t size);

#define CACHE_LINE_BYTES 64

/* Starts to fetch what will soon be read. With no size, `data` may be NULL. */
static inline void memory_prefetch(const void *data, size_t size) {
    for (size_t at = 0; at < size; at += CACHE_LINE_BYTES) {
        __builtin_prefetch((const char *)data + at);
    }
    if (size > 0) {
        __builtin_prefetch((const char *)data + size - 1);
    }
}

/* A growable array of `type`. All zero is empty. The macros evaluate `array` more than once. */
#define ARRAY(type)                                                                                                    \
    struct {                                                                                                           \
        __typeof__(type) *items;                                                                                       \
        size_t count, capacity;                                                                                        \
    }

/* Returns `items`, moved if need be, with room for more than `count`. */
__attribute__((returns_nonnull)) void *array_grow(void *items, size_t count, size_t *capacity, size_t item_size);

#define array_push(array, ...)                                                                                         \
    ((array)->items = array_grow((array)->items, (array)->count, &(array)->capacity, sizeof(*(array)->items)),         \
     (array)->items[(array)->count] = (__VA_ARGS__), (void)(array)->count++)

#define array_reserve(array, room)                                                                                     \
    ((void)((array)->items = array_grow((array)->items, room, &(array)->capacity, sizeof(*(array)->items))))

/* The last item takes the removed one's place. */
#define array_swap_remove(array, index)                                                                                \
    ((array)->count--, (void)((array)->items[index] = (array)->items[(array)->count]))

#define array_free(array) (free((array)->items), (array)->items = NULL, (void)((array)->count = (array)->capacity = 0))

#endif
