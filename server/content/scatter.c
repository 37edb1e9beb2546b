#include "scatter.h"

#include "content_data.h"

#define TURN 65536
#define YAW_STEP 256
#define CANDIDATES_WORTH_A_WINDOW 40 /* A rule with fewer in a tile is quicker without. */

/* What each of a candidate's random numbers is for. */
typedef enum { DRAW_X, DRAW_Z, DRAW_YAW, DRAW_SCALE, DRAW_SET_OUT } draw;

typedef struct {
    bool exists;
    int64_t x_units, z_units;
} site_centre;

/* What all of a rule's candidates in one column or district share. */
typedef struct {
    const content *base;
    const scatter_rule *rule;
    uint64_t stream;
    int64_t x_units, z_units;
    site_centre site, avoided[SCATTER_MAX_AVOIDED];
    uint32_t first_square; /* Of the grid: where the first candidate stands. */
    int64_t square_units;
    int64_t keep_clear_units; /* 0 if no placed object is near enough to matter. */
    scatter_windows windows;
} plot;

typedef struct {
    int64_t x_units, z_units;
    uint16_t yaw;
} stance;

/* From 0 to `count` - 1. */
static int64_t pick(uint64_t bits, draw purpose, int64_t count) {
    return (int64_t)((unsigned __int128)hash_nth(bits, purpose) * (uint64_t)count >> 64);
}

static int64_t roll(uint64_t bits) {
    return (int64_t)(bits % NOISE_ONE);
}

static int64_t snap(int64_t units) {
    return terrane_floor_div(units, SCATTER_GRID_UNITS) * SCATTER_GRID_UNITS;
}

static bool ground_suits(ground_limits limits, terrain_spot spot) {
    return limits.min_height_units <= spot.height_units && spot.height_units <= limits.max_height_units &&
           spot.rise_squared <= limits.max_rise_squared;
}

/* Where a column's site is, provided that the ground there suits it. */
static site_centre draw_site(const scatter_site *site, terrane_column column) {
    const uint64_t bits = hash_at(site->stream, column.x, column.z);
    if (roll(bits) >= site->chance) {
        return (site_centre){0};
    }
    const int64_t inset = site->radius_units + TERRANE_UNITS_PER_M, room = TERRANE_CELL_UNITS - 2 * inset;
    return (site_centre){true, snap(column.x * TERRANE_CELL_UNITS + inset + pick(bits, DRAW_X, room)),
                         snap(column.z * TERRANE_CELL_UNITS + inset + pick(bits, DRAW_Z, room))};
}

static bool locate_site(const terrain *land, const scatter_site *site, terrane_column column, site_centre *centre_out,
                        problem *why) {
    *centre_out = draw_site(site, column);
    if (!centre_out->exists) {
        return true;
    }
    terrain_spot spot;
    if (!terrain_spot_at(land, centre_out->x_units, centre_out->z_units, &spot, why)) {
        return false;
    }
    centre_out->exists = ground_suits(site->ground, spot);
    return true;
}

static bool site_covers(const scatter_site *site, site_centre centre, int64_t x_units, int64_t z_units) {
    const terrane_vector apart = {x_units - centre.x_units, 0, z_units - centre.z_units};
    return centre.exists && terrane_vector_within(apart, site->radius_units);
}

static bool survey(const content *base, const scatter_rule *rule, terrane_column column, plot *plot_out, problem *why) {
    const bool travels = rule->kind->route != NULL;
    const int64_t size_units = (travels ? DISTRICT_CELLS : 1) * TERRANE_CELL_UNITS;
    const int64_t x = travels ? terrane_floor_div(column.x, DISTRICT_CELLS) : column.x;
    const int64_t z = travels ? terrane_floor_div(column.z, DISTRICT_CELLS) : column.z;
    *plot_out = (plot){.base = base,
                       .rule = rule,
                       .stream = hash_at(rule->stream, (int32_t)x, (int32_t)z),
                       .x_units = x * size_units,
                       .z_units = z * size_units,
                       .keep_clear_units = rule->keep_clear_units};
    if (!rule->site) {
        plot_out->first_square = (uint32_t)pick(plot_out->stream, DRAW_X, rule->grid_side * rule->grid_side);
        plot_out->square_units = size_units / rule->grid_side;
    }
    for (uint32_t i = 0; i < rule->avoided_count; i++) {
        if (!locate_site(&base->land, rule->avoided[i], column, &plot_out->avoided[i], why)) {
            return false;
        }
    }
    return !rule->site || locate_site(&base->land, rule->site, column, &plot_out->site, why);
}

