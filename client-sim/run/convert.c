#include "convert.h"

#include <math.h>
#include <string.h>

#include "api.h"
#include "handle.h"
#include "process.h"

#define VALUE_MAX_ITEMS 2048
#define STACK_PER_LEVEL 4
#define MAX_SECONDS 1e9

static const char *const axis_names[] = {"x", "y", "z", NULL};
static const char *const angle_names[] = {"yaw", "pitch", "roll", NULL};

void convert_push_value(lua_State *lua, terrane_value value) {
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
    case TERRANE_MAP:
        lua_newtable(lua);
        for (uint32_t i = 0; i < value.count; i++) {
            const bool is_map = value.type == TERRANE_MAP;
            convert_push_value(lua, is_map ? value.as.items[2 * i] : terrane_integer(i + 1));
            convert_push_value(lua, value.as.items[is_map ? 2 * i + 1 : i]);
            lua_rawset(lua, -3);
        }
        break;
    }
}

static void push_triple(lua_State *lua, const char *const names[], const double numbers[3]) {
    lua_createtable(lua, 0, 3);
    for (int i = 0; i < 3; i++) {
        lua_pushnumber(lua, numbers[i]);
        lua_setfield(lua, -2, names[i]);
    }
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

typedef struct {
    lua_State *lua;
    int holder; /* A list of the blocks that hold the items. */
    size_t item_count;
} conversion;

static terrane_value read_value(conversion *state, int index, int depth);

static terrane_value *hold_items(conversion *state, size_t count) {
    lua_State *lua = state->lua;
    state->item_count += count;
    if (state->item_count > VALUE_MAX_ITEMS) {
        luaL_error(lua, "a value has more than %d keys and items", VALUE_MAX_ITEMS);
    }
    terrane_value *items = lua_newuserdatauv(lua, count * sizeof *items, 0);
    lua_rawseti(lua, state->holder, (lua_Integer)lua_rawlen(lua, state->holder) + 1);
    return items;
}

static terrane_value read_table(conversion *state, int table, int depth) {
    lua_State *lua = state->lua;
    if (depth == TERRANE_MAX_VALUE_DEPTH) {
        luaL_error(lua, "a value is more than %d tables deep, or holds itself", TERRANE_MAX_VALUE_DEPTH);
    }
    luaL_checkstack(lua, STACK_PER_LEVEL, NULL);
    size_t count = 0;
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1)) {
        count++;
    }
    const bool is_list = lua_rawlen(lua, table) == count;
    terrane_value *items = hold_items(state, is_list ? count : 2 * count), *pair = items;
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1)) {
        const lua_Integer number = lua_isinteger(lua, -2) ? lua_tointeger(lua, -2) : 0;
        if (is_list && number >= 1 && (size_t)number <= count) {
            items[number - 1] = read_value(state, -1, depth + 1);
        } else if (!is_list && lua_type(lua, -2) == LUA_TSTRING) {
            *pair++ = read_value(state, -2, depth + 1);
            *pair++ = read_value(state, -1, depth + 1);
        } else {
            luaL_error(lua, "a table must be a list with no gaps, or have only text keys");
        }
    }
    return is_list ? terrane_list(items, (uint32_t)count) : terrane_map(items, (uint32_t)count);
}

static terrane_value read_value(conversion *state, int index, int depth) {
    lua_State *lua = state->lua;
    switch (lua_type(lua, index)) {
    case LUA_TNIL:
        return terrane_nil();
    case LUA_TBOOLEAN:
        return terrane_flag(lua_toboolean(lua, index));
    case LUA_TNUMBER:
        if (!isfinite(lua_tonumber(lua, index))) {
            luaL_error(lua, "a number must be finite");
        }
        return lua_isinteger(lua, index) ? terrane_integer(lua_tointeger(lua, index))
                                         : terrane_number(lua_tonumber(lua, index));
    case LUA_TSTRING:
        if (!slice_is_text((slice){(const uint8_t *)lua_tostring(lua, index), lua_rawlen(lua, index)})) {
            luaL_error(lua, "text must be UTF-8 with no NUL; is the script saved as UTF-8?");
        }
        return terrane_text(lua_tostring(lua, index));
    case LUA_TTABLE:
        return read_table(state, lua_absindex(lua, index), depth);
    default:
        luaL_error(lua, handle_test(lua, index) ? "an object cannot be sent; use its id" : "a %s cannot be sent",
                   luaL_typename(lua, index));
        return terrane_nil();
    }
}

terrane_value convert_to_value(lua_State *lua, int index) {
    index = lua_absindex(lua, index);
    lua_newtable(lua);
    return read_value(&(conversion){.lua = lua, .holder = lua_gettop(lua)}, index, 0);
}

