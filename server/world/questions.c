#include "questions.h"

#include <inttypes.h>
#include <string.h>

static bool visit_location(void *context, const disk_record *record) {
    question *asked = context;
    asked->failed = record->damaged || record->value.size != sizeof(cell_key);
    asked->location = asked->failed ? CELL_NONE : bytes_read_big(record->value.data, sizeof(cell_key));
    return false;
}

static void read_location(question *asked, const disk_view *view) {
    const record_key key = record_key_of_number(asked->subject);
    if (!disk_scan_prefix(view, DISK_LOCATIONS, record_key_slice(&key), visit_location, asked) || asked->failed) {
        asked->failed = !problem_set(&asked->why, "the location of object %" PRIu64 " is damaged", asked->subject);
    } else if (asked->location == CELL_NONE && id_source_of(asked->subject) != ID_BUILT) {
        base_object base;
        asked->failed = !content_object(asked->w->base, asked->subject, &base, &asked->why);
        if (!asked->failed && base.kind != NULL) {
            asked->location = cell_key_for(base.kind, base.position);
        }
    }
}

typedef struct {
    record_key prefix;
    size_t limit;
    id_list *ids;
} index_scan;

/* An entry is all key, so one whose checksum is wrong still serves: the object itself has the last word. */
static bool visit_entry(void *context, const disk_record *record) {
    const index_scan *scan = context;
    if (record->key.size != 2 * sizeof(uint64_t) || !slice_starts_with(record->key, record_key_slice(&scan->prefix))) {
        return false;
    }
    array_push(scan->ids, bytes_read_big(record->key.data + sizeof(uint64_t), sizeof(terrane_id)));
    return scan->ids->count < scan->limit;
}

bool index_read(const disk_view *view, uint64_t index_key, terrane_id after_id, size_t limit, id_list *ids_out) {
    index_scan scan = {.prefix = record_key_of_number(index_key), .limit = limit, .ids = ids_out};
    const record_key from = record_key_of_pair(index_key, after_id + 1);
    return view->scan(view->context, DISK_INDEX, record_key_slice(&from), visit_entry, &scan);
}

static void run(disk_read *read, const disk_view *view) {
    question *asked = (question *)read;
    if (!asked->is_lookup) {
        read_location(asked, view);
    } else if (!index_read(view, asked->subject, asked->after_id, asked->limit, &asked->ids)) {
        asked->failed = !problem_set(&asked->why, "the index cannot be read");
    }
}

static void done(disk_read *read) {
    question *asked = (question *)read;
    asked->answered = true;
    asked->w->reads_under_way--;
    jobs_fetched(asked->w, asked->asker);
}

static const question *ask(world *w, job *asker, bool is_lookup, uint64_t subject, terrane_id after_id, size_t limit) {
    for (size_t i = 0; i < asker->questions.count; i++) {
        const question *known = asker->questions.items[i];
        if (known->is_lookup == is_lookup && known->subject == subject && known->after_id == after_id) {
            return known->answered ? known : NULL;
        }
    }
    question *asked = memory_zeroed(1, sizeof *asked);
    *asked = (question){.read = {.run = run, .done = done},
                        .w = w,
                        .asker = asker,
                        .is_lookup = is_lookup,
                        .subject = subject,
                        .after_id = after_id,
                        .limit = limit};
    for (size_t i = 0; is_lookup && i < w->index_additions.count; i++) {
        if (w->index_additions.items[i].key == subject) {
            array_push(&asked->added_ids, w->index_additions.items[i].id);
        }
    }
    if (asker->questions.count == 0) {
        array_push(&w->askers, asker);
    }
    array_push(&asker->questions, asked);
    asker->fetches++;
    world_read(w, &asked->read);
    return NULL;
}

const question *questions_locate(world *w, job *asker, terrane_id id) {
    return ask(w, asker, false, id, 0, 0);
}

const question *questions_lookup(world *w, job *asker, uint64_t index_key, terrane_id after_id, size_t limit) {
    return ask(w, asker, true, index_key, after_id, limit);
}

cell_key question_location(const question *answered) {
    return answered->has_moved ? answered->moved_to : answered->location;
}

void questions_forget(world *w, job *asker) {
    for (size_t i = 0; asker->questions.count > 0 && i < w->askers.count; i++) {
        if (w->askers.items[i] == asker) {
            array_swap_remove(&w->askers, i);
        }
    }
    for (size_t i = 0; i < asker->questions.count; i++) {
        array_free(&asker->questions.items[i]->ids);
        array_free(&asker->questions.items[i]->added_ids);
        free(asker->questions.items[i]);
    }
    array_free(&asker->questions);
}

void questions_object_moved(world *w, terrane_id id, cell_key to) {
    for (size_t a = 0; a < w->askers.count; a++) {
        for (size_t q = 0; q < w->askers.items[a]->questions.count; q++) {
            question *open = w->askers.items[a]->questions.items[q];
            if (!open->is_lookup && open->subject == id) {
                open->has_moved = true;
                open->moved_to = to;
            }
        }
    }
}

void questions_index_grew(world *w, uint64_t index_key, terrane_id id) {
    array_push(&w->index_additions, (index_addition){index_key, id, ledger_open_batch(&w->book)});
    for (size_t a = 0; a < w->askers.count; a++) {
        for (size_t q = 0; q < w->askers.items[a]->questions.count; q++) {
            question *open = w->askers.items[a]->questions.items[q];
            if (open->is_lookup && open->subject == index_key) {
                array_push(&open->added_ids, id);
            }
        }
    }
}

void questions_prune(world *w) {
    size_t landed = 0;
    while (landed < w->index_additions.count && ledger_is_durable(&w->book, w->index_additions.items[landed].batch)) {
        landed++;
    }
    if (landed > 0) {
        w->index_additions.count -= landed;
        memmove(w->index_additions.items, w->index_additions.items + landed,
                w->index_additions.count * sizeof(index_addition));
    }
}
