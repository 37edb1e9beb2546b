/* Bytes that grow at the end, and may lie in a temporary file, so that they cost no memory of the process's own. */
#ifndef SPOOL_H
#define SPOOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t *data; /* A mapping, which moves as it grows. */
    size_t size, capacity;
    int descriptor; /* -1 if it is in memory. */
    int error;      /* Of the first append that failed. Nothing is appended after it. */
} spool;

spool spool_open(bool in_file); /* In memory after all, if there is no place for temporary files. */
void spool_append(spool *out, const void *data, size_t size);
void spool_close(spool *out);

uint8_t *spool_take(spool *out); /* Closes it, and leaves its `size` bytes mapped. It is not empty. */

#endif
