#include "wire/snapshot.h"

#include <assert.h>
#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "wire/message_parts.h"

/* A record, from its lowest bit. The height is there only off the ground. */
enum {
    OFF_GROUND = 1,
    X_SHIFT = 1,
    Z_SHIFT = 15,
    YAW_SHIFT = 29,
    Y_SHIFT = 35,
    OFFSET_BITS = 14,
    YAW_BITS = 6,
    Y_BITS = 8 * SNAPSHOT_HEIGHT_BYTES,
};

#define STEP_UNITS (TERRANE_UNITS_PER_M / 128)
#define YAW_STEP (1u << (16 - YAW_BITS))
#define SLOTS_PER_MASK_BYTE 7
#define MASK_MORE 0x80u
#define MASK_MAX_BYTES ((WIRE_MAX_SLOTS + SLOTS_PER_MASK_BYTE - 1) / SLOTS_PER_MASK_BYTE)
#define COLUMN_REACH 7 /* From the player's, each way. */
#define COLUMN_BIAS 8
#define MSGPACK_BIN_16 0xc5 /* Always this form, so that the size can be filled in last. */

static uint64_t low_bits(uint64_t value, unsigned count) {
    return value & ((UINT64_C(1) << count) - 1);
}

static unsigned record_bits(snapshot_record record) {
    return record & OFF_GROUND ? Y_SHIFT + Y_BITS : Y_SHIFT;
}

bool snapshot_record_has_height(snapshot_record record) {
    return record & OFF_GROUND;
}

snapshot_record snapshot_record_encode(terrane_body body, bool on_ground) {
    const snapshot_record record = (uint64_t)(body.position.offset.x / STEP_UNITS) << X_SHIFT |
                                   (uint64_t)(body.position.offset.z / STEP_UNITS) << Z_SHIFT |
                                   low_bits((body.yaw + YAW_STEP / 2) / YAW_STEP, YAW_BITS) << YAW_SHIFT;
    if (on_ground) {
        return record;
    }
    const int64_t y_steps = terrane_floor_div(terrane_position_units(body.position).y, STEP_UNITS);
    return record | OFF_GROUND | low_bits((uint64_t)y_steps, Y_BITS) << Y_SHIFT;
}

/* Of the heights with these low bits, one in every 131 km, the one nearest to where the mover was. */
static int64_t nearest_height_units(uint64_t y_bits, int64_t last_y_units) {
    const int64_t lowest_steps = terrane_floor_div(last_y_units, STEP_UNITS) - (INT64_C(1) << (Y_BITS - 1));
    const int64_t units = (lowest_steps + (int64_t)low_bits(y_bits - (uint64_t)lowest_steps, Y_BITS)) * STEP_UNITS;
    return -FIELDS_EDGE_UNITS <= units && units <= FIELDS_EDGE_UNITS ? units : last_y_units;
}

terrane_body snapshot_record_decode(snapshot_record record, terrane_column column, const terrane_ground *ground,
                                    int64_t last_y_units) {
    terrane_vector units = {
        .x = column.x * TERRANE_CELL_UNITS + (int64_t)low_bits(record >> X_SHIFT, OFFSET_BITS) * STEP_UNITS,
        .y = last_y_units,
        .z = column.z * TERRANE_CELL_UNITS + (int64_t)low_bits(record >> Z_SHIFT, OFFSET_BITS) * STEP_UNITS,
    };
    if (record & OFF_GROUND) {
        units.y = nearest_height_units(record >> Y_SHIFT, last_y_units);
    } else if (ground != NULL) {
        units.y = terrane_ground_height(ground, terrane_position_from_units(units));
    }
    return (terrane_body){.position = terrane_position_from_units(units),
                          .yaw = (uint16_t)(low_bits(record >> YAW_SHIFT, YAW_BITS) * YAW_STEP)};
}

snapshot_writer snapshot_begin(buffer *out, const wire_own_state *state) {
    const size_t limit = out->size + WIRE_MAX_SNAPSHOT_BYTES;
    pack_message(out, WIRE_SNAPSHOT, OWN_STATE_FIELDS + 1);
    own_state_encode(out, state);
    const uint8_t binary_header[] = {MSGPACK_BIN_16, 0, 0};
    buffer_append(out, binary_header, sizeof binary_header);
    return (snapshot_writer){
        .out = out, .movers_at = out->size, .limit = limit, .centre = terrane_position_column(state->body.position)};
}

static size_t mask_size(uint16_t highest_slot) {
    return (size_t)highest_slot / SLOTS_PER_MASK_BYTE + 1;
}

static size_t count_fitting(const snapshot_mover *movers, size_t count, size_t room) {
    size_t fitting = 0;
    for (size_t bits = 0; fitting < count; fitting++) {
        bits += record_bits(movers[fitting].record);
        if (1 + mask_size(movers[fitting].slot) + (bits + 7) / 8 > room) {
            break;
        }
    }
    return fitting;
}

static uint8_t *write_mask(uint8_t *out, const snapshot_mover *movers, size_t count) {
    const size_t size = mask_size(movers[count - 1].slot);
    memset(out, MASK_MORE, size - 1);
    out[size - 1] = 0;
    for (size_t i = 0; i < count; i++) {
        assert(i == 0 || movers[i - 1].slot < movers[i].slot);
        out[movers[i].slot / SLOTS_PER_MASK_BYTE] |= (uint8_t)(1u << movers[i].slot % SLOTS_PER_MASK_BYTE);
    }
    return out + size;
}

