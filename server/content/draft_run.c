/* The sandbox in which world.lua and kinds/ run. It has no clock, chance or files, which would differ between two
 * starts, no way to catch an error, and no pattern matching, whose running time the instruction limit does not see. */
#include "draft.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <string.h>

#include "table_copy.h"

#define MAX_MEMORY_MB 64
#define MAX_MILLION_INSTRUCTIONS 20
#define INSTRUCTIONS_PER_HOOK 1000
#define MAX_DECLARATIONS 100000

typedef struct {
    draft *world;
    table_copier copier;
    size_t memory_bytes;
    int64_t instructions;
    size_t file; /* Where it was last seen running. */
    int line;
} sandbox;

/* Lua's own `pairs` has another order in each process, which would make another world at each start. */
static const char prelude[] =
    "local math, string, table = ...\n"
    "local next, type, sort = next, type, table.sort\n"
    "local function before(a, b)\n"
    "  if type(a) ~= type(b) then return type(a) < type(b) end\n"
    "  return a < b\n"
    "end\n"
    "local function pairs(t)\n"
    "  local keys, i = {}, 0\n"
    "  for key in next, t do keys[#keys + 1] = key end\n"
    "  sort(keys, before)\n"
    "  return function() i = i + 1; return keys[i], t[keys[i]] end\n"
    "end\n"
    "math.random, math.randomseed, table.move, string.dump, string.rep = nil\n"
    "string.find, string.match, string.gmatch, string.gsub = nil\n"
    "return { assert = assert, error = error, ipairs = ipairs, pairs = pairs, select = select, tonumber = tonumber,\n"
    "  tostring = tostring, type = type, math = math, string = string, table = table }\n";

static sandbox *sandbox_of(lua_State *lua) {
    void *box;
    lua_getallocf(lua, &box);
    return box;
}

static void *allocate(void *context, void *block, size_t old_size, size_t new_size) {
    sandbox *box = context;
    const size_t others = box->memory_bytes - (block ? old_size : 0);
    if (new_size > ((size_t)MAX_MEMORY_MB << 20) - others) {
        return NULL;
    }
    box->memory_bytes = others + new_size;
    if (new_size == 0) {
        free(block);
        return NULL;
    }
    return memory_resize(block, new_size, 1);
}

/* A chunk is named by its file's number, since Lua cuts long names. Returns what follows the number, or NULL. */
static const char *read_file_number(const sandbox *box, const char *text, size_t *file_out) {
    char *end;
    *file_out = strtoul(text, &end, 10);
    return end != text && *file_out < box->world->files.count ? end : NULL;
}

/* Notes the innermost line of the world's own files that is running. */
static void note_place(lua_State *lua) {
    sandbox *box = sandbox_of(lua);
    lua_Debug frame;
    size_t file;
    for (int level = 0; lua_getstack(lua, level, &frame) && lua_getinfo(lua, "Sl", &frame); level++) {
        if (frame.currentline > 0 && read_file_number(box, frame.short_src, &file)) {
            box->file = file;
            box->line = frame.currentline;
            return;
        }
    }
}

static void count_instructions(lua_State *lua, lua_Debug *event) {
    (void)event;
    sandbox *box = sandbox_of(lua);
    note_place(lua);
    box->instructions += INSTRUCTIONS_PER_HOOK;
    if (box->instructions > MAX_MILLION_INSTRUCTIONS * INT64_C(1000000)) {
        luaL_error(lua, "still running after %d million instructions; look for a loop that never ends",
                   MAX_MILLION_INSTRUCTIONS);
    }
}

static int note_error_place(lua_State *lua) {
    note_place(lua);
    return 1;
}

static int refuse_unknown_global(lua_State *lua) {
    suggestion search = {.misspelt = luaL_checkstring(lua, 2)};
    for (verb each = 0; each < VERB_COUNT; each++) {
        suggestion_consider(&search, verb_name(each));
    }
    if (search.best) {
        return luaL_error(lua, "unknown name '%s'; did you mean '%s'?", search.misspelt, search.best);
    }
    return luaL_error(lua, "unknown name '%s'; text needs quotes, and a world file cannot reach outside itself",
                      search.misspelt);
}

