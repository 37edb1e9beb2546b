/* Random attachments, moves, goals, logins, refusals and crashes on a slow disk. After every tick the world's lists
 * must agree with each other, and with what a reader of its changes has been told. */
#include "log.h"
#include "scene.h"
#include "world_private.h"

#define WORLD                                                                                                          \
    "world({ sea_level = -10 })\n"                                                                                     \
    "kind('wolf', { body = { speed = 60 }, think = 0.25 })\n"                                                          \
    "kind('cart', { body = { speed = 60, stored = true } })\n"                                                         \
    "kind('crate', { colliders = { { shape = 'box', size = { x = 2, y = 2, z = 2 } } } })\n"                           \
    "place('grey', { kind = 'wolf', x = 1, z = -2 })\n"                                                                \
    "place('wain', { kind = 'cart', x = -3, z = 3 })\n"                                                                \
    "place('box', { kind = 'crate', x = 130, z = 3 })\n"

enum { PLAYERS = 3, PLACED = 3, BUILT = 6, THINGS = PLAYERS + PLACED + BUILT, SPOTS = 4, SEEDS = 24, TICKS = 500 };
typedef enum { ATTACH, ATTACH_AGAIN, DETACH, MOVE, STEER, PUSH, DESTROY, RENEW, VERBS } verb;

static const char *const names[] = {"ada", "bo", "cy", "grey", "wain", "box"};
static const char *const kinds[] = {"wolf", "cart", "crate"};
static const terrane_column spots[SPOTS] = {{0, 0}, {1, 0}, {-1, -1}, {40, 0}};

typedef struct {
    player *handle;
    bool joined;
    uint32_t inputs;
} login;

typedef struct {
    scene *s;
    testing_random random;
    terrane_id ids[THINGS];
    login logins[PLAYERS];
    bool watched[SPOTS];
    id_map shown; /* Those that stood in a loaded column at the last tick's end, to which a stream keeps pointers. */
    int accepted;
} run;

/* One job, which takes the same steps in each attempt. */
typedef struct {
    run *r;
    uint64_t seed;
} deed;

static int pick(testing_random *random, int count) {
    return (int)testing_between(random, 0, count - 1);
}

static terrane_vector pick_offset(testing_random *random, int64_t most_m) {
    const int64_t most = most_m * TERRANE_UNITS_PER_M, x = testing_between(random, -most, most);
    return (terrane_vector){x, 0, testing_between(random, -most, most)};
}

static pose pick_pose(testing_random *random) {
    const terrane_column spot = spots[pick(random, SPOTS)];
    return (pose){.position =
                      terrane_position_add((terrane_position){.cell = {spot.x, 0, spot.z}}, pick_offset(random, 20))};
}

static void renew(run *r, txn *tx, int index, pose at) {
    const object *thing = txn_find_destroyed_too(tx, r->ids[index]);
    if (thing != NULL && index >= PLAYERS && index < PLAYERS + PLACED) {
        txn_reset(tx, thing);
    } else if (thing == NULL && index >= PLAYERS + PLACED && txn_is_running(tx)) {
        thing = txn_spawn(tx, scene_kind(r->s, kinds[index % 3]), at);
        r->ids[index] = thing != NULL ? object_id(thing) : 0;
    }
}

static void take_step(run *r, txn *tx, testing_random *random) {
    const verb what = (verb)pick(random, VERBS);
    const int index = pick(random, THINGS), other = pick(random, THINGS);
    const pose at = pick_pose(random);
    const terrane_vector offset = pick_offset(random, 30);
    const bool drives = testing_chance(random, 50) && index < PLAYERS;
    const object *thing = txn_find(tx, r->ids[index]);
    if (what == RENEW || thing == NULL) {
        renew(r, tx, index, at);
    } else if (what == ATTACH || what == ATTACH_AGAIN) {
        const object *parent = txn_find(tx, r->ids[other]);
        if (parent != NULL) {
            txn_attach(tx, thing, parent, offset, (uint16_t)offset.x, drives);
        }
    } else if (what == DETACH) {
        txn_detach(tx, thing);
    } else if (what == MOVE) {
        txn_move(tx, thing, at);
    } else if (what == STEER) {
        txn_steer(tx, thing, (goal){.type = GOAL_GO, .position = at.position});
    } else if (what == PUSH) {
        txn_push(tx, thing, offset);
    } else {
        txn_destroy(tx, thing);
    }
}

static void run_deed(void *context, txn *tx) {
    const deed *task = context;
    testing_random random = {task->seed};
    for (int left = 1 + pick(&random, 3); left > 0; left--) {
        take_step(task->r, tx, &random);
    }
    if (testing_chance(&random, 20)) {
        txn_refuse(tx, "no");
    }
}

static void finish_deed(void *context, const char *refusal) {
    ((deed *)context)->r->accepted += refusal == NULL;
    free(context);
}

static void joined(void *context, bool resumed) {
    (void)resumed;
    ((login *)context)->joined = true;
}

static void ended(void *context, player_ending ending, const char *reason) {
    (void)context;
    (void)ending;
    fail_msg("a login was ended: %s", reason);
}

static void log_out(login *who) {
    if (who->handle != NULL) {
        player_leave(who->handle);
    }
    *who = (login){0};
}

static void play(run *r, int index) {
    login *who = &r->logins[index];
    if (who->handle == NULL && testing_chance(&r->random, 6)) {
        who->handle = player_join(r->s->w, names[index], 1, (player_listener){who, joined, NULL, ended});
    } else if (testing_chance(&r->random, 3)) {
        log_out(who);
    } else if (who->joined) {
        const terrane_vector step = pick_offset(&r->random, 3);
        player_push_input(who->handle, ++who->inputs,
                          (terrane_input){(int32_t)step.x, (int32_t)step.z, .yaw = (uint16_t)step.x});
    }
}

