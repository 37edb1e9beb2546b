/* Sends trays in order. The kernel's work is half of a busy tick, so full trays go to a thread while the loop fills the
 * next. A quiet server never fills one, and never starts the thread. */
#ifndef DATAGRAM_SENDER_H
#define DATAGRAM_SENDER_H

#include "datagram_tray.h"

typedef struct datagram_sender datagram_sender;

datagram_sender *datagram_sender_create(int socket);
void datagram_sender_destroy(datagram_sender *sender); /* First sends all that it was given. */
void datagram_sender_trim(datagram_sender *sender);    /* Frees the empty trays that it keeps. */

/* Takes the tray and returns an empty one. It waits if 8,192 datagrams are still to be sent. */
datagram_tray *datagram_sender_exchange(datagram_sender *sender, datagram_tray *filled);

#endif
