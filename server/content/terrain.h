/* The one lattice of heights: layers of noise, and imported ground where there is any. */
#ifndef TERRAIN_H
#define TERRAIN_H

#include "heightmaps.h"
#include "noise.h"
#include "problem.h"
#include "terrane/tile.h"

#define TERRAIN_MAX_LAYERS 16
#define TERRAIN_MAX_HEIGHT_M 30000 /* Of its base, of a layer and of an imported sample, up or down. */

typedef struct {
    noise shape;
    noise_mask mask;
    int64_t amplitude_steps;
} terrain_layer;

typedef struct {
    int32_t height_steps;
    terrain_layer layers[TERRAIN_MAX_LAYERS];
    uint32_t layer_count;
    heightmaps *imported; /* NULL if there are none. */
} terrain;

/* In height steps. Fails only on damaged imported ground. */
bool terrain_sample(const terrain *land, sample_grid grid, int32_t *heights_out, problem *why);

typedef struct {
    int64_t height_units;
    int64_t rise_squared; /* Of the steepest way across the quad, in height steps. */
} terrain_spot;

bool terrain_spot_at(const terrain *land, int64_t x_units, int64_t z_units, terrain_spot *spot_out, problem *why);

/* The terrain made ready for many spots of one tile. It gives what terrain_spot_at does. */
typedef struct {
    const terrain *land;
    sample_grid grid;
    noise_window *shapes[TERRAIN_MAX_LAYERS], *masks[TERRAIN_MAX_LAYERS];
} terrain_window;

terrain_window terrain_window_open(const terrain *land, terrane_tile tile);
void terrain_window_close(terrain_window *window);
bool terrain_window_spot(const terrain_window *window, int64_t x_units, int64_t z_units, terrain_spot *spot_out,
                         problem *why);

#endif
