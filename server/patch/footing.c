/* The old ground is gone with the old world folder, so this goes by where things stand on the new. */
#include "describe.h"
#include "earthworks.h"
#include "planner.h"

#define TOLERANCE_UNITS TERRANE_UNITS_PER_M

/* One thing may carry another that is this near beside it, and this far above it. */
#define SUPPORT_REACH_UNITS (4 * TERRANE_UNITS_PER_M)
#define SUPPORT_HEIGHT_UNITS (6 * TERRANE_UNITS_PER_M)

static int64_t height_of(const standing_thing *thing) {
    return terrane_position_units(thing->position).y;
}

static int compare_heights(const void *a, const void *b) {
    return (height_of(a) > height_of(b)) - (height_of(a) < height_of(b));
}

/* `things` are in order of height. */
static bool rests_on_another(const standing_thing *things, size_t index) {
    for (size_t i = index; i-- > 0;) {
        const terrane_vector apart = terrane_position_subtract(things[index].position, things[i].position);
        if (apart.y > SUPPORT_HEIGHT_UNITS) {
            break;
        }
        if (things[i].is_supported &&
            terrane_vector_within((terrane_vector){apart.x, 0, apart.z}, SUPPORT_REACH_UNITS)) {
            return true;
        }
    }
    return false;
}

static void list(patch_listing *listing, const standing_thing *thing, int64_t ground_units) {
    planner_list(listing,
                 json_pack("{so ss so sf}", "id", describe_id(thing->id), "kind", thing->of->name, "pos",
                           describe_position(thing->position), "ground", (double)ground_units / TERRANE_UNITS_PER_M));
}

bool footing_check_column(planner *plan) {
    standing_thing *things = plan->standing.items;
    const size_t count = plan->standing.count;
    if (count == 0) {
        return true;
    }
    plan->standing.count = 0;
    const terrane_column column = terrane_position_column(things->position);
    terrane_ground *ground = terrane_ground_create((terrane_tile){0, column.x, column.z});
    const bool sound = content_ground(plan->def->base, ground, plan->why);
    const bool is_known = sound && earthworks_read(plan->view, ground, NULL, &(problem){0});
    qsort(things, count, sizeof *things, compare_heights);
    for (size_t i = 0; is_known && i < count; i++) {
        const int64_t ground_units = terrane_ground_height(ground, things[i].position);
        const int64_t gap_units = height_of(&things[i]) - ground_units;
        things[i].is_supported = gap_units <= TOLERANCE_UNITS || rests_on_another(things, i);
        if (gap_units < -TOLERANCE_UNITS) {
            list(&plan->result->buried, &things[i], ground_units);
        } else if (!things[i].is_supported) {
            list(&plan->result->floating, &things[i], ground_units);
        }
    }
    terrane_ground_destroy(ground);
    return sound;
}

bool footing_add(planner *plan, const loose_record *record, const kind *of) {
    if (!plan->ground_has_changed || !record->has_position || record->is_destroyed || record->parent != 0 ||
        of->body != NULL || of->route != NULL) {
        return true;
    }
    const bool is_next_column = plan->standing.count > 0 &&
                                cell_key_for(of, plan->standing.items->position) != cell_key_for(of, record->position);
    if (is_next_column && !footing_check_column(plan)) {
        return false;
    }
    array_push(&plan->standing, (standing_thing){.id = record->place.id, .of = of, .position = record->position});
    return true;
}
