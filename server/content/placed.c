#include "placed.h"

#include <string.h>

/* A column, or for travellers a district, as one number to sort by. */
static uint64_t group_key(bool travellers, int64_t x, int64_t z) {
    const uint64_t axis_mask = (UINT64_C(1) << 31) - 1;
    return (uint64_t)travellers << 62 | ((uint64_t)x & axis_mask) << 31 | ((uint64_t)z & axis_mask);
}

static uint64_t group_of(const placed_object *placed) {
    const terrane_int3 cell = placed->object.position.cell;
    if (placed->object.kind->route) {
        return group_key(true, terrane_floor_div(cell.x, DISTRICT_CELLS), terrane_floor_div(cell.z, DISTRICT_CELLS));
    }
    return group_key(false, cell.x, cell.z);
}

static int compare_numbers(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

static int compare_groups(const void *left, const void *right) {
    const placed_object *a = left, *b = right;
    const int order = compare_numbers(group_of(a), group_of(b));
    return order != 0 ? order : compare_numbers(a->object.id, b->object.id);
}

static int compare_ids(const void *left, const void *right) {
    const placed_object *const *a = left, *const *b = right;
    return compare_numbers((*a)->object.id, (*b)->object.id);
}

/* Only flags, integers, ids and text can be indexed. */
static int compare_props(const void *left, const void *right) {
    const placed_prop *a = left, *b = right;
    const int by_name = strcmp(a->name, b->name);
    if (by_name != 0 || a->value.type != b->value.type) {
        return by_name != 0 ? by_name : compare_numbers(a->value.type, b->value.type);
    }
    switch (a->value.type) {
    case TERRANE_TEXT:
        return strcmp(a->value.as.text, b->value.as.text);
    case TERRANE_INTEGER:
        return compare_numbers((uint64_t)a->value.as.integer, (uint64_t)b->value.as.integer);
    default:
        return compare_numbers(a->value.as.flag, b->value.as.flag);
    }
}

static void index_props(placed_set *set) {
    for (size_t i = 0; i < set->objects.count; i++) {
        const base_object *object = &set->objects.items[i].object;
        for (uint32_t p = 0; object->props && p < object->kind->prop_count; p++) {
            const prop *declared = &object->kind->props[p];
            if (declared->indexed && !terrane_value_equal(object->props[p], declared->initial)) {
                array_push(&set->by_prop, (placed_prop){declared->name, object->props[p], object->id});
            }
        }
    }
    if (set->by_prop.count > 0) {
        qsort(set->by_prop.items, set->by_prop.count, sizeof(placed_prop), compare_props);
    }
}

void placed_with_prop(const placed_set *set, const char *name, terrane_value value, id_list *out) {
    const placed_prop wanted = {.name = name, .value = value}, *all = set->by_prop.items;
    const placed_prop *any = all ? bsearch(&wanted, all, set->by_prop.count, sizeof wanted, compare_props) : NULL;
    if (!any) {
        return;
    }
    size_t at = (size_t)(any - all);
    while (at > 0 && compare_props(&all[at - 1], &wanted) == 0) {
        at--;
    }
    for (; at < set->by_prop.count && compare_props(&all[at], &wanted) == 0; at++) {
        array_push(out, all[at].id);
    }
}

void placed_index(placed_set *set) {
    const size_t count = set->objects.count;
    if (count == 0) {
        return;
    }
    qsort(set->objects.items, count, sizeof *set->objects.items, compare_groups);
    set->by_id = memory_zeroed(count, sizeof *set->by_id);
    for (size_t i = 0; i < count; i++) {
        set->by_id[i] = &set->objects.items[i];
    }
    qsort(set->by_id, count, sizeof *set->by_id, compare_ids);
    index_props(set);
}

void placed_free(placed_set *set) {
    array_free(&set->objects);
    array_free(&set->by_prop);
    free(set->by_id);
    set->by_id = NULL;
}

static size_t first_from(const placed_set *set, uint64_t group) {
    size_t low = 0, high = set->objects.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (group_of(&set->objects.items[middle]) < group) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool is_in_group(const placed_set *set, size_t index, uint64_t group) {
    return index < set->objects.count && group_of(&set->objects.items[index]) == group;
}

static bool settle(const placed_object *placed, const terrain *land, base_object *object_out, problem *why) {
    terrane_vector units = terrane_position_units(placed->object.position);
    terrain_spot spot = {.height_units = units.y};
    if (placed->on_ground && !terrain_spot_at(land, units.x, units.z, &spot, why)) {
        return false;
    }
    units.y = spot.height_units;
    *object_out = placed->object;
    object_out->position = terrane_position_from_units(units);
    return true;
}

static bool list_group(const placed_set *set, const terrain *land, uint64_t group, base_object_list *out,
                       problem *why) {
    for (size_t i = first_from(set, group); is_in_group(set, i, group); i++) {
        base_object object;
        if (!settle(&set->objects.items[i], land, &object, why)) {
            return false;
        }
        array_push(out, object);
    }
    return true;
}

bool placed_in_column(const placed_set *set, const terrain *land, terrane_column column, base_object_list *out,
                      problem *why) {
    return list_group(set, land, group_key(false, column.x, column.z), out, why);
}

bool placed_in_district(const placed_set *set, const terrain *land, int32_t x, int32_t z, base_object_list *out,
                        problem *why) {
    return list_group(set, land, group_key(true, x, z), out, why);
}

bool placed_find(const placed_set *set, const terrain *land, terrane_id id, base_object *object_out, problem *why) {
    if (!set->by_id) {
        return true;
    }
    const placed_object wanted = {.object.id = id}, *key = &wanted;
    const placed_object *const *found = bsearch(&key, set->by_id, set->objects.count, sizeof *set->by_id, compare_ids);
    return !found || settle(*found, land, object_out, why);
}

static bool near_in_group(const placed_set *set, uint64_t group, int64_t x_units, int64_t z_units,
                          int64_t radius_units) {
    for (size_t i = first_from(set, group); is_in_group(set, i, group); i++) {
        const terrane_vector at = terrane_position_units(set->objects.items[i].object.position);
        if (terrane_vector_within((terrane_vector){at.x - x_units, 0, at.z - z_units}, radius_units)) {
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
