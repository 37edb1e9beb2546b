/* What the world asks of a game's rules. Each call is inside a transaction, which the rules refuse if they fail. */
#ifndef WORLD_RULES_H
#define WORLD_RULES_H

#include "txn.h"

#define ACTION_MAX_RESULT_BYTES 512

/* A player's intent. */
typedef struct {
    const char *name;
    terrane_id target; /* 0 for none. */
    bool has_pose;
    pose at; /* Where to put or aim something. */
    terrane_value arguments;
    tick_time view_time; /* The moment that the player's screen showed of the others. 0 for the present. */
} world_action;

typedef enum { HOOK_JOIN, HOOK_LEAVE, HOOK_TIMER, HOOK_REMOVE, HOOK_THINK, HOOK_ENTER, HOOK_EXIT } hook_type;

typedef struct {
    hook_type type;
    const object
        *subject; /* The player who joins or leaves, the timer's object, the one removed, the thinker, or the area. */
    const object *player;      /* Who enters or exits. */
    bool first_join;           /* The account is new. */
    const object_timer *timer; /* Already taken off its object. */
} world_hook;

/* From the studio's backend. */
typedef struct {
    const char *name;
    terrane_value arguments;
    uint64_t seed; /* Tells it from other calls in the same tick. */
} world_call;

typedef struct {
    void *context;
    /* Leaves a copy in `result_out`, or nil, which the world frees. */
    void (*act)(void *context, txn *tx, const object *player, const world_action *action, terrane_value *result_out);
    /* HOOK_REMOVE comes from inside txn_destroy, so it may come while another handler is running. */
    void (*hook)(void *context, txn *tx, const world_hook *hook);
    /* As `act`. Returns whether the handler itself refused, as opposed to failing. May be NULL. */
    bool (*call)(void *context, txn *tx, const world_call *asked, terrane_value *result_out);
} world_rules;

#endif
