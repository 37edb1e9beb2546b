/* Creatures, attachments and hits, on flat ground at height 0. */
#include <math.h>
#include <string.h>

#include "scene.h"

#define WORLD                                                                                                          \
    "world({ sea_level = -10 })\n"                                                                                     \
    "kind('wolf', { body = { speed = 6 }, think = 0.25 })\n"                                                           \
    "kind('cart', { body = { speed = 20, stored = true } })\n"                                                         \
    "kind('sack')\n"                                                                                                   \
    "kind('post', { colliders = { { shape = 'box', size = { x = 1, y = 1, z = 1 } } } })\n"                            \
    "kind('wall', { colliders = { { shape = 'box', size = { x = 20, y = 3, z = 0.2 } } } })\n"                         \
    "kind('pen', { colliders = { { shape = 'box', size = { x = 12, y = 3, z = 1 }, at = { z = 6 } },\n"                \
    "    { shape = 'box', size = { x = 1, y = 3, z = 12 }, at = { x = -6 } },\n"                                       \
    "    { shape = 'box', size = { x = 1, y = 3, z = 12 }, at = { x = 6 } } } })\n"                                    \
    "kind('door', { props = { open = { type = 'flag', initial = true } }, colliders = { by = 'open', [true] = {},\n"   \
    "    [false] = { { shape = 'box', size = { x = 2, y = 2, z = 0.2 } } } } })\n"                                     \
    "place('grey', { kind = 'wolf', x = 10, z = -20 })\n"                                                              \
    "place('flour', { kind = 'sack', x = 3, z = 3 })\n"

#define M(metres) ((int64_t)((metres)*TERRANE_UNITS_PER_M))

static void count_hooks(scene *s, txn *tx, const world_hook *hook) {
    (void)tx;
    s->counts[hook->type]++;
}

static void watch_square(scene *s, terrane_column centre, int radius, bool watched) {
    for (int32_t z = centre.z - radius; z <= centre.z + radius; z++) {
        for (int32_t x = centre.x - radius; x <= centre.x + radius; x++) {
            (watched ? world_watch : world_unwatch)(s->w, (terrane_column){x, z});
        }
    }
    scene_tick(s, 4);
}

static int set_up(void **state) {
    scene *s = scene_create(WORLD, 1);
    s->hook = count_hooks;
    watch_square(s, (terrane_column){0, 0}, 3, true);
    *state = s;
    return 0;
}

static int tear_down(void **state) {
    scene_destroy(*state);
    return 0;
}

static double distance_m(scene *s, terrane_id id, double x, double z) {
    pose at;
    double metres[3];
    assert_true(scene_find(s, id, &at));
    terrane_position_metres(at.position, metres);
    return hypot(metres[0] - x, metres[2] - z);
}

typedef struct {
    terrane_id id, parent;
    goal aim;
    terrane_vector offset;
    bool drives, then_refuse;
} order;

static void run_order(void *context, txn *tx) {
    const order *job = context;
    const object *thing = txn_find(tx, job->id), *parent = txn_find(tx, job->parent);
    if (parent != NULL && thing != NULL) {
        txn_attach(tx, thing, parent, job->offset, 0, job->drives);
    } else if (thing != NULL) {
        txn_steer(tx, thing, job->aim);
    }
    if (job->then_refuse) {
        txn_refuse(tx, "no");
    }
}

static bool steer(scene *s, terrane_id id, goal aim) {
    return scene_run(s, run_order, &(order){.id = id, .aim = aim});
}

static bool send_to(scene *s, terrane_id id, double x, double z) {
    return steer(s, id, (goal){.type = GOAL_GO, .position = scene_at(x, z).position});
}

static bool attach(scene *s, terrane_id id, terrane_id parent, double x) {
    return scene_run(s, run_order, &(order){.id = id, .parent = parent, .offset = {M(x), 0, 0}});
}

