/* Making one data folder of all zones, the reverse of split.c. The spawn's zone goes first: the whole takes on its
 * numbers for names, events and calls, and its journal. The other zones' events and calls are numbered on from there.
 */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "access.h"
#include "batch.h"
#include "border_parts.h"
#include "calls.h"
#include "cell_reader.h"
#include "data_draft.h"
#include "data_reader.h"
#include "folder_meta.h"
#include "idle_cluster.h"
#include "outbox.h"
#include "partition.h"
#include "renaming.h"
#include "replica.h"
#include "zone_table.h"

#pragma GCC diagnostic error "-Wswitch"

#define COMMIT_BYTES (16 << 20)

typedef struct {
    char *fetched_to; /* A folder that is removed afterwards, or NULL. */
    data_reader *folder;
    disk_view view;
    folder_meta meta;
} zone_copy;

typedef struct {
    const content *base;
    const content_settings *settings;
    zone_copy *copies; /* By zone, less one. */
    database *db;
    folder_meta meta;
    buffer batch, spelt, value;
    unpacker reader;
    problem *why;
    bool failed;

    zone_number zone; /* That is being read. */
    disk_table table;
} gatherer;

static const char *name_of(const gatherer *self, zone_number number) {
    return zones_get(self->settings->zones, number)->name;
}

/* Finding the zones */

static bool open_copy(gatherer *self, const char *path) {
    data_reader *folder = memory_zeroed(1, sizeof *folder);
    const disk_view view = data_reader_view(folder);
    const bool is_open = data_reader_open(folder, path, self->why);
    const uint64_t layout = is_open ? zone_table_number(&view, zone_key(ZONE_KEY_LAYOUT, 0, 0)) : 0;
    for (zone_number number = 1; is_open && number <= self->settings->zones.count; number++) {
        zone_copy *copy = &self->copies[number - 1];
        problem cause;
        if (layout == zone_layout(self->settings, number) && copy->folder == NULL) {
            copy->folder = folder;
            copy->view = view;
            return folder_meta_read(&copy->meta, &view, self->base, &cause) ||
                   problem_set(self->why, "the zone '%s' cannot be gathered: %s", name_of(self, number), cause.text);
        }
    }
    data_reader_close(folder);
    free(folder);
    return is_open && problem_set(self->why, "'%s' holds no zone of this world, or one that was given before", path);
}

static bool open_copies(gatherer *self, const char *list) {
    char *paths = memory_copy_text(list), *rest = NULL;
    bool opened = true;
    for (const char *path = strtok_r(paths, ",", &rest); opened && path != NULL; path = strtok_r(NULL, ",", &rest)) {
        opened = open_copy(self, path);
    }
    free(paths);
    for (zone_number number = 1; opened && number <= self->settings->zones.count; number++) {
        opened = self->copies[number - 1].folder != NULL ||
                 problem_set(self->why, "no folder of the zone '%s' was given", name_of(self, number));
    }
    return opened;
}

static bool follow_to_end(replica *copy, problem *why) {
    nats_patience patience = {0};
    for (bool is_busy = true; is_busy;) {
        const nats_outcome outcome = replica_follow(copy, &is_busy, why);
        patience = is_busy ? (nats_patience){0} : patience;
        is_busy = is_busy || idle_cluster_retries(&patience, outcome);
    }
    return patience.outcome == NATS_DONE &&
           (copy->mark.is_whole || problem_set(why, "the stream %s is empty", copy->stream->name));
}

static bool fetch_zone(gatherer *self, const zone_stream *source, zone_number number, const data_draft *draft) {
    const data_path path = data_folder_join(&draft->work, name_of(self, number));
    self->copies[number - 1].fetched_to = memory_copy_text(path.text);
    data_folder folder;
    replica copy = {
        .stream = source, .folder = path.text, .settings = self->settings, .zone = number, .takes_any_content = true};
    const bool fetched = data_folder_open(&folder, path.text, self->why) && data_file_prepare(&folder, self->why) &&
                         (copy.db = database_open(&folder, self->why)) != NULL && replica_open(&copy, self->why) &&
                         follow_to_end(&copy, self->why);
    replica_close(&copy);
    database_close(copy.db);
    data_folder_close(&folder);
    return fetched && open_copy(self, path.text);
}

