/* The journal as JSON. Each call returns a new reference. */
#ifndef DESCRIBE_CHANGE_H
#define DESCRIBE_CHANGE_H

#include <jansson.h>

#include "revert.h"

json_t *describe_change(const content *base, const journal_entry *entry, const journal_change *change);
json_t *describe_finding(const revert_finding *finding);

#endif
