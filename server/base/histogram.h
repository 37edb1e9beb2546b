/* How many durations fell into each of a fixed set of buckets. */
#ifndef HISTOGRAM_H
#define HISTOGRAM_H

#include <stdint.h>

#define HISTOGRAM_BOUNDS 12

extern const uint64_t histogram_bounds_us[HISTOGRAM_BOUNDS]; /* Rising. A bucket includes its bound. */

/* All zero is empty. */
typedef struct {
    uint64_t counts[HISTOGRAM_BOUNDS + 1]; /* The last has no bound. */
    uint64_t sum_ns;
} histogram;

void histogram_add(histogram *durations, uint64_t duration_ns);

#endif
