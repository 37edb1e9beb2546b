/* From a world folder to content: run its files, then check and keep what they declared. */
#include "declare.h"

#include <string.h>

#include "folder.h"
#include "lineage.h"
#include "support/id_map.h"

#define MAX_KINDS 1024

static const char *name_of(const declaration *call) {
    return call->name ? call->name : "";
}

/* Placed objects are checked with those of the objects files. */
static void check_repeats(draft *world) {
    id_map seen = {0};
    for (size_t i = 0; i < world->declarations.count; i++) {
        declaration *call = &world->declarations.items[i];
        const uint64_t key = hash_stream(0, verb_name(call->verb), name_of(call));
        const declaration *first = id_map_get(&seen, key);
        if (first) {
            field_blame(field_root(world, call), "is already declared at %s:%d; %s",
                        world->files.items[first->file].path, first->line,
                        call->name ? "rename or remove one" : "join the two");
        } else if (call->verb != VERB_PLACE) {
            id_map_put(&seen, key, call);
        }
    }
    id_map_free(&seen);
}

/* Leaving a declaration out is the same as giving it no fields. */
static void add_if_missing(draft *world, verb which, const char *name) {
    const declaration plain = {.verb = which, .name = name, .table = terrane_list(NULL, 0), .line = 1};
    for (size_t i = 0; i < world->declarations.count; i++) {
        const declaration *call = &world->declarations.items[i];
        if (call->verb == which && strcmp(name_of(call), name_of(&plain)) == 0) {
            return;
        }
    }
    array_push(&world->declarations, plain);
}

void declare_each(content *base, draft *world, verb which, void (*declare)(content *, field)) {
    for (size_t i = 0; i < world->declarations.count; i++) {
        if (world->declarations.items[i].verb == which) {
            declare(base, field_root(world, &world->declarations.items[i]));
        }
    }
}

static void add_kind(content *base, field table) {
    if (base->kinds.count == MAX_KINDS) {
        field_blame(table, "a world has at most %d kinds", MAX_KINDS);
    } else {
        array_push(&base->kinds, declare_kind(base, table));
    }
}

static int compare_kinds(const void *a, const void *b) {
    return strcmp(((const kind *)a)->name, ((const kind *)b)->name);
}

static void declare_kinds(content *base, draft *world) {
    declare_each(base, world, VERB_KIND, add_kind);
    qsort(base->kinds.items, base->kinds.count, sizeof *base->kinds.items, compare_kinds);
    for (uint32_t i = 0; i < base->kinds.count; i++) {
        base->kinds.items[i].index = i;
    }
    base->player = content_find_kind(base, PLAYER_KIND, NULL);
    declare_each(base, world, VERB_KIND, declare_check_former_kind);
}

static void declare_all(content *base, draft *world) {
    add_if_missing(world, VERB_WORLD, NULL);
    add_if_missing(world, VERB_KIND, PLAYER_KIND);
    check_repeats(world);
    declare_each(base, world, VERB_WORLD, declare_world);
    declare_each(base, world, VERB_TERRAIN, declare_terrain);
    declare_kinds(base, world);
    declare_each(base, world, VERB_SCATTER, declare_scatter);
    base->settings.version = declare_far_hash(base, hash_nth(draft_hash(world), GENERATOR_VERSION));
}

static int compare_rules(const void *a, const void *b) {
    return (int)((const scatter_rule *)a)->first_slot - (int)((const scatter_rule *)b)->first_slot;
}

static void index_objects(content *base) {
    if (base->rules.count > 0) {
        qsort(base->rules.items, base->rules.count, sizeof *base->rules.items, compare_rules);
    }
    base->settings.version = hash_nth(base->settings.version, placed_get_header(&base->placed)->meaning);
}

static void open_terrain(content *base, problem_list *mistakes) {
    base->land.imported = heightmaps_open(base->folder, mistakes);
    if (base->land.imported) {
        base->settings.version = hash_nth(base->settings.version, heightmaps_hash(base->land.imported));
    }
}

content *content_load(const char *folder, problem_list *mistakes) {
    return content_load_indexed(folder, NULL, mistakes);
}

content *content_load_indexed(const char *folder, const char *data_folder, problem_list *mistakes) {
    const size_t mistakes_before = mistakes->count;
    content *base = memory_zeroed(1, sizeof *base);
    base->folder = folder ? pool_text(&base->memory, folder) : NULL;

    draft world = {0};
    folder_read_world_file(folder, &world.files, mistakes);
    if (world.files.count > 0) {
        folder_read_scripts(folder, "kinds", &world.files, mistakes);
    }
    /* What a file would have declared after failing is unknown, so checking the rest would blame what is right. */
    if (mistakes->count == mistakes_before && draft_run(&world)) {
        declare_all(base, &world);
        declare_placed(base, &world, data_folder, mistakes);
    }
    draft_report(&world, mistakes);
    if (folder && world.files.count > 0) {
        open_terrain(base, mistakes);
    }
    draft_free(&world);

    if (mistakes->count > mistakes_before) {
        content_destroy(base);
        return NULL;
    }
    index_objects(base);
    return base;
}
