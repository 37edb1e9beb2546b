/* The audit log: one line of JSON for each command that changes something, appended by a worker. */
#ifndef AUDIT_H
#define AUDIT_H

#include <jansson.h>
#include <limits.h>
#include <sys/socket.h>
#include <uv.h>

#include "support/bytes.h"
#include "support/memory.h"

#define AUDIT_FILE_NAME "audit.log"
#define AUDIT_MAX_BYTES (64 << 20) /* Then the file takes the place of audit.log.1. */

typedef struct {
    void *context;
    void (*written)(void *context);
} audit_waiter;

typedef struct {
    buffer lines;
    ARRAY(audit_waiter) waiters;
} audit_batch;

/* It holds nothing once the loop has no work left, and must not move until then. */
typedef struct {
    uv_work_t work;
    uv_loop_t *loop;
    char path[PATH_MAX];
    audit_batch waiting, writing;
} audit_log;

void audit_start(audit_log *audit, uv_loop_t *loop, const char *data_folder);

json_t *audit_entry(struct ucred caller, slice command); /* As of now. */

/* Takes the entry, and adds the reply's outcome. Tells the waiter later, and in order, when the line is in the file or,
 * if that cannot be written, in the server's log. */
void audit_append(audit_log *audit, json_t *entry, const json_t *reply, audit_waiter waiter);

#endif
