/* An object in memory, as the rest of the server reads it. Only a transaction changes one. */
#ifndef OBJECT_H
#define OBJECT_H

#include "content.h"

#define OBJECT_MAX_BYTES                                                                                               \
    16384 /* Its record with every prop, ephemeral ones too: so it can always be stored and sent. */
#define OBJECT_MAX_TIMERS 16
#define TIME_NEVER INT64_MAX

typedef struct object object;

typedef struct {
    terrane_position position;
    terrane_rotation rotation;
} pose;

typedef struct {
    char name[NAME_MAX_BYTES + 1];
    int64_t due_us;
    terrane_value data;
    bool parked; /* Its handler failed. It waits for new rules. */
} object_timer;

/* How an object hangs on another, in that one's frame. */
typedef struct {
    terrane_id id; /* Of the parent, or 0. */
    terrane_int3 offset;
    uint16_t yaw;
} attachment;

#define GOAL_MAX_DISTANCE_M 1024

typedef enum {
    GOAL_NONE,
    GOAL_GO,     /* Until it is within the distance. Then the goal ends. */
    GOAL_FOLLOW, /* Stays within the distance, and ends only if the target goes. */
    GOAL_FLEE,   /* Until it is the distance away. */
    GOAL_WANDER, /* Within the distance of the position, for ever. */
} goal_type;

/* Where a creature is heading. It is not stored, and lasts while the creature's cell is in memory. */
typedef struct {
    goal_type type;
    terrane_id target; /* Or 0, for the position. */
    terrane_position position;
    int64_t distance_units;
    int32_t speed_units; /* 0 for its full speed. */
} goal;

/* A moment in the ticks of this process, in 256ths of a tick. */
typedef int64_t tick_time;
#define TICK_TIME_ONE 256

terrane_id object_id(const object *thing);
const kind *object_kind(const object *thing);
const char *object_name(const object *thing); /* A placed object's name, a player's account, or NULL. */
uint16_t object_scale(const object *thing);
bool object_is_destroyed(const object *thing);
bool object_is_online(const object *thing); /* A player between its join and its leave. */

/* Where it is this tick. For a traveller this holds only in a loaded cell: transactions use txn_pose. */
pose object_pose(const object *thing);

/* Where it is stored. For a traveller, its home. */
pose object_rest(const object *thing);

const base_object *object_base(const object *thing); /* NULL for a player, and for what was built. */
bool object_is_stored(const object *thing);          /* It has a record, so it was built or differs from the base. */

/* A traveller's home, and the time at which it began its route. */
terrane_position object_route_start(const object *thing, int64_t *set_out_us_out);

attachment object_parent(const object *thing);
goal object_goal(const object *thing);
terrane_footing object_footing(const object *thing); /* Of one that has a body. */
bool object_walks_on_ground(const object *thing);    /* Its own last step ended there. */

/* For a loop over thousands, each of which is a cache miss. Depth 0 fetches what a step reads of the object, and depth
 * 1, once that has come, what it points to. */
void object_prefetch(const object *thing, int depth);

/* A prop as it was last set. With a rate, `since_us_out` is the time from which the rate applies. */
terrane_value object_prop_as_set(const object *thing, const prop *declared, int64_t *since_us_out);

/* The props that a player may see, one bit for each index. */
uint32_t object_props_seen_by(const object *thing, terrane_id player_id);

const object_timer *object_timers(const object *thing, size_t *count_out);

/* Adds to a world time without overflow. TIME_NEVER stays so. */
int64_t time_add(int64_t time_us, int64_t delay_us);

#endif
