#include "detour.h"

#include "convert.h"
#include "support/id_map.h"
#include "support/memory.h"

#define GRID_UNITS (TERRANE_UNITS_PER_M / 2)
#define STOREY_UNITS (2 * TERRANE_UNITS_PER_M)
#define ENOUGH_GAIN_UNITS (12 * TERRANE_UNITS_PER_M) /* More than a house is long. */
#define MAX_SPOTS 4096
#define MAX_FALL_TICKS 40
#define GREED 2 /* How much more the distance left counts than the distance gone. */

typedef struct spot {
    terrane_body body;
    int32_t x, z; /* On the grid, from the start. */
    const struct spot *before;
    uint32_t steps;
    int64_t gone_units, left_units;
    bool is_open;
} spot;

typedef struct {
    const detour_request *request;
    terrane_move_def stride; /* Covers a grid step in one tick. */
    spot *spots;
    size_t count;
    id_map seen;
} search;

static uint64_t key_of(const spot *place) {
    const int64_t storey = terrane_floor_div(terrane_position_units(place->body.position).y, STOREY_UNITS);
    return UINT64_C(1) << 48 | (uint64_t)(uint16_t)storey << 32 | (uint64_t)(uint16_t)place->x << 16 |
           (uint16_t)place->z;
}

static void add_spot(search *s, spot place) {
    if (s->count < MAX_SPOTS && !id_map_get(&s->seen, key_of(&place))) {
        place.left_units = convert_flat_distance(place.body.position, s->request->goal);
        place.is_open = true;
        s->spots[s->count] = place;
        id_map_put(&s->seen, key_of(&place), &s->spots[s->count++]);
    }
}

/* Whether the body makes the whole step. It is left where it lands. */
static bool try_step(const search *s, terrane_body *body, terrane_input input) {
    const terrane_position wanted =
        terrane_position_add(body->position, (terrane_vector){input.x_units, 0, input.z_units});
    if (terrane_move(body, &s->stride, input, &s->request->scene) != TERRANE_OK ||
        convert_flat_distance(body->position, wanted) > 0) {
        return false;
    }
    for (int i = 0; i < MAX_FALL_TICKS && body->footing == TERRANE_IN_AIR && !s->stride.flying; i++) {
        if (terrane_move(body, &s->stride, (terrane_input){0}, &s->request->scene) != TERRANE_OK) {
            return false;
        }
    }
    return true;
}

static void add_neighbours(search *s, const spot *from) {
    for (int32_t i = 0; i < 9; i++) {
        const int32_t x = i % 3 - 1, z = i / 3 - 1;
        spot next = {.body = from->body, .x = from->x + x, .z = from->z + z, .before = from, .steps = from->steps + 1};
        const terrane_input input = {.x_units = x * (int32_t)GRID_UNITS, .z_units = z * (int32_t)GRID_UNITS};
        if (!id_map_get(&s->seen, key_of(&next)) && try_step(s, &next.body, input)) {
            next.gone_units = from->gone_units + convert_flat_distance(from->body.position, next.body.position);
            add_spot(s, next);
        }
    }
}

static int64_t cost_of(const spot *place) {
    return place->gone_units + GREED * place->left_units;
}

static spot *cheapest_open(const search *s) {
    spot *best = NULL;
    for (spot *place = s->spots; place < s->spots + s->count; place++) {
        if (place->is_open && (!best || cost_of(place) < cost_of(best))) {
            best = place;
        }
    }
    return best;
}

/* The goal is seldom on the grid, so the last step to it is tried by itself. */
static bool is_enough(const search *s, const spot *place) {
    if (place->left_units <= s->request->within_units ||
        place->left_units <= s->spots->left_units - ENOUGH_GAIN_UNITS) {
        return true;
    }
    terrane_body body = place->body;
    const terrane_vector rest = terrane_position_subtract(s->request->goal, body.position);
    return place->left_units <= GRID_UNITS &&
           try_step(s, &body, (terrane_input){.x_units = (int32_t)rest.x, .z_units = (int32_t)rest.z});
}

void detour_plan(const detour_request *request, detour *way_out) {
    search s = {.request = request, .stride = request->move, .spots = memory_zeroed(MAX_SPOTS, sizeof(spot))};
    s.stride.speed_units = s.stride.speed_units > 0 ? 2 * GRID_UNITS : 0;
    s.stride.swim_speed_units = s.stride.swim_speed_units > 0 ? 2 * GRID_UNITS : 0;
    add_spot(&s, (spot){.body = request->body});
    spot *place = s.spots;
    while (place && !is_enough(&s, place)) {
        place->is_open = false;
        if (place->steps < DETOUR_MAX_WAYPOINTS) {
            add_neighbours(&s, place);
        }
        place = cheapest_open(&s);
    }
    way_out->count = 0;
    for (const spot *back = place; back && back->before; back = back->before) {
        way_out->waypoints[way_out->count++] = back->body.position;
    }
    id_map_free(&s.seen);
    free(s.spots);
}