static void a_creature_goes_round_a_long_wall_and_out_of_a_dead_end(void **state) {
    scene *s = *state;
    scene_spawn(s, "wall", scene_at(10, -10));
    scene_spawn(s, "pen", scene_at(10, 10));
    assert_true(send_to(s, id_placed("grey"), 10, 30));
    scene_tick(s, 30 * TERRANE_TICK_HZ);
    assert_true(distance_m(s, id_placed("grey"), 10, 30) < 0.1);
}

static void a_creature_follows_flees_and_wanders_within_its_distance(void **state) {
    scene *s = *state;
    const terrane_id wolf = id_placed("grey"), sack = id_placed("flour");
    assert_true(steer(s, wolf, (goal){.type = GOAL_FOLLOW, .target = sack, .distance_units = M(2)}));
    assert_true(scene_move(s, sack, scene_at(-30, 3)));
    scene_tick(s, 200);
    assert_true(fabs(distance_m(s, wolf, -30, 3) - 2) < 0.1);

    assert_true(steer(s, wolf, (goal){.type = GOAL_FLEE, .target = sack, .distance_units = M(25)}));
    scene_tick(s, 200);
    assert_true(fabs(distance_m(s, wolf, -30, 3) - 25) < 0.2);

    assert_true(
        steer(s, wolf, (goal){.type = GOAL_WANDER, .position = scene_at(0, 0).position, .distance_units = M(8)}));
    scene_tick(s, 200);
    double least = 8, most = 0;
    for (int i = 0; i < 100; i++) {
        scene_tick(s, 10);
        least = fmin(least, distance_m(s, wolf, 0, 0));
        most = fmax(most, distance_m(s, wolf, 0, 0));
    }
    assert_true(most <= 8.1 && most - least > 2);
}

static void routine_steps_are_not_stored_and_the_creature_is_found_once(void **state) {
    scene *s = *state;
    assert_true(send_to(s, id_placed("grey"), -200, 100));
    scene_tick(s, 45 * TERRANE_TICK_HZ);
    assert_int_equal(scene_count_near(s, scene_at(0, 0), 300, "wolf"), 1);
    assert_int_equal(scene_count_near(s, scene_at(-200, 100), 1, "wolf"), 1);
    assert_int_equal(fake_disk_count(s->storage, DISK_DIFFS), 0);

    watch_square(s, (terrane_column){-2, 0}, 1, true); /* Its home is no longer watched, but it is. */
    watch_square(s, (terrane_column){0, 0}, 3, false);
    assert_true(distance_m(s, id_placed("grey"), -200, 100) < 0.1);
    watch_square(s, (terrane_column){-2, 0}, 1, false);
    assert_int_equal(world_get_stats(s->w).cells_in_memory, 0);
    assert_true(distance_m(s, id_placed("grey"), 10, -20) == 0);
}

static void expect_one_wolf_at_home(void *context, txn *tx) {
    object_list found = {0};
    assert_true(txn_near(tx, scene_at(10, -20).position, M(1), scene_kind(context, "wolf"), &found));
    assert_int_equal(found.count, 1);
    array_free(&found);
}

static void a_stray_is_home_as_soon_as_the_cell_that_it_was_in_is_freed(void **state) {
    scene *s = *state;
    assert_true(send_to(s, id_placed("grey"), -10, -20));
    scene_tick(s, 4 * TERRANE_TICK_HZ);
    world_watch(s->w, (terrane_column){0, -1});
    world_watch(s->w, (terrane_column){-1, -1});
    watch_square(s, (terrane_column){0, 0}, 3, false);
    world_unwatch(s->w, (terrane_column){-1, -1});
    scene_tick(s, 1);
    world_submit(s->w, (world_job){.context = s, .run = expect_one_wolf_at_home});
    world_poll(s->w);
}

