/* Takes a creature toward its goal. It plans no path: it heads straight, and when that fails it follows the obstacle's
 * edge until it can head straight again. That gets it round trees, houses and corners, though not through a maze. */
#include "bodies.h"
#include "support/integer.h"

#define NOTCHES 16 /* The headings that a detour chooses among. */
#define NOTCH (65536 / NOTCHES)
#define DETOUR_TICKS (8 * TERRANE_TICK_HZ) /* Doubled each time that a detour leads nowhere. */
#define MAX_DETOUR_DOUBLINGS 4
#define WANDER_TICKS (10 * TERRANE_TICK_HZ) /* On one waypoint, at the most. */
#define MAX_PAUSE_TICKS (3 * TERRANE_TICK_HZ)
#define ARRIVED_UNITS (TERRANE_UNITS_PER_M / 16)

/* What a creature wants this tick: to go `length` toward `toward`, which is relative to it. */
typedef struct {
    terrane_vector toward;
    int64_t length;
} wish;

static int64_t level_length(terrane_vector vector) {
    return terrane_vector_length((terrane_vector){vector.x, 0, vector.z});
}

static uint64_t draw(const world *w, const object *thing, uint64_t salt) {
    uint64_t mixed = (thing->base.id + salt) * UINT64_C(0x9e3779b97f4a7c15) ^ w->clock.tick;
    mixed = (mixed ^ mixed >> 31) * UINT64_C(0xbf58476d1ce4e5b9);
    return (mixed ^ mixed >> 29) >> 16;
}

static wish approach(const object *thing, terrane_position target, int64_t within_units, bool flying) {
    terrane_vector toward = terrane_position_subtract(target, thing->live.position);
    toward.y = flying ? toward.y : 0;
    const int64_t left = terrane_vector_length(toward) - within_units;
    return (wish){toward, left > ARRIVED_UNITS ? left : 0};
}

static wish wander(const world *w, object *thing) {
    const goal *aim = &thing->moving->drive.aim;
    course *way = &thing->moving->way;
    if (w->clock.tick >= way->waypoint_tick) {
        const int64_t out_units = (int64_t)(draw(w, thing, 1) % (uint64_t)(aim->distance_units + 1));
        const terrane_vector offset =
            terrane_vector_turn((terrane_vector){0, 0, out_units}, (uint16_t)draw(w, thing, 2));
        way->waypoint = terrane_position_add(aim->position, offset);
        way->waypoint_tick = w->clock.tick + WANDER_TICKS;
    }
    const wish onward = approach(thing, way->waypoint, 0, false);
    if (onward.length == 0 && way->waypoint_tick > w->clock.tick + MAX_PAUSE_TICKS) {
        way->waypoint_tick = w->clock.tick + draw(w, thing, 3) % MAX_PAUSE_TICKS;
    }
    return onward;
}

/* Ends the goal once it is reached, or its target has gone. A follower only waits when it has caught up. */
static wish wish_for(const world *w, object *thing, bool flying) {
    goal *aim = &thing->moving->drive.aim;
    const object *target = id_map_get(&w->cells.objects, aim->target);
    if (aim->target != 0 && (target == NULL || target->place == NULL)) {
        *aim = (goal){0};
        return (wish){0};
    }
    if (aim->type == GOAL_WANDER) {
        return wander(w, thing);
    }
    const terrane_position spot = target != NULL ? target->live.position : aim->position;
    wish wanted = approach(thing, spot, aim->distance_units, flying);
    if (aim->type == GOAL_FLEE) {
        const int64_t gap = level_length(wanted.toward);
        wanted =
            (wish){{gap > 0 ? -wanted.toward.x : 1, 0, -wanted.toward.z}, integer_max(aim->distance_units - gap, 0)};
        wanted.length += wanted.length > 0 ? ARRIVED_UNITS : 0;
    }
    if (wanted.length == 0 && aim->type != GOAL_FOLLOW) {
        *aim = (goal){0};
    }
    return wanted;
}

typedef struct {
    world *w;
    const object *thing;
    const terrane_move_def *move;
    int64_t level_units, rise_units; /* The step. */
    terrane_body body;               /* Where the last try led. */
} probe;

