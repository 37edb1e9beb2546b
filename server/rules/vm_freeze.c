/* Keeps state from outliving a call, which a rollback could not undo.
 *
 * A frozen table is emptied into a hidden one that its metatable reads from, so that every write reaches __newindex.
 * Lua cannot trap a write to a captured local, so those are compared with a copy after each call. */
#include "vm.h"

#include <math.h>

#define CONTENTS_SLOT 1 /* In a frozen table's metatable. */

bool vm_is_frozen(lua_State *lua, int table) {
    if (!lua_getmetatable(lua, table)) {
        return false;
    }
    const bool frozen = lua_rawgeti(lua, -1, CONTENTS_SLOT) == LUA_TTABLE;
    lua_pop(lua, 2);
    return frozen;
}

int vm_push_contents(lua_State *lua, int table) {
    if (vm_is_frozen(lua, table)) {
        lua_getmetatable(lua, table);
        lua_rawgeti(lua, -1, CONTENTS_SLOT);
        lua_remove(lua, -2);
    } else {
        lua_pushvalue(lua, table);
    }
    return lua_gettop(lua);
}

static int frozen_length(lua_State *lua) {
    lua_pushinteger(lua, (lua_Integer)lua_rawlen(lua, vm_push_contents(lua, 1)));
    return 1;
}

/* Calls a table's own __index function with that table, never with its hidden contents. */
static int call_own_index(lua_State *lua) {
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_pushvalue(lua, lua_upvalueindex(2));
    lua_pushvalue(lua, 2);
    lua_call(lua, 2, 1);
    return 1;
}

static void pass_on_own_index(lua_State *lua, int table, int contents) {
    const int type = luaL_getmetafield(lua, table, "__index");
    if (type == LUA_TNIL) {
        return;
    }
    if (type == LUA_TFUNCTION) {
        lua_pushvalue(lua, table);
        lua_pushcclosure(lua, call_own_index, 2);
    }
    lua_createtable(lua, 0, 1);
    lua_insert(lua, -2);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, contents);
}

void vm_freeze_table(lua_State *lua, int table, lua_CFunction on_write) {
    table = lua_absindex(lua, table);
    lua_createtable(lua, (int)lua_rawlen(lua, table), 4);
    const int contents = lua_gettop(lua);
    for (lua_pushnil(lua); lua_next(lua, table);) {
        lua_pushvalue(lua, -2);
        lua_insert(lua, -2);
        lua_rawset(lua, contents);
        lua_pushvalue(lua, -1);
        lua_pushnil(lua);
        lua_rawset(lua, table);
    }
    pass_on_own_index(lua, table, contents);
    if (!lua_getmetatable(lua, table)) {
        lua_createtable(lua, 1, 4);
        lua_pushboolean(lua, false);
        lua_setfield(lua, -2, "__metatable");
    }
    lua_pushvalue(lua, contents);
    lua_rawseti(lua, -2, CONTENTS_SLOT);
    lua_pushvalue(lua, contents);
    lua_setfield(lua, -2, "__index");
    lua_pushcfunction(lua, on_write);
    lua_setfield(lua, -2, "__newindex");
    lua_pushcfunction(lua, frozen_length);
    lua_setfield(lua, -2, "__len");
    lua_setmetatable(lua, table);
    lua_pop(lua, 1);
}

static int refuse_write(lua_State *lua) {
    vm_fail(lua,
            "cannot set '%s': globals and the tables made while loading are frozen; use a local, a prop or terrane.set",
            vm_push_text(lua, 2));
}

/* A breadth-first walk, since a chain of tables may be longer than the C stack allows. */
typedef struct {
    lua_State *lua;
    int seen, queue; /* Stack indexes of a set and a list. */
    lua_Integer queued;
} walk;

static bool see_first_time(walk *state, const void *identity) {
    const bool first = lua_rawgetp(state->lua, state->seen, identity) == LUA_TNIL;
    lua_pushboolean(state->lua, true);
    lua_rawsetp(state->lua, state->seen, identity);
    lua_pop(state->lua, 1);
    return first;
}

