/* The part of Lua's standard library that rules get. */
#include "vm.h"

#include <lualib.h>
#include <string.h>
#include <xxhash.h>

static bool is_listed(const char *const *names, const char *name) {
    while (*names && strcmp(*names, name) != 0) {
        names++;
    }
    return *names != NULL;
}

const char *vm_push_text(lua_State *lua, int index) {
    const int type = lua_type(lua, index);
    if (type == LUA_TTABLE || type == LUA_TFUNCTION) {
        if (luaL_getmetafield(lua, index, "__tostring") == LUA_TNIL) {
            return lua_pushstring(lua, lua_typename(lua, type));
        }
        lua_pop(lua, 1);
    }
    return luaL_tolstring(lua, index, NULL);
}

static int to_string(lua_State *lua) {
    luaL_checkany(lua, 1);
    vm_push_text(lua, 1);
    return 1;
}

static int protected_call(lua_State *lua) {
    luaL_checkany(lua, 1);
    vm_charge(lua, 10);
    const bool ok = lua_pcall(lua, lua_gettop(lua) - 1, LUA_MULTRET, 0) == LUA_OK;
    if (!ok && vm_of(lua)->state != VM_RUNNING) {
        return lua_error(lua);
    }
    luaL_checkstack(lua, 1, NULL);
    lua_pushboolean(lua, ok);
    lua_insert(lua, 1);
    return lua_gettop(lua);
}

/* Gives the table a private copy of the metamethods. So none can be added later (__mode would expose the collector's
 * timing), and freezing can change one table's metatable without touching another's. */
static int set_metatable(lua_State *lua) {
    static const char *const allowed[] = {"__index",  "__call", "__tostring", "__eq",  "__lt",  "__le",
                                          "__concat", "__unm",  "__add",      "__sub", "__mul", "__div",
                                          "__idiv",   "__mod",  "__pow",      NULL};
    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_argexpected(lua, lua_isnil(lua, 2) || lua_istable(lua, 2), 2, "nil or table");
    lua_settop(lua, 2);
    if (vm_is_frozen(lua, 1) || luaL_getmetafield(lua, 1, "__metatable") == LUA_TBOOLEAN) {
        vm_fail(lua, "cannot change the metatable of a frozen table");
    }
    lua_settop(lua, 2);
    if (lua_istable(lua, 2)) {
        const int source = vm_push_contents(lua, 2);
        lua_createtable(lua, 0, 2);
        for (lua_pushnil(lua); lua_next(lua, source); lua_pop(lua, 1)) {
            vm_charge(lua, 4);
            const char *key = lua_type(lua, -2) == LUA_TSTRING ? lua_tostring(lua, -2) : "";
            if (is_listed(allowed, key)) {
                lua_pushvalue(lua, -1);
                lua_setfield(lua, source + 1, key);
            } else if (strncmp(key, "__", 2) == 0) {
                vm_fail(lua, "rules cannot use the metamethod %s", key);
            }
        }
        lua_pushvalue(lua, 2);
        lua_setfield(lua, -2, "__metatable");
    }
    lua_setmetatable(lua, 1);
    lua_settop(lua, 1);
    return 1;
}

static uint64_t draw(vm *machine) {
    const uint64_t count = machine->random_draws++;
    return XXH64(&count, sizeof count, machine->random_seed);
}

static int draw_random(lua_State *lua) {
    const int count = lua_gettop(lua);
    uint64_t bits = draw(vm_of(lua));
    if (count == 0) {
        lua_pushnumber(lua, (double)(bits >> 11) * 0x1p-53);
        return 1;
    }
    const lua_Integer low = count > 1 ? luaL_checkinteger(lua, 1) : 1;
    const lua_Integer high = luaL_checkinteger(lua, count > 1 ? 2 : 1);
    luaL_argcheck(lua, low <= high, count > 1 ? 2 : 1, "interval is empty");
    const uint64_t span = (uint64_t)high - (uint64_t)low;
    const uint64_t mask = span ? UINT64_MAX >> __builtin_clzll(span) : 0;
    while ((bits & mask) > span) {
        bits = draw(vm_of(lua));
    }
    const uint64_t chosen = (uint64_t)low + (bits & mask);
    lua_pushinteger(lua, (lua_Integer)chosen);
    return 1;
}

