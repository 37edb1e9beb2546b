/* One request, as the handler of its route sees it. Handlers run on the connection's thread, and may wait. */
#ifndef HTTP_REQUEST_H
#define HTTP_REQUEST_H

#include <microhttpd.h>
#include <stdatomic.h>

#include "bridge.h"
#include "health.h"
#include "http.h"

#define HTTP_TEXT "text/plain; charset=utf-8"
#define HTTP_JSON "application/json"
#define HTTP_MAX_BODY_BYTES 32768

typedef struct {
    const http_def *def;
    bridge *to_loop;
    health *watch;
    uv_mutex_t *drawing; /* Held while a map tile is made. */
    struct MHD_Connection *connection;
    const char *path;

    /* The reply. */
    unsigned status;
    const char *type;
    const char *challenge, *methods; /* For a 401 and a 405. */
    buffer body;
} http_request;

const char *http_parameter(const http_request *request, const char *name); /* "" if it is absent. */
const char *http_header(const http_request *request, const char *name);    /* NULL if it is absent. */

/* False, with the request refused, unless it is a whole number in that range. */
bool http_integer(http_request *request, const char *name, int64_t min, int64_t max, int64_t *integer_out);

/* Replaces the body with one line of text. Returns false. */
bool http_refuse(http_request *request, unsigned status, const char *text);

/* As bridge_run. False, with the request refused, if the loop did not take it. */
bool http_on_loop(http_request *request, bridge_call *call);

/* ask.c */
json_t *http_ask(http_request *request, slice line); /* The admin's reply, or NULL as http_on_loop. */
void http_serve_ask(http_request *request);

/* backend.c */
bool http_is_for_backend(const char *path);
void http_serve_backend(http_request *request, const char *method, slice body, atomic_int *under_way);

/* live.c */
void http_serve_world(http_request *request);
void http_serve_live(http_request *request);

/* tiles.c */
void http_serve_heights(http_request *request);
void http_serve_far(http_request *request);

/* page.c */
void http_serve_page(http_request *request);

#endif
