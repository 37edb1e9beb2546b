/* Many bots' admin commands on one socket, sent ahead so that nobody blocks and changes share commits. */
#ifndef ADMIN_QUEUE_H
#define ADMIN_QUEUE_H

#include <jansson.h>

#include "failure.h"
#include "support/bytes.h"
#include "support/memory.h"

typedef struct {
    int socket; /* Borrowed. -1 if there is none. */
    buffer unsent, unread;
    ARRAY(json_t **) askers; /* Where each reply goes, oldest first. */
} admin_queue;

/* `line` has no line end. A later pump sets `*reply_out`, which the asker then releases. */
void admin_queue_ask(admin_queue *queue, slice line, json_t **reply_out);
bool admin_queue_pump(admin_queue *queue, failure *why);
void admin_queue_free(admin_queue *queue);

#endif
