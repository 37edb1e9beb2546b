#include "labour.h"

#include <assert.h>
#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "sighting.h"
#include "support/memory.h"

#define MOVE_RADIUS_M 4
#define MAX_WOOD_PER_BUILDING 4

static uint64_t roll(labour *work) {
    work->dice++;
    return XXH3_64bits(&work->dice, sizeof work->dice);
}

spot labour_random_spot(labour *work, spot centre, double radius_m) {
    const double angle = (double)(roll(work) % 3600) * M_PI / 1800;
    const double distance_m = radius_m * (double)(250 + roll(work) % 750) / 1000;
    return spot_offset(centre, distance_m * cos(angle), distance_m * sin(angle));
}

static errand *find_errand(labour *work, uint32_t request) {
    errand *found = work->errands;
    while (found->request != request) {
        found++;
        assert(found < work->errands + COUNT_OF(work->errands));
    }
    return found;
}

static void on_replied(void *context, const terrane_reply *reply) {
    labour *work = context;
    journal *notes = work->worker->notes;
    errand *sent = find_errand(work, reply->request);
    sent->request = 0;
    work->last_result = reply->result.type == TERRANE_INTEGER ? (terrane_id)reply->result.as.integer : 0;
    if (reply->outcome != TERRANE_DONE) {
        work->refusals++;
        work->asked[sent->planned.sort] -= sent->is_change;
        work->last_refusal = (failure){0};
        fail_with(&work->last_refusal, "%s", reply->result.type == TERRANE_TEXT ? reply->result.as.text : "no reason");
    } else if (sent->is_change) {
        assert(notes->change_count < JOURNAL_MAX_CHANGES);
        if (sent->planned.sort == CHANGE_BUILT) {
            sent->planned.id = work->last_result;
            labour_reserve(work, work->last_result);
        }
        notes->changes[notes->change_count++] = sent->planned;
    }
}

void labour_begin(labour *work, walker *worker) {
    /* Seeded by the world's state: a fresh world gets the same walk each time, and a used one new building sites. */
    const journal *notes = worker->notes;
    *work =
        (labour){.worker = worker, .dice = ((uint64_t)notes->storage.before_changes.diffs + notes->change_count) << 32};
    worker->reply_context = work;
    worker->replied = on_replied;
    /* Enough to build all that a journal can hold. A failure is kept in `why`, and ends the walk. */
    json_decref(admin_link_ask(&worker->server->admin, worker->why,
                               "set %s inventory=[{\"kind\":\"wood\",\"count\":%d}]", worker->account,
                               MAX_WOOD_PER_BUILDING * JOURNAL_MAX_CHANGES));
}

void labour_end(labour *work) {
    id_map_free(&work->touched);
}

void labour_reserve(labour *work, terrane_id id) {
    id_map_put(&work->touched, id, work);
}

bool labour_has_touched(const labour *work, terrane_id id) {
    return id_map_get(&work->touched, id) != NULL;
}

/* What the walker builds can come into view before the reply that gives its id. */
static bool is_being_built(const labour *work, const terrane_object *object) {
    for (const errand *sent = work->errands; sent < work->errands + COUNT_OF(work->errands); sent++) {
        if (sent->request != 0 && sent->planned.sort == CHANGE_BUILT &&
            terrane_position_equal(sent->planned.position, object->position)) {
            return true;
        }
    }
    return false;
}

bool labour_sort_for(const labour *work, const terrane_object *object, change_sort *sort_out) {
    static const struct {
        const char *kind;
        double value; /* Of its watched prop. */
        change_sort sort;
    } uses[] = {
        {"tree", 0, CHANGE_DESTROYED}, {"rock", 0, CHANGE_DESTROYED}, {"chest", 0, CHANGE_OPENED},
        {"crate", 0, CHANGE_MOVED},    {"enemy", 1, CHANGE_KILLED},
    };
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        if (strcmp(object->kind->name, uses[i].kind) == 0) {
            *sort_out = uses[i].sort;
            return !labour_has_touched(work, object->id) && !is_being_built(work, object) &&
                   sighting_value(work->worker->client, object) == uses[i].value;
        }
    }
    return false;
}

/* `planned` is NULL for an action that stores nothing. */
static bool send_errand(labour *work, const terrane_action *action, const change *planned) {
    uint32_t request;
    if (!walker_act(work->worker, action, &request)) {
        return false;
    }
    errand *sent = find_errand(work, 0);
    *sent = (errand){.request = request, .is_change = planned != NULL};
    if (planned) {
        sent->planned = *planned;
        work->asked[planned->sort]++;
    }
    return true;
}

static bool choose_pose(labour *work, double radius_m, terrane_action *action, change *planned) {
    const spot place = labour_random_spot(work, walker_spot(work->worker), radius_m);
    if (!walker_ground_at(work->worker, place, &planned->position)) {
        return fail_with(work->worker->why, "the ground beside the walker is not in its view");
    }
    planned->rotation = (terrane_rotation){.yaw = (uint16_t)roll(work)};
    action->has_pose = true;
    action->position = planned->position;
    action->rotation = planned->rotation;
    return true;
}

bool labour_change(labour *work, const terrane_object *object, change_sort sort) {
    static const char *const actions[CHANGE_SORTS] = {
        [CHANGE_OPENED] = "open", [CHANGE_KILLED] = "kill", [CHANGE_MOVED] = "move", [CHANGE_DESTROYED] = "destroy"};
    terrane_action action = {.name = actions[sort], .target = object->id};
    change planned = {.sort = sort, .id = object->id, .position = object->position, .rotation = object->rotation};
    snprintf(planned.kind, sizeof planned.kind, "%s", object->kind->name);
    labour_reserve(work, object->id);
    if (sort == CHANGE_MOVED && !choose_pose(work, MOVE_RADIUS_M, &action, &planned)) {
        return false;
    }
    return send_errand(work, &action, &planned);
}

bool labour_build(labour *work) {
    static const char *const kinds[] = {"house", "crop", "crate", "crop", "chest", "crop", "crate", "crop", "tower"};
    const char *kind = kinds[roll(work) % COUNT_OF(kinds)];
    const terrane_value arguments[] = {terrane_text("kind"), terrane_text(kind)};
    terrane_action action = {.name = "build", .arguments = terrane_map(arguments, 1)};
    change planned = {.sort = CHANGE_BUILT};
    snprintf(planned.kind, sizeof planned.kind, "%s", kind);
    return choose_pose(work, LABOUR_BUILD_REACH_M, &action, &planned) && send_errand(work, &action, &planned);
}

bool labour_trample(labour *work, terrane_id grass) {
    return send_errand(work, &(terrane_action){.name = "trample", .target = grass}, NULL);
}
