#include "ids.h"

#include <assert.h>
#include <string.h>
#include <xxhash.h>

#include "access/hmac.h"

#define SLOT_BITS 14
#define AXIS_BITS 24
#define AXIS_BIAS (1 << (AXIS_BITS - 1))
#define HASH_BITS 60
#define COUNTER_BITS 48
#define ALLOCATOR_BITS 13

/* The three bits above a hash. */
#define TAG_PLACED UINT64_C(4)
#define TAG_PLAYER UINT64_C(5)
#define TAG_BUILT UINT64_C(6)

static uint64_t low_bits(uint64_t value, int count) {
    return value & ((UINT64_C(1) << count) - 1);
}

id_source id_source_of(terrane_id id) {
    const uint64_t tag = id >> HASH_BITS;
    if (tag < TAG_PLACED) {
        return ID_GENERATED;
    }
    if (tag >= TAG_BUILT) {
        return ID_BUILT;
    }
    return tag == TAG_PLACED ? ID_PLACED : ID_PLAYER;
}

static uint64_t pack_axis(int32_t cell) {
    assert(-AXIS_BIAS <= cell && cell < AXIS_BIAS);
    return (uint64_t)((int64_t)cell + AXIS_BIAS);
}

static int32_t unpack_axis(uint64_t bits) {
    return (int32_t)low_bits(bits, AXIS_BITS) - AXIS_BIAS;
}

terrane_id id_generated(terrane_column column, uint32_t slot) {
    assert(slot < ID_SLOTS);
    return pack_axis(column.x) << (AXIS_BITS + SLOT_BITS) | pack_axis(column.z) << SLOT_BITS | slot;
}

terrane_column id_column(terrane_id generated) {
    return (terrane_column){unpack_axis(generated >> (AXIS_BITS + SLOT_BITS)), unpack_axis(generated >> SLOT_BITS)};
}

uint32_t id_slot(terrane_id generated) {
    return (uint32_t)low_bits(generated, SLOT_BITS);
}

terrane_id id_placed(const char *name) {
    return TAG_PLACED << HASH_BITS | low_bits(XXH64(name, strlen(name), 0), HASH_BITS);
}

/* Players may choose their names, and a name with the XXH64 of another's takes a second to find. */
terrane_id id_player(const char *account) {
    static const uint8_t purpose[] = "player";
    const hmac_key key = hmac_prepare((slice){purpose, sizeof purpose - 1});
    uint8_t digest[HMAC_BYTES];
    hmac_of(&key, &(slice){(const uint8_t *)account, strlen(account)}, 1, digest);
    return TAG_PLAYER << HASH_BITS | low_bits(bytes_read_big(digest, sizeof(uint64_t)), HASH_BITS);
}

terrane_id id_built(uint32_t allocator, uint64_t counter) {
    assert(allocator >> ALLOCATOR_BITS == 0 && counter >> COUNTER_BITS == 0);
    return TAG_BUILT << HASH_BITS | (uint64_t)allocator << COUNTER_BITS | counter;
}

uint64_t id_counter(terrane_id built) {
    return low_bits(built, COUNTER_BITS);
}
