#include "admin_view.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RATE_LAG_US 2000000

static double amount(terrane_value value) {
    return value.type == TERRANE_INTEGER ? (double)value.as.integer : value.as.number;
}

static bool values_agree(terrane_value seen, const json_t *truth);

static bool items_agree(terrane_value seen, const json_t *truth) {
    const bool is_list = seen.type == TERRANE_LIST;
    bool agree = seen.count == (is_list ? json_array_size(truth) : json_object_size(truth));
    for (size_t i = 0; agree && i < seen.count; i++) {
        agree = is_list ? values_agree(seen.as.items[i], json_array_get(truth, i))
                        : values_agree(seen.as.items[2 * i + 1], json_object_get(truth, seen.as.items[2 * i].as.text));
    }
    return agree;
}

static bool values_agree(terrane_value seen, const json_t *truth) {
    switch (seen.type) {
    case TERRANE_NIL:
        return json_is_null(truth);
    case TERRANE_FLAG:
        return seen.as.flag ? json_is_true(truth) : json_is_false(truth);
    case TERRANE_INTEGER:
        return json_is_string(truth) ? seen.as.integer == strtoll(json_string_value(truth), NULL, 10)
                                     : json_is_integer(truth) && seen.as.integer == json_integer_value(truth);
    case TERRANE_NUMBER:
        return json_is_number(truth) && seen.as.number == json_number_value(truth);
    case TERRANE_TEXT:
        return json_is_string(truth) && strcmp(seen.as.text, json_string_value(truth)) == 0;
    default:
        return items_agree(seen, truth);
    }
}

static bool prop_agrees(const terrane_client *client, const terrane_object *seen, const terrane_prop *declared,
                        const json_t *truth) {
    const terrane_value value = terrane_client_prop(client, seen, declared->name);
    const terrane_rate *rate = &declared->rate;
    if (declared->restricted && value.type == TERRANE_NIL && seen->id != terrane_client_player(client).id) {
        return true;
    }
    if (rate->period_us == 0) {
        return values_agree(value, truth);
    }
    const double steps = (double)RATE_LAG_US / (double)rate->period_us + (value.type == TERRANE_INTEGER);
    return fabs(amount(value) - json_number_value(truth)) <= fabs(amount(rate->step)) * steps;
}

static bool pose_agrees(const terrane_object *seen, const json_t *truth) {
    const uint16_t angles[] = {seen->rotation.yaw, seen->rotation.pitch, seen->rotation.roll};
    double metres[3];
    terrane_position_metres(seen->position, metres);
    bool agree = !seen->moving;
    for (size_t axis = 0; axis < 3; axis++) {
        const double degrees = json_number_value(json_array_get(json_object_get(truth, "rot"), axis));
        agree &= metres[axis] == json_number_value(json_array_get(json_object_get(truth, "pos"), axis)) &&
                 angles[axis] == terrane_angle_from_degrees(degrees);
    }
    return agree;
}

/* What is wrong with it, or NULL. */
static const char *object_fault(const terrane_client *client, const terrane_object *seen, const json_t *truth) {
    if (seen == NULL) {
        return "presence";
    }
    if (!values_agree(terrane_text(seen->kind->name), json_object_get(truth, "kind"))) {
        return "kind";
    }
    for (uint32_t i = 0; i < seen->kind->prop_count; i++) {
        const terrane_prop *declared = &seen->kind->props[i];
        if (!prop_agrees(client, seen, declared, json_object_get(json_object_get(truth, "props"), declared->name))) {
            return declared->name;
        }
    }
    return pose_agrees(seen, truth) ? NULL : "pose";
}

view_difference admin_view_compare(server_process *server, const terrane_client *client) {
    view_difference found = {0};
    if (terrane_client_missing_tiles(client) > 0) {
        return (view_difference){"tiles are missing"};
    }
    size_t cursor = 0, count = 0;
    for (const terrane_ground *ground; (ground = terrane_client_next_ground(client, &cursor)) != NULL;) {
        if (ground->tile.level > 0) {
            continue;
        }
        const json_t *cell =
            json_object_get(server_ask(server, "cell %d %d", ground->tile.x, ground->tile.z), "objects");
        for (size_t i = 0; i < json_array_size(cell); i++, count++) {
            const json_t *truth = json_array_get(cell, i);
            const terrane_id id = strtoull(json_string_value(json_object_get(truth, "id")), NULL, 10);
            const char *fault = object_fault(client, terrane_client_object(client, id), truth);
            if (fault != NULL) {
                snprintf(found.text, sizeof(found.text), "the %s of %s %" PRIu64, fault,
                         json_string_value(json_object_get(truth, "kind")), id);
                return found;
            }
        }
    }
    if (count != terrane_client_object_count(client)) {
        snprintf(found.text, sizeof(found.text), "%zu objects for %zu", terrane_client_object_count(client), count);
    }
    return found;
}
