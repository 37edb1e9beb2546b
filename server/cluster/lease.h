/* A zone's lease: a key in JetStream that names its owner, and ends by itself unless it is renewed. It only keeps
 * servers from taking the zone from each other all the time. What keeps the data safe is the stream's fence. */
#ifndef LEASE_H
#define LEASE_H

#include "nats_link.h"

#define LEASE_MS 2000

typedef struct {
    jsCtx *jetstream;
    kvStore *bucket;
    const char *zone_name;
    uint64_t revision; /* Of its last renewal, or 0. */
} lease;

/* Creates the bucket if need be. It may be called again after a failure. Close it either way. */
nats_outcome lease_open(lease *self, const nats_link *link, const char *zone_name, int replicas, problem *why);
void lease_close(lease *self); /* Gives it up, if it holds it. */

/* Takes or renews it. `holder` is JSON that no other server would write. Refused if another has it. */
nats_outcome lease_hold(lease *self, const char *holder, problem *why);

#endif
