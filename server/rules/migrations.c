#include "migrations.h"

#include <inttypes.h>
#include <string.h>

#include "lineage.h"
#include "log.h"
#include "rulebook.h"

#define MAX_NUMBER_DIGITS 15

/* For loading one file, or for all that run on one object or value. */
static const vm_budget budget = {.steps = 20000000, .bytes = 64 << 20, .cpu_ms = 10000};

struct migrations {
    rulebook book; /* Only its machine, and what converting values needs. */
    script_list files;
    ARRAY(migration) list;
};

/* One protected call. */
typedef struct {
    migrations *all;
    const script *file; /* To load. */
    int64_t after;
    const migration *running;
    loose_record *record;
    const char *name; /* Or a value's key. */
    terrane_value *value;
    bool changed;
} call;

static call *call_of(lua_State *lua) {
    return lua_touserdata(lua, 1);
}

static bool run(call *self, lua_CFunction body, problem *why) {
    vm *machine = &self->all->book.machine;
    vm_begin(machine, budget, self->record ? self->record->place.id : 0);
    if (vm_protect(machine, body, self)) {
        return true;
    }
    *why = rulebook_describe_mistake(&self->all->files, lua_tostring(machine->lua, -1),
                                     self->running ? self->running->path : "migrations");
    lua_pop(machine->lua, 1);
    return false;
}

/* Loading */

static int print(lua_State *lua) {
    const int count = lua_gettop(lua);
    lua_pushfstring(lua, "%s:", vm_push_where(lua));
    for (int i = 1; i <= count; i++) {
        const int line = lua_gettop(lua);
        const char *text = vm_push_text(lua, i);
        lua_pushfstring(lua, "%s %s", lua_tostring(lua, line), text);
        lua_replace(lua, line);
        lua_settop(lua, line);
    }
    log_info("%s", lua_tostring(lua, -1));
    return 0;
}

static int open_library(lua_State *lua) {
    vm_open_library(lua);
    lua_register(lua, "print", print);
    return 0;
}

static bool has_only_handlers(lua_State *lua, int table) {
    if (!lua_istable(lua, table)) {
        return false;
    }
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1)) {
        const char *key = lua_type(lua, -2) == LUA_TSTRING ? lua_tostring(lua, -2) : "";
        if (!lua_isfunction(lua, -1) || (strcmp(key, "object") != 0 && strcmp(key, "value") != 0)) {
            return false;
        }
    }
    return true;
}

static int load_file(lua_State *lua) {
    const call *self = call_of(lua);
    const int handlers = rulebook_push_table(lua, TABLE_MODULES);
    rulebook_run_file(lua, self->file);
    if (!has_only_handlers(lua, lua_gettop(lua))) {
        vm_fail(lua, "a migration ends in: return { object = function(object) ... end, value = function(key, value) "
                     "... end }, with either or both");
    }
    lua_rawseti(lua, handlers, self->running->number);
    return 0;
}

static bool add_file(migrations *all, const script *file, problem *why) {
    const char *name = strrchr(file->path, '/') + 1;
    const migration added = {strspn(name, "0123456789") <= MAX_NUMBER_DIGITS ? strtoll(name, NULL, 10) : 0, file->path};
    if (added.number <= 0) {
        return problem_set(why,
                           "%s:1: its name must start with a number from 1, of up to %d digits, as 1-ores.lua does",
                           file->path, MAX_NUMBER_DIGITS);
    }
    for (size_t i = 0; i < all->list.count; i++) {
        if (all->list.items[i].number == added.number) {
            return problem_set(why, "%s:1: %s has the number %" PRId64 " too; give each its own", file->path,
                               all->list.items[i].path, added.number);
        }
    }
    array_push(&all->list, added);
    return run(&(call){.all = all, .file = file, .running = &added}, load_file, why);
}

