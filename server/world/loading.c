/* Brings cells into memory on the disk's workers, and frees them when nobody needs them. */
#include <assert.h>
#include <inttypes.h>
#include <stdatomic.h>

#include "cell_reader.h"
#include "log.h"
#include "world_private.h"

typedef struct cell_load {
    disk_read read;
    world *w;
    cell *target;
    cell_key key;
    cell_part part;
    atomic_bool abandoned; /* Nobody wants it any more, so a worker that has not begun can skip it. */

    part_status outcome;
    cell_contents contents;
    terrane_ground *ground;
    earthworks *works;
    problem why;
} cell_load;

static void run(disk_read *read, const disk_view *view) {
    cell_load *load = (cell_load *)read;
    if (atomic_load(&load->abandoned)) {
        return;
    }
    bool sound;
    if (load->part == CELL_GROUND) {
        const terrane_column column = cell_key_corner(load->key);
        load->ground = terrane_ground_create((terrane_tile){0, column.x, column.z});
        sound = content_ground(load->w->base, load->ground, &load->why) &&
                earthworks_read(view, load->ground, &load->works, &load->why);
    } else {
        sound = cell_read(load->w->base, &load->w->names, view, load->key, &load->contents, &load->why);
    }
    load->outcome = sound ? PART_PRESENT : PART_DAMAGED;
}

static void refile_stray(world *w, cell *owner, const stray_record *stray) {
    const disk_table table = cell_key_table(owner->key);
    const record_key live = record_key_of(owner->key, stray->id);
    const record_key aside = orphan_key_of(owner->key, stray->id, stray->kind_number);
    const int64_t sign = stray->returns ? 1 : -1, counted = !stray->is_marker;
    const int64_t bytes = (int64_t)(live.size + stray->value.size + DISK_CHECKSUM_BYTES);

    ledger_put(&w->book, stray->returns ? table : DISK_ORPHANS, stray->returns ? live : aside,
               buffer_slice(&stray->value));
    ledger_delete(&w->book, stray->returns ? DISK_ORPHANS : table, stray->returns ? aside : live);
    ledger_count(&w->book, owner->key, (diff_counts){sign * counted, sign * bytes, -sign * counted});
    owner->last_batch = ledger_open_batch(&w->book);
    if (stray->is_marker) {
        return;
    }
    char place[64];
    cell_key_describe(owner->key, place, sizeof place);
    const char *kind_name = names_text(&w->names, stray->kind_number);
    object *returned = stray->returns ? id_map_get(&w->cells.objects, stray->id) : NULL;
    if (returned != NULL) {
        log_info("%s: %s %" PRIu64 " is in the world again, and has its diff back", place, kind_name, stray->id);
        filing_object_returned(w, returned);
    } else if (!stray->returns) {
        log_warning("%s: %s %" PRIu64 " is no longer in the world; its diff is set aside", place, kind_name, stray->id);
    }
    if (stray->replaced) {
        ledger_delete(&w->book, DISK_LOCATIONS, record_key_of_number(stray->id));
    }
}

static void install_objects(world *w, cell *owner, cell_contents *contents) {
    cells_prefetch_objects(&w->cells, &contents->objects);
    for (size_t i = 0; i < contents->objects.count; i++) {
        object *thing = contents->objects.items[i], *twin = id_map_get(&w->cells.objects, thing->base.id);
        if (twin != NULL && twin->reflected_from != 0) {
            cells_remove_object(&w->cells, twin);
        } else if (twin != NULL) {
            log_error("object %" PRIu64 " is in two cells; the second is left out", thing->base.id);
            object_destroy(thing);
            continue;
        }
        cells_add_object(&w->cells, owner, thing);
        cells_place_loaded(thing);
    }
    contents->objects.count = 0;
    w->cells.has_arrivals = true;
    for (size_t i = 0; i < owner->owned.count; i++) {
        if (cells_children_of(&w->cells, owner->owned.items[i]) != NULL) {
            cells_place(&w->cells, owner->owned.items[i]);
        }
    }
    for (size_t i = 0; i < contents->strays.count; i++) {
        refile_stray(w, owner, &contents->strays.items[i]);
    }
}

static void list_fence(world *w, const world_fence *fence) {
    for (size_t i = 0; i < w->fences.count; i++) {
        if (w->fences.items[i].key == fence->key) {
            return;
        }
    }
    if (w->fences.count < WORLD_MAX_FENCES) {
        array_push(&w->fences, *fence);
    }
}

const world_fence *world_fences(const world *w, size_t *count_out) {
    *count_out = w->fences.count;
    return w->fences.items;
}

static void fence_off(world *w, cell *damaged, const problem *why) {
    world_fence fence = {.key = damaged->key, .why = *why};
    cell_key_describe(damaged->key, fence.place, sizeof fence.place);
    list_fence(w, &fence);
    problem report;
    problem_set(&report, "%s is fenced off: %s", fence.place, why->text);
    log_error("%s", report.text);
    free(damaged->damage);
    damaged->damage = memory_copy_text(report.text);
}

void loading_finish(world *w, cell *target, cell_part part) {
    for (size_t i = 0; i < target->waiting[part].count; i++) {
        jobs_fetched(w, target->waiting[part].items[i]);
    }
    array_free(&target->waiting[part]);
    if (cell_is_loaded(target)) {
        travellers_wake(w, cell_key_corner(target->key));
    }
}

