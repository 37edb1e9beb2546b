#include "bodies.h"

#include "private/tile.h"
#include "support/integer.h"

static bool is_damaged(const cell *column) {
    return column != NULL && column->damage != NULL;
}

/* Worked out once a tick for each column that has a body in it. No cell is freed before the tick ends. */
static void look_around(world *w, cell *centre) {
    const terrane_column column = cell_key_corner(centre->key);
    centre->around_tick = w->clock.tick;
    centre->is_surrounded = true;
    centre->damaged_around = 0;
    for (int i = 0; i < 9; i++) {
        const terrane_tile tile = {0, column.x + i % 3 - 1, column.z + i / 3 - 1};
        cell *found = cells_find(&w->cells, cell_key_of_column((terrane_column){tile.x, tile.z}));
        centre->around[i] = cell_is_loaded(found) ? found : NULL;
        centre->is_surrounded &=
            centre->around[i] != NULL || is_damaged(found) || !bounds_touch(w->settings->bounds, tile);
        centre->damaged_around |= (uint16_t)(is_damaged(found) << i);
    }
}

cell *const *bodies_surroundings(world *w, const object *thing) {
    if (!cell_is_loaded(thing->place)) {
        return NULL;
    }
    if (thing->place->around_tick != w->clock.tick) {
        look_around(w, thing->place);
    }
    return thing->place->is_surrounded ? thing->place->around : NULL;
}

typedef struct {
    terrane_column centre;
    cell *const *around;
} neighbourhood;

static cell *neighbour(const neighbourhood *near, terrane_column column) {
    const int32_t x = column.x - near->centre.x + 1, z = column.z - near->centre.z + 1;
    return x >= 0 && x < 3 && z >= 0 && z < 3 ? near->around[3 * z + x] : NULL;
}

static const terrane_ground *ground_near(void *context, terrane_column column) {
    const cell *found = neighbour(context, column);
    return found != NULL ? found->ground : NULL;
}

static const terrane_obstacles *obstacles_near(void *context, terrane_column column) {
    cell *found = neighbour(context, column);
    return found != NULL ? obstacles_of(found) : NULL;
}

terrane_move_def bodies_move_def(const world *w, const object *thing) {
    const body_def *declared = thing->base.kind->body;
    terrane_move_def move = declared->move;
    for (uint32_t i = 0; i < declared->binding_count; i++) {
        const body_binding *binding = &declared->bindings[i];
        body_apply(&move, binding, object_prop_at(thing, binding->source, w->clock.now_us));
    }
    return move;
}

terrane_body bodies_get(const object *thing) {
    return (terrane_body){.position = thing->live.position,
                          .velocity = thing->moving->drive.velocity,
                          .yaw = thing->live.rotation.yaw,
                          .footing = thing->moving->drive.footing};
}

/* A damaged column never loads, so a body must not wait for it: the world ends there. One that only shares a corner
 * is shut out along the axis on which it is further away. */
static terrane_bounds fence_off_damage(terrane_bounds bounds, const object *thing) {
    const terrane_int3 offset = thing->live.position.offset;
    const terrane_vector corner = terrane_position_units((terrane_position){.cell = thing->live.position.cell});
    for (int i = 0; thing->place->damaged_around >> i != 0; i++) {
        if ((thing->place->damaged_around >> i & 1) == 0) {
            continue;
        }
        const int x = i % 3 - 1, z = i / 3 - 1;
        const int64_t gap_x = x < 0 ? offset.x : TERRANE_CELL_UNITS - offset.x;
        const int64_t gap_z = z < 0 ? offset.z : TERRANE_CELL_UNITS - offset.z;
        const bool along_x = z == 0 || (x != 0 && gap_x > gap_z);
        if (along_x && x < 0) {
            bounds.min_x = integer_max(bounds.min_x, corner.x);
        } else if (along_x) {
            bounds.max_x = integer_min(bounds.max_x, corner.x + TERRANE_CELL_UNITS - 1);
        } else if (z < 0) {
            bounds.min_z = integer_max(bounds.min_z, corner.z);
        } else {
            bounds.max_z = integer_min(bounds.max_z, corner.z + TERRANE_CELL_UNITS - 1);
        }
    }
    return bounds;
}

