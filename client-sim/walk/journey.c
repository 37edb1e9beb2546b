#include "journey.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>
#include <unistd.h>

#include "inspection.h"
#include "process.h"
#include "scene.h"

#define SPEED_M_PER_S 1200

static bool arrive(walker *self) {
    if (!walker_join(self) || !walker_set_speed(self, SPEED_M_PER_S) || !walker_rest(self)) {
        return false;
    }
    self->notes->trail.home = terrane_client_player(self->client).confirmed.position;
    self->notes->trail.near_radius_m = terrane_client_world(self->client)->radius_m[0];
    return walker_note_first_view_memory(self) && walker_survey_at_rest(self);
}

static bool walk_leg(walker *self, size_t leg, spot by_way_of, spot goal) {
    server_status start, end;
    const int64_t start_us = process_now_us();
    if (!walker_status(self, &start) || !walker_go(self, by_way_of) || !walker_go(self, goal)) {
        return false;
    }
    self->notes->trail.duration_us += process_now_us() - start_us;
    if (!walker_rest(self) || !walker_survey_at_rest(self) || !walker_status(self, &end)) {
        return false;
    }
    self->notes->storage.leg_start[leg] = start.stored;
    self->notes->storage.leg_end[leg] = end.stored;
    return true;
}

static bool make_trip(walker *self, double km) {
    trail_notes *trail = &self->notes->trail;
    const itinerary way = itinerary_plan(spot_of(trail->home), km);
    if (!walker_go(self, way.home)) {
        return false;
    }
    trail->asked_units = llround(km * 1000 * TERRANE_UNITS_PER_M);
    trail->walked_units = trail->cells_entered = 0; /* Setting the scene does not count. */
    self->trip_units = itinerary_length_units(&way);
    if (!walk_leg(self, 0, way.dip, way.far) || !inspect_fine_steps(self) || !inspect_home_from_afar(self) ||
        !walk_leg(self, 1, way.bend, way.home)) {
        return false;
    }
    const double trip_km = (double)trail->walked_units / (1000.0 * TERRANE_UNITS_PER_M);
    progress_show(self->meter, trip_km, trip_km, "km"); /* Rounded steps may add up to a hair less than the plan. */
    self->trip_units = 0;
    trail->trip_units = trail->walked_units;
    trail->came_home = terrane_position_equal(terrane_client_player(self->client).confirmed.position, trail->home);
    inspect_scene(self, LOOK_HOME);
    return walker_note_home_memory(self);
}

static bool restart(walker *self) {
    progress_note(self->meter, "Killing the server and starting it again");
    server_status before, after;
    if (!walker_status(self, &before) || !scene_build_one_more(self)) {
        return false;
    }
    self->server->admin.waiting = NULL; /* The client's server is about to vanish. */
    if (!target_crash_and_restart(self->server, self->why)) {
        return false;
    }
    walker_leave(self);
    if (!walker_join(self) || !walker_set_speed(self, SPEED_M_PER_S) ||
        !walker_go(self, spot_of(self->notes->trail.home)) || !walker_rest(self) || !walker_status(self, &after)) {
        return false;
    }
    self->notes->before_restart_us = before.time_us;
    self->notes->after_restart_us = after.time_us;
    inspect_scene(self, LOOK_RESTARTED);
    return true;
}

static bool run_stages(walker *self, double km) {
    if (!arrive(self)) {
        return false;
    }
    progress_note(self->meter, "Changing %d objects around home, on %s", WALK_CHANGES, self->server->address);
    if (!scene_set(self)) {
        return false;
    }
    progress_note(self->meter, "Walking to a point %g km away and back", itinerary_reach_m(km) / 1000);
    return make_trip(self, km) && (!self->notes->own_server || restart(self)) && inspect_late_return(self);
}

bool journey_make(target *server, double km, journal *notes, progress *meter, failure *why) {
    /* A short walk rebases sooner, so that it does so at all. */
    const double rebase_radius_m = fmin(terrane_client_def_default().rebase_radius_m, itinerary_reach_m(km) / 2);
    walker self = {
        .server = server, .notes = notes, .meter = meter, .why = why, .rebase_radius_m = (uint32_t)rebase_radius_m};
    /* A new account starts at the spawn point, wherever an earlier walk was interrupted. */
    snprintf(self.account, sizeof self.account, "walker-%" PRIx64 "-%d", (uint64_t)time(NULL), (int)getpid());
    notes->own_server = target_is_own(server);

    const bool ok = run_stages(&self, km);
    walker_leave(&self);
    surveyor_finish(&self.surveys);
    return ok;
}
