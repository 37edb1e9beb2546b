/* `region reset`: lists the region's records, then undoes a few in each job, so that it never holds up a tick. */
#include "region_records.h"
#include "request.h"

#define MAX_JOB_RECORDS 256
#define MAX_JOB_CELLS 8
#define WORK_PER_RECORD 20

typedef struct {
    int64_t restored, removed;
} kind_tally;

typedef struct {
    admin_read scan;
    terrane_column region;
    bool applies;
    ARRAY(region_record) records;
    size_t first, end; /* Those of the job under way. */
    id_map counted;    /* By id, since an object that has moved has two records. */
    id_list job_ids;
    ARRAY(const kind *) job_kinds;
    kind_tally *tallies; /* By kind. */
    int64_t grounds;
} region_reset;

static void finish(region_reset *reset, const char *refusal) {
    problem why;
    if (refusal && reset->applies && reset->first > 0) {
        problem_set(&why, "stopped after %zu of %zu records, which stay reset: %s", reset->first, reset->records.count,
                    refusal);
        refusal = why.text;
    }
    admin_finish(reset->scan.request, refusal);
    array_free(&reset->records);
    array_free(&reset->job_ids);
    array_free(&reset->job_kinds);
    id_map_free(&reset->counted);
    free(reset->tallies);
    free(reset);
}

static void reply_with_tallies(region_reset *reset) {
    admin_request *request = reset->scan.request;
    uint32_t kind_count;
    const kind *kinds = content_kinds(world_content(request->w), &kind_count);
    kind_tally total = {0};
    json_t *rows = json_array();
    for (uint32_t i = 0; i < kind_count; i++) {
        const kind_tally tally = reset->tallies[i];
        if (tally.restored + tally.removed > 0) {
            json_array_append_new(rows, json_pack("{ss sI sI}", "kind", kinds[i].name, "restored",
                                                  (json_int_t)tally.restored, "removed", (json_int_t)tally.removed));
        }
        total = (kind_tally){total.restored + tally.restored, total.removed + tally.removed};
    }
    admin_reply(request, "applied", json_boolean(reset->applies));
    admin_reply(request, "restored", json_integer(total.restored));
    admin_reply(request, "removed", json_integer(total.removed));
    admin_reply(request, "grounds", json_integer(reset->grounds));
    admin_reply(request, "kinds", rows);
    finish(reset, NULL);
}

/* The rules are not told, or what they leave behind would be new diffs. */
static void undo_object(region_reset *reset, txn *tx, terrane_id id) {
    const object *thing = txn_find_destroyed_too(tx, id);
    if (!thing) {
        return;
    }
    array_push(&reset->job_ids, id);
    array_push(&reset->job_kinds, object_kind(thing));
    if (reset->applies) {
        (object_base(thing) ? txn_reset : txn_erase)(tx, thing);
    }
}

static void run_job(void *context, txn *tx) {
    region_reset *reset = context;
    const region_record *first = reset->records.items + reset->first, *end = reset->records.items + reset->end;
    reset->job_ids.count = reset->job_kinds.count = 0;
    txn_set_cause(tx, reset->scan.request->line.command->name);
    /* With their cells in memory, the objects need not be located one by one. */
    for (const region_record *record = first; record < end; record++) {
        if (record->id != 0) {
            txn_hold_cell(tx, record->column);
        }
    }
    if (!txn_is_running(tx)) {
        return;
    }
    for (const region_record *record = first; record < end; record++) {
        if (record->id != 0) {
            undo_object(reset, tx, record->id);
        } else if (reset->applies) {
            txn_reset_ground(tx, record->column);
        }
    }
    txn_charge(tx, (uint32_t)(end - first) * WORK_PER_RECORD);
}

static void tally_job(region_reset *reset) {
    for (size_t i = 0; i < reset->job_ids.count; i++) {
        const terrane_id id = reset->job_ids.items[i];
        kind_tally *tally = &reset->tallies[reset->job_kinds.items[i]->index];
        if (id_source_of(id) == ID_BUILT) {
            tally->removed++;
        } else if (!id_map_get(&reset->counted, id)) {
            id_map_put(&reset->counted, id, reset);
            tally->restored++;
        }
    }
    for (; reset->first < reset->end; reset->first++) {
        reset->grounds += reset->records.items[reset->first].id == 0;
    }
}

static void plan_job(region_reset *reset) {
    const region_record *records = reset->records.items;
    for (int cells = 0; reset->end < reset->records.count && reset->end - reset->first < MAX_JOB_RECORDS;
         reset->end++) {
        const region_record *next = &records[reset->end];
        cells +=
            reset->end == reset->first || next->column.x != next[-1].column.x || next->column.z != next[-1].column.z;
        if (cells > MAX_JOB_CELLS) {
            return;
        }
    }
}

/* One that is applied goes on if its caller leaves, since half a reset is of no use to anyone. */
static void carry_on(void *context, const char *refusal) {
    region_reset *reset = context;
    if (refusal || (reset->scan.request->abandoned && !reset->applies)) {
        finish(reset, refusal ? refusal : "the dry run was abandoned");
        return;
    }
    tally_job(reset);
    plan_job(reset);
    if (reset->first < reset->end) {
        world_submit(reset->scan.request->w, (world_job){.context = reset, .run = run_job, .done = carry_on});
    } else {
        reply_with_tallies(reset);
    }
}

static void note_record(void *context, region_record record) {
    region_reset *reset = context;
    array_push(&reset->records, record);
}

static bool list_records(admin_read *scan, const disk_view *view) {
    region_reset *reset = (region_reset *)scan;
    return region_records_scan(view, reset->region.x, reset->region.z, note_record, reset);
}

static void on_records_listed(admin_read *scan, const char *refusal) {
    carry_on(scan, refusal);
}

void admin_region_reset(admin_request *request) {
    uint32_t kind_count;
    content_kinds(world_content(request->w), &kind_count);
    region_reset *reset = memory_zeroed(1, sizeof *reset);
    *reset = (region_reset){.scan = {.request = request, .run = list_records, .done = on_records_listed},
                            .region = admin_column(request),
                            .applies = request->line.arguments.count > 2,
                            .tallies = memory_zeroed(kind_count, sizeof(kind_tally))};
    admin_read_stored(&reset->scan);
}
