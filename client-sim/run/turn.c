/* A bot's Lua state, and the limits on one turn of its coroutine. */
#include <lualib.h>
#include <time.h>

#include "api.h"
#include "process.h"

#define LUA_MAX_BYTES (64 << 20)
#define TURN_MAX_S 2 /* Of processor time. Nobody else is served meanwhile. */
#define HOOK_INSTRUCTIONS 1000

bot *bot_of(lua_State *lua) {
    void *self = NULL;
    lua_getallocf(lua, &self);
    return self;
}

static void *allocate(void *context, void *block, size_t old_size, size_t size) {
    bot *self = context;
    const size_t other_bytes = self->lua_bytes - (block ? old_size : 0);
    if (size > LUA_MAX_BYTES - other_bytes) {
        return NULL;
    }
    self->lua_bytes = other_bytes + size;
    if (size == 0) {
        free(block);
        return NULL;
    }
    return memory_resize(block, size, 1);
}

static int64_t cpu_now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * US_PER_S + now.tv_nsec / 1000;
}

static void fail_again(lua_State *lua, lua_Debug *frame) {
    (void)frame;
    if (lua_isyieldable(lua)) {
        lua_yield(lua, 0);
    } else {
        luaL_error(lua, "the run has failed");
    }
}

int bot_halt(lua_State *lua) {
    lua_sethook(lua, fail_again, LUA_MASKCOUNT, 1);
    return lua_isyieldable(lua) ? lua_yield(lua, 0) : luaL_error(lua, "the run has failed");
}

static void watch_turn(lua_State *lua, lua_Debug *frame) {
    (void)frame;
    bot *self = bot_of(lua);
    if (self->turn_cpu_us == 0) {
        self->turn_cpu_us = cpu_now_us();
    } else if (cpu_now_us() - self->turn_cpu_us > TURN_MAX_S * US_PER_S) {
        bot_fail(self, "ran for %d s without waiting; a loop needs bot.wait, or another call that waits", TURN_MAX_S);
        bot_halt(lua);
    }
}

/* Without `coroutine`, which would catch the bot's own yields, and `debug`, which could remove the hook. */
static void open_libraries(lua_State *lua) {
    static const luaL_Reg libraries[] = {
        {LUA_GNAME, luaopen_base},       {LUA_LOADLIBNAME, luaopen_package}, {LUA_TABLIBNAME, luaopen_table},
        {LUA_IOLIBNAME, luaopen_io},     {LUA_OSLIBNAME, luaopen_os},        {LUA_STRLIBNAME, luaopen_string},
        {LUA_MATHLIBNAME, luaopen_math}, {LUA_UTF8LIBNAME, luaopen_utf8},
    };
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        luaL_requiref(lua, libraries[i].name, libraries[i].func, true);
        lua_pop(lua, 1);
    }
}

static void seed_random(lua_State *lua, uint32_t seed, uint32_t index) {
    lua_getglobal(lua, LUA_MATHLIBNAME);
    lua_getfield(lua, -1, "randomseed");
    lua_pushinteger(lua, seed);
    lua_pushinteger(lua, index);
    lua_call(lua, 2, 0);
    lua_pop(lua, 1);
}

static void start_script(bot *self) {
    const crowd_def *def = self->all->def;
    self->lua = lua_newstate(allocate, self);
    open_libraries(self->lua);
    seed_random(self->lua, def->seed, self->index);
    script_offer_modules(def->source, self->lua);
    api_open(self->lua);
    self->thread = lua_newthread(self->lua); /* The main thread's stack keeps it alive. */
    lua_sethook(self->thread, watch_turn, LUA_MASKCOUNT, HOOK_INSTRUCTIONS);
    if (script_load(def->source, self->thread) != LUA_OK) {
        bot_fail(self, "%s", lua_tostring(self->thread, -1));
    }
}

void bot_take_turn(bot *self) {
    if (!self->lua) {
        start_script(self);
    }
    if (has_failed(&self->all->result->why)) {
        return;
    }
    self->turn_cpu_us = 0;
    int result_count;
    const int status = lua_resume(self->thread, NULL, 0, &result_count);
    if (status == LUA_OK) {
        self->stage = BOT_FINISHED;
    } else if (status == LUA_ERRMEM) {
        bot_fail(self, "the script needs more than %d MiB", LUA_MAX_BYTES >> 20);
    } else if (status != LUA_YIELD && lua_isstring(self->thread, -1)) {
        bot_fail(self, "%s", lua_tostring(self->thread, -1));
    } else if (status != LUA_YIELD) {
        bot_fail(self, "the script raised a %s as an error", luaL_typename(self->thread, -1));
    }
}
