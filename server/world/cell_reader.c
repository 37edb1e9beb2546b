#include "cell_reader.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const content *base;
    const name_table *names;
    cell_key key;
    bool reading_orphans;
    base_object_list natives; /* The base objects whose home this is, by id. */
    id_map recorded;          /* The ids that a record accounts for. */
    unpacker unpacked;
    cell_contents *contents;
    problem *why;
    bool failed;
} cell_reader;

static record_key orphan_prefix(cell_key key, record_key rest) {
    record_key prefixed = {.bytes = {(uint8_t)cell_key_table(key)}, .size = 1 + rest.size};
    memcpy(prefixed.bytes + 1, rest.bytes, rest.size);
    return prefixed;
}

record_key orphan_key_of(cell_key key, terrane_id id, uint32_t kind_number) {
    record_key whole = orphan_prefix(key, record_key_of(key, id));
    bytes_write_big(whole.bytes + whole.size, kind_number, KIND_NUMBER_BYTES);
    whole.size += KIND_NUMBER_BYTES;
    return whole;
}

static int compare_ids(const void *a, const void *b) {
    const terrane_id first = ((const base_object *)a)->id, second = ((const base_object *)b)->id;
    return (first > second) - (first < second);
}

static bool read_natives(cell_reader *reader) {
    const terrane_column corner = cell_key_corner(reader->key);
    bool read = true;
    if (cell_key_layer(reader->key) == CELL_COLUMN) {
        read = content_column_objects(reader->base, corner, &reader->natives, reader->why);
    } else if (cell_key_layer(reader->key) == CELL_DISTRICT) {
        read = content_district_travellers(reader->base, corner.x / DISTRICT_CELLS, corner.z / DISTRICT_CELLS,
                                           &reader->natives, reader->why);
    }
    if (reader->natives.count > 0) {
        qsort(reader->natives.items, reader->natives.count, sizeof(base_object), compare_ids);
    }
    return read;
}

static const base_object *find_native(const cell_reader *reader, terrane_id id) {
    if (reader->natives.count == 0) {
        return NULL;
    }
    return bsearch(&(base_object){.id = id}, reader->natives.items, reader->natives.count, sizeof(base_object),
                   compare_ids);
}

/* What the content has under the record's id. The kind is NULL if it has nothing. */
static bool find_base(cell_reader *reader, terrane_id id, const record_parts *record, base_object *base_out) {
    const id_source source = id_source_of(id);
    const base_object *native = find_native(reader, id);
    /* Only a record with a position or a parent can be of a base object that has moved here from another cell. */
    const bool moved_here = record->parts[PART_POSITION] != NULL || record->parts[PART_PARENT] != NULL;
    *base_out = (base_object){0};
    if (source == ID_BUILT || source == ID_PLAYER) {
        *base_out = (base_object){
            .id = id, .kind = content_find_kind(reader->base, record->kind_name, NULL), .scale = SCALE_ONE};
    } else if (native != NULL) {
        *base_out = *native;
    } else if (moved_here && !content_object(reader->base, id, base_out, reader->why)) {
        return false;
    }
    return true;
}

static bool add_object(cell_reader *reader, const base_object *base, const record_parts *record, slice value) {
    object *thing = object_create(base);
    array_push(&reader->contents->objects, thing);
    thing->stored_bytes = (uint32_t)value.size;
    thing->weight_bytes = thing->account == NULL ? thing->stored_bytes : 0;
    return record_apply(reader->names, record, reader->key, thing);
}

static void add_stray(cell_reader *reader, terrane_id id, const record_parts *record, slice value, bool replaced) {
    stray_record stray = {.id = id,
                          .kind_number = record->kind_number,
                          .is_marker = record->parts[PART_AWAY] != NULL,
                          .returns = reader->reading_orphans,
                          .replaced = replaced};
    buffer_append(&stray.value, value.data, value.size);
    array_push(&reader->contents->strays, stray);
}

static bool read_record(cell_reader *reader, const disk_record *stored) {
    const size_t tail_bytes = sizeof(terrane_id) + (reader->reading_orphans ? KIND_NUMBER_BYTES : 0);
    if (stored->key.size < tail_bytes) {
        return problem_set(reader->why, "a record has a malformed key");
    }
    const terrane_id id = bytes_read_big(stored->key.data + stored->key.size - tail_bytes, sizeof id);
    record_parts record;
    if (stored->damaged || !record_split(reader->names, &reader->unpacked, stored->value, &record)) {
        return problem_set(reader->why, "the record of object %" PRIu64 " is damaged", id);
    }
    base_object base;
    if (!find_base(reader, id, &record, &base)) {
        return false;
    }
    const bool replaced = base.kind != NULL && strcmp(base.kind->name, record.kind_name) != 0;
    const bool applies = base.kind != NULL && !replaced && id_map_get(&reader->recorded, id) == NULL;
    if (applies == reader->reading_orphans) {
        add_stray(reader, id, &record, stored->value, replaced);
    }
    if (!applies) {
        return true;
    }
    id_map_put(&reader->recorded, id, reader);
    return record.parts[PART_AWAY] != NULL || add_object(reader, &base, &record, stored->value) ||
           problem_set(reader->why, "the record of object %" PRIu64 " is malformed", id);
}

static bool visit_record(void *context, const disk_record *stored) {
    cell_reader *reader = context;
    reader->failed = !read_record(reader, stored);
    return !reader->failed;
}

static bool read_table(cell_reader *reader, const disk_view *view, disk_table table, record_key prefix) {
    reader->reading_orphans = table == DISK_ORPHANS;
    if (!disk_scan_prefix(view, table, record_key_slice(&prefix), visit_record, reader)) {
        return problem_set(reader->why, "the table '%s' cannot be read", disk_table_name(table));
    }
    return !reader->failed;
}

static void add_untouched_natives(cell_reader *reader) {
    base_object *natives = reader->natives.items;
    size_t count = 0;
    for (size_t i = 0; i < reader->natives.count; i++) {
        if (id_map_get(&reader->recorded, natives[i].id) == NULL) {
            natives[count++] = natives[i];
        }
    }
    object_array *objects = &reader->contents->objects;
    const size_t total = objects->count + count;
    object *things = total > 0 ? object_create_block(objects->items, objects->count, natives, count) : NULL;
    objects->count = 0;
    for (size_t i = 0; i < total; i++) {
        array_push(objects, &things[i]);
    }
}

bool cell_read(const content *base, const name_table *names, const disk_view *view, cell_key key,
               cell_contents *contents_out, problem *why) {
    cell_reader reader = {.base = base, .names = names, .key = key, .contents = contents_out, .why = why};
    const record_key prefix = record_key_prefix(key);
    const bool read = read_natives(&reader) && read_table(&reader, view, cell_key_table(key), prefix) &&
                      read_table(&reader, view, DISK_ORPHANS, orphan_prefix(key, prefix));
    if (read) {
        add_untouched_natives(&reader);
    } else {
        cell_contents_free(contents_out);
    }
    array_free(&reader.natives);
    id_map_free(&reader.recorded);
    unpacker_free(&reader.unpacked);
    return read;
}

void cell_contents_free(cell_contents *contents) {
    for (size_t i = 0; i < contents->objects.count; i++) {
        object_destroy(contents->objects.items[i]);
    }
    for (size_t i = 0; i < contents->strays.count; i++) {
        buffer_free(&contents->strays.items[i].value);
    }
    array_free(&contents->objects);
    array_free(&contents->strays);
}
