/* A plain HTTP client of a server_process that was started with --http. It always connects by loopback. */
#ifndef WEB_H
#define WEB_H

#include "server_process.h"

typedef struct {
    int status;
    char *text; /* All of it, headers too. Free it. */
    slice body;
} web_reply;

uint16_t web_port(server_process *server); /* From its status. */

/* `headers` are whole lines, with CRLF. NULL sends only a Host. */
web_reply web_request(uint16_t port, const char *method, const char *path, const char *headers);

/* Its two halves. `body` may be NULL. */
int web_send(uint16_t port, const char *method, const char *path, const char *headers, const char *body);
web_reply web_receive(int fd); /* And closes it. */

void web_expect(uint16_t port, const char *path, const char *headers, int status, const char *part);
void web_await(uint16_t port, const char *path, int status, const char *part); /* Asks until it has both. */

#endif