static bool fetch_zones(gatherer *self, const nats_settings *nats, const data_draft *draft) {
    idle_cluster cluster;
    bool fetched = idle_cluster_open(&cluster, nats, self->settings->zones, self->why);
    for (zone_number number = 1; fetched && number <= cluster.zones.count; number++) {
        fetched = fetch_zone(self, &cluster.streams[number - 1], number, draft);
    }
    idle_cluster_close(&cluster);
    return fetched;
}

static void close_copy(zone_copy *copy) {
    if (copy->folder != NULL) {
        data_reader_close(copy->folder);
    }
    if (copy->fetched_to != NULL) {
        const data_folder folder = {.path = copy->fetched_to};
        unlink(data_folder_join(&folder, DATA_FILE_NAME).text);
        unlink(data_folder_join(&folder, DATA_LOCK_NAME).text);
        rmdir(copy->fetched_to);
    }
    folder_meta_free(&copy->meta);
    free(copy->fetched_to);
    free(copy->folder);
}

/* Records */

static bool note_damage(gatherer *self) {
    self->failed = !problem_set(self->why, "a record in the table '%s' of the zone '%s' is damaged",
                                disk_table_name(self->table), name_of(self, self->zone));
    return false;
}

/* Bans and values are settled by their stamps, so only objects can be lost with a letter. */
static bool check_delivered(gatherer *self, const disk_record *record) {
    const zone_number to =
        record->key.size == ZONE_KEY_BYTES ? (zone_number)bytes_read_big(record->key.data + 1, sizeof to) : 0;
    if (record->key.data[0] != ZONE_KEY_OUTBOX || to == 0 || to > self->settings->zones.count ||
        !mail_brings_objects(record->value)) {
        return true;
    }
    const uint64_t number = bytes_read_big(record->key.data + 1 + sizeof to, sizeof number);
    self->failed = number > zone_table_number(&self->copies[to - 1].view, zone_key(ZONE_KEY_TAKEN, self->zone, 0));
    return !self->failed ||
           problem_set(self->why,
                       "something is on its way from the zone '%s' to '%s'; run both for a moment, and stop them again",
                       name_of(self, self->zone), name_of(self, to));
}

/* Of those with the latest stamp, the first. */
static bool has_last_word(gatherer *self, letter_type type, slice key) {
    const record_key stamp_key = zone_key(ZONE_KEY_STAMP, 0, registers_topic(type, key));
    const uint64_t own = zone_table_number(&self->copies[self->zone - 1].view, stamp_key);
    for (zone_number number = 1; number <= self->settings->zones.count; number++) {
        const uint64_t other = zone_table_number(&self->copies[number - 1].view, stamp_key);
        if (other > own || (other == own && number < self->zone)) {
            return false;
        }
    }
    return true;
}

static bool take_logins(gatherer *self, const disk_record *record) {
    msgpack_object root;
    access_record logins = {0};
    if (!unpack(&self->reader, record->value, &root) || !access_unpack_logins(&root, &logins)) {
        return note_damage(self);
    }
    if ((logins.zone != 0 ? logins.zone : zone_of_spawn(self->settings)) == self->zone) {
        logins.zone = 0;
        access_put_logins(&self->batch, record->key, &logins, &self->value);
    }
    return true;
}

/* With other numbers for its names it may have another size, which its region counts. */
static bool take_object(gatherer *self, const disk_record *record) {
    self->spelt.size = self->value.size = 0;
    record_parts parts;
    if (!renaming_spell_out(&self->copies[self->zone - 1].meta.names, record->value, &self->spelt) ||
        !renaming_number(&self->meta.names, buffer_slice(&self->spelt), &self->value) ||
        !record_split(&self->meta.names, &self->reader, buffer_slice(&self->value), &parts) ||
        record->key.size > sizeof(record_key){0}.bytes || record->key.size < sizeof(terrane_id)) {
        return note_damage(self);
    }
    record_key key = {.size = record->key.size};
    memcpy(key.bytes, record->key.data, key.size);
    if (self->table == DISK_ORPHANS) {
        bytes_write_big(key.bytes + key.size - KIND_NUMBER_BYTES, parts.kind_number, KIND_NUMBER_BYTES);
    }
    batch_put(&self->batch, self->table, record_key_slice(&key), buffer_slice(&self->value));
    const int64_t growth = (int64_t)self->value.size - (int64_t)record->value.size;
    if (growth != 0 && (self->table == DISK_DIFFS || self->table == DISK_TRAVELLERS)) {
        const terrane_column at = column_region(cell_key_corner(record_key_read_column(record->key)));
        const record_key region = region_key_of(at.x, at.z);
        batch_add(&self->batch, DISK_REGIONS, record_key_slice(&region), (int64_t[]){0, growth, 0}, 3);
        self->meta.header.counts.diff_bytes += growth;
    }
    return true;
}

