#include "handle.h"

#include <string.h>

#include "api.h"
#include "convert.h"

#define HANDLE_TYPE "object"

void handle_push(lua_State *lua, const terrane_object *object) {
    if (!object) {
        lua_pushnil(lua);
        return;
    }
    handle *thing = lua_newuserdatauv(lua, sizeof *thing, 0);
    *thing = (handle){.id = object->id, .position = object->position, .rotation = object->rotation};
    snprintf(thing->kind, sizeof thing->kind, "%s", object->kind->name);
    snprintf(thing->name, sizeof thing->name, "%s", object->name ? object->name : "");
    luaL_setmetatable(lua, HANDLE_TYPE);
}

handle *handle_test(lua_State *lua, int index) {
    return luaL_testudata(lua, index, HANDLE_TYPE);
}

terrane_id handle_to_id(lua_State *lua, int index) {
    const handle *thing = handle_test(lua, index);
    const lua_Integer number = lua_tointegerx(lua, index, NULL);
    return thing ? thing->id : number > 0 ? (terrane_id)number : 0;
}

/* NULL if it is out of view. */
static const terrane_object *look_at(lua_State *lua, handle *thing) {
    const terrane_object *object = terrane_client_object(bot_of(lua)->client, thing->id);
    if (object) {
        thing->position = object->position;
        thing->rotation = object->rotation;
    }
    return object;
}

terrane_position handle_position(lua_State *lua, int index) {
    handle *thing = luaL_checkudata(lua, index, HANDLE_TYPE);
    look_at(lua, thing);
    return thing->position;
}

static int measure_distance(lua_State *lua) {
    const terrane_vector way = terrane_position_subtract(handle_position(lua, 1), convert_to_position(lua, 2, true));
    lua_pushnumber(lua, convert_to_metres(terrane_vector_length(way)));
    return 1;
}

static bool has_prop(const terrane_kind *kind, const char *name) {
    for (uint32_t i = 0; i < kind->prop_count; i++) {
        if (strcmp(kind->props[i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

static int read_field(lua_State *lua) {
    handle *thing = luaL_checkudata(lua, 1, HANDLE_TYPE);
    const char *key = luaL_checkstring(lua, 2);
    const terrane_client *client = bot_of(lua)->client;
    const terrane_object *object = look_at(lua, thing);
    if (object && has_prop(object->kind, key)) {
        convert_push_value(lua, terrane_client_prop(client, object, key));
    } else if (strcmp(key, "id") == 0) {
        lua_pushinteger(lua, (lua_Integer)thing->id);
    } else if (strcmp(key, "kind") == 0) {
        lua_pushstring(lua, thing->kind);
    } else if (strcmp(key, "name") == 0) {
        lua_pushstring(lua, thing->name[0] ? thing->name : NULL);
    } else if (strcmp(key, "position") == 0) {
        convert_push_position(lua, thing->position);
    } else if (strcmp(key, "rotation") == 0) {
        convert_push_rotation(lua, thing->rotation);
    } else if (strcmp(key, "drawn_position") == 0) {
        convert_push_position(lua, object ? terrane_client_pose(client, object).position : thing->position);
    } else if (strcmp(key, "parent") == 0) {
        const terrane_id parent = object ? terrane_object_parent(object).id : 0;
        handle_push(lua, parent ? terrane_client_object(client, parent) : NULL);
    } else if (strcmp(key, "in_view") == 0) {
        lua_pushboolean(lua, object != NULL);
    } else if (strcmp(key, "distance") == 0) {
        lua_pushcfunction(lua, measure_distance);
    } else if (object) {
        return luaL_error(lua, "kind '%s' has no prop '%s' that players see", thing->kind, key);
    } else {
        lua_pushnil(lua);
    }
    return 1;
}

static int refuse_write(lua_State *lua) {
    return luaL_error(lua, "an object is read-only; change it with bot.act or bot.admin");
}

static int compare(lua_State *lua) {
    lua_pushboolean(lua, handle_to_id(lua, 1) == handle_to_id(lua, 2));
    return 1;
}

static int describe(lua_State *lua) {
    const handle *thing = luaL_checkudata(lua, 1, HANDLE_TYPE);
    if (thing->name[0]) {
        lua_pushfstring(lua, "%s %s", thing->kind, thing->name);
    } else {
        lua_pushfstring(lua, "%s %I", thing->kind, (lua_Integer)thing->id);
    }
    return 1;
}

void handle_open(lua_State *lua) {
    static const luaL_Reg methods[] = {
        {"__index", read_field},
        {"__newindex", refuse_write},
        {"__eq", compare},
        {"__tostring", describe},
        {NULL, NULL},
    };
    luaL_newmetatable(lua, HANDLE_TYPE);
    luaL_setfuncs(lua, methods, 0);
    lua_pop(lua, 1);
}
