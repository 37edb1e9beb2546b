#include "orphans.h"

#include <inttypes.h>
#include <stdio.h>

#include "batch.h"
#include "world_private.h"

/* Names */

typedef struct {
    char text[32];
} name_key;

static slice name_key_of(terrane_id id, name_key *room) {
    snprintf(room->text, sizeof room->text, "placed/%" PRIu64, id);
    return slice_of_text(room->text);
}

bool orphan_name_read(const disk_view *view, terrane_id id, orphan_name *name_out) {
    disk_record stored;
    unpacker reader = {0};
    msgpack_object root;
    const bool found = id_source_of(id) == ID_PLACED &&
                       disk_find(view, DISK_META, name_key_of(id, &(name_key){0}), &stored) && !stored.damaged &&
                       unpack(&reader, stored.value, &root) &&
                       unpack_text(&root, name_out->text, sizeof name_out->text);
    unpacker_free(&reader);
    return found;
}

void orphan_name_put(buffer *batch, terrane_id id, const char *name) {
    buffer packed = {0};
    pack_text(&packed, name);
    batch_put(batch, DISK_META, name_key_of(id, &(name_key){0}), buffer_slice(&packed));
    buffer_free(&packed);
}

void orphan_name_delete(buffer *batch, terrane_id id) {
    batch_delete(batch, DISK_META, name_key_of(id, &(name_key){0}));
}

/* Listing */

typedef struct {
    const world *w;
    const disk_view *view;
    orphan_visitor *visit;
    void *context;
    unpacker reader;
} orphan_scan;

static const char *find_name(const orphan_scan *scan, terrane_id id, orphan_name *room) {
    if (orphan_name_read(scan->view, id, room)) {
        return room->text;
    }
    base_object base;
    return id_source_of(id) == ID_PLACED && content_object(scan->w->base, id, &base, &(problem){0}) ? base.name : NULL;
}

static bool visit_listed(void *context, const disk_record *stored) {
    orphan_scan *scan = context;
    loose_record orphan;
    orphan_name room;
    if (!loose_record_read(&scan->w->names, &scan->reader, DISK_ORPHANS, stored, &orphan)) {
        return true;
    }
    const bool goes_on =
        orphan.is_marker || scan->visit(scan->context, stored->key, &orphan, find_name(scan, orphan.place.id, &room));
    loose_record_free(&orphan);
    return goes_on;
}

bool orphans_scan(const world *w, const disk_view *view, slice from, orphan_visitor *visit, void *context) {
    orphan_scan scan = {.w = w, .view = view, .visit = visit, .context = context};
    const bool read = view->scan(view->context, DISK_ORPHANS, from, visit_listed, &scan);
    unpacker_free(&scan.reader);
    return read;
}
