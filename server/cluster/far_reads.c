/* Far tiles over other zones. Before a worker makes one, their owners are asked for the records under it, and the
 * worker reads those as if they were on this disk. Without an answer it shows the base, and is made again later. */
#include "batch.h"
#include "border_parts.h"
#include "far_tile.h"
#include "renaming.h"

#define PATIENCE_TICKS (5 * TERRANE_TICK_HZ)
#define COLUMN_KEY_BYTES 6

static column_range columns_under(terrane_tile tile) {
    const int32_t side = terrane_tile_size_m(tile.level) / TERRANE_CELL_M;
    return (column_range){{tile.x * side - 1, tile.z * side - 1}, {(tile.x + 1) * side, (tile.z + 1) * side}};
}

/* Asking */

typedef struct {
    neighbour *keeper;
    bool is_answered;
    buffer records; /* A batch, in key order within each table. */
} far_part;

typedef struct far_read {
    disk_read read;
    border *b;
    disk_read *wrapped;
    int64_t number;
    uint64_t give_up_tick;
    ARRAY(far_part) parts;

    /* The worker's. */
    const disk_view *own_view;
    buffer numbered;
} far_read;

static void scan_part(far_read *self, const far_part *part, disk_table table, slice from, disk_visitor *visit,
                      void *context) {
    slice rest = buffer_slice(&part->records);
    for (batch_write write; batch_next(&rest, &write);) {
        if (write.table != table || slice_compare(write.key, from) < 0) {
            continue;
        }
        self->numbered.size = 0;
        const bool is_known = table == DISK_GROUND || renaming_number(&self->b->w->names, write.value, &self->numbered);
        const disk_record record = {.key = write.key,
                                    .value = table == DISK_GROUND ? write.value : buffer_slice(&self->numbered)};
        if (is_known && !visit(context, &record)) {
            return;
        }
    }
}

/* Each scan for a tile stays within the region where it starts. */
static bool scan(void *context, disk_table table, slice from, disk_visitor *visit, void *visit_context) {
    far_read *self = context;
    uint8_t start[COLUMN_KEY_BYTES] = {0};
    for (size_t i = 0; i < from.size && i < sizeof start; i++) {
        start[i] = from.data[i];
    }
    const terrane_column column = cell_key_corner(record_key_read_column((slice){start, sizeof start}));
    for (size_t i = 0; (table == DISK_DIFFS || table == DISK_GROUND) && i < self->parts.count; i++) {
        if (column_range_holds(zones_get(self->b->zones, self->parts.items[i].keeper->zone)->area, column)) {
            scan_part(self, &self->parts.items[i], table, from, visit, visit_context);
            return true;
        }
    }
    return self->own_view->scan(self->own_view->context, table, from, visit, visit_context);
}

static void run_wrapped(disk_read *read, const disk_view *view) {
    far_read *self = (far_read *)read;
    self->own_view = view;
    self->wrapped->run(self->wrapped, &(disk_view){self, scan});
}

static void finish_wrapped(disk_read *read) {
    far_read *self = (far_read *)read;
    disk_read *wrapped = self->wrapped;
    for (size_t i = 0; i < self->parts.count; i++) {
        buffer_free(&self->parts.items[i].records);
    }
    array_free(&self->parts);
    buffer_free(&self->numbered);
    free(self);
    wrapped->done(wrapped);
}

static void ask(const far_read *self, neighbour *keeper) {
    buffer *out = border_item(keeper, ITEM_FAR_ASK, 4);
    pack_integer(out, self->number);
    pack_tile(out, *self->wrapped->far_tile);
}

static bool waits(const far_read *self) {
    const border *b = self->b;
    for (size_t i = 0; i < self->parts.count && !b->stopping && b->w->clock.tick < self->give_up_tick; i++) {
        if (!self->parts.items[i].is_answered && border_is_up(b, self->parts.items[i].keeper)) {
            return true;
        }
    }
    return false;
}

void far_reads_tick(border *b) {
    for (size_t i = b->far_reads.count; i-- > 0;) {
        far_read *self = b->far_reads.items[i];
        if (waits(self)) {
            continue;
        }
        for (size_t k = 0; k < self->parts.count; k++) {
            self->parts.items[k].keeper->far_is_stale |= !self->parts.items[k].is_answered;
        }
        array_swap_remove(&b->far_reads, i);
        b->storage.read(b->storage.context, &self->read);
    }
}

