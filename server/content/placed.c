#include "placed.h"

#include <assert.h>
#include <string.h>
#include <xxhash.h>

#include "wire/pack.h"

static uint64_t group_key(bool travellers, int64_t x, int64_t z) {
    const uint64_t axis_mask = (UINT64_C(1) << 31) - 1;
    return (uint64_t)travellers << 62 | ((uint64_t)x & axis_mask) << 31 | ((uint64_t)z & axis_mask);
}

uint64_t placed_group(const kind *of, terrane_position position) {
    const terrane_int3 cell = position.cell;
    if (of->route) {
        return group_key(true, terrane_floor_div(cell.x, DISTRICT_CELLS), terrane_floor_div(cell.z, DISTRICT_CELLS));
    }
    return group_key(false, cell.x, cell.z);
}

uint64_t placed_entry_key(const char *prop_name, terrane_value value) {
    buffer packed = {0};
    pack_value(&packed, value);
    const uint64_t key = XXH64(packed.data, packed.size, hash_stream(0, "prop", prop_name));
    buffer_free(&packed);
    return key;
}

/* Searching */

static const placed_row *rows_of(const placed_set *set) {
    return (const placed_row *)(set->bytes.data + placed_get_header(set)->rows_at);
}

static const placed_entry *entries_of(const placed_set *set) {
    return (const placed_entry *)(rows_of(set) + placed_get_header(set)->row_count);
}

static const placed_row *row_by_id(const placed_set *set, size_t rank) {
    const uint32_t *numbers = (const uint32_t *)(entries_of(set) + placed_get_header(set)->entry_count);
    return &rows_of(set)[numbers[rank]];
}

typedef uint64_t key_reader(const placed_set *set, size_t index);

static uint64_t group_at(const placed_set *set, size_t index) {
    return rows_of(set)[index].group;
}

static uint64_t id_at(const placed_set *set, size_t index) {
    return row_by_id(set, index)->id;
}

static uint64_t entry_key_at(const placed_set *set, size_t index) {
    return entries_of(set)[index].key;
}

typedef struct {
    size_t first, end;
} index_range;

