/* How another thread has the loop do something for it. However much is asked, it takes a tenth of the loop at most. */
#ifndef BRIDGE_H
#define BRIDGE_H

#include <stdbool.h>
#include <uv.h>

#include "support/memory.h"

#define BRIDGE_PATIENCE_S 5

typedef struct bridge bridge;

/* Embed it first in a struct that holds its inputs and results, and set `run`. */
typedef struct bridge_call {
    void (*run)(struct bridge_call *call); /* On the loop. Calls bridge_finish, now or later. */
    bridge *over;
    bool started, finished;
} bridge_call;

struct bridge {
    uv_async_t wake;
    uv_timer_t rest;
    uint64_t rested_ns;

    uv_mutex_t lock; /* Guards the rest, and the calls' flags. */
    uv_cond_t changed;
    ARRAY(bridge_call *) queue;
    bool stopped;
};

void bridge_open(bridge *link, uv_loop_t *loop);
void bridge_stop(bridge *link); /* Turns away the calls that have not started. */

/* Once no other thread uses it. Both of its handles are closed with `on_closed`, and `context` as their data. */
void bridge_close(bridge *link, uv_close_cb on_closed, void *context);

/* Waits until it is finished. False if it never started: the bridge has stopped, or the patience ran out. */
bool bridge_run(bridge *link, bridge_call *call);
void bridge_finish(bridge_call *call); /* The call may be gone as soon as this returns. */

#endif
