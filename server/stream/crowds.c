/* A snapshot for a viewer whose movers do not all fit: the nearest, and as many of the others as there is room for, in
 * turns. */
#include "snapshot_parts.h"

#define ALWAYS_SENT 64     /* The nearest of a crowd. */
#define NO_TURN UINT32_MAX /* In place of a distance: the viewer itself, or a mover that is written already. */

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

static void measure_cell(uint32_t *restrict distances, const mover_spot *restrict spots, size_t count,
                         mover_spot from) {
    for (size_t i = 0; i < count; i++) {
        distances[i] = squared_distance(spots[i], from);
    }
}

static size_t index_of_slot(const mover_samples *samples, int32_t slot) {
    size_t low = 0, high = samples->count - 1;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        low = samples->movers[middle].slot < slot ? middle + 1 : low;
        high = samples->movers[middle].slot < slot ? high : middle;
    }
    return low;
}

/* Fills `distances`, cell after cell. */
static void measure_crowd(stream *s, const viewer *v) {
    const mover *own = id_map_get(&s->movers, v->id);
    s->distances.count = 0;
    for (size_t i = 0; i < v->cells.count; i++) {
        const mover_samples *samples = &v->cells.items[i]->samples;
        const viewpoint from = viewpoint_from(v, own, v->cells.items[i]);
        array_reserve(&s->distances, s->distances.count + samples->count);
        uint32_t *distances = s->distances.items + s->distances.count;
        measure_cell(distances, samples->spots, samples->count, from.spot);
        if (from.own_slot >= 0) {
            distances[index_of_slot(samples, from.own_slot)] = NO_TURN;
        }
        s->distances.count += samples->count;
    }
}

/* Lists the indices of those within `limit`, without a branch, since it would be a coin toss. */
static size_t list_within(stream *s, uint32_t limit) {
    array_reserve(&s->candidates, s->distances.count);
    const uint32_t *distances = s->distances.items;
    uint32_t *candidates = s->candidates.items;
    size_t count = 0;
    for (size_t i = 0, end = s->distances.count; i < end; i++) {
        candidates[count] = (uint32_t)i;
        count += distances[i] <= limit;
    }
    return s->candidates.count = count;
}

/* The distance of the last mover who is always sent. It is seldom much more than a tick ago, so few need ranking. */
static uint32_t find_limit(stream *s, viewer *v) {
    if (list_within(s, v->crowd_limit < NO_TURN / 2 ? v->crowd_limit + v->crowd_limit / 4 : NO_TURN - 1) <
        ALWAYS_SENT) {
        list_within(s, NO_TURN - 1);
    }
    const size_t count = s->candidates.count;
    array_reserve(&s->ranked, count);
    for (size_t i = 0; i < count; i++) {
        s->ranked.items[i] = s->distances.items[s->candidates.items[i]];
    }
    v->crowd_limit =
        count >= ALWAYS_SENT ? select_rank(s->ranked.items, (ptrdiff_t)count, ALWAYS_SENT - 1) : NO_TURN - 1;
    return v->crowd_limit;
}

static void write_nearest(stream *s, viewer *v, snapshot_writer *writer) {
    const uint32_t limit = find_limit(s, v);
    const uint32_t *next = s->candidates.items, *end = next + s->candidates.count;
    size_t ties_left = ALWAYS_SENT; /* A whole crowd may stand on one spot. */
    for (const uint32_t *index = next; index < end; index++) {
        ties_left -= s->distances.items[*index] < limit;
    }
    size_t cell_begin = 0;
    for (size_t i = 0; i < v->cells.count; i++) {
        const feed *cell = v->cells.items[i];
        size_t count = 0;
        for (; next < end && *next < cell_begin + cell->samples.count; next++) {
            uint32_t *distance = &s->distances.items[*next];
            if (*distance < limit || (*distance == limit && ties_left > 0)) {
                ties_left -= *distance == limit;
                *distance = NO_TURN;
                s->chosen[count++] = cell->samples.movers[*next - cell_begin];
            }
        }
        snapshots_write_chosen(s, v, writer, cell, count);
        cell_begin += cell->samples.count;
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
        for (; turn < cell_end && turn < end && count <= SNAPSHOT_MAX_MOVERS; turn++) {
            if (s->distances.items[turn] != NO_TURN) {
                s->chosen[count++] = cell->samples.movers[turn - cell_begin];
            }
        }
        size_t left_out = snapshots_write_chosen(s, v, writer, cell, count);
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
void crowds_write(stream *s, viewer *v, snapshot_writer *writer) {
    measure_crowd(s, v);
    if (!v->turns_are_stuck) {
        write_nearest(s, v, writer);
    }
    const size_t count = s->distances.count;
    const size_t first = v->next_turn < count ? v->next_turn : 0;
    v->next_turn = write_turns(s, v, writer, first, count);
    v->turns_are_stuck = v->next_turn == first && !v->turns_are_stuck;
    if (v->next_turn == count) {
        v->next_turn = write_turns(s, v, writer, 0, first);
    }
}
