#include "stream_parts.h"

#include <assert.h>
#include <string.h>

/* A player whose steps are this long would outrun the workers, so tiles are prepared some ticks ahead of it. */
#define FAST_STEP_UNITS (4 * TERRANE_UNITS_PER_M)
#define LEAD_TICKS 2
#define LEAD_KEPT_TICKS 10 /* Inputs arrive unevenly, so a tick without a step is not yet a stop. */

#define SORT_EVERY_TICKS (5 * (uint64_t)TERRANE_TICK_HZ)

stream *stream_create(const stream_def *def) {
    stream *s = memory_zeroed(1, sizeof(*s));
    s->def = *def;
    s->known = catalog_create(world_content(def->w));
    s->clock = world_get_clock(def->w);
    feed_set_init(&s->feeds, def->w, def->storage);
    return s;
}

void stream_destroy(stream *s) {
    if (!s) {
        return;
    }
    assert(s->viewers.count == 0 && s->movers.count == 0);
    feed_set_free(&s->feeds);
    catalog_free(&s->known);
    array_free(&s->viewers);
    id_map_free(&s->viewers_by_id);
    id_map_free(&s->movers);
    array_free(&s->stirring);
    buffer_free(&s->packet);
    buffer_free(&s->shared_packet);
    for (size_t i = 0; i < ALL_MOVERS_DATAGRAMS; i++) {
        buffer_free(&s->snapshots[i]);
    }
    array_free(&s->distances);
    array_free(&s->candidates);
    array_free(&s->ranked);
    free(s);
}

bool stream_is_idle(const stream *s) {
    return s->feeds.jobs == 0;
}

/* Each level reaches at least as far as the one below, because a tile is drawn only with its parent. */
static void grant_radii(const int32_t allowed_m[TERRANE_LEVELS], int32_t radius_m[TERRANE_LEVELS]) {
    int32_t least_m = STREAM_MIN_NEAR_RADIUS_M;
    for (int level = 0; level < TERRANE_LEVELS; level++) {
        int32_t most_m = allowed_m[level];
        if (level == 0 && most_m > WIRE_MAX_NEAR_RADIUS_M) {
            most_m = WIRE_MAX_NEAR_RADIUS_M;
        }
        const int32_t asked_m = radius_m[level] > 0 && radius_m[level] < most_m ? radius_m[level] : most_m;
        radius_m[level] = least_m = asked_m > least_m ? asked_m : least_m;
    }
}

viewer *stream_add_viewer(stream *s, const viewer_def *def) {
    viewer *v = memory_zeroed(1, sizeof(*v));
    v->def = *def;
    v->id = def->player_id;
    v->pace.bytes = WINDOW_FIRST_BYTES;
    v->index = s->viewers.count;
    grant_radii(s->known.description.radius_m, v->def.radius_m);
    for (int level = 0; level < TERRANE_LEVELS; level++) {
        v->surveys[level].slack_units = -1;
    }
    array_push(&s->viewers, v);
    id_map_put(&s->viewers_by_id, v->id, v); /* A login that this one replaces may not be removed yet. */
    return v;
}

void stream_start_viewer(viewer *v, const player *who, bool resumed) {
    v->who = who;
    v->resumed = resumed;
}

void stream_remove_viewer(stream *s, viewer *v) {
    subscriptions_free(s, v);
    packet_list_free(&v->early_events);
    if (id_map_get(&s->viewers_by_id, v->id) == v) {
        id_map_remove(&s->viewers_by_id, v->id);
    }
    s->viewers.items[s->viewers.count - 1]->index = v->index;
    array_swap_remove(&s->viewers, v->index);
    free(v);
}

static void send_clock(stream *s, const viewer *v) {
    const wire_clock clock = {.tick = s->clock.tick, .now_us = s->clock.now_us, .step_us = s->clock.step_us};
    wire_encode_clock(stream_new_packet(s), &clock);
    viewer_send(v, WIRE_CONTROL, &s->packet);
}

static void send_self(stream *s, const viewer *v) {
    wire_encode_self(stream_new_packet(s), &(wire_self){.state = v->own, .move = v->move});
    viewer_send(v, WIRE_CONTROL, &s->packet);
}

