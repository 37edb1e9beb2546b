#include "client/tile_cache.h"

#include <string.h>

#include "support/memory.h"

#define ENTRY_OVERHEAD_BYTES 128

typedef struct cache_entry {
    TAILQ_ENTRY(cache_entry) in_order;
    wire_tile_part of;
    size_t size;
    uint8_t message[];
} cache_entry;

void tile_cache_init(tile_cache *cache, size_t max_bytes) {
    *cache = (tile_cache){.max_bytes = max_bytes};
    TAILQ_INIT(&cache->by_age);
}

static cache_entry *find(const tile_cache *cache, wire_tile_part which) {
    return id_map_get(&cache->by_tile[which.part], terrane_tile_key(which.tile));
}

static void evict(tile_cache *cache, cache_entry *entry) {
    TAILQ_REMOVE(&cache->by_age, entry, in_order);
    cache->bytes -= entry->size + ENTRY_OVERHEAD_BYTES;
    free(id_map_remove(&cache->by_tile[entry->of.part], terrane_tile_key(entry->of.tile)));
}

static void shrink_to(tile_cache *cache, size_t bytes) {
    while (cache->bytes > bytes) {
        evict(cache, TAILQ_FIRST(&cache->by_age));
    }
}

void tile_cache_free(tile_cache *cache) {
    shrink_to(cache, 0);
    for (int part = 0; part < WIRE_PARTS; part++) {
        id_map_free(&cache->by_tile[part]);
    }
}

void tile_cache_put(tile_cache *cache, wire_tile_part which, slice message) {
    cache_entry *entry = find(cache, which);
    if (entry != NULL) {
        evict(cache, entry);
    }
    const size_t cost = message.size + ENTRY_OVERHEAD_BYTES;
    if (cost > cache->max_bytes) {
        return;
    }
    shrink_to(cache, cache->max_bytes - cost);
    entry = memory_zeroed(1, sizeof *entry + message.size);
    entry->of = which;
    entry->size = message.size;
    memcpy(entry->message, message.data, message.size);
    TAILQ_INSERT_TAIL(&cache->by_age, entry, in_order);
    id_map_put(&cache->by_tile[which.part], terrane_tile_key(which.tile), entry);
    cache->bytes += cost;
}

/* The version is worked out here, so an entry that was damaged while it was saved can only miss. */
slice tile_cache_get(tile_cache *cache, const wire_offer *offer) {
    cache_entry *entry = find(cache, offer->of);
    if (entry == NULL || wire_version((slice){entry->message, entry->size}) != offer->version) {
        return (slice){0};
    }
    TAILQ_REMOVE(&cache->by_age, entry, in_order);
    TAILQ_INSERT_TAIL(&cache->by_age, entry, in_order);
    return (slice){entry->message, entry->size};
}

void tile_cache_save(const tile_cache *cache, buffer *out) {
    pack_array(out, cache->by_tile[WIRE_PART_GROUND].count + cache->by_tile[WIRE_PART_OBJECTS].count);
    const cache_entry *entry;
    TAILQ_FOREACH(entry, &cache->by_age, in_order) {
        pack_binary(out, (slice){entry->message, entry->size});
    }
}

static void restore_message(tile_cache *cache, unpacker *reader, slice data) {
    wire_server_message message;
    if (!wire_decode_server(reader, data, &message)) {
        return;
    }
    if (message.type == WIRE_GROUND) {
        tile_cache_put(cache, (wire_tile_part){WIRE_PART_GROUND, message.as.ground->tile}, data);
    } else if (message.type == WIRE_FAR) {
        tile_cache_put(cache, (wire_tile_part){WIRE_PART_OBJECTS, message.as.far.tile}, data);
    }
    wire_server_message_free(&message);
}

bool tile_cache_restore(tile_cache *cache, slice saved) {
    unpacker list_reader = {0}, message_reader = {0};
    msgpack_object list;
    const bool is_list = unpack(&list_reader, saved, &list) && list.type == MSGPACK_OBJECT_ARRAY;
    slice data;
    for (size_t i = 0; is_list && unpack_binary(unpack_at(&list, i), &data); i++) {
        restore_message(cache, &message_reader, data);
    }
    unpacker_free(&message_reader);
    unpacker_free(&list_reader);
    return is_list;
}
