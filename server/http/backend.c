/* `call` and `events` for a backend on another machine. Each request becomes that one admin command. */
#include <openssl/crypto.h>
#include <openssl/sha.h>
#include <poll.h>
#include <string.h>

#include "access/key_file.h"
#include "command.h"
#include "http_request.h"
#include "json_line.h"
#include "log.h"

#define CALL_PATH "/call/"
#define EVENTS_PATH "/events"
#define SCHEME "Bearer "
#define MAX_UNDER_WAY 128 /* Half of the connections, so that the probes always find one. */

static bool is_call(const char *path) {
    return strncmp(path, CALL_PATH, strlen(CALL_PATH)) == 0;
}

bool http_is_for_backend(const char *path) {
    return is_call(path) || strcmp(path, EVENTS_PATH) == 0;
}

/* Takes the reply. */
static void answer(http_request *request, unsigned status, json_t *reply) {
    request->status = status;
    request->type = HTTP_JSON;
    request->body.size = 0;
    json_line_append(&request->body, reply);
    buffer_append(&request->body, "\n", 1);
    json_decref(reply);
}

static bool refuse(http_request *request, unsigned status, const char *error) {
    answer(request, status, json_line_failure(error));
    return false;
}

/* The key */

static bool is_in_ring(const key_ring *ring, const char *key) {
    uint8_t given[SHA256_DIGEST_LENGTH], known[SHA256_DIGEST_LENGTH];
    SHA256((const uint8_t *)key, strlen(key), given);
    bool found = false;
    for (size_t i = 0; i < ring->count; i++) {
        SHA256((const uint8_t *)ring->keys[i], strlen(ring->keys[i]), known);
        found |= CRYPTO_memcmp(given, known, sizeof known) == 0;
    }
    return found;
}

/* The file is read each time, so that keys can be rotated with no signal. */
static bool admits(http_request *request) {
    key_ring ring;
    key_fault fault;
    if (request->def->backend_key_file == NULL) {
        return refuse(request, MHD_HTTP_NOT_FOUND, "this server was started without --backend-key-file");
    }
    if (!key_file_read(request->def->backend_key_file, &ring, &fault)) {
        log_error("the backend is turned away: %s", fault.text);
        return refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, "the server cannot read its backend keys; see its log");
    }
    const char *given = http_header(request, MHD_HTTP_HEADER_AUTHORIZATION);
    if (given != NULL && strncasecmp(given, SCHEME, strlen(SCHEME)) == 0 && is_in_ring(&ring, given + strlen(SCHEME))) {
        return true;
    }
    log_warning("a backend's request had a wrong key, or none");
    return refuse(request, MHD_HTTP_UNAUTHORIZED, "send a backend key, as 'Authorization: " SCHEME "KEY'");
}

/* Commands */

/* Each returns false for text that is not UTF-8. */
static bool add_option(buffer *line, const char *name, const char *value) {
    buffer word = {0};
    buffer_print(&word, "--%s=%s", name, value);
    buffer_append(&word, "", 1);
    const bool added = words_append(line, (const char *)word.data);
    buffer_free(&word);
    return added;
}

static bool add_bytes(buffer *line, slice text) {
    buffer word = {0};
    buffer_append(&word, text.data, text.size);
    buffer_append(&word, "", 1);
    const bool added = strlen((const char *)word.data) == text.size && words_append(line, (const char *)word.data);
    buffer_free(&word);
    return added;
}

/* A failure that has the field `is_final` could pass if it were sent again, unless that is true. Any other is a
 * mistake in the request. */
static void pass_on(http_request *request, json_t *reply, const char *is_final, unsigned final_status) {
    const json_t *verdict = json_object_get(reply, is_final);
    if (reply == NULL) {
        refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, "the server is stopping, or too busy to answer");
    } else if (json_is_true(json_object_get(reply, "ok"))) {
        answer(request, MHD_HTTP_OK, reply);
    } else if (verdict == NULL) {
        answer(request, MHD_HTTP_BAD_REQUEST, reply);
    } else {
        answer(request, json_is_true(verdict) ? final_status : MHD_HTTP_SERVICE_UNAVAILABLE, reply);
    }
}

