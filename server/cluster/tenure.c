#include "tenure.h"

#include <inttypes.h>
#include <string.h>

#include "directory.h"
#include "lease.h"
#include "log.h"
#include "replica.h"

#define NS_PER_MS UINT64_C(1000000)
#define FOLLOW_EVERY_MS 100
#define RETRY_EVERY_MS 250
#define RENEW_EVERY_MS 400
#define STUCK_LOOP_MS 5000
#define TRIM_DELAY_MS 3000 /* So that a standby is past what goes. */

struct tenure {
    tenure_def def;
    nats_link link;
    zone_stream stream;
    lease held;
    replica copy;
    char *holder;

    uv_thread_t thread;
    bool has_thread;
    uv_mutex_t lock; /* Guards the rest. */
    uv_cond_t changed;
    tenure_state state;
    bool stopping, hears_an_owner;
    int64_t reported_ms, caught_up_ms;
};

static int64_t now_ms(void) {
    return (int64_t)(uv_hrtime() / NS_PER_MS);
}

/* False once it is told to stop. */
static bool rest(tenure *self, uint64_t duration_ms) {
    uv_mutex_lock(&self->lock);
    if (!self->stopping && duration_ms > 0) {
        uv_cond_timedwait(&self->changed, &self->lock, duration_ms * NS_PER_MS);
    }
    const bool goes_on = !self->stopping;
    uv_mutex_unlock(&self->lock);
    return goes_on;
}

static void enter(tenure *self, tenure_stage stage) {
    uv_mutex_lock(&self->lock);
    self->state.stage = stage;
    self->state.epoch = stage == TENURE_OWNING ? (int64_t)self->copy.mark.last : self->state.epoch;
    uv_mutex_unlock(&self->lock);
}

/* Returns whether it went well. A refusal is the end, and each new cause of waiting is logged. */
static bool note(tenure *self, nats_outcome outcome, const problem *why) {
    uv_mutex_lock(&self->lock);
    if (outcome == NATS_LATER && strcmp(self->state.why.text, why->text) != 0) {
        log_warning("%s; waiting", why->text);
    }
    self->state.why = outcome == NATS_DONE ? (problem){0} : *why;
    self->state.stage = outcome == NATS_REFUSED ? TENURE_FAILED : self->state.stage;
    self->stopping |= outcome == NATS_REFUSED;
    uv_mutex_unlock(&self->lock);
    return outcome == NATS_DONE;
}

static bool connect_all(tenure *self) {
    const char *name = zones_get(self->def.settings->zones, self->def.zone)->name;
    problem why;
    while (!note(self, nats_link_connect(&self->link, &why), &why)) {
        if (!rest(self, RETRY_EVERY_MS)) {
            return false;
        }
    }
    enter(self, TENURE_FOLLOWING);
    for (;;) {
        nats_outcome outcome = zone_stream_open(&self->stream, &self->link, name, &why);
        outcome =
            outcome == NATS_DONE ? lease_open(&self->held, &self->link, name, self->stream.replicas, &why) : outcome;
        if (note(self, outcome, &why) || !rest(self, RETRY_EVERY_MS)) {
            return outcome == NATS_DONE;
        }
    }
}

/* A lease also lapses while NATS elects a leader. So a standby leaves it to an owner that it hears, or that it could
 * not have heard because of an outage. */
static bool is_vacant(tenure *self, int64_t listening_since_ms) {
    uv_mutex_lock(&self->lock);
    self->caught_up_ms = now_ms();
    const bool vacant = !self->hears_an_owner && self->reported_ms >= listening_since_ms;
    uv_mutex_unlock(&self->lock);
    return vacant;
}

static bool follow_until_owner(tenure *self) {
    uint64_t reconnects = 0;
    int64_t listening_since_ms = now_ms() + DIRECTORY_NOTICE_MS;
    for (bool is_busy = true; rest(self, is_busy ? 0 : FOLLOW_EVERY_MS);) {
        problem why;
        const nats_outcome followed = replica_follow(&self->copy, &is_busy, &why);
        if (reconnects != nats_link_reconnects(&self->link)) {
            reconnects = nats_link_reconnects(&self->link);
            listening_since_ms = now_ms() + LEASE_MS;
        }
        if (is_busy) {
            continue;
        }
        const bool may_try = followed == NATS_DONE && is_vacant(self, listening_since_ms);
        const nats_outcome held = may_try ? lease_hold(&self->held, self->holder, &why) : NATS_REFUSED;
        /* A lease that another server holds is no trouble to report, but one that NATS does not answer for is. */
        note(self, held == NATS_LATER ? held : followed, &why);
        if (held == NATS_DONE && note(self, replica_take_over(&self->copy, &why), &why)) {
            return true;
        }
    }
    return false;
}

