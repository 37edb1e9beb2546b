/* What a client sends. Each frame is a packet, which must survive a round trip if it decodes, and which a real session
 * then takes. The server must send only what decodes, stop cleanly, and read back what it stored. */
#include <stdio.h>

#include "islet.h"

/* A tag is a channel, and what happens before the packet. */
enum { TAG_CHANNEL = 3, TAG_WAIT = 4, TAG_CONNECT = 8, TAG_LOG_IN = 16, TAG_PLAY = 32 };

#define MAX_PLAYED_FRAMES 48

static islet land;

void fuzz_setup(void) {
    islet_create(&land, ISLET_GUESTS);
}

static void encode(const wire_client_message *message, buffer *out) {
    switch (message->type) {
    case WIRE_HELLO:
        wire_encode_hello(out, &message->as.hello);
        break;
    case WIRE_MOVE:
        assert_in_range(message->as.move.count, 1, TERRANE_MAX_PENDING_INPUTS);
        wire_encode_move(out, &message->as.move);
        break;
    case WIRE_WANT:
        assert_in_range(message->as.want.count, 1, WIRE_MAX_WANTS);
        wire_encode_want(out, &message->as.want);
        break;
    case WIRE_PROOF:
        wire_encode_proof(out);
        break;
    default:
        assert_int_equal(message->type, WIRE_ACT);
        assert_true(value_is_sound(message->as.act.arguments));
        wire_encode_act(out, &message->as.act);
    }
}

static bool recode(slice packet, buffer *out) {
    unpacker reader = {0};
    wire_client_message message;
    const char *fault = NULL;
    const bool sound = wire_decode_client(&reader, packet, &message, &fault);
    unpacker_free(&reader);
    if (sound) {
        assert_true(packet.size <= WIRE_MAX_CLIENT_BYTES);
        encode(&message, out);
        wire_client_message_free(&message);
    } else {
        assert_non_null(fault);
    }
    return sound;
}

static bool check_round_trip(slice packet) {
    buffer first = {0}, second = {0};
    const bool sound = recode(packet, &first);
    if (sound && first.size <= WIRE_MAX_CLIENT_BYTES) { /* A 32-bit float comes back in 64. */
        assert_true(recode(buffer_slice(&first), &second));
        fuzz_assert_same(buffer_slice(&first), buffer_slice(&second));
    }
    buffer_free(&first);
    buffer_free(&second);
    return sound;
}

static void play(const frame *frames, size_t count) {
    islet_restore(&land);
    harness_start(land.rig);
    for (size_t i = 0; i < count && i < MAX_PLAYED_FRAMES; i++) {
        if (frames[i].tag & TAG_CONNECT) {
            islet_connect(&land);
        } else if (frames[i].tag & TAG_LOG_IN) {
            islet_log_in(&land, false);
        }
        islet_run(&land, frames[i].tag & TAG_WAIT ? 2 : 0);
        if (land.connected) {
            land.link.send(land.link.context, (frames[i].tag & TAG_CHANNEL) % WIRE_CHANNELS, frames[i].data);
        }
    }
    islet_run(&land, 3);
    islet_stop(&land);
    islet_assert_readable(&land);
    islet_empty(&land);
}

/* A server costs a thousand times what decoding does, so an input asks for it, and has at most one bad packet. */
void fuzz_run(const frame *frames, size_t count) {
    size_t bad = 0;
    for (size_t i = 0; i < count; i++) {
        bad += !check_round_trip(frames[i].data);
    }
    if (count > 0 && frames[0].tag & TAG_PLAY && bad <= (count > 1)) {
        play(frames, count);
    }
}

static void add_packet(buffer *input, int tag, buffer *packet) {
    fuzz_save_frame(0, buffer_slice(packet));
    frame_append(input, (uint8_t)tag, buffer_slice(packet));
    buffer_free(packet);
}

static void add_hello(buffer *input, wire_hello hello) {
    buffer packet = {0};
    hello.version = TERRANE_PROTOCOL_VERSION;
    wire_encode_hello(&packet, &hello);
    add_packet(input, TAG_PLAY | TAG_CONNECT, &packet);
}

void fuzz_write_seeds(void) {
    buffer input = {0}, packet = {0};
    terrane_action action;
    for (size_t i = 0; islet_action(i, &action); i++) {
        wire_act act = {.request = 1,
                        .target = action.target,
                        .has_pose = action.has_pose,
                        .position = action.position,
                        .arguments = action.arguments,
                        .view_time = 3 * (int64_t)WIRE_VIEW_TIME_ONE};
        snprintf(act.name, sizeof act.name, "%s", action.name);
        add_hello(&input, (wire_hello){.account = "bob", .instance = 5, .without_terrain = true});
        wire_encode_act(&packet, &act);
        add_packet(&input, TAG_WAIT, &packet);
        wire_encode_move(&packet, &(wire_move){1, 2, {{.x_units = 900, .jump = true}, {.z_units = 900, .yaw = 7}}});
        add_packet(&input, TAG_WAIT | WIRE_MOVEMENT, &packet);
        fuzz_save_seed(&input);
    }
    add_hello(&input, (wire_hello){.account = "ann", .instance = 1, .radius_m = {192, 256, 400}, .caches = true});
    wire_encode_want(&packet, &(wire_want){2, {{WIRE_PART_GROUND, {2, 0, 0}}, {WIRE_PART_OBJECTS, {1, 0, 0}}}});
    add_packet(&input, TAG_WAIT, &packet);
    fuzz_save_seed(&input);
}
