/* The meta record 'world'. */
#ifndef WORLD_HEADER_H
#define WORLD_HEADER_H

#include "wire/pack.h"
#include "world.h"

typedef struct {
    int64_t seed, time_us, wall_us, reserved_ids;
    diff_counts counts;
} world_header;

void world_header_pack(const world_header *header, buffer *out);
bool world_header_unpack(const msgpack_object *root, world_header *header_out, problem *why);

#endif
