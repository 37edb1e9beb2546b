/* A probe looks along the lattice in eight directions. In each, the squared cosine of the skyline's angle is the share
 * of an even sky's light that reaches level ground. Samples are named by their place in the world, never in a tile. */
#include "private/tile.h"
#include "support/integer.h"
#include "support/memory.h"
#include "terrane/mesh.h"

#define PROBE_LEVEL (TERRANE_LEVELS - 1)
#define MAX_RISE_STEPS (INT64_C(1) << 30) /* Keeps its square within 64 bits. */

typedef struct {
    const terrane_skyline *skyline;
    bool ready; /* Until a tile is missing. */
} survey;

/* False where the world has no ground. */
static bool height_at(survey *work, int64_t x, int64_t z, int64_t *height_out) {
    const int64_t quads = terrane_tile_quads(PROBE_LEVEL);
    const terrane_tile tile = {PROBE_LEVEL, (int32_t)terrane_floor_div(x, quads), (int32_t)terrane_floor_div(z, quads)};
    if (!bounds_touch(work->skyline->bounds, tile)) {
        return false;
    }
    const terrane_ground *ground = work->skyline->ground(work->skyline->context, tile);
    if (ground == NULL) {
        work->ready = false;
        return false;
    }
    *height_out = terrane_ground_sample(ground, (int32_t)(x - tile.x * quads), (int32_t)(z - tile.z * quads));
    return true;
}

static int64_t sky_toward(survey *work, int64_t x, int64_t z, int64_t own_height, terrane_column way) {
    const int64_t spacing_m = terrane_tile_spacing_m(PROBE_LEVEL);
    int64_t sky = TERRANE_OPEN_SKY;
    for (int64_t step = 1; step <= TERRANE_PROBE_REACH_M / spacing_m; step++) {
        int64_t height = 0;
        if (height_at(work, x + step * way.x, z + step * way.z, &height)) {
            const int64_t rise = integer_clamp(height - own_height, 0, MAX_RISE_STEPS);
            const int64_t along = step * spacing_m * TERRANE_HEIGHT_STEPS_PER_M;
            const int64_t run_squared = along * along * (way.x * way.x + way.z * way.z);
            sky = integer_min(sky, TERRANE_OPEN_SKY * run_squared / (run_squared + rise * rise));
        }
    }
    return sky;
}

static int64_t probe(survey *work, int64_t x, int64_t z) {
    static const terrane_column ways[] = {{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}};
    int64_t height = 0, total = 0;
    if (!height_at(work, x, z, &height)) {
        return TERRANE_OPEN_SKY;
    }
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        total += sky_toward(work, x, z, height, ways[i]);
    }
    return total / (int64_t)COUNT_OF(ways);
}

terrane_status terrane_sky_visibility(const terrane_skyline *skyline, terrane_position position, uint8_t *sky_out) {
    const int64_t spacing = terrane_tile_spacing_m(PROBE_LEVEL) * TERRANE_UNITS_PER_M;
    const terrane_vector units = terrane_position_units(position);
    const int64_t west = terrane_floor_div(units.x, spacing), north = terrane_floor_div(units.z, spacing);
    const int64_t x = units.x - west * spacing, z = units.z - north * spacing;
    survey work = {skyline, true};
    int64_t weighted = 0;
    for (int corner = 0; corner < 4; corner++) {
        const int64_t weight = (corner % 2 ? x : spacing - x) * (corner / 2 ? z : spacing - z);
        weighted += weight > 0 ? weight * probe(&work, west + corner % 2, north + corner / 2) : 0;
    }
    if (!work.ready) {
        return TERRANE_ERR_NOT_READY;
    }
    *sky_out = (uint8_t)(weighted / (spacing * spacing));
    return TERRANE_OK;
}
