/* One datagram for each viewer and tick. It holds the movers whose distance band is due. If those do not fit, it holds
 * the nearest, and as many of all the others as there is room for, in turns. */
#include "stream_parts.h"

#define NEAR_M 64
#define MIDDLE_M 150
#define ALWAYS_SENT 64     /* The nearest of a crowd. */
#define NO_TURN UINT32_MAX /* In place of a distance: the viewer itself, or a mover that is written already. */

#define SQUARED_STEPS(metres) ((uint32_t)((metres)*MOVER_STEPS_PER_M * (metres)*MOVER_STEPS_PER_M))

/* A viewer as one cell has it. */
typedef struct {
    int32_t x, z;     /* In mover steps from the cell's corner. */
    int32_t own_slot; /* -1 unless it is one of the cell's movers. */
} viewpoint;

static viewpoint viewpoint_from(const viewer *v, const mover *own, const feed *cell) {
    const terrane_position at = v->own.body.position;
    const int32_t cell_steps = TERRANE_CELL_M * MOVER_STEPS_PER_M;
    return (viewpoint){.x = (at.cell.x - cell->tile.x) * cell_steps + at.offset.x / UNITS_PER_MOVER_STEP,
                       .z = (at.cell.z - cell->tile.z) * cell_steps + at.offset.z / UNITS_PER_MOVER_STEP,
                       .own_slot = own && own->cell == cell ? own->slot : -1};
}

/* Level 0 reaches little more than 1 km, so this fits. */
static uint32_t squared_distance(viewpoint from, const mover_sample *sample) {
    const int32_t x = sample->x - from.x, z = sample->z - from.z;
    return (uint32_t)(x * x + z * z);
}

static snapshot_mover mover_of(const mover_sample *sample) {
    return (snapshot_mover){.record = sample->record, .slot = sample->slot};
}

/* The shared records leave it out where the ground gives it. */
static void add_heights(stream *s, const feed *cell, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const pose at = object_pose(cell->slots.items[s->chosen[i].slot].taken_by->thing);
        s->chosen[i].record =
            snapshot_record_encode((terrane_body){.position = at.position, .yaw = at.rotation.yaw}, false);
    }
}

/* Writes the first `count` of the chosen movers, and returns how many of them had no room. */
static size_t write_chosen(stream *s, const viewer *v, snapshot_writer *writer, const feed *cell, size_t count) {
    if (v->def.without_terrain) {
        add_heights(s, cell, count);
    }
    return count > 0 ? count - snapshot_add_cell(writer, feed_column(cell), s->chosen, count) : 0;
}

/* The loop has no branch, because which movers are due cannot be predicted. */
static size_t choose_due(stream *s, const feed *cell, viewpoint from) {
    size_t count = 0;
    for (size_t i = 0; i < cell->samples.count; i++) {
        const mover_sample *sample = &cell->samples.items[i];
        const uint32_t distance = squared_distance(from, sample);
        const int band = (distance > SQUARED_STEPS(NEAR_M)) + (distance > SQUARED_STEPS(MIDDLE_M));
        s->chosen[count] = mover_of(sample);
        count += (size_t)(sample->due_bands >> band & (sample->slot != from.own_slot));
    }
    return count;
}

static bool write_due(stream *s, const viewer *v, snapshot_writer *writer) {
    const mover *own = id_map_get(&s->movers, v->id);
    for (size_t i = 0; i < v->cells.count; i++) {
        const feed *cell = v->cells.items[i];
        if (write_chosen(s, v, writer, cell, choose_due(s, cell, viewpoint_from(v, own, cell))) > 0) {
            return false;
        }
    }
    return true;
}

/* Hoare's selection: the value that sorting would put at `rank`. */
static uint32_t select_rank(uint32_t *values, ptrdiff_t count, ptrdiff_t rank) {
    ptrdiff_t low = 0, high = count - 1;
    while (low < high) {
        const uint32_t pivot = values[rank];
        ptrdiff_t i = low, j = high;
        while (i <= j) {
            while (values[i] < pivot) {
                i++;
            }
            while (values[j] > pivot) {
                j--;
            }
            if (i <= j) {
                const uint32_t swapped = values[i];
                values[i++] = values[j];
                values[j--] = swapped;
            }
        }
        low = j < rank ? i : low;
        high = rank < i ? j : high;
    }
    return values[rank];
}

