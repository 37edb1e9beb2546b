/* Numbers as files store them. */
#ifndef SAMPLES_H
#define SAMPLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

typedef enum { SAMPLE_UNSIGNED, SAMPLE_SIGNED, SAMPLE_FLOAT } sample_kind;

typedef struct {
    sample_kind kind;
    uint32_t bytes; /* 1, 2 or 4 for an integer, and 4 or 8 for a float. */
    bool big_endian;
} sample_type;

/* The ends of an integer type, and 0 and 1 for a float. */
double sample_lowest(sample_type type);
double sample_highest(sample_type type);

void samples_decode(sample_type type, const uint8_t *bytes, size_t count, double *values_out);

#endif
