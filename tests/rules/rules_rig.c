#include "rules_rig.h"

#include "log.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define MAX_TICKS 1000

static const char small_world[] =
    "world({ name = 'small', seed = 1, spawn = { x = 0, z = 0 }, sea_level = -10 })\n"
    "terrain({ height = 0 })\n"
    "kind('player', { props = { score = { type = 'integer' }, inventory = { type = 'list' } } })\n"
    "kind('chest', { props = { opened = { type = 'flag' }, owner = { type = 'id', indexed = true },\n"
    "                          items = { type = 'list', max_count = 8 } } })\n"
    "kind('tree')\n"
    "kind('dog', { body = {}, think = 1 })\n"
    "kind('wall', { colliders = { { shape = 'box', size = { x = 4, y = 3, z = 1 } } } })\n"
    "kind('shop', { props = { guild = { type = 'text', indexed = true } } })\n"
    "scatter('stalls', { kind = 'shop', slots = { 0, 0 }, min_height = 100, props = { guild = 'pedlars' } })\n"
    "place('forge', { kind = 'shop', x = 9000, z = 0, props = { guild = 'smiths' } })\n"
    "place('foundry', { kind = 'shop', x = -9000, z = 0, props = { guild = 'smiths' } })\n"
    "place('mill', { kind = 'shop', x = 0, z = 9000, props = { guild = 'bakers' } })\n"
    "kind('gate', { area = 3 })\n"
    "place('oak', { kind = 'tree', x = 2, z = 0 })\n"
    "place('box', { kind = 'chest', x = 3, z = -4 })\n"
    "place('gate', { kind = 'gate', x = 15, z = 0 })\n"
    "place('far_box', { kind = 'chest', x = 20000, z = 0 })\n";

__attribute__((format(printf, 2, 3))) static void append(buffer *out, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    assert_true(size >= 0);
    buffer_append(out, text, (size_t)size);
    free(text);
}

const char *rig_text(buffer *text) {
    *buffer_extend(text, 1) = 0;
    text->size--;
    return (const char *)text->data;
}

static void append_value(buffer *out, terrane_value value) {
    const bool is_map = value.type == TERRANE_MAP;
    switch (value.type) {
    case TERRANE_NIL:
        append(out, "nil");
        break;
    case TERRANE_FLAG:
        append(out, "%s", value.as.flag ? "true" : "false");
        break;
    case TERRANE_INTEGER:
        append(out, "%" PRId64, value.as.integer);
        break;
    case TERRANE_NUMBER:
        append(out, "%.15g", value.as.number);
        break;
    case TERRANE_TEXT:
        append(out, "\"%s\"", value.as.text);
        break;
    case TERRANE_LIST:
    case TERRANE_MAP:
        append(out, "%s", is_map ? "{" : "[");
        for (uint32_t i = 0; i < value.count; i++) {
            append(out, "%s%s%s", i ? "," : "", is_map ? value.as.items[2 * i].as.text : "", is_map ? "=" : "");
            append_value(out, value.as.items[is_map ? 2 * i + 1 : i]);
        }
        append(out, "%s", is_map ? "}" : "]");
        break;
    }
}

static void keep_line(void *context, log_level level, const char *line) {
    (void)level;
    append(context, "%s\n", line);
}

static void keep_events(rig *r) {
    size_t count;
    const world_event *events = world_events(r->w, &count);
    for (size_t i = 0; i < count; i++) {
        if (events[i].to == EVENT_TO_AREA) {
            append(&r->events, "within %" PRId64 " m", events[i].radius_units / TERRANE_UNITS_PER_M);
        } else {
            append(&r->events, "%s",
                   events[i].to == EVENT_TO_ALL              ? "all"
                   : events[i].player_id == id_player("ann") ? "ann"
                                                             : "another");
        }
        append(&r->events, ": %s ", events[i].name);
        append_value(&r->events, events[i].data);
        append(&r->events, "\n");
    }
}

void rig_tick(rig *r, int ticks) {
    for (int i = 0; i < ticks; i++) {
        fake_disk_step(r->storage);
        world_begin_tick(r->w);
        keep_events(r);
        world_end_tick(r->w);
    }
}

static void tick_until(rig *r, const bool *done) {
    for (int i = 0; i < MAX_TICKS && !*done; i++) {
        rig_tick(r, 1);
    }
    assert_true(*done);
}

static void on_advanced(void *context, const char *refusal) {
    assert_null(refusal);
    *(bool *)context = true;
}

void rig_advance(rig *r, int64_t seconds) {
    bool done = false;
    world_advance_time(r->w, seconds * 1000000, on_advanced, &done);
    tick_until(r, &done);
}

static void on_joined(void *context, bool resumed) {
    (void)resumed;
    ((rig_player *)context)->joined = true;
}

static void on_replied(void *context, uint32_t request, bool ok, terrane_value result) {
    rig_player *who = context;
    assert_int_equal(request, who->requests);
    who->answered = true;
    who->reply.size = 0;
    if (ok) {
        append_value(&who->reply, result);
    } else {
        append(&who->reply, "refused: %s", result.as.text);
    }
}

static void on_ended(void *context, player_ending ending, const char *reason) {
    (void)context;
    fail_msg("a login ended (%d): %s", ending, reason);
}

