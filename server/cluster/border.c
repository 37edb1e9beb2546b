/* The border's life, its messages, and world time. */
#include <string.h>

#include "border_parts.h"
#include "zone_table.h"

#define MAX_MESSAGES_PER_POLL 1024
#define TIME_SLACK_STEPS 2 /* Ticks are not in phase, so clocks that agree differ by one. */
#define CLIENT_PATIENCE_TICKS (10 * TERRANE_TICK_HZ)
#define LONG_DOWN_TICKS (5 * TERRANE_TICK_HZ)
#define TOKENS_PER_EPOCH (INT64_C(1) << 24)

neighbour *border_neighbour(const border *b, zone_number number) {
    return &b->neighbours[number - 1];
}

bool border_is_up(const border *b, const neighbour *other) {
    return directory_owner(b->def.known, other->zone) != NULL;
}

bool border_is_long_down(const border *b, const neighbour *other) {
    return b->w->clock.tick > other->heard_tick + LONG_DOWN_TICKS;
}

void border_note_outage(border *b) {
    b->degraded_until_tick = b->w->clock.tick + LONG_DOWN_TICKS;
}

buffer *border_item(neighbour *to, item_type type, size_t field_count) {
    pack_message(&to->out, (int)type, field_count);
    return &to->out;
}

zone_number border_zone_at(const border *b, terrane_position position) {
    return zones_at(b->zones, terrane_position_column(position));
}

/* With a column to spare, for players who have strayed over a border and for the margins of tiles. */
bool border_is_near(const border *b, const neighbour *other, terrane_column column, int64_t metres) {
    const int32_t reach = (int32_t)integer_min(metres / TERRANE_CELL_M + 2, 1 << 24);
    const column_range around = {{column.x - reach, column.z - reach}, {column.x + reach, column.z + reach}};
    return column_ranges_meet(zones_get(b->zones, other->zone)->area, around);
}

/* Messages */

/* What cannot be delivered still counts, so that whoever hears next knows that something was lost. */
static void send_message(border *b, neighbour *to) {
    b->message.size = 0;
    pack_array(&b->message, 5);
    pack_integer(&b->message, b->def.zone);
    pack_integer(&b->message, (int64_t)b->w->settings->version);
    pack_integer(&b->message, b->def.epoch);
    pack_integer(&b->message, ++to->messages_sent);
    pack_integer(&b->message, b->w->clock.now_us);
    buffer_append(&b->message, to->out.data, to->out.size);
    buffer_free(&to->out);
    b->counted.sent_bytes += b->message.size;
    b->def.others.send(b->def.others.context, to->zone, buffer_slice(&b->message));
}

static void send_messages(border *b, bool empty_too) {
    FOR_EACH_NEIGHBOUR(other, b) {
        if (other->out.size > 0 || empty_too) {
            send_message(b, other);
        }
    }
    buffer_free(&b->message);
}

static void ignore_answer(void *context, const char *refusal) {
    (void)context, (void)refusal;
}

/* The zone that is furthest ahead sets the time. Nobody jumps past it, so they cannot drive each other on. */
static void follow_time(border *b, int64_t now_us) {
    const world_clock own = b->w->clock;
    if (now_us - own.now_us > TIME_SLACK_STEPS * own.step_us && ledger_failure(&b->w->book) == NULL) {
        world_advance_time(b->w, now_us - own.now_us - own.step_us, ignore_answer, NULL);
    }
}

/* NULL unless it is from the latest owner of another zone of this world. */
static neighbour *take_header(border *b, field_reader *in) {
    const zone_number number = (zone_number)fields_integer(in, 1, b->zones.count);
    const uint64_t version = (uint64_t)fields_integer(in, INT64_MIN, INT64_MAX);
    const int64_t epoch = fields_integer(in, 1, INT64_MAX), count = fields_integer(in, 1, INT64_MAX);
    const int64_t now_us = fields_integer(in, 0, WORLD_MAX_TIME_US);
    neighbour *from = in->ok && number != b->def.zone ? border_neighbour(b, number) : NULL;
    if (from == NULL || version != b->w->settings->version || epoch < from->epoch) {
        return NULL;
    }
    if (epoch != from->epoch || count != from->messages_heard + 1) {
        foreign_cells_renew(b, from);
        far_reads_renew(b, from);
        from->resend_tick = 0;
        if (from->epoch != 0) {
            relay_give_up_on(b, from);
        }
    }
    from->epoch = epoch;
    from->messages_heard = count;
    from->heard_tick = b->w->clock.tick;
    follow_time(b, now_us);
    return from;
}

