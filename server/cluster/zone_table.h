/* The table `zone`, which only a cluster's data folders have. See docs/storage.md. */
#ifndef ZONE_TABLE_H
#define ZONE_TABLE_H

#include "cell_key.h"
#include "content.h"

/* The first byte of a key. A zone's number and a further number follow. */
typedef enum {
    ZONE_KEY_CONTENT = 'c', /* The content version that the zone was made for. */
    ZONE_KEY_LAYOUT = 'l',  /* Which zone this is, of which division of the world. */
    ZONE_KEY_MARK = 'm',    /* How much of the stream the folder holds. It is in no snapshot. */
    ZONE_KEY_OUTBOX = 'o',  /* A letter to that zone. */
    ZONE_KEY_POSTED = 'p',  /* The number of the last letter to it. */
    ZONE_KEY_STAMP = 's',   /* When a ban or a world-wide value was last set. */
    ZONE_KEY_TAKEN = 't',   /* The number of the last letter from it. */
} zone_key_type;

#define ZONE_KEY_BYTES 11

record_key zone_key(zone_key_type type, zone_number other, uint64_t number);
void zone_table_put_number(buffer *batch, record_key key, uint64_t number);

zone_number zone_of_spawn(const content_settings *settings); /* Where new accounts are made. */
uint64_t zone_layout(const content_settings *settings, zone_number number);

void zone_table_put_identity(buffer *batch, const content_settings *settings, zone_number number);
uint64_t zone_table_number(const disk_view *view, record_key key); /* 0 if it is missing or unreadable. */

#endif
