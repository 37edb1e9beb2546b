#include "http.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "access/key_file.h"
#include "guard.h"
#include "support/integer.h"

#define MAX_CONNECTIONS 256
#define MAX_PER_ADDRESS 64
#define MAX_SLOW_REQUESTS 32 /* Those that may wait, so that they never take the probes' connections. */
#define IDLE_TIMEOUT_S 10
#define CONNECTION_BYTES 32768 /* Which bounds a request's line and headers. */
#define MAX_READ_BYTES 1048576 /* Of a body that is too large. Its sender would not see a refusal that came sooner. */

struct http {
    http_def def;
    guard door;
    bridge to_loop;
    health watch;
    uv_mutex_t drawing;
    atomic_int slow_requests, backend_requests;
    struct MHD_Daemon *daemon;
    int open_handles;
};

static void answer_probe(http_request *request, bool passed, const problem *why) {
    if (passed) {
        buffer_print(&request->body, "ok\n");
    } else {
        http_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, why->text);
    }
}

static void serve_health(http_request *request) {
    problem why;
    answer_probe(request, health_is_alive(request->watch, &why), &why);
}

static void serve_readiness(http_request *request) {
    const http_host *host = &request->def->host;
    problem why;
    answer_probe(request, health_is_ready(request->watch, host->commit_wait_ns(host->context), &why), &why);
}

typedef struct {
    bridge_call call;
    http_request *request;
} scrape;

static void write_metrics(bridge_call *call) {
    http_request *request = ((scrape *)call)->request;
    request->def->host.write_metrics(request->def->host.context, &request->body);
    bridge_finish(call);
}

static void serve_metrics(http_request *request) {
    http_on_loop(request, &(scrape){.call.run = write_metrics, .request = request}.call);
}

typedef enum { FOR_ANYONE, FOR_MAP_USERS } route_audience;

typedef struct {
    const char *path; /* NULL for any. */
    void (*serve)(http_request *request);
    const char *type;
    route_audience audience;
    bool is_slow;
} http_route;

static const http_route routes[] = {
    {"/healthz", serve_health, HTTP_TEXT, FOR_ANYONE, .is_slow = false},
    {"/readyz", serve_readiness, HTTP_TEXT, FOR_ANYONE, .is_slow = false},
    {"/metrics", serve_metrics, "text/plain; version=0.0.4; charset=utf-8", FOR_ANYONE, .is_slow = true},
    {"/map/world", http_serve_world, HTTP_JSON, FOR_MAP_USERS, .is_slow = false},
    {"/map/live", http_serve_live, HTTP_JSON, FOR_MAP_USERS, .is_slow = true},
    {"/map/ask", http_serve_ask, HTTP_JSON, FOR_MAP_USERS, .is_slow = true},
    {"/map/heights", http_serve_heights, "application/octet-stream", FOR_MAP_USERS, .is_slow = true},
    {"/map/far", http_serve_far, HTTP_JSON, FOR_MAP_USERS, .is_slow = true},
    {NULL, http_serve_page, HTTP_TEXT, FOR_MAP_USERS, .is_slow = false},
};

static void serve_slowly(http *web, const http_route *found, http_request *request) {
    if (atomic_fetch_add(&web->slow_requests, 1) < MAX_SLOW_REQUESTS) {
        found->serve(request);
    } else {
        http_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, "too many requests are waiting");
    }
    atomic_fetch_sub(&web->slow_requests, 1);
}

static void serve(http *web, http_request *request) {
    const http_route *found = routes;
    while (found->path != NULL && strcmp(found->path, request->path) != 0) {
        found++;
    }
    request->type = found->type;
    if (found->audience == FOR_MAP_USERS && !guard_admits(&web->door, request)) {
        return;
    }
    if (found->audience == FOR_MAP_USERS && web->def.w == NULL) {
        http_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE,
                    "this server is a standby: the owner of its zone has the map");
    } else if (found->is_slow) {
        serve_slowly(web, found, request);
    } else {
        found->serve(request);
    }
}

static enum MHD_Result send_reply(http_request *request) {
    struct MHD_Response *response =
        MHD_create_response_from_buffer(request->body.size, request->body.data, MHD_RESPMEM_MUST_FREE);
    if (response == NULL) {
        buffer_free(&request->body);
        return MHD_NO;
    }
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, request->type);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'");
    if (request->status == MHD_HTTP_UNAUTHORIZED) {
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, request->challenge);
    } else if (request->status == MHD_HTTP_METHOD_NOT_ALLOWED) {
        MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, request->methods);
    }
    const enum MHD_Result result = MHD_queue_response(request->connection, request->status, response);
    MHD_destroy_response(response);
    return result;
}

typedef struct {
    buffer kept;
    size_t read_bytes;
} request_body;

