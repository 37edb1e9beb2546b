#include "traffic.h"

#include <stdio.h>

static void note_message(traffic *seen, wire_channel channel, slice packet) {
    unpacker reader = {0};
    wire_server_message message;
    assert_true(wire_decode_server(&reader, packet, &message));
    seen->count[message.type]++;
    seen->bytes[message.type] += packet.size;
    seen->reliable_count += channel != WIRE_MOVEMENT;
    if (message.type == WIRE_GROUND) {
        array_push(&seen->grounds, message.as.ground->tile);
    } else if (message.type == WIRE_REFUSE) {
        seen->refusal = message.as.refuse.reason;
        problem_set(&seen->refusal_text, "%s", message.as.refuse.text);
    } else if (message.type == WIRE_OBJECT && message.as.object.moving) {
        seen->last_slot = message.as.object.slot;
    }
    wire_server_message_free(&message);
    unpacker_free(&reader);
}

static void note_packet(void *seen, wire_channel channel, slice packet) {
    while (packet.size > 0) {
        note_message(seen, channel, unpack_split(&packet));
    }
}

void traffic_watch(traffic *seen, fake_line *line) {
    *seen = (traffic){0};
    fake_line_set_tap(line, note_packet, seen);
}

void traffic_stop(traffic *seen, fake_line *line) {
    fake_line_set_tap(line, NULL, NULL);
    array_free(&seen->grounds);
}

raw_client *raw_receive(raw_client *raw) {
    for (link_event event; raw->link.receive(raw->link.context, &event);) {
        raw->connected |= event.type == LINK_CONNECTED;
        if (event.type == LINK_CLOSED) {
            raw->closed = true;
            raw->close_code = event.code;
        }
    }
    return raw;
}

void raw_connect(harness *rig, raw_client *raw) {
    *raw = (raw_client){.line = fake_network_add_line(harness_network(rig))};
    raw->link = fake_line_link(raw->line);
    traffic_watch(&raw->seen, raw->line);
    raw->link.connect(raw->link.context);
    HARNESS_AWAIT(rig, raw_receive(raw)->connected);
}

void raw_send_hello(raw_client *raw, const wire_hello *hello) {
    buffer packet = {0};
    wire_encode_hello(&packet, hello);
    raw->link.send(raw->link.context, WIRE_CONTROL, buffer_slice(&packet));
    buffer_free(&packet);
}

void raw_login(harness *rig, raw_client *raw, const char *account, uint32_t instance) {
    raw_connect(rig, raw);
    wire_hello hello = {.version = TERRANE_PROTOCOL_VERSION, .instance = instance};
    snprintf(hello.account, sizeof(hello.account), "%s", account);
    raw_send_hello(raw, &hello);
}

void raw_send_act(raw_client *raw, uint32_t request, const char *name) {
    wire_act act = {.request = request};
    snprintf(act.name, sizeof(act.name), "%s", name);
    buffer packet = {0};
    wire_encode_act(&packet, &act);
    raw->link.send(raw->link.context, WIRE_CONTROL, buffer_slice(&packet));
    buffer_free(&packet);
}

void raw_free(raw_client *raw) {
    raw->link.disconnect(raw->link.context);
    traffic_stop(&raw->seen, raw->line);
}
