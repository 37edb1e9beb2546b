/* The real server and the real client library in one process, on a seeded clock, network and disk.
 * A call that waits for something runs everything meanwhile, and fails the test if it takes a minute of that clock. */
#ifndef HARNESS_H
#define HARNESS_H

#include "fake_disk.h"
#include "fake_network.h"
#include "game.h"
#include "testing.h"

#define HARNESS_STEPS_PER_TICK 5
#define HARNESS_TIME_STANDS_STILL (-1) /* As a time scale. */

#define HARNESS_KEY "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

typedef struct harness harness;

typedef struct {
    uint64_t seed;
    content *base;         /* Borrowed, in place of the texts: for a test that makes very many rigs. May be NULL. */
    const char *world_lua; /* The text of a world file, or NULL for the built-in world with its rules. */
    const char *rules_lua; /* For such a world. May be NULL. */
    uint32_t max_players;  /* 0 for as many as a server can have. */
    bool all_movers;
    bool extends_default; /* The two texts are further files in a copy of the default world. */
    retention keep;       /* Of the journal and the events. With no bytes, plenty. */
    int time_scale;       /* 0 for 1. */
    bool tokens; /* The server has HARNESS_KEY, and a client that is given an account logs in by a token for it. */
} harness_def;

harness *harness_create(harness_def def);
void harness_destroy(harness *rig); /* With the clients that are left. */

game *harness_game(const harness *rig); /* NULL while the server is down. */
fake_disk *harness_disk(const harness *rig);
fake_network *harness_network(const harness *rig);

void harness_step(harness *rig); /* The disk, the server and each client run once. */
void harness_run(harness *rig, int ticks);

/* Steps until the condition holds. */
#define HARNESS_AWAIT(rig, condition)                                                                                  \
    for (int steps_waited = 0; !(condition); steps_waited++) {                                                         \
        harness_wait_step(rig, steps_waited, #condition);                                                              \
    }
void harness_wait_step(harness *rig, int steps_waited, const char *condition);

void harness_crash(harness *rig); /* As kill -9 does: what is not durable is lost. */
void harness_stop(harness *rig);  /* As SIGTERM does. */
void harness_start(harness *rig); /* Again, on the same disk. */

void harness_set_time_scale(harness *rig, int time_scale); /* From the next start on. */

/* Tokens */
int64_t harness_wall_ms(const harness *rig);
void harness_move_wall_clock(harness *rig, int64_t by_ms);
void harness_write_key_file(harness *rig, const char *text);
token harness_token(harness *rig, const char *key, const char *account, int64_t lifetime_s);

/* Each runs an admin line and waits for its reply, which lasts until the next. The second asserts that it is ok. */
__attribute__((format(printf, 2, 3))) const json_t *harness_try_admin(harness *rig, const char *format, ...);
__attribute__((format(printf, 2, 3))) const json_t *harness_admin(harness *rig, const char *format, ...);
terrane_id harness_object_id(const json_t *thing);
terrane_id harness_spawn(harness *rig, const char *kind_name, double x, double z); /* On the ground. */

/* Clients */

typedef struct {
    terrane_client *client;
    fake_line *line;
    terrane_input input;            /* Sent on each tick, unless it is no step. */
    bool paced;                     /* It is sent whenever one is due instead, step or not. */
    bool paused;                    /* It is not updated, so it acknowledges nothing. */
    void (*updated)(void *context); /* After each of its updates. May be NULL. */
    void *updated_context;

    /* What its callbacks were told. */
    ARRAY(terrane_reply) replies;
    ARRAY(char *) events;
    size_t tiles_added, tiles_changed, tiles_removed, objects_added, objects_changed, objects_removed, teleports;
} harness_client;

harness_client *harness_connect(harness *rig, const char *account);       /* Does not wait. */
harness_client *harness_connect_as(harness *rig, terrane_client_def def); /* The callbacks are the harness's. */
harness_client *harness_join(harness *rig, const char *account);          /* Waits for its whole view. */
void harness_drop(harness *rig, harness_client *who);                     /* It says goodbye, and is freed. */

void harness_await_view(harness *rig, const harness_client *who);
void harness_teleport(harness *rig, const harness_client *who, double x, double z); /* And waits for the view. */

const terrane_reply *harness_find_reply(const harness_client *who, uint32_t request); /* NULL if it has not come. */
terrane_reply harness_act(harness *rig, harness_client *who, terrane_action action);  /* Waits for the reply. */

terrane_id harness_player_id(const harness_client *who);
terrane_value harness_prop(const harness_client *who, terrane_id id, const char *name); /* Of an object in view. */

/* Asserts that the client holds exactly the objects of the cells that it has, as the server has them and as far as it
 * may see them. Travellers are compared too, so wait until nothing moves. */
void harness_assert_view_is_true(const harness *rig, const harness_client *who);

#endif