/* Each candidate has a square of the plot to itself, and stays off its rim, so that no two crowd each other. */
static stance stand_in_grid(const plot *land, uint32_t number, uint64_t bits) {
    const uint32_t side = land->rule->grid_side;
    const uint32_t square = (number + land->first_square) % (side * side);
    const int64_t size = land->square_units, rim = size / 8;
    return (stance){snap(land->x_units + square % side * size + rim + pick(bits, DRAW_X, size - 2 * rim)),
                    snap(land->z_units + square / side * size + rim + pick(bits, DRAW_Z, size - 2 * rim)),
                    (uint16_t)pick(bits, DRAW_YAW, TURN)};
}

/* `length` times the sine of `angle`, by Bhaskara's approximation: within 0.2 %, and never longer than `length`. */
static int64_t times_sine(int64_t length, uint16_t angle) {
    const int64_t half = TURN / 2, within = angle % half, product = within * (half - within);
    const int64_t magnitude = length * 16 * product / (5 * half * half - 4 * product);
    return angle < half ? magnitude : -magnitude;
}

/* Each candidate has a sector of the ring to itself, and faces the centre. */
static stance stand_in_ring(const plot *land, uint32_t number, uint64_t bits) {
    const scatter_rule *rule = land->rule;
    const int64_t around = ((int64_t)number * TURN + pick(bits, DRAW_YAW, TURN / 2)) / rule->slot_count;
    const uint16_t angle = (uint16_t)(pick(land->stream, DRAW_YAW, TURN) + around);
    const int64_t distance =
        rule->min_distance_units + pick(bits, DRAW_X, rule->max_distance_units - rule->min_distance_units + 1);
    return (stance){snap(land->site.x_units + times_sine(distance, angle)),
                    snap(land->site.z_units + times_sine(distance, (uint16_t)(angle + TURN / 4))), angle};
}

static bool stays_in_bounds(const plot *land, stance at) {
    const terrane_bounds bounds = land->base->settings.bounds;
    const route *path = land->rule->kind->route;
    for (uint32_t i = 0; path && i < path->stop_count; i++) {
        if (!bounds_hold(bounds, at.x_units + path->stops[i].x_units, at.z_units + path->stops[i].z_units)) {
            return false;
        }
    }
    return bounds_hold(bounds, at.x_units, at.z_units);
}

static bool passes_mask(const plot *land, stance at, uint64_t bits) {
    const scatter_rule *rule = land->rule;
    if (rule->mask.field.octaves == 0) {
        return true;
    }
    const sample_grid point = {terrane_floor_div(at.x_units, TERRANE_UNITS_PER_M),
                               terrane_floor_div(at.z_units, TERRANE_UNITS_PER_M), 1, 1};
    int32_t weight;
    if (land->windows.mask) {
        const sample_grid *tile = &land->windows.ground->grid;
        weight = mask_weight(&rule->mask, noise_window_point(land->windows.mask, (int32_t)(point.x_m - tile->x_m),
                                                             (int32_t)(point.z_m - tile->z_m)));
    } else {
        mask_sample(&rule->mask, point, &weight);
    }
    return roll(bits) < noise_blend(0, rule->chance, weight);
}

static bool avoids_sites(const plot *land, stance at) {
    const scatter_rule *rule = land->rule;
    for (uint32_t i = 0; i < rule->avoided_count; i++) {
        if (site_covers(rule->avoided[i], land->avoided[i], at.x_units, at.z_units)) {
            return false;
        }
    }
    return true;
}

static bool keeps_clear(const plot *land, stance at) {
    const int64_t distance_units = land->keep_clear_units;
    return avoids_sites(land, at) &&
           (distance_units == 0 || !placed_near(&land->base->placed, at.x_units, at.z_units, distance_units));
}

static bool find_spot(const plot *land, stance at, terrain_spot *spot_out, problem *why) {
    return land->windows.ground ? terrain_window_spot(land->windows.ground, at.x_units, at.z_units, spot_out, why)
                                : terrain_spot_at(&land->base->land, at.x_units, at.z_units, spot_out, why);
}

static base_object make_object(const scatter_rule *rule, uint32_t number, uint64_t bits, stance at, int64_t y_units) {
    const terrane_position position = terrane_position_from_units((terrane_vector){at.x_units, y_units, at.z_units});
    const int64_t scales = (rule->max_scale - rule->min_scale) / SCATTER_SCALE_STEP + 1;
    return (base_object){
        .id = id_generated(terrane_position_column(position), rule->first_slot + number),
        .kind = rule->kind,
        .position = position,
        .rotation.yaw = (uint16_t)(at.yaw / YAW_STEP * YAW_STEP),
        .scale = (uint16_t)(rule->min_scale + pick(bits, DRAW_SCALE, scales) * SCATTER_SCALE_STEP),
        .set_out_us = rule->kind->route ? -pick(bits, DRAW_SET_OUT, rule->kind->route->round_us) : 0,
        .props = rule->props,
    };
}

