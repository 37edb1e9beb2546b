/* Feeds: what all the viewers of one tile share. A feed lives for as long as somebody holds it. */
#ifndef FEED_H
#define FEED_H

#include <sys/queue.h>

#include "far_job.h"
#include "horizon.h"
#include "packet_list.h"
#include "support/id_map.h"
#include "wire/snapshot.h"

/* Far tiles share the workers with cells, for which players may be waiting: so only a few are handed over at once. */
#define FEED_MAX_JOBS 16
#define FEED_MAX_REMAKES 1                    /* At once, so that a storm of changes takes one worker at most. */
#define FEED_REST_TICKS (TERRANE_TICK_HZ / 2) /* From one remake of a tile to the next, which takes in all between. */

#define FEED_CHILDREN (TERRANE_CHILDREN_PER_SIDE * TERRANE_CHILDREN_PER_SIDE)

/* Of a far tile. One that has been ready once can be sent in any state. */
typedef enum {
    FEED_NEW,
    FEED_QUEUED,
    FEED_MAKING,
    FEED_MADE, /* A version waits for a tick in which to be published. */
    FEED_READY,
    FEED_STALE, /* It waits to be made again. */
    FEED_DAMAGED,
} feed_state;

typedef struct {
    buffer message; /* Its objects and cover, once it is ready. */
    far_version *next;
    ARRAY(height_patch) patches; /* For its first ground, which may be read without them. */
    uint64_t rests_until_tick;

    /* Batches */
    uint64_t seen_batch;                   /* `message` has every change up to this one. */
    uint64_t changed_batch;                /* The latest that changed it. */
    uint64_t landmark_batch;               /* The latest that changed one of its landmarks. */
    uint64_t child_batches[FEED_CHILDREN]; /* The latest that changed an object that both it and that child show. */
    uint64_t due_batch; /* If stale, what must be durable first. If made, the latest that `next` may hold. */
} far_state;

typedef struct {
    struct mover *taken_by;
    uint64_t free_at_tick;
} mover_slot;

#define MOVER_STEPS_PER_M 16
#define UNITS_PER_MOVER_STEP ((int32_t)(TERRANE_UNITS_PER_M / MOVER_STEPS_PER_M))
#define MOVER_STEPS_PER_CELL (TERRANE_CELL_M * MOVER_STEPS_PER_M)

typedef struct {
    int16_t x, z; /* In mover steps from a cell's corner. */
} mover_spot;

enum { BAND_NEAR, BAND_MIDDLE, BAND_FAR, BAND_ALL = 7 }; /* Three bits, and their mask. */
#define MIDDLE_BAND_TICKS 4
#define FAR_BAND_TICKS 10
#define BAND_CYCLE_TICKS 20

/* Neighbouring slots are due together, since snapshots pack them best. A crowd is still spread over a band's ticks. */
#define SLOTS_PER_PHASE 28

/* A cell's movers in this tick, by rising slot. Every viewer in a crowd measures all the spots, so they lie apart. */
typedef struct {
    uint8_t due_for_some, due_for_all; /* The bands in which this tick is the turn of some, and of all. */
    uint8_t always_due, phase;
    uint16_t count, capacity;
    snapshot_mover *movers;
    mover_spot *spots;
    buffer packed; /* All of them, once a viewer has needed that. */
} mover_samples;

static inline uint8_t bands_due(const mover_samples *samples, uint16_t slot) {
    const unsigned phase = samples->phase + slot / (unsigned)SLOTS_PER_PHASE;
    return (uint8_t)(samples->always_due | (phase % MIDDLE_BAND_TICKS == 0) << BAND_MIDDLE |
                     (phase % FAR_BAND_TICKS == 0) << BAND_FAR);
}

typedef struct feed {
    terrane_tile tile;
    mover_samples samples;
    uint32_t holders;
    feed_state state;
    buffer ground;                         /* The message. Empty until it is ready, and at level 0 after a change. */
    ARRAY(struct subscription *) audience; /* Those who have been sent it. */

    /* Far tiles */
    far_state *far;
    TAILQ_ENTRY(feed) in_queue;
    bool urgent;

    /* Level 0 */
    packet_list chunks; /* Its objects with their open props, or empty after a change. */
    ARRAY(mover_slot) slots;
    bool stirring; /* It is among the stream's cells that have movers. */
} feed;

typedef struct {
    height_patch patch;
    uint64_t batch;
} unstored_patch;

typedef struct {
    world *w;
    disk storage;
    id_map by_key;
    TAILQ_HEAD(feed_queue, feed) urgent, later, stale, made;
    uint32_t jobs, remakes;

    /* Changes that are not durable, for the far tiles that are taken up meanwhile. */
    ARRAY(horizon_change) unstored;
    ARRAY(unstored_patch) unstored_ground;
} feed_set;

void feed_set_init(feed_set *feeds, world *w, disk storage);
void feed_set_free(feed_set *feeds);

feed *feed_hold(feed_set *feeds, terrane_tile tile); /* Level 0 starts to load at once. */
void feed_release(feed_set *feeds, feed *shared);
feed *feed_of_column(const feed_set *feeds, terrane_column column); /* NULL if nobody holds it. */
terrane_column feed_column(const feed *cell);

/* Whether it can be sent. If not, a far tile joins a queue: the urgent one is served first. */
bool feed_prepare(feed_set *feeds, feed *shared, bool urgent);
void feed_enter_state(feed_set *feeds, feed *shared, feed_state state); /* And its queue, if it has one. */
void feed_change_ground(feed_set *feeds, feed *shared, const height_patch *patch, uint64_t batch);

/* far_feed.c */

void far_feed_open(feed_set *feeds, feed *shared);
void far_feed_close(feed *shared);
void far_feed_change_ground(feed_set *feeds, feed *shared, const height_patch *patch, uint64_t batch);
void far_feed_follow_changes(feed_set *feeds); /* Once a tick. */
void far_feed_note_stale(feed_set *feeds, feed *shared, uint64_t batch);
void far_feed_forget_stored(feed_set *feeds, uint64_t durable_batch);
void feed_start_jobs(feed_set *feeds);

/* After the tick's changes have been sent, so that no far tile is ever newer than a finer one. */
typedef void far_feed_teller(const feed *shared, const buffer *change);
void far_feed_publish(feed_set *feeds, far_feed_teller *tell);

/* Whether the child has a change that its parent has yet to show. */
bool far_feed_is_behind(const feed *parent, terrane_tile child);

#endif
