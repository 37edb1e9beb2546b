/* What rules can do with bodies: rays and overlaps, impulses, goals and attachments. */
#include "rulebook.h"

#include <math.h>

#define STEPS_PER_QUERY 500
#define STEPS_PER_RAY_M 10
#define ARRIVAL_UNITS (TERRANE_UNITS_PER_M / 4)
#define FOLLOW_UNITS (2 * TERRANE_UNITS_PER_M)
#define FLEE_UNITS (30 * TERRANE_UNITS_PER_M)

static hit_options check_hit_options(lua_State *lua, int index) {
    hit_options options = {0};
    if (convert_has_options(lua, index, "a query", (const char *const[]){"ignore", "rewind", NULL})) {
        options.rewind = convert_flag_option(lua, index, "rewind");
        if (lua_getfield(lua, index, "ignore") != LUA_TNIL && !lua_isuserdata(lua, -1)) {
            vm_fail(lua, "the option 'ignore' must be an object");
        }
        options.ignore = lua_isnil(lua, -1) ? NULL : handle_check(lua, -1);
        lua_pop(lua, 1);
    }
    return options;
}

static void push_hit(lua_State *lua, world_hit hit) {
    lua_createtable(lua, 0, 3);
    handle_push(lua, hit.thing);
    lua_setfield(lua, -2, "object");
    convert_push_position(lua, hit.position);
    lua_setfield(lua, -2, "position");
    convert_push_normal(lua, hit.normal);
    lua_setfield(lua, -2, "normal");
}

int physical_ray(lua_State *lua) {
    const terrane_position from = convert_to_position(lua, 1), to = convert_to_position(lua, 2);
    const hit_options options = check_hit_options(lua, 3);
    const terrane_vector along = terrane_position_subtract(to, from);
    if (!terrane_vector_within(along, TERRANE_MAX_RAY_M * TERRANE_UNITS_PER_M)) {
        vm_fail(lua, "a ray can be at most %d metres long", TERRANE_MAX_RAY_M);
    }
    txn *tx = api_enter(lua, STEPS_PER_QUERY + STEPS_PER_RAY_M * terrane_vector_length(along) / TERRANE_UNITS_PER_M);
    world_hit hit = {0};
    txn_ray(tx, from, to, options, &hit);
    api_check_running(lua);
    if (hit.found) {
        push_hit(lua, hit);
    } else {
        lua_pushnil(lua);
    }
    return 1;
}

