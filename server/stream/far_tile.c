#include "far_tile.h"

#include <assert.h>
#include <string.h>

#include "far_content.h"
#include "log.h"
#include "noise.h"
#include "private/far.h"
#include "support/id_map.h"

#define SLOT_WORDS (ID_SLOTS / 64)

/* The larger stays. Among equals the id decides, by a hash so that a forest thins evenly. Neither depends on what else
 * is in the tile, so one more object pushes out one other at most. */
typedef struct {
    int64_t size;
    uint64_t lot;
    terrane_far_object object;
} contender;

typedef struct {
    const content *base;
    terrane_tile tile;
    const terrane_ground *ground, *base_ground; /* The second is NULL if they are the same. */
    size_t budget;
    int32_t *sizes;              /* By kind, or 0 until it is needed. */
    ARRAY(contender) contenders; /* Never more than twice the budget. */
    contender best_loser;        /* All zero until one has lost. */
    id_map gone_slots;           /* A bit for each generated object, by the id of its column's first slot. */
    id_map gone_placed;
    far_tally *gone, *came; /* At level 2. */
    bool beyond_edge;       /* What is being read only tints the cover. */
} making;

static bool tints(const kind *of) {
    return of->far.tint_weight > 0;
}

bool far_tile_minds(const kind *of, int32_t level) {
    return of->far.shape.level >= level || (level == 2 && tints(of));
}

size_t far_tile_changed_by(const horizon_change *change, int32_t level, terrane_tile tiles_out[FAR_TILES_PER_CHANGE]) {
    if (!far_tile_minds(change->of, level)) {
        return 0;
    }
    const int32_t side = terrane_tile_size_m(level) / TERRANE_CELL_M, reach = level == 2 && tints(change->of);
    const terrane_column column = change->column;
    size_t count = 0;
    for (int64_t z = terrane_floor_div(column.z - reach, side); z <= terrane_floor_div(column.z + reach, side); z++) {
        for (int64_t x = terrane_floor_div(column.x - reach, side); x <= terrane_floor_div(column.x + reach, side);
             x++) {
            tiles_out[count++] = (terrane_tile){level, (int32_t)x, (int32_t)z};
        }
    }
    return count;
}

static int compare_contenders(const void *left, const void *right) {
    const contender *a = left, *b = right;
    if (a->size != b->size) {
        return a->size > b->size ? -1 : 1;
    }
    return (a->lot > b->lot) - (a->lot < b->lot);
}

static void keep_to_budget(making *work) {
    if (work->contenders.count > work->budget) {
        qsort(work->contenders.items, work->contenders.count, sizeof(contender), compare_contenders);
        work->best_loser = work->contenders.items[work->budget];
        work->contenders.count = work->budget;
    }
}

static void contend(making *work, const base_object *thing, bool grounded) {
    int32_t *size = &work->sizes[thing->kind->index];
    if (*size == 0) {
        *size = far_shape_size(&thing->kind->far.shape);
    }
    contender next = {.size = (int64_t)*size * thing->scale, .lot = hash_mix(thing->id)};
    if (compare_contenders(&next, &work->best_loser) >= 0) {
        return;
    }
    next.object = far_object_make(work->tile.level, (uint16_t)thing->kind->index, thing->position, thing->rotation.yaw,
                                  thing->scale, grounded);
    array_push(&work->contenders, next);
    if (work->contenders.count == 2 * work->budget) {
        keep_to_budget(work);
    }
}

static void mark_gone(making *work, terrane_id id) {
    if (id_source_of(id) != ID_GENERATED) {
        id_map_put(&work->gone_placed, id, work);
        return;
    }
    const uint32_t slot = id_slot(id);
    uint64_t *bits = id_map_get(&work->gone_slots, id - slot);
    if (!bits) {
        bits = memory_zeroed(SLOT_WORDS, sizeof *bits);
        id_map_put(&work->gone_slots, id - slot, bits);
    }
    bits[slot / 64] |= UINT64_C(1) << slot % 64;
}

static bool is_gone(const making *work, terrane_id id) {
    if (id_source_of(id) != ID_GENERATED) {
        return id_map_get(&work->gone_placed, id) != NULL;
    }
    const uint32_t slot = id_slot(id);
    const uint64_t *bits = id_map_get(&work->gone_slots, id - slot);
    return bits && (bits[slot / 64] >> slot % 64 & 1);
}

static bool wants(void *context, const kind *of) {
    const making *work = context;
    return work->beyond_edge ? tints(of) : far_tile_minds(of, work->tile.level);
}

static bool is_drawn_here(const making *work, const base_object *thing) {
    return !work->beyond_edge && far_content_shows(thing, work->tile.level);
}

static void note_gone(void *context, const base_object *thing) {
    making *work = context;
    if (is_drawn_here(work, thing)) {
        mark_gone(work, thing->id);
    }
    if (work->gone) {
        far_tally_add(work->gone, thing);
    }
}

static void note_came(void *context, const base_object *thing) {
    making *work = context;
    if (is_drawn_here(work, thing)) {
        contend(work, thing, false);
    }
    if (work->came) {
        far_tally_add(work->came, thing);
    }
}

