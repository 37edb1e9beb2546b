#include "feed.h"

#include <assert.h>

#include "log.h"

typedef struct {
    disk_read read;
    feed_set *feeds;
    const content *base;
    terrane_tile tile;
    buffer ground; /* Empty if the terrain is damaged. */
    problem why;
} far_job;

void feed_set_init(feed_set *feeds, world *w, disk storage) {
    *feeds = (feed_set){.w = w, .storage = storage};
    TAILQ_INIT(&feeds->urgent);
    TAILQ_INIT(&feeds->later);
}

void feed_set_free(feed_set *feeds) {
    assert(feeds->by_key.count == 0 && feeds->jobs == 0);
    id_map_free(&feeds->by_key);
}

terrane_column feed_column(const feed *cell) {
    return (terrane_column){cell->tile.x, cell->tile.z};
}

feed *feed_of_column(const feed_set *feeds, terrane_column column) {
    return id_map_get(&feeds->by_key, terrane_tile_key((terrane_tile){0, column.x, column.z}));
}

feed *feed_hold(feed_set *feeds, terrane_tile tile) {
    feed *shared = id_map_get(&feeds->by_key, terrane_tile_key(tile));
    if (!shared) {
        shared = memory_zeroed(1, sizeof(*shared));
        shared->tile = tile;
        id_map_put(&feeds->by_key, terrane_tile_key(tile), shared);
        if (tile.level == 0) {
            world_watch(feeds->w, feed_column(shared));
        }
    }
    shared->holders++;
    return shared;
}

static void leave_queue(feed_set *feeds, feed *shared) {
    if (shared->state == FEED_QUEUED) {
        struct feed_queue *queue = shared->urgent ? &feeds->urgent : &feeds->later;
        TAILQ_REMOVE(queue, shared, in_queue);
        shared->state = FEED_NEW;
    }
}

void feed_release(feed_set *feeds, feed *shared) {
    if (--shared->holders > 0) {
        return;
    }
    assert(shared->audience.count == 0 && !shared->stirring);
    if (shared->tile.level == 0) {
        world_unwatch(feeds->w, feed_column(shared));
    }
    leave_queue(feeds, shared);
    id_map_remove(&feeds->by_key, terrane_tile_key(shared->tile));
    buffer_free(&shared->ground);
    packet_list_free(&shared->chunks);
    array_free(&shared->audience);
    array_free(&shared->slots);
    array_free(&shared->samples);
    free(shared);
}

static buffer encode_ground(const terrane_ground *ground) {
    buffer roomy = {0};
    wire_encode_ground(&roomy, ground);
    const buffer exact = packet_copy(&roomy);
    buffer_free(&roomy);
    return exact;
}

static void make_far_ground(disk_read *read, const disk_view *view) {
    (void)view;
    far_job *job = (far_job *)read;
    terrane_ground *ground = terrane_ground_create(job->tile);
    if (content_ground(job->base, ground, &job->why)) {
        job->ground = encode_ground(ground);
    }
    terrane_ground_destroy(ground);
}

/* The feed is found anew: meanwhile it may have been dropped, and even wanted again. */
static void take_far_ground(disk_read *read) {
    far_job *job = (far_job *)read;
    feed_set *feeds = job->feeds;
    feed *shared = id_map_get(&feeds->by_key, terrane_tile_key(job->tile));
    if (!shared || shared->state == FEED_READY) {
        buffer_free(&job->ground);
    } else {
        leave_queue(feeds, shared);
        shared->ground = job->ground;
        shared->state = job->ground.size > 0 ? FEED_READY : FEED_DAMAGED;
        if (shared->state == FEED_DAMAGED) {
            log_error("tile %d/%d/%d is not sent: %s", job->tile.level, job->tile.x, job->tile.z, job->why.text);
        }
    }
    free(job);
    feeds->jobs--;
    feed_start_jobs(feeds);
}

void feed_start_jobs(feed_set *feeds) {
    while (feeds->jobs < FEED_MAX_JOBS) {
        feed *next = TAILQ_EMPTY(&feeds->urgent) ? TAILQ_FIRST(&feeds->later) : TAILQ_FIRST(&feeds->urgent);
        if (!next) {
            return;
        }
        leave_queue(feeds, next);
        next->state = FEED_MAKING;
        far_job *job = memory_zeroed(1, sizeof(*job));
        *job = (far_job){.read = {.run = make_far_ground, .done = take_far_ground},
                         .feeds = feeds,
                         .base = world_content(feeds->w),
                         .tile = next->tile};
        feeds->jobs++;
        feeds->storage.read(feeds->storage.context, &job->read);
    }
}

bool feed_prepare(feed_set *feeds, feed *shared, bool urgent) {
    if (urgent && !shared->urgent) {
        leave_queue(feeds, shared);
        shared->urgent = true;
    }
    if (shared->state != FEED_NEW) {
        return shared->state == FEED_READY;
    }
    if (shared->tile.level > 0) {
        struct feed_queue *queue = shared->urgent ? &feeds->urgent : &feeds->later;
        TAILQ_INSERT_TAIL(queue, shared, in_queue);
        shared->state = FEED_QUEUED;
        return false;
    }
    world_cell cell;
    if (!world_get_cell(feeds->w, feed_column(shared), &cell)) {
        return false;
    }
    shared->ground = encode_ground(cell.ground);
    shared->state = FEED_READY;
    return true;
}