static field_reader next_item(border *b, slice *rest, msgpack_object *root) {
    return fields_of(unpack(&b->reader, unpack_split(rest), root) ? root : NULL);
}

static void take_message(border *b, slice rest) {
    static item_taker *const takers[ITEM_TYPES] = {
        [ITEM_LETTER] = mail_take_letter,
        [ITEM_RECEIPT] = mail_take_receipt,
        [ITEM_WANT] = news_take_want,
        [ITEM_WANT_ALL] = news_take_want_all,
        [ITEM_CELL] = foreign_cells_take,
        [ITEM_OBJECT] = reflections_take_object,
        [ITEM_STEP] = reflections_take_step,
        [ITEM_GONE] = reflections_take_gone,
        [ITEM_PASSED] = reflections_take_passed,
        [ITEM_EVENT] = events_take,
        [ITEM_FAR_ASK] = far_reads_take_ask,
        [ITEM_FAR_RECORDS] = far_reads_take_records,
        [ITEM_FAR_CHANGE] = far_news_take_change,
        [ITEM_HEIGHTS] = far_news_take_heights,
        [ITEM_GROUND_ASK] = far_news_take_ground_ask,
        [ITEM_COMMAND] = relay_take_command,
        [ITEM_APPLIED] = relay_take_applied,
        [ITEM_ANSWER] = relay_take_answer,
    };
    b->counted.received_bytes += rest.size;
    msgpack_object root;
    field_reader in = next_item(b, &rest, &root);
    neighbour *from = take_header(b, &in);
    while (from != NULL && rest.size > 0) {
        in = next_item(b, &rest, &root);
        const int64_t type = fields_integer(&in, 0, ITEM_TYPES - 1);
        if (in.ok) {
            takers[type](b, from, &in);
        }
    }
}

/* What the world calls */

static void poll_border(void *context) {
    border *b = context;
    if (b->w == NULL || b->stopping) {
        return;
    }
    for (int i = 0; i < MAX_MESSAGES_PER_POLL && b->def.others.receive(b->def.others.context, &b->message); i++) {
        take_message(b, buffer_slice(&b->message));
    }
    mail_poll(b);
    news_poll(b);
    send_messages(b, false);
}

static void update_fallbacks(border *b) {
    const wire_fallbacks fallbacks = directory_fallbacks(b->def.known, b->def.zone);
    if (memcmp(&fallbacks, &b->fallbacks, sizeof fallbacks) != 0) {
        b->fallbacks = fallbacks;
        net_set_fallbacks(b->sessions, &fallbacks);
    }
}

/* Others hear of a player's last step here before they hear that it has left. */
static void tick_border(void *context) {
    border *b = context;
    if (b->stopping) {
        foreign_cells_tick(b);
        return;
    }
    const bool is_second = b->w->clock.tick % TERRANE_TICK_HZ == 1;
    news_tick(b);
    events_tick(b);
    departures_tick(b);
    reflections_tick(b);
    foreign_cells_tick(b);
    far_reads_tick(b);
    far_news_tick(b);
    relay_tick(b);
    if (is_second) {
        arrivals_give_up(b, CLIENT_PATIENCE_TICKS);
    }
    FOR_EACH_NEIGHBOUR(other, b) {
        if (!border_is_up(b, other) || border_is_long_down(b, other)) {
            border_note_outage(b);
        }
    }
    update_fallbacks(b);
    send_messages(b, is_second);
}

static void committing(void *context, const txn *tx) {
    registers_committing(context, tx);
    departures_send_emigrants(context, tx);
}

