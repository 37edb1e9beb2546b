/* One object as the mirror holds it. */
#ifndef CLIENT_HELD_OBJECT_H
#define CLIENT_HELD_OBJECT_H

#include "client/held_tile.h"

/* What few objects have. */
typedef struct {
    terrane_attachment parent;
    trail steps; /* Empty unless it is moving. */
} motion;

typedef struct held_object {
    terrane_object shown; /* First, so that the game's pointer leads back here. */
    held_tile *cell;      /* NULL for the player. */
    const wire_prop *props;
    motion *moves; /* NULL for one that is at rest and has no parent. */
    uint32_t index_in_cell;
    uint16_t slot;
    uint8_t prop_count;
    bool is_old; /* The new server has not named it yet. */
} held_object;

static inline terrane_tile column_tile(terrane_column column) {
    return (terrane_tile){0, column.x, column.z};
}

void mirror_drop_obstacles(held_tile *cell); /* They are made again when next needed. */

#endif
