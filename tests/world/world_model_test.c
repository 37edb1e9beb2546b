/* Many jobs at once on a slow disk, with cells coming and going and crashes, against a plain model. Each job checks
 * the world against the model as it runs, and a crash may lose only a tail of changes that nobody was told about. */
#include <stdio.h>
#include <string.h>

#include "scene.h"

#define PLACED 4
#define THINGS 10
#define SPOTS 6
#define OWNERS 3
#define SEEDS 150

static const double spots[SPOTS][2] = {{0, 0}, {-0.5, 0}, {128, -128}, {2048, 5}, {-2049, -2049}, {9e8, -9e8}};

typedef struct {
    terrane_id id;
    bool exists;
    int spot;
    int64_t owner;
} model_thing;

typedef struct {
    model_thing things[THINGS];
    int64_t version; /* Also kept in the world, as a world-wide value. */
} model;

typedef struct {
    scene *s;
    testing_random random;
    ARRAY(model) history; /* By version. */
    int64_t confirmed;
    bool watched[SPOTS];
    int checks;
} run;

typedef enum { MOVE, GIVE, DESTROY, RESTORE, LOOK, VERBS } verb;

typedef struct {
    run *r;
    verb what;
    int index, spot;
    int64_t owner, version;
} step;

static pose spot_pose(int spot) {
    return scene_at(spots[spot][0], spots[spot][1]);
}

static const prop *owner_prop(const run *r) {
    return kind_find_prop(scene_kind(r->s, "crate"), "owner", NULL);
}

static void check_queries(const step *job, txn *tx, const model *now) {
    object_list near = {0}, owned = {0};
    txn_near(tx, spot_pose(job->spot).position, 0, NULL, &near);
    if (txn_lookup(tx, "owner", terrane_integer(job->owner), &owned)) {
        size_t there = 0, theirs = 0;
        for (int i = 0; i < THINGS; i++) {
            there += now->things[i].exists && now->things[i].spot == job->spot;
            theirs += now->things[i].exists && now->things[i].owner == job->owner;
        }
        assert_int_equal(near.count, there);
        assert_int_equal(owned.count, theirs);
        job->r->checks++;
    }
    array_free(&near);
    array_free(&owned);
}

static void change(const step *job, txn *tx, const object *thing, model_thing *expected) {
    if (thing == NULL && job->index >= PLACED) {
        thing = txn_spawn(tx, scene_kind(job->r->s, "crate"), spot_pose(job->spot));
        *expected = (model_thing){.id = thing != NULL ? object_id(thing) : 0, .exists = true, .spot = job->spot};
    } else if (thing == NULL || (job->what == RESTORE && job->index < PLACED)) {
        thing = txn_find_destroyed_too(tx, expected->id);
        *expected =
            (model_thing){.id = expected->id, .exists = thing != NULL && txn_reset(tx, thing), .spot = job->index};
    } else if (job->what == MOVE) {
        txn_move(tx, thing, spot_pose(expected->spot = job->spot));
    } else if (job->what == DESTROY) {
        expected->exists = !txn_destroy(tx, thing);
    } else {
        txn_set(tx, thing, owner_prop(job->r), terrane_integer(expected->owner = job->owner));
    }
}

static void run_step(void *context, txn *tx) {
    step *job = context;
    model next = job->r->history.items[job->r->history.count - 1];
    model_thing *expected = &next.things[job->index];
    if (job->what == LOOK) {
        check_queries(job, tx, &next);
        return;
    }
    const object *thing = txn_find(tx, expected->id);
    if (!txn_is_running(tx)) {
        return;
    }
    assert_int_equal(thing != NULL, expected->exists);
    if (thing != NULL) {
        assert_true(terrane_position_equal(object_pose(thing).position, spot_pose(expected->spot).position));
        assert_int_equal(txn_get(tx, thing, owner_prop(job->r)).as.integer, expected->owner);
    }
    change(job, tx, thing, expected);
    if (txn_set_value(tx, "version", terrane_integer(++next.version))) {
        job->version = next.version;
        array_push(&job->r->history, next);
    }
}

static void step_done(void *context, const char *refusal) {
    step *job = context;
    if (refusal == NULL && job->version > job->r->confirmed) {
        job->r->confirmed = job->version;
    }
    free(job);
}

