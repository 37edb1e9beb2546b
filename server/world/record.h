/* An object's stored record: a MessagePack map of the parts that differ from the base. See docs/storage.md. */
#ifndef RECORD_H
#define RECORD_H

#include "names.h"
#include "object_private.h"

#define RECORD_MAX_FIELDS 1024 /* Props that the content has dropped stay, so there can be more than a kind has. */

typedef enum {
    RECORD_STORED,  /* What goes to disk: nothing at all if the object equals its base. */
    RECORD_WEIGHED, /* With ephemeral props, and without a player's pose and replies: what the size limits count. */
    RECORD_WHOLE,   /* As if there were no base: for showing what diffs save. */
    RECORD_LIVE,    /* As stored, with ephemeral props: for another zone. */
} record_form;

/* Appends the record of an object that is kept in `key`. */
void record_pack(const name_table *names, const object *thing, cell_key key, record_form form, buffer *out);

/* Only that part's value. */
void record_pack_position(terrane_position position, cell_key key, buffer *out);
void record_pack_timers(const object_timer *timers, size_t count, buffer *out);

/* What a base object leaves at home when it is moved out of its cell. */
void record_pack_marker(const name_table *names, const kind *of, buffer *out);

typedef enum {
    PART_KIND,
    PART_POSITION,
    PART_ROTATION,
    PART_PROPS,
    PART_SINCE,
    PART_DESTROYED,
    PART_AWAY,
    PART_ENDS,
    PART_SET_OUT,
    PART_TIMERS,
    PART_ACCOUNT,
    PART_ONLINE,
    PART_REPLIES,
    PART_ARRIVAL,
    PART_PARENT,
    PART_BUILT,
    PART_COUNT,
} record_part;

enum { ARRIVAL_NEWCOMER = 1, ARRIVAL_UNPLACED = 2 }; /* The bits of PART_ARRIVAL. */

/* A record taken apart. It lasts until the unpacker is used again. */
typedef struct {
    const msgpack_object *parts[PART_COUNT]; /* NULL where absent. */
    uint32_t kind_number;
    const char *kind_name;
} record_parts;

bool record_split(const name_table *names, unpacker *reader, slice value, record_parts *record_out);

bool record_apply_pose(const record_parts *record, cell_key key, pose *at); /* Over the base's. */

/* Lays a record over a fresh object of its kind. False if it is malformed. */
bool record_apply(const name_table *names, const record_parts *record, cell_key key, object *thing);

#endif
