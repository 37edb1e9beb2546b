/* The events that rules emit for the studio's backend: numbered without gaps, and stored with what caused them. */
#ifndef OUTBOX_H
#define OUTBOX_H

#include "wire/pack.h"
#include "world.h"
#include "zones.h"

#define OUTBOX_MAX_WAITING 256
#define OUTBOX_MAX_PAGE_BYTES (256 << 10)

/* Names an event. A restored backup gives numbers again, and the time tells those events from the first ones. */
typedef struct {
    int64_t number;
    int64_t wall_ms; /* Negative for "whichever has that number". */
} outbox_cursor;

typedef struct {
    outbox_cursor cursor;
    int64_t time_us;
    char name[NAME_MAX_BYTES + 1];
    terrane_value data;
    char from_zone[ZONE_NAME_MAX_BYTES + 1]; /* Where it had another number before the zones were gathered. */
    int64_t from_number;                     /* That number, or 0. */
} outbox_event;

void outbox_event_pack(const outbox_event *event, buffer *out);
bool outbox_event_unpack(unpacker *reader, const disk_record *record, outbox_event *event_out); /* Free its data. */

typedef struct {
    const outbox_event *events;
    size_t count;
    outbox_cursor cursor; /* To go on from. */
    const char *refusal;
    bool cursor_is_lost; /* The refusal is that events after the cursor are gone, or that it names none of these. */
} outbox_page;

typedef struct {
    bool from_oldest; /* In place of `after`. */
    outbox_cursor after;
    size_t limit;
    uint64_t wait_ticks;   /* For one to come, if there is none. */
    const bool *abandoned; /* Ends the wait. */
    void *context;
    void (*done)(void *context, const outbox_page *page); /* Once, and later. */
} outbox_query;

void outbox_read(world *w, const outbox_query *query); /* Only what is durable. */

#endif