static void enqueue(walk *state, int index) {
    lua_State *lua = state->lua;
    if ((lua_istable(lua, index) || lua_isfunction(lua, index)) && see_first_time(state, lua_topointer(lua, index))) {
        lua_pushvalue(lua, index);
        lua_rawseti(lua, state->queue, ++state->queued);
    }
}

static void enqueue_entries(walk *state, int table) {
    for (lua_pushnil(state->lua); lua_next(state->lua, table); lua_pop(state->lua, 1)) {
        enqueue(state, -2);
        enqueue(state, -1);
    }
}

static void visit_table(walk *state, int table) {
    enqueue_entries(state, table);
    if (lua_getmetatable(state->lua, table)) {
        enqueue_entries(state, lua_gettop(state->lua));
    }
    vm_freeze_table(state->lua, table, refuse_write);
}

static void save_local(lua_State *lua, int function, int number) {
    vm *machine = vm_of(lua);
    if (!lua_checkstack(machine->saved_locals, 2 + LUA_MINSTACK)) {
        vm_fail(lua, "the rules have too many file-level locals");
    }
    lua_pushvalue(lua, function);
    lua_getupvalue(lua, function, number);
    lua_xmove(lua, machine->saved_locals, 2);
    array_push(&machine->upvalue_numbers, number);
}

static void visit_function(walk *state, int function) {
    lua_State *lua = state->lua;
    for (int number = 1; lua_getupvalue(lua, function, number); number++) {
        if (!lua_iscfunction(lua, function)) {
            enqueue(state, -1);
            if (see_first_time(state, lua_upvalueid(lua, function, number))) {
                save_local(lua, function, number);
            }
        } else if (lua_isuserdata(lua, -1)) {
            vm_fail(lua, "an iterator from pairs or gmatch is kept after loading; make it inside the handler");
        }
        lua_pop(lua, 1);
    }
}

void vm_freeze_all(lua_State *lua, int roots) {
    roots = lua_absindex(lua, roots);
    vm_of(lua)->saved_locals = lua_newthread(lua);
    luaL_ref(lua, LUA_REGISTRYINDEX);
    lua_newtable(lua);
    lua_newtable(lua);
    walk state = {.lua = lua, .seen = lua_gettop(lua) - 1, .queue = lua_gettop(lua)};
    enqueue_entries(&state, roots);
    lua_pushglobaltable(lua);
    enqueue(&state, -1);
    lua_pushliteral(lua, "");
    luaL_getmetafield(lua, -1, "__index"); /* The string library, even if no global names it any more. */
    enqueue(&state, -1);
    for (lua_Integer i = 1; i <= state.queued; i++) {
        lua_settop(lua, state.queue);
        if (lua_rawgeti(lua, state.queue, i) == LUA_TTABLE) {
            visit_table(&state, state.queue + 1);
        } else {
            visit_function(&state, state.queue + 1);
        }
    }
    lua_settop(lua, state.seen - 1);
}

/* Stricter than ==, for which 1 is 1.0 and 0.0 is -0.0, and kinder to NaN. */
static bool is_same(lua_State *lua, int a, int b) {
    if (lua_type(lua, a) != LUA_TNUMBER) {
        return lua_rawequal(lua, a, b);
    }
    if (lua_isinteger(lua, a)) {
        return lua_isinteger(lua, b) && lua_rawequal(lua, a, b);
    }
    const double x = lua_tonumber(lua, a), y = lua_tonumber(lua, b);
    return lua_type(lua, b) == LUA_TNUMBER && !lua_isinteger(lua, b) && !signbit(x) == !signbit(y) &&
           (x == y || (isnan(x) && isnan(y)));
}

bool vm_restore_locals(vm *machine, problem *why) {
    lua_State *saved = machine->saved_locals;
    bool unchanged = true;
    for (size_t i = 0; i < machine->upvalue_numbers.count; i++) {
        const int function = 2 * (int)i + 1, value = function + 1, number = machine->upvalue_numbers.items[i];
        const char *name = lua_getupvalue(saved, function, number);
        if (!is_same(saved, -1, value)) {
            unchanged = problem_set(
                why, "changed '%s', a local that outlives the handler; keep it in a prop or with terrane.set", name);
            lua_pushvalue(saved, value);
            lua_setupvalue(saved, function, number);
        }
        lua_pop(saved, 1);
    }
    return unchanged;
}
