/* The objects that a world's author put down by name: an index that is mapped, and read where it lies. */
#ifndef PLACED_H
#define PLACED_H

#include "content.h"
#include "terrain.h"

/* The index is these parts in turn, in this machine's byte order:
 *   the header;
 *   for each object, its name and a NUL, and if it has props their size (4 bytes) and [index, value, ...] packed;
 *   from `rows_at`, the rows, by column or district and then by id;
 *   the entries for indexed props, in order;
 *   the numbers of the rows (4 bytes each), by id. */
#define PLACED_FORMAT 1

typedef struct {
    uint64_t checksum; /* Of all that follows it. */
    uint64_t format;
    uint64_t sources; /* A hash of the files that it was made from. */
    uint64_t meaning; /* A hash of the objects, whatever their order. */
    uint64_t rows_at, row_count, entry_count;
    int64_t collider_reach_units;
} placed_header;

typedef struct {
    terrane_id id;
    terrane_vector units;
    uint16_t kind_index, yaw, scale;
    uint8_t on_ground; /* Its height is found when it is asked for. */
    uint8_t has_props;
    uint64_t group;
    uint64_t name_at;
} placed_row;

/* An indexed prop that a placed object starts with, in place of the initial value. */
typedef struct {
    uint64_t key;
    terrane_id id;
} placed_entry;

typedef struct {
    slice bytes; /* A mapping. */
    const kind *kinds;
    bool is_saved;
} placed_set;

static inline const placed_header *placed_get_header(const placed_set *set) {
    return (const placed_header *)set->bytes.data;
}

uint64_t placed_group(const kind *of, terrane_position position); /* Its column, or for a traveller its district. */
uint64_t placed_entry_key(const char *prop_name, terrane_value value);

/* Without travellers. `wants` may be NULL, for every kind. */
bool placed_in_column(const placed_set *set, const terrain *land, terrane_column column, bool (*wants)(const kind *of),
                      base_object_list *out, problem *why);
bool placed_in_district(const placed_set *set, const terrain *land, int32_t x, int32_t z, base_object_list *out,
                        problem *why); /* Only travellers. */

/* Leaves `object_out` alone if there is none. */
bool placed_find(const placed_set *set, const terrain *land, terrane_id id, base_object *object_out, problem *why);
const char *placed_find_name(const placed_set *set, terrane_id id); /* Or NULL. It needs no kinds. */

void placed_with_prop(const placed_set *set, const char *name, terrane_value value, id_list *out);

/* Whether one that is no traveller stands within a horizontal distance. */
bool placed_near(const placed_set *set, int64_t x_units, int64_t z_units, int64_t radius_units);

/* placed_file.c: the index as a file in a data folder */

uint64_t placed_checksum(slice bytes);
bool placed_open(placed_set *set, const char *data_folder); /* False, leaving it empty, if it is missing or damaged. */
bool placed_save(placed_set *set, const char *data_folder, problem *why);
void placed_close(placed_set *set); /* All zero is closed. */

#endif
