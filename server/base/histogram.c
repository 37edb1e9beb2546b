#include "histogram.h"

const uint64_t histogram_bounds_us[HISTOGRAM_BOUNDS] = {1000,   2500,   5000,   10000,   25000,   50000,
                                                        100000, 250000, 500000, 1000000, 2500000, 5000000};

void histogram_add(histogram *durations, uint64_t duration_ns) {
    int bucket = 0;
    while (bucket < HISTOGRAM_BOUNDS && duration_ns > histogram_bounds_us[bucket] * 1000) {
        bucket++;
    }
    durations->counts[bucket]++;
    durations->sum_ns += duration_ns;
}
