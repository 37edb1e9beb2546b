/* Everything here and in mover/ fits signed 64-bit integers, so that GDScript can repeat it. docs/movement.md explains
 * it, and vectors/move.json checks a port. */
#include "terrane/move.h"

#include <assert.h>

#include "mover/slide.h"

#define PER_TICK(metres_per_s) (TERRANE_UNITS_PER_M * (metres_per_s) / TERRANE_TICK_HZ)
#define MAX_SPEED_UNITS PER_TICK(TERRANE_MAX_BODY_SPEED_M_PER_S)
#define MAX_HEIGHT_UNITS (TERRANE_MAX_BODY_HEIGHT_M * TERRANE_UNITS_PER_M)
#define MAX_SLOPE_UNITS (16 * TERRANE_UNITS_PER_M)
#define TERMINAL_SPEED_UNITS PER_TICK(55)
#define BUOYANCY_UNITS PER_TICK(1)

/* One tick of one body. */
typedef struct {
    slider slide;
    terrane_move_def def;
    int64_t float_y; /* Where its feet are when it floats. INT64_MIN if it does not. */
    bool standing, swimming;
} mover;

terrane_move_def terrane_move_def_default(void) {
    return (terrane_move_def){.speed_units = 16384,
                              .swim_speed_units = 8192,
                              .jump_speed_units = 15401, /* 4.7 m/s */
                              .gravity_units = 1606,     /* 9.8 m/s^2 */
                              .radius_units = 26214,
                              .height_units = 117965,
                              .step_units = 32768,
                              .draft_units = 81920,
                              .slope_units = 78103};
}

static int64_t limit_axis(int64_t units) {
    return integer_clamp(units, -MAX_SPEED_UNITS, MAX_SPEED_UNITS);
}

static terrane_vector limit_axes(terrane_vector vector) {
    return (terrane_vector){limit_axis(vector.x), limit_axis(vector.y), limit_axis(vector.z)};
}

static terrane_int3 as_velocity(terrane_vector vector) {
    vector = limit_axes(vector);
    return (terrane_int3){(int32_t)vector.x, (int32_t)vector.y, (int32_t)vector.z};
}

void terrane_body_push(terrane_body *body, terrane_vector impulse_units) {
    const int64_t most = 2 * MAX_SPEED_UNITS;
    body->velocity = as_velocity((terrane_vector){body->velocity.x + integer_clamp(impulse_units.x, -most, most),
                                                  body->velocity.y + integer_clamp(impulse_units.y, -most, most),
                                                  body->velocity.z + integer_clamp(impulse_units.z, -most, most)});
    if (body->velocity.y > 0 && body->footing != TERRANE_IN_WATER) {
        body->footing = TERRANE_IN_AIR;
    }
}

static terrane_vector limit_step(terrane_input input, bool vertical, int64_t speed) {
    /* Two squares of INT32_MIN would add up to one more than 64 bits hold, and three need more room still. */
    terrane_vector step = {integer_max(input.x_units, -INT32_MAX), vertical ? input.y_units : 0,
                           integer_max(input.z_units, -INT32_MAX)};
    if (step.y != 0 && vector_longest(step) > INT32_MAX / 2) {
        step = (terrane_vector){divide_inward(step.x, 2), divide_inward(step.y, 2), divide_inward(step.z, 2)};
    }
    const int64_t squared = vector_dot(step, step);
    if (squared <= speed * speed) {
        return step;
    }
    const int64_t length = integer_root(squared - 1) + 1; /* Rounded up, so that the step never exceeds the speed. */
    return (terrane_vector){divide_inward(step.x * speed, length), divide_inward(step.y * speed, length),
                            divide_inward(step.z * speed, length)};
}

/* A body that is already outside, because the bounds have changed, may walk back in but no farther out. */
static terrane_bounds bounds_around(terrane_bounds bounds, terrane_vector place) {
    return (terrane_bounds){integer_min(bounds.min_x, place.x), integer_min(bounds.min_z, place.z),
                            integer_max(bounds.max_x, place.x), integer_max(bounds.max_z, place.z)};
}

static terrane_status move_ghost(terrane_body *body, int64_t speed, terrane_input input, const terrane_scene *scene) {
    const terrane_vector step = limit_step(input, false, speed);
    terrane_vector place = terrane_position_units(body->position);
    const terrane_bounds bounds = bounds_around(scene->bounds, place);
    place.x = integer_clamp(place.x + step.x, bounds.min_x, bounds.max_x);
    place.z = integer_clamp(place.z + step.z, bounds.min_z, bounds.max_z);

    const terrane_position target = terrane_position_from_units(place);
    const terrane_ground *ground = scene->ground(scene->context, terrane_position_column(target));
    if (ground == NULL) {
        return TERRANE_ERR_NOT_READY;
    }
    place.y = terrane_ground_height(ground, target);
    *body =
        (terrane_body){.position = terrane_position_from_units(place), .yaw = input.yaw, .footing = TERRANE_ON_GROUND};
    return TERRANE_OK;
}

