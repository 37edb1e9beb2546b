/* The commands that show and undo diffs, and the pages of long listings. */
#include <inttypes.h>
#include <string.h>

#include "rig.h"

static void a_diff_holds_only_what_differs_from_the_base(void **state) {
    rig *r = *state;
    rig_ok(r, "diff well");
    assert_string_equal(rig_json(r, "diff"), "{}");
    assert_string_equal(rig_json(r, "change"), "\"none\"");
    rig_ok(r, "set well open=true");
    rig_ok(r, "move well 11 5 20");
    rig_ok(r, "diff well");
    assert_string_equal(rig_json(r, "base.props.open"), "false");
    assert_string_equal(rig_json(r, "base.pos.0"), "10.0");
    assert_string_equal(rig_json(r, "diff"), "{\"pos\":[11.0,5.0,20.0],\"props\":{\"open\":true}}");
    rig_ok(r, "destroy well");
    rig_ok(r, "diff well");
    assert_string_equal(rig_json(r, "diff"), "{\"destroyed\":true}");

    rig_ok(r, "spawn pebble 1 2 3");
    rig_ok(r, "diff %" PRIu64, rig_id(r, "object.id"));
    assert_string_equal(rig_json(r, "base"), "null");
    assert_string_equal(rig_json(r, "diff.pos"), "[1.0,2.0,3.0]");
    rig_ok(r, "diffs 0 0");
    assert_int_equal(json_array_size(rig_at(r, "diffs")), 2);
    testing_assert_contains(rig_json(r, "diffs"), "\"kind\":\"box\",\"change\":\"destroyed\"");
    testing_assert_contains(rig_json(r, "diffs"), "\"kind\":\"pebble\",\"change\":\"built\"");
}

static void the_largest_regions_come_first_and_their_cells_add_up(void **state) {
    rig *r = *state;
    static const int counts[] = {1, 4, 2, 6, 3, 5};
    for (int rx = -3; rx < 3; rx++) {
        for (int i = 0; i < counts[rx + 3]; i++) {
            rig_ok(r, "spawn pebble %d 0 -1", rx * 2048 + i % 2 * 2047);
        }
    }
    rig_ok(r, "regions largest 2");
    assert_int_equal(json_array_size(rig_at(r, "regions")), 2);
    assert_string_equal(rig_json(r, "regions.0.rx"), "0");
    assert_string_equal(rig_json(r, "regions.1.rx"), "2");
    rig_ok(r, "region -2 -1");
    const json_int_t bytes = json_integer_value(rig_at(r, "diff_bytes"));
    rig_ok(r, "region cells -2 -1");
    testing_assert_contains(rig_json(r, "cells.0"), "\"cx\":-32,\"cz\":-1,\"records\":2");
    testing_assert_contains(rig_json(r, "cells.1"), "\"cx\":-17,\"cz\":-1,\"records\":2");
    assert_int_equal(json_integer_value(rig_at(r, "cells.0.diff_bytes")) +
                         json_integer_value(rig_at(r, "cells.1.diff_bytes")),
                     bytes);
    rig_refused(r, "regions largest 0", "COUNT must be a whole number from 1 to 1000");
}

/* 1,200 pebbles in cell 0 0, and a mound that lies across the border with the region to the west. */
static void litter(void *context, txn *tx) {
    (void)context;
    for (int64_t i = 0; i < 1200; i++) {
        const pose at = {.position = terrane_position_from_units((terrane_vector){i * 4096, 0, 0})};
        txn_spawn(tx, content_find_kind(txn_content(tx), "pebble", NULL), at);
    }
    txn_edit_ground(
        tx, &(ground_edit){.type = GROUND_RAISE,
                           .centre = terrane_position_from_units((terrane_vector){0, 0, 640 * TERRANE_UNITS_PER_M}),
                           .radius_units = 20 * TERRANE_UNITS_PER_M,
                           .raise_units = 3 * TERRANE_UNITS_PER_M});
}

