#include "client/requests.h"

#include <string.h>

#include "support/memory.h"

/* The server keeps only its latest replies, so the limit is on the span of the numbers and not just on their count. */
static bool has_room(const request_list *requests) {
    return requests->count == 0 || requests->last_number + 1 - requests->items[0].number < TERRANE_MAX_PENDING_REQUESTS;
}

static bool offset_is_normal(int32_t offset_units) {
    return 0 <= offset_units && offset_units < TERRANE_CELL_UNITS;
}

static terrane_status check_action(const terrane_action *action) {
    const size_t name_size = action->name == NULL ? 0 : strlen(action->name);
    if (name_size == 0 || name_size > TERRANE_MAX_NAME_BYTES || !value_is_sound(terrane_text(action->name)) ||
        action->target > INT64_MAX || !value_is_sound(action->arguments) ||
        !memory_is_zero(action->reserved, sizeof action->reserved)) {
        return TERRANE_ERR_INVALID;
    }
    if (!action->has_pose) {
        return TERRANE_OK;
    }
    const terrane_int3 offset = action->position.offset;
    if (!offset_is_normal(offset.x) || !offset_is_normal(offset.y) || !offset_is_normal(offset.z)) {
        return TERRANE_ERR_INVALID;
    }
    return terrane_position_in_world(action->position) ? TERRANE_OK : TERRANE_ERR_RANGE;
}

terrane_status requests_add(request_list *requests, const terrane_action *action, int64_t view_time) {
    const terrane_status status = check_action(action);
    if (status != TERRANE_OK) {
        return status;
    }
    if (!has_room(requests)) {
        return TERRANE_ERR_BUSY;
    }
    wire_act act = {
        .request = requests->last_number + 1,
        .target = action->target,
        .has_pose = action->has_pose,
        .position = action->position,
        .rotation = action->rotation,
        .arguments = action->arguments,
        .view_time = view_time,
    };
    memcpy(act.name, action->name, strlen(action->name) + 1);
    buffer message = {0};
    wire_encode_act(&message, &act);
    if (message.size > WIRE_MAX_CLIENT_BYTES) {
        buffer_free(&message);
        return TERRANE_ERR_RANGE;
    }
    requests->last_number = act.request;
    requests->items[requests->count++] = (open_request){act.request, message};
    return TERRANE_OK;
}

bool requests_remove(request_list *requests, uint32_t number) {
    for (size_t i = 0; i < requests->count; i++) {
        if (requests->items[i].number == number) {
            buffer_free(&requests->items[i].message);
            requests->count--;
            memmove(requests->items + i, requests->items + i + 1, (requests->count - i) * sizeof *requests->items);
            return true;
        }
    }
    return false;
}

void requests_free(request_list *requests) {
    while (requests->count > 0) {
        buffer_free(&requests->items[--requests->count].message);
    }
}
