#include "stage.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "wire/far_codec.h"

__attribute__((format(printf, 2, 3))) static void record(stage *s, const char *format, ...) {
    char words[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    buffer_append(&s->calls, ", ", s->calls.size > 0 ? 2 : 0);
    buffer_append(&s->calls, words, strlen(words));
}

static void on_state(void *s, terrane_state state) {
    record(s, "%s", (const char *[]){"connecting", "playing", "reconnecting", "closed"}[state]);
}

static void on_added(void *context, const terrane_object *object) {
    const stage *s = context;
    assert_ptr_equal(terrane_client_object(s->client, object->id), object);
    record(context, "add %s %" PRIu64, object->kind->name, object->id);
}

static void on_changed(void *s, const terrane_object *object) {
    record(s, "change %" PRIu64, object->id);
}

static void on_removed(void *context, const terrane_object *object) {
    const stage *s = context;
    assert_null(terrane_client_object(s->client, object->id));
    record(context, "remove %s %" PRIu64, object->kind->name, object->id);
}

static void on_tile_added(void *context, terrane_tile tile) {
    const stage *s = context;
    assert_non_null(terrane_client_ground(s->client, tile));
    record(context, "show %d/%d/%d", tile.level, tile.x, tile.z);
}

static void on_tile_changed(void *context, terrane_tile tile) {
    const stage *s = context;
    assert_non_null(terrane_client_ground(s->client, tile));
    record(context, "redraw %d/%d/%d", tile.level, tile.x, tile.z);
}

static void on_tile_removed(void *context, terrane_tile tile) {
    const stage *s = context;
    assert_null(terrane_client_ground(s->client, tile));
    record(context, "hide %d/%d/%d", tile.level, tile.x, tile.z);
}

static void on_reply(void *s, const terrane_reply *reply) {
    record(s, "%s %u", (const char *[]){"done", "refused", "unknown"}[reply->outcome], reply->request);
}

static void on_event(void *s, const char *name, terrane_value data) {
    record(s, "event %s %u", name, data.count);
}

static void on_teleported(void *s) {
    record(s, "teleport");
}

static void on_rebased(void *s, terrane_vector shift) {
    record(s, "rebase %" PRId64 " %" PRId64 " %" PRId64, shift.x / METRE, shift.y / METRE, shift.z / METRE);
}

static void link_connect(void *context) {
    stage *s = context;
    assert_false(s->on_the_line);
    s->on_the_line = true;
    s->dials++;
}

static void link_send(void *context, wire_channel channel, slice packet) {
    stage *s = context;
    unpacker reader = {0};
    wire_client_message message;
    const char *fault = NULL;
    assert_true(s->on_the_line);
    assert_true(wire_decode_client(&reader, packet, &message, &fault));
    assert_int_equal(channel, message.type == WIRE_MOVE ? WIRE_MOVEMENT : WIRE_CONTROL);
    array_push(&s->sent, message);
    unpacker_free(&reader);
}

static void link_disconnect(void *context) {
    stage *s = context;
    assert_true(s->on_the_line);
    s->on_the_line = false;
    s->events_taken = s->events.count;
}

static bool link_receive(void *context, link_event *event_out) {
    stage *s = context;
    if (s->events_taken == s->events.count) {
        return false;
    }
    const staged_event *next = &s->events.items[s->events_taken++];
    *event_out = (link_event){next->type, buffer_slice(&next->packet), next->code, WIRE_CONTROL};
    if (next->type == LINK_CLOSED) {
        link_disconnect(s);
    }
    return true;
}

stage *stage_create(terrane_client_def def) {
    stage *s = memory_zeroed(1, sizeof *s);
    def.account = def.token == NULL ? "ada" : NULL;
    def.callbacks = (terrane_client_callbacks){
        s,        on_state, on_added,      on_changed, on_removed, on_tile_added, on_tile_changed, on_tile_removed,
        on_reply, on_event, on_teleported, on_rebased, {0}};
    const client_link network = {.context = s,
                                 .connect = link_connect,
                                 .send = link_send,
                                 .receive = link_receive,
                                 .disconnect = link_disconnect};
    assert_int_equal(client_create_on_link(&def, network, 1234, &s->client), TERRANE_OK);
    stage_pass(s, 0);
    return s;
}

void stage_destroy(stage *s) {
    terrane_client_destroy(s->client);
    assert_false(s->on_the_line);
    for (size_t i = 0; i < s->events.count; i++) {
        buffer_free(&s->events.items[i].packet);
    }
    for (size_t i = 0; i < s->sent.count; i++) {
        wire_client_message_free(&s->sent.items[i]);
    }
    array_free(&s->events);
    array_free(&s->sent);
    buffer_free(&s->calls);
    buffer_free(&s->out);
    free(s);
}

int stage_set_up(void **state) {
    *state = stage_create(terrane_client_def_default());
    return 0;
}

int stage_set_up_playing(void **state) {
    stage_set_up(state);
    stage_answer(*state);
    stage_welcome(*state, false);
    assert_calls(*state, "playing");
    return 0;
}

int stage_tear_down(void **state) {
    stage_destroy(*state);
    return 0;
}

void stage_pass(stage *s, int64_t duration_ms) {
    s->now_us += duration_ms * 1000;
    terrane_client_update(s->client, s->now_us);
}

void stage_queue(stage *s, link_event_type type, uint32_t code) {
    array_push(&s->events, (staged_event){type, s->out, code});
    s->out = (buffer){0};
}

void stage_deliver(stage *s) {
    stage_queue(s, LINK_PACKET, 0);
    stage_pass(s, 0);
}

void stage_answer(stage *s) {
    for (int i = 0; i < 100 && !s->on_the_line; i++) {
        stage_pass(s, 50);
    }
    assert_true(s->on_the_line);
    stage_queue(s, LINK_CONNECTED, 0);
    stage_pass(s, 0);
}

void stage_hang_up(stage *s, uint32_t code) {
    stage_queue(s, LINK_CLOSED, code);
    stage_pass(s, 0);
}

void stage_welcome(stage *s, bool resumed) {
    const wire_welcome welcome = sample_welcome(resumed);
    wire_encode_welcome(&s->out, &welcome);
    stage_deliver(s);
    wire_encode_clock(&s->out, &(wire_clock){.tick = 100, .now_us = 60000000, .step_us = TERRANE_TICK_US});
    stage_deliver(s);
    wire_encode_self(&s->out, &(wire_self){{.tick = 100, .body.position = place_at(64, 0, 64)},
                                           {.speed_units = SPEED_UNITS, .ghost = true}});
    stage_deliver(s);
}

void stage_ground(stage *s, terrane_tile tile, int32_t height_m) {
    terrane_ground *ground = sample_flat_ground(tile, height_m);
    wire_encode_ground(&s->out, ground);
    terrane_ground_destroy(ground);
    stage_deliver(s);
}

void stage_far(stage *s, terrane_tile tile) {
    buffer objects = {0}, cover = {0};
    far_encode_list(&objects, &(terrane_far_list){0});
    if (tile.level == 2) {
        far_encode_cover(&cover, &(terrane_cover){0});
    }
    wire_encode_far(&s->out, &(wire_far){tile, buffer_slice(&objects), buffer_slice(&cover)});
    buffer_free(&objects);
    buffer_free(&cover);
    stage_deliver(s);
}

void stage_cell(stage *s, terrane_column column, const wire_object *objects, size_t count) {
    assert_int_equal(wire_encode_cell(&s->out, column, objects, count), count);
    stage_deliver(s);
}

void stage_object(stage *s, wire_object thing) {
    wire_encode_object(&s->out, &thing);
    stage_deliver(s);
}

void stage_own_state(stage *s, wire_own_state own) {
    snapshot_writer writer = snapshot_begin(&s->out, &own);
    snapshot_finish(&writer);
    stage_deliver(s);
}

void assert_calls(stage *s, const char *expected) {
    buffer_append(&s->calls, "", 1);
    s->calls.size = 0;
    assert_string_equal((const char *)s->calls.data, expected);
}

const wire_client_message *stage_last_sent(const stage *s, wire_type type) {
    assert_true(s->sent.count > 0);
    const wire_client_message *message = &s->sent.items[s->sent.count - 1];
    assert_int_equal(message->type, type);
    return message;
}
