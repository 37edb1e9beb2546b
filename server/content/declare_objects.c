/* scatter() and place(). */
#include "declare.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "placed_builder.h"

#define MIN_SCALE 0.0625
#define MAX_SCALE 16
#define PLACED_NAME_MAX_BYTES 128

static const kind *declare_base_kind(const content *base, field named) {
    const char *name = field_require(named) ? field_text(named, NULL) : NULL;
    if (!name) {
        return NULL;
    }
    problem why;
    const kind *found = content_find_kind(base, name, &why);
    if (!found) {
        field_blame(named, "%s", why.text);
    } else if (found == base->player) {
        field_blame(named, "players come by logging in; choose another kind");
    } else if (found->lifetime_us > 0) {
        field_blame(named, "'%s' has a lifetime, so it can only be spawned; remove that, or choose another kind", name);
    }
    return found;
}

/* Returns a bit for each prop that is given. The values borrow from the table. */
static uint32_t declare_given_props(field table, const kind *of, terrane_value values_out[KIND_MAX_PROPS]) {
    const uint32_t count = field_map(table, KIND_MAX_PROPS);
    uint32_t given_props = 0;
    for (uint32_t i = 0; of && i < count; i++) {
        const field given = field_entry(&table, i);
        problem why;
        const prop *declared = kind_find_prop(of, given.key, &why);
        if (declared) {
            values_out[declared->index] = declare_borrowed_value(given, declared);
            given_props |= UINT32_C(1) << declared->index;
        } else {
            field_blame(given, "%s", why.text);
        }
    }
    return given_props;
}

/* NULL where every prop keeps its initial value. */
static const terrane_value *declare_prop_values(content *base, field table, const kind *of) {
    terrane_value values[KIND_MAX_PROPS];
    const uint32_t given_props = declare_given_props(table, of, values);
    if (!of || given_props == 0) {
        return NULL;
    }
    for (uint32_t i = 0; i < of->prop_count; i++) {
        values[i] = given_props >> i & 1 ? values[i] : of->props[i].initial;
    }
    return pool_value(&base->memory, terrane_list(values, of->prop_count)).as.items;
}

typedef struct {
    double low, high;
} span;

/* One number, or { low, high }. */
static span declare_span(field given, double min, double max, span fallback) {
    if (given.value.type != TERRANE_LIST) {
        const double only = field_number(given, min, max, NAN);
        return isnan(only) ? fallback : (span){only, only};
    }
    if (field_list(given, 2, 2) == 0) {
        return fallback;
    }
    span range = {.low = field_number(field_entry(&given, 0), min, max, min)};
    range.high = field_number(field_entry(&given, 1), range.low, max, max);
    return range;
}

static ground_limits declare_ground_limits(const content *base, field table) {
    const double sea_level_m = (double)base->settings.sea_level_units / TERRANE_UNITS_PER_M;
    ground_limits limits = {.max_rise_squared = INT64_MAX};
    limits.min_height_units = field_coordinate_units(field_get(&table, "min_height"), sea_level_m);
    limits.max_height_units = field_coordinate_units(field_get(&table, "max_height"), TERRANE_WORLD_EDGE_M);
    if (limits.max_height_units < limits.min_height_units) {
        field_blame(field_get(&table, "max_height"), "is below min_height, which is the sea level unless it is given");
    }
    const double degrees = field_number(field_get(&table, "max_slope"), 0, 90, 90);
    if (degrees < 90) {
        const double rise_steps = tan(degrees * M_PI / 180) * TERRANE_LATTICE_M * TERRANE_HEIGHT_STEPS_PER_M;
        const int64_t rise = llround(fmin(rise_steps, INT32_MAX));
        limits.max_rise_squared = rise * rise;
    }
    return limits;
}

