/* The lines of the journal, of the events for the backend, and of the keys of its calls. */
#include <openssl/evp.h>
#include <string.h>

#include "lines.h"
#include "support/integer.h"

static json_t *write_key(int64_t number, int64_t wall_ms) {
    return json_pack("{so so}", "number", json_of_integer(number), "wall_ms", json_of_integer(wall_ms));
}

static bool read_key(importer *in, annal_name name, json_t *line, int64_t key_out[2], problem *why) {
    if (!json_to_integer(json_object_get(line, "number"), "number", 1, ANNAL_MAX_NUMBER / 2, &key_out[0], why) ||
        !json_to_integer(json_object_get(line, "wall_ms"), "wall_ms", 0, ANNAL_MAX_NUMBER, &key_out[1], why)) {
        return false;
    }
    json_object_del(line, "number");
    json_object_del(line, "wall_ms");
    annal_extent *extent = &in->header.annals[name];
    extent->dropped = extent->bytes > 0 ? integer_min(extent->dropped, key_out[0] - 1) : key_out[0] - 1;
    extent->last = integer_max(extent->last, key_out[0]);
    const record_key number = record_key_of_number((uint64_t)key_out[0]);
    return importer_claim(in, annal_table(name), record_key_slice(&number), why);
}

static void put_scratch(importer *in, annal_name name, const int64_t key[2]) {
    annal_put(&in->book.batch, name, &in->header.annals[name], record_key_of_pair((uint64_t)key[0], (uint64_t)key[1]),
              buffer_slice(&in->scratch));
}

/* The journal. `history` is the way to read it, so a line has a record's bytes as they are. */

json_t *journal_line_write(survey *walk, disk_table table, const disk_record *record) {
    (void)table;
    int64_t number, wall_ms;
    if (!survey_read_journal(walk, record) || !annal_read_key(record->key, &number, &wall_ms)) {
        return NULL;
    }
    uint8_t *text = memory_zeroed(record->value.size / 3 + 2, 4);
    EVP_EncodeBlock(text, record->value.data, (int)record->value.size);
    json_t *line = write_key(number, wall_ms);
    json_object_set_new(line, "entries", json_string((const char *)text));
    free(text);
    return line;
}

static bool read_base64(const char *text, buffer *out) {
    const size_t size = strlen(text);
    out->size = 0;
    const int decoded = size >= 4 ? EVP_DecodeBlock(buffer_extend(out, size), (const uint8_t *)text, (int)size) : 0;
    out->size = decoded >= 3 ? (size_t)(decoded - (text[size - 1] == '=') - (text[size - 2] == '=')) : 0;
    return out->size > 0;
}

bool journal_line_read(importer *in, json_t *line, problem *why) {
    int64_t key[2];
    const char *text;
    if (!read_key(in, ANNAL_JOURNAL, line, key, why) || !json_to_fields(line, why, "{ss !}", "entries", &text)) {
        return false;
    }
    unpacker reader = {0};
    const int64_t count =
        read_base64(text, &in->scratch) ? journal_count_entries(&reader, buffer_slice(&in->scratch)) : 0;
    unpacker_free(&reader);
    if (count == 0) {
        return problem_set(why, "'entries' is not as it was exported; the line can be left out");
    }
    annal_extent *extent = &in->header.annals[ANNAL_JOURNAL];
    extent->last = integer_max(extent->last, key[0] + count - 1);
    put_scratch(in, ANNAL_JOURNAL, key);
    return true;
}

/* Events */

json_t *event_line_write(survey *walk, disk_table table, const disk_record *record) {
    (void)table;
    outbox_event event;
    if (!survey_read_event(walk, record, &event)) {
        return NULL;
    }
    json_t *line = write_key(event.cursor.number, event.cursor.wall_ms);
    json_object_update_new(line, json_pack("{so ss so}", "time_us", json_of_integer(event.time_us), "name", event.name,
                                           "data", json_of_value(event.data)));
    if (event.from_number != 0) {
        json_object_set_new(line, "from_zone", json_string(event.from_zone));
        json_object_set_new(line, "from_number", json_of_integer(event.from_number));
    }
    terrane_value_free(&event.data);
    return line;
}

