/* The elements of a message, read in order, and the few compound ones that several messages share. */
#ifndef WIRE_FIELDS_H
#define WIRE_FIELDS_H

#include "terrane/tile.h"
#include "wire/pack.h"

#define FIELDS_EDGE_UNITS (TERRANE_WORLD_EDGE_M * TERRANE_UNITS_PER_M)

/* A missing or malformed element clears `ok` for good and reads as a harmless value, so that a decoder reads as the
 * list of its fields and checks once at the end. */
typedef struct {
    const msgpack_object *array;
    size_t next;
    bool ok;
} field_reader;

field_reader fields_of(const msgpack_object *array); /* Not ok unless it is an array. Accepts NULL. */
size_t fields_left(const field_reader *in);
bool fields_check(field_reader *in, bool condition); /* Clears `ok` unless it holds. Returns `ok`. */
bool fields_skip_absent(field_reader *in);           /* True at the end, and true, passing it, at a nil. */

const msgpack_object *fields_next(field_reader *in); /* NULL at the end. */
bool fields_flag(field_reader *in);
int64_t fields_integer(field_reader *in, int64_t min, int64_t max);
uint16_t fields_uint16(field_reader *in);
slice fields_binary(field_reader *in);
terrane_value fields_value(field_reader *in);                         /* The caller frees it. */
char *fields_text(field_reader *in, size_t max_bytes);                /* The caller frees it. NULL on failure. */
terrane_position fields_position(field_reader *in);                   /* Three elements: x, y and z in units. */
terrane_int3 fields_int3(field_reader *in, int64_t min, int64_t max); /* Three elements. */
terrane_column fields_column(field_reader *in);                       /* Two elements. */
terrane_tile fields_tile(field_reader *in);                           /* Three elements: level, x and z. */
buffer fields_compressed(field_reader *in, size_t max_bytes);         /* Two elements: the size, and a zstd frame. */

char *unpack_text_copy(const msgpack_object *item, size_t max_bytes); /* NULL unless it is sound text that fits. */

void pack_position(buffer *out, terrane_position position);
void pack_int3(buffer *out, terrane_int3 vector);
void pack_column(buffer *out, terrane_column column);
void pack_tile(buffer *out, terrane_tile tile);
void pack_compressed(buffer *out, slice data);

/* Starts a message: an array of its type and `field_count` more elements. */
void pack_message(buffer *out, int type, size_t field_count);

#endif
