/* Players who are carried, as they and their carriers come and go. Nobody online is ever carried by somebody who is
 * not, since nothing would move or free them. */
#include "riders.h"

#include "bodies.h"
#include "txn_private.h"

const object *riders_find_online(const cell_table *cells, const object *carrier) {
    const object_array *children = cells_children_of(cells, carrier);
    for (size_t i = 0; children != NULL && i < children->count; i++) {
        const object *child = children->items[i];
        const object *found = child->state.online ? child : riders_find_online(cells, child);
        if (found != NULL) {
            return found;
        }
    }
    return NULL;
}

void riders_let_off(txn *tx, const object *carrier) {
    const object *rider = riders_find_online(&tx->w->cells, carrier);
    while (rider != NULL && txn_detach(tx, rider)) {
        rider = riders_find_online(&tx->w->cells, carrier);
    }
}

bool riders_find_spawn(txn *tx, pose *spawn_out) {
    const content_settings *settings = tx->w->settings;
    *spawn_out = (pose){
        .position = terrane_position_from_units((terrane_vector){settings->spawn_x_units, 0, settings->spawn_z_units})};
    return txn_ground(tx, spawn_out->position, &spawn_out->position);
}

bool riders_send_to_spawn(txn *tx, const object *rider) {
    pose spawn;
    return riders_find_spawn(tx, &spawn) && txn_move(tx, rider, spawn);
}

bool riders_set_ashore(txn *tx, const object *rider) {
    const terrane_move_def move = bodies_move_def(tx->w, rider);
    const terrane_position from = terrane_position_add(rider->live.position, (terrane_vector){0, move.step_units, 0});
    const terrane_position to =
        terrane_position_add(from, (terrane_vector){0, -TERRANE_MAX_RAY_M * TERRANE_UNITS_PER_M, 0});
    const terrane_scene scene = txn_scene(tx);
    terrane_hit floor = {0};
    if (world_bounds_hold(tx->w, from) && terrane_scene_ray(&scene, from, to, 0, &floor) == TERRANE_OK && floor.found &&
        terrane_position_units(floor.position).y > scene.sea_level_units - move.draft_units) {
        return txn_move(tx, rider, (pose){floor.position, rider->live.rotation});
    }
    return txn_is_running(tx) && riders_send_to_spawn(tx, rider);
}

/* Finding each carrier brings it into memory, and its load along. */
static bool can_ride(txn *tx, const object *parent) {
    for (const object *above = parent; above != NULL; above = txn_find(tx, above->state.parent.id)) {
        if ((above->account != NULL && !above->state.online) || above->reflected_from != 0) {
            return false;
        }
        if (above->state.parent.id == 0) {
            return world_bounds_hold(tx->w, above->live.position);
        }
    }
    return false;
}

/* The ground may have risen meanwhile. A trial step tells that from a cellar, since the mover puts the buried on top.
 */
static bool unbury(txn *tx, const object *rider) {
    const cell *column = cells_find(&tx->w->cells, cell_key_of_column(terrane_position_column(rider->live.position)));
    pose on_top = rider->live;
    if ((column != NULL && column->damage != NULL) || !txn_ground(tx, on_top.position, &on_top.position) ||
        terrane_position_subtract(on_top.position, rider->live.position).y <= 0) {
        return txn_is_running(tx);
    }
    const terrane_move_def move = bodies_move_def(tx->w, rider);
    const terrane_scene scene = txn_scene(tx);
    terrane_body body = bodies_get(rider);
    if (terrane_move(&body, &move, (terrane_input){0}, &scene) != TERRANE_OK) {
        return txn_is_running(tx);
    }
    const int64_t rise_units = terrane_position_subtract(body.position, rider->live.position).y;
    return rise_units <= 0 || txn_move(tx, rider, on_top);
}

bool riders_return(txn *tx, const object *rider) {
    const attachment seat = rider->state.parent;
    if (seat.id == 0) {
        return world_bounds_hold(tx->w, rider->live.position) ? unbury(tx, rider) : riders_send_to_spawn(tx, rider);
    }
    const object *parent = txn_find(tx, seat.id);
    if (!can_ride(tx, parent)) {
        return txn_is_running(tx) && riders_set_ashore(tx, rider);
    }
    return txn_attach(tx, rider, parent, (terrane_vector){seat.offset.x, seat.offset.y, seat.offset.z}, seat.yaw,
                      false);
}
