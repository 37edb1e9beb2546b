/* The client's copy of what it can see. It holds nothing else, so its memory follows the view. */
#ifndef CLIENT_MIRROR_H
#define CLIENT_MIRROR_H

#include "client/trail.h"
#include "support/id_map.h"
#include "terrane/client.h"
#include "wire/snapshot.h"

/* All zero but for `callbacks` is empty. Each callback is made once the mirror is consistent again. */
typedef struct {
    const terrane_client_callbacks *callbacks;
    id_map objects, tiles;
    bool shows_tiles;     /* Ground can overtake the login, and is kept from the game until that is through. */
    bool without_terrain; /* A tile is whole with its objects. */
    uint64_t revision;    /* The latest that any part of a tile was given. */
    uint32_t snapshots;   /* How many have come. It wraps. */
    bool has_old_tiles;
} mirror;

void mirror_clear(mirror *view); /* Removes everything, with callbacks. */
void mirror_show_tiles(mirror *view);

/* After a hand-over, what is whole stays on show until the new server replaces it, or it is out of range. */
void mirror_keep_as_old(mirror *view);
void mirror_drop_old_tiles(mirror *view, terrane_position viewer, const int32_t radius_m[TERRANE_LEVELS]);

void mirror_put_ground(mirror *view, terrane_ground *ground); /* Takes it over. */
void mirror_drop_ground(mirror *view, terrane_tile tile);

void mirror_open_cell(mirror *view, terrane_column column); /* Its objects are kept from here on. */
void mirror_complete_cell(mirror *view, terrane_column column);
void mirror_drop_objects(mirror *view, terrane_tile tile); /* Of any level. */

/* These take over the name and the props of `state`. The player belongs to no cell, so that it outlasts a teleport. */
void mirror_put_object(mirror *view, wire_object *state, const terrane_kind *kind);
void mirror_put_player(mirror *view, wire_object *state, const terrane_kind *kind, terrane_body body);

void mirror_remove_object(mirror *view, terrane_id id);
void mirror_move_player(mirror *view, terrane_id id, terrane_body body);
uint64_t mirror_mover_tick(const terrane_object *moving);
void mirror_apply_mover(mirror *view, terrane_column column, snapshot_mover mover, uint64_t tick);

const terrane_object *mirror_object(const mirror *view, terrane_id id);
const terrane_object *mirror_next_object(const mirror *view, size_t *cursor);
terrane_value mirror_prop(const terrane_object *object, const char *name, int64_t now_us);
terrane_attachment mirror_parent(const terrane_object *object);
const trail *mirror_trail(const terrane_object *object); /* NULL unless it is moving. */

/* NULL until all of the column's objects have come. Made when first needed after a change. */
const terrane_obstacles *mirror_obstacles(const mirror *view, terrane_column column);

bool mirror_has_tile(const mirror *view, terrane_tile tile);                /* Whole. */
const terrane_ground *mirror_ground(const mirror *view, terrane_tile tile); /* Of a tile that is whole. */
const terrane_ground *mirror_next_ground(const mirror *view, size_t *cursor);
const terrane_ground *mirror_ground_to_walk_on(const mirror *view, terrane_column column); /* Whole or not. */

/* Calls one of the game's callbacks, if it has set it. */
#define CALL_BACK(callbacks, name, ...)                                                                                \
    ((callbacks)->name == NULL ? (void)0 : (callbacks)->name((callbacks)->context, __VA_ARGS__))

#endif
