/* Calls handlers for the world: checks an action's reach, runs the Lua, and turns a failure into a refusal. */
#include "rules.h"

#include "log.h"
#include "rulebook.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

#define MAX_DEPTH 16             /* Removals that cause removals. */
#define STEPS_PER_US 100         /* Roughly, for the tick's budget. */
#define CALL_US 2                /* The same, for a handler that does nothing. */
#define FAILURES_ALWAYS_LOGGED 4 /* Of one handler. After these, each power of two is. */
#define MAX_TRACEBACK_LINES 24

static const vm_budget handler_budget = {.steps = 1000000, .bytes = 16 << 20, .cpu_ms = 500};

struct rules {
    const content *base;
    rulebook *book;
    uint64_t error_count;
    uint64_t unhandled_timers; /* Since the last reload. */
};

typedef struct {
    handler *run;
    const world_call *asked; /* From the backend, with no subject. */
    const object *subject;
    const world_hook *hook; /* Either this, or the rest. */
    const action_rule *rule;
    const world_action *action;
    const object *target;
    terrane_value *result_out;
} call;

static void push_request(lua_State *lua, const call *what) {
    lua_createtable(lua, 0, 3);
    const terrane_value arguments = what->action->arguments;
    convert_push_value(lua, arguments.type == TERRANE_NIL ? terrane_map(NULL, 0) : arguments);
    lua_setfield(lua, -2, "arguments");
    if (what->rule->needs_position) {
        convert_push_position(lua, what->action->at.position);
        lua_setfield(lua, -2, "position");
        convert_push_rotation(lua, what->action->at.rotation);
        lua_setfield(lua, -2, "rotation");
    }
}

static void push_arguments(lua_State *lua, const call *what) {
    if (what->asked) {
        convert_push_value(lua, what->asked->arguments);
        return;
    }
    handle_push(lua, what->subject);
    if (!what->hook) {
        handle_push(lua, what->target);
        push_request(lua, what);
    } else if (what->hook->type == HOOK_JOIN) {
        lua_pushboolean(lua, what->hook->first_join);
    } else if (what->hook->type == HOOK_TIMER) {
        convert_push_value(lua, what->hook->timer->data);
    } else if (what->hook->type == HOOK_ENTER || what->hook->type == HOOK_EXIT) {
        handle_push(lua, what->hook->player);
    }
}

static int call_handler(lua_State *lua) {
    const call *what = lua_touserdata(lua, 1);
    const rulebook *book = rulebook_of(lua);
    if (book->depth > MAX_DEPTH) {
        vm_fail(lua, "on_destroy handlers are nested more than %d deep", MAX_DEPTH);
    }
    lua_rawgeti(lua, rulebook_push_table(lua, TABLE_FUNCTIONS), what->run->function);
    const int function = lua_gettop(lua);
    push_arguments(lua, what);
    lua_call(lua, lua_gettop(lua) - function, 1);
    if (book->depth == 1) {
        live_write_back(lua);
    }
    if (what->result_out) {
        *what->result_out = terrane_value_copy(convert_to_value(lua, function));
    }
    return 0;
}

static bool is_worth_logging(uint64_t failures) {
    return failures <= FAILURES_ALWAYS_LOGGED || (failures & (failures - 1)) == 0;
}

static void log_failure(const call *what, const char *message) {
    const size_t first_size = strcspn(message, "\n");
    problem whom;
    if (what->asked) {
        problem_set(&whom, "the call '%s'", what->asked->name);
    } else {
        problem_set(&whom, "%s %" PRIu64, object_kind(what->subject)->name, object_id(what->subject));
    }
    log_error("%.*s (in the handler at %s, for %s; failure %" PRIu64 ")", (int)first_size, message, what->run->where,
              whom.text, what->run->failures);
    const char *rest = message + first_size;
    for (int lines = 0; *rest && lines < MAX_TRACEBACK_LINES; lines++) {
        const char *line = rest + strspn(rest, "\n\t");
        rest = line + strcspn(line, "\n");
        log_error("    %.*s", (int)(rest - line), line);
    }
}

/* The player learns nothing of the rules' insides. */
static void refuse_for_failure(rules *game, txn *tx) {
    game->error_count++;
    txn_refuse(tx, "the game's rules failed; the server's log says why");
}

/* A table that was changed in place is checked after the handler's last line, so no line shows which it was. */
static problem blame_table(const live_table *place, const char *message) {
    const int first_size = (int)strcspn(message, "\n");
    problem why;
    if (place->thing) {
        problem_set(&why, "cannot store %s.%s: %.*s", object_kind(place->thing)->name, place->declared->name,
                    first_size, message);
    } else {
        problem_set(&why, "cannot store the world-wide value '%s': %.*s", place->key, first_size, message);
    }
    return why;
}

