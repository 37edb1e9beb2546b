#include "far_survey.h"

#include "private/tile.h"

typedef struct {
    const far_survey *survey;
    terrane_tile tile;
    int32_t side; /* In columns. */
    terrain_window ground;
    base_object_list found;
} tile_survey;

static terrane_column column_of(const tile_survey *area, int32_t index) {
    return (terrane_column){area->tile.x * area->side + index % area->side,
                            area->tile.z * area->side + index / area->side};
}

static bool survey_rule(tile_survey *area, const scatter_rule *rule, problem *why) {
    const far_survey *survey = area->survey;
    scatter_windows windows = scatter_windows_open(survey->base, rule, area->tile, &area->ground);
    bool sound = true;
    for (int32_t i = 0; sound && i < area->side * area->side; i++) {
        area->found.count = 0;
        sound = scatter_plot(survey->base, rule, column_of(area, i), windows, &area->found, why);
        for (size_t j = 0; j < area->found.count; j++) {
            survey->take(survey->context, &area->found.items[j]);
        }
    }
    scatter_windows_close(&windows);
    return sound;
}

static bool survey_placed(tile_survey *area, problem *why) {
    const far_survey *survey = area->survey;
    for (int32_t i = 0; survey->wants_placed && i < area->side * area->side; i++) {
        area->found.count = 0;
        if (!placed_in_column(&survey->base->placed, &survey->base->land, column_of(area, i), survey->wants_placed,
                              &area->found, why)) {
            return false;
        }
        for (size_t j = 0; j < area->found.count; j++) {
            survey->take(survey->context, &area->found.items[j]);
        }
    }
    return true;
}

bool far_survey_tile(const far_survey *survey, terrane_tile tile, problem *why) {
    const content *base = survey->base;
    if (!bounds_touch(base->settings.bounds, tile)) {
        return true;
    }
    tile_survey area = {.survey = survey, .tile = tile, .side = terrane_tile_size_m(tile.level) / TERRANE_CELL_M};
    bool sound = survey_placed(&area, why);
    for (size_t i = 0; sound && i < base->rules.count; i++) {
        sound = !survey->wants_rule(&base->rules.items[i]) || survey_rule(&area, &base->rules.items[i], why);
    }
    terrain_window_close(&area.ground);
    array_free(&area.found);
    return sound;
}
