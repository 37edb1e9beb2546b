/* Which tiles a viewer holds, and in what order and at what pace it is sent them. */
#include "stream_parts.h"

#include <string.h>

#define ROUNDING_UNITS 2 /* Distances are rounded down, so two of them may differ by this much more than a move. */

subscription *subscriptions_find(const viewer *v, terrane_tile tile) {
    return id_map_get(&v->subscriptions, terrane_tile_key(tile));
}

static subscription *subscribe(stream *s, viewer *v, terrane_tile tile) {
    subscription *sub = memory_zeroed(1, sizeof(*sub));
    sub->owner = v;
    sub->shared = feed_hold(&s->feeds, tile);
    id_map_put(&v->subscriptions, terrane_tile_key(tile), sub);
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
    if (sub->sent && shared->tile.level == 0) {
        shared->audience.items[shared->audience.count - 1]->seat = sub->seat;
        array_swap_remove(&shared->audience, sub->seat);
        if (shared->audience.count == 0) {
            movers_forget_cell(s, shared);
        }
    }
    objects_forget_secrets(sub);
    feed_release(&s->feeds, shared);
    free(sub);
}

static void unsubscribe(stream *s, subscription *sub) {
    viewer *v = sub->owner;
    const terrane_tile tile = sub->shared->tile;
    if (sub->sent) {
        wire_encode_drop_ground(stream_new_packet(s), tile);
        viewer_send(v, WIRE_TERRAIN, &s->packet);
    } else {
        remove_unsent(v, sub);
    }
    if (sub->sent && tile.level == 0) {
        wire_encode_drop_cell(stream_new_packet(s), feed_column(sub->shared));
        viewer_send(v, WIRE_CONTROL, &s->packet);
        remove_cell(v, sub->shared);
    }
    id_map_remove(&v->subscriptions, terrane_tile_key(tile));
    release(s, sub);
}

void subscriptions_free(stream *s, viewer *v) {
    size_t cursor = 0;
    for (subscription *sub; (sub = id_map_next(&v->subscriptions, &cursor));) {
        release(s, sub);
    }
    id_map_free(&v->subscriptions);
    array_free(&v->unsent);
    array_free(&v->cells);
}

static bool is_fast(const viewer *v) {
    return v->lead.x != 0 || v->lead.z != 0;
}

static bool lies_ahead(const viewer *v, terrane_tile tile, bool held) {
    return is_fast(v) && terrane_tile_wanted(tile, terrane_position_add(v->own.body.position, v->lead),
                                             v->def.radius_m[tile.level], held);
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
    for (subscription *sub; (sub = id_map_next(&v->subscriptions, &cursor));) {
        const terrane_tile tile = sub->shared->tile;
        if (tile.level != level) {
            continue;
        }
        sub->wanted = terrane_tile_wanted(tile, at, v->def.radius_m[level], sub->wanted);
        sub->distance_units = terrane_tile_distance_units(tile, at);
        if (sub->wanted) {
            limit_slack(&v->surveys[level], sub->distance_units, v->def.radius_m[level] + terrane_tile_margin_m(level));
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
    terrane_tile_range(level, at, radius_m + terrane_tile_margin_m(level) + lead_m, &first, &last);
    for (terrane_tile tile = first; tile.z <= last.z; tile.z++) {
        for (tile.x = first.x; tile.x <= last.x; tile.x++) {
            if (subscriptions_find(v, tile) || !terrane_bounds_touch(s->known.description.bounds, tile)) {
                continue;
            }
            const bool wanted = terrane_tile_wanted(tile, at, radius_m, false);
            const int64_t distance_units = terrane_tile_distance_units(tile, at);
            limit_slack(&v->surveys[level], distance_units, radius_m + (wanted ? terrane_tile_margin_m(level) : 0));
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
    *survey = (level_survey){v->own.body.position, terrane_tile_margin_m(level) * TERRANE_UNITS_PER_M};
    drop_unwanted(s, v, level);
    take_up_wanted(s, v, level);
    if (is_fast(v)) {
        survey->slack_units = -1; /* What lies ahead is dropped when it stops. */
    } else {
        survey->slack_units = survey->slack_units > ROUNDING_UNITS ? survey->slack_units - ROUNDING_UNITS : 0;
    }
}

/* Nearest first. A parent is never farther than its child, and on a tie it goes first. */
static int compare_urgency(const void *left, const void *right) {
    const subscription *a = *(subscription *const *)left, *b = *(subscription *const *)right;
    if (a->distance_units != b->distance_units) {
        return a->distance_units < b->distance_units ? -1 : 1;
    }
    if (a->shared->tile.level != b->shared->tile.level) {
        return b->shared->tile.level - a->shared->tile.level;
    }
    const uint64_t a_key = terrane_tile_key(a->shared->tile), b_key = terrane_tile_key(b->shared->tile);
    return (a_key > b_key) - (a_key < b_key);
}

void subscriptions_update(stream *s, viewer *v) {
    bool surveyed = false;
    for (int32_t level = 0; level < TERRANE_LEVELS; level++) {
        if (needs_survey(v, &v->surveys[level])) {
            survey_level(s, v, level);
            surveyed = true;
        }
    }
    if (surveyed && v->unsent.count > 1) {
        qsort(v->unsent.items, v->unsent.count, sizeof(*v->unsent.items), compare_urgency);
    }
}

static bool waits_for_parent(const viewer *v, terrane_tile tile) {
    if (tile.level == TERRANE_LEVELS - 1) {
        return false;
    }
    const subscription *parent = subscriptions_find(v, terrane_tile_parent(tile));
    return parent && !parent->sent && parent->shared->state != FEED_DAMAGED;
}

static void send_tile(stream *s, subscription *sub) {
    feed *shared = sub->shared;
    viewer_send(sub->owner, WIRE_TERRAIN, &shared->ground);
    sub->sent = true;
    if (shared->tile.level == 0) {
        sub->seat = (uint32_t)shared->audience.count;
        array_push(&shared->audience, sub);
        array_push(&sub->owner->cells, shared);
        objects_send_cell(s, sub);
    }
}

void subscriptions_send(stream *s, viewer *v) {
    const int64_t near_units = v->def.radius_m[0] * TERRANE_UNITS_PER_M;
    size_t kept = 0;
    for (size_t i = 0; i < v->unsent.count; i++) {
        subscription *sub = v->unsent.items[i];
        if (feed_prepare(&s->feeds, sub->shared, sub->distance_units <= near_units) && sub->wanted &&
            v->def.out.unacknowledged(v->def.out.context) < STREAM_WINDOW_BYTES &&
            !waits_for_parent(v, sub->shared->tile)) {
            send_tile(s, sub);
        } else {
            v->unsent.items[kept++] = sub;
        }
    }
    v->unsent.count = kept;
}
