/* The slow timer. Every few seconds it reads the stored timers that are due, a page at a time, and brings their cells
 * into memory without ground. There they run as any others do, and the cells are freed again. The next page waits until
 * the last has run, so neither memory nor a tick's work grows with how much is due. */
#include "log.h"
#include "world_private.h"

#define SWEEP_EVERY_TICKS (5 * TERRANE_TICK_HZ)
#define SWEEP_PAGE 128
#define WORK_PER_CELL 40 /* Taking in a wooded cell and freeing it again. */

typedef struct {
    int64_t due_us;
    terrane_id id;
    cell_key key;
    cell *held;
} timer_entry;

typedef struct sweep {
    disk_read read;
    world *w;
    bool reading, under_way;
    uint64_t next_tick;
    int64_t until_us, done_until_us;

    /* The worker's while it is reading. */
    record_key from;
    timer_entry page[SWEEP_PAGE];
    size_t count;
    bool has_more;
} sweep;

static bool visit_entry(void *context, const disk_record *record) {
    sweep *slow = context;
    if (record->damaged || record->key.size != 2 * sizeof(uint64_t) || record->value.size != sizeof(cell_key)) {
        log_error("an entry of the timer index is damaged; its timer runs when its cell is next used");
        return true;
    }
    const timer_entry entry = {.due_us = (int64_t)bytes_read_big(record->key.data, sizeof(int64_t)),
                               .id = bytes_read_big(record->key.data + sizeof(int64_t), sizeof(terrane_id)),
                               .key = bytes_read_big(record->value.data, sizeof(cell_key))};
    if (entry.due_us > slow->until_us) {
        return false;
    }
    if (slow->count == SWEEP_PAGE) {
        slow->has_more = true;
        slow->from = record_key_of_pair((uint64_t)entry.due_us, entry.id);
        return false;
    }
    slow->page[slow->count++] = entry;
    return true;
}

static void run(disk_read *read, const disk_view *view) {
    sweep *slow = (sweep *)read;
    const record_key from = slow->from;
    slow->has_more = false;
    if (!view->scan(view->context, DISK_TIMERS, record_key_slice(&from), visit_entry, slow)) {
        log_error("the timer index cannot be read");
    }
}

static void done(disk_read *read) {
    sweep *slow = (sweep *)read;
    world *w = slow->w;
    w->reads_under_way--;
    slow->reading = false;
    for (size_t i = 0; i < slow->count; i++) {
        cell *held = slow->page[i].held = cells_hold(&w->cells, slow->page[i].key);
        w->jobs.timer_budget -= held->status[CELL_OBJECTS] == PART_ABSENT ? WORK_PER_CELL : 0;
        loading_request(w, held, CELL_OBJECTS);
    }
}

/* An entry is stale if its object was set aside, or the content now gives its reset another delay. */
static void mend_entry(world *w, const timer_entry *entry) {
    const object *thing = id_map_get(&w->cells.objects, entry->id);
    const bool as_stored = entry->held->status[CELL_OBJECTS] == PART_PRESENT && entry->held->last_batch == 0;
    if (as_stored && (thing == NULL || state_stored_due_us(&thing->state) != entry->due_us)) {
        ledger_delete(&w->book, DISK_TIMERS, record_key_of_pair((uint64_t)entry->due_us, entry->id));
        if (thing != NULL) {
            filing_timer_entry(w, thing);
        }
    }
}

static bool finish_page(sweep *slow) {
    for (; slow->count > 0; slow->count--) {
        const timer_entry *entry = &slow->page[slow->count - 1];
        if (entry->held->status[CELL_OBJECTS] == PART_LOADING) {
            return false;
        }
        mend_entry(slow->w, entry);
        cells_release(&slow->w->cells, entry->held);
    }
    return true;
}

static void read_page(sweep *slow) {
    slow->reading = true;
    world_read(slow->w, &slow->read);
}

void sweep_step(sweep *slow, int64_t needed_until_us) {
    world *w = slow->w;
    if (slow->reading || !finish_page(slow) || w->stopping || ledger_failure(&w->book) != NULL) {
        return;
    }
    if (slow->under_way && slow->has_more) {
        if (w->jobs.timer_budget > 0 && timers_have_run_until(w, slow->until_us)) {
            read_page(slow);
        }
        return;
    }
    if (slow->under_way) {
        slow->under_way = false;
        slow->done_until_us = slow->until_us;
    }
    if (w->clock.tick >= slow->next_tick || needed_until_us > slow->done_until_us) {
        slow->under_way = true;
        slow->next_tick = w->clock.tick + SWEEP_EVERY_TICKS;
        slow->until_us = w->clock.now_us;
        slow->from = (record_key){0};
        read_page(slow);
    }
}

int64_t sweep_done_until_us(const sweep *slow) {
    return slow->done_until_us;
}

sweep *sweep_create(world *w) {
    sweep *slow = memory_zeroed(1, sizeof *slow);
    slow->read = (disk_read){.run = run, .done = done};
    slow->w = w;
    slow->done_until_us = -1;
    return slow;
}

void sweep_destroy(sweep *slow) {
    free(slow);
}
