/* The servers of a cluster, as each has lately described itself. It may be out of date: only the fence is sure. */
#ifndef DIRECTORY_H
#define DIRECTORY_H

#include <jansson.h>

#include "content.h"
#include "wire/message.h"

#define DIRECTORY_NOTICE_MS 250   /* How often each server describes itself. */
#define DIRECTORY_SILENCE_MS 1250 /* After which it counts as gone. */

typedef struct {
    uint64_t server_id;
    zone_number zone;
    wire_address address;
    uint64_t content_version;
    int64_t epoch;  /* Of an owner, and higher than that of any before it. 0 for a standby. */
    int64_t lag_ms; /* An owner's oldest unconfirmed commit, or how long ago a standby had all of the stream. */
    uint32_t players;
    bool has_room, is_failing;
    int64_t heard_ms;
} notice;

typedef struct {
    const content_settings *settings;
    int64_t now_ms;
    ARRAY(notice) servers;
} directory;

void directory_free(directory *known);
void directory_set_time(directory *known, int64_t now_ms); /* And forgets those who have fallen silent. */
void directory_note(directory *known, notice heard);

void directory_pack_notice(const directory *known, const notice *own, buffer *out);
void directory_hear(directory *known, slice packed);

const notice *directory_any_owner(const directory *known, zone_number number); /* NULL if it has none. */
const notice *directory_owner(const directory *known, zone_number number);     /* Only one that has the same world. */

wire_fallbacks directory_fallbacks(const directory *known, zone_number own);
json_t *directory_describe(const directory *known); /* The rows of `zones`. */

#endif
