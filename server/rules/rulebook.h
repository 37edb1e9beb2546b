/* One loading of a world's rules, and the `terrane` API that joins its Lua state to the world.
 * A function that takes a lua_State may raise a Lua error. */
#ifndef RULEBOOK_H
#define RULEBOOK_H

#include "vm.h"
#include "world_rules.h"

#define VALUE_MAX_BYTES OBJECT_MAX_BYTES /* No larger value can be stored or sent. */
#define STEPS_PER_READ 10
#define STEPS_PER_CHANGE 100

typedef struct {
    int function;      /* Its index in the table of functions. */
    char *where;       /* "FILE:LINE" of its registration. */
    uint64_t failures; /* To thin out the log. */
} handler;

typedef struct {
    char name[NAME_MAX_BYTES + 1];
    bool needs_target, needs_position;
    const kind *target; /* NULL for any. An action on several kinds has a rule for each. */
    int64_t reach_units;
    handler run;
} action_rule;

typedef struct {
    hook_type type;
    char timer[NAME_MAX_BYTES + 1];
    handler run;
} hook_rule;

typedef ARRAY(hook_rule) hook_rule_list;

typedef struct {
    char name[NAME_MAX_BYTES + 1];
    handler run;
} call_rule;

/* A list or map that Lua holds as a table, to be written back if it changes. */
typedef struct {
    const object *thing; /* NULL for a world-wide value. */
    const prop *declared;
    char key[WORLD_VALUE_MAX_KEY_BYTES + 1];
} live_table;

typedef struct {
    vm machine;
    const content *base;
    struct loading *loading; /* NULL once loaded. */
    ARRAY(action_rule) actions;
    ARRAY(call_rule) calls;
    hook_rule_list *hooks; /* By kind index. */

    /* For the handler that is running. What needs freeing is kept here, since a Lua error skips C frames. */
    txn *tx;
    uint64_t call_number;
    int depth;        /* Of handlers inside handlers. */
    bool has_refused; /* By terrane.refuse. */
    ARRAY(live_table) live;
    const live_table *storing; /* The one that is being written back, if any. */
    ARRAY(problem) log_lines;
    object_list found;
    hit_list hits;
    terrane_value *value_pool; /* VALUE_MAX_BYTES of them, since each takes a byte or more. */
} rulebook;

static inline rulebook *rulebook_of(lua_State *lua) {
    return vm_of(lua)->owner;
}

/* Tables in the Lua registry. The last two are made on demand, and dropped after each call. */
typedef enum { TABLE_FUNCTIONS = 1, TABLE_MODULES, TABLE_HANDLES, TABLE_LIVE } rulebook_table;

/* rulebook.c */

rulebook *rulebook_load(const content *base, const script_list *scripts, problem_list *mistakes); /* Or NULL. */
void rulebook_destroy(rulebook *book);
int rulebook_push_table(lua_State *lua, rulebook_table which); /* Returns its index. */
void rulebook_drop_table(rulebook *book, rulebook_table which);
void rulebook_run_file(lua_State *lua, const script *file); /* Leaves what it returned on top. */
problem rulebook_describe_mistake(const script_list *scripts, const char *message, const char *fallback_place);

/* register.c */

extern const luaL_Reg register_functions[];
call_rule *register_find_call(const rulebook *book, const char *name, problem *why);                  /* Or NULL. */
hook_rule *register_find_timer(const rulebook *book, const kind *of, const char *name, problem *why); /* Or NULL. */

/* api.c */

extern const luaL_Reg api_functions[];
txn *api_enter(lua_State *lua, int64_t steps);     /* Charges, and fails outside a handler. */
void api_check_running(lua_State *lua);            /* After a txn call: unwinds if the transaction has stopped. */
int api_push_found(lua_State *lua, terrane_id id); /* Nil if there is no such object. */
object_list *api_empty_list(lua_State *lua);
int api_push_list(lua_State *lua, const object_list *found);
int api_log(lua_State *lua);
void api_flush_log(rulebook *book, bool write);

/* convert.c */

void convert_push_value(lua_State *lua, terrane_value value);
terrane_value convert_to_value(lua_State *lua, int index); /* Borrows from Lua, until the next conversion. */
bool convert_matches(lua_State *lua, int index, terrane_value value);
void convert_push_position(lua_State *lua, terrane_position position);
void convert_push_rotation(lua_State *lua, terrane_rotation rotation);
void convert_push_normal(lua_State *lua, terrane_int3 normal);
terrane_position convert_to_position(lua_State *lua, int index); /* From an object too. No `y` means the ground. */
terrane_position convert_to_centre(lua_State *lua, int index);   /* The same, where height plays no part. */
terrane_position convert_from_metres(lua_State *lua, double x, double y, double z);
terrane_rotation convert_to_rotation(lua_State *lua, int index);
terrane_vector convert_to_vector(lua_State *lua, int index, const char *what, int max); /* From metres to units. */
int64_t convert_to_units(lua_State *lua, int index, const char *what, int max_m);
const char *convert_to_text(lua_State *lua, int index, const char *what, size_t max_bytes);
const kind *convert_to_kind(lua_State *lua, int index);

/* False for nil. Refuses a name that is not in `known`, which ends in NULL. */
bool convert_has_options(lua_State *lua, int index, const char *owner, const char *const *known);
bool convert_flag_option(lua_State *lua, int options, const char *name);

/* handle.c */

void handle_open(lua_State *lua);
void handle_push(lua_State *lua, const object *thing); /* The same handle each time within a call; nil for NULL. */
const object *handle_check(lua_State *lua, int index);
const object *handle_check_self(lua_State *lua); /* Of a method. */
pose handle_pose(lua_State *lua, const object *thing);
void handle_set_prop(lua_State *lua, const object *thing, int key, int value);

/* physical.c */

int physical_ray(lua_State *lua);
int physical_overlap(lua_State *lua);
int physical_push(lua_State *lua);
int physical_go_to(lua_State *lua);
int physical_follow(lua_State *lua);
int physical_flee(lua_State *lua);
int physical_wander(lua_State *lua);
int physical_stop(lua_State *lua);
int physical_attach(lua_State *lua);
int physical_detach(lua_State *lua);
void physical_push_parent(lua_State *lua, const object *thing);
void physical_push_children(lua_State *lua, const object *thing);
void physical_push_goal(lua_State *lua, const object *thing);
void physical_push_footing(lua_State *lua, const object *thing);

/* earthmoving.c */

int earthmoving_raise(lua_State *lua);
int earthmoving_level(lua_State *lua);
int earthmoving_reset(lua_State *lua);

/* live.c */

void live_push(lua_State *lua, const live_table *place);
void live_assign(lua_State *lua, const live_table *place, int index);
void live_forget(lua_State *lua, const object *thing);
void live_write_back(lua_State *lua);

#endif
