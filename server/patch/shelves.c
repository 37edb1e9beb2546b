#include <xxhash.h>

#include "cell_reader.h"
#include "planner.h"

typedef struct {
    disk_table table;
    record_key key;
    uint64_t hash;
} address;

typedef struct {
    shelf_state state;
    uint32_t bytes; /* With its key and checksum. */
} shelf;

static address address_of(record_place place, uint32_t kind_number) {
    address at = {.table = place.is_orphan ? DISK_ORPHANS : cell_key_table(place.owner),
                  .key = place.is_orphan ? orphan_key_of(place.owner, place.id, kind_number)
                                         : record_key_of(place.owner, place.id)};
    at.hash = XXH64(at.key.bytes, at.key.size, at.table);
    return at;
}

/* One that is damaged counts as a record, so that nothing takes its place. */
static shelf shelf_with(planner *plan, const address *at, slice value) {
    record_parts parts;
    const bool is_marker =
        record_split(&plan->names, &plan->other_reader, value, &parts) && parts.parts[PART_AWAY] != NULL;
    return (shelf){is_marker ? SHELF_MARKER : SHELF_RECORD,
                   (uint32_t)(at->key.size + value.size + DISK_CHECKSUM_BYTES)};
}

static shelf look(planner *plan, const address *at) {
    const shelf *written = id_map_get(&plan->written, at->hash);
    disk_record stored;
    if (written != NULL) {
        return *written;
    }
    return disk_find(plan->view, at->table, record_key_slice(&at->key), &stored) ? shelf_with(plan, at, stored.value)
                                                                                 : (shelf){SHELF_EMPTY, 0};
}

shelf_state shelves_look(planner *plan, record_place place, uint32_t kind_number) {
    const address at = address_of(place, kind_number);
    return look(plan, &at).state;
}

void shelves_put(planner *plan, record_place place, uint32_t kind_number, slice value) {
    const address at = address_of(place, kind_number);
    const shelf old = look(plan, &at), new = value.size > 0 ? shelf_with(plan, &at, value) : (shelf){SHELF_EMPTY, 0};
    if (value.size > 0) {
        ledger_put(&plan->book, at.table, at.key, value);
    } else {
        ledger_delete(&plan->book, at.table, at.key);
    }
    const int64_t records = (new.state == SHELF_RECORD) - (old.state == SHELF_RECORD);
    ledger_count(&plan->book, place.owner,
                 place.is_orphan ? (diff_counts){.orphans = records}
                                 : (diff_counts){.diffs = records, .diff_bytes = (int64_t) new.bytes - old.bytes});
    free(id_map_get(&plan->written, at.hash));
    id_map_put(&plan->written, at.hash, memory_copy(&new, sizeof new));
}
