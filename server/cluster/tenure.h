/* The thread that deals with JetStream for one server: it connects, follows the zone's stream, takes the lease and the
 * stream when they are free, and then keeps the lease and trims the stream. */
#ifndef TENURE_H
#define TENURE_H

#include "content.h"
#include "nats_link.h"
#include "store.h"

typedef struct tenure tenure;

typedef struct {
    nats_settings nats;
    const content_settings *settings;
    zone_number zone;
    const char *address, *folder;
    store *storage; /* Its commits go through the stream once this owns the zone. */
    uint64_t snapshot_after_bytes;
} tenure_def;

typedef enum { TENURE_CONNECTING, TENURE_FOLLOWING, TENURE_OWNING, TENURE_DEPOSED, TENURE_FAILED } tenure_stage;

typedef struct {
    tenure_stage stage;
    int64_t epoch;  /* Once it owns. */
    int64_t lag_ms; /* While it follows: since it last had all of the stream. */
    problem why;    /* What it waits for or failed at, or empty. */
} tenure_state;

tenure *tenure_start(const tenure_def *def, problem *why);
const nats_link *tenure_link(const tenure *self); /* Once it is no longer connecting. */

/* From the loop, several times a second. An owner whose loop stops calling it lets the lease end. */
tenure_state tenure_report(tenure *self, bool hears_an_owner);
void tenure_depose(tenure *self);

/* Both accept NULL. Stop it before the store is closed, and destroy it after. */
void tenure_stop(tenure *self);
void tenure_destroy(tenure *self);

#endif
