/* Props that become indexed after objects were stored. */
#include "scene.h"

#define WORLD(indexed)                                                                                                 \
    "world({ name = 'test', seed = 1 })\n"                                                                             \
    "local team = { type = 'integer', indexed = " indexed " }\n"                                                       \
    "kind('player', { props = { team = team } })\n"                                                                    \
    "kind('flag', { props = { team = team } })\n"                                                                      \
    "kind('post', { props = { team = { type = 'integer', indexed = true } } })\n"                                      \
    "kind('cart', { props = { team = team }, route = { speed = 1, stops = { { x = 0, z = 0 }, { x = 9, z = 0 } } } "   \
    "})\n"                                                                                                             \
    "place('old-flag', { kind = 'flag', x = 5, z = 5 })\n"

#define PLAIN WORLD("false")
#define INDEXED WORLD("true")

#define CROWD 9000 /* Three pages. */
#define CROWD_PER_JOB 1000
#define TEAMS 10

static terrane_id enlist(scene *s, const char *kind_name, int64_t team) {
    const terrane_id id = scene_spawn(s, kind_name, scene_at(-300, 700));
    assert_true(scene_set(s, id, "team", terrane_integer(team)));
    return id;
}

static size_t team_size(scene *s, int64_t team) {
    return scene_count_indexed(s, "team", terrane_integer(team));
}

static void note_join(void *context, bool resumed) {
    (void)resumed;
    *(bool *)context = true;
}

static terrane_id make_player(scene *s) {
    bool joined = false;
    player *who = player_join(s->w, "ann", 1, (player_listener){.context = &joined, .joined = note_join});
    scene_settle(s);
    assert_true(joined);
    const terrane_id id = object_id(player_get_view(who).thing);
    player_leave(who);
    return id;
}

static void objects_of_every_table_are_found_once_their_prop_is_indexed(void **state) {
    (void)state;
    scene *s = scene_create(PLAIN, 1);
    enlist(s, "flag", 7);
    enlist(s, "flag", 8);
    enlist(s, "cart", 7);
    enlist(s, "post", 7);
    assert_true(scene_set(s, make_player(s), "team", terrane_integer(7)));
    assert_true(scene_set(s, id_placed("old-flag"), "team", terrane_integer(7)));
    assert_int_equal(team_size(s, 7), 1);

    scene_patch(s, INDEXED);
    assert_int_equal(team_size(s, 7), 5);
    assert_int_equal(team_size(s, 8), 1);
    scene_destroy(s);
}

static void what_changed_while_a_prop_was_not_indexed_is_found_when_it_is_again(void **state) {
    (void)state;
    scene *s = scene_create(INDEXED, 1);
    const terrane_id turncoat = enlist(s, "flag", 7);
    scene_patch(s, PLAIN);
    assert_true(scene_set(s, turncoat, "team", terrane_integer(8)));
    scene_patch(s, INDEXED);
    assert_int_equal(team_size(s, 7), 0);
    assert_int_equal(team_size(s, 8), 1);
    scene_destroy(s);
}

/* An entry that is rewritten would lose its damage, and one that is only read keeps it. */
static bool note_damage(void *context, const disk_record *record) {
    *(bool *)context = record->damaged;
    return false;
}

static void a_start_with_nothing_newly_indexed_writes_no_entry(void **state) {
    (void)state;
    scene *s = scene_create(PLAIN, 1);
    enlist(s, "flag", 7);
    scene_patch(s, INDEXED);
    scene_settle(s);
    assert_int_equal(fake_disk_count(s->storage, DISK_INDEX), 1);
    fake_disk_damage(s->storage, DISK_INDEX, 0);

    scene_crash(s);
    scene_settle(s);
    bool damaged = false;
    const disk_view view = fake_disk_view(s->storage);
    assert_true(view.scan(view.context, DISK_INDEX, (slice){0}, note_damage, &damaged));
    assert_true(damaged);
    scene_destroy(s);
}

typedef struct {
    const kind *of;
    int first;
} crowd_part;

static void enlist_many(void *context, txn *tx) {
    const crowd_part *part = context;
    for (int i = 0; i < CROWD_PER_JOB && txn_is_running(tx); i++) {
        const object *thing = txn_spawn(tx, part->of, scene_at(part->first, 0));
        if (thing != NULL) {
            txn_set(tx, thing, kind_find_prop(part->of, "team", NULL), terrane_integer(1 + i % TEAMS));
        }
    }
}

static void a_scan_that_crashes_at_any_point_is_made_again(void **state) {
    (void)state;
    scene *s = scene_create(PLAIN, 1);
    for (int first = 0; first < CROWD; first += CROWD_PER_JOB) {
        assert_true(scene_run(s, enlist_many, &(crowd_part){scene_kind(s, "flag"), first}));
    }
    scene_patch(s, INDEXED);
    bool crashed_halfway = false;
    for (int ticks = 0; ticks < 12; ticks++) {
        scene_tick(s, ticks);
        scene_crash(s);
        const size_t entries = fake_disk_count(s->storage, DISK_INDEX);
        crashed_halfway |= entries > 0 && entries < CROWD;
    }
    assert_true(crashed_halfway);
    assert_int_equal(team_size(s, TEAMS), CROWD / TEAMS);
    assert_int_equal(fake_disk_count(s->storage, DISK_INDEX), CROWD);
    scene_destroy(s);
}

static void look_up(void *context, txn *tx) {
    object_list found = {0};
    (void)context;
    txn_lookup(tx, "team", terrane_integer(7), &found);
    array_free(&found);
}

static void a_lookup_is_refused_while_a_failing_disk_keeps_the_index_incomplete(void **state) {
    (void)state;
    scene *s = scene_create(PLAIN, 1);
    const terrane_id id = enlist(s, "flag", 7);
    scene_patch(s, INDEXED);
    fake_disk_set_faults(s->storage, (fake_disk_faults){.failing = true});
    assert_true(scene_find(s, id, NULL));
    assert_false(scene_run(s, look_up, NULL));
    testing_assert_contains(s->refusal.text, "index is incomplete");

    fake_disk_set_faults(s->storage, (fake_disk_faults){0});
    scene_tick(s, 1);
    assert_int_equal(team_size(s, 7), 1);
    scene_destroy(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_of_every_table_are_found_once_their_prop_is_indexed),
        cmocka_unit_test(what_changed_while_a_prop_was_not_indexed_is_found_when_it_is_again),
        cmocka_unit_test(a_start_with_nothing_newly_indexed_writes_no_entry),
        cmocka_unit_test(a_scan_that_crashes_at_any_point_is_made_again),
        cmocka_unit_test(a_lookup_is_refused_while_a_failing_disk_keeps_the_index_incomplete),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
