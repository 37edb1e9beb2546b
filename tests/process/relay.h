/* A bad path between one client and a server, on loopback. It loses datagrams both ways, and all above 1,200 bytes. */
#ifndef RELAY_H
#define RELAY_H

#include <netinet/in.h>

#include "testing.h"

typedef struct {
    testing_random random;
    int loss_percent;
    uint64_t passed, lost;
} relay_weather;

typedef struct {
    int socket;
    char address[32]; /* For the client to connect to. */
    struct sockaddr_in server, client;
} relay;

relay relay_open(const char *server_address);
void relay_pump(relay *path, relay_weather *weather); /* Passes on what has arrived. */
void relay_close(relay *path);

#endif
