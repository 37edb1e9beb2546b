/* The latest message that brought each part of a tile, up to a number of bytes. The least recently used go first. */
#ifndef CLIENT_TILE_CACHE_H
#define CLIENT_TILE_CACHE_H

#include <sys/queue.h>

#include "support/id_map.h"
#include "wire/message.h"

typedef struct {
    size_t max_bytes, bytes; /* With what it takes to find them. */
    id_map by_tile[WIRE_PARTS];
    TAILQ_HEAD(, cache_entry) by_age;
} tile_cache;

void tile_cache_init(tile_cache *cache, size_t max_bytes);
void tile_cache_free(tile_cache *cache);

void tile_cache_put(tile_cache *cache, wire_tile_part which, slice message);
slice tile_cache_get(tile_cache *cache, const wire_offer *offer); /* Empty unless it has just that version. */

void tile_cache_save(const tile_cache *cache, buffer *out);
bool tile_cache_restore(tile_cache *cache, slice saved); /* Leaves out the messages that are damaged. */

#endif
