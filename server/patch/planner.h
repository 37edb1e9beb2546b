/* A patch being planned, and what this folder's files call in each other. */
#ifndef PLANNER_H
#define PLANNER_H

#include "ledger.h"
#include "patch.h"
#include "stamp.h"
#include "world_header.h"

/* Something that was built or moved, in the column that is being read. */
typedef struct {
    terrane_id id;
    const kind *of;
    terrane_position position;
    int64_t ground_units;
    bool is_supported;
} standing_thing;

typedef struct {
    const patch_def *def;
    const disk_view *view;
    patch *result;
    problem *why;
    bool failed;

    world_header header;
    name_table names;
    stamp before, after;
    former_names *former;
    unpacker reader, other_reader; /* For the record in hand, and for those that it leads to. */

    ledger book;
    id_map written; /* By a hash of a record's table and key: what the batch leaves there. */

    bool ground_has_changed;
    ARRAY(standing_thing) standing;
} planner;

/* patch.c */
void planner_list(patch_listing *listing, json_t *row); /* Takes the row. */

/* shelves.c: the records as the batch so far leaves them, and the counts that follow from that */
typedef enum { SHELF_EMPTY, SHELF_MARKER, SHELF_RECORD } shelf_state;

shelf_state shelves_look(planner *plan, record_place place, uint32_t kind_number); /* The kind counts for an orphan. */
void shelves_put(planner *plan, record_place place, uint32_t kind_number, slice value); /* Empty to remove it. */

/* rewrite.c: new names and migrations */
bool rewrite_record(planner *plan, loose_record *record, const base_object *base, bool *changed_out);
bool rewrite_values(planner *plan);

/* refile.c: each record to where its object now is, or aside */
bool refile_all(planner *plan);

/* footing.c: what new ground buries or leaves floating */
bool footing_add(planner *plan, const loose_record *record, const kind *of); /* Column by column. */
bool footing_check_column(planner *plan);                                    /* And the last one. */

#endif
