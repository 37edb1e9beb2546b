/* Looking around. */
#include <string.h>

#include "api.h"
#include "convert.h"
#include "handle.h"

typedef struct {
    const terrane_object *object;
    int64_t distance_units;
} sighting;

static int nearest_first(const void *left, const void *right) {
    const sighting *a = left, *b = right;
    if (a->distance_units != b->distance_units) {
        return a->distance_units < b->distance_units ? -1 : 1;
    }
    return (a->object->id > b->object->id) - (a->object->id < b->object->id);
}

static const terrane_kind *check_kind(lua_State *lua, int index) {
    const char *name = luaL_checkstring(lua, index);
    const terrane_world *world = terrane_client_world(bot_of(lua)->client);
    for (uint32_t i = 0; world && i < world->kind_count; i++) {
        if (strcmp(world->kinds[i].name, name) == 0) {
            return &world->kinds[i];
        }
    }
    luaL_error(lua, "this world has no kind '%s'", name);
    return NULL;
}

int api_find(lua_State *lua) {
    const terrane_client *client = bot_of(lua)->client;
    const terrane_kind *kind = lua_isnoneornil(lua, 1) ? NULL : check_kind(lua, 1);
    const int64_t radius_units = lua_isnoneornil(lua, 2) ? INT64_MAX : convert_to_units(lua, 2);
    const terrane_player me = terrane_client_player(client);

    sighting *seen = lua_newuserdatauv(lua, terrane_client_object_count(client) * sizeof *seen, 0);
    size_t count = 0, cursor = 0;
    for (const terrane_object *object; (object = terrane_client_next_object(client, &cursor));) {
        if (object->id != me.id && (!kind || object->kind == kind)) {
            seen[count] = (sighting){object, convert_flat_distance(object->position, me.confirmed.position)};
            count += seen[count].distance_units <= radius_units;
        }
    }
    qsort(seen, count, sizeof *seen, nearest_first);

    lua_createtable(lua, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        handle_push(lua, seen[i].object);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static const terrane_object *find_named(const terrane_client *client, const char *name) {
    size_t cursor = 0;
    const terrane_object *object = terrane_client_next_object(client, &cursor);
    while (object && (!object->name || strcmp(object->name, name) != 0)) {
        object = terrane_client_next_object(client, &cursor);
    }
    return object;
}

int api_object(lua_State *lua) {
    const terrane_client *client = bot_of(lua)->client;
    const bool is_text = lua_type(lua, 1) == LUA_TSTRING;
    luaL_argexpected(lua, is_text || lua_isinteger(lua, 1), 1, "id or name");
    const terrane_id id = handle_to_id(lua, 1);
    const terrane_object *object = id ? terrane_client_object(client, id) : NULL;
    handle_push(lua, !object && is_text ? find_named(client, lua_tostring(lua, 1)) : object);
    return 1;
}
