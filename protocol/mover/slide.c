#include "slide.h"

/* A body stops this far from a wall, so that it passes joints that rounding has left a few units out of line. */
#define SKIN_UNITS 16
#define MAX_BUMPS 8

static bool is_floor(const slider *body, plane face) {
    const int64_t rise = terrane_floor_div(face.normal.y * body->slope_units, TERRANE_UNITS_PER_M);
    return face.normal.y > 0 && level_dot(face.normal, face.normal) <= rise * rise;
}

static bool is_steep(const slider *body, terrane_vector line) {
    return integer_root(level_dot(line, line)) * body->slope_units < magnitude(line.y) * TERRANE_UNITS_PER_M;
}

/* How far a point is short of the skin, in the plane's own measure. */
static int64_t shortfall(plane face, terrane_vector point) {
    return SKIN_UNITS * level_longest(face.normal) - plane_distance(face, point);
}

static terrane_vector within_bounds(const slider *body, terrane_vector target) {
    const terrane_bounds bounds = body->around.bounds;
    const terrane_vector origin = body->around.search.origin;
    return (terrane_vector){integer_clamp(target.x, bounds.min_x - origin.x, bounds.max_x - origin.x), target.y,
                            integer_clamp(target.z, bounds.min_z - origin.z, bounds.max_z - origin.z)};
}

static int64_t time_at_skin(contact met, terrane_vector from, terrane_vector to) {
    const int64_t room = -shortfall(met.face, from), approach = room + shortfall(met.face, to);
    if (room <= 0) {
        return 0;
    }
    return room >= approach ? met.time : integer_min(met.time, terrane_floor_div(room * TIME_ONE, approach));
}

/* Goes straight toward `target`, and stops on the first floor, if it `lands`, or just short of anything else. */
static contact advance(slider *body, terrane_vector target, bool lands) {
    const terrane_vector from = body->at, to = within_bounds(body, target);
    body->velocity.x = to.x == target.x ? body->velocity.x : 0;
    body->velocity.z = to.z == target.z ? body->velocity.z : 0;
    const contact met = space_sweep(&body->around, from, to);
    if (!met.found) {
        body->at = to;
        return met;
    }
    const bool landing = lands && is_floor(body, met.face);
    int64_t time = landing ? met.time : time_at_skin(met, from, to);
    terrane_vector stop = segment_point(from, to, time);
    if (landing) {
        stop.y = plane_height(met.face, stop);
    }
    /* Rounding may have put the stop inside something. No point is taken until the way to it is seen to be clear. */
    for (int64_t retreat = 0; vector_longest(vector_subtract(stop, from)) > 0;) {
        if (!space_sweep(&body->around, from, stop).found) {
            body->at = stop;
            break;
        }
        retreat = retreat > 0 ? 2 * retreat : TIME_ONE / (vector_longest(vector_subtract(to, from)) + 1) + 1;
        time = integer_max(time - retreat, 0);
        stop = segment_point(from, to, time);
    }
    return met;
}

slide_end slide_straight(slider *body, int64_t y) {
    const contact met = advance(body, (terrane_vector){body->at.x, y, body->at.z}, true);
    if (!met.found) {
        return SLIDE_CLEAR;
    }
    return is_floor(body, met.face) ? SLIDE_FLOOR : SLIDE_BLOCKED;
}

/* The nearest point at the same height that is clear of a plane's skin. The plane is not level. */
static terrane_vector push_out(plane face, terrane_vector point) {
    const terrane_vector level = {face.normal.x, 0, face.normal.z};
    return vector_add(point, vector_share(level, integer_max(shortfall(face, point), 0), level_dot(level, level)));
}

static void lose_velocity(slider *body, plane wall) {
    const int64_t into = integer_min(level_dot(wall.normal, body->velocity), 0);
    const int64_t square = level_dot(wall.normal, wall.normal);
    body->velocity.x -= divide_nearest(wall.normal.x * into, square);
    body->velocity.z -= divide_nearest(wall.normal.z * into, square);
}

/* Aims `target` up the line along which two walls meet, if that is a way toward `goal` and gentle enough to walk. */
static bool climb_crease(const slider *body, terrane_vector a, terrane_vector b, terrane_vector goal,
                         terrane_vector *target) {
    terrane_vector line = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    if (!body->climbs || line.y == 0) {
        return false;
    }
    line = vector_share(line, line.y > 0 ? TERRANE_NORMAL_ONE : -TERRANE_NORMAL_ONE, vector_longest(line));
    const int64_t along = level_dot(line, vector_subtract(goal, body->at));
    if (along <= 0 || is_steep(body, line)) {
        return false;
    }
    *target = vector_add(body->at, vector_share(line, along, level_dot(line, line)));
    return true;
}

