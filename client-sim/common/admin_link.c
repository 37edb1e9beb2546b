#include "admin_link.h"

#include <assert.h>
#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "process.h"
#include "support/bytes.h"

#define COMMAND_MAX_BYTES 512
#define REPLY_MAX_BYTES (64 << 20)
#define REPLY_TIMEOUT_S 30
#define WAITING_PERIOD_MS 2

bool admin_link_open(admin_link *link, const char *path, failure *why) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    link->socket = -1;
    if (strlen(path) >= sizeof address.sun_path) {
        return fail_with(why, "the admin socket's path is longer than %zu bytes: %s", sizeof address.sun_path - 1,
                         path);
    }
    memcpy(address.sun_path, path, strlen(path));
    link->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (link->socket < 0 || connect(link->socket, (const struct sockaddr *)&address, sizeof address) != 0) {
        fail_with(why, "no server answers on the admin socket %s: %s", path, strerror(errno));
        admin_link_close(link);
        return false;
    }
    return true;
}

void admin_link_close(admin_link *link) {
    if (link->socket >= 0) {
        close(link->socket);
    }
    link->socket = -1;
}

static bool receive_line(admin_link *link, const char *command, buffer *line, failure *why) {
    const int64_t deadline_us = process_now_us() + REPLY_TIMEOUT_S * US_PER_S;
    while (line->size == 0 || line->data[line->size - 1] != '\n') {
        if (process_now_us() > deadline_us || line->size > REPLY_MAX_BYTES) {
            return fail_with(why, "the server did not answer '%s' within %d s and %d MiB", command, REPLY_TIMEOUT_S,
                             REPLY_MAX_BYTES >> 20);
        }
        if (poll(&(struct pollfd){.fd = link->socket, .events = POLLIN}, 1, WAITING_PERIOD_MS) > 0) {
            char chunk[4096];
            const ssize_t size = recv(link->socket, chunk, sizeof chunk, 0);
            if (size <= 0) {
                return fail_with(why, "the server closed its admin socket during '%s'", command);
            }
            buffer_append(line, chunk, (size_t)size);
        } else if (link->waiting) {
            link->waiting(link->context);
        }
    }
    return true;
}

static json_t *parse_reply(const buffer *line, const char *command, failure *why) {
    json_t *reply = json_loadb((const char *)line->data, line->size, 0, NULL);
    if (json_is_true(json_object_get(reply, "ok"))) {
        return reply;
    }
    const char *error = json_string_value(json_object_get(reply, "error"));
    fail_with(why, "the server refused '%s': %s", command, error ? error : "its reply is not Terrane's JSON");
    json_decref(reply);
    return NULL;
}

json_t *admin_link_ask(admin_link *link, failure *why, const char *format, ...) {
    char command[COMMAND_MAX_BYTES];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    assert(length > 0 && length < COMMAND_MAX_BYTES);

    command[length] = '\n';
    const bool sent = send(link->socket, command, (size_t)length + 1, MSG_NOSIGNAL) == length + 1;
    command[length] = '\0';
    if (!sent) {
        fail_with(why, "the server closed its admin socket before '%s'", command);
        return NULL;
    }
    buffer line = {0};
    json_t *reply = receive_line(link, command, &line, why) ? parse_reply(&line, command, why) : NULL;
    buffer_free(&line);
    return reply;
}

int64_t reply_integer(const json_t *reply, const char *key) {
    return json_integer_value(json_object_get(reply, key));
}

int64_t reply_time_us(const json_t *reply, const char *key) {
    return llround(json_number_value(json_object_get(reply, key)) * (double)US_PER_S);
}

terrane_id reply_id(const json_t *object) {
    const char *id = json_string_value(json_object_get(object, "id"));
    return id ? strtoull(id, NULL, 10) : 0;
}

terrane_position reply_position(const json_t *object, const char *key) {
    double metres[3];
    for (size_t axis = 0; axis < 3; axis++) {
        metres[axis] = json_number_value(json_array_get(json_object_get(object, key), axis));
    }
    terrane_position position = {0};
    terrane_position_from_metres(metres, &position);
    return position;
}
