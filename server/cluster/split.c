/* Dealing a data folder out. A record goes to the zone of its cell, and a player to the zone where it is. Bans, values
 * and the keys of calls go to all. The journal and events go to the spawn's zone, which also learns where each account
 * is. */
#include "access.h"
#include "batch.h"
#include "data_reader.h"
#include "folder_meta.h"
#include "idle_cluster.h"
#include "partition.h"
#include "record.h"
#include "zone_table.h"

#pragma GCC diagnostic error "-Wswitch"

#define PAGE_BYTES (1 << 20)
#define EVERY_ZONE UINT16_MAX

typedef struct {
    zone_number zone;
    char name[ACCOUNT_MAX_BYTES + 1];
} whereabouts;

typedef struct {
    const content *base;
    const content_settings *settings;
    disk_view view;
    folder_meta meta;
    id_map players; /* By id. */
    unpacker reader;
    buffer scratch;
    problem *why;
    bool failed;

    /* Of the zone that is being written. */
    zone_number zone;
    disk_table table;
    const zone_stream *stream;
    stream_writer *writer;
    diff_counts counts;
} splitter;

static bool note_damage(splitter *self) {
    self->failed = !problem_set(self->why, "a record in the table '%s' is damaged; terrane-server verify says more",
                                disk_table_name(self->table));
    return false;
}

/* Where things belong */

static bool note_player(void *context, const disk_record *record) {
    splitter *self = context;
    record_parts parts;
    pose at = {0};
    whereabouts found;
    if (record->key.size != sizeof(terrane_id)) {
        return true;
    }
    const terrane_id id = bytes_read_big(record->key.data, sizeof id);
    if (!record_split(&self->meta.names, &self->reader, record->value, &parts) ||
        !record_apply_pose(&parts, cell_key_of_account(id), &at) ||
        !unpack_text(parts.parts[PART_ACCOUNT], found.name, sizeof found.name)) {
        return note_damage(self);
    }
    found.zone = zones_at(self->settings->zones, terrane_position_column(at.position));
    id_map_put(&self->players, id, memory_copy(&found, sizeof found));
    return true;
}

static zone_number zone_of_player(const splitter *self, terrane_id id) {
    const whereabouts *found = id_map_get(&self->players, id);
    return found != NULL ? found->zone : zone_of_spawn(self->settings);
}

static zone_number zone_of_cell(const splitter *self, cell_key key) {
    return cell_key_layer(key) == CELL_ACCOUNT ? zone_of_player(self, key & INT64_MAX)
                                               : zones_at(self->settings->zones, cell_key_corner(key));
}

/* These return 0 for bytes that are malformed. */

static zone_number zone_of_key(const splitter *self, disk_table table, slice key) {
    if (table == DISK_PLAYERS) {
        return key.size >= sizeof(terrane_id) ? zone_of_player(self, bytes_read_big(key.data, sizeof(terrane_id))) : 0;
    }
    return zone_of_cell(self, record_key_read_column(key));
}

static zone_number zone_of_pointer(const splitter *self, slice value) {
    return value.size == sizeof(cell_key) ? zone_of_cell(self, bytes_read_big(value.data, value.size)) : 0;
}

static bool note_location(void *context, const disk_record *record) {
    *(cell_key *)context =
        record->value.size == sizeof(cell_key) ? bytes_read_big(record->value.data, sizeof(cell_key)) : CELL_NONE;
    return false;
}

static zone_number zone_of_index_entry(const splitter *self, slice key) {
    if (key.size != 2 * sizeof(terrane_id)) {
        return 0;
    }
    const slice id_bytes = {key.data + sizeof(uint64_t), sizeof(terrane_id)};
    const terrane_id id = bytes_read_big(id_bytes.data, id_bytes.size);
    cell_key owner = id_source_of(id) == ID_PLAYER ? cell_key_of_account(id) : CELL_NONE;
    disk_scan_prefix(&self->view, DISK_LOCATIONS, id_bytes, note_location, &owner);
    base_object home = {0};
    problem ignored;
    if (owner == CELL_NONE && id_source_of(id) != ID_BUILT && content_object(self->base, id, &home, &ignored) &&
        home.kind != NULL) {
        owner = cell_key_for(home.kind, home.position);
    }
    return owner != CELL_NONE ? zone_of_cell(self, owner) : zone_of_spawn(self->settings);
}

