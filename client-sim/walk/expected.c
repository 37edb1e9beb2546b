#include "expected.h"

#define CROP_RIPE_US INT64_C(3600000000)
#define CAMP_PERIOD_US INT64_C(5000000)

double expected_growth(int64_t elapsed_us) {
    return elapsed_us < CROP_RIPE_US ? (double)elapsed_us / (double)CROP_RIPE_US : 1;
}

int64_t expected_resources(int64_t start, int64_t elapsed_us) {
    const int64_t left = start - elapsed_us / CAMP_PERIOD_US;
    return left > 0 ? left : 0;
}

/* Rounded toward `from`. */
static int64_t part_way(int64_t from, int64_t to, int64_t elapsed_us, int64_t duration_us) {
    return from + (int64_t)((__int128_t)(to - from) * elapsed_us / duration_us);
}

spot expected_on_route(const route_notes *route, int64_t time_us) {
    const int64_t elapsed_us = time_us - route->set_out_us;
    const int64_t phase_us = elapsed_us - terrane_floor_div(elapsed_us, route->round_us) * route->round_us;
    size_t last = 0;
    while (last + 1 < route->stop_count && route->stops[last + 1].arrive_us <= phase_us) {
        last++;
    }
    const route_stop_notes *from = &route->stops[last], *to = &route->stops[(last + 1) % route->stop_count];
    if (phase_us <= from->leave_us) {
        return (spot){from->x_units, from->z_units};
    }
    const int64_t leg_us = (last + 1 < route->stop_count ? to->arrive_us : route->round_us) - from->leave_us;
    return (spot){part_way(from->x_units, to->x_units, phase_us - from->leave_us, leg_us),
                  part_way(from->z_units, to->z_units, phase_us - from->leave_us, leg_us)};
}

bool expected_ending_allows(time_span began, int64_t duration_us, int64_t time_us, bool over) {
    return over ? time_us >= began.from_us + duration_us : time_us < began.to_us + duration_us;
}