static void follow_clock(stream *s) {
    const world_clock last = s->clock;
    s->clock = world_get_clock(s->def.w);
    if (s->clock.tick == last.tick + 1 && s->clock.step_us == last.step_us &&
        s->clock.now_us - last.now_us == last.step_us) {
        return;
    }
    for (size_t i = 0; i < s->viewers.count; i++) {
        if (s->viewers.items[i]->welcomed) {
            send_clock(s, s->viewers.items[i]);
        }
    }
}

static wire_own_state own_state_of(const stream *s, const player_view *view) {
    return (wire_own_state){.tick = s->clock.tick,
                            .last_input = view->last_input,
                            .body = view->body,
                            .vehicle = view->steered && view->steered != view->thing ? object_id(view->steered) : 0,
                            .passenger = !view->steered,
                            .waiting = (uint8_t)view->waiting_inputs};
}

static void welcome(stream *s, viewer *v) {
    const player_view view = player_get_view(v->who);
    v->own = own_state_of(s, &view);
    v->move = view.move;
    v->welcomed = true;

    wire_welcome message = {.world = s->known.description, .player = v->id, .resumed = v->resumed};
    memcpy(message.world.radius_m, v->def.radius_m, sizeof(message.world.radius_m));
    wire_encode_welcome(stream_new_packet(s), &message);
    viewer_send(v, WIRE_CONTROL, &s->packet);
    send_clock(s, v);
    send_self(s, v);
    objects_send_own(s, v, view.thing);
    viewer_send_all(v, &v->early_events);
    packet_list_free(&v->early_events);
}

static void follow_heading(viewer *v, const player_view *view, uint64_t tick) {
    const int64_t inputs = (int64_t)view->last_input - v->own.last_input;
    if (v->teleported || tick > v->lead_tick + LEAD_KEPT_TICKS) {
        v->lead = (terrane_vector){0};
    }
    if (v->teleported || inputs <= 0 || view->move.speed_units < FAST_STEP_UNITS) {
        return;
    }
    const terrane_vector moved = terrane_position_subtract(view->body.position, v->own.body.position);
    const terrane_vector step = {.x = moved.x / inputs, .z = moved.z / inputs};
    if (!terrane_vector_within(step, FAST_STEP_UNITS)) {
        v->lead = (terrane_vector){.x = step.x * LEAD_TICKS, .z = step.z * LEAD_TICKS};
        v->lead_tick = tick;
    }
}

static bool moves_alike(const terrane_move_def *a, const terrane_move_def *b) {
    return a->speed_units == b->speed_units && a->swim_speed_units == b->swim_speed_units &&
           a->jump_speed_units == b->jump_speed_units && a->gravity_units == b->gravity_units &&
           a->radius_units == b->radius_units && a->height_units == b->height_units && a->step_units == b->step_units &&
           a->draft_units == b->draft_units && a->slope_units == b->slope_units && a->flying == b->flying &&
           a->ghost == b->ghost;
}

static void follow_player(stream *s, viewer *v) {
    const player_view view = player_get_view(v->who);
    wire_own_state own = own_state_of(s, &view);
    v->teleported |= own.vehicle != v->own.vehicle || own.passenger != v->own.passenger;
    own.teleports = (uint8_t)(v->own.teleports + v->teleported);
    follow_heading(v, &view, s->clock.tick);
    v->own = own;
    if (v->teleported || !moves_alike(&view.move, &v->move)) {
        v->move = view.move;
        v->teleported = false;
        send_self(s, v);
    }
}

void stream_detach_viewer(stream *s, viewer *v) {
    if (v->welcomed) {
        const uint8_t teleports = v->own.teleports;
        const player_view view = player_get_view(v->who);
        v->own = own_state_of(s, &view);
        v->own.tick = world_get_clock(s->def.w).tick; /* The stream's own may still be the last. */
        v->own.teleports = teleports;
        v->move = view.move;
        send_self(s, v);
    }
    v->who = NULL;
}

void stream_remake_far(stream *s, column_range area, uint64_t batch, tile_list *regions_out) {
    size_t cursor = 0;
    for (feed *shared; (shared = id_map_next(&s->feeds.by_key, &cursor)) != NULL;) {
        const terrane_tile tile = shared->tile;
        const int32_t side = terrane_tile_size_m(tile.level) / TERRANE_CELL_M;
        if (tile.level > 0 && column_range_holds(area, (terrane_column){tile.x * side, tile.z * side})) {
            far_feed_note_stale(&s->feeds, shared, batch);
            if (tile.level == TERRANE_LEVELS - 1) {
                array_push(regions_out, tile);
            }
        }
    }
}

