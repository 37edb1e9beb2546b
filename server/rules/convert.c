/* Between Lua's values and the server's. */
#include "rulebook.h"

#include <math.h>
#include <string.h>

#define STEPS_PER_ITEM 5
#define STEPS_PER_POSE 50
#define STACK_PER_LEVEL 8

void convert_push_value(lua_State *lua, terrane_value value) {
    vm_charge(lua, STEPS_PER_ITEM);
    luaL_checkstack(lua, STACK_PER_LEVEL, NULL);
    switch (value.type) {
    case TERRANE_NIL:
        lua_pushnil(lua);
        break;
    case TERRANE_FLAG:
        lua_pushboolean(lua, value.as.flag);
        break;
    case TERRANE_INTEGER:
        lua_pushinteger(lua, value.as.integer);
        break;
    case TERRANE_NUMBER:
        lua_pushnumber(lua, value.as.number);
        break;
    case TERRANE_TEXT:
        lua_pushlstring(lua, value.as.text, value.count);
        break;
    case TERRANE_LIST:
        lua_createtable(lua, (int)value.count, 0);
        for (uint32_t i = 0; i < value.count; i++) {
            convert_push_value(lua, value.as.items[i]);
            lua_rawseti(lua, -2, i + 1);
        }
        break;
    case TERRANE_MAP:
        lua_createtable(lua, 0, (int)value.count);
        for (uint32_t i = 0; i < value.count; i++) {
            convert_push_value(lua, value.as.items[2 * i]);
            convert_push_value(lua, value.as.items[2 * i + 1]);
            lua_rawset(lua, -3);
        }
        break;
    }
}

static size_t count_entries(lua_State *lua, int table) {
    size_t count = 0;
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1)) {
        count++;
    }
    vm_charge(lua, STEPS_PER_ITEM * (int64_t)count);
    return count;
}

typedef struct {
    lua_State *lua;
    terrane_value *unused; /* The rest of the pool. */
    size_t bytes;          /* The least that the value takes when encoded. */
} conversion;

static void take_bytes(conversion *state, size_t bytes) {
    state->bytes += bytes;
    if (state->bytes > VALUE_MAX_BYTES) {
        vm_fail(state->lua, "a value takes more than %d bytes", VALUE_MAX_BYTES);
    }
}

static terrane_value read_text(conversion *state, int index) {
    size_t size;
    const char *text = lua_tolstring(state->lua, index, &size);
    take_bytes(state, size);
    vm_charge(state->lua, (int64_t)size / 8);
    if (!slice_is_text((slice){(const uint8_t *)text, size})) {
        vm_fail(state->lua, "text must be UTF-8 with no NUL");
    }
    return terrane_text(text);
}

static terrane_value read_value(conversion *state, int index, int depth);

static terrane_value read_table(conversion *state, int index, int depth) {
    lua_State *lua = state->lua;
    if (depth == TERRANE_MAX_VALUE_DEPTH) {
        vm_fail(lua, "a value is more than %d tables deep, or holds itself", TERRANE_MAX_VALUE_DEPTH);
    }
    luaL_checkstack(lua, STACK_PER_LEVEL, NULL);
    const int table = vm_push_contents(lua, index);
    const size_t count = count_entries(lua, table);
    const bool is_list = lua_rawgeti(lua, table, 1) != LUA_TNIL || count == 0;
    lua_pop(lua, 1);
    take_bytes(state, is_list ? count : 2 * count);
    terrane_value *items = state->unused, *pair = items;
    state->unused += is_list ? count : 2 * count;
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1)) {
        const lua_Integer number = lua_isinteger(lua, -2) ? lua_tointeger(lua, -2) : 0;
        if (is_list && number >= 1 && (size_t)number <= count) {
            items[number - 1] = read_value(state, -1, depth + 1);
        } else if (!is_list && lua_type(lua, -2) == LUA_TSTRING) {
            *pair++ = read_text(state, -2);
            *pair++ = read_value(state, -1, depth + 1);
        } else {
            vm_fail(lua, "a table must be a list with no gaps, or have only text keys; use tostring(id) as a key");
        }
    }
    lua_pop(lua, 1);
    return is_list ? terrane_list(items, (uint32_t)count) : terrane_map(items, (uint32_t)count);
}

static terrane_value read_value(conversion *state, int index, int depth) {
    lua_State *lua = state->lua;
    switch (lua_type(lua, index)) {
    case LUA_TNONE:
    case LUA_TNIL:
        return terrane_nil();
    case LUA_TBOOLEAN:
        return terrane_flag(lua_toboolean(lua, index));
    case LUA_TNUMBER:
        if (!isfinite(lua_tonumber(lua, index))) {
            vm_fail(lua, "a number must be finite");
        }
        return lua_isinteger(lua, index) ? terrane_integer(lua_tointeger(lua, index))
                                         : terrane_number(lua_tonumber(lua, index));
    case LUA_TSTRING:
        return read_text(state, index);
    case LUA_TTABLE:
        return read_table(state, index, depth);
    case LUA_TUSERDATA:
        vm_fail(lua, "an object cannot be stored or sent; use its id");
    default:
        vm_fail(lua, "a %s cannot be stored or sent", luaL_typename(lua, index));
    }
}

