#include "walker.h"

#include <inttypes.h>

#include "process.h"
#include "support/allocator.h"
#include "support/integer.h"

#define PATIENCE_S 30 /* While the walker gets no nearer to its goal. */
#define WAIT_MS 5
#define MEMORY_PERIOD_US 200000
#define SETTLE_TICKS 3
#define MEMORY_REST_TICKS 25 /* For the server to drop the cells that it prepared ahead, and to trim its heap. */

static void on_object_added(void *context, const terrane_object *object) {
    rebase_watch_count(&((walker *)context)->rebases, object->id, 1);
}

static void on_object_removed(void *context, const terrane_object *object) {
    rebase_watch_count(&((walker *)context)->rebases, object->id, -1);
}

static void on_rebased(void *context, terrane_vector shift) {
    rebase_watch_shift(&((walker *)context)->rebases, shift);
}

static void on_tile(void *context, terrane_tile tile) {
    (void)tile;
    ((walker *)context)->view_changed = true;
}

static void on_teleported(void *context) {
    walker *self = context;
    self->notes->trail.teleports += self->legs.notes != NULL; /* Being put in the world at login is not one. */
}

static void on_replied(void *context, const terrane_reply *reply) {
    walker *self = context;
    self->unanswered--;
    self->replied(self->reply_context, reply);
}

static bool is_playing(walker *self) {
    return terrane_client_state(self->client) == TERRANE_PLAYING;
}

static void show_progress(walker *self) {
    const double units_per_km = 1000.0 * TERRANE_UNITS_PER_M;
    progress_show(self->meter, (double)self->notes->trail.walked_units / units_per_km,
                  (double)self->trip_units / units_per_km, "km");
}

/* One frame. It also runs while an admin command waits, so it must not send one. */
static void run_frame(void *context) {
    walker *self = context;
    rebase_watch_before(&self->rebases, self->client);
    terrane_client_update(self->client, terrane_now_us());
    rebase_watch_after(&self->rebases, self->client);
    if (self->legs.notes && is_playing(self)) {
        stride_update(&self->legs, self->client);
    }
    if (self->view_changed && surveyor_is_due(&self->surveys)) {
        self->view_changed = false;
        surveyor_start(&self->surveys, self->client, false);
    }
    if (self->trip_units > 0) {
        show_progress(self);
    }
}

static void note_memory(footprint *memory, int64_t bytes) {
    memory->peak_bytes = integer_max(memory->peak_bytes, bytes);
}

bool walker_status(walker *self, server_status *status_out) {
    json_t *reply = admin_link_ask(&self->server->admin, self->why, "status");
    *status_out = (server_status){.time_us = reply_time_us(reply, "world_time_s"),
                                  .rss_anon_bytes = reply_integer(reply, "rss_anon_bytes"),
                                  .stored = {reply_integer(reply, "diffs"), reply_integer(reply, "diff_bytes")}};
    json_decref(reply);
    if (self->watching_memory) {
        note_memory(&self->notes->server_memory, status_out->rss_anon_bytes);
        note_memory(&self->notes->client_memory, process_rss_anon_bytes());
        self->memory_due_us = process_now_us() + MEMORY_PERIOD_US;
    }
    return !has_failed(self->why);
}

/* Runs the client until `done`. `what` completes "waiting for ...", for when nothing happens any more. */
static bool await(walker *self, bool (*done)(walker *self), const char *what) {
    int64_t deadline_us = 0, least_units = INT64_MAX;
    for (;;) {
        server_status status;
        if (self->watching_memory && process_now_us() >= self->memory_due_us && !walker_status(self, &status)) {
            return false;
        }
        run_frame(self);
        if (terrane_client_state(self->client) == TERRANE_CLOSED) {
            return fail_with(self->why, "no connection to %s: %s", self->server->address,
                             terrane_client_reason_text(self->client));
        }
        if (done(self)) {
            return true;
        }
        const int64_t to_go_units = spot_distance_units(walker_spot(self), self->legs.goal);
        if (to_go_units < least_units) {
            least_units = to_go_units;
            deadline_us = process_now_us() + PATIENCE_S * US_PER_S;
        } else if (process_now_us() > deadline_us) {
            return fail_with(self->why, "gave up after %d s of waiting for %s", PATIENCE_S, what);
        }
        terrane_client_wait(self->client, WAIT_MS);
    }
}

static bool view_is_full(walker *self) {
    return terrane_client_missing_tiles(self->client) == 0;
}

bool walker_join(walker *self) {
    terrane_client_def def = terrane_client_def_default();
    token_text issued;
    target_address_client(self->server, self->account, &issued, &def);
    def.reconnect_ms = 0;
    def.rebase_radius_m = self->rebase_radius_m;
    def.callbacks = (terrane_client_callbacks){.context = self,
                                               .object_added = on_object_added,
                                               .object_removed = on_object_removed,
                                               .tile_added = on_tile,
                                               .tile_removed = on_tile,
                                               .replied = on_replied,
                                               .teleported = on_teleported,
                                               .rebased = on_rebased};
    const terrane_status status = terrane_client_create(&def, &self->client);
    if (status != TERRANE_OK) {
        return fail_with(self->why, "cannot connect to '%s' as HOST:PORT: %s", def.address,
                         terrane_status_text(status));
    }
    self->legs = (stride){0};
    self->rebases = (rebase_watch){.notes = &self->notes->rebases, .radius_m = self->rebase_radius_m};
    self->surveys.notes = &self->notes->surveys;
    self->server->admin.context = self;
    self->server->admin.waiting = run_frame;
    if (!await(self, view_is_full, "the first full view")) {
        return false;
    }
    self->legs = stride_start(&self->notes->trail, walker_spot(self));
    return true;
}

