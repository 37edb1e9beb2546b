/* A snapshot for each viewer and tick, with the movers whose distance band is due. */
#include "snapshot_parts.h"
#include "support/integer.h"

#define NEAR_M 64
#define MIDDLE_M 150
#define SQUARED_STEPS(metres) ((uint32_t)((metres)*MOVER_STEPS_PER_M * (metres)*MOVER_STEPS_PER_M))

static int band_at(uint32_t squared_steps) {
    return (squared_steps > SQUARED_STEPS(NEAR_M)) + (squared_steps > SQUARED_STEPS(MIDDLE_M));
}

/* Those in which a cell's movers may be. */
static unsigned bands_of_cell(viewpoint from) {
    const mover_spot nearest = {(int16_t)integer_clamp(from.spot.x, 0, MOVER_STEPS_PER_CELL),
                                (int16_t)integer_clamp(from.spot.z, 0, MOVER_STEPS_PER_CELL)};
    return BAND_ALL & BAND_ALL << band_at(squared_distance(nearest, from.spot));
}

/* The shared records leave it out where the ground gives it. */
static void add_heights(stream *s, const feed *cell, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const pose at = object_pose(cell->slots.items[s->chosen[i].slot].taken_by->thing);
        s->chosen[i].record =
            snapshot_record_encode((terrane_body){.position = at.position, .yaw = at.rotation.yaw}, false);
    }
}

size_t snapshots_write_chosen(stream *s, const viewer *v, snapshot_writer *writer, const feed *cell, size_t count) {
    if (v->def.without_terrain) {
        add_heights(s, cell, count);
    }
    return count > 0 ? count - snapshot_add_cell(writer, feed_column(cell), s->chosen, count) : 0;
}

/* The loop has no branch, because which movers are due cannot be predicted. */
static size_t choose_due(stream *s, const mover_samples *samples, viewpoint from) {
    size_t count = 0;
    for (size_t i = 0; i < samples->count && count <= SNAPSHOT_MAX_MOVERS; i++) {
        const snapshot_mover next = samples->movers[i];
        s->chosen[count] = next;
        count += (size_t)(bands_due(samples, next.slot) >> band_at(squared_distance(samples->spots[i], from.spot)) &
                          (next.slot != from.own_slot));
    }
    return count;
}

/* Most of what is sent is all of a cell's movers, which are packed once for everybody. False if they had no room. */
static bool write_cell(stream *s, const viewer *v, snapshot_writer *writer, feed *cell, viewpoint from) {
    mover_samples *samples = &cell->samples;
    const unsigned bands = bands_of_cell(from);
    if ((samples->due_for_some & bands) == 0) {
        return true;
    }
    if ((samples->due_for_all & bands) != bands || from.own_slot >= 0 || v->def.without_terrain) {
        return snapshots_write_chosen(s, v, writer, cell, choose_due(s, samples, from)) == 0;
    }
    if (samples->packed.size == 0) {
        snapshot_pack(&samples->packed, samples->movers, samples->count);
    }
    return snapshot_add_packed(writer, feed_column(cell), buffer_slice(&samples->packed));
}

/* Writes the viewer's cells from `first` on, and returns the first that did not fit, of which it leaves nothing. */
static size_t write_due(stream *s, const viewer *v, snapshot_writer *writer, size_t first) {
    const mover *own = id_map_get(&s->movers, v->id);
    for (size_t i = first; i < v->cells.count; i++) {
        feed *cell = v->cells.items[i];
        const size_t size = writer->out->size;
        if (!write_cell(s, v, writer, cell, viewpoint_from(v, own, cell))) {
            writer->out->size = size;
            return i;
        }
    }
    return v->cells.count;
}

/* Returns how many datagrams they take, or 0 if that is too many. */
static size_t write_all_due(stream *s, const viewer *v, buffer *datagrams) {
    size_t next_cell = 0;
    for (size_t count = 1; count <= (s->def.all_movers ? ALL_MOVERS_DATAGRAMS : 1); count++) {
        datagrams[count - 1].size = 0;
        snapshot_writer writer = snapshot_begin(&datagrams[count - 1], &v->own);
        next_cell = write_due(s, v, &writer, next_cell);
        snapshot_finish(&writer);
        if (next_cell == v->cells.count) {
            return count;
        }
    }
    return 0;
}

void snapshots_send(stream *s, viewer *v) {
    const size_t count = write_all_due(s, v, s->snapshots);
    for (size_t i = 0; i < count; i++) {
        viewer_send(v, WIRE_MOVEMENT, &s->snapshots[i]);
    }
    if (count == 0) {
        snapshot_writer writer = snapshot_begin(stream_new_packet(s), &v->own);
        crowds_write(s, v, &writer);
        snapshot_finish(&writer);
        viewer_send(v, WIRE_MOVEMENT, &s->packet);
    }
}
