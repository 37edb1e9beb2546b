#include "testing.h"
#include "tick_times.h"

static void expect_summary(const tick_times *times, double p50_ms, double p99_ms, double max_ms) {
    const tick_summary summary = tick_times_summarize(times, 60);
    assert_true(summary.p50_ms == p50_ms);
    assert_true(summary.p99_ms == p99_ms);
    assert_true(summary.max_ms == max_ms);
}

static void percentiles_are_by_nearest_rank(void **state) {
    (void)state;
    tick_times times = {0};
    expect_summary(&times, 0, 0, 0);
    tick_times_add(&times, 1250999);
    expect_summary(&times, 1.25, 1.25, 1.25);

    times = (tick_times){0};
    for (uint64_t duration_ms = 200; duration_ms >= 1; duration_ms--) {
        tick_times_add(&times, duration_ms * 1000000);
    }
    expect_summary(&times, 100, 198, 200);
    assert_true(tick_times_summarize(&times, 1.5).max_ms == 30);
}

static void a_slow_tick_is_forgotten_after_a_minute(void **state) {
    (void)state;
    tick_times times = {0};
    tick_times_add(&times, 70000000);
    for (int i = 0; i < 1199; i++) {
        tick_times_add(&times, 2000000);
    }
    expect_summary(&times, 2, 2, 70);
    tick_times_add(&times, 2000000);
    expect_summary(&times, 2, 2, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_by_nearest_rank),
        cmocka_unit_test(a_slow_tick_is_forgotten_after_a_minute),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