static zone_number zone_of_region(const splitter *self, slice key) {
    int32_t x, z;
    return region_key_read(key, &x, &z)
               ? zones_at(self->settings->zones, (terrane_column){x * TERRANE_REGION_CELLS, z * TERRANE_REGION_CELLS})
               : 0;
}

/* The switch has no default, so a new table does not compile until it is dealt out. */
static zone_number zone_of_record(const splitter *self, const disk_record *record) {
    switch (self->table) {
    case DISK_DIFFS:
    case DISK_TRAVELLERS:
    case DISK_GROUND:
    case DISK_PLAYERS:
        return zone_of_key(self, self->table, record->key);
    case DISK_ORPHANS:
        return zone_of_key(self, record->key.data[0], (slice){record->key.data + 1, record->key.size - 1});
    case DISK_LOCATIONS:
    case DISK_TIMERS:
        return zone_of_pointer(self, record->value);
    case DISK_INDEX:
        return zone_of_index_entry(self, record->key);
    case DISK_REGIONS:
        return zone_of_region(self, record->key);
    case DISK_VALUES:
    case DISK_BANS:
    case DISK_CALLS:
    case DISK_CALL_ORDER:
        return EVERY_ZONE;
    case DISK_LOGINS: /* A player's is written again, with its zone. */
    case DISK_JOURNAL:
    case DISK_EVENTS:
        return zone_of_spawn(self->settings);
    case DISK_META:
    case DISK_ZONE:
    case DISK_TABLE_COUNT:
        break;
    }
    return 0;
}

/* Writing */

static bool append(splitter *self, uint8_t flags) {
    self->writer->header.flags = flags;
    self->writer->header.page_bytes = (uint32_t)self->writer->payload.size;
    nats_patience patience = {0};
    while (idle_cluster_retries(&patience, zone_stream_append(self->stream, self->writer, self->why))) {
    }
    self->failed |= patience.outcome != NATS_DONE;
    return !self->failed;
}

static bool append_if_full(splitter *self) {
    return self->writer->payload.size < PAGE_BYTES || append(self, 0);
}

static bool deal_record(void *context, const disk_record *record) {
    splitter *self = context;
    const zone_number keeper = record->damaged ? 0 : zone_of_record(self, record);
    if (keeper == self->zone || keeper == EVERY_ZONE) {
        batch_put(&self->writer->payload, self->table, record->key, record->value);
    }
    return keeper != 0 ? append_if_full(self) : note_damage(self);
}

static bool add_counts(void *context, int32_t x, int32_t z, diff_counts counts) {
    splitter *self = context;
    if (zones_at(self->settings->zones, (terrane_column){x * TERRANE_REGION_CELLS, z * TERRANE_REGION_CELLS}) ==
        self->zone) {
        self->counts.diffs += counts.diffs;
        self->counts.diff_bytes += counts.diff_bytes;
        self->counts.orphans += counts.orphans;
    }
    return true;
}

typedef struct {
    splitter *self;
    slice name;
    access_record record;
} logins_read;

static bool read_logins(void *context, const disk_record *record) {
    logins_read *reading = context;
    msgpack_object root;
    if (slice_equal(record->key, reading->name) &&
        !(unpack(&reading->self->reader, record->value, &root) && access_unpack_logins(&root, &reading->record))) {
        note_damage(reading->self);
    }
    return false;
}

static bool deal_whereabouts(splitter *self) {
    self->table = DISK_LOGINS;
    size_t cursor = 0;
    for (const whereabouts *each; !self->failed && (each = id_map_next(&self->players, &cursor)) != NULL;) {
        if (each->zone == self->zone || self->zone == zone_of_spawn(self->settings)) {
            logins_read reading = {.self = self, .name = slice_of_text(each->name)};
            self->view.scan(self->view.context, DISK_LOGINS, reading.name, read_logins, &reading);
            reading.record.zone = each->zone;
            access_put_logins(&self->writer->payload, reading.name, &reading.record, &self->scratch);
            append_if_full(self);
        }
    }
    return !self->failed;
}

static bool scan_table(splitter *self, disk_table table, disk_visitor *visit) {
    self->table = table;
    return (self->view.scan(self->view.context, table, (slice){0}, visit, self) || note_damage(self)) && !self->failed;
}

