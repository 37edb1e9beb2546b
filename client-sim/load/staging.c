#include "staging.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "admin_queue.h"
#include "client/probe.h"
#include "process.h"

#define LOGINS_AT_ONCE 50
#define STALL_PATIENCE_US (60 * US_PER_S)
#define QUIET_US US_PER_S

/* Commands that are sent ahead, since each would otherwise wait for a tick. */
typedef struct {
    herd *group;
    admin_queue queue;
    json_t **replies;
    size_t asked;
} orders;

static orders open_orders(herd *group, size_t most) {
    return (orders){group, {.socket = group->server->admin.socket}, memory_zeroed(most + 1, sizeof(json_t *)), 0};
}

__attribute__((format(printf, 2, 3))) static void order(orders *list, const char *format, ...) {
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    const int size = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    admin_queue_ask(&list->queue, (slice){(const uint8_t *)line, (size_t)size}, &list->replies[list->asked++]);
}

static bool keep_playing(orders *list) {
    herd_step(list->group);
    return admin_queue_pump(&list->queue, list->group->why) && !has_failed(list->group->why);
}

/* Waits for the replies, and adds the ids of the objects in them to `ids_out` unless that is NULL. */
static bool close_orders(orders *list, id_list *ids_out) {
    while (list->queue.askers.count > 0 && keep_playing(list)) {
    }
    for (size_t i = 0; i < list->asked; i++) {
        const char *error = json_string_value(json_object_get(list->replies[i], "error"));
        const terrane_id id = reply_id(json_object_get(list->replies[i], "object"));
        if (error != NULL) {
            fail_with(list->group->why, "the server refused a command of the scenario: %s", error);
        } else if (ids_out != NULL && id != 0) {
            array_push(ids_out, id);
        }
        json_decref(list->replies[i]);
    }
    free(list->replies);
    admin_queue_free(&list->queue);
    return !has_failed(list->group->why);
}

static void place_bot(orders *list, size_t index) {
    herd *group = list->group;
    const char *account = group->bots[index].account;
    if (!group->plan->roams) {
        const double x_m = herd_random_coordinate_m(group);
        order(list, "teleport %s %.2f ground %.2f", account, x_m, herd_random_coordinate_m(group));
        return;
    }
    const size_t per_row = (size_t)ceil(sqrt((double)group->count)), row = index / per_row;
    const double apart_m = group->side_m / (double)per_row;
    order(list, "teleport %s %.2f ground %.2f", account, (double)(index % per_row) * apart_m, (double)row * apart_m);
    order(list, "speed %s %d ghost", account, ROAM_M_PER_S);
}

/* A few at a time, or they would be a crowd at the spawn point first. */
static bool place_bots(herd *group, progress *meter) {
    orders list = open_orders(group, 2 * group->count);
    for (size_t placed = 0; placed < group->count && keep_playing(&list);) {
        for (; placed < group->dialled && group->bots[placed].has_played; placed++) {
            place_bot(&list, placed);
        }
        herd_dial(group, placed + LOGINS_AT_ONCE - (size_t)fmin((double)list.queue.askers.count, LOGINS_AT_ONCE));
        progress_show(meter, (double)placed, (double)group->count, "bots placed");
    }
    return close_orders(&list, NULL);
}

static bool place_npcs(herd *group, id_list *npcs_out) {
    const size_t count = group->count * group->plan->npcs_per_bot;
    orders list = open_orders(group, count);
    for (size_t i = 0; i < count; i++) {
        const double x_m = herd_random_coordinate_m(group);
        order(&list, "spawn critter %.2f ground %.2f", x_m, herd_random_coordinate_m(group));
    }
    return close_orders(&list, npcs_out);
}

static bool await_tiles(herd *group) {
    uint64_t tile_bytes = 0;
    for (int64_t last_us = process_now_us(); !has_failed(group->why); herd_step(group)) {
        uint64_t so_far = 0;
        bool are_whole = true;
        for (size_t i = 0; i < group->count; i++) {
            so_far += probe_tile_bytes(group->bots[i].client);
            are_whole &= !group->bots[i].keeps_mirror || terrane_client_missing_tiles(group->bots[i].client) == 0;
        }
        last_us = so_far != tile_bytes ? process_now_us() : last_us;
        tile_bytes = so_far;
        if (are_whole && process_now_us() > last_us + QUIET_US) {
            return true;
        }
        if (process_now_us() > last_us + STALL_PATIENCE_US) {
            fail_with(group->why, "the server stopped sending tiles before the bots had them all");
        }
    }
    return false;
}

bool staging_set(herd *group, progress *meter, id_list *npcs_out) {
    if (!place_bots(group, meter)) {
        return false;
    }
    progress_note(meter, "%zu bots are in; waiting for their tiles", group->count);
    return await_tiles(group) && place_npcs(group, npcs_out);
}

bool staging_clear(herd *group, const id_list *npcs) {
    orders list = open_orders(group, npcs->count + group->count);
    for (size_t i = 0; i < npcs->count; i++) {
        order(&list, "destroy %" PRIu64, npcs->items[i]);
    }
    for (size_t i = 0; i < group->count; i++) {
        if (group->bots[i].crate != 0) {
            order(&list, "destroy %" PRIu64, group->bots[i].crate);
        }
    }
    return close_orders(&list, NULL);
}
