/* How a place differs from the base: `region cells`, `diffs` and `diff`. */
#include "describe.h"
#include "json_line.h"
#include "private/rate.h"
#include "region_records.h"
#include "request.h"
#include "resolve.h"

typedef struct {
    admin_read scan;
    terrane_column region;
    struct {
        int64_t records, bytes;
    } cells[TERRANE_REGION_CELLS][TERRANE_REGION_CELLS];
} cell_census;

static void count_record(void *context, region_record record) {
    cell_census *census = context;
    const int32_t x = record.column.x - census->region.x * TERRANE_REGION_CELLS;
    const int32_t z = record.column.z - census->region.z * TERRANE_REGION_CELLS;
    census->cells[x][z].records++;
    census->cells[x][z].bytes += (int64_t)record.bytes;
}

static bool count_cells(admin_read *scan, const disk_view *view) {
    cell_census *census = (cell_census *)scan;
    return region_records_scan(view, census->region.x, census->region.z, count_record, census);
}

static void reply_with_cells(admin_read *scan, const char *refusal) {
    cell_census *census = (cell_census *)scan;
    json_t *rows = json_array();
    for (int32_t x = 0; x < TERRANE_REGION_CELLS; x++) {
        for (int32_t z = 0; z < TERRANE_REGION_CELLS; z++) {
            if (census->cells[x][z].records > 0) {
                json_array_append_new(rows,
                                      json_pack("{si si sI sI}", "cx", census->region.x * TERRANE_REGION_CELLS + x,
                                                "cz", census->region.z * TERRANE_REGION_CELLS + z, "records",
                                                (json_int_t)census->cells[x][z].records, "diff_bytes",
                                                (json_int_t)census->cells[x][z].bytes));
            }
        }
    }
    admin_reply(scan->request, "cells", rows);
    admin_finish(scan->request, refusal);
    free(census);
}

void admin_region_cells(admin_request *request) {
    cell_census *census = memory_zeroed(1, sizeof *census);
    census->scan = (admin_read){.request = request, .run = count_cells, .done = reply_with_cells};
    census->region = admin_column(request);
    admin_read_stored(&census->scan);
}

static const char *change_of(const object *thing) {
    if (!object_base(thing)) {
        return "built";
    }
    if (object_is_destroyed(thing)) {
        return "destroyed";
    }
    return object_is_stored(thing) ? "changed" : "none";
}

void admin_diffs(admin_request *request, txn *tx) {
    object_list changed = {0};
    if (txn_cell_stored(tx, admin_column(request), &changed) && admin_take_page(request, tx, &changed)) {
        json_t *rows = json_array();
        for (size_t i = 0; i < changed.count; i++) {
            const object *thing = changed.items[i];
            json_array_append_new(rows, json_pack("{so ss ss so}", "id", describe_id(object_id(thing)), "kind",
                                                  object_kind(thing)->name, "change", change_of(thing), "pos",
                                                  describe_position(object_pose(thing).position)));
        }
        txn_charge(tx, 2 * (uint32_t)changed.count);
        admin_reply(request, "diffs", rows);
    }
    array_free(&changed);
}

static json_t *describe_fields(pose at, json_t *props) {
    return json_pack("{so so so}", "pos", describe_position(at.position), "rot", describe_rotation(at.rotation),
                     "props", props);
}

static json_t *describe_base(const txn *tx, const object *thing) {
    const base_object *base = object_base(thing);
    if (!base) {
        return json_null();
    }
    json_t *props = json_object();
    for (const prop *declared = base->kind->props; declared < base->kind->props + base->kind->prop_count; declared++) {
        const terrane_value first = base->props ? base->props[declared->index] : declared->initial;
        const bool is_timed = declared->rate.period_us > 0;
        json_object_set_new(
            props, declared->name,
            describe_prop(declared, is_timed ? rate_apply(&declared->rate, first, 0, txn_now_us(tx)) : first));
    }
    return describe_fields((pose){base->position, base->rotation}, props);
}

static void drop_equal(json_t *fields, const json_t *base) {
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe(fields, next, key, value) {
        if (json_equal(value, json_object_get(base, key))) {
            json_object_del(fields, key);
        }
    }
}

static json_t *describe_diff(const txn *tx, const object *thing, const json_t *base) {
    json_t *props = describe_props(tx, thing), *timers = describe_timers(thing);
    drop_equal(props, json_object_get(base, "props"));
    json_t *diff = describe_fields(object_rest(thing), props);
    drop_equal(diff, base);
    if (json_object_size(props) == 0) {
        json_object_del(diff, "props");
    }
    if (object_parent(thing).id != 0) {
        json_object_set_new(diff, "parent", describe_id(object_parent(thing).id));
    }
    if (json_array_size(timers) > 0) {
        json_object_set(diff, "timers", timers);
    }
    if (object_is_destroyed(thing)) {
        json_object_set_new(diff, "destroyed", json_true());
    }
    json_decref(timers);
    return diff;
}

void admin_diff(admin_request *request, txn *tx) {
    const object *thing = resolve_object_destroyed_too(tx, request->arguments[0].word);
    pose at;
    if (!thing || !txn_pose(tx, thing, &at)) {
        return;
    }
    json_t *base = describe_base(tx, thing);
    admin_reply(request, "id", describe_id(object_id(thing)));
    admin_reply(request, "kind", json_line_text(object_kind(thing)->name));
    admin_reply(request, "name", object_name(thing) ? json_line_text(object_name(thing)) : json_null());
    admin_reply(request, "pos", describe_position(at.position));
    admin_reply(request, "change", json_string(change_of(thing)));
    admin_reply(request, "base", base);
    admin_reply(request, "diff", describe_diff(tx, thing, base));
}
