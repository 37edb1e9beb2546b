/* The tick of everything but players that has a body or thinks. It happens only where somebody watches. */
#include "bodies.h"
#include "txn_private.h"

typedef struct {
    world *w;
    terrane_id id;
} errand;

static void think(void *context, txn *tx) {
    const errand *task = context;
    const object *thing = id_map_get(&task->w->cells.objects, task->id);
    if (thing != NULL && thing->place != NULL && txn_admit(tx, thing)) {
        task->w->rules.hook(task->w->rules.context, tx, &(world_hook){.type = HOOK_THINK, .subject = thing});
    }
}

static void store_steps(void *context, txn *tx) {
    const errand *task = context;
    const object *thing = id_map_get(&task->w->cells.objects, task->id);
    if (thing != NULL && object_has_unstored_steps(thing)) {
        txn_store_steps(tx, thing);
    }
}

/* The object may have gone meanwhile, or gone and been loaded again. */
static motion *finish_errand(errand *task) {
    const object *thing = id_map_get(&task->w->cells.objects, task->id);
    free(task);
    return thing != NULL ? thing->moving : NULL;
}

static void thought(void *context, const char *refusal) {
    (void)refusal; /* The rules have logged a failure, and it thinks again soon. */
    motion *moving = finish_errand(context);
    if (moving != NULL) {
        moving->thinking = false;
    }
}

static void stored(void *context, const char *refusal) {
    (void)refusal; /* Its cell is full or the disk is failing: it tries again in a second. */
    motion *moving = finish_errand(context);
    if (moving != NULL) {
        moving->storing = false;
    }
}

static void start_errand(world *w, const object *thing, job_def def) {
    def.context = memory_copy(&(errand){w, thing->base.id}, sizeof(errand));
    def.in_background = true;
    jobs_submit(w, def);
}

static bool is_driven(const world *w, const object *thing) {
    const object *driver = id_map_get(&w->cells.objects, thing->moving->drive.driver);
    return driver != NULL && driver->state.online && driver->state.parent.id == thing->base.id;
}

static void move(world *w, object *thing) {
    if (!is_driven(w, thing) && bodies_surroundings(w, thing) != NULL) {
        const terrane_move_def def = bodies_move_def(w, thing);
        (thing->moving->drive.aim.type != GOAL_NONE ? steering_step : bodies_drift)(w, thing, &def);
    }
}

void creatures_tick(world *w, object *thing) {
    const kind *of = thing->base.kind;
    motion *moving = thing->moving;
    if (of->body != NULL && thing->account == NULL && thing->state.parent.id == 0 && !object_is_traveller(thing)) {
        move(w, thing);
    }
    if (ledger_failure(&w->book) != NULL) {
        return;
    }
    if (of->think_ticks > 0 && !moving->thinking && bodies_is_turn(w, thing, of->think_ticks) &&
        cell_is_loaded(thing->place)) {
        moving->thinking = true;
        start_errand(w, thing, (job_def){.run = think, .done = thought});
    }
    if (!moving->storing && object_has_unstored_steps(thing) && bodies_is_turn(w, thing, TERRANE_TICK_HZ)) {
        moving->storing = true;
        start_errand(w, thing, (job_def){.run = store_steps, .done = stored});
    }
}

void creatures_store_all(world *w) {
    for (size_t i = 0; i < w->cells.lively.count; i++) {
        if (object_has_unstored_steps(w->cells.lively.items[i])) {
            start_errand(w, w->cells.lively.items[i], (job_def){.run = store_steps, .done = stored});
        }
    }
}
