#include "tick_times.h"

#include <math.h>
#include <stdlib.h>

void tick_times_add(tick_times *times, uint64_t duration_ns) {
    times->ring_ns[times->added++ % TICK_TIMES_KEPT] = duration_ns;
}

static int compare_durations(const void *left, const void *right) {
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static double percentile_ms(const uint64_t *sorted_ns, size_t count, size_t percent) {
    const size_t rank = (count * percent + 99) / 100;
    const uint64_t duration_us = rank > 0 ? sorted_ns[rank - 1] / 1000 : 0;
    return (double)duration_us / 1000;
}

tick_summary tick_times_summarize(const tick_times *times, double window_s) {
    const size_t count = (size_t)fmin(fmin((double)times->added, TICK_TIMES_KEPT), window_s * TERRANE_TICK_HZ);
    tick_times sorted;
    for (size_t i = 0; i < count; i++) {
        sorted.ring_ns[i] = times->ring_ns[(times->added - 1 - i) % TICK_TIMES_KEPT];
    }
    qsort(sorted.ring_ns, count, sizeof(sorted.ring_ns[0]), compare_durations);
    return (tick_summary){
        .p50_ms = percentile_ms(sorted.ring_ns, count, 50),
        .p99_ms = percentile_ms(sorted.ring_ns, count, 99),
        .max_ms = percentile_ms(sorted.ring_ns, count, 100),
    };
}
