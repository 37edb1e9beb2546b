/* Admin commands, for setting a scene and for checking what no player sees. */
#include <string.h>

#include "api.h"
#include "handle.h"

#define STACK_PER_LEVEL 4

static void push_json(lua_State *lua, json_t *value) {
    luaL_checkstack(lua, STACK_PER_LEVEL, NULL);
    if (json_is_object(value)) {
        lua_newtable(lua);
        for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
            push_json(lua, json_object_iter_value(at));
            lua_setfield(lua, -2, json_object_iter_key(at));
        }
    } else if (json_is_array(value)) {
        lua_newtable(lua);
        for (size_t i = 0; i < json_array_size(value); i++) {
            push_json(lua, json_array_get(value, i));
            lua_rawseti(lua, -2, (lua_Integer)i + 1);
        }
    } else if (json_is_string(value)) {
        lua_pushstring(lua, json_string_value(value));
    } else if (json_is_integer(value)) {
        lua_pushinteger(lua, json_integer_value(value));
    } else if (json_is_real(value)) {
        lua_pushnumber(lua, json_real_value(value));
    } else if (json_is_boolean(value)) {
        lua_pushboolean(lua, json_is_true(value));
    } else {
        lua_pushnil(lua);
    }
}

/* Text is quoted, so that it stays one word whatever it holds. */
static void push_word(lua_State *lua, int index) {
    if (handle_test(lua, index) || lua_isinteger(lua, index)) {
        const handle *thing = handle_test(lua, index);
        lua_pushfstring(lua, "%I", thing ? (lua_Integer)thing->id : lua_tointeger(lua, index));
    } else if (lua_type(lua, index) == LUA_TNUMBER) {
        char digits[32];
        snprintf(digits, sizeof digits, "%.17g", lua_tonumber(lua, index));
        lua_pushstring(lua, digits);
    } else {
        json_t *word = json_string(luaL_checkstring(lua, index));
        luaL_argcheck(lua, word, index, "text must be UTF-8");
        char *quoted = json_dumps(word, JSON_ENCODE_ANY);
        json_decref(word);
        lua_pushstring(lua, quoted);
        free(quoted);
    }
}

static int await_admin_reply(lua_State *lua, int status, lua_KContext context) {
    (void)status;
    json_t *reply = bot_of(lua)->admin_reply;
    if (!reply) {
        return api_pause(lua, 0, context, await_admin_reply);
    }
    if (!json_is_true(json_object_get(reply, "ok"))) {
        return api_push_refusal(lua, json_string_value(json_object_get(reply, "error")));
    }
    push_json(lua, reply);
    return 1;
}

int api_admin(lua_State *lua) {
    bot *self = bot_of(lua);
    const int count = lua_gettop(lua);
    size_t size;
    const char *command = luaL_checklstring(lua, 1, &size);
    luaL_argcheck(lua, strcspn(command, "\r\n") == size && strspn(command, " \t") < size, 1, "expected one line");
    if (self->all->admin.socket < 0) {
        return api_push_refusal(lua, "no admin socket is known; give --admin");
    }
    lua_pushvalue(lua, 1);
    for (int i = 2; i <= count; i++) {
        lua_pushliteral(lua, " ");
        push_word(lua, i);
        lua_concat(lua, 3);
    }
    if (lua_isyieldable(lua)) {
        const char *line = lua_tolstring(lua, -1, &size);
        json_decref(self->admin_reply);
        self->admin_reply = NULL;
        admin_queue_ask(&self->all->admin, (slice){(const uint8_t *)line, size}, &self->admin_reply);
    }
    return api_pause(lua, 0, 0, await_admin_reply);
}
