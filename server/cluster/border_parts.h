/* What the border's own files share. They are the world's other half, and so see its insides. */
#ifndef BORDER_PARTS_H
#define BORDER_PARTS_H

#include "accounts.h"
#include "border.h"
#include "support/integer.h"
#include "wire/fields.h"
#include "wire/height_patch.h"
#include "world_private.h"

/* A message is [zone, content version, epoch, count, world time], and then items: arrays that start with one of these.
 */
typedef enum {
    ITEM_LETTER,  /* number, that of the one before it in the outbox or 0, body */
    ITEM_RECEIPT, /* The number of the last letter whose effect is durable. */

    ITEM_WANT,     /* cell, token */
    ITEM_WANT_ALL, /* [cell, token, ...], and no others */
    ITEM_CELL,     /* cell, token, ground, [ids of untouched base objects, as differences], [likenesses of the rest] */
    ITEM_OBJECT,   /* likeness, placed */
    ITEM_STEP,     /* id, x, y, z, yaw, footing */
    ITEM_GONE,     /* id */
    ITEM_PASSED,   /* id, the zone that it was handed to */
    ITEM_EVENT,    /* audience, player, x, y, z, radius, name, data */

    ITEM_FAR_ASK,     /* number, level, x, z */
    ITEM_FAR_RECORDS, /* number, a batch that puts them */
    ITEM_FAR_CHANGE,  /* kind, column x, column z */
    ITEM_HEIGHTS,     /* the message that a client would get */

    ITEM_GROUND_ASK, /* region x, region z: for the heights of all that was changed there */

    ITEM_COMMAND, /* number, line, the word for what must be there or nil */
    ITEM_APPLIED, /* number: a change has been made, and its answer waits for the commit */
    ITEM_ANSWER,  /* number, the reply or nil if that is not there, a zone to try next */
    ITEM_TYPES
} item_type;

/* The body of a letter is an array that starts with one of these. */
typedef enum {
    LETTER_OBJECTS, /* [[cell, likeness, drive, login or nil], ...] */
    LETTER_VALUE,   /* stamp, key, value */
    LETTER_BAN,     /* stamp, account, banned */
    LETTER_UNBUILT, /* The player who built something that is gone. */
    LETTER_TYPES
} letter_type;

typedef struct {
    int64_t number;
    uint64_t batch; /* It is sent once that is durable. */
    uint64_t topic; /* Unless 0, it makes earlier letters on the same topic needless. */
    id_list players;
    buffer body;
} letter;

typedef ARRAY(letter) letter_list;

/* Another zone. */
typedef struct {
    zone_number zone;
    buffer out; /* Items for the next message. */
    int64_t epoch, messages_sent, messages_heard;
    uint64_t heard_tick;

    letter_list outbox, inbox;
    size_t outbox_bytes, letters_sent; /* Of the first in the outbox. */
    uint64_t resend_tick;
    int64_t last_posted, last_received, last_taken, last_durable;
    uint64_t taken_batch;
    cell_array held; /* For the first letter of the inbox. */

    id_map watched; /* By key: the cells that it is told about. */
    bool far_is_stale;
} neighbour;

struct border {
    border_def def;
    world_border hooks;
    zone_map zones;
    disk storage;
    world *w;
    net *sessions;
    admin *desk;
    bool stopping;
    neighbour *neighbours;        /* By zone, less one. Its own stays empty. */
    uint64_t degraded_until_tick; /* A little past the time when another zone was last down. */
    wire_fallbacks fallbacks;
    border_stats counted;

    id_map stamps; /* By topic. */
    bool is_obeying;

    id_map foreign_cells; /* By key. */
    id_map visitors;      /* By id: until when a reflection lasts that no cell's owner vouches for. */
    id_map shown;         /* By key: the cells that any neighbour watches. */
    ARRAY(struct watch *) unanswered;
    ARRAY(world_event) events;

    ARRAY(struct far_read *) far_reads;
    ARRAY(struct far_news) unstored_news;
    ARRAY(horizon_change) far_changes;
    ARRAY(height_patch) patches;
    uint64_t patches_sent;

    ARRAY(struct relayed *) relayed;
    int64_t last_number; /* Of tokens and questions. */

