/* The limits on steps and memory, and protected calls. */
#include "vm.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

#define STEPS_PER_HOOK 200
#define STEPS_PER_CPU_CHECK 1000 /* So a short handler never reads the clock. */
#define STRING_OVERHEAD_BYTES 64 /* More than Lua's header for a string. */

static const vm_budget unlimited = {.steps = INT64_MAX / 2, .bytes = SIZE_MAX / 4, .cpu_ms = INT64_MAX};

static void on_count(lua_State *lua, lua_Debug *activation) {
    (void)activation;
    vm_charge(lua, STEPS_PER_HOOK);
}

/* Lua gives no traceback for a failed allocation. So the one that passes a limit succeeds, within reason, and the
 * next instruction raises the error. */
static void stop_at_next_instruction(vm *machine, vm_state reason) {
    if (machine->state == VM_RUNNING) {
        machine->state = reason;
        lua_sethook(machine->lua, on_count, LUA_MASKCOUNT, 1);
    }
}

static void *allocate(void *context, void *block, size_t old_size, size_t size) {
    vm *machine = context;
    if (size == 0) {
        free(block);
        return NULL;
    }
    /* For a new block, `old_size` is the type of what it will hold. */
    if (!block && old_size == LUA_TSTRING && size > VM_MAX_TEXT_BYTES + STRING_OVERHEAD_BYTES) {
        stop_at_next_instruction(machine, VM_TEXT_TOO_LONG);
    }
    const size_t held = block ? old_size : 0;
    const size_t growth = size > held ? size - held : 0;
    if (growth > 2 * machine->limit.bytes - machine->used.bytes) {
        stop_at_next_instruction(machine, VM_OUT_OF_MEMORY);
        return NULL;
    }
    machine->used.bytes += growth;
    if (machine->used.bytes > machine->limit.bytes) {
        stop_at_next_instruction(machine, VM_OUT_OF_MEMORY);
    }
    return memory_resize(block, 1, size);
}

void vm_open(vm *machine, void *owner) {
    *machine = (vm){.owner = owner, .limit = unlimited};
    machine->lua = lua_newstate(allocate, machine);
    *(vm **)lua_getextraspace(machine->lua) = machine;
}

void vm_close(vm *machine) {
    machine->limit = unlimited;
    lua_close(machine->lua);
    array_free(&machine->upvalue_numbers);
}

void vm_begin(vm *machine, vm_budget limit, uint64_t random_seed) {
    machine->state = VM_RUNNING;
    machine->limit = limit;
    machine->used = (vm_budget){0};
    machine->steps_at_cpu_check = 0;
    machine->random_seed = random_seed;
    machine->random_draws = 0;
    lua_sethook(machine->lua, on_count, LUA_MASKCOUNT, STEPS_PER_HOOK);
}

const char *vm_push_where(lua_State *lua) {
    lua_Debug frame;
    for (int level = 0; lua_getstack(lua, level, &frame); level++) {
        lua_getinfo(lua, "Sl", &frame);
        if (frame.currentline > 0) {
            return lua_pushfstring(lua, "%s:%d", frame.source + 1, frame.currentline);
        }
    }
    return lua_pushliteral(lua, "");
}

static _Noreturn void raise_top(lua_State *lua) {
    lua_error(lua);
    abort(); /* lua_error does not return, but is not declared so. */
}

static void push_located(lua_State *lua, const char *text) {
    const char *where = vm_push_where(lua);
    lua_pushfstring(lua, "%s%s%s", where, *where ? ": " : "", text);
}

void vm_fail(lua_State *lua, const char *format, ...) {
    problem why;
    va_list arguments;
    va_start(arguments, format);
    problem_set_list(&why, format, arguments);
    va_end(arguments);
    luaL_checkstack(lua, 2, NULL);
    push_located(lua, why.text);
    raise_top(lua);
}

void vm_fail_suggesting(lua_State *lua, problem *why, const suggestion *search) {
    problem_suggest(why, search);
    vm_fail(lua, "%s", why->text);
}

void vm_halt(lua_State *lua) {
    vm_of(lua)->state = VM_HALTED;
    lua_pushnil(lua);
    raise_top(lua);
}

/* Counts this thread's processor time, so a busy machine or a stopped process fails no handler. */
static bool is_out_of_time(vm *machine) {
    if (machine->used.steps - machine->steps_at_cpu_check < STEPS_PER_CPU_CHECK) {
        return false;
    }
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    const int64_t now_ms = now.tv_sec * 1000 + now.tv_nsec / 1000000;
    if (machine->steps_at_cpu_check == 0) {
        machine->first_cpu_check_ms = now_ms;
    }
    machine->steps_at_cpu_check = machine->used.steps;
    machine->used.cpu_ms = now_ms - machine->first_cpu_check_ms;
    return machine->used.cpu_ms > machine->limit.cpu_ms;
}

void vm_charge(lua_State *lua, int64_t steps) {
    vm *machine = vm_of(lua);
    const bool affordable = steps <= machine->limit.steps - machine->used.steps;
    machine->used.steps = affordable ? machine->used.steps + (steps > 0 ? steps : 0) : machine->limit.steps;
    if (machine->state == VM_RUNNING) {
        machine->state = !affordable ? VM_OUT_OF_STEPS : is_out_of_time(machine) ? VM_OUT_OF_TIME : VM_RUNNING;
    }
    switch (machine->state) {
    case VM_RUNNING:
        return;
    case VM_OUT_OF_STEPS:
        vm_fail(lua, "passed the limit of %lld instructions", (long long)machine->limit.steps);
    case VM_OUT_OF_TIME:
        vm_fail(lua, "passed the limit of %lld ms of processor time", (long long)machine->limit.cpu_ms);
    case VM_OUT_OF_MEMORY:
        vm_fail(lua, "passed the memory limit of %zu MiB", machine->limit.bytes >> 20);
    case VM_TEXT_TOO_LONG:
        vm_fail(lua, "passed the limit of %d bytes in a string", VM_MAX_TEXT_BYTES);
    case VM_HALTED:
        vm_halt(lua);
    }
}

static bool starts_with_place(const char *message) {
    const char *extension = strstr(message, ".lua:");
    return extension && isdigit((unsigned char)extension[strlen(".lua:")]);
}

/* Runs no Lua code, not even __tostring: after an error in the hook, nothing would count its instructions. */
static int describe_error(lua_State *lua) {
    if (vm_of(lua)->state == VM_HALTED) {
        return 1;
    }
    const char *message =
        lua_isstring(lua, 1) ? lua_tostring(lua, 1) : lua_pushfstring(lua, "raised a %s value", luaL_typename(lua, 1));
    if (!starts_with_place(message)) {
        push_located(lua, message);
        message = lua_tostring(lua, -1);
    }
    luaL_traceback(lua, lua, message, 1);
    return 1;
}

static int run_body(lua_State *lua) {
    const lua_CFunction body = lua_tocfunction(lua, 2);
    lua_settop(lua, 1);
    body(lua);
    vm_charge(lua, 0); /* The last allocation may have passed a limit. */
    return 0;
}

bool vm_protect(vm *machine, lua_CFunction body, void *context) {
    lua_State *lua = machine->lua;
    lua_pushcfunction(lua, describe_error);
    const int describer = lua_gettop(lua);
    lua_pushcfunction(lua, run_body);
    lua_pushlightuserdata(lua, context);
    lua_pushcfunction(lua, body);
    const int status = lua_pcall(lua, 2, 0, describer);
    lua_remove(lua, describer);
    return status == LUA_OK;
}
