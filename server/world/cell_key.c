#include "cell_key.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Biased coordinates are never negative, so their bytes sort as they do. */
#define COLUMN_BIAS (1 << 23)
#define REGION_BIAS (COLUMN_BIAS / TERRANE_REGION_CELLS)
#define REGION_BITS 20
#define REGION_KEY_BYTES 5
#define COLUMN_KEY_BYTES 6

#define DISTRICT_BIT (UINT64_C(1) << 48)
#define ACCOUNT_BIT (UINT64_C(1) << 63)

static uint64_t region_number(int32_t x, int32_t z) {
    return (uint64_t)(x + REGION_BIAS) << REGION_BITS | (uint64_t)(z + REGION_BIAS);
}

/* Region x, region z, then the column in its region: one region is one range of keys. */
cell_key cell_key_of_column(terrane_column column) {
    const uint64_t x = (uint64_t)column.x + COLUMN_BIAS, z = (uint64_t)column.z + COLUMN_BIAS;
    assert(x >> 24 == 0 && z >> 24 == 0);
    return (x >> 4) << 28 | (z >> 4) << 8 | (x & 15) << 4 | (z & 15);
}

cell_key cell_key_of_district(int32_t x, int32_t z) {
    return DISTRICT_BIT | cell_key_of_column((terrane_column){x * DISTRICT_CELLS, z * DISTRICT_CELLS});
}

cell_key cell_key_of_account(terrane_id player_id) {
    return ACCOUNT_BIT | player_id;
}

cell_key cell_key_for(const kind *of, terrane_position position) {
    if (of->route == NULL) {
        return cell_key_of_column(terrane_position_column(position));
    }
    return cell_key_of_district((int32_t)terrane_floor_div(position.cell.x, DISTRICT_CELLS),
                                (int32_t)terrane_floor_div(position.cell.z, DISTRICT_CELLS));
}

cell_layer cell_key_layer(cell_key key) {
    if (key & ACCOUNT_BIT) {
        return CELL_ACCOUNT;
    }
    return key & DISTRICT_BIT ? CELL_DISTRICT : CELL_COLUMN;
}

terrane_column cell_key_corner(cell_key key) {
    if (cell_key_layer(key) == CELL_ACCOUNT) {
        return (terrane_column){0, 0};
    }
    const uint64_t region_mask = (1U << REGION_BITS) - 1;
    const uint64_t x = (key >> 28 & region_mask) << 4 | (key >> 4 & 15), z = (key >> 8 & region_mask) << 4 | (key & 15);
    return (terrane_column){(int32_t)x - COLUMN_BIAS, (int32_t)z - COLUMN_BIAS};
}

void cell_key_describe(cell_key key, char *text_out, size_t capacity) {
    const terrane_column corner = cell_key_corner(key);
    switch (cell_key_layer(key)) {
    case CELL_COLUMN:
        snprintf(text_out, capacity, "cell %d %d", corner.x, corner.z);
        break;
    case CELL_DISTRICT:
        snprintf(text_out, capacity, "district %d %d", corner.x / DISTRICT_CELLS, corner.z / DISTRICT_CELLS);
        break;
    case CELL_ACCOUNT:
        snprintf(text_out, capacity, "player %" PRIu64, key & ~ACCOUNT_BIT);
        break;
    }
}

disk_table cell_key_table(cell_key key) {
    static const disk_table tables[] = {
        [CELL_COLUMN] = DISK_DIFFS, [CELL_DISTRICT] = DISK_TRAVELLERS, [CELL_ACCOUNT] = DISK_PLAYERS};
    return tables[cell_key_layer(key)];
}

static void append(record_key *key, uint64_t number, size_t size) {
    bytes_write_big(key->bytes + key->size, number, size);
    key->size += size;
}

record_key record_key_prefix(cell_key key) {
    if (cell_key_layer(key) == CELL_ACCOUNT) {
        return record_key_of_number(key & ~ACCOUNT_BIT);
    }
    record_key prefix = {0};
    append(&prefix, key & ~DISTRICT_BIT, COLUMN_KEY_BYTES);
    return prefix;
}

record_key record_key_of(cell_key key, terrane_id id) {
    record_key whole = record_key_prefix(key);
    if (key != cell_key_of_account(id)) {
        append(&whole, id, sizeof id);
    }
    return whole;
}

record_key record_key_of_text(const char *text) {
    record_key key = {.size = strlen(text)};
    assert(key.size <= sizeof key.bytes);
    memcpy(key.bytes, text, key.size);
    return key;
}

record_key record_key_of_number(uint64_t number) {
    record_key key = {0};
    append(&key, number, sizeof number);
    return key;
}

record_key record_key_of_pair(uint64_t first, uint64_t second) {
    record_key key = record_key_of_number(first);
    append(&key, second, sizeof second);
    return key;
}

slice record_key_slice(const record_key *key) {
    return (slice){key->bytes, key->size};
}

bool record_key_read(disk_table table, slice key, cell_key *owner_out, terrane_id *id_out) {
    if (key.size < sizeof(terrane_id)) {
        return false;
    }
    *id_out = bytes_read_big(key.data + key.size - sizeof(terrane_id), sizeof(terrane_id));
    *owner_out = table == DISK_PLAYERS ? cell_key_of_account(bytes_read_big(key.data, sizeof(terrane_id)))
                                       : record_key_read_column(key) | (table == DISK_TRAVELLERS ? DISTRICT_BIT : 0);
    const record_key expected = record_key_of(*owner_out, *id_out);
    return cell_key_table(*owner_out) == table && slice_equal(key, record_key_slice(&expected));
}

cell_key record_key_read_column(slice key) {
    return key.size >= COLUMN_KEY_BYTES ? bytes_read_big(key.data, COLUMN_KEY_BYTES) : CELL_NONE;
}

terrane_column column_region(terrane_column column) {
    return (terrane_column){(int32_t)terrane_floor_div(column.x, TERRANE_REGION_CELLS),
                            (int32_t)terrane_floor_div(column.z, TERRANE_REGION_CELLS)};
}

static int32_t clamp_region(int32_t coordinate) {
    if (coordinate < -REGION_BIAS) {
        return -REGION_BIAS;
    }
    return coordinate < REGION_BIAS ? coordinate : REGION_BIAS - 1;
}

record_key region_key_of(int32_t x, int32_t z) {
    record_key key = {0};
    append(&key, region_number(clamp_region(x), clamp_region(z)), REGION_KEY_BYTES);
    return key;
}

bool region_key_read(slice key, int32_t *x_out, int32_t *z_out) {
    if (key.size != REGION_KEY_BYTES) {
        return false;
    }
    const uint64_t number = bytes_read_big(key.data, key.size);
    *x_out = (int32_t)(number >> REGION_BITS) - REGION_BIAS;
    *z_out = (int32_t)(number & ((1U << REGION_BITS) - 1)) - REGION_BIAS;
    return true;
}
