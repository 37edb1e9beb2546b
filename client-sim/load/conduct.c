#include "conduct.h"

#include <math.h>

#include "client/probe.h"
#include "process.h"

#define HALF_TURN 32768
#define MEAN_STRAIGHT_TURNS 40
#define STUCK_TURNS 2
#define RECONNECTS_PER_S 0.05
#define LEASH_UNITS (6 * TERRANE_UNITS_PER_M) /* From its crate, which it can reach from 8 m. */

static void turn_at_random(herd_bot *bot) {
    bot->yaw = (uint16_t)(bot->yaw + nrand48(bot->group->random) % HALF_TURN - HALF_TURN / 2);
}

static void steer(herd_bot *bot, terrane_position at) {
    const terrane_vector units = terrane_position_units(at);
    const int64_t edge_units = llround(bot->group->side_m / 2) * TERRANE_UNITS_PER_M;
    if (bot->stuck_turns >= STUCK_TURNS) {
        bot->stuck_turns = 0;
        bot->yaw = (uint16_t)nrand48(bot->group->random);
    } else if (llabs(units.x) > edge_units || llabs(units.z) > edge_units) {
        bot->yaw = terrane_yaw_toward(-units.x, -units.z);
    } else if (nrand48(bot->group->random) % MEAN_STRAIGHT_TURNS == 0) {
        turn_at_random(bot);
    }
}

static void walk(herd_bot *bot, const terrane_player *self) {
    const terrane_position at = self->confirmed.position;
    terrane_vector moved = terrane_position_subtract(at, bot->was_at);
    moved.y = 0;
    bot->was_at = at;
    if (terrane_vector_within(moved, TERRANE_CELL_UNITS / 4)) { /* Otherwise it was placed. */
        bot->group->counts.walked_m += hypot((double)moved.x, (double)moved.z) / TERRANE_UNITS_PER_M;
    }
    bot->stuck_turns = terrane_vector_within(moved, self->move.speed_units / 4) ? bot->stuck_turns + 1 : 0;
    if (!bot->group->plan->roams) {
        steer(bot, at);
    }
    const bool is_held =
        bot->crate != 0 && !terrane_vector_within(terrane_position_subtract(at, bot->crate_at), LEASH_UNITS);
    const terrane_vector step =
        terrane_vector_turn((terrane_vector){.z = is_held ? 0 : -self->move.speed_units}, bot->yaw);
    const terrane_input input = {.x_units = (int32_t)step.x, .z_units = (int32_t)step.z, .yaw = bot->yaw};
    bot->group->counts.inputs += terrane_client_move(bot->client, input) == TERRANE_OK;
}

/* It builds a crate, and from then on takes it along. The turn makes it a change even where the bot has not moved. */
static void bring_crate(herd_bot *bot, terrane_position at) {
    const terrane_value kind[] = {terrane_text("kind"), terrane_text("crate")};
    const terrane_vector behind = terrane_vector_turn((terrane_vector){.z = TERRANE_UNITS_PER_M * 3 / 2}, bot->yaw);
    const terrane_action action = {.name = bot->crate != 0 ? "move" : "build",
                                   .target = bot->crate,
                                   .arguments = terrane_map(kind, 1),
                                   .position = terrane_position_add(at, behind),
                                   .rotation.yaw = (uint16_t)bot->turns,
                                   .has_pose = true};
    if (terrane_client_act(bot->client, &action, NULL) == TERRANE_OK) {
        bot->asked_at = action.position;
        bot->asked_us = process_now_us();
    }
}

void conduct_take_reply(void *context, const terrane_reply *reply) {
    herd_bot *bot = context;
    herd_counts *counts = &bot->group->counts;
    if (reply->outcome == TERRANE_DONE) {
        array_push(&counts->action_ms, (double)(process_now_us() - bot->asked_us) / 1000);
        bot->crate = bot->crate != 0 ? bot->crate : (terrane_id)reply->result.as.integer;
        bot->crate_at = bot->asked_at;
    } else {
        counts->refusals++;
    }
    bot->asked_us = 0;
}

static void churn(herd_bot *bot, terrane_position at) {
    if (bot->turns % TERRANE_TICK_HZ == 0) {
        bring_crate(bot, at);
    } else if (bot->turns % TERRANE_TICK_HZ == TERRANE_TICK_HZ / 4 && erand48(bot->group->random) < RECONNECTS_PER_S) {
        bot->was_dropped = true;
        bot->group->counts.reconnects++;
        probe_drop_connection(bot->client);
    }
}

void conduct_play(herd_bot *bot) {
    const terrane_player self = terrane_client_player(bot->client);
    walk(bot, &self);
    bot->turns++;
    if (bot->group->plan->churns && bot->asked_us == 0) {
        churn(bot, self.confirmed.position);
    }
}