static const scatter_site *declare_site(content *base, field table) {
    scatter_site *site = pool_zeroed(&base->memory, 1, sizeof *site);
    site->radius_units = SITE_MAX_RADIUS_M * TERRANE_UNITS_PER_M;
    if (!field_record(table, FIELD_NAMES("name", "chance", "radius", "min_height", "max_height", "max_slope"))) {
        return site;
    }
    const field name = field_get(&table, "name"), chance = field_get(&table, "chance");
    field_require(name);
    field_require(chance);
    site->stream = hash_stream(base->settings.seed, "site", field_text(name, ""));
    site->chance = llround(field_number(chance, 0, 1, 0) * NOISE_ONE);
    site->radius_units = field_units(field_get(&table, "radius"), 1, SITE_MAX_RADIUS_M, SITE_MAX_RADIUS_M);
    site->ground = declare_ground_limits(base, table);
    return site;
}

static void declare_sites(content *base, field table, scatter_rule *rule) {
    const field site = field_get(&table, "site"), distance = field_get(&table, "distance");
    const field avoid = field_get(&table, "avoid");
    if (field_given(site)) {
        rule->site = declare_site(base, site);
        const double radius_m = (double)rule->site->radius_units / TERRANE_UNITS_PER_M;
        const span ring = declare_span(distance, 0, radius_m, (span){0, radius_m});
        rule->min_distance_units = llround(ring.low * TERRANE_UNITS_PER_M);
        rule->max_distance_units = llround(ring.high * TERRANE_UNITS_PER_M);
    } else if (field_given(distance)) {
        field_blame(distance, "counts from the centre of a site; add a site, or remove it");
    }
    rule->avoided_count = field_list(avoid, 0, SCATTER_MAX_AVOIDED);
    for (uint32_t i = 0; i < rule->avoided_count; i++) {
        rule->avoided[i] = declare_site(base, field_entry(&avoid, i));
    }
    if (rule->kind && rule->kind->route && (rule->site || rule->avoided_count > 0)) {
        field_blame(rule->site ? site : avoid, "is not for travellers, who are scattered by district; remove it");
    }
}

static const scatter_rule *rule_overlapping(const content *base, uint32_t first, uint32_t count) {
    for (size_t i = 0; i < base->rules.count; i++) {
        const scatter_rule *other = &base->rules.items[i];
        if (first < other->first_slot + other->slot_count && other->first_slot < first + count) {
            return other;
        }
    }
    return NULL;
}

static void check_overlap(const content *base, field slots, const scatter_rule *rule) {
    const scatter_rule *other = rule_overlapping(base, rule->first_slot, rule->slot_count);
    if (!other) {
        return;
    }
    uint32_t free_slot = 0;
    for (const scatter_rule *next; (next = rule_overlapping(base, free_slot, rule->slot_count));) {
        free_slot = next->first_slot + next->slot_count;
    }
    problem advice = {"use fewer, since no range this long is free"};
    if (free_slot + rule->slot_count <= ID_SLOTS) {
        problem_set(&advice, "{ %" PRIu32 ", %" PRIu32 " } is free", free_slot, free_slot + rule->slot_count - 1);
    }
    field_blame(slots, "overlap those of scatter '%s', { %" PRIu32 ", %" PRIu32 " }; %s", other->name,
                other->first_slot, other->first_slot + other->slot_count - 1, advice.text);
}

/* Leaves the rule with no slots if they are wrong. */
static void declare_slots(field slots, scatter_rule *rule) {
    if (!field_require(slots) || field_list(slots, 2, 2) == 0) {
        return;
    }
    const int64_t first = field_integer(field_entry(&slots, 0), 0, ID_SLOTS - 1, -1);
    const int64_t last = field_integer(field_entry(&slots, 1), first < 0 ? 0 : first, ID_SLOTS - 1, -1);
    if (first >= 0 && last >= 0) {
        rule->first_slot = (uint32_t)first;
        rule->slot_count = (uint32_t)(last - first + 1);
    }
    while (rule->grid_side * rule->grid_side < rule->slot_count) {
        rule->grid_side++;
    }
}

static int64_t declare_chance(field density, uint32_t slot_count) {
    const double expected = field_number(density, 0, ID_SLOTS, slot_count);
    if (slot_count == 0) {
        return 0;
    }
    if (expected > slot_count) {
        field_blame(density, "is more than the rule's %" PRIu32 " slots; lower it, or widen them", slot_count);
    }
    return llround(expected / slot_count * NOISE_ONE);
}