/* Fills `distances`, cell after cell, and returns that of the last mover who is always sent. */
static uint32_t measure_crowd(stream *s, const viewer *v) {
    const mover *own = id_map_get(&s->movers, v->id);
    s->distances.count = s->ranked.count = 0;
    for (size_t i = 0; i < v->cells.count; i++) {
        const feed *cell = v->cells.items[i];
        const viewpoint from = viewpoint_from(v, own, cell);
        for (size_t j = 0; j < cell->samples.count; j++) {
            const mover_sample *sample = &cell->samples.items[j];
            const uint32_t distance = sample->slot == from.own_slot ? NO_TURN : squared_distance(from, sample);
            array_push(&s->distances, distance);
            array_push(&s->ranked, distance);
        }
    }
    const size_t count = s->ranked.count;
    return count > ALWAYS_SENT ? select_rank(s->ranked.items, (ptrdiff_t)count, ALWAYS_SENT - 1) : NO_TURN - 1;
}

static void write_nearest(stream *s, const viewer *v, snapshot_writer *writer, uint32_t limit) {
    size_t ties_left = ALWAYS_SENT; /* A whole crowd may stand on one spot. */
    for (size_t i = 0; i < s->distances.count; i++) {
        ties_left -= s->distances.items[i] < limit;
    }
    uint32_t *distance = s->distances.items;
    for (size_t i = 0; i < v->cells.count; i++) {
        const feed *cell = v->cells.items[i];
        size_t count = 0;
        for (size_t j = 0; j < cell->samples.count; j++, distance++) {
            if (*distance < limit || (*distance == limit && ties_left > 0)) {
                ties_left -= *distance == limit;
                *distance = NO_TURN;
                s->chosen[count++] = mover_of(&cell->samples.items[j]);
            }
        }
        write_chosen(s, v, writer, cell, count);
    }
}

/* Writes the movers from `begin` to before `end`, as `distances` counts them. Returns the first that had no room, or
 * `end`. */
static size_t write_turns(stream *s, const viewer *v, snapshot_writer *writer, size_t begin, size_t end) {
    size_t cell_begin = 0;
    for (size_t i = 0; i < v->cells.count && cell_begin < end; i++) {
        const feed *cell = v->cells.items[i];
        const size_t cell_end = cell_begin + cell->samples.count;
        size_t turn = begin > cell_begin ? begin : cell_begin, count = 0;
        for (; turn < cell_end && turn < end; turn++) {
            if (s->distances.items[turn] != NO_TURN) {
                s->chosen[count++] = mover_of(&cell->samples.items[turn - cell_begin]);
            }
        }
        size_t left_out = write_chosen(s, v, writer, cell, count);
        if (left_out > 0) {
            while (left_out > 0) {
                left_out -= s->distances.items[--turn] != NO_TURN;
            }
            return turn;
        }
        cell_begin = cell_end;
    }
    return end;
}

/* With thousands of movers in one cell, naming their slots takes so much room that the nearest can leave none. Only
 * then do they miss a tick, so that the others are not stuck for ever. */
static void write_crowd(stream *s, viewer *v, snapshot_writer *writer) {
    const uint32_t limit = measure_crowd(s, v);
    if (!v->turns_are_stuck) {
        write_nearest(s, v, writer, limit);
    }
    const size_t count = s->distances.count;
    const size_t first = v->next_turn < count ? v->next_turn : 0;
    v->next_turn = write_turns(s, v, writer, first, count);
    v->turns_are_stuck = v->next_turn == first && !v->turns_are_stuck;
    if (v->next_turn == count) {
        v->next_turn = write_turns(s, v, writer, 0, first);
    }
}

void snapshots_send(stream *s, viewer *v) {
    snapshot_writer writer = snapshot_begin(stream_new_packet(s), &v->own);
    if (!write_due(s, v, &writer)) {
        writer = snapshot_begin(stream_new_packet(s), &v->own);
        write_crowd(s, v, &writer);
    }
    snapshot_finish(&writer);
    viewer_send(v, WIRE_MOVEMENT, &s->packet);
}
