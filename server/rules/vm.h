/* A Lua state that is bounded, repeatable and, once frozen, keeps nothing from one call to the next.
 * It knows nothing of the world. Unless said, a function here may raise a Lua error. */
#ifndef VM_H
#define VM_H

#include <lauxlib.h>
#include <lua.h>

#include "problem.h"
#include "support/memory.h"

#include <stdint.h>

#define VM_MAX_TEXT_BYTES 65536 /* Comparing two strings is one instruction, so their length needs a bound. */

/* What one call may use. Bytes count every allocation, freed or not, so the collector's timing plays no part. */
typedef struct {
    int64_t steps; /* An instruction is one step, and library functions charge for their work. */
    size_t bytes;
    int64_t cpu_ms; /* A last resort, far above what the steps should take: a few instructions can be very slow. */
} vm_budget;

typedef enum { VM_RUNNING, VM_OUT_OF_STEPS, VM_OUT_OF_TIME, VM_OUT_OF_MEMORY, VM_TEXT_TOO_LONG, VM_HALTED } vm_state;

typedef struct {
    lua_State *lua;
    void *owner;
    vm_state state; /* Once it is not running, pcall passes every error on. */
    vm_budget limit, used;
    int64_t steps_at_cpu_check, first_cpu_check_ms;
    uint64_t random_seed, random_draws;
    lua_State *saved_locals;    /* On its stack, for each captured local: a function that sees it, and its value. */
    ARRAY(int) upvalue_numbers; /* Which upvalue of that function it is. */
} vm;

/* vm.c. These do not raise. */

void vm_open(vm *machine, void *owner); /* `machine` must not move afterwards. */
void vm_close(vm *machine);
void vm_begin(vm *machine, vm_budget limit, uint64_t random_seed);

/* Runs `body` with `context` as a light userdata argument. On failure it leaves the message on the stack: a first line
 * that starts with FILE:LINE if Lua code was running, and then a traceback. */
bool vm_protect(vm *machine, lua_CFunction body, void *context);

static inline vm *vm_of(lua_State *lua) {
    return *(vm **)lua_getextraspace(lua);
}

/* vm.c */

void vm_charge(lua_State *lua, int64_t steps);
_Noreturn void vm_halt(lua_State *lua); /* Unwinds past every pcall, with nothing to report. */
__attribute__((format(printf, 2, 3))) _Noreturn void vm_fail(lua_State *lua, const char *format, ...);
_Noreturn void vm_fail_suggesting(lua_State *lua, problem *why, const suggestion *search);
const char *vm_push_where(lua_State *lua); /* "FILE:LINE" of the innermost Lua code, or "". */

/* vm_library.c */

void vm_open_library(lua_State *lua);
void vm_make_strict(lua_State *lua, int table, const char *prefix); /* Reading a name that it lacks is an error. */
const char *vm_push_text(lua_State *lua, int index);                /* tostring, without addresses. */

/* vm_meter.c */

void vm_meter_library(lua_State *lua); /* Makes string, table and utf8 charge for their work. */

/* vm_order.c */

/* A userdata starts with this, and is ordered by it when it is a table's key. */
typedef uint64_t vm_rank;

int vm_next(lua_State *lua);
int vm_pairs(lua_State *lua);
int vm_sort(lua_State *lua);

/* vm_freeze.c */

void vm_freeze_table(lua_State *lua, int table, lua_CFunction on_write); /* That table alone. */
bool vm_is_frozen(lua_State *lua, int table);
int vm_push_contents(lua_State *lua, int table); /* The table to read raw in its place. Returns its index. */
void vm_freeze_all(lua_State *lua, int roots);   /* The globals, the table `roots`, and all that they reach. */

/* Puts back the captured locals. False if one had changed. Does not raise. */
bool vm_restore_locals(vm *machine, problem *why);

#endif