static double height_at(rig *r, int x) {
    return json_real_value(json_object_get(rig_ok(r, "height %d 640", x), "height"));
}

static void a_region_is_reset_only_when_applied_and_its_neighbour_keeps_its_changes(void **state) {
    rig *r = *state;
    const double east_m = height_at(r, 10), west_m = height_at(r, -10);
    rig_transact(r, litter, NULL);
    rig_ok(r, "move well 900 0 900");
    rig_ok(r, "spawn box -1 0 5");
    const terrane_id neighbour = rig_id(r, "object.id");
    const char *report = "\"restored\":1,\"removed\":1200,\"grounds\":2,\"kinds\":[{\"kind\":\"box\",\"restored\":1,"
                         "\"removed\":0},{\"kind\":\"pebble\",\"restored\":0,\"removed\":1200}]";

    rig_ok(r, "region reset 0 0");
    testing_assert_contains(rig_json(r, ""), report);
    assert_string_equal(rig_json(r, "applied"), "false");
    rig_ok(r, "region 0 0");
    assert_string_equal(rig_json(r, "diffs"), "1203");

    rig_ok(r, "region reset 0 0 --apply");
    testing_assert_contains(rig_json(r, ""), report);
    rig_restart(r);
    rig_ok(r, "diffs 0 0");
    assert_string_equal(rig_json(r, "diffs"), "[]");
    rig_ok(r, "diff well");
    assert_string_equal(rig_json(r, "diff"), "{}");
    rig_ok(r, "object %" PRIu64, neighbour);
    assert_true(height_at(r, 10) == east_m && height_at(r, -10) == west_m + 3);

    /* Each side of a border also keeps the other's first samples. */
    rig_ok(r, "region reset -1 0 --apply");
    rig_ok(r, "status");
    assert_string_equal(rig_json(r, "diffs"), "0");
    assert_string_equal(rig_json(r, "diff_bytes"), "0");
}

static void follow_next(rig *r) {
    rig_ok(r, "%s", json_string_value(rig_at(r, "next")));
    assert_null(rig_at(r, "next"));
}

static void a_crowded_cell_comes_in_pages(void **state) {
    rig *r = *state;
    rig_transact(r, litter, NULL);
    rig_ok(r, "cell 0 0");
    assert_int_equal(json_array_size(rig_at(r, "objects")), 1000);
    const terrane_id last = rig_id(r, "objects.999.id");
    follow_next(r);
    assert_int_equal(json_array_size(rig_at(r, "objects")), 201);
    assert_int_equal(rig_id(r, "objects.0.id"), last + 1);
    rig_ok(r, "diffs 0 0");
    follow_next(r);
    assert_int_equal(json_array_size(rig_at(r, "diffs")), 200);
    rig_refused(r, "cell 0 0 well", "AFTER_ID must be an id, not 'well'");
}

static void many_players_come_in_pages_whatever_their_names(void **state) {
    rig *r = *state;
    player *crowd[1002];
    for (int i = 0; i < 1002; i++) {
        char name[32];
        snprintf(name, sizeof name, "a \"b\" %04d", i);
        crowd[i] = rig_join(r, name);
    }
    rig_ok(r, "players");
    assert_int_equal(json_array_size(rig_at(r, "players")), 1000);
    follow_next(r);
    assert_int_equal(json_array_size(rig_at(r, "players")), 2);
    assert_string_equal(json_string_value(rig_at(r, "players.0.account")), "a \"b\" 1000");
    for (size_t i = 0; i < COUNT_OF(crowd); i++) {
        player_leave(crowd[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(a_diff_holds_only_what_differs_from_the_base),
        rig_test(the_largest_regions_come_first_and_their_cells_add_up),
        rig_test(a_region_is_reset_only_when_applied_and_its_neighbour_keeps_its_changes),
        rig_test(a_crowded_cell_comes_in_pages),
        rig_test(many_players_come_in_pages_whatever_their_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
