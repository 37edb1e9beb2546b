/* Where the server listens. */
#ifndef LISTEN_ADDRESS_H
#define LISTEN_ADDRESS_H

#include <netinet/in.h>
#include <stdbool.h>

typedef struct {
    char host[INET_ADDRSTRLEN];
    uint16_t port; /* 0 picks a free one. */
    bool is_loopback;
} listen_address;

#endif
