/* What far tiles need of the world: the diffs under them, read on a worker without loading a cell, and word of when
 * those change. Only what stands still shows from afar: nothing with a body, a route or a parent. */
#ifndef HORIZON_H
#define HORIZON_H

#include "world.h"

/* For a disk read: adds what rules have done to the ground to a tile of the base, of any level. If a record is damaged
 * it adds the rest, and then returns false. */
bool horizon_add_earthworks(const disk_view *view, terrane_ground *ground, problem *why);

typedef struct {
    void *context;
    bool (*wants)(void *context, const kind *of);
    void (*gone)(void *context, const base_object *thing); /* A base object that is no longer where the base has it. */
    void (*came)(void *context, const base_object *thing); /* One that was built or moved here, as it stands now. */
} horizon_visitor;

/* For a disk read: how a tile's objects differ from the base. If a record is damaged it visits the rest, and then
 * returns false. */
bool horizon_read_objects(const world *w, const disk_view *view, terrane_tile tile, const horizon_visitor *visitor,
                          problem *why);

/* An object came to a column or left it, loaded or not. A disk read sees that once `batch` is durable. */
typedef struct {
    const kind *of;
    terrane_column column;
    uint64_t batch;
} horizon_change;

/* New heights for a rectangle of the 2 m lattice. Loaded cells have them already, and a disk read once `batch` is
 * durable. They are absolute, so applying them again, in order, does no harm. */
typedef struct {
    int32_t first_x, first_z; /* In lattice steps from the world's origin. */
    int32_t columns, rows;
    int32_t *heights; /* Row by row, in height steps. */
    uint64_t batch;
} ground_change;

/* Both since the last world_end_tick, in order. */
const horizon_change *horizon_changes(const world *w, size_t *count_out);
const ground_change *horizon_ground_changes(const world *w, size_t *count_out);

uint64_t horizon_durable_batch(const world *w);

#endif
