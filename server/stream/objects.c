/* The reliable messages about objects: whole cells, and what then changes in them. What is open to all is encoded
 * once. A viewer's own player has messages of its own, so the client has it at all times, and ignores it in a cell. */
#include "stream_parts.h"

#include <assert.h>

#define CHANGES_AHEAD ((size_t)4) /* About as many as are dealt with while memory answers once. */

static wire_object describe(const stream *s, const object *thing, uint32_t secrets, wire_prop *props_out) {
    wire_object described = catalog_describe(&s->known, thing, secrets, props_out);
    described.tick = s->clock.tick;
    const mover *moving = id_map_get(&s->movers, described.id);
    if (moving) {
        described.moving = true;
        described.slot = moving->slot;
    }
    return described;
}

/* Returns those that the client had before. */
static uint32_t remember_secrets(subscription *seat, terrane_id id, uint32_t secrets) {
    uint32_t *remembered = seat->secrets.count > 0 ? id_map_get(&seat->secrets, id) : NULL;
    const uint32_t before = remembered ? *remembered : 0;
    if (remembered && secrets) {
        *remembered = secrets;
    } else if (remembered) {
        free(id_map_remove(&seat->secrets, id));
    } else if (secrets) {
        id_map_put(&seat->secrets, id, memory_copy(&secrets, sizeof(secrets)));
    }
    return before;
}

static int compare_ids(const void *left, const void *right) {
    const terrane_id a = ((const wire_object *)left)->id, b = ((const wire_object *)right)->id;
    return (a > b) - (a < b);
}

/* As the viewer in `seat` sees the cell, or as anybody does if that is NULL. */
static packet_list encode_cell(const stream *s, terrane_column column, const world_cell *cell, subscription *seat) {
    const size_t count = cell->object_count;
    size_t prop_count = 0;
    for (size_t i = 0; i < count; i++) {
        prop_count += object_kind(cell->objects[i])->prop_count;
    }
    wire_object *objects = memory_zeroed(count, sizeof(*objects));
    wire_prop *props = memory_zeroed(prop_count, sizeof(*props)), *next_props = props;
    for (size_t i = 0; i < count; i++) {
        const object *thing = cell->objects[i];
        uint32_t secrets = 0;
        if (seat) {
            secrets = catalog_secrets(&s->known, thing, seat->owner->id);
            remember_secrets(seat, object_id(thing), secrets);
        }
        objects[i] = describe(s, thing, secrets, next_props);
        next_props += objects[i].prop_count;
    }
    qsort(objects, count, sizeof(*objects), compare_ids);

    packet_list chunks = {0};
    buffer roomy = {0};
    size_t done = 0;
    do {
        roomy.size = 0;
        done += wire_encode_cell(&roomy, column, objects + done, count - done);
        array_push(&chunks, packet_copy(&roomy));
    } while (done < count);
    buffer_free(&roomy);
    free(props);
    free(objects);
    return chunks;
}

static bool sees_as_anybody(const stream *s, const viewer *v, const world_cell *cell) {
    for (size_t i = 0; i < cell->object_count; i++) {
        if (catalog_secrets(&s->known, cell->objects[i], v->id)) {
            return false;
        }
    }
    return true;
}

void objects_send_cell(stream *s, subscription *seat) {
    feed *shared = seat->shared;
    world_cell cell = {0};
    const bool arrived = world_get_cell(s->def.w, feed_column(shared), &cell);
    assert(arrived);
    (void)arrived;
    if (sees_as_anybody(s, seat->owner, &cell)) {
        if (shared->chunks.count == 0) {
            shared->chunks = encode_cell(s, feed_column(shared), &cell, NULL);
        }
        viewer_send_all(seat->owner, &shared->chunks);
    } else {
        packet_list own = encode_cell(s, feed_column(shared), &cell, seat);
        viewer_send_all(seat->owner, &own);
        packet_list_free(&own);
    }
}

void objects_send_own(stream *s, viewer *v, const object *thing) {
    wire_prop props[KIND_MAX_PROPS];
    v->own_secrets = catalog_own_secrets(&s->known, thing);
    wire_object described = catalog_describe(&s->known, thing, v->own_secrets, props);
    described.tick = s->clock.tick;
    wire_encode_object(stream_new_packet(s), &described);
    viewer_send(v, WIRE_CONTROL, &s->packet);
}

