#include "inspection.h"

#include <math.h>

#include "expected.h"
#include "process.h"
#include "sighting.h"
#include "support/id_map.h"

/* With the scene's pause, this is past the return of the first enemy and short of that of the others. */
#define AWAY_S 450

static bool note_standpoint(walker *self, standpoint *point_out) {
    const terrane_player player = terrane_client_player(self->client);
    *point_out = (standpoint){.predicted = player.predicted.position, .confirmed = player.confirmed.position};
    json_t *reply = admin_link_ask(&self->server->admin, self->why, "players");
    const json_t *players = json_object_get(reply, "players");
    for (size_t i = 0; i < json_array_size(players); i++) {
        const json_t *row = json_array_get(players, i);
        for (size_t axis = 0; axis < 3 && reply_id(row) == player.id; axis++) {
            point_out->server_m[axis] = json_number_value(json_array_get(json_object_get(row, "pos"), axis));
        }
    }
    json_decref(reply);
    return !has_failed(self->why);
}

bool inspect_fine_steps(walker *self) {
    static const int32_t directions[FINE_STEPS][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    const int64_t millimetre_units = llround(TERRANE_UNITS_PER_M / 1000.0);
    for (size_t i = 0; i < FINE_STEPS; i++) {
        fine_step *step = &self->notes->fine_steps[i];
        *step = (fine_step){.x_mm = directions[i][0], .z_mm = directions[i][1]};
        const spot here = walker_spot(self);
        const spot next = {here.x + step->x_mm * millimetre_units, here.z + step->z_mm * millimetre_units};
        if (!note_standpoint(self, &step->from) || !walker_go(self, next) || !note_standpoint(self, &step->to)) {
            return false;
        }
    }
    return true;
}

/* Measures each cell once. `seen` holds the keys of those that were. */
static bool note_cell(walker *self, terrane_position place, id_map *seen) {
    storage_notes *storage = &self->notes->storage;
    const terrane_tile cell = terrane_tile_at(0, place);
    if (id_map_get(seen, terrane_tile_key(cell))) {
        return true;
    }
    id_map_put(seen, terrane_tile_key(cell), self);
    json_t *reply = admin_link_ask(&self->server->admin, self->why, "cell %d %d", cell.x, cell.z);
    storage->cells++;
    storage->cells_still_loaded += !json_is_false(json_object_get(reply, "loaded"));
    storage->cells_still_in_view += terrane_client_ground(self->client, cell) != NULL;
    storage->cell_diff_bytes += reply_integer(reply, "diff_bytes");
    storage->cell_full_bytes += reply_integer(reply, "full_bytes");
    json_decref(reply);
    server_status status; /* Asked for the sake of its memory sample. */
    return walker_status(self, &status);
}

static bool note_changed_cells(walker *self) {
    const journal *notes = self->notes;
    id_map seen = {0};
    bool ok = note_cell(self, notes->subjects[SUBJECT_CROP].at_start.position, &seen) &&
              note_cell(self, notes->subjects[SUBJECT_CAMP].at_start.position, &seen);
    for (size_t i = 0; ok && i < notes->change_count; i++) {
        ok = note_cell(self, notes->changes[i].position, &seen);
    }
    id_map_free(&seen);
    return ok;
}

bool inspect_home_from_afar(walker *self) {
    bool ok = note_changed_cells(self) && walker_advance_time(self, AWAY_S * US_PER_S);
    for (size_t i = 0; ok && i < SUBJECTS; i++) {
        subject *watched = &self->notes->subjects[i];
        ok = sighting_by_server(self, watched->id, &watched->seen[LOOK_AWAY]);
    }
    return ok;
}

void inspect_scene(walker *self, look when) {
    journal *notes = self->notes;
    for (size_t i = 0; i < notes->change_count; i++) {
        notes->changes[i].seen[when] = sighting_by_client(self, notes->changes[i].id);
    }
    for (size_t i = 0; i < SUBJECTS; i++) {
        notes->subjects[i].seen[when] = sighting_by_client(self, notes->subjects[i].id);
    }
}

static bool look_at_time(walker *self, terrane_id id, int64_t time_us, sighting *seen_out) {
    server_status status;
    if (!walker_status(self, &status) ||
        (time_us > status.time_us && !walker_advance_time(self, time_us - status.time_us)) || !walker_rest(self)) {
        return false;
    }
    *seen_out = sighting_by_client(self, id);
    return true;
}

bool inspect_late_return(walker *self) {
    return_notes *late = &self->notes->late_return;
    const change *death = &self->notes->changes[late->change_index];
    const int64_t lead_us = self->notes->own_server ? 1 : 2 * US_PER_S; /* Running time needs a head start. */
    return look_at_time(self, death->id, death->made.from_us + ENEMY_RETURN_US - lead_us, &late->before) &&
           look_at_time(self, death->id, death->made.to_us + ENEMY_RETURN_US, &late->after);
}
