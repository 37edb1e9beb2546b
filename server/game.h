/* The whole server but for its clock, sockets and files: what main.c runs on the real ones, and the tests on fakes. */
#ifndef GAME_H
#define GAME_H

#include "admin.h"
#include "net.h"
#include "rules.h"

typedef struct game game;

typedef struct {
    const content *base; /* Borrowed, as are the rules. */
    rules *scripts;
    disk storage;
    transport packets;
    int64_t step_us, wall_us; /* As in world_def. */
    uint32_t max_players;
    bool all_movers;
    const char *key_file; /* Borrowed. NULL lets guests in. */
    gate_host system;
    void *context;
    void (*describe)(void *context, json_t *status);        /* As in admin_host. May be NULL. */
    void (*run_errand)(void *context, admin_errand errand); /* Likewise. */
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

world *game_world(game *server);
admin *game_admin(game *server);

#endif