static void encode_object(const stream *s, buffer *out, const object *thing, uint32_t secrets) {
    wire_prop props[KIND_MAX_PROPS];
    const wire_object described = describe(s, thing, secrets, props);
    wire_encode_object(out, &described);
}

/* Unless it is news to all, only those are told who see one of `props_set`, or saw it until now. */
static void tell_audience(stream *s, const feed *cell, const object *thing, bool news_to_all, uint32_t props_set) {
    const terrane_id id = object_id(thing);
    s->shared_packet.size = 0;
    for (size_t i = 0; i < cell->audience.count; i++) {
        subscription *seat = cell->audience.items[i];
        if (seat->owner->id == id) {
            continue;
        }
        const uint32_t secrets = catalog_secrets(&s->known, thing, seat->owner->id);
        const uint32_t before = remember_secrets(seat, id, secrets);
        if (!news_to_all && secrets == before && !(secrets & props_set)) {
            continue;
        }
        if (secrets) {
            encode_object(s, stream_new_packet(s), thing, secrets);
        } else if (s->shared_packet.size == 0) {
            encode_object(s, &s->shared_packet, thing, 0);
        }
        viewer_send(seat->owner, WIRE_CONTROL, secrets ? &s->packet : &s->shared_packet);
    }
}

void objects_send_rest(stream *s, feed *cell, const object *thing) {
    packet_list_free(&cell->chunks);
    tell_audience(s, cell, thing, true, 0);
}

/* Those who also see where it went hear of the move in one message instead. */
static void tell_of_leaving(stream *s, const feed *from, const feed *to, terrane_id id) {
    wire_encode_gone(stream_new_packet(s), id);
    for (size_t i = 0; i < from->audience.count; i++) {
        subscription *seat = from->audience.items[i];
        remember_secrets(seat, id, 0);
        const subscription *there = to ? subscriptions_find(seat->owner, to->tile) : NULL;
        if (seat->owner->id != id && !(there && there->sent)) {
            viewer_send(seat->owner, WIRE_CONTROL, &s->packet);
        }
    }
}

static void tell_owner(stream *s, const world_change *change) {
    viewer *v = id_map_get(&s->viewers_by_id, object_id(change->thing));
    if (!v || !v->welcomed) {
        return;
    }
    v->teleported |= change->placed;
    const uint32_t seen =
        catalog_open_props(&s->known, change->thing) | v->own_secrets | catalog_own_secrets(&s->known, change->thing);
    if (change->placed || (seen & change->props_set)) {
        objects_send_own(s, v, change->thing);
    }
}

static void send_change(stream *s, const world_change *change) {
    const bool goes_on = movers_follow_step(s, change), stays = world_change_stays(change);
    if (goes_on && !change->props_set) {
        return;
    }
    feed *to = change->is_in_cell ? feed_of_column(&s->feeds, change->to) : NULL;
    feed *from = change->was_in_cell && !stays ? feed_of_column(&s->feeds, change->from) : NULL;
    if (from) {
        packet_list_free(&from->chunks);
        tell_of_leaving(s, from, to, object_id(change->thing));
    }
    if (change->placed || change->props_set) {
        tell_owner(s, change);
    }
    if (!goes_on) {
        movers_follow_jump(s, change, to && to->audience.count > 0 ? to : NULL);
    }
    if (!to) {
        return;
    }
    packet_list_free(&to->chunks);
    const bool news_to_all = !stays || change->placed || (change->stepped && !goes_on) ||
                             (change->props_set & catalog_open_props(&s->known, change->thing));
    if (news_to_all || change->props_set) {
        tell_audience(s, to, change->thing, news_to_all, change->props_set);
    }
}

void objects_send_changes(stream *s) {
    size_t count = 0;
    const world_change *changes = world_changes(s->def.w, &count);
    for (size_t i = 0; i < count; i++) {
        for (int depth = 0; depth < MOVER_DEPTHS && i + MOVER_DEPTHS * CHANGES_AHEAD < count; depth++) {
            movers_prefetch(s, changes[i + (size_t)(MOVER_DEPTHS - depth) * CHANGES_AHEAD].thing, depth);
        }
        send_change(s, &changes[i]);
    }
}
