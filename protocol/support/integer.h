/* Integer arithmetic that a port to another language can repeat bit for bit. */
#ifndef SUPPORT_INTEGER_H
#define SUPPORT_INTEGER_H

#include <stdint.h>

static inline int64_t integer_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t integer_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t integer_clamp(int64_t value, int64_t low, int64_t high) {
    return integer_min(integer_max(value, low), high);
}

/* The square root of a number that is not negative, rounded down, one binary digit at a time. */
static inline int64_t integer_root(int64_t square) {
    int64_t root = 0;
    for (int64_t bit = INT64_C(1) << 62; bit > 0; bit >>= 2) {
        const int64_t trial = root + bit;
        root >>= 1;
        if (square >= trial) {
            square -= trial;
            root += bit;
        }
    }
    return root;
}

#endif
