/* The message of each tick: the player's own body, and other movers as packed bits. */
#ifndef WIRE_SNAPSHOT_H
#define WIRE_SNAPSHOT_H

#include "wire/message.h"

/* A mover's place within its column, in 1/128 m, and its yaw in 64ths of a turn. It is the same for every viewer. */
typedef uint64_t snapshot_record;

snapshot_record snapshot_record_encode(terrane_body body, bool on_ground);
bool snapshot_record_has_height(snapshot_record record);
#define SNAPSHOT_HEIGHT_BYTES 3 /* What that adds to it. */

/* `ground` is the column's, or NULL. `last_y_units` is where the mover was last known to be: a record holds only the
 * low bits of a height, or none. */
terrane_body snapshot_record_decode(snapshot_record record, terrane_column column, const terrane_ground *ground,
                                    int64_t last_y_units);

typedef struct {
    snapshot_record record;
    uint16_t slot; /* Below WIRE_MAX_SLOTS. */
} snapshot_mover;

#define SNAPSHOT_MAX_MOVERS (WIRE_MAX_SNAPSHOT_BYTES / 4) /* More than ever fit. */

typedef struct {
    buffer *out;
    size_t movers_at, limit; /* Offsets in `out`. */
    terrane_column centre;
} snapshot_writer;

/* Appends one message to `out`, of at most WIRE_MAX_SNAPSHOT_BYTES. Leave `out` alone until snapshot_finish. */
snapshot_writer snapshot_begin(buffer *out, const wire_own_state *state);

/* `movers` are by rising slot. Returns how many of them, from the first, had room: none in a column that is more than
 * 7 from the player's. A column may be added more than once. */
size_t snapshot_add_cell(snapshot_writer *writer, terrane_column column, const snapshot_mover *movers, size_t count);

/* The same in two steps, for what many viewers are sent. Adding is all or nothing. `count` is above 0. */
void snapshot_pack(buffer *out, const snapshot_mover *movers, size_t count);
bool snapshot_add_packed(snapshot_writer *writer, terrane_column column, slice packed);

void snapshot_finish(snapshot_writer *writer);

typedef void snapshot_visitor(void *context, terrane_column column, snapshot_mover mover);

/* False if the movers are malformed, which wire_decode_server has ruled out. `visit` may be NULL. */
bool snapshot_read(const wire_snapshot *snapshot, snapshot_visitor *visit, void *context);

#endif
