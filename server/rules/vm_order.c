/* next, pairs and table.sort with one order in every run. Lua's own depend on addresses and on the clock. */
#include "vm.h"

#include "support/bytes.h"

#define STEPS_PER_COMPARISON 4

typedef enum { KEY_INTEGER, KEY_NUMBER, KEY_TEXT, KEY_FLAG, KEY_USERDATA } key_class;

typedef struct {
    key_class class;
    lua_Integer integer; /* Also a flag's or a userdata's rank. */
    double number;
    slice text;
    lua_Integer slot; /* Where pairs keeps the key itself. */
} sort_key;

static sort_key read_key(lua_State *lua, int index) {
    sort_key key = {0};
    switch (lua_type(lua, index)) {
    case LUA_TNUMBER:
        return lua_isinteger(lua, index) ? (sort_key){.class = KEY_INTEGER, .integer = lua_tointeger(lua, index)}
                                         : (sort_key){.class = KEY_NUMBER, .number = lua_tonumber(lua, index)};
    case LUA_TSTRING:
        key.class = KEY_TEXT;
        key.text.data = (const uint8_t *)lua_tolstring(lua, index, &key.text.size);
        return key;
    case LUA_TBOOLEAN:
        return (sort_key){.class = KEY_FLAG, .integer = lua_toboolean(lua, index)};
    case LUA_TUSERDATA:
        return (sort_key){.class = KEY_USERDATA, .integer = (lua_Integer) * (vm_rank *)lua_touserdata(lua, index)};
    default:
        vm_fail(lua, "cannot go through a table that has a %s as a key, since it has no fixed order",
                luaL_typename(lua, index));
    }
}

static int compare_keys(const void *left, const void *right) {
    const sort_key *a = left, *b = right;
    if (a->class != b->class) {
        return a->class < b->class ? -1 : 1;
    }
    if (a->class == KEY_TEXT) {
        return slice_compare(a->text, b->text);
    }
    if (a->class == KEY_NUMBER) {
        return (a->number > b->number) - (a->number < b->number);
    }
    return (a->integer > b->integer) - (a->integer < b->integer);
}

static void charge_for_sorting(lua_State *lua, lua_Integer count) {
    for (lua_Integer left = count; left > 0; left /= 2) {
        vm_charge(lua, count);
    }
}

int vm_next(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 2);
    const bool from_start = lua_isnil(lua, 2);
    const sort_key after = from_start ? (sort_key){0} : read_key(lua, 2);
    const int contents = vm_push_contents(lua, 1);
    lua_pushnil(lua);
    const int least = lua_gettop(lua);
    sort_key least_key = {0};
    for (lua_pushnil(lua); lua_next(lua, contents); lua_pop(lua, 1)) {
        vm_charge(lua, STEPS_PER_COMPARISON);
        const sort_key key = read_key(lua, -2);
        if ((from_start || compare_keys(&key, &after) > 0) &&
            (lua_isnil(lua, least) || compare_keys(&key, &least_key) < 0)) {
            least_key = key;
            lua_copy(lua, -2, least);
        }
    }
    if (lua_isnil(lua, least)) {
        return 1;
    }
    lua_pushvalue(lua, least);
    lua_rawget(lua, contents);
    return 2;
}

typedef struct {
    size_t count, visited;
    sort_key keys[];
} key_order;

/* Upvalues: the table's contents, its keys by slot, and their key_order. Skips what was removed on the way. */
static int next_pair(lua_State *lua) {
    key_order *order = lua_touserdata(lua, lua_upvalueindex(3));
    while (order->visited < order->count) {
        lua_rawgeti(lua, lua_upvalueindex(2), order->keys[order->visited++].slot);
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, lua_upvalueindex(1)) != LUA_TNIL) {
            return 2;
        }
        lua_pop(lua, 2);
    }
    lua_pushnil(lua);
    return 1;
}

int vm_pairs(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    const int contents = vm_push_contents(lua, 1);
    lua_newtable(lua);
    const int keys = lua_gettop(lua);
    lua_Integer count = 0;
    for (lua_pushnil(lua); lua_next(lua, contents);) {
        lua_copy(lua, -2, -1);
        lua_rawseti(lua, keys, ++count);
    }
    vm_charge(lua, STEPS_PER_COMPARISON * count);
    charge_for_sorting(lua, count);
    key_order *order = lua_newuserdatauv(lua, sizeof *order + (size_t)count * sizeof(sort_key), 0);
    *order = (key_order){.count = (size_t)count};
    for (lua_Integer slot = 1; slot <= count; slot++) {
        lua_rawgeti(lua, keys, slot);
        order->keys[slot - 1] = read_key(lua, -1);
        order->keys[slot - 1].slot = slot;
        lua_pop(lua, 1);
    }
    qsort(order->keys, order->count, sizeof(sort_key), compare_keys);
    lua_pushcclosure(lua, next_pair, 3);
    return 1;
}

enum { SORT_LIST = 1, SORT_LESS, SORT_SPARE };

static bool goes_before(lua_State *lua, lua_Integer a, lua_Integer b) {
    vm_charge(lua, STEPS_PER_COMPARISON);
    lua_pushvalue(lua, SORT_LESS);
    lua_rawgeti(lua, SORT_SPARE, a);
    lua_rawgeti(lua, SORT_SPARE, b);
    if (lua_isnil(lua, SORT_LESS)) {
        lua_pushboolean(lua, lua_compare(lua, -2, -1, LUA_OPLT));
    } else {
        lua_call(lua, 2, 1);
    }
    const bool before = lua_toboolean(lua, -1);
    lua_settop(lua, SORT_SPARE);
    return before;
}

/* Merges the sorted runs [first, middle) and [middle, end). */
static void merge_runs(lua_State *lua, lua_Integer first, lua_Integer middle, lua_Integer end) {
    for (lua_Integer i = first; i < end; i++) {
        lua_geti(lua, SORT_LIST, i);
        lua_rawseti(lua, SORT_SPARE, i);
    }
    lua_Integer left = first, right = middle;
    for (lua_Integer i = first; i < end; i++) {
        const bool take_right = left == middle || (right < end && goes_before(lua, right, left));
        lua_rawgeti(lua, SORT_SPARE, take_right ? right++ : left++);
        lua_seti(lua, SORT_LIST, i);
    }
}

int vm_sort(lua_State *lua) {
    luaL_checktype(lua, SORT_LIST, LUA_TTABLE);
    lua_settop(lua, SORT_LESS);
    luaL_argexpected(lua, lua_isnil(lua, SORT_LESS) || lua_isfunction(lua, SORT_LESS), SORT_LESS, "function");
    const lua_Integer count = luaL_len(lua, SORT_LIST);
    charge_for_sorting(lua, count);
    lua_createtable(lua, (int)count, 0);
    for (lua_Integer width = 1; width < count; width *= 2) {
        for (lua_Integer first = 1; first + width <= count; first += 2 * width) {
            const lua_Integer end = first + 2 * width;
            merge_runs(lua, first, first + width, end <= count ? end : count + 1);
        }
    }
    return 0;
}
