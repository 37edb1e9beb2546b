/* What happens with time, in cells that nobody watches. */
#include <string.h>

#include "scene.h"
#include "state.h"

#define WORLD_WITH_RESPAWN(seconds)                                                                                    \
    "kind('crop', { props = { growth = { type = 'number', max = 1, rate = { step = 1, every = 3600 } } } })\n"         \
    "kind('enemy', { props = { alive = { type = 'flag', initial = true, reset_after = " seconds " } } })\n"            \
    "kind('corpse', { lifetime = 300 })\n"                                                                             \
    "kind('bell', { props = { rings = { type = 'integer' }, last_us = { type = 'integer' } } })\n"                     \
    "kind('pedlar', { route = { speed = 2, stops = { { x = 0, z = 0 }, { x = -20000, z = 0, wait = 100 } } } })\n"     \
    "place('orc', { kind = 'enemy', x = -5000, z = 5000 })\n"                                                          \
    "place('belfry', { kind = 'bell', x = 7000, z = 7000 })\n"                                                         \
    "place('pedlar', { kind = 'pedlar', x = 10, z = 10 })\n"

/* "ring" counts and sets itself again an hour on, "spin" with no delay, and "crack" fails while counts[HOOK_JOIN] is 0.
 */
static void ring(scene *s, txn *tx, const world_hook *hook) {
    if (hook->type != HOOK_TIMER) {
        return;
    }
    const char *name = hook->timer->name;
    const prop *rings = kind_find_prop(object_kind(hook->subject), "rings", NULL);
    txn_set(tx, hook->subject, rings, terrane_integer(txn_get(tx, hook->subject, rings).as.integer + 1));
    txn_set(tx, hook->subject, kind_find_prop(object_kind(hook->subject), "last_us", NULL),
            terrane_integer(txn_now_us(tx)));
    if (strcmp(name, "crack") != 0) {
        const int64_t delay_us = strcmp(name, "ring") == 0 ? 3600 * SECOND_US : 0;
        txn_set_timer(tx, hook->subject, name, txn_now_us(tx) + delay_us, terrane_nil());
    } else if (s->counts[HOOK_JOIN] == 0) {
        txn_refuse(tx, "cracked");
    }
}

static int set_up(void **state) {
    scene *s = scene_create(WORLD_WITH_RESPAWN("600"), 1);
    s->hook = ring;
    *state = s;
    return 0;
}

static int tear_down(void **state) {
    scene_destroy(*state);
    return 0;
}

static void a_crop_grows_from_when_it_was_planted(void **state) {
    scene *s = *state;
    scene_advance(s, 1000 * SECOND_US);
    const terrane_id crop = scene_spawn(s, "crop", scene_at(0, 0));
    scene_advance(s, 900 * SECOND_US);
    scene_crash(s);
    assert_true(scene_get(s, crop, "growth").as.number == 0.25);
    assert_int_equal(fake_disk_count(s->storage, DISK_TIMERS), 0);
}

static void a_reset_and_a_lifetime_end_on_time_and_leave_no_record(void **state) {
    scene *s = *state;
    assert_true(scene_set(s, id_placed("orc"), "alive", terrane_flag(false)));
    const terrane_id corpse = scene_spawn(s, "corpse", scene_at(9000, 0));
    scene_advance(s, 300 * SECOND_US - 1);
    assert_true(scene_find(s, corpse, NULL));
    scene_advance(s, 1);
    assert_int_equal(fake_disk_count(s->storage, DISK_DIFFS), 1);
    scene_advance(s, 300 * SECOND_US - 1);
    assert_false(scene_get(s, id_placed("orc"), "alive").as.flag);
    scene_advance(s, 1);
    for (disk_table table = DISK_DIFFS; table < DISK_TABLE_COUNT; table++) {
        assert_int_equal(fake_disk_count(s->storage, table), 0);
    }
}

