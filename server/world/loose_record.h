/* A record as it is stored, apart from any content: for orphans, and for making records fit a changed world. */
#ifndef LOOSE_RECORD_H
#define LOOSE_RECORD_H

#include "record.h"

typedef struct {
    char name[NAME_MAX_BYTES + 1];
    terrane_value value;
    int64_t since_us;
    bool is_rewritten; /* By a migration. */
} loose_prop;

typedef ARRAY(loose_prop) loose_prop_list;

/* Where a record is filed. */
typedef struct {
    cell_key owner;
    terrane_id id;
    bool is_orphan;
} record_place;

typedef struct {
    record_place place;
    char kind[NAME_MAX_BYTES + 1];
    /* Of an orphan: tells its object from others that have had its id and kind. It is stored after the kind's name, as
     * in "tree@1a2b3c4d", so that reading a cell never takes it for a diff of what stands there now. 0 for none. */
    uint32_t origin;
    bool is_marker, is_destroyed, has_position;
    terrane_position position;
    attachment parent;
    terrane_id builder;
    loose_prop_list props;
    ARRAY(object_timer) timers;
    record_parts parts; /* They last until the unpacker is used again. */
} loose_record;

bool record_place_read(disk_table table, slice key, record_place *place_out); /* False if it is malformed. */

/* False, leaving nothing to free, if it is damaged. */
bool loose_record_read(const name_table *names, unpacker *reader, disk_table table, const disk_record *stored,
                       loose_record *record_out);
void loose_record_free(loose_record *record);

uint32_t loose_record_kind_number(const loose_record *record, name_table *names); /* Adds the name if it is new. */
void loose_record_pack(const loose_record *record, name_table *names, buffer *out);

#endif
