/* Copies a Lua table into a value, so that it can be checked after its Lua state is gone. */
#ifndef TABLE_COPY_H
#define TABLE_COPY_H

#include <lua.h>

#include "pool.h"
#include "problem.h"

#define TABLE_COPY_MAX_MB 128 /* For all copies together. */

typedef struct {
    pool *memory;
    size_t copied_bytes;
} table_copier;

/* Copies the value at the top of the stack, with maps sorted by key. Never raises a Lua error. */
bool table_copy(table_copier *copier, lua_State *lua, terrane_value *copy_out, problem *why);

#endif
