/* What is in memory: cells, the objects that each owns and that stand in it, and what changed this tick. */
#ifndef CELLS_H
#define CELLS_H

#include "earthworks.h"
#include "schedule.h"
#include "support/id_map.h"
#include "world.h"

/* A column's two parts load apart, so that a timer or a query pays for no ground. Other layers have only objects. */
typedef enum { CELL_OBJECTS, CELL_GROUND, CELL_PARTS } cell_part;
typedef enum { PART_ABSENT, PART_LOADING, PART_PRESENT, PART_DAMAGED } part_status;

typedef ARRAY(object *) object_array;
typedef ARRAY(struct job *) job_array;

typedef struct cell {
    cell_key key;
    part_status status[CELL_PARTS];
    struct cell_load *loads[CELL_PARTS];
    job_array waiting[CELL_PARTS];
    char *damage; /* Why it is fenced off. */

    terrane_ground *ground;
    earthworks *works;            /* NULL where the ground is as the base has it. */
    terrane_obstacles *obstacles; /* NULL until a body or a ray needs them. */
    object_array owned;           /* Destroyed base objects too. */
    object_array standing;        /* In a column. */
    object_array areas;           /* Those of them whose kind has an area. */

    struct cell *around[9]; /* The loaded columns around it, as of `around_tick`. */
    uint64_t around_tick;
    uint16_t damaged_around; /* A bit for each. */
    bool is_surrounded;
    bool is_abroad; /* Another zone keeps it. */

    uint32_t watchers;
    uint32_t holders;      /* Watchers, jobs, logins and sweeps. Without one it is freed once it is durable. */
    bool idle;             /* It is on the list of cells that may be freed. */
    uint64_t last_batch;   /* That wrote one of its records. */
    uint64_t last_attempt; /* Of a job that holds it. */

    uint32_t strangers;  /* Owned objects whose home is not here. */
    size_t weight_bytes; /* Of all that it owns. */
} cell;

typedef ARRAY(cell *) cell_array;

typedef struct {
    const column_range *own_area; /* Of its zone, or NULL for the whole world. */
    id_map by_key;
    id_map objects; /* By id. */
    cell_array idle, districts;
    object_array lively; /* Those that have a body or think. */
    size_t disorder;     /* How often one of them has come, gone or changed its cell since they were sorted. */
    id_map children;     /* By the id of a parent: an object_array. */
    bool has_arrivals;   /* A cell has come since cells_place_all_children. */
    schedule due;
    ARRAY(world_change) changes;
    object_array removed; /* Built objects that were destroyed, kept until the changes have been read. */
} cell_table;

cell *cells_find(const cell_table *cells, cell_key key);
cell *cells_hold(cell_table *cells, cell_key key); /* Makes an empty one if need be. */
void cells_release(cell_table *cells, cell *held);
bool cell_is_loaded(const cell *column); /* Watched, with objects and ground. Accepts NULL. */

/* Before adding or evicting them all. With millions in memory, each would otherwise wait for it in turn. */
void cells_prefetch_objects(const cell_table *cells, const object_array *things);

/* Frees a cell and all that it owns. Others that stood in it are left with no place. */
void cells_evict(cell_table *cells, cell *unused);
void cells_free(cell_table *cells);

void cells_add_object(cell_table *cells, cell *owner, object *thing); /* With no place yet. */
void cells_remove_object(cell_table *cells, object *thing);           /* It lasts until cells_forget_changes. */
void cells_set_owner(object *thing, cell *owner);
void cells_set_weight(object *thing, uint32_t weight_bytes);
void cells_reschedule(cell_table *cells, object *thing);
bool object_is_traveller(const object *thing);

/* Stands an object in the column that its state and live position call for, or in none. What it carries follows. */
void cells_place(cell_table *cells, object *thing);
void cells_place_loaded(object *thing); /* In its owner, as part of a load, which is not a change. */

void cells_place_all_children(cell_table *cells); /* The column that one overhangs may have come or gone. */
void cells_forget_obstacles(const object *thing); /* Of the column in which it may have changed shape or place. */

void cells_relist_child(cell_table *cells, object *thing);                           /* After its parent has changed. */
object *cells_parent_of(const cell_table *cells, const object *thing);               /* NULL unless it is in memory. */
const object_array *cells_children_of(const cell_table *cells, const object *thing); /* NULL for none. */

bool cells_has_change(const cell_table *cells, const object *thing);
world_change *cells_note_change(cell_table *cells, object *thing); /* Valid until the next call. */
void cells_forget_changes(cell_table *cells);

#endif
