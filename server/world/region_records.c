#include "region_records.h"

#include "cell_key.h"

typedef struct {
    disk_table table;
    region_record_visitor *visit;
    void *context;
} record_scan;

static bool visit_record(void *context, const disk_record *stored) {
    const record_scan *scan = context;
    cell_key owner = record_key_read_column(stored->key);
    terrane_id id = 0;
    if (scan->table == DISK_GROUND ? owner != CELL_NONE : record_key_read(scan->table, stored->key, &owner, &id)) {
        const size_t bytes = stored->key.size + stored->value.size + DISK_CHECKSUM_BYTES;
        scan->visit(scan->context, (region_record){cell_key_corner(owner), id, bytes});
    }
    return true;
}

bool region_records_scan(const disk_view *view, int32_t x, int32_t z, region_record_visitor *visit, void *context) {
    const record_key region = region_key_of(x, z);
    const slice prefix = record_key_slice(&region);
    return disk_scan_prefix(view, DISK_DIFFS, prefix, visit_record, &(record_scan){DISK_DIFFS, visit, context}) &&
           disk_scan_prefix(view, DISK_GROUND, prefix, visit_record, &(record_scan){DISK_GROUND, visit, context});
}
