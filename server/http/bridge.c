#include "bridge.h"

#include <string.h>

#define NS_PER_MS UINT64_C(1000000)
#define TIME_SHARE 10
#define BURST_NS (20 * NS_PER_MS) /* So that a few quick calls need no rest between them. */

static void remove_call(bridge *link, const bridge_call *call) {
    size_t index = 0;
    while (link->queue.items[index] != call) {
        index++;
    }
    link->queue.count--;
    memmove(&link->queue.items[index], &link->queue.items[index + 1], (link->queue.count - index) * sizeof call);
}

static bridge_call *take_call(bridge *link) {
    uv_mutex_lock(&link->lock);
    bridge_call *call = link->queue.count > 0 && !link->stopped ? link->queue.items[0] : NULL;
    if (call != NULL) {
        call->started = true;
        remove_call(link, call);
    }
    uv_mutex_unlock(&link->lock);
    return call;
}

static void on_rested(uv_timer_t *rest) {
    bridge *link = rest->data;
    uv_async_send(&link->wake);
}

/* One call in each turn of the loop. */
static void on_wake(uv_async_t *wake) {
    bridge *link = wake->data;
    const uint64_t started_ns = uv_hrtime();
    if (link->rested_ns > started_ns + BURST_NS) {
        uv_timer_start(&link->rest, on_rested, (link->rested_ns - started_ns - BURST_NS) / NS_PER_MS + 1, 0);
        return;
    }
    bridge_call *call = take_call(link);
    if (call != NULL) {
        call->run(call);
        link->rested_ns =
            (link->rested_ns > started_ns ? link->rested_ns : started_ns) + (uv_hrtime() - started_ns) * TIME_SHARE;
        uv_async_send(wake);
    }
}

void bridge_open(bridge *link, uv_loop_t *loop) {
    *link = (bridge){0};
    if (uv_mutex_init(&link->lock) != 0 || uv_cond_init(&link->changed) != 0 ||
        uv_async_init(loop, &link->wake, on_wake) != 0) {
        abort(); /* Only for lack of memory. */
    }
    uv_timer_init(loop, &link->rest);
    link->wake.data = link->rest.data = link;
}

void bridge_stop(bridge *link) {
    uv_mutex_lock(&link->lock);
    link->stopped = true;
    uv_cond_broadcast(&link->changed);
    uv_mutex_unlock(&link->lock);
}

void bridge_close(bridge *link, uv_close_cb on_closed, void *context) {
    array_free(&link->queue);
    uv_cond_destroy(&link->changed);
    uv_mutex_destroy(&link->lock);
    link->wake.data = link->rest.data = context;
    uv_close((uv_handle_t *)&link->wake, on_closed);
    uv_close((uv_handle_t *)&link->rest, on_closed);
}

bool bridge_run(bridge *link, bridge_call *call) {
    const uint64_t deadline_ns = uv_hrtime() + BRIDGE_PATIENCE_S * 1000 * NS_PER_MS;
    call->over = link;
    uv_mutex_lock(&link->lock);
    array_push(&link->queue, call);
    uv_async_send(&link->wake);
    for (uint64_t now_ns = uv_hrtime(); !call->started && !link->stopped && now_ns < deadline_ns;
         now_ns = uv_hrtime()) {
        uv_cond_timedwait(&link->changed, &link->lock, deadline_ns - now_ns);
    }
    if (!call->started) {
        remove_call(link, call);
    }
    while (call->started && !call->finished) {
        uv_cond_wait(&link->changed, &link->lock);
    }
    uv_mutex_unlock(&link->lock);
    return call->started;
}

void bridge_finish(bridge_call *call) {
    bridge *link = call->over;
    uv_mutex_lock(&link->lock);
    call->finished = true;
    uv_cond_broadcast(&link->changed);
    uv_mutex_unlock(&link->lock);
}
