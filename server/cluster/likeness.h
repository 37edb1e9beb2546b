/* An object as it is now, in a form that any zone can read: [id, record, x, y, z, yaw, pitch, roll, footing]. */
#ifndef LIKENESS_H
#define LIKENESS_H

#include "wire/fields.h"
#include "world_private.h"

void likeness_pack(world *w, object *thing, bool with_replies, buffer *out);

/* A new object that is in no cell. NULL if the likeness is malformed, or not of this world. */
object *likeness_unpack(world *w, const msgpack_object *likeness);
object *likeness_of_base(world *w, terrane_id id);

/* Puts such an object into a cell. One in memory with the same id takes on its state instead, so that those who watch
 * see it go on. Returns the one that is left. */
object *likeness_install(world *w, object *made, cell *owner, zone_number reflected_from);

#endif