terrane_value convert_to_value(lua_State *lua, int index) {
    conversion state = {.lua = lua, .unused = rulebook_of(lua)->value_pool};
    return read_value(&state, index, 0);
}

/* Lua cannot tell an empty list from an empty map, or a nil entry from none, so neither counts as a change. */
static bool table_matches(lua_State *lua, int index, terrane_value value) {
    luaL_checkstack(lua, STACK_PER_LEVEL, NULL);
    const int table = vm_push_contents(lua, index);
    const bool is_map = value.type == TERRANE_MAP;
    size_t present = 0;
    bool same = true;
    for (uint32_t i = 0; i < value.count && same; i++) {
        const terrane_value item = value.as.items[is_map ? 2 * i + 1 : i];
        convert_push_value(lua, is_map ? value.as.items[2 * i] : terrane_integer(i + 1));
        present += lua_rawget(lua, table) != LUA_TNIL;
        same = convert_matches(lua, -1, item);
        lua_pop(lua, 1);
    }
    same = same && present == count_entries(lua, table);
    lua_pop(lua, 1);
    return same;
}

bool convert_matches(lua_State *lua, int index, terrane_value value) {
    index = lua_absindex(lua, index);
    if (value.type == TERRANE_LIST || value.type == TERRANE_MAP) {
        return lua_istable(lua, index) && table_matches(lua, index, value);
    }
    convert_push_value(lua, value);
    const bool same = lua_rawequal(lua, index, -1) && lua_isinteger(lua, index) == lua_isinteger(lua, -1);
    lua_pop(lua, 1);
    return same;
}

static const char *const axis_names[3] = {"x", "y", "z"};
static const char *const angle_names[3] = {"yaw", "pitch", "roll"};

static int refuse_pose_write(lua_State *lua) {
    vm_fail(lua, "a position or rotation is read-only; make a new table, and pass it to move or spawn");
}

static void push_triple(lua_State *lua, const char *const names[3], const double numbers[3]) {
    vm_charge(lua, STEPS_PER_POSE);
    lua_createtable(lua, 0, 3);
    for (int i = 0; i < 3; i++) {
        lua_pushnumber(lua, numbers[i]);
        lua_setfield(lua, -2, names[i]);
    }
    vm_freeze_table(lua, -1, refuse_pose_write);
}

void convert_push_position(lua_State *lua, terrane_position position) {
    double metres[3];
    terrane_position_metres(position, metres);
    push_triple(lua, axis_names, metres);
}

void convert_push_rotation(lua_State *lua, terrane_rotation rotation) {
    const double degrees[3] = {terrane_angle_degrees(rotation.yaw), terrane_angle_degrees(rotation.pitch),
                               terrane_angle_degrees(rotation.roll)};
    push_triple(lua, angle_names, degrees);
}

void convert_push_normal(lua_State *lua, terrane_int3 normal) {
    const double one = TERRANE_NORMAL_ONE;
    push_triple(lua, axis_names, (const double[]){normal.x / one, normal.y / one, normal.z / one});
}

/* Returns a bit for each field that is there, and leaves 0 for the others. */
static unsigned read_triple(lua_State *lua, int table, const char *const names[3], double numbers_out[3]) {
    unsigned present = 0;
    for (int i = 0; i < 3; i++) {
        const int type = lua_getfield(lua, table, names[i]);
        numbers_out[i] = lua_tonumber(lua, -1);
        if (type != LUA_TNIL && (type != LUA_TNUMBER || !isfinite(numbers_out[i]))) {
            vm_fail(lua, "'%s' must be a finite number", names[i]);
        }
        present |= type == LUA_TNIL ? 0 : 1U << i;
        lua_pop(lua, 1);
    }
    return present;
}

terrane_position convert_from_metres(lua_State *lua, double x, double y, double z) {
    terrane_position position;
    if (terrane_position_from_metres((const double[]){x, y, z}, &position) != TERRANE_OK) {
        vm_fail(lua, "(%g, %g, %g) is not a place in the world", x, y, z);
    }
    return position;
}

static terrane_position read_position(lua_State *lua, int index, bool needs_height) {
    enum { HAS_X = 1, HAS_Y = 2, HAS_Z = 4 };
    if (lua_isuserdata(lua, index)) {
        return handle_pose(lua, handle_check(lua, index)).position;
    }
    double metres[3] = {0};
    const unsigned present = lua_istable(lua, index) ? read_triple(lua, index, axis_names, metres) : 0;
    if (!(present & HAS_X) || !(present & HAS_Z)) {
        vm_fail(lua, "expected an object or a position such as { x = 1, y = 2, z = 3 }");
    }
    terrane_position position = convert_from_metres(lua, metres[0], metres[1], metres[2]);
    if (needs_height && !(present & HAS_Y)) {
        txn_ground(api_enter(lua, STEPS_PER_READ), position, &position);
        api_check_running(lua);
    }
    return position;
}

