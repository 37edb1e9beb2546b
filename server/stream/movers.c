/* Moving objects. Each has a slot in its cell, under which snapshots carry it, and is encoded once a tick. An object
 * at rest has no state here, and a cell in which nothing moves is never visited. */
#include "stream_parts.h"

#define STILL_TICKS 10 /* Without a step, after which a mover's exact resting place is sent reliably. */

/* The lowest free slot, because snapshots pack neighbouring slots best. False if there is none. */
static bool find_slot(feed *cell, uint64_t tick, uint16_t *slot_out) {
    size_t slot = 0;
    while (slot < cell->slots.count &&
           (cell->slots.items[slot].taken_by || cell->slots.items[slot].free_at_tick > tick)) {
        slot++;
    }
    if (slot == WIRE_MAX_SLOTS) {
        return false;
    }
    if (slot == cell->slots.count) {
        array_push(&cell->slots, (mover_slot){0});
    }
    *slot_out = (uint16_t)slot;
    return true;
}

/* With no slot left it stays an object at rest, and each of its steps is sent reliably. */
static void start_moving(stream *s, const object *thing, feed *cell) {
    uint16_t slot = 0;
    if (!find_slot(cell, s->clock.tick, &slot)) {
        return;
    }
    mover *moving = memory_zeroed(1, sizeof(*moving));
    *moving =
        (mover){.thing = thing, .id = object_id(thing), .cell = cell, .slot = slot, .stepped_tick = s->clock.tick};
    cell->slots.items[slot].taken_by = moving;
    id_map_put(&s->movers, moving->id, moving);
    if (!cell->stirring) {
        cell->stirring = true;
        array_push(&s->stirring, cell);
    }
}

/* The slot rests, so that a snapshot which overtakes this news cannot move the wrong object. */
static void stop_moving(stream *s, mover *moving) {
    moving->cell->slots.items[moving->slot] = (mover_slot){.free_at_tick = s->clock.tick + WIRE_SLOT_REST_TICKS};
    id_map_remove(&s->movers, moving->id);
    free(moving);
}

/* An object that was placed is sent as one at rest, so that no client draws it on its way there. */
bool movers_follow(stream *s, const world_change *change, feed *cell) {
    mover *moving = id_map_get(&s->movers, object_id(change->thing));
    if (moving && moving->cell == cell && !change->placed) {
        moving->thing = change->thing;
        if (change->stepped) {
            moving->stepped_tick = s->clock.tick;
        }
        return false;
    }
    if (moving) {
        stop_moving(s, moving);
    }
    if (cell && change->stepped && !change->placed) {
        start_moving(s, change->thing, cell);
    }
    return change->stepped;
}

/* The slot staggers the movers of a band over its ticks. */
static uint8_t due_bands(const stream *s, uint16_t slot) {
    static const uint64_t period_ticks[BAND_COUNT] = {[BAND_NEAR] = 1, [BAND_MIDDLE] = 4, [BAND_FAR] = 10};
    unsigned due = 0;
    for (unsigned band = 0; band < BAND_COUNT; band++) {
        due |= (unsigned)(s->def.all_movers || (s->clock.tick + slot) % period_ticks[band] == 0) << band;
    }
    return (uint8_t)due;
}

static mover_sample sample(const stream *s, const mover *moving, const terrane_ground *ground) {
    const pose at = object_pose(moving->thing);
    const bool on_ground = terrane_position_units(at.position).y == terrane_ground_height(ground, at.position);
    const terrane_body body = {.position = at.position, .yaw = at.rotation.yaw};
    return (mover_sample){.record = snapshot_record_encode(body, on_ground),
                          .slot = moving->slot,
                          .x = (int16_t)(at.position.offset.x / UNITS_PER_MOVER_STEP),
                          .z = (int16_t)(at.position.offset.z / UNITS_PER_MOVER_STEP),
                          .due_bands = due_bands(s, moving->slot)};
}

static void sample_cell(stream *s, feed *cell) {
    world_cell loaded;
    cell->samples.count = 0;
    if (!world_get_cell(s->def.w, feed_column(cell), &loaded)) {
        return;
    }
    for (size_t slot = 0; slot < cell->slots.count; slot++) {
        mover *moving = cell->slots.items[slot].taken_by;
        if (!moving) {
            continue;
        }
        if (s->clock.tick - moving->stepped_tick < STILL_TICKS) {
            array_push(&cell->samples, sample(s, moving, loaded.ground));
        } else {
            const object *thing = moving->thing;
            stop_moving(s, moving);
            objects_send_rest(s, cell, thing);
        }
    }
}

void movers_sample(stream *s) {
    size_t kept = 0;
    for (size_t i = 0; i < s->stirring.count; i++) {
        feed *cell = s->stirring.items[i];
        sample_cell(s, cell);
        cell->stirring = cell->samples.count > 0;
        if (cell->stirring) {
            s->stirring.items[kept++] = cell;
        }
    }
    s->stirring.count = kept;
}

void movers_forget_cell(stream *s, feed *cell) {
    if (!cell->stirring) {
        return;
    }
    for (size_t slot = 0; slot < cell->slots.count; slot++) {
        if (cell->slots.items[slot].taken_by) {
            stop_moving(s, cell->slots.items[slot].taken_by);
        }
    }
    size_t index = 0;
    while (s->stirring.items[index] != cell) {
        index++;
    }
    array_swap_remove(&s->stirring, index);
    cell->stirring = false;
    cell->samples.count = 0;
    packet_list_free(&cell->chunks);
}
