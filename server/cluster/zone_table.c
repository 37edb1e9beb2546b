#include "zone_table.h"

#include <xxhash.h>

#include "batch.h"
#include "wire/fields.h"

record_key zone_key(zone_key_type type, zone_number other, uint64_t number) {
    record_key key = {.bytes = {(uint8_t)type}, .size = ZONE_KEY_BYTES};
    bytes_write_big(key.bytes + 1, other, sizeof other);
    bytes_write_big(key.bytes + 1 + sizeof other, number, sizeof number);
    return key;
}

void zone_table_put_number(buffer *batch, record_key key, uint64_t number) {
    const record_key value = record_key_of_number(number);
    batch_put(batch, DISK_ZONE, record_key_slice(&key), record_key_slice(&value));
}

zone_number zone_of_spawn(const content_settings *settings) {
    const terrane_vector spawn = {settings->spawn_x_units, 0, settings->spawn_z_units};
    return zones_at(settings->zones, terrane_position_column(terrane_position_from_units(spawn)));
}

uint64_t zone_layout(const content_settings *settings, zone_number number) {
    buffer packed = {0};
    for (const zone *each = settings->zones.items; each < settings->zones.items + settings->zones.count; each++) {
        pack_text(&packed, each->name);
        pack_column(&packed, each->area.first);
        pack_column(&packed, each->area.last);
    }
    pack_integer(&packed, zone_of_spawn(settings));
    const uint64_t hash = XXH64(packed.data, packed.size, number);
    buffer_free(&packed);
    return hash;
}

void zone_table_put_identity(buffer *batch, const content_settings *settings, zone_number number) {
    zone_table_put_number(batch, zone_key(ZONE_KEY_LAYOUT, 0, 0), zone_layout(settings, number));
    zone_table_put_number(batch, zone_key(ZONE_KEY_CONTENT, 0, 0), settings->version);
}

uint64_t zone_table_number(const disk_view *view, record_key key) {
    disk_record found;
    const bool is_there =
        disk_find(view, DISK_ZONE, record_key_slice(&key), &found) && found.value.size == sizeof(uint64_t);
    return is_there ? bytes_read_big(found.value.data, sizeof(uint64_t)) : 0;
}
