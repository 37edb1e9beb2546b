/* The part of a scene around one body or ray, and the one question that is asked of it: what a segment meets first. */
#ifndef MOVER_SPACE_H
#define MOVER_SPACE_H

#include "obstacles.h"

typedef struct {
    const terrane_scene *scene;
    terrane_bounds bounds;
    terrane_int3 cell; /* Coordinates count from its corner. */
    terrane_id ignore;
    bool ground_only;
    bool incomplete; /* The scene lacked a column, so no answer counts. */

    block_search search; /* `blocks` is all that it finds. */
    bool has_searched;
    block_array blocks;
    const terrane_ground *ground; /* The last that was asked for. */
} space;

typedef struct {
    bool found;
    int64_t time;
    plane face;
    terrane_id id;
    int64_t ledge; /* The top of the box or cylinder that was met. INT64_MIN for what has no one height. */
} contact;

space space_open(const terrane_scene *scene, terrane_int3 cell, int64_t radius, int64_t body_height);
terrane_status space_close(space *around); /* NOT_READY if it was incomplete. */

/* A segment passes out of a block in which it starts, but meets at once the ground in which it starts. It is at most
 * 4 m long on each level axis, and 128 m in height. */
contact space_sweep(space *around, terrane_vector from, terrane_vector to);
bool space_in_ground(space *around, terrane_vector point);
bool space_in_block(space *around, terrane_vector point);
int64_t space_ground_height(space *around, terrane_vector point);

void contact_with_block(contact *first, const block *solid, terrane_vector from, terrane_vector to);

#endif
