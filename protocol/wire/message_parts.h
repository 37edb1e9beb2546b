/* How the files that encode and decode the server's messages reach each other. A decoder is given zeroed output, and
 * leaves it fit to be freed even when it fails. */
#ifndef WIRE_MESSAGE_PARTS_H
#define WIRE_MESSAGE_PARTS_H

#include "wire/fields.h"
#include "wire/message.h"

#define OWN_STATE_FIELDS 8

void own_state_encode(buffer *out, const wire_own_state *state);
void own_state_decode(field_reader *in, wire_own_state *state);
void self_decode(field_reader *in, wire_self *self);

/* A kind's lists of shapes. */
void shape_lists_encode(buffer *out, const terrane_kind *kind);
bool shape_lists_decode(const msgpack_object *item, terrane_kind *kind);
void shape_lists_free(const terrane_kind *kind);

void welcome_decode(field_reader *in, wire_welcome *welcome);

void object_message_decode(field_reader *in, wire_object *thing);

void cell_message_decode(field_reader *in, wire_cell *cell);
void cell_message_free(wire_cell *cell);

terrane_tile far_tile_decode(field_reader *in);
void far_message_decode(field_reader *in, wire_far *far);
void heights_message_decode(field_reader *in, height_patch *patch);
void offer_decode(field_reader *in, wire_offer *offer);
void want_decode(field_reader *in, wire_want *want);

#endif