static void report_failure(rules *game, const call *what, const char *message) {
    const live_table *storing = game->book->storing;
    if (is_worth_logging(++what->run->failures)) {
        log_failure(what, storing ? blame_table(storing, message).text : message);
    }
    refuse_for_failure(game, game->book->tx);
}

/* The same object, time and handler draw the same numbers, whatever else has run. */
static uint64_t random_seed(const rulebook *book, const call *what) {
    if (what->asked) {
        const uint64_t parts[] = {what->asked->seed, (uint64_t)txn_now_us(book->tx)};
        return XXH64(parts, sizeof parts, content_get_settings(book->base)->seed);
    }
    const object *other = what->hook ? what->hook->player : what->target;
    const char *name = !what->hook ? what->rule->name : what->hook->type == HOOK_TIMER ? what->hook->timer->name : "";
    const uint64_t parts[] = {object_id(what->subject), other ? object_id(other) : 0, (uint64_t)txn_now_us(book->tx),
                              what->hook ? what->hook->type : 0, XXH64(name, strlen(name), 0)};
    return XXH64(parts, sizeof parts, content_get_settings(book->base)->seed);
}

static void begin_outermost(rulebook *book, txn *tx, const call *what) {
    book->tx = tx;
    vm_begin(&book->machine, handler_budget, random_seed(book, what));
}

static void end_outermost(rules *game, const call *what) {
    rulebook *book = game->book;
    problem why;
    book->storing = NULL;
    if (!vm_restore_locals(&book->machine, &why) && txn_is_running(book->tx)) {
        report_failure(game, what, why.text);
    }
    api_flush_log(book, !txn_is_waiting(book->tx));
    txn_charge(book->tx, CALL_US + (uint32_t)(book->machine.used.steps / STEPS_PER_US));
    rulebook_drop_table(book, TABLE_HANDLES);
    rulebook_drop_table(book, TABLE_LIVE);
    book->live.count = 0;
    book->call_number++;
    book->tx = NULL;
}

/* A handler inside another shares its budget, handles and tables. */
static void run_call(rules *game, txn *tx, call *what) {
    rulebook *book = game->book;
    if (book->depth++ == 0) {
        begin_outermost(book, tx, what);
    }
    assert(book->tx == tx);
    if (!vm_protect(&book->machine, call_handler, what)) {
        if (txn_is_running(tx)) {
            report_failure(game, what, lua_tostring(book->machine.lua, -1));
        }
        lua_pop(book->machine.lua, 1);
    }
    if (--book->depth == 0) {
        end_outermost(game, what);
    }
}

static bool is_within(txn *tx, const object *player, terrane_position place, int64_t reach_units) {
    pose at;
    return txn_pose(tx, player, &at) &&
           terrane_vector_within(terrane_position_subtract(place, at.position), reach_units);
}

/* The action's rule for that kind of target, or else its first. */
static action_rule *find_rule(const rulebook *book, const char *name, const kind *target) {
    action_rule *first = NULL;
    for (size_t i = 0; i < book->actions.count; i++) {
        action_rule *rule = &book->actions.items[i];
        if (strcmp(rule->name, name) == 0) {
            if (!target || rule->target == target) {
                return rule;
            }
            first = first ? first : rule;
        }
    }
    return first;
}

static void refuse_unknown_action(const rulebook *book, txn *tx, const char *name) {
    suggestion search = {.misspelt = name};
    for (size_t i = 0; i < book->actions.count; i++) {
        suggestion_consider(&search, book->actions.items[i].name);
    }
    problem why;
    problem_set(&why, "unknown action '%s'", name);
    problem_suggest(&why, &search);
    txn_refuse(tx, "%s", why.text);
}

/* What is far, gone or offline gets one answer, so that a player cannot probe the world with ids. */
static bool check_target(txn *tx, const call *what) {
    const object *target = what->target;
    if (what->action->target == 0) {
        return txn_refuse(tx, "'%s' needs a target", what->rule->name);
    }
    pose at;
    if (!target || (object_kind(target) == object_kind(what->subject) && !object_is_online(target)) ||
        !txn_pose(tx, target, &at) || !is_within(tx, what->subject, at.position, what->rule->reach_units)) {
        return txn_refuse(tx, "there is no such object within reach");
    }
    if (what->rule->target && what->rule->target != object_kind(target)) {
        return txn_refuse(tx, "'%s' does not work on kind '%s'", what->rule->name, object_kind(target)->name);
    }
    return true;
}

