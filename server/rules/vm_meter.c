/* The instruction hook sees nothing of a C function, so each one that can run long is charged before it starts. */
#include "vm.h"

#include <string.h>

#define BYTES_PER_STEP 8
#define MATCH_TRIES_PER_STEP 16
#define MAX_RESULTS 4096 /* Passing `...` on is one instruction, however many values it holds. */

/* Costs are doubles, since an argument may ask for more than an integer holds. */
typedef double cost_function(lua_State *lua);

static double length_of(lua_State *lua, int index) {
    return lua_type(lua, index) == LUA_TSTRING ? (double)lua_rawlen(lua, index) : 0;
}

static double cost_of_reading(lua_State *lua) {
    double steps = 0;
    for (int i = lua_gettop(lua); i > 0; i--) {
        steps += 1 + length_of(lua, i) / BYTES_PER_STEP;
    }
    return steps;
}

static double cost_of_rep(lua_State *lua) {
    const double count = (double)luaL_checkinteger(lua, 2);
    if (count * (length_of(lua, 1) + length_of(lua, 3)) - length_of(lua, 3) > VM_MAX_TEXT_BYTES) {
        vm_of(lua)->state = VM_TEXT_TOO_LONG;
    }
    return count;
}

/* Also keeps addresses out of the result. */
static double cost_of_format(lua_State *lua) {
    size_t size;
    const char *format = luaL_checklstring(lua, 1, &size);
    for (size_t at = 0; at < size; at++) {
        if (format[at] == '%') {
            at += 1 + strspn(format + at + 1, "-+ #.0123456789");
            luaL_argcheck(lua, format[at] != 'p', 1, "rules cannot use %p");
        }
    }
    for (int i = 2; i <= lua_gettop(lua); i++) {
        if (lua_istable(lua, i) || lua_isfunction(lua, i)) {
            vm_push_text(lua, i);
            lua_replace(lua, i);
        }
    }
    return cost_of_reading(lua) + 20.0 * lua_gettop(lua);
}

/* Where the single item that starts at `at` ends: a character, an escape or a set. */
static size_t skip_item(const char *pattern, size_t size, size_t at) {
    if (pattern[at] != '[') {
        return at + (pattern[at] == '%' ? 2 : 1);
    }
    at += pattern[at + 1] == '^' ? 2 : 1;
    do {
        at += at < size && pattern[at] == '%' ? 2 : 1;
    } while (at < size && pattern[at] != ']');
    return at + 1;
}

/* The matcher cannot be interrupted, so it is charged for its worst case: k items of open length can share out n
 * characters in (n + k choose k) ways. The search for a start is one such item. A repeat that ends the pattern is not,
 * since nothing after it can fail. */
static double cost_of_pattern(lua_State *lua, bool may_anchor) {
    size_t text_size, size;
    luaL_checklstring(lua, 1, &text_size);
    const char *pattern = luaL_checklstring(lua, 2, &size);
    const bool anchored = may_anchor && pattern[0] == '^';
    double tries = anchored ? 1 : (double)text_size + 1;
    double open_items = anchored ? 0 : 1;
    for (size_t at = 0; at < size;) {
        const bool scans = pattern[at] == '%' && pattern[at + 1] && strchr("b123456789", pattern[at + 1]);
        at = scans && pattern[at + 1] == 'b' ? at + 4 : skip_item(pattern, size, at);
        const bool repeats = at < size && pattern[at] && strchr("*+-", pattern[at]);
        if (scans || (repeats && at + 1 + strspn(pattern + at + 1, ")") < size)) {
            open_items++;
            tries *= ((double)text_size + open_items) / open_items;
        }
        tries *= at < size && pattern[at] == '?' ? 2 : 1;
    }
    const double steps_per_try = (1 + ((double)size + length_of(lua, 3)) / 16) / MATCH_TRIES_PER_STEP;
    const double steps = (tries + (double)text_size) * steps_per_try + (double)size;
    if (steps > (double)vm_of(lua)->limit.steps) {
        vm_of(lua)->state = VM_OUT_OF_STEPS;
        vm_fail(lua, "this pattern could pass the instruction limit on %zu bytes; anchor it with ^, or split it",
                text_size);
    }
    return steps;
}

static double cost_of_match(lua_State *lua) {
    return cost_of_pattern(lua, true);
}

static double cost_of_gmatch(lua_State *lua) {
    return cost_of_pattern(lua, false);
}

static double cost_of_find(lua_State *lua) {
    const bool plain = lua_toboolean(lua, 4);
    return plain ? length_of(lua, 1) * (1 + length_of(lua, 2) / 64) / BYTES_PER_STEP : cost_of_match(lua);
}

static double cost_of_range(lua_State *lua, int first_index) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    const lua_Integer first = luaL_optinteger(lua, first_index, 1);
    const lua_Integer last = luaL_optinteger(lua, first_index + 1, luaL_len(lua, 1));
    return last < first ? 0 : 2 * (double)((uint64_t)last - (uint64_t)first);
}

static double cost_of_concat(lua_State *lua) {
    return cost_of_range(lua, 3);
}

static double cost_of_copying(lua_State *lua) {
    return cost_of_range(lua, 2);
}

static double cost_of_shifting(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    return 2 * ((double)luaL_len(lua, 1) - (double)luaL_checkinteger(lua, 2));
}

static double cost_of_insert(lua_State *lua) {
    return lua_gettop(lua) > 2 ? cost_of_shifting(lua) : 0;
}

static double cost_of_remove(lua_State *lua) {
    return lua_isnoneornil(lua, 2) ? 0 : cost_of_shifting(lua);
}

static const struct {
    const char *table, *name;
    cost_function *cost;
} metered[] = {
    {"_G", "tonumber", cost_of_reading},    {"string", "byte", cost_of_reading},    {"string", "find", cost_of_find},
    {"string", "format", cost_of_format},   {"string", "gmatch", cost_of_gmatch},   {"string", "gsub", cost_of_match},
    {"string", "lower", cost_of_reading},   {"string", "match", cost_of_match},     {"string", "rep", cost_of_rep},
    {"string", "reverse", cost_of_reading}, {"string", "upper", cost_of_reading},   {"table", "concat", cost_of_concat},
    {"table", "insert", cost_of_insert},    {"table", "move", cost_of_copying},     {"table", "remove", cost_of_remove},
    {"table", "unpack", cost_of_copying},   {"utf8", "codepoint", cost_of_reading}, {"utf8", "len", cost_of_reading},
    {"utf8", "offset", cost_of_reading},
};

/* Calls the original within this frame, so that its errors name the function and the line as usual. */
static int call_metered(lua_State *lua) {
    const double steps = metered[lua_tointeger(lua, lua_upvalueindex(2))].cost(lua);
    vm_charge(lua, steps <= 0 ? 0 : steps < 0x1p62 ? (int64_t)steps : INT64_MAX);
    const int results = lua_tocfunction(lua, lua_upvalueindex(1))(lua);
    if (results > MAX_RESULTS) {
        vm_fail(lua, "more than %d results", MAX_RESULTS);
    }
    return results;
}

void vm_meter_library(lua_State *lua) {
    for (size_t i = 0; i < COUNT_OF(metered); i++) {
        lua_getglobal(lua, metered[i].table);
        lua_getfield(lua, -1, metered[i].name);
        lua_pushinteger(lua, (lua_Integer)i);
        lua_pushcclosure(lua, call_metered, 2);
        lua_setfield(lua, -2, metered[i].name);
        lua_pop(lua, 1);
    }
}
