/* How far rules have raised or lowered each sample of a column's ground. A column's record covers its whole tile, apron
 * included, so samples on a border are stored on both sides and loading a column reads one record. */
#ifndef EARTHWORKS_H
#define EARTHWORKS_H

#include "cell_key.h"
#include "txn.h"
#include "wire/pack.h"

#define EARTHWORKS_SIDE (TERRANE_CELL_M / TERRANE_LATTICE_M + 3)
#define EARTHWORKS_MAX_STEPS (GROUND_MAX_CHANGE_M * TERRANE_HEIGHT_STEPS_PER_M)

typedef struct {
    int32_t raised[EARTHWORKS_SIDE * EARTHWORKS_SIDE]; /* In height steps, laid out as the tile's heights. */
    uint32_t stored_bytes;
} earthworks;

void earthworks_pack(const earthworks *works, buffer *out); /* Appends nothing if no sample has changed. */
bool earthworks_unpack(const msgpack_object *runs, earthworks *works);

/* Adds what is stored to a tile of any level. For level 0, `works_out` gets the column's own, or stays NULL. */
bool earthworks_read(const disk_view *view, terrane_ground *ground, earthworks **works_out, problem *why);

#endif
