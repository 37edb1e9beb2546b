#include "feed.h"

#include <assert.h>

void feed_set_init(feed_set *feeds, world *w, disk storage) {
    *feeds = (feed_set){.w = w, .storage = storage};
    TAILQ_INIT(&feeds->urgent);
    TAILQ_INIT(&feeds->later);
    TAILQ_INIT(&feeds->stale);
    TAILQ_INIT(&feeds->made);
}

void feed_set_free(feed_set *feeds) {
    assert(feeds->by_key.count == 0 && feeds->jobs == 0);
    far_feed_forget_stored(feeds, UINT64_MAX);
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
        } else {
            far_feed_open(feeds, shared);
        }
    }
    shared->holders++;
    return shared;
}

static struct feed_queue *queue_of(feed_set *feeds, const feed *shared) {
    switch (shared->state) {
    case FEED_QUEUED:
        return shared->urgent ? &feeds->urgent : &feeds->later;
    case FEED_STALE:
        return &feeds->stale;
    case FEED_MADE:
        return &feeds->made;
    default:
        return NULL;
    }
}

void feed_enter_state(feed_set *feeds, feed *shared, feed_state state) {
    struct feed_queue *from = queue_of(feeds, shared);
    if (from) {
        TAILQ_REMOVE(from, shared, in_queue);
    }
    shared->state = state;
    struct feed_queue *to = queue_of(feeds, shared);
    if (to) {
        TAILQ_INSERT_TAIL(to, shared, in_queue);
    }
}

void feed_release(feed_set *feeds, feed *shared) {
    if (--shared->holders > 0) {
        return;
    }
    assert(shared->audience.count == 0 && !shared->stirring);
    if (shared->tile.level == 0) {
        world_unwatch(feeds->w, feed_column(shared));
    } else {
        feed_enter_state(feeds, shared, FEED_NEW);
        far_feed_close(shared);
    }
    id_map_remove(&feeds->by_key, terrane_tile_key(shared->tile));
    buffer_free(&shared->ground);
    packet_list_free(&shared->chunks);
    array_free(&shared->audience);
    array_free(&shared->slots);
    free(shared->samples.movers);
    free(shared->samples.spots);
    buffer_free(&shared->samples.packed);
    free(shared);
}

void feed_change_ground(feed_set *feeds, feed *shared, const height_patch *patch, uint64_t batch) {
    if (shared->tile.level == 0) {
        buffer_free(&shared->ground);
    } else {
        far_feed_change_ground(feeds, shared, patch, batch);
    }
}

bool feed_prepare(feed_set *feeds, feed *shared, bool urgent) {
    world_cell cell;
    if (shared->tile.level == 0) {
        if (shared->ground.size == 0 && world_get_cell(feeds->w, feed_column(shared), &cell)) {
            shared->ground = packet_of_ground(cell.ground);
        }
    } else if (shared->state == FEED_NEW || (shared->state == FEED_QUEUED && urgent && !shared->urgent)) {
        feed_enter_state(feeds, shared, FEED_NEW);
        shared->urgent = urgent;
        feed_enter_state(feeds, shared, FEED_QUEUED);
    }
    return shared->ground.size > 0;
}
