/* The HTTP side: probes, metrics, the live map and the backend. Each connection has a thread, so none of it waits for
 * the loop unless it needs the world, and the loop never waits for it. */
#ifndef HTTP_H
#define HTTP_H

#include <uv.h>

#include "admin.h"
#include "listen_address.h"
#include "stream.h"

typedef struct http http;
typedef ARRAY(uint64_t) duration_list;

/* What only the program around the world knows. */
typedef struct {
    void *context;
    void (*write_metrics)(void *context, buffer *out);        /* On the loop. */
    void (*list_ticks_ns)(void *context, duration_list *out); /* On the loop: the latest, oldest first. */
    uint64_t (*commit_wait_ns)(void *context);                /* On any thread: of the oldest that has not landed. */
} http_host;

/* All is borrowed. */
typedef struct {
    uv_loop_t *loop;
    listen_address address;
    const char *password_file, *backend_key_file; /* Each may be NULL. */
    world *w;                                     /* NULL for a standby, which has only probes and metrics. */
    disk storage;                                 /* Its read_now must work on any thread. */
    admin *desk;
    const stream *sights;
    http_host host;
} http_def;

http *http_open(const http_def *def, problem *why);
uint16_t http_port(const http *web);

/* Both accept NULL. After the first only the probes are answered. Close it once the admin has answered every command
 * that it was given, and before the world goes. Its memory is free once the loop has run. */
void http_stop(http *web);
void http_close(http *web);

#endif
