/* Where players go when what carries them does not wait for them. Each flag says whether the transaction still runs. */
#ifndef RIDERS_H
#define RIDERS_H

#include "world_private.h"

const object *riders_find_online(const cell_table *cells, const object *carrier); /* Any one, at any depth, or NULL. */
void riders_let_off(txn *tx, const object *carrier);                              /* Detaches all of those. */

bool riders_find_spawn(txn *tx, pose *spawn_out);
bool riders_send_to_spawn(txn *tx, const object *rider);

/* Onto the floor below it. If that is too deep in water to stand on, or outside the bounds, to the spawn. */
bool riders_set_ashore(txn *tx, const object *rider);

/* For a player who logs in: into its seat if it has one that it can ride in, and in any case inside the bounds. */
bool riders_return(txn *tx, const object *rider);

#endif
