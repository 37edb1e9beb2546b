#include "loop.h"

#include <assert.h>
#include <signal.h>

#include "footprint.h"
#include "log.h"

#define NS_PER_MS UINT64_C(1000000)
#define TICK_NS ((uint64_t)TERRANE_TICK_US * 1000)

#define RECEIVE_PERIOD_MS 5 /* ENet walks every peer each time, so it is not asked on each datagram. */
#define MAX_CATCH_UP_TICKS 5
#define WARNING_PERIOD_NS (10000 * NS_PER_MS)
#define STOP_PATIENCE_MS 4000 /* Inside the 5 s that a supervisor is promised. */

/* After a stall the world takes up where it was. Racing through all that it missed would stall it again. */
static void cap_catch_up(loop *events, uint64_t now_ns) {
    const uint64_t behind_ns = now_ns > events->tick_due_ns ? now_ns - events->tick_due_ns : 0;
    if (behind_ns / TICK_NS <= MAX_CATCH_UP_TICKS) {
        return;
    }
    const uint64_t skipped = behind_ns / TICK_NS - MAX_CATCH_UP_TICKS;
    events->tick_due_ns += skipped * TICK_NS;
    if (now_ns >= events->next_warning_ns) {
        events->next_warning_ns = now_ns + WARNING_PERIOD_NS;
        log_warning("the server fell %ju ms behind and skipped %ju ticks", (uintmax_t)(behind_ns / NS_PER_MS),
                    (uintmax_t)skipped);
    }
}

/* One-shot, toward an absolute deadline, since a repeating timer drifts. */
static void on_tick(uv_timer_t *timer) {
    loop *events = timer->loop->data;
    const uint64_t started_ns = uv_hrtime();
    game_tick(events->server);
    const uint64_t ended_ns = uv_hrtime();
    tick_times_add(&events->times, ended_ns - started_ns);

    events->tick_due_ns += TICK_NS;
    events->late_ticks += ended_ns > events->tick_due_ns;
    cap_catch_up(events, ended_ns);
    /* Never 0 ms: libuv would run late ticks back to back, and starve the sockets. */
    const uint64_t wait_ns = events->tick_due_ns > ended_ns ? events->tick_due_ns - ended_ns : 0;
    uv_update_time(&events->uv);
    uv_timer_start(timer, on_tick, wait_ns / NS_PER_MS + 1, 0);
}

static void on_receive(uv_timer_t *timer) {
    const loop *events = timer->loop->data;
    game_receive(events->server);
}

/* After each round of I/O: finished reads, the writer's wake-ups and admin commands. */
static void on_poll(uv_check_t *check) {
    const loop *events = check->loop->data;
    game_poll(events->server);
}

static void note_turn(stall_meter *meter, uint64_t now_ns) {
    if (meter->last_ns != 0 && now_ns > meter->last_ns + meter->longest_ns) {
        meter->longest_ns = now_ns - meter->last_ns;
    }
    meter->last_ns = now_ns;
}

/* Both clocks, since the difference tells a server that had too much to do from one that was kept waiting. */
static void on_turn(uv_prepare_t *prepare) {
    loop *events = prepare->loop->data;
    note_turn(&events->busy, uv_hrtime() - uv_metrics_idle_time(&events->uv));
    note_turn(&events->cpu, footprint_thread_cpu_ns());
}

static void on_trim(uv_timer_t *timer) {
    const loop *events = timer->loop->data;
    uv_timer_start(timer, on_trim, footprint_trim(events->server), 0);
}

static void on_signal(uv_signal_t *handle, int number) {
    loop *events = handle->loop->data;
    if (events->signal_number == 0) {
        events->signal_number = number;
    }
}

static void on_hang_up(uv_signal_t *handle, int number) {
    (void)number;
    const loop *events = handle->loop->data;
    problem why;
    if (events->server != NULL && events->signal_number == 0 && !game_reload_keys(events->server, &why)) {
        log_error("%s", why.text);
    }
}

const char *loop_run_until_signal(loop *events, game *server, store *storage) {
    events->server = server;
    events->storage = storage;
    events->tick_due_ns = uv_hrtime();
    uv_update_time(&events->uv);
    uv_timer_start(&events->tick, on_tick, 0, 0);
    uv_timer_start(&events->receive, on_receive, RECEIVE_PERIOD_MS, RECEIVE_PERIOD_MS);
    uv_check_start(&events->poll, on_poll);
    uv_prepare_start(&events->turn, on_turn);
    uv_timer_start(&events->trim, on_trim, 0, 0);
    while (events->signal_number == 0 && !events->is_interrupted) {
        uv_run(&events->uv, UV_RUN_ONCE);
    }
    if (events->signal_number == 0) {
        return NULL;
    }
    return events->signal_number == SIGINT ? "SIGINT" : "SIGTERM";
}

bool loop_run_until_stopped(loop *events) {
    const uint64_t deadline_ns = uv_hrtime() + STOP_PATIENCE_MS * NS_PER_MS;
    while (!(events->is_interrupted || game_is_stopped(events->server)) || store_reads_under_way(events->storage) > 0) {
        if (uv_hrtime() >= deadline_ns) {
            return false;
        }
        uv_run(&events->uv, UV_RUN_ONCE);
    }
    return true;
}

bool loop_open(loop *events, problem *why) {
    *events = (loop){0};
    const int status = uv_loop_init(&events->uv);
    if (status != 0) {
        return problem_set(why, "cannot start the event loop: %s", uv_strerror(status));
    }
    events->uv.data = events;
    uv_loop_configure(&events->uv, UV_METRICS_IDLE_TIME);
    uv_timer_init(&events->uv, &events->tick);
    uv_timer_init(&events->uv, &events->receive);
    uv_timer_init(&events->uv, &events->trim);
    uv_check_init(&events->uv, &events->poll);
    uv_prepare_init(&events->uv, &events->turn);
    uv_signal_init(&events->uv, &events->terminate);
    uv_signal_init(&events->uv, &events->interrupt);
    uv_signal_init(&events->uv, &events->hang_up);
    uv_signal_start(&events->hang_up, on_hang_up, SIGHUP);
    uv_signal_start(&events->terminate, on_signal, SIGTERM);
    uv_signal_start(&events->interrupt, on_signal, SIGINT);
    /* A closed connection and a file size limit are errors from write(), and are handled there. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    return true;
}

/* Closing the handle brings back the default action, by which a repeated signal would spoil the exit code. */
static void close_signal(uv_signal_t *handle) {
    const int number = handle->signum;
    uv_close((uv_handle_t *)handle, NULL);
    signal(number, SIG_IGN);
}

void loop_close(loop *events) {
    uv_close((uv_handle_t *)&events->tick, NULL);
    uv_close((uv_handle_t *)&events->receive, NULL);
    uv_close((uv_handle_t *)&events->trim, NULL);
    uv_close((uv_handle_t *)&events->poll, NULL);
    uv_close((uv_handle_t *)&events->turn, NULL);
    close_signal(&events->terminate);
    close_signal(&events->interrupt);
    close_signal(&events->hang_up);
    uv_run(&events->uv, UV_RUN_DEFAULT);
    const int status = uv_loop_close(&events->uv);
    assert(status == 0);
}
