/* All of a world's imported heightmaps, and how they meet each other and the generated ground. For any thread. */
#ifndef HEIGHTMAPS_H
#define HEIGHTMAPS_H

#include "content.h"
#include "noise.h"

#define HEIGHTMAPS_MAX_COUNT 256

typedef struct heightmaps heightmaps;

/* NULL if the world has none. One that cannot be read is a mistake. */
heightmaps *heightmaps_open(const char *world_folder, problem_list *mistakes);
void heightmaps_close(heightmaps *maps); /* Accepts NULL. */

uint64_t heightmaps_hash(const heightmaps *maps);

/* Whether one map holds the whole grid, so that the generated heights will not matter. */
bool heightmaps_cover(const heightmaps *maps, sample_grid grid);

/* Replaces the generated `heights` on each map, and around it blends them with its mirror image. */
bool heightmaps_overlay(heightmaps *maps, sample_grid grid, int32_t *heights, problem *why);

#endif
