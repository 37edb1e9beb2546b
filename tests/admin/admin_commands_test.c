#include <inttypes.h>

#include "rig.h"

static void a_spawned_object_is_stored_by_the_time_it_is_answered(void **state) {
    rig *r = *state;
    rig_ok(r, "spawn box -128 2.5 -0.25 open=true count=7");
    const terrane_id id = rig_id(r, "object.id");
    rig_restart(r);
    rig_ok(r, "object %" PRIu64, id);
    assert_string_equal(rig_json(r, "object.kind"), "\"box\"");
    assert_string_equal(rig_json(r, "object.pos"), "[-128.0,2.5,-0.25]");
    assert_string_equal(rig_json(r, "object.rot"), "[0.0,0.0,0.0]");
    assert_string_equal(rig_json(r, "object.scale"), "1.0");
    assert_string_equal(rig_json(r, "object.props.open"), "true");
    assert_string_equal(rig_json(r, "object.props.count"), "7");
    assert_null(rig_at(r, "object.name"));
}

static void a_change_waits_for_the_disk_and_status_does_not(void **state) {
    rig *r = *state;
    rig_ok(r, "object well"); /* The world has started. */
    fake_disk_set_faults(r->storage, (fake_disk_faults){.commit_delay_percent = 100});
    rig_send(r, "set well open=true");
    rig_steps(r, 20);
    fake_disk_set_faults(r->storage, (fake_disk_faults){.failing = true});
    rig_steps(r, 20);
    assert_null(r->reply);
    rig_send(r, "status");
    assert_true(json_is_string(rig_at(r, "disk_failure")));
    assert_string_equal(rig_json(r, "listen"), "\"127.0.0.1:7777\"");
    json_decref(r->reply);
    r->reply = NULL;

    fake_disk_set_faults(r->storage, (fake_disk_faults){0});
    rig_await(r);
    assert_string_equal(rig_json(r, "object.props.open"), "true");
    rig_ok(r, "status");
    assert_string_equal(rig_json(r, "disk_failure"), "null");
    assert_string_equal(rig_json(r, "diffs"), "1");
}

static void values_are_read_by_the_type_of_their_prop(void **state) {
    rig *r = *state;
    rig_ok(r,
           "set well count=1e1 weight=2 label=true owner=42 tags=[1,0.1,\"9007199254740993\",9007199254740992,\"7\"] "
           "\"items={\\\"a b\\\": [false]}\"");
    assert_string_equal(rig_json(r, "object.props"),
                        "{\"count\":10,\"items\":{\"a b\":[false]},\"label\":\"true\",\"open\":false,\"owner\":\"42\","
                        "\"tags\":[1,0.1,\"9007199254740993\",9007199254740992,\"7\"],\"weight\":2.0}");
    rig_ok(r, "set well owner=pedlar label=\"a = b\" tags=[-9007199254740993]");
    assert_int_equal(rig_id(r, "object.props.owner"), id_placed("pedlar"));
    assert_string_equal(rig_json(r, "object.props.label"), "\"a = b\"");
    assert_string_equal(rig_json(r, "object.props.tags"), "[\"-9007199254740993\"]");
    rig_ok(r, "set well owner=null");
    assert_string_equal(rig_json(r, "object.props.owner"), "null");
}

static void one_bad_value_leaves_everything_as_it_was(void **state) {
    rig *r = *state;
    rig_refused(r, "set well count=3 open=yes", "prop 'open' takes true or false, not 'yes'");
    rig_refused(r, "set well count=3 lable=x", "did you mean 'label'?");
    rig_refused(r, "set well count=101", "count");
    rig_refused(r, "set well count=1.5", "count");
    rig_refused(r, "set well weight=nan", "takes a number");
    rig_refused(r, "set well owner=nobody", "no object has the id, name or account 'nobody'");
    rig_refused(r, "set well tags=[1,", "takes a JSON list");
    rig_refused(r, "set well tags={\"a\":1}", "tags");
    rig_refused(r, "set well items={\"a\":1,\"a\":2}", "takes a JSON object");
    rig_refused(r, "set well tags=[[[[[[[[[1]]]]]]]]]", "nested more than 8 deep");
    rig_refused(r, "spawn box 0 0 0 count=-1", "count");
    rig_refused(r, "spawn bxo 0 0 0", "did you mean 'box'?");
    rig_ok(r, "status");
    assert_string_equal(rig_json(r, "diffs"), "0");
}

