/* The parts of a world, and what its own files call in each other. */
#ifndef WORLD_PRIVATE_H
#define WORLD_PRIVATE_H

#include "annal.h"
#include "horizon.h"
#include "jobs.h"
#include "ledger.h"
#include "names.h"
#include "shared_values.h"

typedef struct {
    uint64_t key;
    terrane_id id;
    uint64_t batch;
} index_addition;

typedef struct {
    int64_t target_us;
    world_job answer;
} time_advance;

struct world {
    const content *base;
    const content_settings *settings;
    bool has_routes, has_areas;
    world_rules rules;
    const world_border *border;
    name_table names;

    world_clock clock;
    int64_t wall_at_start_us;
    bool stopping;

    ledger book;
    bool header_unsaved;
    uint64_t next_built, reserved_built; /* Counters of ids. */
    object_array unsaved_players;
    buffer scratch;

    cell_table cells;
    ARRAY(world_fence) fences;
    shared_values values;
    ARRAY(world_event) events;
    ARRAY(horizon_change) horizon_changes;
    ARRAY(ground_change) ground_changes;
    id_map accounts; /* By player id: those that have a login or unfinished commands. */
    id_map access;   /* Likewise: the records of access.h that are being read or stored. */

    job_table jobs;
    job_array askers;                      /* The jobs that have questions. */
    ARRAY(index_addition) index_additions; /* That are not durable yet, oldest first. */
    size_t reads_under_way;

    ARRAY(struct timer_run *) timer_runs;
    uint64_t timers_run, ground_waits;
    struct sweep *sweep;
    struct reindex *reindex; /* NULL once the index is complete. */
    ARRAY(time_advance) advances;

    annal annals[ANNAL_COUNT];
    struct {
        buffer entries; /* That are not in the batch yet. */
        int64_t first_number;
    } journal;
    int64_t migrated_ms; /* As the stamp has it. */
    bool is_reverting, is_dropping_orphans;
    id_map calls; /* By a hash of a key: the first call under way with it. */
    size_t calls_under_way;
    ARRAY(struct outbox_reading *) outbox_waiting;
};

void world_read(world *w, disk_read *read); /* Its `done` takes one off reads_under_way. */
bool world_bounds_hold(const world *w, terrane_position position);
terrane_position world_clamp_to_bounds(const world *w, terrane_position position);

/* header.c: the world's own records */
bool header_load(world *w, problem *why);
void header_save(world *w);
terrane_id header_take_id(world *w);

/* loading.c: bringing cells into memory and freeing them */
void loading_request(world *w, cell *wanted, cell_part part);
void loading_finish(world *w, cell *target, cell_part part); /* Its status is set. Wakes those who wait for it. */
void loading_evict(world *w);

/* filing.c: the writes that a change comes to */
void filing_object_changed(world *w, object *thing, cell *old_owner, const object_state *before);
void filing_object_returned(world *w, object *thing); /* From among the orphans: lists it again. */
void filing_object_arrived(world *w, object *thing);  /* From another zone. */
void filing_object_left(world *w, object *thing, cell *old_owner, const object_state *before); /* For one. */
void filing_timer_entry(world *w, const object *thing);
void filing_player_changed(world *w, object *thing);
void filing_ground_changed(world *w, cell *column);
void filing_value_changed(world *w, const char *key);
uint64_t filing_last_batch(const world *w); /* The batch after which all that has happened is durable. */
void filing_commit(world *w);

/* outbox.c */
void outbox_take_events(txn *tx); /* Out of those of a transaction that commits. */
void outbox_wake(world *w);

/* horizon.c */
void horizon_note_change(world *w, const object *thing, const object_state *before); /* NULL for a new one. */
void horizon_forget_changes(world *w);

/* timers.c: running what is due in memory */
bool timers_are_overdue(const world *w, const object *thing, const job *asker, int64_t now_us);
void timers_start(world *w, object *thing); /* Unless its job is under way. */
void timers_start_next(world *w);
bool timers_have_run_until(const world *w, int64_t time_us);
void timers_free(world *w);

/* sweep.c: the slow timer, which fetches the unloaded cells in which something is due */
struct sweep *sweep_create(world *w);
void sweep_destroy(struct sweep *slow);
void sweep_step(struct sweep *slow, int64_t needed_until_us);
int64_t sweep_done_until_us(const struct sweep *slow);

/* reindex.c: indexing what was stored before its prop was indexed */
void reindex_begin(world *w, bool is_new_world);
bool reindex_step(world *w); /* Whether jobs should wait for it. */
void reindex_free(world *w);

/* travellers.c */
typedef struct {
    int32_t first_x, first_z, last_x, last_z;
} district_range;

district_range travellers_districts(const world *w, terrane_position centre, int64_t radius_units);
pose travellers_pose_at(const world *w, const object *thing, int64_t time_us); /* But for its height. */
void travellers_follow(world *w, object *thing);
void travellers_watch(world *w, terrane_column column, bool watched);
void travellers_wake(world *w, terrane_column column); /* The column may have become one that they can stand in. */
void travellers_tick(world *w);

/* access.c */
void access_evict(world *w);
void access_free(world *w);

/* accounts.c and inputs.c */
bool accounts_recover(world *w, problem *why); /* Gives a leave to those whom a crash left online. */
void accounts_free(world *w);
void inputs_tick(world *w, player *who);
void inputs_prefetch(const player *who, int depth); /* 0, and later 1. */

/* parade.c */
void parade_tick(world *w);

/* creatures.c */
void creatures_tick(world *w, object *thing);
void creatures_store_all(world *w); /* The steps that their kinds ask to have stored. */

#endif
