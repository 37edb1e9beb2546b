/* Keeps the far tiles that somebody holds up to date. Workers read only what is durable, so a tile knows the latest
 * batch that changed it and the latest that it has seen, and is made again until the second reaches the first. */
#include "feed.h"

#include <assert.h>

#include "far_tile.h"
#include "log.h"

static feed *find(const feed_set *feeds, terrane_tile tile) {
    return id_map_get(&feeds->by_key, terrane_tile_key(tile));
}

/* Changes */

void far_feed_note_stale(feed_set *feeds, feed *shared, uint64_t batch) {
    far_state *far = shared->far;
    far->changed_batch = batch > far->changed_batch ? batch : far->changed_batch;
    if (shared->state == FEED_READY && batch > far->seen_batch) {
        far->due_batch = batch;
        feed_enter_state(feeds, shared, FEED_STALE);
    }
}

static void note_change_in(feed_set *feeds, feed *shared, const horizon_change *change) {
    far_feed_note_stale(feeds, shared, change->batch);
    const terrane_tile cell = {0, change->column.x, change->column.z};
    const terrane_tile child = shared->tile.level == 1 ? cell : terrane_tile_parent(cell);
    const bool is_landmark = change->of->far.shape.level == TERRANE_LEVELS - 1;
    if (find(feeds, terrane_tile_parent(child)) == shared && (shared->tile.level == 1 || is_landmark)) {
        shared->far->child_batches[terrane_tile_child_index(child)] = change->batch;
    }
    if (is_landmark) {
        shared->far->landmark_batch = change->batch;
    }
}

/* In `only`, or in every tile if that is NULL. */
static void note_change(feed_set *feeds, const horizon_change *change, const feed *only) {
    for (int32_t level = 1; level < TERRANE_LEVELS; level++) {
        terrane_tile tiles[FAR_TILES_PER_CHANGE];
        for (size_t i = far_tile_changed_by(change, level, tiles); i-- > 0;) {
            feed *shared = find(feeds, tiles[i]);
            if (shared && (!only || shared == only)) {
                note_change_in(feeds, shared, change);
            }
        }
    }
}

static void patch_ground(feed *shared, const height_patch *patch) {
    unpacker reader = {0};
    wire_server_message message;
    if (wire_decode_server(&reader, buffer_slice(&shared->ground), &message)) {
        if (height_patch_apply(patch, message.as.ground)) {
            buffer_free(&shared->ground);
            shared->ground = packet_of_ground(message.as.ground);
        }
        wire_server_message_free(&message);
    }
    unpacker_free(&reader);
}

/* The ground follows at once, with level 0. What stands or lies on it follows when the tile is made again. */
void far_feed_change_ground(feed_set *feeds, feed *shared, const height_patch *patch, uint64_t batch) {
    far_feed_note_stale(feeds, shared, batch);
    if (shared->ground.size > 0) {
        patch_ground(shared, patch);
    } else if (shared->state != FEED_DAMAGED) {
        array_push(&shared->far->patches, height_patch_thin(patch, patch->level));
    }
}

static bool is_between(terrane_tile tile, terrane_tile first, terrane_tile last) {
    return first.x <= tile.x && tile.x <= last.x && first.z <= tile.z && tile.z <= last.z;
}

void far_feed_open(feed_set *feeds, feed *shared) {
    shared->far = memory_zeroed(1, sizeof(*shared->far));
    for (size_t i = 0; i < feeds->unstored.count; i++) {
        note_change(feeds, &feeds->unstored.items[i], shared);
    }
    for (size_t i = 0; i < feeds->unstored_ground.count; i++) {
        const unstored_patch *unstored = &feeds->unstored_ground.items[i];
        terrane_tile first, last;
        height_patch_tiles(&unstored->patch, &first, &last);
        if (first.level == shared->tile.level && is_between(shared->tile, first, last)) {
            far_feed_change_ground(feeds, shared, &unstored->patch, unstored->batch);
        }
    }
}

static void forget_patches(far_state *far) {
    for (size_t i = 0; i < far->patches.count; i++) {
        height_patch_free(&far->patches.items[i]);
    }
    array_free(&far->patches);
}

void far_feed_close(feed *shared) {
    forget_patches(shared->far);
    far_version_destroy(shared->far->next);
    buffer_free(&shared->far->message);
    free(shared->far);
}

void far_feed_forget_stored(feed_set *feeds, uint64_t durable_batch) {
    size_t kept = 0;
    for (size_t i = 0; i < feeds->unstored.count; i++) {
        if (feeds->unstored.items[i].batch > durable_batch) {
            feeds->unstored.items[kept++] = feeds->unstored.items[i];
        }
    }
    if ((feeds->unstored.count = kept) == 0) {
        array_free(&feeds->unstored);
    }
    kept = 0;
    for (size_t i = 0; i < feeds->unstored_ground.count; i++) {
        if (feeds->unstored_ground.items[i].batch > durable_batch) {
            feeds->unstored_ground.items[kept++] = feeds->unstored_ground.items[i];
        } else {
            height_patch_free(&feeds->unstored_ground.items[i].patch);
        }
    }
    if ((feeds->unstored_ground.count = kept) == 0) {
        array_free(&feeds->unstored_ground);
    }
}

