#include "writer.h"

#include <string.h>

#include "log.h"
#include "support/memory.h"

#define RETRY_NS (UINT64_C(200) * 1000 * 1000)
#define MAX_GROUP_BYTES ((size_t)16 << 20) /* A transaction's pages are held in memory. A larger batch goes alone. */

typedef struct {
    ARRAY(buffer) batches;
    size_t size_bytes;
} batch_group;

struct writer {
    database *db;
    uv_async_t *wake;
    uv_thread_t thread;

    uv_mutex_t lock; /* Guards the rest, and is never held while writing. */
    uv_cond_t changed;
    ARRAY(buffer) queue;
    commit_route route;
    disk_progress progress;
    uint64_t queued_ns, taken_ns; /* When the first batch of the queue, and of the group under way, came. Or 0. */
    histogram delays;
    bool stopping;
};

/* Whatever piled up during the last commit shares the next, so a slow disk costs delay and not throughput. */
static void take_group(writer *scribe, batch_group *group) {
    size_t count = 0;
    do {
        group->size_bytes += scribe->queue.items[count].size;
        array_push(&group->batches, scribe->queue.items[count]);
        count++;
    } while (count < scribe->queue.count && group->size_bytes + scribe->queue.items[count].size <= MAX_GROUP_BYTES);
    scribe->queue.count -= count;
    scribe->taken_ns = scribe->queued_ns;
    scribe->queued_ns = scribe->queue.count > 0 ? scribe->queued_ns : 0;
    memmove(scribe->queue.items, scribe->queue.items + count, scribe->queue.count * sizeof(buffer));
}

static void free_batches(buffer *batches, size_t count) {
    for (size_t i = 0; i < count; i++) {
        buffer_free(&batches[i]);
    }
    free(batches);
}

/* Called with the lock held, which it lets go of meanwhile. */
static bool try_group(writer *scribe, const batch_group *group) {
    const bool was_failing = scribe->progress.failing;
    const commit_route route = scribe->route;
    uv_mutex_unlock(&scribe->lock);
    problem why = {0};
    const bool landed = route.commit != NULL
                            ? route.commit(route.context, group->batches.items, group->batches.count, &why)
                            : database_commit(scribe->db, group->batches.items, group->batches.count, &why);
    if (!landed && !was_failing) {
        log_error("%s; trying again until it works", why.text);
    } else if (landed && was_failing) {
        log_info("%s can be written again, and nothing was lost", route.commit != NULL ? "the zone" : "the data file");
    }
    uv_mutex_lock(&scribe->lock);
    scribe->progress.failing = !landed;
    scribe->progress.why = why;
    if (landed) {
        scribe->progress.durable += group->batches.count;
        scribe->progress.pending_bytes -= group->size_bytes;
        histogram_add(&scribe->delays, uv_hrtime() - scribe->taken_ns);
        scribe->taken_ns = 0;
    }
    uv_async_send(scribe->wake);
    return landed;
}

static void wait_to_retry(writer *scribe) {
    const uint64_t until_ns = uv_hrtime() + RETRY_NS;
    for (uint64_t now_ns = uv_hrtime(); now_ns < until_ns && !scribe->stopping; now_ns = uv_hrtime()) {
        uv_cond_timedwait(&scribe->changed, &scribe->lock, until_ns - now_ns);
    }
}

/* False if it was told to stop before they landed. */
static bool commit_next_group(writer *scribe) {
    batch_group group = {0};
    take_group(scribe, &group);
    bool landed = try_group(scribe, &group);
    while (!landed && !scribe->stopping) {
        wait_to_retry(scribe);
        landed = try_group(scribe, &group);
    }
    free_batches(group.batches.items, group.batches.count);
    return landed;
}

static void write_until_stopped(void *context) {
    writer *scribe = context;
    uv_mutex_lock(&scribe->lock);
    do {
        while (scribe->queue.count == 0 && !scribe->stopping) {
            uv_cond_wait(&scribe->changed, &scribe->lock);
        }
    } while (scribe->queue.count > 0 && commit_next_group(scribe));
    uv_mutex_unlock(&scribe->lock);
}

static void writer_free(writer *scribe) {
    free_batches(scribe->queue.items, scribe->queue.count);
    uv_cond_destroy(&scribe->changed);
    uv_mutex_destroy(&scribe->lock);
    free(scribe);
}

writer *writer_start(database *db, uv_async_t *wake, problem *why) {
    writer *scribe = memory_zeroed(1, sizeof(*scribe));
    scribe->db = db;
    scribe->wake = wake;
    if (uv_mutex_init(&scribe->lock) != 0 || uv_cond_init(&scribe->changed) != 0) {
        abort(); /* Only for lack of memory. */
    }
    const int status = uv_thread_create(&scribe->thread, write_until_stopped, scribe);
    if (status != 0) {
        problem_set(why, "cannot start the store's writer thread: %s", uv_strerror(status));
        writer_free(scribe);
        return NULL;
    }
    return scribe;
}

void writer_stop(writer *scribe) {
    if (scribe == NULL) {
        return;
    }
    uv_mutex_lock(&scribe->lock);
    scribe->stopping = true;
    uv_cond_signal(&scribe->changed);
    uv_mutex_unlock(&scribe->lock);
    uv_thread_join(&scribe->thread);
    writer_free(scribe);
}

void writer_submit(writer *scribe, buffer *batch) {
    uv_mutex_lock(&scribe->lock);
    scribe->queued_ns = scribe->queue.count > 0 ? scribe->queued_ns : uv_hrtime();
    array_push(&scribe->queue, *batch);
    scribe->progress.pending_bytes += batch->size;
    uv_cond_signal(&scribe->changed);
    uv_mutex_unlock(&scribe->lock);
    *batch = (buffer){0};
}

void writer_set_route(writer *scribe, commit_route route) {
    uv_mutex_lock(&scribe->lock);
    scribe->route = route;
    uv_mutex_unlock(&scribe->lock);
}

void writer_get_progress(writer *scribe, disk_progress *progress_out) {
    uv_mutex_lock(&scribe->lock);
    *progress_out = scribe->progress;
    uv_mutex_unlock(&scribe->lock);
}

commit_stats writer_get_stats(writer *scribe) {
    uv_mutex_lock(&scribe->lock);
    const uint64_t oldest_ns = scribe->taken_ns != 0 ? scribe->taken_ns : scribe->queued_ns;
    const commit_stats stats = {.delays = scribe->delays,
                                .pending_bytes = scribe->progress.pending_bytes,
                                .pending_age_ns = oldest_ns != 0 ? uv_hrtime() - oldest_ns : 0};
    uv_mutex_unlock(&scribe->lock);
    return stats;
}