static int compare_numbers(const void *left, const void *right) {
    const migration *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

migrations *migrations_load(const content *base, problem_list *mistakes) {
    const size_t mistakes_before = mistakes->count;
    migrations *all = memory_zeroed(1, sizeof *all);
    all->book.value_pool = memory_resize(NULL, VALUE_MAX_BYTES, sizeof *all->book.value_pool);
    vm_open(&all->book.machine, &all->book);
    lineage_read_migrations(base, &all->files, mistakes);
    problem why;
    if (!run(&(call){.all = all}, open_library, &why)) {
        array_push(mistakes, why);
    }
    for (size_t i = 0; i < all->files.count; i++) {
        if (!add_file(all, &all->files.items[i], &why)) {
            array_push(mistakes, why);
        }
    }
    if (mistakes->count > mistakes_before) {
        migrations_destroy(all);
        return NULL;
    }
    if (all->list.count > 0) {
        qsort(all->list.items, all->list.count, sizeof *all->list.items, compare_numbers);
    }
    return all;
}

void migrations_destroy(migrations *all) {
    if (all) {
        vm_close(&all->book.machine);
        free(all->book.value_pool);
        script_list_free(&all->files);
        array_free(&all->list);
        free(all);
    }
}

const migration *migrations_list(const migrations *all, size_t *count_out) {
    *count_out = all->list.count;
    return all->list.items;
}

int64_t migrations_last_number(const migrations *all) {
    return all->list.count > 0 ? all->list.items[all->list.count - 1].number : 0;
}

/* Running */

/* Pushes that function of the next migration that has it. False, pushing nothing, if there is none. */
static bool push_next(lua_State *lua, const char *which) {
    call *self = call_of(lua);
    const int top = lua_gettop(lua);
    for (size_t i = 0; i < self->all->list.count; i++) {
        const migration *next = &self->all->list.items[i];
        if (next->number <= self->after) {
            continue;
        }
        self->after = next->number;
        lua_rawgeti(lua, rulebook_push_table(lua, TABLE_MODULES), next->number);
        if (lua_getfield(lua, -1, which) == LUA_TFUNCTION) {
            self->running = next;
            lua_replace(lua, top + 1);
            lua_settop(lua, top + 1);
            return true;
        }
        lua_settop(lua, top);
    }
    return false;
}

/* Takes the value at the top of the stack, unless it is the same. Returns whether it differs. */
static bool take_value(lua_State *lua, terrane_value *value) {
    if (convert_matches(lua, -1, *value)) {
        return false;
    }
    const terrane_value copy = terrane_value_copy(convert_to_value(lua, lua_gettop(lua)));
    terrane_value_free(value);
    *value = copy;
    call_of(lua)->changed = true;
    return true;
}

static int rewrite_value(lua_State *lua) {
    const call *self = call_of(lua);
    while (self->value->type != TERRANE_NIL && push_next(lua, "value")) {
        lua_pushstring(lua, self->name);
        convert_push_value(lua, *self->value);
        lua_call(lua, 2, LUA_MULTRET);
        if (lua_gettop(lua) == 1) {
            vm_fail(lua, "the function returned nothing; return the value to keep it, or nil to remove it");
        }
        lua_settop(lua, 2);
        take_value(lua, self->value);
        lua_settop(lua, 1);
    }
    return 0;
}

static void push_object(lua_State *lua, const call *self) {
    const loose_record *record = self->record;
    lua_createtable(lua, 0, 5);
    lua_pushinteger(lua, (lua_Integer)record->place.id);
    lua_setfield(lua, -2, "id");
    lua_pushstring(lua, record->kind);
    lua_setfield(lua, -2, "kind");
    lua_pushstring(lua, self->name);
    lua_setfield(lua, -2, "name");
    lua_createtable(lua, 0, (int)record->props.count);
    for (size_t i = 0; i < record->props.count; i++) {
        convert_push_value(lua, record->props.items[i].value);
        lua_setfield(lua, -2, record->props.items[i].name);
    }
    lua_setfield(lua, -2, "props");
    lua_createtable(lua, 0, (int)record->timers.count);
    for (size_t i = 0; i < record->timers.count; i++) {
        lua_createtable(lua, 0, 1);
        convert_push_value(lua, record->timers.items[i].data);
        lua_setfield(lua, -2, "data");
        lua_setfield(lua, -2, record->timers.items[i].name);
    }
    lua_setfield(lua, -2, "timers");
}

/* An id that names nothing is stored as nil, which Lua cannot tell from a prop that was removed. It stays. */
static void take_old_props(lua_State *lua, int table, loose_prop_list *props) {
    for (size_t i = props->count; i-- > 0; lua_pop(lua, 1)) {
        loose_prop *each = &props->items[i];
        lua_getfield(lua, table, each->name);
        const bool differs = take_value(lua, &each->value);
        each->is_rewritten |= differs;
        if (differs && each->value.type == TERRANE_NIL) {
            array_swap_remove(props, i);
        }
    }
}

static void take_new_props(lua_State *lua, int table, loose_prop_list *props) {
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1)) {
        const char *name = convert_to_text(lua, lua_gettop(lua) - 1, "the name of a prop", NAME_MAX_BYTES);
        size_t i = 0;
        while (i < props->count && strcmp(props->items[i].name, name) != 0) {
            i++;
        }
        if (i == RECORD_MAX_FIELDS) {
            vm_fail(lua, "an object has at most %d props stored", RECORD_MAX_FIELDS);
        }
        if (i == props->count) {
            array_push(props, (loose_prop){.is_rewritten = true});
            memcpy(props->items[i].name, name, strlen(name));
            take_value(lua, &props->items[i].value);
        }
    }
}

