/* Moves players, and the vehicles that they drive, by their inputs. */
#include "accounts.h"
#include "bodies.h"

/* A player earns one step a tick and can save up this many, which absorbs jitter. Sending faster gains nothing. */
#define MAX_STEPS_SAVED 10

/* This far behind, the world moves its body: nobody hangs in the air by falling silent, or by sending seldom. */
#define MAX_TICKS_BEHIND 10

void player_push_input(player *who, uint32_t number, terrane_input input) {
    if (number > who->last_queued && who->input_count < PLAYER_MAX_INPUTS) {
        who->inputs[(who->first_input + who->input_count++) % PLAYER_MAX_INPUTS] = (queued_input){number, input};
        who->last_queued = number;
    }
}

void player_set_speed(player *who, int32_t speed_units, bool ghost) {
    who->has_own_speed = true;
    who->speed_units = speed_units;
    who->ghost = ghost;
}

/* The player itself, its vehicle, or NULL for a passenger. */
static object *steered_by(const player *who) {
    object *parent = cells_parent_of(&who->w->cells, who->thing);
    if (parent == NULL) {
        return who->thing;
    }
    const bool drives = parent->moving != NULL && parent->moving->drive.driver == who->thing->base.id;
    return drives && parent->state.parent.id == 0 ? parent : NULL;
}

static terrane_move_def move_def_for(const player *who, const object *steered) {
    terrane_move_def move = bodies_move_def(who->w, steered);
    if (steered == who->thing && who->has_own_speed) {
        move.speed_units = who->speed_units;
        move.ghost = who->ghost;
    }
    return move;
}

void inputs_prefetch(const player *who, int depth) {
    if (depth == 0) {
        memory_prefetch(who, offsetof(player, inputs));
    } else {
        memory_prefetch(&who->inputs[who->first_input], sizeof(queued_input));
        __builtin_prefetch(&who->of->command_count);
    }
}

void player_prefetch(const player *who, int depth) {
    if (depth == 0) {
        inputs_prefetch(who, 0);
    } else {
        object_prefetch(who->thing, depth - 1);
    }
}

player_view player_get_view(const player *who) {
    const object *steered = steered_by(who), *shown = steered != NULL ? steered : who->thing;
    return (player_view){.thing = who->thing,
                         .steered = steered,
                         .body = bodies_get(shown),
                         .move = move_def_for(who, shown),
                         .last_input = who->last_applied,
                         .waiting_inputs = (uint32_t)who->input_count};
}

/* A vehicle earns steps as a player does, or two who took turns at the wheel would each spend what they had saved. */
static bool has_step_left(const world *w, const object *steered) {
    return steered->account != NULL || steered->moving->driven_to_tick < w->clock.tick;
}

static void spend_step(const world *w, object *steered) {
    uint64_t *driven_to = &steered->moving->driven_to_tick;
    *driven_to = *driven_to + MAX_STEPS_SAVED < w->clock.tick ? w->clock.tick - MAX_STEPS_SAVED + 1 : *driven_to + 1;
}

static void apply_inputs(world *w, player *who, object *steered, const terrane_move_def *move) {
    for (; who->input_count > 0 && who->steps_allowed > 0; who->input_count--, who->steps_allowed--) {
        const queued_input *next = &who->inputs[who->first_input];
        terrane_body body;
        if (steered != NULL && !has_step_left(w, steered)) {
            return;
        }
        if (steered != NULL && !bodies_try(w, steered, move, next->input, &body)) {
            w->ground_waits++;
            return;
        }
        const bool in_air = steered != NULL && object_footing(steered) == TERRANE_IN_AIR;
        who->ticks_behind = in_air && who->ticks_behind > 0 ? who->ticks_behind - 1 : 0;
        if (steered != NULL) {
            spend_step(w, steered);
            bodies_put(w, steered, body);
        }
        who->last_applied = next->number;
        who->first_input = who->input_count > 1 ? (who->first_input + 1) % PLAYER_MAX_INPUTS : 0; /* Keeps it hot. */
    }
}

void inputs_tick(world *w, player *who) {
    object *thing = who->thing, *steered = steered_by(who);
    thing->moving->ghost = who->has_own_speed && who->ghost;
    const terrane_move_def move = move_def_for(who, steered != NULL ? steered : thing);
    cells_place(&w->cells, thing);
    if (who->steps_allowed < MAX_STEPS_SAVED) {
        who->steps_allowed++;
    }
    if (who->ticks_behind < MAX_TICKS_BEHIND) {
        who->ticks_behind++;
    } else if (who->input_count == 0 && steered != NULL) {
        bodies_drift(w, steered, &move);
    }
    apply_inputs(w, who, steered, &move);

    cell *const *around = w->has_areas ? bodies_surroundings(w, thing) : NULL;
    if (around != NULL) {
        areas_update(who, around);
    }
    if (bodies_is_turn(w, thing, TERRANE_TICK_HZ) && !pose_equal(thing->live, thing->state.rest) &&
        ledger_failure(&w->book) == NULL) {
        filing_player_changed(w, thing);
    }
}
