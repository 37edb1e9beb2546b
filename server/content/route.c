#include "route.h"

#include <assert.h>

/* A long leg in units times its length in microseconds passes 64 bits. */
static int64_t share_of(int64_t whole, int64_t part, int64_t parts) {
    return (int64_t)((__int128)whole * part / parts);
}

route_point route_at(const route *path, int64_t elapsed_us) {
    assert(path->stop_count > 0 && path->round_us > 0);
    const int64_t remainder_us = elapsed_us % path->round_us;
    const int64_t now_us = remainder_us < 0 ? remainder_us + path->round_us : remainder_us;

    uint32_t next = 1;
    while (next < path->stop_count && path->stops[next].arrive_us <= now_us) {
        next++;
    }
    const route_stop *from = &path->stops[next - 1], *to = &path->stops[next % path->stop_count];
    const int64_t leg_x = to->x_units - from->x_units, leg_z = to->z_units - from->z_units;

    route_point point = {from->x_units, from->z_units, terrane_yaw_toward(leg_x, leg_z)};
    if (now_us > from->leave_us) {
        const int64_t leg_us = (next < path->stop_count ? to->arrive_us : path->round_us) - from->leave_us;
        point.x_units += share_of(leg_x, now_us - from->leave_us, leg_us);
        point.z_units += share_of(leg_z, now_us - from->leave_us, leg_us);
    }
    return point;
}
