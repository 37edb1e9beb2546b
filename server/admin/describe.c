#include "describe.h"

#include <inttypes.h>
#include <time.h>

#include "json_line.h"

#define WORK_PER_OBJECT 4 /* So that a wide search leaves time in each tick for the players. */

json_t *describe_id(terrane_id id) {
    return json_sprintf("%" PRIu64, id);
}

json_t *describe_wall_time(int64_t wall_ms) {
    struct tm parts = {0};
    char text[48] = "";
    gmtime_r(&(time_t){wall_ms / 1000}, &parts);
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &parts);
    return json_sprintf("%s.%03dZ", text, (int)(wall_ms % 1000));
}

json_t *describe_seconds(int64_t time_us) {
    return json_real((double)time_us / 1e6);
}

json_t *describe_position(terrane_position position) {
    double metres[3];
    terrane_position_metres(position, metres);
    return json_pack("[fff]", metres[0], metres[1], metres[2]);
}

json_t *describe_rotation(terrane_rotation rotation) {
    return json_pack("[fff]", terrane_angle_degrees(rotation.yaw), terrane_angle_degrees(rotation.pitch),
                     terrane_angle_degrees(rotation.roll));
}

static json_t *describe_integer(int64_t integer) {
    const bool exact = integer >= -JSON_MAX_EXACT_INTEGER && integer <= JSON_MAX_EXACT_INTEGER;
    return exact ? json_integer(integer) : json_sprintf("%" PRId64, integer);
}

static json_t *describe_list(terrane_value list) {
    json_t *items = json_array();
    for (size_t i = 0; i < list.count; i++) {
        json_array_append_new(items, describe_value(list.as.items[i]));
    }
    return items;
}

static json_t *describe_map(terrane_value map) {
    json_t *pairs = json_object();
    for (size_t i = 0; i < map.count; i++) {
        json_object_set_new(pairs, map.as.items[2 * i].as.text, describe_value(map.as.items[2 * i + 1]));
    }
    return pairs;
}

json_t *describe_value(terrane_value value) {
    switch (value.type) {
    case TERRANE_FLAG:
        return json_boolean(value.as.flag);
    case TERRANE_INTEGER:
        return describe_integer(value.as.integer);
    case TERRANE_NUMBER:
        return json_real(value.as.number);
    case TERRANE_TEXT:
        return json_line_text(value.as.text);
    case TERRANE_LIST:
        return describe_list(value);
    case TERRANE_MAP:
        return describe_map(value);
    case TERRANE_NIL:
        break;
    }
    return json_null();
}

json_t *describe_timer(const object_timer *timer) {
    return json_pack("{so so sb so}", "name", json_line_text(timer->name), "due_s", describe_seconds(timer->due_us),
                     "parked", timer->parked, "data", describe_value(timer->data));
}

json_t *describe_prop(const prop *declared, terrane_value value) {
    const bool is_id = declared->type == PROP_ID && value.type == TERRANE_INTEGER;
    return is_id ? describe_id((terrane_id)value.as.integer) : describe_value(value);
}

json_t *describe_props(const txn *tx, const object *thing) {
    const kind *of = object_kind(thing);
    json_t *props = json_object();
    for (const prop *declared = of->props; declared < of->props + of->prop_count; declared++) {
        json_object_set_new(props, declared->name, describe_prop(declared, txn_get(tx, thing, declared)));
    }
    return props;
}

json_t *describe_timers(const object *thing) {
    size_t count;
    const object_timer *timers = object_timers(thing, &count);
    json_t *rows = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(rows, describe_timer(&timers[i]));
    }
    return rows;
}

json_t *describe_route(const object *traveller) {
    const route *path = object_kind(traveller)->route;
    int64_t set_out_us;
    const terrane_position home = object_route_start(traveller, &set_out_us);
    json_t *stops = json_array();
    for (const route_stop *stop = path->stops; stop < path->stops + path->stop_count; stop++) {
        double metres[3];
        terrane_position_metres(terrane_position_add(home, (terrane_vector){stop->x_units, 0, stop->z_units}), metres);
        json_array_append_new(stops, json_pack("{sf sf so so}", "x", metres[0], "z", metres[2], "arrive_s",
                                               describe_seconds(stop->arrive_us), "leave_s",
                                               describe_seconds(stop->leave_us)));
    }
    return json_pack("{so so so}", "set_out_s", describe_seconds(set_out_us), "round_s",
                     describe_seconds(path->round_us), "stops", stops);
}

json_t *describe_object(txn *tx, const object *thing, pose at) {
    txn_charge(tx, WORK_PER_OBJECT);
    json_t *out = json_object();
    json_object_set_new(out, "id", describe_id(object_id(thing)));
    json_object_set_new(out, "kind", json_line_text(object_kind(thing)->name));
    if (object_name(thing)) {
        json_object_set_new(out, "name", json_line_text(object_name(thing)));
    }
    if (id_source_of(object_id(thing)) == ID_PLAYER) {
        json_object_set_new(out, "online", json_boolean(object_is_online(thing)));
    }
    if (object_parent(thing).id != 0) {
        json_object_set_new(out, "parent", describe_id(object_parent(thing).id));
    }
    json_object_set_new(out, "pos", describe_position(at.position));
    json_object_set_new(out, "rot", describe_rotation(at.rotation));
    json_object_set_new(out, "scale", json_real((double)object_scale(thing) / SCALE_ONE));
    json_object_set_new(out, "props", describe_props(tx, thing));
    json_object_set_new(out, "timers", describe_timers(thing));
    return out;
}
