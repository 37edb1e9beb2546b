#include "scene.h"

#include "log.h"

#define PATIENCE_TICKS 20000

static void act(void *context, txn *tx, const object *who, const world_action *action, terrane_value *result_out) {
    scene *s = context;
    s->act(s, tx, who, action, result_out);
}

static void hook(void *context, txn *tx, const world_hook *event) {
    scene *s = context;
    if (s->hook != NULL) {
        s->hook(s, tx, event);
    }
}

static void keep_quiet(void *context, log_level level, const char *line) {
    (void)context;
    (void)level;
    (void)line;
}

static void load_content(scene *s, const char *world_lua) {
    testing_write_file(&s->folder, "world.lua", world_lua);
    problem_list mistakes = {0};
    s->base = content_load(s->folder.text, &mistakes);
    assert_string_equal(mistakes.count > 0 ? mistakes.items[0].text : "", "");
}

static void start(scene *s) {
    const world_def def = {.base = s->base,
                           .storage = fake_disk_interface(s->storage),
                           .rules = {.context = s, .act = act, .hook = hook},
                           .step_us = s->step_us};
    s->w = world_create(&def, &s->refusal);
}

static void kill_world(scene *s) {
    fake_disk_finish_reads(s->storage);
    world_destroy(s->w);
    fake_disk_restart(s->storage);
}

scene *scene_create(const char *world_lua, uint64_t seed) {
    log_redirect(keep_quiet, NULL);
    scene *s = memory_zeroed(1, sizeof *s);
    s->folder = testing_make_folder();
    s->storage = fake_disk_create(seed);
    load_content(s, world_lua);
    start(s);
    return s;
}

void scene_destroy(scene *s) {
    kill_world(s);
    fake_disk_destroy(s->storage);
    content_destroy(s->base);
    testing_remove_folder(&s->folder);
    free(s);
}

void scene_crash(scene *s) {
    kill_world(s);
    start(s);
}

void scene_patch(scene *s, const char *world_lua) {
    kill_world(s);
    content_destroy(s->base);
    load_content(s, world_lua);
    start(s);
}

void scene_tick(scene *s, int count) {
    for (int i = 0; i < count; i++) {
        world_begin_tick(s->w);
        world_end_tick(s->w);
        fake_disk_step(s->storage);
        world_poll(s->w);
    }
}

void scene_settle(scene *s) {
    for (int quiet_ticks = 0; quiet_ticks < 4;) {
        scene_tick(s, 1);
        quiet_ticks = fake_disk_is_idle(s->storage) ? quiet_ticks + 1 : 0;
    }
}

typedef struct {
    scene *s;
    void (*run)(void *context, txn *tx);
    void *context;
    bool answered, ok;
} awaited;

static void run_awaited(void *context, txn *tx) {
    const awaited *job = context;
    job->run(job->context, tx);
}

static void answer_awaited(void *context, const char *refusal) {
    awaited *job = context;
    job->answered = true;
    job->ok = refusal == NULL;
    problem_set(&job->s->refusal, "%s", refusal != NULL ? refusal : "");
}

static bool await(awaited *job) {
    for (int i = 0; i < PATIENCE_TICKS && !job->answered; i++) {
        scene_tick(job->s, 1);
    }
    assert_true(job->answered);
    return job->ok;
}

bool scene_run(scene *s, void (*run)(void *context, txn *tx), void *context) {
    awaited job = {.s = s, .run = run, .context = context};
    world_submit(s->w, (world_job){.context = &job, .run = run_awaited, .done = answer_awaited});
    return await(&job);
}

void scene_advance(scene *s, int64_t by_us) {
    awaited job = {.s = s};
    world_advance_time(s->w, by_us, answer_awaited, &job);
    assert_true(await(&job));
}

pose scene_at(double x, double z) {
    pose at = {0};
    assert_int_equal(terrane_position_from_metres((double[3]){x, 0, z}, &at.position), TERRANE_OK);
    return at;
}

const kind *scene_kind(const scene *s, const char *name) {
    return name != NULL ? content_find_kind(s->base, name, NULL) : NULL;
}

