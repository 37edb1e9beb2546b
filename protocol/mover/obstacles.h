/* Finds the blocks near a place. */
#ifndef MOVER_OBSTACLES_H
#define MOVER_OBSTACLES_H

#include "block.h"
#include "support/memory.h"

typedef ARRAY(block) block_array;

/* Adds to `found`, in no particular order. */
void obstacles_find(const terrane_obstacles *obstacles, const block_search *search, block_array *found);

/* For a search at this offset in the column, a little later. Depth 0, and once that has come, depth 1. */
void obstacles_prefetch(const terrane_obstacles *obstacles, int32_t x_units, int depth);

#endif