/* Keeps one byte past the limit, which shows that there were more. Returns whether to read on. */
static bool keep_upload(request_body *body, const char *upload, size_t *size) {
    const int64_t room = HTTP_MAX_BODY_BYTES + 1 - (int64_t)body->kept.size;
    buffer_append(&body->kept, upload, (size_t)integer_min((int64_t)*size, room));
    body->read_bytes += *size;
    *size = 0;
    return body->read_bytes <= MAX_READ_BYTES;
}

static void on_completed(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode reason) {
    (void)context, (void)connection, (void)reason;
    request_body *body = *state;
    if (body != NULL) {
        buffer_free(&body->kept);
        free(body);
    }
}

/* Called first for the headers, then for each piece of a body, and then once more. Only a reply to that last call
 * leaves the connection open. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *upload, size_t *upload_size,
                                  void **state) {
    (void)version;
    http *web = context;
    const bool reads = strcmp(method, MHD_HTTP_METHOD_GET) == 0 || strcmp(method, MHD_HTTP_METHOD_HEAD) == 0;
    const bool for_backend = http_is_for_backend(path);
    request_body *body = *state;
    if (body == NULL && (reads || for_backend)) {
        *state = memory_zeroed(1, sizeof *body);
        return MHD_YES;
    }
    if (body != NULL && *upload_size > 0) {
        return for_backend && keep_upload(body, upload, upload_size) ? MHD_YES : MHD_NO;
    }
    http_request request = {.def = &web->def,
                            .to_loop = &web->to_loop,
                            .watch = &web->watch,
                            .drawing = &web->drawing,
                            .connection = connection,
                            .path = path,
                            .status = MHD_HTTP_OK,
                            .challenge = "Basic realm=\"Terrane\"",
                            .methods = "GET, HEAD"};
    if (for_backend) {
        http_serve_backend(&request, method, buffer_slice(&body->kept), &web->backend_requests);
    } else if (reads) {
        serve(web, &request);
    } else {
        http_refuse(&request, MHD_HTTP_METHOD_NOT_ALLOWED, "this is read-only: use GET");
    }
    return send_reply(&request);
}

/* Not left to libmicrohttpd, which does not say why it failed. Returns -1 if so. */
static int listen_on(listen_address *address, problem *why) {
    struct sockaddr_in name = {.sin_family = AF_INET, .sin_port = htons(address->port)};
    socklen_t size = sizeof name;
    inet_pton(AF_INET, address->host, &name.sin_addr);
    const int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(fd, (struct sockaddr *)&name, size) == 0 && listen(fd, SOMAXCONN) == 0 &&
        getsockname(fd, (struct sockaddr *)&name, &size) == 0) {
        address->port = ntohs(name.sin_port);
        return fd;
    }
    problem_set(why, "cannot serve HTTP on %s:%u: %s", address->host, address->port, strerror(errno));
    if (fd >= 0) {
        close(fd);
    }
    return -1;
}

static bool start_daemon(http *web, problem *why) {
    const int fd = listen_on(&web->def.address, why);
    if (fd < 0) {
        return false;
    }
    // clang-format off
    web->daemon = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL, NULL, on_request, web,
        MHD_OPTION_LISTEN_SOCKET, fd,
        MHD_OPTION_NOTIFY_COMPLETED, on_completed, NULL,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
        MHD_OPTION_PER_IP_CONNECTION_LIMIT, (unsigned)MAX_PER_ADDRESS,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_TIMEOUT_S,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES,
        MHD_OPTION_END);
    // clang-format on
    return web->daemon != NULL || problem_set(why, "cannot start the threads that serve HTTP");
}

static bool check_backend_keys(const char *path, problem *why) {
    key_ring ring;
    key_fault fault;
    return path == NULL || key_file_read(path, &ring, &fault) || problem_set(why, "%s", fault.text);
}

http *http_open(const http_def *def, problem *why) {
    http *web = memory_zeroed(1, sizeof *web);
    web->def = *def;
    web->open_handles = 3;
    bridge_open(&web->to_loop, def->loop);
    health_open(&web->watch, def->loop, def->w);
    if (uv_mutex_init(&web->drawing) != 0) {
        abort(); /* Only for lack of memory. */
    }
    if ((def->password_file != NULL && !guard_read_password(&web->door, def->password_file, why)) ||
        !check_backend_keys(def->backend_key_file, why) || !start_daemon(web, why)) {
        http_close(web);
        return NULL;
    }
    return web;
}

uint16_t http_port(const http *web) {
    return web->def.address.port;
}

void http_stop(http *web) {
    if (web != NULL) {
        health_stop(&web->watch);
        bridge_stop(&web->to_loop);
    }
}

static void on_handle_closed(uv_handle_t *handle) {
    http *web = handle->data;
    if (--web->open_handles == 0) {
        free(web);
    }
}

void http_close(http *web) {
    if (web == NULL) {
        return;
    }
    http_stop(web);
    if (web->daemon != NULL) {
        MHD_stop_daemon(web->daemon);
    }
    uv_mutex_destroy(&web->drawing);
    bridge_close(&web->to_loop, on_handle_closed, web);
    health_close(&web->watch, on_handle_closed, web);
}