static void submit_random_step(run *r) {
    step job = {.r = r};
    job.what = (verb)testing_between(&r->random, 0, VERBS - 1);
    job.index = (int)testing_between(&r->random, 0, THINGS - 1);
    job.spot = (int)testing_between(&r->random, 0, SPOTS - 1);
    job.owner = testing_between(&r->random, 1, OWNERS);
    world_submit(r->s->w, (world_job){.context = memory_copy(&job, sizeof job), .run = run_step, .done = step_done});
}

static void read_version(void *context, txn *tx) {
    *(int64_t *)context = txn_get_value(tx, "version").as.integer;
}

static void crash(run *r) {
    int64_t version = 0;
    scene_crash(r->s);
    memset(r->watched, 0, sizeof r->watched);
    assert_true(scene_run(r->s, read_version, &version));
    assert_in_range(version, r->confirmed, r->history.count - 1);
    r->history.count = (size_t)version + 1;
}

static void toggle_watch(run *r, int spot) {
    r->watched[spot] = !r->watched[spot];
    (r->watched[spot] ? world_watch : world_unwatch)(r->s->w, terrane_position_column(spot_pose(spot).position));
}

static bool add_bytes(void *context, const disk_record *record) {
    *(int64_t *)context += (int64_t)(record->key.size + record->value.size + DISK_CHECKSUM_BYTES);
    return true;
}

static bool add_region(void *context, int32_t x, int32_t z, diff_counts counts) {
    (void)x;
    (void)z;
    ((diff_counts *)context)->diffs += counts.diffs;
    ((diff_counts *)context)->diff_bytes += counts.diff_bytes;
    return true;
}

static void check_counts(run *r) {
    const model *now = &r->history.items[r->history.count - 1];
    int64_t diffs = 0, bytes = 0;
    for (int i = 0; i < THINGS; i++) {
        const model_thing *thing = &now->things[i];
        diffs += i < PLACED ? !thing->exists || thing->spot != i || thing->owner != 0 : thing->exists;
    }
    diff_counts by_region = {0};
    const disk_view view = fake_disk_view(r->s->storage);
    view.scan(view.context, DISK_DIFFS, (slice){0}, add_bytes, &bytes);
    assert_true(world_scan_regions(&view, INT32_MIN, INT32_MIN, add_region, &by_region));
    const world_stats stats = world_get_stats(r->s->w);
    assert_int_equal(stats.stored.diffs, diffs);
    assert_int_equal(by_region.diffs, diffs);
    assert_int_equal(stats.stored.diff_bytes, bytes);
    assert_int_equal(by_region.diff_bytes, bytes);
    assert_int_equal(stats.cells_in_memory, 0);
}

static int play(uint64_t seed) {
    char world_lua[1024] = "kind('crate', { props = { owner = { type = 'integer', indexed = true } } })\n";
    model first = {0};
    for (int i = 0; i < PLACED; i++) {
        const char name[] = {(char)('a' + i), '\0'};
        const size_t used = strlen(world_lua);
        snprintf(world_lua + used, sizeof world_lua - used, "place('%s', { kind = 'crate', x = %g, z = %g })\n", name,
                 spots[i][0], spots[i][1]);
        first.things[i] = (model_thing){.id = id_placed(name), .exists = true, .spot = i};
    }
    run r = {.s = scene_create(world_lua, seed), .random = {seed}};
    array_push(&r.history, first);
    const int read_delay = (int)testing_between(&r.random, 0, 85),
              commit_delay = (int)testing_between(&r.random, 0, 85);
    fake_disk_set_faults(r.s->storage, (fake_disk_faults){read_delay, commit_delay, false});
    const int busyness = (int)testing_between(&r.random, 10, 65);

    for (int tick = 0; tick < 400; tick++) {
        while (testing_chance(&r.random, busyness)) {
            submit_random_step(&r);
        }
        if (testing_chance(&r.random, 5)) {
            toggle_watch(&r, (int)testing_between(&r.random, 0, SPOTS - 1));
        }
        if (testing_chance(&r.random, 1)) {
            crash(&r);
        }
        scene_tick(r.s, 1);
    }
    for (int spot = 0; spot < SPOTS; spot++) {
        if (r.watched[spot]) {
            toggle_watch(&r, spot);
        }
    }
    scene_settle(r.s);
    check_counts(&r);
    scene_destroy(r.s);
    array_free(&r.history);
    return r.checks;
}

static void the_world_agrees_with_a_model_through_slow_disks_and_crashes(void **state) {
    (void)state;
    int checks = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        checks += play(seed);
    }
    assert_true(checks > 10 * SEEDS);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_world_agrees_with_a_model_through_slow_disks_and_crashes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
