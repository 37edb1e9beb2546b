#include "placed_builder.h"

#include <string.h>
#include <xxhash.h>

#include "field.h"
#include "wire/pack.h"

/* Where a name was given. */
typedef struct {
    terrane_id id;
    uint64_t name_at;
    uint32_t file;
    int32_t line;
} origin;

placed_builder placed_builder_open(draft *world, bool in_files) {
    placed_builder builder = {.world = world,
                              .index = spool_open(in_files),
                              .rows = spool_open(in_files),
                              .entries = spool_open(in_files),
                              .origins = spool_open(in_files)};
    spool_append(&builder.index, &(placed_header){0}, sizeof(placed_header));
    return builder;
}

/* Packs those that differ from their initial value, if there are any. */
static void add_props(placed_builder *builder, const placed_object *placed) {
    const kind *of = placed->object.kind;
    uint32_t differing[KIND_MAX_PROPS], count = 0;
    for (uint32_t i = 0; i < of->prop_count; i++) {
        if (placed->props_given >> i & 1 && !terrane_value_equal(placed->props[i], of->props[i].initial)) {
            differing[count++] = i;
        }
    }
    builder->packed.size = 0;
    if (count > 0) {
        pack_array(&builder->packed, 2 * (size_t)count);
    }
    for (const uint32_t *i = differing; i < differing + count; i++) {
        pack_integer(&builder->packed, *i);
        pack_value(&builder->packed, placed->props[*i]);
        if (of->props[*i].indexed) {
            const placed_entry entry = {placed_entry_key(of->props[*i].name, placed->props[*i]), placed->object.id};
            spool_append(&builder->entries, &entry, sizeof entry);
        }
    }
    if (count > 0) {
        uint8_t size[sizeof(uint32_t)];
        bytes_write_big(size, builder->packed.size, sizeof size);
        spool_append(&builder->index, size, sizeof size);
        spool_append(&builder->index, builder->packed.data, builder->packed.size);
    }
}

void placed_builder_add(placed_builder *builder, const declaration *call, const placed_object *placed) {
    const base_object *object = &placed->object;
    const size_t count = builder->origins.size / sizeof(origin);
    if (count == PLACED_MAX_OBJECTS) {
        field_blame(field_root(builder->world, call), "a world has at most %d placed objects", PLACED_MAX_OBJECTS);
        return;
    }
    const origin from = {object->id, builder->index.size, (uint32_t)call->file, call->line};
    spool_append(&builder->origins, &from, sizeof from);
    spool_append(&builder->index, object->name, strlen(object->name) + 1);
    if (!object->kind) {
        return;
    }
    add_props(builder, placed);
    if (builder->packed.size > PLACED_MAX_PROPS_BYTES) {
        field_blame(field_root(builder->world, call), "its props take %zu bytes, and the limit is %d",
                    builder->packed.size, PLACED_MAX_PROPS_BYTES);
    }
    const placed_row row = {.id = object->id,
                            .units = terrane_position_units(object->position),
                            .kind_index = (uint16_t)object->kind->index,
                            .yaw = object->rotation.yaw,
                            .scale = object->scale,
                            .on_ground = placed->on_ground,
                            .has_props = builder->packed.size > 0,
                            .group = placed_group(object->kind, object->position),
                            .name_at = from.name_at};
    spool_append(&builder->rows, &row, sizeof row);
    builder->meaning += XXH64(builder->packed.data, builder->packed.size, XXH64(&row, offsetof(placed_row, group), 0));
}

/* Sorting */

static int compare_pairs(uint64_t a_first, uint64_t b_first, uint64_t a_second, uint64_t b_second) {
    return a_first != b_first ? (a_first > b_first) - (a_first < b_first)
                              : (a_second > b_second) - (a_second < b_second);
}

static int compare_origins(const void *left, const void *right) {
    const origin *a = left, *b = right;
    return compare_pairs(a->id, b->id, a->name_at, b->name_at);
}

static int compare_rows(const void *left, const void *right) {
    const placed_row *a = left, *b = right;
    return compare_pairs(a->group, b->group, a->id, b->id);
}

static int compare_entries(const void *left, const void *right) {
    const placed_entry *a = left, *b = right;
    return compare_pairs(a->key, b->key, a->id, b->id);
}

static int compare_row_ids(const void *left, const void *right, void *context) {
    const placed_row *rows = context;
    return compare_pairs(rows[*(const uint32_t *)left].id, rows[*(const uint32_t *)right].id, 0, 0);
}

