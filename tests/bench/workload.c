#include "workload.h"

#include <sys/stat.h>
#include <time.h>

#include "server_process.h"

#define CELLS_PER_ROW 200
#define CHANGES_PER_TXN 2
#define MAX_BUILDS_WAITING 400
#define MAX_CHANGES_WAITING 10000 /* Transactions: about three ticks' worth, so that the writer is never idle. */

static workload *running; /* The one that is being driven: the disk's context is the store's own. */

static void commit_and_copy(void *context, buffer *batch) {
    if (running->keeps_batches) {
        array_push(&running->batches, (buffer){memory_copy(batch->data, batch->size), batch->size, batch->size});
    }
    store_interface(running->storage).commit(context, batch);
}

static void ignore_hook(void *context, txn *tx, const world_hook *hook) {
    (void)context;
    (void)tx;
    (void)hook;
}

workload *workload_open(const testing_path *data_folder, world_def def) {
    workload *load = running = memory_zeroed(1, sizeof *load);
    problem why;
    assert_int_equal(uv_loop_init(&load->loop), 0);
    def.base = load->base = content_load(NULL, &(problem_list){0});
    load->storage = store_open(&load->loop, data_folder->text, &why);
    assert_non_null(load->storage);
    def.rules.hook = ignore_hook;
    def.storage = store_interface(load->storage);
    def.storage.commit = commit_and_copy;
    load->w = world_create(&def, &why);
    assert_non_null(load->w);
    return load;
}

static void tick(workload *load) {
    running = load;
    uv_run(&load->loop, UV_RUN_NOWAIT);
    world_begin_tick(load->w);
    world_end_tick(load->w);
}

void workload_close(workload *load) {
    world_stop(load->w);
    while (!world_is_stopped(load->w)) {
        tick(load);
        process_sleep_us(1000);
    }
    world_destroy(load->w);
    store_close(load->storage);
    uv_run(&load->loop, UV_RUN_DEFAULT);
    uv_loop_close(&load->loop);
    content_destroy(load->base);
    for (size_t i = 0; i < load->batches.count; i++) {
        buffer_free(&load->batches.items[i]);
    }
    array_free(&load->batches);
    array_free(&load->ids);
    free(load);
}

static void count_durable(void *context, const char *refusal) {
    (void)context;
    if (refusal != NULL) {
        fail_msg("refused: %s", refusal);
    }
    running->durable++;
}

/* Sleeps while there is nothing to do but wait, so that waiting costs no processor time. */
static void tick_when_useful(workload *load) {
    const int64_t before = load->durable;
    tick(load);
    if (load->durable == before) {
        process_sleep_us(1000);
    }
}

typedef struct {
    terrane_column column;
    bool to_change;
} building_site;

static void build_cell(void *context, txn *tx) {
    const building_site *site = context;
    const kind *of = content_find_kind(txn_content(tx), "camp", NULL);
    for (int i = 0; i < WORKLOAD_PER_CELL; i++) {
        const terrane_position corner = {.cell = {site->column.x, 0, site->column.z}};
        const terrane_vector offset = {i % 16 * 8 * TERRANE_UNITS_PER_M, 0, i / 16 * 8 * TERRANE_UNITS_PER_M};
        const object *built = txn_spawn(tx, of, (pose){.position = terrane_position_add(corner, offset)});
        if (built == NULL) {
            return;
        }
        if (site->to_change) {
            array_push(&running->ids, object_id(built));
        }
    }
}

void workload_build(workload *load, int64_t count, bool to_change) {
    const int64_t cells = count / WORKLOAD_PER_CELL;
    building_site *sites = memory_zeroed((size_t)cells, sizeof *sites);
    load->submitted = load->durable = 0;
    while (load->durable < cells) {
        for (; load->submitted < cells && load->submitted - load->durable < MAX_BUILDS_WAITING; load->submitted++) {
            building_site *site = &sites[load->submitted];
            *site = (building_site){
                {(int32_t)(load->submitted / CELLS_PER_ROW), (int32_t)(load->submitted % CELLS_PER_ROW)}, to_change};
            if (to_change) {
                world_watch(load->w, site->column);
            }
            world_submit(load->w, (world_job){.context = site, .run = build_cell, .done = count_durable});
        }
        tick_when_useful(load);
    }
    free(sites);
}

static void change_two(void *context, txn *tx) {
    workload *load = context;
    for (int i = 0; i < CHANGES_PER_TXN; i++) {
        const object *thing = txn_find(tx, load->ids.items[testing_next(&load->random) % load->ids.count]);
        assert_non_null(thing);
        const prop *amount = &object_kind(thing)->props[0];
        txn_set(tx, thing, amount, terrane_integer(txn_get(tx, thing, amount).as.integer + 1));
    }
}

workload_rate workload_change(workload *load, int64_t changes, bool at_20_hz) {
    const int64_t total = changes / CHANGES_PER_TXN;
    const workload_clocks began = workload_now();
    load->submitted = load->durable = 0;
    for (int64_t ticks = 1; load->durable < total; ticks++) {
        for (; load->submitted < total && load->submitted - load->durable < MAX_CHANGES_WAITING; load->submitted++) {
            world_submit(load->w, (world_job){.context = load, .run = change_two, .done = count_durable});
        }
        tick_when_useful(load);
        const int64_t early_us = ticks * TERRANE_TICK_US - (int64_t)(uv_hrtime() - began.wall_ns) / 1000;
        if (at_20_hz && early_us > 0) {
            process_sleep_us(early_us);
        }
    }
    return workload_rate_since(began, changes);
}

double workload_disk_mb(const testing_path *data_folder) {
    struct stat file;
    assert_int_equal(stat(testing_join(data_folder, "data.mdb").text, &file), 0);
    return (double)file.st_blocks * 512 / 1e6;
}

workload_clocks workload_now(void) {
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (workload_clocks){uv_hrtime(), (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec};
}

workload_rate workload_rate_since(workload_clocks began, int64_t changes) {
    const workload_clocks now = workload_now();
    return (workload_rate){(double)changes * 1e9 / (double)(now.wall_ns - began.wall_ns),
                           (double)(now.cpu_ns - began.cpu_ns) / 1e3 / (double)changes};
}
