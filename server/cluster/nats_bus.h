/* The bus and the servers' notices, on plain NATS subjects. For the loop thread. */
#ifndef NATS_BUS_H
#define NATS_BUS_H

#include <uv.h>

#include "bus.h"
#include "directory.h"
#include "nats_link.h"

typedef struct {
    natsConnection *connection;
    zone_map zones;
    zone_number own;
    natsSubscription *notices;
    struct letterbox *messages;
    struct partial_message *partial; /* By zone. */
} nats_bus;

void nats_bus_open(nats_bus *self, const nats_link *link, zone_map zones, zone_number own);
void nats_bus_close(nats_bus *self); /* Accepts one that is all zero. */

void nats_bus_announce(nats_bus *self, const directory *known, const notice *own);
void nats_bus_hear_notices(nats_bus *self, directory *known);

bus nats_bus_join(nats_bus *self, uv_loop_t *loop); /* As the zone's owner. A message wakes the loop. */

#endif
