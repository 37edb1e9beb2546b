/* What a client sends. The server trusts none of it, so nothing may be missing, extra or out of range. */
#include <assert.h>
#include <string.h>

#include "wire/message_parts.h"

enum { RUN_LEVEL = 4, RUN_WITH_RISE = 6 };

void wire_encode_hello(buffer *out, const wire_hello *hello) {
    pack_message(out, WIRE_HELLO, 2);
    pack_integer(out, hello->version);
    const size_t option_count = (size_t)hello->without_terrain + hello->caches;
    if (hello->voucher.size > 0) {
        pack_map(out, 4 + option_count);
        pack_text(out, "voucher");
        pack_binary(out, (slice){hello->voucher.bytes, hello->voucher.size});
        pack_text(out, "nonce");
        pack_binary(out, (slice){hello->nonce, sizeof hello->nonce});
    } else {
        pack_map(out, 3 + option_count);
        pack_text(out, "account");
        pack_text(out, hello->account);
    }
    pack_text(out, "instance");
    pack_integer(out, hello->instance);
    pack_text(out, "radii");
    pack_array(out, TERRANE_LEVELS);
    for (int level = 0; level < TERRANE_LEVELS; level++) {
        pack_integer(out, hello->radius_m[level]);
    }
    if (hello->without_terrain) {
        pack_text(out, "terrain");
        pack_flag(out, false);
    }
    if (hello->caches) {
        pack_text(out, "cache");
        pack_flag(out, true);
    }
}

void wire_encode_proof(buffer *out) {
    pack_message(out, WIRE_PROOF, 0);
}

static bool decode_voucher(const msgpack_object *map, wire_hello *hello) {
    slice voucher;
    return unpack_binary(unpack_key(map, "voucher"), &voucher) && token_voucher_read(voucher, &hello->voucher) &&
           unpack_exactly(unpack_key(map, "nonce"), hello->nonce, sizeof hello->nonce);
}

static bool decode_account(const msgpack_object *item, wire_hello *hello) {
    if (item == NULL || item->type != MSGPACK_OBJECT_STR) {
        return false;
    }
    if (item->via.str.size > TERRANE_MAX_ACCOUNT_BYTES) {
        return true; /* Left empty, so that a person who typed too much hears "bad name" and not "malformed". */
    }
    return unpack_text(item, hello->account, sizeof hello->account);
}

static bool decode_radii(const msgpack_object *item, wire_hello *hello) {
    field_reader in = fields_of(item);
    for (int level = 0; level < TERRANE_LEVELS; level++) {
        hello->radius_m[level] = (int32_t)fields_integer(&in, 0, INT32_MAX);
    }
    return fields_check(&in, fields_left(&in) == 0);
}

static void decode_hello(field_reader *in, wire_hello *hello) {
    hello->version = (uint32_t)fields_integer(in, 0, UINT32_MAX);
    if (hello->version != TERRANE_PROTOCOL_VERSION) {
        in->next += fields_left(in);
        return;
    }
    const msgpack_object *map = fields_next(in);
    const msgpack_object *radii = unpack_key(map, "radii"), *account = unpack_key(map, "account");
    const msgpack_object *terrain = unpack_key(map, "terrain"), *cache = unpack_key(map, "cache");
    const size_t key_count = (account != NULL ? 2U : 3U) + (radii != NULL) + (terrain != NULL) + (cache != NULL);
    int64_t instance = 0;
    bool with_terrain = true;
    fields_check(in, unpack_integer(unpack_key(map, "instance"), 0, UINT32_MAX, &instance) &&
                         (account != NULL ? decode_account(account, hello) : decode_voucher(map, hello)) &&
                         (radii == NULL || decode_radii(radii, hello)) &&
                         (terrain == NULL || unpack_flag(terrain, &with_terrain)) &&
                         (cache == NULL || unpack_flag(cache, &hello->caches)) && map->via.map.size == key_count);
    hello->without_terrain = !with_terrain;
    hello->instance = (uint32_t)instance;
}

static bool inputs_equal(terrane_input a, terrane_input b) {
    return a.x_units == b.x_units && a.z_units == b.z_units && a.y_units == b.y_units && a.yaw == b.yaw &&
           a.jump == b.jump;
}

static uint32_t run_length(const wire_move *move, uint32_t start) {
    uint32_t end = start + 1;
    while (end < move->count && inputs_equal(move->inputs[start], move->inputs[end])) {
        end++;
    }
    return end - start;
}

static void encode_run(buffer *out, terrane_input input, uint32_t length) {
    const bool rises = input.y_units != 0 || input.jump;
    pack_array(out, rises ? RUN_WITH_RISE : RUN_LEVEL);
    pack_integer(out, length);
    pack_integer(out, input.x_units);
    pack_integer(out, input.z_units);
    pack_integer(out, input.yaw);
    if (rises) {
        pack_integer(out, input.y_units);
        pack_flag(out, input.jump);
    }
}

