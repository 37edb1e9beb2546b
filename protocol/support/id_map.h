/* A hash map from 64-bit keys to pointers. Its order depends only on what was put in and taken out. */
#ifndef SUPPORT_ID_MAP_H
#define SUPPORT_ID_MAP_H

#include <stddef.h>
#include <stdint.h>

#include "support/memory.h"

typedef ARRAY(uint64_t) id_list;

/* All zero is empty. It shrinks as it empties. */
typedef struct {
    struct id_map_slot *slots;
    size_t count, capacity;
} id_map;

void *id_map_get(const id_map *map, uint64_t key);       /* NULL if absent. */
void id_map_prefetch(const id_map *map, uint64_t key);   /* For a get, a little later. */
void id_map_put(id_map *map, uint64_t key, void *value); /* Replaces. `value` is not NULL. */
void *id_map_remove(id_map *map, uint64_t key);          /* Returns what was there. */
void id_map_free(id_map *map);                           /* Leaves it empty; the values are the caller's. */
void id_map_free_with_values(id_map *map);               /* Passes each to `free`. */

/* The next value, or NULL at the end. Start `cursor` at 0, and leave the map unchanged meanwhile. */
void *id_map_next(const id_map *map, size_t *cursor);

#endif
