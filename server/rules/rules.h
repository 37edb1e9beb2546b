/* A game's own rules, in Lua, as the world calls them. */
#ifndef RULES_H
#define RULES_H

#include "world_rules.h"

typedef struct rules rules;

/* Loads the world folder's rules. Returns NULL after adding the mistakes that it found. */
rules *rules_create(const content *base, problem_list *mistakes);
void rules_destroy(rules *game); /* Accepts NULL. */

world_rules rules_interface(rules *game); /* Stays valid across reloads. */

/* Swaps in rules from content_read_rules, or keeps the old ones and adds the mistakes. Not during a transaction. */
bool rules_reload(rules *game, const script_list *scripts, problem_list *mistakes);

void rules_trim(rules *game); /* Frees what handlers have left behind, which Lua would keep until it allocates again. */

uint64_t rules_error_count(const rules *game); /* Handlers that failed, as opposed to refusing. */

#endif
