/* The `bot` table of a script. A call that waits is a continuation which looks again on each of the bot's turns, and
 * keeps its state on the Lua stack. */
#ifndef API_H
#define API_H

#include <lauxlib.h>

#include "bot.h"

void api_open(lua_State *lua);
void api_set_count(lua_State *lua, uint32_t count);

/* Yields until the next turn, or until `pause_us` has passed, and then goes on in `again`. */
int api_pause(lua_State *lua, int64_t pause_us, lua_KContext context, lua_KFunction again);
int api_push_refusal(lua_State *lua, const char *reason);   /* nil and the reason. */
int api_push_success(lua_State *lua, terrane_value result); /* True in place of nil. */

int api_act(lua_State *lua);
int api_admin(lua_State *lua);
int api_begin(lua_State *lua);
int api_find(lua_State *lua);
int api_move(lua_State *lua);
int api_need(lua_State *lua);
int api_object(lua_State *lua);
int api_receive(lua_State *lua);
int api_reconnect(lua_State *lua);
int api_sync(lua_State *lua);
int api_wait(lua_State *lua);
int api_walk_to(lua_State *lua);

#endif