static void the_slow_timer_runs_what_is_due_without_loading_ground(void **state) {
    scene *s = *state;
    scene_spawn(s, "corpse", scene_at(9000, 0));
    s->step_us = 4 * SECOND_US;
    scene_crash(s);
    scene_tick(s, 90); /* Due at tick 75, between two sweeps. */
    assert_int_equal(fake_disk_count(s->storage, DISK_DIFFS), 1);
    scene_tick(s, 20);
    assert_int_equal(fake_disk_count(s->storage, DISK_DIFFS), 0);
    assert_int_equal(world_get_stats(s->w).cells_loaded, 0);
}

static void touching_an_object_first_runs_its_overdue_timers_as_of_their_time(void **state) {
    scene *s = *state;
    const terrane_id bell = scene_spawn(s, "bell", scene_at(0, 0));
    assert_true(scene_set_timer(s, bell, "ring", 3600 * SECOND_US));
    s->step_us = 600 * SECOND_US;
    scene_crash(s);
    scene_tick(s, 31); /* Five hours, and no sweep since the first tick. */
    assert_int_equal(scene_get(s, bell, "rings").as.integer, 5);
    assert_int_equal(scene_get(s, bell, "last_us").as.integer % (3600 * SECOND_US), 0);
}

static void a_year_costs_one_run_for_each_timer_that_is_due(void **state) {
    scene *s = *state;
    const terrane_id bell = scene_spawn(s, "bell", scene_at(0, 0));
    assert_true(scene_set_timer(s, bell, "ring", 3600 * SECOND_US));
    scene_advance(s, 365 * 86400 * SECOND_US);
    assert_int_equal(world_get_stats(s->w).timers_run, 8760);
    assert_int_equal(scene_get(s, bell, "rings").as.integer, 8760);
}

static void a_timer_that_sets_itself_with_no_delay_runs_once_a_tick_of_world_time(void **state) {
    scene *s = *state;
    const terrane_id bell = scene_spawn(s, "bell", scene_at(0, 0));
    assert_true(scene_set_timer(s, bell, "spin", 0));
    scene_advance(s, SECOND_US);
    assert_int_equal(scene_get(s, bell, "rings").as.integer, 21);
}

static void a_timer_follows_its_object_and_dies_with_it(void **state) {
    scene *s = *state;
    const terrane_id moved = scene_spawn(s, "bell", scene_at(0, 0)), destroyed = scene_spawn(s, "bell", scene_at(0, 0));
    assert_true(scene_set_timer(s, moved, "ring", SECOND_US) && scene_set_timer(s, destroyed, "ring", SECOND_US));
    assert_true(scene_move(s, moved, scene_at(-70000, 70000)) && scene_destroy_object(s, destroyed));
    scene_crash(s);
    scene_advance(s, SECOND_US);
    assert_int_equal(world_get_stats(s->w).timers_run, 1);
    assert_int_equal(scene_get(s, moved, "rings").as.integer, 1);
}

static void a_reset_takes_the_timers_of_its_object_with_it(void **state) {
    scene *s = *state;
    assert_true(scene_set_timer(s, id_placed("belfry"), "ring", SECOND_US) && scene_reset(s, id_placed("belfry")));
    scene_crash(s);
    scene_advance(s, 2 * SECOND_US);
    assert_int_equal(world_get_stats(s->w).timers_run, 0);
    assert_int_equal(fake_disk_count(s->storage, DISK_TIMERS), 0);
}

static void never_plus_a_delay_never_falls_due(void **state) {
    scene *s = *state;
    const terrane_id bell = scene_spawn(s, "bell", scene_at(0, 0));
    assert_true(scene_set_timer(s, bell, "ring", time_add(TIME_NEVER, SECOND_US)));
    assert_true(scene_set_timer(s, bell, "spin", time_add(TIME_NEVER - 1, SECOND_US)));
    scene_crash(s);
    scene_advance(s, 100 * 365 * 86400LL * SECOND_US);
    assert_int_equal(scene_get(s, bell, "rings").as.integer, 0);
}