static void a_vehicle_is_found_past_a_border_before_its_steps_are_stored(void **state) {
    scene *s = *state;
    const terrane_id cart = scene_spawn(s, "cart", scene_at(40, 5));
    assert_true(send_to(s, cart, -5, 5));
    fake_disk_set_faults(s->storage, (fake_disk_faults){.failing = true});
    scene_tick(s, 5 * TERRANE_TICK_HZ);
    watch_square(s, (terrane_column){0, 0}, 3, false);
    assert_int_equal(scene_count_near(s, scene_at(-5, 5), 1, "cart"), 1);

    fake_disk_set_faults(s->storage, (fake_disk_faults){0});
    scene_tick(s, 2 * TERRANE_TICK_HZ);
    assert_int_equal(world_get_stats(s->w).cells_in_memory, 0);
    assert_true(distance_m(s, cart, -5, 5) < 0.1);
}

static void only_a_watched_creature_thinks_four_times_a_second(void **state) {
    scene *s = *state;
    scene_spawn(s, "wolf", scene_at(5000, 0));
    s->counts[HOOK_THINK] = 0;
    scene_tick(s, 10 * TERRANE_TICK_HZ);
    assert_int_equal(s->counts[HOOK_THINK], 40);
}

static void a_load_moves_and_is_stored_with_its_parent_across_a_region_border(void **state) {
    scene *s = *state;
    const terrane_id cart = scene_spawn(s, "cart", scene_at(5, 5)), sack = id_placed("flour");
    const terrane_id top = scene_spawn(s, "sack", scene_at(9000, 0));
    assert_true(attach(s, sack, cart, 2) && attach(s, top, sack, 1));
    assert_true(send_to(s, cart, 5, -200)); /* Facing north, so +x stays +x. */
    scene_tick(s, 13 * TERRANE_TICK_HZ);
    scene_crash(s);
    assert_true(distance_m(s, top, 8, -200) < 0.1);
    assert_true(distance_m(s, sack, 7, -200) < 0.1);
    assert_int_equal(scene_count_near(s, scene_at(0, 0), 300, "sack"), 2);

    assert_true(scene_destroy_object(s, cart));
    scene_crash(s);
    assert_true(distance_m(s, top, 8, -200) < 0.1);
    assert_true(scene_reset(s, sack));
    assert_true(distance_m(s, top, 8, -200) < 0.1);
    assert_int_equal(world_get_stats(s->w).stored.diffs, 1);
}

static void a_load_that_overhangs_a_border_is_found_whichever_cell_arrives_first(void **state) {
    scene *s = *state;
    const terrane_id west = scene_spawn(s, "cart", scene_at(8191, 5)), east = scene_spawn(s, "cart", scene_at(8193, 9));
    assert_true(attach(s, scene_spawn(s, "sack", scene_at(0, 0)), west, 2));
    assert_true(attach(s, scene_spawn(s, "sack", scene_at(0, 0)), east, -2));
    scene_crash(s);
    assert_int_equal(scene_count_near(s, scene_at(8192, 7), 10, "sack"), 2);
}

static void a_loop_of_attachments_is_refused_and_a_refused_one_is_undone(void **state) {
    scene *s = *state;
    const terrane_id cart = scene_spawn(s, "cart", scene_at(-300, 5)), sack = id_placed("flour");
    assert_false(scene_run(s, run_order, &(order){.id = sack, .parent = cart, .then_refuse = true}));
    assert_true(scene_move(s, cart, scene_at(-100, 5)));
    assert_true(distance_m(s, sack, 3, 3) == 0);
    assert_true(attach(s, sack, cart, 1));
    assert_false(attach(s, cart, sack, 1));
    testing_assert_contains(s->refusal.text, "to what it carries");
}

/* Players */

typedef struct {
    player *handle;
    bool joined, ok;
    uint32_t inputs, requests, replies;
    problem refusal;
} client;

static void joined(void *context, bool resumed) {
    (void)resumed;
    ((client *)context)->joined = true;
}

static void replied(void *context, uint32_t request, bool ok, terrane_value result) {
    client *who = context;
    who->replies = request;
    who->ok = ok;
    problem_set(&who->refusal, "%s", ok ? "" : result.as.text);
}

static void join(scene *s, client *who, const char *name) {
    static uint32_t instance;
    *who = (client){0};
    who->handle = player_join(s->w, name, ++instance, (player_listener){who, joined, replied, NULL});
    scene_tick(s, 12);
    assert_true(who->joined);
}

