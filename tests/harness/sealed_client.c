#include "sealed_client.h"

#include <stdio.h>

static void note_object(sealed_client *who, const wire_object *thing) {
    array_push(&who->objects, thing->id);
    for (uint32_t i = 0; i < thing->prop_count; i++) {
        const terrane_value value = thing->props[i].value;
        if (value.type == TERRANE_INTEGER && value.as.integer > who->largest_integer) {
            who->largest_integer = value.as.integer;
        }
    }
}

static void note_message(sealed_client *who, slice packet) {
    unpacker reader = {0};
    wire_server_message message;
    assert_true(wire_decode_server(&reader, packet, &message));
    who->welcomed |= message.type == WIRE_WELCOME;
    if (message.type == WIRE_CHALLENGE) {
        who->keys = cipher_create(CIPHER_CLIENT, who->held.secret, message.as.challenge, buffer_slice(&who->hello));
    } else if (message.type == WIRE_TICKET) {
        who->ticket = message.as.ticket;
    } else if (message.type == WIRE_REFUSE) {
        problem_set(&who->refusal, "%s", message.as.refuse.text);
    } else if (message.type == WIRE_OBJECT) {
        note_object(who, &message.as.object);
    }
    for (size_t i = 0; message.type == WIRE_CELL && i < message.as.cell.object_count; i++) {
        note_object(who, &message.as.cell.objects[i]);
    }
    wire_server_message_free(&message);
    unpacker_free(&reader);
}

static void note_messages(sealed_client *who, slice packet) {
    while (packet.size > 0) {
        note_message(who, unpack_split(&packet));
    }
}

static void note_packet(sealed_client *who, const link_event *event) {
    buffer_append(&who->on_the_wire, event->packet.data, event->packet.size);
    if (!who->keys) {
        note_messages(who, event->packet);
        return;
    }
    buffer plain = {0};
    assert_true(cipher_open(who->keys, event->channel, event->packet, &plain));
    buffer_append(&who->decrypted, plain.data, plain.size);
    note_messages(who, buffer_slice(&plain));
    buffer_free(&plain);
}

sealed_client *sealed_receive(sealed_client *who) {
    for (link_event event; who->link.receive(who->link.context, &event);) {
        who->connected |= event.type == LINK_CONNECTED;
        if (event.type == LINK_PACKET) {
            note_packet(who, &event);
        } else if (event.type == LINK_CLOSED) {
            who->closed = true;
            who->close_code = event.code;
        }
    }
    return who;
}

/* Its nonce is always zero, so only the server's keeps one connection's keys from another's. */
void sealed_say_hello(harness *rig, sealed_client *who, token held) {
    *who = (sealed_client){.link = fake_line_link(fake_network_add_line(harness_network(rig))), .held = held};
    who->link.connect(who->link.context);
    HARNESS_AWAIT(rig, sealed_receive(who)->connected);
    wire_encode_hello(&who->hello, &(wire_hello){TERRANE_PROTOCOL_VERSION, .instance = 99, .voucher = held.voucher});
    who->link.send(who->link.context, WIRE_CONTROL, buffer_slice(&who->hello));
    HARNESS_AWAIT(rig, sealed_receive(who)->keys || who->closed);
}

static buffer seal_and_free(sealed_client *who, buffer *message) {
    buffer packet = {0};
    assert_true(cipher_seal(who->keys, WIRE_CONTROL, buffer_slice(message), &packet));
    buffer_free(message);
    return packet;
}

buffer sealed_proof(sealed_client *who) {
    buffer message = {0};
    wire_encode_proof(&message);
    return seal_and_free(who, &message);
}

void sealed_prove(sealed_client *who) {
    buffer packet = sealed_proof(who);
    who->link.send(who->link.context, WIRE_CONTROL, buffer_slice(&packet));
    buffer_free(&packet);
}

void sealed_play(harness *rig, sealed_client *who, token held) {
    sealed_say_hello(rig, who, held);
    if (!who->closed) {
        sealed_prove(who);
        HARNESS_AWAIT(rig, sealed_receive(who)->welcomed || who->closed);
    }
}

buffer sealed_act(sealed_client *who, uint32_t request, const char *name) {
    wire_act act = {.request = request};
    snprintf(act.name, sizeof(act.name), "%s", name);
    buffer message = {0};
    wire_encode_act(&message, &act);
    return seal_and_free(who, &message);
}

void sealed_expect_refusal(harness *rig, sealed_client *who, terrane_reason reason, const char *words) {
    HARNESS_AWAIT(rig, sealed_receive(who)->closed);
    assert_int_equal(who->close_code, reason);
    testing_assert_contains(who->refusal.text, words);
    sealed_free(who);
}

void sealed_free(sealed_client *who) {
    who->link.disconnect(who->link.context);
    cipher_destroy(who->keys);
    buffer_free(&who->hello);
    buffer_free(&who->on_the_wire);
    buffer_free(&who->decrypted);
    array_free(&who->objects);
}
