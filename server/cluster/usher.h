/* What answers clients at a standby: it sends each on to an owner, and lets it wait a moment if there is none. */
#ifndef USHER_H
#define USHER_H

#include "directory.h"
#include "transport.h"

typedef struct {
    transport packets;
    ARRAY(struct caller) waiting;
} usher;

void usher_step(usher *self, const directory *known, zone_number own);
void usher_finish(usher *self, const char *address); /* Sends on all who wait. */

#endif
