#include "exchange.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "json_line.h"
#include "socket_file.h"

#define READ_BYTES 65536

/* The limit on sending also holds for connecting, which waits once a frozen server's backlog is full. */
static bool limit_waits(int fd, double timeout_s) {
    const int64_t timeout_us = (int64_t)ceil(timeout_s * 1e6);
    const struct timeval limit = {timeout_us / 1000000, timeout_us % 1000000};
    return setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) == 0 &&
           setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) == 0;
}

static int connect_to(const char *path, double timeout_s, problem *why) {
    struct sockaddr_un address;
    if (!socket_file_address(path, &address, why)) {
        return -1;
    }
    const int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (fd >= 0 && limit_waits(fd, timeout_s) && connect(fd, (const struct sockaddr *)&address, sizeof address) == 0) {
        return fd;
    }
    const int error = errno;
    if (fd >= 0) {
        close(fd);
    }
    if (error == EAGAIN) {
        problem_set(why, "the server at %s took no connection in %g s; the command was not sent", path, timeout_s);
        return -1;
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

typedef enum { LINE_WHOLE, LINE_CUT_OFF, LINE_TIMED_OUT } line_end;

static line_end receive_line(int fd, buffer *line) {
    uint8_t chunk[READ_BYTES];
    for (;;) {
        const ssize_t size = read(fd, chunk, sizeof chunk);
        if (size < 0 && errno == EINTR) { /* With a timeout, even Ctrl-Z and `fg` interrupt it. */
            continue;
        }
        if (size <= 0) {
            return size < 0 && errno == EAGAIN ? LINE_TIMED_OUT : LINE_CUT_OFF;
        }
        buffer_append(line, chunk, (size_t)size);
        if (memchr(chunk, '\n', (size_t)size)) {
            return LINE_WHOLE;
        }
    }
}

static json_t *receive_reply(int fd, const char *path, double timeout_s, problem *why) {
    buffer line = {0};
    const line_end end = receive_line(fd, &line);
    json_t *reply = end == LINE_WHOLE ? json_loadb((const char *)line.data, line.size, 0, NULL) : NULL;
    buffer_free(&line);
    if (json_is_boolean(json_object_get(reply, "ok"))) {
        return reply;
    }
    json_decref(reply);
    if (end == LINE_WHOLE) {
        problem_set(why, "what answered at %s is not a Terrane server", path);
    } else if (end == LINE_TIMED_OUT) {
        problem_set(why,
                    "the server at %s gave no answer in %g s (see --timeout); a change's outcome is unknown: it may "
                    "have happened, or may yet",
                    path, timeout_s);
    } else {
        problem_set(why, "the server at %s hung up without an answer; the command may or may not have run", path);
    }
    return NULL;
}

json_t *exchange_line(const char *socket_path, slice line, double timeout_s) {
    problem why;
    json_t *reply = NULL;
    const int fd = connect_to(socket_path, timeout_s, &why);
    if (fd >= 0) {
        send_all(fd, line);
        send_all(fd, (slice){(const uint8_t *)"\n", 1});
        reply = receive_reply(fd, socket_path, timeout_s, &why);
        close(fd);
    }
    return reply ? reply : json_line_failure(why.text);
}
