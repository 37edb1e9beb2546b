/* What the two ways of filling a snapshot share. */
#ifndef SNAPSHOT_PARTS_H
#define SNAPSHOT_PARTS_H

#include "stream_parts.h"

/* A viewer as one cell has it. */
typedef struct {
    mover_spot spot;  /* Level 0 reaches little more than 1 km, so this and its differences fit. */
    int32_t own_slot; /* -1 unless it is one of the cell's movers. */
} viewpoint;

static inline viewpoint viewpoint_from(const viewer *v, const mover *own, const feed *cell) {
    const terrane_position at = v->own.body.position;
    return (viewpoint){
        {(int16_t)((at.cell.x - cell->tile.x) * MOVER_STEPS_PER_CELL + at.offset.x / UNITS_PER_MOVER_STEP),
         (int16_t)((at.cell.z - cell->tile.z) * MOVER_STEPS_PER_CELL + at.offset.z / UNITS_PER_MOVER_STEP)},
        own && own->cell == cell ? own->slot : -1};
}

static inline uint32_t squared_distance(mover_spot a, mover_spot b) {
    const int16_t x = (int16_t)(a.x - b.x), z = (int16_t)(a.z - b.z);
    return (uint32_t)(x * x + z * z);
}

/* Writes the first `count` of the stream's chosen movers, and returns how many of them had no room. */
size_t snapshots_write_chosen(stream *s, const viewer *v, snapshot_writer *writer, const feed *cell, size_t count);

void crowds_write(stream *s, viewer *v, snapshot_writer *writer);

#endif