void wire_encode_move(buffer *out, const wire_move *move) {
    assert(move->count <= TERRANE_MAX_PENDING_INPUTS);
    size_t run_count = 0;
    for (uint32_t i = 0; i < move->count; i += run_length(move, i)) {
        run_count++;
    }
    pack_message(out, WIRE_MOVE, 1 + run_count);
    pack_integer(out, move->first);
    for (uint32_t i = 0; i < move->count; i += run_length(move, i)) {
        encode_run(out, move->inputs[i], run_length(move, i));
    }
}

static bool decode_run(const msgpack_object *item, wire_move *move) {
    field_reader in = fields_of(item);
    const int64_t length = fields_integer(&in, 1, TERRANE_MAX_PENDING_INPUTS - move->count);
    terrane_input input = {0};
    input.x_units = (int32_t)fields_integer(&in, INT32_MIN, INT32_MAX);
    input.z_units = (int32_t)fields_integer(&in, INT32_MIN, INT32_MAX);
    input.yaw = fields_uint16(&in);
    if (fields_left(&in) > 0) {
        input.y_units = (int32_t)fields_integer(&in, INT32_MIN, INT32_MAX);
        input.jump = fields_flag(&in);
    }
    if (!fields_check(&in, fields_left(&in) == 0)) {
        return false;
    }
    for (int64_t i = 0; i < length; i++) {
        move->inputs[move->count++] = input;
    }
    return true;
}

static void decode_move(field_reader *in, wire_move *move) {
    move->first = (uint32_t)fields_integer(in, 1, UINT32_MAX - TERRANE_MAX_PENDING_INPUTS);
    do {
        fields_check(in, decode_run(fields_next(in), move));
    } while (in->ok && fields_left(in) > 0);
}

void wire_encode_act(buffer *out, const wire_act *act) {
    pack_message(out, WIRE_ACT, 6);
    pack_integer(out, act->request);
    pack_text(out, act->name);
    if (act->target == 0) {
        pack_nil(out);
    } else {
        pack_integer(out, (int64_t)act->target);
    }
    if (act->has_pose) {
        pack_array(out, 6);
        pack_position(out, act->position);
        pack_integer(out, act->rotation.yaw);
        pack_integer(out, act->rotation.pitch);
        pack_integer(out, act->rotation.roll);
    } else {
        pack_nil(out);
    }
    pack_value(out, act->arguments);
    pack_integer(out, act->view_time);
}

static bool decode_pose(const msgpack_object *item, wire_act *act) {
    field_reader in = fields_of(item);
    act->has_pose = true;
    act->position = fields_position(&in);
    act->rotation.yaw = fields_uint16(&in);
    act->rotation.pitch = fields_uint16(&in);
    act->rotation.roll = fields_uint16(&in);
    return fields_check(&in, fields_left(&in) == 0);
}

static void decode_act(field_reader *in, wire_act *act) {
    act->request = (uint32_t)fields_integer(in, 1, UINT32_MAX);
    fields_check(in, unpack_text(fields_next(in), act->name, sizeof act->name) && act->name[0] != '\0');
    if (!fields_skip_absent(in)) {
        act->target = (terrane_id)fields_integer(in, 1, INT64_MAX);
    }
    if (!fields_skip_absent(in)) {
        fields_check(in, decode_pose(fields_next(in), act));
    }
    act->arguments = fields_value(in);
    act->view_time = fields_integer(in, 0, INT64_MAX);
}

/* Returns what to call the message if it turns out to be malformed. */
static const char *decode_by_type(field_reader *in, wire_client_message *message) {
    switch (fields_integer(in, WIRE_UNKNOWN, WIRE_PROOF)) {
    case WIRE_HELLO:
        message->type = WIRE_HELLO;
        decode_hello(in, &message->as.hello);
        return "a malformed hello";
    case WIRE_MOVE:
        message->type = WIRE_MOVE;
        decode_move(in, &message->as.move);
        return "a malformed move";
    case WIRE_ACT:
        message->type = WIRE_ACT;
        decode_act(in, &message->as.act);
        return "a malformed act";
    case WIRE_WANT:
        message->type = WIRE_WANT;
        want_decode(in, &message->as.want);
        return "a malformed want";
    case WIRE_PROOF:
        message->type = WIRE_PROOF;
        return "a malformed proof";
    default:
        fields_check(in, false);
        return "a message of no known type";
    }
}

bool wire_decode_client(unpacker *reader, slice data, wire_client_message *message_out, const char **fault_out) {
    if (data.size > WIRE_MAX_CLIENT_BYTES) {
        *fault_out = "a message of more than 1,100 bytes";
        return false;
    }
    msgpack_object root;
    if (!unpack(reader, data, &root)) {
        *fault_out = "a message that is not one MessagePack item";
        return false;
    }
    field_reader in = fields_of(&root);
    wire_client_message message;
    memset(&message, 0, sizeof message); /* An initialiser need not clear the union past its first member. */
    const char *fault = decode_by_type(&in, &message);
    if (!fields_check(&in, fields_left(&in) == 0)) {
        wire_client_message_free(&message);
        *fault_out = fault;
        return false;
    }
    *message_out = message;
    return true;
}

void wire_client_message_free(wire_client_message *message) {
    if (message->type == WIRE_ACT) {
        terrane_value_free(&message->as.act.arguments);
    }
    message->type = WIRE_UNKNOWN;
}
