#include "exchange.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "json_line.h"
#include "socket_file.h"

#define READ_BYTES 65536

static int connect_to(const char *path, problem *why) {
    struct sockaddr_un address;
    if (!socket_file_address(path, &address, why)) {
        return -1;
    }
    const int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (fd >= 0 && connect(fd, (const struct sockaddr *)&address, sizeof address) == 0) {
        return fd;
    }
    const int error = errno;
    if (fd >= 0) {
        close(fd);
    }
    problem_set(why, "cannot reach a server at %s: %s; %s", path, strerror(error),
                error == EACCES ? "run this as the server's user"
                                : "start terrane-server, or name its socket with --admin");
    return -1;
}

/* A failure shows when reading, where a server that hung up may have left its reason. */
static void send_all(int fd, slice bytes) {
    while (bytes.size > 0) {
        const ssize_t sent = send(fd, bytes.data, bytes.size, MSG_NOSIGNAL);
        if (sent < 0) {
            return;
        }
        bytes = (slice){bytes.data + sent, bytes.size - (size_t)sent};
    }
}

static bool receive_line(int fd, buffer *line) {
    uint8_t chunk[READ_BYTES];
    for (;;) {
        const ssize_t size = read(fd, chunk, sizeof chunk);
        if (size <= 0) {
            return false;
        }
        buffer_append(line, chunk, (size_t)size);
        if (memchr(chunk, '\n', (size_t)size)) {
            return true;
        }
    }
}

static json_t *receive_reply(int fd, const char *path, problem *why) {
    buffer line = {0};
    const bool whole = receive_line(fd, &line);
    json_t *reply = whole ? json_loadb((const char *)line.data, line.size, 0, NULL) : NULL;
    buffer_free(&line);
    if (json_is_boolean(json_object_get(reply, "ok"))) {
        return reply;
    }
    json_decref(reply);
    if (whole) {
        problem_set(why, "what answered at %s is not a Terrane server", path);
    } else {
        problem_set(why, "the server at %s hung up without an answer; the command may or may not have run", path);
    }
    return NULL;
}

json_t *exchange_line(const char *socket_path, slice line) {
    problem why;
    json_t *reply = NULL;
    const int fd = connect_to(socket_path, &why);
    if (fd >= 0) {
        send_all(fd, line);
        send_all(fd, (slice){(const uint8_t *)"\n", 1});
        reply = receive_reply(fd, socket_path, &why);
        close(fd);
    }
    return reply ? reply : json_line_failure(why.text);
}