typedef enum { DO_SPAWN, DO_NEAR, DO_LOOKUP, DO_SET, DO_MOVE, DO_DESTROY, DO_RESET, DO_TIMER, DO_FIND, DO_GET } verb;

typedef struct {
    verb what;
    terrane_id id;
    const kind *of;
    const char *name;
    terrane_value value;
    pose at;
    int64_t number;
    size_t count;
} step;

static void run_on_object(step *job, txn *tx) {
    const bool even_destroyed = job->what == DO_RESET || job->what == DO_TIMER;
    const object *thing = even_destroyed ? txn_find_destroyed_too(tx, job->id) : txn_find(tx, job->id);
    if (thing == NULL) {
        txn_refuse(tx, "no such object");
    } else if (job->what == DO_SET) {
        txn_set(tx, thing, kind_find_prop(object_kind(thing), job->name, NULL), job->value);
    } else if (job->what == DO_GET) {
        job->value = txn_get(tx, thing, kind_find_prop(object_kind(thing), job->name, NULL));
    } else if (job->what == DO_MOVE) {
        txn_move(tx, thing, job->at);
    } else if (job->what == DO_DESTROY) {
        txn_destroy(tx, thing);
    } else if (job->what == DO_RESET) {
        txn_reset(tx, thing);
    } else if (job->what == DO_TIMER) {
        txn_set_timer(tx, thing, job->name, job->number, terrane_nil());
    } else {
        txn_pose(tx, thing, &job->at);
    }
}

static void run_step(void *context, txn *tx) {
    step *job = context;
    object_list found = {0};
    if (job->what == DO_SPAWN) {
        const object *thing = txn_spawn(tx, job->of, job->at);
        job->id = thing != NULL ? object_id(thing) : 0;
    } else if (job->what == DO_NEAR) {
        txn_near(tx, job->at.position, job->number * TERRANE_UNITS_PER_M, job->of, &found);
    } else if (job->what == DO_LOOKUP) {
        txn_lookup(tx, job->name, job->value, &found);
    } else {
        run_on_object(job, tx);
    }
    job->count = found.count;
    array_free(&found);
}

terrane_id scene_spawn(scene *s, const char *kind_name, pose at) {
    step job = {.what = DO_SPAWN, .of = scene_kind(s, kind_name), .at = at};
    return scene_run(s, run_step, &job) ? job.id : 0;
}

bool scene_set(scene *s, terrane_id id, const char *prop_name, terrane_value value) {
    return scene_run(s, run_step, &(step){.what = DO_SET, .id = id, .name = prop_name, .value = value});
}

bool scene_move(scene *s, terrane_id id, pose to) {
    return scene_run(s, run_step, &(step){.what = DO_MOVE, .id = id, .at = to});
}

bool scene_destroy_object(scene *s, terrane_id id) {
    return scene_run(s, run_step, &(step){.what = DO_DESTROY, .id = id});
}

bool scene_reset(scene *s, terrane_id id) {
    return scene_run(s, run_step, &(step){.what = DO_RESET, .id = id});
}

bool scene_set_timer(scene *s, terrane_id id, const char *name, int64_t due_us) {
    return scene_run(s, run_step, &(step){.what = DO_TIMER, .id = id, .name = name, .number = due_us});
}

bool scene_find(scene *s, terrane_id id, pose *pose_out) {
    step job = {.what = DO_FIND, .id = id};
    const bool found = scene_run(s, run_step, &job);
    if (pose_out != NULL) {
        *pose_out = job.at;
    }
    return found;
}

terrane_value scene_get(scene *s, terrane_id id, const char *prop_name) {
    step job = {.what = DO_GET, .id = id, .name = prop_name};
    assert_true(scene_run(s, run_step, &job));
    return job.value;
}

size_t scene_count_near(scene *s, pose centre, int radius_m, const char *kind_name) {
    step job = {.what = DO_NEAR, .at = centre, .number = radius_m, .of = scene_kind(s, kind_name)};
    assert_true(scene_run(s, run_step, &job));
    return job.count;
}

size_t scene_count_indexed(scene *s, const char *prop_name, terrane_value value) {
    step job = {.what = DO_LOOKUP, .name = prop_name, .value = value};
    assert_true(scene_run(s, run_step, &job));
    return job.count;
}