static uint64_t candidate_bits(const plot *land, uint32_t number) {
    return hash_mix(land->stream ^ hash_nth(0, number));
}

/* Leaves `object_out` alone if the candidate is rejected. The cheap tests come first. */
static bool try_candidate(const plot *land, uint32_t number, base_object *object_out, problem *why) {
    const scatter_rule *rule = land->rule;
    const uint64_t bits = candidate_bits(land, number);
    if (roll(bits) >= rule->chance || (rule->site && !land->site.exists)) {
        return true;
    }
    const stance at = rule->site ? stand_in_ring(land, number, bits) : stand_in_grid(land, number, bits);
    if (!stays_in_bounds(land, at) || !passes_mask(land, at, bits) || !keeps_clear(land, at)) {
        return true;
    }
    terrain_spot spot;
    if (!find_spot(land, at, &spot, why)) {
        return false;
    }
    if (ground_suits(rule->ground, spot)) {
        *object_out = make_object(rule, number, bits, at, spot.height_units);
    }
    return true;
}

static bool is_worth_a_window(const scatter_rule *rule, terrane_tile tile) {
    const int64_t side = terrane_tile_size_m(tile.level) / TERRANE_CELL_M;
    return tile.level < 2 && side * side * rule->slot_count * rule->chance / NOISE_ONE >= CANDIDATES_WORTH_A_WINDOW;
}

scatter_windows scatter_windows_open(const content *base, const scatter_rule *rule, terrane_tile tile,
                                     terrain_window *ground) {
    if (rule->site || rule->kind->route) { /* Their candidates are few, and may stand outside the tile. */
        return (scatter_windows){0};
    }
    if (!is_worth_a_window(rule, tile)) {
        return (scatter_windows){.ground = ground->land ? ground : NULL};
    }
    if (!ground->land) {
        *ground = terrain_window_open(&base->land, tile);
    }
    const sample_grid metres = {ground->grid.x_m, ground->grid.z_m, 1, terrane_tile_size_m(tile.level)};
    return (scatter_windows){ground,
                             rule->mask.field.octaves > 0 ? noise_window_create(&rule->mask.field, metres) : NULL};
}

void scatter_windows_close(scatter_windows *windows) {
    noise_window_destroy(windows->mask);
    *windows = (scatter_windows){0};
}

/* Of a column, every point of which is within three quarters of its side from its middle. */
static bool is_near_placed(const plot *land) {
    const int64_t half = TERRANE_CELL_UNITS / 2;
    return placed_near(&land->base->placed, land->x_units + half, land->z_units + half,
                       land->rule->keep_clear_units + half * 3 / 2);
}

bool scatter_plot(const content *base, const scatter_rule *rule, terrane_column column, scatter_windows windows,
                  base_object_list *out, problem *why) {
    if (rule->site && !draw_site(rule->site, column).exists) { /* As in nearly every column. */
        return true;
    }
    plot land;
    if (!survey(base, rule, column, &land, why)) {
        return false;
    }
    land.windows = windows;
    if (rule->keep_clear_units > 0 && !rule->kind->route && !is_near_placed(&land)) {
        land.keep_clear_units = 0;
    }
    for (uint32_t number = 0; number < rule->slot_count; number++) {
        base_object object = {0};
        if (!try_candidate(&land, number, &object, why)) {
            return false;
        }
        if (object.kind) {
            array_push(out, object);
        }
    }
    return true;
}

bool scatter_allows(const content *base, const scatter_rule *rule, int64_t x_units, int64_t z_units, terrain_spot spot,
                    bool *allows_out, problem *why) {
    const terrane_column column = {(int32_t)terrane_floor_div(x_units, TERRANE_CELL_UNITS),
                                   (int32_t)terrane_floor_div(z_units, TERRANE_CELL_UNITS)};
    *allows_out = bounds_hold(base->settings.bounds, x_units, z_units) && ground_suits(rule->ground, spot);
    for (uint32_t i = 0; *allows_out && i < rule->avoided_count; i++) {
        const scatter_site *site = rule->avoided[i];
        site_centre centre = draw_site(site, column);
        if (site_covers(site, centre, x_units, z_units)) { /* Only then does its ground matter. */
            if (!locate_site(&base->land, site, column, &centre, why)) {
                return false;
            }
            *allows_out = !centre.exists;
        }
    }
    return true;
}

bool scatter_find(const content *base, const scatter_rule *rule, terrane_id id, base_object *object_out, problem *why) {
    plot land;
    base_object object = {0};
    if (!survey(base, rule, id_column(id), &land, why) ||
        !try_candidate(&land, id_slot(id) - rule->first_slot, &object, why)) {
        return false;
    }
    if (object.id == id) { /* A traveller's slot names it only in the column of its home. */
        *object_out = object;
    }
    return true;
}
