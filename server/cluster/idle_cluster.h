/* The streams of all zones, for a command that works on a cluster while its servers are stopped. */
#ifndef IDLE_CLUSTER_H
#define IDLE_CLUSTER_H

#include "zone_stream.h"

typedef struct {
    nats_link link;
    zone_map zones;
    zone_stream *streams; /* By zone, less one. */
} idle_cluster;

/* Refuses while a server holds a lease. Close it whatever the result. */
bool idle_cluster_open(idle_cluster *self, const nats_settings *settings, zone_map zones, problem *why);
void idle_cluster_close(idle_cluster *self);

/* For `while (idle_cluster_retries(&patience, call(...)))`: waits out an election. Start with all zero. */
typedef struct {
    nats_outcome outcome;
    uint64_t since_ns;
} nats_patience;

bool idle_cluster_retries(nats_patience *patience, nats_outcome outcome);

#endif
