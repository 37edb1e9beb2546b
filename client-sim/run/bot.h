/* One bot: a client, and a coroutine that plays the script in a Lua state of its own. */
#ifndef BOT_H
#define BOT_H

#include "admin_queue.h"
#include "cable.h"
#include "crowd.h"

#define BOT_MAX_EVENTS 256    /* Unread. The oldest is dropped. */
#define BOT_MAX_REPLIES 256   /* The latest actions, whose replies can be asked for. */
#define CROWD_MAX_RECRUITS 16 /* Bots that a script may ask for, beyond those of the command line. */

typedef struct bot bot;

typedef struct {
    const crowd_def *def;
    crowd_result *result;
    bot *bots;
    uint32_t count;
    bool is_gathering; /* Some have yet to log in for the first time. */
    admin_queue admin;
    int64_t now_us;
    int64_t started_us; /* 0 until the scripts start. */
} crowd;

void crowd_grow(crowd *all, uint32_t count); /* To at least that many. */

typedef enum { BOT_PLAYING, BOT_SYNCING, BOT_FINISHED } bot_stage;

typedef struct {
    uint32_t request; /* The client's number for it. 0 once it is answered. */
    bool done;
    terrane_value result;
} bot_reply;

typedef struct {
    char *name;
    terrane_value data;
} bot_event;

struct bot {
    crowd *all;
    uint32_t index; /* From 1. */
    char account[TERRANE_MAX_ACCOUNT_BYTES + 1];

    cable line;
    terrane_client *client;
    bool is_arriving;                   /* From dialling until it sees its surroundings. */
    bot_reply replies[BOT_MAX_REPLIES]; /* A ring, by the action's number. */
    int64_t action_count;
    ARRAY(bot_event) events;

    lua_State *lua, *thread; /* NULL until its first turn. */
    size_t lua_bytes;
    int64_t turn_cpu_us; /* The processor clock early in this turn, or 0. */
    bot_stage stage;
    int64_t wake_us;
    terrane_value to_share, shared; /* What it brought to the coming sync, and to the last. */
    json_t *admin_reply;
};

void bot_init(bot *self, crowd *all, uint32_t index);
void bot_free(bot *self);

/* Ends the run, blaming the line at which the script stands. */
__attribute__((format(printf, 2, 3))) void bot_fail(bot *self, const char *format, ...);

/* The client, in bot.c. */
void bot_connect(bot *self); /* As a new client, in place of any that it had. */
void bot_cut_connection(bot *self);
void bot_listen(bot *self);
void bot_forget_event(bot *self, size_t index);

/* The coroutine, in turn.c. */
void bot_take_turn(bot *self);
bot *bot_of(lua_State *lua);
int bot_halt(lua_State *lua); /* After bot_fail in a script's call: unwinds it, past any pcall. */

#endif