/* Returns the lowest ledge among the walls that it met, or INT64_MAX. */
static int64_t glide(slider *body, terrane_vector step) {
    const terrane_vector start = body->at, goal = vector_add(start, step);
    terrane_vector target = goal;
    plane ramp = {0}, last_wall = {0}, wall_before = {0};
    int64_t ledge = INT64_MAX;
    for (int bump = 0; bump < MAX_BUMPS; bump++) {
        const contact met = advance(body, target, body->climbs);
        if (!met.found) {
            break;
        }
        if (body->climbs && is_floor(body, met.face)) {
            ramp = met.face;
            target.y = integer_max(plane_height(ramp, target), body->at.y);
            continue;
        }
        /* Where a ramp meets a ceiling, the line between them is a wall. */
        const plane wall = met.face.normal.y < 0 ? (plane){ramp.normal, vector_dot(ramp.normal, body->at)} : met.face;
        if (level_longest(wall.normal) == 0) {
            break;
        }
        ledge = integer_min(ledge, met.ledge);
        lose_velocity(body, wall);
        target = push_out(wall, (terrane_vector){goal.x, body->at.y, goal.z});
        const terrane_vector made = vector_subtract(target, start);
        const int64_t allowed = level_dot(step, step) + 4 * SKIN_UNITS * (level_longest(step) + SKIN_UNITS);
        /* Only a wall that is met again makes a corner, since the one between may have ended. */
        const bool again = vector_longest(vector_subtract(wall.normal, wall_before.normal)) == 0;
        const bool cornered = again && plane_distance(last_wall, target) < 0;
        if (cornered ? !climb_crease(body, last_wall.normal, wall.normal, goal, &target)
                     : level_dot(made, made) > allowed) {
            body->velocity.x = body->velocity.z = 0;
            break;
        }
        wall_before = last_wall;
        last_wall = wall;
    }
    return ledge;
}

/* Up, across and down again. True if that ends on a floor, and farther along than `rival`. */
static bool step_over(slider *body, terrane_vector step, int64_t lift, terrane_vector rival) {
    const int64_t start_y = body->at.y;
    slide_straight(body, start_y + lift);
    glide(body, step);
    return level_dot(vector_subtract(body->at, rival), step) > SKIN_UNITS * level_longest(step) &&
           slide_straight(body, start_y - lift) == SLIDE_FLOOR;
}

void slide_across(slider *body, terrane_vector step, int64_t lift) {
    const terrane_vector start = body->at, velocity = body->velocity;
    const int64_t ledge = glide(body, step);
    if (lift == 0 || ledge > start.y + lift) {
        return;
    }
    const terrane_vector plain = body->at, plain_velocity = body->velocity;
    /* The second try is for a doorstep under a lintel, where there is no room for the whole lift. */
    const int64_t lifts[] = {lift, ledge > start.y ? ledge - start.y : 0};
    for (size_t i = 0; i < COUNT_OF(lifts) && lifts[i] > 0; i++) {
        body->at = start;
        body->velocity = velocity;
        if (step_over(body, step, lifts[i], plain)) {
            return;
        }
    }
    body->at = plain;
    body->velocity = plain_velocity;
}

/* Moves `target` at its own height to the crease of two planes. False if that is gentle enough to stand in. */
static bool follow_crease(const slider *body, plane a, plane b, terrane_vector *target) {
    const int64_t cross = a.normal.x * b.normal.z - a.normal.z * b.normal.x;
    if (cross == 0) {
        return false;
    }
    const int64_t sign = cross < 0 ? -1 : 1, short_a = shortfall(a, *target), short_b = shortfall(b, *target);
    target->x += divide_nearest(sign * (short_a * b.normal.z - short_b * a.normal.z), sign * cross);
    target->z += divide_nearest(sign * (short_b * a.normal.x - short_a * b.normal.x), sign * cross);
    const terrane_vector run = vector_subtract(*target, body->at);
    return level_longest(run) <= TERRANE_CELL_UNITS && is_steep(body, run);
}

/* Shortens a slide to the length of the fall that drives it. */
static terrane_vector no_farther_than(terrane_vector from, terrane_vector to, int64_t fall) {
    const terrane_vector run = vector_subtract(to, from);
    const int64_t length = vector_longest(run);
    return length <= fall ? to : vector_add(from, vector_share(run, fall, length));
}

bool slide_down(slider *body, int64_t y) {
    const terrane_vector start = body->at;
    terrane_vector target = {start.x, y, start.z};
    plane last = {0};
    bool wedged = false;
    for (int bump = 0; bump < MAX_BUMPS; bump++) {
        const contact met = advance(body, target, true);
        if (!met.found) {
            break;
        }
        if (is_floor(body, met.face)) {
            return true;
        }
        if (level_longest(met.face.normal) == 0) {
            break;
        }
        target = push_out(met.face, (terrane_vector){body->at.x, y, body->at.z});
        if (plane_distance(last, target) < 0 && !follow_crease(body, last, met.face, &target)) {
            wedged = shortfall(last, body->at) >= -SKIN_UNITS * level_longest(last.normal);
            break;
        }
        target = no_farther_than(body->at, target, start.y - y);
        last = met.face;
    }
    if (body->at.y < start.y) {
        return wedged;
    }
    body->at = start; /* Wedged between steep faces, which hold it as a floor would. */
    return true;
}
