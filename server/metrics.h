/* The server's figures in Prometheus's text format. docs/monitoring.md promises their names. */
#ifndef METRICS_H
#define METRICS_H

#include "loop.h"
#include "member.h"

typedef struct {
    const loop *events;
    game *server;          /* NULL for a standby. */
    const member *cluster; /* NULL for a single server. */
    const store *storage;
    const rules *scripts;
    uint32_t max_players;
    int64_t started_s; /* Since 1970. */
} metric_sources;

void metrics_write(const metric_sources *from, buffer *out); /* On the loop. */

#endif
