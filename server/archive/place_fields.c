/* The fields by which a line says where its record is stored. */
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

bool place_read_pair(const json_t *pair, const char *name, int64_t limit, terrane_column *out, problem *why) {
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
        read = place_read_pair(column, "cell", MAX_CELL + 1, &at, why);
        *key_out = cell_key_of_column(at);
    } else if (district != NULL) {
        read = place_read_pair(district, "district", MAX_CELL / DISTRICT_CELLS + 1, &at, why);
        *key_out = cell_key_of_district(at.x, at.z);
    } else if (holder != NULL) {
        read = json_to_integer(holder, "holder", 1, INT64_MAX, &id, why) &&
               (id_source_of((terrane_id)id) == ID_PLAYER || problem_set(why, "'holder' must be a player's id"));
        *key_out = cell_key_of_account((terrane_id)id);
    }
    json_object_del(line, column != NULL ? "cell" : district != NULL ? "district" : "holder");
    return read;
}
