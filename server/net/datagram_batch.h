/* Many datagrams in one system call, beneath stock ENet, which makes a call for each. This takes the place of ENet's
 * two functions that touch the socket. Where ENet was linked so that they cannot be replaced, it uses its own, and only
 * the saving is lost. */
#ifndef DATAGRAM_BATCH_H
#define DATAGRAM_BATCH_H

#include <enet/enet.h>
#include <stdbool.h>

typedef struct datagram_batch datagram_batch;

datagram_batch *datagram_batch_create(const ENetHost *host);
void datagram_batch_destroy(datagram_batch *batch); /* First sends what waits. */
void datagram_batch_trim(datagram_batch *batch);    /* Frees the room that a burst needed. */

/* Around calls to ENet for that host, on one thread. What they send waits until the batch is full, or is sent. */
void datagram_batch_enter(datagram_batch *batch);
void datagram_batch_leave(void);
void datagram_batch_send(datagram_batch *batch);

/* Whether ENet has been given all that the socket held. Asking makes the next receive look at the socket again. */
bool datagram_batch_take_drained(datagram_batch *batch);

#endif
