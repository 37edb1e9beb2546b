/* The operator's commands, apart from any socket: one line of words in, one JSON object out. */
#ifndef ADMIN_H
#define ADMIN_H

#include <jansson.h>

#include "player.h"
#include "words.h"

typedef struct admin admin;

/* Work on the whole of the stored data, which is done away from the loop. */
typedef struct {
    const char *command; /* "backup", "verify" or "export". */
    const char *scopes;  /* Of an export, or NULL. */
    const char *path;    /* Where it writes, or NULL. */
    void *context;
    void (*done)(void *context, json_t *reply); /* Once, now or later. Takes the reference. */
} admin_errand;

struct admin_request;

/* In a cluster: sees each sound command first. If it returns true it has taken the request, and answers or runs it. */
typedef struct {
    void *context;
    bool (*take)(void *context, struct admin_request *request, slice line);
} admin_relay;

/* What only the program around the world knows. */
typedef struct {
    void *context;
    /* Adds `listen`, `http` and the like to a status, and `tick_ms` over the last `window_s`. */
    void (*describe)(void *context, json_t *status, double window_s);
    /* Swaps in new rules, or keeps the old ones and adds the mistakes. */
    bool (*reload)(void *context, const script_list *scripts, problem_list *mistakes);
    /* Reads the token keys again, or keeps the old ones and says why. May be NULL. */
    bool (*reload_keys)(void *context, problem *why);
    void (*run_errand)(void *context, admin_errand errand); /* NULL if the data is in no folder. */
    admin_relay relay;                                      /* May be all zero. */
} admin_host;

/* `w` may be NULL if the relay takes every command. */
admin *admin_create(world *w, disk storage, admin_host host);
void admin_destroy(admin *desk); /* Accepts NULL. After world_destroy, which answers what is still under way. */

/* Calls `answer` exactly once, now or later. The reply is borrowed. */
typedef void admin_answer(void *context, const json_t *reply);
void admin_run(admin *desk, slice line, admin_answer *answer, void *context);

/* For pipelines. A change is applied long before it is durable, and the next change may start in between. */
typedef struct {
    void *context;
    admin_answer *answer;
    void (*applied)(
        void *context); /* May be NULL. Only for a change that was not refused. It runs no command itself. */
    bool is_relayed;    /* It came from another zone, and runs here. */
} admin_listener;

void admin_start(admin *desk, slice line, admin_listener listener); /* As admin_run. */
bool admin_is_change(slice line);
bool admin_is_audited(slice line);

/* Nobody waits for the commands that were given this context, so a long search gives up. They are still answered. */
void admin_abandon(admin *desk, const void *context);

#endif
