/* What a loaded world holds. For this folder only. */
#ifndef CONTENT_DATA_H
#define CONTENT_DATA_H

#include "content.h"
#include "placed.h"
#include "pool.h"
#include "scatter.h"
#include "terrain.h"

struct content {
    pool memory;        /* Names, kinds and values. */
    const char *folder; /* NULL for the built-in world. */
    content_settings settings;
    ARRAY(kind) kinds; /* By name. */
    const kind *player;
    terrain land;
    ARRAY(scatter_rule) rules; /* By first slot. */
    placed_set placed;
    struct placed_builder *placing; /* Only while they are being declared. */
};

static inline bool bounds_hold(terrane_bounds bounds, int64_t x_units, int64_t z_units) {
    return bounds.min_x <= x_units && x_units <= bounds.max_x && bounds.min_z <= z_units && z_units <= bounds.max_z;
}

#endif
