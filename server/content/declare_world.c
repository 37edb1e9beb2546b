/* world() and terrain(). */
#include "declare.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "private/tile.h"

#define WORLD_NAME_MAX_BYTES 64
#define MIN_RADIUS_M 192 /* The 3 x 3 cells around a player are always within it. */
#define DEFAULT_FAR_BUDGET 4096
#define DEFAULT_OBJECTS_PER_ACCOUNT 10000
#define MAX_NOISE_SIZE_M 1000000
#define MAX_NOISE_LEVEL 4 /* No noise reaches it. */

static void declare_radii(field radii, int32_t radius_m[TERRANE_LEVELS]) {
    static const int32_t defaults_m[TERRANE_LEVELS] = {300, 1500, 8000}, limits_m[TERRANE_LEVELS] = {768, 4096, 16384};
    memcpy(radius_m, defaults_m, sizeof defaults_m);
    const uint32_t count = field_list(radii, TERRANE_LEVELS, TERRANE_LEVELS);
    int32_t least_m = MIN_RADIUS_M;
    for (uint32_t level = 0; level < count && level < TERRANE_LEVELS; level++) {
        radius_m[level] = (int32_t)field_integer(field_entry(&radii, level), least_m, limits_m[level], least_m);
        least_m = radius_m[level] + tile_margin_m((int32_t)level) + 1;
    }
}

static terrane_bounds declare_bounds(field table) {
    const double edge_m = TERRANE_WORLD_EDGE_M;
    const int64_t edge = TERRANE_WORLD_EDGE_M * TERRANE_UNITS_PER_M;
    field_record(table, FIELD_NAMES("min_x", "min_z", "max_x", "max_z"));
    const terrane_bounds bounds = {
        .min_x = field_coordinate_units(field_get(&table, "min_x"), -edge_m),
        .min_z = field_coordinate_units(field_get(&table, "min_z"), -edge_m),
        .max_x = field_coordinate_units(field_get(&table, "max_x"), edge_m),
        .max_z = field_coordinate_units(field_get(&table, "max_z"), edge_m),
    };
    if (bounds.min_x >= bounds.max_x || bounds.min_z >= bounds.max_z) {
        field_blame(table, "min_x must be below max_x, and min_z below max_z");
        return (terrane_bounds){-edge, -edge, edge, edge};
    }
    return bounds;
}

static void declare_spawn(field spawn, content_settings *settings) {
    field_record(spawn, FIELD_NAMES("x", "z"));
    settings->spawn_x_units = field_coordinate_units(field_get(&spawn, "x"), 0);
    settings->spawn_z_units = field_coordinate_units(field_get(&spawn, "z"), 0);
    if (!bounds_hold(settings->bounds, settings->spawn_x_units, settings->spawn_z_units)) {
        field_blame(spawn, "lies outside the bounds; give spawn = { x = ..., z = ... } inside them");
    }
}

void declare_world(content *base, field table) {
    content_settings *settings = &base->settings;
    field_record(table, FIELD_NAMES("name", "seed", "spawn", "radii", "far_budget", "bounds", "sea_level",
                                    "time_runs_while_down", "objects_per_account", "zones"));
    settings->name = pool_text(&base->memory, field_text(field_get(&table, "name"), "world"));
    if (settings->name[0] == '\0' || strlen(settings->name) > WORLD_NAME_MAX_BYTES) {
        field_blame(field_get(&table, "name"), "must have 1 to %d bytes", WORLD_NAME_MAX_BYTES);
    }
    settings->seed = (uint64_t)field_integer(field_get(&table, "seed"), INT64_MIN, INT64_MAX, 0);
    declare_radii(field_get(&table, "radii"), settings->radius_m);
    settings->far_budget =
        (uint32_t)field_integer(field_get(&table, "far_budget"), 1, TERRANE_MAX_FAR_OBJECTS, DEFAULT_FAR_BUDGET);
    settings->bounds = declare_bounds(field_get(&table, "bounds"));
    declare_spawn(field_get(&table, "spawn"), settings);
    settings->sea_level_units =
        field_units(field_get(&table, "sea_level"), -TERRAIN_MAX_HEIGHT_M, TERRAIN_MAX_HEIGHT_M, 0);
    settings->objects_per_account =
        (uint32_t)field_integer(field_get(&table, "objects_per_account"), 1, INT32_MAX, DEFAULT_OBJECTS_PER_ACCOUNT);
    settings->time_runs_while_down = field_flag(field_get(&table, "time_runs_while_down"), false);
    settings->zones = declare_zones(base, field_get(&table, "zones"));
}

