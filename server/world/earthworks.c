#include "earthworks.h"

#include "private/tile.h"
#include "wire/pack.h"

#define SAMPLES (EARTHWORKS_SIDE * EARTHWORKS_SIDE)

static size_t run_length(const earthworks *works, size_t first) {
    size_t length = 0;
    while (first + length < SAMPLES && works->raised[first + length] != 0) {
        length++;
    }
    return length;
}

/* An array of runs, each [index of its first sample, amount, amount...]. */
void earthworks_pack(const earthworks *works, buffer *out) {
    size_t runs = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        runs += works->raised[i] != 0 && (i == 0 || works->raised[i - 1] == 0);
    }
    if (runs > 0) {
        pack_array(out, runs);
    }
    for (size_t i = 0; i < SAMPLES; i++) {
        if (works->raised[i] != 0 && (i == 0 || works->raised[i - 1] == 0)) {
            pack_array(out, 1 + run_length(works, i));
            pack_integer(out, (int64_t)i);
        }
        if (works->raised[i] != 0) {
            pack_integer(out, works->raised[i]);
        }
    }
}

bool earthworks_unpack(const msgpack_object *runs, earthworks *works) {
    for (size_t r = 0; unpack_at(runs, r) != NULL; r++) {
        const msgpack_object *run = unpack_at(runs, r);
        int64_t at, amount;
        if (!unpack_integer(unpack_at(run, 0), 0, SAMPLES - 1, &at)) {
            return false;
        }
        for (size_t i = 1; unpack_at(run, i) != NULL; i++, at++) {
            if (at == SAMPLES ||
                !unpack_integer(unpack_at(run, i), -EARTHWORKS_MAX_STEPS, EARTHWORKS_MAX_STEPS, &amount)) {
                return false;
            }
            works->raised[at] = (int32_t)amount;
        }
    }
    return runs->type == MSGPACK_OBJECT_ARRAY;
}

typedef struct {
    terrane_ground *ground;
    terrane_column first, last; /* The columns that hold its samples. */
    earthworks *works;          /* The last that was read. */
    unpacker reader;
    problem *why;
    bool failed;
} ground_scan;

/* A far tile takes each of its samples from the one column in which it lies. */
static void add_to_far_tile(terrane_ground *ground, terrane_column column, const earthworks *works) {
    const terrane_tile tile = ground->tile;
    const int64_t stride = terrane_tile_spacing_m(tile.level) / TERRANE_LATTICE_M,
                  quads = terrane_tile_quads(tile.level);
    for (int64_t z = 0; z < COLUMN_QUADS; z += stride) {
        for (int64_t x = 0; x < COLUMN_QUADS; x += stride) {
            const int64_t far_x = ((int64_t)column.x * COLUMN_QUADS + x) / stride - tile.x * quads + 1;
            const int64_t far_z = ((int64_t)column.z * COLUMN_QUADS + z) / stride - tile.z * quads + 1;
            if (far_x >= 0 && far_x < quads + 3 && far_z >= 0 && far_z < quads + 3) {
                ground->heights[far_z * (quads + 3) + far_x] += works->raised[(z + 1) * EARTHWORKS_SIDE + x + 1];
            }
        }
    }
}

static bool visit_record(void *context, const disk_record *record) {
    ground_scan *scan = context;
    const terrane_column column = cell_key_corner(record_key_read_column(record->key));
    if (column.x < scan->first.x || column.x > scan->last.x || column.z < scan->first.z || column.z > scan->last.z) {
        return true;
    }
    free(scan->works);
    scan->works = memory_zeroed(1, sizeof *scan->works);
    scan->works->stored_bytes = (uint32_t)record->value.size;
    msgpack_object runs;
    if (record->damaged || !unpack(&scan->reader, record->value, &runs) || !earthworks_unpack(&runs, scan->works)) {
        scan->failed = !problem_set(scan->why, "the record of the ground in cell %d %d is damaged", column.x, column.z);
    } else if (scan->ground->tile.level > 0) {
        add_to_far_tile(scan->ground, column, scan->works);
    } else {
        for (size_t i = 0; i < SAMPLES; i++) {
            scan->ground->heights[i] += scan->works->raised[i];
        }
    }
    return true;
}

static void scan_prefix(const disk_view *view, record_key prefix, ground_scan *scan) {
    if (!disk_scan_prefix(view, DISK_GROUND, record_key_slice(&prefix), visit_record, scan)) {
        scan->failed = !problem_set(scan->why, "the table of the ground cannot be read");
    }
}

bool earthworks_read(const disk_view *view, terrane_ground *ground, earthworks **works_out, problem *why) {
    const terrane_tile tile = ground->tile;
    const int32_t cells = terrane_tile_size_m(tile.level) / TERRANE_CELL_M, apron = tile.level > 0;
    ground_scan scan = {.ground = ground,
                        .first = {tile.x * cells - apron, tile.z * cells - apron},
                        .last = {(tile.x + 1) * cells - 1 + apron, (tile.z + 1) * cells - 1 + apron},
                        .why = why};
    if (tile.level == 0) {
        scan_prefix(view, record_key_prefix(cell_key_of_column(scan.first)), &scan);
    }
    const terrane_column first = column_region(scan.first), last = column_region(scan.last);
    for (int32_t x = first.x; tile.level > 0 && x <= last.x; x++) {
        for (int32_t z = first.z; z <= last.z; z++) {
            scan_prefix(view, region_key_of(x, z), &scan);
        }
    }
    unpacker_free(&scan.reader);
    if (works_out != NULL && tile.level == 0 && !scan.failed) {
        *works_out = scan.works;
    } else {
        free(scan.works);
    }
    return !scan.failed;
}
