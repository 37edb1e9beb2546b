#include "stride.h"

#include "support/integer.h"
#include "support/memory.h"

static spot *trail_at(stride *legs, uint64_t step) {
    return &legs->trail[step % COUNT_OF(legs->trail)];
}

stride stride_start(trail_notes *notes, spot standing) {
    return (stride){.notes = notes, .goal = standing, .trail = {standing}};
}

bool stride_has_arrived(const stride *legs) {
    return legs->confirmed == legs->sent && legs->idle_steps == 0 &&
           spot_equal(legs->trail[legs->sent % COUNT_OF(legs->trail)], legs->goal);
}

/* A step is shorter than a cell, so the cells at the corners of its box are all that it can touch. */
static bool step_is_in_mirror(const terrane_client *client, spot from, spot to) {
    const spot corners[] = {from, to, {from.x, to.z}, {to.x, from.z}};
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        if (!terrane_client_ground(client, terrane_tile_at(0, spot_position(corners[i])))) {
            return false;
        }
    }
    return true;
}

static void note_step(trail_notes *notes, const terrane_client *client, spot from, spot to) {
    const terrane_int3 left = spot_position(from).cell, entered = spot_position(to).cell;
    notes->steps++;
    notes->walked_units += spot_distance_units(from, to);
    notes->farthest_units = integer_max(notes->farthest_units, spot_distance_units(spot_of(notes->home), to));
    notes->least_x_units = integer_min(notes->least_x_units, to.x);
    notes->least_z_units = integer_min(notes->least_z_units, to.z);
    notes->cells_entered += abs(entered.x - left.x) + abs(entered.z - left.z);
    notes->cells_unseen += !step_is_in_mirror(client, from, to);
}

static void note_confirmed_steps(stride *legs, const terrane_client *client) {
    const terrane_player player = terrane_client_player(client);
    for (; legs->confirmed + player.pending_inputs < legs->sent; legs->confirmed++) {
        note_step(legs->notes, client, *trail_at(legs, legs->confirmed), *trail_at(legs, legs->confirmed + 1));
    }
    /* After a stray step, go on from where the server has the player. If the last step is on its way, settle for where
     * it ends: the goal may be a place that a faulty server cannot represent. */
    const spot found = spot_of(player.confirmed.position), expected = *trail_at(legs, legs->confirmed);
    if (!spot_equal(found, expected)) {
        const bool finishing = spot_equal(*trail_at(legs, legs->sent), legs->goal);
        legs->notes->stray_steps++;
        for (size_t i = 0; i < COUNT_OF(legs->trail); i++) {
            legs->trail[i].x += found.x - expected.x;
            legs->trail[i].z += found.z - expected.z;
        }
        if (finishing) {
            legs->goal = *trail_at(legs, legs->sent);
        }
    }
}

/* Never longer than the speed allows, so that the server has no reason to shorten it. */
static terrane_input step_toward(spot from, spot goal, int32_t speed_units) {
    const int64_t x = goal.x - from.x, z = goal.z - from.z, length = spot_distance_units(from, goal) + 1;
    const double share = length <= speed_units ? 1 : (double)(speed_units - 1) / (double)length;
    return (terrane_input){.x_units = (int32_t)((double)x * share),
                           .z_units = (int32_t)((double)z * share),
                           .yaw = terrane_yaw_toward(x, z)};
}

/* Like a player, it does not step onto ground that has not arrived. */
static bool send_step(stride *legs, terrane_client *client) {
    const spot from = *trail_at(legs, legs->sent);
    if (legs->sent - legs->confirmed == STRIDE_STEPS_AHEAD || (spot_equal(from, legs->goal) && legs->idle_steps == 0)) {
        return false;
    }
    const terrane_input input = step_toward(from, legs->goal, terrane_client_player(client).move.speed_units);
    const spot to = {from.x + input.x_units, from.z + input.z_units};
    if (!step_is_in_mirror(client, from, to) || terrane_client_move(client, input) != TERRANE_OK) {
        return false;
    }
    *trail_at(legs, ++legs->sent) = to;
    legs->idle_steps -= legs->idle_steps > 0;
    return true;
}

void stride_update(stride *legs, terrane_client *client) {
    note_confirmed_steps(legs, client);
    while (send_step(legs, client)) {
    }
}
