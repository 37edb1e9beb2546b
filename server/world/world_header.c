#include "world_header.h"

#include <inttypes.h>

#define RECORD_FORMAT 1

void world_header_pack(const world_header *header, buffer *out) {
    const struct {
        const char *key;
        int64_t value;
    } entries[] = {
        {"format", RECORD_FORMAT},
        {"seed", header->seed},
        {"time_us", header->time_us},
        {"wall_us", header->wall_us},
        {"reserved_ids", header->reserved_ids},
        {"diffs", header->counts.diffs},
        {"diff_bytes", header->counts.diff_bytes},
        {"orphans", header->counts.orphans},
    };
    pack_map(out, COUNT_OF(entries) + ANNAL_COUNT + header->is_wiped);
    if (header->is_wiped) {
        pack_text(out, "wiped");
        pack_flag(out, true);
    }
    for (annal_name name = 0; name < ANNAL_COUNT; name++) {
        pack_text(out, disk_table_name(annal_table(name)));
        pack_array(out, 3);
        pack_integer(out, header->annals[name].dropped);
        pack_integer(out, header->annals[name].last);
        pack_integer(out, header->annals[name].bytes);
    }
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        pack_text(out, entries[i].key);
        pack_integer(out, entries[i].value);
    }
}

static bool read_count(const msgpack_object *root, const char *key, int64_t *count_out) {
    return unpack_integer(unpack_key(root, key), 0, INT64_MAX, count_out);
}

static bool read_annals(const msgpack_object *root, annal_extent *extents) {
    bool sound = true;
    for (annal_name name = 0; sound && name < ANNAL_COUNT; name++) {
        const msgpack_object *item = unpack_key(root, disk_table_name(annal_table(name)));
        sound = unpack_integer(unpack_at(item, 0), 0, ANNAL_MAX_NUMBER, &extents[name].dropped) &&
                unpack_integer(unpack_at(item, 1), 0, ANNAL_MAX_NUMBER, &extents[name].last) &&
                unpack_integer(unpack_at(item, 2), 0, INT64_MAX / 2, &extents[name].bytes);
    }
    return sound;
}

bool world_header_unpack(const msgpack_object *root, world_header *header_out, problem *why) {
    int64_t format = 0;
    if (read_count(root, "format", &format) && format > RECORD_FORMAT) {
        return problem_set(why,
                           "its records have format %" PRId64 ", and this server reads up to %d: upgrade the server",
                           format, RECORD_FORMAT);
    }
    diff_counts *counts = &header_out->counts;
    header_out->is_wiped = unpack_key(root, "wiped") != NULL;
    return (format != 0 && read_annals(root, header_out->annals) &&
            unpack_integer(unpack_key(root, "seed"), INT64_MIN, INT64_MAX, &header_out->seed) &&
            read_count(root, "time_us", &header_out->time_us) && read_count(root, "wall_us", &header_out->wall_us) &&
            read_count(root, "reserved_ids", &header_out->reserved_ids) && read_count(root, "diffs", &counts->diffs) &&
            read_count(root, "diff_bytes", &counts->diff_bytes) && read_count(root, "orphans", &counts->orphans)) ||
           problem_set(why, "its 'world' record is malformed");
}
