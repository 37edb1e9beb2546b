/* Durable changes a second beside raw LMDB, and a real server's start on a large store. See docs/performance.md. */
#include <lmdb.h>

#include "batch.h"
#include "report.h"
#include "server_process.h"
#include "workload.h"

#define OBJECTS 100000
#define CHANGES 1000000
#define STORED_DIFFS 10000000
#define STARTS 5
#define IDLE_US 6000000 /* Past one round of the slow timer. */
#define RAW_MAP_BYTES ((size_t)4 << 30)

static void put_raw(MDB_txn *writing, slice rest) {
    MDB_dbi tables[DISK_TABLE_COUNT];
    for (disk_table table = 0; table < DISK_TABLE_COUNT; table++) {
        assert_int_equal(mdb_dbi_open(writing, disk_table_name(table), MDB_CREATE, &tables[table]), 0);
    }
    for (batch_write write; batch_next(&rest, &write);) {
        MDB_val key = {write.key.size, (void *)write.key.data}, value = {write.value.size, (void *)write.value.data};
        if (write.verb == BATCH_PUT) {
            assert_int_equal(mdb_put(writing, tables[write.table], &key, &value, 0), 0);
        }
    }
}

/* One synced commit for each of the batches that has changes in it. Those before `first` set the scene. */
static workload_rate replay_raw(const testing_path *folder, const workload *load, size_t first) {
    const size_t header_only_bytes = 256;
    MDB_env *env;
    assert_int_equal(mdb_env_create(&env), 0);
    mdb_env_set_maxdbs(env, DISK_TABLE_COUNT);
    mdb_env_set_mapsize(env, RAW_MAP_BYTES);
    assert_int_equal(mdb_env_open(env, folder->text, 0, 0600), 0);
    workload_clocks began = {0};
    for (size_t i = 0; i < load->batches.count; i++) {
        began = i == first ? workload_now() : began;
        MDB_txn *writing;
        if (load->batches.items[i].size > header_only_bytes) {
            assert_int_equal(mdb_txn_begin(env, NULL, 0, &writing), 0);
            put_raw(writing, buffer_slice(&load->batches.items[i]));
            assert_int_equal(mdb_txn_commit(writing), 0);
        }
    }
    const workload_rate rate = workload_rate_since(began, CHANGES);
    mdb_env_close(env);
    return rate;
}

static void durable_changes(void **state) {
    const testing_path *folder = &((server_process *)*state)->folder;
    report table = report_begin("Durable changes");
    const testing_path data = testing_join(folder, "data");
    workload *load = workload_open(&data, (world_def){0});
    load->keeps_batches = true;
    workload_build(load, OBJECTS, true);
    const size_t first = load->batches.count;
    const workload_rate flat_out = workload_change(load, CHANGES, false), raw = replay_raw(folder, load, first);
    load->keeps_batches = false;
    const workload_rate paced = workload_change(load, CHANGES, true);
    workload_close(load);
    report_add(&table, (report_row){"durable changes, ticks at 20 Hz", "/s", paced.per_s, .goal = REPORT_AT_LEAST,
                                    .target = 100000});
    report_add(&table, (report_row){"durable changes, ticks back to back", "/s", flat_out.per_s, "raw LMDB", raw.per_s,
                                    REPORT_AT_LEAST, 100000});
    report_add(&table, (report_row){"CPU for each, all threads", "us", flat_out.cpu_us, "raw LMDB", raw.cpu_us,
                                    REPORT_UNDER, 10});
    assert_int_equal(report_end(&table), 0);
}

typedef struct {
    double ready_ms, cpu_ms, rss_anon_mb;
} start_figures;

static int compare_starts(const void *a, const void *b) {
    const double first = ((const start_figures *)a)->ready_ms, second = ((const start_figures *)b)->ready_ms;
    return (first > second) - (first < second);
}

/* The median start, from the fork to the answer to `status`. */
static start_figures measure_starts(server_process *server, int diffs) {
    start_figures starts[STARTS] = {0};
    double idle_mb = 0;
    for (int i = 0; i < STARTS; i++) {
        const uint64_t began_ns = uv_hrtime();
        server_start(server, NULL);
        starts[i].ready_ms = (double)(uv_hrtime() - began_ns) / 1e6;
        starts[i].cpu_ms = server_cpu_ms(server);
        assert_int_equal((int)server_status(server, "diffs"), diffs);
        if (i == 0) {
            process_sleep_us(IDLE_US);
            idle_mb = server_rss_anon_mb(server);
        }
        server_stop(server);
    }
    qsort(starts, STARTS, sizeof *starts, compare_starts);
    starts[STARTS / 2].rss_anon_mb = idle_mb;
    return starts[STARTS / 2];
}

static void large_store(void **state) {
    server_process *server = *state;
    report table = report_begin("A store of 10,000,000 diffs");
    const start_figures empty = measure_starts(server, 0);
    const testing_path data = testing_join(&server->folder, "data");
    workload *load = workload_open(&data, (world_def){0});
    const workload_clocks began = workload_now();
    workload_build(load, STORED_DIFFS, false);
    const workload_rate filling = workload_rate_since(began, STORED_DIFFS);
    workload_close(load);

    const start_figures full = measure_starts(server, STORED_DIFFS);
    report_add(&table, (report_row){.figure = "built", .unit = "/s", .measured = filling.per_s});
    report_add(&table, (report_row){"on disk", "MB", .measured = workload_disk_mb(&data)});
    report_add(&table, (report_row){"ready after", "ms", full.ready_ms, "empty", empty.ready_ms, REPORT_UNDER, 100});
    report_add(&table,
               (report_row){"CPU until then", "ms", full.cpu_ms, "empty", empty.cpu_ms, .goal = REPORT_NO_TARGET});
    report_add(&table,
               (report_row){"idle RssAnon", "MB", full.rss_anon_mb, "empty", empty.rss_anon_mb, REPORT_UNDER, 20});
    assert_int_equal(report_end(&table), 0);
}

/* cmocka runs it, so that a failed step says where, and its servers and folders are cleared away. An argument names the
 * one part to run. */
int main(int argc, char **argv) {
    const struct CMUnitTest benchmarks[] = {SERVER_TEST(durable_changes), SERVER_TEST(large_store)};
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    return cmocka_run_group_tests(benchmarks, NULL, NULL);
}
