/* The props of a kind(). */
#include "declare.h"

#include <float.h>
#include <string.h>

#define TEXT_DEFAULT_BYTES 256
#define TEXT_MAX_BYTES 16384
#define TABLE_DEFAULT_ENTRIES 64
#define TABLE_MAX_ENTRIES 4096

static void check_prop_name(field table) {
    static const char *const reserved[] = {"id", "kind", "name", "position", "rotation", "scale"};
    declare_check_name(table, table.key);
    for (size_t i = 0; i < COUNT_OF(reserved); i++) {
        if (strcmp(table.key, reserved[i]) == 0) {
            field_blame(table, "every object has its own '%s'; give the prop another name", table.key);
        }
    }
}

/* An integer or a number, as the prop is, or nil. */
static terrane_value declare_amount(field amount, const prop *declared) {
    const size_t mistakes_before = amount.world->mistake_count;
    if (!field_given(amount)) {
        return terrane_nil();
    }
    if (declared->type != PROP_INTEGER && declared->type != PROP_NUMBER) {
        field_blame(amount, "is only for an integer or a number; max_count limits a text, list or map");
        return terrane_nil();
    }
    const terrane_value value = declared->type == PROP_INTEGER
                                    ? terrane_integer(field_integer(amount, INT64_MIN, INT64_MAX, 0))
                                    : terrane_number(field_number(amount, -DBL_MAX, DBL_MAX, 0));
    return amount.world->mistake_count == mistakes_before ? value : terrane_nil();
}

static void declare_limits(field table, prop *declared) {
    declared->min = declare_amount(field_get(&table, "min"), declared);
    declared->max = declare_amount(field_get(&table, "max"), declared);
    if (value_is_below(declared->max, declared->min)) {
        field_blame(field_get(&table, "max"), "is below min; swap them");
        declared->min = declared->max = terrane_nil();
    }
    const field max_count = field_get(&table, "max_count");
    if (declared->type == PROP_TEXT) {
        declared->max_count = (uint32_t)field_integer(max_count, 1, TEXT_MAX_BYTES, TEXT_DEFAULT_BYTES);
    } else if (declared->type == PROP_LIST || declared->type == PROP_MAP) {
        declared->max_count = (uint32_t)field_integer(max_count, 1, TABLE_MAX_ENTRIES, TABLE_DEFAULT_ENTRIES);
    } else if (field_given(max_count)) {
        field_blame(max_count, "is only for a text, list or map; max limits an integer or a number");
    }
}

/* False, empty, nil for an id, or the allowed amount nearest to 0. */
static terrane_value blank_value(const prop *declared) {
    if (declared->type == PROP_ID) {
        return terrane_nil();
    }
    if (declared->type == PROP_TEXT) {
        return terrane_text("");
    }
    const terrane_value zero = {.type = prop_value_type(declared->type), .as.integer = 0};
    if (value_is_below(zero, declared->min)) {
        return declared->min;
    }
    return value_is_below(declared->max, zero) ? declared->max : zero;
}