static bool is_in_first_zone(const gatherer *self) {
    return self->zone == zone_of_spawn(self->settings);
}

/* The zones in the order in which they are read. */
static zone_number zone_at_step(const gatherer *self, zone_number step) {
    return (zone_number)((zone_of_spawn(self->settings) - 1 + step) % self->settings->zones.count + 1);
}

/* Several zones may know a key. One that did the call outranks those that refused it, and among equals the first. */
static bool is_outranked(gatherer *self, slice key, bool refused) {
    bool is_earlier = true, outranked = false;
    for (zone_number step = 0; !outranked && (is_earlier || refused) && step < self->settings->zones.count; step++) {
        const zone_number number = zone_at_step(self, step);
        disk_record found;
        call_record other = {0};
        is_earlier &= number != self->zone;
        outranked = disk_find(&self->copies[number - 1].view, DISK_CALLS, key, &found) &&
                    call_record_unpack(&self->reader, found.value, &other) &&
                    (other.refused == refused ? is_earlier : refused);
        terrane_value_free(&other.result);
    }
    return outranked;
}

/* Takes a record of `call_order`, so that each zone's keys stay in the order in which they expire. */
static bool take_call(gatherer *self, slice key) {
    disk_record found;
    call_record call = {0};
    const bool is_sound = disk_find(&self->copies[self->zone - 1].view, DISK_CALLS, key, &found) &&
                          call_record_unpack(&self->reader, found.value, &call);
    if (is_sound && !is_outranked(self, key, call.refused)) {
        annal_extent *extent = &self->meta.header.annals[ANNAL_CALLS];
        call.number = is_in_first_zone(self) ? call.number : ++extent->last;
        call_record_put(&self->batch, extent, key, &call);
    }
    terrane_value_free(&call.result);
    return is_sound || note_damage(self);
}

/* Nobody knows here how far the backend has read, so each says which event of which zone it was. */
static bool take_event(gatherer *self, const disk_record *record) {
    outbox_event event = {0};
    const bool is_sound = outbox_event_unpack(&self->reader, record, &event);
    if (is_sound) {
        snprintf(event.from_zone, sizeof event.from_zone, "%s", name_of(self, self->zone));
        event.from_number = event.cursor.number;
        self->value.size = 0;
        outbox_event_pack(&event, &self->value);
        annal_extent *extent = &self->meta.header.annals[ANNAL_EVENTS];
        const record_key key = record_key_of_pair((uint64_t)++extent->last, (uint64_t)event.cursor.wall_ms);
        annal_put(&self->batch, ANNAL_EVENTS, extent, key, buffer_slice(&self->value));
    }
    terrane_value_free(&event.data);
    return is_sound || note_damage(self);
}

/* The switch has no default, so a new table does not compile until it is gathered. */
static bool take_record(gatherer *self, const disk_record *record) {
    bool is_kept = true;
    switch (self->table) {
    case DISK_DIFFS:
    case DISK_TRAVELLERS:
    case DISK_PLAYERS:
    case DISK_ORPHANS:
        return take_object(self, record);
    case DISK_LOGINS:
        return take_logins(self, record);
    case DISK_ZONE:
        return check_delivered(self, record);
    case DISK_VALUES:
    case DISK_BANS:
        is_kept = has_last_word(self, self->table == DISK_BANS ? LETTER_BAN : LETTER_VALUE, record->key);
        break;
    case DISK_JOURNAL:
        is_kept = is_in_first_zone(self);
        break;
    case DISK_EVENTS:
        if (!is_in_first_zone(self)) {
            return take_event(self, record);
        }
        break;
    case DISK_CALL_ORDER:
        return take_call(self, record->value);
    case DISK_LOCATIONS:
    case DISK_TIMERS:
    case DISK_INDEX:
    case DISK_GROUND:
    case DISK_REGIONS:
        break;
    case DISK_CALLS:
    case DISK_META:
    case DISK_TABLE_COUNT:
        return true;
    }
    if (is_kept) {
        batch_put(&self->batch, self->table, record->key, record->value);
    }
    return true;
}

