/* Loading: runs each rule file once, then freezes what they made. */
#include "rulebook.h"

#include <string.h>

#define RULES_FOLDER "rules/"

/* For all the files together. */
static const vm_budget load_budget = {.steps = 20000000, .bytes = 64 << 20, .cpu_ms = 10000};

typedef enum { FILE_UNREAD, FILE_RUNNING, FILE_LOADED, FILE_FAILED } file_state;

typedef struct loading {
    const script_list *scripts;
    file_state *states;
    size_t current; /* The file to run next. */
} loading;

static const char table_keys[TABLE_LIVE + 1]; /* Their addresses are the registry's keys. */

int rulebook_push_table(lua_State *lua, rulebook_table which) {
    if (lua_rawgetp(lua, LUA_REGISTRYINDEX, &table_keys[which]) != LUA_TTABLE) {
        lua_pop(lua, 1);
        lua_createtable(lua, 0, 4);
        lua_pushvalue(lua, -1);
        lua_rawsetp(lua, LUA_REGISTRYINDEX, &table_keys[which]);
    }
    return lua_gettop(lua);
}

/* Storing nil allocates nothing, so it cannot raise. */
void rulebook_drop_table(rulebook *book, rulebook_table which) {
    lua_pushnil(book->machine.lua);
    lua_rawsetp(book->machine.lua, LUA_REGISTRYINDEX, &table_keys[which]);
}

static bool ends_with(const char *text, const char *end, size_t end_size) {
    const size_t size = strlen(text);
    return size >= end_size && memcmp(text + size - end_size, end, end_size) == 0;
}

void rulebook_run_file(lua_State *lua, const script *file) {
    const char *name = lua_pushfstring(lua, "@%s", file->path);
    if (luaL_loadbufferx(lua, (const char *)file->text.data, file->text.size, name, "t") != LUA_OK) {
        lua_pushstring(lua, problem_stray_character_hint(lua_tostring(lua, -1)));
        lua_concat(lua, 2);
        lua_error(lua);
    }
    lua_call(lua, 0, 1);
}

/* Leaves what the file returned, or true. */
static void push_module(lua_State *lua, size_t index) {
    loading *load = rulebook_of(lua)->loading;
    const script *file = &load->scripts->items[index];
    const int modules = rulebook_push_table(lua, TABLE_MODULES);
    if (load->states[index] == FILE_UNREAD) {
        load->states[index] = FILE_RUNNING;
        rulebook_run_file(lua, file);
        if (lua_isnil(lua, -1)) {
            lua_pushboolean(lua, true);
        }
        lua_rawseti(lua, modules, (lua_Integer)index);
        load->states[index] = FILE_LOADED;
    }
    lua_rawgeti(lua, modules, (lua_Integer)index);
}

/* The length of what all the paths have in common, up to and with the rules folder. */
static size_t folder_length(const script_list *scripts) {
    const char *first = scripts->items[0].path, *last = scripts->items[scripts->count - 1].path;
    size_t length = 0;
    for (const char *at = strstr(first, RULES_FOLDER); at; at = strstr(at + 1, RULES_FOLDER)) {
        const size_t end = (size_t)(at - first) + strlen(RULES_FOLDER);
        length = strncmp(first, last, end) == 0 ? end : length;
    }
    return length;
}

static size_t find_module(lua_State *lua, const script_list *scripts, const char *name) {
    const size_t folder = folder_length(scripts);
    suggestion search = {.misspelt = luaL_gsub(lua, name, "/", ".")};
    luaL_checkstack(lua, 2 * (int)scripts->count + LUA_MINSTACK, NULL);
    for (size_t i = 0; i < scripts->count; i++) {
        const char *path = scripts->items[i].path + folder;
        const char *known = luaL_gsub(lua, lua_pushlstring(lua, path, strlen(path) - strlen(".lua")), "/", ".");
        if (strcmp(known, search.misspelt) == 0) {
            return i;
        }
        suggestion_consider(&search, known);
    }
    problem why;
    problem_set(&why, "no file under " RULES_FOLDER " is named '%s'", name);
    vm_fail_suggesting(lua, &why, &search);
}

static int require_module(lua_State *lua) {
    const loading *load = rulebook_of(lua)->loading;
    if (!load) {
        vm_fail(lua, "require works only while the rules load; move it to the top of the file");
    }
    const char *name = luaL_checkstring(lua, 1);
    const size_t index = find_module(lua, load->scripts, name);
    if (load->states[index] == FILE_RUNNING) {
        vm_fail(lua, "'%s' is still loading: the files require each other", name);
    }
    if (load->states[index] == FILE_FAILED) {
        vm_halt(lua); /* Its mistake has been reported. */
    }
    push_module(lua, index);
    return 1;
}

