/* terrane.on_action and the other functions that register handlers while the rules load. */
#include "rulebook.h"

#include <string.h>

#define DEFAULT_REACH_M 4
#define MAX_REACH_M 65536
#define MAX_HANDLERS 4096

static rulebook *check_loading(lua_State *lua) {
    rulebook *book = rulebook_of(lua);
    if (!book->loading) {
        vm_fail(lua, "handlers can be registered only while the rules load");
    }
    return book;
}

/* The caller owns the result's `where`, so this comes after every check. */
static handler keep_handler(lua_State *lua, int function) {
    const int functions = rulebook_push_table(lua, TABLE_FUNCTIONS);
    const int index = (int)lua_rawlen(lua, functions) + 1;
    if (index > MAX_HANDLERS) {
        vm_fail(lua, "more than %d handlers", MAX_HANDLERS);
    }
    lua_pushvalue(lua, function);
    lua_rawseti(lua, functions, index);
    const handler kept = {.function = index, .where = memory_copy_text(vm_push_where(lua))};
    lua_pop(lua, 2);
    return kept;
}

/* Where a kind is asked for, a list of kinds will do. */
static lua_Integer count_kinds(lua_State *lua, int index) {
    const lua_Integer count = lua_istable(lua, index) ? luaL_len(lua, index) : 1;
    if (count == 0) {
        vm_fail(lua, "the list of kinds is empty");
    }
    return count;
}

static const kind *kind_at(lua_State *lua, int index, lua_Integer number) {
    if (!lua_istable(lua, index)) {
        return convert_to_kind(lua, index);
    }
    lua_geti(lua, index, number);
    const kind *found = convert_to_kind(lua, -1);
    lua_pop(lua, 1);
    return found;
}

static void copy_name(lua_State *lua, int index, const char *what, char name_out[NAME_MAX_BYTES + 1]) {
    const char *name = convert_to_text(lua, index, what, NAME_MAX_BYTES);
    memcpy(name_out, name, strlen(name) + 1);
}

static void add_action(lua_State *lua, action_rule rule, int function) {
    rulebook *book = rulebook_of(lua);
    for (size_t i = 0; i < book->actions.count; i++) {
        const action_rule *other = &book->actions.items[i];
        if (strcmp(other->name, rule.name) == 0 && (!other->target || !rule.target || other->target == rule.target)) {
            vm_fail(lua, "action '%s' is already registered at %s; a second handler needs other kinds of target",
                    rule.name, other->run.where);
        }
    }
    rule.run = keep_handler(lua, function);
    array_push(&book->actions, rule);
}

static int on_action(lua_State *lua) {
    enum { NAME = 1, OPTIONS, FUNCTION, REACH, TARGET };
    check_loading(lua);
    action_rule rule = {.reach_units = DEFAULT_REACH_M * TERRANE_UNITS_PER_M};
    copy_name(lua, NAME, "an action's name", rule.name);
    luaL_checktype(lua, OPTIONS, LUA_TTABLE);
    luaL_checktype(lua, FUNCTION, LUA_TFUNCTION);
    lua_settop(lua, FUNCTION);
    convert_has_options(lua, OPTIONS, "an action", (const char *const[]){"position", "reach", "target", NULL});
    if (lua_getfield(lua, OPTIONS, "reach") != LUA_TNIL) {
        rule.reach_units = convert_to_units(lua, REACH, "reach", MAX_REACH_M);
    }
    rule.needs_position = convert_flag_option(lua, OPTIONS, "position");
    const int target_type = lua_getfield(lua, OPTIONS, "target");
    rule.needs_target = lua_toboolean(lua, TARGET);
    if (target_type == LUA_TNIL || target_type == LUA_TBOOLEAN) {
        add_action(lua, rule, FUNCTION);
        return 0;
    }
    for (lua_Integer i = 1, count = count_kinds(lua, TARGET); i <= count; i++) {
        rule.target = kind_at(lua, TARGET, i);
        add_action(lua, rule, FUNCTION);
    }
    return 0;
}

call_rule *register_find_call(const rulebook *book, const char *name, problem *why) {
    suggestion search = {.misspelt = name};
    for (size_t i = 0; i < book->calls.count; i++) {
        if (strcmp(book->calls.items[i].name, name) == 0) {
            return &book->calls.items[i];
        }
        suggestion_consider(&search, book->calls.items[i].name);
    }
    problem_set(why, "the rules have no on_call handler named '%s'", name);
    problem_suggest(why, &search);
    return NULL;
}

