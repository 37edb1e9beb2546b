/* Messages between the owners of zones. Those from one to another keep their order, but any may be lost. */
#ifndef BUS_H
#define BUS_H

#include "support/bytes.h"
#include "zones.h"

typedef struct {
    void *context;
    void (*send)(void *context, zone_number to, slice message);
    bool (*receive)(void *context, buffer *message_out); /* Replaces what it held. False if nothing is waiting. */
} bus;

#endif
