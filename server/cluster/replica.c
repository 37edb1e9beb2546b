/* What following and owning share: the mark, and reading the folder a page at a time. */
#include "replica.h"

#include "batch.h"
#include "wire/fields.h"
#include "zone_table.h"

typedef struct {
    disk_read read;
    buffer mark;
    bool is_readable, has_data;
} mark_read;

static void read_mark(disk_read *read, const disk_view *view) {
    mark_read *reading = (mark_read *)read;
    const record_key key = zone_key(ZONE_KEY_MARK, 0, 0);
    disk_record found = {0};
    disk_find(view, DISK_ZONE, record_key_slice(&key), &found);
    buffer_append(&reading->mark, found.value.data, found.value.size);
    reading->is_readable = !found.damaged;
    reading->has_data = disk_has_records(view, DISK_META);
}

static bool unpack_mark(slice packed, stream_mark *mark) {
    unpacker reader = {0};
    msgpack_object root;
    field_reader in = fields_of(unpack(&reader, packed, &root) ? &root : NULL);
    mark->lineage = (uint64_t)fields_integer(&in, INT64_MIN, INT64_MAX);
    mark->last = (uint64_t)fields_integer(&in, 0, INT64_MAX);
    mark->hash = (uint64_t)fields_integer(&in, INT64_MIN, INT64_MAX);
    mark->snapshot_bytes = (uint64_t)fields_integer(&in, 0, INT64_MAX);
    mark->is_whole = fields_flag(&in);
    unpacker_free(&reader);
    return in.ok;
}

bool replica_open(replica *self, problem *why) {
    mark_read reading = {.read.run = read_mark};
    database_read(self->db, &reading.read);
    const bool has_mark = reading.mark.size > 0;
    const bool is_sound = reading.is_readable && (!has_mark || unpack_mark(buffer_slice(&reading.mark), &self->mark));
    buffer_free(&reading.mark);
    if (!is_sound) {
        return problem_set(why, "the data in '%s' is damaged; start on an empty folder, which is rebuilt",
                           self->folder);
    }
    return has_mark || !reading.has_data ||
           problem_set(why,
                       "'%s' holds a single server's data; bring that into the cluster with terrane-server split, and "
                       "start on an empty folder",
                       self->folder);
}

void replica_close(replica *self) {
    buffer_free(&self->partial.payload);
    buffer_free(&self->writer.payload);
    buffer_free(&self->cursor.next_key);
}

bool replica_store(replica *self, const buffer *batches, size_t count, problem *why) {
    buffer mark = {0};
    pack_array(&mark, 5);
    pack_integer(&mark, (int64_t)self->mark.lineage);
    pack_integer(&mark, (int64_t)self->mark.last);
    pack_integer(&mark, (int64_t)self->mark.hash);
    pack_integer(&mark, (int64_t)self->mark.snapshot_bytes);
    pack_flag(&mark, self->mark.is_whole);
    buffer *all = memory_zeroed(count + 1, sizeof *all);
    for (size_t i = 0; i < count; i++) {
        all[i] = batches[i];
    }
    const record_key key = zone_key(ZONE_KEY_MARK, 0, 0);
    batch_put(&all[count], DISK_ZONE, record_key_slice(&key), buffer_slice(&mark));
    const bool stored = database_commit(self->db, all, count + 1, why);
    buffer_free(&all[count]);
    buffer_free(&mark);
    free(all);
    return stored;
}

typedef struct {
    disk_read read;
    table_cursor *cursor;
    size_t until_size;
    record_writer *write;
    buffer *batch;
    buffer stopped_at;
    bool is_sound;
} page_read;

static bool visit_record(void *context, const disk_record *record) {
    page_read *page = context;
    if (page->batch->size >= page->until_size) {
        buffer_append(&page->stopped_at, record->key.data, record->key.size);
        return false;
    }
    if (page->cursor->table != DISK_ZONE || record->key.data[0] != ZONE_KEY_MARK) {
        page->is_sound &= !record->damaged;
        page->write(page->batch, page->cursor->table, record);
    }
    return true;
}

static void read_page(disk_read *read, const disk_view *view) {
    page_read *page = (page_read *)read;
    for (table_cursor *at = page->cursor; at->table < DISK_TABLE_COUNT; at->table++) {
        page->is_sound &= view->scan(view->context, at->table, buffer_slice(&at->next_key), visit_record, page);
        buffer_free(&at->next_key);
        if (page->stopped_at.size > 0) {
            at->next_key = page->stopped_at;
            return;
        }
    }
}

bool replica_read_page(const replica *self, table_cursor *cursor, size_t bytes, record_writer *write, buffer *batch) {
    page_read page = {.read.run = read_page,
                      .cursor = cursor,
                      .until_size = batch->size + bytes,
                      .write = write,
                      .batch = batch,
                      .is_sound = true};
    database_read(self->db, &page.read);
    return page.is_sound;
}
