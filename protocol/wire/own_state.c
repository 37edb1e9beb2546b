/* What a client is told of the body that it steers: its state in every snapshot, and how it moves in `self`. */
#include <stddef.h>
#include <string.h>

#include "support/memory.h"
#include "wire/message_parts.h"

#define MAX_SPEED_UNITS (TERRANE_MAX_SPEED_M_PER_S * TERRANE_UNITS_PER_M / TERRANE_TICK_HZ)

/* The details stop after the last of these that they need, so a walker on the ground has none. */
enum { DETAILS_NONE = 0, DETAILS_WITH_WAITING = 2, DETAILS_WITH_VELOCITY = 5, DETAILS_WITH_STEERED = 6 };

static size_t details_length(const wire_own_state *state) {
    const terrane_int3 velocity = state->body.velocity;
    if (state->vehicle != 0 || state->passenger) {
        return DETAILS_WITH_STEERED;
    }
    if (velocity.x != 0 || velocity.y != 0 || velocity.z != 0) {
        return DETAILS_WITH_VELOCITY;
    }
    return state->body.footing != TERRANE_ON_GROUND || state->waiting > 0 ? DETAILS_WITH_WAITING : DETAILS_NONE;
}

static void encode_details(buffer *out, const wire_own_state *state) {
    const size_t length = details_length(state);
    pack_array(out, length);
    if (length >= DETAILS_WITH_WAITING) {
        pack_integer(out, state->body.footing);
        pack_integer(out, state->waiting);
    }
    if (length >= DETAILS_WITH_VELOCITY) {
        pack_int3(out, state->body.velocity);
    }
    if (length >= DETAILS_WITH_STEERED) {
        pack_integer(out, (int64_t)state->vehicle);
    }
}

void own_state_encode(buffer *out, const wire_own_state *state) {
    pack_integer(out, (int64_t)state->tick);
    pack_integer(out, state->last_input);
    pack_integer(out, state->teleports);
    pack_position(out, state->body.position);
    pack_integer(out, state->body.yaw);
    encode_details(out, state);
}

static bool decode_details(const msgpack_object *item, wire_own_state *state) {
    field_reader in = fields_of(item);
    state->body.footing = TERRANE_ON_GROUND;
    if (fields_left(&in) > 0) {
        state->body.footing = (terrane_footing)fields_integer(&in, TERRANE_IN_AIR, TERRANE_IN_WATER);
        state->waiting = (uint8_t)fields_integer(&in, 0, TERRANE_MAX_PENDING_INPUTS);
    }
    if (fields_left(&in) > 0) {
        state->body.velocity = fields_int3(&in, -MAX_SPEED_UNITS, MAX_SPEED_UNITS);
    }
    if (!fields_skip_absent(&in)) {
        state->vehicle = (terrane_id)fields_integer(&in, 0, INT64_MAX);
        state->passenger = state->vehicle == 0;
    }
    return in.ok;
}

void own_state_decode(field_reader *in, wire_own_state *state) {
    state->tick = (uint64_t)fields_integer(in, 0, INT64_MAX);
    state->last_input = (uint32_t)fields_integer(in, 0, UINT32_MAX);
    state->teleports = (uint8_t)fields_integer(in, 0, UINT8_MAX);
    state->body.position = fields_position(in);
    state->body.yaw = fields_uint16(in);
    fields_check(in, decode_details(fields_next(in), state));
}

static const struct {
    const char *key;
    size_t offset; /* Of an int32_t in a move def. */
    int64_t max_units;
} measures[] = {
    {"speed", offsetof(terrane_move_def, speed_units), MAX_SPEED_UNITS},
    {"swim_speed", offsetof(terrane_move_def, swim_speed_units), MAX_SPEED_UNITS},
    {"jump_speed", offsetof(terrane_move_def, jump_speed_units), MAX_SPEED_UNITS},
    {"gravity", offsetof(terrane_move_def, gravity_units), MAX_SPEED_UNITS},
    {"radius", offsetof(terrane_move_def, radius_units), TERRANE_UNITS_PER_M *TERRANE_MAX_BODY_RADIUS_M},
    {"height", offsetof(terrane_move_def, height_units), TERRANE_UNITS_PER_M *TERRANE_MAX_BODY_HEIGHT_M},
    {"step", offsetof(terrane_move_def, step_units), TERRANE_UNITS_PER_M *TERRANE_MAX_BODY_HEIGHT_M},
    {"draft", offsetof(terrane_move_def, draft_units), TERRANE_UNITS_PER_M *TERRANE_MAX_BODY_HEIGHT_M},
    {"slope", offsetof(terrane_move_def, slope_units), INT32_MAX},
};

void wire_encode_self(buffer *out, const wire_self *self) {
    pack_message(out, WIRE_SELF, OWN_STATE_FIELDS + 1);
    own_state_encode(out, &self->state);
    pack_map(out, COUNT_OF(measures) + 2);
    for (size_t i = 0; i < COUNT_OF(measures); i++) {
        int32_t units;
        memcpy(&units, (const char *)&self->move + measures[i].offset, sizeof units);
        pack_text(out, measures[i].key);
        pack_integer(out, units);
    }
    pack_text(out, "flying");
    pack_flag(out, self->move.flying);
    pack_text(out, "ghost");
    pack_flag(out, self->move.ghost);
}

void self_decode(field_reader *in, wire_self *self) {
    own_state_decode(in, &self->state);
    const msgpack_object *map = fields_next(in);
    for (size_t i = 0; i < COUNT_OF(measures); i++) {
        int64_t units = 0;
        fields_check(in, unpack_integer(unpack_key(map, measures[i].key), 0, measures[i].max_units, &units));
        memcpy((char *)&self->move + measures[i].offset, &(int32_t){(int32_t)units}, sizeof(int32_t));
    }
    fields_check(in, unpack_flag(unpack_key(map, "flying"), &self->move.flying) &&
                         unpack_flag(unpack_key(map, "ghost"), &self->move.ghost));
}