static void walk(scene *s, client *who, double x_m, double z_m, int ticks) {
    for (int i = 0; i < ticks; i++) {
        player_push_input(who->handle, ++who->inputs,
                          (terrane_input){.x_units = (int32_t)M(x_m), .z_units = (int32_t)M(z_m)});
        scene_tick(s, 1);
    }
}

static bool act(scene *s, client *who, world_action action) {
    assert_true(player_act(who->handle, ++who->requests, &action));
    while (who->replies != who->requests) {
        scene_tick(s, 1);
    }
    return who->ok;
}

static void a_driver_steers_the_vehicle_and_a_rider_returns_aboard(void **state) {
    scene *s = *state;
    client driver, rider;
    join(s, &driver, "ada");
    join(s, &rider, "bo");
    const terrane_id cart = scene_spawn(s, "cart", scene_at(0, 0));
    assert_true(scene_run(s, run_order, &(order){.id = id_player("ada"), .parent = cart, .drives = true}));
    assert_true(attach(s, id_player("bo"), cart, 1));
    walk(s, &rider, 1, 0, 5);
    assert_true(distance_m(s, id_player("bo"), 1, 0) == 0);

    walk(s, &driver, 0, -1, 50);
    player_leave(rider.handle);
    walk(s, &driver, 0, -1, 100);
    assert_true(distance_m(s, cart, 0, -150) == 0);
    join(s, &rider, "bo");
    assert_true(distance_m(s, id_player("bo"), 1, -150) == 0);

    player_leave(rider.handle);
    assert_true(scene_destroy_object(s, cart));
    join(s, &rider, "bo");
    walk(s, &rider, 0.25, 0, 4);
    assert_true(distance_m(s, id_player("bo"), 2, -150) == 0);
    player_leave(rider.handle);
    player_leave(driver.handle);
}

static void what_a_player_carries_leaves_and_returns_with_it(void **state) {
    scene *s = *state;
    client who;
    join(s, &who, "ada");
    assert_true(attach(s, id_placed("flour"), id_player("ada"), 1));
    walk(s, &who, 0, -0.25, 40);
    player_leave(who.handle);
    scene_settle(s);
    assert_int_equal(scene_count_near(s, scene_at(0, 0), 100, "sack"), 0);

    scene_crash(s);
    watch_square(s, (terrane_column){0, 0}, 2, true);
    join(s, &who, "ada");
    assert_int_equal(scene_count_near(s, scene_at(1, -10), 0, "sack"), 1);
    player_leave(who.handle);
}

static void run_detach(void *context, txn *tx) {
    const object *thing = txn_find(tx, *(const terrane_id *)context);
    if (thing != NULL) {
        txn_detach(tx, thing);
    }
}

static void leave(scene *s, client *who) {
    player_leave(who->handle);
    scene_settle(s);
}

static void restart_with(scene *s, const char *world_lua) {
    scene_settle(s);
    scene_patch(s, world_lua);
    watch_square(s, (terrane_column){0, 0}, 3, true);
}

/* It is where it should be, and its inputs move it. */
static void assert_walks_from(scene *s, client *who, const char *name, double x, double z) {
    assert_true(distance_m(s, id_player(name), x, z) < 0.001);
    walk(s, who, 0.125, 0, 8);
    assert_true(distance_m(s, id_player(name), x + 1, z) < 0.001);
}

static void an_offline_rider_who_loses_its_seat_at_sea_returns_at_the_spawn(void **state) {
    scene *s = *state;
    restart_with(s, "world({ sea_level = 5 }) kind('boat', { body = { speed = 0, swim_speed = 5, stored = true } })");
    for (int is_sunk = 0; is_sunk < 2; is_sunk++) {
        client who;
        terrane_id rider = id_player("ada");
        join(s, &who, "ada");
        const terrane_id boat = scene_spawn(s, "boat", scene_at(50, 50));
        assert_true(attach(s, rider, boat, 1));
        leave(s, &who);
        assert_true(is_sunk ? scene_destroy_object(s, boat) : scene_run(s, run_detach, &rider));
        join(s, &who, "ada");
        assert_walks_from(s, &who, "ada", 0, 0);
        leave(s, &who);
    }
}