static int unknown_name(lua_State *lua) {
    static const char *const withheld[] = {"collectgarbage", "coroutine", "debug",   "dofile",   "io",     "load",
                                           "loadfile",       "os",        "package", "rawequal", "rawget", "rawlen",
                                           "rawset",         "warn",      "xpcall",  NULL};
    const char *prefix = lua_tostring(lua, lua_upvalueindex(1));
    suggestion search = {.misspelt = vm_push_text(lua, 2)};
    if (!*prefix && is_listed(withheld, search.misspelt)) {
        vm_fail(lua, "'%s' is not available to rules", search.misspelt);
    }
    const int contents = vm_push_contents(lua, 1);
    for (lua_pushnil(lua); lua_next(lua, contents); lua_pop(lua, 1)) {
        vm_charge(lua, 50);
        if (lua_type(lua, -2) == LUA_TSTRING) {
            suggestion_consider(&search, lua_tostring(lua, -2));
        }
    }
    problem why;
    problem_set(&why, "unknown name '%s%s'", prefix, search.misspelt);
    vm_fail_suggesting(lua, &why, &search);
}

void vm_make_strict(lua_State *lua, int table, const char *prefix) {
    table = lua_absindex(lua, table);
    lua_createtable(lua, 0, 2);
    lua_pushstring(lua, prefix);
    lua_pushcclosure(lua, unknown_name, 1);
    lua_setfield(lua, -2, "__index");
    lua_pushboolean(lua, false);
    lua_setfield(lua, -2, "__metatable");
    lua_setmetatable(lua, table);
}

typedef struct {
    const char *name, *prefix;
    lua_CFunction open;
    const char *const *kept;
} library;

/* Lists of what stays, so that a newer Lua adds nothing unseen. */
static const library libraries[] = {
    {"_G", "", luaopen_base,
     (const char *const[]){"_VERSION", "assert", "error", "getmetatable", "ipairs", "select", "tonumber", "type",
                           NULL}},
    {"math", "math.", luaopen_math,
     (const char *const[]){"abs",  "acos", "asin", "atan", "ceil",       "cos",  "deg",        "exp",  "floor",
                           "fmod", "huge", "log",  "max",  "maxinteger", "min",  "mininteger", "modf", "pi",
                           "rad",  "sin",  "sqrt", "tan",  "tointeger",  "type", "ult",        NULL}},
    {"string", "string.", luaopen_string,
     (const char *const[]){"byte", "char", "find", "format", "gmatch", "gsub", "len", "lower", "match", "rep",
                           "reverse", "sub", "upper", NULL}},
    {"table", "table.", luaopen_table,
     (const char *const[]){"concat", "insert", "move", "pack", "remove", "unpack", NULL}},
    {"utf8", "utf8.", luaopen_utf8,
     (const char *const[]){"char", "charpattern", "codepoint", "codes", "len", "offset", NULL}},
};

static void open_library(lua_State *lua, const library *wanted) {
    lua_pushcfunction(lua, wanted->open);
    lua_call(lua, 0, 1);
    const int table = lua_gettop(lua);
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1)) {
        if (!is_listed(wanted->kept, lua_tostring(lua, -2))) {
            lua_pushnil(lua);
            lua_setfield(lua, table, lua_tostring(lua, -3));
        }
    }
    vm_make_strict(lua, table, wanted->prefix);
    lua_setglobal(lua, wanted->name);
}

static void add_function(lua_State *lua, const char *table, const char *name, lua_CFunction function) {
    lua_getglobal(lua, table);
    lua_pushcfunction(lua, function);
    lua_setfield(lua, -2, name);
    lua_pop(lua, 1);
}

static void hide_string_metatable(lua_State *lua) {
    lua_pushliteral(lua, "");
    lua_getmetatable(lua, -1);
    lua_pushboolean(lua, false);
    lua_setfield(lua, -2, "__metatable");
    lua_pop(lua, 2);
}

void vm_open_library(lua_State *lua) {
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        open_library(lua, &libraries[i]);
    }
    add_function(lua, "_G", "next", vm_next);
    add_function(lua, "_G", "pairs", vm_pairs);
    add_function(lua, "_G", "pcall", protected_call);
    add_function(lua, "_G", "setmetatable", set_metatable);
    add_function(lua, "_G", "tostring", to_string);
    add_function(lua, "math", "random", draw_random);
    add_function(lua, "table", "sort", vm_sort);
    hide_string_metatable(lua);
    vm_meter_library(lua);
}
