#include "client/pace.h"

#include <stdlib.h>

#include "support/integer.h"

#define LAST_TICK (UINT64_C(1) << 38) /* Over 400 years. Later ones would overflow. */
#define SMOOTHING_TICKS 8
#define SETTLING_US 1000000 /* An error is worked off over about this long, */
#define SLEW_DIVISOR 10     /* and by running at most a tenth faster or slower. */
#define JUMP_US (10 * TERRANE_TICK_US)
#define MAX_INPUTS_DUE 5
#define MAX_ELAPSED_US (INT64_C(3600) * 1000000)

int64_t pace_tick_us(uint64_t tick) {
    return (int64_t)(tick < LAST_TICK ? tick : LAST_TICK) * TERRANE_TICK_US;
}

/* The inputs' clock starts between two ticks, where a game that updates once a tick finds one due each time. */
pace pace_start(uint64_t tick) {
    return (pace){.server_us = pace_tick_us(tick), .observed_tick = tick, .input_us = TERRANE_TICK_US / 2};
}

void pace_advance(pace *time, int64_t elapsed_us, bool inputs_are_waiting) {
    elapsed_us = integer_clamp(elapsed_us, 0, MAX_ELAPSED_US);
    const int64_t most_us = elapsed_us / SLEW_DIVISOR;
    const int64_t slew_us =
        integer_clamp(time->error_us * integer_min(elapsed_us, SETTLING_US) / SETTLING_US, -most_us, most_us);
    time->error_us -= slew_us;
    time->server_us += elapsed_us + slew_us;

    /* The server applies one input a tick, so a queue there shrinks only if fewer are sent. */
    const int64_t ticks_before = time->input_us / TERRANE_TICK_US;
    time->input_us += elapsed_us + slew_us - (inputs_are_waiting ? most_us : 0);
    time->inputs_due = integer_min(time->input_us / TERRANE_TICK_US - ticks_before, MAX_INPUTS_DUE);
}

void pace_observe(pace *time, uint64_t newest_tick) {
    if (newest_tick <= time->observed_tick) {
        return;
    }
    time->observed_tick = newest_tick;
    const int64_t error_us = pace_tick_us(newest_tick) - time->server_us;
    if (llabs(error_us) > JUMP_US) {
        time->server_us += error_us;
        time->error_us = 0;
    } else {
        time->error_us += (error_us - time->error_us) / SMOOTHING_TICKS;
    }
}

int64_t pace_take_input(pace *time) {
    if (time->inputs_due == 0) {
        return time->input_us;
    }
    time->inputs_due--;
    return (time->input_us / TERRANE_TICK_US - time->inputs_due) * TERRANE_TICK_US;
}

int64_t pace_view_time(const pace *time) {
    return integer_max(time->server_us - PACE_DELAY_TICKS * TERRANE_TICK_US, 0) * WIRE_VIEW_TIME_ONE / TERRANE_TICK_US;
}
