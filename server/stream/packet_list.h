/* Encoded messages that are kept to be sent later, or again. */
#ifndef PACKET_LIST_H
#define PACKET_LIST_H

#include "support/bytes.h"
#include "support/memory.h"
#include "terrane/tile.h"

typedef ARRAY(buffer) packet_list;

buffer packet_copy(const buffer *packet);              /* With none of the spare room that encoding left. */
buffer packet_of_ground(const terrane_ground *ground); /* Likewise. */
void packet_list_free(packet_list *packets);           /* Leaves it empty. */

#endif
