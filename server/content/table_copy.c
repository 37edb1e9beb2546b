#include "table_copy.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "support/bytes.h"

#define MAX_DEPTH (TERRANE_MAX_VALUE_DEPTH + 3) /* A prop's initial value lies three tables deep. */
#define MAX_SPELT_KEY_BYTES 24

typedef struct {
    table_copier *copier;
    lua_State *lua;
    problem *why;
} copying;

/* `key` is the nearest text key above the value, for messages. */
static bool copy_value(const copying *job, const char *key, int depth, terrane_value *copy_out);

static void *reserve(const copying *job, size_t count, size_t size) {
    job->copier->copied_bytes += count * size;
    if (job->copier->copied_bytes > (size_t)TABLE_COPY_MAX_MB << 20) {
        problem_set(job->why, "the world's declarations pass %d MB", TABLE_COPY_MAX_MB);
        return NULL;
    }
    return pool_zeroed(job->copier->memory, count, size);
}

static bool copy_text(const copying *job, int index, const char *key, terrane_value *copy_out) {
    size_t size;
    const char *text = lua_tolstring(job->lua, index, &size);
    if (!slice_is_text((slice){(const uint8_t *)text, size})) {
        return problem_set(job->why, "%s is not UTF-8 text; save the file as UTF-8", key);
    }
    char *copy = reserve(job, size + 1, 1);
    if (copy) {
        *copy_out = terrane_text(memcpy(copy, text, size));
    }
    return copy != NULL;
}

static bool copy_list(const copying *job, const char *key, int depth, uint32_t count, terrane_value *copy_out) {
    terrane_value *items = reserve(job, count, sizeof *items);
    for (uint32_t i = 0; items && i < count; i++) {
        if (lua_rawgeti(job->lua, -1, i + 1) == LUA_TNIL) {
            return problem_set(job->why, "%s must be a list with no gaps, or have only named fields", key);
        }
        if (!copy_value(job, key, depth + 1, &items[i])) {
            return false;
        }
        lua_pop(job->lua, 1);
    }
    *copy_out = terrane_list(items, count);
    return items != NULL;
}

static int compare_keys(const void *a, const void *b) {
    return strcmp(((const terrane_value *)a)->as.text, ((const terrane_value *)b)->as.text);
}

/* A flag or an integer is spelt as in Lua, "[true]" or "[3]". */
static bool copy_key(const copying *job, const char *key, terrane_value *copy_out) {
    lua_State *lua = job->lua;
    if (lua_type(lua, -2) == LUA_TSTRING) {
        return copy_text(job, -2, key, copy_out);
    }
    if (!lua_isboolean(lua, -2) && !lua_isinteger(lua, -2)) {
        return problem_set(job->why, "%s can have only flags, integers and text as keys", key);
    }
    char *spelt = reserve(job, MAX_SPELT_KEY_BYTES, 1);
    if (!spelt) {
        return false;
    }
    if (lua_isboolean(lua, -2)) {
        snprintf(spelt, MAX_SPELT_KEY_BYTES, "[%s]", lua_toboolean(lua, -2) ? "true" : "false");
    } else {
        snprintf(spelt, MAX_SPELT_KEY_BYTES, "[%lld]", (long long)lua_tointeger(lua, -2));
    }
    *copy_out = terrane_text(spelt);
    return true;
}

static bool copy_map(const copying *job, const char *key, int depth, uint32_t count, terrane_value *copy_out) {
    terrane_value *pairs = reserve(job, count, 2 * sizeof *pairs);
    if (!pairs) {
        return false;
    }
    lua_pushnil(job->lua);
    for (terrane_value *pair = pairs; lua_next(job->lua, -2); pair += 2) {
        if (!copy_key(job, key, &pair[0]) || !copy_value(job, pair[0].as.text, depth + 1, &pair[1])) {
            return false;
        }
        lua_pop(job->lua, 1);
    }
    qsort(pairs, count, 2 * sizeof *pairs, compare_keys);
    *copy_out = terrane_map(pairs, count);
    return true;
}

static bool copy_table(const copying *job, const char *key, int depth, terrane_value *copy_out) {
    if (depth == MAX_DEPTH || !lua_checkstack(job->lua, 3)) {
        return problem_set(job->why, "%s is nested more than %d tables deep, or holds itself", key, MAX_DEPTH);
    }
    uint32_t count = 0, named = 0;
    for (lua_pushnil(job->lua); lua_next(job->lua, -2); lua_pop(job->lua, 1)) {
        count++;
        named += lua_type(job->lua, -2) == LUA_TSTRING;
    }
    const bool keyed_by_values = depth == 1 && strcmp(key, "colliders") == 0;
    if (named == 0 && (!keyed_by_values || lua_rawlen(job->lua, -1) == count)) {
        return copy_list(job, key, depth, count, copy_out);
    }
    if (named < count && !keyed_by_values) {
        return problem_set(job->why, "%s mixes named fields with list items; write each as name = value", key);
    }
    return copy_map(job, key, depth, count, copy_out);
}

static bool copy_number(const copying *job, const char *key, terrane_value *copy_out) {
    if (lua_isinteger(job->lua, -1)) {
        *copy_out = terrane_integer(lua_tointeger(job->lua, -1));
        return true;
    }
    if (!isfinite(lua_tonumber(job->lua, -1))) {
        return problem_set(job->why, "%s is not a finite number; leave a limit out to have none", key);
    }
    *copy_out = terrane_number(lua_tonumber(job->lua, -1));
    return true;
}

static bool copy_value(const copying *job, const char *key, int depth, terrane_value *copy_out) {
    const int type = lua_type(job->lua, -1);
    switch (type) {
    case LUA_TBOOLEAN:
        *copy_out = terrane_flag(lua_toboolean(job->lua, -1));
        return true;
    case LUA_TNUMBER:
        return copy_number(job, key, copy_out);
    case LUA_TSTRING:
        return copy_text(job, -1, key, copy_out);
    case LUA_TTABLE:
        return copy_table(job, key, depth, copy_out);
    default:
        return problem_set(job->why, "%s is a %s; declarations hold only data, and behaviour belongs in rules/", key,
                           lua_typename(job->lua, type));
    }
}

bool table_copy(table_copier *copier, lua_State *lua, terrane_value *copy_out, problem *why) {
    const int top = lua_gettop(lua);
    const bool copied = copy_value(&(copying){copier, lua, why}, "the table", 0, copy_out);
    lua_settop(lua, top);
    return copied;
}