static bool read_call(lua_State *lua, declaration *call, problem *why) {
    sandbox *box = sandbox_of(lua);
    const bool named = call->verb != VERB_WORLD && call->verb != VERB_TERRAIN;
    if (named && lua_gettop(lua) == 1) {
        lua_newtable(lua);
    }
    if (lua_gettop(lua) != 1 + named || !lua_istable(lua, -1) || (named && lua_type(lua, 1) != LUA_TSTRING)) {
        return problem_set(why, "write it as %s(%s{ ... })", verb_name(call->verb), named ? "\"name\", " : "");
    }
    if (!table_copy(&box->copier, lua, &call->table, why)) {
        return false;
    }
    if (named) {
        terrane_value name;
        lua_settop(lua, 1);
        if (!table_copy(&box->copier, lua, &name, why)) {
            return problem_set(why, "its name is not UTF-8 text; save the file as UTF-8");
        }
        call->name = name.as.text;
    }
    return true;
}

static int declare(lua_State *lua) {
    sandbox *box = sandbox_of(lua);
    if (box->world->declarations.count == MAX_DECLARATIONS) {
        return luaL_error(lua, "a world has at most %d declarations; scatter what is plentiful", MAX_DECLARATIONS);
    }
    note_place(lua);
    declaration call = {.verb = (verb)lua_tointeger(lua, lua_upvalueindex(1)), .file = box->file, .line = box->line};
    problem why;
    if (!read_call(lua, &call, &why)) {
        return luaL_error(lua, "%s: %s", verb_name(call.verb), why.text);
    }
    array_push(&box->world->declarations, call);
    return 0;
}

/* Returns the globals that the files share. */
static int make_globals(lua_State *lua) {
    luaL_requiref(lua, LUA_GNAME, luaopen_base, false);
    luaL_loadbufferx(lua, prelude, sizeof prelude - 1, "=pairs", "t");
    luaL_requiref(lua, LUA_MATHLIBNAME, luaopen_math, false);
    luaL_requiref(lua, LUA_STRLIBNAME, luaopen_string, false);
    luaL_requiref(lua, LUA_TABLIBNAME, luaopen_table, false);
    lua_call(lua, 3, 1);
    for (verb each = 0; each < VERB_COUNT; each++) {
        lua_pushinteger(lua, each);
        lua_pushcclosure(lua, declare, 1);
        lua_setfield(lua, -2, verb_name(each));
    }
    lua_newtable(lua);
    lua_pushcfunction(lua, refuse_unknown_global);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
    return 1;
}

static void blame_error(lua_State *lua, int status) {
    sandbox *box = sandbox_of(lua);
    if (status == LUA_ERRMEM) {
        draft_blame(box->world, box->file, box->line, "the world's files need more than %d MB of memory",
                    MAX_MEMORY_MB);
        return;
    }
    const char *message = lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "an error with no message";
    size_t file;
    const char *rest = read_file_number(box, message, &file);
    char *end = NULL;
    const long line = rest && *rest == ':' ? strtol(rest + 1, &end, 10) : 0;
    if (line > 0 && strncmp(end, ": ", 2) == 0) {
        draft_blame(box->world, file, (int)line, "%s%s", end + 2, problem_stray_character_hint(message));
    } else {
        draft_blame(box->world, box->file, box->line, "%s", message);
    }
}

/* The stack holds the globals and the message handler. */
static bool run_file(lua_State *lua, size_t file) {
    sandbox *box = sandbox_of(lua);
    const buffer *text = &box->world->files.items[file].text;
    char chunk_name[24];
    snprintf(chunk_name, sizeof chunk_name, "=%zu", file);
    box->file = file;
    box->line = 1;

    int status = luaL_loadbufferx(lua, (const char *)text->data, text->size, chunk_name, "t");
    if (status == LUA_OK) {
        lua_pushvalue(lua, 1);
        lua_setupvalue(lua, -2, 1);
        status = lua_pcall(lua, 0, 0, 2);
    }
    if (status != LUA_OK) {
        blame_error(lua, status);
        lua_pop(lua, 1);
    }
    return status == LUA_OK;
}

bool draft_run(draft *world) {
    sandbox box = {.world = world, .copier.memory = &world->memory};
    lua_State *lua = lua_newstate(allocate, &box);
    lua_pushcfunction(lua, make_globals);
    lua_call(lua, 0, 1);
    lua_pushcfunction(lua, note_error_place);
    lua_sethook(lua, count_instructions, LUA_MASKCOUNT, INSTRUCTIONS_PER_HOOK);

    bool all_ended = true;
    for (size_t file = 0; file < world->files.count; file++) {
        all_ended &= run_file(lua, file);
    }
    lua_close(lua);
    return all_ended;
}
