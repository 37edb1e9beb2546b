/* The level-2 image. What stands in sites or was placed is rare, and is counted. What is spread over the land is
 * estimated from its density, and counted only where enough of it is gone for the error to matter. Each sample depends
 * only on its own square, so tiles agree along their edges. */
#include "far_survey.h"

#include <assert.h>

#define SAMPLE_UNITS (TERRANE_COVER_SPACING_M * TERRANE_UNITS_PER_M)
#define SAMPLES_PER_COLUMN_SIDE (TERRANE_CELL_M / TERRANE_COVER_SPACING_M)
#define COLUMNS_SIDE (TERRANE_REGION_CELLS + 2) /* The samples on the edge reach into one more column each way. */
#define RECOUNT_WHEN_ONE_IN 8                   /* Of the estimate is gone. */

typedef struct {
    const content *base;
    const terrane_ground *ground;
    const far_tally *gone, *came;
    terrain_spot spots[FAR_COVER_SAMPLES];
    far_tally rare, estimated, recounted;
    const noise *sampled; /* The last mask's noise, or NULL. A forest and the meadows between share one. */
    int32_t noise_values[FAR_COVER_SAMPLES];
} cover_census;

void far_tally_add(far_tally *tally, const base_object *thing) {
    const far_look *look = &thing->kind->far;
    const terrane_vector at = terrane_position_units(thing->position);
    const int64_t last = TERRANE_COVER_SIDE - 1;
    const int64_t column = terrane_floor_div(at.x + SAMPLE_UNITS / 2, SAMPLE_UNITS) - tally->tile.x * last;
    const int64_t row = terrane_floor_div(at.z + SAMPLE_UNITS / 2, SAMPLE_UNITS) - tally->tile.z * last;
    if (0 <= column && column <= last && 0 <= row && row <= last &&
        !(look->hides_scattered && id_source_of(thing->id) == ID_GENERATED)) {
        tally->weights[look->tint][row * TERRANE_COVER_SIDE + column] += look->tint_weight;
    }
}

static void add_to_tally(void *tally, const base_object *thing) {
    far_tally_add(tally, thing);
}

static bool tints(const kind *of) {
    return of->far.tint_weight > 0;
}

static bool tints_in_sites(const scatter_rule *rule) {
    return tints(rule->kind) && !rule->kind->far.hides_scattered && rule->site;
}

static bool tints_all_over(const scatter_rule *rule) {
    return tints(rule->kind) && !rule->kind->far.hides_scattered && !rule->site;
}

/* `column` and `row` count from the column before the tile's first. */
static terrane_tile column_tile(terrane_tile tile, int32_t column, int32_t row) {
    return (terrane_tile){0, tile.x * TERRANE_REGION_CELLS + column - 1, tile.z * TERRANE_REGION_CELLS + row - 1};
}

static bool count_rare(cover_census *census, problem *why) {
    const terrane_tile tile = census->ground->tile;
    const far_survey survey = {census->base, tints_in_sites, tints, add_to_tally, &census->rare};
    bool sound = far_survey_tile(&survey, tile, why);
    for (int32_t i = 0; sound && i < COLUMNS_SIDE * COLUMNS_SIDE; i++) {
        const int32_t column = i % COLUMNS_SIDE, row = i / COLUMNS_SIDE;
        if (column % (COLUMNS_SIDE - 1) == 0 || row % (COLUMNS_SIDE - 1) == 0) {
            sound = far_survey_tile(&survey, column_tile(tile, column, row), why);
        }
    }
    return sound;
}

/* With the slope between the samples on either side. */
static terrain_spot spot_at(const terrane_ground *ground, int32_t sample) {
    const int32_t x = sample % TERRANE_COVER_SIDE, z = sample / TERRANE_COVER_SIDE;
    const int64_t quads = 2 * TERRANE_COVER_SPACING_M / TERRANE_LATTICE_M;
    const int64_t east = terrane_ground_sample(ground, x + 1, z), south = terrane_ground_sample(ground, x, z + 1);
    const int64_t rise_x = (east - terrane_ground_sample(ground, x - 1, z)) / quads;
    const int64_t rise_z = (south - terrane_ground_sample(ground, x, z - 1)) / quads;
    return (terrain_spot){terrane_ground_sample(ground, x, z) * TERRANE_UNITS_PER_HEIGHT_STEP,
                          rise_x * rise_x + rise_z * rise_z};
}

