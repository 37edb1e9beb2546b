/* What is stored, and what is not. */
#include "scene.h"

#define CHEST_KIND                                                                                                     \
    "kind('chest', { props = { opened = { type = 'flag' }, dusty = { type = 'flag', ephemeral = true },"               \
    " notes = { type = 'list', max_count = 64 } } })\n"
#define BOX "place('box', { kind = 'chest', x = 10, z = -4 })\n"
#define WORLD "world({ seed = 1 })\n" CHEST_KIND "kind('wall')\n" BOX

static int set_up(void **state) {
    *state = scene_create(WORLD, 1);
    return 0;
}

static int tear_down(void **state) {
    scene_destroy(*state);
    return 0;
}

static diff_counts stored(const scene *s) {
    return world_get_stats(s->w).stored;
}

static void a_flag_takes_25_bytes_and_none_once_it_is_undone(void **state) {
    scene *s = *state;
    assert_true(scene_set(s, id_placed("box"), "opened", terrane_flag(true)));
    assert_int_equal(stored(s).diffs, 1);
    assert_int_equal(stored(s).diff_bytes, 14 + 7 + 4); /* Key, {kind, props: {opened: true}}, checksum. */
    scene_crash(s);
    assert_true(scene_get(s, id_placed("box"), "opened").as.flag);

    assert_true(scene_set(s, id_placed("box"), "opened", terrane_flag(false)));
    assert_int_equal(stored(s).diff_bytes, 0);
    assert_int_equal(fake_disk_count(s->storage, DISK_DIFFS), 0);
    assert_int_equal(fake_disk_count(s->storage, DISK_REGIONS), 0);
}

static void an_ephemeral_prop_lasts_only_while_its_cell_is_watched(void **state) {
    scene *s = *state;
    world_watch(s->w, (terrane_column){0, -1});
    assert_true(scene_set(s, id_placed("box"), "dusty", terrane_flag(true)));
    scene_settle(s);
    assert_true(scene_get(s, id_placed("box"), "dusty").as.flag);
    assert_int_equal(fake_disk_count(s->storage, DISK_DIFFS), 0);

    world_unwatch(s->w, (terrane_column){0, -1});
    scene_settle(s);
    assert_int_equal(world_get_stats(s->w).cells_in_memory, 0);
    assert_false(scene_get(s, id_placed("box"), "dusty").as.flag);
}

static size_t standing_in(scene *s, terrane_column column) {
    world_cell found = {0};
    world_watch(s->w, column);
    scene_settle(s);
    assert_true(world_get_cell(s->w, column, &found));
    world_unwatch(s->w, column);
    scene_settle(s);
    return found.object_count;
}

static void a_moved_base_object_shows_once_and_leaves_nothing_when_it_returns(void **state) {
    scene *s = *state;
    assert_true(scene_move(s, id_placed("box"), scene_at(-400, 3000)));
    scene_crash(s);
    assert_int_equal(standing_in(s, (terrane_column){0, -1}), 0);
    assert_int_equal(standing_in(s, (terrane_column){-4, 23}), 1);
    assert_int_equal(stored(s).diffs, 1);

    assert_true(scene_move(s, id_placed("box"), scene_at(10, -4)));
    assert_int_equal(stored(s).diff_bytes, 0);
    assert_int_equal(fake_disk_count(s->storage, DISK_DIFFS) + fake_disk_count(s->storage, DISK_LOCATIONS), 0);
}

static void open_box(void *context, txn *tx) {
    (void)context;
    const object *box = txn_find(tx, id_placed("box"));
    if (box != NULL) {
        txn_set(tx, box, kind_find_prop(object_kind(box), "opened", NULL), terrane_flag(true));
    }
}

static void count_success(void *context, const char *refusal) {
    *(int *)context += refusal == NULL;
}

static void a_change_stays_in_memory_and_unconfirmed_until_it_is_durable(void **state) {
    scene *s = *state;
    int confirmed = 0;
    scene_settle(s);
    fake_disk_set_faults(s->storage, (fake_disk_faults){.commit_delay_percent = 100});
    world_submit(s->w, (world_job){.context = &confirmed, .run = open_box, .done = count_success});
    scene_tick(s, 50);
    assert_int_equal(confirmed, 0);
    assert_int_equal(world_get_stats(s->w).objects_in_memory, 1);

    fake_disk_set_faults(s->storage, (fake_disk_faults){0});
    scene_settle(s);
    assert_int_equal(confirmed, 1);
    assert_int_equal(world_get_stats(s->w).objects_in_memory, 0);
}

static void a_failing_disk_refuses_changes_answers_reads_and_recovers(void **state) {
    scene *s = *state;
    int confirmed = 0;
    scene_settle(s);
    fake_disk_set_faults(s->storage, (fake_disk_faults){.failing = true});
    world_submit(s->w, (world_job){.context = &confirmed, .run = open_box, .done = count_success});
    scene_tick(s, 10);
    assert_int_equal(scene_spawn(s, "wall", scene_at(0, 0)), 0);
    testing_assert_contains(s->refusal.text, "no space left");
    assert_true(scene_find(s, id_placed("box"), NULL));
    assert_int_equal(confirmed, 0);

    fake_disk_set_faults(s->storage, (fake_disk_faults){0});
    scene_settle(s);
    assert_int_equal(confirmed, 1);
    assert_int_not_equal(scene_spawn(s, "wall", scene_at(0, 0)), 0);
}

