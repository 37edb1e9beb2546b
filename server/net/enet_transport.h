/* The transport on a real UDP port. */
#ifndef ENET_TRANSPORT_H
#define ENET_TRANSPORT_H

#include "problem.h"
#include "transport.h"

typedef struct enet_transport enet_transport;

#define ENET_TRANSPORT_PER_ADDRESS 64

/* A client that passes one of these is reported as a flood. ENet itself limits only the bytes that it holds, and walks
 * its early packets for each command. */
#define ENET_TRANSPORT_MAX_EARLY_PACKETS 512   /* That wait for one which has not come. */
#define ENET_TRANSPORT_MAX_COMMANDS_PER_S 4096 /* Other than acknowledgements. */

typedef struct {
    const char *host; /* An IPv4 address or a name. */
    uint16_t port;    /* 0 picks a free one. */
    uint32_t max_players;
    uint32_t max_per_address; /* 0 for ENET_TRANSPORT_PER_ADDRESS, and no limit for loopback. */
    uint32_t timeout_ms;      /* How long a client may leave a packet unacknowledged. */
} enet_transport_def;

enet_transport *enet_transport_open(const enet_transport_def *def, problem *why);
void enet_transport_close(enet_transport *udp); /* Accepts NULL. Sends what is queued first. */

transport enet_transport_interface(enet_transport *udp);
uint16_t enet_transport_port(const enet_transport *udp);
void enet_transport_log_buffers(const enet_transport *udp); /* What the kernel granted, and whether it is enough. */

#endif