static bool estimate_rule(cover_census *census, const scatter_rule *rule, problem *why) {
    const terrane_tile tile = census->ground->tile;
    const int64_t size_m = terrane_tile_size_m(tile.level);
    const sample_grid grid = {tile.x * size_m, tile.z * size_m, TERRANE_COVER_SPACING_M, TERRANE_COVER_SIDE};
    const far_look *look = &rule->kind->far;
    const int64_t densest = noise_blend(0, rule->slot_count * look->tint_weight, rule->chance) /
                            (SAMPLES_PER_COLUMN_SIDE * SAMPLES_PER_COLUMN_SIDE);
    const bool masked = rule->mask.field.octaves > 0;
    if (masked && !(census->sampled && noise_equal(census->sampled, &rule->mask.field))) {
        census->sampled = &rule->mask.field;
        noise_sample(census->sampled, grid, census->noise_values);
    }
    for (int32_t i = 0; i < FAR_COVER_SAMPLES; i++) {
        const int64_t share = masked ? mask_weight(&rule->mask, census->noise_values[i]) : NOISE_ONE;
        const int64_t weight = noise_blend(0, densest, share);
        const int64_t x_units = (grid.x_m + i % grid.side * grid.spacing_m) * TERRANE_UNITS_PER_M;
        const int64_t z_units = (grid.z_m + i / grid.side * grid.spacing_m) * TERRANE_UNITS_PER_M;
        bool allowed = false;
        if (weight > 0 && !scatter_allows(census->base, rule, x_units, z_units, census->spots[i], &allowed, why)) {
            return false;
        }
        census->estimated.weights[look->tint][i] += allowed ? weight : 0;
    }
    return true;
}

static bool needs_recount(const cover_census *census, far_tint tint, int32_t sample) {
    const int64_t estimate = census->estimated.weights[tint][sample];
    return estimate > 0 && census->gone->weights[tint][sample] * RECOUNT_WHEN_ONE_IN >= estimate;
}

static bool recount(cover_census *census, problem *why) {
    bool wanted[COLUMNS_SIDE][COLUMNS_SIDE] = {0};
    for (int32_t i = 0; i < FAR_COVER_SAMPLES; i++) {
        if (needs_recount(census, FAR_TINT_FOREST, i) || needs_recount(census, FAR_TINT_SETTLEMENT, i)) {
            for (int32_t corner = 0; corner < 4; corner++) {
                wanted[(i / TERRANE_COVER_SIDE + 1 + corner / 2) / SAMPLES_PER_COLUMN_SIDE]
                      [(i % TERRANE_COVER_SIDE + 1 + corner % 2) / SAMPLES_PER_COLUMN_SIDE] = true;
            }
        }
    }
    const far_survey survey = {census->base, tints_all_over, NULL, add_to_tally, &census->recounted};
    for (int32_t i = 0; i < COLUMNS_SIDE * COLUMNS_SIDE; i++) {
        const int32_t column = i % COLUMNS_SIDE, row = i / COLUMNS_SIDE;
        if (wanted[row][column] && !far_survey_tile(&survey, column_tile(census->ground->tile, column, row), why)) {
            return false;
        }
    }
    return true;
}

static int64_t weight_in_base(const cover_census *census, far_tint tint, int32_t sample) {
    const far_tally *spread = needs_recount(census, tint, sample) ? &census->recounted : &census->estimated;
    return census->rare.weights[tint][sample] + spread->weights[tint][sample];
}

static int64_t weight_now(const cover_census *census, far_tint tint, int32_t sample) {
    return weight_in_base(census, tint, sample) - census->gone->weights[tint][sample] +
           census->came->weights[tint][sample];
}

static terrane_cover_type classify(const cover_census *census, int32_t sample) {
    if (weight_now(census, FAR_TINT_SETTLEMENT, sample) >= FAR_COVER_WHOLE) {
        return TERRANE_COVER_SETTLEMENT;
    }
    if (census->spots[sample].height_units < census->base->settings.sea_level_units) {
        return TERRANE_COVER_WATER;
    }
    const far_tint forest = FAR_TINT_FOREST;
    const int64_t standing = weight_now(census, forest, sample);
    if (census->rare.weights[forest][sample] + census->estimated.weights[forest][sample] >= FAR_COVER_WHOLE) {
        return 2 * standing < weight_in_base(census, forest, sample) ? TERRANE_COVER_CLEARING : TERRANE_COVER_FOREST;
    }
    const bool planted = census->came->weights[forest][sample] > 0 && standing >= FAR_COVER_WHOLE;
    return planted ? TERRANE_COVER_FOREST : TERRANE_COVER_GROUND;
}

bool far_content_cover(const content *base, const terrane_ground *ground, const far_tally *gone, const far_tally *came,
                       terrane_cover *cover_out, problem *why) {
    assert(terrane_tile_spacing_m(ground->tile.level) == TERRANE_COVER_SPACING_M);
    cover_census census = {.base = base, .ground = ground, .gone = gone, .came = came};
    census.rare.tile = census.estimated.tile = census.recounted.tile = ground->tile;
    for (int32_t i = 0; i < FAR_COVER_SAMPLES; i++) {
        census.spots[i] = spot_at(ground, i);
    }
    for (size_t i = 0; i < base->rules.count; i++) {
        if (tints_all_over(&base->rules.items[i]) && !estimate_rule(&census, &base->rules.items[i], why)) {
            return false;
        }
    }
    if (!count_rare(&census, why) || !recount(&census, why)) {
        return false;
    }
    for (int32_t i = 0; i < FAR_COVER_SAMPLES; i++) {
        cover_out->samples[i] = (uint8_t)classify(&census, i);
    }
    return true;
}