static int32_t at_most(int32_t value, int64_t most) {
    return (int32_t)integer_clamp(value, 0, most);
}

static terrane_move_def limit_def(terrane_move_def def) {
    def.speed_units = at_most(def.speed_units, MAX_SPEED_UNITS);
    def.swim_speed_units = at_most(def.swim_speed_units, MAX_SPEED_UNITS);
    def.jump_speed_units = at_most(def.jump_speed_units, MAX_SPEED_UNITS);
    def.gravity_units = at_most(def.gravity_units, MAX_SPEED_UNITS);
    def.radius_units = at_most(def.radius_units, TERRANE_MAX_BODY_RADIUS_M * TERRANE_UNITS_PER_M);
    def.height_units = at_most(def.height_units, MAX_HEIGHT_UNITS);
    def.step_units = at_most(def.step_units, MAX_HEIGHT_UNITS);
    def.draft_units = at_most(def.draft_units, MAX_HEIGHT_UNITS);
    def.slope_units = at_most(def.slope_units, MAX_SLOPE_UNITS);
    return def;
}

static bool is_boat(const terrane_move_def *def) {
    return def->speed_units == 0 && def->swim_speed_units > 0 && !def->flying;
}

/* Puts a body that is under the ground on top of it, and one whose feet are in a floor on that floor. */
static void emerge(mover *m) {
    slider *slide = &m->slide;
    if (space_in_ground(&slide->around, slide->at)) {
        slide->at.y = space_ground_height(&slide->around, slide->at);
    }
    if (space_in_block(&slide->around, slide->at)) {
        const terrane_vector start = slide->at;
        slide_straight(slide, start.y + m->def.step_units);
        if (space_in_block(&slide->around, slide->at) || slide_straight(slide, start.y) != SLIDE_FLOOR) {
            slide->at = start;
        }
    }
}

/* A boat that is aground can be steered in the shallows, and one that was thrown ashore can be steered downhill. */
static bool can_launch(mover *m, terrane_input input) {
    const terrane_vector at = m->slide.at;
    if (at.y <= m->float_y + m->def.draft_units) {
        return true;
    }
    const terrane_vector ahead = vector_add(at, limit_step(input, false, m->def.swim_speed_units));
    return m->standing && space_ground_height(&m->slide.around, ahead) < space_ground_height(&m->slide.around, at);
}

/* Applies the jump and gravity, and returns the whole of this tick's step. */
static terrane_vector plan_step(mover *m, terrane_input input) {
    const terrane_move_def *def = &m->def;
    terrane_vector *velocity = &m->slide.velocity;
    const int64_t y = m->slide.at.y;
    const bool boat = is_boat(def), afloat = m->swimming || (boat && can_launch(m, input));
    terrane_vector step =
        limit_step(input, def->flying || (m->swimming && !boat), afloat ? def->swim_speed_units : def->speed_units);
    if (input.jump && def->jump_speed_units > 0 && !boat && (m->standing || y == m->float_y)) {
        velocity->y = integer_max(velocity->y, def->jump_speed_units);
        m->standing = false;
    }
    if (m->swimming) {
        step.y = integer_min(step.y != 0 ? step.y : BUOYANCY_UNITS, m->float_y - y);
    } else if (!def->flying) {
        velocity->y = integer_max(velocity->y - def->gravity_units, integer_min(velocity->y, -TERMINAL_SPEED_UNITS));
    }
    return limit_axes(vector_add(step, *velocity));
}

/* Keeps a walker on the floor down slopes and stairs, as far as the water. False if there is none within `depth`. */
static bool stick(mover *m, int64_t depth) {
    const terrane_vector start = m->slide.at;
    const int64_t y = integer_max(start.y - depth, integer_min(m->float_y, start.y));
    const slide_end end = slide_straight(&m->slide, y);
    if (end == SLIDE_FLOOR || (end == SLIDE_CLEAR && y == m->float_y)) {
        return true;
    }
    m->slide.at = start;
    return false;
}

