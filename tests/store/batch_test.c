#include "store_rig.h"

#define BYTES(...) ((slice){(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})})

static void expect_write(slice *rest, batch_verb verb, disk_table table, const char *key, slice value) {
    batch_write write;
    assert_true(batch_next(rest, &write));
    assert_int_equal(write.verb, verb);
    assert_int_equal(write.table, table);
    assert_true(slice_equal(write.key, rig_text(key)));
    assert_true(slice_equal(write.value, value));
}

static void writes_come_out_as_they_went_in(void **state) {
    (void)state;
    buffer batch = {0};
    batch_put(&batch, DISK_DIFFS, rig_text("chest"), rig_text("open"));
    batch_delete(&batch, DISK_VALUES, rig_text("gone"));
    batch_add(&batch, DISK_REGIONS, rig_text("here"), (const int64_t[]){1, -2}, 2);
    batch_put(&batch, DISK_META, rig_text("empty"), (slice){0});

    slice rest = buffer_slice(&batch);
    expect_write(&rest, BATCH_PUT, DISK_DIFFS, "chest", rig_text("open"));
    expect_write(&rest, BATCH_DELETE, DISK_VALUES, "gone", (slice){0});
    expect_write(&rest, BATCH_ADD, DISK_REGIONS, "here", BYTES(0x92, 0x01, 0xfe));
    expect_write(&rest, BATCH_PUT, DISK_META, "empty", (slice){0});
    assert_false(batch_next(&rest, &(batch_write){0}));
    buffer_free(&batch);
}

static void expect_sum(slice stored, slice amounts, slice expected) {
    buffer sum = {0};
    assert_true(batch_sum(stored, amounts, &sum));
    assert_true(slice_equal(buffer_slice(&sum), expected));
    buffer_free(&sum);
}

static void counts_add_up_and_vanish_at_zero(void **state) {
    (void)state;
    expect_sum((slice){0}, BYTES(0x92, 3, 0), BYTES(0x92, 3, 0));
    expect_sum(BYTES(0x92, 3, 127), BYTES(0x92, 0xff, 1), BYTES(0x92, 2, 0xcc, 128));
    expect_sum(BYTES(0x91, 3), BYTES(0x92, 1, 5), BYTES(0x92, 4, 5));
    expect_sum(BYTES(0x92, 3, 5), BYTES(0x91, 1), BYTES(0x92, 4, 5));
    expect_sum(BYTES(0x92, 1, 2), BYTES(0x92, 0xff, 0xfe), (slice){0});
}

static void a_malformed_or_overflowing_count_has_no_sum(void **state) {
    (void)state;
    const slice one = BYTES(0x91, 1);
    buffer sum = {0};
    assert_false(batch_sum(BYTES(7), one, &sum));
    assert_false(batch_sum(BYTES(0x92, 1), one, &sum));
    assert_false(batch_sum(BYTES(0x91, 0xc0), one, &sum));
    assert_false(batch_sum(BYTES(0x95, 1, 1, 1, 1, 1), one, &sum));
    assert_false(batch_sum(BYTES(0x91, 0xcf, 0x7f, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff), one, &sum));
    assert_int_equal(sum.size, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writes_come_out_as_they_went_in),
        cmocka_unit_test(counts_add_up_and_vanish_at_zero),
        cmocka_unit_test(a_malformed_or_overflowing_count_has_no_sum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
