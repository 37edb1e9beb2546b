#include "worksite.h"

#include "support/memory.h"

#define BUILT_PERCENT 25
#define BUILDS_PER_BARE_STOP 8
#define MAX_REFUSALS 2000
#define NEARBY_M 55 /* One tick's step. */
#define MAX_NEARBY 256

typedef struct {
    terrane_id id;
    terrane_position position;
    change_sort sort;
} prospect;

typedef struct {
    prospect items[MAX_NEARBY];
    size_t count;
} prospect_list;

static bool within_m(terrane_position a, terrane_position b, int64_t radius_m) {
    return terrane_vector_within(terrane_position_subtract(a, b), radius_m * TERRANE_UNITS_PER_M);
}

static int64_t distance_to(spot from, const terrane_object *object) {
    return spot_distance_units(from, spot_of(object->position));
}

bool worksite_holds(const labour *work, const terrane_object *object) {
    return distance_to(spot_of(work->worker->notes->trail.home), object) <= WORKSITE_RADIUS_M * TERRANE_UNITS_PER_M;
}

/* Those within one step or, failing that, the nearest one. */
static void find_prospects(const labour *work, prospect_list *found) {
    const spot here = walker_spot(work->worker);
    prospect nearest = {0};
    int64_t nearest_units = INT64_MAX;
    size_t cursor = 0;
    found->count = 0;
    for (const terrane_object *object; (object = terrane_client_next_object(work->worker->client, &cursor));) {
        prospect next = {.id = object->id, .position = object->position};
        if (!labour_sort_for(work, object, &next.sort) || !worksite_holds(work, object)) {
            continue;
        }
        const int64_t units = distance_to(here, object);
        if (units <= NEARBY_M * TERRANE_UNITS_PER_M && found->count < MAX_NEARBY) {
            found->items[found->count++] = next;
        } else if (units < nearest_units) {
            nearest = next;
            nearest_units = units;
        }
    }
    if (found->count == 0 && nearest.id != 0) {
        found->items[found->count++] = nearest;
    }
}

/* A stop takes a tick, so stand where the most is in reach. Trees and rocks are plentiful: the rest counts for more. */
static terrane_position choose_stop(const prospect_list *found) {
    size_t best = 0, best_worth = 0;
    for (size_t i = 0; i < found->count; i++) {
        size_t worth = 0;
        for (size_t j = 0; j < found->count; j++) {
            if (within_m(found->items[i].position, found->items[j].position, LABOUR_REACH_M)) {
                worth += found->items[j].sort == CHANGE_DESTROYED ? 1 : 4;
            }
        }
        if (worth > best_worth) {
            best = i;
            best_worth = worth;
        }
    }
    return found->items[best].position;
}

static size_t changes_asked(const labour *work) {
    return work->worker->notes->change_count + work->worker->unanswered;
}

static bool work_at_best_stop(labour *work, const prospect_list *found, size_t change_count) {
    const terrane_position stop = choose_stop(found);
    bool ok = walker_go(work->worker, spot_of(stop));
    for (size_t i = 0; ok && i < found->count && changes_asked(work) < change_count; i++) {
        const terrane_object *object = terrane_client_object(work->worker->client, found->items[i].id);
        if (object && within_m(stop, found->items[i].position, LABOUR_REACH_M) &&
            !labour_has_touched(work, object->id)) {
            ok = labour_change(work, object, found->items[i].sort);
        }
    }
    while (ok && changes_asked(work) < change_count &&
           work->asked[CHANGE_BUILT] * 100 < changes_asked(work) * BUILT_PERCENT) {
        ok = labour_build(work);
    }
    return ok;
}

/* For bare ground, or ground that earlier walks have cleared. */
static bool build_anywhere(labour *work, size_t change_count) {
    const spot home = spot_of(work->worker->notes->trail.home);
    bool ok = walker_go(work->worker, labour_random_spot(work, home, WORKSITE_RADIUS_M));
    for (int i = 0; ok && i < BUILDS_PER_BARE_STOP && changes_asked(work) < change_count; i++) {
        ok = labour_build(work);
    }
    return ok;
}

static bool work_anywhere(labour *work, size_t change_count) {
    prospect_list found;
    find_prospects(work, &found);
    return found.count > 0 ? work_at_best_stop(work, &found, change_count) : build_anywhere(work, change_count);
}

static bool repeat_stops(labour *work, size_t change_count, bool (*make_stop)(labour *work, size_t change_count)) {
    bool ok = true;
    while (ok && work->worker->notes->change_count < change_count) {
        if (work->refusals > MAX_REFUSALS) {
            return fail_with(work->worker->why, "the world refused %zu actions, the last with: %s", work->refusals,
                             work->last_refusal.text);
        }
        ok = changes_asked(work) < change_count ? make_stop(work, change_count) : walker_await_replies(work->worker);
    }
    return ok;
}

bool worksite_fill(labour *work, size_t change_count) {
    return repeat_stops(work, change_count, work_anywhere);
}

bool worksite_build(labour *work, size_t change_count) {
    return repeat_stops(work, change_count, build_anywhere);
}
