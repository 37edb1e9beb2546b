#include "lineage.h"

#include "content_data.h"
#include "folder.h"

const kind *lineage_find_kind(const content *base, const char *name) {
    const kind *found = content_find_kind(base, name, NULL);
    for (size_t i = 0; !found && i < base->kinds.count; i++) {
        found = names_include(base->kinds.items[i].former_names, name) ? &base->kinds.items[i] : NULL;
    }
    return found;
}

const prop *lineage_find_prop(const kind *of, const char *name) {
    const prop *found = kind_find_prop(of, name, NULL);
    for (uint32_t i = 0; !found && i < of->prop_count; i++) {
        found = names_include(of->props[i].former_names, name) ? &of->props[i] : NULL;
    }
    return found;
}

static uint64_t hash_all(uint64_t hash, const int64_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        hash = hash_nth(hash, (uint64_t)numbers[i]);
    }
    return hash;
}

static uint64_t hash_noise(uint64_t hash, const noise *shape) {
    const int64_t parts[] = {(int64_t)shape->stream, shape->frequency, shape->octaves, shape->ridged};
    return hash_all(hash, parts, COUNT_OF(parts));
}

uint64_t lineage_ground_hash(const content *base) {
    const terrain *land = &base->land;
    uint64_t hash = hash_nth(GENERATOR_VERSION, (uint64_t)land->height_steps);
    for (const terrain_layer *layer = land->layers; layer < land->layers + land->layer_count; layer++) {
        const int64_t parts[] = {layer->amplitude_steps, layer->mask.above, layer->mask.below, layer->mask.sharpness};
        hash += hash_all(hash_noise(hash_noise(0, &layer->shape), &layer->mask.field), parts, COUNT_OF(parts));
    }
    return land->imported ? hash_nth(hash, heightmaps_hash(land->imported)) : hash;
}

void lineage_scatter_layouts(const content *base, scatter_layout_list *out) {
    for (size_t i = 0; i < base->rules.count; i++) {
        const scatter_rule *rule = &base->rules.items[i];
        const scatter_site site = rule->site ? *rule->site : (scatter_site){0};
        const int64_t parts[] = {(int64_t)rule->stream,    rule->first_slot,         rule->site ? rule->slot_count : 0,
                                 rule->grid_side,          (int64_t)site.stream,     site.radius_units,
                                 rule->min_distance_units, rule->max_distance_units, rule->kind->route != NULL};
        const uint32_t layout = (uint32_t)hash_all(GENERATOR_VERSION, parts, COUNT_OF(parts)) | 1;
        array_push(out, (scatter_layout){rule->first_slot, rule->slot_count, layout});
    }
}

void lineage_read_migrations(const content *base, script_list *out, problem_list *mistakes) {
    folder_read_scripts(base->folder, "migrations", out, mistakes);
}

struct former_names {
    placed_set index;
};

former_names *former_names_open(const char *data_folder) {
    former_names names = {0};
    return placed_open(&names.index, data_folder) ? memory_copy(&names, sizeof names) : NULL;
}

const char *former_names_find(const former_names *names, terrane_id id) {
    return names ? placed_find_name(&names->index, id) : NULL;
}

void former_names_close(former_names *names) {
    if (names) {
        placed_close(&names->index);
        free(names);
    }
}
