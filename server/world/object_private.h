/* The layout of an object, for the world's own files. */
#ifndef OBJECT_PRIVATE_H
#define OBJECT_PRIVATE_H

#include "cell_key.h"
#include "motion.h"
#include "replies.h"
#include "state.h"

typedef struct {
    char name[ACCOUNT_MAX_BYTES + 1];
    reply_log replies;
    bool unsaved; /* It is on the list of players whose record this tick writes. */
} account_data;

/* What a step reads lies together, from the state's parent to the base's kind. */
struct object {
    object_state state;
    pose live; /* Where it is this tick. Routine movement changes only this. */

    struct cell *owner;     /* Whose records it is among. */
    struct cell *place;     /* The column that it stands in, if that is in memory. */
    motion *moving;         /* NULL unless its kind has a body or thinks. */
    account_data *account;  /* NULL unless it is a player. */
    uint32_t change_index;  /* In this tick's changes, if the one that is there names it. */
    uint32_t schedule_slot; /* Counted from 1, so that 0 is "not there". */
    base_object base;       /* For what was built, and for a player, only the id, kind and scale mean anything. */

    uint32_t owner_index, place_index;
    uint32_t stored_bytes;      /* Of its record's value on disk. 0 if it has none. */
    uint32_t weight_bytes;      /* With its ephemeral props too: what counts toward the limits. */
    uint32_t undo_slot;         /* In the running transaction. */
    bool timer_running;         /* A job has taken it off the schedule. */
    zone_number reflected_from; /* The other zone that owns it, or 0. */

    int64_t recheck_us;         /* A traveller cannot leave its column before this. */
    terrane_id listed_under;    /* The parent among whose children it is listed. */
    struct object_block *block; /* That it shares with others, or NULL if it has an allocation of its own. */
};

object *object_create(const base_object *base);

/* A cell's objects come and go together, so they share one allocation, which goes with the last of them. Hundreds of
 * small ones would leave the heap full of holes. It takes in the `made` ones, to which nothing may point yet, and adds
 * one for each base. Returns the first; there is at least one. */
object *object_create_block(object *const *made, size_t made_count, const base_object *bases, size_t base_count);
void object_destroy(object *thing);

bool object_has_base(const object *thing); /* Generated or placed. */
cell_key object_home(const object *thing); /* Where it is found without asking; CELL_NONE for what was built. */
terrane_value object_base_value(const object *thing, const prop *declared);
terrane_value object_prop_at(const object *thing, const prop *declared, int64_t time_us);
bool object_has_unstored_steps(const object *thing);                      /* That its kind asks to have stored. */
pose attachment_pose(attachment link, terrane_rotation own, pose parent); /* It keeps its own pitch and roll. */
pose attached_pose(const object *child, pose parent);

#endif
