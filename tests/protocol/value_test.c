#include <float.h>

#include "private/rate.h"
#include "support/memory.h"
#include "terrane/value.h"
#include "testing.h"

static void a_copy_is_deep_sorted_and_equal(void **state) {
    (void)state;
    char name[] = "axe";
    const terrane_value items[] = {terrane_text(name), terrane_list(NULL, 0), terrane_number(0.5)};
    const terrane_value pairs[] = {terrane_text("z"), terrane_list(items, 3), terrane_text("a"), terrane_flag(true)};
    terrane_value copy = terrane_value_copy(terrane_map(pairs, 2));
    assert_true(terrane_value_equal(copy, terrane_map(pairs, 2)));
    assert_string_equal(copy.as.items[0].as.text, "a");
    name[0] = 'e';
    assert_false(terrane_value_equal(copy, terrane_map(pairs, 2)));
    assert_string_equal(terrane_value_get(copy, "z").as.items[0].as.text, "axe");
    assert_int_equal(terrane_value_get(copy, "zz").type, TERRANE_NIL);
    assert_int_equal(terrane_value_get(terrane_list(pairs, 4), "z").type, TERRANE_NIL);
    terrane_value_free(&copy);
    assert_int_equal(copy.type, TERRANE_NIL);
}

static void values_that_only_look_alike_differ(void **state) {
    (void)state;
    const terrane_value a_nil[] = {terrane_text("a"), terrane_nil()}, b_nil[] = {terrane_text("b"), terrane_nil()};
    const terrane_value values[] = {
        terrane_nil(),         terrane_flag(false),    terrane_flag(true),     terrane_integer(0),
        terrane_number(0),     terrane_text(""),       terrane_text("0"),      terrane_list(NULL, 0),
        terrane_map(NULL, 0),  terrane_list(a_nil, 2), terrane_list(a_nil, 1), terrane_map(a_nil, 1),
        terrane_map(b_nil, 1),
    };
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        terrane_value copy = terrane_value_copy(values[i]);
        for (size_t j = 0; j < COUNT_OF(values); j++) {
            assert_int_equal(terrane_value_equal(copy, values[j]), i == j);
        }
        terrane_value_free(&copy);
    }
}

static terrane_rate integer_rate(int64_t step, int64_t min, int64_t max, int64_t period_us) {
    return (terrane_rate){terrane_integer(step), terrane_integer(min), terrane_integer(max), period_us};
}

static int64_t integer_after(terrane_rate rate, int64_t start, int64_t since_us, int64_t now_us) {
    return rate_apply(&rate, terrane_integer(start), since_us, now_us).as.integer;
}

static void an_integer_moves_at_the_end_of_each_period(void **state) {
    (void)state;
    const terrane_rate drain = integer_rate(-1, 0, 100, 5000000);
    assert_int_equal(integer_after(drain, 100, 7, 5000006), 100);
    assert_int_equal(integer_after(drain, 100, 7, 5000007), 99);
    assert_int_equal(integer_after(drain, 100, 0, 63000000), 88);
    assert_int_equal(integer_after(drain, 100, 0, INT64_MAX), 0);
    assert_int_equal(integer_after(drain, 50, 63000000, 0), 50);
    assert_int_equal(integer_after(integer_rate(-1, 0, 100, 0), 50, 0, 99), 50);
}

static void a_start_beyond_a_limit_does_not_jump(void **state) {
    (void)state;
    assert_int_equal(integer_after(integer_rate(-1, 0, 100, 10), 500, 0, 30), 497);
    assert_int_equal(integer_after(integer_rate(1, 0, 100, 10), 500, 0, 30), 500);
}

static void a_number_moves_smoothly_to_its_limit(void **state) {
    (void)state;
    const terrane_rate growth = {terrane_number(1), terrane_number(0), terrane_number(1), 3600000000};
    assert_true(rate_apply(&growth, terrane_number(0), 0, 900000000).as.number == 0.25);
    assert_true(rate_apply(&growth, terrane_number(0), 0, 3600000000).as.number == 1);
    assert_true(rate_apply(&growth, terrane_number(0.5), 0, 3600000000).as.number == 1);
}

static void the_largest_rates_saturate(void **state) {
    (void)state;
    assert_int_equal(integer_after(integer_rate(INT64_MAX, 0, INT64_MAX, 1), INT64_MAX, INT64_MIN, INT64_MAX),
                     INT64_MAX);
    assert_int_equal(integer_after(integer_rate(INT64_MIN, INT64_MIN, 0, 1), INT64_MIN, INT64_MIN, INT64_MAX),
                     INT64_MIN);
    const terrane_rate fall = {terrane_number(-DBL_MAX), terrane_number(-3), terrane_number(3), 1};
    assert_true(rate_apply(&fall, terrane_number(0), 0, INT64_MAX).as.number == -3);
}

static void one_leap_equals_many_steps(void **state) {
    (void)state;
    testing_random random = {1};
    for (int round = 0; round < 1000; round++) {
        const int64_t period_us = testing_between(&random, 1, 10000000), start = testing_between(&random, -200, 200);
        const terrane_rate rate = integer_rate(testing_between(&random, -9, 9), -200, 200, period_us);
        int64_t watched = start, now_us = 0;
        for (int look = 0; look < 20; look++) {
            const int64_t next_us = now_us + period_us * testing_between(&random, 0, 5);
            watched = integer_after(rate, watched, now_us, next_us);
            now_us = next_us;
            assert_int_equal(integer_after(rate, start, 0, now_us + testing_between(&random, 0, period_us - 1)),
                             watched);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_is_deep_sorted_and_equal),
        cmocka_unit_test(values_that_only_look_alike_differ),
        cmocka_unit_test(an_integer_moves_at_the_end_of_each_period),
        cmocka_unit_test(a_start_beyond_a_limit_does_not_jump),
        cmocka_unit_test(a_number_moves_smoothly_to_its_limit),
        cmocka_unit_test(the_largest_rates_saturate),
        cmocka_unit_test(one_leap_equals_many_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