/* One piece of the step: across, then up or down. True if a floor or a ceiling has ended the vertical motion. */
static bool move_piece(mover *m, terrane_vector piece) {
    slider *slide = &m->slide;
    const int64_t start_y = slide->at.y;
    if (level_longest(piece) > 0) {
        const int64_t lift = m->def.step_units + (m->swimming ? m->def.draft_units : 0);
        slide_across(slide, (terrane_vector){piece.x, 0, piece.z},
                     slide->climbs && (m->standing || m->swimming) ? lift : 0);
    }
    const bool paddling = m->swimming && slide->velocity.y <= 0;
    if (m->standing || (paddling && slide->at.y > m->float_y)) {
        const int64_t descent = (magnitude(piece.x) + magnitude(piece.z)) * slide->slope_units / TERRANE_UNITS_PER_M;
        m->standing = stick(m, integer_max(slide->at.y - start_y, 0) + m->def.step_units + descent + 1);
        if (m->standing) {
            return true;
        }
    }
    if (piece.y < 0) {
        m->standing = slide_down(slide, slide->at.y + piece.y);
        const bool landed = m->standing;
        m->standing &= !m->def.flying;
        return landed;
    }
    const int64_t y = paddling ? integer_min(slide->at.y + piece.y, m->float_y) : slide->at.y + piece.y;
    return y > slide->at.y && slide_straight(slide, y) != SLIDE_CLEAR;
}

static void move_in_pieces(mover *m, terrane_vector step) {
    for (int64_t left = divide_up(integer_max(vector_longest(step), 1), SLIDE_MAX_UNITS); left > 0; left--) {
        const terrane_vector piece = left == 1 ? step : vector_share(step, 1, left);
        step = vector_subtract(step, piece);
        if (move_piece(m, piece)) {
            step.y = m->slide.velocity.y = 0;
        }
    }
}

static terrane_footing footing_of(mover *m) {
    if (m->slide.at.y <= m->float_y) {
        return TERRANE_IN_WATER;
    }
    if (!m->standing) {
        return TERRANE_IN_AIR;
    }
    return m->slide.at.y == space_ground_height(&m->slide.around, m->slide.at) ? TERRANE_ON_GROUND : TERRANE_ON_OBJECT;
}

static terrane_vector after_friction(terrane_vector velocity) {
    return (terrane_vector){divide_inward(3 * velocity.x, 4), divide_inward(3 * velocity.y, 4),
                            divide_inward(3 * velocity.z, 4)};
}

static void begin(mover *m, const terrane_body *body, const terrane_move_def *def, const terrane_scene *scene) {
    m->def = limit_def(*def);
    slider *slide = &m->slide;
    slide->around = space_open(scene, body->position.cell, m->def.radius_units, m->def.height_units);
    slide->at = (terrane_vector){body->position.offset.x, body->position.offset.y, body->position.offset.z};
    slide->around.bounds = bounds_around(scene->bounds, vector_add(slide->around.search.origin, slide->at));
    slide->velocity = limit_axes((terrane_vector){body->velocity.x, body->velocity.y, body->velocity.z});
    slide->slope_units = m->def.slope_units;
    slide->climbs = !is_boat(&m->def);
    emerge(m);

    const bool floats = m->def.swim_speed_units > 0 && !def->flying;
    const bool was_standing = body->footing == TERRANE_ON_GROUND || body->footing == TERRANE_ON_OBJECT;
    m->float_y = floats ? scene->sea_level_units - m->def.draft_units - slide->around.search.origin.y : INT64_MIN;
    m->swimming = slide->at.y <= m->float_y;
    m->standing = was_standing && slide->velocity.y <= 0 && !m->swimming && !def->flying;
}

terrane_status terrane_move(terrane_body *body, const terrane_move_def *def, terrane_input input,
                            const terrane_scene *scene) {
    assert(def->speed_units >= 0);
    if (def->ghost) {
        return move_ghost(body, def->speed_units, input, scene);
    }
    mover m;
    begin(&m, body, def, scene);
    move_in_pieces(&m, plan_step(&m, input));
    const terrane_footing footing = footing_of(&m);
    const terrane_status status = space_close(&m.slide.around);
    if (status != TERRANE_OK) {
        return status;
    }
    const int64_t edge = TERRANE_WORLD_EDGE_M * TERRANE_UNITS_PER_M;
    terrane_vector place = vector_add(m.slide.around.search.origin, m.slide.at);
    place.y = integer_clamp(place.y, -edge, edge);
    const bool rubs = footing != TERRANE_IN_AIR || def->flying;
    *body = (terrane_body){.position = terrane_position_from_units(place),
                           .velocity = as_velocity(rubs ? after_friction(m.slide.velocity) : m.slide.velocity),
                           .yaw = input.yaw,
                           .footing = footing};
    return TERRANE_OK;
}
