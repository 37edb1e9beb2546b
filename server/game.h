/* The whole server but for its clock, sockets and files: what main.c runs on the real ones, and the tests on fakes. */
#ifndef GAME_H
#define GAME_H

#include "admin.h"
#include "histogram.h"
#include "net.h"
#include "rules.h"

typedef struct game game;

typedef struct {
    const content *base; /* Borrowed, as are the rules. */
    rules *scripts;
    disk storage;
    transport packets;
    int64_t step_us, wall_us;  /* As in world_def. */
    retention journal, events; /* Likewise. */
    uint32_t max_players;
    bool all_movers;
    const char *key_file; /* Borrowed. NULL lets guests in. */
    gate_host system;
    uint64_t (*clock_ns)(void); /* Only for game_get_times. May be NULL. */
    void *context;
    void (*describe)(void *context, json_t *status, double window_s); /* As in admin_host. May be NULL. */
    void (*run_errand)(void *context, admin_errand errand);           /* Likewise. */

    /* All zero for a single server. */
    const world_border *border;
    router routes;
    admin_relay relay;
} game_def;

game *game_create(const game_def *def, problem *why);
void game_destroy(game *server); /* Accepts NULL. Every disk read must be done. */

void game_tick(game *server);    /* Twenty times a second. */
void game_receive(game *server); /* Every few milliseconds: takes packets. */
void game_poll(game *server);    /* After the disk made progress or an admin command came in. */

void game_trim(game *server); /* Now and then: frees garbage. */

/* Reads the key file again, if there is one. On failure the old keys stay. */
bool game_reload_keys(game *server, problem *why);

void game_stop(game *server); /* Then go on ticking until game_is_stopped. */
bool game_is_stopped(const game *server);

typedef enum { PHASE_RECEIVE, PHASE_SIMULATE, PHASE_SEND, PHASE_UNLOAD, PHASE_JOBS, GAME_PHASES } game_phase;

/* Since the start. */
typedef struct {
    uint64_t phase_ns[GAME_PHASES];
    histogram ticks;
} game_times;

game_times game_get_times(const game *server);

net *game_net(const game *server);
world *game_world(game *server);
admin *game_admin(game *server);

#endif
