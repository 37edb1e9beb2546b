/* The records that describe the world as a whole: its identity, time, ids, counts, names and world-wide values. */
#include <inttypes.h>
#include <string.h>

#include "stamp.h"
#include "world_header.h"
#include "world_private.h"

/* The stored time is this far ahead, and is renewed sooner, so that time never runs backward after a crash. */
#define TIME_LEAD_TICKS TERRANE_TICK_HZ

/* Clients see an id before its object is durable, so ids are reserved ahead. Half a block is more objects than fit the
 * pending bytes at which changes are refused, so a reservation lands before it is needed. */
#define ID_BLOCK (UINT64_C(1) << 24)

typedef struct {
    disk_read read;
    world *w;
    unpacker reader;
    problem *why;
    bool failed;
} header_reader;

static bool read_world_record(world *w, const msgpack_object *root, problem *why) {
    world_header header;
    if (!world_header_unpack(root, &header, why)) {
        return false;
    }
    const int64_t seed = header.seed, wall_us = header.wall_us;
    if (!header.is_wiped && (uint64_t)seed != w->settings->seed) {
        return problem_set(why,
                           "it was made with seed %" PRIu64 " and this world has seed %" PRIu64
                           ": restore the seed, or use another data folder",
                           (uint64_t)seed, w->settings->seed);
    }
    w->clock.now_us = header.time_us;
    w->book.counts = header.counts;
    for (annal_name name = 0; name < ANNAL_COUNT; name++) {
        w->annals[name].extent = header.annals[name];
    }
    w->reserved_built = (uint64_t)header.reserved_ids;
    if (w->settings->time_runs_while_down && w->clock.step_us > 0 && w->wall_at_start_us > wall_us) {
        const double down_us = (double)(w->wall_at_start_us - wall_us) * (double)w->clock.step_us / TERRANE_TICK_US;
        const int64_t room_us = WORLD_MAX_TIME_US - w->clock.now_us;
        w->clock.now_us += down_us < (double)room_us ? (int64_t)down_us : room_us;
    }
    return true;
}

static bool read_stamp(world *w, const msgpack_object *root) {
    stamp mark;
    const bool sound = stamp_unpack(root, &mark);
    w->migrated_ms = mark.migrated_ms;
    stamp_free(&mark);
    return sound;
}

static bool visit_meta(void *context, const disk_record *record) {
    header_reader *reader = context;
    const bool is_world = slice_equal(record->key, slice_of_text("world"));
    const bool is_names = slice_equal(record->key, slice_of_text("names"));
    const bool is_stamp = slice_equal(record->key, slice_of_text(STAMP_KEY));
    msgpack_object root;
    if (!is_world && !is_names && !is_stamp) {
        return true;
    }
    if (record->damaged || !unpack(&reader->reader, record->value, &root) ||
        (is_names && !names_unpack(&reader->w->names, &root)) || (is_stamp && !read_stamp(reader->w, &root))) {
        reader->failed =
            !problem_set(reader->why, "its '%.*s' record is damaged", (int)record->key.size, record->key.data);
    } else if (is_world) {
        reader->failed = !read_world_record(reader->w, &root, reader->why);
    }
    return !reader->failed;
}

static bool visit_value(void *context, const disk_record *record) {
    header_reader *reader = context;
    char key[WORLD_VALUE_MAX_KEY_BYTES + 1] = {0};
    memcpy(key, record->key.data, record->key.size < sizeof key ? record->key.size : sizeof key - 1);
    msgpack_object root;
    terrane_value value;
    if (record->damaged || !unpack(&reader->reader, record->value, &root) || !unpack_value(&root, &value)) {
        reader->failed = !problem_set(reader->why, "its world-wide value '%s' is damaged", key);
        return false;
    }
    value = shared_values_swap(&reader->w->values, key, value);
    terrane_value_free(&value);
    return true;
}

static void run(disk_read *read, const disk_view *view) {
    header_reader *reader = (header_reader *)read;
    if (!view->scan(view->context, DISK_META, (slice){0}, visit_meta, reader) ||
        (!reader->failed && !view->scan(view->context, DISK_VALUES, (slice){0}, visit_value, reader))) {
        reader->failed = !problem_set(reader->why, "reading it failed");
    }
}

bool header_load(world *w, problem *why) {
    problem cause;
    header_reader reader = {.read = {.run = run}, .w = w, .why = &cause};
    w->book.storage.read_now(w->book.storage.context, &reader.read);
    unpacker_free(&reader.reader);
    if (reader.failed) {
        return problem_set(why, "the data folder cannot be used: %s", cause.text);
    }
    const bool is_new_world = w->reserved_built == 0;
    w->next_built = w->reserved_built;
    w->reserved_built += ID_BLOCK;

    names_add_content(&w->names, w->base);
    w->scratch.size = 0;
    names_pack(&w->names, &w->scratch);
    ledger_put(&w->book, DISK_META, record_key_of_text("names"), buffer_slice(&w->scratch));
    reindex_begin(w, is_new_world);
    return true;
}

void header_save(world *w) {
    const int64_t lead_ticks = w->stopping ? 0 : TIME_LEAD_TICKS;
    const int64_t time_us = time_add(w->clock.now_us, lead_ticks * w->clock.step_us);
    world_header header = {
        .seed = (int64_t)w->settings->seed,
        .time_us = time_us < WORLD_MAX_TIME_US ? time_us : WORLD_MAX_TIME_US,
        .wall_us = w->wall_at_start_us + ((int64_t)w->clock.tick + lead_ticks) * TERRANE_TICK_US,
        .reserved_ids = (int64_t)w->reserved_built,
        .counts = w->book.counts,
    };
    for (annal_name name = 0; name < ANNAL_COUNT; name++) {
        header.annals[name] = w->annals[name].extent;
    }
    w->scratch.size = 0;
    world_header_pack(&header, &w->scratch);
    ledger_put(&w->book, DISK_META, record_key_of_text("world"), buffer_slice(&w->scratch));
    w->header_unsaved = false;
}

terrane_id header_take_id(world *w) {
    if (w->reserved_built - w->next_built < ID_BLOCK / 2) {
        w->reserved_built += ID_BLOCK;
        w->header_unsaved = true;
    }
    return id_built(w->border != NULL ? w->border->zone : 0, w->next_built++);
}
