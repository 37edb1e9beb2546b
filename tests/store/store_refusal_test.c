#include <lmdb.h>
#include <stdio.h>
#include <unistd.h>

#include "store_rig.h"

static void expect_refusal(store_rig *rig, const char *folder, const char *reason) {
    problem why;
    assert_null(store_open(&rig->loop, folder, &why));
    testing_assert_contains(why.text, reason);
    testing_assert_contains(why.text, folder);
}

static void expect_refusal_untouched(store_rig *rig, const char *reason) {
    const testing_path lock = testing_join(&rig->folder, "lock.mdb");
    unlink(lock.text);
    buffer before = rig_read_file(&rig->file);
    expect_refusal(rig, rig->folder.text, reason);
    buffer after = rig_read_file(&rig->file);
    assert_true(slice_equal(buffer_slice(&before), buffer_slice(&after)));
    assert_int_not_equal(access(lock.text, F_OK), 0);
    buffer_free(&before);
    buffer_free(&after);
}

static void a_second_store_is_refused_until_the_first_is_closed(void **state) {
    store_rig *rig = *state;
    expect_refusal(rig, rig->folder.text, "is locked: another terrane-server is using it");
    rig_put(rig, DISK_META, "still", "works");
    rig_close(rig);
    rig_open(rig);
    assert_string_equal(rig_list(rig, DISK_META, ""), "still=works ");
}

static void an_empty_file_is_not_an_empty_world(void **state) {
    store_rig *rig = *state;
    rig_close(rig);
    assert_int_equal(truncate(rig->file.text, 0), 0);
    expect_refusal_untouched(rig, "is empty (0 bytes)");
}

static void a_file_cut_anywhere_in_its_data_is_refused(void **state) {
    store_rig *rig = *state;
    static const uint8_t large[200000];
    buffer batch = {0};
    batch_put(&batch, DISK_DIFFS, rig_text("large"), (slice){large, sizeof(large)});
    rig_commit(rig, &batch);
    rig_close(rig);
    for (off_t size = 49 * 4096; size > 0; size -= size % 4096 == 0 ? 4000 : 96) {
        assert_int_equal(truncate(rig->file.text, size), 0);
        expect_refusal_untouched(rig, "truncated");
    }
}

static void a_file_of_something_else_is_refused(void **state) {
    store_rig *rig = *state;
    rig_close(rig);
    uint64_t noise[4096];
    testing_random random = {.state = 1};
    for (size_t i = 0; i < 4096; i++) {
        noise[i] = testing_next(&random);
    }
    rig_write_file(&rig->file, (slice){(const uint8_t *)noise, sizeof(noise)});
    expect_refusal_untouched(rig, "is not a Terrane data file");
    rig_write_file(&rig->file, rig_text("a shopping list\n"));
    expect_refusal_untouched(rig, "is not a Terrane data file");
}

/* Sets "format" in the named table, as another program would. */
static void write_with_lmdb(const store_rig *rig, const char *table_name, uint8_t format) {
    MDB_env *env;
    MDB_txn *txn;
    MDB_dbi table;
    assert_int_equal(mdb_env_create(&env), 0);
    assert_int_equal(mdb_env_set_maxdbs(env, 1), 0);
    assert_int_equal(mdb_env_open(env, rig->folder.text, 0, 0600), 0);
    assert_int_equal(mdb_txn_begin(env, NULL, 0, &txn), 0);
    assert_int_equal(mdb_dbi_open(txn, table_name, MDB_CREATE, &table), 0);
    assert_int_equal(mdb_put(txn, table, &(MDB_val){6, "format"}, &(MDB_val){4, (uint8_t[]){0, 0, 0, format}}, 0), 0);
    assert_int_equal(mdb_txn_commit(txn), 0);
    mdb_env_close(env);
}

static void another_programs_database_is_refused(void **state) {
    store_rig *rig = *state;
    rig_close(rig);
    assert_int_equal(unlink(rig->file.text), 0);
    write_with_lmdb(rig, "meta", 1);
    expect_refusal_untouched(rig, "another program's database");
}

static void a_newer_format_is_refused(void **state) {
    store_rig *rig = *state;
    rig_close(rig);
    write_with_lmdb(rig, "terrane", 200);
    expect_refusal_untouched(rig, "has format 200, and this server reads format 1");
}

static void a_file_that_lacks_a_table_is_refused(void **state) {
    store_rig *rig = *state;
    rig_close(rig);
    assert_int_equal(unlink(rig->file.text), 0);
    write_with_lmdb(rig, "terrane", 1);
    expect_refusal_untouched(rig, "is damaged");
}

static void a_link_to_a_missing_file_is_not_a_new_world(void **state) {
    store_rig *rig = *state;
    rig_close(rig);
    assert_int_equal(unlink(rig->file.text), 0);
    assert_int_equal(symlink("unmounted/data.mdb", rig->file.text), 0);
    expect_refusal(rig, rig->folder.text, "No such file");
}

static void a_file_in_place_of_the_folder_is_refused(void **state) {
    store_rig *rig = *state;
    expect_refusal(rig, rig->file.text, "Not a directory");
    expect_refusal(rig, testing_join(&rig->file, "below").text, "Not a directory");
}

static void missing_folders_are_created(void **state) {
    store_rig *rig = *state;
    problem why;
    store *nested = store_open(&rig->loop, testing_join(&rig->folder, "a/b/c/").text, &why);
    assert_non_null(nested);
    store_close(nested);
    assert_int_equal(access(testing_join(&rig->folder, "a/b/c/data.mdb").text, F_OK), 0);
}

static void what_a_crash_left_of_the_first_start_is_replaced(void **state) {
    store_rig *rig = *state;
    rig_close(rig);
    const testing_path draft = testing_join(&rig->folder, "data.mdb.new");
    const off_t sizes[] = {0, 100, 4096, 8192, 65536};
    for (size_t i = 0; i < sizeof(sizes) / sizeof(sizes[0]); i++) {
        assert_int_equal(rename(rig->file.text, draft.text), 0);
        assert_int_equal(truncate(draft.text, sizes[i]), 0);
        rig_open(rig);
        assert_string_equal(rig_list(rig, DISK_META, ""), "");
        assert_int_not_equal(access(draft.text, F_OK), 0);
        rig_put(rig, DISK_META, "round", "before");
        rig_close(rig);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_second_store_is_refused_until_the_first_is_closed),
        RIG_TEST(an_empty_file_is_not_an_empty_world),
        RIG_TEST(a_file_cut_anywhere_in_its_data_is_refused),
        RIG_TEST(a_file_of_something_else_is_refused),
        RIG_TEST(another_programs_database_is_refused),
        RIG_TEST(a_newer_format_is_refused),
        RIG_TEST(a_file_that_lacks_a_table_is_refused),
        RIG_TEST(a_link_to_a_missing_file_is_not_a_new_world),
        RIG_TEST(a_file_in_place_of_the_folder_is_refused),
        RIG_TEST(missing_folders_are_created),
        RIG_TEST(what_a_crash_left_of_the_first_start_is_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
