#include "scene.h"

#include <inttypes.h>
#include <string.h>

#include "process.h"
#include "sighting.h"
#include "support/integer.h"
#include "worksite.h"

#define SPAWN_RADIUS_M 30
#define ANY_VALUE (-1)
#define TEXT_OF(number) #number
#define TEXT(macro) TEXT_OF(macro)

static terrane_id find_nearest(const labour *work, const char *kind, double value) {
    const terrane_client *client = work->worker->client;
    terrane_id nearest = 0;
    int64_t nearest_units = INT64_MAX;
    size_t cursor = 0;
    for (const terrane_object *object; (object = terrane_client_next_object(client, &cursor));) {
        const int64_t units = spot_distance_units(spot_of(work->worker->notes->trail.home), spot_of(object->position));
        if (units < nearest_units && strcmp(object->kind->name, kind) == 0 && worksite_holds(work, object) &&
            !labour_has_touched(work, object->id) && (value == ANY_VALUE || sighting_value(client, object) == value)) {
            nearest = object->id;
            nearest_units = units;
        }
    }
    return nearest;
}

static bool spawn(labour *work, const char *kind, terrane_id *id_out) {
    walker *self = work->worker;
    double metres[3];
    terrane_position_metres(spot_position(labour_random_spot(work, spot_of(self->notes->trail.home), SPAWN_RADIUS_M)),
                            metres);
    json_t *reply =
        admin_link_ask(&self->server->admin, self->why, "spawn %s %.3f ground %.3f", kind, metres[0], metres[2]);
    *id_out = reply_id(json_object_get(reply, "object"));
    json_decref(reply);
    return !has_failed(self->why) && walker_rest(self);
}

/* An object near home whose watched prop has that value: the world's own if there is one, or else a new one. */
static bool cast(labour *work, const char *kind, double value, terrane_id *id_out) {
    *id_out = find_nearest(work, kind, value);
    if (*id_out == 0 && !spawn(work, kind, id_out)) {
        return false;
    }
    labour_reserve(work, *id_out);
    return true;
}

/* The object once the walker stands at it, or NULL. */
static const terrane_object *approach(walker *self, terrane_id id) {
    const terrane_object *object = terrane_client_object(self->client, id);
    if (object && !walker_go(self, spot_of(object->position))) {
        return NULL;
    }
    object = terrane_client_object(self->client, id);
    if (!object) {
        fail_with(self->why, "object %" PRIu64 " is near the walker, but not in its view", id);
    }
    return object;
}

static bool await_consent(labour *work, size_t earlier_refusals, const char *kind) {
    return walker_await_replies(work->worker) &&
           (work->refusals == earlier_refusals ||
            fail_with(work->worker->why, "the world refused an action on a %s: %s", kind, work->last_refusal.text));
}

static bool change_one(labour *work, const char *kind, double value, change_sort sort) {
    terrane_id id;
    const size_t refusals = work->refusals;
    const terrane_object *object = cast(work, kind, value, &id) ? approach(work->worker, id) : NULL;
    return object && labour_change(work, object, sort) && await_consent(work, refusals, kind);
}

/* A reply does not say when its change was made, so the changes that `make` adds get the span that it took. */
static bool make_dated(labour *work, bool (*make)(labour *work)) {
    journal *notes = work->worker->notes;
    const size_t first = notes->change_count;
    server_status before, after;
    if (!walker_status(work->worker, &before) || !make(work) || !walker_status(work->worker, &after)) {
        return false;
    }
    for (size_t i = first; i < notes->change_count; i++) {
        notes->changes[i].made = (time_span){before.time_us, after.time_us};
    }
    return true;
}

static bool kill_enemy(labour *work) {
    return change_one(work, "enemy", true, CHANGE_KILLED);
}

static bool make_the_rest(labour *work) {
    return change_one(work, "chest", false, CHANGE_OPENED) && change_one(work, "crate", ANY_VALUE, CHANGE_MOVED) &&
           change_one(work, "tree", ANY_VALUE, CHANGE_DESTROYED) && worksite_fill(work, WALK_CHANGES);
}

