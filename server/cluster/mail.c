/* Letters between zones, each of which takes effect exactly once. One is stored with the change that it stands for, and
 * sent until the other zone has stored its effect with its number. Numbers rise, so a repeat is known by its own. */
#include <string.h>

#include "batch.h"
#include "border_parts.h"
#include "zone_table.h"

#define WINDOW_LETTERS 256 /* That are sent and not yet acknowledged. */
#define RESEND_TICKS (TERRANE_TICK_HZ / 2)

static void letter_free(letter *old) {
    array_free(&old->players);
    buffer_free(&old->body);
}

static void remove_letter(letter_list *list, size_t index) {
    letter_free(&list->items[index]);
    memmove(list->items + index, list->items + index + 1, (--list->count - index) * sizeof(letter));
}

void mail_free(neighbour *other) {
    while (other->outbox.count > 0) {
        letter_free(&other->outbox.items[--other->outbox.count]);
    }
    while (other->inbox.count > 0) {
        letter_free(&other->inbox.items[--other->inbox.count]);
    }
    array_free(&other->outbox);
    array_free(&other->inbox);
    array_free(&other->held);
}

/* What is stored. A letter is [topic, [player, ...], body]. */

typedef struct {
    disk_read read;
    border *b;
    bool failed;
} table_read;

static bool load_letter(border *b, neighbour *to, int64_t number, slice value) {
    msgpack_object root;
    field_reader in = fields_of(unpack(&b->reader, value, &root) ? &root : NULL);
    letter loaded = {.number = number, .topic = (uint64_t)fields_integer(&in, INT64_MIN, INT64_MAX)};
    field_reader players = fields_of(fields_next(&in));
    while (players.ok && fields_left(&players) > 0) {
        array_push(&loaded.players, (terrane_id)fields_integer(&players, 1, INT64_MAX));
    }
    const slice body = fields_binary(&in);
    buffer_append(&loaded.body, body.data, body.size);
    array_push(&to->outbox, loaded);
    to->outbox_bytes += body.size;
    return in.ok && players.ok;
}

static bool load_record(border *b, const disk_record *record) {
    const zone_key_type type = record->key.data[0];
    const zone_number other = (zone_number)bytes_read_big(record->key.data + 1, sizeof other);
    const uint64_t number = bytes_read_big(record->key.data + 1 + sizeof other, sizeof number);
    if (type == ZONE_KEY_CONTENT || type == ZONE_KEY_LAYOUT || type == ZONE_KEY_MARK) {
        return true;
    }
    const bool is_number = record->value.size == sizeof(int64_t), names_zone = 1 <= other && other <= b->zones.count;
    const int64_t value = is_number ? (int64_t)bytes_read_big(record->value.data, sizeof value) : 0;
    neighbour *with = names_zone ? border_neighbour(b, other) : NULL;
    if (type == ZONE_KEY_STAMP && is_number) {
        id_map_put(&b->stamps, number, memory_copy(&value, sizeof value));
    } else if (type == ZONE_KEY_POSTED && is_number && names_zone) {
        with->last_posted = value;
    } else if (type == ZONE_KEY_TAKEN && is_number && names_zone) {
        with->last_received = with->last_taken = with->last_durable = value;
    } else {
        return type == ZONE_KEY_OUTBOX && names_zone && load_letter(b, with, (int64_t)number, record->value);
    }
    return true;
}

static bool visit_record(void *context, const disk_record *record) {
    table_read *reading = context;
    reading->failed = record->damaged || record->key.size != ZONE_KEY_BYTES || !load_record(reading->b, record);
    return !reading->failed;
}

static void read_table(disk_read *read, const disk_view *view) {
    table_read *reading = (table_read *)read;
    if (!view->scan(view->context, DISK_ZONE, (slice){0}, visit_record, reading)) {
        reading->failed = true;
    }
}

bool mail_load(border *b, problem *why) {
    table_read reading = {.read.run = read_table, .b = b};
    b->storage.read_now(b->storage.context, &reading.read);
    return !reading.failed ||
           problem_set(why, "the data folder's table 'zone' is damaged; start on an empty folder, which is rebuilt");
}

bool mail_brings_objects(slice stored_letter) {
    unpacker reader = {0};
    msgpack_object root;
    slice body = {0};
    int64_t type;
    const bool is_other = unpack(&reader, stored_letter, &root) && unpack_binary(unpack_at(&root, 2), &body) &&
                          unpack(&reader, body, &root) &&
                          unpack_integer(unpack_at(&root, 0), LETTER_OBJECTS + 1, LETTER_TYPES - 1, &type);
    unpacker_free(&reader);
    return !is_other;
}

/* Sending */

void mail_post(border *b, neighbour *to, letter posted) {
    ledger *book = &b->w->book;
    posted.number = ++to->last_posted;
    posted.batch = ledger_open_batch(book);
    buffer stored = {0};
    pack_array(&stored, 3);
    pack_integer(&stored, (int64_t)posted.topic);
    pack_array(&stored, posted.players.count);
    for (size_t i = 0; i < posted.players.count; i++) {
        pack_integer(&stored, (int64_t)posted.players.items[i]);
    }
    pack_binary(&stored, buffer_slice(&posted.body));
    ledger_put(book, DISK_ZONE, zone_key(ZONE_KEY_OUTBOX, to->zone, (uint64_t)posted.number), buffer_slice(&stored));
    zone_table_put_number(&book->batch, zone_key(ZONE_KEY_POSTED, to->zone, 0), (uint64_t)posted.number);
    buffer_free(&stored);
    to->outbox_bytes += posted.body.size;
    array_push(&to->outbox, posted);
}

