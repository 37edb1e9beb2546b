/* Takes everything that has a body or thinks through one tick. Thousands do not fit the processor's cache, and waiting
 * for memory once cost more than the steps did. So they go by place, and each is fetched a few turns ahead. */
#include "bodies.h"
#include "mover/obstacles.h"

#define DISORDER_SHARE 8 /* They are sorted again when one in so many has come, gone or changed its cell. */

typedef struct {
    uint64_t place;
    object *thing;
} ranked_object;

static int compare_places(const void *left, const void *right) {
    const ranked_object *a = left, *b = right;
    if (a->place != b->place) {
        return a->place < b->place ? -1 : 1;
    }
    return (a->thing->base.id > b->thing->base.id) - (a->thing->base.id < b->thing->base.id);
}

static void sort_by_place(object_array *lively) {
    ranked_object *ranked = memory_resize(NULL, lively->count, sizeof *ranked);
    for (size_t i = 0; i < lively->count; i++) {
        const terrane_int3 at = lively->items[i]->live.position.cell;
        ranked[i] = (ranked_object){(uint64_t)(uint32_t)at.z << 32 | (uint32_t)at.x, lively->items[i]};
    }
    qsort(ranked, lively->count, sizeof *ranked, compare_places);
    for (size_t i = 0; i < lively->count; i++) {
        lively->items[i] = ranked[i].thing;
        lively->items[i]->moving->lively_slot = (uint32_t)i;
    }
    free(ranked);
}

static void prefetch_ground(const terrane_ground *ground, terrane_int3 offset) {
    const int64_t quad_units = TERRANE_LATTICE_M * TERRANE_UNITS_PER_M, side = TERRANE_CELL_M / TERRANE_LATTICE_M + 3;
    const int32_t *north = &ground->heights[(offset.z / quad_units + 1) * side + offset.x / quad_units + 1];
    __builtin_prefetch(ground);
    __builtin_prefetch(north);
    __builtin_prefetch(north + side);
}

/* Each depth reads only what the one before has fetched. */
#define DEPTHS 4
static inline void prefetch(const world *w, const object *thing, int depth) {
    if (depth == 0) {
        object_prefetch(thing, 0);
        return;
    }
    const cell *place = thing->place;
    if (place == NULL) {
        return;
    }
    if (depth == 1) {
        memory_prefetch(thing->moving, offsetof(motion, trail));
        memory_prefetch(&thing->moving->trail[(w->clock.tick - 1) % TRAIL_TICKS], sizeof(pose));
        memory_prefetch(place, sizeof *place);
    } else if (place->ground != NULL && place->obstacles != NULL) {
        obstacles_prefetch(place->obstacles, thing->live.position.offset.x, depth - 2);
        if (depth == 2) {
            prefetch_ground(place->ground, thing->live.position.offset);
        }
        if (thing->moving->login != NULL) {
            inputs_prefetch(thing->moving->login, depth - 2);
        }
    }
}

void parade_tick(world *w) {
    object_array *lively = &w->cells.lively;
    if (w->cells.disorder * DISORDER_SHARE > lively->count) {
        w->cells.disorder = 0;
        sort_by_place(lively);
    }
    for (size_t i = 0; i < lively->count; i++) {
        for (int depth = 0; depth < DEPTHS && i + DEPTHS < lively->count; depth++) {
            prefetch(w, lively->items[i + DEPTHS - (size_t)depth], depth);
        }
        object *thing = lively->items[i];
        bodies_record_trail(w, thing);
        if (thing->moving->login != NULL) {
            inputs_tick(w, thing->moving->login);
        }
        if (!thing->state.destroyed && !w->stopping && thing->reflected_from == 0) {
            creatures_tick(w, thing);
        }
    }
}
