/* How long the ticks of the last minute took. */
#ifndef TICK_TIMES_H
#define TICK_TIMES_H

#include "terrane/move.h"

#define TICK_TIMES_KEPT (60 * TERRANE_TICK_HZ)

/* All zero is empty. */
typedef struct {
    uint64_t ring_ns[TICK_TIMES_KEPT];
    uint64_t added;
} tick_times;

typedef struct {
    double p50_ms, p99_ms, max_ms; /* By nearest rank, to the microsecond. 0 before the first tick. */
} tick_summary;

void tick_times_add(tick_times *times, uint64_t duration_ns);
tick_summary tick_times_summarize(const tick_times *times, double window_s); /* Of those kept, the last so many. */

#endif
