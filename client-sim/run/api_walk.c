/* Walking in a straight line, by the inputs that a player would send. */
#include "api.h"
#include "convert.h"
#include "handle.h"
#include "process.h"
#include "support/integer.h"

#define OBJECT_MARGIN_UNITS (2 * TERRANE_UNITS_PER_M)
#define LONGEST_STEP_UNITS TERRANE_CELL_UNITS /* Past any speed, and within an input's 32 bits. */
#define STUCK_S 3
#define STUCK_UNITS (TERRANE_UNITS_PER_M / 8)
#define MAX_LATE_INPUTS 3 /* Made up after a slow round. */

enum { PLACE = 1, WITHIN, STATE };

typedef struct {
    int64_t within_units;
    terrane_position anchor; /* Where it last made headway, and when. */
    int64_t anchor_us;
    bool was_close;
} walk;

static terrane_input step_toward(terrane_position from, terrane_position goal) {
    const terrane_vector way = terrane_position_subtract(goal, from);
    const int64_t parts = convert_flat_distance(from, goal) / LONGEST_STEP_UNITS + 1;
    return (terrane_input){.x_units = (int32_t)(way.x / parts),
                           .z_units = (int32_t)(way.z / parts),
                           .yaw = terrane_yaw_toward(way.x, way.z)};
}

static void check_headway(lua_State *lua, walk *state, terrane_position here, terrane_position goal) {
    const int64_t now_us = bot_of(lua)->all->now_us;
    if (convert_flat_distance(here, state->anchor) >= STUCK_UNITS) {
        state->anchor = here;
        state->anchor_us = now_us;
    } else if (now_us - state->anchor_us > STUCK_S * US_PER_S) {
        double at[3], to[3];
        terrane_position_metres(here, at);
        terrane_position_metres(goal, to);
        char text[160];
        snprintf(text, sizeof text, "stuck for %d s at (%.1f, %.1f), %.1f m from (%.1f, %.1f)", STUCK_S, at[0], at[2],
                 convert_to_metres(convert_flat_distance(here, goal)), to[0], to[2]);
        luaL_error(lua, "%s", text);
    }
}

static bool is_close(const bot *self, const walk *state, terrane_position goal) {
    return convert_flat_distance(terrane_client_player(self->client).predicted.position, goal) <= state->within_units;
}

static void send_due_inputs(bot *self, const walk *state, terrane_position goal) {
    const int64_t now_us = self->all->now_us;
    self->next_input_us = integer_max(self->next_input_us, now_us - MAX_LATE_INPUTS * TERRANE_TICK_US);
    for (; self->next_input_us <= now_us && !is_close(self, state, goal); self->next_input_us += TERRANE_TICK_US) {
        /* If too many are pending, this tick's is skipped. */
        terrane_client_move(self->client, step_toward(terrane_client_player(self->client).predicted.position, goal));
    }
}

/* It ends only when the server has applied every input, so that the next action is judged from the new place. */
static int keep_walking(lua_State *lua, int status, lua_KContext context) {
    (void)status;
    bot *self = bot_of(lua);
    walk *state = lua_touserdata(lua, STATE);
    const terrane_position goal = convert_to_position(lua, PLACE, false);
    const terrane_player me = terrane_client_player(self->client);
    /* An object that walks on while the last inputs are confirmed has still been reached. */
    state->was_close = is_close(self, state, goal) || (state->was_close && handle_test(lua, PLACE));
    if (state->was_close && me.pending_inputs == 0) {
        return 0;
    }
    check_headway(lua, state, me.confirmed.position, goal);
    if (!state->was_close) {
        send_due_inputs(self, state, goal);
    }
    return api_pause(lua, 0, context, keep_walking);
}

int api_walk_to(lua_State *lua) {
    bot *self = bot_of(lua);
    lua_settop(lua, WITHIN);
    const int64_t usual_units = handle_test(lua, PLACE) ? OBJECT_MARGIN_UNITS : 0;
    const int64_t within_units = lua_isnil(lua, WITHIN) ? usual_units : convert_to_units(lua, WITHIN);
    walk *state = lua_newuserdatauv(lua, sizeof *state, 0);
    *state = (walk){.within_units = within_units,
                    .anchor = terrane_client_player(self->client).confirmed.position,
                    .anchor_us = self->all->now_us};
    self->next_input_us = integer_max(self->next_input_us, self->all->now_us);
    return keep_walking(lua, LUA_OK, 0);
}
