/* Numbers of 32 bits in as few bytes as they need: 7 bits a byte, the lowest first, and the top bit set for "more". */
#ifndef WIRE_VARINT_H
#define WIRE_VARINT_H

#include "support/bytes.h"

#define VARINT_MAX_BYTES 5
#define VARINT_BITS 7
#define VARINT_MORE 0x80u

/* 0, -1, 1, -2 become 0, 1, 2, 3. */
static inline uint32_t varint_zigzag(uint32_t residual) {
    return (residual << 1) ^ (0u - (residual >> 31));
}

static inline uint32_t varint_unzigzag(uint32_t code) {
    return (code >> 1) ^ (0u - (code & 1));
}

/* Returns the end of what it wrote. */
static inline uint8_t *varint_write(uint8_t *out, uint32_t code) {
    for (; code >= VARINT_MORE; code >>= VARINT_BITS) {
        *out++ = (uint8_t)(code | VARINT_MORE);
    }
    *out++ = (uint8_t)code;
    return out;
}

static inline bool varint_read(slice *in, uint32_t *code_out) {
    uint64_t code = 0;
    for (size_t i = 0; i < VARINT_MAX_BYTES && i < in->size; i++) {
        code |= (uint64_t)(in->data[i] & ~VARINT_MORE) << (VARINT_BITS * i);
        if ((in->data[i] & VARINT_MORE) == 0) {
            *in = (slice){in->data + i + 1, in->size - i - 1};
            *code_out = (uint32_t)code;
            return code <= UINT32_MAX;
        }
    }
    return false;
}

#endif
