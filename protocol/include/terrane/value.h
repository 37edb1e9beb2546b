/* The data that props, arguments, replies and events hold. */
#ifndef TERRANE_VALUE_H
#define TERRANE_VALUE_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TERRANE_MAX_VALUE_DEPTH 8 /* Lists and maps inside each other. */

/* Names one object for ever. It has 63 bits, and 0 is no object. In a value it is an integer. */
typedef uint64_t terrane_id;

typedef enum {
    TERRANE_NIL = 0,
    TERRANE_FLAG,
    TERRANE_INTEGER,
    TERRANE_NUMBER, /* Finite. */
    TERRANE_TEXT,   /* UTF-8 with no NUL inside and one after it. */
    TERRANE_LIST,
    TERRANE_MAP, /* Text keys, each once. */
} terrane_value_type;

/* A view that owns nothing, unless it came from terrane_value_copy. All zero is nil. */
typedef struct terrane_value {
    terrane_value_type type;
    uint32_t count; /* Bytes of a text, items of a list, or pairs of a map. */
    union {
        bool flag;
        int64_t integer;
        double number;
        const char *text;
        const struct terrane_value *items; /* A map has 2 * count: key, value, key, value. */
    } as;
} terrane_value;

terrane_value terrane_nil(void);
terrane_value terrane_flag(bool flag);
terrane_value terrane_integer(int64_t integer);
terrane_value terrane_number(double number);
terrane_value terrane_text(const char *text);
terrane_value terrane_list(const terrane_value *items, uint32_t count);
terrane_value terrane_map(const terrane_value *keys_and_values, uint32_t pair_count);

terrane_value terrane_value_get(terrane_value map, const char *key); /* Nil if absent, or if `map` is no map. */
bool terrane_value_equal(terrane_value a, terrane_value b);          /* Same type; a map's order does not count. */

terrane_value terrane_value_copy(terrane_value value); /* Deep, in one allocation, with maps sorted by key. */
void terrane_value_free(terrane_value *copy);          /* Leaves nil. */

/* A prop that changes with world time: by `step` in each `period_us`, between two limits. An integer moves in whole
 * steps at the end of each period, and a number moves smoothly. All three values have the prop's type. */
typedef struct {
    terrane_value step, min, max;
    int64_t period_us; /* 0: the prop has no rate. */
} terrane_rate;

#ifdef __cplusplus
}
#endif

#endif
