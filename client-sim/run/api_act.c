/* Actions and their replies. */
#include "api.h"
#include "convert.h"
#include "handle.h"

/* Leaves what the action points into on the stack. */
static terrane_action read_action(lua_State *lua) {
    static const char *const keys[] = {"target", "position", "rotation", "arguments", NULL};
    terrane_action action = {.name = luaL_checkstring(lua, 1)};
    if (lua_isnoneornil(lua, 2)) {
        return action;
    }
    convert_check_keys(lua, 2, keys, "a request such as { target =, position =, rotation =, arguments = }");
    if (lua_getfield(lua, 2, "target") != LUA_TNIL) {
        action.target = handle_to_id(lua, -1);
        luaL_argcheck(lua, action.target != 0, 2, "'target' must be an object or an id");
    }
    if (lua_getfield(lua, 2, "position") != LUA_TNIL) {
        action.position = convert_to_position(lua, -1, true);
        action.has_pose = true;
    }
    if (lua_getfield(lua, 2, "rotation") != LUA_TNIL) {
        luaL_argcheck(lua, action.has_pose, 2, "'rotation' needs a 'position'");
        action.rotation = convert_to_rotation(lua, -1);
    }
    lua_getfield(lua, 2, "arguments");
    action.arguments = convert_to_value(lua, -1);
    return action;
}

/* Returns the action's number among all of this bot's. */
static int64_t send_action(lua_State *lua) {
    bot *self = bot_of(lua);
    const terrane_action action = read_action(lua);
    uint32_t request = 0;
    const terrane_status status = terrane_client_act(self->client, &action, &request);
    if (status == TERRANE_ERR_BUSY) {
        luaL_error(lua, "%d actions are unanswered; wait for a reply first", TERRANE_MAX_PENDING_REQUESTS);
    } else if (status == TERRANE_ERR_INVALID) {
        luaL_error(lua, "an action's name must be text of 1 to %d bytes", TERRANE_MAX_NAME_BYTES);
    } else if (status == TERRANE_ERR_RANGE) {
        luaL_error(lua, "the action '%s' is too large for one message", action.name);
    } else if (status != TERRANE_OK) {
        luaL_error(lua, "cannot send '%s': %s", action.name, terrane_status_text(status));
    }
    bot_reply *reply = &self->replies[self->action_count % BOT_MAX_REPLIES];
    terrane_value_free(&reply->result);
    reply->request = request;
    self->all->result->actions++;
    return self->action_count++;
}

static int await_reply(lua_State *lua, int status, lua_KContext number) {
    (void)status;
    const bot *self = bot_of(lua);
    if (self->action_count - number > BOT_MAX_REPLIES) {
        return luaL_error(lua, "only the replies to the last %d actions are kept", BOT_MAX_REPLIES);
    }
    const bot_reply *reply = &self->replies[number % BOT_MAX_REPLIES];
    if (reply->request != 0) {
        return api_pause(lua, 0, number, await_reply);
    }
    if (reply->done) {
        return api_push_success(lua, reply->result);
    }
    return api_push_refusal(lua, reply->result.type == TERRANE_TEXT ? reply->result.as.text : "refused");
}

int api_act(lua_State *lua) {
    return await_reply(lua, LUA_OK, (lua_KContext)send_action(lua));
}

static int finish_action(lua_State *lua) {
    return await_reply(lua, LUA_OK, (lua_KContext)lua_tointeger(lua, lua_upvalueindex(1)));
}

int api_begin(lua_State *lua) {
    lua_pushinteger(lua, send_action(lua));
    lua_pushcclosure(lua, finish_action, 1);
    return 1;
}
