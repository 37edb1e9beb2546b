/* Real nats-server and terrane-server processes on loopback. */
#ifndef FLEET_H
#define FLEET_H

#include "server_process.h"

#define FLEET_MAX_NODES 3
#define FLEET_MAX_SERVERS 8

typedef struct {
    pid_t pid; /* 0 unless it is running. */
    int port, route_port;
} nats_node;

typedef struct {
    testing_path folder;
    const char *world; /* The test world, unless it is changed. */
    nats_node nodes[FLEET_MAX_NODES];
    int node_count;
    char urls[128];
    server_process servers[FLEET_MAX_SERVERS];
    const char *zones[FLEET_MAX_SERVERS];
    const char *const *arguments; /* More, for every server. May be NULL. */
    void *context;
    void (*waiting)(void *context); /* Called every few milliseconds while anything here waits. May be NULL. */
} fleet;

bool fleet_has_nats(void); /* Says so if not. */
fleet *fleet_create(void);
void fleet_destroy(fleet *self); /* Shows the logs of the servers that are still running, as after a failure. */

/* For cmocka. The state is a fleet. */
int fleet_set_up(void **state);
int fleet_tear_down(void **state);
#define FLEET_TEST(test) cmocka_unit_test_setup_teardown(test, fleet_set_up, fleet_tear_down)

/* NATS. `more_config` may be NULL. */
void fleet_start_nats(fleet *self, int node_count, const char *more_config);
void fleet_restart_node(fleet *self, int index);
void fleet_kill_node(fleet *self, int index);

typedef struct {
    int leader; /* The index of a node, or -1. */
    bool is_current;
    uint64_t first, last;
} stream_view;

stream_view fleet_look_at_stream(const fleet *self, const char *name); /* All but `leader` is zero if NATS is silent. */

/* Servers */
server_process *fleet_launch(fleet *self, int index, const char *zone_name);
void fleet_stop(fleet *self); /* All servers, with SIGTERM. */

/* On a new connection, since a server closes its socket when its role changes. NULL if it does not answer. */
__attribute__((format(printf, 3, 4))) const json_t *fleet_try(fleet *self, int index, const char *format, ...);
#define fleet_ask(self, ...) fleet_expect_ok(fleet_try(self, __VA_ARGS__))
const json_t *fleet_expect_ok(const json_t *reply);
bool fleet_is_ok(const json_t *reply); /* Accepts NULL. */

bool fleet_has_role(fleet *self, int index, const char *role); /* And then its address is up to date. */
void fleet_start_zones(fleet *self);                           /* Servers 0 to 3, as the owners of ne, nw, se and sw. */
bool fleet_sees_all_zones(fleet *self, int index);

#define FLEET_AWAIT(self, condition)                                                                                   \
    for (const int64_t since_ms = process_now_ms(); !(condition);) {                                                   \
        fleet_wait(self, since_ms, #condition);                                                                        \
    }
void fleet_wait(fleet *self, int64_t since_ms, const char *condition);

/* The default world in four zones that meet at that point, in the fleet's folder. */
testing_path fleet_divide_default_world(const fleet *self, int x_m, int z_m);

#endif