void far_feed_follow_changes(feed_set *feeds) {
    size_t count = 0;
    const horizon_change *changes = horizon_changes(feeds->w, &count);
    for (size_t i = 0; i < count; i++) {
        note_change(feeds, &changes[i], NULL);
        if (far_tile_minds(changes[i].of, 1) || far_tile_minds(changes[i].of, 2)) {
            array_push(&feeds->unstored, changes[i]);
        }
    }
    far_feed_forget_stored(feeds, horizon_durable_batch(feeds->w));
}

/* Making */

static void take_version(void *context, terrane_tile tile, far_version *made) {
    feed_set *feeds = context;
    feed *shared = find(feeds, tile);
    feeds->jobs--;
    feeds->remakes -= shared->far->message.size > 0;
    shared->far->next = made;
    shared->far->due_batch = 0;
    feed_enter_state(feeds, shared, FEED_MADE);
    feed_release(feeds, shared);
    feed_start_jobs(feeds);
}

/* The job holds the feed, whose message it reads. */
static void start_job(feed_set *feeds, feed *shared) {
    feed_enter_state(feeds, shared, FEED_MAKING);
    shared->holders++;
    feeds->jobs++;
    if (shared->far->message.size > 0) {
        feeds->remakes++;
        shared->far->rests_until_tick = world_get_clock(feeds->w).tick + FEED_REST_TICKS;
    }
    far_job_start(&(far_job_def){.w = feeds->w,
                                 .storage = feeds->storage,
                                 .tile = shared->tile,
                                 .before = buffer_slice(&shared->far->message),
                                 .context = feeds,
                                 .done = take_version});
}

static feed *next_to_remake(const feed_set *feeds) {
    const uint64_t durable_batch = horizon_durable_batch(feeds->w), tick = world_get_clock(feeds->w).tick;
    feed *shared;
    TAILQ_FOREACH(shared, &feeds->stale, in_queue) {
        if (shared->far->due_batch <= durable_batch && shared->far->rests_until_tick <= tick) {
            break;
        }
    }
    return shared;
}

void feed_start_jobs(feed_set *feeds) {
    for (feed *next; feeds->remakes < FEED_MAX_REMAKES && (next = next_to_remake(feeds));) {
        start_job(feeds, next);
    }
    while (feeds->jobs < FEED_MAX_JOBS && !(TAILQ_EMPTY(&feeds->urgent) && TAILQ_EMPTY(&feeds->later))) {
        start_job(feeds, TAILQ_EMPTY(&feeds->urgent) ? TAILQ_FIRST(&feeds->later) : TAILQ_FIRST(&feeds->urgent));
    }
}

/* Publishing */

/* A child that took over from a newer parent would undo a landmark's change for a moment. One that has yet to be read
 * cannot be the older. */
static bool would_overtake_a_child(const feed_set *feeds, const feed *parent) {
    for (int index = 0; parent->tile.level > 1 && index < FEED_CHILDREN; index++) {
        const feed *child = find(feeds, terrane_tile_child(parent->tile, index));
        if (child && (child->state == FEED_STALE || child->state == FEED_MAKING || child->state == FEED_MADE) &&
            child->far->seen_batch < child->far->landmark_batch && child->far->seen_batch < parent->far->due_batch) {
            return true;
        }
    }
    return false;
}

/* A read may see a batch a moment before that is known to be durable. Only a version that replaces another allows for
 * it, since a first one that waited for a failing disk would leave a hole. */
static uint64_t latest_possibly_read(const feed_set *feeds, const far_state *far) {
    return far->message.size > 0 ? far->changed_batch : horizon_durable_batch(feeds->w);
}

static void adopt_first_ground(feed *shared, far_version *made) {
    shared->ground = made->ground;
    made->ground = (buffer){0};
    for (size_t i = 0; i < shared->far->patches.count; i++) {
        patch_ground(shared, &shared->far->patches.items[i]);
    }
}

static void publish(feed_set *feeds, feed *shared, far_feed_teller *tell) {
    far_state *far = shared->far;
    far_version *made = far->next;
    if (made->far.size == 0) {
        log_error("tile %d/%d/%d cannot be made: %s", shared->tile.level, shared->tile.x, shared->tile.z,
                  made->why.text);
    } else {
        if (far->message.size == 0) {
            adopt_first_ground(shared, made);
        }
        buffer_free(&far->message);
        far->message = made->far;
        made->far = (buffer){0};
    }
    if (made->change.size > 0) {
        tell(shared, made->change.size < far->message.size ? &made->change : &far->message);
    }
    far->seen_batch = made->batch;
    far->due_batch = made->batch + 1;
    const feed_state settled = far->changed_batch > far->seen_batch ? FEED_STALE : FEED_READY;
    feed_enter_state(feeds, shared, far->message.size > 0 ? settled : FEED_DAMAGED);
    forget_patches(far);
    far_version_destroy(made);
    far->next = NULL;
}

void far_feed_publish(feed_set *feeds, far_feed_teller *tell) {
    for (int32_t level = 1; level < TERRANE_LEVELS; level++) {
        for (feed *shared = TAILQ_FIRST(&feeds->made), *next; shared; shared = next) {
            next = TAILQ_NEXT(shared, in_queue);
            if (shared->far->due_batch == 0) {
                shared->far->due_batch = latest_possibly_read(feeds, shared->far);
            }
            if (shared->tile.level == level && !would_overtake_a_child(feeds, shared)) {
                publish(feeds, shared, tell);
            }
        }
    }
}

bool far_feed_is_behind(const feed *parent, terrane_tile child) {
    assert(child.level + 1 == parent->tile.level);
    return parent->far->child_batches[terrane_tile_child_index(child)] > parent->far->seen_batch;
}
