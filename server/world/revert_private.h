/* One step of a revert, and what its steps share. */
#ifndef REVERT_PRIVATE_H
#define REVERT_PRIVATE_H

#include "journal.h"
#include "revert.h"
#include "stacks.h"

typedef ARRAY(kept_entry *) entry_list;

typedef struct {
    revert_def def;
    const content *base;
    int64_t migrated_ms;

    /* By revert_field_key. */
    id_map later;   /* A later_change. */
    id_map overlay; /* In a dry run, a journal_side with what a step would have written. */
    id_map owed;    /* A stack_list of what a step could not give to a holder, and has reported. */

    id_map arrivals; /* By id: where a later change last put an object. */
    id_map columns;  /* By cell key, around where objects may return: an id_list of the arrivals there. */
    unpacker reader;
} revert_memory;

typedef struct {
    journal_change change;
    journal_body body;
    const kind *of;
    const object *thing; /* NULL if there is none now. */
    cell *column;
    bool exists, will_exist;
} step_subject;

typedef struct {
    step_subject *subject;
    const journal_field *field;
    journal_side side; /* Its value is a copy. */
} step_write;

/* A prop that holds items. */
typedef struct {
    step_subject *subject;
    const journal_field *field;
    const prop *declared;
    terrane_value now; /* A copy. */
    stack_list difference, withheld, lacking;
} step_holder;

typedef struct {
    revert_memory *shared;
    const journal_entry *entry;
    const entry_list *earlier_parts; /* The reverts that undid all of it but some items, or NULL. */

    ARRAY(step_subject) subjects;
    ARRAY(step_holder) holders;
    ARRAY(step_write) writes;
    ARRAY(revert_finding) conflicts;
    bool left_alone, in_part;
} revert_step;

uint64_t revert_field_key(uint64_t id, field_type type, const char *name);
void revert_memory_free(revert_memory *shared);

/* revert_step.c */
void step_plan(revert_step *step, txn *tx);               /* Starts afresh, and changes nothing. */
bool step_report(revert_step *step, const char *refusal); /* After the transaction. Whether anything was undone. */
void step_free(revert_step *step);
void step_add_write(revert_step *step, step_subject *subject, const journal_field *part, journal_side side);
void step_add_conflict(revert_step *step, step_subject *subject, const journal_field *part, const char *reason);
revert_finding step_finding(const revert_step *step, const step_subject *subject, const journal_field *part);

/* revert_items.c */
void step_plan_items(revert_step *step);
void step_report_items(revert_step *step);

/* revert_spots.c */
void spots_watch(revert_memory *shared, const journal_change *change); /* Each that may be undone, before the rest. */
bool spots_are_near(const revert_memory *shared, const journal_change *change);
void spots_note(revert_memory *shared, const later_change *by, const journal_change *change, const journal_body *body);
void step_check_spots(revert_step *step, txn *tx);
void spots_free(revert_memory *shared);

/* revert_write.c */
void step_write_all(revert_step *step, txn *tx);

#endif
