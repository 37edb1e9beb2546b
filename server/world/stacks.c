#include "stacks.h"

#include <string.h>

#include "support/integer.h"

#define COUNT_KEY "count"

typedef ARRAY(terrane_value) value_list;

static stack *find(const stack_list *sum, const stack *like) {
    for (size_t i = 0; i < sum->count; i++) {
        if (sum->items[i].is_single == like->is_single && terrane_value_equal(sum->items[i].item, like->item)) {
            return &sum->items[i];
        }
    }
    return NULL;
}

/* It saturates, and can always be negated. */
static int64_t add_counts(int64_t a, int64_t b) {
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? (b > 0 ? INT64_MAX : -INT64_MAX) : integer_max(sum, -INT64_MAX);
}

void stacks_add(stack_list *sum, const stack *like, int64_t count) {
    stack *found = find(sum, like);
    if (found != NULL) {
        found->count = add_counts(found->count, count);
    } else if (count != 0) {
        array_push(sum, (stack){terrane_value_copy(like->item), like->is_single, count});
    }
}

int64_t stacks_count(const stack_list *sum, const stack *like) {
    const stack *found = find(sum, like);
    return found != NULL ? found->count : 0;
}

bool stacks_are_none(const stack_list *sum) {
    for (size_t i = 0; i < sum->count; i++) {
        if (sum->items[i].count != 0) {
            return false;
        }
    }
    return true;
}

void stacks_free(stack_list *sum) {
    for (size_t i = 0; i < sum->count; i++) {
        terrane_value_free(&sum->items[i].item);
    }
    array_free(sum);
}

static int64_t count_in(terrane_value amount) {
    return amount.type == TERRANE_INTEGER && amount.as.integer > 0 ? amount.as.integer : 0;
}

/* A copy of a map with another count, or with none for 0. */
static terrane_value recount(terrane_value map, int64_t count) {
    value_list pairs = {0};
    for (size_t i = 0; i < map.count; i++) {
        if (strcmp(map.as.items[2 * i].as.text, COUNT_KEY) != 0) {
            array_push(&pairs, map.as.items[2 * i]);
            array_push(&pairs, map.as.items[2 * i + 1]);
        }
    }
    if (count > 0) {
        array_push(&pairs, terrane_text(COUNT_KEY));
        array_push(&pairs, terrane_integer(count));
    }
    const terrane_value copy = terrane_value_copy(terrane_map(pairs.items, (uint32_t)pairs.count / 2));
    array_free(&pairs);
    return copy;
}

static size_t entry_count(terrane_value held) {
    return held.type == TERRANE_LIST || held.type == TERRANE_MAP ? held.count : held.type == TERRANE_INTEGER;
}

/* Free its item. */
static stack entry_at(const prop *declared, terrane_value held, size_t index) {
    if (held.type == TERRANE_INTEGER) {
        return (stack){terrane_value_copy(terrane_text(declared->name)), false, count_in(held)};
    }
    if (held.type == TERRANE_MAP) {
        return (stack){terrane_value_copy(held.as.items[2 * index]), false, count_in(held.as.items[2 * index + 1])};
    }
    const terrane_value entry = held.as.items[index];
    const int64_t count = count_in(terrane_value_get(entry, COUNT_KEY));
    return count > 0 ? (stack){recount(entry, 0), false, count} : (stack){terrane_value_copy(entry), true, 1};
}

void stacks_add_value(stack_list *sum, const prop *declared, terrane_value held, int sign) {
    for (size_t i = 0; i < entry_count(held); i++) {
        stack entry = entry_at(declared, held, i);
        stacks_add(sum, &entry, sign * entry.count);
        terrane_value_free(&entry.item);
    }
}

/* Adds copies. A list stops one past its limit, which is enough for it to be refused. */
static void push_entry(value_list *out, const prop *declared, const stack *like, int64_t count) {
    if (count <= 0) {
        return;
    }
    if (declared->type == PROP_MAP && like->item.type == TERRANE_TEXT) {
        array_push(out, terrane_value_copy(like->item));
        array_push(out, terrane_integer(count));
    } else if (declared->type == PROP_LIST && !like->is_single && like->item.type == TERRANE_MAP) {
        array_push(out, recount(like->item, count));
    } else if (declared->type == PROP_LIST) {
        for (int64_t i = 0; i < count && out->count <= declared->max_count; i++) {
            array_push(out, terrane_value_copy(like->item));
        }
    }
}

static void push_changed_entries(value_list *out, const prop *declared, terrane_value held, stack_list *left) {
    for (size_t i = 0; i < entry_count(held); i++) {
        stack entry = entry_at(declared, held, i);
        const int64_t change = integer_max(stacks_count(left, &entry), -entry.count);
        stacks_add(left, &entry, -change);
        if (entry.count == 0 && change == 0) { /* An entry of a map that counts nothing. */
            array_push(out, terrane_value_copy(entry.item));
            array_push(out, terrane_value_copy(held.as.items[2 * i + 1]));
        }
        push_entry(out, declared, &entry, add_counts(entry.count, change));
        terrane_value_free(&entry.item);
    }
}

terrane_value stacks_apply(const prop *declared, terrane_value held, const stack_list *difference) {
    if (declared->type == PROP_INTEGER) {
        const int64_t change = stacks_count(difference, &(stack){.item = terrane_text(declared->name)});
        return terrane_integer(add_counts(count_in(held), change));
    }
    stack_list left = {0};
    for (size_t i = 0; i < difference->count; i++) {
        stacks_add(&left, &difference->items[i], difference->items[i].count);
    }
    value_list out = {0};
    push_changed_entries(&out, declared, held.type == declared->initial.type ? held : terrane_nil(), &left);
    for (size_t i = 0; i < left.count; i++) {
        push_entry(&out, declared, &left.items[i], left.items[i].count);
    }
    const terrane_value result =
        terrane_value_copy(declared->type == PROP_MAP ? terrane_map(out.items, (uint32_t)out.count / 2)
                                                      : terrane_list(out.items, (uint32_t)out.count));
    for (size_t i = 0; i < out.count; i++) {
        terrane_value_free(&out.items[i]);
    }
    array_free(&out);
    stacks_free(&left);
    return result;
}
