/* One server's part in a cluster. It stands by until the zone is free, then owns it until it stops or another server
 * takes over. This is all that the program around it sees of the cluster. */
#ifndef MEMBER_H
#define MEMBER_H

#include "border.h"
#include "nats_settings.h"
#include "store.h"

typedef struct member member;

typedef struct {
    nats_settings nats; /* Its `urls` is NULL for a single server. */
    const char *zone_name;
    const char *advertise; /* NULL for the address on which it listens. */
    uint64_t snapshot_after_bytes;
} cluster_settings;

/* All is borrowed. */
typedef struct {
    const cluster_settings *settings;
    uv_loop_t *loop;
    const content *base;
    store *storage;
    const char *data_folder, *listen;
    transport packets;
    uint32_t max_players;
    void *context;
    void (*describe)(void *context, json_t *status, double window_s); /* As in admin_host. */
    void (*deposed)(void *context);
} member_def;

member *member_open(const member_def *def, problem *why);

typedef enum {
    MEMBER_STARTING, /* It may be about to own the zone. */
    MEMBER_STANDING_BY,
    MEMBER_OWNING,
    MEMBER_FAILED,
} member_role;

member_role member_get_role(const member *self, problem *why); /* Says why if it has failed. */
admin *member_standby_desk(const member *self);

/* Once it owns the zone, before and after the game is created. */
bool member_plug(member *self, game_def *plugged, problem *why);
void member_start(member *self, game *server);

/* Each accepts NULL. In this order: with game_stop; before the store and the port close; after the game and they have.
 */
void member_stop_game(member *self);
void member_stop(member *self);
void member_close(member *self);

typedef struct {
    bool is_owner;
    int64_t lag_ms;
    size_t zones_down;
    border_stats traffic;
} member_stats;

member_stats member_get_stats(const member *self);
void member_describe(const member *self, json_t *status); /* Accepts NULL. */

bool member_check_single(store *storage, const char *data_folder, problem *why); /* That the folder is no zone's. */

#endif