void rig_join(rig *r, rig_player *who, const char *account) {
    const player_listener listener = {.context = who, .joined = on_joined, .replied = on_replied, .ended = on_ended};
    who->login = player_join(r->w, account, 1, listener);
    tick_until(r, &who->joined);
}

void rig_leave(rig *r, rig_player *who) {
    player_leave(who->login);
    buffer_free(&who->reply);
    *who = (rig_player){.requests = who->requests};
    rig_tick(r, 5);
}

/* As a client's view would. Areas and ephemeral props need loaded cells. */
static void around_spawn(rig *r, void (*change)(world *w, terrane_column column)) {
    for (int32_t i = 0; i < 9; i++) {
        change(r->w, (terrane_column){i % 3 - 1, i / 3 - 1});
    }
}

static void start_world(rig *r) {
    problem why;
    const world_def def = {
        .base = r->base, .storage = fake_disk_interface(r->storage), .rules = rules_interface(r->game)};
    r->w = world_create(&def, &why);
    assert_non_null(r->w);
    around_spawn(r, world_watch);
    rig_join(r, &r->ann, "ann");
}

static void stop_world(rig *r) {
    rig_leave(r, &r->ann);
    around_spawn(r, world_unwatch);
    world_stop(r->w);
    for (int i = 0; i < MAX_TICKS && !world_is_stopped(r->w); i++) {
        rig_tick(r, 1);
    }
    fake_disk_finish_reads(r->storage);
    world_destroy(r->w);
}

void rig_restart(rig *r) {
    stop_world(r);
    fake_disk_restart(r->storage);
    start_world(r);
}

static int open_world(void **state, const char *world_text) {
    rig *r = memory_zeroed(1, sizeof *r);
    *state = r;
    log_redirect(keep_line, &r->log);
    r->folder = testing_make_folder();
    if (world_text) {
        testing_write_file(&r->folder, "world.lua", world_text);
    }
    problem_list mistakes = {0};
    r->base = content_load(world_text ? r->folder.text : NULL, &mistakes);
    r->game = r->base ? rules_create(r->base, &mistakes) : NULL;
    assert_string_equal(mistakes.count ? mistakes.items[0].text : "", "");
    r->storage = fake_disk_create(1);
    start_world(r);
    return 0;
}

int rig_open_small_world(void **state) {
    return open_world(state, small_world);
}

int rig_open_default_world(void **state) {
    return open_world(state, NULL);
}

int rig_close(void **state) {
    rig *r = *state;
    stop_world(r);
    fake_disk_destroy(r->storage);
    rules_destroy(r->game);
    content_destroy(r->base);
    testing_remove_folder(&r->folder);
    log_redirect(NULL, NULL);
    buffer_free(&r->log);
    buffer_free(&r->events);
    buffer_free(&r->mistakes);
    free(r);
    return 0;
}

const char *rig_try_files(rig *r, const char *const *paths_and_texts) {
    script_list scripts = {0};
    for (const char *const *pair = paths_and_texts; *pair; pair += 2) {
        script file = {.path = memory_copy_text(pair[0])};
        append(&file.text, "%s", pair[1]);
        rig_text(&file.text);
        array_push(&scripts, file);
    }
    problem_list mistakes = {0};
    const bool ok = rules_reload(r->game, &scripts, &mistakes);
    assert_int_equal(ok, mistakes.count == 0);
    r->mistakes.size = 0;
    for (size_t i = 0; i < mistakes.count; i++) {
        append(&r->mistakes, "%s%s", i ? "\n" : "", mistakes.items[i].text);
    }
    array_free(&mistakes);
    script_list_free(&scripts);
    return rig_text(&r->mistakes);
}

const char *rig_try_rules(rig *r, const char *text) {
    return rig_try_files(r, (const char *const[]){"rules/main.lua", text, NULL});
}

void rig_load(rig *r, const char *text) {
    assert_string_equal(rig_try_rules(r, text), "");
}

const char *rig_act(rig *r, rig_player *who, world_action action) {
    who->answered = false;
    assert_true(player_act(who->login, ++who->requests, &action));
    tick_until(r, &who->answered);
    return rig_text(&who->reply);
}

const char *rig_do(rig *r, const char *action_name) {
    return rig_act(r, &r->ann, (world_action){.name = action_name});
}

const char *rig_run_after(rig *r, const char *before, const char *body) {
    buffer text = {0};
    append(&text, "%s\nterrane.on_action('test', {}, function(player) %s end)", before, body);
    rig_load(r, rig_text(&text));
    buffer_free(&text);
    r->log.size = 0;
    return rig_do(r, "test");
}

const char *rig_run(rig *r, const char *body) {
    return rig_run_after(r, "", body);
}

void rig_assert_fails(rig *r, const char *before, const char *body, const char *part) {
    const uint64_t errors = rules_error_count(r->game);
    const char *reply = rig_run_after(r, before, body);
    if (strcmp(reply, RIG_FAILED) != 0) {
        fail_msg("`%s` gave %s", body, reply);
    }
    testing_assert_contains(rig_text(&r->log), part);
    assert_int_equal(rules_error_count(r->game), errors + 1);
}

pose rig_pose(double x, double y, double z) {
    pose at = {0};
    assert_int_equal(terrane_position_from_metres((const double[]){x, y, z}, &at.position), TERRANE_OK);
    return at;
}