static bool check_size(terrane_value value, size_t max_bytes, const char *name, problem *why) {
    return pack_value_size(value) <= max_bytes || problem_set(why, "'%s' takes over %zu bytes", name, max_bytes);
}

static bool read_origin(const char *zone_name, const json_t *number, outbox_event *event, problem *why) {
    if (zone_name == NULL && number == NULL) {
        return true;
    }
    if (zone_name == NULL || strlen(zone_name) > ZONE_NAME_MAX_BYTES) {
        return problem_set(why, "'from_zone' must be text of at most %d bytes", ZONE_NAME_MAX_BYTES);
    }
    memcpy(event->from_zone, zone_name, strlen(zone_name) + 1);
    return json_to_integer(number, "from_number", 1, ANNAL_MAX_NUMBER, &event->from_number, why);
}

bool event_line_read(importer *in, json_t *line, problem *why) {
    int64_t key[2];
    const char *name, *from_zone = NULL;
    json_t *time, *data, *from_number = NULL;
    outbox_event event = {0};
    const bool read =
        read_key(in, ANNAL_EVENTS, line, key, why) &&
        json_to_fields(line, why, "{so ss so s?s s?o !}", "time_us", &time, "name", &name, "data", &data, "from_zone",
                       &from_zone, "from_number", &from_number) &&
        read_origin(from_zone, from_number, &event, why) &&
        (strlen(name) <= NAME_MAX_BYTES || problem_set(why, "'name' may have at most %d bytes", NAME_MAX_BYTES)) &&
        json_to_integer(time, "time_us", 0, WORLD_MAX_TIME_US, &event.time_us, why) &&
        json_to_value(data, &event.data, why) && check_size(event.data, EVENT_MAX_BYTES, "data", why);
    if (read) {
        memcpy(event.name, name, strlen(name) + 1);
        in->scratch.size = 0;
        outbox_event_pack(&event, &in->scratch);
        put_scratch(in, ANNAL_EVENTS, key);
    }
    terrane_value_free(&event.data);
    return read;
}

/* Calls */

json_t *call_line_write(survey *walk, disk_table table, const disk_record *record) {
    (void)table;
    call_record call;
    if (!survey_read_call(walk, record, &call)) {
        return NULL;
    }
    json_t *line = write_key(call.number, call.wall_ms);
    json_object_update_new(line, json_pack("{ss% so sb so}", "key", (const char *)record->key.data, record->key.size,
                                           "fingerprint", json_of_integer(call.fingerprint), "refused", call.refused,
                                           "result", json_of_value(call.result)));
    terrane_value_free(&call.result);
    return line;
}

bool call_line_read(importer *in, json_t *line, problem *why) {
    int64_t order[2];
    const char *text;
    int refused;
    json_t *fingerprint, *result;
    if (!read_key(in, ANNAL_CALLS, line, order, why) ||
        !json_to_fields(line, why, "{ss so sb so !}", "key", &text, "fingerprint", &fingerprint, "refused", &refused,
                        "result", &result)) {
        return false;
    }
    const slice key = slice_of_text(text);
    call_record call = {.number = order[0], .wall_ms = order[1], .refused = refused};
    const bool read = ((key.size > 0 && key.size <= CALL_MAX_KEY_BYTES) ||
                       problem_set(why, "'key' must be text of 1 to %d bytes", CALL_MAX_KEY_BYTES)) &&
                      (!refused || json_is_string(result) || problem_set(why, "a refusal's 'result' must be text")) &&
                      importer_claim(in, DISK_CALLS, key, why) &&
                      json_to_integer(fingerprint, "fingerprint", INT64_MIN, INT64_MAX, &call.fingerprint, why) &&
                      json_to_value(result, &call.result, why) &&
                      check_size(call.result, CALL_MAX_RESULT_BYTES, "result", why);
    if (read) {
        call_record_put(&in->book.batch, &in->header.annals[ANNAL_CALLS], key, &call);
    }
    terrane_value_free(&call.result);
    return read;
}
