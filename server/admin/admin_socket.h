/* The Unix socket on which operators' commands arrive. */
#ifndef ADMIN_SOCKET_H
#define ADMIN_SOCKET_H

#include <uv.h>

#include "admin.h"
#include "audit.h"

#define ADMIN_MAX_CONNECTIONS 64
#define ADMIN_MAX_QUEUED_BYTES (1 << 20) /* Of unread replies, beyond which a client's next command waits. */
#define ADMIN_PATROL_MS 100              /* How soon it is noticed that a client left during its command. */

typedef struct admin_socket admin_socket;

/* Replaces a stale socket file, and refuses one on which a server answers. Only its owner can connect. Poll the world
 * in every turn of the loop. The process must ignore SIGPIPE. */
admin_socket *admin_socket_open(uv_loop_t *loop, const char *path, admin *desk, problem *why);

/* From now on a change is answered only once it is in this log, which is borrowed. */
void admin_socket_audit(admin_socket *listener, audit_log *audit);

/* Removes the file and closes every connection. It frees itself once the loop has run and its commands are answered. */
void admin_socket_close(admin_socket *listener);

#endif