static bool kill_first_enemy(labour *work) {
    journal *notes = work->worker->notes;
    if (!make_dated(work, kill_enemy) || !walker_rest(work->worker)) {
        return false;
    }
    const change *death = &notes->changes[notes->change_count - 1];
    notes->subjects[SUBJECT_ENEMY] =
        (subject){.id = death->id, .set = death->made, .at_start = sighting_by_client(work->worker, death->id)};
    notes->subjects[SUBJECT_CORPSE] = (subject){
        .id = work->last_result, .set = death->made, .at_start = sighting_by_client(work->worker, work->last_result)};
    return true;
}

static bool kill_late_enemy(labour *work) {
    work->worker->notes->late_return.change_index = work->worker->notes->change_count;
    return walker_advance_time(work->worker, SCENE_PAUSE_S * US_PER_S) && make_dated(work, kill_enemy);
}

static bool start_rate(labour *work, subject_role role, const char *kind, const char *assignment) {
    walker *self = work->worker;
    subject *timed = &self->notes->subjects[role];
    if (!cast(work, kind, ANY_VALUE, &timed->id)) {
        return false;
    }
    json_t *reply = admin_link_ask(&self->server->admin, self->why, "set %" PRIu64 " %s", timed->id, assignment);
    timed->at_start = sighting_from_reply(reply);
    timed->set = (time_span){timed->at_start.time_us, timed->at_start.time_us};
    json_decref(reply);
    return !has_failed(self->why);
}

static bool note_route(labour *work) {
    walker *self = work->worker;
    subject *merchant = &self->notes->subjects[SUBJECT_MERCHANT];
    route_notes *route = &self->notes->route;
    if (!cast(work, "merchant", ANY_VALUE, &merchant->id)) {
        return false;
    }
    json_t *reply = admin_link_ask(&self->server->admin, self->why, "object %" PRIu64, merchant->id);
    const json_t *declared = json_object_get(reply, "route"), *stops = json_object_get(declared, "stops");
    merchant->at_start = sighting_from_reply(reply);
    route->set_out_us = reply_time_us(declared, "set_out_s");
    route->round_us = reply_time_us(declared, "round_s");
    route->stop_count = (size_t)integer_min((int64_t)json_array_size(stops), JOURNAL_MAX_STOPS);
    for (size_t i = 0; i < route->stop_count; i++) {
        const json_t *stop = json_array_get(stops, i);
        const spot place = spot_offset((spot){0}, json_number_value(json_object_get(stop, "x")),
                                       json_number_value(json_object_get(stop, "z")));
        route->stops[i] =
            (route_stop_notes){place.x, place.z, reply_time_us(stop, "arrive_s"), reply_time_us(stop, "leave_s")};
    }
    json_decref(reply);
    return (route->stop_count > 0 && route->round_us > 0) || fail_with(self->why, "the merchant has no route");
}

static bool note_store(walker *self, store_size *size_out) {
    server_status status;
    const bool ok = walker_status(self, &status);
    *size_out = status.stored;
    return ok;
}

static bool trample_grass(labour *work) {
    walker *self = work->worker;
    subject *grass = &self->notes->subjects[SUBJECT_GRASS];
    const size_t refusals = work->refusals;
    if (!cast(work, "grass", false, &grass->id) || !approach(self, grass->id) ||
        !note_store(self, &self->notes->storage.before_trample) || !labour_trample(work, grass->id) ||
        !await_consent(work, refusals, "grass") || !walker_rest(self)) {
        return false;
    }
    grass->at_start = sighting_by_client(self, grass->id);
    return note_store(self, &self->notes->storage.after_trample);
}

static bool start_subjects(labour *work) {
    return note_route(work) && trample_grass(work) && start_rate(work, SUBJECT_CROP, "crop", "growth=0") &&
           start_rate(work, SUBJECT_CAMP, "camp", "resources=" TEXT(WALK_CAMP_RESOURCES));
}

bool scene_set(walker *self) {
    storage_notes *storage = &self->notes->storage;
    if (!note_store(self, &storage->before_changes)) {
        return false;
    }
    labour work;
    labour_begin(&work, self);
    const bool ok = start_subjects(&work) && kill_first_enemy(&work) && kill_late_enemy(&work) &&
                    make_dated(&work, make_the_rest) && note_store(self, &storage->after_changes);
    labour_end(&work);
    return ok;
}

bool scene_build_one_more(walker *self) {
    labour work;
    labour_begin(&work, self);
    const bool ok = worksite_build(&work, self->notes->change_count + 1);
    labour_end(&work);
    return ok;
}
