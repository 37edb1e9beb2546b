/* What the kernel alone charges for a server's datagrams. */
#ifndef UDP_FLOOR_H
#define UDP_FLOOR_H

#include <stddef.h>

typedef struct {
    double datagrams; /* For each client and tick. */
    size_t bytes;     /* Of each. */
} udp_flow;

/* Moves them over loopback, batched and paced as the server and its bots do, and reads none. Returns the microseconds
 * of processor time that the server's end took for each client and tick. */
double udp_floor_measure(size_t clients, udp_flow down, udp_flow up, int seconds);

#endif
