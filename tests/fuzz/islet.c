#include "islet.h"

#include <stdio.h>
#include <string.h>

#include "archive.h"
#include "batch.h"
#include "json_line.h"
#include "log.h"

#define PATIENCE_TICKS 2000
#define LOGIN_TICKS 3

static const char world_lua[] =
    "world({ name = 'islet', seed = 7, spawn = { x = 64, z = 120 }, radii = { 192, 256, 400 }, sea_level = 0,\n"
    "    bounds = { min_x = 8, max_x = 120, min_z = 8, max_z = 250 } })\n"
    "terrain({ height = 3 })\n"
    "local box = { shape = 'box', size = { x = 2, y = 2, z = 2 } }\n"
    "kind('player', { body = { speed = 20 }, props = {\n"
    "    bag = { type = 'map', max_count = 8, items = true, seen_by = 'self' } } })\n"
    "kind('chest', { colliders = { by = 'open', [false] = { box }, [true] = {} }, props = {\n"
    "    open = { type = 'flag', reset_after = 60 }, owner = { type = 'id', indexed = true },\n"
    "    label = { type = 'text' }, items = { type = 'list', max_count = 8, items = true, seen_by = 'owner' },\n"
    "    coal = { type = 'integer', initial = 9, min = 0, rate = { step = -1, every = 5 } },\n"
    "    heat = { type = 'number', initial = 0, min = 0, max = 1, rate = { step = 1, every = 60 } } } })\n"
    "kind('tree', { colliders = { { shape = 'cylinder', radius = 0.3, height = 6 } },\n"
    "    far = { cover = 'forest', shapes = { { shape = 'cone', radius = 2, height = 9, sides = 3 } } } })\n"
    "kind('tower', { colliders = { { shape = 'wedge', size = { x = 2, y = 1, z = 4 } } },\n"
    "    far = { level = 2, cover = 'settlement', shapes = { box } } })\n"
    "kind('smoke', { lifetime = 30 })\n"
    "kind('boat', { body = { speed = 4, swim_speed = 8, stored = true } })\n"
    "kind('walker', { route = { speed = 4, stops = { { x = 0, z = 0 }, { x = 20, z = 0 } } } })\n"
    "scatter('trees', { kind = 'tree', slots = { 0, 7 }, density = 4 })\n"
    "place('chest', { kind = 'chest', x = 67, z = 120 })\n"
    "place('tree', { kind = 'tree', x = 60, z = 124 })\n"
    "place('tower', { kind = 'tower', x = 64, z = 124 })\n"
    "place('boat', { kind = 'boat', x = 62, z = 118 })\n"
    "place('walker', { kind = 'walker', x = 50, z = 110 })\n";

static const char rules_lua[] =
    "local function act(name, target, position, handler)\n"
    "    local reach = (target or position) and 100 or nil\n"
    "    terrane.on_action(name, { target = target, position = position, reach = reach }, handler)\n"
    "end\n"
    "act('keep', nil, nil, function(player, _, request)\n"
    "    player.bag = request.arguments\n"
    "    terrane.set('last', request.arguments)\n"
    "    terrane.send_near(player, 50, 'kept', request.arguments)\n"
    "    return request.arguments\n"
    "end)\n"
    "act('fill', 'chest', nil, function(player, chest, request)\n"
    "    chest.open, chest.owner, chest.coal, chest.heat = true, player.id, 50, 0.5\n"
    "    chest.label, chest.items = request.arguments.label, request.arguments.items\n"
    "    chest:set_timer('burn', request.arguments.seconds, request.arguments)\n"
    "    return #terrane.lookup('owner', player.id)\n"
    "end)\n"
    "terrane.on_timer('chest', 'burn', function(chest) chest.coal = 1 end)\n"
    "act('build', nil, true, function(_, _, request)\n"
    "    terrane.spawn('smoke', request.position)\n"
    "    return terrane.spawn('tower', request.position, {}, request.rotation).id\n"
    "end)\n"
    "act('fell', 'tree', nil, function(_, tree) tree:destroy() end)\n"
    "act('move', 'tower', true, function(_, tower, request) tower:move(request.position, request.rotation) end)\n"
    "act('dig', nil, true, function(_, _, request) terrane.raise_ground(request.position, 3, -4, 2) end)\n"
    "act('shoot', nil, true, function(player, _, request)\n"
    "    return terrane.ray(player, request.position, { rewind = true }) ~= nil\n"
    "end)\n"
    "terrane.on_call('stock', function(order)\n"
    "    terrane.object('chest').items = order.items or terrane.refuse('no items')\n"
    "    terrane.emit('stocked', order)\n"
    "    return order\n"
    "end)\n"
    "act('board', 'boat', nil, function(player, boat) player:attach(boat, { y = 0.4 }, { drives = true }) end)\n";

