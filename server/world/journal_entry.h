/* The journal's format. An entry is one transaction, and has a change for each thing that it changed, and each change
 * has fields with a value before and after. What a search looks at is in fixed bytes, so that it unpacks nothing.
 * See docs/storage.md. */
#ifndef JOURNAL_ENTRY_H
#define JOURNAL_ENTRY_H

#include "player.h"
#include "wire/pack.h"

#define JOURNAL_NO_TIMER (-1)

const char *actor_type_name(actor_type type);

typedef struct {
    int64_t number, wall_ms; /* From the key of its record. */
    int64_t time_us;
    actor_type actor;
    slice account, cause;
    int64_t undoes; /* The number of the entry that it reverts, or 0. */
    bool in_part;   /* That revert left some items where they were. */
    slice changes;
    slice whole;
} journal_entry;

typedef enum { SUBJECT_OBJECT, SUBJECT_VALUE, SUBJECT_GROUND } subject_type;

typedef struct {
    subject_type subject;
    uint64_t id;             /* An object's, a hash of a value's key, or a column's cell key. */
    terrane_vector at, from; /* In units: where an object is and was, or two corners of the changed ground. */
    slice body;
} journal_change;

/* An object that does not exist has nil in all but its timers. */
typedef enum {
    FIELD_LIFE,   /* [ends_us, builder] */
    FIELD_PLACE,  /* See journal_place. */
    FIELD_PROP,   /* As it was set. The time is when, if it has a rate or a reset. */
    FIELD_TIMER,  /* Its data. The time is when it is due, or JOURNAL_NO_TIMER. */
    FIELD_VALUE,  /* A world-wide one. */
    FIELD_GROUND, /* [index, steps raised, index, steps raised...] of the samples that changed. */
} field_type;

typedef struct {
    terrane_value value;
    int64_t time_us;
} journal_side;

typedef struct {
    field_type type;
    char name[NAME_MAX_BYTES + 1]; /* Of a prop or a timer. */
    journal_side before, after;
} journal_field;

typedef struct {
    char kind[NAME_MAX_BYTES + 1];
    terrane_value name; /* A placed object's, an account, or a value's key. Otherwise nil. */
    ARRAY(journal_field) fields;
} journal_body;

typedef struct {
    pose at; /* A traveller's home. */
    int64_t set_out_us;
    attachment parent;
} journal_place;

#define PLACE_NUMBERS 12

terrane_value journal_place_value(journal_place place, terrane_value room[PLACE_NUMBERS]);
bool journal_place_read(terrane_value value, journal_place *place_out); /* False for nil. */

/* Writing. What is begun is ended with the mark that beginning it gave. */
size_t journal_begin_entry(buffer *out, const journal_entry *entry);
size_t journal_begin_change(buffer *out, const journal_change *change, const char *kind_name, const char *name);
void journal_put_field(buffer *out, field_type type, const char *name, journal_side before, journal_side after);
void journal_end(buffer *out, size_t mark);

/* Reading. Each takes the next off the front of `rest`. False at the end, or with some left if that is malformed. */
bool journal_next_entry(slice *rest, journal_entry *entry_out); /* Without its number and real time. */
bool journal_next_change(slice *rest, journal_change *change_out);

bool journal_read_body(unpacker *reader, const journal_change *change, journal_body *body_out); /* Free it anyway. */
void journal_body_free(journal_body *body);
const journal_field *journal_find_field(const journal_body *body, field_type type, const char *name); /* Or NULL. */

int64_t journal_count_entries(unpacker *reader, slice record); /* Reads all of a record. 0 if it is malformed. */

#endif
