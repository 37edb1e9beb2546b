#include "harness.h"

#include <stdio.h>
#include <string.h>

#include "default_world.h"
#include "log.h"

#define STEP_US (TERRANE_TICK_US / HARNESS_STEPS_PER_TICK)
#define WALL_START_MS INT64_C(1800000000000)
#define PATIENCE_STEPS (60 * TERRANE_TICK_HZ * HARNESS_STEPS_PER_TICK)

struct harness {
    harness_def def;
    testing_path folder; /* Of a world that was given as text. */
    content *base;
    rules *scripts;
    fake_disk *storage;
    fake_network *network;
    game *server;
    testing_path key_folder, key_file;
    int64_t steps, wall_shift_ms;
    uint32_t instances;
    ARRAY(harness_client *) clients;
    json_t *admin_reply;
};

static void show_trouble(void *context, log_level level, const char *line) {
    (void)context;
    if (level != LOG_LEVEL_INFO) {
        print_message("server: %s\n", line);
    }
}

static void assert_no_mistake(problem_list *mistakes) {
    if (mistakes->count > 0) {
        fail_msg("%s", mistakes->items[0].text);
    }
    array_free(mistakes);
}

static void copy_default_world(const testing_path *folder) {
    for (size_t i = 0; i < default_world_file_count; i++) {
        const embedded_file *file = &default_world_files[i];
        char *text = memory_zeroed(file->bytes.size + 1, 1);
        memcpy(text, file->bytes.data, file->bytes.size);
        testing_write_file(folder, file->name, text);
        free(text);
    }
}

int64_t harness_wall_ms(const harness *rig) {
    return WALL_START_MS + rig->steps * STEP_US / 1000 + rig->wall_shift_ms;
}

void harness_move_wall_clock(harness *rig, int64_t by_ms) {
    rig->wall_shift_ms += by_ms;
}

static int64_t read_wall_clock(void *context) {
    return harness_wall_ms(context);
}

static void fill_randomly(void *context, uint8_t *out, size_t size) {
    fake_network_random(((harness *)context)->network, out, size);
}

void harness_write_key_file(harness *rig, const char *text) {
    rig->key_file = testing_join(&rig->key_folder, "token.key");
    testing_write_file(&rig->key_folder, "token.key", text);
}

token harness_token(harness *rig, const char *key, const char *account, int64_t lifetime_s) {
    token_claim claim = {.type = TOKEN_LOGIN, .expires_ms = harness_wall_ms(rig) + lifetime_s * 1000};
    snprintf(claim.account, sizeof(claim.account), "%s", account);
    fill_randomly(rig, claim.id, sizeof(claim.id));
    fill_randomly(rig, claim.secret, sizeof(claim.secret));
    return token_seal(key, &claim);
}

harness *harness_create(harness_def def) {
    log_redirect(show_trouble, NULL);
    harness *rig = memory_zeroed(1, sizeof(*rig));
    rig->def = def;
    if (def.world_lua) {
        rig->folder = testing_make_folder();
        if (def.extends_default) {
            copy_default_world(&rig->folder);
        }
        testing_write_file(&rig->folder, def.extends_default ? "kinds/main.lua" : "world.lua", def.world_lua);
        if (def.rules_lua) {
            testing_write_file(&rig->folder, "rules/main.lua", def.rules_lua);
        }
    }
    problem_list mistakes = {0};
    rig->base = def.base ? def.base : content_load(def.world_lua ? rig->folder.text : NULL, &mistakes);
    assert_no_mistake(&mistakes);
    rig->storage = fake_disk_create(def.seed);
    rig->network = fake_network_create(~def.seed);
    if (def.tokens) {
        rig->key_folder = testing_make_folder();
        harness_write_key_file(rig, HARNESS_KEY);
    }
    harness_start(rig);
    return rig;
}

void harness_set_time_scale(harness *rig, int time_scale) {
    rig->def.time_scale = time_scale;
}

static int64_t world_step_us(int time_scale) {
    return time_scale == HARNESS_TIME_STANDS_STILL ? 0 : (int64_t)TERRANE_TICK_US * (time_scale ? time_scale : 1);
}

void harness_start(harness *rig) {
    assert_null(rig->server);
    problem_list mistakes = {0};
    rig->scripts = rules_create(rig->base, &mistakes);
    assert_no_mistake(&mistakes);
    const retention ample = {14 * DAY_MS, 1000000000};
    const game_def def = {.base = rig->base,
                          .scripts = rig->scripts,
                          .storage = fake_disk_interface(rig->storage),
                          .packets = fake_network_transport(rig->network),
                          .step_us = world_step_us(rig->def.time_scale),
                          .wall_us = harness_wall_ms(rig) * 1000,
                          .journal = rig->def.keep.max_bytes > 0 ? rig->def.keep : ample,
                          .events = rig->def.keep.max_bytes > 0 ? rig->def.keep : ample,
                          .max_players = rig->def.max_players ? rig->def.max_players : NET_MAX_PLAYERS,
                          .all_movers = rig->def.all_movers,
                          .key_file = rig->def.tokens ? rig->key_file.text : NULL,
                          .system = {.context = rig, .wall_ms = read_wall_clock, .random = fill_randomly}};
    problem why;
    rig->server = game_create(&def, &why);
    if (!rig->server) {
        fail_msg("%s", why.text);
    }
}

