/* What new ground buries or leaves floating. Without the old world, that includes what was so all along. */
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

static void list(patch_listing *listing, const standing_thing *thing) {
    planner_list(listing, json_pack("{so ss so sf}", "id", describe_id(thing->id), "kind", thing->of->name, "pos",
                                    describe_position(thing->position), "ground",
                                    (double)thing->ground_units / TERRANE_UNITS_PER_M));
}

static bool measure(planner *plan, const content *base, standing_thing *things, size_t count, bool *is_known_out) {
    const terrane_column column = terrane_position_column(things->position);
    terrane_ground *ground = terrane_ground_create((terrane_tile){0, column.x, column.z});
    const bool sound = content_ground(base, ground, plan->why);
    *is_known_out = sound && earthworks_read(plan->view, ground, NULL, &(problem){0});
    for (size_t i = 0; *is_known_out && i < count; i++) {
        things[i].ground_units = terrane_ground_height(ground, things[i].position);
        things[i].is_supported =
            height_of(&things[i]) - things[i].ground_units <= TOLERANCE_UNITS || rests_on_another(things, i);
    }
    terrane_ground_destroy(ground);
    return sound;
}

/* NULL if it stands well. */
static patch_listing *listing_for(const planner *plan, const standing_thing *thing) {
    if (height_of(thing) - thing->ground_units < -TOLERANCE_UNITS) {
        return &plan->result->buried;
    }
    return thing->is_supported ? NULL : &plan->result->floating;
}

static bool was_so_before(const planner *plan, const standing_thing *now, const standing_thing *before) {
    return listing_for(plan, now) == listing_for(plan, before) &&
           llabs(now->ground_units - before->ground_units) <= TOLERANCE_UNITS;
}

bool footing_check_column(planner *plan) {
    standing_thing *things = plan->standing.items;
    const size_t count = plan->standing.count;
    if (count == 0) {
        return true;
    }
    plan->standing.count = 0;
    qsort(things, count, sizeof *things, compare_heights);
    standing_thing *before = memory_copy(things, count * sizeof *things);
    bool is_known = false, was_known = false;
    const bool sound = measure(plan, plan->def->base, things, count, &is_known) &&
                       (plan->def->old_base == NULL || measure(plan, plan->def->old_base, before, count, &was_known));
    for (size_t i = 0; sound && is_known && i < count; i++) {
        patch_listing *listing = listing_for(plan, &things[i]);
        if (listing != NULL && !(was_known && was_so_before(plan, &things[i], &before[i]))) {
            list(listing, &things[i]);
        }
    }
    free(before);
    return sound;
}

bool footing_add(planner *plan, const loose_record *record, const kind *of) {
    if (!plan->ground_has_changed || !record->has_position || record->is_destroyed || record->parent.id != 0 ||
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
