/* Objects as Lua sees them: fields, props and methods. */
#include "rulebook.h"

#include <math.h>
#include <string.h>

#define HANDLE_TYPE "object"

typedef struct {
    vm_rank id;
    const object *thing;
    uint64_t call_number; /* `thing` is valid only during that call. */
} handle;

void handle_push(lua_State *lua, const object *thing) {
    if (!thing) {
        lua_pushnil(lua);
        return;
    }
    const int handles = rulebook_push_table(lua, TABLE_HANDLES);
    if (lua_rawgetp(lua, handles, thing) == LUA_TNIL) {
        lua_pop(lua, 1);
        handle *made = lua_newuserdatauv(lua, sizeof *made, 0);
        *made = (handle){.id = object_id(thing), .thing = thing, .call_number = rulebook_of(lua)->call_number};
        luaL_setmetatable(lua, HANDLE_TYPE);
        lua_pushvalue(lua, -1);
        lua_rawsetp(lua, handles, thing);
    }
    lua_remove(lua, handles);
}

const object *handle_check(lua_State *lua, int index) {
    const handle *held = luaL_checkudata(lua, index, HANDLE_TYPE);
    if (held->call_number != rulebook_of(lua)->call_number) {
        vm_fail(lua, "an object was kept from an earlier handler; keep its id instead");
    }
    return held->thing;
}

pose handle_pose(lua_State *lua, const object *thing) {
    pose at = {0};
    txn_pose(api_enter(lua, STEPS_PER_READ), thing, &at);
    api_check_running(lua);
    return at;
}

const object *handle_check_self(lua_State *lua) {
    if (!lua_isuserdata(lua, 1)) {
        vm_fail(lua, "call an object's method with a colon, as in thing:destroy()");
    }
    return handle_check(lua, 1);
}

static int method_move(lua_State *lua) {
    const object *thing = handle_check_self(lua);
    pose to = {.position = convert_to_position(lua, 2)};
    to.rotation = lua_isnoneornil(lua, 3) ? handle_pose(lua, thing).rotation : convert_to_rotation(lua, 3);
    txn_move(api_enter(lua, STEPS_PER_CHANGE), thing, to);
    api_check_running(lua);
    return 0;
}

static int method_destroy(lua_State *lua) {
    const object *thing = handle_check_self(lua);
    txn_destroy(api_enter(lua, STEPS_PER_CHANGE), thing);
    api_check_running(lua);
    return 0;
}

static int method_reset(lua_State *lua) {
    const object *thing = handle_check_self(lua);
    txn_reset(api_enter(lua, STEPS_PER_CHANGE), thing);
    api_check_running(lua);
    live_forget(lua, thing);
    return 0;
}

static int method_distance(lua_State *lua) {
    const terrane_position from = handle_pose(lua, handle_check_self(lua)).position;
    const int64_t units = terrane_vector_length(terrane_position_subtract(convert_to_position(lua, 2), from));
    lua_pushnumber(lua, (double)units / (double)TERRANE_UNITS_PER_M);
    return 1;
}

static const object_timer *find_timer(const object *thing, const char *name) {
    size_t count;
    const object_timer *timers = object_timers(thing, &count);
    for (size_t i = 0; i < count; i++) {
        if (strcmp(timers[i].name, name) == 0) {
            return &timers[i];
        }
    }
    return NULL;
}

/* A name must have a handler, which catches a misspelling. One left over from earlier rules can still be reached. */
static const char *check_timer_name(lua_State *lua, const object *thing, bool may_be_left_over) {
    const char *name = convert_to_text(lua, 2, "a timer's name", NAME_MAX_BYTES);
    problem why;
    if (!register_find_timer(rulebook_of(lua), object_kind(thing), name, &why) &&
        !(may_be_left_over && find_timer(thing, name))) {
        vm_fail(lua, "%s", why.text);
    }
    return name;
}

static int method_set_timer(lua_State *lua) {
    const object *thing = handle_check_self(lua);
    const char *name = check_timer_name(lua, thing, false);
    const double delay_us = luaL_checknumber(lua, 3) * 1e6;
    luaL_argcheck(lua, delay_us >= 0, 3, "a delay must be 0 seconds or more");
    txn *tx = api_enter(lua, STEPS_PER_CHANGE);
    const int64_t due_us = delay_us < 0x1p63 ? time_add(txn_now_us(tx), llround(delay_us)) : TIME_NEVER;
    txn_set_timer(tx, thing, name, due_us, convert_to_value(lua, 4));
    api_check_running(lua);
    return 0;
}

static int method_cancel_timer(lua_State *lua) {
    const object *thing = handle_check_self(lua);
    txn_set_timer(api_enter(lua, STEPS_PER_CHANGE), thing, check_timer_name(lua, thing, true), TIME_NEVER,
                  terrane_nil());
    api_check_running(lua);
    return 0;
}

static int method_time_left(lua_State *lua) {
    const object *thing = handle_check_self(lua);
    const object_timer *timer = find_timer(thing, check_timer_name(lua, thing, true));
    if (timer) {
        lua_pushnumber(lua, fmax(0, (double)(timer->due_us - txn_now_us(api_enter(lua, STEPS_PER_READ))) / 1e6));
    } else {
        lua_pushnil(lua);
    }
    return 1;
}

