/* A kind's `colliders`. */
#include "declare.h"

#include <stdlib.h>
#include <string.h>

#include "support/integer.h"

#define MIN_SIZE_M 0.01
#define MAX_SIZE_M (2 * TERRANE_MAX_REACH_M)
#define MAX_REACH_UNITS (TERRANE_MAX_REACH_M * TERRANE_UNITS_PER_M)

static int32_t declare_length(field given, double max_m) {
    field_require(given);
    return (int32_t)field_units(given, MIN_SIZE_M, max_m, MIN_SIZE_M);
}

static terrane_int3 declare_size(field table) {
    terrane_int3 size = {0};
    if (field_require(table) && field_record(table, FIELD_NAMES("x", "y", "z"))) {
        size.x = declare_length(field_get(&table, "x"), MAX_SIZE_M);
        size.y = declare_length(field_get(&table, "y"), MAX_SIZE_M);
        size.z = declare_length(field_get(&table, "z"), MAX_SIZE_M);
    }
    return size;
}

static terrane_int3 declare_offset(field table) {
    terrane_int3 at;
    field_record(table, FIELD_NAMES("x", "y", "z"));
    at.x = (int32_t)field_units(field_get(&table, "x"), -TERRANE_MAX_REACH_M, TERRANE_MAX_REACH_M, 0);
    at.y = (int32_t)field_units(field_get(&table, "y"), -TERRANE_MAX_REACH_M, TERRANE_MAX_REACH_M, 0);
    at.z = (int32_t)field_units(field_get(&table, "z"), -TERRANE_MAX_REACH_M, TERRANE_MAX_REACH_M, 0);
    return at;
}

/* Sideways, up or down, whichever is furthest. */
static int64_t furthest_units(const terrane_shape *shape) {
    const int64_t sideways = terrane_shapes_reach_units(&(terrane_shape_list){.shapes = shape, .count = 1});
    return integer_max(sideways, integer_max(-shape->base.y, shape->base.y + shape->size.y));
}

static terrane_shape declare_shape(field table) {
    const char *const *types = FIELD_NAMES([TERRANE_BOX] = "box", [TERRANE_CYLINDER] = "cylinder",
                                           [TERRANE_WEDGE] = "wedge", [TERRANE_CUTOUT] = "cutout");
    const field named = field_get(&table, "shape");
    if (table.value.type != TERRANE_MAP) {
        field_blame(table, "must be a shape, such as { shape = \"box\", size = { x = 1, y = 1, z = 1 } }");
        return (terrane_shape){0};
    }
    const int type = field_require(named) ? field_choice(named, types, -1) : -1;
    if (type < 0) {
        return (terrane_shape){0};
    }
    terrane_shape shape = {.type = (terrane_shape_type)type, .base = declare_offset(field_get(&table, "at"))};
    if (shape.type == TERRANE_CYLINDER) {
        field_record(table, FIELD_NAMES("shape", "radius", "height", "at"));
        shape.size.x = shape.size.z = 2 * declare_length(field_get(&table, "radius"), TERRANE_MAX_REACH_M);
        shape.size.y = declare_length(field_get(&table, "height"), MAX_SIZE_M);
    } else {
        field_record(table, FIELD_NAMES("shape", "size", "at", "yaw"));
        shape.size = declare_size(field_get(&table, "size"));
        shape.yaw = terrane_angle_from_degrees(field_number(field_get(&table, "yaw"), -1e9, 1e9, 0));
    }
    if (furthest_units(&shape) > MAX_REACH_UNITS) {
        field_blame(table, "reaches %.1f m from its object, and the limit is %d m; split it among several objects",
                    (double)furthest_units(&shape) / TERRANE_UNITS_PER_M, TERRANE_MAX_REACH_M);
        return (terrane_shape){0};
    }
    return shape;
}

static terrane_shape_list declare_list(content *base, field list, terrane_value when) {
    const uint32_t count = field_list(list, 0, TERRANE_MAX_SHAPES);
    terrane_shape *shapes = pool_zeroed(&base->memory, count, sizeof *shapes);
    for (uint32_t i = 0; i < count; i++) {
        shapes[i] = declare_shape(field_entry(&list, i));
    }
    return (terrane_shape_list){.when = when, .shapes = shapes, .count = count};
}

