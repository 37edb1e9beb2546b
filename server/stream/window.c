#include "window.h"

#include "support/integer.h"
#include "terrane/move.h"

#define TICK_MS (1000 / TERRANE_TICK_HZ)
#define SPARE_TICKS 2

void window_resume(window *pace, uint64_t acknowledged_bytes, uint32_t round_trip_ms) {
    pace->span_ticks = (round_trip_ms * 3 / 2 + TICK_MS - 1) / TICK_MS + SPARE_TICKS;
    pace->max_bytes = (size_t)WINDOW_MAX_BYTES * (round_trip_ms <= WINDOW_SHORT_TRIP_MS ? 2 : 1);
    pace->acknowledged_bytes = acknowledged_bytes;
}

/* A sum that forgets, and so settles at the bytes of one span. */
void window_measure(window *pace, uint64_t acknowledged_bytes) {
    const uint64_t bytes =
        pace->bytes - pace->bytes / pace->span_ticks + (acknowledged_bytes - pace->acknowledged_bytes);
    pace->bytes = (size_t)integer_min(integer_max((int64_t)bytes, WINDOW_MIN_BYTES), (int64_t)pace->max_bytes);
    pace->acknowledged_bytes = acknowledged_bytes;
}