/* Noises of one name are the same noise. Without a name, its size stands in, so that order never matters. */
static noise declare_noise(const content *base, field table, const char *purpose) {
    const field size = field_get(&table, "size"), octaves = field_get(&table, "octaves");
    field_require(size);
    const int64_t size_m = field_integer(size, NOISE_MIN_SIZE_M, MAX_NOISE_SIZE_M, MAX_NOISE_SIZE_M);
    const char *name = field_text(field_get(&table, "name"), NULL);
    const uint64_t stream = hash_stream(base->settings.seed, purpose, name ? name : "");
    noise result = {.stream = name ? stream : hash_nth(stream, (uint64_t)size_m),
                    .frequency = (INT64_C(1) << 32) / size_m,
                    .octaves = (int32_t)field_integer(octaves, 1, NOISE_MAX_OCTAVES, 1)};
    if (size_m >> (result.octaves - 1) < NOISE_MIN_SIZE_M) {
        field_blame(octaves, "would halve %" PRId64 " m to under %d m; use fewer", size_m, NOISE_MIN_SIZE_M);
    }
    return result;
}

static int64_t declare_level(field level, double fallback) {
    return llround(field_number(level, -1, 1, fallback) * NOISE_ONE);
}

noise_mask declare_mask(const content *base, field table) {
    if (!field_record(table, FIELD_NAMES("name", "size", "octaves", "above", "below", "fade"))) {
        return (noise_mask){0};
    }
    noise_mask mask = {.field = declare_noise(base, table, "mask")};
    mask.above = declare_level(field_get(&table, "above"), -MAX_NOISE_LEVEL);
    mask.below = declare_level(field_get(&table, "below"), MAX_NOISE_LEVEL);
    mask.sharpness = llround(NOISE_ONE / fmax(field_number(field_get(&table, "fade"), 0, 2, 0.1), 1e-4));
    if (!field_given(field_get(&table, "above")) && !field_given(field_get(&table, "below"))) {
        field_blame(table, "needs 'above' or 'below'; above = 0 passes half of the land");
    } else if (mask.above >= mask.below) {
        field_blame(table, "passes nowhere; 'above' must be less than 'below'");
    }
    return mask;
}

static int64_t declare_height_steps(field height) {
    return llround(field_number(height, -TERRAIN_MAX_HEIGHT_M, TERRAIN_MAX_HEIGHT_M, 0) * TERRANE_HEIGHT_STEPS_PER_M);
}

static terrain_layer declare_layer(const content *base, field table) {
    terrain_layer layer = {0};
    if (field_record(table, FIELD_NAMES("name", "size", "amplitude", "octaves", "ridged", "mask"))) {
        field_require(field_get(&table, "amplitude"));
        layer.amplitude_steps = declare_height_steps(field_get(&table, "amplitude"));
        layer.shape = declare_noise(base, table, "layer");
        layer.shape.ridged = field_flag(field_get(&table, "ridged"), false);
        layer.mask = declare_mask(base, field_get(&table, "mask"));
    }
    return layer;
}

void declare_terrain(content *base, field table) {
    field_record(table, FIELD_NAMES("height", "layers"));
    base->land.height_steps = (int32_t)declare_height_steps(field_get(&table, "height"));
    const field layers = field_get(&table, "layers");
    base->land.layer_count = field_list(layers, 0, TERRAIN_MAX_LAYERS);
    for (uint32_t i = 0; i < base->land.layer_count; i++) {
        base->land.layers[i] = declare_layer(base, field_entry(&layers, i));
    }
}
