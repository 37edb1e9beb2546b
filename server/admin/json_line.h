/* A reply on the wire: JSON on one line. */
#ifndef JSON_LINE_H
#define JSON_LINE_H

#include <jansson.h>

#include "support/bytes.h"

/* Unlike json_dumps, which prints 0.1 as 0.10000000000000001, this gives a number only the digits that it needs to be
 * read back exactly. It adds no newline. */
void json_line_append(buffer *out, const json_t *value);

/* Unlike json_string, this takes any bytes, such as a file's name. If they are not UTF-8, only ASCII is kept. */
json_t *json_line_text(const char *text);

json_t *json_line_failure(const char *error); /* {"ok": false, "error": ...} */

#endif
