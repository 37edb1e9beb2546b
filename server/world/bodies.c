/* Moves players by their inputs. */
#include "accounts.h"

/* A player earns one step a tick and can save up this many, which absorbs jitter. Sending faster gains nothing. */
#define MAX_STEPS_SAVED 8

void player_push_input(player *who, uint32_t number, terrane_input input) {
    if (number > who->last_queued && who->input_count < PLAYER_MAX_INPUTS) {
        who->inputs[(who->first_input + who->input_count++) % PLAYER_MAX_INPUTS] = (queued_input){number, input};
        who->last_queued = number;
    }
}

player_view player_get_view(const player *who) {
    return (player_view){.thing = who->thing,
                         .body = {.position = who->thing->live.position, .yaw = who->thing->live.rotation.yaw},
                         .move = who->move,
                         .last_input = who->last_applied};
}

void player_set_speed(player *who, int32_t speed_units, bool ghost) {
    who->move.speed_units = speed_units;
    who->move.ghost = ghost;
}

/* The 3 x 3 columns around a body. */
typedef struct {
    terrane_column centre;
    cell *cells[9]; /* NULL where a column is not loaded. */
    bool whole;     /* All that are within the world's bounds are there. */
} surroundings;

static bool bounds_touch(terrane_bounds bounds, terrane_column column) {
    const int64_t x = column.x * TERRANE_CELL_UNITS, z = column.z * TERRANE_CELL_UNITS;
    return x <= bounds.max_x && x + TERRANE_CELL_UNITS > bounds.min_x && z <= bounds.max_z &&
           z + TERRANE_CELL_UNITS > bounds.min_z;
}

static surroundings look_around(const world *w, terrane_position position) {
    surroundings around = {.centre = terrane_position_column(position), .whole = true};
    for (int i = 0; i < 9; i++) {
        const terrane_column column = {around.centre.x + i % 3 - 1, around.centre.z + i / 3 - 1};
        cell *found = cells_find(&w->cells, cell_key_of_column(column));
        around.cells[i] = cell_is_loaded(found) ? found : NULL;
        around.whole &= around.cells[i] != NULL || !bounds_touch(w->settings->bounds, column);
    }
    return around;
}

static const terrane_ground *ground_around(void *context, terrane_column column) {
    const surroundings *around = context;
    const int32_t x = column.x - around->centre.x + 1, z = column.z - around->centre.z + 1;
    const cell *found = x >= 0 && x < 3 && z >= 0 && z < 3 ? around->cells[3 * z + x] : NULL;
    return found != NULL ? found->ground : NULL;
}

static bool step(world *w, player *who, surroundings *around) {
    const queued_input *next = &who->inputs[who->first_input];
    const terrane_scene scene = {.context = around, .ground = ground_around, .bounds = w->settings->bounds};
    terrane_body body = player_get_view(who).body;
    if (!around->whole || terrane_move(&body, &who->move, next->input, &scene) != TERRANE_OK) {
        return false;
    }
    who->last_applied = next->number;
    who->first_input = (who->first_input + 1) % PLAYER_MAX_INPUTS;
    who->input_count--;
    who->steps_allowed--;

    const pose moved = {.position = body.position, .rotation = {.yaw = body.yaw}};
    if (!pose_equal(moved, who->thing->live)) {
        who->thing->live = moved;
        cells_note_change(&w->cells, who->thing)->stepped = true;
    }
    if (body.position.cell.x != around->centre.x || body.position.cell.z != around->centre.z) {
        *around = look_around(w, body.position);
    }
    return true;
}

static void tick_player(world *w, player *who) {
    object *thing = who->thing;
    surroundings around = look_around(w, thing->live.position);
    who->steps_allowed += who->steps_allowed < MAX_STEPS_SAVED;
    while (who->input_count > 0 && who->steps_allowed > 0 && step(w, who, &around)) {
    }
    cells_place(&w->cells, thing);
    if (w->has_areas) {
        areas_update(who, around.cells);
    }
    /* Each player has one tick in each second, so that the saves are spread out. */
    const bool its_turn = (w->clock.tick + thing->base.id) % TERRANE_TICK_HZ == 0;
    if (its_turn && !pose_equal(thing->live, thing->state.rest) && ledger_failure(&w->book) == NULL) {
        filing_player_changed(w, thing);
    }
}

void bodies_tick(world *w) {
    size_t cursor = 0;
    for (const account *of; (of = id_map_next(&w->accounts, &cursor)) != NULL;) {
        if (of->login != NULL && of->login->joined) {
            tick_player(w, of->login);
        }
    }
}
