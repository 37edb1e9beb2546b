/* The simulation. It has no socket, file, clock or thread: the disk and the rules are passed in, and so is each tick.
 */
#ifndef WORLD_H
#define WORLD_H

#include "disk.h"
#include "world_border.h"

#define WORLD_MAX_TIME_US (INT64_C(100000) * 365 * 86400 * 1000000) /* 100,000 years, where time stops. */

#define DAY_MS INT64_C(86400000)

typedef struct world world;

/* How much is kept of something that only grows: the oldest goes when either is passed. */
typedef struct {
    int64_t max_age_ms; /* Of real time. */
    int64_t max_bytes;
} retention;

typedef enum { ACTOR_RULE, ACTOR_ACCOUNT, ACTOR_OPERATOR, ACTOR_BACKEND } actor_type;

typedef struct {
    const content *base;
    disk storage;
    world_rules rules;
    int64_t step_us;            /* World time per tick: TERRANE_TICK_US times the time scale. */
    int64_t wall_us;            /* The wall clock at the start, for a world whose time runs while the server is down. */
    retention journal, events;  /* With no bytes there is no journal. */
    const world_border *border; /* Borrowed. NULL unless it keeps one zone of a cluster. */
} world_def;

world *world_create(const world_def *def, problem *why); /* NULL if the stored data is unreadable or another world's. */
void world_destroy(world *w); /* Accepts NULL. Every disk read must be done, and every session ended. */

/* One tick is world_begin_tick, then whatever reads its changes, then world_end_tick. */
void world_begin_tick(world *w); /* Moves time, applies commands, moves bodies, runs timers, and commits. */
void world_end_tick(world *w);   /* Forgets the changes and events, and frees the cells that nobody needs. */

/* Runs the jobs whose data has arrived and answers those that are durable, so that neither waits for a tick. Call it
 * between ticks, after the disk has made progress or a job was submitted. What it changes belongs to the next tick. */
void world_poll(world *w);

/* To stop: end every session, call this, and go on ticking until world_is_stopped. Time and timers stand still. */
void world_stop(world *w);
bool world_is_stopped(const world *w); /* No job or read is under way, and everything is durable. */

const content *world_content(const world *w);

typedef struct {
    uint64_t tick;   /* Since the start of the process. */
    int64_t now_us;  /* World time at that tick. */
    int64_t step_us; /* What each further tick adds. */
} world_clock;

world_clock world_get_clock(const world *w);
int64_t world_wall_ms(const world *w); /* Since 1970, as counted in ticks from the start. */
bool world_has_journal(const world *w);

/* Jobs */

typedef struct {
    void *context;
    void (*run)(void *context, txn *tx); /* Once for each attempt, so it must start afresh each time. */
    /* Once, never from inside world_submit, when this job and all before it are durable. `refusal` is NULL on success.
     * While the disk is failing, a refusal or a read comes at once. world_destroy refuses what is left. */
    void (*done)(void *context, const char *refusal);
} world_job;

void world_submit(world *w, world_job def); /* In the journal, what it changes is an operator's doing. */

/* Moves world time on. `done` is called as a job's is, once everything that fell due has run. */
void world_advance_time(world *w, int64_t by_us, void (*done)(void *context, const char *refusal), void *context);

/* Runs the parked timers again, as the world does when it starts. For after the rules have changed. */
void world_retry_parked(world *w);

/* Watching: a column is loaded, with its ground, for as long as someone watches it. */

void world_watch(world *w, terrane_column column);
void world_unwatch(world *w, terrane_column column);

typedef struct {
    const terrane_ground *ground;
    const object *const *objects; /* All that stand in it: players and travellers too. */
    size_t object_count;
} world_cell;

/* False unless the column is watched and has arrived. A damaged one never arrives. Valid until the world next runs. */
bool world_get_cell(const world *w, terrane_column column, world_cell *cell_out);

/* What happened to one object since the last world_end_tick. Loading and freeing a cell are not changes. */
typedef struct {
    const object *thing;
    bool was_in_cell, is_in_cell; /* False before it was spawned or joined, and after it was destroyed or left. */
    terrane_column from, to;
    bool stepped;       /* Routine movement: an input, or a route. */
    bool placed;        /* A transaction moved or turned it. */
    uint32_t props_set; /* One bit for each prop's index. A change of who may see a prop counts as one of the prop. */
} world_change;

static inline bool world_change_stays(const world_change *change) {
    return change->was_in_cell && change->is_in_cell && change->from.x == change->to.x &&
           change->from.z == change->to.z;
}

const world_change *world_changes(const world *w, size_t *count_out);
const world_event *world_events(const world *w, size_t *count_out);

/* Inspection */

typedef struct {
    int64_t diffs, diff_bytes, orphans; /* Bytes are keys, values and checksums. Players are not diffs. */
} diff_counts;

typedef struct {
    diff_counts stored;
    size_t players, cells_loaded;
    size_t cells_in_memory, objects_in_memory; /* With those that a job or a commit holds for the moment. */
    uint64_t timers_run;
    size_t timers_scheduled; /* Objects in memory that have something due. */
    size_t commands_ready, timers_ready, jobs_blocked, jobs_unanswered;
    uint64_t ground_waits; /* Ticks in which a player's step waited for cells to load. */
    int64_t journal_bytes, event_bytes;
    const char *disk_failure; /* Why changes are being refused, or NULL. */
} world_stats;

world_stats world_get_stats(const world *w);
const char *world_disk_failure(const world *w); /* That one of them, without the counting. */

/* The first cells that were found damaged since the start, whether or not they are still in memory. */
#define WORLD_MAX_FENCES 100

typedef struct {
    uint64_t key;
    char place[64]; /* "cell 3 -4", "district 0 1" or "player ID". */
    problem why;
} world_fence;

const world_fence *world_fences(const world *w, size_t *count_out);

typedef ARRAY(terrane_column) column_list;
void world_loaded_columns(const world *w, column_list *out);

/* For a disk read: visits each region that has diffs or orphans, by x and then z, starting at the given one, until
 * `visit` returns false. Submit an empty job first to see all earlier changes. False if a record is unreadable. */
typedef bool region_visitor(void *context, int32_t x, int32_t z, diff_counts counts);
bool world_scan_regions(const disk_view *view, int32_t from_x, int32_t from_z, region_visitor *visit, void *context);

#endif
