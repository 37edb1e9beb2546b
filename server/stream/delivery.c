/* In what order and at what pace a viewer is sent its tiles. */
#include "stream_parts.h"
#include "support/integer.h"

/* On a border, several tiles are at no distance. */
static int64_t remoteness(const subscription *sub) {
    const terrane_tile tile = sub->tile, underfoot = terrane_tile_at(tile.level, sub->owner->own.body.position);
    return tile.x == underfoot.x && tile.z == underfoot.z ? -1 : sub->distance_units;
}

/* Nearest first. A parent is never farther than its child, and on a tie it goes first. */
static int compare_urgency(const void *left, const void *right) {
    const subscription *a = *(subscription *const *)left, *b = *(subscription *const *)right;
    if (remoteness(a) != remoteness(b)) {
        return remoteness(a) < remoteness(b) ? -1 : 1;
    }
    if (a->tile.level != b->tile.level) {
        return b->tile.level - a->tile.level;
    }
    const uint64_t a_key = terrane_tile_key(a->tile), b_key = terrane_tile_key(b->tile);
    return (a_key > b_key) - (a_key < b_key);
}

static bool waits_for_parent(const viewer *v, terrane_tile tile) {
    if (tile.level == TERRANE_LEVELS - 1) {
        return false;
    }
    const subscription *parent = subscriptions_find(v, terrane_tile_parent(tile));
    return parent && !parent->sent && parent->shared->state != FEED_DAMAGED;
}

static wire_channel channel_of(wire_part part) {
    return part == WIRE_PART_GROUND ? WIRE_TERRAIN : WIRE_CONTROL;
}

static const buffer *message_of(const feed *shared, wire_part part) {
    return part == WIRE_PART_GROUND ? &shared->ground : &shared->far->message;
}

/* An offer counts as the message itself, so that later changes follow it. A client that lacks it ignores those, and is
 * then sent the message as it has become. So the server need not know what a cache holds, or when it evicts. */
static void send_or_offer(stream *s, const subscription *sub, wire_part part) {
    const buffer *message = message_of(sub->shared, part);
    if (sub->owner->def.caches) {
        const wire_offer offer = {{part, sub->tile}, wire_version(buffer_slice(message))};
        wire_encode_offer(stream_new_packet(s), &offer);
        message = &s->packet;
    }
    viewer_send(sub->owner, channel_of(part), message);
}

static void send_tile(stream *s, subscription *sub) {
    feed *shared = sub->shared;
    sub->sent = true;
    sub->seat = (uint32_t)shared->audience.count;
    array_push(&shared->audience, sub);
    if (!sub->owner->def.without_terrain) {
        send_or_offer(s, sub, WIRE_PART_GROUND);
    }
    if (shared->tile.level == 0) {
        array_push(&sub->owner->cells, shared);
        objects_send_cell(s, sub);
    } else {
        send_or_offer(s, sub, WIRE_PART_OBJECTS);
    }
}

static void send_lacked(subscription *sub) {
    for (wire_part part = 0; part < WIRE_PARTS; part++) {
        if (sub->lacked >> part & 1) {
            viewer_send(sub->owner, channel_of(part), message_of(sub->shared, part));
        }
    }
    sub->lacked = 0;
}

void stream_want(viewer *v, wire_tile_part lacked) {
    subscription *sub = subscriptions_find(v, lacked.tile);
    if (!sub || !sub->sent || !v->def.caches || (lacked.part == WIRE_PART_GROUND && v->def.without_terrain)) {
        return;
    }
    if (!sub->lacked) {
        array_push(&v->unsent, sub);
        v->unsent_is_sorted = false;
    }
    sub->lacked |= (uint8_t)(1U << lacked.part);
}

static void follow_link(viewer *v) {
    const outlet *out = &v->def.out;
    if (v->tiles_waited) {
        window_measure(&v->pace, out->acknowledged(out->context));
    } else {
        window_resume(&v->pace, out->acknowledged(out->context), out->round_trip_ms(out->context));
    }
    v->tiles_waited = false;
}

static bool has_room(viewer *v) {
    v->tiles_waited = v->tiles_waited || v->def.out.unacknowledged(v->def.out.context) >= v->pace.bytes;
    return !v->tiles_waited;
}

/* The shares leave room for overdrafts, which would otherwise all be paid for by whoever is served last. */
void delivery_begin_tick(stream *s) {
    const int64_t shared_bytes = (int64_t)STREAM_TILE_BYTES_PER_TICK * 7 / 8;
    s->tiles = (tile_budget){.left_bytes = STREAM_TILE_BYTES_PER_TICK,
                             .share_bytes = shared_bytes / integer_max(s->tiles.takers, 1)};
}

/* A tile is not split, so a viewer may overdraw its share. It then waits until later shares have paid for that. */
static bool has_credit(const stream *s, const viewer *v) {
    return v->tile_credit_bytes > 0 && s->tiles.left_bytes > 0;
}

static void send_and_charge(stream *s, viewer *v, subscription *sub) {
    const outlet *out = &v->def.out;
    const size_t before = out->unacknowledged(out->context);
    if (sub->sent) {
        send_lacked(sub);
    } else {
        send_tile(s, sub);
    }
    const int64_t bytes = (int64_t)out->unacknowledged(out->context) - (int64_t)before;
    v->tile_credit_bytes -= bytes;
    s->tiles.left_bytes -= bytes;
}

void delivery_send(stream *s, viewer *v) {
    if (v->unsent.count == 0) {
        v->tiles_waited = false;
        return;
    }
    if (!v->unsent_is_sorted) {
        qsort(v->unsent.items, v->unsent.count, sizeof(*v->unsent.items), compare_urgency);
        v->unsent_is_sorted = true;
    }
    follow_link(v);
    v->tile_credit_bytes = integer_min(v->tile_credit_bytes, 0) + s->tiles.share_bytes;
    if (!has_credit(s, v)) {
        s->tiles.takers++;
        return;
    }
    const int64_t near_units = v->def.radius_m[0] * TERRANE_UNITS_PER_M;
    const size_t offered = v->unsent.count;
    size_t kept = 0;
    for (size_t i = 0; i < offered; i++) {
        subscription *sub = v->unsent.items[i];
        if (!has_credit(s, v) || !feed_prepare(&s->feeds, sub->shared, sub->distance_units <= near_units) ||
            !sub->wanted || waits_for_parent(v, sub->tile) || !has_room(v)) {
            v->unsent.items[kept++] = sub;
        } else {
            send_and_charge(s, v, sub);
        }
    }
    v->unsent.count = kept;
    s->tiles.takers += kept < offered || !has_credit(s, v);
}

void delivery_tell_of_far_change(const feed *shared, const buffer *change) {
    for (size_t i = 0; i < shared->audience.count; i++) {
        viewer_send(shared->audience.items[i]->owner, WIRE_CONTROL, change);
    }
}
