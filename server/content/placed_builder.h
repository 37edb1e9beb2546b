/* Makes the index of placed objects, and finds the mistakes that no single row shows. */
#ifndef PLACED_BUILDER_H
#define PLACED_BUILDER_H

#include "draft.h"
#include "placed.h"
#include "spool.h"

#define PLACED_MAX_OBJECTS 20000000
#define PLACED_MAX_IN_COLUMN 16384
#define PLACED_MAX_PROPS_BYTES 16000 /* With the rest of an object, what can be stored and sent. */

typedef struct placed_builder {
    draft *world;
    spool index, rows, entries, origins;
    uint64_t meaning;
    buffer packed;
} placed_builder;

typedef struct {
    base_object object; /* Its kind is NULL if that was wrong. Its props are left out. */
    bool on_ground;
    uint32_t props_given; /* A bit for each of `props`. */
    const terrane_value *props;
} placed_object;

placed_builder placed_builder_open(draft *world, bool in_files);
void placed_builder_add(placed_builder *builder, const declaration *call, const placed_object *placed);

/* Closes the builder. It leaves `set` empty if the world has a mistake. */
void placed_builder_finish(placed_builder *builder, uint64_t sources, int64_t collider_reach_units, placed_set *set);

#endif
