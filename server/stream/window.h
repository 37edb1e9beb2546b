/* How much may be on its way to one client before tiles wait. It is what the client acknowledges in a round trip and a
 * half and two ticks: enough to keep its link full and to find a faster one out, and too little to queue up much in
 * front of its movement and replies. */
#ifndef WINDOW_H
#define WINDOW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WINDOW_MIN_BYTES 2048
#define WINDOW_FIRST_BYTES 8192

/* Less than ENet's own window, so that a reply need not wait for room in that. Over a short round trip ENet empties its
 * window several times in a tick, so twice as much may be handed to it. */
#define WINDOW_MAX_BYTES (48 * 1024)
#define WINDOW_SHORT_TRIP_MS 20

typedef struct {
    size_t bytes, max_bytes;
    uint32_t span_ticks;
    uint64_t acknowledged_bytes;
} window;

/* Tiles have begun to wait. The size stays as it was last measured. */
void window_resume(window *pace, uint64_t acknowledged_bytes, uint32_t round_trip_ms);

/* Once in each tick that follows one in which tiles waited: an idle link says nothing of its rate. */
void window_measure(window *pace, uint64_t acknowledged_bytes);

#endif
