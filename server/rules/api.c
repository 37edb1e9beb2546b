/* The functions of the `terrane` table that handlers call. */
#include "rulebook.h"

#include "log.h"

#include <string.h>

#define MAX_LOG_LINES 32 /* From one handler or file. */
#define MAX_REFUSAL_BYTES 256
#define MAX_OBJECT_NAME_BYTES 256
#define MAX_EVENT_RADIUS_M 65536
#define STEPS_PER_CELL 200

txn *api_enter(lua_State *lua, int64_t steps) {
    txn *tx = rulebook_of(lua)->tx;
    if (!tx) {
        vm_fail(lua, "the world can be reached only from inside a handler");
    }
    vm_charge(lua, steps);
    return tx;
}

void api_check_running(lua_State *lua) {
    if (!txn_is_running(rulebook_of(lua)->tx)) {
        vm_halt(lua);
    }
}

static int api_refuse(lua_State *lua) {
    txn *tx = api_enter(lua, 0);
    txn_refuse(tx, "%s", convert_to_text(lua, 1, "a refusal", MAX_REFUSAL_BYTES));
    rulebook_of(lua)->has_refused = !txn_is_waiting(tx);
    vm_halt(lua);
}

int api_push_found(lua_State *lua, terrane_id id) {
    txn *tx = api_enter(lua, STEPS_PER_CHANGE);
    const object *thing = id ? txn_find(tx, id) : NULL;
    api_check_running(lua);
    handle_push(lua, thing);
    return 1;
}

/* An id prop that names nothing is nil, so nil finds nothing. JSON has ids as digits, which no name can be. */
static int api_object(lua_State *lua) {
    luaL_checkany(lua, 1);
    if (lua_type(lua, 1) == LUA_TSTRING) {
        const char *name = convert_to_text(lua, 1, "a name", MAX_OBJECT_NAME_BYTES);
        if (name[strspn(name, "0123456789")] != '\0') {
            return api_push_found(lua, id_placed(name));
        }
    } else {
        luaL_argexpected(lua, lua_isnil(lua, 1) || lua_isinteger(lua, 1), 1, "id or name");
    }
    const lua_Integer id = lua_tointeger(lua, 1);
    return api_push_found(lua, id > 0 ? (terrane_id)id : 0);
}

static int api_player(lua_State *lua) {
    return api_push_found(lua, id_player(convert_to_text(lua, 1, "an account", MAX_OBJECT_NAME_BYTES)));
}

object_list *api_empty_list(lua_State *lua) {
    object_list *found = &rulebook_of(lua)->found;
    found->count = 0;
    return found;
}

