/* Values from JSON as people write it. */
#ifndef VALUE_JSON_H
#define VALUE_JSON_H

#include <jansson.h>

#include "terrane/value.h"

/* Many JSON readers keep numbers as doubles, so an integer beyond this is written as a decimal string. */
#define JSON_MAX_EXACT_INTEGER (INT64_C(1) << 53)

/* A string of digits beyond that limit, as every id is written, becomes an integer. False if it nests deeper than
 * `max_depth`. Free the copy. */
bool value_from_json(json_t *json, int max_depth, terrane_value *copy_out);

/* Every string stays text, since a platform's account or order number is a long string of digits too. */
bool value_from_json_literally(json_t *json, int max_depth, terrane_value *copy_out);

#endif