static size_t count_keys(lua_State *lua, int table) {
    size_t count = 0;
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1)) {
        count++;
    }
    return count;
}

static void take_timers(lua_State *lua, int table, loose_record *record) {
    bool are_same = lua_istable(lua, table) && count_keys(lua, table) == record->timers.count;
    for (size_t i = 0; are_same && i < record->timers.count; i++, lua_settop(lua, table)) {
        are_same = lua_getfield(lua, table, record->timers.items[i].name) == LUA_TTABLE;
        if (are_same) {
            lua_getfield(lua, -1, "data");
            take_value(lua, &record->timers.items[i].data);
        }
    }
    if (!are_same) {
        vm_fail(lua,
                "a migration changes only a timer's data, as in object.timers.NAME.data; it adds and removes none");
    }
}

static int rewrite_record(lua_State *lua) {
    const call *self = call_of(lua);
    const int object_index = 2;
    for (; push_next(lua, "object"); lua_settop(lua, 1)) {
        push_object(lua, self);
        lua_insert(lua, object_index);
        lua_pushvalue(lua, object_index);
        lua_call(lua, 1, 0);
        lua_getfield(lua, object_index, "kind");
        if (!convert_matches(lua, -1, terrane_text(self->record->kind))) {
            vm_fail(lua, "a migration changes only props and timers' data; 'was' renames a kind");
        }
        if (lua_getfield(lua, object_index, "props") != LUA_TTABLE) {
            vm_fail(lua, "object.props must stay a table");
        }
        take_old_props(lua, lua_gettop(lua), &self->record->props);
        take_new_props(lua, lua_gettop(lua), &self->record->props);
        lua_getfield(lua, object_index, "timers");
        take_timers(lua, lua_gettop(lua), self->record);
    }
    return 0;
}

bool migrations_rewrite_record(migrations *all, int64_t after, loose_record *record, const char *name,
                               bool *changed_out, problem *why) {
    call self = {.all = all, .after = after, .record = record, .name = name};
    const bool ran = after >= migrations_last_number(all) || run(&self, rewrite_record, why);
    *changed_out = self.changed;
    return ran;
}

bool migrations_rewrite_value(migrations *all, int64_t after, const char *key, terrane_value *value, bool *changed_out,
                              problem *why) {
    call self = {.all = all, .after = after, .name = key, .value = value};
    const bool ran = after >= migrations_last_number(all) || run(&self, rewrite_value, why);
    *changed_out = self.changed;
    return ran;
}
