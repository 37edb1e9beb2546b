#include "far_survey.h"

#include <assert.h>

static bool has_shape(const kind *of) {
    return of->far.shape.level >= 1;
}

static bool is_landmark(const kind *of) {
    return of->far.shape.level >= 2;
}

static bool scatters_shapes(const scatter_rule *rule) {
    return has_shape(rule->kind) && !rule->kind->far.hides_scattered;
}

static bool scatters_landmarks(const scatter_rule *rule) {
    return is_landmark(rule->kind) && !rule->kind->far.hides_scattered;
}

bool far_content_shows(const base_object *thing, int32_t level) {
    const far_look *look = &thing->kind->far;
    return look->shape.level >= level && !(look->hides_scattered && id_source_of(thing->id) == ID_GENERATED);
}

bool far_content_objects(const content *base, terrane_tile tile, far_object_sink *take, void *context, problem *why) {
    assert(tile.level == 1 || tile.level == 2);
    const far_survey survey = {.base = base,
                               .wants_rule = tile.level == 1 ? scatters_shapes : scatters_landmarks,
                               .wants_placed = tile.level == 1 ? has_shape : is_landmark,
                               .take = take,
                               .context = context};
    return far_survey_tile(&survey, tile, why);
}
