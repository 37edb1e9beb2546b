/* Changed ground reaches the shared tiles of every level in one step, and each viewer in one message. */
#include "horizon.h"
#include "stream_parts.h"

/* Of the finest level at which the viewer has a changed sample, which is the first that comes here. */
static void tell_audience(stream *s, const feed *shared, const height_patch *patch) {
    for (size_t i = 0; i < shared->audience.count; i++) {
        viewer *v = shared->audience.items[i]->owner;
        if (v->def.without_terrain || v->ground_changes_told == s->ground_changes) {
            continue;
        }
        if (s->packet.size == 0) {
            wire_encode_heights(&s->packet, patch);
        }
        v->ground_changes_told = s->ground_changes;
        viewer_send(v, WIRE_TERRAIN, &s->packet);
    }
}

static void change_level(stream *s, const height_patch *patch, uint64_t batch) {
    stream_new_packet(s);
    terrane_tile first, last;
    height_patch_tiles(patch, &first, &last);
    for (terrane_tile tile = first; tile.z <= last.z; tile.z++) {
        for (tile.x = first.x; tile.x <= last.x; tile.x++) {
            feed *shared = id_map_get(&s->feeds.by_key, terrane_tile_key(tile));
            if (shared) {
                feed_change_ground(&s->feeds, shared, patch, batch);
                tell_audience(s, shared, patch);
            }
        }
    }
}

void ground_changes_send(stream *s) {
    size_t count = 0;
    const ground_change *changes = horizon_ground_changes(s->def.w, &count);
    for (const ground_change *change = changes; count > 0; change++, count--) {
        const height_patch whole = {
            0, change->first_x, change->first_z, change->columns, change->rows, change->heights};
        s->ground_changes++;
        change_level(s, &whole, change->batch);
        for (int32_t level = 1; level < TERRANE_LEVELS; level++) {
            const height_patch thin = height_patch_thin(&whole, level);
            if (thin.heights) {
                change_level(s, &thin, change->batch);
                array_push(&s->feeds.unstored_ground, (unstored_patch){thin, change->batch});
            }
        }
    }
}
