/* The part of an object that transactions change: how it differs from the base. */
#ifndef STATE_H
#define STATE_H

#include "object.h"

/* A prop that was set. */
typedef struct {
    const prop *declared; /* NULL if the content no longer has it. It is kept, in case the prop returns. */
    uint32_t name_number;
    terrane_value value;
    int64_t since_us;
} field;

typedef struct {
    pose rest;                /* Where it is stored. For a traveller, its home. */
    int64_t set_out_us;       /* When a traveller began its route. */
    int64_t ends_us;          /* When its lifetime ends. */
    union {                   /* Every object has a state, so the two share their room. */
        terrane_id builder;   /* Of what is no player: whose action spawned it, or 0. */
        uint64_t built_count; /* Of a player: how many objects have it as their builder. */
    };
    field *fields;
    object_timer *timers;
    attachment parent; /* From here on it is read on every tick of one that moves. */
    uint16_t field_count, timer_count;
    bool destroyed, online;
    bool newcomer; /* A player whose first join the rules have not handled yet. */
    bool unplaced; /* A player whose map was wiped, and who will join at the spawn. */
} object_state;

object_state state_of_base(const base_object *base);
object_state state_copy(const object_state *state);
void state_free(object_state *state);

const field *state_find_field(const object_state *state, const prop *declared);
void state_put_field(object_state *state, field owned); /* Replaces the one with the same name. */
void state_remove_field(object_state *state, uint32_t name_number);
bool field_is_stored(const field *set);
int64_t field_reset_us(const field *set); /* When it returns to its base value, or TIME_NEVER. */

void state_put_timer(object_state *state, object_timer owned);
void state_remove_timer(object_state *state, const char *name);
const object_timer *state_next_timer(const object_state *state); /* By time, then name. NULL if all are parked. */

/* When the next timer, reset or end of life is due. */
int64_t state_due_us(const object_state *state);
int64_t state_stored_due_us(const object_state *state); /* Leaving out ephemeral props. */

/* The keys under which the index lists an object. Props are hashed, so a reader checks the value itself. */
enum { INDEX_ONLINE = 1, INDEX_PARKED = 2 };

typedef struct {
    uint64_t items[KIND_MAX_PROPS + 2];
    size_t count;
} index_keys;

uint64_t index_key_of_prop(const char *prop_name, terrane_value value);
void state_index_keys(const object_state *state, index_keys *keys_out);
bool index_keys_contain(const index_keys *keys, uint64_t key);

bool pose_equal(pose a, pose b);

#endif
