/* The zones into which a world divides its regions, for a cluster. A single server ignores them. */
#ifndef ZONES_H
#define ZONES_H

#include "terrane/position.h"

#define ZONES_MAX 256
#define ZONE_NAME_MAX_BYTES 32

typedef uint16_t zone_number; /* From 1, in the order of their names. 0 for none. */

typedef struct {
    terrane_column first, last; /* Both included. */
} column_range;

typedef struct {
    char name[ZONE_NAME_MAX_BYTES + 1];
    column_range area;
} zone;

/* If there are any, every column is in exactly one. */
typedef struct {
    const zone *items;
    zone_number count;
} zone_map;

static inline bool column_range_holds(column_range range, terrane_column column) {
    return range.first.x <= column.x && column.x <= range.last.x && range.first.z <= column.z &&
           column.z <= range.last.z;
}

bool column_ranges_meet(column_range a, column_range b);

const zone *zones_get(zone_map zones, zone_number number);
zone_number zones_at(zone_map zones, terrane_column column);
zone_number zones_find(zone_map zones, const char *name);

#endif
