/* Reads the fields of a declaration. A reader that meets a mistake records it with its line and returns something
 * harmless, so that one pass finds them all. */
#ifndef FIELD_H
#define FIELD_H

#include "draft.h"

/* A value and the way to it. It points to its parent, so it must not outlive that. */
typedef struct field {
    draft *world;
    const declaration *call;
    const struct field *parent;
    const char *key; /* NULL for an item of a list. */
    uint32_t index;
    terrane_value value; /* Nil if it was left out. */
} field;

field field_root(draft *world, const declaration *call);
field field_get(const field *table, const char *key);
field field_entry(const field *table, uint32_t index); /* Of a list or a map. */
bool field_given(field self);

/* Returns false. */
__attribute__((format(printf, 2, 3))) bool field_blame(field self, const char *format, ...);

bool field_require(field self); /* Whether it is given. */

/* Whether it is a table of named fields. Blames each that is not in `known`, which ends in NULL. */
bool field_record(field self, const char *const *known);
#define FIELD_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Each returns how many entries can be read. */
uint32_t field_list(field self, uint32_t min_count, uint32_t max_count);
uint32_t field_map(field self, uint32_t max_count);

/* Each returns `fallback` if the field is left out or wrong. */
bool field_flag(field self, bool fallback);
int64_t field_integer(field self, int64_t min, int64_t max, int64_t fallback);
double field_number(field self, double min, double max, double fallback);
const char *field_text(field self, const char *fallback);
int field_choice(field self, const char *const *choices, int fallback);

/* The same, from metres to units and from seconds to microseconds. */
int64_t field_units(field self, double min_m, double max_m, double fallback_m);
int64_t field_coordinate_units(field self, double fallback_m);
int64_t field_duration_us(field self, double min_s); /* 0 if it is left out or wrong. */

#endif
