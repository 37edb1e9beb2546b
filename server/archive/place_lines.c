/* Places, and the lines that hold no object: changes of the ground, and world-wide values. */
#include <math.h>
#include <string.h>

#include "batch.h"
#include "describe.h"
#include "lines.h"

void place_write(json_t *line, cell_key key) {
    const terrane_column corner = cell_key_corner(key);
    switch (cell_key_layer(key)) {
    case CELL_COLUMN:
        json_object_set_new(line, "cell", json_pack("[ii]", corner.x, corner.z));
        break;
    case CELL_DISTRICT:
        json_object_set_new(line, "district", json_pack("[ii]", corner.x / DISTRICT_CELLS, corner.z / DISTRICT_CELLS));
        break;
    case CELL_ACCOUNT:
        json_object_set_new(line, "holder", describe_id(key & ~cell_key_of_account(0)));
        break;
    }
}

static bool read_pair(const json_t *pair, const char *name, int64_t limit, terrane_column *out, problem *why) {
    int64_t x = 0, z = 0;
    const bool read = (json_array_size(pair) == 2 || problem_set(why, "'%s' must be [X, Z]", name)) &&
                      json_to_integer(json_array_get(pair, 0), name, -limit, limit, &x, why) &&
                      json_to_integer(json_array_get(pair, 1), name, -limit, limit, &z, why);
    *out = (terrane_column){(int32_t)x, (int32_t)z};
    return read;
}

bool place_read(json_t *line, cell_key *key_out, problem *why) {
    const json_t *column = json_object_get(line, "cell"), *district = json_object_get(line, "district");
    const json_t *holder = json_object_get(line, "holder");
    if ((column != NULL) + (district != NULL) + (holder != NULL) > 1) {
        return problem_set(why, "give only one of 'cell', 'district' and 'holder'");
    }
    terrane_column at;
    int64_t id = 0;
    bool read = true;
    *key_out = CELL_NONE;
    if (column != NULL) {
        read = read_pair(column, "cell", MAX_CELL + 1, &at, why);
        *key_out = cell_key_of_column(at);
    } else if (district != NULL) {
        read = read_pair(district, "district", MAX_CELL / DISTRICT_CELLS + 1, &at, why);
        *key_out = cell_key_of_district(at.x, at.z);
    } else if (holder != NULL) {
        read = json_to_integer(holder, "holder", 1, INT64_MAX, &id, why) &&
               (id_source_of((terrane_id)id) == ID_PLAYER || problem_set(why, "'holder' must be a player's id"));
        *key_out = cell_key_of_account((terrane_id)id);
    }
    json_object_del(line, column != NULL ? "cell" : district != NULL ? "district" : "holder");
    return read;
}

/* Ground */

json_t *ground_line_write(survey *walk, disk_table table, const disk_record *record) {
    (void)table;
    earthworks works;
    if (!survey_read_ground(walk, record, &works)) {
        return NULL;
    }
    json_t *line = json_object(), *runs = json_array(), *metres = NULL;
    place_write(line, record_key_read_column(record->key));
    json_object_set_new(line, "raised", runs);
    for (int i = 0; i < (int)COUNT_OF(works.raised); i++) {
        if (works.raised[i] == 0) {
            continue;
        }
        if (i == 0 || works.raised[i - 1] == 0) {
            metres = json_array();
            json_array_append_new(runs, json_pack("{si so}", "first", i, "metres", metres));
        }
        json_array_append_new(metres, json_real((double)works.raised[i] / TERRANE_HEIGHT_STEPS_PER_M));
    }
    return line;
}

static bool read_run(const json_t *run, earthworks *works, problem *why) {
    json_t *first, *metres;
    int64_t at;
    if (!json_to_fields(run, why, "{so so !}", "first", &first, "metres", &metres) ||
        !json_to_integer(first, "first", 0, (int64_t)COUNT_OF(works->raised) - (int64_t)json_array_size(metres), &at,
                         why)) {
        return false;
    }
    for (size_t i = 0; i < json_array_size(metres); i++) {
        const json_t *amount = json_array_get(metres, i);
        if (!json_is_number(amount) || fabs(json_number_value(amount)) > GROUND_MAX_CHANGE_M) {
            return problem_set(why, "'metres' must hold numbers within %d of 0", (int)GROUND_MAX_CHANGE_M);
        }
        works->raised[at++] = (int32_t)lround(json_number_value(amount) * TERRANE_HEIGHT_STEPS_PER_M);
    }
    return json_is_array(metres) || problem_set(why, "'metres' must be a list");
}

bool ground_line_read(importer *in, json_t *line, problem *why) {
    json_t *column, *runs;
    terrane_column at;
    earthworks works = {0};
    bool read = json_to_fields(line, why, "{so so !}", "cell", &column, "raised", &runs) &&
                read_pair(column, "cell", MAX_CELL + 1, &at, why) &&
                (json_is_array(runs) || problem_set(why, "'raised' must be a list"));
    for (size_t i = 0; read && i < json_array_size(runs); i++) {
        read = read_run(json_array_get(runs, i), &works, why);
    }
    if (!read) {
        return false;
    }
    const record_key key = record_key_prefix(cell_key_of_column(at));
    in->scratch.size = 0;
    earthworks_pack(&works, &in->scratch);
    if (in->scratch.size > 0) {
        ledger_put(&in->book, DISK_GROUND, key, buffer_slice(&in->scratch));
        ledger_count(&in->book, cell_key_of_column(at),
                     (diff_counts){1, (int64_t)(key.size + in->scratch.size + DISK_CHECKSUM_BYTES), 0});
    }
    return importer_claim(in, DISK_GROUND, record_key_slice(&key), why);
}

/* World-wide values */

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
