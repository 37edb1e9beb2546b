/* Between Lua's values and the client's. Those that read raise a Lua error for what does not fit. */
#ifndef CONVERT_H
#define CONVERT_H

#include <lua.h>

#include "terrane/client.h"

void convert_push_value(lua_State *lua, terrane_value value);
void convert_push_position(lua_State *lua, terrane_position position);
void convert_push_rotation(lua_State *lua, terrane_rotation rotation);

/* A view, which lasts while the Lua value does and the holder that this pushes stays on the stack. */
terrane_value convert_to_value(lua_State *lua, int index);

/* From an object or a table. Without a `y` its height is the ground's if `needs_height`, and otherwise 0. */
terrane_position convert_to_position(lua_State *lua, int index, bool needs_height);
terrane_vector convert_to_step(lua_State *lua, int index); /* A tick's, from a velocity. */
terrane_rotation convert_to_rotation(lua_State *lua, int index);
int64_t convert_to_units(lua_State *lua, int index);       /* From metres. */
int64_t convert_to_duration_us(lua_State *lua, int index); /* From seconds. */

/* Refuses a table with any other key. `keys` ends with NULL. */
void convert_check_keys(lua_State *lua, int index, const char *const keys[], const char *what);

double convert_to_metres(int64_t units);
int64_t convert_flat_distance(terrane_position a, terrane_position b); /* Horizontal, in units. */

#endif
