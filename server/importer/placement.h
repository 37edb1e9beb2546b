/* Where an imported map goes: in the world, beside its other maps, and in the world folder. */
#ifndef PLACEMENT_H
#define PLACEMENT_H

#include "height_source.h"

/* Sets the layout's axes, and the result's size, spacing, extent, paths and `replaced`. */
bool placement_choose(const height_source *source, heightmap_layout *layout, import_result *result, problem *why);

#endif
