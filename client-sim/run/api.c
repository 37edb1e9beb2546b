/* The table itself, and the calls that neither wait nor reach the server. */
#include "api.h"

#include "convert.h"
#include "handle.h"
#include "process.h"

int api_pause(lua_State *lua, int64_t pause_us, lua_KContext context, lua_KFunction again) {
    bot *self = bot_of(lua);
    if (!lua_isyieldable(lua)) {
        return luaL_error(lua, "a bot cannot wait here: not while a module loads, or inside a library's callback");
    }
    self->wake_us = self->all->now_us + pause_us;
    return lua_yieldk(lua, 0, context, again);
}

int api_push_refusal(lua_State *lua, const char *reason) {
    lua_pushnil(lua);
    lua_pushstring(lua, reason);
    return 2;
}

int api_push_success(lua_State *lua, terrane_value result) {
    convert_push_value(lua, result.type == TERRANE_NIL ? terrane_flag(true) : result);
    return 1;
}

static int api_expect(lua_State *lua) {
    bot *self = bot_of(lua);
    self->all->result->expectations++;
    if (lua_toboolean(lua, 1)) {
        lua_settop(lua, 1);
        return 1;
    }
    if (lua_isnoneornil(lua, 2)) {
        bot_fail(self, "expectation failed");
    } else {
        bot_fail(self, "expectation failed: %s", luaL_tolstring(lua, 2, NULL));
    }
    return bot_halt(lua);
}

static int api_log(lua_State *lua) {
    const int count = lua_gettop(lua);
    luaL_Buffer line;
    luaL_buffinit(lua, &line);
    for (int i = 1; i <= count; i++) {
        luaL_addchar(&line, ' ');
        luaL_tolstring(lua, i, NULL);
        luaL_addvalue(&line);
    }
    char *text = luaL_buffaddr(&line);
    for (size_t i = 0; i < luaL_bufflen(&line); i++) {
        if ((unsigned char)text[i] < ' ') {
            text[i] = ' '; /* Other players' text may be in it. */
        }
    }
    luaL_pushresult(&line);
    fprintf(stderr, "%s:%s\n", bot_of(lua)->account, lua_tostring(lua, -1));
    return 0;
}

static int api_now(lua_State *lua) {
    lua_pushnumber(lua, (double)terrane_client_world_time_us(bot_of(lua)->client) / (double)US_PER_S);
    return 1;
}

static int api_elapsed(lua_State *lua) {
    lua_pushnumber(lua, (double)(process_now_us() - bot_of(lua)->all->started_us) / (double)US_PER_S);
    return 1;
}

static int api_sees_all(lua_State *lua) {
    lua_pushboolean(lua, terrane_client_missing_tiles(bot_of(lua)->client) == 0);
    return 1;
}

/* Raw, since it may be another bot's state, where no script code may run now. */
void api_set_count(lua_State *lua, uint32_t count) {
    lua_getfield(lua, LUA_REGISTRYINDEX, "bot");
    lua_pushliteral(lua, "count");
    lua_pushinteger(lua, count);
    lua_rawset(lua, -3);
    lua_pop(lua, 1);
}

void api_open(lua_State *lua) {
    static const luaL_Reg calls[] = {
        {"act", api_act},
        {"admin", api_admin},
        {"begin", api_begin},
        {"elapsed", api_elapsed},
        {"expect", api_expect},
        {"find", api_find},
        {"log", api_log},
        {"move", api_move},
        {"need", api_need},
        {"now", api_now},
        {"object", api_object},
        {"receive", api_receive},
        {"reconnect", api_reconnect},
        {"sees_all", api_sees_all},
        {"sync", api_sync},
        {"wait", api_wait},
        {"walk_to", api_walk_to},
        {NULL, NULL},
    };
    const bot *self = bot_of(lua);
    handle_open(lua);
    luaL_newlib(lua, calls);
    lua_pushinteger(lua, self->index);
    lua_setfield(lua, -2, "index");
    lua_pushstring(lua, self->account);
    lua_setfield(lua, -2, "account");
    handle_push(lua, terrane_client_object(self->client, terrane_client_player(self->client).id));
    lua_setfield(lua, -2, "player");
    lua_pushvalue(lua, -1);
    lua_setfield(lua, LUA_REGISTRYINDEX, "bot");
    lua_setglobal(lua, "bot");
    api_set_count(lua, self->all->count);
    lua_register(lua, "print", api_log); /* Stdout is for the result. */
}
