#include "zones.h"

#include <assert.h>
#include <string.h>

bool column_ranges_meet(column_range a, column_range b) {
    return a.first.x <= b.last.x && b.first.x <= a.last.x && a.first.z <= b.last.z && b.first.z <= a.last.z;
}

const zone *zones_get(zone_map zones, zone_number number) {
    assert(1 <= number && number <= zones.count);
    return &zones.items[number - 1];
}

zone_number zones_at(zone_map zones, terrane_column column) {
    zone_number number = zones.count;
    while (number > 0 && !column_range_holds(zones.items[number - 1].area, column)) {
        number--;
    }
    return number;
}

zone_number zones_find(zone_map zones, const char *name) {
    zone_number number = zones.count;
    while (number > 0 && strcmp(zones.items[number - 1].name, name) != 0) {
        number--;
    }
    return number;
}