static bool is_on_changed_ground(const making *work, terrane_position position) {
    if (!work->base_ground) {
        return false;
    }
    const int64_t quad_units = terrane_tile_spacing_m(work->tile.level) * TERRANE_UNITS_PER_M;
    const int64_t size_units = terrane_tile_size_m(work->tile.level) * TERRANE_UNITS_PER_M;
    const terrane_vector at = terrane_position_units(position);
    const int32_t column = (int32_t)((at.x - work->tile.x * size_units) / quad_units);
    const int32_t row = (int32_t)((at.z - work->tile.z * size_units) / quad_units);
    for (int32_t corner = 0; corner < 4; corner++) {
        const int32_t x = column + corner % 2, z = row + corner / 2;
        if (terrane_ground_sample(work->ground, x, z) != terrane_ground_sample(work->base_ground, x, z)) {
            return true;
        }
    }
    return false;
}

/* What was placed may be a piece of a building, so it keeps its exact place. So does what stands where the ground was
 * changed, since it has not moved with it. */
static void note_base(void *context, const base_object *thing) {
    making *work = context;
    if (!is_gone(work, thing->id)) {
        contend(work, thing, id_source_of(thing->id) == ID_GENERATED && !is_on_changed_ground(work, thing->position));
    }
}

static bool read_diffs(making *work, const world *w, const disk_view *view, problem *damage) {
    const horizon_visitor visitor = {work, wants, note_gone, note_came};
    bool whole = horizon_read_objects(w, view, work->tile, &visitor, damage);
    work->beyond_edge = true;
    for (int32_t z = -1; work->tile.level == 2 && z <= TERRANE_REGION_CELLS; z++) {
        const bool whole_row = z == -1 || z == TERRANE_REGION_CELLS;
        for (int32_t x = -1; x <= TERRANE_REGION_CELLS; x += whole_row ? 1 : TERRANE_REGION_CELLS + 1) {
            const terrane_tile column = {0, work->tile.x * TERRANE_REGION_CELLS + x,
                                         work->tile.z * TERRANE_REGION_CELLS + z};
            whole &= horizon_read_objects(w, view, column, &visitor, damage);
        }
    }
    return whole;
}

static terrane_far_list list_winners(making *work) {
    keep_to_budget(work);
    terrane_far_list list = {.count = work->contenders.count};
    if (list.count > 0) {
        list.items = memory_resize(NULL, list.count, sizeof *list.items);
        for (size_t i = 0; i < list.count; i++) {
            list.items[i] = work->contenders.items[i].object;
        }
        far_list_sort(&list);
    }
    return list;
}

static making making_begin(const content *base, const terrane_ground *ground, const terrane_ground *base_ground) {
    const terrane_tile tile = ground->tile;
    uint32_t kind_count;
    content_kinds(base, &kind_count);
    making work = {.base = base,
                   .tile = tile,
                   .ground = ground,
                   .base_ground = base_ground,
                   .budget = content_get_settings(base)->far_budget,
                   .sizes = memory_zeroed(kind_count, sizeof *work.sizes)};
    work.contenders.capacity = 2 * work.budget; /* Growing it costs more than pages that are never touched. */
    work.contenders.items = memory_resize(NULL, work.contenders.capacity, sizeof(contender));
    if (tile.level == 2) {
        work.gone = memory_zeroed(1, sizeof *work.gone);
        work.came = memory_zeroed(1, sizeof *work.came);
        work.gone->tile = work.came->tile = tile;
    }
    return work;
}

static void making_end(making *work) {
    id_map_free_with_values(&work->gone_slots);
    id_map_free(&work->gone_placed);
    array_free(&work->contenders);
    free(work->sizes);
    free(work->gone);
    free(work->came);
}

static void report_damage(far_tile *made, const problem *damage) {
    const terrane_tile tile = made->ground->tile;
    log_error("the level-%d tile at %d, %d is shown without a stored change: %s", tile.level, tile.x, tile.z,
              damage->text);
    made->damaged = true;
}

/* Returns the ground as it was, or NULL if that is no different. A damaged change leaves the rest good. */
static terrane_ground *add_earthworks(const disk_view *view, far_tile *made) {
    const size_t side = (size_t)terrane_tile_quads(made->ground->tile.level) + 3, size = side * side * sizeof(int32_t);
    terrane_ground *before = terrane_ground_create(made->ground->tile);
    memcpy(before->heights, made->ground->heights, size);
    problem damage;
    if (!horizon_add_earthworks(view, made->ground, &damage)) {
        report_damage(made, &damage);
    }
    if (memcmp(before->heights, made->ground->heights, size) != 0) {
        return before;
    }
    terrane_ground_destroy(before);
    return NULL;
}

static bool read_contents(const world *w, const disk_view *view, far_tile *made, problem *why) {
    terrane_ground *base_ground = add_earthworks(view, made);
    making work = making_begin(world_content(w), made->ground, base_ground);
    problem damage;
    if (!read_diffs(&work, w, view, &damage)) {
        report_damage(made, &damage);
    }
    const bool sound =
        far_content_objects(work.base, work.tile, note_base, &work, why) &&
        (work.tile.level < 2 || far_content_cover(work.base, made->ground, work.gone, work.came, &made->cover, why));
    made->objects = list_winners(&work);
    making_end(&work);
    terrane_ground_destroy(base_ground);
    return sound;
}

bool far_tile_make(const world *w, const disk_view *view, terrane_tile tile, far_tile *tile_out, problem *why) {
    assert(tile.level == 1 || tile.level == 2);
    *tile_out = (far_tile){.ground = terrane_ground_create(tile)};
    if (content_ground(world_content(w), tile_out->ground, why) && read_contents(w, view, tile_out, why)) {
        return true;
    }
    far_tile_free(tile_out);
    return false;
}

void far_tile_free(far_tile *tile) {
    terrane_ground_destroy(tile->ground);
    terrane_far_list_free(&tile->objects);
    *tile = (far_tile){0};
}
