#include "shared_values.h"

#include <string.h>

/* Where the key is, or where it would go. */
static bool find(const shared_values *values, const char *key, size_t *index_out) {
    size_t low = 0, high = values->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (strcmp(values->items[middle].key, key) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    *index_out = low;
    return low < values->count && strcmp(values->items[low].key, key) == 0;
}

terrane_value shared_values_get(const shared_values *values, const char *key) {
    size_t at;
    return find(values, key, &at) ? values->items[at].value : terrane_nil();
}

terrane_value shared_values_swap(shared_values *values, const char *key, terrane_value owned) {
    size_t at;
    if (!find(values, key, &at)) {
        array_push(values, (shared_value){0});
        memmove(&values->items[at + 1], &values->items[at], (values->count - 1 - at) * sizeof(shared_value));
        values->items[at] = (shared_value){.key = memory_copy_text(key)};
    }
    const terrane_value old = values->items[at].value;
    values->items[at].value = owned;
    if (owned.type == TERRANE_NIL) {
        free(values->items[at].key);
        memmove(&values->items[at], &values->items[at + 1], (--values->count - at) * sizeof(shared_value));
    }
    return old;
}

void shared_values_free(shared_values *values) {
    for (size_t i = 0; i < values->count; i++) {
        free(values->items[i].key);
        terrane_value_free(&values->items[i].value);
    }
    array_free(values);
}