static void take_server_down(harness *rig) {
    fake_disk_finish_reads(rig->storage);
    game_destroy(rig->server);
    rules_destroy(rig->scripts);
    rig->server = NULL;
    fake_disk_restart(rig->storage);
}

void harness_crash(harness *rig) {
    fake_network_crash(rig->network);
    take_server_down(rig);
}

void harness_stop(harness *rig) {
    game_stop(rig->server);
    HARNESS_AWAIT(rig, game_is_stopped(rig->server));
    take_server_down(rig);
}

void harness_destroy(harness *rig) {
    while (rig->clients.count > 0) {
        harness_drop(rig, rig->clients.items[0]);
    }
    if (rig->server) {
        harness_crash(rig);
    }
    fake_network_destroy(rig->network);
    fake_disk_destroy(rig->storage);
    if (!rig->def.base) {
        content_destroy(rig->base);
    }
    if (rig->def.world_lua) {
        testing_remove_folder(&rig->folder);
    }
    if (rig->def.tokens) {
        testing_remove_folder(&rig->key_folder);
    }
    json_decref(rig->admin_reply);
    array_free(&rig->clients);
    free(rig);
}

game *harness_game(const harness *rig) {
    return rig->server;
}

fake_disk *harness_disk(const harness *rig) {
    return rig->storage;
}

fake_network *harness_network(const harness *rig) {
    return rig->network;
}

void harness_step(harness *rig) {
    const bool is_tick = ++rig->steps % HARNESS_STEPS_PER_TICK == 0;
    const int64_t now_us = rig->steps * STEP_US;
    fake_network_set_time(rig->network, now_us);
    if (rig->server) {
        fake_disk_step(rig->storage);
        game_poll(rig->server);
        game_receive(rig->server);
        if (is_tick) {
            game_tick(rig->server);
        }
    }
    for (size_t i = 0; i < rig->clients.count; i++) {
        harness_client *who = rig->clients.items[i];
        if (who->paused) {
            continue;
        }
        terrane_client_update(who->client, now_us);
        if (who->updated) {
            who->updated(who->updated_context);
        }
        while (who->paced && terrane_client_inputs_due(who->client) > 0) {
            assert_int_equal(terrane_client_move(who->client, who->input), TERRANE_OK);
        }
        if (!who->paced && is_tick && (who->input.x_units != 0 || who->input.z_units != 0)) {
            /* It may be reconnecting, or too far ahead of the server: then it stands, as a game's player would. */
            terrane_client_move(who->client, who->input);
        }
    }
}

void harness_run(harness *rig, int ticks) {
    for (int step = 0; step < ticks * HARNESS_STEPS_PER_TICK; step++) {
        harness_step(rig);
    }
}

void harness_wait_step(harness *rig, int steps_waited, const char *condition) {
    if (steps_waited == PATIENCE_STEPS) {
        fail_msg("waited a minute for: %s", condition);
    }
    harness_step(rig);
}

/* Admin */

static void keep_reply(void *context, const json_t *reply) {
    harness *rig = context;
    rig->admin_reply = json_deep_copy(reply);
}

__attribute__((format(printf, 3, 0))) static const json_t *run_admin(harness *rig, bool must_succeed,
                                                                     const char *format, va_list arguments) {
    char *line = NULL;
    const int size = vasprintf(&line, format, arguments);
    assert_true(size >= 0);
    json_decref(rig->admin_reply);
    rig->admin_reply = NULL;
    admin_run(game_admin(rig->server), (slice){(const uint8_t *)line, (size_t)size}, keep_reply, rig);
    HARNESS_AWAIT(rig, rig->admin_reply);
    if (must_succeed && !json_is_true(json_object_get(rig->admin_reply, "ok"))) {
        fail_msg("%s: %s", line, json_string_value(json_object_get(rig->admin_reply, "error")));
    }
    free(line);
    return rig->admin_reply;
}

const json_t *harness_try_admin(harness *rig, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const json_t *reply = run_admin(rig, false, format, arguments);
    va_end(arguments);
    return reply;
}

const json_t *harness_admin(harness *rig, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const json_t *reply = run_admin(rig, true, format, arguments);
    va_end(arguments);
    return reply;
}

terrane_id harness_object_id(const json_t *thing) {
    const char *id = json_string_value(json_object_get(thing, "id"));
    assert_non_null(id);
    return strtoull(id, NULL, 10);
}

