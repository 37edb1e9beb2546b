/* What the default world's timed kinds should be at a given time. Worked out here from their documented behaviour,
 * with none of the server's or the client library's code. */
#ifndef EXPECTED_H
#define EXPECTED_H

#include "itinerary.h"
#include "journal.h"

#define ENEMY_RETURN_US INT64_C(600000000)
#define CORPSE_LIFETIME_US INT64_C(300000000)

double expected_growth(int64_t elapsed_us);
int64_t expected_resources(int64_t start, int64_t elapsed_us);
spot expected_on_route(const route_notes *route, int64_t time_us);

/* Whether something that began within `began` and lasts `duration_us` may be `over` at `time_us`. Both answers pass
 * only for as long as `began` is wide, which is never while time stands still. */
bool expected_ending_allows(time_span began, int64_t duration_us, int64_t time_us, bool over);

#endif
