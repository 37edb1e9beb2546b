/* Changes the world by a player's actions, many at a time, and notes each change that the server confirms. */
#ifndef LABOUR_H
#define LABOUR_H

#include "support/id_map.h"
#include "walker.h"

#define LABOUR_REACH_M 7 /* A little less than the rules allow. */
#define LABOUR_BUILD_REACH_M 16

typedef struct {
    uint32_t request; /* 0 if the slot is free. */
    bool is_change;
    change planned;
} errand;

typedef struct {
    walker *worker;
    uint64_t dice;
    id_map touched; /* The objects that were acted on, each once. */
    errand errands[TERRANE_MAX_PENDING_REQUESTS + 1];
    size_t asked[CHANGE_SORTS]; /* Confirmed or unanswered. */
    size_t refusals;
    failure last_refusal;
    terrane_id last_result; /* The id that the latest reply carried, or 0. */
} labour;

void labour_begin(labour *work, walker *worker);
void labour_end(labour *work); /* Once every action is answered, or the walk has failed. */

void labour_reserve(labour *work, terrane_id id); /* Marks it as touched. */
bool labour_has_touched(const labour *work, terrane_id id);

/* The change that suits an object in its present state. False if there is none, or it was touched. */
bool labour_sort_for(const labour *work, const terrane_object *object, change_sort *sort_out);

/* These send one action and do not wait for its reply. The target is within reach. */
bool labour_change(labour *work, const terrane_object *object, change_sort sort);
bool labour_build(labour *work); /* Something, somewhere near the walker. */
bool labour_trample(labour *work, terrane_id grass);

spot labour_random_spot(labour *work, spot centre, double radius_m);

#endif
