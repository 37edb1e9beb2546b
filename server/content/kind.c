#include "kind.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

const prop *kind_find_prop(const kind *of, const char *name, problem *why) {
    for (uint32_t i = 0; i < of->prop_count; i++) {
        if (strcmp(of->props[i].name, name) == 0) {
            return &of->props[i];
        }
    }
    if (why) {
        suggestion search = {.misspelt = name};
        for (uint32_t i = 0; i < of->prop_count; i++) {
            suggestion_consider(&search, of->props[i].name);
        }
        problem_set(why, "kind '%s' has no prop '%s'", of->name, name);
        problem_suggest(why, &search);
    }
    return NULL;
}

bool names_include(terrane_value names, const char *name) {
    for (uint32_t i = 0; i < names.count; i++) {
        if (strcmp(names.as.items[i].as.text, name) == 0) {
            return true;
        }
    }
    return false;
}

const char *value_type_words(terrane_value_type type) {
    static const char *const words[] = {
        [TERRANE_NIL] = "nil",         [TERRANE_FLAG] = "true or false", [TERRANE_INTEGER] = "a whole number",
        [TERRANE_NUMBER] = "a number", [TERRANE_TEXT] = "text",          [TERRANE_LIST] = "a list",
        [TERRANE_MAP] = "a map",
    };
    return words[type];
}

terrane_value_type prop_value_type(prop_type type) {
    static const terrane_value_type types[] = {
        [PROP_FLAG] = TERRANE_FLAG, [PROP_INTEGER] = TERRANE_INTEGER, [PROP_NUMBER] = TERRANE_NUMBER,
        [PROP_TEXT] = TERRANE_TEXT, [PROP_ID] = TERRANE_INTEGER,      [PROP_LIST] = TERRANE_LIST,
        [PROP_MAP] = TERRANE_MAP,
    };
    return types[type];
}

static bool is_whole(double number) {
    return number == floor(number) && -0x1p63 <= number && number < 0x1p63;
}

/* The value in the prop's type if that loses nothing, or else as it was. */
static terrane_value convert(terrane_value value, prop_type type) {
    if (type == PROP_NUMBER && value.type == TERRANE_INTEGER) {
        return terrane_number((double)value.as.integer);
    }
    if (type == PROP_INTEGER && value.type == TERRANE_NUMBER && is_whole(value.as.number)) {
        return terrane_integer((int64_t)value.as.number);
    }
    if (type == PROP_MAP && value.type == TERRANE_LIST && value.count == 0) {
        return terrane_map(NULL, 0);
    }
    if (type == PROP_LIST && value.type == TERRANE_MAP && value.count == 0) {
        return terrane_list(NULL, 0);
    }
    return value;
}

bool value_is_below(terrane_value a, terrane_value b) {
    if (a.type == TERRANE_INTEGER && b.type == TERRANE_INTEGER) {
        return a.as.integer < b.as.integer;
    }
    return a.type == TERRANE_NUMBER && b.type == TERRANE_NUMBER && a.as.number < b.as.number;
}

static bool refuse_past(const prop *declared, terrane_value value, const char *side, terrane_value limit,
                        problem *why) {
    if (value.type == TERRANE_INTEGER) {
        return problem_set(why, "prop '%s' must be at %s %" PRId64 ", not %" PRId64, declared->name, side,
                           limit.as.integer, value.as.integer);
    }
    return problem_set(why, "prop '%s' must be at %s %.15g, not %.15g", declared->name, side, limit.as.number,
                       value.as.number);
}

static bool check_limits(const prop *declared, terrane_value value, problem *why) {
    if (value_is_below(value, declared->min)) {
        return refuse_past(declared, value, "least", declared->min, why);
    }
    if (value_is_below(declared->max, value)) {
        return refuse_past(declared, value, "most", declared->max, why);
    }
    const bool counted = value.type == TERRANE_TEXT || value.type == TERRANE_LIST || value.type == TERRANE_MAP;
    if (counted && value.count > declared->max_count) {
        return problem_set(why, "prop '%s' holds at most %" PRIu32 " %s, not %" PRIu32, declared->name,
                           declared->max_count, value.type == TERRANE_TEXT ? "bytes" : "entries", value.count);
    }
    return true;
}

static bool check_type(const prop *declared, terrane_value value, problem *why) {
    if (declared->type == PROP_ID) {
        return value.type == TERRANE_NIL || (value.type == TERRANE_INTEGER && value.as.integer > 0) ||
               problem_set(why, "prop '%s' must be an object's id or nil", declared->name);
    }
    if (declared->type == PROP_INTEGER && value.type == TERRANE_NUMBER) {
        return problem_set(why, "prop '%s' must be a whole number of 64 bits, not %.15g", declared->name,
                           value.as.number);
    }
    const terrane_value_type wanted = prop_value_type(declared->type);
    return value.type == wanted || problem_set(why, "prop '%s' must be %s, not %s", declared->name,
                                               value_type_words(wanted), value_type_words(value.type));
}

bool prop_accept(const prop *declared, terrane_value value, terrane_value *accepted_out, problem *why) {
    const terrane_value converted = convert(value, declared->type);
    if (!check_type(declared, converted, why) || !check_limits(declared, converted, why)) {
        return false;
    }
    *accepted_out = converted;
    return true;
}