typedef struct {
    uint8_t *out; /* With room for a whole word, which each write stores. */
    uint64_t bits;
    unsigned count; /* Below 8 between calls. */
} bit_writer;

static void write_bits(bit_writer *writer, uint64_t bits, unsigned count) {
    writer->bits |= bits << writer->count;
    writer->count += count;
    const uint64_t word = htole64(writer->bits);
    memcpy(writer->out, &word, sizeof word);
    writer->out += writer->count / 8;
    writer->bits >>= writer->count / 8 * 8;
    writer->count %= 8;
}

void snapshot_pack(buffer *out, const snapshot_mover *movers, size_t count) {
    assert(movers[count - 1].slot < WIRE_MAX_SLOTS);
    uint8_t *start = buffer_extend(out, mask_size(movers[count - 1].slot) + (count + 1) * sizeof(uint64_t));
    bit_writer writer = {.out = write_mask(start, movers, count)};
    for (size_t i = 0; i < count; i++) {
        write_bits(&writer, low_bits(movers[i].record, Y_SHIFT), Y_SHIFT);
        if (movers[i].record & OFF_GROUND) {
            write_bits(&writer, movers[i].record >> Y_SHIFT, Y_BITS);
        }
    }
    out->size = (size_t)(writer.out - out->data) + (writer.count > 0);
}

/* False for a column that cannot be named. */
static bool begin_cell(snapshot_writer *writer, terrane_column column) {
    const int32_t east = column.x - writer->centre.x, south = column.z - writer->centre.z;
    if (abs(east) > COLUMN_REACH || abs(south) > COLUMN_REACH) {
        return false;
    }
    *buffer_extend(writer->out, 1) = (uint8_t)((east + COLUMN_BIAS) | (south + COLUMN_BIAS) << 4);
    return true;
}

size_t snapshot_add_cell(snapshot_writer *writer, terrane_column column, const snapshot_mover *movers, size_t count) {
    const size_t fitting = count_fitting(movers, count, writer->limit - writer->out->size);
    if (fitting == 0 || !begin_cell(writer, column)) {
        return 0;
    }
    snapshot_pack(writer->out, movers, fitting);
    return fitting;
}

bool snapshot_add_packed(snapshot_writer *writer, terrane_column column, slice packed) {
    if (writer->out->size + 1 + packed.size > writer->limit || !begin_cell(writer, column)) {
        return false;
    }
    buffer_append(writer->out, packed.data, packed.size);
    return true;
}

void snapshot_finish(snapshot_writer *writer) {
    bytes_write_big(writer->out->data + writer->movers_at - 2, writer->out->size - writer->movers_at, 2);
}

typedef struct {
    slice data;
    size_t at_bit;
} bit_reader;

static bool read_bits(bit_reader *reader, unsigned count, uint64_t *bits_out) {
    const size_t first = reader->at_bit / 8, end = (reader->at_bit + count + 7) / 8;
    if (end > reader->data.size) {
        return false;
    }
    uint64_t bits = 0;
    if (first + sizeof bits <= reader->data.size) {
        memcpy(&bits, reader->data.data + first, sizeof bits); /* One load, which the other size is not. */
    } else {
        memcpy(&bits, reader->data.data + first, end - first);
    }
    *bits_out = low_bits(le64toh(bits) >> reader->at_bit % 8, count);
    reader->at_bit += count;
    return true;
}

static bool read_record(bit_reader *reader, snapshot_record *record_out) {
    uint64_t record = 0, height = 0;
    if (!read_bits(reader, Y_SHIFT, &record) || ((record & OFF_GROUND) && !read_bits(reader, Y_BITS, &height))) {
        return false;
    }
    *record_out = record | height << Y_SHIFT;
    return true;
}

static bool read_mask(bit_reader *reader, slice *mask_out) {
    *mask_out = (slice){reader->data.data + reader->at_bit / 8, 0};
    for (uint64_t byte = MASK_MORE; byte & MASK_MORE; mask_out->size++) {
        if (mask_out->size == MASK_MAX_BYTES || !read_bits(reader, 8, &byte)) {
            return false;
        }
    }
    return true;
}

static bool read_cell(bit_reader *reader, terrane_column centre, snapshot_visitor *visit, void *context) {
    uint64_t east = 0, south = 0;
    slice mask;
    if (!read_bits(reader, 4, &east) || !read_bits(reader, 4, &south) || !read_mask(reader, &mask)) {
        return false;
    }
    const terrane_column column = {centre.x + (int32_t)east - COLUMN_BIAS, centre.z + (int32_t)south - COLUMN_BIAS};
    for (size_t slot = 0; slot < mask.size * SLOTS_PER_MASK_BYTE; slot++) {
        if ((mask.data[slot / SLOTS_PER_MASK_BYTE] >> slot % SLOTS_PER_MASK_BYTE & 1) == 0) {
            continue;
        }
        snapshot_mover mover = {.slot = (uint16_t)slot};
        if (slot >= WIRE_MAX_SLOTS || !read_record(reader, &mover.record)) {
            return false;
        }
        if (visit != NULL) {
            visit(context, column, mover);
        }
    }
    reader->at_bit = (reader->at_bit + 7) / 8 * 8;
    return true;
}

bool snapshot_read(const wire_snapshot *snapshot, snapshot_visitor *visit, void *context) {
    const terrane_column centre = terrane_position_column(snapshot->state.body.position);
    bit_reader reader = {.data = snapshot->movers};
    while (reader.at_bit / 8 < reader.data.size) {
        if (!read_cell(&reader, centre, visit, context)) {
            return false;
        }
    }
    return true;
}
