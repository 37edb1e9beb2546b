/* A transaction: the one door through which players, rules, timers and operators read and change the world.
 *
 * A call that returns false or NULL may have stopped the transaction, and nothing starts it again:
 *  - refused: everything is undone, and the caller is told why;
 *  - waiting: it touched something that is not in memory, or whose timers are overdue. Everything is undone, and the
 *    job runs again from the start once that is put right. Reads on a waiting transaction still start their fetches,
 *    so a job that needs many cells can ask for them all in one attempt.
 * Objects, and the values in them, are valid until the job returns; a value only until its prop is set again. */
#ifndef TXN_H
#define TXN_H

#include "object.h"

#define TXN_MAX_CHANGES 4096 /* Objects and world values. */
#define TXN_MAX_CELLS 1024
#define TXN_MAX_EVENTS 256
#define TXN_MAX_NEAR_M 512
#define TXN_MAX_LOOKUP 1000
#define EVENT_MAX_BYTES 4096
#define CELL_MAX_RECORDS 4096 /* Objects built in a cell or moved into it. */
#define CELL_MAX_BYTES (2 << 20)
#define PILE_MAX_SHAPES 512 /* Of the colliders that reach into one square, at any height. */
#define PILE_SQUARE_M 4
#define WORLD_VALUE_MAX_BYTES 16384
#define WORLD_VALUE_MAX_KEY_BYTES 128
#define WORLD_MAX_VALUES 4096

typedef struct txn txn;
typedef ARRAY(const object *) object_list;

bool txn_is_running(const txn *tx);
bool txn_is_waiting(const txn *tx);
const content *txn_content(const txn *tx);
int64_t txn_now_us(const txn *tx); /* In a timer's transaction, the time at which it was due. */

/* Returns false. The first reason stands, and a waiting transaction goes on waiting. */
__attribute__((format(printf, 2, 3))) bool txn_refuse(txn *tx, const char *format, ...);

void txn_set_cause(txn *tx, const char *cause); /* For the journal: an action, command or handler. The first stands. */

/* Counts work toward the tick's budget for timers, in about microseconds, without reading a clock. */
void txn_charge(txn *tx, uint32_t work);

/* Reading. Lists are appended to, and hold no destroyed object and no player who is offline unless said. */

/* NULL, with the transaction still running, if there is none. An offline player is found. */
const object *txn_find(txn *tx, terrane_id id);
const object *txn_find_destroyed_too(txn *tx,
                                     terrane_id id); /* A destroyed base object can be reset, or have timers. */

bool txn_cell(txn *tx, terrane_column column, object_list *out); /* Without travellers, which the next call finds. */
bool txn_travellers(txn *tx, terrane_position centre, int64_t radius_units, object_list *out); /* Radius to 65,536 m. */

bool txn_hold_cell(txn *tx, terrane_column column); /* Only brings its objects into memory. */
bool txn_cell_stored(txn *tx, terrane_column column,
                     object_list *out); /* Those with a record in it, destroyed or not. */

/* Horizontal distance, nearest first and then by id, travellers included. `of` is NULL for every kind. */
bool txn_near(txn *tx, terrane_position centre, int64_t radius_units, const kind *of, object_list *out);

/* By id, all whose indexed prop of that name is `value`, offline players included. Those are missed that have it as
 * content_kind_starting_with says. */
bool txn_lookup(txn *tx, const char *prop_name, terrane_value value, object_list *out);

/* Up to TXN_MAX_LOOKUP objects with a parked timer, destroyed ones too, by id. `next_out` is 0 if there are no more. */
bool txn_parked(txn *tx, terrane_id after_id, object_list *out, terrane_id *next_out);

bool txn_ground(txn *tx, terrane_position above, terrane_position *on_ground_out);
bool txn_pose(txn *tx, const object *thing, pose *pose_out);
terrane_value txn_get(const txn *tx, const object *thing, const prop *declared);
terrane_value txn_get_value(const txn *tx, const char *key); /* World-wide. Nil if unset. */

