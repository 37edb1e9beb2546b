#include "lease.h"

#include <string.h>

#define BUCKET "terrane-leases"
#define PATIENCE_MS 700
#define NS_PER_MS 1000000

nats_outcome lease_open(lease *self, const nats_link *link, const char *zone_name, int replicas, problem *why) {
    if (self->jetstream == NULL) {
        self->jetstream = nats_link_jetstream(link, PATIENCE_MS);
    }
    self->zone_name = zone_name;
    natsStatus status = js_KeyValue(&self->bucket, self->jetstream, BUCKET);
    if (status == NATS_NOT_FOUND) {
        kvConfig config;
        kvConfig_Init(&config);
        config.Bucket = BUCKET;
        config.TTL = (int64_t)LEASE_MS * NS_PER_MS;
        config.Replicas = replicas;
        status = js_CreateKeyValue(&self->bucket, self->jetstream, &config);
    }
    if (status != NATS_OK) {
        problem_set(why, "NATS does not answer for the bucket " BUCKET ": %s", nats_link_error(status));
    }
    return status == NATS_OK ? NATS_DONE : NATS_LATER;
}

void lease_close(lease *self) {
    if (self->revision != 0) {
        kvStore_Delete(self->bucket, self->zone_name);
    }
    kvStore_Destroy(self->bucket);
    jsCtx_Destroy(self->jetstream);
    *self = (lease){0};
}

/* A write that timed out may have landed, and a replica that lags may show an earlier holder. */
static nats_outcome look(lease *self, const char *holder, problem *why) {
    kvEntry *entry = NULL;
    nats_outcome outcome = NATS_LATER;
    const natsStatus status = kvStore_Get(&entry, self->bucket, self->zone_name);
    problem_set(why, "the lease of the zone '%s' cannot be had: %s", self->zone_name, natsStatus_GetText(status));
    if (status == NATS_OK && kvEntry_Revision(entry) > self->revision) {
        const bool is_own = strcmp(kvEntry_ValueString(entry), holder) == 0;
        problem_set(why, "the lease of the zone '%s' is held by %s", self->zone_name, kvEntry_ValueString(entry));
        self->revision = is_own ? kvEntry_Revision(entry) : 0;
        outcome = is_own ? NATS_DONE : NATS_REFUSED;
    }
    kvEntry_Destroy(entry);
    return outcome;
}

nats_outcome lease_hold(lease *self, const char *holder, problem *why) {
    uint64_t revision = 0;
    const int size = (int)strlen(holder);
    natsStatus status = NATS_ERR;
    if (self->revision != 0) {
        status = kvStore_Update(&revision, self->bucket, self->zone_name, holder, size, self->revision);
    }
    if (status == NATS_ERR) {
        status = kvStore_Create(&revision, self->bucket, self->zone_name, holder, size);
    }
    if (status != NATS_OK) {
        return look(self, holder, why);
    }
    self->revision = revision;
    return NATS_DONE;
}
