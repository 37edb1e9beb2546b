/* The mover, applied to the objects in loaded cells. */
#ifndef BODIES_H
#define BODIES_H

#include "world_private.h"

/* The 3 x 3 columns around an object, row by row, or NULL unless all that are within the bounds are loaded or damaged.
 */
cell *const *bodies_surroundings(world *w, const object *thing);

terrane_move_def bodies_move_def(const world *w, const object *thing);
terrane_body bodies_get(const object *thing);

/* Where one step would take it. False, leaving `body_out` alone, until its surroundings are there. */
bool bodies_try(world *w, const object *thing, const terrane_move_def *move, terrane_input input,
                terrane_body *body_out);
void bodies_put(world *w, object *thing, terrane_body body);

/* A step with no input, for one that may be falling or sliding. One at rest takes it only once a second, to notice
 * that its floor has gone. */
void bodies_drift(world *w, object *thing, const terrane_move_def *move);

/* Spreads work that recurs over the ticks of its period, by id. */
bool bodies_is_turn(const world *w, const object *thing, uint32_t period_ticks);

void bodies_record_trail(const world *w, object *thing); /* Where the last tick left it, before this one moves it. */
pose bodies_pose_at(const world *w, const object *thing, tick_time when); /* As near to then as is known. */

/* obstacles.c */
bool object_blocks(const object *thing); /* Only what stands still is in anybody's way. */
bool object_collider(const object *thing, pose at, terrane_collider *collider_out);
const terrane_obstacles *obstacles_of(cell *column); /* Made when first needed after a change. */
terrane_scene obstacles_empty_scene(const world *w); /* With all but the callbacks. */

/* steering.c: one tick toward the goal. */
void steering_step(world *w, object *thing, const terrane_move_def *move);

#endif
