#include "admin_queue.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#define UNREAD_MAX_BYTES (64 << 20)

void admin_queue_ask(admin_queue *queue, slice line, json_t **reply_out) {
    buffer_append(&queue->unsent, line.data, line.size);
    buffer_append(&queue->unsent, "\n", 1);
    array_push(&queue->askers, reply_out);
}

static void drop_front(buffer *bytes, size_t size) {
    bytes->size -= size;
    memmove(bytes->data, bytes->data + size, bytes->size);
}

static bool send_what_fits(admin_queue *queue) {
    if (queue->unsent.size == 0) {
        return true;
    }
    const ssize_t size = send(queue->socket, queue->unsent.data, queue->unsent.size, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (size > 0) {
        drop_front(&queue->unsent, (size_t)size);
    }
    return size > 0 || errno == EAGAIN;
}

static bool receive_what_came(admin_queue *queue) {
    while (queue->unread.size <= UNREAD_MAX_BYTES) {
        char chunk[16384];
        const ssize_t size = recv(queue->socket, chunk, sizeof chunk, MSG_DONTWAIT);
        if (size <= 0) {
            return size < 0 && errno == EAGAIN;
        }
        buffer_append(&queue->unread, chunk, (size_t)size);
    }
    return false;
}

static bool hand_out_replies(admin_queue *queue) {
    while (queue->askers.count > 0 && queue->unread.size > 0) {
        const uint8_t *end = memchr(queue->unread.data, '\n', queue->unread.size);
        if (!end) {
            break;
        }
        const size_t size = (size_t)(end + 1 - queue->unread.data);
        json_t *reply = json_loadb((const char *)queue->unread.data, size, 0, NULL);
        if (!reply) {
            return false;
        }
        drop_front(&queue->unread, size);
        *queue->askers.items[0] = reply;
        memmove(queue->askers.items, queue->askers.items + 1, --queue->askers.count * sizeof *queue->askers.items);
    }
    return true;
}

bool admin_queue_pump(admin_queue *queue, failure *why) {
    if (queue->askers.count == 0) {
        return true;
    }
    if (!send_what_fits(queue) || !receive_what_came(queue)) {
        return fail_with(why, "the admin socket closed, or sent more than %d MiB at once", UNREAD_MAX_BYTES >> 20);
    }
    return hand_out_replies(queue) || fail_with(why, "a reply on the admin socket is not JSON");
}

void admin_queue_free(admin_queue *queue) {
    buffer_free(&queue->unsent);
    buffer_free(&queue->unread);
    array_free(&queue->askers);
}
