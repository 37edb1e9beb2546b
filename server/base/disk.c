#include "disk.h"

#include <assert.h>

const char *disk_table_name(disk_table table) {
    static const char *const names[DISK_TABLE_COUNT] = {
        [DISK_META] = "meta",       [DISK_DIFFS] = "diffs",           [DISK_TRAVELLERS] = "travellers",
        [DISK_PLAYERS] = "players", [DISK_LOCATIONS] = "locations",   [DISK_TIMERS] = "timers",
        [DISK_INDEX] = "index",     [DISK_REGIONS] = "regions",       [DISK_ORPHANS] = "orphans",
        [DISK_VALUES] = "values",   [DISK_GROUND] = "ground",         [DISK_LOGINS] = "logins",
        [DISK_BANS] = "bans",       [DISK_JOURNAL] = "journal",       [DISK_EVENTS] = "events",
        [DISK_CALLS] = "calls",     [DISK_CALL_ORDER] = "call_order", [DISK_ZONE] = "zone",
    };
    assert(table < DISK_TABLE_COUNT && names[table] != NULL);
    return names[table];
}

typedef struct {
    slice prefix;
    disk_visitor *visit;
    void *context;
} prefix_scan;

static bool visit_while_prefixed(void *context, const disk_record *record) {
    const prefix_scan *scan = context;
    return slice_starts_with(record->key, scan->prefix) && scan->visit(scan->context, record);
}

bool disk_scan_prefix(const disk_view *view, disk_table table, slice prefix, disk_visitor *visit, void *context) {
    prefix_scan scan = {.prefix = prefix, .visit = visit, .context = context};
    return view->scan(view->context, table, prefix, visit_while_prefixed, &scan);
}

typedef struct {
    slice key;
    disk_record *found;
    bool exists;
} key_search;

static bool take_if_equal(void *context, const disk_record *record) {
    key_search *search = context;
    search->exists = slice_equal(record->key, search->key);
    if (search->exists) {
        *search->found = (disk_record){.value = record->value, .damaged = record->damaged};
    }
    return false;
}

bool disk_find(const disk_view *view, disk_table table, slice key, disk_record *record_out) {
    key_search search = {.key = key, .found = record_out};
    return view->scan(view->context, table, key, take_if_equal, &search) && search.exists;
}

static bool note_record(void *context, const disk_record *record) {
    (void)record;
    *(bool *)context = true;
    return false;
}

bool disk_has_records(const disk_view *view, disk_table table) {
    bool found = false;
    view->scan(view->context, table, (slice){0}, note_record, &found);
    return found;
}
