/* Adds the stored objects to the index under props that have become indexed since they were stored.
 *
 * The meta record 'indexed' lists the props whose entries are complete. A prop leaves it with a start's first batch,
 * and joins it with the last batch of the scan, so a scan that is cut short is simply made again. Jobs wait meanwhile.
 */
#include <inttypes.h>

#include "batch.h"
#include "log.h"
#include "record.h"
#include "world_private.h"

#define RECORDS_PER_PAGE 4096
#define LOG_EVERY_PAGES 64

static const disk_table record_tables[] = {DISK_DIFFS, DISK_TRAVELLERS, DISK_PLAYERS};
static const record_key list_key = {"indexed", sizeof "indexed" - 1};

typedef struct reindex {
    disk_read read;
    world *w;
    uint32_t *missing; /* For each kind, a bit for each prop that is indexed and not listed. */
    bool reading;
    uint64_t last_batch, pages;

    /* The worker's while it is reading. */
    size_t table; /* In record_tables, or one past them at the end. */
    record_key from;
    size_t page_records;
    uint64_t records;
    bool has_more, failed;
    unpacker reader;
    buffer writes;
} reindex;

static bool is_missing(const reindex *scan, const kind *of, const prop *declared) {
    return (scan->missing[of->index] >> declared->index & 1) != 0;
}

/* The list */

static void strike_listed(reindex *scan, const msgpack_object *pair) {
    char kind_name[NAME_MAX_BYTES + 1], prop_name[NAME_MAX_BYTES + 1];
    if (!unpack_text(unpack_at(pair, 0), kind_name, sizeof kind_name) ||
        !unpack_text(unpack_at(pair, 1), prop_name, sizeof prop_name)) {
        return;
    }
    const kind *of = content_find_kind(scan->w->base, kind_name, NULL);
    const prop *declared = of != NULL ? kind_find_prop(of, prop_name, NULL) : NULL;
    if (declared != NULL) {
        scan->missing[of->index] &= ~(UINT32_C(1) << declared->index);
    }
}

/* A list that cannot be read is as good as none: the scan makes it anew. */
static bool visit_list(void *context, const disk_record *record) {
    reindex *scan = context;
    msgpack_object list;
    if (!record->damaged && unpack(&scan->reader, record->value, &list)) {
        for (size_t i = 0; unpack_at(&list, i) != NULL; i++) {
            strike_listed(scan, unpack_at(&list, i));
        }
    }
    return false;
}

static void read_list(disk_read *read, const disk_view *view) {
    disk_scan_prefix(view, DISK_META, record_key_slice(&list_key), visit_list, read);
}

static void write_list(const reindex *scan, bool complete) {
    world *w = scan->w;
    buffer pairs = {0};
    uint32_t kind_count, pair_count = 0;
    const kind *kinds = content_kinds(w->base, &kind_count);
    for (const kind *of = kinds; of < kinds + kind_count; of++) {
        for (uint32_t p = 0; p < of->prop_count; p++) {
            if (of->props[p].indexed && (complete || !is_missing(scan, of, &of->props[p]))) {
                pack_array(&pairs, 2);
                pack_text(&pairs, of->name);
                pack_text(&pairs, of->props[p].name);
                pair_count++;
            }
        }
    }
    w->scratch.size = 0;
    pack_array(&w->scratch, pair_count);
    buffer_append(&w->scratch, pairs.data, pairs.size);
    ledger_put(&w->book, DISK_META, list_key, buffer_slice(&w->scratch));
    buffer_free(&pairs);
}

/* The scan. It leaves out orphans, which are indexed when they return. */

static void add_entries(reindex *scan, const object *thing) {
    for (size_t i = 0; i < thing->state.field_count; i++) {
        const field *set = &thing->state.fields[i];
        if (set->declared != NULL && is_missing(scan, thing->base.kind, set->declared)) {
            const record_key key =
                record_key_of_pair(index_key_of_prop(set->declared->name, set->value), thing->base.id);
            batch_put(&scan->writes, DISK_INDEX, record_key_slice(&key), (slice){0});
        }
    }
}