/* Clients predict with these shapes, so they must learn of each change of list. */
static const prop *declare_selector(field by, const kind *owner) {
    const char *name = field_text(by, NULL);
    if (!name) {
        return NULL;
    }
    problem why;
    const prop *found = kind_find_prop(owner, name, &why);
    if (!found) {
        field_blame(by, "%s", why.text);
    } else if (found->type != PROP_FLAG && found->type != PROP_INTEGER && found->type != PROP_TEXT) {
        field_blame(by, "'%s' cannot choose a list; name a flag, integer or text prop", name);
    } else if (found->seen_by != SEEN_BY_ALL) {
        field_blame(by, "'%s' must be seen by all, since clients predict with the colliders", name);
    } else if (found->rate.period_us > 0) {
        field_blame(by, "'%s' has a rate; name a prop that changes only when it is set", name);
    } else {
        return found;
    }
    return NULL;
}

/* The copy of a declaration spells a key that is not text as Lua does: "[true]" or "[3]". */
static terrane_value key_value(const char *key) {
    if (strcmp(key, "[true]") == 0 || strcmp(key, "[false]") == 0) {
        return terrane_flag(key[1] == 't');
    }
    char *end = NULL;
    const int64_t integer = key[0] == '[' ? strtoll(key + 1, &end, 10) : 0;
    return end && end > key + 1 && strcmp(end, "]") == 0 ? terrane_integer(integer) : terrane_text(key);
}

static void declare_choices(content *base, field table, kind *owner) {
    const field by = field_get(&table, "by");
    if (!field_given(by)) {
        field_blame(table, "must be a list of shapes, { { shape = ... } }, or have 'by' and a list for each value");
        return;
    }
    owner->collider_prop = declare_selector(by, owner);
    if (table.value.count < 2 || table.value.count > TERRANE_MAX_SHAPE_LISTS + 1) {
        field_blame(table, "must have 1 to %d lists beside 'by', such as [true] = { ... }", TERRANE_MAX_SHAPE_LISTS);
        return;
    }
    terrane_shape_list *lists = pool_zeroed(&base->memory, table.value.count, sizeof *lists);
    owner->colliders = lists;
    for (uint32_t i = 0; i < table.value.count; i++) {
        const field entry = field_entry(&table, i);
        if (strcmp(entry.key, "by") == 0) {
            continue;
        }
        terrane_value when = key_value(entry.key);
        problem why;
        if (owner->collider_prop && !prop_accept(owner->collider_prop, when, &when, &why)) {
            field_blame(entry, "would never be chosen: %s", why.text);
        }
        lists[owner->collider_count++] = declare_list(base, entry, pool_value(&base->memory, when));
    }
}

void declare_colliders(content *base, field table, kind *owner) {
    if (table.value.type == TERRANE_MAP) {
        declare_choices(base, table, owner);
    } else {
        terrane_shape_list *only = pool_zeroed(&base->memory, 1, sizeof *only);
        *only = declare_list(base, table, terrane_nil());
        owner->colliders = only;
        owner->collider_count = only->count > 0;
    }
    declare_collider_scale(base, table, owner, SCALE_ONE);
}

static int64_t scaled_up(int64_t units, uint16_t scale) {
    return (units * scale + SCALE_ONE - 1) / SCALE_ONE;
}

void declare_collider_scale(content *base, field blamed, const kind *of, uint16_t scale) {
    int64_t furthest = 0;
    for (uint32_t i = 0; of && i < of->collider_count; i++) {
        const terrane_shape_list *list = &of->colliders[i];
        base->settings.collider_reach_units =
            integer_max(base->settings.collider_reach_units, scaled_up(terrane_shapes_reach_units(list), scale));
        for (uint32_t j = 0; j < list->count; j++) {
            furthest = integer_max(furthest, scaled_up(furthest_units(&list->shapes[j]), scale));
        }
    }
    if (furthest > MAX_REACH_UNITS) {
        field_blame(blamed, "makes the colliders of '%s' reach %.1f m, and the limit is %d m; lower it", of->name,
                    (double)furthest / TERRANE_UNITS_PER_M, TERRANE_MAX_REACH_M);
    }
}
