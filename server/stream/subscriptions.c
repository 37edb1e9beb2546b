/* Which tiles a viewer holds. */
#include "stream_parts.h"

#include <string.h>

#include "private/tile.h"

#define ROUNDING_UNITS 2 /* Distances are rounded down, so two of them may differ by this much more than a move. */

/* At most: the disk may be failing, or the changes never pause. */
#define LINGER_TICKS (5 * (uint64_t)TERRANE_TICK_HZ)

subscription *subscriptions_find(const viewer *v, terrane_tile tile) {
    return id_map_get(&v->subscriptions[tile.level], terrane_tile_key(tile));
}

void stream_sent_tiles(const stream *s, terrane_id player_id, tile_list *out) {
    const viewer *v = id_map_get(&s->viewers_by_id, player_id);
    for (int level = 0; v && level < TERRANE_LEVELS; level++) {
        size_t cursor = 0;
        for (const subscription *sub; (sub = id_map_next(&v->subscriptions[level], &cursor));) {
            if (sub->sent) {
                array_push(out, sub->tile);
            }
        }
    }
}

static subscription *subscribe(stream *s, viewer *v, terrane_tile tile) {
    subscription *sub = memory_zeroed(1, sizeof(*sub));
    sub->owner = v;
    sub->tile = tile;
    sub->shared = feed_hold(&s->feeds, tile);
    id_map_put(&v->subscriptions[tile.level], terrane_tile_key(tile), sub);
    array_push(&v->unsent, sub);
    return sub;
}

/* Keeps the order of the rest. */
static void remove_unsent(viewer *v, const subscription *sub) {
    size_t index = 0;
    while (v->unsent.items[index] != sub) {
        index++;
    }
    v->unsent.count--;
    memmove(&v->unsent.items[index], &v->unsent.items[index + 1], (v->unsent.count - index) * sizeof(sub));
}

static void remove_cell(viewer *v, const feed *cell) {
    size_t index = 0;
    while (v->cells.items[index] != cell) {
        index++;
    }
    array_swap_remove(&v->cells, index);
}

static void release(stream *s, subscription *sub) {
    feed *shared = sub->shared;
    if (sub->sent) {
        shared->audience.items[shared->audience.count - 1]->seat = sub->seat;
        array_swap_remove(&shared->audience, sub->seat);
        if (shared->audience.count == 0) {
            movers_forget_cell(s, shared);
        }
    }
    id_map_free_with_values(&sub->secrets);
    feed_release(&s->feeds, shared);
    free(sub);
}

static void send_drops(stream *s, const viewer *v, const feed *shared) {
    if (!v->def.without_terrain) {
        wire_encode_drop_ground(stream_new_packet(s), shared->tile);
        viewer_send(v, WIRE_TERRAIN, &s->packet);
    }
    if (shared->tile.level == 0) {
        wire_encode_drop_cell(stream_new_packet(s), feed_column(shared));
    } else {
        wire_encode_drop_far(stream_new_packet(s), shared->tile);
    }
    viewer_send(v, WIRE_CONTROL, &s->packet);
}

static void unsubscribe(stream *s, subscription *sub) {
    viewer *v = sub->owner;
    const terrane_tile tile = sub->tile;
    if (sub->sent) {
        send_drops(s, v, sub->shared);
    }
    if (!sub->sent || sub->lacked) {
        remove_unsent(v, sub);
    }
    if (sub->sent && tile.level == 0 && sub->leaves_by_tick == 0) {
        remove_cell(v, sub->shared);
    }
    id_map_remove(&v->subscriptions[tile.level], terrane_tile_key(tile));
    release(s, sub);
}

/* A cell that lingers may be too far away for a snapshot to name it. */
static void set_leaving(subscription *sub, uint64_t by_tick) {
    if (sub->tile.level == 0 && by_tick > 0) {
        remove_cell(sub->owner, sub->shared);
    } else if (sub->tile.level == 0) {
        array_push(&sub->owner->cells, sub->shared);
    }
    sub->leaves_by_tick = by_tick;
}

/* An unwanted tile stays until its parent shows what has happened in it. Otherwise what was built there would blink
 * out, and what was destroyed would come back. */
static bool lingers(const stream *s, subscription *sub) {
    const terrane_tile tile = sub->tile;
    const subscription *parent =
        tile.level < TERRANE_LEVELS - 1 ? subscriptions_find(sub->owner, terrane_tile_parent(tile)) : NULL;
    if (!sub->sent || !parent || !parent->sent || !far_feed_is_behind(parent->shared, tile)) {
        return false;
    }
    if (sub->leaves_by_tick == 0) {
        set_leaving(sub, s->clock.tick + LINGER_TICKS);
    }
    return s->clock.tick < sub->leaves_by_tick;
}