static int on_call(lua_State *lua) {
    rulebook *book = check_loading(lua);
    call_rule rule = {0};
    copy_name(lua, 1, "a call's name", rule.name);
    luaL_checktype(lua, 2, LUA_TFUNCTION);
    problem unused;
    const call_rule *other = register_find_call(book, rule.name, &unused);
    if (other) {
        vm_fail(lua, "call '%s' is already registered at %s", rule.name, other->run.where);
    }
    rule.run = keep_handler(lua, 2);
    array_push(&book->calls, rule);
    return 0;
}

hook_rule *register_find_timer(const rulebook *book, const kind *of, const char *name, problem *why) {
    const hook_rule_list *hooks = &book->hooks[of->index];
    for (size_t i = 0; i < hooks->count; i++) {
        if (hooks->items[i].type == HOOK_TIMER && strcmp(hooks->items[i].timer, name) == 0) {
            return &hooks->items[i];
        }
    }
    suggestion search = {.misspelt = name};
    for (size_t i = 0; i < hooks->count; i++) {
        if (hooks->items[i].type == HOOK_TIMER) {
            suggestion_consider(&search, hooks->items[i].timer);
        }
    }
    problem_set(why, "kind '%s' has no on_timer handler named '%s'", of->name, name);
    problem_suggest(why, &search);
    return NULL;
}

static void add_hook(lua_State *lua, const kind *of, hook_rule rule, int function) {
    rulebook *book = check_loading(lua);
    luaL_checktype(lua, function, LUA_TFUNCTION);
    if ((rule.type == HOOK_ENTER || rule.type == HOOK_EXIT) && of->area_units == 0) {
        vm_fail(lua, "kind '%s' has no area to enter or exit; give it an `area` in world.lua", of->name);
    }
    if (rule.type == HOOK_THINK && of->think_ticks == 0) {
        vm_fail(lua, "kind '%s' never thinks; give it a `think` period in world.lua", of->name);
    }
    problem unused;
    const hook_rule *other = rule.type == HOOK_TIMER ? register_find_timer(book, of, rule.timer, &unused) : NULL;
    if (other) {
        vm_fail(lua, "timer '%s' of kind '%s' is already registered at %s", rule.timer, of->name, other->run.where);
    }
    rule.run = keep_handler(lua, function);
    array_push(&book->hooks[of->index], rule);
}

static int add_hook_to_kinds(lua_State *lua, hook_rule rule, int function) {
    for (lua_Integer i = 1, count = count_kinds(lua, 1); i <= count; i++) {
        add_hook(lua, kind_at(lua, 1, i), rule, function);
    }
    return 0;
}

static int on_join(lua_State *lua) {
    add_hook(lua, content_player_kind(rulebook_of(lua)->base), (hook_rule){.type = HOOK_JOIN}, 1);
    return 0;
}

static int on_leave(lua_State *lua) {
    add_hook(lua, content_player_kind(rulebook_of(lua)->base), (hook_rule){.type = HOOK_LEAVE}, 1);
    return 0;
}

static int on_timer(lua_State *lua) {
    hook_rule rule = {.type = HOOK_TIMER};
    copy_name(lua, 2, "a timer's name", rule.timer);
    return add_hook_to_kinds(lua, rule, 3);
}

static int on_destroy(lua_State *lua) {
    return add_hook_to_kinds(lua, (hook_rule){.type = HOOK_REMOVE}, 2);
}

static int on_think(lua_State *lua) {
    return add_hook_to_kinds(lua, (hook_rule){.type = HOOK_THINK}, 2);
}

static int on_enter(lua_State *lua) {
    return add_hook_to_kinds(lua, (hook_rule){.type = HOOK_ENTER}, 2);
}

static int on_exit_area(lua_State *lua) {
    return add_hook_to_kinds(lua, (hook_rule){.type = HOOK_EXIT}, 2);
}

const luaL_Reg register_functions[] = {
    {"on_action", on_action},   {"on_join", on_join},   {"on_leave", on_leave},    {"on_timer", on_timer},
    {"on_destroy", on_destroy}, {"on_enter", on_enter}, {"on_exit", on_exit_area}, {"on_think", on_think},
    {"on_call", on_call},       {NULL, NULL},
};
