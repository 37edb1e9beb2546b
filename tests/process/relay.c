#include "relay.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_DATAGRAM_BYTES 1200

static struct sockaddr_in loopback(uint16_t port) {
    return (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

relay relay_open(const char *server_address) {
    relay path = {.socket = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0),
                  .server = loopback((uint16_t)strtol(strrchr(server_address, ':') + 1, NULL, 10))};
    struct sockaddr_in own = loopback(0);
    socklen_t size = sizeof(own);
    assert_int_equal(bind(path.socket, (struct sockaddr *)&own, size), 0);
    assert_int_equal(getsockname(path.socket, (struct sockaddr *)&own, &size), 0);
    snprintf(path.address, sizeof(path.address), "127.0.0.1:%d", ntohs(own.sin_port));
    return path;
}

void relay_pump(relay *path, relay_weather *weather) {
    for (;;) {
        uint8_t datagram[MAX_DATAGRAM_BYTES + 1];
        struct sockaddr_in from = {0};
        socklen_t from_size = sizeof(from);
        const ssize_t size =
            recvfrom(path->socket, datagram, sizeof(datagram), 0, (struct sockaddr *)&from, &from_size);
        if (size < 0) {
            return;
        }
        const bool from_server = from.sin_port == path->server.sin_port;
        if (!from_server) {
            path->client = from;
        }
        const struct sockaddr_in *to = from_server ? &path->client : &path->server;
        /* The server may still be calling an earlier holder of this port, before any client has spoken. */
        if (size > MAX_DATAGRAM_BYTES || to->sin_port == 0 || testing_chance(&weather->random, weather->loss_percent)) {
            weather->lost++;
        } else {
            weather->passed++;
            sendto(path->socket, datagram, (size_t)size, 0, (const struct sockaddr *)to, sizeof(*to));
        }
    }
}

void relay_close(relay *path) {
    close(path->socket);
    path->socket = -1;
}
