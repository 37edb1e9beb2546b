/* Travellers. One's place is a function of time, so nothing is stored as it walks. Every watched column holds the
 * districts from which one could reach it, and a traveller is looked at only when it might have left its column. */
#include "support/integer.h"
#include "world_private.h"

#define DISTRICT_UNITS (DISTRICT_CELLS * TERRANE_CELL_UNITS)

static int32_t district_at(int64_t units, int64_t low, int64_t high) {
    return (int32_t)terrane_floor_div(integer_clamp(units, low, high), DISTRICT_UNITS);
}

district_range travellers_districts(const world *w, terrane_position centre, int64_t radius_units) {
    if (!w->has_routes) {
        return (district_range){.last_x = -1, .last_z = -1};
    }
    const terrane_bounds bounds = w->settings->bounds;
    const terrane_vector units = terrane_position_units(centre);
    const int64_t reach = radius_units + w->settings->route_reach_units;
    return (district_range){.first_x = district_at(units.x - reach, bounds.min_x, bounds.max_x),
                            .first_z = district_at(units.z - reach, bounds.min_z, bounds.max_z),
                            .last_x = district_at(units.x + reach, bounds.min_x, bounds.max_x),
                            .last_z = district_at(units.z + reach, bounds.min_z, bounds.max_z)};
}

static district_range districts_of_column(const world *w, terrane_column column) {
    const int32_t half = (int32_t)(TERRANE_CELL_UNITS / 2);
    return travellers_districts(w, (terrane_position){.cell = {column.x, 0, column.z}, .offset = {half, 0, half}},
                                half);
}

pose travellers_pose_at(const world *w, const object *thing, int64_t time_us) {
    const route *path = thing->base.kind->route;
    if (path == NULL) {
        return thing->state.rest; /* Its kind has lost its route since it was stored. */
    }
    const route_point point = route_at(path, time_us - thing->state.set_out_us);
    const terrane_position at =
        terrane_position_add(thing->state.rest.position, (terrane_vector){point.x_units, 0, point.z_units});
    return (pose){.position = world_clamp_to_bounds(w, at), .rotation = {.yaw = point.yaw}};
}

static int64_t time_to_border_us(const route *path, terrane_position at) {
    const int64_t x = integer_clamp(at.offset.x, 0, TERRANE_CELL_UNITS - 1 - at.offset.x);
    const int64_t z = integer_clamp(at.offset.z, 0, TERRANE_CELL_UNITS - 1 - at.offset.z);
    return path != NULL ? integer_min(x, z) * 1000000 / (path->speed_units_per_s + 1) : TIME_NEVER;
}

void travellers_follow(world *w, object *thing) {
    const pose before = thing->live;
    thing->live = travellers_pose_at(w, thing, w->clock.now_us);
    thing->recheck_us = time_add(w->clock.now_us, time_to_border_us(thing->base.kind->route, thing->live.position));
    cells_place(&w->cells, thing);
    if (thing->place == NULL) {
        return;
    }
    terrane_vector units = terrane_position_units(thing->live.position);
    units.y = terrane_ground_height(thing->place->ground, thing->live.position);
    thing->live.position = terrane_position_from_units(units);
    if (!pose_equal(before, thing->live)) {
        cells_note_change(&w->cells, thing)->stepped = true;
    }
}

void travellers_wake(world *w, terrane_column column) {
    const district_range range = districts_of_column(w, column);
    for (int32_t z = range.first_z; z <= range.last_z; z++) {
        for (int32_t x = range.first_x; x <= range.last_x; x++) {
            const cell *district = cells_find(&w->cells, cell_key_of_district(x, z));
            for (size_t i = 0; i < district->owned.count; i++) {
                object *thing = district->owned.items[i];
                if (thing->live.position.cell.x == column.x && thing->live.position.cell.z == column.z) {
                    thing->recheck_us = 0;
                }
            }
        }
    }
}

void travellers_watch(world *w, terrane_column column, bool watched) {
    const district_range range = districts_of_column(w, column);
    for (int32_t z = range.first_z; z <= range.last_z; z++) {
        for (int32_t x = range.first_x; x <= range.last_x; x++) {
            if (watched) {
                loading_request(w, cells_hold(&w->cells, cell_key_of_district(x, z)), CELL_OBJECTS);
            } else {
                cells_release(&w->cells, cells_find(&w->cells, cell_key_of_district(x, z)));
            }
        }
    }
    if (watched) {
        travellers_wake(w, column);
    }
}

void travellers_tick(world *w) {
    for (size_t d = 0; d < w->cells.districts.count; d++) {
        const cell *district = w->cells.districts.items[d];
        for (size_t i = 0; i < district->owned.count; i++) {
            object *thing = district->owned.items[i];
            if (object_is_traveller(thing) && (thing->place != NULL || thing->recheck_us <= w->clock.now_us)) {
                travellers_follow(w, thing);
            }
        }
    }
}
