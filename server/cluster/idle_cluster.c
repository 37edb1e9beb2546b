#include "idle_cluster.h"

#include <uv.h>

#include "lease.h"
#include "support/memory.h"

#define PATIENCE_NS (UINT64_C(20) * 1000 * 1000 * 1000)
#define PAUSE_MS 250

bool idle_cluster_retries(nats_patience *patience, nats_outcome outcome) {
    patience->outcome = outcome;
    patience->since_ns = patience->since_ns != 0 ? patience->since_ns : uv_hrtime();
    const bool retries = outcome == NATS_LATER && uv_hrtime() - patience->since_ns < PATIENCE_NS;
    if (retries) {
        uv_sleep(PAUSE_MS);
    }
    return retries;
}

static nats_outcome check_vacant(idle_cluster *self, const zone_stream *stream, const char *name, problem *why) {
    lease trial = {0};
    nats_outcome outcome = lease_open(&trial, &self->link, name, stream->replicas, why);
    if (outcome == NATS_DONE && (outcome = lease_hold(&trial, "{}", why)) == NATS_REFUSED) {
        const problem cause = *why;
        problem_set(why, "%s; stop every server of the cluster first", cause.text);
    }
    lease_close(&trial);
    return outcome;
}

bool idle_cluster_open(idle_cluster *self, const nats_settings *settings, zone_map zones, problem *why) {
    *self = (idle_cluster){.zones = zones, .streams = memory_zeroed(zones.count, sizeof(zone_stream))};
    bool is_open = nats_link_prepare(&self->link, settings, why) && nats_link_connect(&self->link, why) == NATS_DONE;
    for (size_t i = 0; is_open && i < zones.count; i++) {
        nats_patience patience = {0};
        while (idle_cluster_retries(&patience,
                                    zone_stream_open(&self->streams[i], &self->link, zones.items[i].name, why))) {
        }
        is_open = patience.outcome == NATS_DONE;
        while (is_open &&
               idle_cluster_retries(&patience, check_vacant(self, &self->streams[i], zones.items[i].name, why))) {
        }
        is_open = patience.outcome == NATS_DONE;
    }
    return is_open;
}

void idle_cluster_close(idle_cluster *self) {
    for (size_t i = 0; i < self->zones.count; i++) {
        zone_stream_close(&self->streams[i]);
    }
    free(self->streams);
    nats_link_close(&self->link);
}
