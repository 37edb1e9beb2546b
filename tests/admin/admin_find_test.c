#include "rig.h"

#define POINTS_PER_JOB 1000

typedef struct {
    int64_t x_m, z_m;
} point;

typedef struct {
    const point *points;
    size_t count;
} point_span;

static void spawn_span(void *context, txn *tx) {
    const point_span *span = context;
    for (size_t i = 0; i < span->count; i++) {
        const terrane_vector units = {span->points[i].x_m * TERRANE_UNITS_PER_M, 0,
                                      span->points[i].z_m * TERRANE_UNITS_PER_M};
        txn_spawn(tx, content_find_kind(txn_content(tx), "pebble", NULL),
                  (pose){.position = terrane_position_from_units(units)});
    }
}

static void spawn_pebbles(rig *r, const point *points, size_t count) {
    for (size_t done = 0; done < count; done += POINTS_PER_JOB) {
        point_span span = {points + done, count - done < POINTS_PER_JOB ? count - done : POINTS_PER_JOB};
        rig_transact(r, spawn_span, &span);
    }
}

static int64_t squared_distance(point a, point b) {
    return (a.x_m - b.x_m) * (a.x_m - b.x_m) + (a.z_m - b.z_m) * (a.z_m - b.z_m);
}

static point point_of_result(const rig *r, size_t index) {
    const json_t *pos = json_object_get(json_array_get(rig_at(r, "objects"), index), "pos");
    return (point){(int64_t)json_real_value(json_array_get(pos, 0)), (int64_t)json_real_value(json_array_get(pos, 2))};
}

static void distance_is_horizontal_and_the_rim_is_inside(void **state) {
    rig *r = *state;
    rig_ok(r, "spawn pebble -290 0 -380");
    rig_ok(r, "spawn pebble 13 9000 24");
    rig_ok(r, "find any 10 20 500");
    assert_int_equal(json_array_size(rig_at(r, "objects")), 3);
    assert_string_equal(rig_json(r, "objects.0.name"), "\"well\"");
    assert_string_equal(rig_json(r, "objects.1.distance"), "5.0");
    assert_string_equal(rig_json(r, "objects.2.distance"), "500.0");
    assert_string_equal(rig_json(r, "truncated"), "false");
    rig_ok(r, "find pebble 10 20 499.9999");
    assert_int_equal(json_array_size(rig_at(r, "objects")), 1);
    rig_ok(r, "find box 10 20 0");
    assert_int_equal(json_array_size(rig_at(r, "objects")), 1);
}

static void it_finds_what_a_look_at_every_object_would(void **state) {
    rig *r = *state;
    testing_random random = {11};
    point points[400];
    for (size_t i = 0; i < COUNT_OF(points); i++) { /* In steps of 32 m, so that many lie on a border. */
        points[i] = (point){32 * testing_between(&random, -24, 24), 32 * testing_between(&random, -24, 24)};
    }
    spawn_pebbles(r, points, COUNT_OF(points));
    fake_disk_set_faults(r->storage, (fake_disk_faults){.read_delay_percent = 30});
    for (int round = 0; round < 30; round++) {
        const point centre = {32 * testing_between(&random, -20, 20), 32 * testing_between(&random, -20, 20)};
        const int64_t radius_m = 32 * testing_between(&random, 0, 20);
        size_t expected = 0;
        for (size_t i = 0; i < COUNT_OF(points); i++) {
            expected += squared_distance(points[i], centre) <= radius_m * radius_m;
        }
        rig_ok(r, "find pebble %d %d %d", (int)centre.x_m, (int)centre.z_m, (int)radius_m);
        assert_int_equal(json_array_size(rig_at(r, "objects")), expected);
        for (size_t i = 1; i < expected; i++) {
            assert_true(squared_distance(point_of_result(r, i - 1), centre) <=
                        squared_distance(point_of_result(r, i), centre));
        }
    }
}

static void too_many_results_leave_the_nearest(void **state) {
    rig *r = *state;
    const size_t count = 10400;
    point *points = memory_zeroed(count, sizeof *points);
    for (size_t i = 0; i < count; i++) { /* Ten at each metre westward, so the 10,000th is 999 m away. */
        points[i].x_m = -(int64_t)(i / 10);
    }
    spawn_pebbles(r, points, count);
    free(points);
    rig_ok(r, "find pebble 0 0 20000");
    assert_int_equal(json_array_size(rig_at(r, "objects")), 10000);
    assert_int_equal(point_of_result(r, 9999).x_m, -999);
    assert_string_equal(rig_json(r, "truncated"), "true");
    rig_ok(r, "find pebble 0 0 999");
    assert_int_equal(json_array_size(rig_at(r, "objects")), 10000);
    assert_string_equal(rig_json(r, "truncated"), "false");
}

static void a_traveller_is_found_where_it_is_now(void **state) {
    rig *r = *state;
    rig_ok(r, "time advance 900");
    rig_ok(r, "find any 0 1000 300");
    assert_string_equal(rig_json(r, "objects"), "[]");
    rig_ok(r, "find any 9000 1100 300");
    assert_int_equal(json_array_size(rig_at(r, "objects")), 1);
    assert_string_equal(rig_json(r, "objects.0.distance"), "100.0");
    r->most_cells = 0;
    rig_ok(r, "find walker -30000 1000 65536");
    assert_string_equal(rig_json(r, "objects.0.distance"), "39000.0");
    assert_in_range(r->most_cells, 0, 30);
    rig_refused(r, "find box 0 0 20001", "RADIUS may be at most 20000 m");
    rig_refused(r, "find wlaker 0 0 1", "did you mean 'walker'?");
}

static void a_wide_search_holds_few_cells_and_leaves_none(void **state) {
    rig *r = *state;
    rig_ok(r, "spawn box 30000 0 17000");
    rig_ok(r, "find box 30000 20000 3000"); /* In the world's corner: some 450 cells. */
    assert_int_equal(json_array_size(rig_at(r, "objects")), 1);
    assert_in_range(r->most_cells, 1, 2 * 64);
    rig_step(r);
    rig_ok(r, "status");
    assert_string_equal(rig_json(r, "cells_in_memory"), "0");
    assert_string_equal(rig_json(r, "diffs"), "1");
}

static void an_abandoned_search_gives_up(void **state) {
    rig *r = *state;
    rig_send(r, "find box 0 0 20000");
    rig_step(r);
    admin_abandon(r->desk, r);
    rig_await(r);
    testing_assert_contains(rig_json(r, "error"), "abandoned");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(distance_is_horizontal_and_the_rim_is_inside),
        rig_test(it_finds_what_a_look_at_every_object_would),
        rig_test(too_many_results_leave_the_nearest),
        rig_test(a_traveller_is_found_where_it_is_now),
        rig_test(a_wide_search_holds_few_cells_and_leaves_none),
        rig_test(an_abandoned_search_gives_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
