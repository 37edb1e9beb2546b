/* Feeds: what all the viewers of one tile share. A feed lives for as long as somebody holds it. */
#ifndef FEED_H
#define FEED_H

#include <sys/queue.h>

#include "packet_list.h"
#include "support/id_map.h"
#include "wire/snapshot.h"
#include "world.h"

/* Far tiles share the workers with cells, for which players may be waiting: so only a few are handed over at once. */
#define FEED_MAX_JOBS 16

typedef enum {
    FEED_NEW,
    FEED_QUEUED, /* Far tiles only, like the next. */
    FEED_MAKING,
    FEED_READY,
    FEED_DAMAGED,
} feed_state;

typedef struct {
    struct mover *taken_by;
    uint64_t free_at_tick;
} mover_slot;

#define MOVER_STEPS_PER_M 16
#define UNITS_PER_MOVER_STEP ((int32_t)(TERRANE_UNITS_PER_M / MOVER_STEPS_PER_M))

typedef enum { BAND_NEAR, BAND_MIDDLE, BAND_FAR, BAND_COUNT } distance_band;

/* A mover as snapshots need it. Every viewer reads every one in its cells on every tick, so it is small. */
typedef struct {
    snapshot_record record;
    uint16_t slot;
    int16_t x, z;      /* In mover steps from its cell's corner. */
    uint8_t due_bands; /* One bit for each band in which this tick is its turn. */
} mover_sample;

typedef struct feed {
    terrane_tile tile;
    ARRAY(mover_sample) samples; /* Of a cell's movers in this tick, by rising slot. */
    uint32_t holders;
    feed_state state;
    buffer ground; /* The message, once it is ready. */

    /* Far tiles */
    TAILQ_ENTRY(feed) in_queue;
    bool urgent;

    /* Level 0 */
    ARRAY(struct subscription *) audience; /* Those who have been sent its objects. */
    packet_list chunks;                    /* Its objects with their open props, or empty after a change. */
    ARRAY(mover_slot) slots;
    bool stirring; /* It is among the stream's cells that have movers. */
} feed;

typedef struct {
    world *w;
    disk storage;
    id_map by_key;
    TAILQ_HEAD(feed_queue, feed) urgent, later;
    uint32_t jobs;
} feed_set;

void feed_set_init(feed_set *feeds, world *w, disk storage);
void feed_set_free(feed_set *feeds);

feed *feed_hold(feed_set *feeds, terrane_tile tile); /* Level 0 starts to load at once. */
void feed_release(feed_set *feeds, feed *shared);
feed *feed_of_column(const feed_set *feeds, terrane_column column); /* NULL if nobody holds it. */
terrane_column feed_column(const feed *cell);

/* Whether its ground is ready. If not, a far tile joins a queue: the urgent one is served first. */
bool feed_prepare(feed_set *feeds, feed *shared, bool urgent);
void feed_start_jobs(feed_set *feeds);

#endif
