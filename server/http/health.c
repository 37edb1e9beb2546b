#include "health.h"

#include <inttypes.h>

#define PULSE_MS 100
#define NS_PER_S UINT64_C(1000000000)

static void on_pulse(uv_timer_t *pulse) {
    health *watch = pulse->data;
    const uint64_t tick = watch->w != NULL ? world_get_clock(watch->w).tick : watch->tick + 1;
    const char *failure = watch->w != NULL ? world_disk_failure(watch->w) : NULL;
    uv_mutex_lock(&watch->lock);
    watch->ticked_ns = tick != watch->tick ? uv_hrtime() : watch->ticked_ns;
    problem_set(&watch->disk_failure, "%s", failure != NULL ? failure : "");
    uv_mutex_unlock(&watch->lock);
    watch->tick = tick;
}

void health_open(health *watch, uv_loop_t *loop, const world *w) {
    *watch = (health){.pulse.data = watch, .w = w, .ticked_ns = uv_hrtime()};
    if (uv_mutex_init(&watch->lock) != 0) {
        abort(); /* Only for lack of memory. */
    }
    uv_timer_init(loop, &watch->pulse);
    uv_timer_start(&watch->pulse, on_pulse, PULSE_MS, PULSE_MS);
}

void health_stop(health *watch) {
    uv_mutex_lock(&watch->lock);
    watch->stopping = true;
    uv_mutex_unlock(&watch->lock);
}

void health_close(health *watch, uv_close_cb on_closed, void *context) {
    uv_mutex_destroy(&watch->lock);
    watch->pulse.data = context;
    uv_close((uv_handle_t *)&watch->pulse, on_closed);
}

bool health_is_alive(health *watch, problem *why) {
    uv_mutex_lock(&watch->lock);
    const uint64_t silent_s = (uv_hrtime() - watch->ticked_ns) / NS_PER_S;
    uv_mutex_unlock(&watch->lock);
    return silent_s < HEALTH_PATIENCE_S || problem_set(why, "no tick has ended for %" PRIu64 " s", silent_s);
}

bool health_is_ready(health *watch, uint64_t commit_wait_ns, problem *why) {
    uv_mutex_lock(&watch->lock);
    const problem failure = watch->disk_failure;
    const bool stopping = watch->stopping;
    uv_mutex_unlock(&watch->lock);
    if (stopping) {
        return problem_set(why, "the server is stopping");
    }
    if (failure.text[0] != '\0') {
        return problem_set(why, "changes are being refused: %s", failure.text);
    }
    if (commit_wait_ns / NS_PER_S >= HEALTH_PATIENCE_S) {
        return problem_set(why, "a commit has waited %" PRIu64 " s for the disk", commit_wait_ns / NS_PER_S);
    }
    return health_is_alive(watch, why);
}