/* Returns how many there are. */
static size_t sort(spool *items, size_t item_size, int (*compare)(const void *, const void *)) {
    if (items->size > 0) {
        qsort(items->data, items->size / item_size, item_size, compare);
    }
    return items->size / item_size;
}

/* Mistakes */

static const char *name_of(const placed_builder *builder, const origin *from) {
    return (const char *)builder->index.data + from->name_at;
}

static declaration call_at(const placed_builder *builder, const origin *from) {
    return (declaration){.verb = VERB_PLACE, .name = name_of(builder, from), .file = from->file, .line = from->line};
}

static void check_names(placed_builder *builder) {
    const size_t count = sort(&builder->origins, sizeof(origin), compare_origins);
    const origin *origins = (const origin *)builder->origins.data, *first = origins;
    for (size_t i = 1; i < count; i++) {
        if (origins[i].id != first->id) {
            first = &origins[i];
            continue;
        }
        const declaration call = call_at(builder, &origins[i]);
        if (strcmp(call.name, name_of(builder, first)) == 0) {
            field_blame(field_root(builder->world, &call), "is already declared at %s:%d; rename or remove one",
                        builder->world->files.items[first->file].path, first->line);
        } else {
            field_blame(field_root(builder->world, &call), "has the same id as '%s'; rename one",
                        name_of(builder, first));
        }
    }
}

static void check_crowds(placed_builder *builder) {
    const size_t count = sort(&builder->rows, sizeof(placed_row), compare_rows);
    const placed_row *rows = (const placed_row *)builder->rows.data;
    for (size_t i = 1, first = 0; i < count; i++) {
        first = rows[i].group == rows[first].group ? first : i;
        if (i - first == PLACED_MAX_IN_COLUMN) {
            const origin wanted = {.id = rows[i].id, .name_at = rows[i].name_at};
            const declaration call =
                call_at(builder, bsearch(&wanted, builder->origins.data, builder->origins.size / sizeof wanted,
                                         sizeof wanted, compare_origins));
            field_blame(field_root(builder->world, &call),
                        "more than %d objects are placed in its cell of %d m, or travellers in its district",
                        PLACED_MAX_IN_COLUMN, TERRANE_CELL_M);
        }
    }
}

static bool has_room(placed_builder *builder) {
    const spool *all[] = {&builder->index, &builder->rows, &builder->entries, &builder->origins};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        if (all[i]->error != 0) {
            draft_blame(builder->world, 0, 1, "cannot index the placed objects: %s; TMPDIR says where that is done",
                        strerror(all[i]->error));
            return false;
        }
    }
    return true;
}

static void join_parts(placed_builder *builder, placed_header *header) {
    spool *index = &builder->index;
    spool_append(index, &(uint64_t){0}, -index->size % sizeof(uint64_t));
    header->rows_at = index->size;
    header->row_count = builder->rows.size / sizeof(placed_row);
    header->entry_count = sort(&builder->entries, sizeof(placed_entry), compare_entries);
    spool_append(index, builder->rows.data, builder->rows.size);
    spool_append(index, builder->entries.data, builder->entries.size);
    const size_t numbers_at = index->size;
    for (uint32_t number = 0; number < header->row_count; number++) {
        spool_append(index, &number, sizeof number);
    }
    if (index->error == 0) {
        qsort_r(index->data + numbers_at, header->row_count, sizeof(uint32_t), compare_row_ids, builder->rows.data);
    }
}

void placed_builder_finish(placed_builder *builder, uint64_t sources, int64_t collider_reach_units, placed_set *set) {
    placed_header header = {.format = PLACED_FORMAT,
                            .sources = sources,
                            .meaning = builder->meaning,
                            .collider_reach_units = collider_reach_units};
    if (has_room(builder)) {
        check_names(builder);
        check_crowds(builder);
    }
    spool_close(&builder->origins);
    if (builder->world->mistake_count == 0) {
        join_parts(builder, &header);
    }
    if (builder->world->mistake_count == 0 && has_room(builder)) {
        placed_header *first = memcpy(builder->index.data, &header, sizeof header);
        first->checksum = placed_checksum((slice){builder->index.data, builder->index.size});
        set->bytes.size = builder->index.size;
        set->bytes.data = spool_take(&builder->index);
    }
    spool_close(&builder->index);
    spool_close(&builder->rows);
    spool_close(&builder->entries);
    buffer_free(&builder->packed);
}