/* Whether a step on that heading gets at least `percent` of the way. */
static bool gets_along(probe *trial, uint16_t heading, int percent) {
    const terrane_vector step = terrane_vector_turn((terrane_vector){0, 0, -trial->level_units}, heading);
    const terrane_input input = {
        .x_units = (int32_t)step.x, .z_units = (int32_t)step.z, .y_units = (int32_t)trial->rise_units, .yaw = heading};
    if (!bodies_try(trial->w, trial->thing, trial->move, input, &trial->body)) {
        return true; /* It stays where it is, and no other heading would do better. */
    }
    const terrane_vector made = terrane_position_subtract(trial->body.position, trial->thing->live.position);
    return (made.x * step.x + made.z * step.z) * 100 >= trial->level_units * trial->level_units * percent;
}

static uint16_t turned(uint16_t heading, int notches) {
    return (uint16_t)(heading + notches * NOTCH);
}

/* Takes the side on which the way is free after the least turning. */
static void begin_detour(probe *trial, course *way, uint16_t direct) {
    for (int notches = 1; notches <= NOTCHES / 2; notches++) {
        for (int8_t side = 1; side >= -1; side = (int8_t)(side - 2)) {
            if (gets_along(trial, turned(direct, side * notches), 90)) {
                *way = (course){.waypoint = way->waypoint,
                                .waypoint_tick = way->waypoint_tick,
                                .detour_end_tick = trial->w->clock.tick + DETOUR_TICKS,
                                .detour_heading = turned(direct, side * notches),
                                .detour_side = side};
                return;
            }
        }
    }
    gets_along(trial, direct, 0);
}

/* Turns one notch back toward the obstacle if it can, and otherwise away from it as far as it must. */
static void continue_detour(probe *trial, course *way, uint16_t direct) {
    if (trial->w->clock.tick >= way->detour_end_tick) {
        way->detours_failed = (uint8_t)integer_min(way->detours_failed + 1, MAX_DETOUR_DOUBLINGS);
        way->detour_end_tick = trial->w->clock.tick + ((uint64_t)DETOUR_TICKS << way->detours_failed);
        way->detour_side = (int8_t)-way->detour_side;
        way->detour_heading = turned(way->detour_heading, NOTCHES / 2);
    }
    const uint16_t off_course = (uint16_t)((way->detour_heading - direct) * way->detour_side);
    if ((off_course <= NOTCH || off_course >= UINT16_MAX - NOTCH) && gets_along(trial, direct, 90)) {
        way->detour_side = 0;
        return;
    }
    for (int notches = -1; notches < NOTCHES - 1; notches++) {
        const uint16_t heading = turned(way->detour_heading, notches * way->detour_side);
        if (gets_along(trial, heading, 90)) {
            way->detour_heading = heading;
            return;
        }
    }
    gets_along(trial, direct, 0);
}

void steering_step(world *w, object *thing, const terrane_move_def *move) {
    const wish wanted = wish_for(w, thing, move->flying);
    const impetus *drive = &thing->moving->drive;
    course *way = &thing->moving->way;
    int64_t speed = drive->footing == TERRANE_IN_WATER ? move->swim_speed_units : move->speed_units;
    speed = drive->aim.speed_units > 0 ? integer_min(speed, drive->aim.speed_units) : speed;
    if (wanted.length == 0 || speed == 0) {
        way->detour_side = 0;
        bodies_drift(w, thing, move);
        return;
    }
    const int64_t step = integer_min(wanted.length, speed),
                  whole = integer_max(terrane_vector_length(wanted.toward), 1);
    const int64_t level = level_length(wanted.toward);
    probe trial = {.w = w, .thing = thing, .move = move, .body = bodies_get(thing)};
    /* Far targets are scaled down first, so that the products fit. */
    const int64_t divisor = whole / INT32_MAX + 1;
    trial.level_units = level / divisor * step / (whole / divisor);
    trial.rise_units = wanted.toward.y / divisor * step / (whole / divisor);

    const uint16_t direct = terrane_yaw_toward(wanted.toward.x, wanted.toward.z);
    if (way->detour_side != 0) {
        continue_detour(&trial, way, direct);
    } else if (!gets_along(&trial, direct, 50) && (move->flying || drive->footing != TERRANE_IN_AIR)) {
        begin_detour(&trial, way, direct);
    }
    bodies_put(w, thing, trial.body);
}
