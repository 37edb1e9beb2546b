/* Sessions: logins, and the messages between clients and the world. Packets come and go through a transport. */
#ifndef NET_H
#define NET_H

#include "gate.h"
#include "stream.h"
#include "transport.h"

#define NET_MAX_PLAYERS 4000

/* A client that passes one of these is dropped, and told why. */
#define NET_HELLO_TICKS (10 * TERRANE_TICK_HZ) /* From connecting to its hello, and its proof if it has a token. */
#define NET_PACKETS_PER_TICK 64                /* On average. */
#define NET_PACKET_BURST (NET_PACKETS_PER_TICK * TERRANE_TICK_HZ)
#define NET_MAX_QUEUED_BYTES (4 << 20) /* Unacknowledged. The fullest cell fits. */

typedef struct net net;

typedef enum { ROUTE_HERE, ROUTE_ELSEWHERE, ROUTE_UNKNOWN } route_verdict;

/* In a cluster: which server an account should play on now, given the zone in its access record. */
typedef struct {
    void *context;
    route_verdict (*find)(void *context, const char *account, zone_number last_zone, const char **address_out);
    bool (*is_degraded)(void *context); /* So that a login which the world refuses may work later. */
} router;

typedef struct {
    world *w;
    disk storage; /* Its workers make the far tiles. */
    transport packets;
    uint32_t max_players;
    bool all_movers;
    const key_ring *keys; /* Copied. NULL lets guests in. */
    gate_host system;
    router routes; /* All zero for a single server. */
} net_def;

net *net_create(const net_def *def);
void net_destroy(net *sessions); /* Accepts NULL. Ends every session. Every disk read must be done. */

/* For a server that has keys. Nobody is disconnected, and all get tickets under the new first key. */
void net_set_keys(net *sessions, const key_ring *keys);

void net_set_fallbacks(net *sessions, const wire_fallbacks *fallbacks); /* Every client is told, now and later. */

void net_receive(net *sessions);          /* Takes all that the transport has. Call it every few milliseconds. */
void net_send_tick(net *sessions);        /* Between world_begin_tick and world_end_tick. */
void net_stop(net *sessions);             /* Tells every client that the server is stopping, and refuses new ones. */
bool net_is_stopped(const net *sessions); /* After net_stop: no far tile is being made any more. */

#define NET_REASONS (TERRANE_REASON_UNAVAILABLE + 1)

/* Since the start. */
typedef struct {
    uint64_t sent_bytes, received_bytes;
    uint64_t logins, actions_done, actions_refused;
    uint64_t refusals[NET_REASONS]; /* By terrane_reason. */
} net_stats;

net_stats net_get_stats(const net *sessions);
stream *net_stream(const net *sessions);

#endif
