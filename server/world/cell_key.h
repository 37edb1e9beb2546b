/* Names the group of records that an object is stored and loaded with, and makes the keys of those records. */
#ifndef CELL_KEY_H
#define CELL_KEY_H

#include "content.h"
#include "disk.h"

/* Most objects are kept by column. Travellers are kept by district, and each player with what it carries. */
typedef enum { CELL_COLUMN, CELL_DISTRICT, CELL_ACCOUNT } cell_layer;

typedef uint64_t cell_key;
#define CELL_NONE 0

cell_key cell_key_of_column(terrane_column column);
cell_key cell_key_of_district(int32_t x, int32_t z);
cell_key cell_key_of_account(terrane_id player_id);
cell_key cell_key_for(const kind *of, terrane_position position); /* Where anything but a player is kept. */

cell_layer cell_key_layer(cell_key key);
terrane_column cell_key_corner(cell_key key); /* The column itself, or a district's first. */
void cell_key_describe(cell_key key, char *text_out, size_t capacity);

typedef struct {
    uint8_t bytes[24];
    size_t size;
} record_key;

disk_table cell_key_table(cell_key key);
record_key record_key_prefix(cell_key key); /* What the keys of all its records start with. */
record_key record_key_of(cell_key key, terrane_id id);
record_key record_key_of_text(const char *text); /* A short one, as meta records have. */
record_key record_key_of_number(uint64_t number);
record_key record_key_of_pair(uint64_t first, uint64_t second);
slice record_key_slice(const record_key *key);

bool record_key_read(disk_table table, slice key, cell_key *owner_out, terrane_id *id_out); /* False if malformed. */
cell_key record_key_read_column(slice key); /* From a key that starts with one. */

terrane_column column_region(terrane_column column);
record_key region_key_of(int32_t x, int32_t z);
bool region_key_read(slice key, int32_t *x_out, int32_t *z_out);

#endif
