/* The parts that an export or an import can keep. Leaving out the world is a wipe. */
#ifndef SCOPE_H
#define SCOPE_H

#include <jansson.h>

#include "disk.h"

enum { SCOPE_WORLD = 1, SCOPE_ACCOUNTS = 2, SCOPE_BANS = 4, SCOPE_VALUES = 8, SCOPE_ALL = 15 };
typedef unsigned scope_set;

bool scope_parse(const char *names, scope_set *scopes_out, problem *why); /* Between commas. NULL is all. */

/* Whether a line of a table is kept. What is kept of an account loses its ties to a world that is not. */
bool scope_filter_line(scope_set scopes, scope_set of_table, json_t *line);

#endif
