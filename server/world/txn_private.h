/* The inside of a transaction: what it needs in memory, and what it must undo. */
#ifndef TXN_PRIVATE_H
#define TXN_PRIVATE_H

#include "world_private.h"

typedef enum { TXN_RUNNING, TXN_WAITING, TXN_REFUSED } txn_status;

/* An object as it was before the transaction first changed it. */
typedef struct {
    object *thing;
    object_state before;
    pose live;
    impetus drive;
    cell *owner; /* NULL if the transaction made it. */
    uint32_t weight_bytes;

    uint32_t props_set;
    bool placed;
    bool stored;   /* More than its ephemeral props changed. */
    bool removing; /* The rules are being told that it goes. */
} object_undo;

typedef struct {
    cell *column;
    earthworks *before;
} ground_undo;

struct txn {
    world *w;
    job *running;
    int64_t now_us;
    tick_time view_time; /* Of a player's action, or 0. */
    const object *actor; /* The player whose action it is, or NULL. */
    uint64_t attempt;
    txn_status status;
    problem why;
    zone_number needed_zone; /* If it was refused for wanting to change what that one keeps. */
    uint32_t work;

    /* For the journal. */
    char cause[NAME_MAX_BYTES + 1];
    int64_t undoes;
    bool undoes_in_part;

    ARRAY(object_undo) objects;
    shared_values values; /* As they were, in the order of the changes. */
    ARRAY(ground_undo) grounds;
    size_t first_event, first_ground_change;
};

void txn_begin(txn *tx, world *w, job *running);
void txn_end(txn *tx); /* Commits if it is still running and within the limits, and otherwise undoes it. */

void txn_end_ground(txn *tx, bool commit);

bool txn_restore_ground(txn *tx, cell *column, terrane_value raised); /* A list of all its samples. */

bool txn_wait(txn *tx); /* Returns false. The job must have something to wait for. */

/* Holds a cell for the job. NULL, with the transaction stopped, unless that part of it is in memory. */
cell *txn_need(txn *tx, cell_key key, cell_part part);

/* Whether the transaction may see an object yet: its overdue timers run first. */
bool txn_admit(txn *tx, const object *thing);

/* The one way to an object that may be changed. Valid until the next call; NULL if the transaction has stopped. */
object_undo *txn_edit(txn *tx, const object *thing, bool stored);
object_undo *txn_edit_existing(txn *tx, const object *thing, bool stored); /* Refuses a destroyed one. */
bool txn_may_change(txn *tx);
bool txn_refuse_abroad(txn *tx, zone_number keeper);
bool txn_may_change_cell(txn *tx, const cell *wanted); /* Refuses that of another zone. */
bool txn_refuse_about(txn *tx, const object *thing, const char *what);

/* Puts an edited object where its state says, under a new owner, which what it carries shares. */
bool txn_put_at_rest(txn *tx, object *thing, cell *owner);
bool txn_store_steps(txn *tx, const object *thing); /* Makes where it is its place of rest. Nobody sees a change. */
bool txn_check_nobody_is_trapped(txn *tx);          /* By a collider that the transaction placed or selected. */
bool txn_check_piles(txn *tx);                      /* That it put no collider where there are too many. */
terrane_scene txn_scene(txn *tx);                   /* Which fetches the columns that it is asked for. */

/* The cell that is to keep an object at `rest`. `thing` is NULL for a new one. */
cell *txn_need_room(txn *tx, const object *thing, const kind *of, pose rest);

bool txn_set_as_of(txn *tx, const object *thing, const prop *declared, terrane_value value, int64_t since_us);
object *txn_create(txn *tx, cell *owner, terrane_id id, const kind *of, pose at);
void txn_clear_prop(txn *tx, const object *thing, const prop *declared);

/* quota.c: how much of what each player has built is standing */
bool quota_take(txn *tx, object *built); /* For the actor, if there is one. Refuses at the world's limit. */
void quota_restore(txn *tx, object *built, terrane_id builder); /* Whatever the limit. */
bool quota_return(txn *tx, const object *thing); /* To its builder, if it has one, whose record is fetched. */

/* Those under an index key, by id, after `after_id`. `next_out` is where the next page starts, or 0 at the end. */
bool txn_index_page(txn *tx, uint64_t index_key, terrane_id after_id, size_t limit, object_list *out,
                    terrane_id *next_out);

#endif
