/* Deletes orphans a page at a time. All markers go before any record: one that a crash left alone would hide its
 * object. */
#include <string.h>

#include "orphans.h"
#include "txn_private.h"

#define DROPS_PER_PAGE 128

typedef struct {
    record_key key;
    record_place place;
    terrane_id builder;
    bool has_location;
} doomed_record;

typedef struct {
    disk_read read;
    world *w;
    orphan_drop_def def;
    int64_t count;
    bool markers_are_gone;

    /* The worker's while it is reading. */
    const disk_view *view;
    record_key from;
    ARRAY(doomed_record) page;
    bool has_more, failed;
    unpacker reader;
} drop;

/* What was built keeps its location while it is an orphan, as does what is set aside as its cell is read. */
static bool has_location(const drop *self, record_place place) {
    const record_key id = record_key_of_number(place.id), owner = record_key_of_number(place.owner);
    const record_key live = record_key_of(place.owner, place.id);
    disk_record stored;
    return disk_find(self->view, DISK_LOCATIONS, record_key_slice(&id), &stored) &&
           slice_equal(stored.value, record_key_slice(&owner)) &&
           !disk_find(self->view, cell_key_table(place.owner), record_key_slice(&live), &stored);
}

static bool visit_doomed(void *context, const disk_record *stored) {
    drop *self = context;
    loose_record orphan;
    if (!loose_record_read(&self->w->names, &self->reader, DISK_ORPHANS, stored, &orphan)) {
        return true;
    }
    loose_record_free(&orphan);
    self->from.size = stored->key.size;
    memcpy(self->from.bytes, stored->key.data, stored->key.size);
    self->has_more = self->page.count == DROPS_PER_PAGE;
    if (!self->has_more && orphan.is_marker != self->markers_are_gone &&
        (self->def.id == 0 || self->def.id == orphan.place.id)) {
        array_push(&self->page,
                   (doomed_record){self->from, orphan.place, orphan.builder, has_location(self, orphan.place)});
    }
    return !self->has_more;
}

static void read_page(disk_read *read, const disk_view *view) {
    drop *self = (drop *)read;
    const record_key from = self->from;
    self->view = view;
    self->page.count = 0;
    self->has_more = false;
    self->failed = !view->scan(view->context, DISK_ORPHANS, record_key_slice(&from), visit_doomed, self);
}

static void delete_record(drop *self, const doomed_record *doomed) {
    ledger *book = &self->w->book;
    ledger_delete(book, DISK_ORPHANS, doomed->key);
    if (!self->markers_are_gone) {
        return;
    }
    ledger_count(book, doomed->place.owner, (diff_counts){.orphans = -1});
    orphan_name_delete(&book->batch, doomed->place.id);
    if (doomed->has_location) {
        ledger_delete(book, DISK_LOCATIONS, record_key_of_number(doomed->place.id));
    }
}

static void drop_page(void *context, txn *tx) {
    drop *self = context;
    if (self->failed) {
        txn_refuse(tx, "the orphans cannot be read; 'verify' says more");
    }
    if (!self->def.apply || self->page.count == 0 || !txn_may_change(tx)) {
        return;
    }
    for (size_t i = 0; i < self->page.count; i++) {
        quota_return(tx, &(object){.state.builder = self->page.items[i].builder});
    }
    for (size_t i = 0; txn_is_running(tx) && i < self->page.count; i++) {
        delete_record(self, &self->page.items[i]);
        tx->running->wrote = true;
    }
}

static void page_dropped(void *context, const char *refusal) {
    drop *self = context;
    self->count += self->markers_are_gone && refusal == NULL ? (int64_t)self->page.count : 0;
    const bool is_done = self->markers_are_gone && !self->has_more;
    if (refusal == NULL && !is_done && self->w->stopping) {
        refusal = "the server is stopping; the same command does the rest";
    }
    if (refusal != NULL || is_done) {
        self->w->is_dropping_orphans = false;
        self->def.done(self->def.context, self->count, refusal);
        array_free(&self->page);
        unpacker_free(&self->reader);
        free(self);
        return;
    }
    if (!self->has_more) {
        self->markers_are_gone = true;
        self->from = (record_key){0};
    }
    world_read(self->w, &self->read);
}

static void submit_page(drop *self) {
    world_submit(self->w, (world_job){.context = self, .run = drop_page, .done = page_dropped});
}

static void page_read(disk_read *read) {
    drop *self = (drop *)read;
    self->w->reads_under_way--;
    submit_page(self);
}

bool orphans_drop(world *w, orphan_drop_def def) {
    if (w->is_dropping_orphans) {
        return false;
    }
    w->is_dropping_orphans = true;
    const drop first = {.read = {.run = read_page, .done = page_read}, .w = w, .def = def, .has_more = true};
    submit_page(memory_copy(&first, sizeof first)); /* An empty one, which waits for earlier changes. */
    return true;
}
