/* Values as JSON that reads back exactly, also after a tool that keeps every number in a double. An integer past 2^53,
 * as every id is, becomes {"$int": "DIGITS"}, and a map that could be taken for that is wrapped in {"$map": ...}. */
#ifndef JSON_VALUE_H
#define JSON_VALUE_H

#include <jansson.h>

#include "problem.h"
#include "terrane/value.h"

json_t *json_of_value(terrane_value value);
bool json_to_value(const json_t *item, terrane_value *copy_out, problem *why); /* Free the copy. */

/* For a field that is always an integer: a number, or past 2^53 a string of digits. Either is read. */
json_t *json_of_integer(int64_t integer);
bool json_to_integer(const json_t *item, const char *name, int64_t min, int64_t max, int64_t *out, problem *why);

/* Reads the fields of an object as json_unpack does. End `format` in "!}", so that a misspelt field is a mistake. */
bool json_to_fields(const json_t *item, problem *why, const char *format, ...);

#endif
