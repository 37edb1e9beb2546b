#include "terrain.h"

#include <assert.h>

#include "private/tile.h"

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

static sample_grid quad_under(int64_t x_units, int64_t z_units) {
    return (sample_grid){terrane_floor_div(x_units, LATTICE_UNITS) * TERRANE_LATTICE_M,
                         terrane_floor_div(z_units, LATTICE_UNITS) * TERRANE_LATTICE_M, TERRANE_LATTICE_M, 2};
}

static terrain_spot spot_in_quad(sample_grid quad, const int32_t corners[4], int64_t x_units, int64_t z_units) {
    const int64_t rise_x = ((int64_t)corners[1] - corners[0] + corners[3] - corners[2]) / 2;
    const int64_t rise_z = ((int64_t)corners[2] - corners[0] + corners[3] - corners[1]) / 2;
    return (terrain_spot){quad_height(corners, (int32_t)(x_units - quad.x_m * TERRANE_UNITS_PER_M),
                                      (int32_t)(z_units - quad.z_m * TERRANE_UNITS_PER_M)),
                          rise_x * rise_x + rise_z * rise_z};
}

bool terrain_spot_at(const terrain *land, int64_t x_units, int64_t z_units, terrain_spot *spot_out, problem *why) {
    const sample_grid quad = quad_under(x_units, z_units);
    int32_t corners[4] = {0};
    if (!terrain_sample(land, quad, corners, why)) {
        return false;
    }
    *spot_out = spot_in_quad(quad, corners, x_units, z_units);
    return true;
}

terrain_window terrain_window_open(const terrain *land, terrane_tile tile) {
    const int64_t size_m = terrane_tile_size_m(tile.level);
    terrain_window window = {
        .land = land,
        .grid = {tile.x * size_m, tile.z * size_m, TERRANE_LATTICE_M, (int32_t)size_m / TERRANE_LATTICE_M + 1}};
    for (uint32_t i = 0; i < land->layer_count; i++) {
        const terrain_layer *layer = &land->layers[i];
        window.shapes[i] = noise_window_create(&layer->shape, window.grid);
        window.masks[i] = layer->mask.field.octaves > 0 ? noise_window_create(&layer->mask.field, window.grid) : NULL;
    }
    return window;
}

void terrain_window_close(terrain_window *window) {
    for (uint32_t i = 0; i < TERRAIN_MAX_LAYERS; i++) {
        noise_window_destroy(window->shapes[i]);
        noise_window_destroy(window->masks[i]);
    }
}

static void add_window_layer(const terrain_window *window, uint32_t index, int32_t column, int32_t row,
                             int32_t corners[4]) {
    const terrain_layer *layer = &window->land->layers[index];
    int32_t weights[4] = {NOISE_ONE, NOISE_ONE, NOISE_ONE, NOISE_ONE}, values[4];
    if (window->masks[index]) {
        noise_window_quad(window->masks[index], column, row, weights);
        for (int i = 0; i < 4; i++) {
            weights[i] = mask_weight(&layer->mask, weights[i]);
        }
        if (!any_above_zero(weights, 4)) {
            return;
        }
    }
    noise_window_quad(window->shapes[index], column, row, values);
    for (int i = 0; i < 4; i++) {
        corners[i] += (int32_t)noise_blend(0, layer->amplitude_steps, noise_blend(0, values[i], weights[i]));
    }
}

bool terrain_window_spot(const terrain_window *window, int64_t x_units, int64_t z_units, terrain_spot *spot_out,
                         problem *why) {
    const terrain *land = window->land;
    const sample_grid quad = quad_under(x_units, z_units);
    const int32_t column = (int32_t)(quad.x_m - window->grid.x_m) / TERRANE_LATTICE_M;
    const int32_t row = (int32_t)(quad.z_m - window->grid.z_m) / TERRANE_LATTICE_M;
    assert(0 <= column && column < window->grid.side - 1 && 0 <= row && row < window->grid.side - 1);
    int32_t corners[4] = {land->height_steps, land->height_steps, land->height_steps, land->height_steps};
    const bool generated = !land->imported || !heightmaps_cover(land->imported, quad);
    for (uint32_t i = 0; generated && i < land->layer_count; i++) {
        add_window_layer(window, i, column, row, corners);
    }
    if (land->imported && !heightmaps_overlay(land->imported, quad, corners, why)) {
        return false;
    }
    *spot_out = spot_in_quad(quad, corners, x_units, z_units);
    return true;
}
