#include "outbox.h"

#include <inttypes.h>
#include <string.h>

#include "txn_private.h"

void outbox_event_pack(const outbox_event *event, buffer *out) {
    pack_array(out, event->from_number != 0 ? 5 : 3);
    pack_text(out, event->name);
    pack_integer(out, event->time_us);
    pack_value(out, event->data);
    if (event->from_number != 0) {
        pack_text(out, event->from_zone);
        pack_integer(out, event->from_number);
    }
}

bool outbox_event_unpack(unpacker *reader, const disk_record *record, outbox_event *event_out) {
    msgpack_object root;
    *event_out = (outbox_event){0};
    return annal_read_key(record->key, &event_out->cursor.number, &event_out->cursor.wall_ms) &&
           unpack(reader, record->value, &root) &&
           unpack_text(unpack_at(&root, 0), event_out->name, sizeof event_out->name) &&
           unpack_integer(unpack_at(&root, 1), 0, INT64_MAX, &event_out->time_us) &&
           (unpack_at(&root, 3) == NULL ||
            (unpack_text(unpack_at(&root, 3), event_out->from_zone, sizeof event_out->from_zone) &&
             unpack_integer(unpack_at(&root, 4), 1, ANNAL_MAX_NUMBER, &event_out->from_number))) &&
           unpack_value(unpack_at(&root, 2), &event_out->data);
}

void outbox_take_events(txn *tx) {
    world *w = tx->w;
    size_t kept = tx->first_event;
    for (size_t i = kept; i < w->events.count; i++) {
        world_event *sent = &w->events.items[i];
        if (sent->to != EVENT_TO_BACKEND) {
            w->events.items[kept++] = *sent;
            continue;
        }
        outbox_event event = {.time_us = tx->now_us, .data = sent->data};
        memcpy(event.name, sent->name, sizeof event.name);
        w->scratch.size = 0;
        outbox_event_pack(&event, &w->scratch);
        annal_append(w, ANNAL_EVENTS, ++w->annals[ANNAL_EVENTS].extent.last, buffer_slice(&w->scratch));
        terrane_value_free(&sent->data);
        tx->running->wrote = true;
    }
    w->events.count = kept;
}

/* Reading */

typedef struct outbox_reading {
    disk_read read;
    world *w;
    outbox_query query;
    uint64_t until_tick;

    unpacker reader;
    outbox_cursor at;
    ARRAY(outbox_event) events;
    size_t bytes;
    bool is_foreign, is_stuck;
} outbox_reading;

static bool visit_event(void *context, const disk_record *record) {
    outbox_reading *self = context;
    outbox_event event = {0};
    const bool sound = outbox_event_unpack(&self->reader, record, &event);
    const int64_t number = event.cursor.number;
    if (sound && number == self->at.number + 1) {
        array_push(&self->events, event);
        self->at = event.cursor;
        self->bytes += record->value.size;
        return self->events.count < self->query.limit && self->bytes < OUTBOX_MAX_PAGE_BYTES;
    }
    terrane_value_free(&event.data);
    self->is_stuck = number != self->at.number;
    self->is_foreign = !self->is_stuck && self->at.wall_ms >= 0 && self->at.wall_ms != event.cursor.wall_ms;
    return !self->is_stuck && !self->is_foreign;
}

static void read_events(disk_read *read, const disk_view *view) {
    outbox_reading *self = (outbox_reading *)read;
    const record_key from = record_key_of_number((uint64_t)self->at.number);
    if (!view->scan(view->context, DISK_EVENTS, record_key_slice(&from), visit_event, self)) {
        self->is_stuck = true;
    }
}

static void answer(outbox_reading *self, const char *refusal, bool cursor_is_lost) {
    self->query.done(self->query.context,
                     &(outbox_page){self->events.items, self->events.count, self->at, refusal, cursor_is_lost});
    for (size_t i = 0; i < self->events.count; i++) {
        terrane_value_free(&self->events.items[i].data);
    }
    array_free(&self->events);
    unpacker_free(&self->reader);
    free(self);
}

static void start_reading(void *context, const char *refusal) {
    outbox_reading *self = context;
    if (refusal != NULL) {
        answer(self, refusal, false);
        return;
    }
    self->at =
        self->query.from_oldest ? (outbox_cursor){self->w->annals[ANNAL_EVENTS].extent.dropped, -1} : self->query.after;
    self->is_stuck = false;
    world_read(self->w, &self->read);
}

static bool may_wait(const outbox_reading *self) {
    const world *w = self->w;
    return w->clock.tick < self->until_tick && !w->stopping && !*self->query.abandoned;
}

static void events_were_read(disk_read *read) {
    outbox_reading *self = (outbox_reading *)read;
    world *w = self->w;
    const annal_extent extent = w->annals[ANNAL_EVENTS].extent;
    const int64_t number = self->at.number;
    problem why;
    w->reads_under_way--;
    if (self->events.count > 0) {
        answer(self, NULL, false);
        return;
    }
    if (number < extent.dropped && self->query.from_oldest) {
        start_reading(self, NULL);
    } else if (number < extent.dropped) {
        problem_set(&why, "the cursor is too old: events %" PRId64 " to %" PRId64 " are no longer kept", number + 1,
                    extent.dropped);
        answer(self, why.text, true);
    } else if (self->is_foreign || number > extent.last) {
        answer(self, "the cursor names no event of this data folder: was a backup restored?", true);
    } else if (self->is_stuck) {
        problem_set(&why, "event %" PRId64 " is damaged; the cursor %" PRId64 " passes over it", number + 1,
                    number + 1);
        answer(self, why.text, false);
    } else if (!may_wait(self)) {
        answer(self, NULL, false);
    } else if (w->outbox_waiting.count == OUTBOX_MAX_WAITING) {
        problem_set(&why, "%d others are waiting for events", OUTBOX_MAX_WAITING);
        answer(self, why.text, false);
    } else {
        array_push(&w->outbox_waiting, self);
    }
}

static void read_once_durable(outbox_reading *self) {
    world_submit(self->w, (world_job){.context = self, .done = start_reading});
}

void outbox_read(world *w, const outbox_query *query) {
    const outbox_reading asked = {.read = {.run = read_events, .done = events_were_read},
                                  .w = w,
                                  .query = *query,
                                  .until_tick = w->clock.tick + query->wait_ticks};
    read_once_durable(memory_copy(&asked, sizeof asked));
}

void outbox_wake(world *w) {
    for (size_t i = w->outbox_waiting.count; i-- > 0;) {
        outbox_reading *waiter = w->outbox_waiting.items[i];
        if (w->annals[ANNAL_EVENTS].extent.last > waiter->at.number || !may_wait(waiter)) {
            array_swap_remove(&w->outbox_waiting, i);
            read_once_durable(waiter);
        }
    }
}
