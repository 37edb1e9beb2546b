/* One tile as the mirror holds it. */
#ifndef CLIENT_HELD_TILE_H
#define CLIENT_HELD_TILE_H

#include "client/mirror.h"
#include "support/memory.h"

/* Ground and objects come on different channels, so either can come, or go, first. Objects decide when a tile is
 * handed over, since theirs is the channel on which its parent is brought up to date. */
typedef struct held_tile {
    terrane_tile tile;
    terrane_ground *ground;       /* The latest that came and has not been dropped, or NULL. */
    terrane_ground *shown_ground; /* While it is shown: `ground`, or one that waits for the objects to be dropped. */
    int64_t drops_ahead;          /* Of ground, less those of objects. Unless 0, the two are of different visits. */
    enum { CELL_ABSENT, CELL_ARRIVING, CELL_COMPLETE } cell_state; /* Of its objects, at any level. */
    bool shown;
    bool has_old_ground, has_old_objects; /* From the server before a hand-over, until the new one sends its own. */
    uint64_t ground_revision, objects_revision, cover_revision;

    /* Level 0 */
    terrane_obstacles *obstacles; /* Or NULL. */
    ARRAY(struct held_object *) objects;
    ARRAY(struct held_object *) slots; /* NULL where one is free. */

    /* Far tiles */
    buffer far_objects;   /* As they travel, in a quarter of the room. */
    terrane_cover *cover; /* Level 2 only. */
} held_tile;

held_tile *mirror_find_tile(const mirror *view, terrane_tile tile);
held_tile *mirror_find_or_add_tile(mirror *view, terrane_tile tile);
void mirror_announce_tile(const mirror *view, held_tile *held); /* As changed, or as added if it has become whole. */

#endif
