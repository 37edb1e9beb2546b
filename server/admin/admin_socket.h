/* The Unix socket on which operators' commands arrive. */
#ifndef ADMIN_SOCKET_H
#define ADMIN_SOCKET_H

#include <uv.h>

#include "admin.h"

typedef struct admin_socket admin_socket;

/* Replaces a stale socket file, and refuses one on which a server answers. Only its owner can connect. */
admin_socket *admin_socket_open(uv_loop_t *loop, const char *path, admin *desk, problem *why);

/* Removes the file and closes every connection. It frees itself once the loop has run and its commands are answered. */
void admin_socket_close(admin_socket *listener);

#endif