static int open_api(lua_State *lua) {
    vm_open_library(lua);
    handle_open(lua);
    lua_register(lua, "require", require_module);
    lua_register(lua, "print", api_log);
    lua_newtable(lua);
    luaL_setfuncs(lua, register_functions, 0);
    luaL_setfuncs(lua, api_functions, 0);
    vm_make_strict(lua, -1, "terrane.");
    lua_setglobal(lua, "terrane");
    return 0;
}

static int run_current_file(lua_State *lua) {
    push_module(lua, rulebook_of(lua)->loading->current);
    return 0;
}

static int freeze(lua_State *lua) {
    rulebook_drop_table(rulebook_of(lua), TABLE_MODULES);
    vm_freeze_all(lua, rulebook_push_table(lua, TABLE_FUNCTIONS));
    lua_gc(lua, LUA_GCCOLLECT);
    return 0;
}

/* Takes the first line of a Lua message. Lua cuts a long path to "...END", which is made whole again. */
problem rulebook_describe_mistake(const script_list *scripts, const char *message, const char *fallback_place) {
    problem mistake;
    const char *extension = strstr(message, ".lua:");
    const int size = (int)strcspn(message, "\n");
    if (!extension || extension - message > size) {
        problem_set(&mistake, "%s: %.*s", fallback_place, size, message);
        return mistake;
    }
    const int path_size = (int)(extension - message) + (int)strlen(".lua");
    for (size_t i = 0; i < scripts->count && strncmp(message, "...", 3) == 0; i++) {
        if (ends_with(scripts->items[i].path, message + 3, (size_t)path_size - 3)) {
            problem_set(&mistake, "%s%.*s", scripts->items[i].path, size - path_size, message + path_size);
            return mistake;
        }
    }
    problem_set(&mistake, "%.*s", size, message);
    return mistake;
}

static bool run_stage(rulebook *book, lua_CFunction stage, const char *place, problem_list *mistakes) {
    loading *load = book->loading;
    const bool ok = vm_protect(&book->machine, stage, NULL);
    api_flush_log(book, true);
    if (ok) {
        return true;
    }
    if (book->machine.state == VM_HALTED) {
        book->machine.state = VM_RUNNING;
    } else {
        array_push(mistakes, rulebook_describe_mistake(load->scripts, lua_tostring(book->machine.lua, -1), place));
    }
    lua_pop(book->machine.lua, 1);
    for (size_t i = 0; i < load->scripts->count; i++) {
        load->states[i] = load->states[i] == FILE_RUNNING ? FILE_FAILED : load->states[i];
    }
    return false;
}

static bool run_files(rulebook *book, problem_list *mistakes) {
    loading *load = book->loading;
    vm_begin(&book->machine, load_budget, content_get_settings(book->base)->seed);
    bool ok = run_stage(book, open_api, RULES_FOLDER, mistakes);
    for (; load->current < load->scripts->count && book->machine.state == VM_RUNNING; load->current++) {
        ok &= run_stage(book, run_current_file, load->scripts->items[load->current].path, mistakes);
    }
    /* Freezing adds two tables to each, and is not the files' doing. */
    vm_budget freeze_budget = load_budget;
    freeze_budget.bytes *= 16;
    vm_begin(&book->machine, freeze_budget, 0);
    return ok && run_stage(book, freeze, RULES_FOLDER, mistakes);
}

rulebook *rulebook_load(const content *base, const script_list *scripts, problem_list *mistakes) {
    uint32_t kind_count;
    content_kinds(base, &kind_count);
    loading load = {.scripts = scripts, .states = memory_zeroed(scripts->count + 1, sizeof *load.states)};
    rulebook *book = memory_zeroed(1, sizeof *book);
    book->base = base;
    book->hooks = memory_zeroed(kind_count, sizeof *book->hooks);
    book->value_pool = memory_resize(NULL, VALUE_MAX_BYTES, sizeof *book->value_pool);
    vm_open(&book->machine, book);

    book->loading = &load;
    const bool ok = run_files(book, mistakes);
    book->loading = NULL;
    free(load.states);
    if (!ok) {
        rulebook_destroy(book);
        return NULL;
    }
    return book;
}

void rulebook_destroy(rulebook *book) {
    uint32_t kind_count;
    content_kinds(book->base, &kind_count);
    for (uint32_t i = 0; i < kind_count; i++) {
        for (size_t j = 0; j < book->hooks[i].count; j++) {
            free(book->hooks[i].items[j].run.where);
        }
        array_free(&book->hooks[i]);
    }
    for (size_t i = 0; i < book->actions.count; i++) {
        free(book->actions.items[i].run.where);
    }
    vm_close(&book->machine);
    array_free(&book->actions);
    for (size_t i = 0; i < book->calls.count; i++) {
        free(book->calls.items[i].run.where);
    }
    array_free(&book->calls);
    array_free(&book->live);
    array_free(&book->log_lines);
    array_free(&book->found);
    array_free(&book->hits);
    free(book->hooks);
    free(book->value_pool);
    free(book);
}