static bool loop_is_alive(tenure *self) {
    uv_mutex_lock(&self->lock);
    const bool is_alive = now_ms() - self->reported_ms < STUCK_LOOP_MS;
    uv_mutex_unlock(&self->lock);
    return is_alive;
}

static void keep_owning(tenure *self) {
    uint64_t trimmed = 0, to_trim = 0;
    int64_t trim_at_ms = 0;
    while (rest(self, RENEW_EVERY_MS) && !atomic_load(&self->copy.is_deposed)) {
        problem why;
        if (loop_is_alive(self) && lease_hold(&self->held, self->holder, &why) == NATS_REFUSED) {
            tenure_depose(self);
        }
        if (to_trim == trimmed) {
            to_trim = atomic_load(&self->copy.first_needed);
            trim_at_ms = now_ms() + TRIM_DELAY_MS;
        } else if (now_ms() >= trim_at_ms && zone_stream_trim(&self->stream, to_trim, &why) == NATS_DONE) {
            trimmed = to_trim;
        }
    }
}

static void run(void *context) {
    tenure *self = context;
    if (connect_all(self) && follow_until_owner(self)) {
        store_set_route(self->def.storage, (commit_route){&self->copy, replica_commit});
        enter(self, TENURE_OWNING);
        keep_owning(self);
    }
}

tenure *tenure_start(const tenure_def *def, problem *why) {
    tenure *self = memory_zeroed(1, sizeof *self);
    self->def = *def;
    self->caught_up_ms = now_ms();
    self->copy.db = store_database(def->storage);
    self->copy.stream = &self->stream;
    self->copy.folder = def->folder;
    self->copy.settings = def->settings;
    self->copy.zone = def->zone;
    self->copy.snapshot_after_bytes = def->snapshot_after_bytes;
    json_t *holder =
        json_pack("{ss so}", "address", def->address, "id", json_sprintf("%016" PRIx64, zone_stream_random()));
    self->holder = json_dumps(holder, JSON_COMPACT);
    json_decref(holder);
    if (self->holder == NULL || uv_mutex_init(&self->lock) != 0 || uv_cond_init(&self->changed) != 0) {
        abort(); /* Only for lack of memory. */
    }
    if (!replica_open(&self->copy, why) || !nats_link_prepare(&self->link, &def->nats, why) ||
        (uv_thread_create(&self->thread, run, self) != 0 && !problem_set(why, "cannot start a thread for NATS"))) {
        tenure_destroy(self);
        return NULL;
    }
    self->has_thread = true;
    return self;
}

const nats_link *tenure_link(const tenure *self) {
    return &self->link;
}

tenure_state tenure_report(tenure *self, bool hears_an_owner) {
    uv_mutex_lock(&self->lock);
    self->hears_an_owner = hears_an_owner;
    self->reported_ms = now_ms();
    tenure_state state = self->state;
    state.lag_ms = self->reported_ms - self->caught_up_ms;
    uv_mutex_unlock(&self->lock);
    state.stage = atomic_load(&self->copy.is_deposed) ? TENURE_DEPOSED : state.stage;
    return state;
}

void tenure_depose(tenure *self) {
    atomic_store(&self->copy.is_deposed, true);
}

void tenure_stop(tenure *self) {
    if (self == NULL || !self->has_thread) {
        return;
    }
    uv_mutex_lock(&self->lock);
    self->stopping = true;
    uv_cond_signal(&self->changed);
    uv_mutex_unlock(&self->lock);
    uv_thread_join(&self->thread);
    self->has_thread = false;
}

void tenure_destroy(tenure *self) {
    if (self == NULL) {
        return;
    }
    self->held.revision = atomic_load(&self->copy.is_deposed) ? 0 : self->held.revision;
    lease_close(&self->held);
    replica_close(&self->copy);
    zone_stream_close(&self->stream);
    nats_link_close(&self->link);
    uv_cond_destroy(&self->changed);
    uv_mutex_destroy(&self->lock);
    free(self->holder);
    free(self);
}
