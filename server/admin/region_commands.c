/* `regions`, `regions largest` and `region`: the stored counts, read by a worker, merged with the cells that are
 * loaded. */
#include "request.h"

#define REGIONS_PER_PAGE 500
#define DEFAULT_LARGEST 10

typedef struct {
    int32_t x, z;
    diff_counts stored;
    int64_t cells_loaded;
} region_row;

typedef struct region_scan {
    admin_read read;
    region_row from;
    size_t wanted;
    region_visitor *visit;
    void (*reply)(struct region_scan *scan);
    ARRAY(region_row) rows;
} region_scan;

static int compare_regions(const void *a, const void *b) {
    const region_row *first = a, *second = b;
    if (first->x != second->x) {
        return first->x < second->x ? -1 : 1;
    }
    return (first->z > second->z) - (first->z < second->z);
}

static bool add_stored_region(void *context, int32_t x, int32_t z, diff_counts counts) {
    region_scan *scan = context;
    array_push(&scan->rows, (region_row){.x = x, .z = z, .stored = counts});
    return scan->rows.count < scan->wanted;
}

static bool read_regions(admin_read *read, const disk_view *view) {
    region_scan *scan = (region_scan *)read;
    return world_scan_regions(view, scan->from.x, scan->from.z, scan->visit, scan);
}

static void add_loaded_cells(region_scan *scan) {
    column_list loaded = {0};
    world_loaded_columns(scan->read.request->w, &loaded);
    for (size_t i = 0; i < loaded.count; i++) {
        const region_row row = {.x = (int32_t)terrane_floor_div(loaded.items[i].x, TERRANE_REGION_CELLS),
                                .z = (int32_t)terrane_floor_div(loaded.items[i].z, TERRANE_REGION_CELLS),
                                .cells_loaded = 1};
        if (compare_regions(&row, &scan->from) >= 0) {
            array_push(&scan->rows, row);
        }
    }
    array_free(&loaded);
}

/* Leaves one row for each region, in order. Only the first `wanted` are sure to have their stored counts. */
static void merge_rows(region_scan *scan) {
    if (scan->rows.count == 0) {
        return;
    }
    region_row *rows = scan->rows.items, *last = rows;
    qsort(rows, scan->rows.count, sizeof *rows, compare_regions);
    for (const region_row *row = rows + 1; row < rows + scan->rows.count; row++) {
        if (compare_regions(row, last) != 0) {
            *++last = *row;
        } else if (row->cells_loaded > 0) {
            last->cells_loaded += row->cells_loaded;
        } else {
            last->stored = row->stored;
        }
    }
    scan->rows.count = (size_t)(last - rows) + 1;
}

static void on_regions_read(admin_read *read, const char *refusal) {
    region_scan *scan = (region_scan *)read;
    add_loaded_cells(scan);
    merge_rows(scan);
    scan->reply(scan);
    admin_finish(read->request, refusal);
    array_free(&scan->rows);
    free(scan);
}

static void start_scan(admin_request *request, size_t wanted, region_visitor *visit, void (*reply)(region_scan *scan)) {
    region_scan *scan = memory_zeroed(1, sizeof *scan);
    const terrane_column from =
        request->line.arguments.count == 2 ? admin_column(request) : (terrane_column){INT32_MIN, INT32_MIN};
    *scan = (region_scan){.read = {.request = request, .run = read_regions, .done = on_regions_read},
                          .from = {.x = from.x, .z = from.z},
                          .wanted = wanted,
                          .visit = visit,
                          .reply = reply};
    admin_read_stored(&scan->read);
}

static json_t *describe_region(const region_row *row) {
    return json_pack("{si si sI sI sI sI}", "rx", row->x, "rz", row->z, "diffs", (json_int_t)row->stored.diffs,
                     "diff_bytes", (json_int_t)row->stored.diff_bytes, "orphans", (json_int_t)row->stored.orphans,
                     "cells_loaded", (json_int_t)row->cells_loaded);
}

static void reply_with_page(region_scan *scan) {
    json_t *rows = json_array();
    for (size_t i = 0; i < scan->rows.count && i < REGIONS_PER_PAGE; i++) {
        json_array_append_new(rows, describe_region(&scan->rows.items[i]));
    }
    admin_reply(scan->read.request, "regions", rows);
    if (scan->rows.count > REGIONS_PER_PAGE) {
        const region_row *next = &scan->rows.items[REGIONS_PER_PAGE];
        admin_reply(scan->read.request, "next", json_sprintf("regions %d %d", next->x, next->z));
    }
}

void admin_regions(admin_request *request) {
    start_scan(request, REGIONS_PER_PAGE + 1, add_stored_region, reply_with_page);
}

static void reply_with_one(region_scan *scan) {
    const bool found = scan->rows.count > 0 && compare_regions(scan->rows.items, &scan->from) == 0;
    json_object_update_new(scan->read.request->reply, describe_region(found ? scan->rows.items : &scan->from));
}

void admin_region(admin_request *request) {
    start_scan(request, 1, add_stored_region, reply_with_one);
}

static int compare_sizes(const void *a, const void *b) {
    const int64_t first = ((const region_row *)a)->stored.diff_bytes,
                  second = ((const region_row *)b)->stored.diff_bytes;
    return first != second ? (first < second) - (first > second) : compare_regions(a, b);
}

static void keep_largest(region_scan *scan) {
    if (scan->rows.count > 0) {
        qsort(scan->rows.items, scan->rows.count, sizeof *scan->rows.items, compare_sizes);
    }
    scan->rows.count = scan->rows.count < scan->wanted ? scan->rows.count : scan->wanted;
}

static bool add_if_large(void *context, int32_t x, int32_t z, diff_counts counts) {
    region_scan *scan = context;
    add_stored_region(scan, x, z, counts);
    if (scan->rows.count == 2 * scan->wanted) {
        keep_largest(scan);
    }
    return true;
}

static void reply_with_largest(region_scan *scan) {
    keep_largest(scan);
    json_t *rows = json_array();
    for (size_t i = 0; i < scan->rows.count && scan->rows.items[i].stored.diff_bytes > 0; i++) {
        json_array_append_new(rows, describe_region(&scan->rows.items[i]));
    }
    admin_reply(scan->read.request, "regions", rows);
}

void admin_regions_largest(admin_request *request) {
    const size_t wanted = request->line.arguments.count > 0 ? (size_t)request->arguments[0].number : DEFAULT_LARGEST;
    start_scan(request, wanted, add_if_large, reply_with_largest);
}