static void an_id_that_names_nothing_is_refused(void **state) {
    rig *r = *state;
    const char *lines[] = {"object 0",
                           "object 1",
                           "object -5",
                           "destroy 4611686018427387903",
                           "reset 9223372036854775807",
                           "object 99999999999999999999",
                           "move Well 0 0 0"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        rig_refused(r, lines[i], "no object has");
    }
}

static void the_bounds_are_inside_and_a_step_further_is_not(void **state) {
    rig *r = *state;
    rig_ok(r, "spawn box 30000 ground -20000");
    rig_ok(r, "cell 234 -157");
    assert_int_equal(json_array_size(rig_at(r, "objects")), 1);
    rig_refused(r, "spawn box 30000.001 0 0", "X is 30000.001, outside this world's bounds of -30000 to 30000 m");
    rig_refused(r, "move well 0 0 -20001", "Z is -20001, outside");
    rig_refused(r, "height 0 25000", "Z is 25000, outside");
    rig_refused(r, "cell 235 0", "CX is 235, outside this world's bounds of -235 to 234 cells");
}

static void a_move_keeps_the_angles_that_it_is_not_given(void **state) {
    rig *r = *state;
    const double height_m = json_real_value(json_object_get(rig_ok(r, "height 5000.5 -300"), "height"));
    rig_ok(r, "move well 1 2 3 90 45 -90");
    assert_string_equal(rig_json(r, "object.rot"), "[90.0,45.0,270.0]");
    rig_ok(r, "move well 1 2 3 180");
    rig_ok(r, "move well 5000.5 ground -300");
    assert_string_equal(rig_json(r, "object.rot"), "[180.0,45.0,270.0]");
    assert_true(json_real_value(rig_at(r, "object.pos.1")) == height_m);
    rig_ok(r, "move well 12.3 0 -0.00001");
    assert_string_equal(rig_json(r, "object.pos"), "[12.300003051757812,0.0,-1.52587890625e-05]");
}

static void reset_brings_back_a_destroyed_object(void **state) {
    rig *r = *state;
    json_t *original = json_incref(rig_ok(r, "object well"));
    assert_string_equal(rig_json(r, "object.name"), "\"well\"");
    rig_ok(r, "move well 900 0 900");
    rig_ok(r, "destroy well");
    rig_refused(r, "object well", "box well was destroyed; 'reset' brings it back");
    assert_true(json_equal(rig_ok(r, "reset well"), original));
    json_decref(original);
    rig_ok(r, "status");
    assert_string_equal(rig_json(r, "diffs"), "0");
}

static void a_cell_shows_who_is_passing_and_stays_unloaded(void **state) {
    rig *r = *state;
    rig_ok(r, "time advance 500.5"); /* The pedlar is at (5005, 1000), in cell (39, 7). */
    assert_string_equal(rig_json(r, "world_time_s"), "500.5");
    rig_ok(r, "spawn box 5000 0 1000");
    rig_ok(r, "cell 39 7");
    assert_string_equal(rig_json(r, "loaded"), "false");
    assert_int_equal(json_array_size(rig_at(r, "objects")), 2);
    assert_string_equal(rig_json(r, "objects.0.name"), "\"pedlar\"");
    assert_string_equal(rig_json(r, "objects.0.pos.0"), "5005.0");
    assert_true(json_integer_value(rig_at(r, "diff_bytes")) > 0);
    assert_true(json_integer_value(rig_at(r, "full_bytes")) > 0);
    rig_ok(r, "cell 38 7"); /* Which ends 13 m short of the pedlar. */
    assert_string_equal(rig_json(r, "objects"), "[]");
    rig_ok(r, "status");
    assert_string_equal(rig_json(r, "cells_loaded"), "0");

    world_watch(r->w, (terrane_column){39, 7});
    rig_ok(r, "height 5000 1000");
    rig_ok(r, "cell 39 7");
    assert_string_equal(rig_json(r, "loaded"), "true");
    assert_int_equal(json_array_size(rig_at(r, "objects")), 2);
    world_unwatch(r->w, (terrane_column){39, 7});
}

