/* A file of token keys or backend keys. A key is the text of its line and is never decoded, so hex and base64 cannot be
 * confused. */
#ifndef ACCESS_KEY_FILE_H
#define ACCESS_KEY_FILE_H

#include "support/bytes.h"

#define KEY_MIN_CHARACTERS 32
#define KEY_MAX_CHARACTERS 256
#define KEY_FILE_MAX_KEYS 8
#define KEY_FILE_MAX_BYTES 65536

/* The first key issues, and all are accepted. */
typedef struct {
    char keys[KEY_FILE_MAX_KEYS][KEY_MAX_CHARACTERS + 1];
    size_t count;
} key_ring;

/* One line that names the file and the cause, and never shows a key. */
typedef struct {
    char text[512];
} key_fault;

/* Both leave `ring_out` alone on failure. `name` is for the fault. */
bool key_file_parse(slice text, const char *name, key_ring *ring_out, key_fault *fault_out);
bool key_file_read(const char *path, key_ring *ring_out, key_fault *fault_out);

/* A copy with one byte for each character of UTF-16, which PowerShell writes, and no byte order mark. */
buffer key_file_narrow(slice text);

#endif
