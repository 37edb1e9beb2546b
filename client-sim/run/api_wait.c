/* Waiting: for time, a condition, an event, the other bots, or a new connection. */
#include <string.h>

#include "api.h"
#include "convert.h"

#define DEFAULT_TIMEOUT_S 10

enum { SUBJECT = 1, TIMEOUT, DEADLINE };

static void push_deadline(lua_State *lua) {
    lua_settop(lua, TIMEOUT);
    if (lua_isnil(lua, TIMEOUT)) {
        lua_pushinteger(lua, DEFAULT_TIMEOUT_S);
        lua_replace(lua, TIMEOUT);
    }
    lua_pushinteger(lua, bot_of(lua)->all->now_us + convert_to_duration_us(lua, TIMEOUT));
}

static bool is_past_deadline(lua_State *lua) {
    return bot_of(lua)->all->now_us >= lua_tointeger(lua, DEADLINE);
}

static int return_nothing(lua_State *lua, int status, lua_KContext context) {
    (void)lua, (void)status, (void)context;
    return 0;
}

static int ask_condition(lua_State *lua, int status, lua_KContext context);

static int judge_condition(lua_State *lua, int status, lua_KContext context) {
    (void)status;
    if (lua_toboolean(lua, -1)) {
        return 1;
    }
    lua_pop(lua, 1);
    if (is_past_deadline(lua)) {
        return api_push_refusal(lua, lua_pushfstring(lua, "not true within %s s", lua_tostring(lua, TIMEOUT)));
    }
    return api_pause(lua, TERRANE_TICK_US, context, ask_condition);
}

static int ask_condition(lua_State *lua, int status, lua_KContext context) {
    lua_pushvalue(lua, SUBJECT);
    lua_callk(lua, 0, 1, context, judge_condition); /* The condition may wait too. */
    return judge_condition(lua, status, context);
}

int api_wait(lua_State *lua) {
    if (lua_isfunction(lua, SUBJECT)) {
        push_deadline(lua);
        return ask_condition(lua, LUA_OK, 0);
    }
    luaL_argexpected(lua, lua_isnumber(lua, SUBJECT), SUBJECT, "seconds or a function");
    return api_pause(lua, convert_to_duration_us(lua, SUBJECT), 0, return_nothing);
}

static int await_event(lua_State *lua, int status, lua_KContext context) {
    (void)status;
    bot *self = bot_of(lua);
    const char *name = lua_tostring(lua, SUBJECT);
    for (size_t i = 0; i < self->events.count; i++) {
        if (strcmp(self->events.items[i].name, name) == 0) {
            api_push_success(lua, self->events.items[i].data);
            bot_forget_event(self, i);
            return 1;
        }
    }
    if (is_past_deadline(lua)) {
        return api_push_refusal(lua, lua_pushfstring(lua, "no '%s' within %s s", name, lua_tostring(lua, TIMEOUT)));
    }
    return api_pause(lua, 0, context, await_event);
}

int api_receive(lua_State *lua) {
    luaL_checkstring(lua, SUBJECT);
    push_deadline(lua);
    return await_event(lua, LUA_OK, 0);
}

static int push_shared_values(lua_State *lua, int status, lua_KContext context) {
    (void)status, (void)context;
    const crowd *all = bot_of(lua)->all;
    lua_newtable(lua);
    for (uint32_t i = 0; i < all->count; i++) {
        convert_push_value(lua, all->bots[i].shared);
        lua_rawseti(lua, -2, i + 1);
    }
    return 1;
}

int api_sync(lua_State *lua) {
    bot *self = bot_of(lua);
    lua_settop(lua, 1);
    const terrane_value value = convert_to_value(lua, 1);
    if (lua_isyieldable(lua)) {
        self->to_share = terrane_value_copy(value);
        self->stage = BOT_SYNCING;
    }
    return api_pause(lua, 0, 0, push_shared_values);
}

/* No bot has a turn until the new ones are in. */
int api_need(lua_State *lua) {
    crowd *all = bot_of(lua)->all;
    const lua_Integer count = luaL_checkinteger(lua, 1);
    if (count < 1 || count > all->def->count + CROWD_MAX_RECRUITS) {
        return luaL_error(lua, "a script can need from 1 bot to %d more than --bots gives", CROWD_MAX_RECRUITS);
    }
    if (count <= all->count) {
        return 0;
    }
    crowd_grow(all, (uint32_t)count);
    for (const bot *each = all->bots; each < all->bots + all->count; each++) {
        if (each->lua) {
            api_set_count(each->lua, all->count);
        }
    }
    return api_pause(lua, 0, 0, return_nothing);
}

typedef enum { LEAVE_QUIT, LEAVE_CRASH, LEAVE_DROP } way_to_leave;

static int await_arrival(lua_State *lua, int status, lua_KContext context) {
    (void)status;
    return bot_of(lua)->is_arriving ? api_pause(lua, 0, context, await_arrival) : 0;
}

int api_reconnect(lua_State *lua) {
    static const char *const ways[] = {[LEAVE_QUIT] = "quit", [LEAVE_CRASH] = "crash", [LEAVE_DROP] = "drop", NULL};
    bot *self = bot_of(lua);
    const way_to_leave way = (way_to_leave)luaL_checkoption(lua, 1, ways[LEAVE_QUIT], ways);
    if (lua_isyieldable(lua)) {
        self->all->result->reconnects++;
        if (way != LEAVE_QUIT) {
            bot_cut_connection(self);
        }
        if (way != LEAVE_DROP) {
            bot_connect(self);
        }
    }
    return api_pause(lua, 0, 0, await_arrival);
}