static bool is_in_area(const viewer *v, const world_event *event) {
    terrane_vector apart = terrane_position_subtract(v->own.body.position, event->centre);
    apart.y = 0;
    return terrane_vector_within(apart, event->radius_units);
}

static void send_event(stream *s, const world_event *event) {
    wire_encode_event(stream_new_packet(s), &(wire_event){.name = event->name, .data = event->data});
    if (event->to == EVENT_TO_PLAYER) {
        viewer *v = id_map_get(&s->viewers_by_id, event->player_id);
        if (v && v->welcomed) {
            viewer_send(v, WIRE_CONTROL, &s->packet);
        } else if (v && v->early_events.count < STREAM_MAX_EARLY_EVENTS) {
            array_push(&v->early_events, packet_copy(&s->packet));
        }
        return;
    }
    for (size_t i = 0; i < s->viewers.count; i++) {
        const viewer *v = s->viewers.items[i];
        if (v->welcomed && (event->to == EVENT_TO_ALL || is_in_area(v, event))) {
            viewer_send(v, WIRE_CONTROL, &s->packet);
        }
    }
}

static int compare_places(const void *left, const void *right) {
    const viewer *a = *(viewer *const *)left, *b = *(viewer *const *)right;
    const terrane_int3 here = a->own.body.position.cell, there = b->own.body.position.cell;
    if (here.z != there.z || here.x != there.x) {
        return here.z != there.z ? here.z - there.z : here.x - there.x;
    }
    return (a->index > b->index) - (a->index < b->index);
}

/* Neighbours read the same cells' movers, which the processor's cache still holds if they are served in a row. */
static void sort_viewers(stream *s) {
    qsort(s->viewers.items, s->viewers.count, sizeof(*s->viewers.items), compare_places);
    for (size_t i = 0; i < s->viewers.count; i++) {
        s->viewers.items[i]->index = i;
    }
}

/* Each depth reads only what the one before has fetched. */
#define VIEWER_DEPTHS 4
static void prefetch_viewer(const stream *s, const viewer *v, int depth) {
    if (depth == 0) {
        memory_prefetch(v, sizeof *v);
    } else if (v->who) {
        player_prefetch(v->who, depth - 1);
        v->def.out.prefetch(v->def.out.context, depth - 1);
    }
    if (depth == 1) {
        memory_prefetch(v->cells.items, v->cells.count * sizeof(feed *));
        id_map_prefetch(&s->movers, v->id);
    } else if (depth == 2) {
        __builtin_prefetch(id_map_get(&s->movers, v->id));
        for (size_t i = 0; i < v->cells.count; i++) {
            memory_prefetch(v->cells.items[i], offsetof(feed, holders));
        }
    }
}

/* Changes go before new subscriptions: a cell that is sent now already shows them. */
void stream_send_tick(stream *s) {
    follow_clock(s);
    ground_changes_send(s);
    objects_send_changes(s);
    far_feed_follow_changes(&s->feeds);
    far_feed_publish(&s->feeds, delivery_tell_of_far_change);
    movers_sample(s);
    delivery_begin_tick(s);
    if (s->clock.tick % SORT_EVERY_TICKS == 0 && s->viewers.count > 1) {
        sort_viewers(s);
    }
    for (size_t i = 0; i < s->viewers.count; i++) {
        for (int depth = 0; depth < VIEWER_DEPTHS && i + VIEWER_DEPTHS < s->viewers.count; depth++) {
            prefetch_viewer(s, s->viewers.items[i + VIEWER_DEPTHS - (size_t)depth], depth);
        }
        viewer *v = s->viewers.items[i];
        if (v->who && v->welcomed) {
            follow_player(s, v);
        } else if (v->who) {
            welcome(s, v);
        } else if (v->welcomed) {
            v->own.tick = s->clock.tick; /* Its player has left for another zone, and the others move on. */
        } else {
            continue;
        }
        subscriptions_update(s, v);
        snapshots_send(s, v);
        delivery_send(s, v);
        v->def.out.flush(v->def.out.context);
    }
    feed_start_jobs(&s->feeds);

    size_t event_count = 0;
    const world_event *events = world_events(s->def.w, &event_count);
    for (size_t i = 0; i < event_count; i++) {
        send_event(s, &events[i]);
    }
}
