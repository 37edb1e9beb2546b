/* The `zones` of world(). */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "declare.h"
#include "support/integer.h"

#define REGION_M (TERRANE_REGION_CELLS * TERRANE_CELL_M)
#define OPEN_END_COLUMNS (1 << 23) /* Past the world's edge. */

/* The first column on the far side of that edge. */
static int32_t declare_edge(field edge, int32_t open_end) {
    const int64_t metres = field_integer(edge, -TERRANE_WORLD_EDGE_M, TERRANE_WORLD_EDGE_M, 0);
    if (metres % REGION_M != 0) {
        const int64_t below = terrane_floor_div(metres, REGION_M) * REGION_M;
        field_blame(edge, "must be a multiple of %d m, the side of a region, such as %" PRId64 " or %" PRId64, REGION_M,
                    below, below + REGION_M);
    }
    return field_given(edge) ? (int32_t)(metres / TERRANE_CELL_M) : open_end;
}

static zone declare_zone(field table) {
    zone declared = {0};
    const size_t name_bytes = strlen(table.key);
    if (name_bytes == 0 || name_bytes > ZONE_NAME_MAX_BYTES ||
        strspn(table.key, "abcdefghijklmnopqrstuvwxyz0123456789-") != name_bytes) {
        field_blame(table, "a zone's name has 1 to %d of a-z, 0-9 and -", ZONE_NAME_MAX_BYTES);
    } else {
        memcpy(declared.name, table.key, name_bytes);
    }
    field_record(table, FIELD_NAMES("min_x", "min_z", "max_x", "max_z"));
    column_range *area = &declared.area;
    area->first.x = declare_edge(field_get(&table, "min_x"), -OPEN_END_COLUMNS);
    area->first.z = declare_edge(field_get(&table, "min_z"), -OPEN_END_COLUMNS);
    area->last.x = declare_edge(field_get(&table, "max_x"), OPEN_END_COLUMNS) - 1;
    area->last.z = declare_edge(field_get(&table, "max_z"), OPEN_END_COLUMNS) - 1;
    if (area->first.x > area->last.x || area->first.z > area->last.z) {
        field_blame(table, "min_x must be below max_x, and min_z below max_z");
    }
    return declared;
}

static bool check_no_overlap(field table, zone_map zones) {
    for (const zone *a = zones.items; a < zones.items + zones.count; a++) {
        for (const zone *b = zones.items; b < a; b++) {
            if (column_ranges_meet(a->area, b->area)) {
                return field_blame(table, "'%s' and '%s' overlap", b->name, a->name);
            }
        }
    }
    return true;
}

/* A gap's first column lies, on each axis, at the open end or just past some zone. */
static void check_no_gap(field table, zone_map zones) {
    for (size_t i = 0; i <= zones.count; i++) {
        for (size_t k = 0; k <= zones.count; k++) {
            const terrane_column corner = {i < zones.count ? zones.items[i].area.last.x + 1 : -OPEN_END_COLUMNS,
                                           k < zones.count ? zones.items[k].area.last.z + 1 : -OPEN_END_COLUMNS};
            if (corner.x < OPEN_END_COLUMNS && corner.z < OPEN_END_COLUMNS && zones_at(zones, corner) == 0) {
                field_blame(table,
                            "no zone holds x = %" PRId64 ", z = %" PRId64 "; give the outer zones no outer edges",
                            integer_max((int64_t)corner.x * TERRANE_CELL_M, -TERRANE_WORLD_EDGE_M),
                            integer_max((int64_t)corner.z * TERRANE_CELL_M, -TERRANE_WORLD_EDGE_M));
                return;
            }
        }
    }
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const zone *)a)->name, ((const zone *)b)->name);
}

zone_map declare_zones(content *base, field table) {
    const size_t earlier_mistakes = table.world->mistake_count;
    const uint32_t count = field_map(table, ZONES_MAX);
    if (count == 0) {
        return (zone_map){0};
    }
    zone *items = pool_zeroed(&base->memory, count, sizeof *items);
    for (uint32_t i = 0; i < count; i++) {
        items[i] = declare_zone(field_entry(&table, i));
    }
    qsort(items, count, sizeof *items, compare_names);
    const zone_map zones = {items, (zone_number)count};
    if (table.world->mistake_count == earlier_mistakes && check_no_overlap(table, zones)) {
        check_no_gap(table, zones);
    }
    return zones;
}