static bool commit_batch(gatherer *self) {
    self->failed |= !database_commit(self->db, &self->batch, 1, self->why);
    self->batch.size = 0;
    return !self->failed;
}

static bool visit_record(void *context, const disk_record *record) {
    gatherer *self = context;
    return (record->damaged ? note_damage(self) : take_record(self, record)) &&
           (self->batch.size < COMMIT_BYTES || commit_batch(self));
}

static void add_meta(folder_meta *whole, const folder_meta *part, bool is_first) {
    world_header *header = &whole->header;
    if (is_first) {
        *header = part->header;
        header->counts = (diff_counts){0};
        header->annals[ANNAL_CALLS].bytes = 0;
        buffer_append(&whole->indexed, part->indexed.data, part->indexed.size);
    } else if (!slice_equal(buffer_slice(&whole->indexed), buffer_slice(&part->indexed))) {
        whole->indexed.size = 0; /* So the next start completes the index. */
    }
    buffer_append(&whole->others, part->others.data, part->others.size);
    header->time_us = integer_max(header->time_us, part->header.time_us);
    header->wall_us = integer_max(header->wall_us, part->header.wall_us);
    header->reserved_ids = integer_max(header->reserved_ids, part->header.reserved_ids);
    header->counts.diffs += part->header.counts.diffs;
    header->counts.diff_bytes += part->header.counts.diff_bytes;
    header->counts.orphans += part->header.counts.orphans;
    for (size_t i = 0; i < part->names.by_number.count; i++) {
        names_add(&whole->names, part->names.by_number.items[i]);
    }
}

static bool scan_table(gatherer *self, disk_table table) {
    const disk_view *view = &self->copies[self->zone - 1].view;
    self->table = table;
    return (view->scan(view->context, table, (slice){0}, visit_record, self) || note_damage(self)) && !self->failed;
}

static bool merge(gatherer *self) {
    const zone_number count = self->settings->zones.count;
    bool merged = true;
    for (zone_number step = 0; merged && step < count; step++) {
        self->zone = zone_at_step(self, step);
        add_meta(&self->meta, &self->copies[self->zone - 1].meta, step == 0);
        merged = scan_table(self, DISK_REGIONS); /* Before anything is added to them. */
        for (disk_table table = 0; merged && table < DISK_TABLE_COUNT; table++) {
            merged = table == DISK_REGIONS || scan_table(self, table);
        }
    }
    folder_meta_write(&self->meta, &self->batch);
    return merged && commit_batch(self);
}

bool partition_gather(const partition_def *def, const char *zone_folders, problem *why) {
    gatherer self = {.base = def->base, .settings = content_get_settings(def->base), .why = why};
    self.copies = memory_zeroed(self.settings->zones.count, sizeof *self.copies);
    data_draft draft;
    bool done = data_draft_open(&draft, def->data_folder, why) && data_file_prepare(&draft.work, why) &&
                (zone_folders != NULL ? open_copies(&self, zone_folders) : fetch_zones(&self, &def->nats, &draft)) &&
                (self.db = database_open(&draft.work, why)) != NULL && merge(&self);
    database_close(self.db);
    for (size_t i = 0; i < self.settings->zones.count; i++) {
        close_copy(&self.copies[i]);
    }
    done = done && data_draft_finish(&draft, why);
    data_draft_close(&draft);
    free(self.copies);
    folder_meta_free(&self.meta);
    buffer_free(&self.batch);
    buffer_free(&self.spelt);
    buffer_free(&self.value);
    unpacker_free(&self.reader);
    return done;
}
