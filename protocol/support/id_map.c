/* Open addressing with linear probing. A removal closes its gap, so a map never fills with dead slots. */
#include "support/id_map.h"

#include <assert.h>
#include <stdbool.h>

#include "support/memory.h"

#define SMALLEST_CAPACITY 8
/* From here on a map grows and shrinks in small steps, so that a passing rise in its count leaves little behind. */
#define LARGE_CAPACITY 1024
/* And from here on in large ones again, since each takes milliseconds. A count that swings must not cause any. */
#define HUGE_CAPACITY 65536

typedef struct id_map_slot {
    uint64_t key;
    void *value; /* NULL in a free slot. */
} id_map_slot;

/* Keys are packed coordinates and counters, so every bit must reach the low ones. The capacity is mixed in so that
 * filling one map in another's order does not pile up in one run. */
static size_t home_of(const id_map *map, uint64_t key) {
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    key = (key ^ (key >> 32) ^ map->capacity) * golden_ratio;
    key = (key ^ (key >> 29)) * golden_ratio;
    return (size_t)((key >> 32) * map->capacity >> 32);
}

static size_t slot_after(const id_map *map, size_t index) {
    return index + 1 == map->capacity ? 0 : index + 1;
}

static size_t slots_between(const id_map *map, size_t from, size_t to) {
    return to >= from ? to - from : to + map->capacity - from;
}

static bool takes_small_steps(size_t capacity) {
    return capacity >= LARGE_CAPACITY && capacity < HUGE_CAPACITY;
}

static size_t grown_capacity(size_t capacity) {
    return capacity == 0 ? SMALLEST_CAPACITY : capacity + (takes_small_steps(capacity) ? capacity / 4 : capacity);
}

/* The slot that holds `key`, or the free one where it would go. */
static id_map_slot *find_slot(const id_map *map, uint64_t key) {
    size_t index = home_of(map, key);
    while (map->slots[index].value != NULL && map->slots[index].key != key) {
        index = slot_after(map, index);
    }
    return &map->slots[index];
}

static void resize(id_map *map, size_t capacity) {
    const id_map old = *map;
    map->slots = memory_zeroed(capacity, sizeof(id_map_slot));
    map->capacity = capacity;
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].value != NULL) {
            *find_slot(map, old.slots[i].key) = old.slots[i];
        }
    }
    free(old.slots);
}

/* Moves back each later entry of the run that could no longer be found across the gap. */
static void close_gap(id_map *map, size_t gap) {
    for (size_t next = slot_after(map, gap); map->slots[next].value != NULL; next = slot_after(map, next)) {
        if (slots_between(map, home_of(map, map->slots[next].key), next) >= slots_between(map, gap, next)) {
            map->slots[gap] = map->slots[next];
            gap = next;
        }
    }
    map->slots[gap].value = NULL;
}

void *id_map_get(const id_map *map, uint64_t key) {
    return map->count == 0 ? NULL : find_slot(map, key)->value;
}

void id_map_prefetch(const id_map *map, uint64_t key) {
    if (map->count > 0) {
        __builtin_prefetch(&map->slots[home_of(map, key)]);
    }
}

void id_map_put(id_map *map, uint64_t key, void *value) {
    assert(value != NULL);
    if (map->count >= map->capacity / 4 * 3) {
        resize(map, grown_capacity(map->capacity));
    }
    id_map_slot *slot = find_slot(map, key);
    map->count += slot->value == NULL;
    *slot = (id_map_slot){key, value};
}

void *id_map_remove(id_map *map, uint64_t key) {
    if (map->count == 0) {
        return NULL;
    }
    const id_map_slot *slot = find_slot(map, key);
    void *value = slot->value;
    if (value == NULL) {
        return NULL;
    }
    close_gap(map, (size_t)(slot - map->slots));
    map->count--;
    if (map->count == 0) {
        id_map_free(map);
    } else if (map->capacity > LARGE_CAPACITY && takes_small_steps(map->capacity) && map->count < map->capacity / 2) {
        resize(map, map->capacity - map->capacity / 5);
    } else if (map->capacity >= 2 * SMALLEST_CAPACITY && map->count < map->capacity / 8) {
        resize(map, map->capacity / 2);
    }
    return value;
}

void id_map_free(id_map *map) {
    free(map->slots);
    *map = (id_map){0};
}

void id_map_free_with_values(id_map *map) {
    size_t cursor = 0;
    for (void *value; (value = id_map_next(map, &cursor)) != NULL;) {
        free(value);
    }
    id_map_free(map);
}

void *id_map_next(const id_map *map, size_t *cursor) {
    while (*cursor < map->capacity) {
        void *value = map->slots[(*cursor)++].value;
        if (value != NULL) {
            return value;
        }
    }
    return NULL;
}
