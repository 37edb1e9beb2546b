/* The files of worlds/default, which the build turns into C. */
#ifndef DEFAULT_WORLD_H
#define DEFAULT_WORLD_H

#include "embedded.h"

extern const embedded_file default_world_files[]; /* Sorted. Names are from the world folder, such as "world.lua". */
extern const size_t default_world_file_count;

#endif