static int count_parameters(const http_request *request) {
    return MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, NULL, NULL);
}

/* A key in the query would be passed over, and the order granted again at each retry. */
static void serve_call(http_request *request, slice arguments) {
    const char *key = http_header(request, "Idempotency-Key");
    buffer line = {0};
    words_append(&line, "call");
    if (count_parameters(request) > 0) {
        refuse(request, MHD_HTTP_BAD_REQUEST, "a call has no query: its key goes in the header Idempotency-Key");
    } else if (arguments.size > HTTP_MAX_BODY_BYTES) {
        refuse(request, MHD_HTTP_CONTENT_TOO_LARGE, "the arguments may take at most 32 KiB");
    } else if (!words_append(&line, request->path + strlen(CALL_PATH)) || !add_bytes(&line, arguments) ||
               (key != NULL && !add_option(&line, "key", key))) {
        refuse(request, MHD_HTTP_BAD_REQUEST, "the name, the key and the arguments must be UTF-8 text");
    } else {
        pass_on(request, http_ask(request, buffer_slice(&line)), "refused", MHD_HTTP_UNPROCESSABLE_CONTENT);
    }
    buffer_free(&line);
}

static bool has_hung_up(const http_request *request) {
    const int fd = MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    return poll(&(struct pollfd){.fd = fd, .events = POLLRDHUP}, 1, 0) > 0;
}

static bool is_empty_page(const json_t *reply) {
    const json_t *events = json_object_get(reply, "events");
    return events != NULL && json_array_size(events) == 0;
}

/* A second at a time, so that a backend that has gone does not keep its connection. */
static json_t *await_events(http_request *request, buffer *line, double wait_s) {
    const size_t size = line->size;
    for (json_t *reply;; json_decref(reply), wait_s--) {
        line->size = size;
        buffer_print(line, " --wait %.3f", wait_s < 1 ? wait_s : 1);
        reply = http_ask(request, buffer_slice(line));
        if (wait_s <= 1 || !is_empty_page(reply) || has_hung_up(request)) {
            return reply;
        }
    }
}

/* A misspelt `after` must not start over from the oldest event. */
static void serve_events(http_request *request) {
    static const char *const names[] = {"after", "limit"};
    const char *wait = MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, "wait");
    buffer line = {0};
    words_append(&line, "events");
    int understood = wait != NULL;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, names[i]);
        understood += value != NULL && add_option(&line, names[i], value);
    }
    double wait_s = 0;
    problem why;
    if (understood != count_parameters(request)) {
        refuse(request, MHD_HTTP_BAD_REQUEST, "the parameters are after, wait and limit, each at most once");
    } else if (wait != NULL && (!words_read_number(wait, &wait_s) || wait_s < 0 || wait_s > ADMIN_MAX_WAIT_S)) {
        problem_set(&why, "'wait' must be a number of seconds from 0 to %d", ADMIN_MAX_WAIT_S);
        refuse(request, MHD_HTTP_BAD_REQUEST, why.text);
    } else {
        pass_on(request, await_events(request, &line, wait_s), "cursor_lost", MHD_HTTP_GONE);
    }
    buffer_free(&line);
}

void http_serve_backend(http_request *request, const char *method, slice body, atomic_int *under_way) {
    request->challenge = "Bearer";
    request->methods = is_call(request->path) ? MHD_HTTP_METHOD_POST : MHD_HTTP_METHOD_GET;
    if (!admits(request)) {
        return;
    }
    if (atomic_fetch_add(under_way, 1) >= MAX_UNDER_WAY) {
        refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, "too many of the backend's requests are waiting");
    } else if (strcmp(method, request->methods) != 0) {
        refuse(request, MHD_HTTP_METHOD_NOT_ALLOWED, "use POST for " CALL_PATH "NAME, and GET for " EVENTS_PATH);
    } else if (is_call(request->path)) {
        serve_call(request, body);
    } else {
        serve_events(request);
    }
    atomic_fetch_sub(under_way, 1);
}