/* Each zone knows where it last sent an account, so following the redirects leads to where it is. */
static route_verdict find_route(void *context, const char *name, zone_number last_zone, const char **address_out) {
    const border *b = context;
    const zone_number number = last_zone != 0 ? last_zone : zone_of_spawn(b->w->settings);
    if (number == b->def.zone) {
        return ledger_failure(&b->w->book) == NULL ? ROUTE_HERE : ROUTE_UNKNOWN;
    }
    const notice *owner = directory_any_owner(b->def.known, number);
    if (owner == NULL || mail_carries(border_neighbour(b, number), id_player(name))) {
        return ROUTE_UNKNOWN;
    }
    *address_out = owner->address.text;
    return ROUTE_ELSEWHERE;
}

static bool is_degraded(void *context) {
    const border *b = context;
    return ledger_failure(&b->w->book) != NULL || b->w->clock.tick < b->degraded_until_tick;
}

/* The disk as the game sees it */

static void read_now(void *context, disk_read *read) {
    const border *b = context;
    b->storage.read_now(b->storage.context, read);
}

static void commit(void *context, buffer *batch) {
    const border *b = context;
    b->storage.commit(b->storage.context, batch);
}

static void progress(void *context, disk_progress *progress_out) {
    const border *b = context;
    b->storage.progress(b->storage.context, progress_out);
}

/* Its life */

border *border_create(const border_def *def, game_def *plugged, problem *why) {
    border *b = memory_zeroed(1, sizeof *b);
    b->def = *def;
    b->zones = content_get_settings(plugged->base)->zones;
    b->storage = plugged->storage;
    b->last_number = def->epoch * TOKENS_PER_EPOCH;
    b->hooks = (world_border){.context = b,
                              .zone = def->zone,
                              .poll = poll_border,
                              .tick = tick_border,
                              .fetch = foreign_cells_fetch,
                              .committing = committing,
                              .ban_changed = registers_ban_changed,
                              .zone_of_action = departures_zone_of_action,
                              .divert = departures_divert};
    b->neighbours = memory_zeroed(b->zones.count, sizeof(neighbour));
    for (zone_number number = 1; number <= b->zones.count; number++) {
        border_neighbour(b, number)->zone = number;
    }
    if (!mail_load(b, why)) {
        border_destroy(b);
        return NULL;
    }
    plugged->storage = (disk){b, far_reads_read, read_now, commit, progress};
    plugged->border = &b->hooks;
    plugged->routes = (router){b, find_route, is_degraded};
    plugged->relay = (admin_relay){b, relay_take};
    return b;
}

void border_start(border *b, game *server) {
    b->w = game_world(server);
    b->sessions = game_net(server);
    b->desk = game_admin(server);
}

/* Each part gives up on whatever waits for another zone. */
void border_stop(border *b) {
    if (b->stopping) {
        return;
    }
    b->stopping = true;
    arrivals_give_up(b, 0);
    news_stop(b);
    foreign_cells_tick(b);
    far_reads_tick(b);
    relay_tick(b);
}

static void free_values(id_map *map) {
    size_t cursor = 0;
    for (void *value; (value = id_map_next(map, &cursor)) != NULL;) {
        free(value);
    }
    id_map_free(map);
}

void border_destroy(border *b) {
    if (b == NULL) {
        return;
    }
    FOR_EACH_NEIGHBOUR(other, b) {
        mail_free(other);
        buffer_free(&other->out);
    }
    for (size_t i = 0; i < b->events.count; i++) {
        terrane_value_free(&b->events.items[i].data);
    }
    foreign_cells_free(b);
    far_news_free(b);
    free_values(&b->stamps);
    free_values(&b->visitors);
    array_free(&b->events);
    array_free(&b->far_reads);
    array_free(&b->relayed);
    buffer_free(&b->message);
    buffer_free(&b->scratch);
    unpacker_free(&b->reader);
    unpacker_free(&b->letter_reader);
    free(b->neighbours);
    free(b);
}

border_stats border_get_stats(const border *b) {
    border_stats stats = b->counted;
    stats.accounts = b->w != NULL ? b->w->accounts.count : 0;
    FOR_EACH_NEIGHBOUR(other, b) {
        stats.letters_waiting += other->outbox.count;
    }
    return stats;
}
