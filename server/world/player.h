/* Players: one login's life in the world, from its join to its leave. */
#ifndef PLAYER_H
#define PLAYER_H

#include "world.h"

#define ACCOUNT_MAX_BYTES 64
#define PLAYER_MAX_REQUESTS 32 /* Unanswered at once. As many replies are stored, to answer a repeat. */
#define PLAYER_MAX_INPUTS 32   /* Queued. */

/* What one login's actions may cost, on average and at once, in the units of txn_charge. */
#define PLAYER_WORK_PER_TICK 4000
#define PLAYER_WORK_BURST 100000

typedef struct player player;

/* One that has moved is still in the world, in another zone. Its view can be had until its listener returns. */
typedef enum { PLAYER_REFUSED, PLAYER_REPLACED, PLAYER_KICKED, PLAYER_BANNED, PLAYER_MOVED } player_ending;

/* Called from the world's own functions, never from inside the player_ functions of the same player. */
typedef struct {
    void *context;
    /* `resumed`: the same client instance was the last to play this account, so its request numbers still count. */
    void (*joined)(void *context, bool resumed);
    /* Once for each request, when it is durable. `result` is the reason, as text, unless `ok`. */
    void (*replied)(void *context, uint32_t request, bool ok, terrane_value result);
    /* The world ended this login, and the handle is gone: do not call player_leave. */
    void (*ended)(void *context, player_ending ending, const char *reason);
} player_listener;

/* An earlier login of the account is ended and saved first. `instance` is a number that the client chose when it
 * started, and keeps when it reconnects. */
player *player_join(world *w, const char *name, uint32_t instance, player_listener listener);
/* Takes up the login of a player who was handed over from another zone, and has joined. NULL if none awaits it. */
player *player_resume(world *w, const char *name, uint32_t instance, player_listener listener);
void player_leave(player *who); /* At any time. The listener hears no more; requests already made still run. */

/* The rest is for after `joined`. */

/* Inputs are numbered from 1 in each login. One that was seen before, or for which the queue has no room, is ignored.
 */
void player_push_input(player *who, uint32_t number, terrane_input input);

/* Request numbers rise from 1 in each instance. A repeat gets the first reply again, and has no second effect.
 * The action is copied. False if too many are unanswered. */
bool player_act(player *who, uint32_t request, const world_action *action);
bool player_asks_too_much(const player *who); /* Its actions have cost more than they may. */

typedef struct {
    const object *thing;
    const object *steered; /* What its inputs move: itself, the vehicle that it drives, or NULL for a passenger. */
    terrane_body body;     /* Of what it steers, or else its own. */
    terrane_move_def move;
    uint32_t last_input; /* The last that moved the body. */
    uint32_t waiting_inputs;
} player_view;

player_view player_get_view(const player *who);
void player_prefetch(const player *who, int depth); /* For that, as object_prefetch: 0 to 2. */

/* For operators. These see only players who have joined. */

typedef ARRAY(player *) player_list;
void world_players(const world *w, player_list *out); /* By account. */
player *world_find_player(const world *w, const char *name);
void player_set_speed(player *who, int32_t speed_units, bool ghost); /* Until this login ends. */

#endif