    buffer message, scratch;
    unpacker reader, letter_reader;
};

#define FOR_EACH_NEIGHBOUR(other, b)                                                                                   \
    for (neighbour *other = (b)->neighbours; other < (b)->neighbours + (b)->zones.count; other++)                      \
        if (other->zone != (b)->def.zone)

/* border.c */
neighbour *border_neighbour(const border *b, zone_number number);
bool border_is_up(const border *b, const neighbour *other);
bool border_is_long_down(const border *b, const neighbour *other); /* For longer than a failover takes. */
void border_note_outage(border *b);
buffer *border_item(neighbour *to, item_type type, size_t field_count); /* Pack the fields into what it returns. */
zone_number border_zone_at(const border *b, terrane_position position);
bool border_is_near(const border *b, const neighbour *other, terrane_column column, int64_t metres);

/* What takes an item. One that is malformed is ignored. */
typedef void item_taker(border *b, neighbour *from, field_reader *in);

/* What takes a letter's body. False if it has to wait, and then it has changed nothing. */
typedef bool letter_taker(border *b, neighbour *from, field_reader *in);

/* mail.c: the durable outbox and inbox */
bool mail_load(border *b, problem *why);
void mail_post(border *b, neighbour *to, letter posted); /* In the open batch. Takes what the letter holds. */
void mail_post_to_all(border *b, uint64_t topic, slice body);
bool mail_carries(const neighbour *to, terrane_id player_id);
bool mail_brings_objects(slice stored_letter);
item_taker mail_take_letter, mail_take_receipt;
void mail_poll(border *b);
void mail_free(neighbour *other);

/* departures.c and arrivals.c: hand-overs */
void departures_tick(border *b);
void departures_send_emigrants(border *b, const txn *tx);
zone_number departures_zone_of_action(void *context, const player *who, const world_action *action);
bool departures_divert(void *context, player *who, uint32_t request, zone_number to);
letter_taker arrivals_take;
void arrivals_give_up(border *b, uint64_t patience_ticks); /* On the players whose clients have not come. */

/* registers.c: what holds for the whole cluster */
uint64_t registers_topic(letter_type type, slice key);
void registers_committing(border *b, const txn *tx);
void registers_ban_changed(void *context, const char *name, bool banned);
letter_taker registers_take_value, registers_take_ban, registers_take_unbuilt;

/* foreign_cells.c: other zones' cells */
void foreign_cells_fetch(void *context, cell *wanted);
void foreign_cells_renew(border *b, neighbour *other);
void foreign_cells_renew_one(border *b, cell_key key); /* Some of its news was lost. */
item_taker foreign_cells_take;
void foreign_cells_tick(border *b);
void foreign_cells_free(border *b);

/* reflections.c: other zones' objects */
void reflections_put(border *b, zone_number from, object *made, bool placed); /* Takes it. Accepts NULL. */
void reflections_pass(border *b, object *thing, zone_number to);
item_taker reflections_take_object, reflections_take_step, reflections_take_gone, reflections_take_passed;
void reflections_tick(border *b);

/* news.c: what others see of this zone */
item_taker news_take_want, news_take_want_all;
bool news_is_untouched(const object *thing);                  /* It looks as the base has it. */
height_patch news_whole_ground(const terrane_ground *column); /* Borrows its heights. */
void news_poll(border *b);
void news_tick(border *b);
void news_of_passing(border *b, const object *thing, zone_number to);
void news_stop(border *b);

/* events.c */
item_taker events_take;
void events_tick(border *b);

/* far_reads.c and far_news.c: far tiles */
void far_reads_read(void *context, disk_read *read);
item_taker far_reads_take_ask, far_reads_take_records;
void far_reads_renew(border *b, neighbour *other);
void far_reads_tick(border *b);
item_taker far_news_take_change, far_news_take_heights, far_news_take_ground_ask;
void far_news_tick(border *b);
void far_news_free(border *b);

/* relay.c: operators' commands */
bool relay_take(void *context, struct admin_request *request, slice line);
item_taker relay_take_command, relay_take_applied, relay_take_answer;
void relay_give_up_on(border *b, const neighbour *other);
void relay_tick(border *b);

#endif
