/* An object in a script. It holds the id, and every read looks at the bot's present view. */
#ifndef HANDLE_H
#define HANDLE_H

#include <lua.h>

#include "terrane/client.h"

typedef struct {
    terrane_id id;
    terrane_position position; /* As it was last read, for when it has left the view. */
    terrane_rotation rotation;
    char kind[TERRANE_MAX_NAME_BYTES + 1], name[TERRANE_MAX_ACCOUNT_BYTES + 1];
} handle;

void handle_open(lua_State *lua);
void handle_push(lua_State *lua, const terrane_object *object); /* Nil for NULL. */
handle *handle_test(lua_State *lua, int index);                 /* NULL for anything else. */
terrane_position handle_position(lua_State *lua, int index);

/* From an object, an integer, or the decimal text of an admin reply. 0 for anything else. */
terrane_id handle_to_id(lua_State *lua, int index);

#endif
