#include "batch.h"

#include <assert.h>

#include "wire/pack.h"

/* A write is this header, its key and its value. Sizes are big-endian. */
enum { VERB_AT = 0, TABLE_AT = 1, KEY_SIZE_AT = 2, VALUE_SIZE_AT = 4, HEADER_BYTES = 8 };
enum { KEY_SIZE_BYTES = VALUE_SIZE_AT - KEY_SIZE_AT, VALUE_SIZE_BYTES = HEADER_BYTES - VALUE_SIZE_AT };

static void append_write(buffer *batch, batch_verb verb, disk_table table, slice key, slice value) {
    assert(table < DISK_TABLE_COUNT);
    assert(0 < key.size && key.size <= DISK_MAX_KEY_BYTES && value.size <= UINT32_MAX);
    uint8_t *header = buffer_extend(batch, HEADER_BYTES);
    header[VERB_AT] = (uint8_t)verb;
    header[TABLE_AT] = (uint8_t)table;
    bytes_write_big(header + KEY_SIZE_AT, key.size, KEY_SIZE_BYTES);
    bytes_write_big(header + VALUE_SIZE_AT, value.size, VALUE_SIZE_BYTES);
    buffer_append(batch, key.data, key.size);
    if (value.size > 0) {
        buffer_append(batch, value.data, value.size);
    }
}

void batch_put(buffer *batch, disk_table table, slice key, slice value) {
    append_write(batch, BATCH_PUT, table, key, value);
}

void batch_delete(buffer *batch, disk_table table, slice key) {
    append_write(batch, BATCH_DELETE, table, key, (slice){0});
}

static void pack_counts(buffer *out, const int64_t *counts, size_t count) {
    pack_array(out, count);
    for (size_t i = 0; i < count; i++) {
        pack_integer(out, counts[i]);
    }
}

void batch_add(buffer *batch, disk_table table, slice key, const int64_t *amounts, size_t count) {
    assert(count <= BATCH_MAX_COUNTS);
    buffer value = {0};
    pack_counts(&value, amounts, count);
    append_write(batch, BATCH_ADD, table, key, buffer_slice(&value));
    buffer_free(&value);
}

bool batch_is_sound(slice batch) {
    while (batch.size >= HEADER_BYTES && batch.data[VERB_AT] <= BATCH_ADD && batch.data[TABLE_AT] < DISK_TABLE_COUNT) {
        const size_t key_size = (size_t)bytes_read_big(batch.data + KEY_SIZE_AT, KEY_SIZE_BYTES);
        const size_t size =
            HEADER_BYTES + key_size + (size_t)bytes_read_big(batch.data + VALUE_SIZE_AT, VALUE_SIZE_BYTES);
        if (key_size == 0 || key_size > DISK_MAX_KEY_BYTES || size > batch.size) {
            return false;
        }
        batch = (slice){batch.data + size, batch.size - size};
    }
    return batch.size == 0;
}

bool batch_next(slice *rest, batch_write *write_out) {
    if (rest->size == 0) {
        return false;
    }
    const uint8_t *header = rest->data;
    assert(rest->size >= HEADER_BYTES && header[VERB_AT] <= BATCH_ADD && header[TABLE_AT] < DISK_TABLE_COUNT);
    const size_t key_size = (size_t)bytes_read_big(header + KEY_SIZE_AT, KEY_SIZE_BYTES);
    const size_t value_size = (size_t)bytes_read_big(header + VALUE_SIZE_AT, VALUE_SIZE_BYTES);
    const size_t write_size = HEADER_BYTES + key_size + value_size;
    assert(write_size <= rest->size);
    *write_out = (batch_write){
        .verb = (batch_verb)header[VERB_AT],
        .table = (disk_table)header[TABLE_AT],
        .key = {header + HEADER_BYTES, key_size},
        .value = {header + HEADER_BYTES + key_size, value_size},
    };
    *rest = (slice){rest->data + write_size, rest->size - write_size};
    return true;
}

/* Counts beyond the end of a shorter record are 0, so that a later version can append one. */
typedef struct {
    int64_t counts[BATCH_MAX_COUNTS];
    size_t count;
} tally;

static bool tally_add(tally *sum, unpacker *reader, slice record) {
    msgpack_object root;
    if (!unpack(reader, record, &root) || root.type != MSGPACK_OBJECT_ARRAY || root.via.array.size > BATCH_MAX_COUNTS) {
        return false;
    }
    for (size_t i = 0; i < root.via.array.size; i++) {
        int64_t amount;
        if (!unpack_integer(unpack_at(&root, i), INT64_MIN, INT64_MAX, &amount) ||
            __builtin_add_overflow(sum->counts[i], amount, &sum->counts[i])) {
            return false;
        }
    }
    sum->count = root.via.array.size > sum->count ? root.via.array.size : sum->count;
    return true;
}

static bool tally_is_zero(const tally *sum) {
    for (size_t i = 0; i < sum->count; i++) {
        if (sum->counts[i] != 0) {
            return false;
        }
    }
    return true;
}

bool batch_sum(slice stored, slice amounts, buffer *sum_out) {
    tally sum = {0};
    unpacker reader = {0};
    const bool sound = (stored.size == 0 || tally_add(&sum, &reader, stored)) && tally_add(&sum, &reader, amounts);
    unpacker_free(&reader);
    sum_out->size = 0;
    if (sound && !tally_is_zero(&sum)) {
        pack_counts(sum_out, sum.counts, sum.count);
    }
    return sound;
}