void mail_post_to_all(border *b, uint64_t topic, slice body) {
    FOR_EACH_NEIGHBOUR(other, b) {
        letter posted = {.topic = topic};
        buffer_append(&posted.body, body.data, body.size);
        mail_post(b, other, posted);
    }
}

bool mail_carries(const neighbour *to, terrane_id player_id) {
    for (size_t i = 0; i < to->outbox.count; i++) {
        for (size_t k = 0; k < to->outbox.items[i].players.count; k++) {
            if (to->outbox.items[i].players.items[k] == player_id) {
                return true;
            }
        }
    }
    return false;
}

static void discard(border *b, neighbour *to, size_t index) {
    const letter *old = &to->outbox.items[index];
    ledger_delete(&b->w->book, DISK_ZONE, zone_key(ZONE_KEY_OUTBOX, to->zone, (uint64_t)old->number));
    to->outbox_bytes -= old->body.size;
    to->letters_sent -= index < to->letters_sent;
    remove_letter(&to->outbox, index);
}

/* So the outbox to a zone that is down holds one letter for each topic. An earlier one goes only when the later is
 * durable, or a crash could bring it back after the other zone had skipped it. */
static void note_durable_letters(border *b, neighbour *to) {
    size_t first = to->outbox.count;
    while (first > 0 && to->outbox.items[first - 1].batch != 0) {
        first--;
    }
    for (size_t i = first; i < to->outbox.count && ledger_is_durable(&b->w->book, to->outbox.items[i].batch); i++) {
        to->outbox.items[i].batch = 0;
        const uint64_t topic = to->outbox.items[i].topic;
        for (size_t earlier = 0; topic != 0 && earlier < i; earlier++) {
            if (to->outbox.items[earlier].topic == topic) {
                discard(b, to, earlier);
                i--;
                break;
            }
        }
    }
}

static void send_letters(border *b, neighbour *to) {
    if (b->w->clock.tick >= to->resend_tick) {
        to->letters_sent = 0;
    }
    while (to->letters_sent < to->outbox.count && to->letters_sent < WINDOW_LETTERS &&
           to->outbox.items[to->letters_sent].batch == 0 && border_is_up(b, to)) {
        const letter *next = &to->outbox.items[to->letters_sent];
        buffer *out = border_item(to, ITEM_LETTER, 3);
        pack_integer(out, next->number);
        pack_integer(out, to->letters_sent > 0 ? next[-1].number : 0);
        pack_binary(out, buffer_slice(&next->body));
        if (to->letters_sent++ == 0) {
            to->resend_tick = b->w->clock.tick + RESEND_TICKS;
        }
    }
}

void mail_take_receipt(border *b, neighbour *from, field_reader *in) {
    const int64_t number = fields_integer(in, 0, from->last_posted);
    while (in->ok && from->outbox.count > 0 && from->outbox.items[0].number <= number) {
        discard(b, from, 0);
        from->resend_tick = b->w->clock.tick + RESEND_TICKS;
    }
}

/* Receiving */

static void send_receipt(neighbour *to) {
    pack_integer(border_item(to, ITEM_RECEIPT, 1), to->last_durable);
}

void mail_take_letter(border *b, neighbour *from, field_reader *in) {
    (void)b;
    letter taken = {.number = fields_integer(in, 1, INT64_MAX)};
    const int64_t previous = fields_integer(in, 0, INT64_MAX);
    const slice body = fields_binary(in);
    if (in->ok && taken.number <= from->last_durable && previous == 0) {
        send_receipt(from);
    } else if (in->ok && previous <= from->last_received && taken.number > from->last_received) {
        from->last_received = taken.number;
        buffer_append(&taken.body, body.data, body.size);
        array_push(&from->inbox, taken);
    }
}

static bool obey(border *b, neighbour *from, const letter *next) {
    static letter_taker *const takers[LETTER_TYPES] = {[LETTER_OBJECTS] = arrivals_take,
                                                       [LETTER_VALUE] = registers_take_value,
                                                       [LETTER_BAN] = registers_take_ban,
                                                       [LETTER_UNBUILT] = registers_take_unbuilt};
    msgpack_object root;
    field_reader in = fields_of(unpack(&b->letter_reader, buffer_slice(&next->body), &root) ? &root : NULL);
    const int64_t type = fields_integer(&in, 0, LETTER_TYPES - 1);
    b->is_obeying = true;
    const bool obeyed = in.ok && takers[type](b, from, &in);
    b->is_obeying = false;
    return obeyed;
}

static void obey_letters(border *b, neighbour *from) {
    ledger *book = &b->w->book;
    if (from->last_durable < from->last_taken && ledger_is_durable(book, from->taken_batch)) {
        from->last_durable = from->last_taken;
        send_receipt(from);
    }
    /* While one batch is on its way the next letters wait, so that a steady flow of them still gets receipts. */
    const bool may_change = ledger_failure(book) == NULL && ledger_is_durable(book, 1) && b->w->reindex == NULL &&
                            (from->last_durable == from->last_taken || from->taken_batch == ledger_open_batch(book));
    while (may_change && from->inbox.count > 0 && obey(b, from, &from->inbox.items[0])) {
        from->last_taken = from->inbox.items[0].number;
        from->taken_batch = ledger_open_batch(book);
        zone_table_put_number(&book->batch, zone_key(ZONE_KEY_TAKEN, from->zone, 0), (uint64_t)from->last_taken);
        remove_letter(&from->inbox, 0);
    }
}

void mail_poll(border *b) {
    FOR_EACH_NEIGHBOUR(other, b) {
        note_durable_letters(b, other);
        send_letters(b, other);
        obey_letters(b, other);
    }
}