static void done(disk_read *read) {
    cell_load *load = (cell_load *)read;
    world *w = load->w;
    cell *target = load->target;
    const cell_part part = load->part;
    w->reads_under_way--;
    target->loads[part] = NULL;
    target->status[part] = load->outcome;
    if (load->outcome == PART_DAMAGED) {
        fence_off(w, target, &load->why);
        terrane_ground_destroy(load->ground);
    } else if (part == CELL_GROUND) {
        target->ground = load->ground;
        target->works = load->works;
    } else {
        install_objects(w, target, &load->contents);
    }
    cell_contents_free(&load->contents);
    free(load);

    if (target->status[part] == PART_ABSENT && target->holders > 0) {
        loading_request(w, target, part); /* It was wanted again just after the worker skipped it. */
        return;
    }
    loading_finish(w, target, part);
}

void loading_request(world *w, cell *wanted, cell_part part) {
    assert(wanted->holders > 0);
    if (wanted->is_abroad) {
        if (wanted->status[part] == PART_ABSENT) {
            wanted->status[CELL_OBJECTS] = wanted->status[CELL_GROUND] = PART_LOADING;
            w->border->fetch(w->border->context, wanted);
        }
    } else if (wanted->status[part] == PART_LOADING) {
        atomic_store(&wanted->loads[part]->abandoned, false);
    } else if (wanted->status[part] == PART_ABSENT) {
        cell_load *load = memory_zeroed(1, sizeof *load);
        load->read = (disk_read){.run = run, .done = done};
        load->w = w;
        load->target = wanted;
        load->key = wanted->key;
        load->part = part;
        wanted->loads[part] = load;
        wanted->status[part] = PART_LOADING;
        world_read(w, &load->read);
    }
}

static bool abandon_loads(cell *unused) {
    bool loading = false;
    for (size_t part = 0; part < CELL_PARTS; part++) {
        if (unused->loads[part] != NULL) {
            atomic_store(&unused->loads[part]->abandoned, true);
            loading = true;
        }
    }
    return loading;
}

static bool has_rider(const world *w, const object *thing) {
    const object_array *children = cells_children_of(&w->cells, thing);
    for (size_t i = 0; children != NULL && i < children->count; i++) {
        if (children->items[i]->state.online) {
            return true;
        }
    }
    return false;
}

static bool owns_something_in_use(const world *w, const cell *unused) {
    for (size_t i = 0; i < unused->owned.count; i++) {
        const object *thing = unused->owned.items[i];
        /* The sweep counts on this: no cell leaves memory with something due. */
        const bool is_due =
            thing->timer_running || (thing->schedule_slot != 0 && state_due_us(&thing->state) <= w->clock.now_us);
        if (thing->reflected_from == 0 &&
            (is_due || cell_is_loaded(thing->place) || object_has_unstored_steps(thing) || has_rider(w, thing))) {
            return true;
        }
    }
    return false;
}

/* Its owner is still the cell that it came from, so nothing would bring it along when this one is read again. */
static bool has_unstored_visitor(const cell *unused) {
    for (size_t i = 0; i < unused->standing.count; i++) {
        if (object_has_unstored_steps(unused->standing.items[i])) {
            return true;
        }
    }
    return false;
}

static bool is_stray_in(const cell *column, const object *thing) {
    return thing->owner != column && thing->base.kind->body != NULL && thing->account == NULL &&
           thing->state.parent.id == 0 && !object_is_traveller(thing);
}

/* At once, since a job may look for them before the next tick. */
static void send_strays_home(world *w, const cell *unused) {
    for (size_t i = unused->standing.count; i-- > 0;) {
        if (i < unused->standing.count && is_stray_in(unused, unused->standing.items[i])) { /* Its load goes too. */
            object *stray = unused->standing.items[i];
            stray->live = stray->state.rest;
            cells_place(&w->cells, stray);
        }
    }
}

void loading_evict(world *w) {
    cell_array *idle = &w->cells.idle;
    size_t kept = 0;
    for (size_t i = 0; i < idle->count; i++) {
        cell *candidate = idle->items[i];
        if (candidate->holders > 0) {
            candidate->idle = false;
        } else if (abandon_loads(candidate) || !ledger_is_durable(&w->book, candidate->last_batch) ||
                   owns_something_in_use(w, candidate) || has_unstored_visitor(candidate)) {
            idle->items[kept++] = candidate;
        } else {
            cells_prefetch_objects(&w->cells, &candidate->owned);
            send_strays_home(w, candidate);
            cells_evict(&w->cells, candidate);
        }
    }
    idle->count = kept;
}

void world_watch(world *w, terrane_column column) {
    cell *watched = cells_hold(&w->cells, cell_key_of_column(column));
    if (watched->watchers++ == 0) {
        loading_request(w, watched, CELL_GROUND);
        loading_request(w, watched, CELL_OBJECTS);
        travellers_watch(w, column, true);
    }
}

void world_unwatch(world *w, terrane_column column) {
    cell *watched = cells_find(&w->cells, cell_key_of_column(column));
    assert(watched != NULL && watched->watchers > 0);
    if (--watched->watchers == 0) {
        travellers_watch(w, column, false);
    }
    cells_release(&w->cells, watched);
}

bool world_get_cell(const world *w, terrane_column column, world_cell *cell_out) {
    const cell *found = cells_find(&w->cells, cell_key_of_column(column));
    if (!cell_is_loaded(found)) {
        return false;
    }
    *cell_out = (world_cell){.ground = found->ground,
                             .objects = (const object *const *)found->standing.items,
                             .object_count = found->standing.count};
    return true;
}
