/* The connection to NATS. Any thread may use it once it is connected. */
#ifndef NATS_LINK_H
#define NATS_LINK_H

#include <nats/nats.h>

#include "nats_settings.h"
#include "problem.h"

typedef struct {
    natsOptions *options;
    natsConnection *connection; /* NULL until it has connected. From then on it reconnects by itself, for ever. */
} nats_link;

/* How a call to NATS went. All but the first say why. */
typedef enum {
    NATS_DONE,
    NATS_LATER,   /* No answer, which is not a refusal: a write may have happened. */
    NATS_REFUSED, /* Trying again will not help. */
} nats_outcome;

bool nats_link_prepare(nats_link *link, const nats_settings *settings, problem *why); /* Close it either way. */
nats_outcome nats_link_connect(nats_link *link, problem *why);
void nats_link_close(nats_link *link);

jsCtx *nats_link_jetstream(const nats_link *link, int64_t patience_ms); /* For jsCtx_Destroy. */
uint64_t nats_link_reconnects(const nats_link *link);
const char *nats_link_error(natsStatus status); /* For this thread's last call, which has returned that. */

#endif
