#include "pool.h"

void *pool_zeroed(pool *owner, size_t count, size_t size) {
    void *block = memory_zeroed(count > 0 ? count : 1, size);
    array_push(&owner->blocks, block);
    return block;
}

const char *pool_text(pool *owner, const char *text) {
    char *copy = memory_copy_text(text);
    array_push(&owner->blocks, copy);
    return copy;
}

terrane_value pool_value(pool *owner, terrane_value value) {
    const terrane_value copy = terrane_value_copy(value);
    array_push(&owner->values, copy);
    return copy;
}

void pool_free(pool *owner) {
    for (size_t i = 0; i < owner->blocks.count; i++) {
        free(owner->blocks.items[i]);
    }
    for (size_t i = 0; i < owner->values.count; i++) {
        terrane_value_free(&owner->values.items[i]);
    }
    array_free(&owner->blocks);
    array_free(&owner->values);
}