void subscriptions_free(stream *s, viewer *v) {
    for (int level = 0; level < TERRANE_LEVELS; level++) {
        size_t cursor = 0;
        for (subscription *sub; (sub = id_map_next(&v->subscriptions[level], &cursor));) {
            release(s, sub);
        }
        id_map_free(&v->subscriptions[level]);
    }
    array_free(&v->unsent);
    array_free(&v->cells);
}

static bool is_fast(const viewer *v) {
    return v->lead.x != 0 || v->lead.z != 0;
}

static bool lies_ahead(const viewer *v, terrane_tile tile, bool held) {
    return is_fast(v) &&
           tile_wanted(tile, terrane_position_add(v->own.body.position, v->lead), v->def.radius_m[tile.level], held);
}

/* The survey holds until the viewer could have crossed this tile's threshold. */
static void limit_slack(level_survey *survey, int64_t distance_units, int32_t threshold_m) {
    const int64_t slack_units = llabs(distance_units - threshold_m * TERRANE_UNITS_PER_M);
    if (slack_units < survey->slack_units) {
        survey->slack_units = slack_units;
    }
}

static void drop_unwanted(stream *s, viewer *v, int32_t level) {
    const terrane_position at = v->own.body.position;
    subscription_list unwanted = {0};
    size_t cursor = 0;
    for (subscription *sub; (sub = id_map_next(&v->subscriptions[level], &cursor));) {
        const terrane_tile tile = sub->tile;
        sub->wanted = tile_wanted(tile, at, v->def.radius_m[level], sub->wanted || sub->sent);
        sub->distance_units = tile_distance_units(tile, at);
        if (sub->wanted && sub->leaves_by_tick > 0) {
            set_leaving(sub, 0);
        }
        if (sub->wanted) {
            limit_slack(&v->surveys[level], sub->distance_units, v->def.radius_m[level] + tile_margin_m(level));
        } else if (lingers(s, sub)) {
            v->surveys[level].slack_units = -1;
        } else if (sub->sent || !lies_ahead(v, tile, true)) {
            array_push(&unwanted, sub);
        }
    }
    for (size_t i = 0; i < unwanted.count; i++) {
        unsubscribe(s, unwanted.items[i]);
    }
    array_free(&unwanted);
}

static void take_up_wanted(stream *s, viewer *v, int32_t level) {
    const terrane_position at = v->own.body.position;
    const int32_t radius_m = v->def.radius_m[level];
    const int32_t lead_m = (int32_t)(terrane_vector_length(v->lead) / TERRANE_UNITS_PER_M);
    terrane_tile first, last;
    tile_range(level, at, radius_m + tile_margin_m(level) + lead_m, &first, &last);
    for (terrane_tile tile = first; tile.z <= last.z; tile.z++) {
        for (tile.x = first.x; tile.x <= last.x; tile.x++) {
            if (subscriptions_find(v, tile) || !bounds_touch(s->known.description.bounds, tile)) {
                continue;
            }
            const bool wanted = tile_wanted(tile, at, radius_m, false);
            const int64_t distance_units = tile_distance_units(tile, at);
            limit_slack(&v->surveys[level], distance_units, radius_m + (wanted ? tile_margin_m(level) : 0));
            if (wanted || lies_ahead(v, tile, false)) {
                subscription *sub = subscribe(s, v, tile);
                sub->wanted = wanted;
                sub->distance_units = distance_units;
            }
        }
    }
}

static bool needs_survey(const viewer *v, const level_survey *survey) {
    terrane_vector moved = terrane_position_subtract(v->own.body.position, survey->from);
    moved.y = 0;
    return survey->slack_units < 0 || is_fast(v) || !terrane_vector_within(moved, survey->slack_units);
}

static void survey_level(stream *s, viewer *v, int32_t level) {
    level_survey *survey = &v->surveys[level];
    *survey = (level_survey){v->own.body.position, tile_margin_m(level) * TERRANE_UNITS_PER_M};
    size_t cursor = 0;
    for (const subscription *sub; (sub = id_map_next(&v->subscriptions[level], &cursor));) {
        memory_prefetch(sub, offsetof(subscription, seat));
    }
    drop_unwanted(s, v, level);
    take_up_wanted(s, v, level);
    if (is_fast(v)) {
        survey->slack_units = -1; /* What lies ahead is dropped when it stops. */
    } else if (survey->slack_units >= 0) {
        survey->slack_units = survey->slack_units > ROUNDING_UNITS ? survey->slack_units - ROUNDING_UNITS : 0;
    }
}

/* Parents first: a tile does not wait for one that has gone. */
void subscriptions_update(stream *s, viewer *v) {
    for (int32_t level = TERRANE_LEVELS - 1; level >= 0; level--) {
        if (needs_survey(v, &v->surveys[level])) {
            survey_level(s, v, level);
            v->unsent_is_sorted = false;
        }
    }
}
