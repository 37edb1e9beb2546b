#include "draft.h"

#include <xxhash.h>

#include "noise.h"

const char *verb_name(verb which) {
    static const char *const names[VERB_COUNT] = {"world", "terrain", "kind", "scatter", "place"};
    return names[which];
}

static bool comes_before(const draft_mistake *a, const draft_mistake *b) {
    return a->file != b->file ? a->file < b->file : a->line < b->line;
}

void draft_blame(draft *world, size_t file, int line, const char *format, ...) {
    if (world->mistake_count++ >= DRAFT_MAX_MISTAKES) {
        return;
    }
    draft_mistake mistake = {.file = file, .line = line};
    va_list arguments;
    va_start(arguments, format);
    problem_set_list(&mistake.what, format, arguments);
    va_end(arguments);

    array_push(&world->mistakes, mistake);
    size_t place = world->mistakes.count - 1;
    for (; place > 0 && comes_before(&mistake, &world->mistakes.items[place - 1]); place--) {
        world->mistakes.items[place] = world->mistakes.items[place - 1];
    }
    world->mistakes.items[place] = mistake;
}

void draft_report(const draft *world, problem_list *mistakes) {
    problem line;
    for (size_t i = 0; i < world->mistakes.count; i++) {
        const draft_mistake *mistake = &world->mistakes.items[i];
        problem_set(&line, "%s:%d: %s", world->files.items[mistake->file].path, mistake->line, mistake->what.text);
        array_push(mistakes, line);
    }
    if (world->mistake_count > world->mistakes.count) {
        problem_set(&line, "and %zu more mistakes", world->mistake_count - world->mistakes.count);
        array_push(mistakes, line);
    }
}

static uint64_t hash_value(uint64_t hash, terrane_value value) {
    hash = hash_nth(hash_nth(hash, value.type), value.count);
    switch (value.type) {
    case TERRANE_FLAG:
        return hash_nth(hash, value.as.flag);
    case TERRANE_INTEGER:
    case TERRANE_NUMBER: /* Its bits. */
        return hash_nth(hash, (uint64_t)value.as.integer);
    case TERRANE_TEXT:
        return XXH64(value.as.text, value.count, hash);
    case TERRANE_LIST:
    case TERRANE_MAP:
        for (uint32_t i = 0; i < value.count * (value.type == TERRANE_MAP ? 2 : 1); i++) {
            hash = hash_value(hash, value.as.items[i]);
        }
        return hash;
    default:
        return hash;
    }
}

uint64_t draft_hash(const draft *world) {
    uint64_t sum = 0;
    for (size_t i = 0; i < world->declarations.count; i++) {
        const declaration *call = &world->declarations.items[i];
        sum += hash_value(hash_stream(0, verb_name(call->verb), call->name ? call->name : ""), call->table);
    }
    return sum;
}

void draft_free(draft *world) {
    script_list_free(&world->files);
    array_free(&world->declarations);
    array_free(&world->mistakes);
    pool_free(&world->memory);
}