void convert_check_keys(lua_State *lua, int index, const char *const keys[], const char *what) {
    index = lua_absindex(lua, index);
    if (!lua_istable(lua, index)) {
        luaL_error(lua, "expected %s, not a %s", what, luaL_typename(lua, index));
    }
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1)) {
        const char *const *key = keys;
        while (*key && (lua_type(lua, -2) != LUA_TSTRING || strcmp(*key, lua_tostring(lua, -2)) != 0)) {
            key++;
        }
        if (!*key) {
            luaL_error(lua, "'%s' does not belong in %s", luaL_tolstring(lua, -2, NULL), what);
        }
    }
}

/* Leaves `number_out` alone if the field is nil. */
static bool read_field(lua_State *lua, int table, const char *name, double *number_out) {
    const int type = lua_getfield(lua, table, name);
    if (type != LUA_TNIL) {
        *number_out = lua_tonumber(lua, -1);
        if (type != LUA_TNUMBER || !isfinite(*number_out)) {
            luaL_error(lua, "'%s' must be a finite number", name);
        }
    }
    lua_pop(lua, 1);
    return type != LUA_TNIL;
}

static terrane_position on_the_ground(lua_State *lua, terrane_position position) {
    const terrane_tile tile = {.level = 0, .x = position.cell.x, .z = position.cell.z};
    const terrane_ground *ground = terrane_client_ground(bot_of(lua)->client, tile);
    if (!ground) {
        luaL_error(lua, "the ground there is not in view; give the position a y");
    }
    terrane_vector units = terrane_position_units(position);
    units.y = terrane_ground_height(ground, position);
    return terrane_position_from_units(units);
}

terrane_position convert_to_position(lua_State *lua, int index, bool needs_height) {
    if (handle_test(lua, index)) {
        return handle_position(lua, index);
    }
    double metres[3] = {0};
    if (!lua_istable(lua, index) || !read_field(lua, index, "x", &metres[0]) ||
        !read_field(lua, index, "z", &metres[2])) {
        luaL_error(lua, "expected an object or a position such as { x = 1, z = 3 }");
    }
    const bool has_height = read_field(lua, index, "y", &metres[1]);
    terrane_position position = {0};
    if (terrane_position_from_metres(metres, &position) != TERRANE_OK) {
        luaL_error(lua, "(%f, %f, %f) is not a place in the world", metres[0], metres[1], metres[2]);
    }
    return needs_height && !has_height ? on_the_ground(lua, position) : position;
}

terrane_vector convert_to_step(lua_State *lua, int index) {
    static const char *const axes[] = {"x", "y", "z", NULL};
    convert_check_keys(lua, index, axes, "a velocity such as { x = 1, y = 0, z = 3 }");
    int64_t units[3];
    for (int i = 0; i < 3; i++) {
        double m_per_s = 0;
        read_field(lua, index, axes[i], &m_per_s);
        m_per_s = fmax(-TERRANE_MAX_SPEED_M_PER_S, fmin(m_per_s, TERRANE_MAX_SPEED_M_PER_S));
        units[i] = llround(m_per_s * TERRANE_UNITS_PER_M / TERRANE_TICK_HZ);
    }
    return (terrane_vector){units[0], units[1], units[2]};
}

terrane_rotation convert_to_rotation(lua_State *lua, int index) {
    convert_check_keys(lua, index, angle_names, "a rotation such as { yaw = 90, pitch = 0, roll = 0 }");
    double degrees[3] = {0};
    for (int i = 0; i < 3; i++) {
        read_field(lua, index, angle_names[i], &degrees[i]);
    }
    return (terrane_rotation){terrane_angle_from_degrees(degrees[0]), terrane_angle_from_degrees(degrees[1]),
                              terrane_angle_from_degrees(degrees[2])};
}

int64_t convert_to_units(lua_State *lua, int index) {
    const double metres = luaL_checknumber(lua, index);
    luaL_argcheck(lua, metres >= 0, index, "metres must be 0 or more");
    return llround(fmin(metres, (double)TERRANE_WORLD_EDGE_M) * (double)TERRANE_UNITS_PER_M);
}

int64_t convert_to_duration_us(lua_State *lua, int index) {
    const double seconds = luaL_checknumber(lua, index);
    luaL_argcheck(lua, seconds >= 0, index, "seconds must be 0 or more");
    return llround(fmin(seconds, MAX_SECONDS) * (double)US_PER_S);
}

double convert_to_metres(int64_t units) {
    return (double)units / (double)TERRANE_UNITS_PER_M;
}

int64_t convert_flat_distance(terrane_position a, terrane_position b) {
    terrane_vector way = terrane_position_subtract(a, b);
    way.y = 0;
    return terrane_vector_length(way);
}