void walker_leave(walker *self) {
    if (self->client) {
        self->notes->trail.corrections += (int64_t)terrane_client_stats(self->client).corrections;
    }
    self->server->admin.waiting = NULL;
    terrane_client_destroy(self->client);
    self->client = NULL;
}

static bool is_ghost(walker *self) {
    return terrane_client_player(self->client).move.ghost;
}

bool walker_set_speed(walker *self, int32_t m_per_s) {
    json_decref(admin_link_ask(&self->server->admin, self->why, "speed %s %d ghost", self->account, m_per_s));
    return !has_failed(self->why) && await(self, is_ghost, "the new speed");
}

static bool has_arrived(walker *self) {
    return stride_has_arrived(&self->legs);
}

bool walker_go(walker *self, spot goal) {
    const terrane_bounds bounds = terrane_client_world(self->client)->bounds;
    if (goal.x < bounds.min_x || goal.x > bounds.max_x || goal.z < bounds.min_z || goal.z > bounds.max_z) {
        return fail_with(self->why, "the way leads to %" PRId64 ", %" PRId64 " m, outside the world's bounds",
                         goal.x / TERRANE_UNITS_PER_M, goal.z / TERRANE_UNITS_PER_M);
    }
    self->legs.goal = goal;
    return await(self, has_arrived, "the next step, or the ground for it");
}

static bool has_settled(walker *self) {
    return has_arrived(self) && view_is_full(self);
}

static bool stand_still(walker *self, uint32_t ticks) {
    self->legs.idle_steps = ticks;
    return await(self, has_settled, "the full view");
}

/* The server takes a tick for each input, so once these are confirmed it has sent all that changed before. */
bool walker_rest(walker *self) {
    return stand_still(self, SETTLE_TICKS);
}

/* The first full view and the return are measured alike: at rest, with freed memory given back. */
static bool measure_at_rest(walker *self, int64_t *server_bytes_out, int64_t *client_bytes_out) {
    server_status status;
    if (!stand_still(self, MEMORY_REST_TICKS) || !walker_status(self, &status)) {
        return false;
    }
    allocator_trim();
    *server_bytes_out = status.rss_anon_bytes;
    *client_bytes_out = process_rss_anon_bytes();
    return true;
}

bool walker_note_first_view_memory(walker *self) {
    const bool ok = measure_at_rest(self, &self->notes->server_memory.first_view_bytes,
                                    &self->notes->client_memory.first_view_bytes);
    self->watching_memory = true;
    return ok;
}

bool walker_note_home_memory(walker *self) {
    const bool ok =
        measure_at_rest(self, &self->notes->server_memory.home_bytes, &self->notes->client_memory.home_bytes);
    self->watching_memory = false;
    return ok;
}

static bool surveyor_is_free(walker *self) {
    return !surveyor_is_busy(&self->surveys);
}

bool walker_survey_at_rest(walker *self) {
    self->view_changed = false;
    if (!await(self, surveyor_is_free, "a survey of the view")) {
        return false;
    }
    surveyor_start(&self->surveys, self->client, true);
    return true;
}

static bool has_room_to_act(walker *self) {
    return self->unanswered < TERRANE_MAX_PENDING_REQUESTS;
}

bool walker_act(walker *self, const terrane_action *action, uint32_t *request_out) {
    if (!has_room_to_act(self) && !await(self, has_room_to_act, "a reply")) {
        return false;
    }
    const terrane_status status = terrane_client_act(self->client, action, request_out);
    if (status != TERRANE_OK) {
        return fail_with(self->why, "cannot send the action '%s': %s", action->name, terrane_status_text(status));
    }
    self->unanswered++;
    return true;
}

static bool is_answered(walker *self) {
    return self->unanswered == 0;
}

bool walker_await_replies(walker *self) {
    return await(self, is_answered, "a reply");
}

bool walker_advance_time(walker *self, int64_t by_us) {
    json_decref(admin_link_ask(&self->server->admin, self->why, "time advance %" PRId64 ".%06" PRId64, by_us / US_PER_S,
                               by_us % US_PER_S));
    return !has_failed(self->why);
}

spot walker_spot(const walker *self) {
    return spot_of(terrane_client_player(self->client).confirmed.position);
}

bool walker_ground_at(const walker *self, spot place, terrane_position *position_out) {
    const terrane_ground *ground = terrane_client_ground(self->client, terrane_tile_at(0, spot_position(place)));
    if (ground) {
        const int64_t height = terrane_ground_height(ground, spot_position(place));
        *position_out = terrane_position_from_units((terrane_vector){place.x, height, place.z});
    }
    return ground != NULL;
}
