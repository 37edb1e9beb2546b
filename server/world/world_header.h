/* The meta record 'world'. */
#ifndef WORLD_HEADER_H
#define WORLD_HEADER_H

#include "annal.h"
#include "wire/pack.h"

typedef struct {
    int64_t seed, time_us, wall_us, reserved_ids;
    diff_counts counts;
    annal_extent annals[ANNAL_COUNT];
    bool is_wiped; /* It has no map, so it takes the seed of the first world that it meets. */
} world_header;

void world_header_pack(const world_header *header, buffer *out);
bool world_header_unpack(const msgpack_object *root, world_header *header_out, problem *why);

#endif