terrane_id harness_spawn(harness *rig, const char *kind_name, double x, double z) {
    return harness_object_id(json_object_get(harness_admin(rig, "spawn %s %f ground %f", kind_name, x, z), "object"));
}

/* Clients */

static void count_object_added(void *context, const terrane_object *thing) {
    (void)thing;
    ((harness_client *)context)->objects_added++;
}

static void count_object_changed(void *context, const terrane_object *thing) {
    (void)thing;
    ((harness_client *)context)->objects_changed++;
}

static void count_object_removed(void *context, const terrane_object *thing) {
    (void)thing;
    ((harness_client *)context)->objects_removed++;
}

static void count_tile_added(void *context, terrane_tile tile) {
    (void)tile;
    ((harness_client *)context)->tiles_added++;
}

static void count_tile_changed(void *context, terrane_tile tile) {
    (void)tile;
    ((harness_client *)context)->tiles_changed++;
}

static void count_tile_removed(void *context, terrane_tile tile) {
    (void)tile;
    ((harness_client *)context)->tiles_removed++;
}

static void count_teleport(void *context) {
    ((harness_client *)context)->teleports++;
}

static void note_reply(void *context, const terrane_reply *reply) {
    harness_client *who = context;
    assert_null(harness_find_reply(who, reply->request));
    array_push(&who->replies, (terrane_reply){reply->request, reply->outcome, terrane_value_copy(reply->result)});
}

static void note_event(void *context, const char *name, terrane_value data) {
    (void)data;
    array_push(&((harness_client *)context)->events, memory_copy_text(name));
}

harness_client *harness_connect_as(harness *rig, terrane_client_def def) {
    harness_client *who = memory_zeroed(1, sizeof(*who));
    who->line = fake_network_add_line(rig->network);
    token_text text;
    if (rig->def.tokens && def.account) {
        const token made = harness_token(rig, HARNESS_KEY, def.account, TOKEN_DEFAULT_LIFETIME_S);
        text = token_format(&made);
        def.token = text.text;
        def.account = NULL;
    }
    def.callbacks = (terrane_client_callbacks){.context = who,
                                               .object_added = count_object_added,
                                               .object_changed = count_object_changed,
                                               .object_removed = count_object_removed,
                                               .tile_added = count_tile_added,
                                               .tile_changed = count_tile_changed,
                                               .tile_removed = count_tile_removed,
                                               .teleported = count_teleport,
                                               .replied = note_reply,
                                               .event = note_event};
    assert_int_equal(client_create_on_link(&def, fake_line_link(who->line), ++rig->instances, &who->client),
                     TERRANE_OK);
    array_push(&rig->clients, who);
    return who;
}

harness_client *harness_connect(harness *rig, const char *account) {
    terrane_client_def def = terrane_client_def_default();
    def.account = account;
    return harness_connect_as(rig, def);
}

harness_client *harness_join(harness *rig, const char *account) {
    harness_client *who = harness_connect(rig, account);
    harness_await_view(rig, who);
    return who;
}

void harness_drop(harness *rig, harness_client *who) {
    size_t index = 0;
    while (rig->clients.items[index] != who) {
        index++;
    }
    array_swap_remove(&rig->clients, index);
    terrane_client_destroy(who->client);
    for (size_t i = 0; i < who->replies.count; i++) {
        terrane_value_free(&who->replies.items[i].result);
    }
    for (size_t i = 0; i < who->events.count; i++) {
        free(who->events.items[i]);
    }
    array_free(&who->replies);
    array_free(&who->events);
    free(who);
}

void harness_await_view(harness *rig, const harness_client *who) {
    HARNESS_AWAIT(rig, terrane_client_missing_tiles(who->client) == 0);
}

terrane_id harness_player_id(const harness_client *who) {
    return terrane_client_player(who->client).id;
}

void harness_teleport(harness *rig, const harness_client *who, double x, double z) {
    const size_t before = who->teleports;
    const terrane_object *self = terrane_client_object(who->client, harness_player_id(who));
    harness_admin(rig, "teleport %s %f ground %f", self->name, x, z);
    HARNESS_AWAIT(rig, who->teleports > before);
    harness_await_view(rig, who);
}

const terrane_reply *harness_find_reply(const harness_client *who, uint32_t request) {
    for (size_t i = who->replies.count; i-- > 0;) {
        if (who->replies.items[i].request == request) {
            return &who->replies.items[i];
        }
    }
    return NULL;
}

terrane_reply harness_act(harness *rig, harness_client *who, terrane_action action) {
    uint32_t request = 0;
    assert_int_equal(terrane_client_act(who->client, &action, &request), TERRANE_OK);
    HARNESS_AWAIT(rig, harness_find_reply(who, request));
    return *harness_find_reply(who, request);
}

terrane_value harness_prop(const harness_client *who, terrane_id id, const char *name) {
    const terrane_object *thing = terrane_client_object(who->client, id);
    assert_non_null(thing);
    return terrane_client_prop(who->client, thing, name);
}