static void push_id(lua_State *lua, const object *thing) {
    lua_pushinteger(lua, (lua_Integer)object_id(thing));
}

static void push_kind(lua_State *lua, const object *thing) {
    lua_pushstring(lua, object_kind(thing)->name);
}

static void push_name(lua_State *lua, const object *thing) {
    lua_pushstring(lua, object_name(thing));
}

static void push_position(lua_State *lua, const object *thing) {
    convert_push_position(lua, handle_pose(lua, thing).position);
}

static void push_rotation(lua_State *lua, const object *thing) {
    convert_push_rotation(lua, handle_pose(lua, thing).rotation);
}

static void push_scale(lua_State *lua, const object *thing) {
    lua_pushnumber(lua, (double)object_scale(thing) / SCALE_ONE);
}

static void push_destroyed(lua_State *lua, const object *thing) {
    lua_pushboolean(lua, object_is_destroyed(thing));
}

static void push_online(lua_State *lua, const object *thing) {
    lua_pushboolean(lua, object_is_online(thing));
}

typedef struct {
    const char *name;
    void (*push_field)(lua_State *lua, const object *thing);
    lua_CFunction method;
} member;

static const member members[] = {
    {"id", push_id, NULL},
    {"kind", push_kind, NULL},
    {"name", push_name, NULL},
    {"position", push_position, NULL},
    {"rotation", push_rotation, NULL},
    {"scale", push_scale, NULL},
    {"destroyed", push_destroyed, NULL},
    {"online", push_online, NULL},
    {"parent", physical_push_parent, NULL},
    {"children", physical_push_children, NULL},
    {"goal", physical_push_goal, NULL},
    {"footing", physical_push_footing, NULL},
    {"move", NULL, method_move},
    {"destroy", NULL, method_destroy},
    {"reset", NULL, method_reset},
    {"distance", NULL, method_distance},
    {"set_timer", NULL, method_set_timer},
    {"cancel_timer", NULL, method_cancel_timer},
    {"time_left", NULL, method_time_left},
    {"push", NULL, physical_push},
    {"go_to", NULL, physical_go_to},
    {"follow", NULL, physical_follow},
    {"flee", NULL, physical_flee},
    {"wander", NULL, physical_wander},
    {"stop", NULL, physical_stop},
    {"attach", NULL, physical_attach},
    {"detach", NULL, physical_detach},
};

static const member *check_member(lua_State *lua, const kind *of, const char *name) {
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        if (strcmp(members[i].name, name) == 0) {
            return &members[i];
        }
    }
    suggestion search = {.misspelt = name};
    for (uint32_t i = 0; i < of->prop_count; i++) {
        suggestion_consider(&search, of->props[i].name);
    }
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        suggestion_consider(&search, members[i].name);
    }
    problem why;
    problem_set(&why, "kind '%s' has no prop '%s'", of->name, name);
    vm_charge(lua, 1000);
    vm_fail_suggesting(lua, &why, &search);
}

/* A prop hides a member of the same name, so that a member added later breaks no world. */
static int read_field(lua_State *lua) {
    const object *thing = handle_check(lua, 1);
    const char *name = convert_to_text(lua, 2, "a prop's name", NAME_MAX_BYTES);
    const prop *declared = kind_find_prop(object_kind(thing), name, NULL);
    if (declared && object_is_destroyed(thing)) {
        /* It would read as its base value, and a chest's items would vanish unnoticed. */
        vm_fail(lua, "the %s is destroyed, so it has no '%s' any more", object_kind(thing)->name, name);
    }
    if (declared) {
        live_push(lua, &(live_table){.thing = thing, .declared = declared});
        return 1;
    }
    vm_charge(lua, STEPS_PER_READ);
    const member *found = check_member(lua, object_kind(thing), name);
    if (found->method) {
        lua_pushcfunction(lua, found->method);
    } else {
        found->push_field(lua, thing);
    }
    return 1;
}

void handle_set_prop(lua_State *lua, const object *thing, int key, int value) {
    const char *name = convert_to_text(lua, key, "a prop's name", NAME_MAX_BYTES);
    const prop *declared = kind_find_prop(object_kind(thing), name, NULL);
    if (!declared) {
        const member *found = check_member(lua, object_kind(thing), name);
        const bool is_pose = found->push_field == push_position || found->push_field == push_rotation;
        vm_fail(lua, "'%s' is read-only%s", name, is_pose ? "; use thing:move(position, rotation)" : "");
    }
    live_assign(lua, &(live_table){.thing = thing, .declared = declared}, value);
}

static int write_field(lua_State *lua) {
    handle_set_prop(lua, handle_check(lua, 1), 2, 3);
    return 0;
}

static int describe(lua_State *lua) {
    const object *thing = handle_check(lua, 1);
    lua_pushfstring(lua, "%s %I", object_kind(thing)->name, (lua_Integer)object_id(thing));
    return 1;
}

void handle_open(lua_State *lua) {
    static const luaL_Reg metamethods[] = {
        {"__index", read_field}, {"__newindex", write_field}, {"__tostring", describe}, {NULL, NULL}};
    luaL_newmetatable(lua, HANDLE_TYPE);
    luaL_setfuncs(lua, metamethods, 0);
    lua_pushboolean(lua, false);
    lua_setfield(lua, -2, "__metatable");
    lua_pop(lua, 1);
}
