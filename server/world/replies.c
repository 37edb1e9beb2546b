#include "replies.h"

#include <string.h>

void replies_add(reply_log *log, uint32_t request, bool ok, terrane_value result) {
    if (log->last.count == PLAYER_MAX_REQUESTS) {
        terrane_value_free(&log->last.items[0].result);
        memmove(log->last.items, log->last.items + 1, --log->last.count * sizeof(stored_reply));
    }
    array_push(&log->last, (stored_reply){request, ok, terrane_value_copy(result)});
}

const stored_reply *replies_find(const reply_log *log, uint32_t request) {
    for (size_t i = 0; i < log->last.count; i++) {
        if (log->last.items[i].request == request) {
            return &log->last.items[i];
        }
    }
    return NULL;
}

uint32_t replies_last_request(const reply_log *log) {
    return log->last.count > 0 ? log->last.items[log->last.count - 1].request : 0;
}

void replies_clear(reply_log *log) {
    for (size_t i = 0; i < log->last.count; i++) {
        terrane_value_free(&log->last.items[i].result);
    }
    array_free(&log->last);
}

void replies_pack(const reply_log *log, buffer *out) {
    pack_array(out, 1 + log->last.count);
    pack_integer(out, log->instance);
    for (size_t i = 0; i < log->last.count; i++) {
        pack_array(out, 3);
        pack_integer(out, log->last.items[i].request);
        pack_flag(out, log->last.items[i].ok);
        pack_value(out, log->last.items[i].result);
    }
}

bool replies_unpack(const msgpack_object *item, reply_log *log) {
    int64_t number;
    if (!unpack_integer(unpack_at(item, 0), 0, UINT32_MAX, &number)) {
        return false;
    }
    log->instance = (uint32_t)number;
    for (size_t i = 1; unpack_at(item, i) != NULL; i++) {
        const msgpack_object *entry = unpack_at(item, i);
        bool ok;
        terrane_value result;
        if (!unpack_integer(unpack_at(entry, 0), 0, UINT32_MAX, &number) || !unpack_flag(unpack_at(entry, 1), &ok) ||
            !unpack_value(unpack_at(entry, 2), &result)) {
            return false;
        }
        replies_add(log, (uint32_t)number, ok, result);
        terrane_value_free(&result);
    }
    return true;
}
