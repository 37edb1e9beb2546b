/* Prediction, drawing and rewinding over a bad line. */
#include <inttypes.h>
#include <math.h>

#include "plain.h"

#define SECONDS(count) ((count)*TERRANE_TICK_HZ)
#define SHAPE(type, x, y, z) "colliders = { { shape = '" type "', size = { x = " #x ", y = " #y ", z = " #z " } } }"

static const fake_line_faults bad_lines[] = {{.delay_us = 75000, .loss_percent = 5},
                                             {.delay_us = 150000, .loss_percent = 5}};

/* Wooded islands with walls and ramps, around the corner of four cells. */
static const char islands_lua[] =
    "world({ name = 'islands', seed = 1, spawn = { x = 0, z = 0 }, radii = { 192, 300, 600 } })\n"
    "terrain({ height = 0, layers = { { size = 40, amplitude = 5 } } })\n"
    "kind('tree', { colliders = { { shape = 'cylinder', radius = 0.5, height = 8 } } })\n"
    "kind('wall', { " SHAPE(
        "box", 6, 3, 0.3) " })\n"
                          "kind('ramp', { " SHAPE(
                              "wedge", 4, 2,
                              6) " })\n"
                                 "scatter('trees', { kind = 'tree', slots = { 0, 767 }, scale = { 0.75, 1.5 } })\n"
                                 "scatter('walls', { kind = 'wall', slots = { 768, 959 } })\n"
                                 "scatter('ramps', { kind = 'ramp', slots = { 960, 1151 } })\n";

/* Open water, 48 m west of a region's border, with rocks from 20 m south on. */
static const char sea_lua[] =
    "world({ name = 'sea', seed = 1, spawn = { x = 2000, z = 0 }, radii = { 192, 300, 600 } })\n"
    "terrain({ height = -10 })\n"
    "kind('boat', { body = { speed = 0, swim_speed = 8, radius = 1.5, height = 1, draft = 0.3, stored = true } })\n"
    "kind('rock', { " SHAPE(
        "box", 3, 14,
        3) " })\n"
           "for i = 0, 24 do\n"
           "    place('rock-' .. i, { kind = 'rock', x = 1980 + i % 5 * 10, z = 20 + i // 5 * 10, yaw = i * 14 })\n"
           "end\n";

static const char sea_rules_lua[] =
    "terrane.on_action('drive', { target = 'boat', reach = 30 }, function(player, boat)\n"
    "    player:attach(boat, { x = 0, y = 0.5, z = 1 }, { drives = true })\n"
    "end)\n"
    "terrane.on_action('ride', { target = 'boat', reach = 30 }, function(player, boat)\n"
    "    player:attach(boat, { x = 0, y = 0.5, z = -1 })\n"
    "end)\n"
    "terrane.on_action('leave', {}, function(player) player:detach() end)\n";

static const char range_lua[] =
    "world({ name = 'range', seed = 1, spawn = { x = 64, z = 64 }, radii = { 192, 300, 600 } })\n"
    "kind('door', { props = { open = { type = 'flag' } }, colliders = { by = 'open',\n"
    "    [false] = { { shape = 'box', size = { x = 1, y = 3, z = 4 } } }, [true] = {} } })\n";

static const char range_rules_lua[] =
    "local function shoot(player, at, rewind)\n"
    "    local from = player.position\n"
    "    local hit = terrane.ray({ x = from.x, y = at.y, z = from.z }, at, { ignore = player, rewind = rewind })\n"
    "    return hit ~= nil and hit.object ~= nil\n"
    "end\n"
    "terrane.on_action('shoot', { position = true, reach = 60 }, function(player, _, request)\n"
    "    return { shoot(player, request.position, true), shoot(player, request.position, false) }\n"
    "end)\n"
    "terrane.on_action('bounce', {}, function(player) player:push({ x = 0, y = 10, z = 0 }) end)\n";

static harness *open_range(uint64_t seed) {
    return harness_create((harness_def){.seed = seed, .world_lua = range_lua, .rules_lua = range_rules_lua});
}

static terrane_player me(const harness_client *who) {
    return terrane_client_player(who->client);
}

static uint64_t corrections(const harness_client *who) {
    return terrane_client_stats(who->client).corrections;
}

static terrane_position drawn(const harness_client *who, terrane_id id) {
    const terrane_object *thing = terrane_client_object(who->client, id);
    assert_non_null(thing);
    return terrane_client_pose(who->client, thing).position;
}

static double x_m(terrane_position position) {
    return (double)terrane_position_units(position).x / TERRANE_UNITS_PER_M;
}

static void assert_near(double value, double expected, double tolerance) {
    if (fabs(value - expected) > tolerance) {
        fail_msg("%f is not within %g of %f", value, tolerance, expected);
    }
}