static int depth_of(terrane_value value) {
    if (value.type != TERRANE_LIST && value.type != TERRANE_MAP) {
        return 0;
    }
    int deepest = 0;
    for (uint32_t i = 0; i < value.count * (value.type == TERRANE_MAP ? 2 : 1); i++) {
        const int depth = depth_of(value.as.items[i]);
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest + 1;
}

terrane_value declare_borrowed_value(field given, const prop *declared) {
    terrane_value value = blank_value(declared);
    problem why;
    if (depth_of(given.value) > TERRANE_MAX_VALUE_DEPTH) {
        field_blame(given, "is nested more than %d tables deep", TERRANE_MAX_VALUE_DEPTH);
    } else if (field_given(given) && !prop_accept(declared, given.value, &value, &why)) {
        field_blame(given, "%s", why.text);
    }
    return value;
}

/* A blank one if none is given. */
static terrane_value declare_value(content *base, field given, const prop *declared) {
    return pool_value(&base->memory, declare_borrowed_value(given, declared));
}

static void declare_rate(field table, prop *declared) {
    if (!field_record(table, FIELD_NAMES("step", "every"))) {
        return;
    }
    const bool whole = declared->type == PROP_INTEGER;
    if (!whole && declared->type != PROP_NUMBER) {
        field_blame(table, "is only for an integer or a number; reset_after times the other types");
        return;
    }
    const field step = field_get(&table, "step"), every = field_get(&table, "every");
    field_require(step);
    field_require(every);
    terrane_rate *rate = &declared->rate;
    rate->step = declare_amount(step, declared);
    rate->period_us = field_duration_us(every, 0.001);
    rate->min = declared->min;
    rate->max = declared->max;
    if (rate->min.type == TERRANE_NIL) {
        rate->min = whole ? terrane_integer(INT64_MIN) : terrane_number(-DBL_MAX);
    }
    if (rate->max.type == TERRANE_NIL) {
        rate->max = whole ? terrane_integer(INT64_MAX) : terrane_number(DBL_MAX);
    }
}

static void check_combination(field table, const prop *declared) {
    const field indexed = field_get(&table, "indexed");
    const bool has_rate = declared->rate.period_us > 0, resets = declared->reset_after_us > 0;
    if (has_rate && resets) {
        field_blame(field_get(&table, "reset_after"), "cannot go with a rate; keep one of them");
    }
    if (!declared->indexed) {
        return;
    }
    if (declared->type == PROP_NUMBER || declared->type == PROP_LIST || declared->type == PROP_MAP) {
        field_blame(indexed, "is only for a flag, integer, text or id");
    } else if (declared->ephemeral) {
        field_blame(indexed, "cannot go with ephemeral, since the index is stored; keep one of them");
    } else if (has_rate || resets) {
        field_blame(indexed, "cannot go with %s, which changes the prop unseen; keep one of them",
                    has_rate ? "a rate" : "reset_after");
    }
}

static void declare_items(field items, prop *declared) {
    declared->holds_items = field_flag(items, false);
    const bool is_count =
        declared->type == PROP_INTEGER && declared->min.type == TERRANE_INTEGER && declared->min.as.integer >= 0;
    if (declared->holds_items && !is_count && declared->type != PROP_LIST && declared->type != PROP_MAP) {
        field_blame(items, "is only for a list, a map, or an integer with min = 0");
    } else if (declared->holds_items &&
               (declared->ephemeral || declared->rate.period_us > 0 || declared->reset_after_us > 0)) {
        field_blame(items, "is only for a prop that is stored and not timed");
    }
}

static void declare_prop(content *base, field table, prop *declared) {
    check_prop_name(table);
    if (!field_record(table, FIELD_NAMES("type", "initial", "min", "max", "max_count", "ephemeral", "indexed",
                                         "seen_by", "rate", "reset_after", "was", "items"))) {
        return;
    }
    const field type = field_get(&table, "type");
    field_require(type);
    const int choice = field_choice(type, FIELD_NAMES("flag", "integer", "number", "text", "id", "list", "map"), -1);
    if (choice < 0) {
        return;
    }
    declared->type = (prop_type)choice;
    declare_limits(table, declared);
    declared->initial = declare_value(base, field_get(&table, "initial"), declared);
    declared->ephemeral = field_flag(field_get(&table, "ephemeral"), false);
    declared->indexed = field_flag(field_get(&table, "indexed"), false);
    declare_rate(field_get(&table, "rate"), declared);
    declared->reset_after_us = field_duration_us(field_get(&table, "reset_after"), 0.001);
    declared->former_names = declare_former_names(base, field_get(&table, "was"));
    check_combination(table, declared);
    declare_items(field_get(&table, "items"), declared);
}

static void declare_audience(field seen_by, const kind *owner, prop *declared) {
    const char *choices[SEEN_BY_LISTED + KIND_MAX_PROPS + 1] = {
        [SEEN_BY_ALL] = "all", [SEEN_BY_SERVER] = "server", [SEEN_BY_SELF] = "self"};
    for (uint32_t i = 0; i < owner->prop_count; i++) {
        choices[SEEN_BY_LISTED + i] = owner->props[i].name;
    }
    const int choice = field_choice(seen_by, choices, SEEN_BY_ALL);
    if (choice == SEEN_BY_SELF && strcmp(owner->name, PLAYER_KIND) != 0) {
        field_blame(seen_by, "\"self\" is only for the kind 'player'; name an id or list prop that holds who sees it");
    }
    if (choice < SEEN_BY_LISTED) {
        declared->seen_by = (prop_audience)choice;
        return;
    }
    declared->seen_by = SEEN_BY_LISTED;
    declared->listed_in = &owner->props[choice - SEEN_BY_LISTED];
    if (declared->listed_in->type != PROP_ID && declared->listed_in->type != PROP_LIST) {
        field_blame(seen_by, "'%s' cannot hold players; name an id or list prop", declared->listed_in->name);
    }
}

void declare_props(content *base, field table, kind *owner) {
    const uint32_t count = field_map(table, KIND_MAX_PROPS);
    prop *props = pool_zeroed(&base->memory, count, sizeof *props);
    owner->props = props;
    owner->prop_count = count;
    for (uint32_t i = 0; i < count; i++) {
        const field entry = field_entry(&table, i);
        props[i] = (prop){.name = pool_text(&base->memory, entry.key), .index = i};
        declare_prop(base, entry, &props[i]);
    }
    for (uint32_t i = 0; i < count; i++) {
        const field entry = field_entry(&table, i);
        declare_audience(field_get(&entry, "seen_by"), owner, &props[i]);
    }
    declare_check_former_props(table, owner);
}
