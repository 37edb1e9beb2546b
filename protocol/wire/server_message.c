/* What a server sends. Each message may grow at its end, so a decoder reads what it knows and leaves the rest. */
#include <stdlib.h>
#include <string.h>

#include "support/memory.h"
#include "wire/ground_codec.h"
#include "wire/message_parts.h"
#include "wire/snapshot.h"

void wire_encode_challenge(buffer *out, const uint8_t nonce[WIRE_NONCE_BYTES]) {
    pack_message(out, WIRE_CHALLENGE, 1);
    pack_binary(out, (slice){nonce, WIRE_NONCE_BYTES});
}

void wire_encode_ticket(buffer *out, const token *ticket) {
    pack_message(out, WIRE_TICKET, 2);
    pack_binary(out, (slice){ticket->secret, sizeof ticket->secret});
    pack_binary(out, (slice){ticket->voucher.bytes, ticket->voucher.size});
}

static void decode_ticket(field_reader *in, token *ticket) {
    fields_check(in, unpack_exactly(fields_next(in), ticket->secret, sizeof ticket->secret));
    fields_check(in, token_voucher_read(fields_binary(in), &ticket->voucher));
}

void wire_encode_refuse(buffer *out, const wire_refuse *refuse) {
    pack_message(out, WIRE_REFUSE, 2);
    pack_integer(out, refuse->reason);
    pack_text(out, refuse->text);
}

static void decode_refuse(field_reader *in, wire_refuse *refuse) {
    refuse->reason = (terrane_reason)fields_integer(in, 1, WIRE_LAST_REFUSAL);
    refuse->text = fields_text(in, WIRE_MAX_TEXT_BYTES);
}

void wire_encode_redirect(buffer *out, const char *address) {
    pack_message(out, WIRE_REDIRECT, 1);
    pack_text(out, address);
}

void wire_encode_fallbacks(buffer *out, const wire_fallbacks *fallbacks) {
    pack_message(out, WIRE_FALLBACKS, 2);
    pack_integer(out, fallbacks->silence_ms);
    pack_array(out, fallbacks->count);
    for (uint32_t i = 0; i < fallbacks->count; i++) {
        pack_text(out, fallbacks->addresses[i].text);
    }
}

static void decode_address(field_reader *in, wire_address *address) {
    fields_check(in, unpack_text(fields_next(in), address->text, sizeof address->text));
}

static wire_fallbacks *decode_fallbacks(field_reader *in) {
    wire_fallbacks *fallbacks = memory_zeroed(1, sizeof *fallbacks);
    fallbacks->silence_ms = (uint32_t)fields_integer(in, 1, UINT32_MAX);
    field_reader list = fields_of(fields_next(in));
    while (list.ok && fields_left(&list) > 0 && fallbacks->count < WIRE_MAX_FALLBACKS) {
        decode_address(&list, &fallbacks->addresses[fallbacks->count++]);
    }
    fields_check(in, list.ok);
    return fallbacks;
}

void wire_encode_clock(buffer *out, const wire_clock *clock) {
    pack_message(out, WIRE_CLOCK, 3);
    pack_integer(out, (int64_t)clock->tick);
    pack_integer(out, clock->now_us);
    pack_integer(out, clock->step_us);
}

static void decode_clock(field_reader *in, wire_clock *clock) {
    clock->tick = (uint64_t)fields_integer(in, 0, INT64_MAX);
    clock->now_us = fields_integer(in, 0, INT64_MAX);
    clock->step_us = fields_integer(in, 0, INT64_MAX);
}

static void decode_snapshot(field_reader *in, wire_snapshot *snapshot) {
    own_state_decode(in, &snapshot->state);
    snapshot->movers = fields_binary(in);
    fields_check(in, snapshot_read(snapshot, NULL, NULL));
}

void wire_encode_reply(buffer *out, const wire_reply *reply) {
    pack_message(out, WIRE_REPLY, 3);
    pack_integer(out, reply->request);
    pack_flag(out, reply->ok);
    pack_value(out, reply->result);
}

static void decode_reply(field_reader *in, wire_reply *reply) {
    reply->request = (uint32_t)fields_integer(in, 1, UINT32_MAX);
    reply->ok = fields_flag(in);
    reply->result = fields_value(in);
    fields_check(in, reply->ok || reply->result.type == TERRANE_TEXT);
}

void wire_encode_event(buffer *out, const wire_event *event) {
    pack_message(out, WIRE_EVENT, 2);
    pack_text(out, event->name);
    pack_value(out, event->data);
}

static void decode_event(field_reader *in, wire_event *event) {
    event->name = fields_text(in, TERRANE_MAX_NAME_BYTES);
    event->data = fields_value(in);
}

void wire_encode_ground(buffer *out, const terrane_ground *ground) {
    buffer residuals = {0};
    ground_encode_residuals(&residuals, ground);
    pack_message(out, WIRE_GROUND, 5);
    pack_tile(out, ground->tile);
    pack_compressed(out, buffer_slice(&residuals));
    buffer_free(&residuals);
}

