/* Packets to and from clients, as the sessions see them. ENet provides it on a UDP port, and the tests in memory. */
#ifndef TRANSPORT_H
#define TRANSPORT_H

#include "support/bytes.h"

#define TRANSPORT_MAX_PEERS 4095

/* One connection, below TRANSPORT_MAX_PEERS. Its number may be used again once it has closed, from either end. */
typedef uint32_t transport_peer;

typedef enum {
    TRANSPORT_CONNECTED,
    TRANSPORT_PACKET,
    TRANSPORT_FRAGMENT, /* A piece of a packet too large for one datagram. It was thrown away. */
    TRANSPORT_FLOOD,    /* It sends too much that never becomes a packet. That too is thrown away. */
    TRANSPORT_CROWDED,  /* As TRANSPORT_CONNECTED, but its address has too many connections. */
    TRANSPORT_CLOSED,
} transport_event_type;

typedef struct {
    transport_event_type type;
    transport_peer peer;
    uint8_t channel;
    slice data; /* Valid until the next call of `receive`. */
} transport_event;

/* Channels are the wire's: each keeps its own order, and all but the one for movement are reliable. */
typedef struct {
    void *context;
    bool (*receive)(void *context, transport_event *event_out); /* False once there is no more for now. */
    void (*send)(void *context, transport_peer peer, uint8_t channel, slice data); /* Copies the data. */
    void (*flush)(void *context);                                                  /* Sends what is queued now. */
    void (*flush_peer)(void *context, transport_peer peer); /* For one. It may wait for the next flush or receive. */
    void (*prefetch)(void *context, transport_peer peer, int depth); /* For a send that is near: 0, and later 1. */

    void (*trim)(void *context); /* Frees what is only kept for reuse. May be NULL. */

    /* The bytes sent on a reliable channel that the client has not acknowledged. */
    size_t (*unacknowledged)(void *context, transport_peer peer, uint8_t channel);
    uint32_t (*round_trip_ms)(void *context, transport_peer peer); /* As lately measured. */

    /* Tries for a short while to deliver what was sent, then `code`. No further event names this connection. */
    void (*close)(void *context, transport_peer peer, uint32_t code);
} transport;

#endif
