#include <string.h>

#include "store_rig.h"
#include "support/memory.h"

static void records_are_kept_in_key_order_across_a_restart(void **state) {
    store_rig *rig = *state;
    buffer batch = {0};
    batch_put(&batch, DISK_DIFFS, rig_text("b"), rig_text("old"));
    batch_put(&batch, DISK_DIFFS, rig_text("ab"), rig_text(""));
    batch_put(&batch, DISK_DIFFS, rig_text("a"), rig_text("1"));
    batch_put(&batch, DISK_DIFFS, rig_text("c"), rig_text("gone"));
    batch_put(&batch, DISK_PLAYERS, rig_text("a"), rig_text("ada"));
    batch_delete(&batch, DISK_DIFFS, rig_text("c"));
    batch_delete(&batch, DISK_DIFFS, rig_text("never"));
    rig_commit(rig, &batch);
    rig_commit(rig, &batch); /* Empty, and counted all the same. */
    rig_put(rig, DISK_DIFFS, "b", "2");
    rig_wait_until_durable(rig);
    rig_close(rig);

    rig_open(rig);
    assert_string_equal(rig_list(rig, DISK_DIFFS, ""), "a=1 ab= b=2 ");
    assert_string_equal(rig_list(rig, DISK_DIFFS, "aa"), "ab= b=2 ");
    assert_string_equal(rig_list(rig, DISK_DIFFS, "z"), "");
    assert_string_equal(rig_list(rig, DISK_PLAYERS, ""), "a=ada ");
    assert_string_equal(rig_list(rig, DISK_TIMERS, ""), "");
}

static void closing_commits_what_is_queued(void **state) {
    store_rig *rig = *state;
    for (int i = 0; i < 30; i++) {
        rig_add(rig, "n", 1);
    }
    rig_add(rig, "zero", 4);
    rig_add(rig, "zero", -4);
    rig_close(rig);
    rig_open(rig);
    assert_string_equal(rig_list(rig, DISK_REGIONS, ""), "n=\\x91\\x1e ");
}

static void replace_in_file(store_rig *rig, const char *old_text, const char *new_text) {
    rig_close(rig);
    buffer bytes = rig_read_file(&rig->file);
    const size_t size = strlen(old_text);
    int replaced = 0;
    for (uint8_t *at; (at = memmem(bytes.data, bytes.size, old_text, size)) != NULL; replaced++) {
        memcpy(at, new_text, size);
    }
    assert_true(replaced > 0);
    rig_write_file(&rig->file, buffer_slice(&bytes));
    buffer_free(&bytes);
    rig_open(rig);
}

static void one_flipped_bit_in_a_value_or_a_key_marks_only_that_record(void **state) {
    store_rig *rig = *state;
    rig_put(rig, DISK_DIFFS, "chest-2", "sound");
    rig_put(rig, DISK_DIFFS, "chest-4", "gold=100");
    rig_put(rig, DISK_DIFFS, "chest-6", "moved");
    replace_in_file(rig, "gold=100", "gold=900");
    replace_in_file(rig, "chest-6", "chest-7");
    assert_string_equal(rig_list(rig, DISK_DIFFS, ""), "chest-2=sound chest-4=DAMAGED chest-6=DAMAGED ");
}

static void a_record_in_the_wrong_table_is_damaged(void **state) {
    store_rig *rig = *state;
    rig_put(rig, DISK_TIMERS, "k", "v");
    rig_close(rig);
    buffer bytes = rig_read_file(&rig->file);
    for (size_t at = 0; at + sizeof("timers") < bytes.size; at++) {
        /* The two tables' entries in LMDB's directory are a name and 48 bytes each. Swapping those swaps the tables. */
        uint8_t *timers = bytes.data + at, held[48];
        if (memcmp(timers, "timers", 6) == 0) {
            uint8_t *values = memmem(bytes.data + at / 4096 * 4096, 4096, "values", 6);
            assert_non_null(values);
            memcpy(held, timers + 6, sizeof(held));
            memcpy(timers + 6, values + 6, sizeof(held));
            memcpy(values + 6, held, sizeof(held));
        }
    }
    rig_write_file(&rig->file, buffer_slice(&bytes));
    buffer_free(&bytes);
    rig_open(rig);
    assert_string_equal(rig_list(rig, DISK_VALUES, ""), "k=DAMAGED ");
}

static void adding_to_a_damaged_count_leaves_it_and_holds_nothing_up(void **state) {
    store_rig *rig = *state;
    rig_add(rig, "flipped", 1);
    rig_put(rig, DISK_REGIONS, "text", "no count");
    replace_in_file(rig, "flipped\x91\x01", "flipped\x91\x03");

    rig_add(rig, "flipped", 1);
    rig_add(rig, "text", 1);
    rig_add(rig, "sound", 2);
    rig_wait_until_durable(rig);
    assert_string_equal(rig_list(rig, DISK_REGIONS, ""), "flipped=DAMAGED sound=\\x91\\x02 text=no count ");
}

