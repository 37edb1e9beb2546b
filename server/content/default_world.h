/* The files of worlds/default, which the build turns into C. */
#ifndef DEFAULT_WORLD_H
#define DEFAULT_WORLD_H

#include "support/bytes.h"

typedef struct {
    const char *name; /* From the world folder, such as "world.lua". */
    slice bytes;
} default_world_file;

extern const default_world_file default_world_files[]; /* By name. */
extern const size_t default_world_file_count;

#endif