terrane_position convert_to_position(lua_State *lua, int index) {
    return read_position(lua, index, true);
}

terrane_position convert_to_centre(lua_State *lua, int index) {
    return read_position(lua, index, false);
}

/* Whether it is a table with some of these fields and no others. */
static bool read_only_triple(lua_State *lua, int index, const char *const names[3], double numbers_out[3]) {
    if (!lua_istable(lua, index)) {
        return false;
    }
    const size_t known = (size_t)__builtin_popcount(read_triple(lua, index, names, numbers_out));
    const size_t all = count_entries(lua, vm_push_contents(lua, index));
    lua_pop(lua, 1);
    return known >= all;
}

terrane_vector convert_to_vector(lua_State *lua, int index, const char *what, int max) {
    double metres[3] = {0};
    if (!read_only_triple(lua, index, axis_names, metres)) {
        vm_fail(lua, "expected %s such as { x = 1, y = 2, z = 3 }", what);
    }
    int64_t units[3];
    for (int i = 0; i < 3; i++) {
        if (fabs(metres[i]) > max) {
            vm_fail(lua, "'%s' of %s must be from -%d to %d", axis_names[i], what, max, max);
        }
        units[i] = llround(metres[i] * (double)TERRANE_UNITS_PER_M);
    }
    return (terrane_vector){units[0], units[1], units[2]};
}

terrane_rotation convert_to_rotation(lua_State *lua, int index) {
    double degrees[3] = {0};
    if (!read_only_triple(lua, index, angle_names, degrees)) {
        vm_fail(lua, "expected a rotation such as { yaw = 90, pitch = 0, roll = 0 }");
    }
    return (terrane_rotation){terrane_angle_from_degrees(degrees[0]), terrane_angle_from_degrees(degrees[1]),
                              terrane_angle_from_degrees(degrees[2])};
}

int64_t convert_to_units(lua_State *lua, int index, const char *what, int max_m) {
    const double metres = lua_type(lua, index) == LUA_TNUMBER ? lua_tonumber(lua, index) : NAN;
    if (!(metres >= 0 && metres <= max_m)) {
        vm_fail(lua, "%s must be a number from 0 to %d metres", what, max_m);
    }
    return llround(metres * (double)TERRANE_UNITS_PER_M);
}

const char *convert_to_text(lua_State *lua, int index, const char *what, size_t max_bytes) {
    size_t size = 0;
    const char *text = lua_type(lua, index) == LUA_TSTRING ? lua_tolstring(lua, index, &size) : "";
    if (size == 0 || size > max_bytes || !slice_is_text((slice){(const uint8_t *)text, size})) {
        vm_fail(lua, "%s must be text of 1 to %zu bytes", what, max_bytes);
    }
    return text;
}

const kind *convert_to_kind(lua_State *lua, int index) {
    problem why;
    const char *name = convert_to_text(lua, index, "a kind's name", NAME_MAX_BYTES);
    const kind *found = content_find_kind(rulebook_of(lua)->base, name, &why);
    if (!found) {
        vm_fail(lua, "%s", why.text);
    }
    return found;
}

static void check_option_name(lua_State *lua, const char *name, const char *owner, const char *const *known) {
    for (size_t i = 0; known[i]; i++) {
        if (strcmp(known[i], name) == 0) {
            return;
        }
    }
    suggestion search = {.misspelt = name};
    problem list = {""};
    for (size_t i = 0; known[i]; i++) {
        suggestion_consider(&search, known[i]);
        const problem so_far = list;
        problem_set(&list, "%s%s%s", so_far.text, i == 0 ? "" : known[i + 1] ? ", " : " and ", known[i]);
    }
    problem why;
    problem_set(&why, "unknown option '%s' (%s has %s)", name, owner, list.text);
    vm_fail_suggesting(lua, &why, &search);
}

bool convert_has_options(lua_State *lua, int index, const char *owner, const char *const *known) {
    if (lua_isnoneornil(lua, index)) {
        return false;
    }
    luaL_checktype(lua, index, LUA_TTABLE);
    const int options = vm_push_contents(lua, index);
    for (lua_pushnil(lua); lua_next(lua, options); lua_pop(lua, 2)) {
        check_option_name(lua, vm_push_text(lua, lua_absindex(lua, -2)), owner, known);
    }
    lua_pop(lua, 1);
    return true;
}

bool convert_flag_option(lua_State *lua, int options, const char *name) {
    if (lua_getfield(lua, options, name) != LUA_TNIL && !lua_isboolean(lua, -1)) {
        vm_fail(lua, "the option '%s' must be true or false", name);
    }
    const bool flag = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return flag;
}
