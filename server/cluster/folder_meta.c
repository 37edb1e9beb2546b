#include "folder_meta.h"

#include "batch.h"

typedef struct {
    folder_meta *meta;
    unpacker reader;
    bool has_header, has_names, is_damaged;
} meta_scan;

static bool visit_record(void *context, const disk_record *record) {
    meta_scan *scan = context;
    msgpack_object root;
    problem ignored;
    const bool is_sound = unpack(&scan->reader, record->value, &root);
    if (slice_equal(record->key, slice_of_text("world"))) {
        scan->has_header = is_sound && world_header_unpack(&root, &scan->meta->header, &ignored);
    } else if (slice_equal(record->key, slice_of_text("names"))) {
        scan->has_names = is_sound && names_unpack(&scan->meta->names, &root);
    } else if (slice_equal(record->key, slice_of_text("indexed"))) {
        buffer_append(&scan->meta->indexed, record->value.data, record->value.size);
    } else {
        scan->is_damaged |= record->damaged;
        batch_put(&scan->meta->others, DISK_META, record->key, record->value);
    }
    return true;
}

bool folder_meta_read(folder_meta *meta, const disk_view *view, const content *base, problem *why) {
    *meta = (folder_meta){0};
    meta_scan scan = {.meta = meta};
    const bool is_read = view->scan(view->context, DISK_META, (slice){0}, visit_record, &scan);
    unpacker_free(&scan.reader);
    if (!is_read || scan.is_damaged || !scan.has_header || !scan.has_names) {
        return problem_set(why, "it has never been served, or its table 'meta' is damaged");
    }
    return meta->header.is_wiped || (uint64_t)meta->header.seed == content_get_settings(base)->seed ||
           problem_set(why, "it was made with another seed than this world has");
}

void folder_meta_write(const folder_meta *meta, buffer *batch) {
    buffer value = {0};
    world_header_pack(&meta->header, &value);
    batch_put(batch, DISK_META, slice_of_text("world"), buffer_slice(&value));
    value.size = 0;
    names_pack(&meta->names, &value);
    batch_put(batch, DISK_META, slice_of_text("names"), buffer_slice(&value));
    if (meta->indexed.size > 0) {
        batch_put(batch, DISK_META, slice_of_text("indexed"), buffer_slice(&meta->indexed));
    }
    buffer_append(batch, meta->others.data, meta->others.size);
    buffer_free(&value);
}

void folder_meta_free(folder_meta *meta) {
    names_free(&meta->names);
    buffer_free(&meta->indexed);
    buffer_free(&meta->others);
}