static bool fill_zone(splitter *self) {
    for (disk_table table = 0; table < DISK_TABLE_COUNT; table++) {
        if (table != DISK_META && !scan_table(self, table, deal_record)) {
            return false;
        }
    }
    self->counts = (diff_counts){0};
    if (!deal_whereabouts(self) || !world_scan_regions(&self->view, INT32_MIN, INT32_MIN, add_counts, self)) {
        return self->failed ? false : note_damage(self);
    }
    folder_meta meta = self->meta;
    meta.header.counts = self->counts;
    if (self->zone != zone_of_spawn(self->settings)) {
        meta.header.annals[ANNAL_JOURNAL] = meta.header.annals[ANNAL_EVENTS] = (annal_extent){0};
    }
    folder_meta_write(&meta, &self->writer->payload);
    zone_table_put_identity(&self->writer->payload, self->settings, self->zone);
    return append(self, RECORD_ENDS_SNAPSHOT);
}

/* A stream keeps its lineage, so that the servers' folders are rebuilt from it instead of refused. */
static bool prepare_writer(const zone_stream *stream, bool replaces, stream_writer *writer, problem *why) {
    stream_span span = {0};
    stream_message last = {.header.lineage = zone_stream_random()};
    if (zone_stream_span(stream, &span, why) != NATS_DONE ||
        (span.last > 0 && zone_stream_read(stream, span.last, &last, why) != NATS_DONE)) {
        return false;
    }
    buffer_free(&last.payload);
    *writer =
        (stream_writer){.header = {.lineage = last.header.lineage, .author = zone_stream_random()}, .last = span.last};
    return span.last == 0 || replaces ||
           problem_set(why, "the stream %s is in use; add --replace to discard what the zones hold", stream->name);
}

/* Every zone is emptied before any is filled, so that no server finds the new beside the old. */
static bool write_zones(splitter *self, const idle_cluster *cluster, bool replaces) {
    const size_t count = cluster->zones.count;
    stream_writer *writers = memory_zeroed(count, sizeof *writers);
    bool done = true;
    for (size_t i = 0; done && i < count; i++) {
        done = prepare_writer(&cluster->streams[i], replaces, &writers[i], self->why);
    }
    for (size_t step = 0; done && step < 2 * count; step++) {
        self->zone = (zone_number)(step % count + 1);
        self->stream = &cluster->streams[step % count];
        self->writer = &writers[step % count];
        done = step >= count ? fill_zone(self)
                             : append(self, RECORD_REPLACES_ALL | RECORD_BEGINS_SNAPSHOT) &&
                                   zone_stream_trim(self->stream, self->writer->last, self->why) == NATS_DONE;
    }
    for (size_t i = 0; i < count; i++) {
        buffer_free(&writers[i].payload);
    }
    free(writers);
    return done;
}

static bool check_record(void *context, const disk_record *record) {
    return (!record->damaged && zone_of_record(context, record) != 0) || note_damage(context);
}

/* All of it, before anything is replaced. */
static bool read_folder(splitter *self, const char *folder) {
    problem cause;
    if (disk_has_records(&self->view, DISK_ZONE)) {
        return problem_set(self->why, "'%s' holds only one zone; terrane-server gather makes a folder of them all",
                           folder);
    }
    if (!folder_meta_read(&self->meta, &self->view, self->base, &cause)) {
        return problem_set(self->why, "'%s' cannot be split: %s", folder, cause.text);
    }
    bool is_sound = scan_table(self, DISK_PLAYERS, note_player);
    for (disk_table table = 0; is_sound && table < DISK_TABLE_COUNT; table++) {
        is_sound = table == DISK_META || scan_table(self, table, check_record);
    }
    return is_sound;
}

bool partition_split(const partition_def *def, bool replaces, problem *why) {
    data_reader folder;
    splitter self = {
        .base = def->base, .settings = content_get_settings(def->base), .view = data_reader_view(&folder), .why = why};
    idle_cluster cluster = {0};
    const bool done = data_reader_open(&folder, def->data_folder, why) && read_folder(&self, def->data_folder) &&
                      idle_cluster_open(&cluster, &def->nats, self.settings->zones, why) &&
                      write_zones(&self, &cluster, replaces);
    idle_cluster_close(&cluster);
    data_reader_close(&folder);
    size_t cursor = 0;
    for (whereabouts *each; (each = id_map_next(&self.players, &cursor)) != NULL;) {
        free(each);
    }
    id_map_free(&self.players);
    folder_meta_free(&self.meta);
    unpacker_free(&self.reader);
    buffer_free(&self.scratch);
    return done;
}