static harness_client *join_over(harness *rig, const char *account, fake_line_faults faults) {
    harness_client *who = harness_join(rig, account);
    fake_line_set_faults(who->line, faults);
    who->paced = true;
    harness_run(rig, SECONDS(4)); /* For its clock to settle. */
    return who;
}

typedef struct {
    int ticks_by_footing[TERRANE_IN_WATER + 1];
    int blocked_ticks;
} outing;

/* Heads for one random place after another, within 30 m of `centre`, and jumps now and then. */
static void roam(harness *rig, harness_client *who, terrane_position centre, testing_random *random, outing *seen) {
    terrane_position target = centre;
    for (int tick = 0; tick < SECONDS(120); tick++) {
        if (tick % SECONDS(3) == 0) {
            target =
                terrane_position_add(centre, (terrane_vector){.x = testing_between(random, -METRES(30), METRES(30)),
                                                              .z = testing_between(random, -METRES(30), METRES(30))});
        }
        const terrane_position before = me(who).steered_body.position;
        const terrane_vector way = terrane_position_subtract(target, before);
        who->input = (terrane_input){.x_units = (int32_t)way.x,
                                     .z_units = (int32_t)way.z,
                                     .yaw = terrane_yaw_toward(way.x, way.z),
                                     .jump = testing_chance(random, 4)};
        harness_run(rig, 1);
        const terrane_body after = me(who).steered_body;
        const terrane_vector step = terrane_position_subtract(after.position, before);
        seen->ticks_by_footing[after.footing]++;
        seen->blocked_ticks += terrane_yaw_toward(step.x, step.z) / 1024 != who->input.yaw / 1024;
        assert_in_range(me(who).pending_inputs, 2, 16);
    }
}

static void a_player_among_still_things_is_never_corrected(void **state) {
    (void)state;
    outing seen = {0};
    for (uint64_t seed = 0; seed < 8; seed++) {
        harness *rig = harness_create((harness_def){.seed = seed, .world_lua = islands_lua});
        harness_client *ann = join_over(rig, "ann", bad_lines[seed % 2]);
        roam(rig, ann, (terrane_position){0}, &(testing_random){seed + 1}, &seen);
        assert_int_equal(corrections(ann), 0);
        harness_destroy(rig);
    }
    for (size_t footing = 0; footing < COUNT_OF(seen.ticks_by_footing); footing++) {
        assert_in_range(seen.ticks_by_footing[footing], 100, INT32_MAX);
    }
    assert_in_range(seen.blocked_ticks, 500, INT32_MAX);
}

static void act_on(harness *rig, harness_client *who, const char *name, terrane_id target) {
    assert_int_equal(harness_act(rig, who, (terrane_action){.name = name, .target = target}).outcome, TERRANE_DONE);
}

static terrane_id launch_boat(harness *rig) {
    const terrane_id boat = harness_object_id(json_object_get(harness_admin(rig, "spawn boat 2002 0 0"), "object"));
    harness_run(rig, SECONDS(2));
    return boat;
}

static void a_driven_boat_is_never_corrected(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 4; seed++) {
        harness *rig = harness_create((harness_def){.seed = seed, .world_lua = sea_lua, .rules_lua = sea_rules_lua});
        harness_client *ann = join_over(rig, "ann", bad_lines[seed % 2]);
        const terrane_id boat = launch_boat(rig);
        act_on(rig, ann, "drive", boat);
        assert_int_equal(me(ann).steered, boat);
        outing seen = {0};
        roam(rig, ann, terrane_position_from_units((terrane_vector){METRES(2020), 0, METRES(30)}),
             &(testing_random){seed + 1}, &seen);
        assert_int_equal(corrections(ann), 0);
        assert_in_range(seen.blocked_ticks, 100, INT32_MAX);

        const terrane_body hull = me(ann).steered_body;
        const terrane_vector seat = terrane_vector_turn((terrane_vector){0, METRES(0.5), METRES(1)}, hull.yaw);
        assert_true(terrane_position_equal(me(ann).predicted.position, terrane_position_add(hull.position, seat)));
        act_on(rig, ann, "leave", 0);
        assert_int_equal(me(ann).steered, harness_player_id(ann));
        harness_destroy(rig);
    }
}

/* Eastward at 8 m/s, whatever the passenger wants. */
static terrane_id set_sail(harness *rig, harness_client *driver, harness_client *passenger) {
    const terrane_id boat = launch_boat(rig);
    act_on(rig, driver, "drive", boat);
    act_on(rig, passenger, "ride", boat);
    assert_int_equal(me(passenger).steered, 0);
    driver->input = (terrane_input){.x_units = METRES(1), .yaw = 49152};
    passenger->input = (terrane_input){.z_units = METRES(1)};
    harness_run(rig, SECONDS(2));
    return boat;
}