static void a_rider_whose_airship_is_gone_returns_on_the_floor_below(void **state) {
    scene *s = *state;
    client who;
    join(s, &who, "ada");
    const terrane_id ship = scene_spawn(s, "sack", scene_at(50, 50));
    assert_true(scene_run(s, run_order, &(order){.id = id_player("ada"), .parent = ship, .offset = {0, M(60), 0}}));
    leave(s, &who);
    assert_true(scene_destroy_object(s, ship));
    scene_spawn(s, "wall", scene_at(50, 50));
    join(s, &who, "ada");
    assert_in_range(terrane_position_units(player_get_view(who.handle).body.position).y, M(2.99), M(3.01));
    assert_walks_from(s, &who, "ada", 50, 50);
    leave(s, &who);
}

static void a_rider_whose_vehicle_is_damaged_joins_with_the_rules_and_is_stopped_by_the_damage(void **state) {
    scene *s = *state;
    client who;
    join(s, &who, "ada");
    assert_true(attach(s, id_player("ada"), scene_spawn(s, "cart", scene_at(-50, 50)), 1));
    leave(s, &who);
    fake_disk_damage(s->storage, DISK_DIFFS, 0);
    restart_with(s, WORLD);
    s->counts[HOOK_JOIN] = 0;
    join(s, &who, "ada");
    assert_int_equal(s->counts[HOOK_JOIN], 1);
    assert_walks_from(s, &who, "ada", 0, 0);
    walk(s, &who, 0, 0.25, 8);
    walk(s, &who, -0.25, 0, 20);
    assert_walks_from(s, &who, "ada", 0, 2);
    leave(s, &who);
}

static void a_player_outside_bounds_that_shrank_returns_at_the_spawn(void **state) {
    scene *s = *state;
    client walker, rider;
    join(s, &walker, "ada");
    join(s, &rider, "bo");
    assert_true(scene_move(s, id_player("ada"), scene_at(5000, 0)));
    assert_true(attach(s, id_player("bo"), scene_spawn(s, "sack", scene_at(5000, 0)), 1));
    leave(s, &walker);
    leave(s, &rider);
    restart_with(s, "world({ bounds = { min_x = -500, min_z = -500, max_x = 500, max_z = 500 } }) kind('sack')");
    join(s, &walker, "ada");
    join(s, &rider, "bo");
    assert_walks_from(s, &walker, "ada", 0, 0);
    assert_walks_from(s, &rider, "bo", 0, 0);
    leave(s, &walker);
    leave(s, &rider);
}

static void nobody_online_is_carried_by_a_player_who_is_offline(void **state) {
    scene *s = *state;
    client carrier, rider;
    join(s, &carrier, "ada");
    join(s, &rider, "bo");
    assert_true(attach(s, id_placed("flour"), id_player("ada"), 1) &&
                attach(s, id_player("bo"), id_placed("flour"), 1));
    leave(s, &carrier);
    assert_walks_from(s, &rider, "bo", 2, 0);
    assert_false(attach(s, id_player("bo"), id_placed("flour"), 1));
    testing_assert_contains(s->refusal.text, "is offline");
    leave(s, &rider);
}

static void a_loop_through_a_player_who_is_not_in_memory_is_refused(void **state) {
    scene *s = *state;
    client lower, upper;
    join(s, &lower, "ada");
    join(s, &upper, "bo");
    assert_true(attach(s, id_player("ada"), id_placed("flour"), 1) && attach(s, id_player("bo"), id_player("ada"), 1));
    leave(s, &upper);
    leave(s, &lower);
    assert_false(attach(s, id_placed("flour"), id_player("bo"), 1));
    testing_assert_contains(s->refusal.text, "to what it carries");
}