static void time_cannot_be_advanced_past_its_end(void **state) {
    rig *r = *state;
    rig_ok(r, "time advance 3e12");
    rig_refused(r, "time advance 3e12", "past its end");
}

static void ignore_answer(void *context, const char *refusal) {
    (void)context, (void)refusal;
}

static void an_advance_does_not_confirm_the_time_of_a_later_one(void **state) {
    rig *r = *state;
    rig_ok(r, "object well"); /* The world has started. */
    fake_disk_set_faults(r->storage, (fake_disk_faults){.commit_delay_percent = 100});
    rig_send(r, "time advance 10");
    rig_steps(r, 20);
    world_advance_time(r->w, 5000000, ignore_answer, NULL);
    fake_disk_set_faults(r->storage, (fake_disk_faults){0});
    rig_await(r);
    assert_string_equal(rig_json(r, "world_time_s"), "10.0");
}

static void regions_lists_the_changed_and_the_loaded(void **state) {
    rig *r = *state;
    const terrane_column watched[] = {{-1, 16}, {-16, 31}, {40, -1}};
    for (size_t i = 0; i < COUNT_OF(watched); i++) {
        world_watch(r->w, watched[i]);
    }
    rig_ok(r, "spawn box -1 0 2048");
    rig_ok(r, "spawn box -2048 0 4095");
    rig_ok(r, "spawn box 0 0 -1");
    rig_ok(r, "regions");
    const int expected[][4] = {{-1, 1, 2, 2}, {0, -1, 1, 0}, {2, -1, 0, 1}};
    assert_int_equal(json_array_size(rig_at(r, "regions")), COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        int row[4];
        assert_int_equal(json_unpack(json_array_get(rig_at(r, "regions"), i), "{si si si si}", "rx", &row[0], "rz",
                                     &row[1], "diffs", &row[2], "cells_loaded", &row[3]),
                         0);
        assert_memory_equal(row, expected[i], sizeof row);
    }
    assert_null(rig_at(r, "next"));
    rig_ok(r, "region -1 1");
    assert_string_equal(rig_json(r, "diffs"), "2");
    assert_string_equal(rig_json(r, "cells_loaded"), "2");
    rig_ok(r, "region -1 0");
    assert_string_equal(
        rig_json(r, ""),
        "{\"ok\":true,\"rx\":-1,\"rz\":0,\"diffs\":0,\"diff_bytes\":0,\"orphans\":0,\"cells_loaded\":0}");
    for (size_t i = 0; i < COUNT_OF(watched); i++) {
        world_unwatch(r->w, watched[i]);
    }
}

static void spawn_in_a_row_of_regions(void *context, txn *tx) {
    const int32_t rx = *(const int32_t *)context;
    for (int32_t rz = -9; rz < 9; rz++) {
        const pose at = {.position.cell = {rx * TERRANE_REGION_CELLS, 0, rz * TERRANE_REGION_CELLS}};
        txn_spawn(tx, content_find_kind(txn_content(tx), "box", NULL), at);
    }
}

static void a_long_list_of_regions_says_how_to_go_on(void **state) {
    rig *r = *state;
    for (int32_t rx = -14; rx < 14; rx++) { /* 28 rows of 18 are 504, and the 501st is the 15th of the last row. */
        rig_transact(r, spawn_in_a_row_of_regions, &rx);
    }
    rig_ok(r, "regions");
    assert_int_equal(json_array_size(rig_at(r, "regions")), 500);
    assert_string_equal(rig_json(r, "next"), "\"regions 13 5\"");
    rig_ok(r, "regions 13 5");
    assert_int_equal(json_array_size(rig_at(r, "regions")), 4);
    assert_null(rig_at(r, "next"));
}

