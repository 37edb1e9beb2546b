/* A world as its files declare it, before it is checked, and the mistakes found in it so far. */
#ifndef DRAFT_H
#define DRAFT_H

#include "content.h"
#include "pool.h"

#define DRAFT_MAX_MISTAKES 1000 /* More are only counted. */

typedef enum { VERB_WORLD, VERB_TERRAIN, VERB_KIND, VERB_SCATTER, VERB_PLACE, VERB_COUNT } verb;

/* One call, such as kind("crop", { ... }), with a copy of its table as it was then. */
typedef struct {
    verb verb;
    const char *name; /* NULL for the world and the terrain. */
    terrane_value table;
    size_t file;
    int line;
} declaration;

typedef struct {
    size_t file;
    int line;
    problem what;
} draft_mistake;

/* All zero is empty. */
typedef struct {
    pool memory;
    script_list files;
    ARRAY(declaration) declarations;
    ARRAY(draft_mistake) mistakes; /* By file and line. */
    size_t mistake_count;
} draft;

const char *verb_name(verb which);

/* Runs each file in a sandbox, and keeps what they declare. False if one did not reach its end. */
bool draft_run(draft *world);

__attribute__((format(printf, 4, 5))) void draft_blame(draft *world, size_t file, int line, const char *format, ...);
void draft_report(const draft *world, problem_list *mistakes);

/* The same for the same declarations, whatever their order, layout and comments. */
uint64_t draft_hash(const draft *world);

void draft_free(draft *world);

#endif
