/* What the bots of a load test do, and where. */
#ifndef SCENARIO_H
#define SCENARIO_H

#include <stdbool.h>
#include <stddef.h>

#define SCENARIO_NAMES "spread, crowd, roam, churn or storm"
#define ROAM_M_PER_S 30

typedef struct {
    const char *name;
    double (*side_m)(size_t bots); /* Of the square around the origin in which they play. */
    size_t npcs_per_bot;
    bool roams;  /* Each starts far from the others and goes straight on. */
    bool churns; /* Each moves a crate once a second, and some reconnect. */
    bool storms; /* All log in at once, at the spawn point, and that is measured too. */
} scenario;

const scenario *scenario_find(const char *name); /* Or NULL. */

#endif
