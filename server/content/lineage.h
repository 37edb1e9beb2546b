/* What ties a world folder to the data of its earlier versions: former names, what the generator was given, and
 * migrations. */
#ifndef LINEAGE_H
#define LINEAGE_H

#include "content.h"

/* Raise it with any change to what a seed generates, since stored diffs depend on that. */
#define GENERATOR_VERSION 1

/* By today's name, or else by one that it `was`. NULL if there is none. */
const kind *lineage_find_kind(const content *base, const char *name);
const prop *lineage_find_prop(const kind *of, const char *name);

uint64_t lineage_ground_hash(const content *base); /* Of all that shapes the ground. */

/* While a rule keeps its layout, each of its slots names the same thing in the same place. */
typedef struct {
    uint32_t first_slot, slot_count;
    uint32_t layout; /* A hash, never 0. */
} scatter_layout;

typedef ARRAY(scatter_layout) scatter_layout_list;

void lineage_scatter_layouts(const content *base, scatter_layout_list *out);

/* The files under migrations/, sorted by path. */
void lineage_read_migrations(const content *base, script_list *out, problem_list *mistakes);

/* The names of the objects that were placed when a data folder was last served. */
typedef struct former_names former_names;

former_names *former_names_open(const char *data_folder);                /* NULL if they are not known. */
const char *former_names_find(const former_names *names, terrane_id id); /* Accepts NULL, and may return it. */
void former_names_close(former_names *names);                            /* Accepts NULL. */

#endif