int physical_overlap(lua_State *lua) {
    terrane_volume volume = {.base = convert_to_position(lua, 1)};
    volume.radius_units = (int32_t)convert_to_units(lua, 2, "the radius", TERRANE_MAX_REACH_M);
    volume.height_units = (int32_t)convert_to_units(lua, 3, "the height", TERRANE_MAX_REACH_M);
    const hit_options options = check_hit_options(lua, 4);
    hit_list *hits = &rulebook_of(lua)->hits;
    hits->count = 0;
    txn_overlap(api_enter(lua, 2 * STEPS_PER_QUERY), volume, options, hits);
    api_check_running(lua);
    lua_createtable(lua, (int)hits->count, 0);
    for (size_t i = 0; i < hits->count; i++) {
        push_hit(lua, hits->items[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

int physical_push(lua_State *lua) {
    const object *thing = handle_check_self(lua);
    const terrane_vector a_second = convert_to_vector(lua, 2, "a velocity", TERRANE_MAX_BODY_SPEED_M_PER_S);
    txn_push(
        api_enter(lua, STEPS_PER_CHANGE), thing,
        (terrane_vector){a_second.x / TERRANE_TICK_HZ, a_second.y / TERRANE_TICK_HZ, a_second.z / TERRANE_TICK_HZ});
    api_check_running(lua);
    return 0;
}

static int32_t optional_speed_units(lua_State *lua, int index) {
    if (lua_isnoneornil(lua, index)) {
        return 0;
    }
    const double m_per_s = lua_type(lua, index) == LUA_TNUMBER ? lua_tonumber(lua, index) : NAN;
    if (!(m_per_s > 0 && m_per_s <= TERRANE_MAX_BODY_SPEED_M_PER_S)) {
        vm_fail(lua, "a speed must be above 0 and at most %d metres a second", TERRANE_MAX_BODY_SPEED_M_PER_S);
    }
    return (int32_t)fmax(1, m_per_s * TERRANE_UNITS_PER_M / TERRANE_TICK_HZ); /* To a goal, 0 means full speed. */
}

static int64_t optional_distance_units(lua_State *lua, int index, int64_t fallback_units) {
    return lua_isnoneornil(lua, index) ? fallback_units
                                       : convert_to_units(lua, index, "the distance", GOAL_MAX_DISTANCE_M);
}

static int steer(lua_State *lua, const object *thing, goal aim) {
    txn_steer(api_enter(lua, STEPS_PER_CHANGE), thing, aim);
    api_check_running(lua);
    return 0;
}

int physical_go_to(lua_State *lua) {
    const object *thing = handle_check_self(lua);
    goal aim = {.type = GOAL_GO, .position = convert_to_position(lua, 2), .distance_units = ARRIVAL_UNITS};
    aim.speed_units = optional_speed_units(lua, 3);
    return steer(lua, thing, aim);
}

/* The other object or place is the second argument. A distance and a speed may follow. */
static int steer_by_other(lua_State *lua, goal_type type, int64_t distance_units) {
    const object *thing = handle_check_self(lua);
    goal aim = {.type = type, .position = convert_to_position(lua, 2)};
    aim.target = lua_isuserdata(lua, 2) ? object_id(handle_check(lua, 2)) : 0;
    luaL_argcheck(lua, aim.target != object_id(thing), 2, "expected another object");
    aim.distance_units = optional_distance_units(lua, 3, distance_units);
    aim.speed_units = optional_speed_units(lua, 4);
    return steer(lua, thing, aim);
}

int physical_follow(lua_State *lua) {
    handle_check_self(lua);
    handle_check(lua, 2);
    return steer_by_other(lua, GOAL_FOLLOW, FOLLOW_UNITS);
}

int physical_flee(lua_State *lua) {
    return steer_by_other(lua, GOAL_FLEE, FLEE_UNITS);
}

int physical_wander(lua_State *lua) {
    enum { SELF = 1, RADIUS, SPEED, CENTRE };
    const object *thing = handle_check_self(lua);
    goal aim = {.type = GOAL_WANDER,
                .distance_units = convert_to_units(lua, RADIUS, "the radius", GOAL_MAX_DISTANCE_M)};
    aim.speed_units = optional_speed_units(lua, SPEED);
    aim.position = convert_to_position(lua, lua_isnoneornil(lua, CENTRE) ? SELF : CENTRE);
    return steer(lua, thing, aim);
}

int physical_stop(lua_State *lua) {
    return steer(lua, handle_check_self(lua), (goal){.type = GOAL_NONE});
}

int physical_attach(lua_State *lua) {
    enum { PARENT = 2, OFFSET, OPTIONS };
    const object *child = handle_check_self(lua), *parent = handle_check(lua, PARENT);
    const terrane_vector offset = lua_isnoneornil(lua, OFFSET)
                                      ? (terrane_vector){0}
                                      : convert_to_vector(lua, OFFSET, "an offset", TERRANE_MAX_REACH_M);
    uint16_t yaw = 0;
    bool drives = false;
    if (convert_has_options(lua, OPTIONS, "attach", (const char *const[]){"drives", "yaw", NULL})) {
        drives = convert_flag_option(lua, OPTIONS, "drives");
        const int type = lua_getfield(lua, OPTIONS, "yaw");
        if (type != LUA_TNIL && (type != LUA_TNUMBER || !isfinite(lua_tonumber(lua, -1)))) {
            vm_fail(lua, "the option 'yaw' must be a finite number");
        }
        yaw = terrane_angle_from_degrees(lua_tonumber(lua, -1));
    }
    txn_attach(api_enter(lua, 2 * STEPS_PER_CHANGE), child, parent, offset, yaw, drives);
    api_check_running(lua);
    return 0;
}

int physical_detach(lua_State *lua) {
    const object *child = handle_check_self(lua);
    txn_detach(api_enter(lua, STEPS_PER_CHANGE), child);
    api_check_running(lua);
    return 0;
}

void physical_push_parent(lua_State *lua, const object *thing) {
    api_push_found(lua, object_parent(thing).id);
}

void physical_push_children(lua_State *lua, const object *thing) {
    object_list *found = api_empty_list(lua);
    txn_children(api_enter(lua, STEPS_PER_READ), thing, found);
    api_push_list(lua, found);
}

void physical_push_goal(lua_State *lua, const object *thing) {
    static const char *const names[] = {
        [GOAL_GO] = "go_to", [GOAL_FOLLOW] = "follow", [GOAL_FLEE] = "flee", [GOAL_WANDER] = "wander"};
    lua_pushstring(lua, names[object_goal(thing).type]);
}

void physical_push_footing(lua_State *lua, const object *thing) {
    static const char *const names[] = {[TERRANE_IN_AIR] = "air",
                                        [TERRANE_ON_GROUND] = "ground",
                                        [TERRANE_ON_OBJECT] = "object",
                                        [TERRANE_IN_WATER] = "water"};
    lua_pushstring(lua, object_kind(thing)->body ? names[object_footing(thing)] : NULL);
}
