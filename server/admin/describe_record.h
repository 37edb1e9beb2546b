/* A stored record as JSON, with no content to explain it. */
#ifndef DESCRIBE_RECORD_H
#define DESCRIBE_RECORD_H

#include <jansson.h>

#include "loose_record.h"

json_t *describe_loose_record(const loose_record *record, const char *name); /* `name` may be NULL. */

#endif
