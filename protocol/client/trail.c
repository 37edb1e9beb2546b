#include "client/trail.h"

#include <string.h>

#include "client/pace.h"
#include "support/integer.h"

#define MAX_GAP 10 /* The longest that the server leaves between two records, crowds aside. */
#define MAX_EXTRAPOLATION_US (5 * TERRANE_TICK_US)
#define LAG_SLEW_DIVISOR 2
#define SHARE_ONE 4096

trail trail_start(uint32_t snapshot_count) {
    return (trail){.last_snapshot = snapshot_count, .last_gap = MAX_GAP};
}

/* One tick's halt between two steps is an input that reached the server late, and is better not drawn. */
static bool ends_in_a_stutter(const trail *steps, terrane_position next) {
    const trail_mark *marks = steps->marks;
    return steps->count >= 3 && marks[0].tick == marks[1].tick + 1 &&
           terrane_position_equal(marks[0].at.position, marks[1].at.position) &&
           !terrane_position_equal(marks[1].at.position, marks[2].at.position) &&
           !terrane_position_equal(marks[0].at.position, next);
}

void trail_add(trail *steps, uint64_t tick, terrane_pose at) {
    if (steps->count > 0 && tick <= trail_last_tick(steps)) {
        return;
    }
    if (!ends_in_a_stutter(steps, at.position)) {
        memmove(steps->marks + 1, steps->marks, (TRAIL_MARKS - 1) * sizeof *steps->marks);
        steps->count += steps->count < TRAIL_MARKS;
    }
    steps->marks[0] = (trail_mark){tick, at};
}

static int64_t lag_us(const trail *steps, int64_t server_us) {
    const int64_t most_us = integer_max(server_us - steps->lag_since_us, 0) / LAG_SLEW_DIVISOR;
    return steps->lag_from_us + integer_clamp(steps->lag_to_us - steps->lag_from_us, -most_us, most_us);
}

/* One long gap is a record that went missing. Two are the rate at which it is sent. */
void trail_note_snapshot(trail *steps, uint64_t tick, uint32_t snapshot_count) {
    const int64_t gap = integer_clamp(snapshot_count - steps->last_snapshot, 1, MAX_GAP);
    steps->lag_from_us = lag_us(steps, pace_tick_us(tick));
    steps->lag_since_us = pace_tick_us(tick);
    steps->lag_to_us = (integer_min(gap, steps->last_gap) - 1) * TERRANE_TICK_US;
    steps->last_snapshot = snapshot_count;
    steps->last_gap = (uint32_t)gap;
}

uint64_t trail_last_tick(const trail *steps) {
    return steps->marks[0].tick;
}

terrane_pose trail_blend(terrane_pose from, terrane_pose to, int64_t part, int64_t whole) {
    const int64_t share = (int64_t)((double)part / (double)whole * SHARE_ONE);
    const terrane_vector step = terrane_position_subtract(to.position, from.position);
    const int16_t turn = (int16_t)(uint16_t)(to.rotation.yaw - from.rotation.yaw);
    to.position =
        terrane_position_add(from.position, (terrane_vector){step.x * share / SHARE_ONE, step.y * share / SHARE_ONE,
                                                             step.z * share / SHARE_ONE});
    to.rotation.yaw = (uint16_t)(from.rotation.yaw + turn * integer_min(share, SHARE_ONE) / SHARE_ONE);
    return to;
}

terrane_pose trail_pose(const trail *steps, int64_t server_us) {
    const int64_t when_us = integer_min(server_us - PACE_DELAY_TICKS * TERRANE_TICK_US - lag_us(steps, server_us),
                                        pace_tick_us(trail_last_tick(steps)) + MAX_EXTRAPOLATION_US);
    for (uint32_t i = 1; i < steps->count; i++) {
        const trail_mark *from = &steps->marks[i], *to = &steps->marks[i - 1];
        const int64_t from_us = pace_tick_us(from->tick), span_us = pace_tick_us(to->tick) - from_us;
        if (from_us <= when_us && span_us > 0) {
            return trail_blend(from->at, to->at, when_us - from_us, span_us);
        }
    }
    return steps->marks[steps->count - 1].at;
}
