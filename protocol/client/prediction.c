#include "client/prediction.h"

#include <assert.h>
#include <string.h>

static terrane_body body_after(const prediction *path, uint32_t input_count) {
    return input_count == 0 ? path->confirmed.body : path->expected[input_count - 1];
}

terrane_body prediction_body(const prediction *path) {
    return body_after(path, path->expected_count);
}

wire_move prediction_message(const prediction *path) {
    wire_move move = {.first = path->confirmed.last_input + 1, .count = path->pending_count};
    memcpy(move.inputs, path->pending, path->pending_count * sizeof *path->pending);
    return move;
}

void prediction_push(prediction *path, terrane_input input) {
    assert(path->pending_count < TERRANE_MAX_PENDING_INPUTS);
    path->pending[path->pending_count++] = input;
}

static prediction_verdict judge(const prediction *path, const wire_own_state *state, uint32_t applied) {
    if (state->teleports != path->confirmed.teleports) {
        return PREDICTION_TELEPORTED;
    }
    /* With no input pending, the server moves the body by itself and nothing was foretold. */
    const bool was_predicted = path->expected_count > 0 && applied <= path->expected_count;
    return was_predicted && !terrane_position_equal(body_after(path, applied).position, state->body.position)
               ? PREDICTION_CORRECTED
               : PREDICTION_HELD;
}

prediction_verdict prediction_confirm(prediction *path, const wire_own_state *state) {
    if (state->tick < path->confirmed.tick) {
        return PREDICTION_STALE;
    }
    const uint32_t applied = state->last_input - path->confirmed.last_input;
    if (applied > path->pending_count) {
        return PREDICTION_IMPOSSIBLE;
    }
    const prediction_verdict verdict = judge(path, state, applied);
    path->confirmed = *state;
    path->pending_count -= applied;
    memmove(path->pending, path->pending + applied, path->pending_count * sizeof *path->pending);
    path->expected_count = 0;
    return verdict;
}

void prediction_set_move(prediction *path, const wire_self *self) {
    path->move = self->move;
    path->move_vehicle = self->state.vehicle;
    path->expected_count = 0;
}

void prediction_advance(prediction *path, const terrane_scene *scene) {
    if (path->confirmed.passenger || path->confirmed.vehicle != path->move_vehicle) {
        return;
    }
    terrane_body body = prediction_body(path);
    while (path->expected_count < path->pending_count &&
           terrane_move(&body, &path->move, path->pending[path->expected_count], scene) == TERRANE_OK) {
        path->expected[path->expected_count++] = body;
    }
}
