#include "field.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "source_place.h"

#define MAX_DURATION_S 1e10

field field_root(draft *world, const declaration *call) {
    return (field){.world = world, .call = call, .value = call->table};
}

field field_get(const field *table, const char *key) {
    return (field){table->world, table->call, table, key, 0, terrane_value_get(table->value, key)};
}

field field_entry(const field *table, uint32_t index) {
    const terrane_value *items = table->value.as.items;
    if (table->value.type == TERRANE_MAP) {
        return (field){table->world, table->call, table, items[2 * index].as.text, 0, items[2 * index + 1]};
    }
    return (field){table->world, table->call, table, NULL, index, items[index]};
}

bool field_given(field self) {
    return self.value.type != TERRANE_NIL;
}

static source_place locate(const field *self, const char *text) {
    if (!self->parent) {
        return source_find_call(text, self->call->line);
    }
    return source_find_field(locate(self->parent, text), self->key, self->index);
}

/* Such as "kind 'crop', props.growth.max". */
static problem describe(const field *self) {
    problem path;
    if (!self->parent && self->call->name) {
        problem_set(&path, "%s '%.64s'", verb_name(self->call->verb), self->call->name);
    } else if (!self->parent) {
        problem_set(&path, "%s", verb_name(self->call->verb));
    } else if (self->key) {
        const problem above = describe(self->parent);
        const char *joint = !self->parent->parent ? ", " : self->key[0] == '[' ? "" : ".";
        problem_set(&path, "%s%s%.64s", above.text, joint, self->key);
    } else {
        const problem above = describe(self->parent);
        problem_set(&path, "%s[%" PRIu32 "]", above.text, self->index + 1);
    }
    return path;
}

bool field_blame(field self, const char *format, ...) {
    problem what;
    va_list arguments;
    va_start(arguments, format);
    problem_set_list(&what, format, arguments);
    va_end(arguments);

    const char *text = (const char *)self.world->files.items[self.call->file].text.data;
    /* Finding a line reads the file. A file of rows is not kept, and all of a row is blamed on its first line. */
    const bool is_sought = text && self.world->mistake_count < DRAFT_MAX_MISTAKES;
    const problem path = describe(&self);
    draft_blame(self.world, self.call->file, is_sought ? source_line(text, locate(&self, text)) : self.call->line,
                "%s: %s", path.text, what.text);
    return false;
}

bool field_require(field self) {
    return field_given(self) || field_blame(*self.parent, "needs the field '%s'", self.key);
}

static bool is_empty_table(field self) {
    return self.value.type == TERRANE_LIST && self.value.count == 0;
}

/* False if it is left out, or has another type, which is then blamed. */
static bool has_type(field self, terrane_value_type type, const char *wanted) {
    if (self.value.type == type || !field_given(self)) {
        return field_given(self);
    }
    return field_blame(self, "must be %s, not %s", wanted, value_type_words(self.value.type));
}

static bool is_map(field self) {
    return is_empty_table(self) || has_type(self, TERRANE_MAP, "a table of named fields, { name = value }");
}

static int find_name(const char *const *known, const char *name) {
    for (int i = 0; known[i]; i++) {
        if (strcmp(known[i], name) == 0) {
            return i;
        }
    }
    return -1;
}

/* The closest known name, or else all of them. */
static problem advise(const char *const *known, const char *name) {
    suggestion search = {.misspelt = name};
    problem advice;
    problem_set(&advice, "use one of:");
    for (int i = 0; known[i]; i++) {
        suggestion_consider(&search, known[i]);
        const problem so_far = advice;
        problem_set(&advice, "%s%s %s", so_far.text, i > 0 ? "," : "", known[i]);
    }
    if (search.best) {
        problem_set(&advice, "did you mean '%s'?", search.best);
    }
    return advice;
}

bool field_record(field self, const char *const *known) {
    if (!is_map(self)) {
        return false;
    }
    for (uint32_t i = 0; i < self.value.count; i++) {
        const field entry = field_entry(&self, i);
        if (find_name(known, entry.key) < 0) {
            const problem advice = advise(known, entry.key);
            field_blame(entry, "unknown field; %s", advice.text);
        }
    }
    return true;
}

static uint32_t count_between(field self, uint32_t min_count, uint32_t max_count) {
    const uint32_t count = self.value.count;
    if (min_count <= count && count <= max_count) {
        return count;
    }
    const char *side = min_count == max_count ? "" : count < min_count ? "at least " : "at most ";
    field_blame(self, "must have %s%" PRIu32 " entries, not %" PRIu32, side, count < min_count ? min_count : max_count,
                count);
    return 0;
}

uint32_t field_list(field self, uint32_t min_count, uint32_t max_count) {
    return has_type(self, TERRANE_LIST, "a list, { a, b }") ? count_between(self, min_count, max_count) : 0;
}

uint32_t field_map(field self, uint32_t max_count) {
    return is_map(self) ? count_between(self, 0, max_count) : 0;
}

bool field_flag(field self, bool fallback) {
    return has_type(self, TERRANE_FLAG, "true or false") ? self.value.as.flag : fallback;
}

int64_t field_integer(field self, int64_t min, int64_t max, int64_t fallback) {
    if (self.value.type == TERRANE_NUMBER) {
        const double number = self.value.as.number;
        if (number != floor(number) || fabs(number) > 0x1p53) {
            field_blame(self, "must be a whole number, not %.15g", number);
            return fallback;
        }
        self.value = terrane_integer((int64_t)number);
    }
    if (!has_type(self, TERRANE_INTEGER, "a whole number")) {
        return fallback;
    }
    const int64_t integer = self.value.as.integer;
    if (integer < min || integer > max) {
        field_blame(self, "must be from %" PRId64 " to %" PRId64 ", not %" PRId64, min, max, integer);
        return fallback;
    }
    return integer;
}

double field_number(field self, double min, double max, double fallback) {
    if (self.value.type == TERRANE_INTEGER) {
        self.value = terrane_number((double)self.value.as.integer);
    }
    if (!has_type(self, TERRANE_NUMBER, "a number")) {
        return fallback;
    }
    const double number = self.value.as.number;
    if (number < min || number > max) {
        field_blame(self, "must be from %.15g to %.15g, not %.15g", min, max, number);
        return fallback;
    }
    return number;
}

const char *field_text(field self, const char *fallback) {
    return has_type(self, TERRANE_TEXT, "text") ? self.value.as.text : fallback;
}

int field_choice(field self, const char *const *choices, int fallback) {
    const char *name = field_text(self, NULL);
    const int choice = name ? find_name(choices, name) : fallback;
    if (name && choice < 0) {
        const problem advice = advise(choices, name);
        field_blame(self, "unknown %s '%s'; %s", self.key, name, advice.text);
        return fallback;
    }
    return choice;
}

int64_t field_units(field self, double min_m, double max_m, double fallback_m) {
    return llround(field_number(self, min_m, max_m, fallback_m) * TERRANE_UNITS_PER_M);
}

int64_t field_coordinate_units(field self, double fallback_m) {
    return field_units(self, -TERRANE_WORLD_EDGE_M, TERRANE_WORLD_EDGE_M, fallback_m);
}

int64_t field_duration_us(field self, double min_s) {
    return llround(field_number(self, min_s, MAX_DURATION_S, 0) * 1e6);
}