static bool check_request(txn *tx, const call *what) {
    const action_rule *rule = what->rule;
    const terrane_value arguments = what->action->arguments;
    if (rule->needs_position && !what->action->has_pose) {
        return txn_refuse(tx, "'%s' needs a position", rule->name);
    }
    if (rule->needs_position && !is_within(tx, what->subject, what->action->at.position, rule->reach_units)) {
        return txn_refuse(tx, "that position is out of reach (%g m)",
                          (double)rule->reach_units / (double)TERRANE_UNITS_PER_M);
    }
    /* A client in a language like Lua may send an empty map as an empty list. */
    const bool is_map = arguments.type == TERRANE_MAP || (arguments.type == TERRANE_LIST && arguments.count == 0);
    return is_map || arguments.type == TERRANE_NIL || txn_refuse(tx, "the arguments must be a map");
}

static void act(void *context, txn *tx, const object *player, const world_action *action, terrane_value *result_out) {
    rules *game = context;
    *result_out = terrane_nil();
    action_rule *rule = find_rule(game->book, action->name, NULL);
    if (!rule) {
        refuse_unknown_action(game->book, tx, action->name);
        return;
    }
    const object *target = rule->needs_target && action->target ? txn_find(tx, action->target) : NULL;
    if (target) {
        rule = find_rule(game->book, action->name, object_kind(target));
    }
    call what = {.run = &rule->run,
                 .subject = player,
                 .rule = rule,
                 .action = action,
                 .target = target,
                 .result_out = result_out};
    if (txn_is_running(tx) && (!rule->needs_target || check_target(tx, &what)) && check_request(tx, &what)) {
        run_call(game, tx, &what);
    }
    if (!txn_is_running(tx)) {
        terrane_value_free(result_out);
    }
}

/* A timer that has lost its handler fails, and so is parked until rules that have one are loaded. */
static void run_timer(rules *game, txn *tx, const world_hook *hook) {
    problem why;
    hook_rule *rule = register_find_timer(game->book, object_kind(hook->subject), hook->timer->name, &why);
    if (rule) {
        run_call(game, tx, &(call){.run = &rule->run, .subject = hook->subject, .hook = hook});
        return;
    }
    if (is_worth_logging(++game->unhandled_timers)) {
        log_error("a timer of object %" PRIu64 " fell due, but %s", object_id(hook->subject), why.text);
    }
    refuse_for_failure(game, tx);
}

static bool run_backend_call(void *context, txn *tx, const world_call *asked, terrane_value *result_out) {
    rules *game = context;
    problem why;
    call_rule *rule = register_find_call(game->book, asked->name, &why);
    if (!rule) {
        return txn_refuse(tx, "%s", why.text);
    }
    game->book->has_refused = false;
    run_call(game, tx, &(call){.run = &rule->run, .asked = asked, .result_out = result_out});
    return game->book->has_refused;
}

static void run_hook(void *context, txn *tx, const world_hook *hook) {
    static const char *const causes[] = {
        [HOOK_JOIN] = "on_join",   [HOOK_LEAVE] = "on_leave", [HOOK_TIMER] = "on_timer", [HOOK_REMOVE] = "on_destroy",
        [HOOK_THINK] = "on_think", [HOOK_ENTER] = "on_enter", [HOOK_EXIT] = "on_exit"};
    rules *game = context;
    txn_set_cause(tx, causes[hook->type]);
    if (hook->type == HOOK_TIMER) {
        run_timer(game, tx, hook);
        return;
    }
    const hook_rule_list *hooks = &game->book->hooks[object_kind(hook->subject)->index];
    for (size_t i = 0; i < hooks->count && txn_is_running(tx); i++) {
        if (hooks->items[i].type == hook->type) {
            run_call(game, tx, &(call){.run = &hooks->items[i].run, .subject = hook->subject, .hook = hook});
        }
    }
}

rules *rules_create(const content *base, problem_list *mistakes) {
    script_list scripts = {0};
    problem why;
    rulebook *book = NULL;
    if (content_read_rules(base, &scripts, &why)) {
        book = rulebook_load(base, &scripts, mistakes);
    } else {
        array_push(mistakes, why);
    }
    script_list_free(&scripts);
    return book ? memory_copy(&(rules){.base = base, .book = book}, sizeof(rules)) : NULL;
}

void rules_destroy(rules *game) {
    if (game) {
        rulebook_destroy(game->book);
        free(game);
    }
}

world_rules rules_interface(rules *game) {
    return (world_rules){.context = game, .act = act, .hook = run_hook, .call = run_backend_call};
}

bool rules_reload(rules *game, const script_list *scripts, problem_list *mistakes) {
    assert(game->book->depth == 0);
    rulebook *book = rulebook_load(game->base, scripts, mistakes);
    if (!book) {
        return false;
    }
    rulebook_destroy(game->book);
    game->book = book;
    game->unhandled_timers = 0;
    return true;
}

void rules_trim(rules *game) {
    lua_gc(game->book->machine.lua, LUA_GCCOLLECT);
}

uint64_t rules_error_count(const rules *game) {
    return game->error_count;
}