static void two_who_take_turns_at_the_wheel_gain_no_distance(void **state) {
    scene *s = *state;
    client drivers[2];
    const char *names[] = {"ada", "bo"};
    join(s, &drivers[0], names[0]);
    join(s, &drivers[1], names[1]);
    const terrane_id cart = scene_spawn(s, "cart", scene_at(0, 0));
    const uint64_t first_tick = world_get_clock(s->w).tick;
    for (int turn = 0; turn < 20; turn++) {
        client *who = &drivers[turn % 2];
        assert_true(
            scene_run(s, run_order, &(order){.id = id_player(names[turn % 2]), .parent = cart, .drives = true}));
        for (int i = 0; i < 10; i++) {
            player_push_input(who->handle, ++who->inputs, (terrane_input){.z_units = (int32_t)M(-1)});
        }
        scene_tick(s, 3);
    }
    const double gone_m = distance_m(s, cart, 0, 0), ticks = (double)(world_get_clock(s->w).tick - first_tick);
    assert_true(gone_m > ticks / 2 && gone_m <= ticks + 10); /* 1 m a tick, and ten steps saved. */
    leave(s, &drivers[0]);
    leave(s, &drivers[1]);
}

static void a_pile_of_shapes_has_a_limit_also_across_a_cell_border(void **state) {
    scene *s = *state;
    terrane_id last = 0;
    for (int i = 0; i < PILE_MAX_SHAPES; i++) {
        last = scene_spawn(s, "post", scene_at(i % 2 == 0 ? -0.25 : 0.25, 50));
        assert_int_not_equal(last, 0);
    }
    assert_int_equal(scene_spawn(s, "post", scene_at(0, 50)), 0);
    assert_string_equal(s->refusal.text,
                        "there is no room for the post: at most 512 shapes can reach into one 4 m square");
    assert_int_equal(scene_spawn(s, "wall", scene_at(12, 50)), 0); /* Its end reaches in. */
    const terrane_id beside = scene_spawn(s, "post", scene_at(6, 50));
    assert_int_not_equal(beside, 0);
    assert_false(scene_move(s, beside, scene_at(2, 50)));
    assert_true(scene_destroy_object(s, last) && scene_move(s, beside, scene_at(2, 50)));
}

static void close_or_shoot(scene *s, txn *tx, const object *who, const world_action *action,
                           terrane_value *result_out) {
    (void)s;
    (void)result_out;
    const object *target = txn_find(tx, action->target);
    if (strcmp(action->name, "close") == 0) {
        txn_set(tx, target, kind_find_prop(object_kind(target), "open", NULL), terrane_flag(false));
        return;
    }
    const terrane_vector up = {0, M(1), 0};
    world_hit hit;
    if (txn_ray(tx, terrane_position_add(object_pose(who).position, up), terrane_position_add(action->at.position, up),
                (hit_options){.ignore = who, .rewind = true}, &hit) &&
        hit.thing != target) {
        txn_refuse(tx, "missed");
    }
}

static void a_door_does_not_close_on_a_player_and_blocks_once_closed(void **state) {
    scene *s = *state;
    client who;
    s->act = close_or_shoot;
    join(s, &who, "ada");
    const terrane_id door = scene_spawn(s, "door", scene_at(0, -0.25)); /* In the next cell. */
    assert_false(act(s, &who, (world_action){.name = "close", .target = door}));
    assert_string_equal(who.refusal.text, "a player is in the way of the door");
    walk(s, &who, 0, 0.25, 8);
    assert_true(act(s, &who, (world_action){.name = "close", .target = door}));
    walk(s, &who, 0, -0.25, 20);
    assert_true(distance_m(s, id_player("ada"), 0, 0.25) < 0.05); /* Half of the door, and the player's radius. */
    player_leave(who.handle);
}

static bool shoot_at_where_it_was(scene *s, client *who, int ticks_ago) {
    assert_true(scene_move(s, id_placed("grey"), scene_at(-10, -20)) && send_to(s, id_placed("grey"), 100, -20));
    scene_tick(s, 25);
    world_cell column;
    assert_true(world_get_cell(s->w, (terrane_column){-1, -1}, &column));
    assert_int_equal(column.object_count, 1);
    const world_action shot = {.name = "shoot",
                               .target = id_placed("grey"),
                               .at = object_pose(column.objects[0]),
                               .view_time = (tick_time)world_get_clock(s->w).tick * TICK_TIME_ONE};
    scene_tick(s, ticks_ago);
    return act(s, who, shot);
}

