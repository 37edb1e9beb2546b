/* What a load test needs of a client, and a game does not. */
#ifndef CLIENT_PROBE_H
#define CLIENT_PROBE_H

#include "client/link.h"

/* From then on it is sent all that any client is, and opens it, but only counts what is about tiles and objects. So it
 * costs a small part of the time and memory, and predicts no step. */
void probe_stop_mirroring(terrane_client *client);

void probe_drop_connection(terrane_client *client); /* It reconnects, as after any loss. */

uint64_t probe_tile_bytes(const terrane_client *client);
uint64_t probe_height_bytes(const terrane_client *client); /* What movers off the ground added to snapshots. */
link_traffic probe_traffic(const terrane_client *client);  /* Of a client on ENet. */
uint64_t probe_mover_tick(const terrane_object *moving);   /* The latest at which its position is known. */

#endif
