/* The files under migrations/: Lua that rewrites what is stored, once, when a world is patched. */
#ifndef MIGRATIONS_H
#define MIGRATIONS_H

#include "loose_record.h"

typedef struct migrations migrations;

typedef struct {
    int64_t number;
    const char *path;
} migration;

migrations *migrations_load(const content *base, problem_list *mistakes); /* NULL after adding what it found. */
void migrations_destroy(migrations *all);                                 /* Accepts NULL. */

const migration *migrations_list(const migrations *all, size_t *count_out); /* By number. */
int64_t migrations_last_number(const migrations *all);                      /* 0 if there are none. */

/* Each runs those with a number above `after`, in order. `name` may be NULL, and `value` is a copy. */
bool migrations_rewrite_record(migrations *all, int64_t after, loose_record *record, const char *name,
                               bool *changed_out, problem *why);
bool migrations_rewrite_value(migrations *all, int64_t after, const char *key, terrane_value *value, bool *changed_out,
                              problem *why);

#endif