static void set_watched(run *r, int spot, bool watched) {
    for (int i = 0; i < 16 && r->watched[spot] != watched; i++) {
        const terrane_column column = {spots[spot].x + i % 4 - 2, spots[spot].z + i / 4 - 2};
        (watched ? world_watch : world_unwatch)(r->s->w, column);
    }
    r->watched[spot] = watched;
}

static void leave_world(run *r) {
    for (int i = 0; i < PLAYERS; i++) {
        log_out(&r->logins[i]);
    }
    for (int i = 0; i < SPOTS; i++) {
        set_watched(r, i, false);
    }
    id_map_free(&r->shown);
    r->shown = (id_map){0};
}

static void check_carriers(const cell_table *cells, const object *thing) {
    const object *parent = cells_parent_of(cells, thing);
    if (thing->state.parent.id == 0 || (thing->account != NULL && !thing->state.online)) {
        return;
    }
    assert_non_null(parent);
    assert_false(parent->state.destroyed);
    assert_true(thing->account != NULL || thing->owner == parent->owner);
    assert_true(pose_equal(thing->live, attached_pose(thing, parent->live)) || thing->place == NULL);
    for (int depth = 0; parent != NULL; parent = cells_parent_of(cells, parent), depth++) {
        assert_true(depth < THINGS);
        assert_false(thing->state.online && parent->account != NULL && !parent->state.online);
    }
}

static void check_object(const cell_table *cells, const object *thing) {
    assert_ptr_equal(thing->owner->owned.items[thing->owner_index], thing);
    assert_int_equal(thing->listed_under, thing->state.parent.id);
    const cell_key column = cell_key_of_column(terrane_position_column(thing->live.position));
    if (thing->place != NULL) {
        assert_ptr_equal(thing->place->standing.items[thing->place_index], thing);
        assert_int_equal(thing->place->key, column);
    } else if (thing->account == NULL && thing->state.parent.id == 0 && !thing->state.destroyed) {
        assert_non_null(thing->moving); /* Only a body can stray from the cell that keeps it. */
    }
    check_carriers(cells, thing);
}

static void tick_and_check(run *r) {
    world *w = r->s->w;
    world_begin_tick(w);
    size_t cursor = 0;
    for (const object *thing; (thing = id_map_next(&w->cells.objects, &cursor)) != NULL;) {
        check_object(&w->cells, thing);
    }
    cursor = 0;
    for (const object *thing; (thing = id_map_next(&r->shown, &cursor)) != NULL;) {
        assert_true(thing->place != NULL || cells_has_change(&w->cells, thing)); /* And it has not been freed. */
    }
    id_map_free(&r->shown);
    r->shown = (id_map){0};
    cursor = 0;
    for (object *thing; (thing = id_map_next(&w->cells.objects, &cursor)) != NULL;) {
        if (cell_is_loaded(thing->place)) {
            id_map_put(&r->shown, thing->base.id, thing);
        }
    }
    world_end_tick(w);
    fake_disk_step(r->s->storage);
    world_poll(w);
}

static void disturb(run *r) {
    while (testing_chance(&r->random, 45)) {
        deed *task = memory_copy(&(deed){r, testing_next(&r->random)}, sizeof(deed));
        world_submit(r->s->w, (world_job){.context = task, .run = run_deed, .done = finish_deed});
    }
    for (int i = 0; i < PLAYERS; i++) {
        play(r, i);
    }
    if (testing_chance(&r->random, 8)) {
        const int spot = pick(&r->random, SPOTS);
        set_watched(r, spot, !r->watched[spot]);
    }
    if (pick(&r->random, 150) == 0) {
        leave_world(r);
        scene_crash(r->s);
    }
}

static void fail_on_errors(void *context, log_level level, const char *line) {
    (void)context;
    if (level == LOG_LEVEL_ERROR) {
        fail_msg("%s", line); /* Such as an object that is in two cells. */
    }
}

static void run_seed(uint64_t seed) {
    run r = {.s = scene_create(WORLD, seed), .random = {seed}};
    log_redirect(fail_on_errors, NULL);
    for (int i = 0; i < PLAYERS + PLACED; i++) {
        r.ids[i] = i < PLAYERS ? id_player(names[i]) : id_placed(names[i]);
    }
    const int delay = pick(&r.random, 60);
    fake_disk_set_faults(r.s->storage, (fake_disk_faults){.read_delay_percent = delay, .commit_delay_percent = delay});
    for (int tick = 0; tick < TICKS; tick++) {
        disturb(&r);
        tick_and_check(&r);
    }
    assert_true(r.accepted > TICKS / 20);

    leave_world(&r);
    scene_tick(r.s, 5 * TERRANE_TICK_HZ);
    scene_settle(r.s);
    assert_int_equal(world_get_stats(r.s->w).cells_in_memory, 0);
    assert_int_equal(r.s->w->cells.children.count, 0);

    bool exists[THINGS];
    for (int i = 0; i < THINGS; i++) {
        exists[i] = scene_find(r.s, r.ids[i], NULL);
    }
    scene_crash(r.s);
    for (int i = 0; i < THINGS; i++) {
        assert_int_equal(scene_find(r.s, r.ids[i], NULL), exists[i]);
    }
    scene_destroy(r.s);
}

static void the_lists_agree_whatever_happens_to_bodies_and_every_cell_is_freed(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        run_seed(seed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_lists_agree_whatever_happens_to_bodies_and_every_cell_is_freed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
