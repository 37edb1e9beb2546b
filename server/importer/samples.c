#include "samples.h"

#include <string.h>

static int64_t value_count(sample_type type) {
    return INT64_C(1) << 8 * type.bytes;
}

double sample_lowest(sample_type type) {
    return type.kind == SAMPLE_SIGNED ? (double)value_count(type) / -2 : 0;
}

double sample_highest(sample_type type) {
    return type.kind == SAMPLE_FLOAT ? 1 : sample_lowest(type) + (double)value_count(type) - 1;
}

static double float_from_bits(uint64_t bits, size_t bytes) {
    if (bytes == sizeof(float)) {
        float narrow;
        memcpy(&narrow, &(uint32_t){(uint32_t)bits}, sizeof narrow);
        return narrow;
    }
    double wide;
    memcpy(&wide, &bits, sizeof wide);
    return wide;
}

void samples_decode(sample_type type, const uint8_t *bytes, size_t count, double *values_out) {
    const int64_t sign_bit = type.kind == SAMPLE_SIGNED ? value_count(type) / 2 : 0;
    for (size_t i = 0; i < count; i++, bytes += type.bytes) {
        uint64_t bits = 0;
        for (size_t byte = 0; byte < type.bytes; byte++) {
            bits = bits << 8 | bytes[type.big_endian ? byte : type.bytes - 1 - byte];
        }
        values_out[i] = type.kind == SAMPLE_FLOAT ? float_from_bits(bits, type.bytes)
                                                  : (double)(((int64_t)bits ^ sign_bit) - sign_bit);
    }
}
