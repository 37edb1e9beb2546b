#include "rig.h"

#include <signal.h>
#include <string.h>

#include "json_line.h"

static const char world_file[] =
    "world({ name = 'rig', seed = 1, bounds = { min_x = -30000, max_x = 30000, min_z = -20000, max_z = 20000 } })\n"
    "terrain({ height = 10, layers = { { name = 'hills', size = 800, amplitude = 20 } } })\n"
    "kind('pebble')\n"
    "kind('box', { props = { open = { type = 'flag' }, count = { type = 'integer', min = 0, max = 100 },\n"
    "    weight = { type = 'number' }, label = { type = 'text' }, owner = { type = 'id' },\n"
    "    tags = { type = 'list', max_count = 8 }, items = { type = 'map', max_count = 8 } } })\n"
    "kind('walker', { route = { speed = 10, stops = { { x = 0, z = 0 }, { x = 10000, z = 0 } } } })\n"
    "place('well', { kind = 'box', x = 10, z = 20 })\n"
    "place('pedlar', { kind = 'walker', x = 0, z = 1000 })\n";

static void act(void *context, txn *tx, const object *actor, const world_action *action, terrane_value *result_out) {
    (void)context, (void)actor, (void)action, (void)result_out;
    txn_refuse(tx, "there are no actions");
}

static void hook(void *context, txn *tx, const world_hook *call) {
    const rig *r = context;
    if (call->type == HOOK_TIMER && r->timers_fail) {
        txn_refuse(tx, "the handler failed");
    }
}

static void describe(void *context, json_t *status, double window_s) {
    (void)context, (void)window_s;
    json_object_set_new(status, "listen", json_string("127.0.0.1:7777"));
}

static bool reload(void *context, const script_list *scripts, problem_list *mistakes) {
    rig *r = context;
    for (size_t i = 0; i < scripts->count; i++) {
        if (strstr((const char *)scripts->items[i].text.data, "broken")) {
            problem mistake;
            problem_set(&mistake, "%s:1: it is broken", scripts->items[i].path);
            array_push(mistakes, mistake);
        }
    }
    r->timers_fail &= mistakes->count > 0;
    return mistakes->count == 0;
}

static void start(rig *r) {
    problem why;
    const disk storage = fake_disk_interface(r->storage);
    r->w = world_create(
        &(world_def){.base = r->base, .storage = storage, .rules = {.context = r, .act = act, .hook = hook}}, &why);
    assert_non_null(r->w);
    r->desk = admin_create(r->w, storage, (admin_host){.context = r, .describe = describe, .reload = reload});
    r->listener = admin_socket_open(&r->loop, r->socket_path.text, r->desk, &why);
    assert_non_null(r->listener);
}

static void stop(rig *r) {
    if (r->listener) {
        admin_socket_close(r->listener);
    }
    uv_run(&r->loop, UV_RUN_DEFAULT);
    fake_disk_finish_reads(r->storage);
    world_destroy(r->w);
    admin_destroy(r->desk);
}

int rig_setup(void **state) {
    signal(SIGPIPE, SIG_IGN);
    rig *r = memory_zeroed(1, sizeof *r);
    r->folder = testing_make_folder();
    r->socket_path = testing_join(&r->folder, "admin.sock");
    testing_write_file(&r->folder, "world.lua", world_file);
    problem_list mistakes = {0};
    r->base = content_load(r->folder.text, &mistakes);
    if (!r->base) {
        fail_msg("%s", mistakes.items[0].text);
    }
    r->storage = fake_disk_create(1);
    assert_int_equal(uv_loop_init(&r->loop), 0);
    start(r);
    *state = r;
    return 0;
}

int rig_teardown(void **state) {
    rig *r = *state;
    stop(r);
    assert_int_equal(uv_loop_close(&r->loop), 0);
    fake_disk_destroy(r->storage);
    content_destroy(r->base);
    testing_remove_folder(&r->folder);
    json_decref(r->reply);
    buffer_free(&r->printed);
    free(r);
    return 0;
}

