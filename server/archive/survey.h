/* What verify and export share: a walk over the tables that reads records without the world folder, and notes damage.
 */
#ifndef SURVEY_H
#define SURVEY_H

#include <jansson.h>

#include "access.h"
#include "calls.h"
#include "cell_reader.h"
#include "earthworks.h"
#include "journal_entry.h"
#include "outbox.h"
#include "record.h"
#include "support/id_map.h"
#include "world_header.h"

#define SURVEY_MAX_LISTED 1000

typedef struct {
    const disk_view *view;
    world_header header;
    name_table names;
    id_map placed_markers; /* By id: where placed objects left markers, which only the world folder could tell. */
    unpacker reader;
    json_t *damage;
    int64_t damage_count;
} survey;

/* False if the world's own records are unreadable, which leaves the others without meaning. Close it either way. */
bool survey_open(survey *walk, const disk_view *view, problem *why);
void survey_close(survey *walk);
void survey_report(const survey *walk, json_t *result);

/* `owner` may be CELL_NONE, and `id` 0. */
__attribute__((format(printf, 5, 6))) void survey_note(survey *walk, disk_table table, cell_key owner, terrane_id id,
                                                       const char *format, ...);

bool survey_scan(survey *walk, disk_table table, disk_visitor *visit, void *context); /* Notes it if it fails. */
bool survey_find(const survey *walk, disk_table table, record_key prefix, disk_record *record_out);
cell_key survey_location(const survey *walk, terrane_id id); /* CELL_NONE if there is none, or it is damaged. */

/* A record of `diffs`, `travellers`, `players` or `orphans`. */
typedef struct {
    disk_table table;
    cell_key owner;
    terrane_id id;
    bool is_orphan, is_marker, has_position, has_rotation, has_set_out;
    uint32_t kind_number;
    object *thing; /* Of a kind with no props, so that every field is as it is stored. */
} stored_object;

bool stored_object_read_key(disk_table table, slice key, stored_object *out);
bool survey_read_object(survey *walk, disk_table table, const disk_record *record, stored_object *out); /* Or notes. */
object *stored_object_create(terrane_id id);
int64_t stored_object_due_us(const object *thing); /* Of its timers and its end. Resets are the world folder's. */

typedef struct {
    cell_key home; /* CELL_NONE if there is no marker. */
    bool is_orphan;
} marker;

cell_key stored_object_generated_home(const object *thing, cell_key owner);
marker survey_find_marker(survey *walk, const stored_object *away);

/* These note what they cannot read. Free the value. */
bool survey_read_value(survey *walk, disk_table table, const disk_record *record, terrane_value *value_out);
bool survey_read_ground(survey *walk, const disk_record *record, earthworks *works_out);
bool survey_read_journal(survey *walk, const disk_record *record);
bool survey_read_event(survey *walk, const disk_record *record, outbox_event *event_out);
bool survey_read_call(survey *walk, const disk_record *record, call_record *call_out);
bool survey_read_logins(survey *walk, const disk_record *record, access_record *logins_out);
bool survey_read_ban(survey *walk, const disk_record *record); /* Whether it names an account, even if it is damaged. */

#endif