static void ride_across(uint64_t seed) {
    harness *rig = harness_create((harness_def){.seed = seed, .world_lua = sea_lua, .rules_lua = sea_rules_lua});
    harness_client *ann = join_over(rig, "ann", (fake_line_faults){.delay_us = 75000}),
                   *bob = join_over(rig, "bob", bad_lines[0]);
    const terrane_id boat = set_sail(rig, ann, bob), rider = harness_player_id(bob);
    const size_t teleports = bob->teleports;
    assert_true(x_m(drawn(bob, rider)) < 2040);
    for (double before_m; (before_m = x_m(drawn(bob, rider))) < 2100;) {
        harness_step(rig);
        assert_near(x_m(drawn(bob, rider)) - before_m, 0.08, 0.02); /* 8 m/s for 10 ms. */
        assert_near(x_m(drawn(bob, rider)) - x_m(drawn(bob, boat)), 1, 0.001);
    }
    assert_true(bob->teleports == teleports && corrections(bob) == 0 && corrections(ann) == 0);
    harness_destroy(rig);
}

static void a_passenger_sees_a_smooth_ride_across_a_region_border(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 10; seed++) {
        ride_across(seed);
    }
}

/* Only two losses in a row show. */
static void a_ride_is_smooth_in_98_frames_of_100_when_the_drivers_inputs_are_lost_too(void **state) {
    (void)state;
    harness *rig = harness_create((harness_def){.seed = 1, .world_lua = sea_lua, .rules_lua = sea_rules_lua});
    harness_client *ann = join_over(rig, "ann", bad_lines[0]), *bob = join_over(rig, "bob", bad_lines[0]);
    const terrane_id boat = set_sail(rig, ann, bob);
    int rough_frames = 0;
    for (int frame = 0; frame < 10000; frame++) {
        const double before_m = x_m(drawn(bob, boat));
        harness_step(rig);
        rough_frames += fabs(x_m(drawn(bob, boat)) - before_m - 0.08) > 0.02;
    }
    assert_in_range(rough_frames, 0, 200);
    harness_destroy(rig);
}

static void moving_a_driven_boat_teleports_its_driver(void **state) {
    (void)state;
    harness *rig = harness_create((harness_def){.seed = 1, .world_lua = sea_lua, .rules_lua = sea_rules_lua});
    harness_client *ann = join_over(rig, "ann", bad_lines[0]);
    const terrane_id boat = launch_boat(rig);
    act_on(rig, ann, "drive", boat);
    const size_t teleports = ann->teleports;
    harness_admin(rig, "move %" PRIu64 " -5000 0 0", boat);
    HARNESS_AWAIT(rig, ann->teleports > teleports);
    assert_near(x_m(drawn(ann, harness_player_id(ann))), -5000, 1);
    harness_await_view(rig, ann);
    ann->input.x_units = METRES(1);
    harness_run(rig, SECONDS(2));
    assert_near(x_m(drawn(ann, boat)), -5000 + 16, 1);
    assert_int_equal(corrections(ann), 0);
    harness_destroy(rig);
}

/* A shot that is itself lost comes a round trip later, which is more than a rule may rewind. */
static void a_shot_at_a_runner_as_drawn_hits_with_rewind_and_misses_without(void **state) {
    (void)state;
    harness *rig = open_range(1);
    harness_client *ann = join_over(rig, "ann", bad_lines[0]), *bob = join_over(rig, "bob", bad_lines[0]);
    testing_random random = {1};
    int hits = 0, hits_without = 0;
    for (int shot = 0; shot < 100; shot++) {
        if (shot % 5 == 0) {
            harness_teleport(rig, bob, 50, 94);
            bob->input = (terrane_input){.x_units = METRES(1)};
            harness_run(rig, SECONDS(1));
        }
        for (int64_t steps = testing_between(&random, 0, 9); steps > 0; steps--) {
            harness_step(rig);
        }
        const terrane_position aim =
            terrane_position_add(drawn(ann, harness_player_id(bob)), (terrane_vector){.y = METRES(1)});
        const terrane_reply reply =
            harness_act(rig, ann, (terrane_action){.name = "shoot", .has_pose = true, .position = aim});
        assert_int_equal(reply.outcome, TERRANE_DONE);
        hits += reply.result.as.items[0].as.flag;
        hits_without += reply.result.as.items[1].as.flag;
    }
    assert_in_range(hits, 95, 100);
    assert_int_equal(hits_without, 0);
    harness_destroy(rig);
}

