/* MessagePack through msgpack-c, for messages and stored records alike, with bounds on what is read. */
#ifndef WIRE_PACK_H
#define WIRE_PACK_H

#include <msgpack.h>

#include "support/bytes.h"
#include "terrane/value.h"

/* Each appends the shortest encoding. */
void pack_nil(buffer *out);
void pack_flag(buffer *out, bool flag);
void pack_integer(buffer *out, int64_t integer);
void pack_text(buffer *out, const char *text);
void pack_binary(buffer *out, slice data);
void pack_array(buffer *out, size_t count);
void pack_map(buffer *out, size_t pair_count);
void pack_value(buffer *out, terrane_value value);
void pack_unpacked(buffer *out, const msgpack_object *item);

/* The size that pack_value would append. */
size_t pack_value_size(terrane_value value);

/* Whether a value from outside keeps the rules of terrane/value.h: depth, finite numbers, UTF-8, unique text keys. */
bool value_is_sound(terrane_value value);

#define UNPACK_MAX_DEPTH (TERRANE_MAX_VALUE_DEPTH + 8) /* A value, and the message or record around it. */

/* Holds the memory of what was last unpacked. All zero is ready for use. */
typedef struct {
    msgpack_zone *zone;
} unpacker;

/* Reads exactly one item that fills `data`. Depth, and counts that the bytes cannot hold, are refused before anything
 * is allocated. The result points into `data` and lasts until the next call. */
bool unpack(unpacker *reader, slice data, msgpack_object *root_out);
void unpacker_free(unpacker *reader);

/* Takes the first of several items off the front of `rest`, or all of it if that item is not whole. */
slice unpack_split(slice *rest);

/* Each returns false for NULL, another type, or a value out of range. */
bool unpack_flag(const msgpack_object *item, bool *flag_out);
bool unpack_integer(const msgpack_object *item, int64_t min, int64_t max, int64_t *integer_out);
bool unpack_text(const msgpack_object *item, char *text_out, size_t capacity); /* Sound text that fits with its NUL. */
bool unpack_binary(const msgpack_object *item, slice *data_out);
bool unpack_exactly(const msgpack_object *item, uint8_t *copy_out, size_t size); /* A bin of that size. */
bool unpack_value(const msgpack_object *item, terrane_value *copy_out); /* Sound; free with terrane_value_free. */

/* NULL if `item` is NULL, is of another type, or has no such element. */
const msgpack_object *unpack_at(const msgpack_object *array, size_t index);
const msgpack_object *unpack_key(const msgpack_object *map, const char *key);

#endif