bool islet_action(size_t index, terrane_action *action_out) {
    static const struct {
        const char *name, *target;
        double z_m; /* Of its pose, or 0. */
    } actions[] = {{"keep", NULL, 0},      {"fill", "chest", 0}, {"build", NULL, 140}, {"fell", "tree", 0},
                   {"move", "tower", 135}, {"dig", NULL, 128},   {"shoot", NULL, 140}, {"board", "boat", 0}};
    static const terrane_value items[] = {{TERRANE_FLAG, 0, {.flag = true}}, {TERRANE_NUMBER, 0, {.number = 0.5}}};
    static const terrane_value arguments[] = {
        {TERRANE_TEXT, 5, {.text = "items"}},   {TERRANE_LIST, COUNT_OF(items), {.items = items}},
        {TERRANE_TEXT, 5, {.text = "label"}},   {TERRANE_TEXT, 3, {.text = "ore"}},
        {TERRANE_TEXT, 7, {.text = "seconds"}}, {TERRANE_INTEGER, 0, {.integer = 40}}};
    if (index >= COUNT_OF(actions)) {
        return false;
    }
    *action_out = (terrane_action){.name = actions[index].name,
                                   .target = actions[index].target ? id_placed(actions[index].target) : 0,
                                   .arguments = terrane_map(arguments, COUNT_OF(arguments) / 2),
                                   .has_pose = actions[index].z_m > 0};
    assert_int_equal(terrane_position_from_metres((double[]){70, 3, actions[index].z_m}, &action_out->position),
                     TERRANE_OK);
    return true;
}

void islet_play(const islet *land, harness_client *who) {
    harness_await_view(land->rig, who);
    terrane_action action;
    for (size_t i = 0; islet_action(i, &action); i++) {
        const terrane_reply reply = harness_act(land->rig, who, action);
        if (reply.outcome != TERRANE_DONE) {
            fail_msg("%s: %s", action.name, reply.result.as.text);
        }
    }
    who->input = (terrane_input){.z_units = TERRANE_UNITS_PER_M};
    harness_run(land->rig, 6);
    who->input = (terrane_input){0};
}

/* The disk */

typedef struct {
    buffer *batch;
    disk_table table;
    batch_verb verb;
} table_copy;

static bool copy_record(void *context, const disk_record *record) {
    const table_copy *copy = context;
    if (copy->verb == BATCH_PUT) {
        batch_put(copy->batch, copy->table, record->key, record->value);
    } else {
        batch_delete(copy->batch, copy->table, record->key);
    }
    return true;
}

static void batch_every_record(const islet *land, batch_verb verb, buffer *batch) {
    const disk_view view = fake_disk_view(harness_disk(land->rig));
    for (disk_table table = 0; table < DISK_TABLE_COUNT; table++) {
        assert_true(view.scan(view.context, table, (slice){0}, copy_record, &(table_copy){batch, table, verb}));
    }
}

void islet_write(const islet *land, slice batch) {
    fake_disk *fake = harness_disk(land->rig);
    buffer copy = {0};
    buffer_append(&copy, batch.data, batch.size);
    fake_disk_interface(fake).commit(fake, &copy);
    fake_disk_step(fake);
    fake_disk_restart(fake);
}

void islet_empty(const islet *land) {
    buffer batch = {0};
    batch_every_record(land, BATCH_DELETE, &batch);
    islet_write(land, buffer_slice(&batch));
    buffer_free(&batch);
}

void islet_restore(const islet *land) {
    islet_write(land, buffer_slice(&land->stored));
}

/* The server */

static void check_log_line(void *context, log_level level, const char *line) {
    (void)context, (void)level;
    assert_null(strchr(line, '\n'));
}

static void check_packet(void *context, wire_channel channel, slice packet) {
    (void)context, (void)channel;
    unpacker reader = {0};
    wire_server_message message;
    do {
        assert_true(wire_decode_server(&reader, unpack_split(&packet), &message));
        wire_server_message_free(&message);
    } while (packet.size > 0);
    unpacker_free(&reader);
}

void islet_create(islet *land, islet_access access) {
    *land = (islet){.rig = harness_create((harness_def){
                        .seed = 1, .world_lua = world_lua, .rules_lua = rules_lua, .tokens = access == ISLET_TOKENS})};
    land->base = world_content(game_world(harness_game(land->rig)));
    harness_client *ann = harness_connect(land->rig, "ann");
    islet_play(land, ann);
    harness_drop(land->rig, ann);
    harness_admin(land->rig, "ban eve");
    harness_admin(land->rig, ISLET_CALL);
    harness_try_admin(land->rig, "call stock {} --key refused");
    harness_admin(land->rig, "set chest label=worn");
    harness_admin(land->rig, "revert --cause set --apply");
    harness_stop(land->rig);
    land->wall_ms = harness_wall_ms(land->rig);
    batch_every_record(land, BATCH_PUT, &land->stored);
    islet_empty(land);

    fake_line *line = fake_network_add_line(harness_network(land->rig));
    fake_line_set_tap(line, check_packet, NULL);
    land->link = fake_line_link(line);
    log_redirect(check_log_line, NULL);
}