static void sending_too_fast_gains_no_distance(void **state) {
    (void)state;
    harness *rig = open_range(1);
    harness_client *ann = harness_join(rig, "ann");
    harness_run(rig, SECONDS(5));
    for (int step = 0; step < SECONDS(20) * HARNESS_STEPS_PER_TICK; step++) {
        terrane_client_move(ann->client, (terrane_input){.x_units = METRES(100)});
        harness_step(rig);
    }
    /* 5 m/s, and the half second that anybody may save up by standing. */
    assert_near(x_m(me(ann).confirmed.position), 64 + 100 + 2.25, 0.3);

    ann->paced = true;
    harness_run(rig, SECONDS(20));
    assert_in_range(me(ann).pending_inputs, 0, 1);
    harness_destroy(rig);
}

static void jitter_drops_no_input_and_corrects_no_jump(void **state) {
    (void)state;
    harness *rig = open_range(1);
    harness_client *ann = harness_join(rig, "ann");
    harness_run(rig, SECONDS(2));
    fake_line_set_faults(ann->line, (fake_line_faults){.delay_us = 20000, .jitter_us = 200000});
    for (int tick = 0; tick < 400; tick++) {
        assert_int_equal(terrane_client_move(ann->client, (terrane_input){.x_units = METRES(0.125), .jump = true}),
                         TERRANE_OK);
        harness_run(rig, 1);
    }
    HARNESS_AWAIT(rig, me(ann).pending_inputs == 0);
    assert_int_equal(terrane_position_units(me(ann).confirmed.position).x, METRES(64 + 50));
    assert_int_equal(corrections(ann), 0);
    harness_destroy(rig);
}

static void a_silent_player_who_is_pushed_rises_and_lands(void **state) {
    (void)state;
    harness *rig = open_range(1);
    harness_client *ann = harness_join(rig, "ann");
    act_on(rig, ann, "bounce", 0);
    HARNESS_AWAIT(rig, terrane_position_units(drawn(ann, harness_player_id(ann))).y > METRES(1));
    HARNESS_AWAIT(rig, terrane_position_units(drawn(ann, harness_player_id(ann))).y == 0);
    assert_int_equal(me(ann).predicted.footing, TERRANE_ON_GROUND);
    harness_destroy(rig);
}

static void a_door_is_predicted_shut_and_then_open(void **state) {
    (void)state;
    harness *rig = open_range(1);
    harness_client *ann = join_over(rig, "ann", bad_lines[0]);
    const terrane_id door = harness_spawn(rig, "door", 70, 64);
    const double ends_m[] = {70 - 0.5 - 0.4, 70 - 0.5 - 0.4 + 10};
    for (size_t open = 0; open <= 1; open++) {
        harness_admin(rig, "set %" PRIu64 " open=%s", door, open ? "true" : "false");
        harness_run(rig, SECONDS(1));
        ann->input.x_units = METRES(1);
        harness_run(rig, SECONDS(2));
        ann->input.x_units = 0;
        assert_near(x_m(me(ann).predicted.position), ends_m[open], 0.3);
        harness_run(rig, SECONDS(1));
    }
    assert_int_equal(corrections(ann), 0);
    harness_destroy(rig);
}

static void a_runner_who_is_teleported_is_never_drawn_on_the_way(void **state) {
    (void)state;
    harness *rig = open_range(1);
    harness_client *ann = join_over(rig, "ann", (fake_line_faults){.delay_us = 75000, .loss_percent = 30});
    harness_client *bob = join_over(rig, "bob", (fake_line_faults){0});
    bob->input = (terrane_input){.z_units = METRES(0.1)};
    for (int round = 0; round < 20; round++) {
        const double to_m = round % 2 ? 64 : 84;
        harness_admin(rig, "teleport bob %f ground 64", to_m);
        for (int step = 0; step < SECONDS(2) * HARNESS_STEPS_PER_TICK; step++) {
            assert_near(fabs(x_m(drawn(ann, harness_player_id(bob))) - 74), 10, 0.01);
            harness_step(rig);
        }
        assert_near(x_m(drawn(ann, harness_player_id(bob))), to_m, 0.01);
    }
    harness_destroy(rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_player_among_still_things_is_never_corrected),
        cmocka_unit_test(a_driven_boat_is_never_corrected),
        cmocka_unit_test(a_passenger_sees_a_smooth_ride_across_a_region_border),
        cmocka_unit_test(a_ride_is_smooth_in_98_frames_of_100_when_the_drivers_inputs_are_lost_too),
        cmocka_unit_test(moving_a_driven_boat_teleports_its_driver),
        cmocka_unit_test(a_shot_at_a_runner_as_drawn_hits_with_rewind_and_misses_without),
        cmocka_unit_test(sending_too_fast_gains_no_distance),
        cmocka_unit_test(jitter_drops_no_input_and_corrects_no_jump),
        cmocka_unit_test(a_silent_player_who_is_pushed_rises_and_lands),
        cmocka_unit_test(a_door_is_predicted_shut_and_then_open),
        cmocka_unit_test(a_runner_who_is_teleported_is_never_drawn_on_the_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
