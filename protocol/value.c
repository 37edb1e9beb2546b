#include "terrane/value.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "private/rate.h"
#include "support/integer.h"
#include "support/memory.h"

terrane_value terrane_nil(void) {
    return (terrane_value){.type = TERRANE_NIL, .as.integer = 0};
}

terrane_value terrane_flag(bool flag) {
    return (terrane_value){.type = TERRANE_FLAG, .as.flag = flag};
}

terrane_value terrane_integer(int64_t integer) {
    return (terrane_value){.type = TERRANE_INTEGER, .as.integer = integer};
}

terrane_value terrane_number(double number) {
    return (terrane_value){.type = TERRANE_NUMBER, .as.number = number};
}

terrane_value terrane_text(const char *text) {
    const size_t size = strlen(text);
    assert(size <= UINT32_MAX);
    return (terrane_value){.type = TERRANE_TEXT, .count = (uint32_t)size, .as.text = text};
}

terrane_value terrane_list(const terrane_value *items, uint32_t count) {
    return (terrane_value){.type = TERRANE_LIST, .count = count, .as.items = items};
}

terrane_value terrane_map(const terrane_value *keys_and_values, uint32_t pair_count) {
    return (terrane_value){.type = TERRANE_MAP, .count = pair_count, .as.items = keys_and_values};
}

static size_t item_count(terrane_value value) {
    return value.type == TERRANE_MAP ? 2 * (size_t)value.count : value.type == TERRANE_LIST ? value.count : 0;
}

/* Looks from pair `first` onward and wraps round, so that maps in the same order compare in linear time. */
static const terrane_value *find_in_map(terrane_value map, terrane_value key, size_t first) {
    for (size_t i = 0; i < map.count; i++) {
        const terrane_value *pair = &map.as.items[2 * ((first + i) % map.count)];
        if (terrane_value_equal(pair[0], key)) {
            return &pair[1];
        }
    }
    return NULL;
}

terrane_value terrane_value_get(terrane_value map, const char *key) {
    const terrane_value *found = map.type == TERRANE_MAP ? find_in_map(map, terrane_text(key), 0) : NULL;
    return found != NULL ? *found : terrane_nil();
}

static bool items_equal(terrane_value a, terrane_value b) {
    const bool map = a.type == TERRANE_MAP;
    for (size_t i = 0; i < a.count; i++) {
        const terrane_value *other = map ? find_in_map(b, a.as.items[2 * i], i) : &b.as.items[i];
        if (other == NULL || !terrane_value_equal(a.as.items[map ? 2 * i + 1 : i], *other)) {
            return false;
        }
    }
    return true;
}

bool terrane_value_equal(terrane_value a, terrane_value b) {
    if (a.type != b.type) {
        return false;
    }
    switch (a.type) {
    case TERRANE_NIL:
        return true;
    case TERRANE_FLAG:
        return a.as.flag == b.as.flag;
    case TERRANE_INTEGER:
        return a.as.integer == b.as.integer;
    case TERRANE_NUMBER:
        return a.as.number == b.as.number;
    case TERRANE_TEXT:
        return a.count == b.count && memcmp(a.as.text, b.as.text, a.count) == 0;
    case TERRANE_LIST:
    case TERRANE_MAP:
        return a.count == b.count && items_equal(a, b);
    }
    return false;
}

/* A copy is one block: every item first, with the outermost at the start, and then every text. */
typedef struct {
    size_t items, text_bytes;
} copy_size;

typedef struct {
    terrane_value *items;
    char *text;
} copy_room;

static void measure(terrane_value value, copy_size *size) {
    size->text_bytes += value.type == TERRANE_TEXT ? (size_t)value.count + 1 : 0;
    size->items += item_count(value);
    for (size_t i = 0; i < item_count(value); i++) {
        measure(value.as.items[i], size);
    }
}

static int compare_pairs(const void *a, const void *b) {
    const terrane_value *key_a = a, *key_b = b;
    assert(key_a->type == TERRANE_TEXT && key_b->type == TERRANE_TEXT);
    return strcmp(key_a->as.text, key_b->as.text);
}

static terrane_value copy_into(terrane_value value, copy_room *room) {
    if (value.type == TERRANE_TEXT) {
        memcpy(room->text, value.as.text, value.count);
        room->text[value.count] = '\0';
        value.as.text = room->text;
        room->text += (size_t)value.count + 1;
    } else if (value.type == TERRANE_LIST || value.type == TERRANE_MAP) {
        terrane_value *items = room->items;
        room->items += item_count(value);
        for (size_t i = 0; i < item_count(value); i++) {
            items[i] = copy_into(value.as.items[i], room);
        }
        if (value.type == TERRANE_MAP) {
            qsort(items, value.count, 2 * sizeof *items, compare_pairs);
        }
        value.as.items = items;
    }
    return value;
}

static bool owns_block(terrane_value copy) {
    return copy.type == TERRANE_TEXT || copy.type == TERRANE_LIST || copy.type == TERRANE_MAP;
}

terrane_value terrane_value_copy(terrane_value value) {
    if (!owns_block(value)) {
        return value;
    }
    copy_size size = {0};
    measure(value, &size);
    terrane_value *block = memory_resize(NULL, size.items * sizeof *block + size.text_bytes, 1);
    return copy_into(value, &(copy_room){.items = block, .text = (char *)(block + size.items)});
}

void terrane_value_free(terrane_value *copy) {
    if (owns_block(*copy)) {
        free(copy->type == TERRANE_TEXT ? (void *)copy->as.text : (void *)copy->as.items);
    }
    *copy = terrane_nil();
}

/* In both of these, a start beyond a limit never jumps to it: it moves toward the limits, or stays. */
static int64_t apply_to_integer(const terrane_rate *rate, int64_t start, uint64_t elapsed_us) {
    const int64_t low = integer_min(rate->min.as.integer, start), high = integer_max(rate->max.as.integer, start);
    const __int128_t moved = start + (__int128_t)rate->step.as.integer * (elapsed_us / (uint64_t)rate->period_us);
    return moved < low ? low : moved > high ? high : (int64_t)moved;
}

static double apply_to_number(const terrane_rate *rate, double start, uint64_t elapsed_us) {
    const double low = fmin(rate->min.as.number, start), high = fmax(rate->max.as.number, start);
    const double moved = start + rate->step.as.number * ((double)elapsed_us / (double)rate->period_us);
    return fmin(fmax(moved, low), high);
}

terrane_value rate_apply(const terrane_rate *rate, terrane_value start, int64_t since_us, int64_t now_us) {
    if (rate->period_us <= 0 || now_us <= since_us || start.type != rate->step.type) {
        return start;
    }
    const uint64_t elapsed_us = (uint64_t)now_us - (uint64_t)since_us;
    if (start.type == TERRANE_INTEGER) {
        return terrane_integer(apply_to_integer(rate, start.as.integer, elapsed_us));
    }
    if (start.type == TERRANE_NUMBER) {
        return terrane_number(apply_to_number(rate, start.as.number, elapsed_us));
    }
    return start;
}
