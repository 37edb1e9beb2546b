/* What one object looks like now, to the client or to the server. */
#ifndef SIGHTING_H
#define SIGHTING_H

#include "walker.h"

sighting sighting_by_client(const walker *self, terrane_id id);
bool sighting_by_server(walker *self, terrane_id id, sighting *seen_out);

/* From an admin reply that holds an `object`. */
sighting sighting_from_reply(const json_t *reply);

/* The prop that the walk watches on this object in the mirror, as a number. 0 if its kind has none. */
double sighting_value(const terrane_client *client, const terrane_object *object);

#endif
