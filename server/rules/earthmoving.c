/* What rules can do to the ground. */
#include "rulebook.h"

#include <math.h>

#define STEPS_PER_EDIT 2000
#define STEPS_PER_REACH_M_SQUARED 10

enum { CENTRE = 1, RADIUS, METRES };

static int edit_ground(lua_State *lua, ground_edit edit, int blend_index) {
    edit.radius_units = convert_to_units(lua, RADIUS, "the radius", GROUND_MAX_RADIUS_M);
    if (!lua_isnoneornil(lua, blend_index)) {
        edit.blend_units = convert_to_units(lua, blend_index, "the blend", GROUND_MAX_RADIUS_M);
    }
    if (edit.radius_units + edit.blend_units > GROUND_MAX_RADIUS_M * TERRANE_UNITS_PER_M) {
        vm_fail(lua, "the radius and the blend together can be at most %d metres", GROUND_MAX_RADIUS_M);
    }
    const int64_t reach_m = (edit.radius_units + edit.blend_units) / TERRANE_UNITS_PER_M;
    txn_edit_ground(api_enter(lua, STEPS_PER_EDIT + STEPS_PER_REACH_M_SQUARED * reach_m * reach_m), &edit);
    api_check_running(lua);
    return 0;
}

int earthmoving_raise(lua_State *lua) {
    ground_edit edit = {.type = GROUND_RAISE, .centre = convert_to_centre(lua, CENTRE)};
    const double metres = lua_type(lua, METRES) == LUA_TNUMBER ? lua_tonumber(lua, METRES) : NAN;
    if (!(fabs(metres) <= GROUND_MAX_CHANGE_M)) {
        vm_fail(lua, "the rise must be a number from -%d to %d metres", GROUND_MAX_CHANGE_M, GROUND_MAX_CHANGE_M);
    }
    edit.raise_units = llround(metres * (double)TERRANE_UNITS_PER_M);
    return edit_ground(lua, edit, METRES + 1);
}

int earthmoving_level(lua_State *lua) {
    return edit_ground(lua, (ground_edit){.type = GROUND_LEVEL, .centre = convert_to_position(lua, CENTRE)},
                       RADIUS + 1);
}

int earthmoving_reset(lua_State *lua) {
    return edit_ground(lua, (ground_edit){.type = GROUND_RESET, .centre = convert_to_centre(lua, CENTRE)}, RADIUS + 1);
}
