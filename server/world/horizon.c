#include "horizon.h"

#include <inttypes.h>

#include "record.h"
#include "world_private.h"

bool horizon_add_earthworks(const disk_view *view, terrane_ground *ground, problem *why) {
    return earthworks_read(view, ground, NULL, why);
}

static bool stands_still(const kind *of) {
    return of->body == NULL && of->route == NULL;
}

typedef struct {
    const world *w;
    const horizon_visitor *visitor;
    unpacker reader;
    problem *why;
    bool failed;
} object_scan;

static bool read_record(object_scan *scan, cell_key key, terrane_id id, const record_parts *record) {
    const horizon_visitor *visitor = scan->visitor;
    const msgpack_object *const *parts = record->parts;
    const bool absent = parts[PART_DESTROYED] != NULL || parts[PART_AWAY] != NULL || parts[PART_PARENT] != NULL;
    if (!absent && parts[PART_POSITION] == NULL && parts[PART_ROTATION] == NULL) {
        return true;
    }
    const kind *of = content_find_kind(scan->w->base, record->kind_name, NULL);
    if (of == NULL || !stands_still(of) || !visitor->wants(visitor->context, of)) {
        return true;
    }
    base_object thing = {.id = id, .kind = of, .scale = SCALE_ONE};
    if (id_source_of(id) != ID_BUILT) {
        if (!content_object(scan->w->base, id, &thing, scan->why) || thing.kind != of) {
            return true; /* An orphan. */
        }
        if (cell_key_for(of, thing.position) == key) {
            visitor->gone(visitor->context, &thing);
        }
    }
    pose at = {thing.position, thing.rotation};
    if (!absent) {
        if (!record_apply_pose(record, key, &at)) {
            return false;
        }
        thing.position = at.position;
        thing.rotation = at.rotation;
        visitor->came(visitor->context, &thing);
    }
    return true;
}

static bool visit_record(void *context, const disk_record *stored) {
    object_scan *scan = context;
    const bool has_id = stored->key.size >= sizeof(terrane_id);
    const terrane_id id = has_id ? bytes_read_big(stored->key.data + stored->key.size - sizeof id, sizeof id) : 0;
    record_parts record;
    if (!has_id || stored->damaged || !record_split(&scan->w->names, &scan->reader, stored->value, &record) ||
        !read_record(scan, record_key_read_column(stored->key), id, &record)) {
        scan->failed = !problem_set(scan->why, "the record of object %" PRIu64 " is damaged", id);
    }
    return true;
}

static void scan_prefix(const disk_view *view, record_key prefix, object_scan *scan) {
    if (!disk_scan_prefix(view, DISK_DIFFS, record_key_slice(&prefix), visit_record, scan)) {
        scan->failed = !problem_set(scan->why, "the table of diffs cannot be read");
    }
}

bool horizon_read_objects(const world *w, const disk_view *view, terrane_tile tile, const horizon_visitor *visitor,
                          problem *why) {
    object_scan scan = {.w = w, .visitor = visitor, .why = why};
    const int32_t cells = terrane_tile_size_m(tile.level) / TERRANE_CELL_M;
    if (cells == TERRANE_REGION_CELLS) {
        scan_prefix(view, region_key_of(tile.x, tile.z), &scan);
    }
    for (int32_t i = 0; cells < TERRANE_REGION_CELLS && i < cells * cells; i++) {
        const terrane_column column = {tile.x * cells + i / cells, tile.z * cells + i % cells};
        scan_prefix(view, record_key_prefix(cell_key_of_column(column)), &scan);
    }
    unpacker_free(&scan.reader);
    return !scan.failed;
}

static void note_presence(world *w, const kind *of, const object_state *state) {
    const horizon_change change = {of, terrane_position_column(state->rest.position), ledger_open_batch(&w->book)};
    array_push(&w->horizon_changes, change);
    w->header_unsaved = true; /* So that this batch is committed, even if the change came to no write. */
}

static bool shows(const object_state *state) {
    return state != NULL && !state->destroyed && state->parent.id == 0;
}

void horizon_note_change(world *w, const object *thing, const object_state *before) {
    const object_state *after = &thing->state;
    if (!stands_still(thing->base.kind) || (shows(before) && shows(after) && pose_equal(before->rest, after->rest))) {
        return;
    }
    if (shows(before)) {
        note_presence(w, thing->base.kind, before);
    }
    if (shows(after)) {
        note_presence(w, thing->base.kind, after);
    }
}

void horizon_forget_changes(world *w) {
    for (size_t i = 0; i < w->ground_changes.count; i++) {
        free(w->ground_changes.items[i].heights);
    }
    array_free(&w->ground_changes);
    array_free(&w->horizon_changes);
}

const horizon_change *horizon_changes(const world *w, size_t *count_out) {
    *count_out = w->horizon_changes.count;
    return w->horizon_changes.items;
}

const ground_change *horizon_ground_changes(const world *w, size_t *count_out) {
    *count_out = w->ground_changes.count;
    return w->ground_changes.items;
}

uint64_t horizon_durable_batch(const world *w) {
    return w->book.progress.durable;
}