/* What a cell's records take, and what it would take to store each of its objects whole. Both are really encoded. */
bool txn_cell_bytes(txn *tx, terrane_column column, size_t *diff_bytes_out, size_t *full_bytes_out);

/* Changing. Values are checked and copied. */

const object *txn_spawn(txn *tx, const kind *of, pose at);
bool txn_set(txn *tx, const object *thing, const prop *declared, terrane_value value);
bool txn_move(txn *tx, const object *thing, pose to); /* A traveller's route moves so that it is there now. */
bool txn_destroy(txn *tx, const object *thing);       /* Tells the rules first, then drops its timers. Not a player. */
bool txn_erase(txn *tx, const object *thing);         /* The same, without telling the rules. */
bool txn_reset(txn *tx, const object *thing);         /* Returns a base object, destroyed or not, to the base. */
bool txn_set_value(txn *tx, const char *key, terrane_value value); /* Nil removes it. */

/* Replaces the timer of that name; TIME_NEVER cancels it. One that a timer sets is at least a tick later, so that a
 * timer that sets itself again cannot hold time back. */
bool txn_set_timer(txn *tx, const object *thing, const char *name, int64_t due_us, terrane_value data);

/* The ground */

#define GROUND_MAX_RADIUS_M 64
#define GROUND_MAX_CHANGE_M 256
#define TXN_MAX_GROUND_EDITS 16

typedef enum {
    GROUND_RAISE, /* By `raise_units`, which may be negative. */
    GROUND_LEVEL, /* To the centre's height. */
    GROUND_RESET, /* To the base. */
} ground_edit_type;

/* It holds in full within the radius, and fades out over the blend beyond it. Objects stay where they are. */
typedef struct {
    ground_edit_type type;
    terrane_position centre;
    int64_t radius_units, blend_units, raise_units;
} ground_edit;

bool txn_edit_ground(txn *tx, const ground_edit *edit);
bool txn_reset_ground(txn *tx, terrane_column column); /* All of it. It counts as one edit. */

/* Bodies */

#define ATTACH_MAX_CHILDREN 64
#define ATTACH_MAX_DEPTH 4
#define MAX_REWIND_TICKS 6 /* 300 ms. */

bool txn_push(txn *tx, const object *thing, terrane_vector impulse_units); /* In units a tick. */
bool txn_steer(txn *tx, const object *thing, goal aim);                    /* Not a player. */

/* The child moves with its parent and is stored with it, until it is moved, detached, or the parent is destroyed or
 * reset. A player stays aboard while offline, but `drives` only until it leaves or another driver is attached. */
bool txn_attach(txn *tx, const object *child, const object *parent, terrane_vector offset, uint16_t yaw, bool drives);
bool txn_detach(txn *tx, const object *child);                      /* Where it is. */
bool txn_children(txn *tx, const object *parent, object_list *out); /* By id. */

typedef struct {
    const object *ignore; /* May be NULL. */
    bool rewind;          /* In a player's action: what moves is met where that player saw it. */
} hit_options;

typedef struct {
    bool found;
    const object *thing; /* NULL for the ground. */
    terrane_position position;
    terrane_int3 normal; /* Of length TERRANE_NORMAL_ONE. */
} world_hit;

typedef ARRAY(world_hit) hit_list;

/* Against the ground, colliders, and the cylinder of each body that has no collider. */
bool txn_ray(txn *tx, terrane_position from, terrane_position to, hit_options options, world_hit *hit_out);
bool txn_overlap(txn *tx, terrane_volume volume, hit_options options, hit_list *out); /* By id, then the ground. */

/* Events */

typedef enum { EVENT_TO_PLAYER, EVENT_TO_AREA, EVENT_TO_ALL, EVENT_TO_BACKEND } event_audience;

typedef struct {
    event_audience to;
    terrane_id player_id;    /* For EVENT_TO_PLAYER. */
    terrane_position centre; /* For EVENT_TO_AREA: the players within a horizontal radius. */
    int64_t radius_units;
    char name[NAME_MAX_BYTES + 1];
    terrane_value data;
} world_event;

bool txn_emit(txn *tx, const world_event *event); /* Sent only if the transaction commits. */

#endif