bool bodies_try(world *w, const object *thing, const terrane_move_def *move, terrane_input input,
                terrane_body *body_out) {
    neighbourhood near = {terrane_position_column(thing->live.position), bodies_surroundings(w, thing)};
    if (near.around == NULL) {
        return false;
    }
    terrane_scene scene = obstacles_empty_scene(w);
    scene.bounds = fence_off_damage(scene.bounds, thing);
    scene.context = &near;
    scene.ground = ground_near;
    scene.obstacles = obstacles_near;
    terrane_body body = bodies_get(thing);
    if (terrane_move(&body, move, input, &scene) != TERRANE_OK) {
        return false;
    }
    *body_out = body;
    return true;
}

void bodies_put(world *w, object *thing, terrane_body body) {
    impetus *drive = &thing->moving->drive;
    const bool moved =
        body.yaw != thing->live.rotation.yaw || !terrane_position_equal(body.position, thing->live.position);
    drive->asleep =
        !moved && body.footing == drive->footing && (body.velocity.x | body.velocity.y | body.velocity.z) == 0;
    drive->velocity = body.velocity;
    drive->footing = body.footing;
    if (moved) {
        bodies_record_trail(w, thing); /* A vehicle's own turn may come after its driver's. */
        thing->live.position = body.position;
        thing->live.rotation.yaw = body.yaw;
        cells_note_change(&w->cells, thing)->stepped = true;
        cells_place(&w->cells, thing);
    }
}

void bodies_drift(world *w, object *thing, const terrane_move_def *move) {
    terrane_body body;
    if ((!thing->moving->drive.asleep || bodies_is_turn(w, thing, TERRANE_TICK_HZ)) &&
        bodies_try(w, thing, move, (terrane_input){.yaw = thing->live.rotation.yaw}, &body)) {
        bodies_put(w, thing, body);
    }
}

bool bodies_is_turn(const world *w, const object *thing, uint32_t period_ticks) {
    /* Generated ids differ mostly in their high bits, which the multiplication mixes in. */
    const uint64_t phase = (thing->base.id ^ thing->base.id >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    return (w->clock.tick + phase) % period_ticks == 0;
}

void bodies_record_trail(const world *w, object *thing) {
    motion *moving = thing->moving;
    const uint64_t last_tick = w->clock.tick - 1;
    if (moving->trail_to_tick == last_tick) {
        return;
    }
    if (moving->trail_to_tick == 0) {
        moving->trail_from_tick = last_tick;
    }
    moving->trail_to_tick = last_tick;
    moving->trail[last_tick % TRAIL_TICKS] = thing->live;
}

static pose pose_between(pose from, pose to, int64_t share) {
    const terrane_vector step = terrane_position_subtract(to.position, from.position);
    const int16_t turn = (int16_t)(uint16_t)(to.rotation.yaw - from.rotation.yaw);
    from.position = terrane_position_add(from.position, (terrane_vector){step.x * share / TICK_TIME_ONE,
                                                                         step.y * share / TICK_TIME_ONE,
                                                                         step.z * share / TICK_TIME_ONE});
    from.rotation.yaw = (uint16_t)(from.rotation.yaw + turn * share / TICK_TIME_ONE);
    return from;
}

static pose pose_on_trail(const object *thing, tick_time when) {
    const motion *moving = thing->moving;
    const int64_t last = (int64_t)moving->trail_to_tick;
    const int64_t first = integer_max(integer_max((int64_t)moving->trail_from_tick, last - TRAIL_TICKS + 1),
                                      (int64_t)moving->drive.placed_tick + 1);
    const tick_time known = integer_max(when, first * TICK_TIME_ONE);
    const int64_t tick = known / TICK_TIME_ONE;
    if (tick > last) {
        return thing->live;
    }
    return pose_between(moving->trail[tick % TRAIL_TICKS],
                        tick < last ? moving->trail[(tick + 1) % TRAIL_TICKS] : thing->live, known % TICK_TIME_ONE);
}

pose bodies_pose_at(const world *w, const object *thing, tick_time when) {
    const object *parent = cells_parent_of(&w->cells, thing);
    if (parent != NULL) {
        return attached_pose(thing, bodies_pose_at(w, parent, when));
    }
    if (object_is_traveller(thing)) {
        const int64_t ago_us = ((int64_t)w->clock.tick * TICK_TIME_ONE - when) * w->clock.step_us / TICK_TIME_ONE;
        pose then = travellers_pose_at(w, thing, w->clock.now_us - ago_us);
        then.position.cell.y = thing->live.position.cell.y;
        then.position.offset.y = thing->live.position.offset.y;
        return then;
    }
    return thing->moving != NULL ? pose_on_trail(thing, when) : thing->live;
}
