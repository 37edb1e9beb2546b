/* The transport on a real UDP port. */
#ifndef ENET_TRANSPORT_H
#define ENET_TRANSPORT_H

#include "problem.h"
#include "transport.h"

typedef struct enet_transport enet_transport;

/* `host` is an IPv4 address or a name. Port 0 picks a free one. */
enet_transport *enet_transport_open(const char *host, uint16_t port, uint32_t max_players, problem *why);
void enet_transport_close(enet_transport *udp); /* Accepts NULL. Sends what is queued first. */

transport enet_transport_interface(enet_transport *udp);
uint16_t enet_transport_port(const enet_transport *udp);
void enet_transport_log_buffers(const enet_transport *udp); /* What the kernel granted, and whether it is enough. */

#endif
