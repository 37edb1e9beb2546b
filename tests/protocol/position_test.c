#include <math.h>

#include "places.h"
#include "support/integer.h"
#include "support/memory.h"

static int32_t on_axis(terrane_int3 triple, int axis) {
    return axis == 0 ? triple.x : axis == 1 ? triple.y : triple.z;
}

static void borders_and_edges_split_the_same_on_every_axis(void **state) {
    (void)state;
    const struct {
        double metres;
        int32_t cell, offset;
    } cases[] = {
        {0, 0, 0},         {-0.0, 0, 0},        {-0.00001, -1, 8388607},   {-0.000001, 0, 0},
        {128, 1, 0},       {-128, -1, 0},       {127.999999, 1, 0},        {-128.5, -2, 8355840},
        {1e9, 7812500, 0}, {-1e9, -7812500, 0}, {50000.001, 390, 5242946},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (int axis = 0; axis < 3; axis++) {
            double metres[3] = {0};
            metres[axis] = cases[i].metres;
            terrane_position position;
            assert_int_equal(terrane_position_from_metres(metres, &position), TERRANE_OK);
            assert_int_equal(on_axis(position.cell, axis), cases[i].cell);
            assert_int_equal(on_axis(position.offset, axis), cases[i].offset);
            assert_int_equal(on_axis(position.offset, (axis + 1) % 3), 0);
            assert_true(terrane_position_in_world(position));
        }
    }
}

static void what_is_past_the_edge_or_no_number_is_refused(void **state) {
    (void)state;
    const double refused[] = {NAN, INFINITY, -INFINITY, 1000000000.0001, -1000000000.0001, 1e300};
    for (int axis = 0; axis < 3; axis++) {
        for (size_t i = 0; i < COUNT_OF(refused); i++) {
            double metres[3] = {1, 1, 1};
            metres[axis] = refused[i];
            terrane_position position = place_at(7, 9);
            assert_int_equal(terrane_position_from_metres(metres, &position),
                             i == 0 ? TERRANE_ERR_INVALID : TERRANE_ERR_RANGE);
            assert_true(terrane_position_equal(position, place_at(7, 9)));
        }
        for (int sign = -1; sign <= 1; sign += 2) {
            int64_t units[3] = {0};
            units[axis] = sign * (WORLD_EDGE + 1);
            const terrane_vector outside = {units[0], units[1], units[2]};
            assert_false(terrane_position_in_world(terrane_position_from_units(outside)));
        }
    }
}

static void steps_and_metres_are_exact_anywhere(void **state) {
    (void)state;
    testing_random random = {1};
    for (int round = 0; round < 20000; round++) {
        const terrane_position from = place_random(&random);
        const int64_t reach = INT64_C(1) << testing_between(&random, 0, 40);
        terrane_vector step;
        step.x = testing_between(&random, -reach, reach);
        step.y = testing_between(&random, -reach, reach);
        step.z = testing_between(&random, -reach, reach);
        const terrane_position to = terrane_position_add(from, step);
        const terrane_vector taken = terrane_position_subtract(to, from);
        assert_memory_equal(&taken, &step, sizeof step);
        assert_int_equal(terrane_position_equal(from, to), step.x == 0 && step.y == 0 && step.z == 0);
        for (int axis = 0; axis < 3; axis++) {
            assert_in_range(on_axis(to.offset, axis), 0, TERRANE_CELL_UNITS - 1);
        }
        double metres[3];
        terrane_position again;
        terrane_position_metres(to, metres);
        assert_int_equal(terrane_position_from_metres(metres, &again), TERRANE_OK);
        assert_memory_equal(&again, &to, sizeof to);
    }
}

static void lengths_are_exact_to_the_unit_across_the_world(void **state) {
    (void)state;
    testing_random random = {2};
    for (int round = 0; round < 5000; round++) {
        const int64_t scale = testing_between(&random, 1, INT64_C(1) << testing_between(&random, 0, 44));
        const terrane_vector exact = {2 * scale, -3 * scale, 6 * scale}; /* 4 + 9 + 36 = 49. */
        const terrane_vector shorter = {exact.x - 1, exact.y, exact.z}, longer = {exact.x + 1, exact.y, exact.z};
        assert_int_equal(terrane_vector_length(exact), 7 * scale);
        assert_int_equal(terrane_vector_length(shorter), 7 * scale - 1);
        assert_int_equal(terrane_vector_length(longer), 7 * scale);
        assert_true(terrane_vector_within(exact, 7 * scale));
        assert_false(terrane_vector_within(longer, 7 * scale));
    }
    assert_true(terrane_vector_within((terrane_vector){0}, 0));
    assert_false(terrane_vector_within((terrane_vector){0}, -1));
}

static void roots_round_down(void **state) {
    (void)state;
    assert_int_equal(integer_root(0), 0);
    assert_int_equal(integer_root(INT64_MAX), 3037000499);
    for (int64_t root = 1; root < 3037000499; root += root / 7 + 1) {
        assert_int_equal(integer_root(root * root), root);
        assert_int_equal(integer_root(root * root - 1), root - 1);
    }
}

static void angles_wrap_and_survive_degrees(void **state) {
    (void)state;
    assert_int_equal(terrane_angle_from_degrees(90), 16384);
    assert_int_equal(terrane_angle_from_degrees(-90), 49152);
    assert_int_equal(terrane_angle_from_degrees(359.9999), 0);
    assert_int_equal(terrane_angle_from_degrees(360e12 + 180), 32768);
    for (int angle = 0; angle <= UINT16_MAX; angle++) {
        assert_int_equal(terrane_angle_from_degrees(terrane_angle_degrees((uint16_t)angle)), angle);
    }
}

static void yaw_toward_a_direction_is_the_nearest_angle(void **state) {
    (void)state;
    assert_int_equal(terrane_yaw_toward(0, 0), 0);
    assert_int_equal(terrane_yaw_toward(0, -1), 0);
    assert_int_equal(terrane_yaw_toward(-1, 0), 16384);
    assert_int_equal(terrane_yaw_toward(0, 1), 32768);
    assert_int_equal(terrane_yaw_toward(INT64_MAX, 0), 49152);
    assert_int_equal(terrane_yaw_toward(INT64_MIN, INT64_MIN), 8192);
    for (int yaw = 0; yaw <= UINT16_MAX; yaw++) {
        const double radians = yaw * 2 * M_PI / 65536, length = ldexp(1, 20 + yaw % 40);
        assert_int_equal(terrane_yaw_toward(llround(-sin(radians) * length), llround(-cos(radians) * length)), yaw);
    }
}

static void each_status_has_its_own_text(void **state) {
    (void)state;
    for (int status = TERRANE_OK; status <= TERRANE_ERR_BUSY; status++) {
        assert_string_not_equal(terrane_status_text((terrane_status)status), terrane_status_text((terrane_status)99));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(borders_and_edges_split_the_same_on_every_axis),
        cmocka_unit_test(what_is_past_the_edge_or_no_number_is_refused),
        cmocka_unit_test(steps_and_metres_are_exact_anywhere),
        cmocka_unit_test(lengths_are_exact_to_the_unit_across_the_world),
        cmocka_unit_test(roots_round_down),
        cmocka_unit_test(angles_wrap_and_survive_degrees),
        cmocka_unit_test(yaw_toward_a_direction_is_the_nearest_angle),
        cmocka_unit_test(each_status_has_its_own_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