static void a_player_can_be_listed_sped_up_and_teleported(void **state) {
    rig *r = *state;
    rig_refused(r, "teleport 42 0 0 0", "no player has the account '42'");
    player *who = rig_join(r, "42");
    rig_ok(r, "speed 42 1200.5 ghost");
    assert_int_equal(player_get_view(who).move.speed_units, 3933798); /* 60.025 m a tick. */
    rig_ok(r, "teleport 42 -9000 ground 64");
    rig_ok(r, "players");
    assert_string_equal(rig_json(r, "players.0.account"), "\"42\"");
    assert_int_equal(rig_id(r, "players.0.id"), id_player("42"));
    assert_string_equal(rig_json(r, "players.0.pos.0"), "-9000.0");
    assert_string_equal(rig_json(r, "players.0.speed"), "1200.5");
    assert_string_equal(rig_json(r, "players.0.ghost"), "true");
    rig_refused(r, "speed 42 200.5", "only a ghost can pass 200 m/s");
    rig_ok(r, "speed 42 3");
    assert_string_equal(rig_json(r, "player.ghost"), "false");
    rig_refused(r, "destroy 42", "player");

    player_leave(who);
    rig_ok(r, "teleport 42 7 8 9");
    rig_ok(r, "object 42");
    assert_string_equal(rig_json(r, "object.online"), "false");
    assert_string_equal(rig_json(r, "object.pos"), "[7.0,8.0,9.0]");
    rig_refused(r, "speed 42 3", "is online");
}

static void set_a_timer_on_the_well(void *context, txn *tx) {
    (void)context;
    const object *well = txn_find(tx, id_placed("well"));
    if (well) {
        txn_set_timer(tx, well, "refill", 1500000, terrane_integer(3));
    }
}

static void a_parked_timer_runs_after_a_good_reload_only(void **state) {
    rig *r = *state;
    r->timers_fail = true;
    rig_transact(r, set_a_timer_on_the_well, NULL);
    rig_ok(r, "object well");
    assert_string_equal(rig_json(r, "object.timers"),
                        "[{\"name\":\"refill\",\"due_s\":1.5,\"parked\":false,\"data\":3}]");
    rig_ok(r, "time advance 2");

    testing_write_file(&r->folder, "rules/a.lua", "broken");
    testing_write_file(&r->folder, "rules/b.lua", "broken");
    rig_refused(r, "reload", "a.lua:1: it is broken");
    testing_assert_contains(rig_json(r, "mistakes.1"), "b.lua:1");
    rig_ok(r, "timers parked");
    assert_int_equal(rig_id(r, "timers.0.id"), id_placed("well"));
    assert_string_equal(rig_json(r, "timers.0.name"), "\"refill\"");

    testing_write_file(&r->folder, "rules/a.lua", "");
    testing_write_file(&r->folder, "rules/b.lua", "");
    rig_ok(r, "reload");
    assert_string_equal(rig_json(r, "scripts_loaded"), "2");
    rig_steps(r, 20);
    rig_ok(r, "timers parked");
    assert_string_equal(rig_json(r, "timers"), "[]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(a_spawned_object_is_stored_by_the_time_it_is_answered),
        rig_test(a_change_waits_for_the_disk_and_status_does_not),
        rig_test(values_are_read_by_the_type_of_their_prop),
        rig_test(one_bad_value_leaves_everything_as_it_was),
        rig_test(an_id_that_names_nothing_is_refused),
        rig_test(the_bounds_are_inside_and_a_step_further_is_not),
        rig_test(a_move_keeps_the_angles_that_it_is_not_given),
        rig_test(reset_brings_back_a_destroyed_object),
        rig_test(a_cell_shows_who_is_passing_and_stays_unloaded),
        rig_test(time_cannot_be_advanced_past_its_end),
        rig_test(an_advance_does_not_confirm_the_time_of_a_later_one),
        rig_test(regions_lists_the_changed_and_the_loaded),
        rig_test(a_long_list_of_regions_says_how_to_go_on),
        rig_test(a_player_can_be_listed_sped_up_and_teleported),
        rig_test(a_parked_timer_runs_after_a_good_reload_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