void rig_step(rig *r) {
    uv_run(&r->loop, UV_RUN_NOWAIT);
    fake_disk_step(r->storage);
    world_poll(r->w);
    const size_t cells = world_get_stats(r->w).cells_in_memory;
    r->most_cells = cells > r->most_cells ? cells : r->most_cells;
    world_begin_tick(r->w);
    world_end_tick(r->w);
}

void rig_steps(rig *r, int count) {
    for (int i = 0; i < count; i++) {
        rig_step(r);
    }
}

void rig_restart(rig *r) {
    stop(r);
    fake_disk_restart(r->storage);
    start(r);
}

static void step_until(rig *r, const bool *done) {
    for (int steps = 0; !*done; steps++) {
        assert_true(steps < RIG_MAX_STEPS);
        rig_step(r);
    }
}

typedef struct {
    void (*run)(void *context, txn *tx);
    void *context;
    bool done;
} awaited_job;

static void run_awaited(void *context, txn *tx) {
    const awaited_job *job = context;
    job->run(job->context, tx);
}

static void on_awaited_done(void *context, const char *refusal) {
    assert_string_equal(refusal ? refusal : "", "");
    ((awaited_job *)context)->done = true;
}

void rig_transact(rig *r, void (*run)(void *context, txn *tx), void *context) {
    awaited_job job = {.run = run, .context = context};
    world_submit(r->w, (world_job){&job, run_awaited, on_awaited_done});
    step_until(r, &job.done);
}

static void on_joined(void *context, bool resumed) {
    (void)resumed;
    *(bool *)context = true;
}

player *rig_join(rig *r, const char *account) {
    bool joined = false;
    player *who = player_join(r->w, account, 1, (player_listener){.context = &joined, .joined = on_joined});
    step_until(r, &joined);
    return who;
}

static void on_answer(void *context, const json_t *reply) {
    rig *r = context;
    assert_null(r->reply);
    r->reply = json_incref((json_t *)reply);
}

void rig_send(rig *r, const char *line) {
    json_decref(r->reply);
    r->reply = NULL;
    admin_run(r->desk, (slice){(const uint8_t *)line, strlen(line)}, on_answer, r);
}

void rig_await(rig *r) {
    for (int steps = 0; !r->reply; steps++) {
        assert_true(steps < RIG_MAX_STEPS);
        rig_step(r);
    }
}

json_t *rig_ok(rig *r, const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    rig_send(r, line);
    rig_await(r);
    if (!json_is_true(rig_at(r, "ok"))) {
        fail_msg("%s: %s", line, rig_json(r, "error"));
    }
    return r->reply;
}

void rig_refused(rig *r, const char *line, const char *part_of_error) {
    rig_send(r, line);
    rig_await(r);
    if (!json_is_false(rig_at(r, "ok"))) {
        fail_msg("not refused: %s", line);
    }
    testing_assert_contains(json_string_value(rig_at(r, "error")), part_of_error);
}

json_t *rig_at(const rig *r, const char *path) {
    json_t *part = r->reply;
    while (*path) {
        const size_t size = strcspn(path, ".");
        part = json_is_array(part) ? json_array_get(part, strtoul(path, NULL, 10)) : json_object_getn(part, path, size);
        path += size + (path[size] == '.');
    }
    return part;
}

const char *rig_json(rig *r, const char *path) {
    r->printed.size = 0;
    if (rig_at(r, path)) {
        json_line_append(&r->printed, rig_at(r, path));
    }
    buffer_append(&r->printed, "", 1);
    return (const char *)r->printed.data;
}

terrane_id rig_id(const rig *r, const char *path) {
    assert_true(json_is_string(rig_at(r, path)));
    return strtoull(json_string_value(rig_at(r, path)), NULL, 10);
}