static void a_failed_timer_is_parked_and_later_runs_as_of_its_time(void **state) {
    scene *s = *state;
    const terrane_id bell = scene_spawn(s, "bell", scene_at(0, 0));
    assert_true(scene_set_timer(s, bell, "crack", 7 * SECOND_US));
    scene_advance(s, 60 * SECOND_US);
    assert_int_equal(scene_get(s, bell, "rings").as.integer, 0);
    assert_int_equal(fake_disk_count(s->storage, DISK_TIMERS), 0);

    s->counts[HOOK_JOIN] = 1;
    world_retry_parked(s->w);
    scene_settle(s);
    assert_int_equal(scene_get(s, bell, "last_us").as.integer, 7 * SECOND_US);
    assert_int_equal(fake_disk_count(s->storage, DISK_INDEX), 0);
}

static void a_reset_follows_a_new_delay_in_the_content(void **state) {
    scene *s = *state;
    assert_true(scene_set(s, id_placed("orc"), "alive", terrane_flag(false)));
    scene_patch(s, WORLD_WITH_RESPAWN("900"));
    scene_advance(s, 700 * SECOND_US);
    assert_int_equal(fake_disk_count(s->storage, DISK_DIFFS), 1);
    scene_advance(s, 200 * SECOND_US);
    assert_int_equal(fake_disk_count(s->storage, DISK_DIFFS) + fake_disk_count(s->storage, DISK_TIMERS), 0);
}

static void a_traveller_enters_a_watched_cell_on_the_very_tick(void **state) {
    scene *s = *state;
    const terrane_column far = {-156, 0}; /* Its east edge is at x = -19,840 m: 19,850 m, or 9,925 s, from home. */
    scene_advance(s, 9900 * SECOND_US);
    s->step_us = SECOND_US;
    scene_crash(s);
    world_watch(s->w, far);
    scene_tick(s, 25);
    world_cell found = {0};
    assert_true(world_get_cell(s->w, far, &found));
    assert_int_equal(found.object_count, 0);
    scene_tick(s, 1);
    assert_true(world_get_cell(s->w, far, &found));
    assert_int_equal(found.object_count, 1);
    assert_int_equal(scene_count_near(s, scene_at(-19850, 10), 50, "pedlar"), 1);
    assert_int_equal(scene_count_near(s, scene_at(10, 10), 500, NULL), 0);
    assert_int_equal(world_get_stats(s->w).stored.diffs, 0);
}

static void time_never_runs_backward_across_a_crash(void **state) {
    scene *s = *state;
    s->step_us = TERRANE_TICK_US;
    scene_crash(s);
    for (int ticks = 1; ticks < 40; ticks++) {
        scene_tick(s, ticks);
        const int64_t before_us = world_get_clock(s->w).now_us;
        scene_crash(s);
        assert_in_range(world_get_clock(s->w).now_us, before_us, before_us + SECOND_US);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
        TEST(a_crop_grows_from_when_it_was_planted),
        TEST(a_reset_and_a_lifetime_end_on_time_and_leave_no_record),
        TEST(the_slow_timer_runs_what_is_due_without_loading_ground),
        TEST(touching_an_object_first_runs_its_overdue_timers_as_of_their_time),
        TEST(a_year_costs_one_run_for_each_timer_that_is_due),
        TEST(a_timer_that_sets_itself_with_no_delay_runs_once_a_tick_of_world_time),
        TEST(a_timer_follows_its_object_and_dies_with_it),
        TEST(a_reset_takes_the_timers_of_its_object_with_it),
        TEST(never_plus_a_delay_never_falls_due),
        TEST(a_failed_timer_is_parked_and_later_runs_as_of_its_time),
        TEST(a_reset_follows_a_new_delay_in_the_content),
        TEST(a_traveller_enters_a_watched_cell_on_the_very_tick),
        TEST(time_never_runs_backward_across_a_crash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
