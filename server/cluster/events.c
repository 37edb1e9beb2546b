/* The rules' events to players, for those of their audience who are in other zones. */
#include "border_parts.h"

#define MAX_WAITING_EVENTS 65536

static bool may_concern(const border *b, const neighbour *other, const world_event *event) {
    if (event->to == EVENT_TO_AREA) {
        return border_is_near(b, other, terrane_position_column(event->centre),
                              event->radius_units / TERRANE_UNITS_PER_M);
    }
    const object *addressee = event->to == EVENT_TO_PLAYER ? id_map_get(&b->w->cells.objects, event->player_id) : NULL;
    return addressee == NULL || addressee->reflected_from == other->zone;
}

static void send_event(neighbour *to, const world_event *event) {
    buffer *out = border_item(to, ITEM_EVENT, 8);
    pack_integer(out, event->to);
    pack_integer(out, (int64_t)event->player_id);
    pack_position(out, event->centre);
    pack_integer(out, event->radius_units);
    pack_text(out, event->name);
    pack_value(out, event->data);
}

void events_take(border *b, neighbour *from, field_reader *in) {
    (void)from;
    world_event event = {.to = (event_audience)fields_integer(in, EVENT_TO_PLAYER, EVENT_TO_ALL)};
    event.player_id = (terrane_id)fields_integer(in, 0, INT64_MAX);
    event.centre = fields_position(in);
    event.radius_units = fields_integer(in, 0, INT64_MAX);
    fields_check(in, unpack_text(fields_next(in), event.name, sizeof event.name));
    event.data = fields_value(in);
    if (in->ok && b->events.count < MAX_WAITING_EVENTS) {
        array_push(&b->events, event);
    } else {
        terrane_value_free(&event.data);
    }
}

/* Those that have come join the world's only after its own have gone out, so that none is passed on. */
void events_tick(border *b) {
    for (size_t i = 0; i < b->w->events.count; i++) {
        FOR_EACH_NEIGHBOUR(other, b) {
            if (may_concern(b, other, &b->w->events.items[i])) {
                send_event(other, &b->w->events.items[i]);
            }
        }
    }
    for (size_t i = 0; i < b->events.count; i++) {
        array_push(&b->w->events, b->events.items[i]);
    }
    b->events.count = 0;
}
