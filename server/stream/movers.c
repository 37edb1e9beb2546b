/* Moving objects. Each has a slot in its cell, under which snapshots carry it, and is encoded once a step. An object
 * at rest has no state here, and a cell in which nothing moves is never visited. */
#include "stream_parts.h"

#define STILL_TICKS 10 /* Without a step, after which a mover's exact resting place is sent reliably. */

/* More, for a wanderer: telling every viewer of each of its stops and starts would cost more than all its steps. */
#define PAUSE_TICKS (3 * (uint64_t)TERRANE_TICK_HZ)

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

static bool is_on_ground(const stream *s, const object *thing, terrane_position at) {
    world_cell loaded;
    return object_walks_on_ground(thing) || (world_get_cell(s->def.w, terrane_position_column(at), &loaded) &&
                                             terrane_position_units(at).y == terrane_ground_height(loaded.ground, at));
}

static void note_step(const stream *s, mover *moving) {
    const pose at = object_pose(moving->thing);
    const terrane_body body = {.position = at.position, .yaw = at.rotation.yaw};
    moving->record = snapshot_record_encode(body, is_on_ground(s, moving->thing, at.position));
    moving->spot = (mover_spot){(int16_t)(at.position.offset.x / UNITS_PER_MOVER_STEP),
                                (int16_t)(at.position.offset.z / UNITS_PER_MOVER_STEP)};
    moving->rest_tick = s->clock.tick + STILL_TICKS;
    moving->is_pausing = false;
}

/* With no slot left it stays an object at rest, and each of its steps is sent reliably. */
static void start_moving(stream *s, const object *thing, feed *cell) {
    uint16_t slot = 0;
    if (!find_slot(cell, s->clock.tick, &slot)) {
        return;
    }
    mover *moving = memory_zeroed(1, sizeof(*moving));
    *moving = (mover){.thing = thing, .id = object_id(thing), .cell = cell, .slot = slot};
    note_step(s, moving);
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

void movers_prefetch(const stream *s, const object *thing, int depth) {
    if (depth == 2) {
        __builtin_prefetch(id_map_get(&s->movers, object_id(thing)));
        return;
    }
    object_prefetch(thing, depth);
    if (depth == 1) {
        id_map_prefetch(&s->movers, object_id(thing));
    }
}

bool movers_follow_step(stream *s, const world_change *change) {
    mover *moving = id_map_get(&s->movers, object_id(change->thing));
    if (!moving || change->placed || !world_change_stays(change)) {
        return false;
    }
    moving->thing = change->thing;
    if (change->stepped) {
        note_step(s, moving);
    }
    return true;
}

/* An object that was placed is sent as one at rest, so that no client draws it on its way there. */
void movers_follow_jump(stream *s, const world_change *change, feed *cell) {
    mover *moving = id_map_get(&s->movers, object_id(change->thing));
    if (moving) {
        stop_moving(s, moving);
    }
    if (cell && change->stepped && !change->placed) {
        start_moving(s, change->thing, cell);
    }
}

static bool comes_to_rest(const stream *s, mover *moving) {
    if (s->clock.tick >= moving->rest_tick && !moving->is_pausing && object_goal(moving->thing).type == GOAL_WANDER) {
        moving->rest_tick += PAUSE_TICKS;
        moving->is_pausing = true;
    }
    return s->clock.tick >= moving->rest_tick;
}

static void add_sample(mover_samples *samples, const mover *moving) {
    const uint8_t due = bands_due(samples, moving->slot);
    if (samples->count == samples->capacity) {
        samples->capacity = samples->capacity > 0 ? 2 * samples->capacity : 8;
        samples->movers = memory_resize(samples->movers, samples->capacity, sizeof *samples->movers);
        samples->spots = memory_resize(samples->spots, samples->capacity, sizeof *samples->spots);
    }
    samples->movers[samples->count] = (snapshot_mover){.record = moving->record, .slot = moving->slot};
    samples->spots[samples->count++] = moving->spot;
    samples->due_for_some |= due;
    samples->due_for_all &= due;
}

static void sample_cell(stream *s, feed *cell) {
    mover_samples *samples = &cell->samples;
    samples->count = 0;
    samples->packed.size = 0;
    samples->phase =
        (uint8_t)((s->clock.tick + (uint32_t)cell->tile.x + 3 * (uint64_t)(uint32_t)cell->tile.z) % BAND_CYCLE_TICKS);
    samples->always_due = s->def.all_movers ? BAND_ALL : 1 << BAND_NEAR;
    samples->due_for_some = 0;
    samples->due_for_all = BAND_ALL;
    packet_list_free(&cell->chunks);
    for (size_t slot = 0; slot < cell->slots.count; slot++) {
        mover *moving = cell->slots.items[slot].taken_by;
        if (moving && comes_to_rest(s, moving)) {
            const object *thing = moving->thing;
            stop_moving(s, moving);
            objects_send_rest(s, cell, thing);
        } else if (moving) {
            add_sample(samples, moving);
        }
    }
}

static void prefetch_cell(const feed *cell, int depth) {
    if (depth == 0) {
        memory_prefetch(cell, sizeof *cell);
    } else if (depth == 1) {
        memory_prefetch(cell->slots.items, cell->slots.count * sizeof(mover_slot));
        memory_prefetch(cell->samples.movers, cell->samples.count * sizeof(snapshot_mover));
    }
    for (size_t slot = 0; depth == 2 && slot < cell->slots.count; slot++) {
        __builtin_prefetch(cell->slots.items[slot].taken_by);
    }
}

void movers_sample(stream *s) {
    size_t kept = 0;
    for (size_t i = 0; i < s->stirring.count; i++) {
        for (int depth = 0; depth < 3 && i + 3 < s->stirring.count; depth++) {
            prefetch_cell(s->stirring.items[i + 3 - (size_t)depth], depth);
        }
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
    cell->samples.due_for_some = 0;
    packet_list_free(&cell->chunks);
}
