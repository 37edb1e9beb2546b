/* A Lua file as UTF-8 source, however an editor saved it. */
#ifndef SCRIPT_H
#define SCRIPT_H

#include <limits.h>
#include <lua.h>

#include "failure.h"
#include "support/bytes.h"

typedef struct {
    const char *path; /* Borrowed. */
    buffer text;
} script;

typedef struct {
    char file[PATH_MAX];
    int line; /* 0 for no place. */
} script_place;

bool script_read(script *source, const char *path, failure *why); /* Free it even if this fails. */
void script_free(script *source);

bool script_check(const script *source, script_place *place_out, failure *why); /* Its syntax. */
int script_load(const script *source, lua_State *lua);                          /* As lua_load. */

/* Makes `require` look beside the script, and nowhere else. */
void script_offer_modules(const script *source, lua_State *lua);

/* Where a suspended, failed or running thread stands. Returns `message` without the place that Lua put before it. */
const char *script_locate(lua_State *thread, const char *message, script_place *place_out);

#endif