int api_push_list(lua_State *lua, const object_list *found) {
    api_check_running(lua);
    vm_charge(lua, 2 * STEPS_PER_READ * (int64_t)found->count);
    lua_createtable(lua, (int)found->count, 0);
    for (size_t i = 0; i < found->count; i++) {
        handle_push(lua, found->items[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int api_find(lua_State *lua) {
    const terrane_position centre = convert_to_centre(lua, 1);
    const int64_t radius_units = convert_to_units(lua, 2, "the radius", TXN_MAX_NEAR_M);
    const kind *of = lua_isnoneornil(lua, 3) ? NULL : convert_to_kind(lua, 3);
    const int64_t cells_across = 2 * radius_units / TERRANE_CELL_UNITS + 2;
    object_list *found = api_empty_list(lua);
    txn_near(api_enter(lua, STEPS_PER_CELL * cells_across * cells_across), centre, radius_units, of, found);
    return api_push_list(lua, found);
}

static void check_indexed(lua_State *lua, const char *name) {
    uint32_t kind_count;
    const kind *kinds = content_kinds(rulebook_of(lua)->base, &kind_count);
    for (uint32_t i = 0; i < kind_count; i++) {
        const prop *declared = kind_find_prop(&kinds[i], name, NULL);
        if (declared && declared->indexed) {
            return;
        }
    }
    suggestion search = {.misspelt = name};
    for (uint32_t i = 0; i < kind_count; i++) {
        for (uint32_t j = 0; j < kinds[i].prop_count; j++) {
            if (kinds[i].props[j].indexed) {
                suggestion_consider(&search, kinds[i].props[j].name);
            }
        }
    }
    problem why;
    problem_set(&why, "no kind has an indexed prop '%s'", name);
    vm_fail_suggesting(lua, &why, &search);
}

static int api_lookup(lua_State *lua) {
    txn *tx = api_enter(lua, 2 * STEPS_PER_CHANGE);
    const char *name = convert_to_text(lua, 1, "a prop's name", NAME_MAX_BYTES);
    check_indexed(lua, name);
    luaL_argexpected(lua, lua_isboolean(lua, 2) || lua_isinteger(lua, 2) || lua_type(lua, 2) == LUA_TSTRING, 2,
                     "flag, integer, id or text");
    const terrane_value value = convert_to_value(lua, 2);
    const kind *countless = content_kind_starting_with(rulebook_of(lua)->base, name, value);
    if (countless) {
        vm_fail(
            lua,
            "that value of '%s' cannot be looked up: kind '%s' has it as its initial value, or is scattered with it",
            name, countless->name);
    }
    object_list *found = api_empty_list(lua);
    txn_lookup(tx, name, value, found);
    return api_push_list(lua, found);
}

static int api_height(lua_State *lua) {
    terrane_position place = convert_from_metres(lua, luaL_checknumber(lua, 1), 0, luaL_checknumber(lua, 2));
    txn_ground(api_enter(lua, STEPS_PER_READ), place, &place);
    api_check_running(lua);
    double metres[3];
    terrane_position_metres(place, metres);
    lua_pushnumber(lua, metres[1]);
    return 1;
}

static void set_props(lua_State *lua, const object *thing, int props) {
    lua_pushcfunction(lua, vm_pairs);
    lua_pushvalue(lua, props);
    lua_call(lua, 1, 1);
    const int iterator = lua_gettop(lua), key = iterator + 1, value = iterator + 2;
    for (;;) {
        lua_settop(lua, iterator);
        lua_pushvalue(lua, iterator);
        lua_call(lua, 0, 2);
        if (lua_isnil(lua, key)) {
            return;
        }
        handle_set_prop(lua, thing, key, value);
    }
}

static int api_spawn(lua_State *lua) {
    enum { KIND = 1, POSITION, PROPS, ROTATION };
    txn *tx = api_enter(lua, 2 * STEPS_PER_CHANGE);
    const kind *of = convert_to_kind(lua, KIND);
    pose at = {.position = convert_to_position(lua, POSITION)};
    luaL_argexpected(lua, lua_isnoneornil(lua, PROPS) || lua_istable(lua, PROPS), PROPS, "table of props");
    if (!lua_isnoneornil(lua, ROTATION)) {
        at.rotation = convert_to_rotation(lua, ROTATION);
    }
    const object *thing = txn_spawn(tx, of, at);
    api_check_running(lua);
    if (lua_istable(lua, PROPS)) {
        set_props(lua, thing, PROPS);
        live_forget(lua, thing); /* One table of props may serve for many spawns. */
    }
    handle_push(lua, thing);
    return 1;
}

static int api_now(lua_State *lua) {
    lua_pushnumber(lua, (double)txn_now_us(api_enter(lua, 0)) / 1e6);
    return 1;
}

static live_table check_world_value(lua_State *lua) {
    live_table place = {0};
    const char *key = convert_to_text(lua, 1, "a key", WORLD_VALUE_MAX_KEY_BYTES);
    memcpy(place.key, key, strlen(key) + 1);
    return place;
}

static int api_get(lua_State *lua) {
    const live_table place = check_world_value(lua);
    live_push(lua, &place);
    return 1;
}

static int api_set(lua_State *lua) {
    const live_table place = check_world_value(lua);
    luaL_checkany(lua, 2);
    live_assign(lua, &place, 2);
    return 0;
}

/* The event's name is at `name_index`, and its data follows. */
static int send_event(lua_State *lua, world_event event, int name_index) {
    txn *tx = api_enter(lua, STEPS_PER_CHANGE);
    const char *name = convert_to_text(lua, name_index, "an event's name", NAME_MAX_BYTES);
    memcpy(event.name, name, strlen(name) + 1);
    event.data = convert_to_value(lua, name_index + 1);
    txn_emit(tx, &event);
    api_check_running(lua);
    return 0;
}

static int api_send(lua_State *lua) {
    const object *player = handle_check(lua, 1);
    luaL_argcheck(lua, object_kind(player) == content_player_kind(rulebook_of(lua)->base), 1, "not a player");
    return send_event(lua, (world_event){.to = EVENT_TO_PLAYER, .player_id = object_id(player)}, 2);
}

static int api_send_near(lua_State *lua) {
    world_event event = {.to = EVENT_TO_AREA, .centre = convert_to_centre(lua, 1)};
    event.radius_units = convert_to_units(lua, 2, "the radius", MAX_EVENT_RADIUS_M);
    return send_event(lua, event, 3);
}

static int api_send_all(lua_State *lua) {
    return send_event(lua, (world_event){.to = EVENT_TO_ALL}, 1);
}

static int api_emit(lua_State *lua) {
    return send_event(lua, (world_event){.to = EVENT_TO_BACKEND}, 1);
}

/* Lines are held back, so that a handler which waits for data and runs again does not log twice. */
int api_log(lua_State *lua) {
    rulebook *book = rulebook_of(lua);
    const int count = lua_gettop(lua);
    vm_charge(lua, STEPS_PER_CHANGE + STEPS_PER_READ * (int64_t)count);
    vm_push_where(lua);
    lua_pushliteral(lua, ":");
    lua_concat(lua, 2);
    for (int i = 1; i <= count; i++) {
        lua_pushliteral(lua, " ");
        vm_push_text(lua, i);
        lua_concat(lua, 3);
    }
    if (book->log_lines.count <= MAX_LOG_LINES) {
        problem line;
        problem_set(&line, "%s",
                    book->log_lines.count < MAX_LOG_LINES ? lua_tostring(lua, -1) : "(further lines are left out)");
        array_push(&book->log_lines, line);
    }
    return 0;
}

void api_flush_log(rulebook *book, bool write) {
    for (size_t i = 0; write && i < book->log_lines.count; i++) {
        log_info("%s", book->log_lines.items[i].text);
    }
    book->log_lines.count = 0;
}

const luaL_Reg api_functions[] = {
    {"refuse", api_refuse},
    {"object", api_object},
    {"player", api_player},
    {"find", api_find},
    {"lookup", api_lookup},
    {"height", api_height},
    {"raise_ground", earthmoving_raise},
    {"level_ground", earthmoving_level},
    {"reset_ground", earthmoving_reset},
    {"spawn", api_spawn},
    {"now", api_now},
    {"get", api_get},
    {"set", api_set},
    {"send", api_send},
    {"send_near", api_send_near},
    {"send_all", api_send_all},
    {"emit", api_emit},
    {"log", api_log},
    {"ray", physical_ray},
    {"overlap", physical_overlap},
    {NULL, NULL},
};
