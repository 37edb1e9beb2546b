/* Generated objects. A rule draws one candidate for each of its slots in every plot of land, and rejects some. */
#ifndef SCATTER_H
#define SCATTER_H

#include "content.h"
#include "terrain.h"

#define SCATTER_MAX_RULES 256
#define SCATTER_MAX_AVOIDED 4
#define SCATTER_GRID_UNITS (TERRANE_UNITS_PER_M / 8) /* Coarse positions, turns and scales compress well. */
#define SCATTER_SCALE_STEP 16                        /* Of SCALE_ONE. */
#define SITE_MAX_RADIUS_M 60                         /* So that a site lies inside its column. */

typedef struct {
    int64_t min_height_units, max_height_units, max_rise_squared;
} ground_limits;

/* A disc that some columns have, which rules can fill or avoid. */
typedef struct {
    uint64_t stream;
    int64_t chance; /* Of a column having one, up to NOISE_ONE. */
    int64_t radius_units;
    ground_limits ground; /* At its centre. */
} scatter_site;

typedef struct {
    const char *name;
    uint64_t stream;
    const kind *kind;
    const terrane_value *props;
    uint32_t first_slot, slot_count;
    uint32_t grid_side; /* Of the least square grid with a place for each slot. */
    int64_t chance;     /* Of a candidate, up to NOISE_ONE. */
    noise_mask mask;
    ground_limits ground;
    uint16_t min_scale, max_scale;
    int64_t keep_clear_units;
    const scatter_site *site; /* If not NULL, candidates stand in a ring around its centre. */
    int64_t min_distance_units, max_distance_units;
    const scatter_site *avoided[SCATTER_MAX_AVOIDED];
    uint32_t avoided_count;
} scatter_rule;

/* What makes a rule quicker in all the columns of one tile. All zero for none. */
typedef struct {
    const terrain_window *ground;
    noise_window *mask;
} scatter_windows;

/* `ground` is shared by a tile's rules. It starts all zero, the first that needs it opens it, and the caller closes it.
 */
scatter_windows scatter_windows_open(const content *base, const scatter_rule *rule, terrane_tile tile,
                                     terrain_window *ground);
void scatter_windows_close(scatter_windows *windows);

/* Appends what a rule leaves in the plot that holds `column`: that column, or for travellers its district. */
bool scatter_plot(const content *base, const scatter_rule *rule, terrane_column column, scatter_windows windows,
                  base_object_list *out, problem *why);

/* Whether the bounds, the ground and the sites that a rule avoids would let a candidate stand at a point. */
bool scatter_allows(const content *base, const scatter_rule *rule, int64_t x_units, int64_t z_units, terrain_spot spot,
                    bool *allows_out, problem *why);

/* `id` has one of the rule's slots. Leaves `object_out` alone if there is no such object. */
bool scatter_find(const content *base, const scatter_rule *rule, terrane_id id, base_object *object_out, problem *why);

#endif
