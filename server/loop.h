/* The libuv loop: when the game ticks, takes packets and looks at the disk, and what ends it. */
#ifndef LOOP_H
#define LOOP_H

#include <uv.h>

#include "game.h"
#include "store.h"
#include "tick_times.h"

/* The most that a clock has moved in one turn of the loop, which is from one look at the sockets to the next. */
typedef struct {
    uint64_t last_ns, longest_ns;
} stall_meter;

typedef struct {
    uv_loop_t uv;
    game *server;
    store *storage;

    uv_timer_t tick, receive, trim;
    uv_check_t poll;
    uv_prepare_t turn;
    uv_signal_t terminate, interrupt, hang_up;

    uint64_t tick_due_ns, next_warning_ns;
    tick_times times;
    uint64_t late_ticks; /* That ended after the next was due. */
    stall_meter busy, cpu;
    int signal_number;   /* The first that asked for a stop, or 0. */
    bool is_interrupted; /* Set it to end the game without a signal, and without waiting for its commits. */
} loop;

/* From here on SIGTERM, SIGINT and SIGHUP are kept for the loop. It must not move until it is closed. */
bool loop_open(loop *events, problem *why);
void loop_close(loop *events); /* Once every other handle on it is closing. */

const char *loop_run_until_signal(loop *events, game *server, store *storage); /* Its name, or NULL. */
bool loop_run_until_stopped(loop *events);                                     /* False if it took too long. */

#endif
