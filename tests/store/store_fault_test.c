/* A slow, full or failing disk. This program defines two of the calls that LMDB makes, and so stands between it and
 * the kernel. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "store_rig.h"

static struct {
    atomic_bool syncs_hang, syncs_fail, next_header_lands_but_fails;
    atomic_int syncs, failures_to_come;
} faults;

int fdatasync(int fildes) {
    faults.syncs++;
    while (faults.syncs_hang) {
        uv_sleep(1);
    }
    if (faults.syncs_fail) {
        errno = EIO;
        return -1;
    }
    return (int)syscall(SYS_fdatasync, fildes);
}

/* LMDB writes its header through a descriptor with O_DSYNC. If that fails, it tries to put the old header back. */
ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset) {
    if (faults.failures_to_come > 0) {
        faults.failures_to_come--;
        errno = EIO;
        return -1;
    }
    const ssize_t written = syscall(SYS_pwrite64, fd, buf, n, offset);
    if ((fcntl(fd, F_GETFL) & O_DSYNC) != 0 && atomic_exchange(&faults.next_header_lands_but_fails, false)) {
        faults.failures_to_come = 1;
        errno = EIO;
        return -1;
    }
    return written;
}

static void batches_that_pile_up_behind_a_slow_commit_share_the_next(void **state) {
    store_rig *rig = *state;
    faults.syncs = 0;
    faults.syncs_hang = true;
    rig_put(rig, DISK_DIFFS, "k", "0");
    while (faults.syncs == 0) {
        uv_sleep(1);
    }
    for (char digit[] = "1"; digit[0] <= '9'; digit[0]++) {
        rig_put(rig, DISK_DIFFS, "k", digit);
    }
    const disk_progress waiting = rig_progress(rig);
    const char *meanwhile = rig_list(rig, DISK_DIFFS, "");
    faults.syncs_hang = false;
    assert_string_equal(meanwhile, "");
    assert_int_equal(waiting.durable, 0);
    assert_int_equal(waiting.pending_bytes, 10 * (8 + 1 + 1)); /* A header, a key and a value each. */
    assert_false(waiting.failing);

    rig_wait_until_durable(rig);
    assert_int_equal(faults.syncs, 2);
    assert_string_equal(rig_list(rig, DISK_DIFFS, ""), "k=9 ");
}

static void a_failed_commit_is_kept_and_lands_once_when_the_disk_recovers(void **state) {
    store_rig *rig = *state;
    rig_add(rig, "n", 1);
    rig_wait_until_durable(rig);
    faults.syncs = 0;
    faults.syncs_fail = true;
    rig_add(rig, "n", 2);
    rig_wait_until_failing(rig);
    rig_add(rig, "n", 4);
    while (faults.syncs < 3) {
        uv_sleep(1);
    }
    assert_int_equal(rig_progress(rig).durable, 1);
    testing_assert_contains(rig_progress(rig).why.text, "Input/output error");
    assert_string_equal(rig_list(rig, DISK_REGIONS, ""), "n=\\x91\\x01 ");

    faults.syncs_fail = false;
    rig_wait_until_durable(rig);
    assert_string_equal(rig_list(rig, DISK_REGIONS, ""), "n=\\x91\\x07 ");
}

static void a_commit_that_landed_though_it_reported_failure_is_not_applied_twice(void **state) {
    store_rig *rig = *state;
    faults.next_header_lands_but_fails = true;
    rig_add(rig, "n", 1);
    rig_wait_until_durable(rig);
    assert_false(faults.next_header_lands_but_fails);
    rig_add(rig, "n", 2);
    rig_wait_until_durable(rig);
    assert_string_equal(rig_list(rig, DISK_REGIONS, ""), "n=\\x91\\x03 ");
}

static void a_file_that_cannot_grow_fails_until_there_is_room(void **state) {
    store_rig *rig = *state;
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){2000000, before.rlim_max}), 0);
    static const uint8_t large[3000000];
    buffer batch = {0};
    batch_put(&batch, DISK_VALUES, rig_text("large"), (slice){large, sizeof(large)});
    batch_put(&batch, DISK_DIFFS, rig_text("with"), rig_text("it"));
    rig_commit(rig, &batch);
    rig_wait_until_failing(rig);
    testing_assert_contains(rig_progress(rig).why.text, "File too large");
    assert_string_equal(rig_list(rig, DISK_DIFFS, ""), "");

    assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
    rig_wait_until_durable(rig);
    assert_string_equal(rig_list(rig, DISK_DIFFS, ""), "with=it ");
}

static void closing_on_a_failing_disk_returns_and_keeps_what_was_durable(void **state) {
    store_rig *rig = *state;
    rig_put(rig, DISK_DIFFS, "a", "kept");
    rig_wait_until_durable(rig);
    faults.syncs_fail = true;
    rig_put(rig, DISK_DIFFS, "b", "lost");
    rig_wait_until_failing(rig);
    rig_put(rig, DISK_DIFFS, "c", "lost");
    rig_close(rig);
    faults.syncs_fail = false;
    rig_open(rig);
    assert_string_equal(rig_list(rig, DISK_DIFFS, ""), "a=kept ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(batches_that_pile_up_behind_a_slow_commit_share_the_next),
        RIG_TEST(a_failed_commit_is_kept_and_lands_once_when_the_disk_recovers),
        RIG_TEST(a_commit_that_landed_though_it_reported_failure_is_not_applied_twice),
        RIG_TEST(a_file_that_cannot_grow_fails_until_there_is_room),
        RIG_TEST(closing_on_a_failing_disk_returns_and_keeps_what_was_durable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
