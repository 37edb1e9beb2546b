/* Allocations that are all freed at once. */
#ifndef POOL_H
#define POOL_H

#include "support/memory.h"
#include "terrane/value.h"

/* All zero is empty. */
typedef struct {
    ARRAY(void *) blocks;
    ARRAY(terrane_value) values;
} pool;

__attribute__((returns_nonnull)) void *pool_zeroed(pool *owner, size_t count, size_t size);
__attribute__((returns_nonnull)) const char *pool_text(pool *owner, const char *text);
terrane_value pool_value(pool *owner, terrane_value value); /* A deep copy. */
void pool_free(pool *owner);

#endif
