/* The checks on what time did at home while nobody was there. Each holds at every look that was taken: the server's
 * word on the unloaded cell, the client's view at the return, and its view after the restart. */
#include <inttypes.h>

#include "expected.h"
#include "judge.h"
#include "process.h"

#define MOVER_PRECISION_UNITS (TERRANE_UNITS_PER_M / 64) /* A mover travels to 1/128 m on each axis. */
#define MOVER_MAX_AGE_US US_PER_S                        /* A far one is not sent on every tick. */

typedef bool sighting_test(const journal *notes, const subject *watched, look when);

/* The look to quote: the first that was wrong, or else the one at home. */
static bool holds_at_every_look(const journal *notes, const subject *watched, sighting_test *test, look *quoted_out) {
    for (look when = 0; when < LOOKS; when++) {
        if (watched->seen[when].taken && !test(notes, watched, when)) {
            *quoted_out = when;
            return false;
        }
    }
    *quoted_out = LOOK_HOME;
    return true;
}

static const char *look_name(look when) {
    static const char *const names[LOOKS] = {"while unloaded", "at the return", "after the restart"};
    return names[when];
}

static int64_t elapsed_us(const subject *watched, look when) {
    return watched->seen[when].time_us - watched->set.to_us;
}

static double elapsed_s(const subject *watched, look when) {
    return (double)elapsed_us(watched, when) / (double)US_PER_S;
}

static bool crop_is_right(const journal *notes, const subject *crop, look when) {
    (void)notes;
    return crop->seen[when].value > 0 && crop->seen[when].value == expected_growth(elapsed_us(crop, when));
}

static bool camp_is_right(const journal *notes, const subject *camp, look when) {
    (void)notes;
    return camp->seen[when].present && camp->seen[when].value < WALK_CAMP_RESOURCES &&
           camp->seen[when].value == (double)expected_resources(WALK_CAMP_RESOURCES, elapsed_us(camp, when));
}

static bool enemy_is_back(const journal *notes, const subject *enemy, look when) {
    (void)notes;
    return enemy->at_start.present && enemy->at_start.value == 0 && enemy->seen[when].value == 1 &&
           expected_ending_allows(enemy->set, ENEMY_RETURN_US, enemy->seen[when].time_us, true);
}

static bool corpse_is_gone(const journal *notes, const subject *corpse, look when) {
    (void)notes;
    return corpse->at_start.present && !corpse->seen[when].present &&
           expected_ending_allows(corpse->set, CORPSE_LIFETIME_US, corpse->seen[when].time_us, true);
}

/* The server's word is exact. A client sees the merchant only nearby, and as precisely as a mover is sent. */
static bool merchant_is_right(const journal *notes, const subject *merchant, look when) {
    const sighting *seen = &merchant->seen[when];
    const spot expected = expected_on_route(&notes->route, seen->time_us);
    if (when == LOOK_AWAY) {
        return seen->present && spot_equal(spot_of(seen->position), expected);
    }
    const int64_t age_us = notes->own_server ? 0 : MOVER_MAX_AGE_US;
    const int64_t lag_units = spot_distance_units(expected, expected_on_route(&notes->route, seen->time_us - age_us));
    if (!seen->present) {
        return spot_distance_units(expected, spot_of(notes->trail.home)) + lag_units >
               notes->trail.near_radius_m * TERRANE_UNITS_PER_M;
    }
    return spot_distance_units(spot_of(seen->position), expected) <= MOVER_PRECISION_UNITS + lag_units;
}

static void judge_merchant(const journal *notes, report *out) {
    const subject *merchant = &notes->subjects[SUBJECT_MERCHANT];
    look when;
    const bool ok = holds_at_every_look(notes, merchant, merchant_is_right, &when);
    const sighting *seen = &merchant->seen[ok ? LOOK_AWAY : when];
    const spot found = spot_of(seen->position), expected = expected_on_route(&notes->route, seen->time_us);
    report_check(out, "merchant_travelled", ok && !spot_equal(found, spot_of(merchant->at_start.position)),
                 "%.0f m on, at %.5f, %.5f %s; expected %.5f, %.5f; %s the client's view at the return",
                 units_as_m(spot_distance_units(found, spot_of(merchant->at_start.position))), units_as_m(found.x),
                 units_as_m(found.z), look_name(ok ? LOOK_AWAY : when), units_as_m(expected.x), units_as_m(expected.z),
                 merchant->seen[LOOK_HOME].present ? "in" : "out of");
}

void judge_time(const journal *notes, report *out) {
    const subject *crop = &notes->subjects[SUBJECT_CROP], *camp = &notes->subjects[SUBJECT_CAMP];
    const subject *enemy = &notes->subjects[SUBJECT_ENEMY], *corpse = &notes->subjects[SUBJECT_CORPSE];
    look when;
    out->heading = "e. Time in unloaded cells";

    bool ok = holds_at_every_look(notes, crop, crop_is_right, &when);
    report_check(out, "crop_grew", ok, "from 0 to %.9f in %.2f s, %s; expected %.9f", crop->seen[when].value,
                 elapsed_s(crop, when), look_name(when), expected_growth(elapsed_us(crop, when)));

    ok = holds_at_every_look(notes, camp, camp_is_right, &when);
    report_check(out, "camp_drained", ok, "from %d to %.0f in %.2f s, %s; expected %" PRId64, WALK_CAMP_RESOURCES,
                 camp->seen[when].value, elapsed_s(camp, when), look_name(when),
                 expected_resources(WALK_CAMP_RESOURCES, elapsed_us(camp, when)));

    ok = holds_at_every_look(notes, enemy, enemy_is_back, &when);
    report_check(out, "enemy_returned", ok, "%s when the walker left, and %s %.2f s later, %s",
                 enemy->at_start.value == 0 ? "dead" : "alive", enemy->seen[when].value == 1 ? "alive" : "not alive",
                 elapsed_s(enemy, when), look_name(when));

    judge_merchant(notes, out);

    ok = holds_at_every_look(notes, corpse, corpse_is_gone, &when);
    report_check(out, "corpse_expired", ok, "%s after the kill, and %s %.2f s later, %s",
                 corpse->at_start.present ? "there" : "not there", corpse->seen[when].present ? "still there" : "gone",
                 elapsed_s(corpse, when), look_name(when));
}
