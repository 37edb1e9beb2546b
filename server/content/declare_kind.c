/* kind(), apart from its props. */
#include "declare.h"

#include <ctype.h>
#include <string.h>

#define MIN_ROUTE_SPEED_M_PER_S 0.01

bool declare_check_name(field blamed, const char *name) {
    const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
    return (isalpha((unsigned char)name[0]) && name[length] == '\0' && length <= NAME_MAX_BYTES) ||
           field_blame(blamed, "a name starts with a letter, and has at most %d letters, digits, '_' and '-'",
                       NAME_MAX_BYTES);
}

/* Rounded up, so that the speed is never exceeded. */
static int64_t leg_us(const route_stop *from, const route_stop *to, int64_t speed_units_per_s) {
    const terrane_vector leg = {to->x_units - from->x_units, 0, to->z_units - from->z_units};
    int64_t length = terrane_vector_length(leg);
    length += !terrane_vector_within(leg, length);
    return (length * 1000000 + speed_units_per_s - 1) / speed_units_per_s;
}

/* Its times count from its arrival. */
static route_stop declare_stop(field table) {
    route_stop stop = {0};
    field_record(table, FIELD_NAMES("x", "z", "wait"));
    stop.x_units = field_units(field_get(&table, "x"), -ROUTE_MAX_REACH_M, ROUTE_MAX_REACH_M, 0);
    stop.z_units = field_units(field_get(&table, "z"), -ROUTE_MAX_REACH_M, ROUTE_MAX_REACH_M, 0);
    stop.leave_us = field_duration_us(field_get(&table, "wait"), 0);
    return stop;
}

static void widen_reach(content_settings *settings, int64_t offset_units) {
    if (llabs(offset_units) > settings->route_reach_units) {
        settings->route_reach_units = llabs(offset_units);
    }
}

static const route *declare_route(content *base, field table) {
    if (!field_record(table, FIELD_NAMES("speed", "stops"))) {
        return NULL;
    }
    const size_t mistakes_before = table.world->mistake_count;
    const field list = field_get(&table, "stops");
    field_require(list);
    route *path = pool_zeroed(&base->memory, 1, sizeof *path);
    path->speed_units_per_s =
        field_units(field_get(&table, "speed"), MIN_ROUTE_SPEED_M_PER_S, TERRANE_MAX_SPEED_M_PER_S, 1.5);
    path->stop_count = field_list(list, 2, ROUTE_MAX_STOPS);
    route_stop *stops = pool_zeroed(&base->memory, path->stop_count, sizeof *stops);
    path->stops = stops;
    for (uint32_t i = 0; i < path->stop_count; i++) {
        stops[i] = declare_stop(field_entry(&list, i));
        widen_reach(&base->settings, stops[i].x_units);
        widen_reach(&base->settings, stops[i].z_units);
    }
    for (uint32_t i = 0; i < path->stop_count; i++) {
        stops[i].arrive_us = path->round_us;
        stops[i].leave_us += stops[i].arrive_us;
        path->round_us =
            stops[i].leave_us + leg_us(&stops[i], &stops[(i + 1) % path->stop_count], path->speed_units_per_s);
    }
    if (path->round_us == 0 && table.world->mistake_count == mistakes_before) {
        field_blame(list, "are all in one place; a route must lead somewhere");
    }
    return path;
}

kind declare_kind(content *base, field table) {
    const char *name = table.call->name;
    const bool is_player = strcmp(name, PLAYER_KIND) == 0;
    if (declare_check_name(table, name) && strcmp(name, "any") == 0) {
        field_blame(table, "'any' stands for every kind in a search; choose another name");
    }
    field_record(table, FIELD_NAMES("props", "lifetime", "body", "colliders", "think", "area", "route", "far", "was"));
    kind declared = {.name = pool_text(&base->memory, name)};
    declared.former_names = declare_former_names(base, field_get(&table, "was"));
    declare_props(base, field_get(&table, "props"), &declared);
    declared.lifetime_us = field_duration_us(field_get(&table, "lifetime"), 0.001);
    declared.route = declare_route(base, field_get(&table, "route"));
    declared.area_units = (int32_t)field_units(field_get(&table, "area"), 0, KIND_MAX_REACH_M, 0);
    declared.think_ticks = declare_think_ticks(field_get(&table, "think"));
    declare_colliders(base, field_get(&table, "colliders"), &declared);
    const field body = field_get(&table, "body");
    declared.body = is_player || field_given(body) ? declare_body(base, body, &declared) : NULL;
    declared.far = declare_far(base, field_get(&table, "far"), &declared);
    if (declared.route && field_given(body)) {
        field_blame(body, "is not for a traveller, which keeps to its route; remove one of the two");
    }
    if (is_player && (declared.route || declared.lifetime_us > 0)) {
        field_blame(field_get(&table, declared.route ? "route" : "lifetime"), "players cannot have one; remove it");
    }
    return declared;
}
