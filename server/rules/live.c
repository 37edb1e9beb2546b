/* Reads and writes props and world-wide values. A list or map stays one Lua table for the whole handler, and is stored
 * when the handler ends if it has changed, so `table.insert(chest.items, item)` does what it seems to. */
#include "rulebook.h"

#include <string.h>

/* The table of place i is at index i in TABLE_LIVE, or nil if Lua holds none. Returns the count if there is no place.
 */
static size_t find_place(lua_State *lua, const live_table *place) {
    const rulebook *book = rulebook_of(lua);
    size_t i = 0;
    for (; i < book->live.count; i++) {
        const live_table *other = &book->live.items[i];
        if (other->thing == place->thing && other->declared == place->declared && !strcmp(other->key, place->key)) {
            break;
        }
    }
    vm_charge(lua, (int64_t)i / 8);
    return i;
}

/* Makes the value at `index` the place's table, if it is a table that can change. */
static void hold(lua_State *lua, const live_table *place, int index) {
    rulebook *book = rulebook_of(lua);
    const bool changeable = lua_istable(lua, index) && !vm_is_frozen(lua, index);
    const size_t slot = find_place(lua, place);
    if (slot == book->live.count) {
        if (!changeable) {
            return;
        }
        array_push(&book->live, *place);
    }
    const int tables = rulebook_push_table(lua, TABLE_LIVE);
    if (changeable) {
        lua_pushvalue(lua, index);
    } else {
        lua_pushnil(lua);
    }
    lua_rawseti(lua, tables, (lua_Integer)slot);
    lua_pop(lua, 1);
}

static bool push_held(lua_State *lua, size_t slot) {
    const bool held = lua_rawgeti(lua, rulebook_push_table(lua, TABLE_LIVE), (lua_Integer)slot) == LUA_TTABLE;
    lua_remove(lua, -2);
    if (!held) {
        lua_pop(lua, 1);
    }
    return held;
}

static terrane_value stored_value(const txn *tx, const live_table *place) {
    return place->thing ? txn_get(tx, place->thing, place->declared) : txn_get_value(tx, place->key);
}

static void store(lua_State *lua, const live_table *place, int index) {
    txn *tx = api_enter(lua, STEPS_PER_CHANGE);
    terrane_value value = convert_to_value(lua, index);
    problem why;
    if (!place->thing) {
        txn_set_value(tx, place->key, value);
    } else if (prop_accept(place->declared, value, &value, &why)) {
        txn_set(tx, place->thing, place->declared, value);
    } else {
        vm_fail(lua, "%s", why.text);
    }
    api_check_running(lua);
}

void live_push(lua_State *lua, const live_table *place) {
    const terrane_value value = stored_value(api_enter(lua, STEPS_PER_READ), place);
    if (value.type != TERRANE_LIST && value.type != TERRANE_MAP) {
        convert_push_value(lua, value);
    } else if (!push_held(lua, find_place(lua, place))) {
        convert_push_value(lua, value);
        hold(lua, place, lua_gettop(lua));
    }
}

void live_assign(lua_State *lua, const live_table *place, int index) {
    index = lua_absindex(lua, index);
    store(lua, place, index);
    hold(lua, place, index);
}

void live_forget(lua_State *lua, const object *thing) {
    const rulebook *book = rulebook_of(lua);
    lua_pushnil(lua);
    for (size_t i = 0; i < book->live.count; i++) {
        if (book->live.items[i].thing == thing) {
            hold(lua, &book->live.items[i], lua_gettop(lua));
        }
    }
    lua_pop(lua, 1);
}

void live_write_back(lua_State *lua) {
    rulebook *book = rulebook_of(lua);
    for (size_t i = 0; i < book->live.count; i++) {
        const live_table *place = &book->live.items[i];
        if ((place->thing && object_is_destroyed(place->thing)) || !push_held(lua, i)) {
            continue;
        }
        book->storing = place;
        if (!convert_matches(lua, -1, stored_value(book->tx, place))) {
            store(lua, place, lua_gettop(lua));
        }
        book->storing = NULL;
        lua_pop(lua, 1);
    }
}
