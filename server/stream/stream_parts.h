/* What the stream's own files share. */
#ifndef STREAM_PARTS_H
#define STREAM_PARTS_H

#include "catalog.h"
#include "feed.h"
#include "stream.h"
#include "window.h"

/* Without bands, what is in view may take this many datagrams before it counts as a crowd. */
#define ALL_MOVERS_DATAGRAMS 2

/* One viewer's hold on one tile. */
typedef struct subscription {
    viewer *owner;
    feed *shared;
    terrane_tile tile;       /* The feed's, here too so that a survey need not fetch every feed. */
    int64_t distance_units;  /* When its level was last surveyed. */
    bool wanted;             /* Otherwise it is only being prepared, because a fast player is heading for it. */
    bool sent;               /* Or offered. */
    uint8_t lacked;          /* One bit for each wire_part that was offered in vain, and has yet to be sent. */
    uint64_t leaves_by_tick; /* While it is kept only until its parent is up to date. Otherwise 0. */
    uint32_t seat;           /* Its index in the audience, once it is sent. */
    id_map secrets;          /* By object: the restricted props that the client was last sent, as a uint32_t. */
} subscription;

typedef ARRAY(subscription *) subscription_list;

/* No tile of a level is taken up or dropped until the viewer is `slack_units` from where it was last surveyed. */
typedef struct {
    terrane_position from;
    int64_t slack_units; /* Negative to survey at the next tick. */
} level_survey;

struct viewer {
    viewer_def def; /* With the radii as granted. */
    terrane_id id;
    size_t index;      /* In the stream's list. */
    const player *who; /* NULL until it has joined. */
    bool resumed, welcomed;
    packet_list early_events;

    /* Its own player, as of this tick. */
    wire_own_state own;
    terrane_move_def move;
    bool teleported;
    uint32_t own_secrets;
    terrane_vector lead; /* How far ahead tiles are prepared. Zero unless it is fast. */
    uint64_t lead_tick;

    level_survey surveys[TERRANE_LEVELS];
    id_map subscriptions[TERRANE_LEVELS]; /* By tile key. */
    subscription_list unsent;             /* With those that are lacked, in the order in which they should go. */
    bool unsent_is_sorted, tiles_waited;
    window pace;
    int64_t tile_credit_bytes;
    uint64_t ground_changes_told; /* The stream's count at the last that it was sent. */
    ARRAY(feed *) cells;          /* Those whose movers it is sent. */
    size_t next_turn;             /* Where the movers that did not all fit go on taking turns. */
    bool turns_are_stuck;
    uint32_t crowd_limit; /* The squared distance of the last that was always sent, when it last saw a crowd. */
};

/* An object in a cell with an audience, from its first step until it has been still for a while. */
typedef struct mover {
    const object *thing;
    terrane_id id;
    feed *cell;
    uint64_t rest_tick;     /* Unless it steps again. */
    snapshot_record record; /* Of its last step, as is the spot. */
    mover_spot spot;
    uint16_t slot;
    bool is_pausing;
} mover;

/* What all viewers together may still be sent of tiles in this tick. It is shared evenly by as many as took
 * some in the last, or found none left. */
typedef struct {
    int64_t left_bytes, share_bytes, takers;
} tile_budget;

struct stream {
    stream_def def;
    catalog known;
    feed_set feeds;
    tile_budget tiles;
    world_clock clock; /* Of this tick. */
    ARRAY(viewer *) viewers;
    id_map viewers_by_id;
    id_map movers;           /* By id. */
    ARRAY(feed *) stirring;  /* The cells that have movers. */
    uint64_t ground_changes; /* So far. */

    /* Scratch */
    buffer packet, shared_packet, snapshots[ALL_MOVERS_DATAGRAMS];
    snapshot_mover chosen[SNAPSHOT_MAX_MOVERS + 1];
    ARRAY(uint32_t) distances, candidates, ranked;
};

static inline void viewer_send(const viewer *v, wire_channel channel, const buffer *packet) {
    v->def.out.send(v->def.out.context, channel, buffer_slice(packet));
}

static inline void viewer_send_all(const viewer *v, const packet_list *packets) {
    for (size_t i = 0; i < packets->count; i++) {
        viewer_send(v, WIRE_CONTROL, &packets->items[i]);
    }
}

/* Empties the scratch packet. */
static inline buffer *stream_new_packet(stream *s) {
    s->packet.size = 0;
    return &s->packet;
}

/* subscriptions.c: which tiles a viewer holds. */
void subscriptions_update(stream *s, viewer *v);
void subscriptions_free(stream *s, viewer *v);
subscription *subscriptions_find(const viewer *v, terrane_tile tile);

/* delivery.c: in what order and at what pace it is sent them. */
void delivery_begin_tick(stream *s);
void delivery_send(stream *s, viewer *v); /* As many as are ready, and its window and share allow. */
void delivery_tell_of_far_change(const feed *shared, const buffer *change);

/* ground_changes.c */
void ground_changes_send(stream *s);

/* objects.c: the reliable messages about objects. */
void objects_send_cell(stream *s, subscription *seat);
void objects_send_own(stream *s, viewer *v, const object *thing);
void objects_send_changes(stream *s);
void objects_send_rest(stream *s, feed *cell, const object *thing);

/* movers.c: slots, and each tick's records. */
bool movers_follow_step(stream *s,
                        const world_change *change); /* False unless it goes on under the slot that it has. */
void movers_follow_jump(stream *s, const world_change *change, feed *cell); /* Otherwise. `cell` may be NULL. */
#define MOVER_DEPTHS 3
void movers_prefetch(const stream *s, const object *thing, int depth); /* For following it, as object_prefetch. */
void movers_sample(stream *s);
void movers_forget_cell(stream *s, feed *cell);

/* snapshots.c: which movers a viewer is sent. */
void snapshots_send(stream *s, viewer *v);

#endif
