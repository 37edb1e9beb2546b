/* The world's things as JSON. Each call returns a new reference. */
#ifndef DESCRIBE_H
#define DESCRIBE_H

#include <jansson.h>

#include "txn.h"
#include "value_json.h"

json_t *describe_id(terrane_id id);
json_t *describe_wall_time(int64_t wall_ms); /* As 2026-01-31T18:05:00.250Z. */
json_t *describe_seconds(int64_t time_us);
json_t *describe_position(terrane_position position);
json_t *describe_rotation(terrane_rotation rotation);
json_t *describe_value(terrane_value value);
json_t *describe_prop(const prop *declared, terrane_value value);
json_t *describe_props(const txn *tx, const object *thing);
json_t *describe_timers(const object *thing);
json_t *describe_timer(const object_timer *timer);
json_t *describe_route(const object *traveller);
json_t *describe_object(txn *tx, const object *thing, pose at); /* `at` comes from txn_pose. */

#endif
