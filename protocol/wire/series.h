/* A series of numbers whose count the reader knows, as varints that are compressed where that helps. Like numbers
 * compress best together, so a list of records travels as one series for each field. */
#ifndef WIRE_SERIES_H
#define WIRE_SERIES_H

#include "support/bytes.h"

void series_write_number(buffer *out, uint32_t number); /* A lone varint, such as a count. */
void series_write(buffer *out, const uint32_t *numbers, size_t count);

/* After the first fault `ok` stays false, and whatever is read is 0. */
typedef struct {
    slice rest;
    bool ok;
} series_reader;

void series_check(series_reader *in, bool holds);
uint32_t series_read_number(series_reader *in, uint32_t max);
uint32_t *series_read(series_reader *in, size_t count, uint32_t max); /* Never NULL. The caller frees it. */
bool series_finished(const series_reader *in);                        /* With no fault, and nothing left over. */

#endif
