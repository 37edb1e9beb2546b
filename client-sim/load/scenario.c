#include "scenario.h"

#include <math.h>
#include <string.h>

#include "support/memory.h"

#define NEIGHBOURS 25
#define NEIGHBOUR_M 300.0
#define CROWD_SIDE_M 70.0    /* Its diagonal is under 100 m. */
#define ROAM_APART_M 24000.0 /* So that no two share a tile, even of the horizon. */

/* The chance that two points of a unit square are within `distance`, which is at most 1. */
static double share_within(double distance) {
    return M_PI * pow(distance, 2) - 8.0 / 3 * pow(distance, 3) + pow(distance, 4) / 2;
}

static double side_for_neighbours(size_t bots) {
    double side_m = NEIGHBOUR_M;
    while ((double)bots * share_within(NEIGHBOUR_M / side_m) > NEIGHBOURS) {
        side_m++;
    }
    return side_m;
}

static double side_for_crowd(size_t bots) {
    (void)bots;
    return CROWD_SIDE_M;
}

static double side_for_roaming(size_t bots) {
    return ROAM_APART_M * ceil(sqrt((double)bots));
}

const scenario *scenario_find(const char *name) {
    static const scenario scenarios[] = {
        {.name = "spread", .side_m = side_for_neighbours, .npcs_per_bot = 4},
        {.name = "crowd", .side_m = side_for_crowd},
        {.name = "roam", .side_m = side_for_roaming, .roams = true},
        {.name = "churn", .side_m = side_for_neighbours, .churns = true},
        {.name = "storm", .side_m = side_for_crowd, .storms = true},
    };
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        if (strcmp(name, scenarios[i].name) == 0) {
            return &scenarios[i];
        }
    }
    return NULL;
}
