/* What the probes go by. The loop leaves word here ten times a second, and any thread may judge by it. */
#ifndef HEALTH_H
#define HEALTH_H

#include <uv.h>

#include "world.h"

#define HEALTH_PATIENCE_S 5 /* For a tick, and for a commit. */

typedef struct {
    uv_timer_t pulse;
    const world *w;
    uint64_t tick;

    uv_mutex_t lock; /* Guards the rest. */
    uint64_t ticked_ns;
    problem disk_failure; /* Empty if there is none. */
    bool stopping;
} health;

void health_open(health *watch, uv_loop_t *loop, const world *w);
void health_stop(health *watch);
void health_close(health *watch, uv_close_cb on_closed, void *context); /* As bridge_close, with one handle. */

bool health_is_alive(health *watch, problem *why);
bool health_is_ready(health *watch, uint64_t commit_wait_ns, problem *why);

#endif