void far_reads_read(void *context, disk_read *read) {
    border *b = context;
    far_read asking = {.read = {.run = run_wrapped, .done = finish_wrapped}, .b = b, .wrapped = read};
    FOR_EACH_NEIGHBOUR(other, b) {
        if (read->far_tile != NULL &&
            column_ranges_meet(zones_get(b->zones, other->zone)->area, columns_under(*read->far_tile))) {
            array_push(&asking.parts, (far_part){.keeper = other});
        }
    }
    if (asking.parts.count == 0) {
        b->storage.read(b->storage.context, read);
        return;
    }
    asking.number = ++b->last_number;
    asking.give_up_tick = b->w->clock.tick + PATIENCE_TICKS;
    for (size_t i = 0; i < asking.parts.count; i++) {
        ask(&asking, asking.parts.items[i].keeper);
    }
    array_push(&b->far_reads, memory_copy(&asking, sizeof asking));
    far_reads_tick(b);
}

static far_part *unanswered_part(const far_read *self, const neighbour *keeper) {
    for (size_t i = 0; i < self->parts.count; i++) {
        if (self->parts.items[i].keeper == keeper && !self->parts.items[i].is_answered) {
            return &self->parts.items[i];
        }
    }
    return NULL;
}

void far_reads_renew(border *b, neighbour *other) {
    other->far_is_stale = true;
    for (size_t i = 0; i < b->far_reads.count; i++) {
        if (unanswered_part(b->far_reads.items[i], other) != NULL) {
            ask(b->far_reads.items[i], other);
        }
    }
}

void far_reads_take_records(border *b, neighbour *from, field_reader *in) {
    const int64_t number = fields_integer(in, 1, INT64_MAX);
    const slice records = fields_binary(in);
    for (size_t i = 0; in->ok && i < b->far_reads.count; i++) {
        far_part *part = b->far_reads.items[i]->number == number ? unanswered_part(b->far_reads.items[i], from) : NULL;
        if (part != NULL && batch_is_sound(records)) {
            buffer_append(&part->records, records.data, records.size);
            part->is_answered = true;
        }
    }
    far_reads_tick(b);
}

/* Answering */

typedef struct {
    disk_read read;
    border *b;
    neighbour *asker;
    int64_t number;
    terrane_tile tile;

    disk_table table;
    unpacker reader;
    buffer spelt, records;
} far_answer;

static bool shows_from_afar(far_answer *self, slice value) {
    const world *w = self->b->w;
    record_parts record;
    const kind *of = record_split(&w->names, &self->reader, value, &record)
                         ? content_find_kind(w->base, record.kind_name, NULL)
                         : NULL;
    return of != NULL && far_tile_minds(of, self->tile.level);
}

static bool add_record(void *context, const disk_record *record) {
    far_answer *self = context;
    self->spelt.size = 0;
    if (self->table == DISK_GROUND && !record->damaged) {
        batch_put(&self->records, DISK_GROUND, record->key, record->value);
    } else if (self->table == DISK_DIFFS && shows_from_afar(self, record->value) &&
               renaming_spell_out_place(&self->b->w->names, record->value, &self->spelt)) {
        batch_put(&self->records, DISK_DIFFS, record->key, buffer_slice(&self->spelt));
    }
    return true;
}

static int compare_keys(const void *a, const void *b) {
    return (*(const cell_key *)a > *(const cell_key *)b) - (*(const cell_key *)a < *(const cell_key *)b);
}

static void read_records(disk_read *read, const disk_view *view) {
    far_answer *self = (far_answer *)read;
    const column_range under = columns_under(self->tile);
    ARRAY(cell_key) keys = {0};
    for (terrane_column column = under.first; column.x <= under.last.x; column.x++) {
        for (column.z = under.first.z; column.z <= under.last.z; column.z++) {
            array_push(&keys, cell_key_of_column(column));
        }
    }
    if (keys.count > 0) {
        qsort(keys.items, keys.count, sizeof(cell_key), compare_keys);
    }
    for (size_t i = 0; i < 2 * keys.count; i++) {
        self->table = i < keys.count ? DISK_DIFFS : DISK_GROUND;
        const record_key prefix = record_key_prefix(keys.items[i % keys.count]);
        disk_scan_prefix(view, self->table, record_key_slice(&prefix), add_record, self);
    }
    array_free(&keys);
}

static void send_records(disk_read *read) {
    far_answer *self = (far_answer *)read;
    self->b->w->reads_under_way--;
    buffer *out = border_item(self->asker, ITEM_FAR_RECORDS, 2);
    pack_integer(out, self->number);
    pack_binary(out, buffer_slice(&self->records));
    unpacker_free(&self->reader);
    buffer_free(&self->spelt);
    buffer_free(&self->records);
    free(self);
}

void far_reads_take_ask(border *b, neighbour *from, field_reader *in) {
    far_answer answer = {.read = {.run = read_records, .done = send_records}, .b = b, .asker = from};
    answer.number = fields_integer(in, 1, INT64_MAX);
    answer.tile = fields_tile(in);
    if (in->ok) {
        world_read(b->w, &((far_answer *)memory_copy(&answer, sizeof answer))->read);
    }
}
