/* A world-wide value as a line. */
#include "batch.h"
#include "lines.h"

json_t *value_line_write(survey *walk, disk_table table, const disk_record *record) {
    terrane_value value;
    if (!survey_read_value(walk, table, record, &value)) {
        return NULL;
    }
    json_t *line =
        json_pack("{ss% so}", "key", (const char *)record->key.data, record->key.size, "value", json_of_value(value));
    terrane_value_free(&value);
    return line;
}

bool value_line_read(importer *in, json_t *line, problem *why) {
    json_t *name, *item;
    terrane_value value;
    if (!json_to_fields(line, why, "{so so !}", "key", &name, "value", &item)) {
        return false;
    }
    const slice key = {(const uint8_t *)json_string_value(name), json_string_length(name)};
    if (key.size == 0 || key.size > WORLD_VALUE_MAX_KEY_BYTES) {
        return problem_set(why, "'key' must be text of 1 to %d bytes", WORLD_VALUE_MAX_KEY_BYTES);
    }
    if (!importer_claim(in, DISK_VALUES, key, why) || !json_to_value(item, &value, why)) {
        return false;
    }
    in->scratch.size = 0;
    pack_value(&in->scratch, value);
    if (value.type != TERRANE_NIL) {
        batch_put(&in->book.batch, DISK_VALUES, key, buffer_slice(&in->scratch));
    }
    terrane_value_free(&value);
    return in->scratch.size <= OBJECT_MAX_BYTES ||
           problem_set(why, "the value takes over %d bytes", (int)OBJECT_MAX_BYTES);
}
