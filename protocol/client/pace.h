/* The server's ticks on the client's clock: which moment to draw, and when an input is due. */
#ifndef CLIENT_PACE_H
#define CLIENT_PACE_H

#include "wire/message.h"

#define PACE_DELAY_TICKS 2 /* So that one lost snapshot still leaves one ahead of what is drawn. */

typedef struct {
    int64_t server_us; /* The tick that should be arriving now, times its length. */
    int64_t error_us;  /* By how much that has lately been behind. */
    uint64_t observed_tick;
    int64_t input_us; /* An input falls due at each whole tick of this. */
    int64_t inputs_due;
} pace;

int64_t pace_tick_us(uint64_t tick);

pace pace_start(uint64_t tick);
void pace_advance(pace *time, int64_t elapsed_us, bool inputs_are_waiting);
void pace_observe(pace *time, uint64_t newest_tick); /* After taking in all that has arrived. */

int64_t pace_take_input(pace *time);      /* Returns when it fell due, or the present if none is. */
int64_t pace_view_time(const pace *time); /* For an act. */

#endif
