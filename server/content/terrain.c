#include "terrain.h"

#define QUAD_UNITS (TERRANE_LATTICE_M * TERRANE_UNITS_PER_M)

static bool any_above_zero(const int32_t *values, int32_t count) {
    for (int32_t i = 0; i < count; i++) {
        if (values[i] > 0) {
            return true;
        }
    }
    return false;
}

static void add_layer(const terrain_layer *layer, sample_grid grid, int32_t *heights) {
    const int32_t count = grid.side * grid.side;
    const bool masked = layer->mask.field.octaves > 0;
    int32_t weights[GRID_MAX_POINTS], values[GRID_MAX_POINTS];
    if (masked) {
        mask_sample(&layer->mask, grid, weights);
        if (!any_above_zero(weights, count)) {
            return;
        }
    }
    noise_sample(&layer->shape, grid, values);
    for (int32_t i = 0; i < count; i++) {
        const int64_t value = masked ? noise_blend(0, values[i], weights[i]) : values[i];
        heights[i] += (int32_t)noise_blend(0, layer->amplitude_steps, value);
    }
}

static void generate(const terrain *land, sample_grid grid, int32_t *heights_out) {
    for (int32_t i = 0; i < grid.side * grid.side; i++) {
        heights_out[i] = land->height_steps;
    }
    for (uint32_t i = 0; i < land->layer_count; i++) {
        add_layer(&land->layers[i], grid, heights_out);
    }
}

bool terrain_sample(const terrain *land, sample_grid grid, int32_t *heights_out, problem *why) {
    if (!land->imported || !heightmaps_cover(land->imported, grid)) {
        generate(land, grid, heights_out);
    }
    return !land->imported || heightmaps_overlay(land->imported, grid, heights_out, why);
}

bool terrain_spot_at(const terrain *land, int64_t x_units, int64_t z_units, terrain_spot *spot_out, problem *why) {
    const int64_t quad_x = terrane_floor_div(x_units, QUAD_UNITS), quad_z = terrane_floor_div(z_units, QUAD_UNITS);
    const sample_grid quad = {quad_x * TERRANE_LATTICE_M, quad_z * TERRANE_LATTICE_M, TERRANE_LATTICE_M, 2};
    int32_t corners[4] = {0};
    if (!terrain_sample(land, quad, corners, why)) {
        return false;
    }
    const int64_t rise_x = ((int64_t)corners[1] - corners[0] + corners[3] - corners[2]) / 2;
    const int64_t rise_z = ((int64_t)corners[2] - corners[0] + corners[3] - corners[1]) / 2;
    spot_out->height_units = terrane_quad_height(corners, (int32_t)(x_units - quad_x * QUAD_UNITS),
                                                 (int32_t)(z_units - quad_z * QUAD_UNITS));
    spot_out->rise_squared = rise_x * rise_x + rise_z * rise_z;
    return true;
}