static terrane_ground *decode_ground(field_reader *in) {
    const terrane_tile tile = fields_tile(in);
    buffer residuals = fields_compressed(in, ground_residuals_max_size(tile.level));
    terrane_ground *ground = in->ok ? ground_decode_residuals(tile, buffer_slice(&residuals)) : NULL;
    fields_check(in, ground != NULL);
    buffer_free(&residuals);
    return ground;
}

void wire_encode_drop_ground(buffer *out, terrane_tile tile) {
    pack_message(out, WIRE_DROP_GROUND, 3);
    pack_tile(out, tile);
}

void wire_encode_drop_cell(buffer *out, terrane_column column) {
    pack_message(out, WIRE_DROP_CELL, 2);
    pack_column(out, column);
}

void wire_encode_gone(buffer *out, terrane_id id) {
    pack_message(out, WIRE_GONE, 1);
    pack_integer(out, (int64_t)id);
}

static void decode_by_type(field_reader *in, wire_server_message *message) {
    const int64_t type = fields_integer(in, 0, INT64_MAX);
    message->type = WIRE_CHALLENGE <= type && type < WIRE_TYPES_END ? (wire_type)type : WIRE_UNKNOWN;
    switch (message->type) {
    case WIRE_CHALLENGE:
        fields_check(in, unpack_exactly(fields_next(in), message->as.challenge, WIRE_NONCE_BYTES));
        break;
    case WIRE_TICKET:
        decode_ticket(in, &message->as.ticket);
        break;
    case WIRE_WELCOME:
        welcome_decode(in, &message->as.welcome);
        break;
    case WIRE_REFUSE:
        decode_refuse(in, &message->as.refuse);
        break;
    case WIRE_REDIRECT:
        decode_address(in, &message->as.redirect);
        break;
    case WIRE_FALLBACKS:
        message->as.fallbacks = decode_fallbacks(in);
        break;
    case WIRE_CLOCK:
        decode_clock(in, &message->as.clock);
        break;
    case WIRE_SELF:
        self_decode(in, &message->as.self);
        break;
    case WIRE_REPLY:
        decode_reply(in, &message->as.reply);
        break;
    case WIRE_EVENT:
        decode_event(in, &message->as.event);
        break;
    case WIRE_GROUND:
        message->as.ground = decode_ground(in);
        break;
    case WIRE_DROP_GROUND:
        message->as.drop_ground = fields_tile(in);
        break;
    case WIRE_CELL:
        cell_message_decode(in, &message->as.cell);
        break;
    case WIRE_DROP_CELL:
        message->as.drop_cell = fields_column(in);
        break;
    case WIRE_OBJECT:
        object_message_decode(in, &message->as.object);
        break;
    case WIRE_GONE:
        message->as.gone = (terrane_id)fields_integer(in, 1, INT64_MAX);
        break;
    case WIRE_SNAPSHOT:
        decode_snapshot(in, &message->as.snapshot);
        break;
    case WIRE_FAR:
    case WIRE_FAR_CHANGE:
        far_message_decode(in, &message->as.far);
        break;
    case WIRE_DROP_FAR:
        message->as.drop_far = far_tile_decode(in);
        break;
    case WIRE_HEIGHTS:
        heights_message_decode(in, &message->as.heights);
        break;
    case WIRE_OFFER:
        offer_decode(in, &message->as.offer);
        break;
    default:
        break;
    }
}

bool wire_decode_server(unpacker *reader, slice data, wire_server_message *message_out) {
    msgpack_object root;
    if (data.size > WIRE_MAX_SERVER_BYTES || !unpack(reader, data, &root)) {
        return false;
    }
    field_reader in = fields_of(&root);
    wire_server_message message;
    memset(&message, 0, sizeof message); /* An initialiser need not clear the union past its first member. */
    decode_by_type(&in, &message);
    if (!in.ok) {
        wire_server_message_free(&message);
        return false;
    }
    *message_out = message;
    return true;
}

wire_type wire_peek_type(slice data) {
    const bool is_short_array = data.size >= 2 && (data.data[0] & 0xf0) == 0x90;
    return is_short_array && data.data[1] < WIRE_TYPES_END ? (wire_type)data.data[1] : WIRE_UNKNOWN;
}

void wire_server_message_free(wire_server_message *message) {
    switch (message->type) {
    case WIRE_WELCOME:
        wire_welcome_free(&message->as.welcome);
        break;
    case WIRE_REFUSE:
        free((void *)message->as.refuse.text);
        break;
    case WIRE_FALLBACKS:
        free(message->as.fallbacks);
        break;
    case WIRE_REPLY:
        terrane_value_free(&message->as.reply.result);
        break;
    case WIRE_EVENT:
        free((void *)message->as.event.name);
        terrane_value_free(&message->as.event.data);
        break;
    case WIRE_GROUND:
        terrane_ground_destroy(message->as.ground);
        break;
    case WIRE_CELL:
        cell_message_free(&message->as.cell);
        break;
    case WIRE_OBJECT:
        wire_object_free(&message->as.object);
        break;
    case WIRE_HEIGHTS:
        height_patch_free(&message->as.heights);
        break;
    default:
        break;
    }
    message->type = WIRE_UNKNOWN;
}