/* LMDB does not write pages that one transaction took and gave back, even at the end of the file. */
static void a_file_whose_last_pages_were_never_written_is_not_taken_for_truncated(void **state) {
    store_rig *rig = *state;
    static const uint8_t large[300000];
    for (size_t size = 10000; size <= sizeof(large); size += 29000) {
        for (int i = 0; i < 3; i++) {
            rig_put(rig, DISK_DIFFS, "small", "x");
            rig_wait_until_durable(rig);
        }
        buffer batch = {0};
        batch_put(&batch, DISK_DIFFS, rig_text("large"), (slice){large, size});
        batch_delete(&batch, DISK_DIFFS, rig_text("large"));
        rig_commit(rig, &batch);
        rig_close(rig);
        rig_open(rig);
    }
    assert_string_equal(rig_list(rig, DISK_DIFFS, ""), "small=x ");
}

/* Batch number N adds the Nth record to both of two tables, so each consistent state has equally many in both. */
typedef struct {
    disk_read read;
    uint64_t durable_when_asked, diffs, timers;
    bool readable;
    size_t *done_count;
} census;

static bool count_in_sequence(void *context, const disk_record *record) {
    uint64_t *count = context;
    *count += !record->damaged && bytes_read_big(record->key.data, record->key.size) == *count;
    return true;
}

static void run_census(disk_read *read, const disk_view *view) {
    census *taken = (census *)read;
    taken->readable = view->scan(view->context, DISK_DIFFS, (slice){0}, count_in_sequence, &taken->diffs);
    uv_sleep(1); /* Lets a commit land between the two. */
    taken->readable &= view->scan(view->context, DISK_TIMERS, (slice){0}, count_in_sequence, &taken->timers);
}

static void finish_census(disk_read *read) {
    ++*((census *)read)->done_count;
}

static void workers_see_whole_batches_while_the_map_grows_a_hundredfold(void **state) {
    store_rig *rig = *state;
    enum { BATCHES = 400 };
    static const uint8_t filling[40000];
    census *censuses = memory_zeroed(BATCHES, sizeof(census));
    testing_random random = {.state = 7};
    size_t done_count = 0;
    for (uint64_t i = 0; i < BATCHES; i++) {
        uint8_t key[4];
        bytes_write_big(key, i, sizeof(key));
        buffer batch = {0};
        const size_t size = (size_t)testing_between(&random, 0, sizeof(filling));
        batch_put(&batch, DISK_DIFFS, (slice){key, sizeof(key)}, (slice){filling, size});
        batch_put(&batch, DISK_TIMERS, (slice){key, sizeof(key)}, (slice){0});
        rig_commit(rig, &batch);
        if (testing_chance(&random, 20)) {
            rig_wait_until_durable(rig);
        }
        censuses[i] =
            (census){{.run = run_census, .done = finish_census}, rig_progress(rig).durable, .done_count = &done_count};
        const size_t done_before = done_count;
        rig->io.read(rig->io.context, &censuses[i].read);
        assert_int_equal(done_count, done_before);
    }
    while (store_reads_under_way(rig->storage) > 0) {
        uv_run(&rig->loop, UV_RUN_ONCE);
    }
    assert_int_equal(done_count, BATCHES);
    for (size_t i = 0; i < BATCHES; i++) {
        assert_true(censuses[i].readable);
        assert_int_equal(censuses[i].diffs, censuses[i].timers);
        assert_in_range(censuses[i].diffs, censuses[i].durable_when_asked, BATCHES);
    }
    rig_close(rig);
    rig_open(rig);
    census last = {.read.run = run_census};
    rig->io.read_now(rig->io.context, &last.read);
    assert_int_equal(last.diffs, BATCHES);
    free(censuses);
}

static bool count_record(void *context, const disk_record *record) {
    (void)record;
    return ++*(int *)context > 0;
}

static void count_by_prefix(disk_read *read, const disk_view *view) {
    (void)read;
    int under_b = 0, exactly_bb = 0, under_bc = 0;
    assert_true(disk_scan_prefix(view, DISK_INDEX, rig_text("b"), count_record, &under_b));
    assert_true(disk_scan_prefix(view, DISK_INDEX, rig_text("bb"), count_record, &exactly_bb));
    assert_true(disk_scan_prefix(view, DISK_INDEX, rig_text("bc"), count_record, &under_bc));
    assert_int_equal(under_b, 3);
    assert_int_equal(exactly_bb, 1);
    assert_int_equal(under_bc, 0);
}

static void a_prefix_scan_stops_where_the_prefix_ends(void **state) {
    store_rig *rig = *state;
    const char *const keys[] = {"a", "b", "ba", "bb", "c"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        rig_put(rig, DISK_INDEX, keys[i], "");
    }
    rig_wait_until_durable(rig);
    rig->io.read_now(rig->io.context, &(disk_read){.run = count_by_prefix});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(records_are_kept_in_key_order_across_a_restart),
        RIG_TEST(closing_commits_what_is_queued),
        RIG_TEST(one_flipped_bit_in_a_value_or_a_key_marks_only_that_record),
        RIG_TEST(a_record_in_the_wrong_table_is_damaged),
        RIG_TEST(adding_to_a_damaged_count_leaves_it_and_holds_nothing_up),
        RIG_TEST(a_file_whose_last_pages_were_never_written_is_not_taken_for_truncated),
        RIG_TEST(workers_see_whole_batches_while_the_map_grows_a_hundredfold),
        RIG_TEST(a_prefix_scan_stops_where_the_prefix_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
