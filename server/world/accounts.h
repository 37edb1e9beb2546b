/* An account in play. All that happens to it is a command in one queue, so a leave, the next join and the actions
 * between them never overtake each other, whatever each has to wait for. */
#ifndef ACCOUNTS_H
#define ACCOUNTS_H

#include "txn_private.h"

#define PLAYER_MAX_AREAS 16

typedef struct account account;

typedef struct {
    uint32_t number;
    terrane_input input;
} queued_input;

/* What each tick reads comes first. */
struct player {
    world *w;
    account *of;   /* NULL once the login has ended. */
    object *thing; /* From its join. */
    bool resumed, joined;

    bool has_own_speed, ghost; /* From an operator. */
    int32_t speed_units;
    uint32_t first_input, input_count;
    uint32_t last_queued, last_applied;
    uint32_t steps_allowed;
    uint32_t ticks_behind; /* Ticks less inputs, since its body last had a footing. */
    uint32_t area_count;
    queued_input inputs[PLAYER_MAX_INPUTS]; /* A ring. */
    terrane_id areas[PLAYER_MAX_AREAS];     /* That it is inside. */

    char name[ACCOUNT_MAX_BYTES + 1];
    uint32_t instance;
    player_listener listener;
    uint32_t references; /* The caller's, and one for each command. */
    uint32_t unanswered;
    int64_t work_owed; /* What its actions have cost beyond their share, as of `work_tick`. */
    uint64_t work_tick;

    /* In a cluster. */
    uint64_t joined_tick;
    bool awaits_client;        /* It was handed over, and nobody listens yet. */
    bool has_moved;            /* On to another zone, so its commands are dropped. */
    uint32_t diverted_request; /* For which it was handed over, or 0. */
};

typedef struct command {
    world *w;
    account *of;
    player *who; /* NULL for the leave of a player whom a crash left online. */
    void (*run)(struct command *self, txn *tx);
    bool (*ran)(struct command *self, const char *refusal);  /* Optional; as in job_def. */
    void (*done)(struct command *self, const char *refusal); /* Optional; only while the login lasts. */
    bool essential;
    bool without_rules;           /* Their handler failed, and the command must happen all the same. */
    bool place_refused, at_spawn; /* A join could not put the player where it was, and so tries the spawn. */
    struct command *next;

    /* Crossing the edge of an area. */
    hook_type crossing;
    terrane_id area_id;

    /* An action. */
    uint32_t request;
    char action_name[NAME_MAX_BYTES + 1];
    world_action action;
    bool is_repeat;
    terrane_value result;
    zone_number needed_zone; /* Where it should run, unless the player `stays`. */
    bool stays;
} command;

struct account {
    world *w;
    terrane_id id;
    cell *held;
    player *login;
    command *first, *last; /* The first is running. */
    size_t command_count;
};

/* Copies the command. `who` has a login. */
command *accounts_queue(player *who, const command *def);

void accounts_end_login(player *who, player_ending ending, const char *reason); /* And tells its listener. */

/* Between zones, a login goes on with neither a leave nor a join. The object is online and in its account's cell. */
void accounts_hand_over(player *who);
player *accounts_take_over(world *w, object *thing);

/* areas.c */
void areas_update(player *who, cell *const around[9]);
void areas_exit_all(player *who);

#endif