void islet_start(islet *land) {
    harness_move_wall_clock(land->rig, land->wall_ms - harness_wall_ms(land->rig));
    harness_start(land->rig);
}

void islet_run(islet *land, int ticks) {
    for (int i = 0; i < ticks; i++) {
        harness_run(land->rig, 1);
        for (link_event event; land->link.receive(land->link.context, &event);) {
            land->connected = event.type != LINK_CLOSED;
        }
    }
}

static void hang_up(islet *land) {
    if (land->connected) {
        land->link.disconnect(land->link.context);
        land->connected = false;
    }
}

void islet_connect(islet *land) {
    hang_up(land);
    land->link.connect(land->link.context);
    islet_run(land, 1);
}

void islet_log_in(islet *land, bool with_terrain) {
    islet_connect(land);
    buffer packet = {0};
    const wire_hello hello = {
        .version = TERRANE_PROTOCOL_VERSION, .account = "ann", .instance = 1, .without_terrain = !with_terrain};
    wire_encode_hello(&packet, &hello);
    land->link.send(land->link.context, WIRE_CONTROL, buffer_slice(&packet));
    buffer_free(&packet);
    islet_run(land, LOGIN_TICKS);
}

/* In whole ticks, so that each input starts at the same point of one. */
void islet_stop(islet *land) {
    hang_up(land);
    game_stop(harness_game(land->rig));
    for (int ticks = 0; !game_is_stopped(harness_game(land->rig)); ticks++) {
        assert_true(ticks < PATIENCE_TICKS);
        islet_run(land, 1);
    }
    harness_crash(land->rig);
}

static void keep_reply(void *context, const json_t *reply) {
    json_t **kept = context;
    assert_null(*kept);
    buffer line = {0};
    json_line_append(&line, reply);
    assert_null(memchr(line.data, '\n', line.size));
    *kept = json_loadb((const char *)line.data, line.size, 0, NULL);
    assert_non_null(*kept);
    buffer_free(&line);
}

json_t *islet_admin(islet *land, slice line) {
    json_t *reply = NULL;
    admin_run(game_admin(harness_game(land->rig)), line, keep_reply, &reply);
    for (int ticks = 0; reply == NULL && ticks < PATIENCE_TICKS; ticks++) {
        if (ticks == PATIENCE_TICKS / 2) { /* `events` may be told to wait for longer. */
            admin_abandon(game_admin(harness_game(land->rig)), &reply);
        }
        islet_run(land, 1);
    }
    assert_non_null(reply);
    assert_true(json_is_true(json_object_get(reply, "ok")) || json_string_length(json_object_get(reply, "error")) > 0);
    return reply;
}

void islet_assert_readable(islet *land) {
    harness_start(land->rig);
    static const char *const lines[] = {"cell 0 0", "cell 0 1"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        json_t *reply = islet_admin(land, fuzz_slice(lines[i]));
        if (!json_is_true(json_object_get(reply, "ok"))) {
            fail_msg("%s: %s", lines[i], json_string_value(json_object_get(reply, "error")));
        }
        json_decref(reply);
    }
    islet_stop(land);
}

static bool header_is_accepted(const islet *land) {
    fake_disk *fake = harness_disk(land->rig);
    problem why = {0};
    world *w = world_create(&(world_def){.base = land->base, .storage = fake_disk_interface(fake)}, &why);
    const bool accepted = w != NULL;
    assert_true(accepted || why.text[0] != '\0');
    fake_disk_finish_reads(fake);
    world_destroy(w);
    fake_disk_restart(fake);
    return accepted;
}

void islet_serve(islet *land, bool with_terrain) {
    static const char *const lines[] = {"find any 64 120 200",
                                        "regions",
                                        "timers parked",
                                        "time advance 100",
                                        "set chest coal=2",
                                        "spawn tower 20 ground 20",
                                        "history",
                                        "events",
                                        (ISLET_CALL),
                                        "revert --actor ann",
                                        "revert --since 1e9 --apply --overwrite"};
    if (!header_is_accepted(land)) {
        return;
    }
    harness_start(land->rig);
    islet_log_in(land, with_terrain);
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        json_decref(islet_admin(land, fuzz_slice(lines[i])));
    }
    islet_stop(land);
}

bool islet_export(const islet *land, char **text_out, problem *why) {
    const disk_view view = fake_disk_view(harness_disk(land->rig));
    json_t *result = json_object();
    archive_verify(&view, result, why);
    size_t size;
    FILE *out = open_memstream(text_out, &size);
    const bool written = archive_export(&view, out, SCOPE_ALL, false, result, why);
    assert_int_equal(fclose(out), 0);
    json_decref(result);
    return written;
}
