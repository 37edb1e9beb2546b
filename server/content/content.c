#include "content_data.h"

#include <string.h>

#include "folder.h"
#include "private/tile.h"

void content_destroy(content *base) {
    if (!base) {
        return;
    }
    heightmaps_close(base->land.imported);
    placed_close(&base->placed);
    array_free(&base->rules);
    array_free(&base->kinds);
    pool_free(&base->memory);
    free(base);
}

bool content_save_index(content *base, const char *data_folder, problem *why) {
    return placed_save(&base->placed, data_folder, why);
}

const content_settings *content_get_settings(const content *base) {
    return &base->settings;
}

const kind *content_kinds(const content *base, uint32_t *count_out) {
    *count_out = (uint32_t)base->kinds.count;
    return base->kinds.items;
}

const kind *content_player_kind(const content *base) {
    return base->player;
}

static int compare_name_to_kind(const void *name, const void *known) {
    return strcmp(name, ((const kind *)known)->name);
}

const kind *content_find_kind(const content *base, const char *name, problem *why) {
    const kind *found = bsearch(name, base->kinds.items, base->kinds.count, sizeof(kind), compare_name_to_kind);
    if (!found && why) {
        suggestion search = {.misspelt = name};
        for (size_t i = 0; i < base->kinds.count; i++) {
            suggestion_consider(&search, base->kinds.items[i].name);
        }
        problem_set(why, "unknown kind '%s'", name);
        problem_suggest(why, &search);
    }
    return found;
}

bool content_ground(const content *base, terrane_ground *ground, problem *why) {
    const terrane_tile tile = ground->tile;
    const int64_t size_m = terrane_tile_size_m(tile.level);
    const int32_t spacing_m = terrane_tile_spacing_m(tile.level);
    const sample_grid grid = {tile.x * size_m - spacing_m, tile.z * size_m - spacing_m, spacing_m,
                              terrane_tile_quads(tile.level) + 3};
    return terrain_sample(&base->land, grid, ground->heights, why);
}

bool content_heights(const content *base, sample_grid grid, int32_t *heights_out, problem *why) {
    return terrain_sample(&base->land, grid, heights_out, why);
}

static bool column_in_bounds(const content *base, terrane_column column) {
    return bounds_touch(base->settings.bounds, (terrane_tile){.x = column.x, .z = column.z});
}

/* A district is larger than any tile. */
static bool district_in_bounds(const content *base, int64_t x, int64_t z) {
    const terrane_bounds bounds = base->settings.bounds;
    const int64_t size = DISTRICT_CELLS * TERRANE_CELL_UNITS;
    return terrane_floor_div(bounds.min_x, size) <= x && x <= terrane_floor_div(bounds.max_x, size) &&
           terrane_floor_div(bounds.min_z, size) <= z && z <= terrane_floor_div(bounds.max_z, size);
}

static bool scatter_all(const content *base, bool travellers, terrane_column column, base_object_list *out,
                        problem *why) {
    terrain_window ground = {0};
    bool sound = true;
    for (size_t i = 0; sound && i < base->rules.count; i++) {
        const scatter_rule *rule = &base->rules.items[i];
        if ((rule->kind->route != NULL) == travellers) {
            scatter_windows windows = scatter_windows_open(base, rule, (terrane_tile){0, column.x, column.z}, &ground);
            sound = scatter_plot(base, rule, column, windows, out, why);
            scatter_windows_close(&windows);
        }
    }
    terrain_window_close(&ground);
    return sound;
}

bool content_column_objects(const content *base, terrane_column column, base_object_list *out, problem *why) {
    const size_t count_before = out->count;
    if (!column_in_bounds(base, column) || (scatter_all(base, false, column, out, why) &&
                                            placed_in_column(&base->placed, &base->land, column, NULL, out, why))) {
        return true;
    }
    out->count = count_before;
    return false;
}

bool content_district_travellers(const content *base, int32_t x, int32_t z, base_object_list *out, problem *why) {
    const size_t count_before = out->count;
    if (!district_in_bounds(base, x, z) ||
        (scatter_all(base, true, (terrane_column){x * DISTRICT_CELLS, z * DISTRICT_CELLS}, out, why) &&
         placed_in_district(&base->placed, &base->land, x, z, out, why))) {
        return true;
    }
    out->count = count_before;
    return false;
}

static const scatter_rule *rule_of_slot(const content *base, uint32_t slot) {
    for (size_t i = 0; i < base->rules.count; i++) {
        const scatter_rule *rule = &base->rules.items[i];
        if (rule->first_slot <= slot && slot < rule->first_slot + rule->slot_count) {
            return rule;
        }
    }
    return NULL;
}

bool content_object(const content *base, terrane_id id, base_object *object_out, problem *why) {
    *object_out = (base_object){0};
    if (id_source_of(id) != ID_GENERATED) {
        return placed_find(&base->placed, &base->land, id, object_out, why);
    }
    const terrane_column column = id_column(id);
    const scatter_rule *rule = rule_of_slot(base, id_slot(id));
    return !rule || !column_in_bounds(base, column) || scatter_find(base, rule, id, object_out, why);
}

void content_placed_with(const content *base, const char *prop_name, terrane_value value, id_list *out) {
    placed_with_prop(&base->placed, prop_name, value, out);
}

/* `props` is NULL for the initial values. */
static bool starts_with(const kind *of, const terrane_value *props, const char *prop_name, terrane_value value) {
    const prop *declared = kind_find_prop(of, prop_name, NULL);
    return declared && declared->indexed &&
           terrane_value_equal(props ? props[declared->index] : declared->initial, value);
}

const kind *content_kind_starting_with(const content *base, const char *prop_name, terrane_value value) {
    uint32_t kind_count;
    const kind *kinds = content_kinds(base, &kind_count);
    for (uint32_t i = 0; i < kind_count; i++) {
        if (starts_with(&kinds[i], NULL, prop_name, value)) {
            return &kinds[i];
        }
    }
    for (size_t i = 0; i < base->rules.count; i++) {
        const scatter_rule *rule = &base->rules.items[i];
        if (rule->props && starts_with(rule->kind, rule->props, prop_name, value)) {
            return rule->kind;
        }
    }
    return NULL;
}

bool content_read_rules(const content *base, script_list *out, problem *why) {
    problem_list mistakes = {0};
    script_list scripts = {0};
    folder_read_scripts(base->folder, "rules", &scripts, &mistakes);
    if (mistakes.count > 0) {
        *why = mistakes.items[0];
        array_free(&mistakes);
        script_list_free(&scripts);
        return false;
    }
    *out = scripts;
    return true;
}
