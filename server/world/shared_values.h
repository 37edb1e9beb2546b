/* The world-wide values, all in memory, sorted by key. */
#ifndef SHARED_VALUES_H
#define SHARED_VALUES_H

#include "support/memory.h"
#include "terrane/value.h"

typedef struct {
    char *key;
    terrane_value value;
} shared_value;

typedef ARRAY(shared_value) shared_values;

terrane_value shared_values_get(const shared_values *values, const char *key); /* Nil if unset. */

/* Takes a copy and returns the one that it replaces. Nil removes the key. */
terrane_value shared_values_swap(shared_values *values, const char *key, terrane_value owned);

void shared_values_free(shared_values *values);

#endif
