/* Walking by the inputs that a player would send: straight, and by a detour where that is blocked. */
#include "api.h"
#include "convert.h"
#include "detour.h"
#include "handle.h"
#include "process.h"
#include "support/integer.h"

#define OBJECT_MARGIN_UNITS (2 * TERRANE_UNITS_PER_M)
#define COLLIDER_MARGIN_UNITS TERRANE_UNITS_PER_M
#define LONGEST_STEP_UNITS TERRANE_CELL_UNITS /* Past any speed, and within an input's 32 bits. */
#define STUCK_S 3
#define STUCK_UNITS (TERRANE_UNITS_PER_M / 8)
#define PLAN_AGAIN_US US_PER_S /* After finding no detour, which is the slowest search. */

enum { PLACE = 1, WITHIN, STATE };

typedef struct {
    int64_t within_units;
    terrane_position anchor; /* Where it last made headway, and when. */
    int64_t anchor_us;
    bool was_close;
    int64_t next_plan_us;
    detour way;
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
    return convert_flat_distance(terrane_client_player(self->client).steered_body.position, goal) <=
           state->within_units;
}

/* Whether a step gets less than half as much nearer as it would in the open. */
static bool is_blocked(const terrane_player *me, const terrane_scene *scene, terrane_position toward) {
    terrane_body body = me->steered_body;
    const int64_t left_units = convert_flat_distance(body.position, toward);
    const int64_t speed_units = body.footing == TERRANE_IN_WATER ? me->move.swim_speed_units : me->move.speed_units;
    return terrane_move(&body, &me->move, step_toward(body.position, toward), scene) == TERRANE_OK &&
           2 * (left_units - convert_flat_distance(body.position, toward)) < integer_min(left_units, speed_units);
}

static terrane_position next_waypoint(const walk *state, terrane_position goal) {
    return state->way.count > 0 ? state->way.waypoints[state->way.count - 1] : goal;
}

static terrane_input choose_input(const bot *self, walk *state, terrane_position goal) {
    const terrane_player me = terrane_client_player(self->client);
    const terrane_scene scene = terrane_client_scene(self->client);
    const terrane_position here = me.steered_body.position;
    if (state->way.count > 0 && convert_flat_distance(here, next_waypoint(state, goal)) == 0) {
        state->way.count--;
    }
    if (self->all->now_us >= state->next_plan_us && is_blocked(&me, &scene, next_waypoint(state, goal))) {
        detour_plan(&(detour_request){scene, me.steered_body, me.move, goal, state->within_units}, &state->way);
        state->next_plan_us = state->way.count > 0 ? 0 : process_now_us() + PLAN_AGAIN_US;
    }
    return step_toward(here, next_waypoint(state, goal));
}

static void send_due_inputs(bot *self, walk *state, terrane_position goal) {
    for (uint32_t due = terrane_client_inputs_due(self->client); due > 0 && !is_close(self, state, goal); due--) {
        terrane_client_move(self->client, choose_input(self, state, goal)); /* Skipped if too many are pending. */
    }
}

/* It ends only when the server has applied every input, so that the next action is judged from the new place. */
static int keep_walking(lua_State *lua, int status, lua_KContext context) {
    (void)status;
    bot *self = bot_of(lua);
    walk *state = lua_touserdata(lua, STATE);
    const terrane_position goal = convert_to_position(lua, PLACE, false);
    const terrane_player me = terrane_client_player(self->client);
    if (me.steered == 0) {
        return luaL_error(lua, "a passenger cannot walk");
    }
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

/* Far enough from a large object to be outside it. */
static int64_t usual_margin_units(lua_State *lua) {
    const handle *thing = handle_test(lua, PLACE);
    const terrane_object *object = thing ? terrane_client_object(bot_of(lua)->client, thing->id) : NULL;
    int64_t margin_units = thing ? OBJECT_MARGIN_UNITS : 0;
    for (uint32_t i = 0; object && i < object->kind->collider_count; i++) {
        const int64_t reach_units = terrane_shapes_reach_units(&object->kind->colliders[i]);
        margin_units =
            integer_max(margin_units, reach_units * object->scale / TERRANE_SCALE_ONE + COLLIDER_MARGIN_UNITS);
    }
    return margin_units;
}

int api_walk_to(lua_State *lua) {
    bot *self = bot_of(lua);
    lua_settop(lua, WITHIN);
    const int64_t within_units = lua_isnil(lua, WITHIN) ? usual_margin_units(lua) : convert_to_units(lua, WITHIN);
    walk *state = lua_newuserdatauv(lua, sizeof *state, 0);
    *state = (walk){.within_units = within_units,
                    .anchor = terrane_client_player(self->client).confirmed.position,
                    .anchor_us = self->all->now_us};
    return keep_walking(lua, LUA_OK, 0);
}

enum { VELOCITY = 1, SECONDS, JUMP };

static int keep_moving(lua_State *lua, int status, lua_KContext ticks_left) {
    (void)status;
    terrane_client *client = bot_of(lua)->client;
    const terrane_vector step = convert_to_step(lua, VELOCITY);
    const terrane_input input = {.x_units = (int32_t)step.x,
                                 .y_units = (int32_t)step.y,
                                 .z_units = (int32_t)step.z,
                                 .yaw = terrane_yaw_toward(step.x, step.z),
                                 .jump = lua_toboolean(lua, JUMP)};
    for (uint32_t due = terrane_client_inputs_due(client); due > 0 && ticks_left > 0; due--) {
        ticks_left -= terrane_client_move(client, input) == TERRANE_OK;
    }
    const bool is_done = ticks_left == 0 && terrane_client_player(client).pending_inputs == 0;
    return is_done ? 0 : api_pause(lua, 0, ticks_left, keep_moving);
}

int api_move(lua_State *lua) {
    lua_settop(lua, JUMP);
    const int64_t ticks = (convert_to_duration_us(lua, SECONDS) + TERRANE_TICK_US - 1) / TERRANE_TICK_US;
    return keep_moving(lua, LUA_OK, (lua_KContext)ticks);
}