/* False if it is damaged. */
static bool index_record(reindex *scan, terrane_id id, cell_key owner, const disk_record *stored) {
    record_parts record;
    if (stored->damaged || !record_split(&scan->w->names, &scan->reader, stored->value, &record)) {
        return false;
    }
    const kind *of = content_find_kind(scan->w->base, record.kind_name, NULL);
    if (of == NULL || scan->missing[of->index] == 0) {
        return true;
    }
    object *thing = object_create(&(base_object){.id = id, .kind = of});
    const bool sound = record_apply(&scan->w->names, &record, owner, thing);
    if (sound) {
        add_entries(scan, thing);
    }
    object_destroy(thing);
    return sound;
}

static bool visit_record(void *context, const disk_record *stored) {
    reindex *scan = context;
    cell_key owner;
    terrane_id id;
    if (!record_key_read(record_tables[scan->table], stored->key, &owner, &id)) {
        return true; /* Its cell is fenced off when it is read. */
    }
    if (scan->page_records++ == RECORDS_PER_PAGE) {
        scan->from = record_key_of(owner, id);
        scan->has_more = true;
        return false;
    }
    scan->records++;
    if (!index_record(scan, id, owner, stored)) {
        log_error("the record of object %" PRIu64 " is damaged, and is left out of the index", id);
    }
    return true;
}

static void read_page(disk_read *read, const disk_view *view) {
    reindex *scan = (reindex *)read;
    const record_key from = scan->from;
    scan->page_records = 0;
    scan->has_more = false;
    scan->failed = !view->scan(view->context, record_tables[scan->table], record_key_slice(&from), visit_record, scan);
}

static void store_page(disk_read *read) {
    reindex *scan = (reindex *)read;
    world *w = scan->w;
    w->reads_under_way--;
    scan->reading = false;
    if (scan->failed) {
        log_error(
            "the table '%s' cannot be read, so the index stays incomplete and lookups are refused until a restart",
            disk_table_name(record_tables[scan->table]));
        return;
    }
    buffer_append(&w->book.batch, scan->writes.data, scan->writes.size);
    scan->writes.size = 0;
    if (!scan->has_more) {
        scan->from = (record_key){0};
        scan->table++;
    }
    if (scan->table == COUNT_OF(record_tables)) {
        write_list(scan, true);
    } else if (++scan->pages % LOG_EVERY_PAGES == 0) {
        log_info("indexing: %" PRIu64 " records read; there are %" PRId64 " and the players'", scan->records,
                 w->book.counts.diffs);
    }
    filing_commit(w);
    scan->last_batch = filing_last_batch(w);
}

bool reindex_step(world *w) {
    reindex *scan = w->reindex;
    if (scan == NULL || w->stopping || (!scan->reading && scan->failed)) {
        return false;
    }
    if (scan->reading || !ledger_is_durable(&w->book, scan->last_batch)) {
        return true;
    }
    if (scan->table == COUNT_OF(record_tables)) {
        log_info("indexing is done: %" PRIu64 " records read", scan->records);
        reindex_free(w);
        return false;
    }
    scan->reading = true;
    world_read(w, &scan->read);
    return true;
}

static bool announce(const reindex *scan, const kind *kinds, uint32_t kind_count) {
    bool any = false;
    for (const kind *of = kinds; of < kinds + kind_count; of++) {
        for (uint32_t p = 0; p < of->prop_count; p++) {
            if (is_missing(scan, of, &of->props[p])) {
                log_info("indexing '%s' of every stored %s; logins and commands wait", of->props[p].name, of->name);
                any = true;
            }
        }
    }
    return any;
}

void reindex_begin(world *w, bool is_new_world) {
    uint32_t kind_count;
    const kind *kinds = content_kinds(w->base, &kind_count);
    reindex *scan = w->reindex = memory_zeroed(1, sizeof *scan);
    *scan = (reindex){.read = {.run = read_list}, .w = w, .missing = memory_zeroed(kind_count, sizeof(uint32_t))};
    for (uint32_t k = 0; k < kind_count && !is_new_world; k++) {
        for (uint32_t p = 0; p < kinds[k].prop_count; p++) {
            scan->missing[k] |= (uint32_t)kinds[k].props[p].indexed << p;
        }
    }
    w->book.storage.read_now(w->book.storage.context, &scan->read);
    scan->read = (disk_read){.run = read_page, .done = store_page};
    write_list(scan, false);
    if (!announce(scan, kinds, kind_count)) {
        reindex_free(w);
    }
}

void reindex_free(world *w) {
    if (w->reindex != NULL) {
        unpacker_free(&w->reindex->reader);
        buffer_free(&w->reindex->writes);
        free(w->reindex->missing);
        free(w->reindex);
        w->reindex = NULL;
    }
}
