/* How far rules moved the ground of a column, as a line. */
#include <math.h>

#include "lines.h"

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
                place_read_pair(column, "cell", MAX_CELL + 1, &at, why) &&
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
