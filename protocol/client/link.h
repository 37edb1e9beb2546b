/* What the client needs of a network, so that it runs on ENet or on a test's fake alike. */
#ifndef CLIENT_LINK_H
#define CLIENT_LINK_H

#include "terrane/client.h"
#include "wire/message.h"

typedef enum { LINK_CONNECTED, LINK_PACKET, LINK_CLOSED } link_event_type;

typedef struct {
    link_event_type type;
    slice packet;         /* Lasts until the next receive, disconnect or destroy. */
    uint32_t code;        /* For LINK_CLOSED: the server's disconnect data, or 0. */
    wire_channel channel; /* Of a packet. */
} link_event;

/* The client keeps the timeouts, so a link may stay silent for ever. */
typedef struct {
    void *context;
    void (*connect)(void *context);
    void (*send)(void *context, wire_channel channel, slice packet); /* Only while connected. */
    bool (*receive)(void *context, link_event *event_out);           /* False if nothing is waiting. */
    void (*disconnect)(void *context); /* Also ends an attempt. No event follows. Not called after LINK_CLOSED. */
    void (*wait)(void *context, uint32_t timeout_ms);         /* May be NULL. */
    void (*destroy)(void *context);                           /* May be NULL. */
    void (*random)(void *context, uint8_t *out, size_t size); /* For nonces. NULL for the system's. */

    /* For a cluster. Without them, which may be NULL, a redirect counts as a lost connection. */
    bool (*aim)(void *context, const char *address); /* For later connects. NULL for the first address. */
    void (*swap)(void *context); /* It holds two connections. The other becomes the one that the calls above use. */
} client_link;

/* terrane_client_create without a socket or a random number: `def->address` is not used. On success the client
 * destroys the link when it is itself destroyed. */
terrane_status client_create_on_link(const terrane_client_def *def, client_link network, uint32_t instance,
                                     terrane_client **client_out);

/* Over all its connections. Bytes are those of datagrams, with ENet's headers. */
typedef struct {
    uint64_t sent_datagrams, sent_bytes, received_datagrams, received_bytes;
} link_traffic;

void link_traffic_add(link_traffic *total, link_traffic part);

terrane_status enet_link_create(const char *address, client_link *link_out);
link_traffic enet_link_traffic(const client_link *network);

#endif
