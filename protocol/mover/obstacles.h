/* Finds the blocks near a place. */
#ifndef MOVER_OBSTACLES_H
#define MOVER_OBSTACLES_H

#include "block.h"
#include "support/memory.h"

typedef ARRAY(block) block_array;

/* Adds to `found`, in no particular order. */
void obstacles_find(const terrane_obstacles *obstacles, const block_search *search, block_array *found);

#endif