static void a_damaged_record_fences_off_its_cell_and_no_other(void **state) {
    scene *s = *state;
    assert_true(scene_set(s, id_placed("box"), "opened", terrane_flag(true)));
    scene_crash(s);
    fake_disk_damage(s->storage, DISK_DIFFS, 0);
    assert_false(scene_reset(s, id_placed("box")));
    testing_assert_contains(s->refusal.text, "cell 0 -1 is fenced off");
    assert_int_equal(scene_spawn(s, "wall", scene_at(1, -1)), 0);
    assert_int_not_equal(scene_spawn(s, "wall", scene_at(1, 1)), 0);
    assert_int_equal(fake_disk_count(s->storage, DISK_DIFFS), 2);
}

static void what_the_content_drops_for_one_start_returns_with_it(void **state) {
    scene *s = *state;
    const terrane_id wall = scene_spawn(s, "wall", scene_at(5, -5));
    assert_true(scene_set(s, id_placed("box"), "opened", terrane_flag(true)));

    scene_patch(s, "world({ seed = 1 })\nkind('aardvark')\nkind('chest')\n" BOX);
    assert_false(scene_find(s, wall, NULL));
    assert_true(scene_move(s, id_placed("box"), scene_at(11, -4))); /* Rewrites the record without knowing `opened`. */
    assert_int_equal(stored(s).orphans, 1);
    assert_int_equal(stored(s).diffs, 1);

    scene_patch(s, WORLD);
    assert_true(scene_find(s, wall, NULL));
    assert_true(scene_get(s, id_placed("box"), "opened").as.flag);
    assert_int_equal(stored(s).orphans, 0);
    assert_int_equal(stored(s).diffs, 2);
}

static void another_seed_is_refused(void **state) {
    scene *s = *state;
    scene_settle(s);
    scene_patch(s, "world({ seed = 2 })");
    assert_null(s->w);
    testing_assert_contains(s->refusal.text, "made with seed 1 and this world has seed 2");
}

static void fill_cell(void *context, txn *tx) {
    for (int i = 0; i < CELL_MAX_RECORDS / 2; i++) {
        txn_spawn(tx, context, scene_at(i % 64, 1));
    }
}

static void a_full_cell_refuses_one_more_and_still_loads(void **state) {
    scene *s = *state;
    assert_true(scene_run(s, fill_cell, (void *)scene_kind(s, "wall")));
    assert_true(scene_run(s, fill_cell, (void *)scene_kind(s, "wall")));
    scene_crash(s);
    assert_int_equal(scene_spawn(s, "wall", scene_at(1, 1)), 0);
    testing_assert_contains(s->refusal.text, "cell 0 0 is full");
    assert_false(scene_move(s, id_placed("box"), scene_at(1, 1)));
    assert_int_equal(standing_in(s, (terrane_column){0, 0}), CELL_MAX_RECORDS);
}

static void change_much_then_refuse(void *context, txn *tx) {
    const object *box = txn_find(tx, id_placed("box"));
    if (box != NULL && txn_move(tx, box, scene_at(900, 900)) && txn_spawn(tx, context, scene_at(1, 1)) != NULL) {
        txn_set_value(tx, "king", terrane_text("ada"));
        txn_destroy(tx, box);
        txn_refuse(tx, "no");
    }
}

static void expect_no_king(void *context, txn *tx) {
    (void)context;
    assert_int_equal(txn_get_value(tx, "king").type, TERRANE_NIL);
}

static void a_refused_transaction_changes_nothing(void **state) {
    scene *s = *state;
    world_watch(s->w, (terrane_column){0, -1});
    world_watch(s->w, (terrane_column){0, 0});
    assert_false(scene_run(s, change_much_then_refuse, (void *)scene_kind(s, "wall")));
    assert_string_equal(s->refusal.text, "no");
    assert_int_equal(scene_count_near(s, scene_at(10, -4), 0, "chest"), 1);
    assert_int_equal(scene_count_near(s, scene_at(1, 1), 5, "wall"), 0);
    assert_true(scene_run(s, expect_no_king, NULL));
    assert_int_equal(fake_disk_count(s->storage, DISK_DIFFS) + fake_disk_count(s->storage, DISK_VALUES), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
        TEST(a_flag_takes_25_bytes_and_none_once_it_is_undone),
        TEST(an_ephemeral_prop_lasts_only_while_its_cell_is_watched),
        TEST(a_moved_base_object_shows_once_and_leaves_nothing_when_it_returns),
        TEST(a_change_stays_in_memory_and_unconfirmed_until_it_is_durable),
        TEST(a_failing_disk_refuses_changes_answers_reads_and_recovers),
        TEST(a_damaged_record_fences_off_its_cell_and_no_other),
        TEST(what_the_content_drops_for_one_start_returns_with_it),
        TEST(another_seed_is_refused),
        TEST(a_full_cell_refuses_one_more_and_still_loads),
        TEST(a_refused_transaction_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