static void a_shot_is_rewound_by_300_ms_and_no_more(void **state) {
    scene *s = *state;
    client who;
    s->act = close_or_shoot;
    join(s, &who, "ada");
    assert_true(shoot_at_where_it_was(s, &who, MAX_REWIND_TICKS));      /* It has run on by 1.8 m. */
    assert_false(shoot_at_where_it_was(s, &who, MAX_REWIND_TICKS + 3)); /* 0.9 m of which cannot be rewound. */
    scene_spawn(s, "wall", scene_at(0, -10));
    assert_false(shoot_at_where_it_was(s, &who, 1));
    player_leave(who.handle);
}

static void overlap_far_away(void *context, txn *tx) {
    hit_list *hits = context;
    terrane_position base = scene_at(9009, 0).position;
    base = terrane_position_add(base, (terrane_vector){0, M(-0.5), 0});
    hits->count = 0;
    if (txn_overlap(tx, (terrane_volume){base, (int32_t)M(1), (int32_t)M(2)}, (hit_options){0}, hits)) {
        assert_int_equal(hits->count, 3);
        assert_string_equal(object_kind(hits->items[0].thing)->name, "wall");
        assert_string_equal(object_kind(hits->items[1].thing)->name, "wolf");
        assert_null(hits->items[2].thing);
    }
}

static void an_overlap_finds_colliders_bodies_and_ground_in_an_unloaded_place(void **state) {
    scene *s = *state;
    hit_list hits = {0};
    scene_spawn(s, "wall", scene_at(9000, 0));
    scene_spawn(s, "wolf", scene_at(9009, 1));
    scene_spawn(s, "wolf", scene_at(9009, 2));
    assert_true(scene_run(s, overlap_far_away, &hits));
    array_free(&hits);
}

int main(void) {
    const struct CMUnitTest tests[] = {
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
        TEST(a_creature_goes_round_a_long_wall_and_out_of_a_dead_end),
        TEST(a_creature_follows_flees_and_wanders_within_its_distance),
        TEST(routine_steps_are_not_stored_and_the_creature_is_found_once),
        TEST(a_stray_is_home_as_soon_as_the_cell_that_it_was_in_is_freed),
        TEST(a_vehicle_is_found_past_a_border_before_its_steps_are_stored),
        TEST(only_a_watched_creature_thinks_four_times_a_second),
        TEST(a_load_moves_and_is_stored_with_its_parent_across_a_region_border),
        TEST(a_load_that_overhangs_a_border_is_found_whichever_cell_arrives_first),
        TEST(a_loop_of_attachments_is_refused_and_a_refused_one_is_undone),
        TEST(a_driver_steers_the_vehicle_and_a_rider_returns_aboard),
        TEST(what_a_player_carries_leaves_and_returns_with_it),
        TEST(an_offline_rider_who_loses_its_seat_at_sea_returns_at_the_spawn),
        TEST(a_rider_whose_airship_is_gone_returns_on_the_floor_below),
        TEST(a_rider_whose_vehicle_is_damaged_joins_with_the_rules_and_is_stopped_by_the_damage),
        TEST(a_player_outside_bounds_that_shrank_returns_at_the_spawn),
        TEST(nobody_online_is_carried_by_a_player_who_is_offline),
        TEST(a_loop_through_a_player_who_is_not_in_memory_is_refused),
        TEST(two_who_take_turns_at_the_wheel_gain_no_distance),
        TEST(a_pile_of_shapes_has_a_limit_also_across_a_cell_border),
        TEST(a_door_does_not_close_on_a_player_and_blocks_once_closed),
        TEST(a_shot_is_rewound_by_300_ms_and_no_more),
        TEST(an_overlap_finds_colliders_bodies_and_ground_in_an_unloaded_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