static uint16_t coarse_scale(double scale) {
    return (uint16_t)(llround(scale * SCALE_ONE / SCATTER_SCALE_STEP) * SCATTER_SCALE_STEP);
}

void declare_scatter(content *base, field table) {
    field_record(table, FIELD_NAMES("kind", "slots", "density", "mask", "min_height", "max_height", "max_slope",
                                    "scale", "props", "site", "distance", "avoid", "keep_clear"));
    scatter_rule rule = {.name = pool_text(&base->memory, table.call->name),
                         .stream = hash_stream(base->settings.seed, "scatter", table.call->name),
                         .kind = declare_base_kind(base, field_get(&table, "kind"))};
    rule.props = declare_prop_values(base, field_get(&table, "props"), rule.kind);
    declare_slots(field_get(&table, "slots"), &rule);
    rule.chance = declare_chance(field_get(&table, "density"), rule.slot_count);
    rule.mask = declare_mask(base, field_get(&table, "mask"));
    rule.ground = declare_ground_limits(base, table);
    const span scales = declare_span(field_get(&table, "scale"), MIN_SCALE, MAX_SCALE, (span){1, 1});
    rule.min_scale = coarse_scale(scales.low);
    rule.max_scale = coarse_scale(scales.high);
    declare_collider_scale(base, field_get(&table, "scale"), rule.kind, rule.max_scale);
    rule.keep_clear_units = field_units(field_get(&table, "keep_clear"), 0, KIND_MAX_REACH_M, 0);
    declare_sites(base, table, &rule);
    if (base->rules.count == SCATTER_MAX_RULES) {
        field_blame(table, "a world has at most %d scatter rules", SCATTER_MAX_RULES);
    } else if (rule.slot_count > 0) {
        check_overlap(base, field_get(&table, "slots"), &rule);
        array_push(&base->rules, rule);
    }
}

static void declare_position(const content *base, field table, placed_object *placed) {
    const field x = field_get(&table, "x"), y = field_get(&table, "y"), z = field_get(&table, "z");
    field_require(x);
    field_require(z);
    terrane_vector units = {.x = field_coordinate_units(x, 0)};
    units.z = field_coordinate_units(z, 0);
    placed->on_ground = !field_given(y) || terrane_value_equal(y.value, terrane_text("ground"));
    units.y = placed->on_ground ? 0 : field_coordinate_units(y, 0);
    placed->object.position = terrane_position_from_units(units);
    if (!bounds_hold(base->settings.bounds, units.x, units.z)) {
        field_blame(table, "lies outside the world's bounds; move it, or widen them");
    }
}

void declare_place(content *base, field table) {
    const char *name = table.call->name;
    if (name[strspn(name, "0123456789")] == '\0' || strlen(name) > PLACED_NAME_MAX_BYTES) {
        field_blame(table, "a name has 1 to %d bytes, and not only digits, which would read as an id",
                    PLACED_NAME_MAX_BYTES);
    }
    field_record(table, FIELD_NAMES("kind", "x", "y", "z", "yaw", "scale", "props"));
    terrane_value props[KIND_MAX_PROPS];
    placed_object placed = {.object = {.id = id_placed(name), .name = name}, .props = props};
    base_object *object = &placed.object;
    object->kind = declare_base_kind(base, field_get(&table, "kind"));
    declare_position(base, table, &placed);
    object->rotation.yaw = terrane_angle_from_degrees(field_number(field_get(&table, "yaw"), -1e9, 1e9, 0));
    object->scale = (uint16_t)llround(field_number(field_get(&table, "scale"), MIN_SCALE, MAX_SCALE, 1) * SCALE_ONE);
    declare_collider_scale(base, field_get(&table, "scale"), object->kind, object->scale);
    placed.props_given = declare_given_props(field_get(&table, "props"), object->kind, props);
    placed_builder_add(base->placing, table.call, &placed);
}
