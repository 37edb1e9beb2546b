/* Who sees what. Each tick it tells every viewer of the tiles, objects, movement and events around its player. */
#ifndef STREAM_H
#define STREAM_H

#include "player.h"
#include "wire/message.h"

/* The least radius of level 0. It covers the 3 x 3 cells that a body needs in order to move. */
#define STREAM_MIN_NEAR_RADIUS_M 192

/* For all clients together, so that many logins at once do not make the tick late for those who play. */
#define STREAM_TILE_BYTES_PER_TICK (2 << 20)

#define STREAM_MAX_EARLY_EVENTS TXN_MAX_EVENTS

typedef struct stream stream;
typedef struct viewer viewer;

typedef struct {
    world *w;
    disk storage;    /* Its workers make the far tiles. */
    bool all_movers; /* No distance bands. */
} stream_def;

stream *stream_create(const stream_def *def);
void stream_destroy(stream *s);       /* Accepts NULL. It must have no viewer, and be idle. */
bool stream_is_idle(const stream *s); /* No worker is making a tile for it. */

void stream_send_tick(stream *s); /* Between world_begin_tick and world_end_tick. */

/* Where one viewer's messages go. No call may remove a viewer. */
typedef struct {
    void *context;
    void (*send)(void *context, wire_channel channel, slice packet);
    void (*flush)(void *context);               /* All but the tick's events have been sent. */
    void (*prefetch)(void *context, int depth); /* For a send that is near, as object_prefetch: 0 to 2. */
    size_t (*unacknowledged)(void *context);    /* Bytes, on the reliable channels together. */
    uint64_t (*acknowledged)(void *context);    /* Likewise, since it connected. */
    uint32_t (*round_trip_ms)(void *context);
} outlet;

typedef struct {
    terrane_id player_id;
    int32_t radius_m[TERRANE_LEVELS]; /* These three as in the hello. */
    bool without_terrain, caches;
    outlet out;
} viewer_def;

/* For a login that has begun. The rules greet a player before the login is durable, so up to STREAM_MAX_EARLY_EVENTS
 * that are sent to the player are kept for after the welcome. */
viewer *stream_add_viewer(stream *s, const viewer_def *def);

/* The player has joined, and the next tick starts with the welcome. Remove the viewer before the first tick after the
 * player has left. */
void stream_start_viewer(viewer *v, const player *who, bool resumed);
/* Its player is moving to another zone. It is told where that last was, and goes on seeing from there. */
void stream_detach_viewer(stream *s, viewer *v);
void stream_remove_viewer(stream *s, viewer *v);

/* The client lacks a part of a tile that it was offered. Ignored unless it still holds that tile. */
void stream_want(viewer *v, wire_tile_part lacked);

typedef ARRAY(terrane_tile) tile_list;
void stream_sent_tiles(const stream *s, terrane_id player_id,
                       tile_list *out); /* Appends those that its client holds. */

/* Makes its far tiles there again, once that batch is durable. Appends those of the highest level. */
void stream_remake_far(stream *s, column_range area, uint64_t batch, tile_list *regions_out);

#endif
