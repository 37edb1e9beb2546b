#include "annal.h"

#include "batch.h"
#include "world_private.h"

#define MAX_CUT_AT_ONCE 4096
#define RETRY_MS 1000

disk_table annal_table(annal_name name) {
    static const disk_table tables[ANNAL_COUNT] = {DISK_JOURNAL, DISK_EVENTS, DISK_CALL_ORDER};
    return tables[name];
}

bool annal_read_key(slice key, int64_t *number_out, int64_t *wall_ms_out) {
    if (key.size != ANNAL_KEY_BYTES) {
        return false;
    }
    *number_out = (int64_t)bytes_read_big(key.data, sizeof(int64_t));
    *wall_ms_out = (int64_t)bytes_read_big(key.data + sizeof(int64_t), sizeof(int64_t));
    return *number_out > 0 && *number_out <= ANNAL_MAX_NUMBER && *wall_ms_out >= 0 && *wall_ms_out <= ANNAL_MAX_NUMBER;
}

static int64_t stored_bytes(slice value) {
    return (int64_t)(ANNAL_KEY_BYTES + value.size + DISK_CHECKSUM_BYTES);
}

void annal_put(buffer *batch, annal_name name, annal_extent *extent, record_key key, slice value) {
    batch_put(batch, annal_table(name), record_key_slice(&key), value);
    extent->bytes += stored_bytes(value);
}

void annal_append(world *w, annal_name name, int64_t number, slice value) {
    const record_key key = record_key_of_pair((uint64_t)number, (uint64_t)world_wall_ms(w));
    annal_put(&w->book.batch, name, &w->annals[name].extent, key, value);
}

/* A worker finds what must go, and the loop adds the deletions to its batch. */
typedef struct {
    disk_read read;
    world *w;
    annal_name name;
    int64_t dropped, excess_bytes, expired_ms;

    buffer deletions;
    int64_t count, bytes;
    bool met_one_to_keep;
    int64_t kept_ms;
} cut;

static bool cut_record(void *context, const disk_record *record) {
    cut *self = context;
    int64_t number, wall_ms;
    if (!annal_read_key(record->key, &number, &wall_ms)) {
        return true;
    }
    if (self->bytes >= self->excess_bytes && wall_ms > self->expired_ms) {
        self->met_one_to_keep = true;
        self->kept_ms = wall_ms;
        return false;
    }
    batch_delete(&self->deletions, annal_table(self->name), record->key);
    if (self->name == ANNAL_CALLS && record->value.size > 0 && record->value.size <= DISK_MAX_KEY_BYTES) {
        batch_delete(&self->deletions, DISK_CALLS, record->value); /* Its records are the keys of that table. */
    }
    self->dropped = number;
    self->bytes += stored_bytes(record->value);
    return ++self->count < MAX_CUT_AT_ONCE;
}

static void find_cut(disk_read *read, const disk_view *view) {
    cut *self = (cut *)read;
    const record_key from = record_key_of_number((uint64_t)self->dropped + 1);
    view->scan(view->context, annal_table(self->name), record_key_slice(&from), cut_record, self);
}

static void make_cut(disk_read *read) {
    cut *self = (cut *)read;
    world *w = self->w;
    annal *log = &w->annals[self->name];
    if (self->count > 0) {
        buffer_append(&w->book.batch, self->deletions.data, self->deletions.size);
        log->extent.dropped = self->dropped;
        log->extent.bytes -= self->bytes;
    }
    if (self->met_one_to_keep) {
        log->look_at_ms = self->kept_ms + log->keep.max_age_ms;
    } else if (self->count < MAX_CUT_AT_ONCE) {
        log->look_at_ms = world_wall_ms(w) + RETRY_MS; /* The rest has not reached the disk. */
    }
    log->cutting = false;
    w->reads_under_way--;
    buffer_free(&self->deletions);
    free(self);
}

void annals_cut(world *w) {
    for (annal_name name = 0; name < ANNAL_COUNT && !w->stopping && ledger_failure(&w->book) == NULL; name++) {
        annal *log = &w->annals[name];
        const int64_t excess_bytes = log->extent.bytes - log->keep.max_bytes, now_ms = world_wall_ms(w);
        if (log->cutting || log->extent.bytes <= 0 || (excess_bytes <= 0 && now_ms < log->look_at_ms)) {
            continue;
        }
        log->cutting = true;
        const cut asked = {.read = {.run = find_cut, .done = make_cut},
                           .w = w,
                           .name = name,
                           .dropped = log->extent.dropped,
                           .excess_bytes = excess_bytes,
                           .expired_ms = now_ms - log->keep.max_age_ms};
        world_read(w, memory_copy(&asked, sizeof asked));
    }
}
