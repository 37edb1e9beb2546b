/* What a load test measured, as the difference between two readings. */
#ifndef FIGURES_H
#define FIGURES_H

#include "client/probe.h"
#include "herd.h"

typedef struct {
    int64_t at_us, own_cpu_us;
    uint64_t mover_updates, mover_bytes, height_bytes, tile_bytes; /* Of all the bots, as is the next. */
    link_traffic traffic;
    json_t *status; /* The server's. The caller releases it. NULL after a failure. */
} reading;

reading figures_read(herd *group, double tick_window_s);
json_t *figures_between(const reading *first, const reading *last, herd *group);
void figures_print(const json_t *figures); /* For people, to stdout. */

#endif
