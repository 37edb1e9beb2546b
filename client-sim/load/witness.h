/* What a bot with a full mirror can tell: that the server is not fast by sending too little. */
#ifndef WITNESS_H
#define WITNESS_H

#include "admin_link.h"
#include "terrane/client.h"

#define WITNESS_NEAREST 50

typedef struct {
    uint64_t nearest_missed;       /* Times that one of the nearest movers was not in a tick's snapshot. */
    uint64_t longest_unsent_ticks; /* Of any mover in view. */
    uint64_t ground_missing;       /* Looks at which the cell underfoot had not arrived. */
} witness_notes;

void witness_watch(const terrane_client *client, witness_notes *notes); /* After each update. */

/* Holds the cells around it against the server's, while the link's `waiting` keeps everybody playing. Adds to
 * `objects_out` how many it compared. False with the first difference that stayed. */
bool witness_compare(const terrane_client *client, admin_link *admin, uint64_t *objects_out, failure *why);

#endif