static index_range find_all(const placed_set *set, size_t count, key_reader *key_at, uint64_t key) {
    size_t low = 0, high = count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (key_at(set, middle) < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    while (high < count && key_at(set, high) == key) {
        high++;
    }
    return (index_range){low, high};
}

static index_range find_group(const placed_set *set, uint64_t group) {
    return find_all(set, placed_get_header(set)->row_count, group_at, group);
}

static const placed_row *find_row(const placed_set *set, terrane_id id) {
    const index_range found = find_all(set, placed_get_header(set)->row_count, id_at, id);
    return found.first < found.end ? row_by_id(set, found.first) : NULL;
}

void placed_with_prop(const placed_set *set, const char *name, terrane_value value, id_list *out) {
    const index_range found =
        find_all(set, placed_get_header(set)->entry_count, entry_key_at, placed_entry_key(name, value));
    for (size_t i = found.first; i < found.end; i++) {
        array_push(out, entries_of(set)[i].id);
    }
}

/* Objects */

static const char *name_of(const placed_set *set, const placed_row *row) {
    return (const char *)set->bytes.data + row->name_at;
}

static bool settle(const placed_set *set, const placed_row *row, const terrain *land, base_object *object_out,
                   problem *why) {
    terrain_spot spot = {.height_units = row->units.y};
    if (row->on_ground && !terrain_spot_at(land, row->units.x, row->units.z, &spot, why)) {
        return false;
    }
    const char *name = name_of(set, row);
    *object_out = (base_object){
        .id = row->id,
        .kind = &set->kinds[row->kind_index],
        .name = name,
        .position = terrane_position_from_units((terrane_vector){row->units.x, spot.height_units, row->units.z}),
        .rotation.yaw = row->yaw,
        .scale = row->scale,
        .packed_props = row->has_props ? (const uint8_t *)name + strlen(name) + 1 : NULL,
    };
    return true;
}

void base_object_unpack_props(base_object *thing) {
    if (!thing->packed_props) {
        return;
    }
    const slice packed = {thing->packed_props + sizeof(uint32_t),
                          bytes_read_big(thing->packed_props, sizeof(uint32_t))};
    terrane_value values[KIND_MAX_PROPS], given[KIND_MAX_PROPS] = {0};
    for (uint32_t i = 0; i < thing->kind->prop_count; i++) {
        values[i] = thing->kind->props[i].initial;
    }
    unpacker reader = {0};
    msgpack_object pairs;
    bool sound = unpack(&reader, packed, &pairs);
    for (size_t i = 0; sound && unpack_at(&pairs, 2 * i); i++) {
        int64_t index = 0;
        sound = unpack_integer(unpack_at(&pairs, 2 * i), 0, KIND_MAX_PROPS - 1, &index) &&
                unpack_value(unpack_at(&pairs, 2 * i + 1), &given[i]);
        values[index] = given[i];
    }
    assert(sound); /* The index has a checksum. */
    thing->props = terrane_value_copy(terrane_list(values, thing->kind->prop_count)).as.items;
    for (uint32_t i = 0; i < thing->kind->prop_count; i++) {
        terrane_value_free(&given[i]);
    }
    unpacker_free(&reader);
}

void base_object_free_props(base_object *thing) {
    if (thing->packed_props && thing->props) {
        terrane_value list = terrane_list(thing->props, thing->kind->prop_count);
        terrane_value_free(&list);
        thing->props = NULL;
    }
}

static bool list_group(const placed_set *set, const terrain *land, uint64_t group, bool (*wants)(const kind *of),
                       base_object_list *out, problem *why) {
    const index_range found = find_group(set, group);
    for (const placed_row *row = rows_of(set) + found.first; row < rows_of(set) + found.end; row++) {
        base_object object;
        if (wants && !wants(&set->kinds[row->kind_index])) {
            continue;
        }
        if (!settle(set, row, land, &object, why)) {
            return false;
        }
        array_push(out, object);
    }
    return true;
}

bool placed_in_column(const placed_set *set, const terrain *land, terrane_column column, bool (*wants)(const kind *of),
                      base_object_list *out, problem *why) {
    return list_group(set, land, group_key(false, column.x, column.z), wants, out, why);
}

bool placed_in_district(const placed_set *set, const terrain *land, int32_t x, int32_t z, base_object_list *out,
                        problem *why) {
    return list_group(set, land, group_key(true, x, z), NULL, out, why);
}

bool placed_find(const placed_set *set, const terrain *land, terrane_id id, base_object *object_out, problem *why) {
    const placed_row *row = find_row(set, id);
    return !row || settle(set, row, land, object_out, why);
}

const char *placed_find_name(const placed_set *set, terrane_id id) {
    const placed_row *row = find_row(set, id);
    return row ? name_of(set, row) : NULL;
}

static bool near_in_group(const placed_set *set, uint64_t group, int64_t x_units, int64_t z_units,
                          int64_t radius_units) {
    const index_range found = find_group(set, group);
    for (const placed_row *row = rows_of(set) + found.first; row < rows_of(set) + found.end; row++) {
        const terrane_vector apart = {row->units.x - x_units, 0, row->units.z - z_units};
        if (llabs(apart.x) <= radius_units && terrane_vector_within(apart, radius_units)) {
            return true;
        }
    }
    return false;
}

bool placed_near(const placed_set *set, int64_t x_units, int64_t z_units, int64_t radius_units) {
    const int64_t last_x = terrane_floor_div(x_units + radius_units, TERRANE_CELL_UNITS);
    const int64_t last_z = terrane_floor_div(z_units + radius_units, TERRANE_CELL_UNITS);
    for (int64_t x = terrane_floor_div(x_units - radius_units, TERRANE_CELL_UNITS); x <= last_x; x++) {
        for (int64_t z = terrane_floor_div(z_units - radius_units, TERRANE_CELL_UNITS); z <= last_z; z++) {
            if (near_in_group(set, group_key(false, x, z), x_units, z_units, radius_units)) {
                return true;
            }
        }
    }
    return false;
}
