/* The last few places of a mover, between which it is drawn. */
#ifndef CLIENT_TRAIL_H
#define CLIENT_TRAIL_H

#include "terrane/client.h"

#define TRAIL_MARKS 8

typedef struct {
    uint64_t tick;
    terrane_pose at;
} trail_mark;

typedef struct {
    trail_mark marks[TRAIL_MARKS]; /* The newest first. */
    uint32_t count;
    uint32_t last_snapshot, last_gap; /* In snapshots that have come, so that loss does not look like distance. */

    /* One that is sent less often is drawn further in the past. That lag changes gradually, from `lag_since_us` on. */
    int64_t lag_from_us, lag_to_us, lag_since_us;
} trail;

trail trail_start(uint32_t snapshot_count);
void trail_add(trail *steps, uint64_t tick, terrane_pose at);                   /* Ignored unless it is the newest. */
void trail_note_snapshot(trail *steps, uint64_t tick, uint32_t snapshot_count); /* It has carried this mover. */

/* These need a mark. Of the rotation, only the yaw counts. */
uint64_t trail_last_tick(const trail *steps);
terrane_pose trail_pose(const trail *steps, int64_t server_us);

/* `part` may exceed `whole`, which is above 0, a few times over. */
terrane_pose trail_blend(terrane_pose from, terrane_pose to, int64_t part, int64_t whole);

#endif
